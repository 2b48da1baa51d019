"""Makes a kernel a function that Python can run, with its own file and lines for a debugger.

Its arithmetic becomes that of the processor, its loops count their turns, and the names that it
uses stand for interpreted helpers and the meanings of intrinsics.
"""

import ast
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from basketry.runtime.interpreter.meanings import MEANINGS, divide, power
from basketry.runtime.interpreter.values import for_kernel, step, wrapped

_ADDED_NAMES = {"__step": step, "__wrapped": wrapped, "__divide": divide, "__power": power}
_REPLACED = {ast.Div: "__divide", ast.Pow: "__power"}
_OVERFLOWING = ast.Add, ast.Sub, ast.Mult, ast.LShift


def interpret(function: Callable[..., Any], *args: Any) -> Any:
    return _interpreted(function)(*map(for_kernel, args))


@functools.cache
def _interpreted(function: FunctionType) -> FunctionType:
    code, known = _rewritten(function.__module__)[function.__code__], function.__globals__
    names = {name: _meaning(known[name]) for name in code.co_names if name in known}
    cells = tuple(CellType(_meaning(cell.cell_contents)) for cell in function.__closure__ or ())
    return FunctionType(code, names | _ADDED_NAMES, None, function.__defaults__, cells)


def _meaning(value: Any) -> Any:
    if isinstance(value, ModuleType):
        return _Module(value)
    if not callable(value):
        return for_kernel(value)
    if value in MEANINGS:
        return MEANINGS[value]
    source = inspect.unwrap(value)
    # Only once it is called: a small input reaches few of the helpers.
    return (lambda *args: _interpreted(source)(*args)) if inspect.isfunction(source) else value


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, _meaning(getattr(self._module, name)))


@functools.cache
def _rewritten(name: str) -> dict[CodeType, CodeType]:
    """The new code for each old one. A function whose file has changed since is not among them."""
    module = sys.modules[name]
    tree, file = ast.parse(inspect.getsource(module)), inspect.getfile(module)
    old = compile(tree, file, "exec")
    new = compile(ast.fix_missing_locations(_Rewriter().visit(tree)), file, "exec")
    return dict(zip(_functions(old), _functions(new), strict=True))


def _functions(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _functions(constant)


class _Rewriter(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if name := _REPLACED.get(type(node.op)):
            return _call(name, node, node.left, node.right)
        return _call("__wrapped", node, node) if isinstance(node.op, _OVERFLOWING) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        """`a += b` becomes `a = a + b`."""
        before = type(node.target)(**{**vars(node.target), "ctx": ast.Load()})
        after = ast.copy_location(ast.BinOp(before, node.op, node.value), node)
        return ast.copy_location(ast.Assign([node.target], self.visit(after)), node)

    def visit_For(self, node: ast.For | ast.While) -> ast.stmt:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(_call("__step", node)))
        return node

    def visit_While(self, node: ast.While) -> ast.stmt:
        return self.visit_For(node)


def _call(name: str, place: ast.AST, *args: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(args), []), place)
