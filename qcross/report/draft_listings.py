"""The code blocks of a draft: the script, and its output or traceback."""

import ast
import re
from contextlib import suppress

from qcross.oracles.verdicts import FailureKind
from qcross.platforms.scripts import assemble_script
from qcross.records.findings import Finding
from qcross.report.expectations import split_docstring
from qcross.report.markdown import format_code_block
from qcross.report.printed_values import find_printed_error
from qcross.report.script_excerpts import (
    find_hanging_line,
    get_printed_listing,
    is_check_omitted,
    split_after_listing,
)
from qcross.report.script_parts import list_main_statements, remove_reporting, replace_statements
from qcross.report.tracebacks import get_failing_line, shorten_traceback

MAX_UNCOLLAPSED_LINES = 20
"""A longer traceback or stderr is wrapped in a <details> element."""
MAX_UNCOLLAPSED_OUTPUT_LINES = 40
"""The limit for what the script prints, which shows the defect."""
_VALIDATOR_COMMENT_PATTERN = re.compile(r"(?m)^ *# This raises (\w+) if .*\n")
_SILENT_KINDS = (FailureKind.WRONG_RESULT, FailureKind.WRONG_SAMPLES, FailureKind.PHASE)


def format_script(finding: Finding) -> str:
    """Omit the docstring, which the draft's text repeats. A crash needs no handler, since its traceback follows."""
    code = split_docstring(finding.script)[1]
    with suppress(SyntaxError, ValueError):  # A script that cannot be parsed is shown whole.
        if finding.failure_kind is FailureKind.CRASH:
            if (bare_code := _remove_handler(code, get_failing_line(finding))) != code:
                code = _remove_unused_imports(bare_code)
        elif is_check_omitted(finding):
            code = _remove_unused_imports(split_after_listing(code)[0])
        elif _is_output_rejected(finding):
            setup, check = split_after_listing(code)
            code = _remove_unused_imports(setup + _remove_handler(check, ""))
        elif line := find_hanging_line(finding):
            # The timer still prints the stack and ends the process.
            code = re.sub(r"(?m)^(print\(|assert ).*\n", "", _remove_unreached_code(code, line))
            code = _remove_unused_imports(code)
        if finding.test_input.calls:
            code = _remove_irrelevant_statements(code, finding)
    return format_code_block(code, "python")


def _remove_irrelevant_statements(code: str, finding: Finding) -> str:
    """Remove repeated function definitions, and the preconditions and validators that did not fail."""
    *statements, last_statement = ast.parse(code).body
    lines, seen_sources = code.split("\n"), set[str]()
    removed_statements = []
    for statement in (*statements, last_statement):
        source = ast.unparse(statement)
        commented_source = "\n".join(lines[max(statement.lineno - 2, 0) : statement.end_lineno])
        is_validator = _VALIDATOR_COMMENT_PATTERN.search(commented_source) and isinstance(
            statement, ast.Expr | ast.For
        )
        if (
            (isinstance(statement, ast.FunctionDef) and source in seen_sources)
            or (is_validator and finding.failure_kind in _SILENT_KINDS)
            or (
                isinstance(statement, ast.Assert)
                and "precondition" in source
                and statement is not last_statement
            )
        ):
            removed_statements.append(statement)
        seen_sources.add(source)
    for statement in reversed(removed_statements):
        del lines[statement.lineno - 1 : statement.end_lineno]
    code = "\n".join(lines)
    # Such a comment predicts an exception other than the one in the report.
    code = _VALIDATOR_COMMENT_PATTERN.sub(lambda match: match[0] * (match[1] == finding.exit_reason), code)
    if (alias := re.search(r"(?m)^with .*( as (\w+)):$", code)) and alias[2] not in code[alias.end() :]:
        code = code.replace(alias[1], "")
    return re.sub(r"\n{3,}", "\n\n", code) if removed_statements and '"""' not in code else code


def _is_output_rejected(finding: Finding) -> bool:
    """Return whether the script ends with a call that raises on the output of the faulty one."""
    is_crash = finding.failure_kind is FailureKind.CRASH
    return bool(not is_crash and find_printed_error(finding))


def _remove_unused_imports(code: str) -> str:
    imports = [node for node in ast.parse(code).body if isinstance(node, ast.Import | ast.ImportFrom)]
    body = replace_statements(code, dict.fromkeys(imports, ""))
    return assemble_script(["\n".join([*map(ast.unparse, imports), body])])


def _remove_handler(code: str, failing_line: str) -> str:
    match list_main_statements(code)[-1:]:
        case [ast.Try(handlers=[handler], orelse=[], finalbody=[])]:
            lines = code.split("\n")
            lines[handler.lineno : handler.end_lineno] = [" " * handler.body[0].col_offset + "raise"]
            return _remove_unreached_code(remove_reporting("\n".join(lines)), failing_line)
    return code


def _remove_unreached_code(code: str, failing_line: str) -> str:
    """Remove the top-level statements after the last one that has `failing_line`."""
    lines = code.split("\n")
    for statement in reversed(ast.parse(code).body):
        if failing_line and failing_line in map(
            str.strip, lines[statement.lineno - 1 : statement.end_lineno]
        ):
            return "\n".join(lines[: statement.end_lineno]) + "\n"
    return code


def is_error_collapsed(finding: Finding) -> bool:
    """Return whether `format_output` has the error of a crash only inside a <details> element."""
    return _has_error_in_traceback(finding) and _is_long(shorten_traceback(finding))


def _has_error_in_traceback(finding: Finding) -> bool:
    """The stack after a signal lacks the error."""
    error_type = finding.message.partition(":")[0]
    is_crash = finding.failure_kind is FailureKind.CRASH
    return is_crash and any(
        line.partition(":")[0].rpartition(".")[2] == error_type for line in finding.traceback.split("\n")
    )


def format_output(finding: Finding) -> str:
    """Return the script's output or traceback, then the SDK's stderr unless it repeats them."""
    texts = {}
    if is_check_omitted(finding):
        texts["Output"] = get_printed_listing(finding)
    elif _is_output_rejected(finding):
        texts = {"Output": get_printed_listing(finding), "Error": find_printed_error(finding)}
    elif finding.failure_kind is not FailureKind.CRASH:
        texts["Output"] = "" if find_hanging_line(finding) else finding.output or finding.message
    elif not _has_error_in_traceback(finding):
        texts["Error"] = finding.message
    if traceback := shorten_traceback(finding):
        texts["Traceback"] = traceback
    if finding.stderr.strip() not in finding.traceback + finding.output:
        texts["Standard error"] = finding.stderr
    blocks = (
        f"<details><summary>{label}</summary>\n\n{format_code_block(text)}\n\n</details>"
        if _is_long(text, MAX_UNCOLLAPSED_OUTPUT_LINES if label == "Output" else MAX_UNCOLLAPSED_LINES)
        else f"{label}:\n\n{format_code_block(text)}"
        for label, text in texts.items()
        if text
    )
    return "\n\n".join(blocks)


def _is_long(text: str, max_line_count: int = MAX_UNCOLLAPSED_LINES) -> bool:
    return text.strip().count("\n") >= max_line_count
