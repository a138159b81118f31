"""Tests of the capture of scripts that execute several circuits."""

import pytest

from qcross.cases import plugins
from qcross.errors import BadInput
from qcross.translation.files import ReadOptions, read_source
from qcross.translation.translator import translate_runs

CIRQ_SOURCE = """
import cirq, sympy
q = cirq.LineQubit(0)
circuit = cirq.Circuit(cirq.rx(sympy.Symbol("a"))(q), cirq.measure(q))
simulator = cirq.Simulator()
def run_at(value):
    return simulator.run(circuit, {"a": value})
"""
PENNYLANE_SOURCE = """
import pennylane as qml
@qml.qnode(qml.device("default.qubit"))
def circuit(a):
    qml.RX(a, 0)
    return qml.probs(wires=[0])
"""


def read_script(directory, code):
    path = directory / "script.py"
    path.write_bytes(code.replace("\n", "\r\n").encode("utf-8-sig"))
    return read_source(path, ReadOptions())


@pytest.mark.parametrize(
    "code",
    [
        CIRQ_SOURCE + "simulator.run(circuit, {'a': 1})\nfor a in (2, 3):\n    run_at(a)\ninput()",
        CIRQ_SOURCE + "def main():\n    run_at(1)\n    print(run_at(2), run_at(3))\n    input()\nmain()",
        PENNYLANE_SOURCE + "for a in (1.0, 2.0):\n    circuit(a)\nprint(circuit(3.0))\ninput()",
    ],
    ids=["statements", "functions", "qnode"],
)
def test_capture_records_all_runs_then_stops(tmp_path, code):
    source = read_script(tmp_path, code)
    translation = translate_runs(source, plugins.load_platforms()["qiskit"], {})
    assert [list(values.values()) for values in translation.value_sets] == [[1], [2], [3]]


def test_translate_runs_rejects_failure_between_runs(tmp_path):
    source = read_script(tmp_path, CIRQ_SOURCE + "run_at(1)\ninput()\nrun_at(2)")
    with pytest.raises(BadInput, match="did not finish"):
        translate_runs(source, plugins.load_platforms()["qiskit"], {})
