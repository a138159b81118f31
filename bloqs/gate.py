"""The record that describes one gate."""

import cmath
import math
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A Python number, or an object that supports arithmetic with one, such as a SymPy or Quil expression.
Scalar: TypeAlias = Any
Rows: TypeAlias = Sequence[Sequence[Scalar]]
Matrix: TypeAlias = NDArray[np.complex128]


@dataclass(frozen=True, slots=True)
class MathBackend:
    """The functions that a matrix formula may call: those built into Quil."""

    cos: Callable[[Scalar], Scalar]
    sin: Callable[[Scalar], Scalar]
    sqrt: Callable[[Scalar], Scalar]
    cis: Callable[[Scalar], Scalar]  # cis(x) = exp(ix)


FLOAT_BACKEND = MathBackend(math.cos, math.sin, math.sqrt, lambda angle: cmath.rect(1.0, angle))


@dataclass(frozen=True, slots=True)
class Gate:
    """A gate with the semantics, including global phase, of the Qiskit class of the same name.

    Qubit order: the first qubit is the most significant bit of a matrix index, as in textbooks and Cirq, and
    controls come first. Qiskit's matrices use the opposite order.
    """

    name: str
    title: str
    num_qubits: int
    params: tuple[str, ...]
    # The matrix itself or, for a gate with parameters, a formula `(backend, *angles) -> rows`.
    definition: Matrix | Callable[..., Rows] = field(repr=False, compare=False)

    @property
    def class_name(self) -> str:
        """The name of Qiskit's class, such as "RYYGate"."""
        return f"{self.title}Gate"

    def matrix(self, *angles: float) -> Matrix:
        """Return the unitary for `angles`. A gate without parameters returns one shared, read-only array."""
        return np.asarray(self.entries(FLOAT_BACKEND, angles), dtype=np.complex128)

    def entries(self, backend: MathBackend, angles: Sequence[Scalar]) -> Rows | Matrix:
        """Return the rows of the unitary, computed with `backend` so that `angles` may be symbolic."""
        self.check_angles(angles)
        return self.definition(backend, *angles) if callable(self.definition) else self.definition

    def check_angles(self, angles: Sized) -> None:
        """Raise ValueError unless there is one angle for each parameter."""
        if len(angles) != len(self.params):
            names = f" ({', '.join(self.params)})" if self.params else ""
            expected = _format_count(len(self.params), "angle")
            raise ValueError(f"{self.title} takes {expected}{names}, but got {len(angles)}")

    def check_qubits(self, qubits: Sequence[object]) -> None:
        """Raise ValueError unless `qubits` has `num_qubits` distinct elements."""
        if len(qubits) != self.num_qubits:
            expected = _format_count(self.num_qubits, "qubit")
            raise ValueError(f"{self.title} acts on {expected}, but got {len(qubits)}")
        if len(set(qubits)) != len(qubits):
            raise ValueError(f"{self.title} needs distinct qubits, but got {', '.join(map(str, qubits))}")


def _format_count(value_count: int, noun: str) -> str:
    return f"{value_count} {noun}" if value_count == 1 else f"{value_count} {noun}s"
