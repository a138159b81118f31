"""Lowers a program until each node is one Quil instruction or one call of a Program method."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from bloqs import GATES
from bloqs.recipes.quil import recipe
from qcross.platforms.pyquil.gates import NATIVE_GATES
from qcross.program import INVERSE, Bit, Block, Body, Compute, For, If, Program, Read, Register, Store, While
from qcross.program.angles import Angle, Formula, evaluate_angle, iterate_symbols
from qcross.program.classical import Expression
from qcross.program.editing import edit_body, get_unused_name
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import Instruction, Measure, Modifier, Operation, get_bits, get_qubits

DIRECTIVES = ("barrier", "delay")
UPDATE_OPCODES = {"&": "AND", "|": "IOR", "^": "XOR", "not": "NOT"}
"""The instructions that overwrite their first operand."""
COMPARISON_OPCODES = {"==": "EQ", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}
_BIT_OPERATORS = {"and": "&", "*": "&", "or": "|", "!=": "^", "+": "^", "-": "^", "~": "not"}
_GATE_NAMES = {quil_name: name for name, quil_name in NATIVE_GATES.items()}

type _GateLowering = Callable[[Operation], list[Operation]]
"""Lowers a gate that has no modifiers."""


def lower_program(program: Program, *, defgate: bool = False, parametric: bool = False) -> Program:
    """Return a program that is equivalent to `program` and that Quil can express.

    A gate that Quil lacks is inlined. With `defgate` it becomes a numeric matrix, and if `parametric` is also set,
    it keeps its name and becomes a matrix of formulas.
    """
    lowering = _Lowering(get_unused_name(program, "scratch"), defgate, parametric)
    body = lowering.lower_body(program.operations)
    flat_body = edit_body(body, lambda node: node.body if isinstance(node, Block) else [node])
    last_qubit = program.num_qubits - 1
    if last_qubit > 0 and last_qubit not in get_qubits(flat_body):  # Quil declares no width.
        body = (Operation("id", (last_qubit,)), *body)
    register_size = lowering.scratch_size
    scratch_registers = (Register(lowering.scratch_name, register_size),) if register_size else ()
    return replace(program, operations=body, registers=program.registers + scratch_registers)


def can_be_defcircuit(node: Instruction) -> bool:
    body = node.body if isinstance(node, Block) and not node.modifiers else ()
    gates = [child for child in body if isinstance(child, Operation) and child.name not in DIRECTIVES]
    return 0 < len(gates) == len(body) and all(GATE_DEFINITIONS[gate.name].is_unitary for gate in gates)


class _Lowering:
    def __init__(self, scratch_name: str, defgate: bool, is_parametric: bool) -> None:
        self.scratch_name, self.scratch_size = scratch_name, 0
        self._use_defgate, self._is_parametric = defgate, is_parametric

    def lower_body(self, body: Body, *, gates_only: bool = False) -> Body:
        return tuple(output for node in body for output in self._lower_node(node, gates_only))

    def _lower_node(self, node: Instruction, gates_only: bool) -> Sequence[Instruction]:
        match node:
            case Operation() if node.name in DIRECTIVES:
                return [] if gates_only or node.modifiers else [node]
            case Operation():
                node = replace(node, params=tuple(map(_lower_angle, node.params)))
                return _lower_with_modifiers(node, self._select_lowering(node, gates_only))
            case Block():
                return self._lower_block(node, gates_only)
            case Measure():
                return [Measure((qubit,), (bit,)) for qubit, bit in zip(node.qubits, node.bits, strict=True)]
            case Store(value=int(number)):
                return [Store((bit,), number >> index & 1) for index, bit in enumerate(node.bits)]
            case Store():
                high_bits = [Store((bit,), 0) for bit in node.bits[1:]]
                return self._lower_store(node.bits[0], node.value) + high_bits
            case If(condition=Compute("==", (Read() as read, 0))):
                return [If(read, self.lower_body(node.otherwise), self.lower_body(node.then))]
            case If():
                setup, read = self._load_into_bit(node.condition)
                return [*setup, If(read, self.lower_body(node.then), self.lower_body(node.otherwise))]
            case While():
                setup, read = self._load_into_bit(node.condition)
                body = self.lower_body(node.body)
                return [*(body if node.test_last else ()), *setup, While((*body, *setup), read)]
            case For():
                # The quil package documents that a loop with zero iterations returns the body unchanged.
                return [replace(node, body=self.lower_body(node.body))] if node.values else []
        raise ValueError(f"Quil cannot express a node of kind {node.kind!r}.")

    def _select_lowering(self, node: Operation, gates_only: bool) -> _GateLowering:
        if node.name == "pauli_rotation" and (gates_only or node.modifiers):
            return lambda gate: [replace(gate, style=("pauli-sum",))]
        if node.name in NATIVE_GATES or node.name not in GATES:
            return lambda gate: [gate]
        is_symbolic = any(symbol for angle in node.params for symbol in iterate_symbols(angle))
        # The decomposition of RV needs the arctangent of its angles, a function that Quil lacks.
        if (self._use_defgate and self._is_parametric and node.params) or (is_symbolic and node.name == "rv"):
            return lambda gate: [gate]
        is_forked = any(modifier.kind == "fork" for modifier in node.modifiers)
        return _to_matrix_gate if self._use_defgate and not is_symbolic and not is_forked else _inline_gate

    def _lower_block(self, node: Block, gates_only: bool) -> Sequence[Instruction]:
        if not node.modifiers:
            is_defcircuit = "defcircuit" in node.style and can_be_defcircuit(node) and not gates_only
            body = self.lower_body(node.body, gates_only=gates_only or is_defcircuit)
            style = ("defcircuit",) if is_defcircuit else ()
            return [
                Block(body, node.qubits, tuple(sorted(get_bits(body))), style=style, gate_name=node.gate_name)
            ]
        modifier, controls, inner_block = _split_modifier(node)
        assert isinstance(inner_block, Block)
        (block,) = self._lower_block(inner_block, gates_only=True)
        assert isinstance(block, Block)
        if modifier == INVERSE:
            return [replace(block, modifiers=(INVERSE, *block.modifiers))]
        return edit_body((block,), partial(_add_control, modifier, controls))

    def _lower_store(self, bit: Bit, value: Expression) -> list[Store]:
        if not isinstance(value, Compute):
            return [Store((bit,), value)]
        if value.operator == "bool":
            return self._lower_store(bit, value.operands[0])
        operator = _BIT_OPERATORS.get(value.operator, value.operator)
        left_operand, *other_operands = value.operands
        setup_stores: list[Store] = []
        right_operands: list[Expression] = []
        for operand in other_operands:
            stores, read = ([], operand) if isinstance(operand, int) else self._load_into_bit(operand)
            setup_stores += stores
            right_operands.append(read)
        if operator in COMPARISON_OPCODES:
            stores, read = self._load_into_bit(left_operand)
            return [*setup_stores, *stores, Store((bit,), Compute(operator, (read, *right_operands)))]
        target = Read((bit,))
        if target in right_operands and left_operand != target:  # The load would overwrite that operand.
            stores, read = self._load_into_bit(value)
            return [*stores, Store((bit,), read)]
        load_stores = [] if left_operand == target else self._lower_store(bit, left_operand)
        return [*setup_stores, *load_stores, Store((bit,), Compute(operator, (target, *right_operands)))]

    def _load_into_bit(self, value: Expression) -> tuple[list[Store], Read]:
        """Return the stores that compute `value`, and the bit that then holds it."""
        match value:
            case (Read() as read) | Compute("==", (Read() as read, 1)):
                return [], read
        bit = (self.scratch_name, self.scratch_size)
        self.scratch_size += 1
        return self._lower_store(bit, value), Read((bit,))


def _split_modifier(node: Operation | Block) -> tuple[Modifier, tuple[int, ...], Operation | Block]:
    """Return the outermost modifier, its qubits, and `node` without them."""
    modifier = node.modifiers[0]
    inner_node = replace(node, modifiers=node.modifiers[1:], qubits=node.qubits[modifier.num_qubits :])
    return modifier, node.qubits[: modifier.num_qubits], inner_node


def _add_modifier(modifier: Modifier, qubits: tuple[int, ...], gate: Operation) -> Operation:
    return replace(gate, modifiers=(modifier, *gate.modifiers), qubits=qubits + gate.qubits)


def _add_control(modifier: Modifier, controls: tuple[int, ...], node: Instruction) -> list[Instruction]:
    if isinstance(node, Block):
        return [replace(node, qubits=controls + node.qubits)]
    assert isinstance(node, Operation)
    return [_add_modifier(modifier, controls, node)]


def _lower_with_modifiers(node: Operation, lower_gate: _GateLowering) -> list[Operation]:
    """Lower `node` with `lower_gate`, and apply its modifiers to each resulting gate."""
    if not node.modifiers:
        return lower_gate(node)
    modifier, qubits, inner_gate = _split_modifier(node)
    assert isinstance(inner_gate, Operation)
    if modifier.kind != "fork":
        gates = _lower_with_modifiers(inner_gate, lower_gate)[:: -1 if modifier == INVERSE else 1]
        return [_add_modifier(modifier, qubits, gate) for gate in gates]
    param_count = len(inner_gate.params) // 2
    zero_branch = _lower_with_modifiers(replace(inner_gate, params=node.params[:param_count]), lower_gate)
    one_branch = _lower_with_modifiers(replace(inner_gate, params=node.params[param_count:]), lower_gate)
    gate_pairs = zip(zero_branch, one_branch, strict=True)
    gates = [replace(left, params=left.params + right.params) for left, right in gate_pairs]
    return [_add_modifier(modifier, qubits, gate) if gate.params else gate for gate in gates]


def _to_matrix_gate(gate: Operation) -> list[Operation]:
    matrix = GATES[gate.name].matrix(*map(evaluate_angle, gate.params))
    return [Operation("unitary", gate.qubits, data=tuple(matrix.ravel().tolist()))]


def _inline_gate(gate: Operation) -> list[Operation]:
    angles = tuple(map(evaluate_angle, gate.params)) if gate.name == "rv" else gate.params
    gates = []
    for subgate in recipe(gate.name, angles):
        qubits = tuple(gate.qubits[index] for index in subgate.qubits)
        gates.append(replace(gate, name=_GATE_NAMES[subgate.name], qubits=qubits, params=subgate.params))
    return gates


def _lower_angle(angle: Angle) -> Angle:
    """Rewrite `angle` with Quil's functions, and evaluate any function that they cannot express."""
    if not isinstance(angle, Formula):
        return angle
    operands = tuple(map(_lower_angle, angle.operands))
    match angle.operator:
        case "tan":
            return Formula("sin", operands) / Formula("cos", operands)
        case "abs":
            return Formula("sqrt", (operands[0] * operands[0],))
        case "log" | "atan" | "atan2":
            return evaluate_angle(angle)
    return replace(angle, operands=operands)
