"""The terminal output of `qcross show` and `qcross issue`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from qcross.escaping import to_single_line
from qcross.program.drawing import draw
from qcross.records.findings import Evidence, SourceLocation
from qcross.records.reproducers import split_script
from qcross.report import details, labels
from qcross.report.console import ConsoleWriter
from qcross.report.drafts import IssueDraft
from qcross.report.labels import format_amplitude
from qcross.store import FindingEntry, ReviewStatus
from qcross.store.trust import is_finding_trusted


def print_finding(entry: FindingEntry, related_entries: Sequence[FindingEntry]) -> None:
    writer, finding = ConsoleWriter(), entry.finding
    writer.print_wrapped_text((f"{finding.id}  ", "bold cyan"), text=(to_single_line(finding.title), "bold"))
    if subtitle := details.get_subtitle(finding):
        writer.print_wrapped_text(" " * (len(finding.id) + 2), text=subtitle)
    writer.print_line()
    writer.print_fields(details.get_detail_fields(entry))
    if finding.locations:
        _print_locations(writer, finding.locations)
    if finding.test_input.program.num_qubits:
        writer.print_heading("Circuit")
        writer.print_line(draw(finding.test_input.program, writer.width))
    writer.print_heading("Expected vs. actual")
    writer.print_line(labels.describe_outcome(finding))
    if finding.evidence:
        _print_evidence(writer, finding.evidence)
    for heading, text in details.get_diagnostics(finding).items():
        writer.print_heading(heading)
        writer.print_line(text)
    _print_titles(writer, entry.shapes, "Same cause", "each has its own script")
    _print_titles(writer, related_entries, "Related findings", "separate fixes, one tracking issue")
    writer.print_heading("Script", str(entry.reproducer_path))
    writer.print_code(finding.script, "python")
    if finding.interpreters and is_finding_trusted(finding):
        interpreter = split_script(finding.script, finding.interpreters)[1]
        writer.print_line()
        writer.print_line("Run it: ", to_single_line(shlex.join([interpreter, str(entry.reproducer_path)])))
    writer.print_line()
    is_unreported = entry.mark.status in (ReviewStatus.NEW, ReviewStatus.CONFIRMED)
    command = "issue" if is_unreported and not finding.unconfirmed_reason else "replay"
    writer.print_next_command(f"{command} {finding.id}", entry.reproducer_path.parents[1])


def _print_titles(
    writer: ConsoleWriter, entries: Sequence[FindingEntry], heading: str, subtitle: str
) -> None:
    if entries:
        writer.print_heading(heading, subtitle)
    for finding in (entry.finding for entry in entries):
        writer.print_wrapped_text((f"{finding.id}  ", "cyan"), text=to_single_line(finding.title))


def _print_locations(writer: ConsoleWriter, locations: Sequence[SourceLocation]) -> None:
    writer.print_heading("Locations", "the most likely first")
    for rank, location in enumerate(locations, 1):
        position = to_single_line(details.format_position(location))
        writer.print_line(f"{rank}. ", (to_single_line(location.function), "bold"), "  ", (position, "cyan"))
        lines = details.list_source_lines(location) if rank <= details.MAX_SOURCE_EXCERPTS else []
        for line_number, text in lines:
            marker, style = (">", "bold") if line_number == location.line else (" ", "dim")
            writer.print_line(
                (f"   {marker} {line_number:>{len(str(lines[-1][0]))}}  {text}".rstrip(), style)
            )


def _print_evidence(writer: ConsoleWriter, evidence: Evidence) -> None:
    rows = [("", "expected", "actual", "difference")]
    for label, expected, actual in zip(evidence.labels, evidence.expected, evidence.actual, strict=True):
        difference = "" if abs(expected - actual) < 1e-12 else f"{abs(expected - actual):.2g}"
        rows.append((to_single_line(label), format_amplitude(expected), format_amplitude(actual), difference))
    column_widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    writer.print_line()
    writer.print_wrapped_text(text=(evidence.caption, "dim"))
    for row_index, row in enumerate(rows):
        *cells, difference = (cell.rjust(width + 2) for cell, width in zip(row, column_widths, strict=True))
        cell_style, difference_style = ("", "red") if row_index else ("dim", "dim")
        writer.print_line(("".join(cells), cell_style), (difference.rstrip(), difference_style))


def print_draft(entry: FindingEntry, draft: IssueDraft, path: Path, *, is_preserved: bool) -> None:
    """Print `draft` and filing instructions. `is_preserved` means that `path` contains a different, earlier draft."""
    writer = ConsoleWriter()
    writer.print_wrapped_text(text=(draft.title, "bold"))
    writer.print_line()
    writer.print_code(draft.body, "markdown")
    writer.print_heading(f"A draft for {draft.project.repository} (nothing has been posted)")
    for warning in draft.warnings:
        writer.print_wrapped_text(("Warning: ", "bold yellow"), text=warning)
    for advice in draft.advice:
        writer.print_wrapped_text(("Advice: ", "bold"), text=advice)
    if is_preserved:
        note = f"The existing draft {path.name} differs and was preserved. --overwrite replaces it."
        writer.print_wrapped_text(("Note: ", "bold yellow"), text=note)
    writer.print_line("1. Search for duplicates: ", (draft.search_url, "underline"))
    writer.print_line("2. Run the script, and add your analysis to ", (str(path), "bold"))
    writer.print_line("3. File it:")
    writer.print_line("   ", (draft.format_command(path), "bold"))
    results_directory = entry.reproducer_path.parents[1]
    writer.print_next_command(f"mark {entry.finding.id} reported URL", results_directory, "4. Record it:")
