"""Scores the stored trials. Findings are grouped on reading, so a change to grouping needs no new trials."""

from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from qcross.records.findings import Finding
from qcross.store import ResultsStore

from .edits import Edit
from .trial import TrialResult

MAX_RANK = 3
MIN_LOCALIZED_SHARE = 0.8
MAX_FINDINGS_PER_EDIT = 1.1


@dataclass(frozen=True)
class Score:
    result: TrialResult
    ranks: list[int | None]
    """The rank of the edited function in each finding, in order of discovery."""
    shape_count: int
    """The number of findings before grouping."""

    @property
    def is_localized(self) -> bool:
        return bool(self.ranks and self.ranks[0] and self.ranks[0] <= MAX_RANK)


def get_rank(finding: Finding, edit: Edit) -> int | None:
    """Return the rank of the edited function, from 1. Its lambdas and generator expressions are part of it."""
    for rank, location in enumerate(finding.locations, 1):
        if (location.file, location.function.partition(".<locals>.<")[0]) == (edit.file, edit.function):
            return rank
    return None


def score_trial(result: TrialResult, directory: Path) -> Score:
    with ResultsStore.open(directory) as store:
        entries, shapes = store.list_entries(), store.list_shapes()
    new_ids = {entry.finding.id for entry in shapes}.difference(result.preexisting_ids)
    new_entries = [entry for entry in entries if new_ids.intersection(entry.ids)]
    new_entries.sort(key=lambda entry: entry.found_after_seconds)
    return Score(result, [get_rank(entry.finding, result.edit) for entry in new_entries], len(new_ids))


def format_score(name: str, score: Score) -> str:
    result, edit = score.result, score.result.edit
    ranks = ", ".join(str(rank or "none") for rank in score.ranks)
    outcome = (
        f"findings {len(score.ranks)}, shapes {score.shape_count}, ranks {ranks}" if ranks else "not found"
    )
    return (
        f"{name}  {edit.file}:{edit.line} {edit.function} ({edit.operator})\n"
        f"    - {edit.old_text.strip()}\n    + {edit.new_text.strip()}\n"
        f"    {outcome}; {result.failure_count} of {result.case_count} cases failed, {result.cpu_seconds:.0f} CPU s"
    )


def format_totals(scores: list[Score]) -> str:
    found_scores = [score for score in scores if score.ranks]
    lines = [f"Found {len(found_scores)} of {len(scores)} edits."]
    if found_scores:
        localized_count = sum(score.is_localized for score in found_scores)
        lines += [
            f"The edited function is among the first {MAX_RANK} locations of the first finding for {localized_count}"
            f" ({localized_count / len(found_scores):.0%}; target: at least {MIN_LOCALIZED_SHARE:.0%}).",
            f"Findings per found edit: {mean(len(score.ranks) for score in found_scores):.2f}"
            f" (target: at most {MAX_FINDINGS_PER_EDIT}), from"
            f" {mean(score.shape_count for score in found_scores):.2f} before grouping.",
        ]
    return "\n".join(lines)
