"""Reversible classical circuits. They permute basis states, so the outcome is deterministic."""

from random import Random

from qcross.cases import Generator, ProgramConstraints
from qcross.program import Operation, Program, make_control
from qcross.program.common_gates import sample_permutation
from qcross.program.features import GATE_PREFIX

from .gate_lists import build_program, sample_gate_list, sample_gate_set

GATES = "cx swap dcx ccx cswap c3x c4x"


def generate_program(rng: Random, constraints: ProgramConstraints) -> Program | None:
    num_qubits = min(rng.choice((2, 3, 3, 4, 4, 5, 6, 7)), constraints.max_qubits)
    gates = sample_gate_set(rng, constraints, GATES, num_qubits, rng.randint(1, 4))
    if not gates or GATE_PREFIX + "x" not in constraints.features:
        return None
    gates += sample_gate_set(rng, constraints, "x", num_qubits, 1)
    operations = sample_gate_list(rng, gates, num_qubits, rng.randint(1, 12))
    samplers = (_sample_permutation_gate, _sample_controlled_x)
    for sample_operation in rng.choices(samplers, k=rng.randint(0, 3)):
        qubits = tuple(rng.sample(range(num_qubits), rng.randint(2, num_qubits)))
        operation = sample_operation(rng, qubits)
        if Program(num_qubits, (operation,)).features <= constraints.features:
            operations.insert(rng.randint(0, len(operations)), operation)
    input_flips = [Operation("x", (qubit,)) for qubit in range(num_qubits) if rng.random() < 0.5]
    return build_program(rng, constraints, num_qubits, input_flips + operations)


def _sample_permutation_gate(rng: Random, qubits: tuple[int, ...]) -> Operation:
    return Operation("permutation", qubits[:4], data=sample_permutation(rng, (2,) * len(qubits[:4])))


def _sample_controlled_x(rng: Random, qubits: tuple[int, ...]) -> Operation:
    return Operation("x", qubits, modifiers=(make_control(*rng.choices((0, 1, 1), k=len(qubits) - 1)),))


GENERATOR = Generator("reversible", generate_program, weight=0.04)
