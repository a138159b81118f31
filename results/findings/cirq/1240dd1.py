"""controlled_by raises ValueError (x_pow, qudit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (16 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

[q0] = qubits = cirq.LineQid.for_qid_shape((4,))
circuit = cirq.Circuit(cirq.XPowGate(exponent=0.3183098861837907, dimension=4).on(q0))

print('expected: controlled_by succeeds', flush=True)
try:
    control = cirq.NamedQubit(f"control{len(qubits)}")
    circuit = cirq.Circuit(
        op.controlled_by(control) for op in circuit.all_operations()
    )
    qubits = [*qubits, control]
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
