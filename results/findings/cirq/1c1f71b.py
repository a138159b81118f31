"""Circuit.to_qasm raises KeyError (measure, pauli-measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('KeyError') or (16 <= stack.tb_lineno < 18 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.measure_single_paulistring(cirq.Y(q0), key="c1"))

print('expected: Circuit.to_qasm succeeds', flush=True)
try:
    text = circuit.to_qasm(qubit_order=qubits)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
