"""Runs of rotations whose product is near a special case of a pass that merges or resynthesizes them."""

from random import Random

from bloqs import Gate
from qcross.cases import ProgramConstraints
from qcross.cases.generator import sample_gate
from qcross.program import Operation, Program

from .angles import sample_near_special_angle, sample_quarter_pi_multiple, sample_short_decimal
from .gate_lists import build_program, sample_gate_set

ONE_QUBIT_ROTATIONS = "rx ry rz p"
TWO_QUBIT_ROTATIONS = "rxx ryy rzz rzx cp crx cry crz"


def generate_rotation_runs(rng: Random, constraints: ProgramConstraints) -> Program | None:
    num_qubits = min(rng.choice((1, 1, 2, 2, 3)), constraints.max_qubits)
    if not (gates := sample_gate_set(rng, constraints, ONE_QUBIT_ROTATIONS, num_qubits, 3)):
        return None
    gates += sample_gate_set(rng, constraints, TWO_QUBIT_ROTATIONS, num_qubits, rng.randint(0, 2))
    separators = sample_gate_set(rng, constraints, "cx cz", num_qubits, 1)
    operations: list[Operation] = []
    for _ in range(rng.choice((1, 1, 2, 3))):
        qubits = rng.sample(range(num_qubits), num_qubits)
        operations += rng.choice((_sample_euler_run, _sample_split_rotation))(rng, gates, qubits)
        if separators and rng.random() < 0.6:
            operations.append(sample_gate(rng, separators, qubits))
    return build_program(rng, constraints, num_qubits, operations)


def _make_rotation(gate: Gate, qubits: list[int], angle: float) -> Operation:
    return Operation(gate.name, tuple(qubits[: gate.num_qubits]), (angle,))


def _sample_euler_run(rng: Random, gates: list[Gate], qubits: list[int]) -> list[Operation]:
    """Return three rotations of which the middle one is near a special angle. The outer ones often share an axis."""
    first, middle = rng.sample(gates, 2) if gates[1:] else gates * 2
    last = first if rng.random() < 0.7 else rng.choice(gates)
    sample_angle = rng.choice((sample_short_decimal, sample_short_decimal, sample_quarter_pi_multiple))
    first_angle = sample_angle(rng)
    last_angle = rng.choice((sample_angle(rng), sample_angle(rng), 0.0 - first_angle))
    rotations = (first, first_angle), (middle, sample_near_special_angle(rng)), (last, last_angle)
    return [_make_rotation(gate, qubits, angle) for gate, angle in rotations]


def _sample_split_rotation(rng: Random, gates: list[Gate], qubits: list[int]) -> list[Operation]:
    """Return adjacent rotations about one axis, of which only the sum is near a special angle."""
    gate, angles = rng.choice(gates), [sample_short_decimal(rng) for _ in range(rng.choice((1, 1, 2, 3)))]
    angles.append(sample_near_special_angle(rng) - sum(angles))
    return [_make_rotation(gate, qubits, angle) for angle in angles]
