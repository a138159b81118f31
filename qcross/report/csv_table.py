"""The CSV output of `qcross findings`."""

import csv
import io
import unicodedata
from collections.abc import Iterable

from qcross.escaping import to_single_line
from qcross.store import FindingEntry
from qcross.store.summary import summarize_entry

COLUMNS = (
    *("id", "title", "priority", "priority_reason", "kind", "symptom", "missing_feature", "platform"),
    *("repository", "component", "file", "line", "function", "status", "reference", "catalogued"),
    *("regressed", "cause", "related", "shapes", "hits", "operations", "failed_runs", "total_runs"),
    *("found_after_seconds", "reproducer", "reproducer_title"),
)
"""Keys of the JSON output, with `locations` replaced by the fields of the first location."""
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def render_csv(entries: Iterable[FindingEntry]) -> str:
    """Return a header and one line for each entry. Text is quoted, so no other delimiter can start a cell."""
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_STRINGS, lineterminator="\n")
    output.write(",".join(COLUMNS) + "\n")
    for summary in map(summarize_entry, entries):
        summary |= next(iter(summary["locations"]), {})
        summary["shapes"] = [shape["id"] for shape in summary["shapes"]]
        writer.writerow(_format_cell(summary.get(column)) for column in COLUMNS)
    return output.getvalue()


def _format_cell(value: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula, also in full-width form."""
    if isinstance(value, list):
        value = " ".join(value)
    if not isinstance(value, str):
        return value
    text = to_single_line(value)
    return f"'{text}" if unicodedata.normalize("NFKC", text).startswith(_FORMULA_PREFIXES) else text
