"""The metamorphic relation interface."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from qcross.cases.generator import ProgramConstraints
from qcross.program import Bit, Program


@dataclass(frozen=True)
class Subprogram:
    """A rewritten program, with a map from its compared bits to the bits of the original program."""

    program: Program
    original_bits: Mapping[Bit, Bit]

    @classmethod
    def from_program(cls, program: Program) -> "Subprogram":
        """Return `program` with the identity bit map."""
        return cls(program, {bit: bit for bit in program.bits})


@dataclass(frozen=True)
class Relation:
    """A transformation that must preserve a program's results. It contains no SDK call.

    It is implemented by `rewrite`, by the platform steps whose `relation` is its name, or by both.
    """

    name: str
    contract: str
    rewrite: Callable[[Program, Random, ProgramConstraints], Sequence[Subprogram] | None] | None = None
    """Returns None for a program that it does not apply to."""
    required_features: frozenset[str] = frozenset()
    """The features that the rewrite adds, which a platform must have."""
    list_platform_paths: Callable[[Collection[str]], Iterable[tuple[str, ...]]] | None = None
    """For a cross-platform relation: given the enabled platforms, returns the sequences to convert through."""
    formats: tuple[str, ...] = ()
    """The text formats of those conversions."""
