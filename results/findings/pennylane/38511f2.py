"""lightning.qubit (tree-traversal) raises RuntimeError (measure)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (25 <= stack.tb_lineno < 29 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

from math import pi

import pennylane as qml

wires = [0]

def quantum_function():
    qml.RX(pi, wires=0)
    m0 = qml.measure(0)
    qml.RX(1.0, wires=0)
    return qml.sample([m0])

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: lightning.qubit (tree-traversal) succeeds', flush=True)
try:
    device = qml.device("lightning.qubit")
    measurement = qml.expval(qml.X(wires[0]))
    [result] = qml.execute([circuit.copy(measurements=[measurement])], device, mcm_method="tree-traversal")
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
