"""commute_controlled produces invalid output (if, measure, option left)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('KeyError') or (28 <= stack.tb_lineno < 32 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from collections import Counter

import numpy as np
import pennylane as qml

wires = [0, 1]

def quantum_function():
    qml.CNOT(wires=[0, 1])
    m0 = qml.measure(0)
    qml.cond(m0, lambda: qml.X(wires=1))()
    return qml.sample([m0])

circuit = qml.tape.make_qscript(quantum_function)()

[circuit], _ = qml.transforms.commute_controlled(circuit, direction="left")

print('expected: sampling the output succeeds', flush=True)
try:
    device = qml.device("default.qubit", seed=1)
    [samples] = qml.execute([circuit.copy(shots=200)], device, mcm_method="deferred")
    result = Counter("".join(str(int(bit)) for bit in shot) for shot in np.reshape(samples, (200, -1)).tolist())
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
