"""Scope-aware queries and substitution on Python syntax trees."""

import ast
import builtins
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (ast.FunctionDef, ast.Lambda, *COMPREHENSIONS)
_NEGATIONS: dict[type, type[ast.cmpop]] = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn}
_NEGATIONS |= {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}


def parse_expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def make_assignment(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def negate(condition: ast.expr) -> ast.expr:
    match condition:
        case ast.Compare(left, [operator], right) if type(operator) in _NEGATIONS:
            return ast.Compare(left, [_NEGATIONS[type(operator)]()], right)
    return ast.UnaryOp(ast.Not(), condition)


def _list_outer_expressions(scope: ast.AST) -> list[ast.expr]:
    """Return the parts of `scope` that the enclosing scope evaluates."""
    if isinstance(scope, COMPREHENSIONS):
        return [scope.generators[0].iter]
    assert isinstance(scope, ast.FunctionDef | ast.Lambda)
    return [*scope.args.defaults, *filter(None, scope.args.kw_defaults)]


def walk_scope(*nodes: ast.AST) -> Iterator[ast.AST]:
    """Yield `nodes` and their descendants, without the contents of nested scopes."""
    for node in nodes:
        yield node
        if not isinstance(node, SCOPES):
            yield from walk_scope(*ast.iter_child_nodes(node))


def find_assigned_names(*nodes: ast.AST) -> set[str]:
    names = set()
    for node in walk_scope(*nodes):
        if isinstance(node, ast.Name) and isinstance(getattr(node, "ctx", None), ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            names.add(node.name)
    return names


def find_local_names(scope: ast.AST) -> set[str]:
    """Return the names that a function, lambda or comprehension binds."""
    children = list(ast.iter_child_nodes(scope))
    parameters = {node.arg for node in walk_scope(*children) if isinstance(node, ast.arg)}
    return parameters | find_assigned_names(*children)


def list_read_names(*nodes: ast.AST) -> list[str]:
    """Return the free variables that `nodes` read, once for each occurrence."""
    names = []
    for node in walk_scope(*nodes):
        if isinstance(node, ast.Name) and not isinstance(getattr(node, "ctx", None), ast.Store):
            names.append(node.id)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names.append(node.target.id)
        elif isinstance(node, SCOPES):
            local_names = find_local_names(node)
            names += [
                name for name in list_read_names(*ast.iter_child_nodes(node)) if name not in local_names
            ]
            names += [name for name in list_read_names(*_list_outer_expressions(node)) if name in local_names]
    return names


def find_undefined_names(script: str) -> set[str]:
    """Return the global names that `script` reads and never binds. A run misses those after its failure."""
    module = ast.parse(script)
    aliases = (node for node in ast.walk(module) if isinstance(node, ast.alias))
    imported_names = {node.asname or node.name.partition(".")[0] for node in aliases}
    return set(list_read_names(module)).difference(
        find_assigned_names(module), imported_names, vars(builtins)
    )


class _Substitution(ast.NodeTransformer):
    def __init__(self, replacements: Mapping[str, ast.expr]) -> None:
        self._replacements = replacements

    def visit_Name(self, node: ast.Name) -> ast.expr:
        replacement = self._replacements.get(node.id, node)
        if isinstance(replacement, ast.Name):
            return ast.Name(replacement.id, getattr(node, "ctx", ast.Load()))
        return deepcopy(replacement)

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(self._rename(node.arg))

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        node.name = node.name and self._rename(node.name)
        return self.generic_visit(node)

    def _rename(self, name: str) -> str:
        return ast.unparse(self._replacements[name]) if name in self._replacements else name

    def _visit_scope(self, node: Any) -> ast.AST:
        local_names = find_local_names(node)
        free_names = set(list_read_names(node)) - local_names
        replacements = {name: value for name, value in self._replacements.items() if name in free_names}
        captured_names = local_names.intersection(list_read_names(*replacements.values()))
        replacements |= {name: ast.Name(f"inner_{name}", ast.Load()) for name in captured_names}
        outer_expressions = [self.visit(deepcopy(child)) for child in _list_outer_expressions(node)]
        _Substitution(replacements).generic_visit(node)
        if isinstance(node, COMPREHENSIONS):
            [node.generators[0].iter] = outer_expressions
        else:
            defaults = iter(outer_expressions)
            node.args.defaults = [next(defaults) for _ in node.args.defaults]
            node.args.kw_defaults = [default and next(defaults) for default in node.args.kw_defaults]
        if isinstance(node, ast.FunctionDef):
            node.name = self._rename(node.name)
        return node  # type: ignore[no-any-return]

    visit_FunctionDef = visit_Lambda = _visit_scope
    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _visit_scope


def substitute_names(node: Any, replacements: Mapping[str, ast.expr]) -> Any:
    """Return a copy of `node` in which each free variable in `replacements` is replaced, without capture."""
    return _Substitution(replacements).visit(deepcopy(node))


def rename_variables(node: Any, new_names: Mapping[str, str]) -> Any:
    return substitute_names(node, {name: ast.Name(new, ast.Load()) for name, new in new_names.items()})
