"""Run just the statements that a function needs, so that test cells cost no mark."""

import ast
import symtable
import sys
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any, NamedTuple


class _Statement(NamedTuple):
    place: str
    node: ast.stmt
    sets: set[str]
    imports: set[str]
    changes: set[str]
    reads: set[str]


def load(
    cells: Sequence[tuple[str, str]], function: str, file: str
) -> tuple[Callable[..., Any] | None, list[Exception]]:
    """From each cell's place and text: the function, and the errors on the way to it."""
    statements = [_named(place, node) for place, text in cells for node in ast.parse(text).body]
    module = sys.modules["submission"] = ModuleType("submission")  # dataclasses look it up
    module.__file__ = file
    errors = []
    for each in _needed(statements, function):
        try:
            exec(compile(ast.Module([each.node], []), each.place, "exec"), vars(module))
        except Exception as error:  # as in a notebook, the rest may work without it
            errors.append(error)
    return getattr(module, function, None), errors


def _needed(statements: list[_Statement], function: str) -> list[_Statement]:
    # A call such as torch.set_grad_enabled(False) changes nothing that an answer needs.
    modules = {name for each in statements for name in each.imports}
    names = {function, "*"}
    while True:
        chosen = [it for it in statements if (it.sets | it.imports | it.changes - modules) & names]
        more = names.union(*(each.reads for each in chosen))
        if more == names:
            return chosen
        names = more


def _named(place: str, node: ast.stmt) -> _Statement:
    try:
        table = symtable.symtable(ast.unparse(node), place, "exec")
    except SyntaxError:  # such as a stray nonlocal. It is reported if it is needed
        return _Statement(place, node, {getattr(node, "name", "")}, set(), set(), set())
    symbols = table.get_symbols()
    sets = {each.get_name() for each in symbols if each.is_assigned()}
    imports = {each.get_name() for each in symbols if each.is_imported()}
    imports |= {it.name for it in ast.walk(node) if isinstance(it, ast.alias) and it.name == "*"}
    return _Statement(place, node, sets, imports, set(_changed(node)), set(_globals(table)))


def _globals(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and (table.get_type() != "function" or symbol.is_global()):
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals(child)


def _changed(node: ast.AST) -> Iterator[str]:
    """Names whose values it may change in place, as by table[0] = 1 or table.append(1)."""
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return
        case (
            ast.Subscript(ast.Name(name), ctx=ast.Store())
            | ast.Attribute(ast.Name(name), ctx=ast.Store())
            | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
        ):
            yield name
    for child in ast.iter_child_nodes(node):
        yield from _changed(child)
