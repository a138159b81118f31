"""IdleMomentsGauge raises TypeError (cirq_mixed_h, option ends)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (21 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.X(q1),
    cirq.MixedUnitaryChannel([(0.25, cirq.unitary(cirq.H)), (1 - 0.25, np.eye(2))]).on(q0),
    cirq.X(q1),
)

print('expected: IdleMomentsGauge succeeds', flush=True)
try:
    circuit = cirq.transformers.gauge_compiling.IdleMomentsGauge(1, "pauli", gauge_beginning=True, gauge_ending=True)(circuit, rng_or_seed=np.random.default_rng(0))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
