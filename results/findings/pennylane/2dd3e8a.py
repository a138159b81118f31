"""Operator.eigvals gives a wrong result (block, empty-body)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0, 1]

def quantum_function():
    qml.prod(qml.SX(wires=1), qml.Identity(wires=[0, 1]))

circuit = qml.tape.make_qscript(quantum_function)()

expected = qml.matrix(circuit, wire_order=wires)

def rewritten(op):
    if not (op.wires and op.has_diagonalizing_gates):
        return [op]
    turns, diagonal = op.diagonalizing_gates(), np.array(op.eigvals(), dtype=complex)
    return [*turns, qml.DiagonalQubitUnitary(diagonal, wires=op.wires), *map(qml.adjoint, turns[::-1])]

circuit = circuit.copy(operations=[new for op in circuit.operations for new in rewritten(op)])

actual = qml.matrix(circuit, wire_order=wires)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)
