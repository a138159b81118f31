"""Clifford and Clifford+T circuits, which have dedicated simulators, passes and target bases."""

from functools import partial
from math import pi
from random import Random

from qcross.cases import Generator, ProgramConstraints
from qcross.cases.generator import sample_gate
from qcross.platforms.graphs import DEVICE_QUBIT_COUNTS
from qcross.program import Program

from .gate_lists import build_program, sample_gate_list, sample_gate_set

ONE_QUBIT_GATES = "id h x y z s sdg sx sxdg"
TWO_QUBIT_GATES = "cx cy cz swap iswap dcx ecr"
ROTATIONS = "rx ry rz p u rxx ryy rzz rzx"
"""Clifford gates when their angles are multiples of π/2."""


def _generate_clifford(rng: Random, constraints: ProgramConstraints, *, with_t: bool) -> Program | None:
    num_qubits = min(rng.choice((1, 1, 2, 2, 2, 3, 3, 4, 5, 6)), constraints.max_qubits)
    sample_gates = partial(sample_gate_set, rng, constraints)
    gates = sample_gates(ONE_QUBIT_GATES, num_qubits, rng.randint(1, 5))
    gates += sample_gates("h", num_qubits, rng.randint(0, 1))
    gates += sample_gates(TWO_QUBIT_GATES, num_qubits, rng.randint(1, 2))
    gates += sample_gates(ROTATIONS, num_qubits, rng.choice((0, 0, 1, 2)))
    if with_t:
        gates += sample_gates("t tdg", num_qubits, 2)
        gates += sample_gates("cs csdg ch csx ccx ccz", num_qubits, rng.choice((0, 0, 1)))
    length, angle_step = rng.choice((3, 5, 8, 12, 20, 32)), pi / 4 if with_t else pi / 2
    operations = sample_gate_list(rng, gates, num_qubits, length, lambda rng: rng.randint(-8, 8) * angle_step)
    return build_program(rng, constraints, num_qubits, operations) if operations else None


def _generate_device_scale(rng: Random, constraints: ProgramConstraints) -> Program | None:
    num_qubits = rng.randint(DEVICE_QUBIT_COUNTS.start, min(DEVICE_QUBIT_COUNTS[-1], constraints.max_qubits))
    one_qubit_gates = sample_gate_set(rng, constraints, ONE_QUBIT_GATES, num_qubits, 4)
    two_qubit_gates = sample_gate_set(rng, constraints, TWO_QUBIT_GATES, num_qubits, rng.randint(1, 3))
    if not one_qubit_gates or not two_qubit_gates:
        return None
    # A small `span` may be routed without swaps; a large span needs long swap chains.
    span = rng.choice((2, 3, 8, num_qubits))
    starts = (rng.randint(0, num_qubits - span) for _ in range(rng.randint(num_qubits // 3, 2 * num_qubits)))
    gate_sets = one_qubit_gates, two_qubit_gates
    operations = [sample_gate(rng, rng.choice(gate_sets), range(start, start + span)) for start in starts]
    return build_program(rng, constraints, num_qubits, operations)


CLIFFORD = Generator("clifford", partial(_generate_clifford, with_t=False), weight=0.06)
CLIFFORD_T = Generator("clifford-t", partial(_generate_clifford, with_t=True), weight=0.06)
WIDE_CLIFFORD = Generator("wide-clifford", _generate_device_scale, is_device_scale=True)
