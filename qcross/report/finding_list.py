"""The terminal output of `qcross findings`."""

from collections.abc import Sequence
from pathlib import Path

from qcross.escaping import to_single_line
from qcross.records.findings import Priority
from qcross.records.metrics import Metric
from qcross.report import labels
from qcross.report.console import ConsoleWriter, Fragment
from qcross.report.details import count_by_novelty, format_short_location, get_subtitle
from qcross.report.labels import format_count
from qcross.report.overview import CampaignOverview
from qcross.store import FindingEntry, ResultsStore
from qcross.store.published import FindingSource
from qcross.store.selection import EntryFilter

MIN_TITLE_WIDTH = 45
"""If fewer columns remain for the title, it is printed on a separate line."""
_NUMERIC_HEADINGS = ("HITS", "OPS")
_SEVERITY_STYLES = {"silent": "red", "error": "yellow", "minor": "dim"}
_PRIORITY_STYLES = {Priority.HIGH: "bold", Priority.MEDIUM: "", Priority.LOW: "dim"}


def print_findings(source: FindingSource, entry_filter: EntryFilter, *, suspects: bool) -> None:
    writer, directory = ConsoleWriter(), source.directory
    overview = CampaignOverview.from_store(source) if isinstance(source, ResultsStore) else None
    if overview:
        all_entries = overview.suspects if suspects else overview.findings
        cases_text = format_count(overview.metrics.get_value(Metric.CASES), "case")
        origin_text = f"after {cases_text} and {labels.format_duration(overview.campaign.elapsed_seconds)}"
    else:
        all_entries, origin_text = source.list_entries(suspects=suspects), f"published in {directory}"
    if entries := entry_filter.select_entries(all_entries):
        _print_table(writer, entries)
        writer.print_line()
    for kind, explanation in labels.MINOR_KINDS.items():
        if any(labels.get_kind_label(entry.finding) == kind for entry in entries):
            writer.print_wrapped_text((f"{kind}: ", "dim"), text=(explanation, "dim"))
    count_text = f"{_format_counts(all_entries, suspects=suspects)} {origin_text}."
    if entry_filter.is_active and all_entries:
        count_text += f" The filters match {len(entries):,}."
    writer.print_wrapped_text(text=(count_text, "bold"))
    if suspects:
        writer.print_wrapped_text(text="A suspect is a failure that no script could confirm.")
    if overview and not entry_filter.is_active:
        if suspects:
            _print_error_groups(writer, overview)
        else:
            _print_unconfirmed_counts(writer, overview, directory)
    if entries:
        next_entry = min(entries, key=lambda entry: (not entry.is_novel, not entry.is_new))
        writer.print_next_command(f"show {next_entry.finding.id}", directory)
    elif suspects or all_entries:
        writer.print_next_command("findings", directory)
    elif overview and not overview.campaign.stop_reason:
        writer.print_wrapped_text(text="The campaign has not finished. Findings appear here once confirmed.")
        writer.print_next_command("campaign --resume", directory, "If it is no longer running:")
    elif overview:
        writer.print_next_command("report", directory, "To see what ran:")
        writer.print_line("To run a longer campaign: ", ("qcross campaign --hours 1", "bold"))


def _format_counts(entries: Sequence[FindingEntry], *, suspects: bool) -> str:
    noun = "suspect" if suspects else "finding"
    if not entries:
        return f"No {noun}s"
    if suspects or not entries[0].hit_count:
        return format_count(len(entries), noun)
    novel_count, catalogued_count = count_by_novelty(entries)
    catalogued_text = f" {catalogued_count:,} catalogued," if catalogued_count else ""
    return f"{format_count(len(entries), noun)}, {novel_count:,} new,{catalogued_text}"


def _print_table(writer: ConsoleWriter, entries: Sequence[FindingEntry]) -> None:
    rows = [_format_cells(entry) for entry in entries]
    # A column without any value is omitted.
    widths = {
        heading: max(len(heading), *(len(row[heading][0]) for row in rows))
        for heading in rows[0]
        if any(row[heading][0] for row in rows)
    }
    table_width = sum(widths.values()) + 2 * len(widths)
    is_stacked = writer.width is not None and writer.width - table_width < MIN_TITLE_WIDTH
    indent = " " * (widths["ID"] + 2 if is_stacked else table_width)

    def pad_cells(row: dict[str, tuple[str, str]]) -> list[Fragment]:
        return [
            (
                f"{row[heading][0] or '-':{'>' if heading in _NUMERIC_HEADINGS else '<'}{width}}  ",
                row[heading][1],
            )
            for heading, width in widths.items()
        ]

    heading_fragments = pad_cells({heading: (heading, "dim") for heading in widths})
    writer.print_line(*heading_fragments, ("" if is_stacked else "TITLE", "dim"))
    for entry, row in zip(entries, rows, strict=True):
        finding, title = entry.finding, to_single_line(entry.finding.title)
        locations = map(format_short_location, finding.locations[:1])
        texts = get_subtitle(finding), *locations, finding.unconfirmed_reason
        details = [to_single_line(text) for text in texts if text]
        details += [f"same cause: {', '.join(entry.ids[1:])}"] if entry.shapes else []
        if writer.width is None:  # One line for each finding, for grep and wc.
            writer.print_line(*pad_cells(row), title, *(f"  [{text}]" for text in details))
            continue
        if is_stacked:
            writer.print_line(*pad_cells(row))
        prefix_fragments = [indent] if is_stacked else pad_cells(row)
        writer.print_wrapped_text(*prefix_fragments, text=(title, "bold" if entry.is_novel else ""))
        for text in details:
            writer.print_wrapped_text(indent, text=(text, "dim"))


def _format_cells(entry: FindingEntry) -> dict[str, tuple[str, str]]:
    """Return the text and style of each cell, by heading."""
    finding = entry.finding
    return {
        "ID": (finding.id, "cyan"),
        "PRIORITY": (finding.priority.value, _PRIORITY_STYLES[finding.priority]),
        "KIND": (labels.get_kind_label(finding), _SEVERITY_STYLES[labels.get_severity(finding)]),
        "PLATFORM": (finding.platform, ""),
        "HITS": (f"{entry.hit_count:,}" if entry.hit_count else "", ""),
        "OPS": (str(finding.test_input.program.size) if finding.test_input.program.num_qubits else "", ""),
        "STATUS": (labels.get_status_label(entry), "green" if entry.is_novel else "dim"),
    }


def _print_unconfirmed_counts(writer: ConsoleWriter, overview: CampaignOverview, directory: Path) -> None:
    counts = {
        "suspect": len(overview.suspects),
        "untriaged failure": overview.untriaged_count,
        "harness error": overview.harness_error_count,
    }
    if count_texts := [format_count(item_count, noun) for noun, item_count in counts.items() if item_count]:
        writer.print_wrapped_text(text=f"Not counted as findings: {', '.join(count_texts)}.")
        writer.print_next_command("findings --suspects", directory, "To list those:")


def _print_error_groups(writer: ConsoleWriter, overview: CampaignOverview) -> None:
    for title, subtitle, groups in (
        ("Untriaged failures", "the triage budget was exhausted", overview.untriaged),
        ("Harness errors", "internal errors of QCross, not SDK bugs", overview.harness_errors),
    ):
        if groups:
            writer.print_heading(title, subtitle)
        for group in groups:
            text = f"{to_single_line(group.description)} (first in case {group.first_case_number})"
            writer.print_wrapped_text(f"{group.count:>7,}  ", text=text)
    writer.print_line()
