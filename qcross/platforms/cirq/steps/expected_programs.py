"""The expected outputs of the steps that change what a program computes."""

import math
import operator
from dataclasses import replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from qcross.platforms import Options
from qcross.platforms.cirq.emitter.keys import to_built_program
from qcross.program import INVERSE, Block, For, Instruction, Measure, Operation, Program, make_control
from qcross.program.editing import edit_program, map_bits
from qcross.program.instructions import get_qubits

_BOOLEAN_OPERATORS = {"&": operator.and_, "|": operator.or_, "^": operator.xor}


def _append_node(program: Program, node: Instruction) -> Program:
    return replace(program, operations=(*program.operations, node))


def repeat_tail(program: Program, options: Options) -> Program:
    head, tail = program.operations[: -options["length"]], program.operations[-options["length"] :]
    loop = For(tail, (0, 1), style=("repetition-ids",) if options["ids"] else ())
    return to_built_program(replace(program, operations=(*head, loop)))


def repeat_program(program: Program, _options: Options) -> Program:
    return replace(program, operations=program.operations * 2)


def add_noise(program: Program, _options: Options) -> Program:
    """Apply `cirq.amplitude_damp(0.25)` to every used qubit after each operation."""
    qubits = sorted(get_qubits(program.operations))
    noise = [Operation("cirq_amplitude_damp", (qubit,), data=(0.25,)) for qubit in qubits]
    return replace(program, operations=tuple(item for node in program.operations for item in (node, *noise)))


def invert_program(program: Program, _options: Options) -> Program:
    block = Block(program.operations, tuple(range(program.num_qubits)), modifiers=(INVERSE,))
    return replace(program, operations=(block,))


def add_control(program: Program, options: Options) -> Program:
    width = program.num_qubits
    block = Block(program.operations, (width, *range(width)), modifiers=(make_control(options["value"]),))
    return Program(width + 1, (block,), dimensions=program.dimensions and (*program.dimensions, 2))


def add_controls(program: Program, options: Options) -> Program:
    count = options["controls"]
    block = Block(program.operations, (*range(1, count + 1), 0), modifiers=(make_control(*[1] * count),))
    return Program(count + 1, (block,))


def append_controlled_x(program: Program, options: Options) -> Program:
    control_count = min(options["controls"], program.num_qubits - 1)
    gate = Operation("x", (*range(1, control_count + 1), 0), modifiers=(make_control(*[1] * control_count),))
    return _append_node(program, gate)


def append_cphase(program: Program, options: Options) -> Program:
    return _append_node(program, Operation("cp", (0, 1), (math.pi * options["exponent"],)))


def move_measurements_last(program: Program, _options: Options) -> Program:
    operations = sorted(program.operations, key=lambda node: isinstance(node, Measure))
    return replace(program, operations=tuple(operations))


def drop_measurements(program: Program, _options: Options) -> Program:
    """Remove the measurements of `program`. Each inverted qubit retains a gate that swaps levels 0 and 1."""

    def make_flip(qubit: int) -> Operation:
        matrix = np.eye(program.shape[qubit], dtype=complex)[[1, 0, *range(2, program.shape[qubit])]]
        return Operation("unitary", (qubit,), data=tuple(matrix.ravel().tolist()))

    def edit_node(node: Instruction) -> list[Instruction]:
        return [make_flip(node.qubits[i]) for i in node.invert] if isinstance(node, Measure) else [node]

    return replace(edit_program(program, edit_node), registers=())


def get_key_rotation(program: Program, _options: Options) -> dict[str, str]:
    names = [register.name for register in program.registers]
    return dict(zip(names, names[1:] + names[:1], strict=True))


def rotate_keys(program: Program, options: Options) -> Program:
    key_map = get_key_rotation(program, options)
    bit_map = {(name, index): (key_map[name], index) for name, index in program.bits}
    registers = tuple(replace(register, name=key_map[register.name]) for register in program.registers)
    return replace(program, operations=map_bits(program.operations, bit_map), registers=registers)


def generate_formulas(program: Program, options: Options) -> list[tuple[str, NDArray[np.bool_]]]:
    """Return Boolean formulas with their truth tables. No variable repeats, because Cirq rejects a constant."""
    rng, width = Random(options["seed"]), program.num_qubits

    def sample_formula(qubits: list[int]) -> tuple[str, NDArray[np.bool_]]:
        if len(qubits) == 1:
            text, table = f"x{qubits[0]}", np.arange(1 << width) >> (width - 1 - qubits[0]) & 1 == 1
        else:
            index, symbol = rng.randrange(1, len(qubits)), rng.choice(list(_BOOLEAN_OPERATORS))
            (left, left_table), (right, right_table) = map(sample_formula, (qubits[:index], qubits[index:]))
            text, table = f"({left} {symbol} {right})", _BOOLEAN_OPERATORS[symbol](left_table, right_table)
        return (f"~{text}", ~table) if rng.random() < 0.3 else (text, table)

    return [sample_formula(rng.sample(range(width), rng.randint(1, width))) for _ in range(rng.randint(1, 3))]


def append_hamiltonian(program: Program, options: Options) -> Program:
    """Append the phase exp(i t/2) per satisfied formula, as BooleanHamiltonianGate's docstring defines it."""
    satisfied_counts = np.sum([table for _, table in generate_formulas(program, options)], axis=0)
    phases = tuple(np.exp(0.5j * options["angle"] * satisfied_counts).tolist())
    return _append_node(program, Operation("diagonal", tuple(range(program.num_qubits)), data=phases))
