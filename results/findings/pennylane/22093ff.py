"""default.mixed raises MatrixUndefinedError (prepare)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('MatrixUndefinedError') or (22 <= stack.tb_lineno < 26 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0, 1]

def quantum_function():
    qml.StatePrep(np.array([-0.010785695130012263+0.1434495829556527j, 0.015227156119238333-0.9894816924263591j]), wires=0)
    qml.StatePrep(np.array([-0.1373162229767637-0.8685603768360033j, -0.4340022684859084+0.19593151264403896j]), wires=1)

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: default.mixed succeeds', flush=True)
try:
    device = qml.device("default.mixed")
    measurement = qml.purity(wires=[wires[1], wires[0]])
    [result] = qml.execute([circuit.copy(measurements=[measurement])], device)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
