"""Helpers for generators of flat gate lists."""

from collections.abc import Callable, Iterable
from random import Random

from bloqs import Gate
from qcross.cases import ProgramConstraints
from qcross.cases.generator import sample_gate, sample_uniform_angle
from qcross.program import Operation, Program
from qcross.program.editing import measure_all


def sample_gate_set(
    rng: Random, constraints: ProgramConstraints, names: str, num_qubits: int, max_count: int
) -> list[Gate]:
    """Return up to `max_count` of the gates in `names` that satisfy `constraints` and fit on `num_qubits`."""
    gates = [gate for gate in constraints.list_standard_gates(num_qubits) if gate.name in names.split()]
    return rng.sample(gates, min(max_count, len(gates)))


def sample_gate_list(
    rng: Random,
    gates: list[Gate],
    num_qubits: int,
    length: int,
    sample_angle: Callable[[Random], float] = sample_uniform_angle,
) -> list[Operation]:
    return [sample_gate(rng, gates, range(num_qubits), sample_angle) for _ in range(length if gates else 0)]


def build_program(
    rng: Random, constraints: ProgramConstraints, num_qubits: int, operations: Iterable[Operation]
) -> Program:
    """Return a program of `operations`. Half of the results end in measurement, so compilers may drop phases."""
    program = Program(num_qubits, tuple(operations))
    return measure_all(program) if should_use_feature(rng, constraints, "measure", 0.5) else program


def should_use_feature(rng: Random, constraints: ProgramConstraints, name: str, probability: float) -> bool:
    """Return True if the feature `name` is required, and with `probability` if it is only allowed."""
    is_required = name in constraints.required_features
    return is_required or (name in constraints.features and rng.random() < probability)
