import ast
import json
import os
import signal
import sqlite3
import subprocess
import sys

import pytest
from support import get_interpreter, make_command, run_qcross, run_qcross_json, run_standalone_script

SMOKE_OPTIONS = "--config", "smoke", "--platforms", "qiskit"


def test_campaign_is_deterministic_across_workers_and_resume(tmp_path):
    serial_summary = run_qcross_json("campaign", *SMOKE_OPTIONS, "--cases", 24, "--workers", 1, cwd=tmp_path)
    partial_summary = run_qcross_json("campaign", *SMOKE_OPTIONS, "--cases", 9, "--workers", 2, cwd=tmp_path)
    resumed_summary = run_qcross_json("campaign", "--resume", "--cases", 24, "--workers", 2, cwd=tmp_path)
    assert serial_summary["folder"] != partial_summary["folder"] == resumed_summary["folder"]
    assert partial_summary["case_digest"] != resumed_summary["case_digest"]
    for key in ("cases", "case_digest", "executions", "relations", "skipped", "statistics"):
        assert serial_summary[key] == resumed_summary[key]
    assert (serial_summary["cases"], serial_summary["harness_errors"], serial_summary["stopped_because"]) == (
        24,
        0,
        "cases",
    )
    assert 0 < serial_summary["sdk_cpu_seconds"] < serial_summary["cpu_seconds"]


def test_campaign_locks_directory_and_saves_results_on_interrupt(tmp_path):
    output_directory = tmp_path / "output"
    arguments = make_command(
        "campaign", *SMOKE_OPTIONS, "--hours", 1, "--workers", 1, "--out", output_directory, "--json"
    )
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "cases" in line)
        assert (
            "Another campaign"
            in run_qcross("campaign", "--resume", "--workers", 1, "--out", output_directory).stderr
        )
        assert run_qcross("findings", output_directory).returncode == 0
        process.send_signal(signal.SIGINT)
        summary = json.loads(process.communicate()[0])
    assert (process.returncode, summary["stopped_because"]) == (0, "interrupted")
    assert summary["cases"] > 0
    assert (output_directory / "report.html").exists()

    original_bytes = (output_directory / "results.sqlite").read_bytes()
    assert "already has a campaign" in run_qcross("campaign", "--out", output_directory).stderr
    assert (
        "seed was 0 and would be 5"
        in run_qcross("campaign", "--resume", "--seed", 5, "--out", output_directory).stderr
    )
    assert (output_directory / "results.sqlite").read_bytes() == original_bytes

    with sqlite3.connect(output_directory / "results.sqlite") as database:
        database.execute("PRAGMA user_version = 99")
    assert "format 99" in run_qcross("findings", output_directory).stderr


def test_campaign_uses_explicit_interpreter(tmp_path):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\ntouch "{tmp_path}/used"\nexec "{sys.executable}" "$@"')
    python.chmod(0o755)
    summary = run_qcross_json(
        "campaign", *SMOKE_OPTIONS, "--cases", 2, "--workers", 1, "--python", f"qiskit={python}", cwd=tmp_path
    )
    assert summary["executions"]["qiskit"] > 0
    assert (tmp_path / "used").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("campaign --hours 1 --cases 5", "only one of"),
        ("campaign --minutes nan", "positive number"),
        ("campaign --platforms qiskt", "Did you mean 'qiskit'"),
        ("campaign --python qiskit", "PLATFORM=INTERPRETER"),
        ("campaign --python qiskit=/no/such/python", "no such interpreter"),
        ("campaign --python qiskit=true --platforms qiskit --workers 1", "Qiskit failed to start"),
        ("campaign --config missing.toml", "Cannot read missing.toml"),
        ("campaign --baseline missing.json", "Cannot read the baseline"),
        ("campaign --resume", "no results"),
        ("findings", "no results"),
        ("mark abc done", "Unknown status"),
    ],
)
def test_cli_rejects_bad_input_without_writing_files(tmp_path, arguments, message):
    result = run_qcross(*arguments.split(), cwd=tmp_path)
    assert result.returncode == 2
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_generate_writes_deterministic_standalone_scripts(tmp_path):
    for directory_name, hash_seed in (("first", "1"), ("second", "2")):
        options = "--cases", 2, "--seed", 3, "--out", tmp_path / directory_name
        assert (
            run_qcross("generate", *options, env=os.environ | {"PYTHONHASHSEED": hash_seed}).returncode == 0
        )
    first_scripts, second_scripts = (
        {path.relative_to(tmp_path / name): path.read_text() for path in (tmp_path / name).glob("*/*.py")}
        for name in ("first", "second")
    )
    assert first_scripts == second_scripts
    assert len(first_scripts) >= 12
    for platform in ("qiskit", "cirq", "pyquil"):
        script = tmp_path / "first" / "case-0" / f"{platform}_source.py"
        run = run_standalone_script(script, interpreter=get_interpreter(platform))
        assert sum(ast.literal_eval(run.stdout).values()) == 2048
    assert "not an empty directory" in run_qcross("generate", "--out", tmp_path / "first").stderr


def test_doctor_reports_versions_and_relations():
    report = run_qcross_json("doctor")
    assert not report["problems"]
    assert "qiskit-aer" in report["versions"]["qiskit"]
    routing_support = report["relations"]["coupling-map"]
    assert routing_support == {
        "cirq": True,
        "pennylane": True,
        "pyquil": False,
        "pytket": True,
        "qiskit": True,
    }
