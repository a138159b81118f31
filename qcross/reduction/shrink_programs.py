from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, permutations

from qcross import program as ir
from qcross.program.editing import edit_body, map_bits, map_qubits, rename_symbols
from qcross.program.instructions import get_bits, get_expression, get_targets
from qcross.reduction.reducer import Candidate, Pass
from qcross.reduction.shrink_nodes import get_angle_cost, shrink_angles, shrink_node

Candidates = Iterator[Candidate[ir.Program]]
NodeShrinker = Callable[[ir.Instruction], Iterable[ir.Body]]
BodyShrinker = Callable[[ir.Body], Iterable[ir.Body]]


def get_complexity(program: ir.Program) -> tuple[int, ...]:
    nodes = list(ir.walk(program.operations))
    angles = (angle for node in nodes if isinstance(node, ir.Operation) for angle in node.params)
    return (
        len(nodes),
        sum(map(_get_node_cost, nodes)),
        sum(program.shape),
        sum(register.size + 1 for register in program.registers),
        len(program.qubit_registers),
        len(program.features),
        sum(map(get_angle_cost, angles)),
        sum(i > j for node in nodes if isinstance(node, ir.Block) for i, j in combinations(node.qubits, 2)),
    )


def _get_node_cost(node: ir.Instruction) -> int:
    cost = len(node.style) + len(repr(get_expression(node) or ""))
    for modifier in node.modifiers if isinstance(node, ir.Operation | ir.Block) else ():
        cost += 3 + modifier.state.count(0) + (modifier.kind == "power") + (modifier.exponent not in (1, 2))
    match node:
        case ir.Operation():
            return cost + len(node.qubits)
        case ir.Block():
            return cost + len(node.qubits) + len(node.bits) + bool(node.gate_name)
        case ir.Measure():
            return cost + len(node.qubits) + len(node.invert) + bool(node.confusion) + bool(node.pauli)
        case ir.If():
            return cost + 100 * bool(node.otherwise)
        case ir.For():
            return cost + len(node.values) + bool(node.index)
        case ir.While():
            return cost + 200 + node.test_last
        case ir.Switch():
            return cost + 200 + len(node.cases)
    return cost


def try_build[**P](build: Callable[P, ir.Program], *args: P.args, **kwargs: P.kwargs) -> ir.Program | None:
    """Return the result of `build`, or None if it is invalid or has an angle that cannot be evaluated."""
    try:
        program = build(*args, **kwargs)
        for node in ir.walk(program.operations) if "formula" in program.features else ():
            for angle in node.params if isinstance(node, ir.Operation) else ():
                ir.evaluate_angle(angle)
    except (ir.InvalidProgram, ArithmeticError, ValueError):
        return None
    return program


def _make_candidates(program: ir.Program, shrink_body: BodyShrinker) -> Candidates:
    for body in _shrink_nested_bodies(program.operations, shrink_body):
        yield partial(try_build, replace, program, operations=body)


def _shrink_nested_bodies(body: ir.Body, shrink_body: BodyShrinker) -> Iterator[ir.Body]:
    yield from shrink_body(body)
    for index, node in enumerate(body):
        bodies = node.bodies
        for i, child_body in enumerate(bodies):
            for new_body in _shrink_nested_bodies(child_body, shrink_body):
                new_node = node.with_bodies((*bodies[:i], new_body, *bodies[i + 1 :]))
                yield (*body[:index], new_node, *body[index + 1 :])


def _replace_nodes(program: ir.Program, edit_node: NodeShrinker) -> Candidates:
    def shrink_body(body: ir.Body) -> Iterator[ir.Body]:
        for index, node in enumerate(body):
            yield from ((*body[:index], *nodes, *body[index + 1 :]) for nodes in edit_node(node))

    return _make_candidates(program, shrink_body)


def drop_chunks(program: ir.Program) -> Candidates:
    def shrink_body(body: ir.Body) -> Iterator[ir.Body]:
        num_gates = len(body)
        while num_gates:
            yield from (body[:start] + body[start + num_gates :] for start in range(0, len(body), num_gates))
            num_gates //= 2

    return _make_candidates(program, shrink_body)


def drop_pairs(program: ir.Program) -> Candidates:
    """Remove two instructions at once, such as a gate and its inverse."""

    def shrink_body(body: ir.Body) -> Iterator[ir.Body]:
        for pair in combinations(range(len(body)), 2) if 2 < len(body) <= 8 else ():
            yield tuple(node for index, node in enumerate(body) if index not in pair)

    return _make_candidates(program, shrink_body)


def shrink_each_node(program: ir.Program) -> Candidates:
    return _replace_nodes(program, shrink_node)


def simplify_angles(program: ir.Program) -> Candidates:
    # A special angle may put an eigenvalue on a fractional power's branch cut, where SDKs may differ.
    allow_special = "fractional-power" not in program.features
    return _replace_nodes(program, partial(shrink_angles, allow_special=allow_special))


def drop_qubits(program: ir.Program) -> Candidates:
    for qubit in reversed(range(program.num_qubits)) if program.num_qubits > 1 else ():
        yield partial(try_build, _remove_qubit, program, qubit)


def merge_qubits(program: ir.Program) -> Candidates:
    for target, source in permutations(range(program.num_qubits), 2) if program.num_qubits <= 6 else ():
        if program.shape[target] == program.shape[source]:
            mapping = [target if qubit == source else qubit for qubit in range(program.num_qubits)]
            yield partial(try_build, _remove_qubit, program, source, map_qubits(program.operations, mapping))


def simplify_registers(program: ir.Program) -> Candidates:
    yield partial(try_build, _compact_registers, program, program.operations, get_bits(program.operations))
    for bit in _list_bits(program.registers):
        yield partial(try_build, _remove_bit, program, bit)
    yield partial(try_build, normalize_names, program)
    if "odd-symbol" in program.features:
        yield partial(try_build, normalize_symbols, program)
    yield partial(try_build, replace, program, qubit_registers=())
    registers = (
        register if register.kind == "key" else replace(register, kind="plain")
        for register in program.registers
    )
    yield partial(try_build, replace, program, registers=tuple(registers))


def normalize_names(program: ir.Program) -> ir.Program:
    registers, qubit_registers = (
        tuple(replace(register, name=f"{prefix}{i or ''}") for i, register in enumerate(group))
        for prefix, group in (("c", program.registers), ("q", program.qubit_registers))
    )
    mapping = dict(zip(_list_bits(program.registers), _list_bits(registers), strict=True))
    operations = map_bits(program.operations, mapping)
    return replace(program, operations=operations, registers=registers, qubit_registers=qubit_registers)


def normalize_symbols(program: ir.Program) -> ir.Program:
    return rename_symbols(program, {symbol.name: f"t{i}" for i, symbol in enumerate(program.symbols)})


def _list_bits(registers: Iterable[ir.Register]) -> list[ir.Bit]:
    return [bit for register in registers for bit in register.bits]


def _filter_measurement(node: ir.Measure, predicate: Callable[[int, ir.Bit], bool]) -> list[ir.Instruction]:
    if node.pauli or node.confusion:
        return [node] if all(predicate(qubit, bit) for qubit in node.qubits for bit in node.bits) else []
    indices = [i for i, pair in enumerate(zip(node.qubits, node.bits, strict=True)) if predicate(*pair)]
    qubits, bits = tuple(node.qubits[i] for i in indices), tuple(node.bits[i] for i in indices)
    invert = tuple(indices.index(i) for i in node.invert if i in indices)
    return [replace(node, qubits=qubits, bits=bits, invert=invert)] if indices else []


def _remove_qubit(program: ir.Program, index: int, body: ir.Body | None = None) -> ir.Program:
    def edit_node(node: ir.Instruction) -> list[ir.Instruction]:
        if isinstance(node, ir.Measure):
            return _filter_measurement(node, lambda qubit, _: qubit != index)
        if isinstance(node, ir.Block) and index in get_targets(node) and len(get_targets(node)) > 1:
            return [replace(node, qubits=tuple(qubit for qubit in node.qubits if qubit != index))]
        return [] if isinstance(node, ir.Operation | ir.Block) and index in node.qubits else [node]

    old_body = program.operations if body is None else body
    mapping = [qubit - (qubit > index) for qubit in range(program.num_qubits)]
    new_body = map_qubits(edit_body(old_body, edit_node), mapping)
    unused_bits = get_bits(old_body) - get_bits(new_body)
    names = [name for name, _ in _list_bits(program.qubit_registers)][index : index + 1]
    sizes = ((register, register.size - (register.name in names)) for register in program.qubit_registers)
    shape = program.shape[:index] + program.shape[index + 1 :]
    qubit_registers = tuple(replace(register, size=size) for register, size in sizes if size)
    dimensions = shape if set(shape) != {2} else ()
    new_program = ir.Program(len(shape), (), program.registers, qubit_registers, dimensions)
    return _compact_registers(new_program, new_body, set(_list_bits(program.registers)) - unused_bits)


def _remove_bit(program: ir.Program, target: ir.Bit) -> ir.Program:
    def edit_node(node: ir.Instruction) -> list[ir.Instruction]:
        if isinstance(node, ir.Block):
            return [replace(node, bits=tuple(bit for bit in node.bits if bit != target))]
        if isinstance(node, ir.Measure):
            return _filter_measurement(node, lambda _, bit: bit != target)
        return [node]

    body = edit_body(program.operations, edit_node)
    return _compact_registers(program, body, set(_list_bits(program.registers)) - {target} | get_bits(body))


def _compact_registers(program: ir.Program, body: ir.Body, remaining_bits: set[ir.Bit]) -> ir.Program:
    """Return `program` with `body`, and with its registers renumbered to hold only `remaining_bits`."""
    mapping, registers = dict[ir.Bit, ir.Bit](), list[ir.Register]()
    for register in program.registers:
        if bits := [bit for bit in register.bits if bit in remaining_bits]:
            registers.append(replace(register, size=len(bits)))
            mapping.update(zip(bits, registers[-1].bits, strict=True))
    return replace(program, operations=map_bits(body, mapping), registers=tuple(registers))


PROGRAM_PASSES: tuple[Pass[ir.Program], ...] = (
    drop_chunks,
    drop_qubits,
    shrink_each_node,
    simplify_registers,
    drop_pairs,
    merge_qubits,
    simplify_angles,
)
