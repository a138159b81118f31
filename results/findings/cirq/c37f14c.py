"""insertion_sort_transformer raises TypeError (measure, tagged)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (19 <= stack.tb_lineno < 21 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.X(q1),
    cirq.measure(q0, q1, key="c1").with_tags("note"),
)

print('expected: insertion_sort_transformer succeeds', flush=True)
try:
    circuit = cirq.transformers.insertion_sort_transformer(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
