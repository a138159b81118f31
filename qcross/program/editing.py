"""Non-mutating program edits, shared by relations, platforms and the reducer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from qcross.program import instructions as ir
from qcross.program.angles import Angle, Formula, Symbol
from qcross.program.classical import Bit, Compute, Expression, Read, Register
from qcross.program.program import Program

Edit = Callable[[ir.Instruction], Iterable[ir.Instruction]]


def edit_body(body: ir.Body, edit: Edit) -> ir.Body:
    """Replace every node, innermost first, by the nodes that `edit` returns for it."""
    nodes = (node.with_bodies([edit_body(child, edit) for child in node.bodies]) for node in body)
    return tuple(new_node for node in nodes for new_node in edit(node))


def edit_program(program: Program, edit: Edit) -> Program:
    return replace(program, operations=edit_body(program.operations, edit))


def map_angles(program: Program, transform: Callable[[Angle], Angle]) -> Program:
    def edit_node(node: ir.Instruction) -> list[ir.Instruction]:
        if isinstance(node, ir.Operation) and node.params:
            return [replace(node, params=tuple(map(transform, node.params)))]
        return [node]

    return edit_program(program, edit_node)


def rename_symbols(program: Program, new_names: Mapping[str, str]) -> Program:
    def rename_angle(angle: Angle) -> Angle:
        if isinstance(angle, Formula):
            return replace(angle, operands=tuple(map(rename_angle, angle.operands)))
        if isinstance(angle, Symbol) and angle.name in new_names:
            return replace(angle, name=new_names[angle.name])
        return angle

    return map_angles(program, rename_angle) if new_names else program


def map_qubits(body: ir.Body, mapping: Mapping[int, int] | Sequence[int]) -> ir.Body:
    def edit_node(node: ir.Instruction) -> list[ir.Instruction]:
        if isinstance(node, ir.Operation | ir.Measure | ir.Block):
            return [replace(node, qubits=tuple(mapping[qubit] for qubit in node.qubits))]
        return [node]

    return edit_body(body, edit_node)


def map_bits(body: ir.Body, mapping: Mapping[Bit, Bit]) -> ir.Body:
    def rename_bits(expression: Expression) -> Expression:
        if isinstance(expression, Read):
            return replace(expression, bits=tuple(mapping[bit] for bit in expression.bits))
        if isinstance(expression, Compute):
            return replace(expression, operands=tuple(map(rename_bits, expression.operands)))
        return expression

    def edit_node(node: ir.Instruction) -> list[ir.Instruction]:
        if (expression := ir.get_expression(node)) is not None:
            node = replace_expression(node, rename_bits(expression))
        if isinstance(node, ir.Measure | ir.Store | ir.Block):
            node = replace(node, bits=tuple(mapping[bit] for bit in node.bits))
        return [node]

    return edit_body(body, edit_node)


def replace_expression(node: ir.Instruction, expression: Expression) -> ir.Instruction:
    match node:
        case ir.If() | ir.While():
            return replace(node, condition=expression)
        case ir.Switch():
            return replace(node, subject=expression)
        case ir.Store():
            return replace(node, value=expression)
    return node


def get_unused_name(program: Program, prefix: str) -> str:
    used_names = {register.name for register in (*program.registers, *program.qubit_registers)}
    candidates = (f"{prefix}{suffix or ''}" for suffix in range(len(used_names) + 1))
    return next(name for name in candidates if name not in used_names)


def make_register(program: Program, register_size: int, name: str = "c") -> Register:
    """Return a register with an unused name. It is a key if `program` has keys."""
    has_keys = any(register.kind == "key" for register in program.registers)
    return Register(get_unused_name(program, name), register_size, "key" if has_keys else "plain")


def add_qubits(program: Program, dimensions: tuple[int, ...]) -> Program:
    """Append one wire per entry of `dimensions`, extending the last qubit register."""
    shape = (*program.shape, *dimensions)
    registers = list(program.qubit_registers)
    if registers:
        registers[-1] = replace(registers[-1], size=registers[-1].size + len(dimensions))
    dimensions = shape if max(shape, default=2) > 2 else ()
    return replace(program, num_qubits=len(shape), qubit_registers=tuple(registers), dimensions=dimensions)


def insert_randomly(program: Program, nodes: ir.Body, rng: Random) -> Program:
    """Insert `nodes` at a random index before the first measurement, so terminal measurements stay terminal."""
    body = program.operations
    measure_indices = (index for index, node in enumerate(body) if isinstance(node, ir.Measure))
    index = rng.randint(0, next(measure_indices, len(body)))
    return replace(program, operations=(*body[:index], *nodes, *body[index:]))


def measure_all(program: Program, name: str = "c") -> Program:
    """Append a measurement of every qubit into a new register."""
    register = make_register(program, program.num_qubits, name)
    operations = (*program.operations, ir.Measure(tuple(range(program.num_qubits)), register.bits))
    return replace(program, operations=operations, registers=(*program.registers, register))


def remove_terminal_measurements(program: Program) -> Program:
    return replace(program, operations=program.terminal[0])
