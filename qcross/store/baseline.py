"""Baselines: JSON files of marks by finding id, which apply review decisions to later campaigns."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from qcross.errors import BadInput
from qcross.records.catalog import iter_reported_entries
from qcross.records.results import Mark, ReviewStatus
from qcross.store.files import write_atomically
from qcross.store.serialization import format_validation_error

DEFAULT_BASELINE_PATH = Path("qcross-baseline.json")
"""Relative to the working directory. It is used if it exists and --baseline is not set."""

_MARKS_ADAPTER = TypeAdapter(dict[str, Mark])


def find_baseline(explicit_path: Path | None) -> Path | None:
    return explicit_path or (DEFAULT_BASELINE_PATH if DEFAULT_BASELINE_PATH.exists() else None)


def read_baseline(path: Path) -> dict[str, Mark]:
    try:
        marks = _MARKS_ADAPTER.validate_json(path.read_text(encoding="utf-8-sig"), extra="forbid")
    except OSError as error:
        raise BadInput(f"Cannot read the baseline {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"The baseline {path} is not UTF-8 text, which JSON requires.") from None
    except ValidationError as error:
        raise BadInput(f"{path} is not a baseline: {format_validation_error(error)}.") from None
    return {finding_id.strip().lower(): mark for finding_id, mark in marks.items()}


def load_upstream_marks() -> dict[str, Mark]:
    """Return a mark for each bug in the catalog that has an upstream report."""
    return {
        finding_id: Mark(ReviewStatus.KNOWN, entry.reference, tuple(entry.note.splitlines()), entry.title)
        for finding_id, entry in iter_reported_entries()
    }


def extend_baseline(path: Path, marks: Mapping[str, Mark]) -> None:
    """Add `marks` to the baseline at `path`, preserving its marks for other findings."""
    merged_marks = (read_baseline(path) if path.exists() else {}) | dict(marks)
    content = _MARKS_ADAPTER.dump_json(dict(sorted(merged_marks.items())), indent=2, exclude_defaults=True)
    write_atomically(path, content + b"\n")
