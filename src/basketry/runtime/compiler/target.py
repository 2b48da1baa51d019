"""A Numba *target* of Basketry's own, so that nothing here affects other code that uses Numba.

It knows numbers, `math`, tuples and arrays. NumPy's functions are left out, being slow to load.
"""

import functools
import gc
import importlib
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cpu, imputils, registry, target_extension, typing
from numba.core.compiler_lock import global_compiler_lock

from basketry.runtime.compiler.passes import Compiler

_NAME = "basketry"
# Without Numba's runtime a kernel cannot allocate, so Python accounts for all memory,
# and passing an array costs no atomic reference count.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Callable[..., Any], **options: bool) -> Any:
    return _Dispatcher(function, {}, _OPTIONS | options, pipeline_class=Compiler)


def inlined(function: Callable[..., Any]) -> Any:
    return compiled(function, forceinline=True, no_cpython_wrapper=True)


class _Typing(typing.BaseContext):
    """Finds the types of a function's values."""

    def init(self) -> None:
        self.resolve_getattr: Any = functools.cache(self.resolve_getattr)

    def load_additional_registries(self) -> None:
        from numba.core.typing import mathdecl

        self.install_registry(mathdecl.registry)

    def resolve_value_type(self, value: Any) -> Any:
        from basketry.runtime.compiler.shortcuts import FUNCTIONS

        known = callable(value) and (FUNCTIONS.get(value) or self._lookup_global(value))
        if type(known) is types.Function:
            return _remembering(known)
        return super().resolve_value_type(value)

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        if isinstance(function, types.Dispatcher):  # Or each constant would compile a helper anew.
            args = tuple(map(types.unliteral, args))
        return super().resolve_function_type(function, args, keywords)


class _Remembering(types.Function):
    """Numba would go through all the meanings of `+` or `len` several times for each use."""

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        return _call_type(self, context, *args, **dict(keywords))


@functools.cache
def _remembering(function: Any) -> _Remembering:
    return _Remembering(function.templates)


@functools.cache
def _call_type(function: Any, context: Any, /, *args: Any, **keywords: Any) -> Any:
    return types.Function.get_call_type(function, context, args, keywords)


class _Lowering(cpu.CPUContext):
    """Turns a function into LLVM's instructions."""

    def init(self) -> None:
        super().init()
        self.data_model_manager: Any = self.data_model_manager.copy()
        models = self.data_model_manager._handlers
        models[_Remembering] = models[types.Function]
        for kind in (types.Array, types.NamedTuple, types.NamedUniTuple):
            models[kind] = type("Whole", (_PassedWhole, models[kind]), {})

    def load_additional_registries(self) -> None:
        """Not before the first compiling: a run that finds all in the cache has no use for it."""
        for name in ("builtins", "iterators", "numbers", "rangeobj", "slicing", "tupleobj"):
            importlib.import_module(f"numba.cpython.{name}")
        from numba.cpython import mathimpl

        from basketry.runtime.compiler.shortcuts import SHORTCUTS

        for known in (mathimpl.registry, imputils.builtin_registry, SHORTCUTS):  # The last counts.
            self.install_registry(known)

    def post_lowering(self, module: Any, library: Any) -> None:
        """Numba would link its runtime."""

    def pair_first(self, builder: Any, pair: Any, kind: Any) -> Any:
        """Each turn of a loop gives a pair. Numba would take it apart through memory."""
        return builder.extract_value(pair, 0)

    def pair_second(self, builder: Any, pair: Any, kind: Any) -> Any:
        return builder.extract_value(pair, 1)

    def compile_subroutine(self, builder: Any, function: Any, signature: Any, *_: Any) -> Any:
        """Numba's own helpers, such as that for `**`, are inlined like any other."""
        result = inlined(function).get_compile_result(signature)
        self.active_code_library.add_linking_library(result.library)
        return result


class _PassedWhole:
    """Numba would take a workspace apart into over a hundred arguments at each call."""

    def get_argument_type(self: Any) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


class _Contexts(registry.CPUTarget):
    @functools.cached_property
    def typing_context(self) -> Any:
        return _Typing()

    @functools.cached_property
    def target_context(self) -> Any:
        return _Lowering(self.typing_context, _NAME)


class _Dispatcher(registry.CPUDispatcher):
    targetdescr = _Contexts(_NAME)

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock, target_extension.target_override(_NAME):
            collecting = gc.isenabled()
            gc.disable()  # It would go through the compiler's many objects again and again.
            try:
                return super().compile(signature)
            finally:
                if collecting:
                    gc.enable()


class _Target(target_extension.CPU):
    pass


target_extension.target_registry[_NAME] = _Target
target_extension.dispatcher_registry[_Target] = _Dispatcher
target_extension.jit_registry[_Target] = lambda **options: inlined
