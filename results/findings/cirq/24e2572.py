"""final_density_matrix raises ValueError (if, measure, rewritten-bit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (21 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(
    cirq.measure(q0, key="c"),
    cirq.X(q0).with_classical_controls("c"),
    cirq.measure(q0, key="c"),
)

print('expected: final_density_matrix succeeds', flush=True)
try:
    result = cirq.final_density_matrix(circuit, qubit_order=qubits, dtype=np.complex128)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
