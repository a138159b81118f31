"""Circuit.to_qasm raises TypeError (control, if, measure, open-control)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (19 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.measure(q0, key="c"),
    cirq.X(q0).controlled_by(q1, control_values=[0]).with_classical_controls("c"),
)

print('expected: Circuit.to_qasm succeeds', flush=True)
try:
    text = circuit.to_qasm(qubit_order=qubits)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
