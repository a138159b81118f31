"""A clock that excludes suspension of the machine or of the process."""

import time

MAX_INTERVAL_SECONDS = 3.0


class ActiveClock:
    """A clock that treats an interval above MAX_INTERVAL_SECONDS between reads as a suspension, and caps it."""

    def __init__(self, initial_seconds: float = 0.0) -> None:
        self._elapsed_seconds, self._last_read_time = initial_seconds, time.monotonic()

    def read(self) -> float:
        now = time.monotonic()
        self._elapsed_seconds += min(now - self._last_read_time, MAX_INTERVAL_SECONDS)
        self._last_read_time = now
        return self._elapsed_seconds
