"""The terminal output of `qcross coverage`."""

from collections.abc import Mapping, Sequence

from qcross.escaping import to_single_line
from qcross.records.api_coverage import ApiEntryStatus
from qcross.report.console import ConsoleWriter
from qcross.report.coverage import NO_API_NOTE, NO_LINES_NOTE, ApiCoverage, LineCounts, PlatformCoverage
from qcross.report.labels import format_fraction, format_percentage

MAX_LISTED_NAMES = 12


def print_coverage(coverage: Mapping[str, PlatformCoverage]) -> None:
    writer = ConsoleWriter()
    for platform, platform_coverage in coverage.items():
        api = platform_coverage.api
        summary = f"{format_fraction(len(api.exercised), len(api.entries))} exercised" if api.entries else ""
        writer.print_heading(f"{platform}: public API", summary)
        if api.entries:
            _print_api(writer, api)
        else:
            writer.print_wrapped_text("  ", text=NO_API_NOTE)
        for release in platform_coverage.releases:
            writer.print_heading(
                f"{platform}: lines", f"{format_fraction(*release.total)} reached in {release.release}"
            )
            _print_line_counts(writer, "SUBPACKAGE", release.subpackages)
            writer.print_line()
            _print_line_counts(writer, "LEAST-REACHED FILE", release.least_reached_files)
        if not platform_coverage.releases:
            writer.print_heading(f"{platform}: lines")
            writer.print_wrapped_text("  ", text=NO_LINES_NOTE)
    writer.print_line()
    writer.print_wrapped_text(
        text=("--json lists every API entry and file. Native code is not measured.", "dim")
    )


def _print_api(writer: ConsoleWriter, api: ApiCoverage) -> None:
    rows = {
        kind: [f"{len(entries):,}" for entries in (group.exercised, group.excluded, group.untested)]
        for kind, group in api.kinds.items()
    }
    _print_table(writer, ("EXERCISED", "EXCLUDED", "UNTESTED"), "KIND", rows)
    for reason, entries in api.exclusions.items():
        _print_names(writer, f"Excluded: {to_single_line(reason)}", entries)
    if api.untested:
        _print_names(writer, "Untested", api.untested)


def _print_names(writer: ConsoleWriter, title: str, entries: Sequence[ApiEntryStatus]) -> None:
    names = ", ".join(to_single_line(entry.name) for entry in entries[:MAX_LISTED_NAMES])
    omitted_count = len(entries) - MAX_LISTED_NAMES
    writer.print_wrapped_text("  ", text=(title, "yellow"))
    writer.print_wrapped_text(
        "    ", text=f"{names} and {omitted_count:,} more" if omitted_count > 0 else names
    )


def _print_line_counts(writer: ConsoleWriter, heading: str, counts_by_name: Mapping[str, LineCounts]) -> None:
    rows = {
        name: [f"{counts.reached:,}", f"{counts.executable:,}", format_percentage(*counts)]
        for name, counts in counts_by_name.items()
    }
    _print_table(writer, ("REACHED", "LINES", "SHARE"), heading, rows)


def _print_table(
    writer: ConsoleWriter, headings: Sequence[str], name_heading: str, rows: Mapping[str, Sequence[str]]
) -> None:
    """Print the names last, so that a long one does not misalign the numeric columns."""
    widths = [max(map(len, column)) + 2 for column in zip(headings, *rows.values(), strict=True)]
    for index, (name, cells) in enumerate([(name_heading, headings), *rows.items()]):
        text = "".join(map(str.rjust, cells, widths))
        writer.print_line((f"{text}  {to_single_line(name)}", "" if index else "dim"))
