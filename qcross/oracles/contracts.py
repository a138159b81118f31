"""Contracts: the property that an SDK call must preserve, or the output that it must compute."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from qcross import reference
from qcross.program import Program
from qcross.program.gates import Matrix
from qcross.reference import Preserves

type Options = Mapping[str, Any]


@dataclass(frozen=True)
class Contract:
    preserves: Preserves = Preserves.STATE
    requires_zero_state: bool = False
    """If true, the contract applies only to the all-zero input state."""
    tolerance: float = 1e-9
    per_gate_tolerance: float = 0.0
    """The SDK's intentional rounding error per input operation."""

    def compute_tolerance(self, program: Program) -> float:
        return self.tolerance + self.per_gate_tolerance * program.size

    def compose_with(self, other: "Contract") -> "Contract":
        """Return the contract of this step followed by `other`."""
        return Contract(
            min(self.preserves, other.preserves),
            self.requires_zero_state or other.requires_zero_state,
            self.tolerance + other.tolerance,
            self.per_gate_tolerance + other.per_gate_tolerance,
        )


@dataclass(frozen=True)
class SimulatorOutput:
    name: str
    compute_expected: Callable[[Program, Options], Matrix]

    @property
    def has_global_phase(self) -> bool:
        return self.name in ("state", "unitary")


STATE = SimulatorOutput("state", lambda program, _: reference.state(program))
UNITARY = SimulatorOutput("unitary", lambda program, _: reference.unitary(program))
DENSITY_MATRIX = SimulatorOutput("density matrix", lambda program, _: reference.density_matrix(program))
