"""Handling of the signals that stop a campaign, in the coordinator and in its child processes."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def handle_stop_signals(handler: Callable[[], None]) -> Iterator[None]:
    """Call `handler` on each stop signal. If SIGHUP is ignored, as under `nohup`, it stays ignored."""
    is_hangup_ignored = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    previous_handlers = {
        signal_number: signal.signal(signal_number, lambda *_: handler())
        for signal_number in STOP_SIGNALS
        if not (signal_number == signal.SIGHUP and is_hangup_ignored)
    }
    try:
        yield
    finally:
        for signal_number, previous_handler in previous_handlers.items():
            signal.signal(signal_number, previous_handler)


@contextmanager
def block_stop_signals() -> Iterator[None]:
    """Block stop signals, so that processes started by `multiprocessing` in this block inherit the mask.

    Otherwise Ctrl-C would print a traceback from each process that is still importing.
    """
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        resource_tracker.ensure_running()  # It would otherwise start later, and unblock the signals.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def discard_stop_signals() -> None:
    """Unblock and discard stop signals, in a process started under `block_stop_signals` that its parent stops."""
    for signal_number in STOP_SIGNALS:
        signal.signal(signal_number, lambda *_: None)  # Not SIG_IGN, which child processes would inherit.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
