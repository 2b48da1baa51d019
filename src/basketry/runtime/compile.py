"""The decorators that make kernels and helpers."""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from basketry.runtime.cache import KernelCache
from basketry.runtime.compiler.target import compiled, inlined
from basketry.runtime.interpreter.functions import interpret
from basketry.runtime.interpreter.trials import Trials

Function = TypeVar("Function", bound=Callable[..., Any])

ALWAYS_COMPILE = "BASKETRY_ALWAYS_COMPILE"
"""With this variable set, not even a small job is interpreted."""
_FEW_ITEMS = 1000


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk.

    Until there is machine code for it, small jobs are interpreted.
    """
    if numba.config.DISABLE_JIT:
        return cast(Function, functools.wraps(function)(functools.partial(interpret, function)))
    dispatcher = _cached(function, nogil=True)
    dispatcher._compile_for_args = Trials(dispatcher, _is_compiled_or_must_be)
    return cast(Function, dispatcher)


def kernel_with_gil(function: Function) -> Function:
    """Compile a kernel that reads Python objects, which nobody may change meanwhile.

    It cannot be interpreted, so call it only where that is `worth_compiling`.
    """
    return cast(Function, _cached(function, nogil=False))


def unrolled(function: Function) -> Function:
    """Goes below `@kernel`, if unrolling its loops speeds it up. It then compiles more slowly."""
    vars(function)["unrolled"] = True
    return function


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined, and cached inside them."""
    return function if numba.config.DISABLE_JIT else cast(Function, inlined(function))


def worth_compiling(items: float) -> bool:
    if numba.config.DISABLE_JIT:
        return False
    return items > _FEW_ITEMS or bool(os.environ.get(ALWAYS_COMPILE))


def _cached(function: Callable[..., Any], nogil: bool) -> Any:
    dispatcher = compiled(function, nogil=nogil)
    dispatcher._cache = KernelCache(function)
    return dispatcher


def _is_compiled_or_must_be(dispatcher: Any, args: tuple[Any, ...]) -> bool:
    if os.environ.get(ALWAYS_COMPILE):
        return True
    signature = tuple(map(dispatcher.typeof_pyval, args))
    return dispatcher._cache.saved(signature, dispatcher.targetctx) is not None
