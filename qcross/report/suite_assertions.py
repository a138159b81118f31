"""Rewrites a reproducer's `assert` statements with the assertions of an upstream test suite."""

import ast
import re
import textwrap

from qcross.platforms.scripts import split_imports
from qcross.platforms.suite_conventions import ArrayComparison, SuiteConventions
from qcross.report.script_parts import INDENT, list_main_statements, replace_statements

_PHASE_ALIGNMENT = "actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))"
_ARRAY_PATTERN = re.compile(r"np\.allclose\(actual, expected, rtol=0, atol=(?P<tolerance>[-+\d.e]+)\)")
_COUNTS_PATTERN = re.compile(
    r"all\(\(abs\(actual\.get\(bits, 0\) - expected\.get\(bits, 0\)\) < (?P<delta>[-+\d.e]+)"
    r" for bits in actual \| expected\)\)"
)


def convert_assertions(code: str, conventions: SuiteConventions, error: float) -> tuple[list[str], str]:
    """Return the imports that the new assertions need, and the new `code`. `error` is as in `ArrayComparison`."""
    statements, imports, replacements = list_main_statements(code), list[str](), dict[ast.stmt, str]()
    for index, node in enumerate(statements):
        if not isinstance(node, ast.Assert):
            continue
        condition, fragment = ast.unparse(node.test), None
        if match := _ARRAY_PATTERN.fullmatch(condition):
            earlier_statements, tolerance = statements[:index], float(match["tolerance"])
            if _is_phase_aligned(earlier_statements):
                source = _find_value(earlier_statements[:-1], "actual")
                comparison = ArrayComparison("actual", "expected", tolerance, True, source, error)
                if fragment := conventions.emit_array_assertion(comparison):
                    replacements[earlier_statements[-1]] = ""
            source = _find_value(earlier_statements, "actual")
            comparison = ArrayComparison("actual", "expected", tolerance, False, source, error)
            fragment = fragment or conventions.emit_array_assertion(comparison)
        elif match := _COUNTS_PATTERN.fullmatch(condition):
            fragment = _emit_counts_assertion(conventions, match["delta"])
        if not fragment and conventions.base_class:
            fragment = _emit_unittest_assertion(node.test)
        if fragment:
            new_imports, assertion = split_imports(fragment)
            replacements[node] = textwrap.indent(assertion, " " * node.col_offset)
            imports += new_imports
    return imports, replace_statements(code, replacements)


def _is_phase_aligned(statements: list[ast.stmt]) -> bool:
    """Return whether the last statement aligns the phase of two arrays. An SDK's comparison may reject a list."""
    is_list = _find_value(statements, "expected").startswith(("[", "("))
    return bool(statements) and ast.unparse(statements[-1]) == _PHASE_ALIGNMENT and not is_list


def _find_value(statements: list[ast.stmt], variable: str) -> str:
    """Return the source of the last value that `statements` assign to `variable`, or ""."""
    assignments = (node for node in reversed(statements) if isinstance(node, ast.Assign))
    return next(
        (ast.unparse(node.value) for node in assignments if ast.unparse(node.targets[0]) == variable), ""
    )


def _emit_counts_assertion(conventions: SuiteConventions, delta: str) -> str:
    if conventions.counts_assertion:
        return f"self.{conventions.counts_assertion}(actual, expected, delta={delta})"
    loop = f"for bits in actual | expected:\n{INDENT}"
    if conventions.base_class:
        return f"{loop}self.assertAlmostEqual(actual.get(bits, 0), expected.get(bits, 0), delta={delta})"
    return f"import pytest\n{loop}assert actual.get(bits, 0) == pytest.approx(expected.get(bits, 0), abs={delta})"


def _emit_unittest_assertion(condition: ast.expr) -> str:
    match condition:
        case ast.Compare(left, [ast.Eq()], [right]):
            return f"self.assertEqual({ast.unparse(left)}, {ast.unparse(right)})"
    return f"self.assertTrue({ast.unparse(condition)})"
