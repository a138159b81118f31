from dataclasses import replace
from random import Random

from qcross.cases import ProgramConstraints, Relation, Subprogram
from qcross.program import Program, Register
from qcross.program.editing import get_unused_name, map_qubits

MAX_REGISTER_SIZE = 2


def rewrite_program(program: Program, rng: Random, constraints: ProgramConstraints) -> list[Subprogram]:
    max_added_qubits = min(MAX_REGISTER_SIZE, constraints.max_qubits - program.num_qubits)
    can_add_qubits = max_added_qubits > 0 and not program.dimensions
    if can_add_qubits and ("unwritten-bit" not in constraints.features or rng.random() < 0.7):
        extended_program = _add_idle_qubits(
            program, rng.randint(1, max_added_qubits), prepend=rng.random() < 0.5
        )
    else:
        register = Register(get_unused_name(program, "c"), rng.randint(1, MAX_REGISTER_SIZE))
        extended_program = replace(program, registers=(*program.registers, register))
    return [Subprogram(extended_program, {bit: bit for bit in program.bits})]


def _add_idle_qubits(program: Program, qubit_count: int, *, prepend: bool) -> Program:
    old_registers = program.qubit_registers or (Register("q", program.num_qubits),)
    name = get_unused_name(replace(program, qubit_registers=old_registers), "q")
    new_registers = (Register(name, qubit_count),)
    registers = new_registers + old_registers if prepend else old_registers + new_registers
    num_qubits = program.num_qubits + qubit_count
    operations = map_qubits(program.operations, range(qubit_count if prepend else 0, num_qubits))
    return replace(program, num_qubits=num_qubits, qubit_registers=registers, operations=operations)


RELATION = Relation(
    "extra-register",
    "Adding an unused register preserves the output distribution.",
    rewrite_program,
    required_features=frozenset({"qubit-registers"}),
)
