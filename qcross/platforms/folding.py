"""Constant folding on the syntax trees of reproducers, and their conversion to source."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

from qcross.runtime.syntax import find_assigned_names, parse_expression, substitute_names

MAX_REPEATED_LITERAL_LENGTH = 30
_MAX_UNROLLED_ELEMENTS = 4
_PURE_BUILTINS = {
    function.__name__: function for function in (bool, callable, float, int, len, max, min, str)
}
_PLAIN_STRING_PATTERN = re.compile(r"""b?'[^'"\\\n]*'""")


def parse_literal(value: Any) -> ast.expr:
    return parse_expression(repr(sorted(value) if isinstance(value, frozenset) else value))


def iter_names(*nodes: ast.AST) -> Iterator[ast.Name]:
    return (child for node in nodes for child in ast.walk(node) if isinstance(child, ast.Name))


def format_statements(block: list[ast.stmt]) -> str:
    source = ast.unparse(ast.fix_missing_locations(ast.Module(block, [])))
    # Circuits are emitted with double quotes. Strings inside an f-string keep theirs, which must differ on 3.11.
    lines, depth = source.split("\n"), 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        depth += (token.type == tokenize.FSTRING_START) - (token.type == tokenize.FSTRING_END)
        if token.type == tokenize.STRING and not depth and _PLAIN_STRING_PATTERN.fullmatch(token.string):
            line, start = lines[token.start[0] - 1], token.start[1]
            lines[token.start[0] - 1] = (
                line[:start] + token.string.replace("'", '"') + line[start + len(token.string) :]
            )
    return "\n".join(lines)


class ConstantFolder(ast.NodeTransformer):
    """Removes annotations, and evaluates what depends only on `constants`."""

    def __init__(self, constants: Mapping[str, Any]) -> None:
        self._constants = constants

    def specialize_block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        block: list[ast.stmt] = []
        for statement in statements:
            result = self.visit(statement)
            block += result if isinstance(result, list) else [result]
            if block and isinstance(block[-1], ast.Return):
                break
        return block

    def _evaluate_constant(self, node: ast.expr) -> list[Any]:
        """Return `[value]` if `node` is constant, and `[]` otherwise."""
        variables = {**_PURE_BUILTINS, **self._constants}
        if any(name.id not in variables for name in iter_names(node)):
            return []
        value = eval(ast.unparse(node), variables)
        return [] if callable(value) else [value]

    def visit_If(self, node: ast.If) -> ast.If | list[ast.stmt]:
        node.test = self.visit(node.test)
        for value in self._evaluate_constant(node.test):
            return self.specialize_block(node.body if value else node.orelse)
        node.body = self.specialize_block(node.body) or [ast.Pass()]
        node.orelse = self.specialize_block(node.orelse)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        for value in self._evaluate_constant(node.test):
            return self.visit(node.body if value else node.orelse)
        return self.generic_visit(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        for value in self._evaluate_constant(node.values[0]):
            if bool(value) == isinstance(node.op, ast.Or):
                return parse_literal(value)
            return self.visit(ast.BoolOp(node.op, node.values[1:]) if node.values[2:] else node.values[1])
        return self.generic_visit(node)

    def visit_For(self, node: ast.For) -> Any:
        return (
            [] if any(not value for value in self._evaluate_constant(node.iter)) else self.generic_visit(node)
        )

    def _list_items(self, iterable: ast.expr) -> list[ast.expr]:
        """Return the elements of `iterable` if it is constant or holds one variable, and `[]` otherwise."""
        match iterable:
            case ast.List([ast.Name() as item]):
                return [item]
            case ast.Call(ast.Name("enumerate"), [items], []):
                return [
                    ast.Tuple([ast.Constant(index), item])
                    for index, item in enumerate(self._list_items(items))
                ]
        return [parse_literal(item) for items in self._evaluate_constant(iterable) for item in items]

    def _unroll_comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> list[ast.expr]:
        """Return the elements of `node`, or `[]` if its iterable is not constant."""
        elements = []
        [loop, *other_loops] = node.generators
        for item in [] if other_loops or loop.ifs else self._list_items(loop.iter):
            match loop.target, item:
                case ast.Name(name), _:
                    replacements = {name: item}
                case ast.Tuple(targets), ast.Tuple(values) | ast.List(values):
                    replacements = dict(zip(map(ast.unparse, targets), values, strict=True))
                case _:
                    return []
            if replacements.keys() != find_assigned_names(loop.target):  # The target is nested or starred.
                return []
            elements.append(self.visit(substitute_names(node.elt, replacements)))
        return elements

    def visit_SetComp(self, node: ast.SetComp) -> Any:
        elements = self._unroll_comprehension(node)
        return ast.Set(elements) if elements else self.generic_visit(node)

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        elements = self._unroll_comprehension(node)
        is_short = 0 < len(elements) <= _MAX_UNROLLED_ELEMENTS
        return ast.List(elements, ast.Load()) if is_short else self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if isinstance(node.value, ast.Dict):
            for key, value in zip(node.value.keys, node.value.values, strict=True):
                if key and self._evaluate_constant(key) == self._evaluate_constant(node.slice) != []:
                    return self.visit(value)
        match node.value, node.slice:
            case ast.List([ast.Name() as element]) | ast.Tuple([ast.Name() as element]), ast.Constant(0):
                return self.visit(element)
        return self._fold_expression(node)

    def _fold_expression(self, node: ast.expr) -> Any:
        values = [] if isinstance(getattr(node, "ctx", None), ast.Store) else self._evaluate_constant(node)
        is_short = values and len(repr(values[0])) <= MAX_REPEATED_LITERAL_LENGTH + len(ast.unparse(node))
        if values and isinstance(values[0], float | complex):  # 48 * 1e-9 is more legible than its value.
            is_short = len(repr(values[0])) < len(ast.unparse(node))
        return parse_literal(values[0]) if is_short else self.generic_visit(node)

    visit_Compare = visit_UnaryOp = visit_BinOp = visit_JoinedStr = _fold_expression

    def visit_Expr(self, node: ast.Expr) -> Any:
        return [] if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return ast.Assign([node.target], self.visit(node.value), lineno=node.lineno) if node.value else []

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.returns, node.args = None, self.visit(node.args)
        node.body = self.specialize_block(node.body)
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        node.args = [argument for argument in node.args for argument in self._expand_argument(argument)]
        node.keywords = [keyword for keyword in node.keywords for keyword in self._expand_keyword(keyword)]
        match node:
            case ast.Call(
                ast.Name("reduce"), [ast.Name("add" | "matmul" as name), ast.List([_, *_] as operands)]
            ):
                operator = ast.Add() if name == "add" else ast.MatMult()
                if not any(isinstance(operand, ast.Starred) for operand in operands):
                    return reduce(lambda left, right: ast.BinOp(left, operator, right), operands)
            case ast.Call(ast.Name("cast"), [_, value]):
                return value
            case ast.Call(ast.Name("getattr"), [owner, name]) | ast.Call(
                ast.Call(ast.Name("attrgetter"), [name]), [owner]
            ):
                for path in self._evaluate_constant(name):
                    return ast.parse(f"({ast.unparse(owner)}).{path}", mode="eval").body
        return node

    def _expand_argument(self, node: ast.expr) -> list[ast.expr]:
        if not isinstance(node, ast.Starred):
            return [node]
        for values in self._evaluate_constant(node.value):
            return list(map(parse_literal, values))
        if isinstance(node.value, ast.GeneratorExp):
            return self._unroll_comprehension(node.value) or [node]
        return node.value.elts if isinstance(node.value, ast.List | ast.Tuple) else [node]

    def _expand_keyword(self, node: ast.keyword) -> list[ast.keyword]:
        for mapping in [] if node.arg else self._evaluate_constant(node.value):
            return [ast.keyword(name, parse_literal(value)) for name, value in mapping.items()]
        if node.arg or not isinstance(node.value, ast.Dict):
            return [node]
        names: list[Any] = [key and self._evaluate_constant(key)[0] for key in node.value.keys]
        keywords = (ast.keyword(*pair) for pair in zip(names, node.value.values, strict=True))
        return [keyword_pair for keyword in keywords for keyword_pair in self._expand_keyword(keyword)]
