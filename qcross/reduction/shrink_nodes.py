import math
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from qcross import program as ir
from qcross.program.editing import replace_expression
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import get_bits, get_expression, get_qubits, get_targets

GENERIC_ANGLES = (1.0, 2.0, 0.5)
"""Preferred to SPECIAL_ANGLES, which could trigger a different bug."""
SPECIAL_ANGLES = (0.0, math.pi / 2, math.pi, math.pi / 4)
_ALL_ANGLES = (*GENERIC_ANGLES, *SPECIAL_ANGLES)


def shrink_node(node: ir.Instruction) -> Iterator[ir.Body]:
    yield from node.bodies
    for style in node.style:
        yield (replace(node, style=tuple(name for name in node.style if name != style)),)
    if isinstance(node, ir.Block) and node.gate_name:
        yield (replace(node, gate_name=""),)
    if isinstance(node, ir.Operation | ir.Block):
        yield from ((candidate,) for candidate in _shrink_modifiers(node))
    if (expression := get_expression(node)) is not None:
        yield from ((replace_expression(node, candidate),) for candidate in _shrink_expression(expression))
    yield from ((candidate,) for candidate in _shrink_by_type(node))


def shrink_angles(node: ir.Instruction, *, allow_special: bool) -> Iterator[ir.Body]:
    if isinstance(node, ir.Operation):
        preferred_angles = _ALL_ANGLES if allow_special else GENERIC_ANGLES
        for index, angle in enumerate(node.params):
            for candidate in _shrink_angle(angle, preferred_angles):
                yield (replace(node, params=(*node.params[:index], candidate, *node.params[index + 1 :])),)


def get_angle_cost(angle: ir.Angle) -> int:
    if isinstance(angle, ir.Formula):
        return 40 + sum(map(get_angle_cost, angle.operands))
    if isinstance(angle, ir.Symbol):
        return 40 + get_angle_cost(angle.value)
    return _ALL_ANGLES.index(angle) if angle in _ALL_ANGLES else len(_ALL_ANGLES) + len(repr(angle))


def _shrink_angle(angle: ir.Angle, preferred_angles: tuple[float, ...]) -> Iterator[ir.Angle]:
    if isinstance(angle, ir.Formula):
        yield ir.evaluate_angle(angle)
        yield from (operands := angle.operands)
        for index, operand in enumerate(operands):
            for candidate in _shrink_angle(operand, GENERIC_ANGLES):
                yield replace(angle, operands=(*operands[:index], candidate, *operands[index + 1 :]))
    elif isinstance(angle, ir.Symbol):
        yield angle.value
    else:
        yield from preferred_angles
        yield from (float(f"{angle:.{digits}g}") for digits in (1, 2, 4))


def _shrink_modifiers(node: ir.Operation | ir.Block) -> Iterator[ir.Operation | ir.Block]:
    # Removing a single inverse would change the gate.
    if (inverse_count := node.modifiers.count(ir.INVERSE)) > 1:
        other_modifiers = tuple(modifier for modifier in node.modifiers if modifier != ir.INVERSE)
        yield replace(node, modifiers=(ir.INVERSE,) * (inverse_count % 2) + other_modifiers)
    start = 0
    for index, modifier in enumerate(node.modifiers):
        controls = node.qubits[start : start + modifier.num_qubits]
        for candidate, remaining_controls in _shrink_modifier(modifier, controls):
            modifiers = (*node.modifiers[:index], *candidate, *node.modifiers[index + 1 :])
            qubits = (*node.qubits[:start], *remaining_controls, *node.qubits[start + len(controls) :])
            new_node = replace(node, modifiers=modifiers, qubits=qubits)
            if modifier.kind == "fork" and isinstance(new_node, ir.Operation):
                midpoint = len(new_node.params) // 2
                yield replace(new_node, params=new_node.params[:midpoint])
                yield replace(new_node, params=new_node.params[midpoint:])
            else:
                yield new_node
        start += len(controls)


def _shrink_modifier(
    modifier: ir.Modifier, controls: tuple[int, ...]
) -> Iterator[tuple[tuple[ir.Modifier, ...], tuple[int, ...]]]:
    yield (), ()
    if modifier.kind == "power":
        yield from (((candidate,), ()) for candidate in (ir.INVERSE, replace(modifier, exponent=2.0)))
    state = modifier.state
    for i in range(len(state)):
        if len(state) > 1:
            yield (replace(modifier, state=state[:i] + state[i + 1 :]),), controls[:i] + controls[i + 1 :]
        yield (replace(modifier, state=(*state[:i], 1, *state[i + 1 :])),), controls


def _shrink_expression(expression: ir.Expression) -> Iterator[ir.Expression]:
    if isinstance(expression, ir.Compute):
        operands = expression.operands
        yield from (operand for operand in operands if not isinstance(operand, int))
        for index, operand in enumerate(operands):
            for candidate in _shrink_expression(operand):
                yield replace(expression, operands=(*operands[:index], candidate, *operands[index + 1 :]))
    elif isinstance(expression, ir.Read):
        yield replace(expression, record=-1)
        yield from (replace(expression, bits=(bit,)) for bit in expression.bits)
    else:
        yield from (0, 1)


def _shrink_by_type(node: ir.Instruction) -> Iterator[ir.Instruction]:
    match node:
        case ir.Operation() if GATE_DEFINITIONS[node.name].num_qubits is None:
            yield from _remove_one_target(node)
        case ir.Measure():
            yield from (replace(node, invert=()), replace(node, confusion=()))
            yield from (ir.Measure((qubit,), node.bits) for qubit in node.qubits if node.pauli)
        case ir.Block():
            yield from _shrink_block(node)
        case ir.If():
            yield replace(node, otherwise=())
            for condition in (node.condition, *_get_negations(node.condition)) if node.otherwise else ():
                yield replace(node, condition=condition, then=node.otherwise, otherwise=())
        case ir.While():
            yield from (ir.If(node.condition, node.body), replace(node, test_last=False))
        case ir.For():
            yield from (replace(node, values=tuple(range(value_count))) for value_count in (1, 2))
            yield replace(node, index="")
        case ir.Switch():
            for index, (values, body) in enumerate(node.cases):
                yield from (ir.If(ir.Compute("==", (node.subject, value)), body) for value in values or (0,))
                if len(node.cases) > 1:
                    yield replace(node, cases=node.cases[:index] + node.cases[index + 1 :])


def _get_negations(condition: ir.Expression) -> list[ir.Expression]:
    """Return several forms of the negation of `condition`, because platforms support different ones."""
    negations: list[ir.Expression] = [ir.Compute("==", (condition, 0)), ir.Compute("not", (condition,))]
    match condition:
        case ir.Compute("==", (subject, 0 | 1 as value)):
            negations.insert(0, ir.Compute("==", (subject, 1 - value)))
    return negations


def _remove_one_target(node: ir.Operation) -> Iterator[ir.Operation]:
    targets, sample_data = get_targets(node), GATE_DEFINITIONS[node.name].sample_data
    for removed_qubit in targets if len(targets) > 1 else ():
        qubits = tuple(qubit for qubit in node.qubits if qubit != removed_qubit)
        for seed in range(3 if sample_data else 1):
            gate_data = sample_data(Random(seed), (2,) * (len(targets) - 1)) if sample_data else ()
            yield replace(node, qubits=qubits, data=gate_data)


def _shrink_block(node: ir.Block) -> Iterator[ir.Instruction]:
    targets = get_targets(node)
    controls = node.qubits[: len(node.qubits) - len(targets)]
    if len(node.body) == 1 and isinstance(child := node.body[0], ir.Operation | ir.Block):
        yield replace(child, qubits=controls + child.qubits, modifiers=node.modifiers + child.modifiers)
    used_qubits, used_bits = get_qubits(node.body), get_bits(node.body)
    used_targets = tuple(qubit for qubit in targets if qubit in used_qubits)
    yield replace(node, qubits=controls + (used_targets or targets[:1]))
    yield replace(node, bits=tuple(bit for bit in node.bits if bit in used_bits))
    yield replace(node, qubits=controls + tuple(sorted(targets)), bits=tuple(sorted(node.bits)))
