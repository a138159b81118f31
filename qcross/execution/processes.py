"""Starting and waiting for the processes in which SDK code runs."""

import json
import math
import os
import signal
import socket
import subprocess
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO

import psutil

from qcross import runtime
from qcross.errors import BadInput
from qcross.execution.clock import ActiveClock
from qcross.runtime.channel import Channel

SINGLE_THREAD_VARIABLES = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
}
POLL_SECONDS = 0.25
DEADLOCK_SECONDS = 2.0
TRANSFER_TIMEOUT_SECONDS = 60.0
"""The timeout for sending or receiving one message, and for a fork server's response."""
KILL_TIMEOUT_SECONDS = 10.0


def create_channel() -> tuple[Channel, socket.socket]:
    """Return the parent's channel, and the socket to pass to the child."""
    parent_end, child_end = socket.socketpair()
    return Channel(parent_end, TRANSFER_TIMEOUT_SECONDS), child_end


def start_process(
    interpreter: str,
    module: str,
    arguments: Iterable[str],
    *,
    variables: Mapping[str, str],
    log: IO[bytes],
    runtime_modules: Iterable[str] = (),
) -> tuple[subprocess.Popen[bytes], Channel]:
    """Run a module of `qcross.runtime`. SDKs may print anything, so replies come only through the channel."""
    channel, child_end = create_channel()
    # -P keeps the runtime's directory, whose modules could shadow the SDK's, off the path.
    launcher = Path(runtime.__file__).with_name("__main__.py")
    top_levels = {name.partition(".")[0] for name in (runtime.__name__, *runtime_modules)}
    directories = {name: next(iter(import_module(name).__path__)) for name in top_levels}
    command = [interpreter, "-P", str(launcher), json.dumps(directories), module]
    with child_end:
        try:
            process = subprocess.Popen(
                [*command, str(child_end.fileno()), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                pass_fds=[child_end.fileno()],
                env={**os.environ, **SINGLE_THREAD_VARIABLES, "RUST_BACKTRACE": "0", **variables},
                start_new_session=True,  # SIGINT must not be reported as an SDK crash.
            )
        except OSError as error:
            channel.close()
            raise BadInput(f"Cannot run {interpreter}: {error.strerror}.") from None
    return process, channel


def kill_process_group(leader: subprocess.Popen[bytes]) -> None:
    # macOS raises PermissionError for a group of zombie processes.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader.pid, signal.SIGKILL)
    with suppress(subprocess.TimeoutExpired):
        leader.wait(KILL_TIMEOUT_SECONDS)


def wait_for_message(
    channel: Channel,
    timeout_seconds: float,
    raise_if_cancelled: Callable[[], None],
    is_deadlocked: Callable[[], bool] = lambda: False,
) -> bool:
    """Return whether a message arrives, or the other end closes, within `timeout_seconds`."""
    clock = ActiveClock()
    while not channel.poll(min(POLL_SECONDS, max(0.0, timeout_seconds - clock.read()))):
        if clock.read() >= timeout_seconds or is_deadlocked():
            return False
        raise_if_cancelled()
    return True


class DeadlockDetector:
    """Distinguishes a deadlock from a slow call: the process and its children have stopped using the CPU.

    It does not wait for the status "sleeping", because psutil reports a blocked process as running on macOS.
    """

    def __init__(self, pid: int) -> None:
        self._pid, self._cpu_seconds, self._idle_poll_count = pid, math.inf, 0

    def is_deadlocked(self) -> bool:
        """Return whether the process is idle. Call it every POLL_SECONDS: it counts polls, to ignore suspensions."""
        cpu_seconds, is_suspended = 0.0, False
        with suppress(psutil.Error):
            for process in (root := psutil.Process(self._pid), *root.children(recursive=True)):
                cpu_seconds += sum(process.cpu_times()[:2])
                is_suspended |= process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_DISK_SLEEP)
        is_idle = cpu_seconds == self._cpu_seconds and not is_suspended
        self._idle_poll_count = self._idle_poll_count + 1 if is_idle else 0
        self._cpu_seconds = cpu_seconds
        return self._idle_poll_count * POLL_SECONDS >= DEADLOCK_SECONDS
