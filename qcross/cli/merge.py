from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qcross.cli.output import print_status

_OUT_HELP = "The output directory. [default: a new one under results/]"


def merge_directories(
    directories: Annotated[list[Path], Argument(metavar="DIR...", help="Results directories.")],
    requested_directory: Annotated[Path | None, Option("--out", metavar="DIR", help=_OUT_HELP)] = None,
) -> None:
    """Merge results directories by finding id, preserving their marks."""
    from qcross.report import write_reports
    from qcross.report.labels import format_count
    from qcross.store import ResultsStore, merging
    from qcross.store.directories import choose_new_directory, find_results_directory

    sources = [find_results_directory(directory) for directory in directories]
    output_directory = choose_new_directory(requested_directory)
    merging.merge_results(sources, output_directory, print_status)
    with ResultsStore.open(output_directory) as store:
        write_reports(store)
        print(f"Wrote {format_count(len(store.list_entries()), 'finding')} to {output_directory}.")
