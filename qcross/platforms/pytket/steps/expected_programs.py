"""The expected outputs of Circuit's methods, computed on a Program from their documentation."""

from dataclasses import replace

from qcross import reference
from qcross.platforms import Options
from qcross.program import INVERSE, Block, Measure, Modifier, Operation, Program, make_control
from qcross.program.editing import make_register, map_qubits


def _apply_modifier(modifier: Modifier, program: Program) -> Program:
    qubit_count = program.num_qubits + modifier.num_qubits
    body = map_qubits(program.operations, range(modifier.num_qubits, qubit_count))
    return Program(qubit_count, (Block(body, tuple(range(qubit_count)), modifiers=(modifier,)),))


def invert_program(program: Program, _options: Options) -> Program:
    return replace(_apply_modifier(INVERSE, program), registers=program.registers)


def add_controls(program: Program, options: Options) -> Program:
    return _apply_modifier(make_control(*map(int, options["state"])), program)


def transpose_program(program: Program, _options: Options) -> Program:
    elements = tuple(reference.unitary(program).T.ravel().tolist())
    gate = Operation("unitary", tuple(range(program.num_qubits)), data=elements)
    return replace(program, operations=(gate,))


def list_shifted_indices(program: Program, options: Options) -> list[int]:
    return [(index + options.get("shift", 0)) % program.num_qubits for index in range(program.num_qubits)]


def shift_qubits(program: Program, options: Options) -> Program:
    return replace(program, operations=map_qubits(program.operations, list_shifted_indices(program, options)))


def append_copy(program: Program, options: Options) -> Program:
    return replace(program, operations=program.operations + shift_qubits(program, options).operations)


def measure_all(program: Program, _options: Options) -> Program:
    """Measure every qubit of `program` into a new register, and sort the registers by name, as pytket does."""
    outcome = make_register(program, program.num_qubits, "meas")
    operations = (*program.operations, Measure(tuple(range(program.num_qubits)), outcome.bits))
    registers = sorted((*program.registers, outcome), key=lambda register: register.name)
    return replace(program, operations=operations, registers=tuple(registers))
