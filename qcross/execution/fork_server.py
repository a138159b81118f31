"""The client of a fork server, the process that imports an SDK once and forks the children that use it."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from qcross.execution.processes import create_channel, kill_process_group, start_process, wait_for_message
from qcross.runtime.channel import Channel

START_TIMEOUT_SECONDS = 180
EXIT_TIMEOUT_SECONDS = 5
STDERR_TAIL_BYTES = 50_000
IMPORT_BEFORE_FORK = sys.platform != "darwin"
"""On macOS, system libraries that an SDK loads crash in a forked child, so each child imports the SDK itself."""

CHANNEL_ERRORS = (EOFError, ConnectionError, TimeoutError)
"""The other process has exited, or does not respond."""


class StartError(Exception):
    """The fork server did not start. The message gives the reason."""


class ChildProcess(NamedTuple):
    pid: int
    channel: Channel


class ExitInfo(NamedTuple):
    status: int
    cpu_seconds: float
    stderr_tail: str


class ForkServer:
    """A server with one child at a time. `fork` and `reap` raise one of CHANNEL_ERRORS if the server fails."""

    def __init__(
        self,
        interpreter: str,
        handler_module: str,
        arguments: Mapping[str, Any],
        *,
        variables: Mapping[str, str],
        packages: Sequence[str] = (),
        runtime_modules: Sequence[str] = (),
        raise_if_cancelled: Callable[[], None] = lambda: None,
    ) -> None:
        """`arguments` are passed to `create_handler` in `qcross.runtime.<handler_module>`."""
        self._stderr_file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - it lives as long as the process.
        self._process, self._channel = start_process(
            interpreter,
            "fork_server",
            [handler_module],
            variables=variables,
            log=self._stderr_file,
            runtime_modules=runtime_modules,
        )
        self._raise_if_cancelled = raise_if_cancelled
        try:
            with suppress(*CHANNEL_ERRORS):  # The reason is reported below.
                self._channel.send((packages, arguments, IMPORT_BEFORE_FORK))
            versions, cpu_seconds = self._wait_until_ready(self._channel)
        except BaseException:
            self.stop()
            raise
        self.versions: dict[str, str] = versions
        """The versions of Python and of the installed `packages`."""
        self.cpu_seconds: float = cpu_seconds

    def fork(self) -> ChildProcess:
        self._stderr_file.truncate(self._stderr_file.seek(0))
        channel, child_end = create_channel()
        try:
            with child_end:
                self._channel.send_descriptor(child_end.fileno())
                pid = self._channel.receive()
            self._wait_until_ready(channel)
        except BaseException:
            channel.close()
            self.stop()
            raise
        return ChildProcess(pid, channel)

    def reap(self, child: ChildProcess, signal_number: signal.Signals | None = None) -> ExitInfo:
        """Wait for a child that is exiting, after sending it `signal_number` if one is given."""
        with child.channel:
            if signal_number:
                with suppress(ProcessLookupError):
                    os.kill(child.pid, signal_number)
            self._channel.send(EXIT_TIMEOUT_SECONDS)
            status, cpu_seconds = self._channel.receive()
        return ExitInfo(status, cpu_seconds, self._read_stderr_tail())

    def stop(self) -> None:
        if not self._stderr_file.closed:
            kill_process_group(self._process)
        self._channel.close()
        self._stderr_file.close()

    def _wait_until_ready(self, channel: Channel) -> Any:
        """Return the first message of the server or of a child. Raises StartError if there is none."""
        with suppress(*CHANNEL_ERRORS):
            if not wait_for_message(channel, START_TIMEOUT_SECONDS, self._raise_if_cancelled):
                raise StartError(f"it did not respond in {START_TIMEOUT_SECONDS} seconds")
            return channel.receive()
        with suppress(subprocess.TimeoutExpired):  # A traceback may be printed after the channel has closed.
            self._process.wait(EXIT_TIMEOUT_SECONDS if channel is self._channel else 0)
        stderr = self._read_stderr_tail().strip()
        if stderr.startswith("Unknown option: -P"):  # That option is new in 3.11.
            raise StartError("SDKs need Python 3.11 or later")
        raise StartError(stderr.rpartition("\n")[2] or "it exited without a message")

    def _read_stderr_tail(self) -> str:
        self._stderr_file.seek(max(0, self._stderr_file.seek(0, os.SEEK_END) - STDERR_TAIL_BYTES))
        return self._stderr_file.readall().decode(errors="replace")
