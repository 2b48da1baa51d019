"""From LLVM's instructions to machine code.

Numba would optimise each helper and make machine code of it, and do so again within each function
above it. Here a kernel is optimised once, with all its helpers inlined.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen

_WRAPPER = "_ZN7cpython"
"""The start of the name of the function that unpacks a kernel's arguments."""


class KernelLibrary(codegen.JITCodeLibrary):
    unrolled = False

    def add_linking_library(self, library: Any) -> None:
        for needed in (library, *library._linking_libraries):
            if needed not in self._linking_libraries:
                super().add_linking_library(needed)

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith(_WRAPPER):  # Optimised, it would save under a microsecond.
                function.attributes.update(("noinline", "optnone"))
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        tuning.loop_unrolling, tuning.loop_interleaving = self.unrolled, False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class HelperLibrary(KernelLibrary):
    """It only keeps its own instructions, and a list of the helpers below it."""

    def finalize(self) -> None:
        self._finalized = True

    # Numba asks for the address of the machine code, and writes to one of its variables.

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass
