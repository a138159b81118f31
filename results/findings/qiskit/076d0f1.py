"""AerSimulator.run(parameter_binds) changes only the global phase (gphase, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit_aer import AerSimulator

t10 = Parameter("t10")
values = {"t10": 0.16}
circuit = QuantumCircuit(1)
circuit.global_phase += t10

simulator = AerSimulator(method="unitary")
circuit.save_unitary()
result = simulator.run(circuit, parameter_binds=[{p: [values[p.name]] for p in circuit.parameters}], shots=1).result().data(0)["unitary"]

expected = np.array([
    [0.987227283376+0.159318206614j, 0],
    [0, 0.987227283376+0.159318206614j],
])
actual = np.asarray(result, dtype=complex)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-09)
