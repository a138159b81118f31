"""circuit_from_qasm gives a wrong result (cu3)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np
from cirq.contrib.qasm_import._parser import QasmParser

text = """OPENQASM 2.0;
include "qelib1.inc";
qreg q[2];
cu3(-2.0,1.0,1.0) q[1],q[0];"""

parsed = QasmParser().parse(text)
circuit = parsed.circuit
qubits = [cirq.NamedQubit(f"{name}_{i}") for name, size in parsed.qregs.items() for i in range(size)]

actual = circuit.unitary(qubit_order=qubits)
expected = np.array([
    [1, 0, 0, 0],
    [0, 0.540302305868, 0, 0.454648713413+0.708073418274j],
    [0, 0, 1, 0],
    [0, -0.454648713413-0.708073418274j, 0, -0.224845095366+0.491295496434j],
])
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-07)
