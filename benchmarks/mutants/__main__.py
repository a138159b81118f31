"""Applies random one-line edits to copies of the SDKs, and measures localization and grouping on them.

    python -m benchmarks.mutants --out DIR [--edits 30] [--seed 0] [--platform cirq]... [--shard 0 --shard-count 2]

The edits alternate between the platforms. Trials that are already in DIR are scored without being rerun, and
processes with different shards can share DIR. docs/grouping.md describes the method.
"""

import fcntl
import shutil
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from qcross.execution.sdk_process import SdkProcessPool
from qcross.store.files import write_atomically
from qcross.store.serialization import parse_record, serialize_record
from qcross.triage.confirmation import ScriptRunner

from .edits import sample_edit
from .scoring import format_score, format_totals, score_trial
from .sdk_copy import find_site_packages
from .survey import EDITED_DIRECTORIES, Survey, run_survey
from .trial import TrialResult, UneditedSdk, run_trial

SURVEY_SEED = -1


def load_survey(platform: str, processes: SdkProcessPool, output_directory: Path) -> Survey:
    """Run the survey unless it is stored. All shards must use one survey, because the edits are sampled from it."""
    path = output_directory / f"{platform}.survey"
    with path.with_suffix(".lock").open("w") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        if not path.exists():
            write_atomically(path, serialize_record(run_survey(platform, processes, SURVEY_SEED)))
    return parse_record(Survey, path.read_bytes(), path)


def run_trials(platform: str, directories: list[Path], cpu_limit: float) -> None:
    """Run one trial for each of `directories`, whose names seed the edits."""
    with SdkProcessPool() as processes, ScriptRunner() as script_runner:
        survey = load_survey(platform, processes, directories[0].parent)
        sdk = UneditedSdk(platform, survey, processes, script_runner)
        for directory in directories:
            rng = Random(directory.name)
            edit = sample_edit(find_site_packages(platform), survey.reached_lines, rng)
            if directory.exists():  # An interrupted trial.
                shutil.rmtree(directory)
            result = run_trial(edit, sdk, rng.randrange(10**6), cpu_limit, directory)
            write_atomically(directory.with_suffix(".json"), serialize_record(result))
            typer.echo(format_score(directory.name, score_trial(result, directory)), err=True)


def validate_options(platforms: list[str], shard: int, shard_count: int) -> None:
    if unknown_platforms := set(platforms) - EDITED_DIRECTORIES.keys():
        raise typer.BadParameter(
            f"--platform {min(unknown_platforms)} is not one of {list(EDITED_DIRECTORIES)}."
        )
    if shard >= shard_count:
        raise typer.BadParameter(f"--shard {shard} must be less than --shard-count {shard_count}.")


def main(
    output_directory: Annotated[Path, typer.Option("--out", help="Receives one results directory per edit.")],
    edit_count: Annotated[int, typer.Option("--edits", min=0, help="0 only scores the stored trials.")] = 30,
    seed: int = 0,
    platforms: Annotated[list[str] | None, typer.Option("--platform", help="[default: all three]")] = None,
    cpu_limit: Annotated[float, typer.Option("--cpu-seconds", min=1, help="The limit for each edit.")] = 30,
    shard: Annotated[int, typer.Option(min=0, help="Run only this part of the edits.")] = 0,
    shard_count: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    platforms = platforms or list(EDITED_DIRECTORIES)
    validate_options(platforms, shard, shard_count)
    output_directory.mkdir(parents=True, exist_ok=True)
    pending_directories: dict[str, list[Path]] = {}
    for index in range(shard, edit_count, shard_count):
        platform = platforms[index % len(platforms)]
        directory = output_directory / f"{platform}-{seed}-{index // len(platforms):02}"
        if not directory.with_suffix(".json").exists():
            pending_directories.setdefault(platform, []).append(directory)
    for platform, directories in pending_directories.items():
        run_trials(platform, directories, cpu_limit)
    scores = {
        path.stem: score_trial(parse_record(TrialResult, path.read_bytes(), path), path.with_suffix(""))
        for path in sorted(output_directory.glob(f"*-{seed}-*.json"))
    }
    print(*map(format_score, scores, scores.values()), format_totals(list(scores.values())), sep="\n")


if __name__ == "__main__":
    typer.run(main)
