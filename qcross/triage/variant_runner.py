import math
import time
from collections.abc import Callable
from dataclasses import replace

from qcross.cases import TestInput
from qcross.cases.pipelines import get_platform_constraints
from qcross.errors import HarnessError
from qcross.execution.call_results import Execution
from qcross.execution.executor import execute_input
from qcross.execution.sdk_process import SdkProcessPool
from qcross.oracles.verdicts import FailureKind, Skip
from qcross.program import InvalidProgram
from qcross.triage.signatures import compute_signature

HANG_TIMEOUT_SECONDS = 0.25
"""The timeout for variants of a hang. Confirmation uses a much longer one."""
BASE_TIMEOUT_SECONDS = 2.0
MAX_SLOWDOWN_FACTOR = 20
"""Other variants time out after BASE_TIMEOUT_SECONDS plus this multiple of the original's slowest call."""
REPEATED_TIMEOUT_FACTOR = 0.25
"""Scales that timeout once a variant has exceeded it, because similar variants, such as infinite loops, follow."""


class VariantRunner:
    def __init__(self, processes: SdkProcessPool, failure_kind: FailureKind) -> None:
        self.processes = processes
        self.is_hang = failure_kind is FailureKind.HANG
        self._max_seconds = min(HANG_TIMEOUT_SECONDS if self.is_hang else math.inf, processes.timeout_seconds)
        self._timeout_factor = 1.0

    def run(
        self,
        test_input: TestInput,
        *,
        trace: bool = False,
        ignored_call_index: int | None = None,
        timeout_seconds: float = math.inf,
    ) -> Execution:
        """Execute `test_input`. A variant that cannot be built or imported is skipped."""
        self.processes.raise_if_cancelled()
        if not test_input.program.features <= get_platform_constraints(test_input.calls[0].platform).features:
            return Execution(test_input, verdict=Skip("the platform lacks a feature of the variant"))
        try:
            return execute_input(
                test_input,
                self.processes,
                timeout_seconds=min(self._max_seconds, timeout_seconds),
                trace=trace,
                ignored_call_index=ignored_call_index,
            )
        except (HarnessError, InvalidProgram, ArithmeticError, ValueError, LookupError) as error:
            return Execution(test_input, verdict=Skip(str(error)))

    def run_if_same_failure(self, base_execution: Execution, test_input: TestInput) -> Execution | None:
        """Return the truncated execution of `test_input` if its signature equals that of `base_execution`."""
        timeout_seconds = BASE_TIMEOUT_SECONDS + MAX_SLOWDOWN_FACTOR * base_execution.max_call_seconds
        execution = self.run(test_input, timeout_seconds=self._timeout_factor * timeout_seconds)
        if execution.failure and execution.failure.kind is FailureKind.HANG:
            self._timeout_factor = REPEATED_TIMEOUT_FACTOR
        is_same = compute_signature(execution) == compute_signature(base_execution)
        return truncate_at_failure(execution) if is_same else None

    def is_only_slow(self, execution: Execution) -> bool:
        """Return whether the reduced `execution` exceeds HANG_TIMEOUT_SECONDS but not BASE_TIMEOUT_SECONDS."""
        if not self.is_hang:
            return False
        rerun = execute_input(execution.test_input, self.processes, timeout_seconds=BASE_TIMEOUT_SECONDS)
        return rerun.failure is None


def start_time_budget(budget_seconds: float) -> Callable[[], bool]:
    """Return a predicate that is true for the next `budget_seconds`."""
    deadline = time.monotonic() + budget_seconds
    return lambda: time.monotonic() < deadline


def truncate_at_failure(execution: Execution) -> Execution:
    """Return `execution` without the calls that follow the failing one."""
    *earlier_calls, failing_call = execution.test_input.calls[: execution.call_results[-1].call_index + 1]
    calls = (*earlier_calls, replace(failing_call, only_if_needed=False))
    return replace(execution, test_input=replace(execution.test_input, calls=calls))
