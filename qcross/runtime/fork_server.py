"""A fork server: it imports an SDK once and never calls it, so that children start without import overhead.

It has one child at a time. The parent sends a socket for the child and receives the child's process id, and the
child sends None when it is ready. When the child is exiting, the parent sends a timeout and receives the exit status.
"""

import contextlib
import gc
import importlib
import importlib.metadata
import os
import platform
import resource
import signal
import sys
import traceback
from collections.abc import Callable
from functools import cache
from typing import NoReturn

from qcross.runtime.channel import Channel

Handler = Callable[[Channel], int]
"""Serves one child's requests, and returns its exit status."""


def get_cpu_seconds() -> float:
    # Not time.process_time, which on Linux advances only at scheduler ticks while a CPU timer is set.
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def get_versions(packages: list[str]) -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in packages:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[package] = importlib.metadata.version(package)
    return versions


def run_child(get_handler: Callable[[], Handler], channel: Channel) -> NoReturn:
    status = 1
    try:
        handler = get_handler()
        channel.send(None)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed()  # Otherwise every child would generate the same numbers.
        status = handler(channel)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def reap_child(pid: int, timeout_seconds: float) -> tuple[int, float]:
    """Return the child's exit status and CPU seconds. It is killed if it does not exit within `timeout_seconds`."""
    previous_handler = signal.signal(signal.SIGALRM, lambda *_: os.kill(pid, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, timeout_seconds)
    _, status, usage = os.wait4(pid, 0)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous_handler)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime


def main(descriptor: str, handler_module: str) -> None:
    """`handler_module` names the module of this package whose `create_handler` imports the SDK."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.set_threshold(50_000)  # Importing an SDK creates many objects and little garbage.
    parent = Channel.open_to_parent(int(descriptor))
    packages, arguments, import_before_fork = parent.receive()

    @cache
    def get_handler() -> Handler:
        module = importlib.import_module(f".{handler_module}", __package__)
        handler: Handler = module.create_handler(**arguments)
        return handler

    if import_before_fork:
        get_handler()
    sys.stdout.flush()
    gc.freeze()  # The collector would otherwise traverse the whole SDK repeatedly.
    with contextlib.suppress(EOFError, ConnectionError):
        parent.send((get_versions(packages), get_cpu_seconds()))
        while True:
            with Channel.open_to_parent(parent.receive_descriptor()) as child_channel:
                if (pid := os.fork()) == 0:
                    parent.close()
                    run_child(get_handler, child_channel)
            parent.send(pid)
            parent.send(reap_child(pid, parent.receive()))
    # The parent has exited. This process is the leader of a process group, which holds any child that is still running.
    os.killpg(os.getpid(), signal.SIGKILL)
