"""From a function's bytecode to LLVM's instructions, in a third of Numba's passes.

The others are for what kernels do not have: closures, generators, lists, `*args`, `raise`,
`with`, arithmetic on whole arrays, and memory to free.
"""

from collections import Counter
from typing import Any

from numba.core import (
    compiler,
    interpreter,
    ir,
    ir_utils,
    lowering,
    ssa,
    typed_passes,
    untyped_passes,
)
from numba.core.compiler_machinery import PassManager, register_pass

from basketry.runtime.compiler.libraries import HelperLibrary, KernelLibrary

_register = register_pass(mutates_CFG=False, analysis_only=False)


class _Translator(interpreter.Interpreter):
    def post_process(self, peepholes: Any, function: Any) -> Any:
        return function


@_register
class _Translate(untyped_passes.TranslateByteCode):
    _name = "basketry_translate"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = _Translator(state.func_id).interpret(state.bc)
        return True


@_register
class _ConstantIndices(untyped_passes.GenericRewrites):
    """The type of `pair[0]` may depend on the index."""

    _name = "basketry_constant_indices"

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            constants: dict[str, Any] = {}
            for assignment in block.find_insts(ir.Assign):
                value, name = assignment.value, assignment.target.name
                is_item = isinstance(value, ir.Expr) and value.op == "getitem"
                if is_item and type(at := constants.get(value.index.name)) is int:
                    assignment.value = ir.Expr.static_getitem(
                        value.value, at, value.index, value.loc
                    )
                constants[name] = value.value if isinstance(value, ir.Const | ir.Global) else None
        return True


@_register
class _SingleAssignment(untyped_passes.ReconstructSSA):
    """Like the next, it is Numba's pass without the search for each variable's last use."""

    _name = "basketry_single_assignment"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = ssa.reconstruct_ssa(state.func_ir)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return True


@_register
class _StripPhis(typed_passes.PreLowerStripPhis):
    _name = "basketry_strip_phis"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = self._strip_phi_nodes(state.func_ir)
        return True


class _Lower(lowering.Lower):
    def _find_singly_assigned_variable(self) -> None:
        """Adds the arguments. Kept in memory, a workspace would be copied whole at each use."""
        super()._find_singly_assigned_variable()
        assigned = {
            label: [assignment.target.name for assignment in block.find_insts(ir.Assign)]
            for label, block in self.blocks.items()
        }
        times = Counter(name for names in assigned.values() for name in names)
        self._singly_assigned_vars |= {name for name in assigned[self.firstblk] if times[name] == 1}


@_register
class _Lowering(typed_passes.NativeLowering):
    _name, lowering_class = "basketry_lowering", _Lower

    def run_pass(self, state: Any) -> bool:
        super().run_pass(state)
        state.cr.fndesc.typemap = state.cr.fndesc.calltypes = None  # They would stay for good.
        return True


_PASSES = (
    _Translate,
    untyped_passes.FixupArgs,
    untyped_passes.DeadBranchPrune,  # For `is None`.
    _ConstantIndices,
    _SingleAssignment,
    typed_passes.NopythonTypeInference,
    _StripPhis,
    _Lowering,
    typed_passes.NoPythonBackend,
)


class Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        state, manager = self.state, PassManager("kernel")
        library = HelperLibrary if state.flags.no_cpython_wrapper else KernelLibrary
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.unrolled = hasattr(state.func_id.func, "unrolled")
        state.library.enable_object_caching()
        if state.func_id.modname.startswith("numba."):  # Its own helpers may need any pass.
            return [compiler.DefaultPassBuilder.define_nopython_pipeline(state)]
        for step in _PASSES:
            manager.add_pass(step, step.name())
        manager.finalize()
        return [manager]
