"""A child process that runs a transform, isolating the caller from crashes and hangs in native code."""

import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, cast

import psutil

from qcross.errors import BadInput
from qcross.execution.clock import ActiveClock
from qcross.execution.processes import KILL_TIMEOUT_SECONDS, POLL_SECONDS
from qcross.execution.signals import block_stop_signals, discard_stop_signals
from qcross.testing.calls import AbortedCall
from qcross.testing.checker import CheckConfig, TransformChecker
from qcross.testing.watchdog import CallState, TimeoutDetector, describe_exit_status

NATIVE_GRACE_SECONDS = 1.0
"""The delay between the timeout and SIGKILL, which stops native code that the watchdog cannot interrupt."""
IDLE_TIMEOUT_SECONDS = 600.0
"""The timeout for a worker that makes no call, as when importing the transform blocks."""
EXIT_TIMEOUT_SECONDS = 5.0


class WorkerExitError(Exception):
    """The process crashed or was killed during a task. `kind` is "crash" or "hang"."""

    def __init__(self, kind: str, summary: str, *, is_in_call: bool = True) -> None:
        super().__init__(summary)
        self.kind, self.is_in_call = kind, is_in_call


class Worker:
    """Runs one task at a time. The process starts on first use, and again after each exit."""

    def __init__(self, pickled_config: bytes) -> None:
        self._pickled_config = pickled_config
        # A forked child would inherit an SDK's thread pool without its threads, and deadlock.
        self._context = multiprocessing.get_context("spawn")
        self.state: CallState = self._context.RawValue(CallState)
        self._child: tuple[BaseProcess, Connection] | None = None
        self._timeout_seconds = 0.0
        self._is_busy = False

    def submit(self, timeout_seconds: float, task: Callable[..., Any], *arguments: object) -> None:
        """Start `task(checker, *arguments)`, with `timeout_seconds` for each call of the transform."""
        _, connection = self._child = self._child or self._start_process()
        self._timeout_seconds, self._is_busy = timeout_seconds, True
        with suppress(ConnectionError):  # `get_result` reports the exit.
            connection.send((timeout_seconds, task, arguments))

    def get_result(self) -> Any:
        assert self._child
        process, connection = self._child
        try:
            self._wait_for_reply(process, connection)
            result, error = connection.recv()
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            process.join(EXIT_TIMEOUT_SECONDS)
            exit_code, call_number = process.exitcode or 0, self.state.call_number
            self.stop()
            reason = describe_exit_status(exit_code)
            if call_number:
                raise WorkerExitError(
                    *AbortedCall.from_exit(reason), is_in_call=call_number % 2 == 1
                ) from None
            raise BadInput(
                f"A worker process exited ({reason}) before it called the transform. In a script, workers need "
                'the main guard, `if __name__ == "__main__":`.'
            ) from None
        self._is_busy = False
        if error:
            raise error
        return result

    def run[T](self, timeout_seconds: float, task: Callable[..., T], *arguments: object) -> T:
        self.submit(timeout_seconds, task, *arguments)
        return cast(T, self.get_result())

    def stop(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            descendants = _list_descendants(process)
            connection.close()
            if not self._is_busy:  # An orderly exit runs the transform's exit handlers, such as coverage's.
                process.join(EXIT_TIMEOUT_SECONDS)
            process.kill()
            for descendant in descendants:  # Orphaned processes would hold stderr open.
                with suppress(psutil.Error):
                    descendant.kill()
            process.join(KILL_TIMEOUT_SECONDS)

    def _start_process(self) -> tuple[BaseProcess, Connection]:
        self.state.call_number = 0
        connection, child_connection = self._context.Pipe()
        arguments = self._pickled_config, self.state, child_connection
        process = self._context.Process(target=_serve_tasks, args=arguments)
        with child_connection, block_stop_signals():
            process.start()
        return process, connection

    def _wait_for_reply(self, process: BaseProcess, connection: Connection) -> None:
        child = psutil.Process(process.pid)
        detector = TimeoutDetector(self.state, lambda: sum(child.cpu_times()[:2]))
        idle_clock, call_number = ActiveClock(), self.state.call_number
        while not connection.poll(POLL_SECONDS):
            if not process.is_alive() and not connection.poll():  # A forked descendant holds the pipe open.
                raise EOFError
            if detector.has_timed_out(self._timeout_seconds + NATIVE_GRACE_SECONDS):
                self.stop()
                raise WorkerExitError(*AbortedCall.from_timeout(self._timeout_seconds))
            if call_number != self.state.call_number or call_number % 2:
                idle_clock, call_number = ActiveClock(), self.state.call_number
            elif idle_clock.read() > IDLE_TIMEOUT_SECONDS:
                self.stop()
                raise BadInput(f"A worker did not call the transform for {IDLE_TIMEOUT_SECONDS:g} seconds.")


def _list_descendants(process: BaseProcess) -> list[psutil.Process]:
    try:
        return list(psutil.Process(process.pid).children(recursive=True)) if process.is_alive() else []
    except psutil.NoSuchProcess:
        return []


def _load_checker(pickled_config: bytes, state: CallState) -> TransformChecker:
    try:
        config: CheckConfig = pickle.loads(pickled_config)
    except (ImportError, AttributeError) as error:
        raise BadInput(f'Workers cannot import transform ({error}). Pass "FILE.py:FUNCTION".') from None
    return config.create_checker(state)


def _serve_tasks(pickled_config: bytes, state: CallState, connection: Connection) -> None:
    discard_stop_signals()
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, signal.SIG_DFL)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Redirect the transform's stdout away from the report.
    # A program that the transform starts must not inherit the pipes whose closing signals this process's exit.
    for descriptor in {int(path.name) for path in Path("/dev/fd").iterdir()} - {0, 1, 2}:
        with suppress(OSError):  # The directory listing's descriptor is already closed.
            os.set_inheritable(descriptor, False)
    checker = None
    with suppress(EOFError, ConnectionError):
        while True:
            timeout_seconds, task, arguments = connection.recv()
            reply: tuple[Any, Exception | None]
            try:
                checker = checker or _load_checker(pickled_config, state)
                checker.watchdog.timeout_seconds = timeout_seconds
                with checker.watchdog:
                    reply = task(checker, *arguments), None
            except Exception as error:
                reply = None, error
            sys.stdout.flush()
            connection.send(reply)
    if checker:
        checker.close()
