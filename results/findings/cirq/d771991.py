"""defer_measurements raises ValueError (block, if, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (20 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

[q0] = qubits = cirq.LineQubit.range(1)
block1 = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.X(q0).with_classical_controls("c")))
circuit = cirq.Circuit(
    cirq.measure(q0, key="c"),
    block1.with_classical_controls("c"),
)

print('expected: defer_measurements succeeds', flush=True)
try:
    circuit = cirq.defer_measurements(circuit)
    qubits = [*qubits, *sorted(circuit.all_qubits() - set(qubits))]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
