"""Tests that process kills, a full disk and cluster execution do not change a campaign's results."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from random import Random

import psutil
import pytest
from support import count_stored_cases, make_fault_environment, run_qcross, run_qcross_json, wait_until

pytestmark = pytest.mark.xdist_group("fault_tolerance")

KILL_COUNT = 20
CASE_COUNT = 80
PRESET = """
platforms = ["qiskit"]
relations = ["qubit-order", "partition", "text-roundtrip", "serialization"]
sampled_share = 1.0
adaptive = false
deadline_seconds = 60
max_qubits = 4
shots = 256
generators = { morphq = 1 }
"""
FAULT_VARIABLES = make_fault_environment("qpy_drops_iswap", "writer_emits_cry_for_crx")
LAUNCHER_SOURCE = """
import runpy
from qcross.campaign import coordinator
coordinator.REPORT_INTERVAL_SECONDS = 0
runpy.run_module("qcross", run_name="__main__")
"""
"""Runs QCross with up to ten commits per second, so that short runs make progress and kills overlap commits."""


def get_results(directory, summary):
    finding_ids = {finding["id"] for finding in run_qcross_json("findings", directory)}
    keys = "cases", "case_digest", "executions", "relations", "harness_errors"
    return {key: summary[key] for key in keys} | {"findings": finding_ids}


@pytest.fixture(scope="module", name="campaign_options")
def provide_campaign_options(tmp_path_factory):
    """The options of a deterministic campaign that reaches both injected faults."""
    path = tmp_path_factory.mktemp("preset") / "small.toml"
    path.write_text(PRESET)
    return "--config", path, "--cases", CASE_COUNT


@pytest.fixture(scope="module", name="expected_results")
def provide_expected_results(tmp_path_factory, campaign_options):
    directory = tmp_path_factory.mktemp("expected")
    options = *campaign_options, "--workers", 1, "--out", directory
    results = get_results(directory, run_qcross_json("campaign", *options, env=FAULT_VARIABLES))
    assert len(results["findings"]) >= 2
    return results


@contextmanager
def start_python(*arguments, env=FAULT_VARIABLES, **popen_options):
    command = [sys.executable, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=env, **pipes, **popen_options) as process:
        try:
            yield process
        finally:
            process.kill()


def start_campaign(*arguments, **popen_options):
    return start_python("-c", LAUNCHER_SOURCE, "campaign", *arguments, "--json", **popen_options)


def start_dask(*arguments, env):
    loopback_options = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    return start_python("-m", "dask", *arguments, *loopback_options, env=env)


def wait_for_line(process, text):
    return next(line for line in process.stderr if text in line)


def wait_for_progress(campaign, directory):
    case_count = count_stored_cases(directory)
    wait_until(lambda: count_stored_cases(directory) > case_count or campaign.poll() is not None)


def list_descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def is_confirming_failure(campaign):
    with suppress(psutil.NoSuchProcess):
        return any("scripts" in process.cmdline() for process in list_descendants(campaign))
    return False


def kill_campaign(campaign):
    """Send SIGKILL to the coordinator only, and check that all its descendants exit."""
    descendants = list_descendants(campaign)
    campaign.kill()
    wait_until(lambda: not any(map(is_running, descendants)), timeout_seconds=60)


def test_resume_after_twenty_kills_gives_same_results(tmp_path, campaign_options, expected_results):
    """The first kill is during triage. The others are at random times, during start-up or between cases."""
    rng, kill_count = Random(1), 0
    for index in count():
        directory, summary = tmp_path / str(index), None
        while summary is None:
            resume_options = ["--resume"] if (directory / "results.sqlite").exists() else []
            options = (
                *campaign_options,
                *resume_options,
                "--workers",
                rng.choice((1, 1, 2)),
                "--out",
                directory,
            )
            with start_campaign(*options) as campaign:
                if kill_count >= KILL_COUNT:
                    campaign.wait()
                elif kill_count == 0:
                    wait_until(lambda: is_confirming_failure(campaign))
                elif rng.random() < 0.3:
                    time.sleep(rng.uniform(0, 3))
                else:
                    wait_for_progress(campaign, directory)
                    time.sleep(rng.uniform(0, 0.1))
                if campaign.poll() is None:
                    kill_campaign(campaign)
                    kill_count += 1
                else:
                    assert campaign.returncode == 0, campaign.stderr.read()
                    summary = json.loads(campaign.stdout.read())
        assert get_results(directory, summary) == expected_results
        if kill_count >= KILL_COUNT:
            break


def test_killed_worker_is_replaced(tmp_path, campaign_options, expected_results):
    with start_campaign(*campaign_options, "--workers", 1, "--out", tmp_path) as campaign:
        wait_for_progress(campaign, tmp_path)
        next(child for child in psutil.Process(campaign.pid).children() if child.children()).kill()
        assert get_results(tmp_path, json.loads(campaign.communicate()[0])) == expected_results


def test_sigterm_interrupts_hanging_call(tmp_path):
    (tmp_path / "preset.toml").write_text(
        'platforms = ["cirq"]\nrelations = ["optimization"]\ndeadline_seconds = 3600\nsampled_share = 0\n'
        "adaptive = false\nmax_qubits = 3\ngenerators = { reversible = 1 }"
    )
    options = "--config", "preset.toml", "--hours", 1, "--workers", 1
    with start_campaign(*options, cwd=tmp_path, env=make_fault_environment("transformer_spins")) as campaign:
        wait_until((tmp_path / "spinning").exists)
        descendants = list_descendants(campaign)
        campaign.send_signal(signal.SIGTERM)
        assert json.loads(campaign.communicate(timeout=120)[0])["stopped_because"] == "interrupted"
    wait_until(lambda: not any(map(is_running, descendants)), timeout_seconds=60)


def test_full_disk_stops_campaign_and_keeps_results(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    options = "--config", "smoke", "--platforms", "qiskit", "--workers", 1, "--out", tmp_path
    with start_campaign(*options, "--hours", 1, preexec_fn=limit_file_size) as campaign:
        stderr = campaign.communicate()[1]
    assert campaign.returncode == 2
    assert "intact" in stderr and "Traceback" not in stderr
    case_count = count_stored_cases(tmp_path)
    assert case_count > 0
    summary = run_qcross_json("campaign", *options, "--resume", "--cases", case_count + 3)
    assert summary["cases"] == case_count + 3


def configure_tls(directory):
    """Run the TLS setup from docs/operations.md, and return the variables that select its configuration."""
    page = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
    subprocess.run(re.search(r"^\(umask.*", page, re.MULTILINE)[0], shell=True, cwd=directory, check=True)
    configuration = re.search(r"^distributed:.*?(?=```)", page, re.MULTILINE | re.DOTALL)[0]
    (directory / "dask.yaml").write_text(configuration.replace("/home/USER", str(directory)))
    return {"DASK_CONFIG": str(directory / "dask.yaml")}


def test_cluster_with_lost_and_rejected_workers_gives_same_results(
    tmp_path, campaign_options, expected_results
):
    variables, directory = FAULT_VARIABLES | configure_tls(tmp_path), tmp_path / "results"
    (metadata_directory := tmp_path / "packages" / "qiskit_aer-99.dist-info").mkdir(parents=True)
    (metadata_directory / "METADATA").write_text("Name: qiskit-aer\nVersion: 99\n")
    python_path = f"{metadata_directory.parent}{os.pathsep}{variables['PYTHONPATH']}"
    worker_variables = {
        "upgraded": variables | {"PYTHONPATH": python_path},
        "killed": variables,
        "healthy": variables,
    }
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            start_dask("scheduler", "--port", 0, "--protocol", "tls", env=variables)
        )
        address = wait_for_line(scheduler, "Scheduler at").split()[-1]
        workers = {
            name: stack.enter_context(
                start_dask("worker", address, "--name", name, "--no-nanny", "--nthreads", 1, env=env)
            )
            for name, env in worker_variables.items()
        }
        for worker in workers.values():
            wait_for_line(worker, "Registered to")
        campaign = stack.enter_context(
            start_campaign(*campaign_options, "--scheduler", address, "--out", directory, env=variables)
        )
        rejection = wait_for_line(campaign, "rejected")
        wait_for_progress(campaign, directory)
        workers["killed"].kill()
        stderr, summary = campaign.stderr.read(), json.loads(campaign.stdout.read())
    assert "Worker upgraded is rejected: it has qiskit-aer 99 (expected" in rejection
    assert "disconnected" in stderr
    assert get_results(directory, summary) == expected_results


def test_invalid_scheduler_address_is_reported(tmp_path):
    result = run_qcross("campaign", "--scheduler", "nonsense://", cwd=tmp_path)
    assert (result.returncode, "Cannot connect to a Dask scheduler" in result.stderr) == (2, True)
