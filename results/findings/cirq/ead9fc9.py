"""merge_single_qubit_gates_to_phxz_symbolized raises ValueError (if, measure, symbol)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (22 <= stack.tb_lineno < 26 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import sympy

t2 = sympy.Symbol("t2")
values = {"t2": 0.62}
[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(
    cirq.measure(q0, key="c"),
    cirq.rx(t2).on(q0).with_classical_controls("c"),
)

print('expected: merge_single_qubit_gates_to_phxz_symbolized succeeds', flush=True)
try:
    sweep = cirq.Zip(*(cirq.Points(name, [value]) for name, value in values.items()))
    circuit, sweep = cirq.merge_single_qubit_gates_to_phxz_symbolized(circuit, sweep=sweep)
    circuit = cirq.resolve_parameters(cirq.resolve_parameters(circuit, next(iter(sweep), {})), values)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
