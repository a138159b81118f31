"""The worker pool interface, and its implementation with local processes."""

import ctypes
import math
import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any, Protocol, Self

from qcross.campaign.pull_request.worker import create_worker
from qcross.campaign.worker import Worker
from qcross.errors import HarnessError
from qcross.execution.clock import ActiveClock
from qcross.execution.cores import CpuAffinity
from qcross.execution.installation import Installation
from qcross.execution.processes import POLL_SECONDS, SINGLE_THREAD_VARIABLES
from qcross.execution.signals import block_stop_signals, discard_stop_signals
from qcross.records.batches import Batch, BatchResult, CampaignSettings

TASK_TIMEOUT_SECONDS = 1800.0
"""A worker is killed if its task exceeds this timeout plus CALLS_PER_TASK call timeouts."""
CALLS_PER_TASK = 100
_KILLED_MESSAGE = "A worker was killed during warm-up. If it ran out of memory, reduce --workers."
STOP_TIMEOUT_SECONDS = 60.0
"""The timeout for a worker's current task, measured from the campaign's end."""

_worker: Worker
_cpu_affinity: CpuAffinity


class WorkerPool(Protocol):
    def warm_up(self) -> Installation:
        """Run the self-test on the workers, and return their installed packages."""

    def list_workers(self) -> Sequence[str]:
        """Return the names of the available workers."""

    def submit(self, worker_name: str, batch: Batch) -> Future[BatchResult]:
        """Run `batch` on a worker. The future raises BrokenExecutor if the worker exits."""

    def stop(self) -> None:
        """Request partial results from the workers."""


class _WorkerProcess:
    """A process that runs one task at a time, each with a timeout."""

    def __init__(self, settings: CampaignSettings, stop_flag: ctypes.c_bool) -> None:
        context = multiprocessing.get_context("spawn")
        self._clock = ActiveClock()
        self._task_timeout_seconds = TASK_TIMEOUT_SECONDS + CALLS_PER_TASK * settings.preset.deadline_seconds
        self._end_time = self._clock.read() + self._task_timeout_seconds
        other_processes = set(multiprocessing.active_children())
        with block_stop_signals():
            self._executor = ProcessPoolExecutor(1, context, _initialize_worker, (settings, stop_flag))
            try:
                self._task: Future[Any] = self._executor.submit(os.getpid)  # This starts the process.
            except BrokenPipeError:  # The process exited before reading its arguments.
                raise HarnessError(_KILLED_MESSAGE) from None
        self._processes = set(multiprocessing.active_children()) - other_processes

    def submit[Result](
        self, function: Callable[..., Result], *arguments: object, timeout_seconds: float = math.inf
    ) -> Future[Result]:
        self._task = self._executor.submit(function, *arguments)
        self._end_time = self._clock.read() + min(timeout_seconds, self._task_timeout_seconds)
        return self._task

    def limit_timeout(self, timeout_seconds: float) -> None:
        self._end_time = min(self._end_time, self._clock.read() + timeout_seconds)

    def kill_if_timed_out(self) -> None:
        """Kill the process if its task has timed out. The task's future then raises BrokenExecutor."""
        if self._clock.read() > self._end_time and not self._task.done():
            self.kill()

    def wait_for_task(self) -> None:
        while not wait([self._task], timeout=POLL_SECONDS).done:
            self.kill_if_timed_out()

    def kill(self) -> None:
        for process in self._processes:
            process.kill()

    def close(self) -> None:
        """Kill the process. It holds no results between tasks, and its SDK processes exit with it."""
        self.kill()
        self._executor.shutdown(cancel_futures=True)


class LocalPool:
    def __init__(self, settings: CampaignSettings, worker_count: int) -> None:
        os.environ.update(SINGLE_THREAD_VARIABLES)  # Workers inherit these; NumPy reads them on import.
        self._settings = settings
        # Not an Event: a worker that is killed while it holds an Event's lock would block all the others.
        self._stop_flag = multiprocessing.RawValue(ctypes.c_bool, False)
        self._workers = {str(i): _WorkerProcess(settings, self._stop_flag) for i in range(worker_count)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        for worker in self._workers.values():
            worker.close()

    def warm_up(self) -> Installation:
        try:
            futures = [worker.submit(_warm_up_worker) for worker in self._workers.values()]
            for worker in self._workers.values():
                worker.wait_for_task()
            installations = [future.result() for future in futures]
        except BrokenExecutor:
            raise HarnessError(_KILLED_MESSAGE) from None
        return installations[0]

    def list_workers(self) -> Sequence[str]:
        for worker in self._workers.values():
            worker.kill_if_timed_out()
        return list(self._workers)

    def submit(self, worker_name: str, batch: Batch) -> Future[BatchResult]:
        timeout_seconds = batch.remaining_seconds + STOP_TIMEOUT_SECONDS
        with suppress(BrokenExecutor):
            return self._workers[worker_name].submit(_run_batch, batch, timeout_seconds=timeout_seconds)
        self._workers[worker_name] = _WorkerProcess(self._settings, self._stop_flag)
        return self._workers[worker_name].submit(_run_batch, batch, timeout_seconds=timeout_seconds)

    def stop(self) -> None:
        self._stop_flag.value = True
        for worker in self._workers.values():
            worker.limit_timeout(STOP_TIMEOUT_SECONDS)


def _initialize_worker(settings: CampaignSettings, stop_flag: ctypes.c_bool) -> None:
    global _worker, _cpu_affinity
    discard_stop_signals()  # The coordinator stops workers, so that their partial results are stored.
    _worker = create_worker(settings, lambda: stop_flag.value)
    _cpu_affinity = CpuAffinity(_worker.get_cpu_seconds)
    threading.Thread(target=_exit_with_parent, args=[multiprocessing.parent_process()], daemon=True).start()


def _exit_with_parent(parent: BaseProcess) -> None:
    parent.join()
    os._exit(1)  # Each fork server then kills its process group.


def _warm_up_worker() -> Installation:
    with _cpu_affinity.measure_utilization():
        return _worker.warm_up()


def _run_batch(batch: Batch) -> BatchResult:
    with _cpu_affinity.measure_utilization():
        return _worker.run(batch)
