"""The generator interface, and the constraints on generated programs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from bloqs import GATES, Gate
from qcross.program import Instruction, Operation, Program
from qcross.program.features import GATE_PREFIX


@dataclass(frozen=True)
class ProgramConstraints:
    """The features that a program may and must use, as determined by the steps that will process it."""

    features: frozenset[str]
    max_qubits: int
    required_features: frozenset[str] = frozenset()
    styles: Mapping[str, Callable[[Instruction], bool]] = field(default_factory=dict)
    """For each style of the platform, a predicate for the instructions to which it applies."""
    is_device_scale: bool = False
    """Whether the steps expect programs with a device's qubit count."""
    corpus: tuple[Program, ...] = ()
    """The user's circuits, as seeds for mutation."""
    identifiers: tuple[str, ...] = ()
    """The identifiers of the installed SDK, each repeated in proportion to its sampling weight."""

    def is_satisfied_by(self, program: Program) -> bool:
        has_valid_features = self.required_features <= program.features <= self.features
        return has_valid_features and program.num_qubits <= self.max_qubits

    def exclude_features(self, features: frozenset[str]) -> "ProgramConstraints":
        return replace(self, features=self.features - features)

    def list_standard_gates(self, num_qubits: int) -> list[Gate]:
        """Return the allowed gates of the bloqs table that act on at most `num_qubits` qubits."""
        max_arity = num_qubits if "wide-gate" in self.features else min(num_qubits, 2)
        return [
            gate
            for gate in GATES.values()
            if gate.num_qubits <= max_arity and GATE_PREFIX + gate.name in self.features
        ]


@dataclass(frozen=True)
class Generator:
    """A program generator. `generate_program` returns None if it cannot satisfy the constraints."""

    name: str
    generate_program: Callable[[Random, ProgramConstraints], Program | None]
    weight: float = 1.0
    """The sampling weight, unless the preset overrides it."""
    is_device_scale: bool = False
    """The generator is used only for constraints with the same `is_device_scale`."""


def sample_uniform_angle(rng: Random) -> float:
    return rng.uniform(0, 2 * math.pi)


def sample_gate(
    rng: Random,
    gates: Sequence[Gate],
    qubits: Sequence[int],
    sample_angle: Callable[[Random], float] = sample_uniform_angle,
) -> Operation:
    gate = rng.choice(gates)
    operands = tuple(rng.sample(qubits, gate.num_qubits))
    return Operation(gate.name, operands, tuple(sample_angle(rng) for _ in gate.params))
