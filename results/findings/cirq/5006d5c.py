"""merge_k_qubit_unitaries raises ValueError (block, control, empty-body, qudit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (17 <= stack.tb_lineno < 19 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

[q0] = qubits = cirq.LineQid.for_qid_shape((3,))
block1 = cirq.CircuitOperation(cirq.FrozenCircuit())
circuit = cirq.Circuit(block1.controlled_by(q0, control_values=[2]))

print('expected: merge_k_qubit_unitaries succeeds', flush=True)
try:
    circuit = cirq.merge_k_qubit_unitaries(circuit, k=1)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
