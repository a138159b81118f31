"""A campaign against one edited SDK.

The edit selects only which pipelines and API entries run. The worker receives an interpreter and case numbers.
"""

import glob
import math
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from random import Random

from qcross.campaign.worker import Worker
from qcross.cases.policy import Policy
from qcross.execution.sdk_process import SdkProcessPool
from qcross.records.batches import Batch, CampaignSettings
from qcross.store import Campaign, ResultsStore
from qcross.triage.confirmation import ScriptRunner

from .edits import Edit
from .sdk_copy import create_edited_interpreter
from .survey import CaseChecker, ReachedLines, Survey, create_preset

START_CASE_COUNT = 2
"""The first cases start the SDK processes, and do not count towards the CPU limit."""
SEARCH_SHARE = 0.25
"""The fraction of the CPU limit after which an edit that has caused no failure is abandoned."""
MAX_CASE_COUNT = 20_000


@dataclass(frozen=True)
class TrialResult:
    edit: Edit
    case_count: int
    failure_count: int
    """The number of cases that fail only with the edit."""
    cpu_seconds: float
    preexisting_ids: tuple[str, ...]
    """The findings whose reproducers also fail without the edit."""


@dataclass(frozen=True)
class UneditedSdk:
    platform: str
    survey: Survey
    processes: SdkProcessPool
    script_runner: ScriptRunner


def run_trial(edit: Edit, sdk: UneditedSdk, seed: int, cpu_limit: float, directory: Path) -> TrialResult:
    """Write a results directory to `directory`. A case that is being triaged at `cpu_limit` is completed."""
    api_entries = _select_targets(sdk.survey.api_entries, edit)
    preset = create_preset(sdk.platform, [glob.escape(name) for name in api_entries])
    unedited_checker = CaseChecker(sdk.processes, preset, seed)
    api_pipelines = [unedited_checker.api_pipeline_name] if api_entries else []
    cases = _iter_cases(_select_targets(sdk.survey.pipelines, edit), api_pipelines, Random(seed))
    case_number = failure_count = 0
    directory.mkdir()
    with create_edited_interpreter(edit) as interpreter:
        settings = CampaignSettings(preset, seed, {sdk.platform: interpreter}, use_catalog=False)
        campaign = Campaign(settings, "mutants", datetime.now().astimezone().isoformat(), stop_reason="time")
        worker, start_time = Worker(settings), time.monotonic()
        checker = CaseChecker(worker.sdk_processes, preset, seed)
        start_seconds = worker.get_cpu_seconds() + sdk.processes.cpu_seconds

        def get_cpu_seconds() -> float:
            return worker.get_cpu_seconds() + sdk.processes.cpu_seconds - start_seconds

        with ResultsStore.create(directory, campaign) as store:
            try:
                for case_number, pipeline_name in cases:
                    if case_number <= START_CASE_COUNT:
                        start_up_seconds = get_cpu_seconds()
                    if get_cpu_seconds() - start_up_seconds > cpu_limit * (
                        1 if failure_count else SEARCH_SHARE
                    ):
                        break
                    case = pipeline_name, case_number
                    if checker.has_failure(*case) and not unedited_checker.has_failure(*case):
                        failure_count += 1
                        numbers, policy = range(case_number, case_number + 1), Policy({pipeline_name: 1.0})
                        result = worker.run(Batch(numbers, policy, (), math.inf, math.inf))
                        store.record_batch(result, 0, time.monotonic() - start_time)
            finally:
                cpu_seconds = get_cpu_seconds()
                worker.stop()
            findings = [entry.finding for entry in store.list_shapes()]
    preexisting_ids = tuple(
        finding.id
        for finding in findings
        if sdk.script_runner.rerun_finding(finding, {sdk.platform: sys.executable}).reproduces_failure(
            finding.exit_reason
        )
    )
    return TrialResult(edit, case_number, failure_count, cpu_seconds, preexisting_ids)


def _select_targets(targets: dict[str, ReachedLines], edit: Edit) -> list[str]:
    return [name for name, lines in targets.items() if lines.get(edit.file, 0) >> edit.line & 1]


def _iter_cases(pipelines: list[str], api_pipelines: list[str], rng: Random) -> Iterator[tuple[int, str]]:
    """Yield case numbers with pipeline names. Programs and API cases alternate."""
    groups = [group for group in (pipelines, api_pipelines) if group]
    for case_number in range(MAX_CASE_COUNT):
        yield case_number, rng.choice(groups[case_number % len(groups)])
