"""The records of a results directory: the campaign, review marks and finding entries."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from pydantic import Field

from qcross.records.batches import CampaignSettings
from qcross.records.findings import Finding

STOP_REASON_MERGED = "merged"
REGRESSION_NOTE = "It regressed after it was marked as fixed."


@dataclass(frozen=True)
class Campaign:
    settings: CampaignSettings
    preset_name: str
    start_time: Annotated[str, Field(alias="started")]
    """In ISO 8601, with the time zone."""
    versions: dict[str, str] = field(default_factory=dict)
    budget_seconds: float | None = None
    budget_cases: int | None = None
    elapsed_seconds: Annotated[float, Field(alias="seconds")] = 0.0
    """Wall-clock time, summed over resumes."""
    stop_reason: Annotated[str, Field(alias="stopped_because")] = ""
    """"time", "cases", "interrupted" or "merged". Empty while the campaign runs, or if it was killed."""
    missing_requirements: dict[str, str] = field(default_factory=dict)
    """The installation command of each package whose steps were skipped because it cannot be imported."""


class ReviewStatus(StrEnum):
    NEW = "new"
    CONFIRMED = "confirmed"
    REPORTED = "reported"
    BY_DESIGN = "by-design"
    DUPLICATE_OF = "duplicate-of"
    FIXED = "fixed"
    KNOWN = "known"
    """Already reported upstream, according to the baseline that ships with QCross."""


@dataclass(frozen=True)
class Mark:
    status: ReviewStatus = ReviewStatus.NEW
    reference: str = ""
    """A report's URL, or the id of the finding that this one duplicates."""
    notes: tuple[str, ...] = ()
    title: str = ""
    """The finding's title, stored so that a baseline file is readable."""

    def with_status(self, status: ReviewStatus, note: str) -> "Mark":
        return replace(self, status=status, notes=tuple(dict.fromkeys((*self.notes, note))))


@dataclass(frozen=True)
class FindingEntry:
    """A finding with its hit count and review state in one results directory."""

    finding: Finding
    hit_count: int
    found_after_seconds: float
    """Measured from the start of the campaign."""
    mark: Mark
    reproducer_path: Path
    has_regressed: bool = False
    """The campaign found it although its baseline marks it as fixed, or the catalog does for that release.

    With `--base`, it is a regression that no mark accepts.
    """
    is_catalogued: bool = False
    """The shipped catalog has it."""
    related_ids: tuple[str, ...] = ()
    """The findings that need separate fixes but belong in one tracking issue."""
    catalog_note: str = ""
    """The cause, as reviewed for the catalog."""
    catalog_status: str = ""
    shapes: tuple["FindingEntry", ...] = ()
    """The other stored findings with the same cause, each with its own id and reproducer."""

    @property
    def ids(self) -> list[str]:
        return [entry.finding.id for entry in (self, *self.shapes)]

    @property
    def is_new(self) -> bool:
        """Whether the finding is unreviewed or has regressed."""
        return self.mark.status is ReviewStatus.NEW or self.has_regressed

    @property
    def notes(self) -> tuple[str, ...]:
        """The catalog's note, then those of the mark."""
        return tuple(dict.fromkeys((*self.catalog_note.splitlines(), *self.mark.notes)))

    @property
    def is_novel(self) -> bool:
        """Whether the finding is new and absent from the catalog, or has regressed."""
        is_reopened = REGRESSION_NOTE in self.mark.notes
        return self.is_new and (not self.is_catalogued or self.has_regressed or is_reopened)


@dataclass(frozen=True)
class ErrorGroup:
    """The untriaged failures or harness errors that have the same description."""

    description: str
    count: int
    first_case_number: int
