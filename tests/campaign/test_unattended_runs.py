"""Tests of campaigns under closed pipes, signals, suspension, CPU quotas and the macOS fork mode."""

import os
import signal
import subprocess
import time

import psutil
import pytest
from support import count_stored_cases, make_command, wait_until

from qcross.errors import BadInput
from qcross.execution import clock, cores, fork_server
from qcross.execution.sdk_process import SdkProcessPool
from qcross.runtime.protocol import Request
from qcross.store import ResultsStore

SMOKE_ARGUMENTS = "campaign", "--config", "smoke", "--platforms", "pyquil", "--workers", 1


def start_campaign(directory, *options):
    arguments = make_command(*SMOKE_ARGUMENTS, "--out", directory, *options)
    return subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    )


def wait_for_worker(campaign):
    while campaign.poll() is None:
        for child in psutil.Process(campaign.pid).children():
            if "--multiprocessing-fork" in child.cmdline():
                return child
        time.sleep(0.01)
    pytest.fail(campaign.stdout.read())


def get_stop_reason(directory):
    assert (directory / "report.html").exists() and (directory / "junit.xml").exists()
    with ResultsStore.open(directory) as store:
        return store.get_campaign().stop_reason


def test_campaign_continues_after_stdout_closes(tmp_path):
    with start_campaign(tmp_path, "--cases", 3) as campaign:
        campaign.stdout.close()
    assert (campaign.returncode, get_stop_reason(tmp_path)) == (0, "cases")


def test_sighup_stops_campaign_and_writes_reports(tmp_path):
    with start_campaign(tmp_path, "--minutes", 5) as campaign:
        wait_until(lambda: count_stored_cases(tmp_path))
        os.killpg(campaign.pid, signal.SIGHUP)
        output = campaign.stdout.read()
    assert (campaign.returncode, get_stop_reason(tmp_path)) == (0, "interrupted")
    assert "Traceback" not in output and "Warning" not in output


def test_interrupt_during_warm_up_prints_no_traceback(tmp_path):
    with start_campaign(tmp_path / "results") as campaign:
        wait_for_worker(campaign)
        time.sleep(0.2)
        os.killpg(campaign.pid, signal.SIGINT)
        assert "Traceback" not in campaign.stdout.read()
    assert campaign.returncode == 130 and not (tmp_path / "results").exists()


def test_worker_killed_during_warm_up_prints_no_traceback(tmp_path):
    with start_campaign(tmp_path) as campaign:
        wait_for_worker(campaign).kill()
        output = campaign.stdout.read()
    assert "killed during warm-up" in output and "Traceback" not in output


def test_active_clock_excludes_suspension(monkeypatch):
    timestamps = iter([100.0, 100.25, 30_000.0, 30_000.5])
    monkeypatch.setattr(
        clock, "time", type("Time", (), {"monotonic": staticmethod(lambda: next(timestamps))})
    )
    active_clock = clock.ActiveClock(10.0)
    assert [active_clock.read() for _ in range(3)] == [10.25, 13.25, 13.75]


@pytest.mark.parametrize(("quota", "core_count"), [(0.3, 1), (2.6, 3), (64.0, 8), (None, 8)])
def test_worker_count_respects_the_cgroup_quota(monkeypatch, quota, core_count):
    monkeypatch.setattr(cores, "CAN_PIN", False)
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    monkeypatch.setattr(cores.proclimits, "get_cpu_limit", lambda: quota)
    assert cores.count_available_cores() == core_count


def test_macos_mode_forks_before_importing_and_detects_a_deadlock(monkeypatch):
    monkeypatch.setattr(fork_server, "IMPORT_BEFORE_FORK", False)
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    with SdkProcessPool() as sdk_processes:
        request = Request(
            "import os, sys\ntext = os.getppid(), 'pyquil' in sys.modules", "text", reset_namespace=True
        )
        server_pid, has_sdk = sdk_processes["pyquil"].run(request, timeout_seconds=60).value
        assert has_sdk and not any(
            "numpy" in mapping.path for mapping in psutil.Process(server_pid).memory_maps()
        )
        deadlock = Request("import threading\nthreading.Event().wait()", is_cpu_bound=True)
        assert sdk_processes["pyquil"].run(deadlock, timeout_seconds=3600).error.is_timeout


def test_macos_mode_reports_sdk_import_error(monkeypatch, tmp_path):
    monkeypatch.setattr(fork_server, "IMPORT_BEFORE_FORK", False)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (tmp_path / "pyquil.py").write_text("raise OSError('damaged library')")
    with (
        SdkProcessPool() as sdk_processes,
        pytest.raises(BadInput, match=r"PyQuil failed to start .* damaged library"),
    ):
        sdk_processes["pyquil"].run(Request("pass"), timeout_seconds=60)
