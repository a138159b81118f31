"""qml.simplify changes only the global phase (u2)."""

from math import pi

import numpy as np
import pennylane as qml

wires = [0]

def quantum_function():
    qml.U2(pi / 2, -pi / 2, wires=0)

circuit = qml.tape.make_qscript(quantum_function)()

expected = qml.matrix(circuit, wire_order=wires)

[circuit], _ = qml.simplify(circuit)

actual = qml.matrix(circuit, wire_order=wires)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-03)
