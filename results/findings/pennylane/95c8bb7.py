"""decompose (graph) raises TypeError (control, power, stacked-modifiers)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (20 <= stack.tb_lineno < 27 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import pennylane as qml

wires = [0, 1]

def quantum_function():
    qml.ctrl(qml.pow(qml.X(wires=0), 2), [1])

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: decompose (graph) succeeds', flush=True)
try:
    gate_set = {"RX", "RY", "RZ", "CNOT", "GlobalPhase"}
    qml.decomposition.enable_graph()
    try:
        [circuit], _ = qml.transforms.decompose(circuit, gate_set=gate_set)
    finally:
        qml.decomposition.disable_graph()
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
