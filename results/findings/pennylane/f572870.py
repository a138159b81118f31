"""decompose (graph) raises WireError (control, c3x, generic-control, option work_wires)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('WireError') or (20 <= stack.tb_lineno < 31 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import pennylane as qml

wires = [0, 1, 2, 3, 4]

def quantum_function():
    qml.ops.Controlled(qml.MultiControlledX(wires=[4, 2, 3, 1]), [0])

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: decompose (graph) succeeds', flush=True)
try:
    gate_set = {"RX", "RZ", "CZ", "GlobalPhase"}
    qml.decomposition.enable_graph()
    try:
        [circuit], _ = qml.transforms.decompose(circuit, gate_set=gate_set, num_work_wires=1)
    finally:
        qml.decomposition.disable_graph()
    [circuit], _ = qml.transforms.resolve_dynamic_wires(circuit, min_int=100 + len(wires))
    wires += [wire for wire in circuit.wires if wire not in wires and isinstance(wire, int)]
    # Every work wire should have a number by now.
    qml.devices.preprocess.validate_device_wires(circuit, qml.wires.Wires(wires))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
