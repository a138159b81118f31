"""Long sequences of a few gate types on 1-3 qubits, to exercise resynthesis and gate fusion."""

from random import Random

from qcross.cases import Generator, ProgramConstraints
from qcross.program import Program

from .angles import sample_mixed_angle, sample_quarter_pi_multiple
from .gate_lists import build_program, sample_gate_list, sample_gate_set
from .rotations import generate_rotation_runs

GATE_GROUPS = (("z s sdg", "x y"), ("s sdg t tdg", "h sx"), ("z s t rz p", "h x y sx sxdg rx ry u"))
"""(diagonal, non-diagonal) gate names. Products are exact in group 0, discrete in group 1 and arbitrary in group 2."""
TWO_QUBIT_GATES = "cx cz swap"
ROTATION_RUN_PROBABILITY = 0.35
LONG_RUN_PROBABILITY = 0.025
BUFFER_SIZES = (32, 32, 64, 64, 100, 128, 128, 256, 256, 512)
"""Typical sizes of a block, a buffer or a search window. A long run exceeds one by up to a quarter."""


def generate_program(rng: Random, constraints: ProgramConstraints) -> Program | None:
    if rng.random() < ROTATION_RUN_PROBABILITY:
        return generate_rotation_runs(rng, constraints)
    num_qubits = min(rng.choice((1, 2, 2, 3)), constraints.max_qubits)
    gates = []
    for names in rng.choice(GATE_GROUPS):
        gates += sample_gate_set(rng, constraints, names, num_qubits, rng.randint(1, 3))
    gates = gates * 2 + sample_gate_set(rng, constraints, TWO_QUBIT_GATES, num_qubits, 1)
    gate_count = rng.randint(8, 28)
    if rng.random() < LONG_RUN_PROBABILITY:
        gate_count = (size := rng.choice(BUFFER_SIZES)) + rng.randint(1, size // 4)
        # With fewer kinds, a whole run commutes or merges, so a pass collects it into one block.
        gates = rng.sample(gates, min(len(gates), rng.choice((1, 2, 3, len(gates)))))
    sample_angle = rng.choice((sample_quarter_pi_multiple, sample_quarter_pi_multiple, sample_mixed_angle))
    operations = sample_gate_list(rng, gates, num_qubits, gate_count, sample_angle)
    return build_program(rng, constraints, num_qubits, operations) if operations else None


GENERATOR = Generator("runs", generate_program, weight=0.3)
