"""Ranks a program's finding by retrying it with ordinary inputs and top-level calls. See docs/ranking.md."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial, wraps
from itertools import islice
from typing import Concatenate

from qcross.cases import TestInput
from qcross.cases.call_sequence import make_default_call, make_preparation_calls
from qcross.execution.call_results import Execution
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Reader, Sampler, Transform
from qcross.platforms.usage import Rarity, matches_name
from qcross.program import Instruction, Operation, Program, walk
from qcross.records.findings import Finding
from qcross.records.input_prerequisites import get_call_label, list_node_prerequisites, sum_rarities
from qcross.records.priorities import (
    Exposure,
    assign_priority,
    compute_input_exposure,
    estimate_priority,
    is_writer_finding,
)
from qcross.reduction.reducer import Candidate, Pass, reduce_value
from qcross.triage.input_variants import (
    iter_crash_neighbors,
    iter_nodes,
    iter_ordinary_programs,
    replace_node,
)
from qcross.triage.localization import locate_fault
from qcross.triage.shrink_inputs import apply_program_pass, simplify_options
from qcross.triage.signatures import compute_signature, format_crash_site, normalize_message
from qcross.triage.variant_runner import BASE_TIMEOUT_SECONDS, VariantRunner, truncate_at_failure

EXPERIMENT_CPU_SECONDS = 0.4
"""The budget of each experiment: ordinary inputs, top-level calls and the neighbors of a crash."""
MAX_CRASH_NEIGHBORS = 16
ENTRY_POINT_SHOTS = 2048

type ConfirmVariant = Callable[[Finding, Execution, VariantRunner], Finding]
"""Returns the finding with the reproducer of the execution, as a suspect if that reproducer does not fail."""

_SILENT_KINDS = (FailureKind.WRONG_RESULT, FailureKind.WRONG_SAMPLES)


def start_cpu_budget(get_sdk_seconds: Callable[[], float]) -> Callable[[], bool]:
    """Return a predicate that is true until this process and the SDK's have used EXPERIMENT_CPU_SECONDS."""
    limit = time.process_time() + get_sdk_seconds() + EXPERIMENT_CPU_SECONDS
    return lambda: time.process_time() + get_sdk_seconds() < limit


def estimate_on_error[**P](
    rank: Callable[Concatenate[Finding, P], Finding],
) -> Callable[Concatenate[Finding, P], Finding]:
    """Make `rank` return the estimate for a suspect, or if it raises, so that ranking never loses a finding."""

    @wraps(rank)
    def rank_or_estimate(finding: Finding, /, *arguments: P.args, **keywords: P.kwargs) -> Finding:
        if finding.unconfirmed_reason:
            return estimate_priority(finding)
        try:
            return rank(finding, *arguments, **keywords)
        except Exception:  # Includes the end of the campaign, which the next case detects again.
            return estimate_priority(finding)

    return rank_or_estimate


@estimate_on_error
def rank_finding(
    finding: Finding,
    /,
    execution: Execution,
    runner: VariantRunner,
    confirm_variant: ConfirmVariant,
) -> Finding:
    """Return `finding` with its priority, and with the most ordinary reproducer of the failure in `execution`."""
    if runner.is_hang:  # Only a run of the full timeout confirms a variant of a hang.
        return estimate_priority(finding)
    experiment = _Experiment(finding, execution, runner)
    experiment.retry_ordinary_inputs()
    ordinary_run = experiment.best_run
    unaffected_api_label = experiment.retry_entry_points()
    # If a variant's script passes, the variant that precedes it is the most ordinary one.
    for run in (
        (ordinary_run,) if experiment.best_run is ordinary_run else (experiment.best_run, ordinary_run)
    ):
        if run is execution:
            break
        confirmed = confirm_variant(replace(finding, minimal_input=finding.identifying_input), run, runner)
        if not confirmed.unconfirmed_reason:
            finding = confirmed
            break
    else:
        run = execution
    exposure = replace(
        experiment.compute_exposure(run.test_input),
        is_retried=True,
        unaffected_api_label=unaffected_api_label if run is ordinary_run else "",
        silent_variant=experiment.find_silent_variant(),
    )
    return assign_priority(finding, exposure)


class _Experiment:
    def __init__(self, finding: Finding, execution: Execution, runner: VariantRunner) -> None:
        assert execution.failure is not None
        self.best_run = execution
        self._finding, self._minimal_run, self._runner = finding, execution, runner
        self._failure, self._is_writer_faulty = execution.failure, is_writer_finding(finding)
        self._platform = execution.test_input.calls[0].platform

    def compute_exposure(self, test_input: TestInput) -> Exposure:
        return compute_input_exposure(
            test_input, self._finding.platform, is_writer_faulty=self._is_writer_faulty
        )

    def retry_ordinary_inputs(self) -> None:
        """Greedily replace the unusual parts of the input, as long as it fails for the same cause."""

        def iter_options(test_input: TestInput) -> Iterator[Candidate[TestInput]]:
            # Reduction has already tried the default options on the minimal program.
            return iter(()) if test_input is self._minimal_run.test_input else simplify_options(test_input)

        def get_rarity(test_input: TestInput) -> tuple[int, int]:
            nodes = walk(test_input.program.operations)
            node_rarity = sum(sum_rarities(list_node_prerequisites(node, self._platform)) for node in nodes)
            return self.compute_exposure(test_input).rarity, node_rarity

        def keep_if_same_cause(test_input: TestInput) -> bool:
            if not (self._failure.error or self._shares_operation(test_input.program)):
                return False
            rerun = self._runner.run_if_same_failure(self._minimal_run, test_input)
            if rerun and self._has_same_cause(rerun):
                self.best_run = rerun
            return self.best_run is rerun

        program_pass = partial(apply_program_pass, partial(iter_ordinary_programs, platform=self._platform))
        passes: list[Pass[TestInput]] = [program_pass, iter_options]
        has_time_left = self._start_budget()
        reduce_value(
            self.best_run.test_input, passes, get_rarity, keep_if_same_cause, can_continue=has_time_left
        )

    def retry_entry_points(self) -> str:
        """Replace the last call by a top-level one that fails in it. Otherwise return the label of one that passed."""
        test_input, passed_label = self.best_run.test_input, ""
        call, has_time_left = test_input.calls[-1], self._start_budget()
        if self.compute_exposure(test_input).api_rarity is Rarity.COMMON or isinstance(call.step, Reader):
            return ""
        # Such a step changes the circuit's meaning, which no top-level call does with the same input.
        if isinstance(call.step, Transform) and call.step.get_expected_program:
            return ""
        earlier_calls = [earlier for earlier in test_input.calls[:-1] if not earlier.only_if_needed]
        for entry_point in call.platform.usage.entry_points:
            if not (matches_name(entry_point.inner_steps, call.step_name) and has_time_left()):
                continue
            step = call.platform.get_step(entry_point.step_name)
            if isinstance(step, Transform) and not isinstance(call.step, Transform):
                continue
            options = {"shots": ENTRY_POINT_SHOTS, "seed": 1} if isinstance(step, Sampler) else {}
            options |= {
                name: call.options[name] for name in {"graph", "spare"} & {*call.options} & {*step.options}
            }
            top_call = make_default_call(call.platform, step.name, options | dict(entry_point.options))
            variant = replace(test_input, calls=(*earlier_calls, *make_preparation_calls(top_call), top_call))
            rerun = self._runner.run(variant, timeout_seconds=BASE_TIMEOUT_SECONDS)
            if rerun.failure and rerun.call_results[-1].call is top_call:
                if self._has_same_cause(truncate_at_failure(rerun)):
                    self.best_run = truncate_at_failure(rerun)
                    return ""
            elif rerun.verdict is None and get_call_label(top_call) != get_call_label(call):
                passed_label = get_call_label(top_call)
        return passed_label

    def find_silent_variant(self) -> str:
        """Return a phrase for a change of a crash's input after which the call gives a wrong result, or ""."""
        if self._failure.kind is not FailureKind.CRASH:
            return ""
        test_input, has_time_left = self._minimal_run.test_input, self._start_budget()
        call, tried_programs = test_input.calls[-1], {test_input.program, None}
        if (usage := call.platform.usage).is_validation_error(self._failure.message):
            return ""
        for phrase, program in islice(iter_crash_neighbors(test_input.program), MAX_CRASH_NEIGHBORS):
            if program is None or program in tried_programs or not has_time_left():
                continue
            tried_programs.add(program)
            rerun = self._runner.run(
                replace(test_input, program=program), timeout_seconds=BASE_TIMEOUT_SECONDS
            )
            failure = rerun.failure if rerun.failure and rerun.call_results[-1].call is call else None
            if failure and (failure.kind in _SILENT_KINDS or usage.is_validation_error(failure.message)):
                return phrase
        return ""

    def _start_budget(self) -> Callable[[], bool]:
        return start_cpu_budget(lambda: self._runner.processes.cpu_seconds)

    def _has_same_cause(self, rerun: Execution) -> bool:
        expected, actual = self._failure, rerun.failure
        assert actual is not None
        if actual.kind is not expected.kind and not (
            actual.kind in _SILENT_KINDS and expected.kind in _SILENT_KINDS
        ):
            return False
        if expected.error and actual.error:
            is_same_site = format_crash_site(actual.error) == format_crash_site(expected.error)
            if not is_same_site or normalize_message(actual.message) != normalize_message(expected.message):
                return False
        elif not self._needs_original_operations(rerun):
            return False
        call, original_call = rerun.test_input.calls[-1], self._minimal_run.test_input.calls[-1]
        is_traceable = call.platform.find_inner_component and isinstance(call.step, Transform)
        if not (is_traceable or isinstance(call.step, Reader)):
            return True
        if expected.error and call.name != original_call.name:  # The frame identifies the pass.
            return True
        return locate_fault(rerun, self._runner).component == self._component

    @cached_property
    def _component(self) -> str:
        return locate_fault(self._minimal_run, self._runner).component

    def _shares_operation(self, program: Program) -> bool:
        """Return whether `program` has a gate or construct of the minimal program. If not, it shows another bug."""
        original_kinds = _get_operation_kinds(self._minimal_run.test_input.program)
        return not original_kinds or not original_kinds.isdisjoint(_get_operation_kinds(program))

    def _needs_original_operations(self, rerun: Execution) -> bool:
        """Return whether `rerun` passes without any one operation that it has and that the minimal program needs.

        A stored program may have other operations, which only make the failure visible in its reproducer's counts.
        """
        return all(
            self._fails_without(self._minimal_run, node)
            for node in walk(self._minimal_run.test_input.program.operations)
            if self._fails_without(rerun, node)
        )

    def _fails_without(self, run: Execution, removed_node: Instruction) -> bool:
        """Return whether the program of `run` has `removed_node`, and fails with the same signature without it."""
        test_input = run.test_input
        for path, node in iter_nodes(test_input.program.operations):
            if node is removed_node and (program := replace_node(test_input.program, path)):
                variant = self._runner.run(
                    replace(test_input, program=program), timeout_seconds=BASE_TIMEOUT_SECONDS
                )
                if compute_signature(variant) == compute_signature(run):
                    return True
        return False


def _get_operation_kinds(program: Program) -> set[str]:
    return {node.name if isinstance(node, Operation) else node.kind for node in walk(program.operations)}
