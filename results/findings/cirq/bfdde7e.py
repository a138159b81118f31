"""with_key_path_prefix raises TypeError (measure, tagged)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (16 <= stack.tb_lineno < 18 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq

[q0] = qubits = cirq.LineQubit.range(1)
circuit = cirq.Circuit(cirq.measure(q0, key="c1").with_tags("note"))

print('expected: with_key_path_prefix succeeds', flush=True)
try:
    circuit = cirq.with_key_path_prefix(circuit, ("outer",))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
