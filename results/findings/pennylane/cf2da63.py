"""default.qubit (one-shot) raises ValueError (measure, trainable)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (27 <= stack.tb_lineno < 31 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from collections import Counter

import numpy as np
import pennylane as qml

wires = [0, 1]

def quantum_function():
    qml.RX(0.5, wires=0)
    m0 = qml.measure(1)
    qml.RX(qml.numpy.array(0.0, requires_grad=True), wires=1)
    m1 = qml.measure(1)
    return qml.sample([m0, m1])

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: default.qubit (one-shot) succeeds', flush=True)
try:
    device = qml.device("default.qubit", seed=311185827)
    [samples] = qml.execute([circuit.copy(shots=7)], device, mcm_method="one-shot")
    result = Counter("".join(str(int(bit)) for bit in shot) for shot in np.reshape(samples, (7, -1)).tolist())
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
