"""SDK-independent readers and writers of OpenQASM and Quil. See docs/formats.md."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from qcross.errors import TooLarge
from qcross.formats.errors import InvalidText, UnsupportedText
from qcross.program import Program

if TYPE_CHECKING:
    from qcross.formats.reading.statements import QasmResult

__all__ = [
    "READERS",
    "InvalidText",
    "TooLarge",
    "UnsupportedText",
    "read_qasm",
    "read_qasm2",
    "read_qasm3",
    "read_quil",
]


def read_qasm2(text: str, values: Mapping[str, float] | None = None) -> Program:
    """Read OpenQASM 2. It has no inputs, so `values` only matches the signature of `read_qasm3`."""
    from qcross.formats.reading import statements  # The reference parser is slow to import.

    return statements.read_program(text, 2, values or {}).program


def read_qasm3(text: str, values: Mapping[str, float] | None = None) -> Program:
    """Read OpenQASM 3. Each real `input` becomes a Symbol whose value is its entry in `values`, or zero."""
    from qcross.formats.reading import statements

    return statements.read_program(text, 3, values or {}).program


def read_qasm(text: str, suffix: str, values: Mapping[str, float] | None = None) -> "QasmResult":
    """Read OpenQASM of either version. If `text` has no version header, the file `suffix` is used."""
    from qcross.formats.reading import versions

    return versions.read_detected_version(text, suffix, values or {})


def read_quil(text: str, values: Mapping[str, float] | None = None) -> Program:
    """Read Quil. Memory that only expressions use is a Symbol whose value is its entry in `values`, or zero."""
    from qcross.formats.quil.reader import read_program_with_notes

    return read_program_with_notes(text, values or {})[0]


READERS: Mapping[str, Callable[..., Program]] = {"qasm2": read_qasm2, "qasm3": read_qasm3, "quil": read_quil}
