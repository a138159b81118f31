from collections.abc import Iterator, Sequence
from dataclasses import replace

from openqasm3 import ast

from qcross.formats.errors import InvalidText, UndefinedOperationError, UnsupportedText
from qcross.formats.reading.expressions import evaluate_qubits, evaluate_scalar, evaluate_size
from qcross.formats.reading.gates import GPHASE_GATE
from qcross.formats.reading.scalars import to_real
from qcross.formats.reading.scope import Scope
from qcross.formats.reading.values import Qubits
from qcross.program import INVERSE, Instruction, Modifier, make_control


def read_call(node: ast.QuantumGate | ast.QuantumPhase, scope: Scope) -> Iterator[Instruction]:
    if isinstance(node, ast.QuantumPhase):
        name, gate, arguments = "gphase", GPHASE_GATE, [node.argument]
    else:
        name, gate, arguments = node.name.name, scope.get_gate(node.name.name), node.arguments
    modifiers = tuple(_evaluate_modifier(modifier, scope) for modifier in node.modifiers)
    num_controls = sum(modifier.num_qubits for modifier in modifiers)
    operand_count = num_controls + gate.num_qubits
    operands = [evaluate_qubits(operand, scope) for operand in node.qubits]
    if gate is GPHASE_GATE:  # Extra operands only identify the qubits that the phase applies to.
        operands = operands[:operand_count]
    if len(arguments) != gate.num_params:
        raise InvalidText(f"{name} takes {gate.num_params} parameters, not {len(arguments)}")
    if len(operands) != operand_count:
        raise InvalidText(f"{name} takes {operand_count} qubits, not {len(operands)}")
    is_periodic = gate.is_periodic and not modifiers
    angles = [to_real(evaluate_scalar(argument, scope), is_periodic=is_periodic) for argument in arguments]
    calls = list(_broadcast_operands(operands))
    scope.counter.check_capacity(len(calls) * gate.operation_count)
    for qubits in calls:
        if len(set(qubits)) != len(qubits):
            is_const = all(isinstance(index, ast.IntegerLiteral) for index in _iterate_indices(node))
            raise UndefinedOperationError(f"{name} is given the same qubit twice", is_const=is_const)
        if scope.is_dry_run:
            scope.counter.add_operations(gate.operation_count)
            continue
        scope.counter.add_operations(1)
        instruction = gate.apply(angles, qubits[num_controls:])
        yield replace(instruction, qubits=qubits, modifiers=modifiers) if modifiers else instruction


def _iterate_indices(node: ast.QuantumGate | ast.QuantumPhase) -> Iterator[ast.QASMNode]:
    for operand in node.qubits:
        for index in operand.indices if isinstance(operand, ast.IndexedIdentifier) else ():
            yield from index.values if isinstance(index, ast.DiscreteSet) else index


def _broadcast_operands(operands: Sequence[Qubits]) -> Iterator[tuple[int, ...]]:
    register_sizes = {len(operand.indices) for operand in operands if operand.is_register}
    if len(register_sizes) > 1:
        raise InvalidText(f"registers of the sizes {sorted(register_sizes)} cannot be broadcast together")
    for index in range(register_sizes.pop() if register_sizes else 1):
        yield tuple(operand.indices[index if operand.is_register else 0] for operand in operands)


def _evaluate_modifier(node: ast.QuantumGateModifier, scope: Scope) -> Modifier:
    kind = node.modifier.name
    if kind == "inv":
        return INVERSE
    if kind == "pow":
        assert node.argument is not None
        if not isinstance(exponent := to_real(evaluate_scalar(node.argument, scope)), float):
            raise UnsupportedText("the exponent of `pow` depends on an `input`")
        return Modifier("power", exponent=exponent)
    if not (operand_count := evaluate_size(node.argument, scope)):
        raise InvalidText(f"{kind} needs at least one qubit")
    return make_control(*[int(kind == "ctrl")] * operand_count)
