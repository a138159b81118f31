"""Tests of an isolated transform that starts subprocesses."""

import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from qcross import Program
from qcross.testing.checker import CheckConfig
from qcross.testing.comparison import ComparisonOptions
from qcross.testing.workers import Worker, WorkerExitError


def start_subprocess():
    process = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], close_fds=False)
    with open(os.environ["SUBPROCESS_PID_FILE"], "a") as file:  # noqa: PTH123
        print(process.pid, file=file)
    return process


def wait_for_subprocess(program):
    start_subprocess().wait()
    return program


def exit_after_starting_subprocess(program):
    start_subprocess()
    os._exit(3)


@pytest.fixture(name="process_lister")
def provide_process_lister(tmp_path, monkeypatch):
    path = tmp_path / "pids"
    monkeypatch.setenv("SUBPROCESS_PID_FILE", str(path))

    def list_running_processes():
        processes = []
        for pid in path.read_text().split():
            with suppress(psutil.NoSuchProcess):
                if (process := psutil.Process(int(pid))).status() != psutil.STATUS_ZOMBIE:
                    processes.append(process)
        return processes

    yield list_running_processes
    for process in list_running_processes():
        process.kill()


def get_failure_kind(checker):
    return checker.check_program(Program(1, ())).kind


def run_check(function_name, timeout_seconds):
    config = CheckConfig(
        f"{__file__}:{function_name}", "program", ComparisonOptions(), measure=False, timeout=timeout_seconds
    )
    worker = Worker(pickle.dumps(config))
    try:
        return worker.run(timeout_seconds, get_failure_kind)
    except WorkerExitError as error:
        return error.kind
    finally:
        worker.stop()


def test_subprocess_of_a_hung_transform_is_killed(process_lister):
    assert run_check("wait_for_subprocess", 0.5) == "hang"
    end_time = time.monotonic() + 5
    while process_lister() and time.monotonic() < end_time:
        time.sleep(0.05)
    assert not process_lister()


def test_crash_is_detected_while_subprocess_runs(process_lister):
    assert run_check("exit_after_starting_subprocess", 5) == "crash"
