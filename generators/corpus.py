"""Mutated slices of the circuits passed with `--corpus`."""

from itertools import chain
from random import Random

from qcross.cases import Generator, ProgramConstraints
from qcross.lowering.unrolling import substitute_symbols
from qcross.program import Body, Instruction, Operation, Program, Register, Symbol, walk
from qcross.program.editing import map_angles, map_bits, map_qubits, measure_all
from qcross.program.features import get_node_features
from qcross.program.instructions import get_bits, get_qubits

from .algorithms.mutations import mutate_program
from .angles import sample_short_decimal
from .gate_lists import build_program

SLICE_LENGTHS = (6, 12, 12, 24, 24, 60, 200)
"""Slice lengths. Most bugs need few operations, and long cases are slow to execute and reduce."""


def generate_program(rng: Random, constraints: ProgramConstraints) -> Program | None:
    if not constraints.corpus:
        return None
    source = rng.choice(constraints.corpus)
    nodes = _sample_slice(rng, source.operations, constraints)
    if not (qubits := sorted(get_qubits(nodes))):
        return None
    nodes = map_qubits(nodes, {qubit: wire for wire, qubit in enumerate(qubits)})
    program = _declare_used_bits(len(qubits), nodes, source)
    if "measure" in constraints.required_features - program.features:
        program = measure_all(program)
    if not constraints.is_satisfied_by(program):
        operations = (node for node in nodes if isinstance(node, Operation))
        program = build_program(rng, constraints, len(qubits), operations)
    # A symbol with the value 0 would make its gate the identity.
    if substitutions := {
        symbol.name: Symbol(f"t{index}", symbol.value or sample_short_decimal(rng))
        for index, symbol in enumerate(program.symbols)
    }:
        program = map_angles(program, lambda angle: substitute_symbols(angle, substitutions))
    return mutate_program(rng, program, constraints)


def _sample_slice(rng: Random, body: Body, constraints: ProgramConstraints) -> Body:
    """Return a slice of `body`, omitting nodes that exceed `constraints.features` or `constraints.max_qubits`."""
    slice_length = rng.choice(SLICE_LENGTHS)
    start = rng.randint(0, max(0, len(body) - slice_length))
    nodes: list[Instruction] = []
    qubits: set[int] = set()
    for node in body[start : start + slice_length]:
        is_supported = all(map(constraints.features.issuperset, map(get_node_features, walk([node]))))
        if is_supported and len(extended_qubits := qubits | get_qubits([node])) <= constraints.max_qubits:
            nodes.append(node)
            qubits = extended_qubits
    return tuple(nodes)


def _declare_used_bits(num_qubits: int, nodes: Body, source: Program) -> Program:
    """Return a program of `nodes` that declares only the bits they use, in registers named c, c1, c2, ..."""
    used_bits = get_bits(nodes)
    used_groups = ([bit for bit in register.bits if bit in used_bits] for register in source.registers)
    groups = list(filter(None, used_groups))
    registers = tuple(Register(f"c{index or ''}", len(bits)) for index, bits in enumerate(groups))
    bit_map = dict(zip(chain(*groups), chain(*(register.bits for register in registers)), strict=True))
    return Program(num_qubits, map_bits(nodes, bit_map), registers)


GENERATOR = Generator("corpus", generate_program, weight=0.0)
"""If there is a corpus, the planner assigns half of the cases to this generator."""
