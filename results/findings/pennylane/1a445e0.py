"""bind_new_parameters gives a wrong result (control, unitary, open-control)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0, 1]

def quantum_function():
    qml.ctrl(qml.QubitUnitary(np.array([
        [0, -0.055996289544379525+0.9984309768618269j],
        [-0.878031170352322+0.4786034516065797j, 0],
    ]), wires=1), [0], control_values=[0])

circuit = qml.tape.make_qscript(quantum_function)()

expected = qml.matrix(circuit, wire_order=wires)

parameters = circuit.get_parameters(trainable_only=False)
indices = range(len(parameters))
others = [value if np.ndim(value) else value / 2 for value in parameters]
circuit = circuit.bind_new_parameters(others, indices).bind_new_parameters(parameters, indices)

actual = qml.matrix(circuit, wire_order=wires)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)
