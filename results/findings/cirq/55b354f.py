"""Circuit breaks its promise (cirq_phased_fsim, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('AssertionError') else 2)
sys.excepthook = exit_with_status

import cirq
import sympy

t10 = sympy.Symbol("t10")
values = {"t10": 1.48}
q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(cirq.PhasedFSimGate(1.0, 1.0, 1.0, t10, 1.0).on(q0, q1))

kept = all(
    cirq.parameter_names(gate) or "Symbol(" not in repr(gate)
    for part in [circuit]
    for op in part.all_operations()
    if cirq.is_parameterized(gate := op.without_classical_controls().gate)
)
print('expected: cirq.parameter_names sees the symbols of every gate.')
print("actual:  ", kept)
assert kept
