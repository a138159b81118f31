"""Counting the available CPU cores, and pinning a worker to one."""

import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

import proclimits
import psutil

CAN_PIN = hasattr(os, "sched_setaffinity")
MIN_CPU_UTILIZATION = 0.75
"""A worker with a lower utilization may be sharing its core with another process."""


def count_available_cores() -> int:
    """Return the number of cores that the affinity mask and the cgroup CPU quotas allow this process."""
    core_count = len(os.sched_getaffinity(0)) if CAN_PIN else os.cpu_count() or 1
    quota = proclimits.get_cpu_limit()
    return core_count if quota is None else max(1, min(core_count, round(quota)))


class CpuAffinity:
    """Pins this process and its children to one core.

    A worker and its SDK processes run alternately, so Linux would wake each on an idle core with cold caches. The
    kernel still chooses the core: the process is pinned to the core on which it last ran unpinned.
    """

    def __init__(self, get_cpu_seconds: Callable[[], float]) -> None:
        self._get_cpu_seconds = get_cpu_seconds
        self._allowed_cores = os.sched_getaffinity(0) if CAN_PIN else set[int]()
        self._is_pinned = False

    @contextmanager
    def measure_utilization(self) -> Iterator[None]:
        """After the block, pin an unpinned process, or unpin one whose utilization was below MIN_CPU_UTILIZATION."""
        start_time, start_cpu_seconds = time.monotonic(), self._get_cpu_seconds()
        yield
        cpu_seconds = self._get_cpu_seconds() - start_cpu_seconds
        is_contended = cpu_seconds < MIN_CPU_UTILIZATION * (time.monotonic() - start_time)
        if len(self._allowed_cores) > 1 and (is_contended or not self._is_pinned):
            _set_affinity(self._allowed_cores if self._is_pinned else {psutil.Process().cpu_num()})
            self._is_pinned = not self._is_pinned


def _set_affinity(cores: Collection[int]) -> None:
    """Restrict this process and its descendants to `cores`. Each thread has its own affinity mask."""
    for process in (worker := psutil.Process(), *worker.children(recursive=True)):
        with suppress(psutil.Error, OSError):  # The process has exited.
            for thread in process.threads():
                os.sched_setaffinity(thread.id, cores)
