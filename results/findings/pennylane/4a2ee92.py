"""default.qubit (one-shot) raises ValueError (control, inverse, measure, open-control, stacked-modifiers, work-wires)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (25 <= stack.tb_lineno < 29 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from collections import Counter

import numpy as np
import pennylane as qml

wires = [0, 1, 2]

def quantum_function():
    m0 = qml.measure(1)
    qml.adjoint(qml.ctrl(qml.X(wires=2), [1], control_values=[0], work_wires=[0], work_wire_type="borrowed"))
    return qml.sample([m0])

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: default.qubit (one-shot) succeeds', flush=True)
try:
    device = qml.device("default.qubit", seed=758927875)
    [samples] = qml.execute([circuit.copy(shots=9)], device, mcm_method="one-shot")
    result = Counter("".join(str(int(bit)) for bit in shot) for shot in np.reshape(samples, (9, -1)).tolist())
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
