from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qcross.cli.options import DirectoryOption, FindingIdArgument, open_results
from qcross.cli.output import print_escaped_text
from qcross.errors import BadInput, make_unknown_name_error

_FILE_HELP = "The baseline. Its existing marks are preserved."
_STATUS_HELP = "new, confirmed, reported, by-design, duplicate-of or fixed."
_REFERENCE_HELP = "The report's URL, or the finding that this one duplicates."
_ONLY_HELP = "Mark only this shape. Shapes whose marks disagree are listed separately."


def mark_finding(
    finding_id: FindingIdArgument,
    status: Annotated[str, Argument(metavar="STATUS", help=_STATUS_HELP)],
    reference: Annotated[str, Argument(metavar="[URL|ID]", help=_REFERENCE_HELP)] = "",
    url: Annotated[str, Option(metavar="URL", help="The report's URL, as an option.")] = "",
    note: Annotated[str, Option(metavar="TEXT", help="Append a note.")] = "",
    is_single_shape: Annotated[bool, Option("--only", help=_ONLY_HELP)] = False,
    results_directory: DirectoryOption = None,
) -> None:
    """Set the review status of a finding, in all its shapes."""
    from qcross.store import Mark, ReviewStatus

    statuses = [member.value for member in ReviewStatus if member is not ReviewStatus.KNOWN]
    if (name := status.strip().lower().replace("_", "-")) not in statuses:
        raise make_unknown_name_error("status", status, statuses)
    with open_results(results_directory) as store:
        entry, reference = store.get_entry(finding_id), reference or url
        if name == ReviewStatus.DUPLICATE_OF:
            if not reference:
                raise BadInput(f"The status {name} requires a finding id: qcross mark {finding_id} {name} ID")
            reference = reference if _is_url(reference) else store.get_entry(reference).finding.id
            if reference == entry.finding.id:
                raise BadInput(f"Finding {reference} cannot be a duplicate of itself.")
        elif reference and not _is_url(reference):
            raise BadInput(f"The reference {reference!r} is not an HTTP(S) URL. For text, use --note.")
        elif _is_url(entry.mark.reference):
            reference = reference or entry.mark.reference
        if name == ReviewStatus.REPORTED and not reference:
            raise BadInput(f"The status reported requires a URL: qcross mark {finding_id} reported URL")
        notes = (*entry.mark.notes, note) if note else entry.mark.notes
        marks = {entry.finding.id: Mark(ReviewStatus(name), reference, notes, entry.finding.title)}
        # One shape that is marked as a duplicate of another says nothing about the rest.
        for shape in () if is_single_shape or reference in entry.ids else entry.shapes:
            shape_notes = tuple(dict.fromkeys((*shape.mark.notes, *notes)))
            marks[shape.finding.id] = Mark(ReviewStatus(name), reference, shape_notes, shape.finding.title)
        store.set_marks(marks)
        for marked_id in marks:
            print_escaped_text(f"{marked_id} is now {name} {reference}".strip())


def export_baseline(
    path: Annotated[Path, Argument(metavar="[FILE]", help=_FILE_HELP)] = Path("qcross-baseline.json"),
    include_unmarked: Annotated[bool, Option("--all", help="Export unmarked findings as confirmed.")] = False,
    results_directory: DirectoryOption = None,
) -> None:
    """Export marks to a file, so that --fail-on-new ignores those findings."""
    from qcross.store import ReviewStatus
    from qcross.store.baseline import extend_baseline, read_baseline

    with open_results(results_directory) as store:
        marks = store.get_marks(local_only=True)
        existing_marks = read_baseline(path) if path.exists() else {}
        # A later campaign may find only a shape that was added after its finding was marked.
        for entry in store.list_entries():
            for shape in entry.shapes if entry.finding.id in marks else ():
                marks.setdefault(shape.finding.id, replace(shape.mark, title=shape.finding.title))
        for entry in store.list_shapes() if include_unmarked else ():
            finding, mark = entry.finding, entry.mark
            if mark.status is ReviewStatus.NEW and (finding.id in marks or finding.id not in existing_marks):
                marks[finding.id] = replace(mark, status=ReviewStatus.CONFIRMED, title=finding.title)
    extend_baseline(path, marks)
    print(f"Wrote {len(marks)} marks to {path}.")


def _is_url(text: str) -> bool:
    return text.startswith(("https://", "http://")) and bool(text.partition("//")[2])
