"""Checks of arithmetic and logic circuits against their documented action on basis states.

`build` constructs the gate or circuit. Parameters that follow it repeat the arguments of that call.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.linalg
from qiskit import transpile
from qiskit.quantum_info import Pauli, Statevector, random_statevector

from qcross.platforms.qiskit.runtime.api.semantics import wrap_operation
from qcross.runtime.api.assertions import assert_close

Build = Callable[[], Any]
MAX_STATE_QUBITS = 12


def check_amplitudes(
    name: str, build: Build, input_width: int | None, get_amplitudes: Callable[[int], Mapping[int, complex]]
) -> str | None:
    """Apply the operation to a superposition on its first `input_width` qubits, or on all. The others are zero."""
    operation = build()
    if (width := operation.num_qubits) > MAX_STATE_QUBITS:
        return "the circuit is too wide"
    inputs = random_statevector(2 ** (width if input_width is None else input_width), seed=1).data
    state, expected = np.zeros((2, 2**width), dtype=complex)
    state[: len(inputs)] = inputs
    for index, amplitude in enumerate(inputs):
        for output, factor in get_amplitudes(index).items():
            expected[output] += amplitude * factor
    circuit = wrap_operation(operation)
    compiled = transpile(circuit, basis_gates=["u", "cx"], optimization_level=0, qubits_initially_zero=False)
    if operation.name != "WeightedSum":  # Only a synthesis plugin defines this gate.
        assert_close(
            name, "differs from its formula", Statevector(state).evolve(circuit).data, expected, 1e-6
        )
    assert_close(
        f"transpile({name})",
        "differs from its formula",
        Statevector(state).evolve(compiled).data,
        expected,
        1e-6,
    )
    return None


def check_truth_table(
    name: str, build: Build, input_width: int | None, function: Callable[[int], int]
) -> str | None:
    return check_amplitudes(name, build, input_width, lambda x: {function(x): 1})


def check_adder(name: str, build: Build, width: int, kind: str) -> str | None:
    carry_width, size = int(kind == "full"), 2**width

    def add(index: int) -> int:
        b, a = divmod(index >> carry_width, size)
        total = (a + b + (index & carry_width)) % (size if kind == "fixed" else 2 * size)
        return int((a + size * total) << carry_width | index & carry_width)

    return check_truth_table(name, build, 2 * width + carry_width, add)


def check_multiplier(name: str, build: Build, width: int, result_width: int | None) -> str | None:
    size, modulus = 2**width, 2 ** (result_width or 2 * width)
    return check_truth_table(
        name, build, 2 * width, lambda x: x + (x % size) * (x // size) % modulus * size**2
    )


def check_comparator(name: str, build: Build, width: int, value: int, geq: bool) -> str | None:
    return check_truth_table(name, build, width, lambda x: x | ((x >= value) == geq) << width)


def check_weighted_sum(name: str, build: Build, width: int, weights: Sequence[int] | None) -> str | None:
    terms = list(enumerate(weights or [1] * width))
    return check_truth_table(
        name, build, width, lambda x: x | sum(weight for bit, weight in terms if x >> bit & 1) << width
    )


def check_quadratic_form(
    name: str, build: Build, quadratic: Any, linear: list[int], offset: int | None
) -> str | None:
    width = len(linear)
    modulus = 2 ** (build().num_qubits - width)

    def evaluate(index: int) -> int:
        x = index >> np.arange(width) & 1
        value = x @ linear + (offset or 0) + (x @ np.array(quadratic) @ x if quadratic else 0)
        return int(index | value % modulus << width)

    return check_truth_table(name, build, width, evaluate)


def check_logic(
    name: str, build: Build, width: int, flags: Sequence[int] | None, combine: Callable[[Any], bool]
) -> str | None:
    literals = [(bit, flag > 0) for bit, flag in enumerate(flags or [1] * width) if flag]
    if not literals:
        return "no variable is used"
    return check_truth_table(
        name,
        build,
        width + 1,
        lambda x: x ^ combine(x >> bit & 1 == value for bit, value in literals) << width,
    )


def check_oracle(name: str, build: Build, expression: str, order: Sequence[str] | None) -> str | None:
    """Without `order`, variables are in the order of their first occurrence."""
    variables = order or list(dict.fromkeys(re.findall(r"\w+", expression)))

    def evaluate(x: int) -> int:
        return int(eval(expression, {variable: x >> bit for bit, variable in enumerate(variables)}) & 1)

    if name.startswith("Phase"):
        return check_amplitudes(name, build, None, lambda x: {x: (-1) ** evaluate(x)})
    return check_truth_table(name, build, None, lambda x: x ^ evaluate(x) << len(variables))


def check_controlled_x(
    name: str, build: Build, control_count: int, has_clean_ancillas: bool, control_state: Any = None
) -> str | None:
    state = int(control_state, 2) if isinstance(control_state, str) else control_state
    mask = 2**control_count - 1
    width = control_count + 1 if has_clean_ancillas else None
    return check_truth_table(
        name, build, width, lambda x: x ^ (x & mask == (mask if state is None else state)) << control_count
    )


def check_rotations(
    name: str, build: Build, width: int, basis: str, get_angle: Callable[[int], float]
) -> str | None:
    def rotate(x: int) -> dict[int, complex]:
        column = scipy.linalg.expm(-0.5j * get_angle(x) * Pauli(basis.upper()).to_matrix())[:, 0]
        return {x: column[0], x + 2**width: column[1]}

    return check_amplitudes(name, build, width, rotate)


def check_piecewise_linear(
    name: str, build: Build, width: int, basis: str, points: Any, slopes: Any, offsets: Any
) -> str | None:
    pieces = list(zip(points or [0], slopes or [1], offsets or [0], strict=True))

    def get_angle(x: int) -> float:
        return float(
            [0, *(slope * (x - point) + offset for point, slope, offset in pieces if point <= x)][-1]
        )

    return check_rotations(name, build, width, basis, get_angle)


def check_piecewise_polynomial(
    name: str, build: Build, width: int, basis: str, points: Any, coefficients: Any
) -> str | None:
    pieces = list(zip(points or [0], coefficients or [[1]], strict=False))

    def get_angle(x: int) -> float:
        return float(
            [0, *(np.polyval(polynomial[::-1], x) for point, polynomial in pieces if point <= x)][-1]
        )

    return check_rotations(name, build, width, basis, get_angle)


def check_chebyshev(name: str, build: Build, width: int, function: Any, points: Any) -> str | None:
    """Interpolation is exact for the generated functions, which are constant or linear."""
    if points and points[0] > 0:
        return "the value outside the intervals is not documented"
    return check_rotations(
        name, build, width, "Y", lambda x: 2 * (function(x) if callable(function) else function)
    )


def check_amplitude_function(
    name: str,
    build: Build,
    width: int,
    slope: Any,
    offset: Any,
    domain: Any,
    image: Any,
    scale: float,
    points: Any,
) -> str | None:
    """Each offset is the value at the left end of its interval, as in PiecewiseLinearPauliRotationsGate."""
    pieces = list(zip(points or domain[:1], np.atleast_1d(slope), np.atleast_1d(offset), strict=True))

    def get_angle(index: int) -> float:
        x = domain[0] + (domain[1] - domain[0]) * index / (2**width - 1)
        value = [slope * (x - point) + offset for point, slope, offset in pieces if point <= x + 1e-9][-1]
        return float(np.pi / 2 + np.pi * scale * ((value - image[0]) / (image[1] - image[0]) - 0.5))

    return check_rotations(name, build, width, "Y", get_angle)


def check_reciprocal(name: str, build: Build, width: int, scaling: float, has_sign: bool) -> str | None:
    if has_sign:
        return "the documented formula is for unsigned values"

    def get_angle(x: int) -> float:
        return float(2 * np.arcsin(scaling * 2**width / x)) if x >= scaling * 2**width else 0

    return check_rotations(name, build, width, "Y", get_angle)
