"""Gate lists with terminal measurement, distributed as in MorphQ (Paltenghi and Pradel, 2023)."""

from random import Random

from qcross.cases import Generator, ProgramConstraints
from qcross.cases.generator import sample_gate
from qcross.program import Program
from qcross.program.editing import measure_all

MIN_QUBITS, MAX_QUBITS = 2, 11
MAX_GATES = 30


def generate_program(rng: Random, constraints: ProgramConstraints) -> Program | None:
    if constraints.max_qubits < MIN_QUBITS:
        return None
    num_qubits = rng.randint(MIN_QUBITS, min(MAX_QUBITS, constraints.max_qubits))
    if not (gates := constraints.list_standard_gates(num_qubits)):
        return None
    # A small subset makes equal gates adjacent more often, which triggers compiler optimizations.
    subset = rng.sample(gates, round(len(gates) ** rng.random()))
    operations = tuple(sample_gate(rng, subset, range(num_qubits)) for _ in range(rng.randint(0, MAX_GATES)))
    program = Program(num_qubits, operations)
    return measure_all(program) if "measure" in constraints.features else program


GENERATOR = Generator("morphq", generate_program, weight=0.1)
