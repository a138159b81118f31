"""One-line edits that preserve behavior by construction, and so must never be reported."""

import ast
from collections.abc import Iterator

from .edits import Edit


def list_refactorings(file: str, source: str) -> list[Edit]:
    lines, edits = source.split("\n"), {}
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    for function in functions:  # Outer functions come first, so the innermost one names the edit.
        for operator, node, text in (item for child in ast.walk(function) for item in _iter_rewrites(child)):
            if node.lineno == node.end_lineno:
                old_bytes = lines[node.lineno - 1].encode()  # Column offsets count UTF-8 bytes.
                new_bytes = old_bytes[: node.col_offset] + text.encode() + old_bytes[node.end_col_offset :]
                texts = old_bytes.decode(), new_bytes.decode()
                edits[node.lineno, texts] = Edit(file, function.name, node.lineno, operator, *texts)
    return list(edits.values())


def _iter_rewrites(node: ast.AST) -> Iterator[tuple[str, ast.expr, str]]:
    match node:
        case ast.If(test=test) | ast.While(test=test):
            yield "double negation", test, f"(not (not ({ast.unparse(test)})))"
        case ast.IfExp(test=test, body=body, orelse=other):
            texts = map(ast.unparse, (other, test, body))
            yield "branch swap", node, "(({}) if not ({}) else ({}))".format(*texts)
        case ast.Return(value=ast.expr() as value) | ast.Assign(value=value):
            yield "tuple round trip", value, f"(({ast.unparse(value)}),)[0]"
        case ast.For(iter=iterable):
            yield "explicit iterator", iterable, f"(item for item in ({ast.unparse(iterable)}))"
