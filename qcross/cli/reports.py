import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from qcross.cli.options import (
    DirectoryArgument,
    DirectoryOption,
    FindingIdArgument,
    open_findings,
    open_results,
)
from qcross.cli.output import print_status
from qcross.errors import BadInput


def draft_issue(
    finding_id: FindingIdArgument,
    results_directory: DirectoryOption = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing or edited draft.")] = False,
) -> None:
    """Draft a bug report with the upstream project's issue template. Nothing is posted."""
    from qcross.report.drafts import build_draft
    from qcross.report.terminal import print_draft
    from qcross.store.files import reject_symlink, write_atomically
    from qcross.store.published import list_related_entries

    with open_findings(results_directory) as store:
        entry, is_writable = store.get_entry(finding_id), store.is_writable
        related_entries = list_related_entries(store, entry)
    draft = build_draft(entry, related_entries)
    path = reject_symlink(reject_symlink(store.directory / "drafts") / f"{entry.finding.id}.md")
    if not is_writable:
        path = Path(tempfile.mkdtemp(prefix="qcross-draft-"), path.name)
    is_preserved = not overwrite and path.is_file() and path.read_bytes() != draft.body.encode()
    if not is_preserved:
        write_atomically(path, draft.body)
    print_draft(entry, draft, path, is_preserved=is_preserved)


def write_regression_test(
    finding_id: FindingIdArgument,
    results_directory: DirectoryOption = None,
    path: Annotated[
        Path | None, Option("--file", metavar="PATH", help="Write to PATH, not to stdout.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing PATH.")] = False,
    standalone: Annotated[
        bool, Option("--standalone", help="Use no helper that only the project's repository has.")
    ] = False,
) -> None:
    """Print a test for a finding, in the style of the upstream project's test suite. Nothing is run."""
    from qcross.report.regression_tests import build_regression_test
    from qcross.store.files import write_atomically

    if overwrite and not path:
        raise BadInput("--overwrite needs --file.")
    if path and path.is_dir():
        raise BadInput(f"--file {path} is a directory. Give the path of a Python file.")
    with open_findings(results_directory) as store:
        finding = store.get_entry(finding_id).finding
    test = build_regression_test(finding, is_standalone=standalone)
    if path is None:
        echo(test.source.encode(), nl=False)  # Python reads source files as UTF-8 in any locale.
    elif overwrite or not path.exists(follow_symlinks=False):
        print_status(f"Wrote {write_atomically(path, test.source)}")
    else:
        raise BadInput(f"{path} exists. --overwrite replaces it.")
    for note in test.notes:
        print_status(note)


def generate_reports(directory: DirectoryArgument = None, directory_option: DirectoryOption = None) -> None:
    """Write a self-contained HTML page and JUnit XML into the results directory."""
    from qcross.report import write_reports

    with open_results(directory, directory_option) as store:
        page_path, junit_path = write_reports(store)
    print(f"Wrote {page_path} and {junit_path}\nOpen {page_path.resolve().as_uri()}")
