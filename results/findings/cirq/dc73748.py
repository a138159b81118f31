"""Circuit.to_qasm produces invalid output (sx)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('QASM3ImporterError') or (19 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
from qiskit import qasm3

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.XPowGate(exponent=-0.5).on(q0))

text = circuit.to_qasm(qubit_order=qubits, version="3.0")

print('expected: qasm3.loads succeeds', flush=True)
try:
    circuit = qasm3.loads(text)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
