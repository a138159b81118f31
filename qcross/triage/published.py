"""Shortcuts for a bug that is already published. Its record replaces the reduction and the search for a reproducer."""

import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from typing import Self

from qcross.cases.policy import Trigger
from qcross.execution.call_results import Execution
from qcross.execution.sdk_process import SdkProcess, SdkProcessPool
from qcross.oracles.verdicts import FailureKind
from qcross.program.features import GATE_PREFIX
from qcross.records.catalog import load_published_finding
from qcross.records.findings import Finding, Origin, Variant
from qcross.records.reproducers import split_script
from qcross.triage.attribution import attribute_failure
from qcross.triage.catalog import CatalogMatcher, iter_matches
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.localization import FaultLocation, locate_fault
from qcross.triage.naming import compute_crash_id
from qcross.triage.signatures import compute_signature, sanitize_message
from qcross.triage.source_locations import add_diagnostics
from qcross.triage.trigger_conditions import INCIDENTAL_FEATURES
from qcross.triage.variant_runner import VariantRunner
from qcross.triage.variants import get_variant_features

_INPUT_SPECIFIC_PATTERN = re.compile(r"'[^']*'|\"[^\"]*\"|`[^`]*`|\(.*\)|\[.*\]|[-+\d.]*\d")
MAX_COMPARED_WORDS = 8


@dataclass(frozen=True)
class IdentifiedFailure:
    """A failure whose finding id is known, but which has no reproducer yet."""

    finding_id: str
    platform: str
    message: str
    origin: Origin
    processes: Mapping[str, SdkProcess]
    """By platform, the SDK processes that the failure involves."""
    variant: Variant | None = None
    is_claimed: bool = False
    """A trigger of the catalog matches it, which identifies the bug whatever the message."""

    @classmethod
    def from_execution(
        cls,
        finding_id: str,
        execution: Execution,
        location: FaultLocation,
        origin: Origin,
        pool: SdkProcessPool,
        variant: Variant | None,
    ) -> Self:
        processes = {name: pool[name] for name in _get_platform_names(execution)}
        is_claimed = any(bug.id == finding_id for bug, _, _ in iter_matches(execution, location))
        return cls(
            finding_id, location.platform, location.failure.message, origin, processes, variant, is_claimed
        )


def find_published_run(
    execution: Execution, matcher: CatalogMatcher, runner: VariantRunner, known_ids: Container[str]
) -> Execution | None:
    """Return the execution of a published reduced input, if its bug is what the unreduced `execution` triggers."""
    location, platform_names = locate_fault(execution, runner), _get_platform_names(execution)
    candidate_ids = {bug.id for bug, _, _ in iter_matches(execution, location)} | {compute_crash_id(location)}
    records = {
        finding_id: record
        for finding_id in filter(None, candidate_ids)
        if finding_id not in known_ids and (record := load_published_finding(location.platform, finding_id))
    }
    if not records:
        return None
    bug, trigger = matcher.find_bug(execution, location, runner) or (None, None)
    record = records.get(bug.id if bug else compute_crash_id(location) or "")
    if not (record and record.identifying_input.calls) or record.failure_kind is not location.failure.kind:
        return None
    if not {call.platform_name for call in record.identifying_input.calls} <= platform_names:
        return None
    if record.failure_kind is FailureKind.CRASH:
        is_same_bug = _is_same_error(record, location.failure.message)
    else:  # A predicate cannot be removed from a program in which several operations satisfy it.
        is_same_bug = bool(trigger and not trigger.predicate) and _needs_features(execution, record, runner)
    return runner.run_if_same_failure(execution, record.identifying_input) if is_same_bug else None


def confirm_with_record(
    failure: IdentifiedFailure,
    script_runner: ScriptRunner,
    confirm_finding: Callable[[], Finding],
    add_locations: Callable[[Finding], Finding] = lambda finding: finding,
) -> Finding:
    """Return the published finding if its script fails on this installation, or else `confirm_finding()`.

    `add_locations` is applied to a published finding that has no locations for the installed release.
    """
    record = load_published_finding(failure.platform, failure.finding_id)
    if record is None:
        return confirm_finding()

    def is_other_error(message: str) -> bool:
        is_identified_by_site = record.failure_kind is FailureKind.CRASH and not failure.is_claimed
        return is_identified_by_site and not _is_same_error(record, message)

    is_runnable = failure.processes.keys() >= set(record.script_platforms) and not record.services
    is_reliable = record.failed_runs == record.total_runs
    is_collision = False
    if is_runnable and is_reliable and not is_other_error(failure.message):
        rerun = _rerun_record(record, failure, script_runner)
        is_other_site = rerun is not None and _has_other_crash_site(rerun, failure.variant)
        is_collision = rerun is not None and (
            not rerun.exit_reason or (is_other_site and not failure.is_claimed)
        )
        if rerun and rerun.failed_runs and not is_other_site and _has_same_features(record, failure.variant):
            return rerun if rerun.locations else add_locations(rerun)
    finding = confirm_finding()
    return replace(finding, is_id_collision=is_collision or is_other_error(finding.message))


def _has_other_crash_site(rerun: Finding, variant: Variant | None) -> bool:
    file, _, line = variant.crash_site.rpartition(":") if variant else ("", "", "")
    is_comparable = bool(file) and f'{file}", line ' in rerun.traceback
    return is_comparable and f'{file}", line {line},' not in rerun.traceback


def _has_same_features(record: Finding, variant: Variant | None) -> bool:
    """Return whether `record` can represent `variant`, which is then not triaged separately."""
    if variant is None:
        return True
    if record.failure_kind is FailureKind.CRASH:
        return set(variant.features) <= record.identifying_input.program.features
    return set(variant.features) in (set(), get_variant_features(record.identifying_input.program))


def _rerun_record(record: Finding, failure: IdentifiedFailure, script_runner: ScriptRunner) -> Finding | None:
    """Return `record` with what one run of its script shows, or None if the script cannot run."""
    processes = {name: failure.processes[name] for name in record.script_platforms}
    interpreters = {name: process.interpreter for name, process in processes.items()}
    versions = {name: release for process in processes.values() for name, release in process.versions.items()}
    raise_if_cancelled = next(iter(processes.values())).raise_if_cancelled
    run = script_runner.run(*split_script(record.script, interpreters), raise_if_cancelled=raise_if_cancelled)
    if run.is_unrunnable:
        return None
    package = record.upstream_project.package
    return replace(
        add_diagnostics(record, run),
        variant=failure.variant,
        message=record.message if run.output == record.output else sanitize_message(failure.message),
        output=run.output,
        exit_reason=run.exit_reason,
        failed_runs=int(run.reproduces_failure(record.exit_reason or None)),
        total_runs=1,
        versions=versions,
        origin=failure.origin,
        interpreters=interpreters,
        locations=record.locations if versions.get(package) == record.versions.get(package) else (),
    )


def _get_platform_names(execution: Execution) -> set[str]:
    return {call.platform_name for call in execution.test_input.calls}


def _needs_features(execution: Execution, record: Finding, runner: VariantRunner) -> bool:
    """Return whether `execution` has each feature of the published input, except gates, and passes without it."""
    features = sorted(record.identifying_input.program.features - INCIDENTAL_FEATURES)
    needs = tuple(frozenset({feature}) for feature in features if not feature.startswith(GATE_PREFIX))
    trigger = Trigger(
        record.id, execution.call_results[-1].call.name, compute_signature(execution) or "", needs
    )
    return attribute_failure(execution, [trigger], runner)[0] is not None


def _is_same_error(record: Finding, message: str) -> bool:
    """Compare the first words without numbers and quoted text. Unlike an id, the comparison keeps class names."""
    error_type, _, error_text = record.message.partition(": ")
    if f"{error_type}({error_text!r})" in record.script or f'{error_type}("{error_text}")' in record.script:
        return message.startswith(error_type)  # The text is QCross's own, and changes between its releases.
    first_lines = (sanitize_message(text).partition("\n")[0] for text in (record.message, message))
    expected, actual = (re.findall(r"\w+", _INPUT_SPECIFIC_PATTERN.sub(" ", line)) for line in first_lines)
    return expected[:MAX_COMPARED_WORDS] == actual[:MAX_COMPARED_WORDS]
