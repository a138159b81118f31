"""Estimates how many workers one coordinator can saturate.

    python benchmarks/coordinator.py RESULTS_DIRECTORY

RESULTS_DIRECTORY, from a `default` campaign, supplies a converged policy. A real worker runs one batch of the
duration used for 500 workers. A real coordinator, Dask scheduler and client then process that batch repeatedly.
The estimate is the worker's CPU time per case divided by theirs.
"""

import math
import tempfile
import time
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

import distributed
import typer

from qcross.campaign.allocation import compute_policy
from qcross.campaign.coordinator import MAX_REPORTS_PER_SECOND, CampaignBudget, Coordinator
from qcross.campaign.worker import Worker
from qcross.cases.planner import Planner
from qcross.execution.installation import Installation
from qcross.records.batches import Batch, BatchResult
from qcross.records.metrics import Metric
from qcross.store import ResultsStore

WORKER_COUNT = 500
BATCH_COUNT = WORKER_COUNT


def _replay_batch(batch: Batch, result: BatchResult) -> BatchResult:
    return replace(result, completed_cases=batch.case_numbers[: len(result.completed_cases)])


class ReplayingPool:
    """Simulates `WORKER_COUNT` workers with one Dask worker that returns a recorded result."""

    def __init__(self, client: distributed.Client, result: BatchResult) -> None:
        self._result = client.scatter(result, hash=False)
        self._client, self._worker_names = client, [str(index) for index in range(WORKER_COUNT)]
        self.batch_count = 0

    def warm_up(self) -> Installation:
        return Installation({}, {})

    def list_workers(self) -> list[str]:
        return self._worker_names

    def submit(self, worker_name: str, batch: Batch) -> Future[BatchResult]:
        future = Future[BatchResult]()
        self.batch_count += 1
        task = self._client.submit(
            partial(_replay_batch, batch), self._result, key=f"batch-{self.batch_count}"
        )
        task.add_done_callback(lambda completed_task: future.set_result(completed_task.result()))
        return future

    def stop(self) -> None:
        pass


def main(results_directory: Path) -> None:
    with ResultsStore.open(results_directory) as store:
        campaign, metrics, triggers = store.get_campaign(), store.get_metrics(), tuple(store.list_triggers())
    settings = campaign.settings
    policy = replace(compute_policy(Planner(settings.preset, settings.seed), metrics), triggers=triggers)
    worker, result = Worker(settings), BatchResult(range(0))
    worker.warm_up()
    deadline = time.monotonic() + WORKER_COUNT / MAX_REPORTS_PER_SECOND
    while (remaining_seconds := deadline - time.monotonic()) > 0:
        partial_result = worker.run(
            Batch(
                range(10**9 + len(result.completed_cases), 10**10),
                policy,
                triggers,
                math.inf,
                remaining_seconds,
            )
        )
        result.completed_cases = range(len(result.completed_cases) + len(partial_result.completed_cases))
        result.hit_finding_ids += partial_result.hit_finding_ids
        result.untriaged += partial_result.untriaged
        result.metrics.merge_from(partial_result.metrics)
    worker.stop()
    worker_seconds_per_case = result.metrics.get_value(Metric.CPU_SECONDS) / len(result.completed_cases)

    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        cluster,
        distributed.Client(cluster) as client,
        ResultsStore.create(Path(temporary_directory), replace(campaign, elapsed_seconds=0.0)) as store,
    ):
        store.record_batch(BatchResult(range(0), metrics=metrics, triggers=list(triggers)), 0, 0.0)
        pool = ReplayingPool(client, result)
        coordinator, start_seconds = Coordinator(store, pool, CampaignBudget()), time.process_time()
        coordinator.run(lambda: coordinator.interrupt() if pool.batch_count >= BATCH_COUNT else None)
        coordinator_seconds_per_case = (time.process_time() - start_seconds) / (
            pool.batch_count * len(result.completed_cases)
        )
    print(
        f"A worker takes {worker_seconds_per_case * 1e6:,.0f} µs per case, batch size {len(result.completed_cases):,}."
    )
    print(
        f"The coordinator and the scheduler together take {coordinator_seconds_per_case * 1e6:,.1f} µs per case."
    )
    print(f"They can saturate {worker_seconds_per_case / coordinator_seconds_per_case:,.0f} cores.")


if __name__ == "__main__":
    typer.run(main)
