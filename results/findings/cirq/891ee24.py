"""unroll_circuit_op_greedy_frontier changes only the global phase (block, gphase)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

[q0] = qubits = cirq.LineQubit.range(1)
block1 = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.global_phase_operation(np.exp(1j * 1.0))))
circuit = cirq.Circuit(block1)

expected = circuit.unitary(qubit_order=qubits)

circuit = cirq.unroll_circuit_op_greedy_frontier(circuit, tags_to_check=None)

actual = circuit.unitary(qubit_order=qubits)
print("expected:", expected.round(4), "actual:", actual.round(4), sep="\n")
assert np.allclose(actual, expected, rtol=0, atol=1e-08)
