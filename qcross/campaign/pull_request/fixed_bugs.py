"""Finds the catalogued bugs that the base has and the head does not."""

from collections.abc import Iterator
from typing import NamedTuple

from qcross.campaign.pull_request.confirmation import RegressionConfirmer
from qcross.campaign.pull_request.references import get_distance
from qcross.campaign.pull_request.reruns import CONFIRMATION_TEST
from qcross.cases import TestInput, plugins
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.known_bugs import load_catalog
from qcross.records.batches import CampaignSettings
from qcross.records.catalog import load_catalog_entries, load_published_finding
from qcross.records.findings import Finding
from qcross.records.priorities import has_existing_steps
from qcross.triage.catalog import load_examples
from qcross.triage.variant_runner import BASE_TIMEOUT_SECONDS, VariantRunner


class CataloguedBug(NamedTuple):
    platform: str
    id: str
    failure_kind: FailureKind
    example: TestInput | Finding
    """A failing input, or the record of a bug that has only a script."""


def list_catalogued_bugs(settings: CampaignSettings) -> list[CataloguedBug]:
    """Return the bugs whose examples the campaign can run, those nearest to the change first."""
    assert settings.pull_request
    distances: list[tuple[int, CataloguedBug]] = []
    for name, changes in settings.pull_request.changes.items() if settings.use_catalog else ():
        for bug, label in _iter_bugs(name):
            if _can_run(bug.example, settings):
                distances.append((get_distance(label, changes.name_distances), bug))
    return [bug for _, bug in sorted(distances, key=lambda pair: (pair[0], pair[1].id))]


def _iter_bugs(platform_name: str) -> Iterator[tuple[CataloguedBug, str]]:
    """Yield each bug that has an example, with text that names its functions."""
    platform = plugins.load_platforms()[platform_name]
    examples, bugs = load_examples(platform), load_catalog(platform).bugs
    hang_ids = {bug.id for bug in bugs if any("hang" in trigger.modes for trigger in bug.triggers)}
    for bug_id, entry in load_catalog_entries(platform).items():
        if record := load_published_finding(platform_name, bug_id):
            example = record.identifying_input if record.identifying_input.calls else record
            label = " ".join([record.component, *(location.function for location in record.locations)])
            yield CataloguedBug(platform_name, bug_id, record.failure_kind, example), label
        elif bug_id in examples:
            kind = FailureKind.HANG if bug_id in hang_ids else FailureKind.CRASH
            yield CataloguedBug(platform_name, bug_id, kind, examples[bug_id]), entry.title


def _can_run(example: TestInput | Finding, settings: CampaignSettings) -> bool:
    if isinstance(example, Finding):
        return set(example.script_platforms) <= set(settings.preset.platforms) and not example.services
    return has_existing_steps(example) and all(
        call.platform_name in settings.preset.platforms
        and call.step.service in ("", None, *settings.services)
        for call in example.calls
    )


def is_bug_fixed(
    bug: CataloguedBug,
    processes: SdkProcessPool,
    base_processes: SdkProcessPool,
    confirmer: RegressionConfirmer,
) -> bool:
    example = bug.example
    if isinstance(example, Finding):
        return confirmer.is_fixed(example, processes.get_interpreters(example.script_platforms))
    # A hang's short timeout suits the first run, which usually shows that the head still has the bug.
    head_runner, base_runner = (VariantRunner(pool, bug.failure_kind) for pool in (processes, base_processes))

    def fails_on_base(_: int) -> bool:
        failure = base_runner.run(example, timeout_seconds=BASE_TIMEOUT_SECONDS).failure
        return failure is not None and (failure.kind is FailureKind.HANG) == base_runner.is_hang

    def is_unfixed_on_head(_: int) -> bool:
        return head_runner.run(example, timeout_seconds=BASE_TIMEOUT_SECONDS).verdict is not None

    if is_unfixed_on_head(0) or not fails_on_base(0):
        return False
    return CONFIRMATION_TEST.compare(fails_on_base, is_unfixed_on_head) == "exclusive"
