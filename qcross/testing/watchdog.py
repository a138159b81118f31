import ctypes
import signal
import threading
import time
from collections.abc import Callable
from typing import Any, Self

from qcross.execution.clock import ActiveClock

OUTCOMES = ("changed", "unchanged", "declined", "skipped", "failed")
POLL_SECONDS = 0.05
MIN_CPU_UTILIZATION = 0.05
"""A call below this CPU utilization counts as blocked, rather than slowed by system load."""


class CallTimeoutError(BaseException):
    """Derives from BaseException, so that `except Exception` in a transform does not catch it."""


def describe_exit_status(status: int) -> str:
    return signal.Signals(-status).name if status < 0 else f"exit status {status}"


class CallState(ctypes.Structure):
    """The call counters of a process that runs a transform, optionally in memory shared with its parent."""

    # `call_number` is odd during a call.
    _fields_ = tuple((name, ctypes.c_int64) for name in ("call_number", *OUTCOMES))


class TimeoutDetector:
    """Polls a CallState. A call times out on CPU time, or on wall time if it is blocked."""

    def __init__(self, state: CallState, get_cpu_seconds: Callable[[], float]) -> None:
        self._state, self._get_cpu_seconds, self._clock = state, get_cpu_seconds, ActiveClock()
        self._call_number, self._start_time, self._start_cpu_seconds = 0, 0.0, 0.0

    def has_timed_out(self, timeout_seconds: float) -> bool:
        call_number, now, cpu_seconds = self._state.call_number, self._clock.read(), self._get_cpu_seconds()
        if call_number != self._call_number or call_number % 2 == 0:
            self._call_number, self._start_time, self._start_cpu_seconds = call_number, now, cpu_seconds
            return False
        wall_seconds, cpu_delta = now - self._start_time, cpu_seconds - self._start_cpu_seconds
        is_blocked = wall_seconds > timeout_seconds and cpu_delta < MIN_CPU_UTILIZATION * wall_seconds
        return is_blocked or cpu_delta > timeout_seconds


class Watchdog:
    """Times out calls in the main thread only. It uses SIGVTALRM, because pytest-timeout uses SIGALRM."""

    def __init__(self, timeout_seconds: float, state: CallState | None = None) -> None:
        self.timeout_seconds, self.state = timeout_seconds, state or CallState()
        self._expired_call_number = -1
        self._stop_event = threading.Event()
        self._thread: threading.Thread | None = None
        self._previous_handler: Any = None

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._previous_handler = signal.signal(signal.SIGVTALRM, self._raise_if_expired)
            self._stop_event.clear()
            self._thread = threading.Thread(
                target=self._poll_state, args=[threading.get_ident()], daemon=True
            )
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._thread:
            self._stop_event.set()
            self._thread.join()
            self._thread = None
            signal.signal(signal.SIGVTALRM, self._previous_handler)

    def run_call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        state = self.state
        call_number = state.call_number = state.call_number + 1
        try:
            return function(argument)
        finally:
            state.call_number = call_number + 1

    def _poll_state(self, thread_id: int) -> None:
        detector = TimeoutDetector(self.state, time.process_time)
        while not self._stop_event.wait(POLL_SECONDS):
            call_number = self.state.call_number
            if detector.has_timed_out(self.timeout_seconds):
                self._expired_call_number = call_number
                signal.pthread_kill(thread_id, signal.SIGVTALRM)

    def _raise_if_expired(self, *_: object) -> None:
        if self.state.call_number == self._expired_call_number:
            raise CallTimeoutError
