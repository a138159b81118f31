"""pattern_matching_optimization raises TypeError."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (22 <= stack.tb_lineno < 24 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import pennylane as qml

wires = [4, "w1"]

def quantum_function():
    qml.S(wires=4)
    qml.Z(wires=4)
    qml.Z(wires="w1")

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: pattern_matching_optimization succeeds', flush=True)
try:
    [circuit], _ = qml.transforms.pattern_matching_optimization(circuit, [qml.tape.QuantumScript([qml.S(0), qml.S(0), qml.Z(0)])])
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
