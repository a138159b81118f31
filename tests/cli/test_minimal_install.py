"""Tests of QCross without its optional dependencies."""

import json
import os

import pytest
from support import run_qcross, run_qcross_json

from qcross.execution.environments.managed import get_cache_directory

CORE_PLATFORMS = ["cirq", "pyquil", "qiskit"]
BELL_QASM = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; creg c[2]; h q[0]; cx q[0],q[1]; measure q -> c;'


@pytest.fixture(name="run_options")
def provide_run_options(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules.update(pytket=None, pennylane=None)")
    # The cache holds PyQuil's managed environment, if there is one, and no other.
    (cache := tmp_path / "cache" / "qcross" / "environments").mkdir(parents=True)
    for directory in get_cache_directory().glob("pyquil-*"):
        (cache / directory.name).symlink_to(directory)
    return {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")},
    }


def test_campaign_defaults_to_installed_platforms(run_options):
    summary = run_qcross_json("campaign", "--config", "smoke", "--cases", 2, "--workers", 1, **run_options)
    assert (list(summary["executions"]), summary["harness_errors"]) == (CORE_PLATFORMS, 0)


def test_campaign_prints_install_command_for_missing_platform(run_options):
    result = run_qcross("campaign", "--platforms", "pennylane", "--offline", "--workers", 1, **run_options)
    assert result.returncode == 2 and "qcross env install pennylane" in result.stderr
    assert not (run_options["cwd"] / "results").exists()


def test_translate_requires_only_source_platform(run_options):
    (run_options["cwd"] / "bell.qasm").write_text(BELL_QASM)
    script = run_qcross_json("translate", "bell.qasm", "--to", "pytket", **run_options)["script"]
    (run_options["cwd"] / "bell.py").write_text(script)
    result = run_qcross("translate", "bell.py", "--to", "qiskit", "--offline", **run_options)
    assert result.returncode == 2 and "pytket" in result.stderr and "Traceback" not in result.stderr


def test_offline_campaign_warns_and_omits_missing_core_platform(run_options):
    (run_options["cwd"] / "sitecustomize.py").write_text(
        "import sys; sys.modules.update(pytket=None, pennylane=None, cirq=None)"
    )
    result = run_qcross(
        "campaign", "--config=smoke", "--cases=1", "--workers=1", "--offline", "--json", **run_options
    )
    assert "qcross env install cirq" in result.stderr and "Continuing without cirq" in result.stderr
    assert list(json.loads(result.stdout)["executions"]) == ["pyquil", "qiskit"]
