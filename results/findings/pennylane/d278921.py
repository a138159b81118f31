"""qml.simplify changes only the global phase (block, gphase, inverse)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0]

def quantum_function():
    qml.prod(qml.adjoint(qml.GlobalPhase(-1.0)), qml.adjoint(qml.GlobalPhase(-1.0)))

circuit = qml.tape.make_qscript(quantum_function)()

[circuit], _ = qml.simplify(circuit)

actual = qml.matrix(circuit, wire_order=wires)
expected = np.array([
    [-0.416146836547-0.909297426826j, 0],
    [0, -0.416146836547-0.909297426826j],
])
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-03)
