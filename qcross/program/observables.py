"""Results that a circuit requests after its last operation, other than its classical bits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from qcross.program.gates import Matrix

type Factor = tuple[Matrix, tuple[int, ...]]
"""A matrix, and the indices into `Observable.qubits` that it acts on."""
type Terms = tuple[tuple[float, tuple[Factor, ...]], ...]
"""A Hermitian operator, as a weighted sum of tensor products."""


@dataclass(frozen=True, eq=False)
class Observable:
    """One requested result. `kind` determines which of the other fields apply.

    "mean" and "variance" are those of `operator`. "eigenvalues" is the distribution over `projectors`. "outcomes"
    is the distribution of `qubits` after the gates in `basis_change`. "state" is any function of the reduced
    state of `qubits`.
    """

    name: str
    """The SDK's name for the type of result. Results of different names are never equal."""
    kind: Literal["mean", "variance", "eigenvalues", "outcomes", "state"]
    qubits: tuple[int, ...]
    description: str
    operator: Terms = ()
    projectors: Mapping[float, Terms] = field(default_factory=dict)
    basis_change: tuple[Factor, ...] = ()
    shot_group: Literal["wires", "pauli"] | None = None
    """Results in one group are sampled from the same shots, so their correlation is observable too.

    A "pauli" result samples one Pauli word P, and its projectors are (I + P) / 2 and (I - P) / 2.
    """

    def map_qubits(self, mapping: Mapping[int, int]) -> Self:
        return replace(self, qubits=tuple(mapping[qubit] for qubit in self.qubits))
