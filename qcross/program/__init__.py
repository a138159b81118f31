"""The program model: an immutable, validated, SDK-independent tree. See docs/programs.md."""

from qcross.program import common_gates as common_gates
from qcross.program.angles import Angle, Formula, Symbol, evaluate_angle, iterate_symbols
from qcross.program.classical import Bit, Compute, Expression, Read, Register
from qcross.program.instructions import (
    INVERSE,
    Block,
    Body,
    For,
    If,
    Instruction,
    Jump,
    Measure,
    Modifier,
    Operation,
    Store,
    Switch,
    While,
    make_control,
    walk,
)
from qcross.program.program import Program
from qcross.program.validation import InvalidProgram

__all__ = [
    "INVERSE",
    "Angle",
    "Bit",
    "Block",
    "Body",
    "Compute",
    "Expression",
    "For",
    "Formula",
    "If",
    "Instruction",
    "InvalidProgram",
    "Jump",
    "Measure",
    "Modifier",
    "Operation",
    "Program",
    "Read",
    "Register",
    "Store",
    "Switch",
    "Symbol",
    "While",
    "evaluate_angle",
    "iterate_symbols",
    "make_control",
    "walk",
]
