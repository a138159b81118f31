"""cancel_inverses raises ValueError (inverse, power, stacked-modifiers)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('ValueError') or (21 <= stack.tb_lineno < 23 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import pennylane as qml

wires = [0]

def quantum_function():
    qml.adjoint(qml.pow(qml.X(wires=0), 2))
    qml.pow(qml.RX(1.0, wires=0), 1)

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: cancel_inverses succeeds', flush=True)
try:
    [circuit], _ = qml.transforms.cancel_inverses(circuit)
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
