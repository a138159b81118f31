"""Preconditions of steps. Each returns the reason why a program is unsupported, or None."""

import math
from itertools import dropwhile, pairwise

from qcross.platforms import Options
from qcross.platforms.pytket.features import BOXES, MODIFIERS
from qcross.program import Block, Body, Compute, Operation, Program, Read, evaluate_angle, walk
from qcross.program.classical import walk_expression
from qcross.program.instructions import get_expression, get_qubits, get_targets

_MAX_MATRIX_QUBITS = 3


def _estimate_unboxed_size(body: Body) -> int:
    """Return the approximate gate count of `body` after DecomposeBoxes."""
    total = 0
    for node in body:
        gate_count = sum(map(_estimate_unboxed_size, node.bodies)) or 1
        if isinstance(node, Operation | Block):
            control_count = sum(modifier.num_qubits for modifier in node.modifiers)
            is_box = isinstance(node, Operation) and (node.data or control_count)
            gate_count *= 6**control_count * (4 ** len(get_targets(node)) if is_box else 1)
        total += gate_count
    return total


def check_unboxed_size(program: Program, _options: Options, max_size: int) -> str | None:
    return "too many decomposed gates" if _estimate_unboxed_size(program.operations) > max_size else None


def check_size(program: Program, _options: Options) -> str | None:
    """Limit `program.size`, more strictly with symbols: each squash enlarges a formula, as `SquashCustom` warns."""
    is_cheap = program.num_qubits <= 3 and program.features.isdisjoint(BOXES | MODIFIERS)
    max_size = 10 if "symbol" in program.features else 700 if is_cheap else 120
    return f"more than {max_size} operations" if program.size > max_size else None


def check_matrix_width(program: Program, _options: Options) -> str | None:
    for node in walk(program.operations) if "gate:unitary" in program.features else ():
        match node:
            case Operation(name="unitary", style=()) if not 0 < len(get_targets(node)) <= _MAX_MATRIX_QUBITS:
                return f"cannot express a matrix on more than {_MAX_MATRIX_QUBITS} qubits"
    return None


def check_qubits_unplaced(program: Program, options: Options) -> str | None:
    """Reject a placed `program`, whose nodes may not exist in this step's architecture."""
    is_placed = any(register.name in ("node", "unplaced") for register in program.qubit_registers)
    return "the qubits are already placed" if is_placed else check_size(program, options)


def check_idle_qubits(program: Program, _options: Options) -> str | None:
    return None if len(get_qubits(program.operations)) == program.num_qubits else "an idle qubit"


def check_register_order(program: Program, _options: Options) -> str | None:
    """Require `program`'s registers to be sorted by name, because flattened bits are matched by index."""
    names = [register.name for register in program.registers]
    return None if names == sorted(names) else "registers are not sorted by name"


def check_tk2(program: Program, _options: Options) -> str | None:
    """Require NormalisedTK2Predicate: symbolic angles come first, and numeric angles are in the Weyl chamber."""
    for node in walk(program.operations):
        if isinstance(node, Operation) and node.name == "tk_tk2":
            numbers = list(dropwhile(lambda angle: not isinstance(angle, float), node.params))
            if not all(isinstance(angle, float) for angle in numbers):
                return "a TK2 with a symbol after a number"
            angles = [math.remainder(evaluate_angle(angle), 4 * math.pi) for angle in numbers]
            bounds = [math.pi / 2, *angles[:-1], *map(abs, angles[-1:])]
            if any(angle > bound + 1e-9 for bound, angle in pairwise(bounds)):
                return "a TK2 outside the Weyl chamber"
    return None


def check_bitwise_operators(program: Program, _options: Options) -> str | None:
    """Allow only bitwise operators, which DecomposeClassicalExp decomposes, and range predicates, which it skips."""
    for node in walk(program.operations):
        match expression := get_expression(node):
            case None | Compute("==" | "<=" | ">=" | ">", (Read(), int())):
                continue
        operators = {term.operator for term in walk_expression(expression) if isinstance(term, Compute)}
        if operators - {"&", "|", "^", "~", "and", "or", "not"}:
            return "an operation that is not bitwise"
    return None
