"""qml.is_commuting raises KeyError (rv)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('KeyError') or (25 <= stack.tb_lineno < 31 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import numpy as np
import pennylane as qml

wires = [0]

def quantum_function():
    qml.X(wires=0)
    qml.QubitUnitary(np.array([
        [0.647859344852457-0.4398023303285789j, -0.4398023303285789-0.4398023303285789j],
        [0.4398023303285789-0.4398023303285789j, 0.647859344852457+0.4398023303285789j],
    ]), wires=0)

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: qml.is_commuting succeeds', flush=True)
try:
    operations = list(circuit.operations)
    for i in range(len(operations) - 1):
        if qml.is_commuting(operations[i], operations[i + 1]):
            operations[i], operations[i + 1] = operations[i + 1], operations[i]
    circuit = circuit.copy(operations=operations)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
