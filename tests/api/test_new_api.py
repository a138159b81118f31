"""A gate and a pass that a later release adds are fuzzed without a declaration."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from support import run_qcross, run_qcross_json, run_standalone_script

NEW_API_SOURCE = '''
import cirq
import numpy as np


class NewPhaseGate(cirq.Gate):
    def __init__(self, theta: float):
        self.theta = theta

    def _num_qubits_(self):
        return 1

    def _unitary_(self):
        return np.diag([1, np.exp(1j * self.theta)])

    def _decompose_(self, qubits):
        return cirq.rz(self.theta).on(*qubits)

    def __eq__(self, other):
        return type(other) is type(self) and other.theta == self.theta

    def __hash__(self):
        return hash(self.theta)


class NewFaultyGate(NewPhaseGate):
    def _decompose_(self, qubits):
        return cirq.rz(abs(self.theta)).on(*qubits)


@cirq.transformer
def new_faulty_pass(circuit, *, context=None):
    """Simplifies each swap into an equivalent gate."""
    return circuit.map_operations(lambda op: cirq.ISWAP(*op.qubits) if op.gate == cirq.SWAP else op)


@cirq.transformer
def new_correct_pass(circuit, *, context=None):
    """Simplifies each swap into an equivalent gate."""
    return circuit.map_operations(lambda op: cirq.decompose_once(op) if op.gate == cirq.SWAP else op)


@cirq.transformer
def new_noise_pass(circuit, *, context=None):
    """Appends a coherent error."""
    return circuit + cirq.Circuit(cirq.rx(0.1).on_each(circuit.all_qubits()))
'''


def test_new_faulty_gate_and_pass_are_found_in_a_copy_of_an_sdk(tmp_path):
    package_directory = tmp_path / "packages" / "cirq"
    shutil.copytree(
        Path(find_spec("cirq").origin).parent,
        package_directory,
        ignore=shutil.ignore_patterns("*_test.py", "*_test_data"),
    )
    (package_directory / "transformers" / "new_api.py").write_text(NEW_API_SOURCE)
    with (package_directory / "__init__.py").open("a") as file:
        file.write("\nfrom cirq.transformers.new_api import *\n")
    preset_path = tmp_path / "preset.toml"
    preset_path.write_text(
        'platforms = ["cirq"]\napi_share = 1.0\nadaptive = false\napi_entries = ["cirq.[Nn]ew*"]'
    )
    environment, output_directory = (
        os.environ | {"PYTHONPATH": str(package_directory.parent)},
        tmp_path / "results",
    )

    options = "--config", preset_path, "--cases", 900, "--workers", 1, "--out", output_directory
    summary = run_qcross_json("campaign", *options, env=environment)

    assert summary["harness_errors"] == 0
    findings = run_qcross_json("findings", output_directory)
    assert {finding["component"] for finding in findings} == {"NewFaultyGate._decompose_", "new_faulty_pass"}
    suspects = run_qcross_json("findings", output_directory, "--suspects")
    assert [suspect["component"] for suspect in suspects] == ["new_noise_pass"]
    (pass_finding,) = (finding for finding in findings if finding["component"] == "new_faulty_pass")
    assert (
        "circuit = cirq.Circuit(cirq.SWAP(cirq.q(0), cirq.q(1)))\n"
        in Path(pass_finding["reproducer"]).read_text()
    )
    assert run_standalone_script(pass_finding["reproducer"], environment).returncode == 1
    assert "changes the unitary" in run_qcross("show", pass_finding["id"], "--out", output_directory).stdout


def test_entry_pattern_that_matches_nothing_is_bad_input(tmp_path):
    (tmp_path / "preset.toml").write_text(
        'platforms = ["cirq"]\napi_share = 1.0\napi_entries = ["cirq.Missing"]'
    )
    result = run_qcross("campaign", "--config", "preset.toml", "--cases", 1, "--workers", 1, cwd=tmp_path)
    assert result.returncode == 2
    assert "api_entries = ['cirq.Missing'] matches nothing" in result.stderr
