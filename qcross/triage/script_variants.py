"""The neighbours of an API script: copies with one edit of a literal or a call. Its check classifies them."""

import ast
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from qcross.runtime.tracing.messages import RunSource

MAX_VARIANT_COUNT = 24

type _Edit = tuple[ast.expr, ast.expr]
"""An expression of the script, and its replacement."""


def split_api_script(script: str) -> RunSource:
    """If `script` ends with a call of its own check function, that call is under test. Otherwise all of it is."""
    *setup, last_statement = statements = ast.parse(script).body
    function_names = {node.name for node in setup if isinstance(node, ast.FunctionDef)}
    match last_statement:
        case ast.Expr(ast.Call(ast.Name(name))) if name in function_names:
            # A check returns a reason if it does not apply to its arguments.
            call = f"skip_reason = {ast.unparse(last_statement)}\nassert not skip_reason"
            return RunSource("\n".join(map(ast.unparse, setup)), call)
    return RunSource("", "\n".join(map(ast.unparse, statements)))


def generate_script_variants(source: RunSource) -> list[RunSource]:
    """Return variants of `source`, one of each kind of edit in turn. Definitions of functions are not edited."""
    text = "\n".join(source)
    statements = (
        node
        for node in ast.parse(text).body
        if isinstance(node, ast.Assign | ast.Expr) and not ast.unparse(node).startswith("print(")
    )
    nodes = [node for statement in statements for node in ast.walk(statement)]
    generators = _unwrap_calls, _drop_keywords, _drop_items, _change_literals
    edits = chain.from_iterable(zip_longest(*(generate_edits(nodes) for generate_edits in generators)))
    return [_apply_edit(source, *edit) for edit in islice(filter(None, edits), MAX_VARIANT_COUNT)]


def _apply_edit(source: RunSource, node: ast.expr, replacement: ast.expr) -> RunSource:
    """`ast.unparse` wrote `source`, so each expression is on one line. Columns count UTF-8 bytes."""
    lines = "\n".join(source).encode().split(b"\n")
    line = lines[node.lineno - 1]
    new_text = f"({ast.unparse(replacement)})".encode()
    lines[node.lineno - 1] = line[: node.col_offset] + new_text + line[node.end_col_offset :]
    setup_line_count = source.setup.count("\n") + 1
    return RunSource(
        *(b"\n".join(part).decode() for part in (lines[:setup_line_count], lines[setup_line_count:]))
    )


def _unwrap_calls(nodes: list[ast.AST]) -> Iterator[_Edit]:
    """Replace a call, such as that of a modifier, by a call among its arguments or by its receiver."""
    for node in nodes:
        if isinstance(node, ast.Call):
            operands = [getattr(node.func, "value", None), *node.args]
            yield from ((node, operand) for operand in operands if isinstance(operand, ast.Call))


def _drop_keywords(nodes: list[ast.AST]) -> Iterator[_Edit]:
    for node in nodes:
        for keyword in node.keywords if isinstance(node, ast.Call) else ():
            assert isinstance(node, ast.Call)
            yield (
                node,
                ast.Call(node.func, node.args, [other for other in node.keywords if other is not keyword]),
            )


def _drop_items(nodes: list[ast.AST]) -> Iterator[_Edit]:
    for node in nodes:
        if isinstance(node, ast.List) and any(isinstance(item, ast.Call) for item in node.elts):
            yield from (
                (node, ast.List([other for other in node.elts if other is not item])) for item in node.elts
            )


def _change_literals(nodes: list[ast.AST]) -> Iterator[_Edit]:
    constants = [node for node in nodes if isinstance(node, ast.Constant)]
    for index in range(2):
        for node in constants:
            match node.value:
                case bool(value):
                    values: tuple[float, ...] = (not value,)
                case int(value):
                    values = (value + 1, value - 1)
                case float(value) if value == 0 or value > 1e-3:  # A smaller one is a tolerance.
                    values = (0.0 if value else 0.7, 1.0)
                case _:
                    continue
            yield from ((node, ast.Constant(value)) for value in values[index : index + 1])
    negations = (node for node in nodes if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub))
    yield from ((negation, negation.operand) for negation in negations)
