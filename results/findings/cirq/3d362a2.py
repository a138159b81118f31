"""drop_diagonal_before_measurement raises ValueError (z_pow, measure, qudit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (19 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

[q0] = qubits = cirq.LineQid.for_qid_shape((3,))
circuit = cirq.Circuit(
    cirq.measure(q0, key="c1"),
    cirq.ZPowGate(exponent=0.3183098861837907, global_shift=0.5, dimension=3).on(q0),
)

print('expected: drop_diagonal_before_measurement succeeds', flush=True)
try:
    circuit = cirq.drop_diagonal_before_measurement(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
