"""decompose raises ValueError (control, x_pow, qudit)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (16 <= stack.tb_lineno < 18 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

q0, q1 = qubits = cirq.LineQid.for_qid_shape((3, 3))
circuit = cirq.Circuit(cirq.XPowGate(exponent=0.3183098861837907, global_shift=1000, dimension=3).on(q1).controlled_by(q0))

print('expected: decompose succeeds', flush=True)
try:
    circuit = cirq.Circuit(cirq.decompose(circuit))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
