"""Runs the stages of triage and tracks existing findings."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from qcross.cases import TestInput
from qcross.cases.policy import Trigger
from qcross.execution.call_results import Execution
from qcross.execution.sdk_process import SdkProcessPool
from qcross.platforms import Reader, Sampler
from qcross.records.findings import Finding, Origin
from qcross.triage import naming
from qcross.triage.attribution import attribute_failure
from qcross.triage.catalog import CatalogMatcher
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.finding_builder import FindingBuilder
from qcross.triage.isolation import isolate_failure, trace_to_base_step
from qcross.triage.localization import FaultLocation, locate_fault
from qcross.triage.published import IdentifiedFailure, confirm_with_record, find_published_run
from qcross.triage.shrink_inputs import reduce_test_input, replace_call
from qcross.triage.signatures import compute_signature, get_compatible_signatures
from qcross.triage.trigger_conditions import TriggerConditions, compute_conditions, generalize_gates
from qcross.triage.variant_runner import VariantRunner, start_time_budget, truncate_at_failure
from qcross.triage.variants import VariantIndex, create_program_variant

REDUCTION_SECONDS = 20.0
HANG_REDUCTION_SECONDS = 12.0
MAX_CONFIRMATION_ATTEMPTS = 2
"""The maximum number of times that a suspect is triaged before further hits are only counted."""


@dataclass(frozen=True)
class TriageResult:
    """The id of the failure's finding, with the finding and the trigger if they are new."""

    id: str
    finding: Finding | None = None
    trigger: Trigger | None = None


class Triager:
    def __init__(self, processes: SdkProcessPool, runner: ScriptRunner, *, use_catalog: bool = True) -> None:
        self._catalog = CatalogMatcher(processes) if use_catalog else None
        self._processes, self._script_runner = processes, runner
        self._builder = FindingBuilder(processes, runner)
        self._triggers: dict[str, dict[Trigger, None]] = {}
        self._known_ids: set[str] = set()
        self._variants = VariantIndex()
        self._unconfirmed_counts = Counter[str]()
        self._duplicate_counts = Counter[str | None]()

    def add_triggers(self, triggers: Iterable[Trigger]) -> None:
        for trigger in triggers:
            self._triggers.setdefault(trigger.signature, {})[trigger] = None
            self._known_ids.add(trigger.finding)
            self._variants.add_trigger(trigger)
            self._duplicate_counts.setdefault(trigger.signature, 0)

    def triage_failure(
        self, execution: Execution, origin: Origin, *, max_duplicate_count: float = math.inf
    ) -> TriageResult | None:
        """Return None if the call is only slow, or if its signature has reached `max_duplicate_count` duplicates."""
        assert execution.failure is not None
        runner = VariantRunner(self._processes, execution.failure.kind)
        execution = isolate_failure(_use_confirmation_shots(truncate_at_failure(execution)), runner)
        known_id, execution = self._attribute_failure(execution, runner)
        if known_id:
            return TriageResult(known_id)
        signature = compute_signature(execution)
        if signature in self._duplicate_counts and self._duplicate_counts[signature] >= max_duplicate_count:
            is_crash = len(execution.checked_results) == 1 and execution.failure and execution.failure.error
            known_id = naming.compute_crash_id(locate_fault(execution, runner)) if is_crash else None
            return TriageResult(known_id) if known_id in self._known_ids and known_id else None
        published_run = self._catalog and find_published_run(
            execution, self._catalog, runner, self._known_ids
        )
        execution = published_run or _reduce_failure(execution, runner)
        if runner.is_only_slow(execution):
            self._duplicate_counts[signature] += 1
            return None
        caller_run = _reduce_if_changed(execution, isolate_failure(execution, runner), runner)
        execution = _reduce_if_changed(caller_run, trace_to_base_step(caller_run, runner), runner)
        known_id, execution = self._attribute_failure(execution, runner)
        outcome = TriageResult(known_id) if known_id else self._identify_finding(execution, origin, runner)
        self._duplicate_counts[signature] += outcome.finding is None
        is_indirect = compute_signature(caller_run) != compute_signature(execution)
        if is_indirect and not outcome.trigger and outcome.id in self._known_ids:
            # The step that exposed a base step's bug also needs a trigger, or every hit would be reduced again.
            caller_run, choices = generalize_gates(caller_run, runner, is_exhaustive=False)
            location = locate_fault(caller_run, runner)
            conditions = compute_conditions(caller_run, choices, runner)
            trigger = _make_trigger(outcome.id, caller_run, location, conditions)
            self.add_triggers([trigger])
            return TriageResult(outcome.id, trigger=trigger)
        return outcome

    def _attribute_failure(self, execution: Execution, runner: VariantRunner) -> tuple[str | None, Execution]:
        signatures = get_compatible_signatures(execution)
        triggers = (trigger for signature in signatures for trigger in self._triggers.get(signature, ()))
        return attribute_failure(execution, triggers, runner)

    def _find_gate_independent_id(
        self, execution: Execution, location: FaultLocation, runner: VariantRunner
    ) -> str | None:
        bug_id = self._catalog and self._catalog.find_bug_id(execution, location, runner)
        return bug_id or naming.compute_location_id(location)

    def _identify_finding(
        self, reduced_run: Execution, origin: Origin, runner: VariantRunner, *, is_exhaustive: bool = False
    ) -> TriageResult:
        """Substitute every gate if `is_exhaustive` or if the id depends on the outcome, and otherwise a sample."""
        location = locate_fault(reduced_run, runner)
        is_exhaustive = is_exhaustive or not self._find_gate_independent_id(reduced_run, location, runner)
        execution, choices = generalize_gates(reduced_run, runner, is_exhaustive=is_exhaustive)
        execution = _reduce_if_changed(reduced_run, execution, runner)
        if (base_execution := trace_to_base_step(execution, runner)) is not execution:
            return self._identify_finding(_reduce_failure(base_execution, runner), origin, runner)
        location = locate_fault(execution, runner)
        finding_id = self._find_gate_independent_id(execution, location, runner)
        if not (finding_id or is_exhaustive):  # The failure does not need the gates that the catalog lists.
            return self._identify_finding(reduced_run, origin, runner, is_exhaustive=True)
        conditions = compute_conditions(execution, choices, runner)
        computed_id = naming.compute_finding_id(location, conditions)
        finding_id, finding, variant = finding_id or computed_id, None, None
        if finding_id == computed_id:  # A known bug's entry states that its failures have one cause.
            variant = create_program_variant(finding_id, location, conditions, execution.test_input.program)
        if finding_id not in self._known_ids or (variant and self._variants.is_additional(variant)):
            confirm = partial(
                self._builder.create_finding, finding_id, execution, location, conditions, origin, runner
            )
            if self._catalog:
                failure = IdentifiedFailure.from_execution(
                    finding_id, execution, location, origin, self._processes, variant
                )
                add_locations = partial(
                    self._builder.add_locations, execution=execution, location=location, runner=runner
                )
                confirm = partial(confirm_with_record, failure, self._script_runner, confirm, add_locations)
            finding = replace(confirm(), variant=variant)
            self._unconfirmed_counts[finding_id] += bool(finding.unconfirmed_reason)
            can_retry = self._unconfirmed_counts[finding_id] < MAX_CONFIRMATION_ATTEMPTS
            if finding.unconfirmed_reason and can_retry:
                return TriageResult(finding_id, finding)
        trigger = _make_trigger(finding_id, execution, location, conditions)
        trigger = replace(trigger, variant_id=variant.id) if variant else trigger
        self.add_triggers([trigger])
        return TriageResult(finding_id, finding, trigger)


def _reduce_if_changed(execution: Execution, variant: Execution, runner: VariantRunner) -> Execution:
    return execution if variant.test_input == execution.test_input else _reduce_failure(variant, runner)


def _reduce_failure(execution: Execution, runner: VariantRunner) -> Execution:
    smallest_run = execution

    def reproduces_failure(test_input: TestInput) -> bool:
        nonlocal smallest_run
        rerun = runner.run_if_same_failure(smallest_run, test_input)
        smallest_run = rerun or smallest_run
        return rerun is not None

    has_time_left = start_time_budget(HANG_REDUCTION_SECONDS if runner.is_hang else REDUCTION_SECONDS)
    reduce_test_input(execution.test_input, reproduces_failure, has_time_left)
    return smallest_run


def _use_confirmation_shots(execution: Execution) -> Execution:
    """Keep the confirmation's shot count if the sampler has no limit, so that a small bias fails reliably."""
    result = execution.call_results[-1]
    if isinstance(result.call.step, Sampler) and result.call.step.get_max_shots is None:
        test_input = replace_call(execution.test_input, result.call_index, result.call)
        return replace(execution, test_input=test_input)
    return execution


def _make_trigger(
    finding_id: str, execution: Execution, location: FaultLocation, conditions: TriggerConditions
) -> Trigger:
    checked_calls = [result.call for result in execution.checked_results]
    # In a round trip the options belong to the writer, even if the reader is faulty.
    is_reader_bug = isinstance(checked_calls[-1].step, Reader) and location.is_text_correct
    call = checked_calls[-1 if is_reader_bug and not conditions.options else 0]
    earlier_results = execution.call_results[1 : -len(checked_calls)]
    return Trigger(
        finding_id,
        call.name,
        compute_signature(execution) or "",
        needs=(*(frozenset({feature}) for feature in sorted(conditions.features)), *conditions.gate_choices),
        options=tuple(option for name, option in conditions.options if name == call.name),
        after=tuple(result.call.name for result in earlier_results if not result.call.only_if_needed),
    )
