"""Compiles a helper only as far as a kernel needs it: to LLVM's intermediate form.

Numba would optimise it and make machine code of it, though nothing calls that. It would do so again
within each helper above it, which is a third of the time that the search takes to compile.
"""

from typing import Any

from numba.core import codegen, compiler


class _Unfinished(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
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


class HelperCompiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        name = self.state.func_id.func_qualname
        self.state.library = _Unfinished(self.state.targetctx.codegen(), name)
        return super().define_pipelines()
