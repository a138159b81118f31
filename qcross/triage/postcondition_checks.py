"""Turns a postcondition's predicate into a reproducer's check that prints what violates it."""

import ast

from qcross.platforms.folding import format_statements
from qcross.triage.script_checks import MAX_PRINTED_ENTRIES, emit_equality_check, quote_text

VIOLATION_PREFIX = "violated by"


def emit_postcondition_check(description: str, condition: str) -> str:
    """Return statements that fail unless the expression `condition` is true."""
    expression = ast.parse(condition, mode="eval").body
    expectation = f"print({quote_text(f'expected: {description}')})"
    match expression:
        case ast.Compare(left, [ast.Eq()], [right]):
            actual, expected = map(_format_expression, (left, right))
            return f"actual = {actual}\nexpected = {expected}\n{emit_equality_check()}"
    if violations := _list_violations(expression):
        return (
            f"violations = {_format_expression(violations)}\n{expectation}\n"
            f'print("actual:   {VIOLATION_PREFIX}", violations[:{MAX_PRINTED_ENTRIES}])\nassert not violations'
        )
    return f'holds = {condition}\n{expectation}\nprint("actual:  ", holds)\nassert holds'


def _list_violations(condition: ast.expr) -> ast.expr | None:
    """Return an expression for a list that is empty if and only if `condition` is true."""
    match condition:
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(predicate, [*outer_loops, loop])]):
            filters = [*loop.ifs, _negate_condition(predicate)]
            test = ast.BoolOp(ast.And(), filters) if loop.ifs else filters[0]
            return ast.ListComp(
                loop.target, [*outer_loops, ast.comprehension(loop.target, loop.iter, [test], 0)]
            )
        case ast.Compare(
            subset, [ast.LtE()], [ast.Set() | ast.SetComp() | ast.Call(ast.Name("set")) as superset]
        ):
            return ast.parse(
                f"sorted({_format_expression(ast.BinOp(subset, ast.Sub(), superset))}, key=str)", mode="eval"
            ).body
    return None


def _negate_condition(condition: ast.expr) -> ast.expr:
    match condition:
        case ast.Compare(element, [ast.In()], containers):
            return ast.Compare(element, [ast.NotIn()], containers)
    return ast.UnaryOp(ast.Not(), condition)


def _format_expression(expression: ast.expr) -> str:
    return format_statements([ast.Expr(expression)])
