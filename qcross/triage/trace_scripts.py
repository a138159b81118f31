"""Formats the trace of a failed API check as a reproducer."""

import ast
import math
import re
import textwrap
from collections.abc import Mapping
from itertools import groupby

from qcross.cases import plugins
from qcross.platforms.folding import format_statements
from qcross.platforms.scripts import assemble_script, split_imports
from qcross.records.findings import Finding
from qcross.runtime.syntax import (
    find_assigned_names,
    list_read_names,
    make_assignment,
    parse_expression,
)
from qcross.runtime.unrolling.failures import ACTUAL_VARIABLE, EXPECTED_VARIABLE, Comparison, Trace
from qcross.triage import script_checks as checks
from qcross.triage.script_slicing import (
    Block,
    get_guard_condition,
    keep_unused_calls,
    remove_name_suffixes,
    simplify_block,
    slice_block,
)

_OPERAND_NAMES = {ACTUAL_VARIABLE: "actual", EXPECTED_VARIABLE: "expected"}
_TO_ARRAY = "np.asarray({}, dtype=complex)"


def format_trace(finding: Finding, trace: Trace, equivalents: Mapping[str, str], *, keep_calls: bool) -> str:
    """Return the script for `trace`. `equivalents` has the source that replaces each of some helpers.

    With `keep_calls`, calls whose results are unused remain, for a bug that is a call's side effect.
    """
    imports, block = ["import numpy as np"], list[ast.stmt]()
    for statement in ast.parse(trace.source).body:
        if isinstance(statement, ast.FunctionDef) and statement.name in equivalents:
            new_imports, definition = split_imports(equivalents[statement.name])
            imports += new_imports
            block += ast.parse(definition).body
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            imports.append(ast.unparse(statement))
        else:
            block.append(statement)
    printed_name = trace.comparison and _select_printed_name(block, trace)
    if trace.comparison:
        # The message of this assertion keeps the printed variable alive, and follows its renamings.
        block += ast.parse(f"assert {ACTUAL_VARIABLE} == {EXPECTED_VARIABLE}, {printed_name}").body
    elif isinstance(block[-1], ast.Assign):
        block[-1] = ast.Expr(block[-1].value)
    if not trace.comparison and finding.exit_reason == "AssertionError":
        _insert_text_print(block, trace)
    match block[-1]:
        case ast.Expr(ast.Call(ast.Name("bool"), [ast.Call() as call])):
            block[-1] = ast.Expr(call)
    operand_names = _OPERAND_NAMES if trace.comparison else {}
    imported_names = set(re.findall(r"\w+", " ".join(line.partition("import ")[2] for line in imports)))
    is_mismatch = trace.failure.error.type == "AssertionError" and not trace.failure.error.frames
    block = simplify_block(
        keep_unused_calls(block) if keep_calls else block, operand_names, is_mismatch=is_mismatch
    )
    block = remove_name_suffixes(block, imported_names, operand_names)
    if is_mismatch and not trace.comparison:
        block = simplify_block(
            _AssertionExpander(block).visit(ast.Module(block, [])).body,
            _OPERAND_NAMES.values(),
            is_mismatch=True,
        )
    helpers = [statement for statement in block if _is_movable_function(statement)]
    block = [statement for statement in block if statement not in helpers]
    fragments = [*imports, *(format_statements([helper]) for helper in helpers)]
    if trace.comparison:
        block[-1:] = _emit_print(block[-1], bool(printed_name and trace.printable_names[printed_name]))
        fragments.append(_format_comparison(block, trace, trace.comparison))
    elif is_mismatch:
        fragments.append(_format_guarded_block(block))  # The assertion is inside a loop.
    else:
        fragments += _format_crash(block, trace, finding)
    return assemble_script(fragments, ast.get_docstring(ast.parse(finding.script), clean=False) or "")


def _select_printed_name(block: Block, trace: Trace) -> str | None:
    """Return the best of `trace.printable_names` among those that only the actual value depends on."""
    actual_names, expected_names = (
        find_assigned_names(*slice_block([*block, make_assignment("_", parse_expression(name))]))
        for name in _OPERAND_NAMES
    )
    names = (name for name in trace.printable_names if name in actual_names - expected_names)
    return next(names, None)


def _insert_text_print(block: Block, trace: Trace) -> None:
    """If the last statement parses exported text, print that text after its assignment."""
    for name in list_read_names(block[-1]):
        if name.startswith("text") and trace.printable_names.get(name):
            index = max(index for index, node in enumerate(block) if name in find_assigned_names(node))
            block.insert(index + 1, ast.Expr(parse_expression(f"print({name})")))
            return


def _emit_print(assertion: ast.stmt, is_multiline: bool) -> Block:
    match assertion:
        case ast.Assert(msg=ast.Name(name)) if name not in _OPERAND_NAMES.values():
            return ast.parse(f"print({name})" if is_multiline else f"print('{name}:', {name})").body
    return []


class _AssertionExpander(ast.NodeTransformer):
    """Replaces each call of `assert_equal` in a loop, so that the script needs no helper and prints the element."""

    def __init__(self, block: Block) -> None:
        self._can_assign_operands = find_assigned_names(*block).isdisjoint(_OPERAND_NAMES.values())
        self._loop_targets: list[ast.expr] = []

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        return node

    def visit_For(self, node: ast.For) -> ast.AST:
        self._loop_targets.append(node.target)
        self.generic_visit(node)
        self._loop_targets.pop()
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.Expr | Block:
        match node.value:
            case ast.Call(ast.Name("assert_equal"), arguments) if self._can_assign_operands:
                component, description, actual, expected = map(ast.unparse, arguments)
                names = sorted(find_assigned_names(*self._loop_targets[-1:]))
                lines = [
                    f"actual = {actual}",
                    f"expected = {expected}",
                    "if actual != expected:",
                    *(f"    print({name + ':'!r}, {name})" for name in names),
                    "    print('expected:', repr(expected))",
                    "    print('actual:  ', repr(actual))",
                    f"    raise AssertionError({component} + ': ' + {description})",
                ]
                return ast.parse("\n".join(lines)).body
        return node


def _is_movable_function(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.FunctionDef) and not list_read_names(*statement.args.defaults)


def _format_guarded_block(block: Block, suffix: str = "") -> str:
    """Format `block` and then `suffix`, with everything after a guard nested in an `if` statement."""
    lines, indent = [], ""
    for is_guard, statements in groupby(block, lambda statement: bool(get_guard_condition(statement))):
        if is_guard:
            conditions = {ast.dump(node): node for node in filter(None, map(get_guard_condition, statements))}
            lines.append(
                f"{indent}if {format_statements([ast.Expr(ast.BoolOp(ast.And(), [*conditions.values()]))])}:"
            )
            indent += "    "
        else:
            lines.append(textwrap.indent(format_statements(list(statements)), indent))
    return "\n".join([*lines, textwrap.indent(suffix, indent)]).rstrip()


def _get_called_name(call: ast.Call) -> str:
    if ast.unparse(call).startswith("eval(repr("):
        return "eval(repr(...))"
    return re.sub(r".*[)\]}]\.", "", ast.unparse(call.func))


def _format_crash(block: Block, trace: Trace, finding: Finding) -> list[str]:
    match block[-1]:
        case ast.Expr(ast.Call() as call) if not _get_called_name(call).startswith("np."):
            description = _get_called_name(call)
        case _:
            description = "the following code"
    if trace.is_success_required or finding.missing_feature:
        start = next(
            index for index, node in enumerate(block) if get_guard_condition(node) or node is block[-1]
        )
        return [
            format_statements(block[:start]),
            checks.emit_exception_check(_format_guarded_block(block[start:]), description),
        ]
    # A constructor's rejection of its arguments is a fix too, so the setup is inside the `try` statement.
    platform = plugins.load_platforms()[finding.platform]
    rejection_check = checks.emit_rejection_check(platform, finding.project, trace.failure.error)
    return [checks.emit_exception_check(_format_guarded_block(block), description, rejection_check)]


def _format_comparison(block: Block, trace: Trace, comparison: Comparison) -> str:
    comment = f"# Expected: the same quantity from {comparison.reference_name}."
    comments = [ast.Expr(ast.Name(comment))] if comparison.reference_name else []
    indices = [
        max(index for index, statement in enumerate(block) if name in find_assigned_names(statement))
        for name in _OPERAND_NAMES.values()
    ]
    start = next(
        index for index, statement in enumerate(block) if "expected" in find_assigned_names(statement)
    )
    message, tolerance = comparison.description, comparison.tolerance
    if tolerance is None:
        check = checks.emit_equality_check(message)
    elif comparison.shapes[0] != comparison.shapes[1]:
        check = checks.emit_shape_check(tolerance, up_to_phase=comparison.up_to_phase, message=message)
    else:
        for name, index, is_array in zip(
            _OPERAND_NAMES.values(), indices, comparison.are_arrays, strict=True
        ):
            if is_array:
                continue
            match block[index]:
                case ast.Assign([ast.Name()], value) if name not in list_read_names(*block[index + 1 :]):
                    block[index] = make_assignment(
                        name, parse_expression(_TO_ARRAY.format(ast.unparse(value)))
                    )
                case _:
                    block.append(make_assignment(name, parse_expression(_TO_ARRAY.format(name))))
        size, digits = math.prod(comparison.shapes[0]), checks.compute_digit_count(*trace.failure.operands)
        check = checks.emit_array_check(
            size, tolerance, up_to_phase=comparison.up_to_phase, message=message, digits=digits
        )
    return _format_guarded_block([*block[:start], *comments, *block[start:]], check)
