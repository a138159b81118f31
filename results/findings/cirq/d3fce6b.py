"""sample raises ValueError (measure, pauli-measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (22 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.measure_single_paulistring(cirq.X(q0) * cirq.X(q1), key="c1"),
    cirq.T(q0),
)

print('expected: sample succeeds', flush=True)
try:
    records = cirq.sample(circuit, repetitions=50, seed=23534000).records
    rows = np.hstack([records[key].reshape(50, -1) for key in sorted(records)])
    digits = np.array(list("0123456789"))[rows.astype(int)]
    result = Counter(map("".join, digits.tolist()))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
