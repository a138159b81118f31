"""Turns the `expected:` and `actual:` lines of a script's output into sentences."""

import ast
import re
from contextlib import suppress

from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Simulator
from qcross.records.findings import Finding
from qcross.report.markdown import format_code_span

MAX_INLINE_LENGTH = 100
_OUTPUT_PATTERN = re.compile(
    r"^expected\b[^:\n]*:\s*(.*?)\s*^actual\b[^:\n]*:\s*(.*)", re.MULTILINE | re.DOTALL
)
_CERTAIN_OUTCOME_PATTERN = re.compile(r"\{'(\d+)': 1\.0\}")
_FIRST_NUMBER_PATTERN = re.compile(r"\[\s*(nan|-?[\d.]+(?:e[+-]\d+)?(?:\s*[+-][\d.]+(?:e[+-]\d+)?j)?)")
_ALIGNMENT_PATTERN = re.compile(r"# Align the global phase\.\n(?!\s*assert)")
_SELECTION_PATTERN = re.compile(r"(?m)^actual = actual\[(\[.*\])\]$")
_ENTRY_COUNT_PATTERN = re.compile(r"\((\d+ of \d+) entries differ\)")
_EXCEPTION_PATTERN = re.compile(r"^expected: .* succeeds.*\n(?:.*\n)*?actual: +((\w+):.*)", re.MULTILINE)


def find_printed_exception(finding: Finding) -> str:
    """Return the type of the exception from a call that the script expects to succeed, or "" if there is none."""
    return find_printed_error(finding).partition(":")[0]


def find_printed_error(finding: Finding) -> str:
    """Like `find_printed_exception`, but with the first line of the message."""
    return match[1] if (match := _EXCEPTION_PATTERN.search(finding.output)) else ""


def describe_printed_values(finding: Finding) -> tuple[str, str]:
    """Return a sentence on the expected value and one on the actual value. Each is "" if the output lacks it."""
    if not (match := _OUTPUT_PATTERN.search(finding.output)) or " succeeds" in match[1]:
        return "", ""
    expected, actual = match[1], match[2].strip()
    noun = _name_array(finding)
    if sentences := _describe_entries(expected, actual, finding.script, noun):
        return sentences
    if sentences := _describe_selected_entries(expected, actual, finding.script, noun):
        return sentences
    subject = _name_compared_value(finding)
    return _describe_value(expected, subject, "should be"), _describe_value(actual, subject, "is")


def _name_compared_value(finding: Finding) -> str:
    calls, script = finding.test_input.calls, finding.script
    if not calls or finding.failure_kind is FailureKind.POSTCONDITION:
        expression = _find_actual_expression(script)
        return format_code_span(expression) if expression else "the result"
    if "for bits in actual | expected" in script:
        return "the distribution of outcomes"
    return (
        "the list of selected entries" if _SELECTION_PATTERN.search(script) else f"the {_name_array(finding)}"
    )


def _name_array(finding: Finding) -> str:
    calls = finding.test_input.calls
    if calls and isinstance(step := calls[-1].step, Simulator):
        return "result" if step.output.name.endswith("ies") else step.output.name
    if not calls or "# Expected: " not in finding.script:
        return "result"
    return "final state" if "[:, 0]" in finding.script else "matrix"


def _describe_selected_entries(expected: str, actual: str, script: str, noun: str) -> tuple[str, str] | None:
    """Describe the entry that differs most, by its index in the whole array."""
    if not (selection := _SELECTION_PATTERN.search(script)):
        return None
    with suppress(SyntaxError, ValueError, TypeError):
        indices = zip(*ast.literal_eval(f"{selection[1]},"), strict=True)
        entries = zip(indices, ast.literal_eval(expected), ast.literal_eval(actual), strict=True)
        index, *values = max(entries, key=lambda entry: abs(entry[1] - entry[2]))
        expected_text, actual_text = (format_code_span(str(value).strip("()")) for value in values)
        entry_name = f"{format_code_span(str(list(index)))} of the {noun}"
        alignment = " after the global phase is aligned" if _ALIGNMENT_PATTERN.search(script) else ""
        return (
            f"In the script, entry {entry_name} should be {expected_text}.",
            f"Entry {entry_name} is {actual_text} instead of {expected_text}{alignment}.",
        )
    return None


def _describe_entries(expected: str, actual: str, script: str, noun: str) -> tuple[str, str] | None:
    index, count = re.search(r" at \[(\[[\d, ]*\])", expected), _ENTRY_COUNT_PATTERN.search(actual)
    expected_entry, actual_entry = map(_FIRST_NUMBER_PATTERN.match, (expected, actual))
    if not (index and count and expected_entry and actual_entry):
        return None
    expected_text, actual_text = (
        format_code_span(re.sub(r"\s|\.(?!\d)", "", entry[1])) for entry in (expected_entry, actual_entry)
    )
    entry_name = f"entry {format_code_span(index[1])}"
    alignment = " after the global phase is aligned" if _ALIGNMENT_PATTERN.search(script) else ""
    difference = f"{entry_name} is {actual_text} instead of {expected_text}"
    return (
        f"In the script, {entry_name} should be {expected_text}.",
        f"The {noun} differs in {count[1]} entries{alignment}: {difference}.",
    )


def _describe_value(value: str, subject: str, verb: str) -> str:
    if "\n" in value or len(value) > MAX_INLINE_LENGTH:
        return ""
    if match := _CERTAIN_OUTCOME_PATTERN.fullmatch(value):
        return f"The outcome of every shot {verb} {format_code_span(match[1])}."
    if value.startswith("shape "):
        subject, value = f"the shape of {subject}", value.removeprefix("shape ")
    return f"In the script, {subject} {verb} {format_code_span(value)}."


def _find_actual_expression(script: str) -> str:
    """Return the expression that `script` compares, or "" if it is ambiguous, long or only a conversion."""
    expressions = []
    with suppress(SyntaxError, ValueError):
        statements = (node for node in ast.parse(script).body if not isinstance(node, ast.FunctionDef))
        for node in (child for statement in statements for child in ast.walk(statement)):
            match node:
                case ast.Assign([ast.Name("actual")], value) | ast.Call(
                    ast.Name("assert_equal" | "assert_close"), [_, _, value, *_]
                ):
                    expressions.append(ast.unparse(value))
    is_informative = len(expressions) == 1 and not re.search(r"\b(actual|result)\d*\b", expressions[0])
    return expressions[0] if is_informative and len(expressions[0]) <= MAX_INLINE_LENGTH else ""
