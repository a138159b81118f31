"""Batch execution, in process or in worker processes, with identical results."""

import pickle
import re
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle, islice
from typing import Self, cast

from qcross.errors import BadInput
from qcross.execution.cores import count_available_cores
from qcross.oracles.verdicts import Skip
from qcross.testing.checker import CheckConfig, Outcome, Refusal, TransformChecker, TransformFailure
from qcross.testing.counterexamples import Counterexample, finalize_counterexample, make_counterexample
from qcross.testing.fatal_failures import finalize_fatal_counterexample, make_fatal_counterexample
from qcross.testing.generation import CorpusBatch, GeneratedBatch, list_feature_families
from qcross.testing.inputs import ExhaustiveBatch, RandomBatch
from qcross.testing.watchdog import OUTCOMES
from qcross.testing.workers import Worker, WorkerExitError

__tracebackhide__ = True

MIN_PARALLEL_SECONDS = 8.0
"""The minimum remaining run time for starting more workers. Each takes 1-2 seconds to import an SDK."""
MAX_REASON_LENGTH = 100

type Batch = RandomBatch | ExhaustiveBatch | GeneratedBatch | CorpusBatch


@dataclass
class BatchResult:
    counts: Counter[str] = field(default_factory=Counter)
    """The number of inputs for each of `OUTCOMES`."""
    first_failure: Counterexample | None = None
    is_aborted: bool = False
    """A call hung or crashed, so the remaining inputs are skipped."""
    decline_reasons: Counter[str] = field(default_factory=Counter)
    skip_reasons: Counter[str] = field(default_factory=Counter)
    feature_counts: Counter[str] = field(default_factory=Counter)
    """The number of passing generated inputs for each of `FEATURE_FAMILIES`."""
    rewritten_gates: Counter[str] = field(default_factory=Counter)

    def merge_from(self, other: "BatchResult") -> None:
        self.counts += other.counts
        self.first_failure = self.first_failure or other.first_failure
        self.is_aborted |= other.is_aborted
        self.decline_reasons += other.decline_reasons
        self.skip_reasons += other.skip_reasons
        self.feature_counts += other.feature_counts
        self.rewritten_gates += other.rewritten_gates


def run_batch(checker: TransformChecker, batch: Batch) -> BatchResult:
    """Check `batch`. An exhaustive batch stops at its first hang or crash, and any other at its first failure."""
    result, state = BatchResult(), checker.watchdog.state
    for outcome in OUTCOMES:
        setattr(state, outcome, 0)
    is_generated = batch.is_generated
    checker.rewritten_gates = result.rewritten_gates if batch.records_gates else None
    for program in batch:
        verdict = checker.check_program(program, is_generated=is_generated)
        if isinstance(verdict, Outcome):
            outcome = verdict
            if is_generated:
                result.feature_counts.update(list_feature_families(program))
        elif isinstance(verdict, Refusal):
            outcome = "declined"
            result.decline_reasons[_summarize_reason(verdict.reason)] += 1
        elif isinstance(verdict, Skip):
            outcome = "skipped"
            result.skip_reasons[verdict.reason] += 1
        else:
            outcome = "failed"
        result.counts[outcome] += 1
        setattr(state, outcome, result.counts[outcome])  # After a crash, these counts identify the input.
        if isinstance(verdict, TransformFailure):
            result.first_failure = result.first_failure or make_counterexample(
                checker, program, verdict, is_generated
            )
            result.is_aborted = verdict.kind in ("hang", "crash")
            if result.is_aborted or not isinstance(batch, ExhaustiveBatch):
                break
    return result


def _summarize_reason(reason: str) -> str:
    """Return the first line of `reason` without its numbers and arguments, so that similar refusals count together."""
    text = re.sub(r"(?<=\w)\(.*\)|\[.*\]|\{.*\}|\b\d+\b", "…", reason.partition("\n")[0]).strip()
    return text if len(text) <= MAX_REASON_LENGTH else f"{text[: MAX_REASON_LENGTH - 1]}…"


def describe_transform(checker: TransformChecker) -> tuple[str, str | None]:
    """Return the names of the transform and of its platform."""
    return checker.caller.name, checker.caller.platform.name if checker.caller.platform else None


class BatchRunner:
    """Runs batches, on an automatic number of workers if `worker_count` is None. `isolate` forces a subprocess."""

    def __init__(self, config: CheckConfig, worker_count: int | None, *, isolate: bool) -> None:
        self.config, self._requested_count = config, worker_count
        # With another interpreter, the checker itself runs the transform in a child process.
        is_isolated = (worker_count or 1) > 1 if config.interpreter else isolate
        self._checker = None if is_isolated else config.create_checker()
        self._workers: list[Worker] = []
        self._elapsed_seconds, self._input_count = 0.0, 0

    def __enter__(self) -> Self:
        if self._checker is None or (self._requested_count or 1) > 1:
            if self._pickled_config is None:
                hint = 'Define it at module level, or pass it as "MODULE:FUNCTION".'
                raise BadInput(f"transform {self.config.transform!r} cannot be pickled for workers. {hint}")
            self._add_workers(self._requested_count or 1)
        if self._checker:
            self._checker.watchdog.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        if self._checker:
            self._checker.watchdog.__exit__()
            self._checker.close()
        for worker in self._workers:
            worker.stop()

    @property
    def worker_count(self) -> int:
        return max(1, len(self._workers))

    def describe_transform(self) -> tuple[str, str | None]:
        if self._checker:
            return describe_transform(self._checker)
        return self._workers[0].run(self.config.timeout, describe_transform)

    def run_batches(self, batches: Iterable[Batch], input_count: int) -> Iterator[BatchResult]:
        """Yield the result of each batch, in order."""
        batches = iter(batches)
        while self.worker_count == 1 and (batch := next(batches, None)):
            start_time = time.monotonic()
            yield from self._run_in_workers([batch]) if self._workers else [self._run_task(run_batch, batch)]
            self._elapsed_seconds += time.monotonic() - start_time
            self._input_count += batch.size
            input_count -= batch.size
            self._scale_workers(input_count)
        yield from self._run_in_workers(batches)

    def finalize_counterexample(self, failure: Counterexample, *, should_reduce: bool) -> Counterexample:
        if failure.is_fatal:
            return finalize_fatal_counterexample(self._workers[0], self.config, failure, should_reduce)
        try:
            return self._run_task(finalize_counterexample, failure, should_reduce)
        except WorkerExitError:  # A reduction candidate triggered a different, fatal failure.
            return failure

    def _run_task[T](self, task: Callable[..., T], *arguments: object) -> T:
        if self._workers:
            return self._workers[0].run(self.config.timeout, task, *arguments)
        return task(self._checker, *arguments)

    def _run_in_workers(self, batches: Iterable[Batch]) -> Iterator[BatchResult]:
        pending_tasks: deque[tuple[Worker, Batch]] = deque()
        try:
            for worker, batch in zip(cycle(self._workers), batches, strict=False):
                if len(pending_tasks) == len(self._workers):
                    yield self._collect_result(*pending_tasks.popleft())
                worker.submit(self.config.timeout, run_batch, batch)
                pending_tasks.append((worker, batch))
            while pending_tasks:
                yield self._collect_result(*pending_tasks.popleft())
        finally:
            for worker, _ in pending_tasks:
                worker.stop()

    def _collect_result(self, worker: Worker, batch: Batch) -> BatchResult:
        try:
            return cast(BatchResult, worker.get_result())
        except WorkerExitError as error:
            counts = Counter({outcome: getattr(worker.state, outcome) for outcome in OUTCOMES})
            if batch.is_generated and not error.is_in_call:
                skipped_count = batch.size - counts.total()
                reasons = Counter({"a worker exited outside the transform": skipped_count})
                return BatchResult(counts + Counter(skipped=skipped_count), skip_reasons=reasons)
            program = next(islice(batch, min(counts.total(), batch.size - 1), None))
            failure = make_fatal_counterexample(self.config, program, error, batch.is_generated)
            return BatchResult(counts + Counter(failed=1), failure, is_aborted=True)

    def _scale_workers(self, remaining_count: int) -> None:
        # The first second is dominated by imports and template compilation, so it is excluded from the estimate.
        is_slow = remaining_count * self._elapsed_seconds > MIN_PARALLEL_SECONDS * self._input_count
        if self._requested_count is None and self._elapsed_seconds > 1 and is_slow:
            self._requested_count = count_available_cores()
            if self._requested_count > 1 and self._pickled_config:
                self._add_workers(self._requested_count)

    @cached_property
    def _pickled_config(self) -> bytes | None:
        try:
            return pickle.dumps(self.config)
        except Exception:  # The exception type depends on the unpicklable object.
            return None

    def _add_workers(self, total_count: int) -> None:
        assert self._pickled_config
        self._workers += [Worker(self._pickled_config) for _ in range(total_count - len(self._workers))]
