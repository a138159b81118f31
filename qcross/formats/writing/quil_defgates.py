import cmath
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from bloqs import GATES
from bloqs.gate import MathBackend
from qcross.formats.errors import UnsupportedText
from qcross.formats.writing.angles import ExpressionFormatter
from qcross.program import Angle, Formula, Operation, Symbol, evaluate_angle, iterate_symbols
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import get_targets

VARIANTS = ("matrix", "polar", "permutation", "parametric", "pauli-sum")

_PAULI_STRINGS = {name: name[1:].upper() for name in ("rx", "ry", "rz", "rxx", "ryy", "rzz")}


def _apply_function(function: str, operand: Angle) -> Formula:
    return Formula(function, (operand,))


_SYMBOLIC_MATH = MathBackend(
    **{name: partial(_apply_function, name) for name in ("cos", "sin", "sqrt", "cis")}
)


class Defgate(NamedTuple):
    header: str
    """The text after the gate name."""
    lines: tuple[str, ...]

    @property
    def is_parametric(self) -> bool:
        return self.header.startswith("(")


def make_defgate(
    node: Operation, variant: str, formatter: ExpressionFormatter, *, is_native: bool
) -> Defgate | None:
    """Return the DEFGATE for `node`, or None if it is native and `variant` does not redefine it."""

    def format_rows(matrix: Iterable[Iterable[Angle | complex]]) -> tuple[str, ...]:
        return tuple(", ".join(map(formatter.format_matrix_entry, row)) for row in matrix)

    qubit_count = len(get_targets(node))
    if node.name == "pauli_rotation" or (variant == "pauli-sum" and node.name in _PAULI_STRINGS):
        pauli_string = node.data or _PAULI_STRINGS[node.name]
        arguments = " ".join(f"w{index}" for index in range(qubit_count))
        return Defgate(f"(%p0) {arguments} AS PAULI-SUM", (f"{pauli_string}(%p0 / 2) {arguments}",))
    if node.params and node.name in GATES and (variant == "parametric" or not is_native):
        gate = GATES[node.name]
        parameter_names = [f"%p{index}" for index in range(len(gate.params))]
        rows = format_rows(gate.entries(_SYMBOLIC_MATH, list(map(Symbol, parameter_names))))
        return Defgate(f"({', '.join(parameter_names)})", rows)
    definition = GATE_DEFINITIONS[node.name]
    has_symbols = any(symbol for angle in node.params for symbol in iterate_symbols(angle))
    is_constant = len(node.params) == definition.num_params and not has_symbols
    if is_native and not (is_constant and variant in ("matrix", "polar", "permutation")):
        return None
    if not (is_constant and definition.is_unitary and qubit_count):
        raise UnsupportedText(f"the gate {node.name!r} cannot be written as a DEFGATE")
    (matrix,) = definition.kraus(list(map(evaluate_angle, node.params)), node.data, (2,) * qubit_count)
    if variant == "permutation" and np.isin(matrix, (0, 1)).all():
        return Defgate(" AS PERMUTATION", (", ".join(map(str, matrix.real.argmax(axis=1))),))
    if variant == "polar":
        cells = ([x and abs(x) * _SYMBOLIC_MATH.cis(cmath.phase(x)) for x in row] for row in matrix.tolist())
        return Defgate(" AS MATRIX", format_rows(cells))
    return Defgate("", format_rows(matrix.tolist()))
