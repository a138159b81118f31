"""The coordinator, which assigns batches to workers until the budget is used and is the store's only writer."""

import math
import time
from bisect import insort
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, replace

from qcross.campaign.allocation import compute_policy
from qcross.campaign.pool import WorkerPool
from qcross.cases.catalog_avoidance import COSTLY_BUG_FRACTION, get_avoided_bug_ids
from qcross.cases.identifiers import SdkIdentifiers
from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.execution.clock import ActiveClock
from qcross.records.batches import Batch, BatchResult
from qcross.records.metrics import AIMING_METRICS, Metric, Metrics
from qcross.store import ResultsStore

MAX_BATCH_SIZE = 10_000
REPORT_INTERVAL_SECONDS = 1.5
MAX_REPORTS_PER_SECOND = 10
"""With many workers, the report interval grows so that the total rate stays below this."""
ISOLATED_CASE_COUNT = 300
"""After a worker crashes, this many of its cases run in batches of one, to find a case that caused the crash."""
MAX_WORKER_CRASHES = 3
POLICY_INTERVAL_SECONDS = 2.0
"""The minimum interval between policy updates, which is otherwise 5% of the elapsed time. Triggers apply at once."""


@dataclass(frozen=True)
class CampaignBudget:
    """The total for a results directory, including all resumed runs."""

    seconds: float = math.inf
    cases: int | None = None


class Coordinator:
    def __init__(
        self,
        store: ResultsStore,
        pool: WorkerPool,
        budget: CampaignBudget,
        identifiers: Mapping[str, SdkIdentifiers] | None = None,
    ) -> None:
        campaign = store.get_campaign()
        self.store, self.budget = store, budget
        self.metrics = store.get_metrics()
        self._pool, self._identifiers = pool, dict(identifiers or {})
        settings = campaign.settings
        self._planner = Planner(
            settings.preset, settings.seed, services=settings.services, releases=campaign.versions
        )
        self._clock = ActiveClock(campaign.elapsed_seconds)
        self._pending_ranges = store.list_pending_cases(budget.cases)
        self._triggers, self._releases = store.list_triggers(), campaign.versions
        self._policy, self._policy_id, self._policy_expiry_seconds = Policy(), 0, -math.inf
        catalog_platforms = self._planner.platforms if campaign.settings.use_catalog else ()
        self._avoided_bug_ids = get_avoided_bug_ids(catalog_platforms, campaign.versions)
        min_fraction = COSTLY_BUG_FRACTION if settings.preset.adaptive else 0.0
        self._initially_avoided_ids = get_avoided_bug_ids(catalog_platforms, campaign.versions, min_fraction)
        self._recorded_cpu_seconds = 0.0
        self._is_interrupted, self._is_pull_request = False, settings.pull_request is not None
        self._crash_counts = Counter[int]()

    @property
    def elapsed_seconds(self) -> float:
        return self._clock.read()

    def interrupt(self) -> None:
        """Request a stop that keeps completed cases. Safe to call from a signal handler."""
        self._is_interrupted = True

    def run(self, on_progress: Callable[[], None] = lambda: None) -> None:
        assignments: dict[Future[BatchResult], tuple[str, Batch, int]] = {}
        while assignments or not self._get_stop_reason():
            if self._is_interrupted:
                self._pool.stop()
            busy_workers = {worker for worker, _, _ in assignments.values()}
            workers = self._pool.list_workers()
            for worker in workers:
                if worker not in busy_workers and not self._get_stop_reason():
                    batch = self._create_batch(len(workers))
                    assignments[self._pool.submit(worker, batch)] = worker, batch, self._policy_id
            if not assignments:
                time.sleep(0.25)
            for future in wait(assignments, timeout=0.25, return_when=FIRST_COMPLETED).done:
                _, batch, policy_id = assignments.pop(future)
                is_lost = isinstance(future.exception(), BrokenExecutor)
                result = self._handle_worker_crash(batch) if is_lost else future.result()
                self._record_batch(batch, result, policy_id)
            on_progress()
        self.store.update_campaign(elapsed_seconds=self.elapsed_seconds, stop_reason=self._get_stop_reason())

    def _get_stop_reason(self) -> str:
        if not self._pending_ranges:
            return "cases"
        if self._is_interrupted:
            return "interrupted"
        return "time" if self.elapsed_seconds >= self.budget.seconds else ""

    def _create_batch(self, worker_count: int) -> Batch:
        self._update_policy()
        pending_count = sum(len(numbers) for numbers in self._pending_ranges)
        numbers = self._pending_ranges.pop(0)
        max_size = 1 if numbers.start in self._crash_counts else MAX_BATCH_SIZE
        size = min(max_size, math.ceil(pending_count / worker_count))
        self._requeue_cases(numbers[size:])
        remaining_seconds = self.budget.seconds - self.elapsed_seconds
        report_interval = max(REPORT_INTERVAL_SECONDS, worker_count / MAX_REPORTS_PER_SECOND)
        batch = Batch(numbers[:size], self._policy, tuple(self._triggers), remaining_seconds, report_interval)
        if self._is_pull_request:  # A copy, because the pool pickles the batch in another thread.
            return replace(batch, campaign_metrics=self.metrics.select(AIMING_METRICS))
        return batch

    def _handle_worker_crash(self, batch: Batch) -> BatchResult:
        """Return an empty result, which requeues `batch`, or a harness error if its only case crashes repeatedly."""
        self._crash_counts.update(batch.case_numbers[:ISOLATED_CASE_COUNT])
        number = batch.case_numbers.start
        if len(batch.case_numbers) > 1 or self._crash_counts[number] < MAX_WORKER_CRASHES:
            return BatchResult(batch.case_numbers[:0])
        message = f"Worker exited {MAX_WORKER_CRASHES} times on case {number} (seed={self._planner.seed})."
        result = BatchResult(batch.case_numbers, harness_errors=[(number, message, "")])
        result.metrics.increment(Metric.CASES)
        result.metrics.increment(Metric.HARNESS_ERRORS)
        return result

    def _requeue_cases(self, case_numbers: range) -> None:
        if case_numbers:
            insort(self._pending_ranges, case_numbers, key=lambda case_range: case_range.start)

    def _update_policy(self) -> None:
        previous_policy, planner, now = self._policy, self._planner, self.elapsed_seconds
        if now >= self._policy_expiry_seconds and not planner.preset.adaptive:
            self._policy, self._policy_expiry_seconds = compute_policy(planner, Metrics()), math.inf
        elif now >= self._policy_expiry_seconds:
            policy = compute_policy(planner, self.metrics)
            self._policy = replace(policy, triggers=tuple(self._triggers), releases=self._releases)
            self._policy_expiry_seconds = now + max(POLICY_INTERVAL_SECONDS, now / 20)
        elif planner.preset.adaptive and len(self._triggers) > len(previous_policy.triggers):
            self._policy = replace(previous_policy, triggers=tuple(self._triggers))
        if self._policy is not previous_policy:
            found_ids = {trigger.finding for trigger in self._policy.triggers}
            avoided_ids = self._initially_avoided_ids | (self._avoided_bug_ids & found_ids)
            self._policy = replace(self._policy, avoided_bug_ids=avoided_ids, identifiers=self._identifiers)
            is_unchanged = self._policy.weights is previous_policy.weights
            self._policy_id = self.store.add_policy(self._policy, are_rates_unchanged=is_unchanged)

    def _record_batch(self, batch: Batch, result: BatchResult, policy_id: int) -> None:
        self._requeue_cases(batch.case_numbers[len(result.completed_cases) :])
        cpu_seconds = time.process_time()
        result.metrics.increment(Metric.CPU_SECONDS, cpu_seconds - self._recorded_cpu_seconds)
        self._recorded_cpu_seconds = cpu_seconds
        result.triggers = [trigger for trigger in result.triggers if trigger not in self._triggers]
        self._triggers += result.triggers
        self.metrics.merge_from(result.metrics)
        self.store.record_batch(result, policy_id, self.elapsed_seconds)
