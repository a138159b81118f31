"""default.clifford gives a wrong result."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [1, 0]

def quantum_function():
    qml.X(wires=0)

circuit = qml.tape.make_qscript(quantum_function)()

circuit = circuit.copy(operations=[*map(qml.Identity, wires), *circuit.operations])
import pennylane as qml
device = qml.device("default.clifford", wires=wires, tableau=False)
measurement = qml.probs(wires=[wires[1], wires[0]])
[result] = qml.execute([circuit.copy(measurements=[measurement])], device)

expected = np.array([0, 0, 1, 0])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-06)
