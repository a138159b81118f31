"""The source location in a draft. A ranked location is a guess, so it appears only with independent evidence."""

import re

from qcross.oracles.verdicts import FailureKind
from qcross.records.findings import Finding, SourceLocation
from qcross.records.report_titles import find_validation_failure, is_loop_guard_error
from qcross.report.markdown import format_code_span
from qcross.report.tracebacks import list_frame_positions

_MIN_NAME_LENGTH = 4
_GENERIC_NAMES = {"circuit", "program", "qubit", "gate", "state", "simulator"}


def describe_location(finding: Finding) -> str:
    """Return one Markdown sentence, or "" if no location of `finding` is reliable."""
    if not finding.locations or find_validation_failure(finding):
        return ""
    if finding.failure_kind is FailureKind.CRASH:
        return _describe_crash_location(finding)
    if faulty_pass := next((location for location in finding.locations if location.is_faulty_pass), None):
        return f"The output of {_format_location(faulty_pass)} is not equivalent to its input."
    if _is_in_component(finding, location := finding.locations[0]):
        return (
            f"A comparison of the lines that failing and passing inputs execute suggests {_format_location(location)} "
            "as a starting point. It is not confirmed as the cause."
        )
    return ""


def _describe_crash_location(finding: Finding) -> str:
    if finding.exit_reason.startswith("SIG") and not finding.locations[0].line:
        return f"The process dies in native code, after a call of {_format_location(finding.locations[0])}."
    packages = {location.file.partition("/")[0] for location in finding.locations}
    positions = [item for item in list_frame_positions(finding) if item[0].partition("/")[0] in packages]
    for location in finding.locations:
        if [(location.file, location.line)] == positions[-1:] and _is_in_project(finding, location):
            subject = "The loop is in" if is_loop_guard_error(finding) else "The exception is raised in"
            return f"{subject} {_format_location(location)}."
    return ""


def _is_in_project(finding: Finding, location: SourceLocation) -> bool:
    return location.file.partition("/")[0] in finding.upstream_project.modules


def _is_in_component(finding: Finding, location: SourceLocation) -> bool:
    """Return whether `location` is Python code of the failing component, other than a constructor or a getter."""
    if not location.line or re.search(r"__$|_default_", location.function):
        return False
    if not _is_in_project(finding, location):
        return False
    names = {
        re.sub(r"^(to|from)_|_|\d+$", "", name) for name in re.findall(r"\w+", finding.component.lower())
    }
    names -= {module.replace("_", "") for module in finding.upstream_project.modules}  # Every path has one.
    text = f"{location.file} {location.function}".lower().replace("_", "")
    return any(len(name) >= _MIN_NAME_LENGTH and name in text for name in names - _GENERIC_NAMES)


def _format_location(location: SourceLocation) -> str:
    function = format_code_span(location.function.partition(".<locals>")[0])
    return (
        f"{function} ({format_code_span(f'{location.file}:{location.line}')})" if location.line else function
    )
