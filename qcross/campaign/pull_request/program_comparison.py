"""Executes programs on the head and on the base."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from qcross.campaign.pull_request.reruns import SCREENING_TEST
from qcross.cases import TestInput
from qcross.execution.call_results import Execution
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.verdicts import FailureKind, Skip
from qcross.platforms import Simulator
from qcross.program import Program
from qcross.program.ordering import is_reordering
from qcross.triage.isolation import isolate_call
from qcross.triage.shrink_inputs import reduce_test_input
from qcross.triage.signatures import compute_signature
from qcross.triage.variant_runner import (
    BASE_TIMEOUT_SECONDS,
    MAX_SLOWDOWN_FACTOR,
    VariantRunner,
    start_time_budget,
    truncate_at_failure,
)

WRONG_RESULT_KINDS = (FailureKind.WRONG_RESULT, FailureKind.WRONG_SAMPLES)
MIN_HANG_SLOWDOWN = 4
"""A timeout is new only if the base returns this many times faster."""
SEPARATION_SECONDS = 3.0
OUTPUT_RERUN_COUNT = 4
ARRAY_TOLERANCE = 1e-6


def is_old_failure(head: Execution, base: Execution) -> bool:
    """Return whether `base` fails too, unless only `head` returns a wrong result without an error."""
    if not (head.failure and base.failure):
        return False
    is_same_call = base.call_results[-1].call_index == head.call_results[-1].call_index
    is_milder = base.failure.kind in (FailureKind.PHASE, FailureKind.POSTCONDITION, FailureKind.CRASH)
    return not (is_same_call and is_milder and head.failure.kind in WRONG_RESULT_KINDS)


def has_same_outputs(first: Execution, second: Execution) -> bool:
    """Compare the circuits and arrays of the calls that both made. Text may quote a version, and samples vary."""
    return all(
        left.call_index == right.call_index
        and left.layout == right.layout
        and _is_same_program(left.output_program, right.output_program)
        and (not isinstance(left.call.step, Simulator) or _is_same_array(left.value, right.value))
        for left, right in zip(first.call_results, second.call_results, strict=False)
    )


def _is_same_program(left: Program | None, right: Program | None) -> bool:
    """The order of independent operations may come from a set, and so differ between two processes of one SDK."""
    if left is None or right is None:  # The call raised, or returns no circuit.
        return left is right
    return left.num_qubits == right.num_qubits and is_reordering(left, right)


def _is_same_array(left: Any, right: Any) -> bool:
    if left is None or right is None:  # The call raised.
        return left is right
    return left.shape == right.shape and np.allclose(left, right, atol=ARRAY_TOLERANCE, equal_nan=True)


class RegressionRunner(VariantRunner):
    """Skips a variant that also fails on the base, so that triage cannot reduce a new bug to an old one."""

    def __init__(self, processes: SdkProcessPool, base_processes: SdkProcessPool, kind: FailureKind) -> None:
        super().__init__(processes, kind)
        self._base_runner = VariantRunner(base_processes, kind)

    def run(
        self,
        test_input: TestInput,
        *,
        trace: bool = False,
        ignored_call_index: int | None = None,
        timeout_seconds: float = math.inf,
    ) -> Execution:
        execution = super().run(
            test_input, trace=trace, ignored_call_index=ignored_call_index, timeout_seconds=timeout_seconds
        )
        if execution.failure and not trace and ignored_call_index is None:
            base_input = truncate_at_failure(execution).test_input
            if is_old_failure(execution, self._base_runner.run(base_input, timeout_seconds=timeout_seconds)):
                return replace(execution, verdict=Skip("the base fails too"))
        return execution


class _RegressionFoundError(Exception):
    """Ends a reduction early."""


class ProgramComparator:
    def __init__(self, processes: SdkProcessPool, base_processes: SdkProcessPool) -> None:
        # Unlike a hang's runner, these use the full timeout.
        self._head = VariantRunner(processes, FailureKind.CRASH)
        self._base = VariantRunner(base_processes, FailureKind.CRASH)

    def fails_on_base(self, execution: Execution) -> bool:
        assert execution.failure
        is_hang = execution.failure.kind is FailureKind.HANG
        timeout_seconds = self._base.processes.timeout_seconds / (MIN_HANG_SLOWDOWN if is_hang else 1)
        test_input = truncate_at_failure(execution).test_input
        return is_old_failure(execution, self._base.run(test_input, timeout_seconds=timeout_seconds))

    def is_new_failure(self, execution: Execution) -> bool:
        """Return whether the failure occurs only on the head, in a few reruns."""
        assert execution.failure
        if self.fails_on_base(execution):
            return False
        # A valid change to an earlier call's output may only have exposed an old bug of the failing call.
        runner = VariantRunner(self._head.processes, execution.failure.kind)
        execution = isolate_call(truncate_at_failure(execution), runner)
        verdict = SCREENING_TEST.compare(
            lambda _: runner.run_if_same_failure(execution, execution.test_input) is not None,
            lambda _: self.fails_on_base(execution),
        )
        return verdict != "shared"

    def has_different_output(self, head: Execution) -> bool:
        """Return whether each side has one output for the input of `head` in repeated runs, and these differ."""
        base = self._base.run(head.test_input, timeout_seconds=BASE_TIMEOUT_SECONDS)
        if has_same_outputs(head, base) or (base.failure and base.failure.kind is FailureKind.HANG):
            return False
        reruns = (self._run_on_both(head.test_input) for _ in range(OUTPUT_RERUN_COUNT))
        return all(has_same_outputs(head, pair[0]) and has_same_outputs(base, pair[1]) for pair in reruns)

    def separate_regression(self, execution: Execution) -> Execution | None:
        """Search an input that fails on both sides, with different outputs, for a part that fails only on the head."""
        regression = None
        timeout_seconds = BASE_TIMEOUT_SECONDS + MAX_SLOWDOWN_FACTOR * execution.max_call_seconds

        def has_difference(test_input: TestInput) -> bool:
            nonlocal regression
            head, base = self._run_on_both(test_input, timeout_seconds)
            if head.failure and not base.failure and self.is_new_failure(head):
                regression = head
                raise _RegressionFoundError
            return compute_signature(head) != compute_signature(base) or not has_same_outputs(head, base)

        test_input = truncate_at_failure(execution).test_input
        with suppress(_RegressionFoundError):
            if has_difference(test_input):
                reduce_test_input(test_input, has_difference, start_time_budget(SEPARATION_SECONDS))
        return regression

    def _run_on_both(
        self, test_input: TestInput, timeout_seconds: float = BASE_TIMEOUT_SECONDS
    ) -> tuple[Execution, Execution]:
        head = self._head.run(test_input, timeout_seconds=timeout_seconds)
        return head, self._base.run(test_input, timeout_seconds=timeout_seconds)
