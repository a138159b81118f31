"""Tests of SDK processes on the oldest and the newest supported Python version."""

import os
import subprocess
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from support import run_qcross, run_qcross_json, skip_bytecode_compilation

from qcross.cases import plugins
from qcross.execution.environments.managed import install_environment
from qcross.execution.environments.uv import find_python

REPOSITORY_ROOT = Path(__file__).parents[2]
CASE_COUNT = 20
"""The case count at which the fixed seed triggers a real bug in each SDK."""


def require_python(version):
    if not (interpreter := find_python([version])):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Python {version} is not installed.")
    return interpreter


def test_code_for_sdk_interpreters_compiles_on_the_oldest_python():
    patterns = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text())["tool"]["ruff"][
        "per-file-target-version"
    ]
    paths = [list(REPOSITORY_ROOT.glob(pattern)) for pattern in patterns]
    assert all(paths)
    script = "import sys\nfor path in sys.argv[1:]: compile(open(path, 'rb').read(), path, 'exec')"
    subprocess.run(
        [require_python("3.11"), "-c", script, *(path for group in paths for path in group)], check=True
    )


@pytest.mark.parametrize(("name", "version"), [("pyquil", "3.11"), ("cirq", "3.15")])
def test_campaign_replay_and_translate_run_in_another_python(name, version, tmp_path):
    require_python(version)
    environment = replace(plugins.load_platforms()[name].environment, python_versions=(version,))
    with skip_bytecode_compilation():
        interpreter = install_environment(environment)
    python = "--python", f"{name}={interpreter}"
    (tmp_path / "preset.toml").write_text(
        f'platforms = ["{name}"]\nrelations = ["text-import"]\nadaptive = false\nmax_qubits = 3\nsampled_share = 0.0'
    )
    summary = run_qcross_json(
        "campaign", "--config", "preset.toml", *python, "--cases", CASE_COUNT, "--workers", 1, cwd=tmp_path
    )
    assert summary["versions"]["python"].startswith(f"{version}.")
    assert (summary["cases"], summary["harness_errors"]) == (CASE_COUNT, 0)

    finding_id = run_qcross_json("findings", cwd=tmp_path)[0]["id"]
    replay = run_qcross("replay", finding_id, cwd=tmp_path)
    assert "still failing" in replay.stdout and f"Replaying {name} in {interpreter}\n" in replay.stderr

    (tmp_path / "x.qasm").write_text('OPENQASM 2.0; include "qelib1.inc"; qreg q[1]; x q[0];')
    (tmp_path / "x.py").write_text(
        run_qcross_json("translate", "x.qasm", "--to", name, cwd=tmp_path)["script"]
    )
    script = run_qcross_json("translate", "x.py", "--to", "qiskit", *python, cwd=tmp_path)["script"]
    assert "circuit.x(0)" in script
