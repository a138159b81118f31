"""Gates under 5-9 controls, where synthesis switches to recursive, ancilla-based or logarithmic-depth methods."""

from random import Random

from qcross.cases import ProgramConstraints
from qcross.program import Operation, Program, make_control

from .angles import sample_mixed_angle
from .gate_lists import build_program, sample_gate_list, sample_gate_set, should_use_feature

CONTROL_COUNTS = (5, 5, 5, 6, 6, 7, 8, 9)
TARGET_GATES = ("x", "x", "y z", "p rz", "rx ry", "h s t sx u swap")
"""Each entry has the same probability. SDKs have dedicated methods for all but the last."""


def generate_many_controls(rng: Random, constraints: ProgramConstraints) -> Program | None:
    if not (gates := sample_gate_set(rng, constraints, rng.choice(TARGET_GATES), 2, 1)):
        return None
    (gate,) = gates
    control_count = min(rng.choice(CONTROL_COUNTS), constraints.max_qubits - gate.num_qubits)
    if control_count < min(CONTROL_COUNTS):
        return None
    # A synthesis method may borrow the idle qubits as ancillas.
    width = control_count + gate.num_qubits
    num_qubits = min(width + rng.choice((0, 0, 1, 2)), constraints.max_qubits)
    qubits = tuple(rng.sample(range(num_qubits), width))
    has_open_controls = should_use_feature(rng, constraints, "open-control", 0.3)
    state = rng.choices((0, 1, 1) if has_open_controls else (1,), k=control_count)
    angles = tuple(sample_mixed_angle(rng) for _ in gate.params)
    # The gate must act on the all-zero input too, which is all that a simulator's result shows.
    operations = [Operation("x", (qubit,)) for qubit, value in zip(qubits, state, strict=False) if value]
    other_gates = sample_gate_set(rng, constraints, "h ry t", num_qubits, 2)
    operations += sample_gate_list(rng, other_gates, num_qubits, rng.randint(0, 3))
    operations.append(Operation(gate.name, qubits, angles, (make_control(*state),)))
    return build_program(rng, constraints, num_qubits, operations)
