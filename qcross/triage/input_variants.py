"""Small edits of a reduced program: towards ordinary operations, and towards inputs that a crash may conceal."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

from qcross import program as ir
from qcross.platforms import Platform
from qcross.program.editing import add_qubits, make_register
from qcross.program.features import GATE_PREFIX
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import get_reads, get_targets, get_written_bits
from qcross.records.input_prerequisites import list_node_prerequisites
from qcross.reduction.reducer import Candidate
from qcross.reduction.shrink_programs import normalize_names, normalize_symbols, try_build

ORDINARY_GATES = ("x", "h", "rz", "cx")
ASYMMETRIC_GATES = ("s", "ry", "cx", "crz")
"""Substitutes on which an ignored modifier or a wrong operand is visible."""
ORDINARY_ANGLES = (1.0, -1.0, math.pi / 2, math.pi / 4, math.pi)

type _Path = tuple[int, ...]
"""A node's index in a body, then the index of one of its bodies and an index in that body, and so on."""


def iter_nodes(body: ir.Body, prefix: _Path = ()) -> Iterator[tuple[_Path, ir.Instruction]]:
    for index, node in enumerate(body):
        yield (*prefix, index), node
        for body_index, child_body in enumerate(node.bodies):
            yield from iter_nodes(child_body, (*prefix, index, body_index))


def replace_node(program: ir.Program, path: _Path, *nodes: ir.Instruction) -> ir.Program | None:
    """Return `program` with `nodes` in place of the node at `path`, or None if that is invalid."""
    return try_build(replace, program, operations=_replace_in_body(program.operations, path, nodes))


def _replace_in_body(body: ir.Body, path: _Path, nodes: ir.Body) -> ir.Body:
    index = path[0]
    if len(path) > 1:
        bodies = list(body[index].bodies)
        bodies[path[1]] = _replace_in_body(bodies[path[1]], path[2:], nodes)
        nodes = (body[index].with_bodies(bodies),)
    return (*body[:index], *nodes, *body[index + 1 :])


def iter_ordinary_programs(program: ir.Program, platform: Platform) -> Iterator[Candidate[ir.Program]]:
    """Yield programs that each replace one unusual part of `program` by an ordinary one."""
    if not program.operations:
        for gate in _make_gates(program, platform, (0,)):
            yield partial(try_build, replace, program, operations=(gate,))
    if "odd-name" in program.features:
        yield partial(try_build, normalize_names, program)
    if "odd-symbol" in program.features:
        yield partial(try_build, normalize_symbols, program)
    wider_program = try_build(add_qubits, program, (2,))
    for path, node in iter_nodes(program.operations):
        if list_node_prerequisites(node, platform):
            qubits = get_targets(node) if isinstance(node, ir.Operation | ir.Block) else ()
            qubits = tuple(dict.fromkeys((*qubits, *getattr(node, "qubits", ()), *range(program.num_qubits))))
            for new_node in _iter_ordinary_nodes(node, program, platform, qubits):
                yield partial(replace_node, program, path, new_node)
            if wider_program:
                for new_node in _iter_ordinary_nodes(node, wider_program, platform, (program.num_qubits,)):
                    yield partial(replace_node, wider_program, path, new_node)
        if isinstance(node, ir.Measure) and "rewritten-bit" in program.features:
            register = make_register(program, len(node.bits))
            extended_program = replace(program, registers=(*program.registers, register))
            yield partial(replace_node, extended_program, path, replace(node, bits=register.bits))
    yield from _iter_measured_programs(program)


def _iter_ordinary_nodes(
    node: ir.Instruction, program: ir.Program, platform: Platform, qubits: tuple[int, ...]
) -> Iterator[ir.Instruction]:
    gates = _make_gates(program, platform, qubits)
    yield from gates
    if node.bodies and not node.bodies[0]:
        for gate in gates[:2]:
            filled_node = node.with_bodies(((gate,), *node.bodies[1:]))
            if isinstance(filled_node, ir.Block) and gate.qubits[0] not in filled_node.qubits:
                filled_node = replace(filled_node, qubits=filled_node.qubits + gate.qubits)
            yield filled_node
    if isinstance(node, ir.Operation):
        yield from _iter_renamed_gates(node, ORDINARY_GATES)
        for angle in ORDINARY_ANGLES:
            yield replace(node, params=tuple(angle if isinstance(old, float) else old for old in node.params))
    if isinstance(node, ir.Operation | ir.Block):
        modifiers = (replace(item, exponent=2.0) if item.kind == "power" else item for item in node.modifiers)
        yield replace(node, modifiers=tuple(modifiers))


def _make_gates(program: ir.Program, platform: Platform, qubits: tuple[int, ...]) -> list[ir.Operation]:
    """Return ordinary gates on the first of `qubits`."""
    definitions = [GATE_DEFINITIONS[name] for name in ORDINARY_GATES]
    if program.shape[qubits[0]] > 2:
        definitions = [
            definition
            for definition in GATE_DEFINITIONS.values()
            if definition.supports_qudits and definition.is_unitary and definition.num_qubits == 1
        ]
    gates = []
    for definition in definitions:
        if GATE_PREFIX + definition.name in platform.capabilities and (definition.num_qubits or 0) <= len(
            qubits
        ):
            targets, params = qubits[: definition.num_qubits], (1.0,) * definition.num_params
            shape, sample_data = tuple(program.shape[qubit] for qubit in targets), definition.sample_data
            samples = [sample_data(Random(seed), shape) for seed in range(8)] if sample_data else [()]
            if definition.supports_qudits or set(shape) == {2}:
                simplest_data = min(samples, key=lambda data: len(repr(data)))
                gates.append(ir.Operation(definition.name, targets, params, data=simplest_data))
    return gates


def _iter_renamed_gates(node: ir.Operation, names: tuple[str, ...]) -> Iterator[ir.Operation]:
    """Yield `node` as each other gate of `names` with its qubit count, with the same modifiers and style."""
    for definition in map(GATE_DEFINITIONS.__getitem__, names):
        if definition.name != node.name and definition.num_qubits == len(get_targets(node)):
            params = (*node.params, 1.0)[: definition.num_params]
            yield replace(node, name=definition.name, params=params, data=())


def _iter_measured_programs(program: ir.Program) -> Iterator[Candidate[ir.Program]]:
    """Yield `program` with an initial measurement into the bits that it reads and never writes."""
    written_bits = get_written_bits(program.operations)
    reads = (read for node in ir.walk(program.operations) for read in get_reads(node))
    bits = dict.fromkeys(read.bits[0] for read in reads if written_bits.isdisjoint(read.bits))
    for base_program in (program, try_build(add_qubits, program, (2,))) if bits else ():
        if base_program:
            measurements = (ir.Measure((base_program.num_qubits - 1,), (bit,)) for bit in bits)
            operations = (*measurements, *program.operations)
            yield partial(try_build, replace, base_program, operations=operations)


def iter_crash_neighbors(program: ir.Program) -> Iterator[tuple[str, ir.Program | None]]:
    """Yield programs that differ from `program` in one operation, each with a phrase for the difference."""
    nodes = list(iter_nodes(program.operations))
    for path, _ in nodes if len(nodes) > 1 else ():
        yield "with one operation less", replace_node(program, path)
    for qubit in range(0 if program.dimensions else min(program.num_qubits, 3)):
        operations = (ir.Operation("x", (qubit,)), *program.operations)
        yield "after an X gate", try_build(replace, program, operations=operations)
    for path, node in nodes:
        # A substitute for the only operation would leave nothing of the crash's input.
        if isinstance(node, ir.Operation) and (len(nodes) > 1 or node.modifiers or node.style):
            for gate in _iter_renamed_gates(node, ASYMMETRIC_GATES):
                yield f"with the gate {gate.name} for {node.name}", replace_node(program, path, gate)
                if gate.modifiers and gate.modifiers != (ir.INVERSE,):
                    inverse = replace(gate, modifiers=(ir.INVERSE,), qubits=get_targets(gate))
                    yield "with an inverse as the gate's modifier", replace_node(program, path, inverse)
        if isinstance(node, ir.Operation) and any(isinstance(angle, float) for angle in node.params):
            for angle in (math.pi, 0.0):
                params = tuple(angle if isinstance(old, float) else old for old in node.params)
                yield "with another angle", replace_node(program, path, replace(node, params=params))
