"""Circuit.concat_ragged produces invalid output (block, empty-body, if, measure, option align)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (28 <= stack.tb_lineno < 34 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from collections import Counter

import cirq
import numpy as np

q0, q1 = qubits = cirq.LineQubit.range(2)
block1 = cirq.CircuitOperation(cirq.FrozenCircuit())
circuit = cirq.Circuit(
    cirq.measure(q0, key="c"),
    cirq.X(q1).with_classical_controls("c"),
    block1,
    strategy=cirq.InsertStrategy.NEW,
)

cut = len(circuit) * 2 // 4
circuit = circuit[:cut].concat_ragged(circuit[cut:], align="right")

print('expected: sampling the output succeeds', flush=True)
try:
    simulator = cirq.Simulator(dtype=np.complex128, seed=1)
    records = simulator.run(circuit, repetitions=200).records
    rows = np.hstack([records[key].reshape(200, -1) for key in sorted(records)])
    digits = np.array(list("0123456789"))[rows.astype(int)]
    result = Counter(map("".join, digits.tolist()))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
