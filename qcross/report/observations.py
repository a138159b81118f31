"""The actual behaviour in a draft: the script's input, the call that fails, and what it gives."""

import re
from dataclasses import replace

from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Reader, Transform
from qcross.program import walk
from qcross.records.findings import Finding
from qcross.records.report_titles import (
    find_validation_failure,
    get_error_summary,
    get_report_title,
    is_loop_guard_error,
)
from qcross.report.draft_listings import is_error_collapsed
from qcross.report.markdown import escape_markdown, format_code_block, format_code_span, format_prose
from qcross.report.printed_values import find_printed_error
from qcross.report.script_excerpts import find_hanging_line, select_value_sentences
from qcross.report.tracebacks import find_failing_call
from qcross.triage.exact_candidates import LISTING_LABEL
from qcross.triage.phrase_lookup import describe_effect, describe_operations
from qcross.triage.postcondition_checks import VIOLATION_PREFIX
from qcross.triage.script_checks import HANG_TIMEOUT_SECONDS

MAX_DESCRIBED_OPERATIONS = 6
MAX_QUOTED_ERROR_LENGTH = 200


def describe_actual_behavior(finding: Finding) -> str:
    """Return Markdown."""
    kind, title = finding.failure_kind, get_report_title(finding).removesuffix(".")
    if kind is FailureKind.CRASH:
        title = re.sub(r"( (?:raises \w+|panics)[^:]*): .*", r"\1", title)  # The output has the message.
    sentences = [f"{_format_title(title)}.", _describe_input(finding, title)]
    if kind is FailureKind.CRASH:
        sentences.append(_describe_crash(finding))
    elif kind is FailureKind.HANG:
        sentences.append(_describe_hang(finding))
    elif finding.test_input.calls and (error := find_printed_error(finding)):
        sentences.append(f"The call succeeds, but its output is rejected with {_quote_error(error)}.")
        # Another SDK's error may not name the cause, or may be its own fault.
        if kind is FailureKind.INVALID_OUTPUT and len(finding.script_platforms) > 1:
            sentences.append(f"An independent parser also rejects it: {_quote_error(finding.message)}")
    elif kind is FailureKind.INVALID_OUTPUT:
        sentences.append(f"The output is invalid: {format_code_span(finding.message)}")
    elif kind is FailureKind.POSTCONDITION:
        sentences.append(_describe_violation(finding))
    elif error := find_printed_error(finding):
        sentences.append(f"The script fails with {_quote_error(error)}.")
    else:
        sentences.append(select_value_sentences(finding)[1])
        if kind is FailureKind.PHASE:
            sentences.append(
                "The rest of the result is correct, but the phase is observable under a control."
            )
        elif "silent" not in title and finding.exit_reason in ("", "AssertionError"):
            sentences.append("No error is raised.")
    sentences += map(escape_markdown, finding.observations)
    return "\n\n".join([" ".join(filter(None, sentences)), *_describe_passing_changes(finding)])


def _describe_passing_changes(finding: Finding) -> list[str]:
    if not (changes := finding.passing_changes):
        return []
    outcome = "There is no error" if finding.failure_kind is FailureKind.CRASH else "The output is correct"
    noun = "this change" if len(changes) == 1 else "either of these changes"
    return [
        f"{outcome} after {noun} to the input:",
        *(format_code_block(change, "diff") for change in changes),
    ]


def _describe_hang(finding: Finding) -> str:
    if not (line := find_hanging_line(finding)):
        return "The script has a timeout, after which it prints the stack."
    return f"{format_code_span(line)} is still running when the script times out after {HANG_TIMEOUT_SECONDS} seconds."


def _describe_violation(finding: Finding) -> str:
    if match := re.search(
        rf"(?m)^actual: +{VIOLATION_PREFIX} (.{{,{MAX_QUOTED_ERROR_LENGTH}}})$", finding.output
    ):
        return f"The offending values are {format_code_span(match[1])}. No error is raised."
    if "assert holds" in finding.script:
        actual_value = "The script prints the output circuit." if LISTING_LABEL in finding.output else ""
    else:
        actual_value = select_value_sentences(finding)[1]
    return f"{actual_value} No error is raised.".lstrip()


def _quote_error(error: str) -> str:
    if len(error) > MAX_QUOTED_ERROR_LENGTH:
        error = error[:MAX_QUOTED_ERROR_LENGTH].rpartition(" ")[0] + " ..."
    return format_code_span(error)


def _format_title(title: str) -> str:
    """A title starts in lower case only with a function's name, which `format_prose` may take for a word."""
    return format_prose(re.sub(r"^[a-z]+(?= )", r"`\g<0>`", title))


def _describe_input(finding: Finding, title: str) -> str:
    program, calls = finding.test_input.program, finding.test_input.calls
    # A reader's script starts from text, which may express the program with other gates.
    if not calls or (isinstance(calls[-1].step, Reader) and 'text = """' in finding.script):
        return ""
    step = calls[-1].step
    if (
        isinstance(step, Transform)
        and step.get_expected_program
        and len(calls) > 1
        and not describe_effect(calls[-1].platform, step)
        and finding.component == (step.component or step.name)
    ):
        return ""  # The step appends the faulty gate, so `program` only prepares a state.
    if not 0 < len(list(walk(program.operations))) <= MAX_DESCRIBED_OPERATIONS:
        return ""
    operations = describe_operations(calls[0].platform, program.operations)
    # The title may name the variable, which is not an operation.
    declaration = "declares a classical variable and " if "a classical variable" in title else ""
    return (
        ""
        if operations in title
        else f"The script's circuit {declaration}applies {format_prose(operations)}."
    )


def _describe_crash(finding: Finding) -> str:
    if is_loop_guard_error(finding):
        return "The script detects the infinite loop and raises the `TimeoutError` itself."
    call, error_type = find_failing_call(finding), finding.message.partition(":")[0]
    subject = f"In the script, {format_code_span(call)}" if call else "The script"
    if (printed_error := find_printed_error(finding)).startswith(f"{error_type}:") and finding.input_phrases:
        finding = replace(finding, message=printed_error)  # A reduced text has other line and column numbers.
    error = _quote_error(f"{error_type}: {get_error_summary(finding)}".removesuffix(": "))
    if find_validation_failure(finding):
        return f"The call itself raises no error. The script then validates its output, which fails with {error}."
    if is_error_collapsed(finding):
        return f"{subject} fails with {error}."
    return f"{subject} fails with the error below."
