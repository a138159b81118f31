"""Generates random library gates, each with the operations that its documented formula specifies.

Each generator takes `width`, the number of qubits that hold an input state. Integers are little-endian.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from random import Random
from typing import Any, NamedTuple

import numpy as np
import scipy  # It loads `linalg`, which is slow to import, only on first use.
from numpy.polynomial import Polynomial

from bloqs import GATES
from qcross.program import Body, Operation, make_control
from qcross.program.gates import get_pauli_matrix

type _Arguments = tuple[Any, ...]

_ANGLES = (1.0, -0.5, 2.5, 0.25, 0.0)
_EIGENSTATES = {"0": "Z", "1": "Z", "+": "X", "-": "X", "r": "Y", "l": "Y"}
_SUZUKI_FORMULAS = [("SuzukiTrotter", {"order": order}) for order in (2, 4)]
_PRODUCT_FORMULAS: Sequence[tuple[str, dict[str, Any]]] = (("LieTrotter", {}), *_SUZUKI_FORMULAS)
_FORMULA_OPTIONS = (
    ("reps", 1),
    ("reps", 2),
    ("cx_structure", "fountain"),
    ("wrap", True),
    ("preserve_order", False),
)


class GateInstance(NamedTuple):
    """A gate's constructor `arguments` and its equivalent `body`, on its inputs and then its zeroed outputs."""

    arguments: _Arguments
    input_count: int
    output_count: int
    body: Body
    has_optional_ancilla: bool = False
    """The last output is an ancilla, which the gate takes only if it needs one."""
    operand: tuple[str, Sequence[Any]] | None = None
    """The class name and arguments of an object that precedes `arguments`."""
    product_formula: tuple[str, dict[str, Any]] | None = None


def _to_bits(number: int, bit_width: int) -> list[int]:
    return [number >> index & 1 for index in range(bit_width)]


def _make_controlled_gate(state: int, size: int, name: str, target: int, *angles: float) -> Operation:
    """Return the gate `name`, controlled on the first `size` qubits holding the integer `state`."""
    return Operation(name, (*range(size), target), angles, (make_control(*_to_bits(state, size)),))


def _from_function(
    arguments: _Arguments, input_count: int, output_count: int, function: Callable[[int], int]
) -> GateInstance:
    flips = (
        _make_controlled_gate(state, input_count, "x", input_count + index)
        for state in range(1 << input_count)
        for index in range(output_count)
        if function(state) >> index & 1
    )
    return GateInstance(arguments, input_count, output_count, tuple(flips))


def _from_matrix(arguments: _Arguments, matrix: Any, output_count: int = 0) -> GateInstance:
    width = len(matrix).bit_length() - 1
    operation = Operation("unitary", tuple(range(width))[::-1], data=tuple(map(complex, np.ravel(matrix))))
    return GateInstance(arguments, width - output_count, output_count, (operation,))


def generate_adder(carry_count: int, _rng: Random, qubit_count: int) -> GateInstance:
    """The input carry, if any, is the first qubit. The sum replaces the second operand and the last qubit."""
    size = max(1, (qubit_count + 1 - carry_count) // 2)
    offset = carry_count + size
    states = np.arange(1 << (offset + size + 1))
    addends = (states & carry_count) + (states >> carry_count) % (1 << size)
    return _from_matrix((size,), np.eye(len(states))[:, (states + (addends << offset)) % len(states)], 1)


def generate_multiplier(rng: Random, qubit_count: int) -> GateInstance:
    size = 1 if qubit_count < 3 else 2
    output_count = rng.randint(size, 2 * size)
    return _from_function((size, output_count), 2 * size, output_count, lambda x: (x >> size) * (x % 2**size))


def generate_comparator(rng: Random, qubit_count: int) -> GateInstance:
    value, geq = rng.randint(0, 1 << qubit_count), rng.random() < 0.5
    return _from_function((qubit_count, value, geq), qubit_count, 1, lambda x: (x >= value) == geq)


def generate_weighted_sum(rng: Random, qubit_count: int) -> GateInstance:
    weights = rng.choices((1, 2, 0, 3), k=(size := min(qubit_count, 3)))
    output_count = max(1, sum(weights).bit_length())
    arguments = size, weights
    return _from_function(arguments, size, output_count, lambda x: int(np.dot(weights, _to_bits(x, size))))


def generate_quadratic_form(rng: Random, qubit_count: int) -> GateInstance:
    size, output_count = min(qubit_count, 3), rng.randint(1, 3)
    *quadratic, linear = (rng.choices((0, 1, -1, 2), k=size) for _ in range(size + 1))
    offset = rng.randint(-2, 2)

    def evaluate_form(state: int) -> int:
        bits = np.array(_to_bits(state, size))
        return int(bits @ quadratic @ bits + bits @ linear + offset)

    return _from_function((output_count, quadratic, linear, offset), size, output_count, evaluate_form)


def generate_logic_gate(reduce_bits: Callable[..., bool], rng: Random, qubit_count: int) -> GateInstance:
    flags = [rng.choice((1, -1)), *rng.choices((1, -1, 0), k=qubit_count - 1)]
    rng.shuffle(flags)

    def evaluate_flags(state: int) -> bool:
        return reduce_bits((flag > 0) == state >> index & 1 for index, flag in enumerate(flags) if flag)

    return _from_function((qubit_count, flags), qubit_count, 1, evaluate_flags)


def _generate_expression(rng: Random, qubit_count: int, leaves: Sequence[int]) -> tuple[str, Any]:
    """Return a Boolean expression of the variables `leaves`, and its truth table."""
    if len(leaves) == 1:
        text, table = f"x{leaves[0]}", np.arange(1 << qubit_count) >> leaves[0] & 1
    else:
        split_index = rng.randrange(1, len(leaves))
        left_text, left = _generate_expression(rng, qubit_count, leaves[:split_index])
        right_text, right = _generate_expression(rng, qubit_count, leaves[split_index:])
        operator, table = rng.choice((("&", left & right), ("|", left | right), ("^", left ^ right)))
        text = f"({left_text} {operator} {right_text})"
    return (f"~{text}", 1 - table) if rng.random() < 0.3 else (text, table)


def generate_oracle(is_phase_oracle: bool, rng: Random, qubit_count: int) -> GateInstance:
    """Use all `qubit_count` variables in the expression, because an oracle has no qubit for an unused variable."""
    leaves = [*range(qubit_count), *rng.choices(range(qubit_count), k=rng.randrange(3))]
    text, table = _generate_expression(rng, qubit_count, rng.sample(leaves, len(leaves)))
    arguments = text, [f"x{index}" for index in range(qubit_count)]
    if is_phase_oracle:
        return _from_matrix(arguments, np.diag(1 - 2 * table))
    return _from_function(arguments, qubit_count, 1, lambda x: int(table[x]))


def _from_angles(
    rng: Random, size: int, arguments: _Arguments, get_angle: Callable[[int], Any]
) -> GateInstance:
    name = "r" + (axis := rng.choice("YXZ")).lower()
    rotations = (_make_controlled_gate(x, size, name, size, float(get_angle(x))) for x in range(1 << size))
    return GateInstance((size, *arguments, axis), size, 1, tuple(rotations))


def generate_linear_rotations(rng: Random, qubit_count: int) -> GateInstance:
    slope, offset = rng.choices(_ANGLES, k=2)
    return _from_angles(rng, qubit_count, (slope, offset), lambda x: slope * x + offset)


def generate_polynomial_rotations(rng: Random, qubit_count: int) -> GateInstance:
    coefficients = rng.choices(_ANGLES, k=rng.randint(1, 4))
    return _from_angles(rng, min(qubit_count, 3), (coefficients,), Polynomial(coefficients))


def _generate_breakpoints(rng: Random, size: int) -> list[int]:
    breakpoints = rng.sample(range(1, 1 << size), rng.randint(0, min(size, 2)))
    return sorted(breakpoints if breakpoints and rng.random() < 0.3 else [0, *breakpoints])


def _from_segments(rng: Random, size: int, arguments: _Arguments, segments: dict[int, Any]) -> GateInstance:
    """Each polynomial in `segments` applies from its breakpoint on. Before the first, the angle is zero."""

    def get_angle(x: int) -> Any:
        return next((polynomial(x) for start, polynomial in reversed(segments.items()) if start <= x), 0)

    return _from_angles(rng, size, arguments, get_angle)._replace(output_count=2, has_optional_ancilla=True)


def generate_piecewise_linear(rng: Random, qubit_count: int) -> GateInstance:
    breakpoints = _generate_breakpoints(rng, register_size := min(qubit_count, 2))
    slopes, offsets = (rng.choices(rng.choice((_ANGLES, (0, 1, 2))), k=len(breakpoints)) for _ in range(2))
    lines = zip(breakpoints, slopes, offsets, strict=True)
    segments = {start: Polynomial([offset - slope * start, slope]) for start, slope, offset in lines}
    return _from_segments(rng, register_size, (breakpoints, slopes, offsets), segments)


def generate_piecewise_polynomial(rng: Random, qubit_count: int) -> GateInstance:
    starts = _generate_breakpoints(rng, register_size := min(qubit_count, 2))
    coefficients = [rng.choices(_ANGLES, k=rng.randint(1, 3)) for _ in starts]
    breakpoints = None if starts == [0] and rng.random() < 0.3 else starts  # [0] is the documented default.
    segments = dict(zip(starts, map(Polynomial, coefficients), strict=True))
    return _from_segments(rng, register_size, (breakpoints, coefficients), segments)


def generate_multi_target(rng: Random, qubit_count: int) -> GateInstance:
    gate = GATES[rng.choice(("x", "z", "h", "s", "ry", "p", "u"))]
    angles = rng.choices(_ANGLES, k=len(gate.params))
    target_count = rng.randint(1, 2)
    size = max(1, qubit_count - target_count)
    state = rng.choice(((1 << size) - 1, rng.getrandbits(size)))
    targets = range(size, size + target_count)
    body = tuple(_make_controlled_gate(state, size, gate.name, target, *angles) for target in targets)
    operand = f"{gate.title}Gate", angles
    return GateInstance((size, target_count, state), size + target_count, 0, body, operand=operand)


def generate_multiplexer(rng: Random, qubit_count: int) -> GateInstance:
    """Use few distinct blocks, so that some controls have no effect and the gate drops them."""
    names = rng.sample(("id", "x", "h", "s", "y", "sx"), rng.randint(1, 3))
    blocks = np.array([GATES[name].matrix() for name in rng.choices(names, k=1 << (min(qubit_count, 4) - 1))])
    return _from_matrix((np.real_if_close(blocks + 0).tolist(),), scipy.linalg.block_diag(*blocks))


def _to_matrix(label: str) -> Any:
    """Return a tensor product of Paulis, and of projectors on their eigenstates."""
    factors: Iterator[Any] = (
        (np.eye(2) + (1 if letter in "0+r" else -1) * get_pauli_matrix(_EIGENSTATES[letter])) / 2
        if letter in _EIGENSTATES
        else get_pauli_matrix(letter)
        for letter in label
    )
    return reduce(np.kron, factors)


def generate_evolution(class_name: str, letters: str, rng: Random, qubit_count: int) -> GateInstance:
    """The terms commute, so every product formula is exact."""
    terms: list[tuple[str, float]] = []
    for _ in range(rng.randint(1, 8)):
        matrix = _to_matrix(label := "".join(rng.choices(letters, k=min(qubit_count, 4))))
        if all(np.allclose(matrix @ _to_matrix(term), _to_matrix(term) @ matrix) for term, _ in terms):
            terms.append((label, rng.choice(_ANGLES)))
    name, keywords = rng.choice(_PRODUCT_FORMULAS)
    formula = (name, dict([*keywords.items(), rng.choice(_FORMULA_OPTIONS)])) if rng.random() < 0.6 else None
    hamiltonian = np.sum([weight * _to_matrix(label) for label, weight in terms], axis=0)
    gate = _from_matrix((0.7,), scipy.linalg.expm(-0.7j * hamiltonian))
    return gate._replace(operand=(class_name, [terms]), product_formula=formula)
