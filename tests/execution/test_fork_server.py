"""Tests of the SDK process protocol, and of process replacement by the fork server."""

import multiprocessing
import os
import signal
from concurrent.futures import BrokenExecutor, wait

import psutil
import pytest

from qcross.campaign import pool
from qcross.cases.policy import Policy
from qcross.cases.preset import load_preset
from qcross.errors import BadInput
from qcross.execution import processes, sdk_process
from qcross.execution.sdk_process import SdkProcessPool
from qcross.records.batches import Batch, CampaignSettings
from qcross.runtime.protocol import Request

SEGFAULT_SOURCE = "import ctypes\nctypes.string_at(0)"


@pytest.fixture(scope="module", name="process")
def provide_process():
    with SdkProcessPool() as sdk_processes:
        yield sdk_processes["pyquil"]


def run_code(process, code, output_variable="", is_fresh=True):
    return process.run(Request(code, output_variable, reset_namespace=is_fresh), timeout_seconds=60)


def get_process_ids(process):
    """Return the ids of the SDK process and of its fork server."""
    return run_code(process, "import os\ntext = (os.getpid(), os.getppid())", "text").value


def test_crashed_process_is_replaced_from_same_fork_server(process):
    pid, server_pid = get_process_ids(process)
    assert (
        run_code(process, f"import pyquil\npyquil.marker = True\n{SEGFAULT_SOURCE}").error.type == "SIGSEGV"
    )
    new_pid, new_server_pid = get_process_ids(process)
    assert new_pid != pid and new_server_pid == server_pid
    assert run_code(process, "import pyquil\ntext = hasattr(pyquil, 'marker')", "text").value is False


def test_exit_does_not_report_frames_of_earlier_crash(process):
    assert run_code(process, SEGFAULT_SOURCE).error.frames
    error = run_code(process, "import os\nos._exit(7)").error
    assert (error.type, error.frames) == ("exit status 7", ())


def test_error_frames_have_relative_file_and_line(process):
    frame = run_code(process, "from pyquil import Program\nProgram().inst(1.5)").error.frames[-1]
    assert (frame.function, frame.file) == ("Program.inst", "pyquil/quil.py")
    code = f"import linecache, pyquil.quil\ntext = linecache.getline(pyquil.quil.__file__, {frame.line})"
    assert "raise" in run_code(process, code, "text").value


def test_batch_ends_with_reply_of_crashing_request(process):
    requests = [
        Request(code, "text", reset_namespace=True) for code in ("text = 'a'", SEGFAULT_SOURCE, "text = 'c'")
    ]
    replies = process.run_batch(requests, timeout_seconds=60)
    assert [reply.error.type if reply.error else reply.value for reply in replies] == ["a", "SIGSEGV"]


def test_equal_circuit_is_reported_as_unchanged(process):
    assert run_code(process, "from pyquil import Program\ncircuit = Program('H 0')", "circuit").value
    assert run_code(process, "circuit = circuit.copy()", "circuit", is_fresh=False).is_unchanged
    reply = run_code(process, "circuit += 'X 0'", "circuit", is_fresh=False)
    assert not reply.is_unchanged and len(reply.value["operations"]) == 2


def test_rebuilding_is_not_counted_as_sdk_time(process):
    source = "from pyquil import Program\ncircuit = Program()\nsum(range(10**7))"
    reply = process.run(Request("pass", build_source=source), timeout_seconds=60)
    assert reply.sdk_seconds < reply.cpu_seconds / 10


def test_killed_fork_server_is_replaced(process):
    _, server_pid = get_process_ids(process)
    os.kill(server_pid, signal.SIGKILL)
    assert run_code(process, "import os\nos._exit(1)").error
    assert get_process_ids(process)[1] != server_pid


def test_memory_growth_restarts_process_at_next_fresh_request(process):
    pid, _ = get_process_ids(process)
    byte_count = 2 * sdk_process.MAX_MEMORY_GROWTH_BYTES
    run_code(process, f"array = np.ones({byte_count}, np.uint8)")
    assert run_code(process, "text = len(array)", "text", is_fresh=False).value == byte_count
    assert get_process_ids(process)[0] != pid


def test_deeply_nested_reply_is_harness_error(process):
    reply = run_code(process, "text = []\nfor _ in range(50_000): text = [text]", "text")
    assert reply.harness_error.type == "RecursionError" and not reply.error


def test_stop_terminates_both_processes(process):
    pids = get_process_ids(process)
    process.stop()
    assert not any(map(psutil.pid_exists, pids))


def test_suspended_fork_server_times_out_and_is_replaced(monkeypatch):
    monkeypatch.setattr(processes, "TRANSFER_TIMEOUT_SECONDS", 2)
    with SdkProcessPool() as sdk_processes:
        _, server_pid = get_process_ids(sdk_processes["pyquil"])
        os.kill(server_pid, signal.SIGSTOP)
        assert run_code(sdk_processes["pyquil"], "import os\nos._exit(1)").error
        assert get_process_ids(sdk_processes["pyquil"])[1] != server_pid
    assert not psutil.pid_exists(server_pid)


def test_unresponsive_interpreter_times_out(monkeypatch, tmp_path):
    monkeypatch.setattr("qcross.execution.fork_server.START_TIMEOUT_SECONDS", 1)
    interpreter = tmp_path / "python"
    interpreter.write_text("#!/bin/sh\nexec sleep 600\n")
    interpreter.chmod(0o755)
    with (
        SdkProcessPool({"cirq": str(interpreter)}) as sdk_processes,
        pytest.raises(BadInput, match="did not respond in 1 sec"),
    ):
        get_process_ids(sdk_processes["cirq"])


def test_reply_converts_or_rejects_library_types(process):
    reply = run_code(process, "text = [np.float64(0.5), np.str_('a'), 1j]", "text")
    assert [(type(value), value) for value in reply.value] == [(float, 0.5), (str, "a"), (complex, 1j)]
    reply = run_code(process, "text = np.zeros(2)", "text")
    assert "not ndarray" in reply.harness_error.message


def test_unresponsive_worker_is_killed(monkeypatch):
    monkeypatch.setattr(pool, "STOP_TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    preset = load_preset("smoke").model_copy(update={"platforms": ["pyquil"]})
    other_processes = multiprocessing.active_children()
    with pool.LocalPool(CampaignSettings(preset, seed=0), worker_count=1) as workers:
        workers.warm_up()
        (worker,) = (child for child in multiprocessing.active_children() if child not in other_processes)
        os.kill(worker.pid, signal.SIGSTOP)
        future = workers.submit(
            "0", Batch(range(1), Policy(), (), remaining_seconds=0, report_interval_seconds=1)
        )
        for _ in range(300):
            if wait([future], timeout=0.1).done:
                break
            workers.list_workers()
        assert isinstance(future.exception(timeout=0), BrokenExecutor)
