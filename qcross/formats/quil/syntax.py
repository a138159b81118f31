"""The syntax tree of a Quil program, from text or from an SDK's objects."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from qcross.formats.errors import UnsupportedText

Node = dict[str, Any]
"""A node or an expression of a Program, in the form that `qcross.program.codec.from_data` takes."""
Expression = tuple[Any, ...]
"""("number", real, imaginary), ("parameter", name), ("memory", name, index), or (operator, *operands)."""

COMPARISONS = {"EQ": "==", "GT": ">", "GE": ">=", "LT": "<", "LE": "<="}
SHIFTS = ("SHL", "SHR", "ASHR")
OPERAND_COUNTS = {
    **dict.fromkeys(("NOT", "NEG"), 1),
    **dict.fromkeys(("MOVE", "EXCHANGE", "CONVERT", "AND", "IOR", "XOR", *SHIFTS), 2),
    **dict.fromkeys(("ADD", "SUB", "MUL", "DIV"), 2),
    **dict.fromkeys(("LOAD", "STORE", *COMPARISONS), 3),
}
JUMPS = ("JUMP", "JUMP-WHEN", "JUMP-UNLESS")
TYPE_WIDTHS = {"BIT": 1, "OCTET": 8, "INTEGER": 64, "REAL": 64}
"""Widths in bits. Those of INTEGER and REAL are implementation-defined; see docs/formats.md."""


class Reference(NamedTuple):
    """A memory reference. With no index, it may instead be a whole region or a formal argument."""

    name: str
    subscript: int | None = None

    def __str__(self) -> str:
        return f"{self.name}[{self.subscript or 0}]"


Operand = int | float | Reference


class Instruction(NamedTuple):
    opcode: str
    """The keyword, or "GATE" for the application of a gate or a circuit."""
    operands: tuple[Operand, ...] = ()
    name: str = ""
    """The name of the gate, circuit, label or pragma."""
    parameters: tuple[Expression, ...] = ()
    modifiers: tuple[str, ...] = ()
    line: int | None = None


class Definition(NamedTuple):
    name: str
    kind: str
    """MATRIX, PERMUTATION, PAULI-SUM, SEQUENCE or CIRCUIT."""
    parameters: tuple[str, ...]
    arguments: tuple[str, ...]
    body: tuple[Any, ...]
    """Rows of expressions, integers, (word, coefficient, arguments) terms, or instructions."""


class Declaration(NamedTuple):
    name: str
    type_name: str
    length: int
    parent: str | None = None
    """The region named by SHARING."""
    offset: int = 0
    """The bit offset from the start of `parent`."""
    line: int | None = None


@dataclass
class SyntaxTree:
    declarations: dict[str, Declaration] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    instructions: list[Instruction] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Notes for the user on how the text was interpreted."""

    def add_note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def make_unsupported_error(feature: str, line: int | None = None) -> UnsupportedText:
    return UnsupportedText(f"{feature} is unsupported", line)
