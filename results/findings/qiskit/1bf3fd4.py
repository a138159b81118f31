"""AerSimulator.run(parameter_binds) gives a wrong result (symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

from math import pi

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit_aer import AerSimulator

phi = Parameter("phi")
values = {"phi": 5 * pi / 4}
circuit = QuantumCircuit(2)
circuit.cp(phi, 1, 0)

simulator = AerSimulator(method="unitary")
circuit.save_unitary()
result = simulator.run(circuit, parameter_binds=[{p: [values[p.name]] for p in circuit.parameters}], shots=1).result().data(0)["unitary"]

expected = np.array([
    [1, 0, 0, 0],
    [0, 1, 0, 0],
    [0, 0, 1, 0],
    [0, 0, 0, -0.707106781187-0.707106781187j],
])
actual = np.asarray(result, dtype=complex)
actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # ignore the global phase
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)
