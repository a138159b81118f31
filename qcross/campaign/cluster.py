"""A worker pool on a Dask cluster, with one `Worker` in each Dask worker process."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from typing import Any, Self

import distributed

from qcross.campaign.pull_request.worker import create_worker
from qcross.campaign.worker import Worker
from qcross.errors import BadInput
from qcross.execution.environments.interpreters import InterpreterProvider
from qcross.execution.installation import Installation, inspect_installation
from qcross.execution.sdk_process import SdkProcessPool
from qcross.records.batches import Batch, BatchResult, CampaignSettings

CONNECT_TIMEOUT_SECONDS = 10
REFRESH_INTERVAL_SECONDS = 1.0
IDLE_TIMEOUT_SECONDS = 120.0
"""A worker that receives no batch within this timeout assumes that the coordinator has exited, and closes."""


class ClusterPool:
    def __init__(
        self, settings: CampaignSettings, address: str, log: Callable[[str], None], *, offline: bool
    ) -> None:
        self._settings, self._address, self._log = settings, address, log
        self._campaign_id, self._is_offline = uuid.uuid4().hex, offline
        self._installation = Installation({}, {})
        self._ready_workers: set[str] = set()
        self._rejected_workers: set[str] = set()
        self._start_tasks: dict[str, Any] = {}
        self._batch_tasks: dict[str, tuple[Any, Future[BatchResult]]] = {}
        self._last_refresh_time, self._is_stopped = 0.0, False
        self._client: Any
        try:
            self._client = distributed.Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BadInput(f"Cannot connect to a Dask scheduler at {address}: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(BadInput):
            self._broadcast_call(_close_worker)
        self._client.close()

    def warm_up(self) -> Installation:
        """Wait until a worker has passed the self-test and has the same package versions as this machine."""
        with SdkProcessPool(self._settings.interpreters, services=self._settings.services) as sdk_processes:
            self._installation = inspect_installation(sdk_processes, self._settings.preset.platforms)
        while not self.list_workers():
            if self._rejected_workers and not self._start_tasks:
                raise BadInput(f"Every worker at {self._address} was rejected.")
            time.sleep(REFRESH_INTERVAL_SECONDS / 4)
        return self._installation

    def list_workers(self) -> Sequence[str]:
        if time.monotonic() - self._last_refresh_time >= REFRESH_INTERVAL_SECONDS:
            with self._check_scheduler():
                self._refresh_workers()
            self._last_refresh_time = time.monotonic()
        return sorted(self._ready_workers)

    def submit(self, worker_name: str, batch: Batch) -> Future[BatchResult]:
        future = Future[BatchResult]()
        with self._check_scheduler():
            task = self._submit_task(worker_name, _run_batch, batch)
        self._batch_tasks[worker_name] = task, future
        task.add_done_callback(partial(self._resolve_future, worker_name, future))
        return future

    def stop(self) -> None:
        if not self._is_stopped:
            self._is_stopped = True
            self._broadcast_call(_cancel_batch)

    def _refresh_workers(self) -> None:
        addresses = set(self._client.nthreads())
        for address in {*self._start_tasks, *self._ready_workers, *self._batch_tasks} - addresses:
            self._log(f"Worker {address} disconnected. Its cases are reassigned.")
        for address in self._batch_tasks.keys() - addresses:
            # Dask would keep the task queued until a worker with that address reconnected.
            task, future = self._batch_tasks.pop(address)
            self._mark_lost(address, future)
            task.cancel()
        self._ready_workers &= addresses
        self._rejected_workers &= addresses
        self._start_tasks = {key: task for key, task in self._start_tasks.items() if key in addresses}
        start_worker = partial(_start_worker, offline=self._is_offline)
        for address in addresses.difference(self._ready_workers, self._rejected_workers, self._start_tasks):
            self._start_tasks[address] = self._submit_task(address, start_worker, self._settings)
        for address in [address for address, task in self._start_tasks.items() if task.done()]:
            if reason := self._get_rejection_reason(self._start_tasks.pop(address)):
                metadata = self._client.scheduler_info(n_workers=-1)["workers"].get(address, {})
                self._log(f"Worker {metadata.get('name', address)} is rejected: {reason}")
                self._rejected_workers.add(address)
            else:
                self._ready_workers.add(address)

    def _get_rejection_reason(self, start_task: Any) -> str:
        if start_task.status != "finished":
            return str(start_task.exception())
        actual, expected = start_task.result(), _get_versions(self._installation)
        differences = [
            f"{package} {actual.get(package, 'missing')} (expected {expected.get(package, 'none')})"
            for package in sorted((expected.keys() | actual.keys()) - {"python"})
            if actual.get(package) != expected.get(package)
        ]
        return f"it has {', '.join(differences)}." if differences else ""

    def _resolve_future(self, address: str, future: Future[BatchResult], task: Any) -> None:
        with suppress(InvalidStateError):  # `_refresh_workers` may have failed the future already.
            try:
                # If the worker exits with the result, Dask waits indefinitely to recompute it.
                future.set_result(task.result(timeout=CONNECT_TIMEOUT_SECONDS))
            except (BrokenExecutor, CancelledError, TimeoutError, distributed.KilledWorker):
                self._mark_lost(address, future)
            except Exception as error:
                future.set_exception(error)

    def _mark_lost(self, address: str, future: Future[BatchResult]) -> None:
        self._ready_workers = self._ready_workers - {address}
        with suppress(InvalidStateError):
            future.set_exception(BrokenExecutor())

    def _submit_task(self, address: str, function: Callable[[str, Any], Any], argument: object) -> Any:
        # Inside a partial, the argument is pickled whole instead of being searched for futures.
        task = partial(function, self._campaign_id, argument)
        return self._client.submit(task, workers=[address], key=f"qcross-{uuid.uuid4().hex}")

    def _broadcast_call(self, function: Callable[[str], None]) -> None:
        with self._check_scheduler():
            self._client.run(function, self._campaign_id, on_error="ignore")

    @contextmanager
    def _check_scheduler(self) -> Iterator[None]:
        message = f"The scheduler at {self._address} disconnected. The results are intact; use --resume."
        if self._client.status != "running":
            raise BadInput(message)
        try:
            yield
        except (OSError, CancelledError):
            raise BadInput(message) from None


class _WorkerState:
    """One campaign's state in a Dask worker process, which persists after the campaign."""

    def __init__(self, campaign_id: str, settings: CampaignSettings) -> None:
        self.stop_event = threading.Event()
        self.worker = create_worker(settings, self.stop_event.is_set)
        self._campaign_id = campaign_id
        self._idle_timer: threading.Timer | None = None

    @contextmanager
    def suspend_idle_timer(self) -> Iterator[Worker]:
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            yield self.worker
        finally:
            self._idle_timer = threading.Timer(IDLE_TIMEOUT_SECONDS, _close_worker, [self._campaign_id])
            self._idle_timer.daemon = True
            self._idle_timer.start()


_worker_states: dict[str, _WorkerState] = {}


def _get_versions(installation: Installation) -> dict[str, str]:
    return installation.versions | {"qcross": version("qcross")}


def _start_worker(campaign_id: str, settings: CampaignSettings, *, offline: bool) -> dict[str, str]:
    _close_worker(campaign_id)
    InterpreterProvider(settings.interpreters, offline).require_interpreters(settings.preset.platforms)
    state = _worker_states[campaign_id] = _WorkerState(campaign_id, settings)
    with state.suspend_idle_timer() as worker:
        return _get_versions(worker.warm_up())


def _run_batch(campaign_id: str, batch: Batch) -> BatchResult:
    if campaign_id not in _worker_states:
        raise BrokenExecutor
    with _worker_states[campaign_id].suspend_idle_timer() as worker:
        return worker.run(batch)


def _cancel_batch(campaign_id: str) -> None:
    if state := _worker_states.get(campaign_id):
        state.stop_event.set()


def _close_worker(campaign_id: str) -> None:
    if state := _worker_states.pop(campaign_id, None):
        state.stop_event.set()
        state.worker.stop()
