"""Lowers a program to the nodes for which pytket has commands.

In the result, each condition compares bits with an integer and has no `else`. Arithmetic occurs only at the root of
an expression, where the target's width determines the modulus.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from operator import attrgetter

from bloqs import GATES
from qcross.program import Block, Body, If, Instruction, Measure, Operation, Program, Store, evaluate_angle
from qcross.program.classical import WORD_OPERATORS, Bit, Compute, Expression, Read, Register, get_bit_width
from qcross.program.editing import edit_body, get_unused_name, map_bits
from qcross.program.instructions import get_bits, get_qubits, get_targets, make_control, walk

_SCRATCH_NAME = "tk_SCRATCH_BIT"
"""pytket's register for computed conditions, and the prefix of its other scratch registers."""
MAX_CONDITION_BITS = 32
_CONTROLLED_GATES = {"ccz": "z", "c3x": "x", "c4x": "x", "c3sx": "sx"}
_MAX_RANGE_BOUND = (1 << 64) - 1
"""The upper bound that pytket's `reg_geq` uses for an unbounded range."""


def lower_program(program: Program) -> Program:
    lowering = _Lowering(program)
    operations = edit_body(map_bits(program.operations, lowering.bit_map), lowering.lower_node)
    qubits = program.qubit_registers
    if not qubits or qubits != tuple(sorted(qubits, key=attrgetter("name"))):  # pytket orders qubits by name.
        qubits = (Register(get_unused_name(replace(program, qubit_registers=()), "q"), program.num_qubits),)
    return Program(program.num_qubits, operations, tuple(lowering.registers.values()), qubits)


def lower_gate(node: Operation) -> Operation | Block:
    targets, angles = get_targets(node), node.params
    if node.name in _CONTROLLED_GATES:
        modifiers = (*node.modifiers, make_control(*[1] * (len(targets) - 1)))
        return replace(node, name=_CONTROLLED_GATES[node.name], modifiers=modifiers)
    if node.name == "rzx":
        return replace(node, name="pauli_rotation", data="ZX")
    if any(modifier.kind == "fork" for modifier in node.modifiers):
        return node
    match node.name:
        case "rv":
            elements = GATES["rv"].matrix(*map(evaluate_angle, angles)).ravel().tolist()
            return replace(node, name="unitary", params=(), data=tuple(elements))
        case "xx_plus_yy":
            return replace(node, name="tk_phasediswap", params=(angles[1] / 2, -angles[0]))
        case "xx_minus_yy":
            x_gate = Operation("x", targets[1:])
            body = [x_gate, Operation("tk_phasediswap", targets, (angles[1] / -2, -angles[0])), x_gate]
        case "cu":
            body = [Operation("u1", targets[:1], angles[3:]), Operation("cu3", targets, angles[:3])]
        case "dcx":
            body = [Operation("cx", targets), Operation("cx", targets[::-1])]
        case "rccx":
            body = [Operation(name, targets, (), (make_control(1, bit),)) for bit, name in enumerate("zy")]
        case "rc3x":
            axes = enumerate(("rz", "ry"))
            body = [Operation(axis, targets, (-math.pi,), (make_control(1, 1, bit),)) for bit, axis in axes]
        case _:
            return node
    return Block(tuple(body), node.qubits, modifiers=node.modifiers)


def is_on_bits(value: Compute) -> bool:
    """Return whether pytket has a single-bit operation for `value`. Otherwise it needs a register operation."""
    is_logical = value.operator in ("&", "and", "|", "or", "^", "~", "not", "==", "!=")
    return is_logical and all(get_bit_width(operand) == 1 for operand in value.operands)


def get_range(operator: str, value: int) -> tuple[int, int] | None:
    """Return the bounds of the `RangePredicate` for a comparison with `value`, if there is one."""
    lower_bound = {"==": value, "<=": 0, "<": 0, ">=": value, ">": value + 1}.get(operator)
    upper_bound = {"==": value, "<=": value, "<": value - 1}.get(operator, _MAX_RANGE_BOUND)
    return None if lower_bound is None or lower_bound > upper_bound else (lower_bound, upper_bound)


def _is_range(value: Compute) -> bool:
    match value.operands:
        case (Read(), int(number)):
            return get_range(value.operator, number) is not None
    return False


def _to_comparison(condition: Expression) -> tuple[Read, int] | None:
    match condition:
        case Read((_,)):
            return condition, 1
        case Compute("not", (Read((_,)) as read,)):
            return read, 0
        case Compute("==", (Read(bits) as read, int(value))) if len(bits) <= MAX_CONDITION_BITS:
            return None if value >> len(bits) else (read, value)
    return None


def _to_boolean(value: Expression) -> Expression:
    return Compute("bool", (value,)) if get_bit_width(value) > 1 else value


def _can_overflow(value: Compute) -> bool:
    return value.operator in WORD_OPERATORS and not is_on_bits(value)


def _wrap_branch(body: Body, style: tuple[str, ...]) -> Body:
    """Wrap `body` in a block if `style` has "boxed" or it has a nested `If`: a command takes one condition."""
    if body and ("boxed" in style or any(isinstance(node, If) for node in body)):
        return (Block(body, tuple(sorted(get_qubits(body))), tuple(sorted(get_bits(body)))),)
    return body


def _needs_condition_copy(read: Read, node: If, commands: Body) -> bool:
    """Return whether `commands`, which each read the condition again, write `read`'s bits or pass them to a box."""
    boxes = () if "shared-bit" in node.style else [box for box in commands if isinstance(box, Block)]
    writers = (command for command in walk(commands[:-1]) if isinstance(command, Measure | Store))
    has_conflict = any(set(command.bits) & set(read.bits) for command in (*boxes, *writers))
    return has_conflict or bool(node.otherwise and read.bits[1:])  # Only a single bit can be negated.


class _Lowering:
    def __init__(self, program: Program) -> None:
        self.registers = {register.name: register for register in program.registers}
        self.bit_map = {bit: bit for register in program.registers for bit in register.bits}
        for register in program.registers:
            if register.kind == "variable" and _SCRATCH_NAME not in register.name:
                del self.registers[register.name]
                self.bit_map.update(zip(register.bits, self._allocate_register(register.size), strict=True))

    def _allocate_register(self, register_size: int) -> tuple[Bit, ...]:
        names = (f"{_SCRATCH_NAME}REG_{index}" for index in count())
        name = next(name for name in names if name not in self.registers)
        self.registers[name] = Register(name, register_size, "variable")
        return self.registers[name].bits

    def _allocate_flag(self) -> Bit:
        index = self.registers[_SCRATCH_NAME].size if _SCRATCH_NAME in self.registers else 0
        self.registers[_SCRATCH_NAME] = Register(_SCRATCH_NAME, index + 1, "variable")
        return _SCRATCH_NAME, index

    def lower_node(self, node: Instruction) -> Iterator[Instruction]:
        match node:
            case Operation():
                yield lower_gate(node)
            case Measure():
                for qubit, bit in zip(node.qubits, node.bits, strict=True):
                    yield Measure((qubit,), (bit,))
            case Block():
                yield replace(node, bits=(*node.bits, *sorted(get_bits(node.body) - set(node.bits))))
            case Store():
                yield from self._lower_store(node)
            case If():
                yield from self._lower_if(node)

    def _lower_store(self, node: Store) -> list[Instruction]:
        if isinstance(node.value, int):
            return [node]
        scratch_stores: list[Instruction] = []
        variables: list[tuple[Read, bool]] = []

        def store_in_scratch(value: Expression) -> Read:
            scratch_stores.append(Store(bits := self._allocate_register(get_bit_width(value)), value))
            return Read(bits)

        def lower_operand(value: Expression, as_bit: bool) -> Expression:
            if isinstance(value, Compute):
                value = lower_expression(value)
                return store_in_scratch(value) if _can_overflow(value) else value
            if isinstance(value, Read):  # No bit may be in two of a ClExpr's variables.
                other_reads = (read for read, kind in variables if (read, kind) != (value, as_bit))
                if any(set(read.bits) & set(value.bits) for read in other_reads):
                    return store_in_scratch(value)
                variables.append((value, as_bit))
            return value

        def lower_expression(value: Compute) -> Compute:
            operator, operands = value.operator, value.operands
            if operator == "bool":
                operator, operands = "!=", (*operands, 0)
            elif operator in ("and", "or", "not"):
                operands = tuple(map(_to_boolean, operands))
            as_bits = is_on_bits(Compute(operator, operands))
            return Compute(operator, tuple(lower_operand(term, as_bits) for term in operands))

        value: Expression = node.value
        if isinstance(value, Compute):
            value = lower_expression(value)
            # A ClExpr may overwrite only a whole input register, and a range predicate may overwrite no input.
            shared_inputs = {read.bits for read, _ in variables if set(read.bits) & set(node.bits)}
            shared_inputs -= set() if _is_range(value) else {node.bits}
            if shared_inputs or (_can_overflow(value) and get_bit_width(value) != len(node.bits)):
                value = store_in_scratch(value)
        bit_width = min(get_bit_width(value), len(node.bits))
        value = Read(value.bits[:bit_width]) if isinstance(value, Read) else value
        padding = [Store(node.bits[bit_width:], 0)] if node.bits[bit_width:] else []
        return [*scratch_stores, replace(node, bits=node.bits[:bit_width], value=value), *padding]

    def _lower_if(self, node: If) -> Iterator[Instruction]:
        comparison = _to_comparison(node.condition)
        then, otherwise = (_wrap_branch(body, node.style) for body in node.bodies)
        if comparison is None or _needs_condition_copy(comparison[0], node, (*then, *otherwise)):
            flag = (self._allocate_flag(),)
            yield from self._lower_store(Store(flag, _to_boolean(node.condition), style=node.style))
            comparison = Read(flag), 1
        read, value = comparison
        for body, branch_value in ((then, value), (otherwise, 1 - value)):
            if body:
                yield If(Compute("==", (read, branch_value)), body)
