"""Circuit.zip raises TypeError (initialize, measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (20 <= stack.tb_lineno < 22 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import cirq
import numpy as np

q0, q1 = qubits = cirq.LineQubit.range(2)
circuit = cirq.Circuit(
    cirq.StatePreparationChannel(np.array([-0.3008554032050492-0.9057817332740323j, -0.06438876271208173+0.2913752996837997j])).on(q1),
    cirq.measure(q0, key="c"),
)

print('expected: Circuit.zip succeeds', flush=True)
try:
    circuit = cirq.Circuit.zip(*circuit.factorize())
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
