"""Tests that a missing or corrupt package is recorded as a skip, and not as a finding."""

import os

import pytest
from support import run_qcross, run_qcross_json

SITE_CUSTOMIZATION = """
import sys

class FailingFinder:
    def find_spec(self, name, path=None, target=None):
        if name == {module!r}:
            raise ModuleNotFoundError(f"No module named {{name!r}}", name=name)

sys.meta_path.insert(0, FailingFinder())
"""


def remove_module(directory, module):
    (directory / "sitecustomize.py").write_text(SITE_CUSTOMIZATION.format(module=module))


def corrupt_module(directory, module):
    (directory / f"{module}.py").write_text("raise OSError('libexample.so: cannot open shared object file')")


def remove_device_plugin(directory, module):
    """Without the distribution, PennyLane finds no entry point for the device and raises DeviceError."""
    remove_module(directory, module)
    metadata = directory / "pennylane_lightning-0.45.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: pennylane_lightning\nVersion: 0.45.0\n")


@pytest.mark.parametrize(
    ("platform", "relation", "break_module", "module", "package"),
    [
        ("cirq", "text-import", remove_module, "ply", "ply"),
        ("cirq", "text-import", corrupt_module, "ply", "ply"),
        ("qiskit", "qasm3-roundtrip", remove_module, "qiskit_qasm3_import", "qiskit-qasm3-import"),
        (
            "pennylane",
            "backend",
            remove_module,
            "pennylane_lightning.lightning_qubit_ops",
            "pennylane-lightning",
        ),
        ("pennylane", "backend", remove_device_plugin, "pennylane_lightning", "pennylane-lightning"),
    ],
)
def test_step_with_a_missing_requirement_is_skipped(
    platform, relation, break_module, module, package, tmp_path
):
    if platform == "pennylane":
        pytest.importorskip("pennylane")
    break_module(tmp_path, module)
    (tmp_path / "preset.toml").write_text(
        f'platforms = ["{platform}"]\nrelations = ["{relation}"]\nsampled_share = 0.0\nadaptive = false\n'
        "max_qubits = 3\ngenerators = { clifford = 1 }"
    )
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
    summary = run_qcross_json("campaign", "--config", "preset.toml", "--cases", 25, "--workers", 1, **options)
    assert any(f"needs {package}, " in reason for reason in summary["skipped"])
    assert f"--reinstall-package {package} " in summary["missing_requirements"][package]
    assert (summary["harness_errors"], summary["suspects"]) == (0, 0)
    for finding in run_qcross_json("findings", **options):
        assert not any(
            name in finding["title"] for name in ("Import", "Module", "Missing", "OSError", "Device")
        )


def test_doctor_and_summary_print_install_command(tmp_path):
    remove_module(tmp_path, "ply")
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
    doctor_result = run_qcross("doctor", **options)
    assert (
        doctor_result.returncode == 1
        and "steps that need ply are skipped. Run: uv pip install" in doctor_result.stdout
    )
    campaign = run_qcross(
        "campaign", "--config=smoke", "--platforms=cirq", "--cases=1", "--workers=1", **options
    )
    assert "Steps that need ply were skipped. To install it: uv pip install" in campaign.stdout
