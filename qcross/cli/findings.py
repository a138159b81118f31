from collections.abc import Collection
from typing import Annotated

from typer import Option

from qcross.cases import plugins
from qcross.cli import options
from qcross.cli.output import print_escaped_text
from qcross.errors import BadInput, make_unknown_name_error

_PRIORITY_HELP = "Only these priorities: high, medium or low."
_NEW_HELP = "Only those that neither the catalog nor a mark covers, and regressions."


def list_findings(
    directory_argument: options.DirectoryArgument = None,
    directory_option: options.DirectoryOption = None,
    platforms: Annotated[
        list[str] | None, Option("--platform", "--platforms", metavar="A,B", help="Only these platforms.")
    ] = None,
    priorities: Annotated[list[str] | None, Option("--priority", metavar="A,B", help=_PRIORITY_HELP)] = None,
    is_novel_only: Annotated[bool, Option("--new", help=_NEW_HELP)] = False,
    suspects: Annotated[bool, Option("--suspects", help="List the unconfirmed failures instead.")] = False,
    as_json: options.JsonOption = False,
    as_csv: Annotated[bool, Option("--csv", help="Print a CSV table and nothing else.")] = False,
) -> None:
    """List the findings of a campaign or of a published directory, highest priority first."""
    from qcross.records.findings import Priority
    from qcross.report.csv_table import render_csv
    from qcross.report.finding_list import print_findings
    from qcross.store.selection import EntryFilter
    from qcross.store.summary import summarize_entry

    if as_json and as_csv:
        raise BadInput("Pass only one of --json and --csv.")
    entry_filter = EntryFilter(
        _parse_names("platform", platforms, plugins.load_platforms()),
        _parse_names("priority", priorities, [priority.value for priority in Priority]),
        is_novel_only,
    )
    with options.open_findings(directory_argument, directory_option) as source:
        if not (as_json or as_csv):
            print_findings(source, entry_filter, suspects=suspects)
            return
        entries = entry_filter.select_entries(source.list_entries(suspects=suspects))
    if as_json:
        options.print_json([summarize_entry(entry) for entry in entries])
    else:
        print_escaped_text(render_csv(entries).removesuffix("\n"))


def _parse_names(kind: str, values: list[str] | None, valid_names: Collection[str]) -> frozenset[str]:
    """Return the names in the comma-separated `values` of the option --`kind`, in lower case."""
    names: list[str] = []
    for value in values or ():
        if not (value_names := value.replace(",", " ").split()):
            raise BadInput(f"--{kind} {value!r} names no {kind}. Choose from: {', '.join(valid_names)}.")
        names += value_names
    for name in names:
        if name.lower() not in valid_names:
            raise make_unknown_name_error(kind, name, valid_names)
    return frozenset(map(str.lower, names))


def show_finding(finding_id: options.FindingIdArgument, directory: options.DirectoryOption = None) -> None:
    """Show one finding: its priority, cause, fault locations, circuit, evidence and script."""
    from qcross.report.terminal import print_finding
    from qcross.store.published import list_related_entries

    with options.open_findings(directory) as source:
        entry = source.get_entry(finding_id)
        print_finding(entry, list_related_entries(source, entry))
