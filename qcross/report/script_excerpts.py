"""Selects the part of a program's script that a draft needs."""

import ast
import re
from contextlib import suppress

from qcross.oracles.verdicts import FailureKind
from qcross.records.findings import Finding
from qcross.report.printed_values import describe_printed_values
from qcross.triage.exact_candidates import LISTING_LABEL

_LISTING_PATTERN = re.compile(rf'^print\((text\)|"{LISTING_LABEL}".*)\n', re.MULTILINE)
_SIMULATION_HELPER_PATTERN = re.compile(r"^def |^result = Counter\(bits\[", re.MULTILINE)


def split_after_listing(code: str) -> tuple[str, str]:
    """Split `code` after it last prints the SDK's circuit or text. If it never does, the first part is ""."""
    index = max((match.end() for match in _LISTING_PATTERN.finditer(code)), default=0)
    return code[:index], code[index:]


def get_printed_listing(finding: Finding) -> str:
    """Return what the script prints before the expected value."""
    return re.split(r"(?m)^expected:", finding.output)[0].strip()


def is_check_omitted(finding: Finding) -> bool:
    """Return whether the printed output shows the defect, and the check needs another SDK or its own simulator."""
    setup, check = split_after_listing(finding.script)
    needs_harness = len(finding.script_platforms) > 1 or _SIMULATION_HELPER_PATTERN.search(check)
    # The outcomes that the draft quotes are easier to verify on a listing than a simulator is to review.
    has_own_sampler = "for bits in actual | expected" in check and "\ndef " in check
    is_evident = finding.defect or (has_own_sampler and all(describe_printed_values(finding)))
    return bool(is_evident and setup and needs_harness and get_printed_listing(finding))


def select_value_sentences(finding: Finding) -> tuple[str, str]:
    """Like `describe_printed_values`, but without a sentence on what the draft omits or states better."""
    expected, actual = describe_printed_values(finding)
    if is_check_omitted(finding) and not finding.defect:
        actual = re.sub(r"^(In the script, t|T)", "In a simulation of the printed circuit, t", actual)
        return expected.replace("In the script, t", "T"), actual
    if is_check_omitted(finding):
        return "" if "the script" in expected else expected, ""
    return ("", "") if finding.defect and "\nactual = actual[" in finding.script else (expected, actual)


def find_hanging_line(finding: Finding) -> str:
    """Return the top-level statement of the script that was running at the timeout, or "" if that is unknown."""
    match = re.search(r'File "<script>", line (\d+) in <module>', finding.traceback)
    # With several interpreters, the line number is that of another script.
    if finding.failure_kind is FailureKind.HANG and match and len(finding.script_platforms) == 1:
        with suppress(SyntaxError, ValueError):
            for statement in ast.parse(finding.script).body:
                if statement.lineno == statement.end_lineno == int(match[1]):
                    return ast.get_source_segment(finding.script, statement) or ""
    return ""
