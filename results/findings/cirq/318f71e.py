"""ClassicalStateSimulator.run lacks a feature (measure, option split)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('NotImplementedError') or (22 <= stack.tb_lineno < 28 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.CNOT(q0, q1),
    cirq.measure(q0, key="c"),
)

print('expected: ClassicalStateSimulator.run succeeds', flush=True)
try:
    simulator = cirq.ClassicalStateSimulator(split_untangled_states=True)
    records = simulator.run(circuit, repetitions=26).records
    rows = np.hstack([records[key].reshape(26, -1) for key in sorted(records)])
    digits = np.array(list("0123456789"))[rows.astype(int)]
    result = Counter(map("".join, digits.tolist()))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
