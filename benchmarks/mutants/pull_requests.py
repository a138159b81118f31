"""Measures `qcross campaign --base` on one-line edits of the SDKs' passes and gates.

    python -m benchmarks.mutants.pull_requests --out DIR [--edits 60] [--refactorings 10] [--shard 0 --shard-count 2]

Trials that are already in DIR are scored without being rerun, and processes with different shards can share DIR.
docs/pull-requests.md describes the method.
"""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random
from statistics import median
from typing import Annotated, Literal

import typer

from qcross.errors import BadInput
from qcross.execution.sdk_process import SdkProcessPool
from qcross.runtime.line_coverage import TEST_FILE_PATTERNS
from qcross.store.files import write_atomically
from qcross.store.serialization import parse_record, serialize_record

from .__main__ import load_survey, validate_options
from .behavior import CALL_TIMEOUT_SECONDS, Behavior, Workload, run_sdk_tests
from .edits import Edit, list_edits
from .pull_request_trial import CampaignOutcome, run_campaign
from .refactorings import list_refactorings
from .sdk_copy import create_edited_interpreter, find_site_packages
from .survey import EDITED_DIRECTORIES, ReachedLines

MIN_REPORTED_SHARE = 0.9

type TrialKind = Literal["edit", "reached", "refactoring", "identical"]
"""A `reached` trial is an edit of a line that the survey ran."""


@dataclass(frozen=True)
class Trial:
    kind: TrialKind
    edit: Edit
    cpu_limit: float
    outcome: CampaignOutcome
    behavior: Behavior | None = None
    """None if the edit preserves behavior by construction."""

    @property
    def is_reported(self) -> bool:
        seconds = self.outcome.regression_cpu_seconds
        return seconds is not None and seconds <= self.cpu_limit

    @property
    def is_silent(self) -> bool:
        outcome = self.outcome
        return not (outcome.exit_status or outcome.suspect_count or outcome.has_output_difference)


def sample_trial_edit(
    platform: str, list_file_edits: Callable[[str, str], list[Edit]], lines: ReachedLines | None, rng: Random
) -> Edit:
    """Select uniformly a line that has an edit, among `lines` or else in all passes and gates, then an edit."""
    site_packages = find_site_packages(platform)
    paths = sorted(
        path for name in EDITED_DIRECTORIES[platform] for path in (site_packages / name).rglob("*.py")
    )
    sources = {
        path.relative_to(site_packages).as_posix(): path.read_text("utf-8")
        for path in paths
        if not any(map(path.match, TEST_FILE_PATTERNS))
    }
    positions = [
        (file, line)
        for file, source in sources.items()
        for line in range(1, source.count("\n") + 2)
        if lines is None or lines.get(file, 0) >> line & 1
    ]
    rng.shuffle(positions)
    list_file_edits = cache(list_file_edits)
    for file, line in positions:
        if edits := [edit for edit in list_file_edits(file, sources[file]) if edit.line == line]:
            return rng.choice(edits)
    raise ValueError(f"None of the {len(positions)} lines of {platform} has an edit.")


def run_trial(
    platform: str, kind: TrialKind, cpu_limit: float, directory: Path, unedited: SdkProcessPool
) -> Trial:
    """The name of `directory` seeds the edit and the campaign."""
    rng, survey = Random(directory.name), load_survey(platform, unedited, directory.parent)
    is_mutation = kind in ("edit", "reached")
    lines = None if kind == "edit" else survey.reached_lines
    edit = sample_trial_edit(platform, list_edits if is_mutation else list_refactorings, lines, rng)
    edit = replace(edit, operator="none", new_text=edit.old_text) if kind == "identical" else edit
    if directory.exists():  # An interrupted trial.
        shutil.rmtree(directory)
    with create_edited_interpreter(edit) as interpreter:
        outcome = run_campaign(platform, interpreter, rng.randrange(10**6), cpu_limit, directory)
        if not is_mutation:
            return Trial(kind, edit, cpu_limit, outcome)
        if is_caught_by_tests := run_sdk_tests(edit, interpreter):
            return Trial(kind, edit, cpu_limit, outcome, Behavior(True, "", True))
        witness, is_executed = Workload(edit, platform, survey, unedited).find_witness(interpreter)
        return Trial(kind, edit, cpu_limit, outcome, Behavior(is_caught_by_tests, witness, is_executed))


def format_trial(name: str, trial: Trial) -> str:
    edit, outcome, behavior = trial.edit, trial.outcome, trial.behavior
    seconds = outcome.regression_cpu_seconds
    facts = {
        f"no regression in {outcome.cpu_seconds:.0f} CPU s"
        if seconds is None
        else f"regression at {seconds:.0f} CPU s": True,
        f"exit status {outcome.exit_status}": outcome.exit_status not in (0, 1),
        "line not reached": not outcome.is_reached and trial.kind != "identical",
        f"suspects {outcome.suspect_count}": outcome.suspect_count,
        "different outputs": outcome.has_output_difference,
        "the SDK's tests fail": behavior and behavior.is_caught_by_tests,
        f"witness: {behavior and behavior.witness}": behavior and behavior.witness,
    }
    return (
        f"{name}  {edit.file}:{edit.line} {edit.function} ({edit.operator})\n"
        f"    - {edit.old_text.strip()}\n    + {edit.new_text.strip()}\n"
        f"    {'; '.join(text for text, is_true in facts.items() if is_true)}"
    )


def format_totals(trials: list[Trial]) -> Iterator[str]:
    mutations = [(trial, trial.behavior) for trial in trials if trial.behavior]
    changed = [trial for trial, behavior in mutations if behavior.is_changed]
    others = [(trial, behavior) for trial, behavior in mutations if not behavior.is_changed]
    times = [trial.outcome.regression_cpu_seconds or 0 for trial in changed if trial.is_reported]
    yield f"{len(changed)} of {len(mutations)} edits are shown to change behavior."
    if changed:
        missed = [trial.outcome for trial in changed if not trial.is_reported]
        yield (
            f"Reported as regressions within the limit: {len(times)} ({len(times) / len(changed):.0%}; target:"
            f" {MIN_REPORTED_SHARE:.0%}), at a median of {median(times or [0]):.0f} CPU s."
        )
        yield (
            f"Of the other {len(missed)}: {sum(item.exit_status > 1 for item in missed)} stop the campaign with an"
            f" error, {sum(item.has_output_difference or bool(item.suspect_count) for item in missed)} are listed as"
            f" different outputs or suspects, and {sum(not item.is_reached for item in missed)} as not reached."
        )
    tested = [
        (trial, behavior)
        for trial, behavior in mutations
        if behavior.is_changed and behavior.is_caught_by_tests is not None
    ]
    yield (
        f"The SDK's tests of the file are installed for {len(tested)} of them, and catch"
        f" {sum(bool(behavior.is_caught_by_tests) for _, behavior in tested)}; QCross reports"
        f" {sum(trial.is_reported for trial, _ in tested)}."
    )
    yield (
        f"Of the {len(others)} edits without such evidence, the workload never ran"
        f" {sum(not behavior.is_executed for _, behavior in others)}, and QCross reports"
        f" {sum(trial.is_reported for trial, _ in others)}."
    )
    for kind, label in (("refactoring", "behavior-preserving edits"), ("identical", "identical trees")):
        selected = [trial for trial in trials if trial.kind == kind]
        yield f"Nothing is reported for {sum(trial.is_silent for trial in selected)} of {len(selected)} {label}."


def main(
    output_directory: Annotated[
        Path, typer.Option("--out", help="Receives one results directory per trial.")
    ],
    edit_count: Annotated[int, typer.Option("--edits", min=0)] = 60,
    refactoring_count: Annotated[int, typer.Option("--refactorings", min=0)] = 10,
    identical_count: Annotated[int, typer.Option("--identical", min=0, help="Trials without an edit.")] = 3,
    is_reached_only: Annotated[
        bool, typer.Option("--reached", help="Edit only lines that the survey ran.")
    ] = False,
    seed: int = 0,
    platforms: Annotated[list[str] | None, typer.Option("--platform", help="[default: all three]")] = None,
    cpu_limit: Annotated[
        float, typer.Option("--cpu-seconds", min=1, help="The limit for each campaign.")
    ] = 60,
    shard: Annotated[int, typer.Option(min=0, help="Run only this part of the trials.")] = 0,
    shard_count: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    platforms = platforms or list(EDITED_DIRECTORIES)
    validate_options(platforms, shard, shard_count)
    output_directory.mkdir(parents=True, exist_ok=True)
    counts: dict[TrialKind, int] = {
        "reached" if is_reached_only else "edit": edit_count,
        "refactoring": refactoring_count,
        "identical": identical_count,
    }
    plans = [
        (kind, *divmod(index, len(platforms))) for kind, count in counts.items() for index in range(count)
    ]
    with SdkProcessPool(timeout_seconds=CALL_TIMEOUT_SECONDS) as unedited:
        for kind, number, platform_index in plans[shard::shard_count]:
            directory = output_directory / f"{kind}-{seed}-{platforms[platform_index]}-{number:02}"
            if not directory.with_suffix(".trial").exists():
                try:
                    trial = run_trial(platforms[platform_index], kind, cpu_limit, directory, unedited)
                except BadInput as error:
                    typer.echo(
                        f"{directory.name} is not stored, and the next run repeats it: {error}", err=True
                    )
                    continue
                write_atomically(directory.with_suffix(".trial"), serialize_record(trial))
                typer.echo(format_trial(directory.name, trial), err=True)
    paths = [path for kind in counts for path in sorted(output_directory.glob(f"{kind}-{seed}-*.trial"))]
    trials = {path.stem: parse_record(Trial, path.read_bytes(), path) for path in paths}
    print(*map(format_trial, trials, trials.values()), *format_totals(list(trials.values())), sep="\n")


if __name__ == "__main__":
    typer.run(main)
