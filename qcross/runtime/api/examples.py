"""Extracts calls from docstring examples, whose arguments are valid by the SDK's own account."""

import ast
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

_PURE_BUILTINS = frozenset({"range", "list", "tuple", "len", "int", "float", "complex", "dict", "set", "sum"})
_IMPURE_NUMPY_PATTERN = re.compile(r"random|load|save|file|txt|empty|memmap")
MAX_EXAMPLE_LENGTH = 600


class _Resolver(ast.NodeTransformer):
    """Replaces variables by their values, and other names by dotted public paths. Raises LookupError otherwise."""

    def __init__(self, variables: Mapping[str, ast.expr], find_path: Callable[[str], str | None]) -> None:
        self._variables, self._find_path = variables, find_path

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self._variables:
            return self._variables[node.id]
        return node if node.id in _PURE_BUILTINS else self._resolve_path(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        path = ast.unparse(node)
        is_global = re.fullmatch(r"[\w.]+", path) and path.partition(".")[0] not in self._variables
        return self._resolve_path(path) if is_global else self.generic_visit(node)

    def _resolve_path(self, path: str) -> ast.expr:
        if re.match(r"(np|numpy|pnp|math)\.", path) and not _IMPURE_NUMPY_PATTERN.search(path):
            return ast.Name(f"np.{path.partition('.')[2]}")
        if public_path := self._find_path(path.rpartition(".")[2]):
            return ast.Name(public_path)
        raise LookupError(path)


def _iter_statements(docstring: str) -> Iterator[ast.stmt]:
    """Yield the statements of doctests and of code blocks. Prose does not parse."""
    lines = re.sub(r"(?m)^( *)(>>>|\.\.\.) ", r"\1", docstring).split("\n")
    for start, line in enumerate(lines):
        if not re.match(r" *(return )?[\w.]+( =|\()", line):
            continue
        for stop in range(start + 1, min(start + 12, len(lines)) + 1):
            with suppress(SyntaxError):
                yield from ast.parse(textwrap.dedent("\n".join(lines[start:stop]))).body
                break


def extract_examples(name: str, docstring: str, find_path: Callable[[str], str | None]) -> list[ast.Call]:
    """Return the self-contained calls of `name` in `docstring`. `find_path` looks up a short name in the inventory."""
    variables: dict[str, ast.expr] = {}
    examples: dict[str, ast.Call] = {}
    for statement in _iter_statements(docstring):
        resolver = _Resolver(variables, find_path)
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == name:
                with suppress(LookupError):
                    call = resolver.visit(ast.parse(ast.unparse(node), mode="eval").body)
                    examples[ast.unparse(call)] = call
        match statement:
            case ast.Assign(targets=[ast.Name(variable)], value=value):
                try:
                    variables[variable] = resolver.visit(value)
                except LookupError:
                    variables.pop(variable, None)
    return [call for source, call in examples.items() if len(source) <= MAX_EXAMPLE_LENGTH]
