from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qcross.formats.reading.gates import Gate
from qcross.formats.reading.scalars import Scalar, ScalarType
from qcross.program import Bit


@dataclass(frozen=True)
class Qubits:
    indices: tuple[int, ...]
    is_register: bool = True


@dataclass(frozen=True)
class Variable:
    """A reference to classical storage. `name` is its key in `Storage`, or empty for a selection of `bits`."""

    type: ScalarType
    name: str
    bits: tuple[Bit, ...]
    is_readonly: bool = False


@dataclass(frozen=True)
class Array:
    """References to the elements of an array or of a slice, in row-major order."""

    element_type: ScalarType
    shape: tuple[int, ...]
    elements: tuple[Variable, ...]


@dataclass(frozen=True)
class Subroutine:
    return_type: ScalarType | None
    call: Callable[[Sequence["Value"], Variable | None], None]
    """Inlines the body for these arguments, and assigns the return value to the variable."""


type Value = Scalar | Variable | Array | Qubits | Gate | Subroutine | None
"""None is the result of a subroutine that has no return type."""
