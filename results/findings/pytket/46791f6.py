"""circuit_from_qasm_str gives a wrong result (qubit-registers, option broadcasts)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import re

import numpy as np
from pytket import Qubit
from pytket.qasm import circuit_from_qasm_str

text = """OPENQASM 2.0;
include "qelib1.inc";
qreg q[2];
qreg q1[1];
cx q1[0], q;
cx q1[0], q[0];
"""

circuit = circuit_from_qasm_str(text)
# pytket sorts qubits by name, so number them in the order of the text.
declared = re.findall(r"\bqreg\s+(\w+)", re.sub("//.*", "", text))
in_order = sorted(circuit.qubits, key=lambda qubit: declared.index(qubit.reg_name))
circuit.rename_units({qubit: Qubit("wire", index) for index, qubit in enumerate(in_order)})

actual = circuit.get_unitary()
expected = np.array([
    [1, 0, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 1, 0, 0, 0, 0],
    [0, 0, 1, 0, 0, 0, 0, 0],
    [0, 1, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 1, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 1],
    [0, 0, 0, 0, 0, 0, 1, 0],
    [0, 0, 0, 0, 0, 1, 0, 0],
])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
worst = np.unravel_index(np.abs(actual - expected).argmax(), expected.shape)
print(f"expected: {expected[worst]:.6f} at {np.array(worst)}\nactual:   {actual[worst]:.6f}")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)
