"""decomposition rules raises TypeError (block, pauli_rotation, exp)."""

import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, 2 if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if error_type.__qualname__.endswith('TypeError') or (21 <= stack.tb_lineno < 36 and not isinstance(error, ImportError) and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError))) else 2)
sys.excepthook = exit_with_status

import pennylane as qml
from pennylane.decomposition.reconstruct import get_decomp_kwargs

wires = [0]

def quantum_function():
    qml.prod(qml.exp(qml.X(0), -0.5j * (1.0)), qml.exp(qml.Z(0), -0.5j * (1.0)))

circuit = qml.tape.make_qscript(quantum_function)()

print('expected: decomposition rules succeeds', flush=True)
try:
    def by_rule(op):
        name = qml.resource_rep(type(op), **op.resource_params).name
        rules = [rule for rule in qml.list_decomps(name) if rule.is_applicable(**op.resource_params)]
        if not rules:
            return [op]
        with qml.queuing.AnnotatedQueue() as queue:
            rules[0 % len(rules)](*op.data, wires=op.wires, **get_decomp_kwargs(op))
        return queue.queue

    circuit = circuit.copy(operations=[new for op in circuit.operations for new in by_rule(op)])
    [circuit], _ = qml.transforms.resolve_dynamic_wires(circuit, min_int=100 + len(wires))
    wires += [wire for wire in circuit.wires if wire not in wires and isinstance(wire, int)]
    # Every work wire should have a number by now.
    qml.devices.preprocess.validate_device_wires(circuit, qml.wires.Wires(wires))
except BaseException as error:
    print(f"actual:   {type(error).__name__}: {error}")
    raise
