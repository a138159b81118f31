"""Checks of templates against the formulas in their docstrings."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pennylane as qml
import scipy.linalg

from qcross.platforms.pennylane.runtime.api.decomposition_checks import apply_rule
from qcross.platforms.pennylane.runtime.api.simulation import (
    TOLERANCE,
    Bounds,
    Factors,
    add_controls,
    apply_factors,
    compute_matrix,
    compute_outputs,
    compute_register_values,
    expand_operators,
    make_input_state,
)
from qcross.runtime.api.assertions import assert_close, is_close, require_success


def assert_action(operator: Any, bounds: Bounds, expected: Factors, up_to_phase: bool = False) -> None:
    outputs = compute_outputs(require_success(expand_operators, [operator]), expected, bounds)
    assert_close(type(operator).__name__, "differs from its definition", *outputs, TOLERANCE, up_to_phase)


def check_register_function(
    operator: Any,
    bounds: Bounds,
    registers: Sequence[Sequence[Any]],
    function: Callable[..., int],
    discarded_wires: Sequence[Any] = (),
) -> None:
    """The last register receives `function` of all registers, and every other wire is unchanged."""
    factors = require_success(expand_operators, [operator])
    state, wires = make_input_state(
        factors, [*bounds, *((register, 2 ** len(register)) for register in registers)]
    )
    register_values = [compute_register_values(register, wires).tolist() for register in registers]
    expected = np.zeros_like(state)
    for index in np.flatnonzero(state):
        bits = list(np.unravel_index(index, state.shape))
        result = function(*(register[index] for register in register_values))
        for shift, wire in enumerate(reversed(registers[-1])):
            bits[wires.index(wire)] = result >> shift & 1
        expected[tuple(bits)] = state.flat[index]
    actual = apply_factors(factors, state, wires)
    if discarded_wires:
        axes = tuple(map(wires.index, discarded_wires))
        actual, expected = (np.abs(actual) ** 2).sum(axes), (np.abs(expected) ** 2).sum(axes)
    assert_close(
        type(operator).__name__, "computes a wrong value", actual.ravel(), expected.ravel(), TOLERANCE
    )


def check_prepared_state(
    operator: Any, bounds: Bounds, wires: Sequence[Any], amplitudes: Any, tolerance: float = TOLERANCE
) -> None:
    state = np.asarray(amplitudes) / np.linalg.norm(amplitudes)
    expected = [(np.outer(state, np.eye(len(state))[0]), list(wires))]
    name = type(operator).__name__
    gates = [operator] if operator.has_decomposition else apply_rule(qml.list_decomps(name)[0], operator)
    outputs = compute_outputs(require_success(expand_operators, gates), expected, bounds)
    assert_close(name, "prepares a wrong state", *outputs, tolerance, up_to_phase=True)
    if isinstance(operator, qml.operation.StatePrepBase):
        vector = operator.state_vector(wire_order=qml.wires.Wires(list(wires)[::-1]))
        vector = vector.toarray() if hasattr(vector, "toarray") else vector
        vector = np.reshape(vector, [2] * len(wires)).T.ravel()
        assert_close(f"{name}.state_vector", "is a wrong state", vector, state, tolerance, up_to_phase=True)


def check_block(
    operator: Any, bounds: Bounds, wires: Sequence[Any], expected: Any, up_to_phase: bool = False
) -> None:
    """The top left block of the operator's unitary is `expected`."""
    matrix = require_success(compute_matrix, [operator], wires)
    block = matrix[: len(expected), : len(expected[0])]
    assert_close(
        type(operator).__name__, "differs from its definition", block, expected, TOLERANCE, up_to_phase
    )
    product = matrix @ matrix.conj().T
    assert_close(type(operator).__name__, "is not unitary", product, np.eye(len(matrix)), TOLERANCE)


def check_single_particle_block(operator: Any, bounds: Bounds, wires: Sequence[Any], unitary: Any) -> None:
    """The docstring leaves open whether the block is `unitary` or its transpose, but a phase must not decide it."""
    indices = [2**exponent for exponent in reversed(range(len(wires)))]
    block, rephased_block = (
        require_success(compute_matrix, [item], wires)[np.ix_(indices, indices)]
        for item in (operator, type(operator)(wires, np.exp(0.3j) * unitary))
    )
    expected = unitary if is_close(rephased_block, unitary, TOLERANCE, up_to_phase=True) else unitary.T
    for actual in (rephased_block, block):
        assert_close(
            type(operator).__name__,
            "differs from its definition",
            actual,
            expected,
            TOLERANCE,
            up_to_phase=True,
        )


def check_multiplexer(operator: Any, bounds: Bounds, controls: Sequence[Any], gates: Sequence[Any]) -> None:
    expected: Factors = []
    for index, gate in enumerate(gates):
        expected += add_controls(expand_operators([gate]), controls, np.binary_repr(index, len(controls)))
    assert_action(operator, bounds, expected)


def check_reflection(operator: Any, bounds: Bounds, unitary: Any, angle: float, wires: Sequence[Any]) -> None:
    diagonal = -1 + (1 - np.exp(1j * angle)) * np.eye(2 ** len(wires))[0]
    matrix, all_wires = unitary.matrix(), list(unitary.wires)
    expected = [(matrix.conj().T, all_wires), (np.diag(diagonal), list(wires)), (matrix, all_wires)]
    assert_action(operator, bounds, expected)


def check_phase_estimation(operator: Any, bounds: Bounds, unitary: Any, wires: Sequence[Any]) -> None:
    dimension = 2 ** len(wires)
    powers = [np.linalg.matrix_power(unitary.matrix(), exponent) for exponent in range(dimension)]
    expected = [
        (scipy.linalg.hadamard(dimension) / np.sqrt(dimension), list(wires)),
        (scipy.linalg.block_diag(*powers), [*wires, *unitary.wires]),
        (scipy.linalg.dft(dimension, "sqrtn"), list(wires)),
    ]
    assert_action(operator, bounds, expected)


def check_approximate_fourier_transform(
    operator: Any, bounds: Bounds, wires: Sequence[Any], order: int
) -> None:
    gates = []
    for index, wire in enumerate(wires):
        gates.append(qml.Hadamard(wire))
        for distance, control in enumerate(wires[index + 1 : index + 1 + order], 1):
            gates.append(qml.ControlledPhaseShift(np.pi / 2**distance, [control, wire]))
    gates += [qml.SWAP([wires[index], wires[-1 - index]]) for index in range(len(wires) // 2)]
    assert_action(operator, bounds, expand_operators(gates))


def check_alternating_product(operator: Any, bounds: Bounds, unitary: Any, projectors: Sequence[Any]) -> None:
    gates = [projectors[0]]
    for index, projector in enumerate(projectors[1:]):
        gates += [qml.adjoint(unitary) if index % 2 else unitary, projector]
    assert_action(operator, bounds, expand_operators(gates))


def compute_suzuki_step(terms: Sequence[Any], time: float, order: int) -> Any:
    if order == 1:
        return np.linalg.multi_dot(
            [np.eye(len(terms[0])), *(scipy.linalg.expm(1j * time * term) for term in terms)]
        )
    if order == 2:
        return compute_suzuki_step([*terms, *terms[::-1]], time / 2, 1)
    fraction = 1 / (4 - 4 ** (1 / (order - 1)))
    outer = np.linalg.matrix_power(compute_suzuki_step(terms, fraction * time, order - 2), 2)
    return outer @ compute_suzuki_step(terms, (1 - 4 * fraction) * time, order - 2) @ outer


def check_product_formula(
    operator: Any, bounds: Bounds, terms: Sequence[Any], time: float, step_count: int, order: int
) -> str | None:
    wires = list(qml.sum(*terms, terms[0]).wires)
    words = [frozenset(term.pauli_rep) for term in terms]
    if len(set(words)) < len(words):
        return "the formula depends on whether equal terms are merged"
    matrices = [qml.matrix(term, wire_order=wires) for term in terms]
    # In TrotterProduct the first term is the leftmost factor; the other templates apply it first.
    matrices = matrices if order > 1 or isinstance(operator, qml.TrotterProduct) else matrices[::-1]
    expected = np.linalg.matrix_power(compute_suzuki_step(matrices, time / step_count, order), step_count)
    assert_action(operator, bounds, [(expected, wires)], up_to_phase=True)
    return None


def check_gates(operator: Any, bounds: Bounds, gates: Sequence[Any]) -> None:
    assert_action(operator, bounds, expand_operators(gates))


def check_fourier_addition(
    operator: Any, bounds: Bounds, wires: Sequence[Any], addend: int, modulus: int
) -> None:
    """`bounds` applies to the input of the Fourier transform that precedes `operator`."""
    dimension = 2 ** len(wires)
    fourier = (scipy.linalg.dft(dimension, "sqrtn").conj(), list(wires))
    addition = (np.eye(dimension)[:, (np.arange(dimension) + addend) % modulus], list(wires))
    outputs = compute_outputs(
        [fourier, *require_success(expand_operators, [operator])], [addition, fourier], bounds
    )
    assert_close(type(operator).__name__, "computes a wrong value", *outputs, TOLERANCE)
