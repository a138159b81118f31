"""diagonalize_measurements gives a wrong result."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0]

def quantum_function():
    pass

circuit = qml.tape.make_qscript(quantum_function)()

tape = circuit.copy(measurements=[qml.expval(qml.I(wires[0]) + -0.5 * (qml.I(wires[0])))])
tapes, combine = qml.transforms.diagonalize_measurements(tape)
result = combine(qml.execute(tapes, qml.device("default.qubit")))

expected = np.array(0.5)
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)
