"""Input generation for transform checks: random circuits, or all sequences over a gate set."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import permutations, product
from random import Random
from typing import ClassVar

from bloqs import GATES
from qcross.errors import BadInput
from qcross.program import Body, Instruction, Measure, Operation, Program, Register
from qcross.testing.alignment import MAX_QUBITS
from qcross.testing.arguments import parse_gate_names, validate_integer

__tracebackhide__ = True

DEFAULT_RANDOM_GATES = "h,x,y,z,s,sdg,t,tdg,rx,ry,rz,cx,cz,swap"
DEFAULT_EXHAUSTIVE_GATES = "h,s,sdg,t,tdg,cx"
MAX_GATES = 100_000
MAX_SEQUENCES = 10**9
GATE_ARITIES = {name: (gate.num_qubits, len(gate.params)) for name, gate in GATES.items()}
GATE_ARITIES |= dict.fromkeys(("measure", "reset", "barrier"), (1, 0))
SPECIAL_ANGLES = tuple(multiple * math.pi / 4 for multiple in range(-4, 9))
"""Compilers special-case these angles, and uniform sampling never produces them."""


@dataclass(frozen=True)
class GateSet:
    qubit_count: int
    gates: tuple[str, ...]

    @classmethod
    def from_arguments(cls, qubit_count: int, gates: str | Iterable[str] | None, default: str) -> "GateSet":
        qubit_count = validate_integer("qubits", qubit_count, 1, MAX_QUBITS)
        names = parse_gate_names(default if gates is None else gates, GATE_ARITIES)
        oversized_gates = [name for name in names if GATE_ARITIES[name][0] > qubit_count]
        if oversized_gates and gates is not None:
            name = oversized_gates[0]
            raise BadInput(f"{name} needs {GATE_ARITIES[name][0]} qubits, but qubits is {qubit_count}.")
        return cls(qubit_count, tuple(name for name in names if name not in oversized_gates))

    @cached_property
    def registers(self) -> tuple[Register, ...]:
        return (Register("m", self.qubit_count),) if "measure" in self.gates else ()

    def make_instruction(
        self, name: str, qubits: tuple[int, ...], angles: tuple[float, ...] = ()
    ) -> Instruction:
        return Measure(qubits, (("m", qubits[0]),)) if name == "measure" else Operation(name, qubits, angles)

    def make_program(self, body: Body) -> Program:
        return Program(self.qubit_count, body, self.registers)


@dataclass(frozen=True)
class RandomBatch:
    """Random circuits that depend only on `seed` and `index`, and not on the worker count."""

    is_generated: ClassVar[bool] = False
    gate_set: GateSet
    lengths: range
    seed: int
    index: int
    size: int
    records_gates: bool = False

    def __iter__(self) -> Iterator[Program]:
        rng, gate_set = Random(f"{self.seed}/{self.index}"), self.gate_set
        get_fixed_instruction = cache(gate_set.make_instruction)
        for _ in range(self.size):
            body = []
            for name in rng.choices(gate_set.gates, k=rng.choice(self.lengths)):
                qubit_count, angle_count = GATE_ARITIES[name]
                qubits: tuple[int, ...] = ()
                while len(qubits) < qubit_count:
                    if (qubit := int(rng.random() * gate_set.qubit_count)) not in qubits:
                        qubits += (qubit,)
                if angle_count:
                    angles = tuple(sample_angle(rng) for _ in range(angle_count))
                    body.append(gate_set.make_instruction(name, qubits, angles))
                else:
                    body.append(get_fixed_instruction(name, qubits))
            yield gate_set.make_program(tuple(body))


def sample_angle(rng: Random) -> float:
    return rng.choice(SPECIAL_ANGLES) if rng.random() < 0.3 else rng.uniform(-2 * math.pi, 2 * math.pi)


@dataclass(frozen=True)
class ExhaustiveBatch:
    """All circuits of `length` instructions that begin with `prefix`, in lexicographic order."""

    is_generated: ClassVar[bool] = False
    records_gates: ClassVar[bool] = False
    gate_set: GateSet
    instructions: Body
    prefix: Body
    length: int

    @property
    def size(self) -> int:
        return int(len(self.instructions) ** (self.length - len(self.prefix)))

    def __iter__(self) -> Iterator[Program]:
        suffixes = product(self.instructions, repeat=self.length - len(self.prefix))
        return (self.gate_set.make_program(self.prefix + suffix) for suffix in suffixes)


def make_length_range(min_gates: int, max_gates: int) -> range:
    minimum = validate_integer("min_gates", min_gates, 0, MAX_GATES)
    maximum = validate_integer("max_gates", max_gates, 1, MAX_GATES)
    if minimum > maximum:
        raise BadInput(f"min_gates is {minimum}, which is above max_gates, {maximum}.")
    return range(minimum, maximum + 1)


def enumerate_instructions(gate_set: GateSet, max_length: int) -> Body:
    """Return each gate on each permutation of qubits. Raise BadInput if there are too many sequences."""
    if name := next((name for name in gate_set.gates if GATE_ARITIES[name][1]), None):
        raise BadInput(f"{name} takes an angle, so its circuits cannot be enumerated. Use check instead.")
    gate_count = sum(math.perm(gate_set.qubit_count, GATE_ARITIES[name][0]) for name in gate_set.gates)
    sequence_count = gate_count ** validate_integer("max_length", max_length, 1, 64)
    if sequence_count > MAX_SEQUENCES or gate_count > MAX_GATES:
        raise BadInput(
            f"{gate_count:,} instructions give {gate_count}^{max_length} sequences of length {max_length}. "
            f"The limits are {MAX_GATES:,} instructions and {MAX_SEQUENCES:,} sequences."
        )
    return tuple(
        gate_set.make_instruction(name, qubits)
        for name in gate_set.gates
        for qubits in permutations(range(gate_set.qubit_count), GATE_ARITIES[name][0])
    )
