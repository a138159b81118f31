"""lightning.qubit (tree-traversal) raises RuntimeError (gphase, inverse, measure, stacked-modifiers)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('RuntimeError') or (23 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import pennylane as qml

wires = [0]

def quantum_function():
    qml.adjoint(qml.adjoint(qml.GlobalPhase(-1.0)))
    m0 = qml.measure(0)
    m1 = qml.measure(0)
    return qml.sample([m0, m1])

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: lightning.qubit (tree-traversal) succeeds', flush=True)
try:
    device = qml.device("lightning.qubit")
    measurement = qml.expval(qml.X(wires[0]))
    [result] = qml.execute([circuit.copy(measurements=[measurement])], device, mcm_method="tree-traversal")
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
