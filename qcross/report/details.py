"""The details of a finding that the terminal, the page and JUnit XML share."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from textwrap import dedent

from qcross.escaping import to_single_line
from qcross.records.findings import Finding, SourceLocation
from qcross.records.report_titles import get_report_title
from qcross.report import labels
from qcross.report.tracebacks import shorten_traceback
from qcross.store import FindingEntry

MAX_SOURCE_EXCERPTS = 3
"""Only this many of a finding's locations are shown with their source lines."""


def get_subtitle(finding: Finding) -> str:
    """Return the title of the draft, or "" if it equals `finding.title`."""
    title = get_report_title(finding)
    return "" if title == finding.title else to_single_line(title)


def format_position(location: SourceLocation) -> str:
    return f"{location.file}:{location.line}" if location.line else f"{location.file} (native code)"


def format_short_location(location: SourceLocation) -> str:
    position = f"{PurePosixPath(location.file).name}:{location.line}" if location.line else "native code"
    return f"{location.function}, {position}"


def list_source_lines(location: SourceLocation) -> list[tuple[int, str]]:
    """Return the number and text of each line in `location.source`, without their common indentation."""
    lines = dedent(location.source).removesuffix("\n").split("\n") if location.source else []
    return list(enumerate(lines, location.source_start_line))


def get_detail_fields(entry: FindingEntry) -> dict[str, str]:
    finding, summary_fields = entry.finding, labels.get_summary_fields(entry)
    catalog_notes = entry.catalog_note.split("\n")
    fields = {
        "Suspect": "",
        "Cause": entry.catalog_note,
        "Priority": ": ".join(filter(None, (finding.priority, finding.priority_reason))),
        **{("Component" if name == "Location" else name): text for name, text in summary_fields.items()},
        "Notes": "\n".join(note for note in entry.mark.notes if note not in catalog_notes),
        "Catalog": entry.catalog_status,
        "Same cause": "",  # `shapes` has a section of its own.
    }
    if entry.mark.reference:  # "Status" has it.
        fields["Catalog"] = entry.catalog_status.replace(f" {entry.mark.reference}", "")
    if finding.is_id_collision:
        fields["Catalog"] = "a published finding has the same id, but is a different bug"
    if not entry.hit_count:  # A published directory records no campaign.
        fields |= dict.fromkeys(("First seen", "Hits", "Reduced"), "")
    return {name: text for name, text in fields.items() if text}


def get_diagnostics(finding: Finding) -> dict[str, str]:
    """Return what the SDK emitted while the script ran, by heading."""
    texts = {
        "Traceback": shorten_traceback(finding),
        "Stderr": finding.stderr,
        "Deprecation warnings": "\n".join(finding.deprecation_warnings),
    }
    return {heading: text.strip("\n") for heading, text in texts.items() if text.strip()}


def count_by_novelty(entries: Sequence[FindingEntry]) -> tuple[int, int]:
    """Return the number of novel entries, and of the other entries that are catalogued."""
    catalogued_count = sum(entry.is_catalogued and not entry.is_novel for entry in entries)
    return sum(entry.is_novel for entry in entries), catalogued_count
