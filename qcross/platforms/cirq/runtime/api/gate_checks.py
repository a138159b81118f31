"""Checks of gates and operations against their own matrices."""

import itertools
from collections.abc import Callable
from typing import Any

import cirq
import numpy as np

from qcross.runtime.api.assertions import (
    assert_close,
    assert_equal,
    assert_views_agree,
    get_method_name,
    is_close,
    require_success,
)


def to_operation(value: Any) -> Any:
    return value if isinstance(value, cirq.Operation) else value.on(*cirq.LineQid.for_gate(value))


def check_matrix_views(value: Any) -> str | None:
    operation, shape = to_operation(value), cirq.qid_shape(value)
    if not cirq.has_unitary(value) or cirq.qid_shape(operation) != shape:  # A Pauli string omits identities.
        return "the value has no matrix on its qubits"
    matrix = cirq.unitary(value)
    state = cirq.testing.random_superposition(len(matrix), random_state=1)
    arguments = cirq.ApplyUnitaryArgs(
        state.reshape(shape).copy(), np.zeros(shape, complex), range(len(shape))
    )
    views = {
        get_method_name(value, "_unitary_"): matrix @ state,
        get_method_name(value, "_apply_unitary_"): cirq.apply_unitary(value, arguments).ravel(),
    }
    for label, operations in (
        (get_method_name(value, "_decompose_"), cirq.decompose_once(operation, None)),
        ("cirq.Simulator", [operation]),
    ):
        if operations is not None and cirq.Circuit(operations).all_qubits() <= set(operation.qubits):
            result = cirq.Simulator(dtype=np.complex128).simulate(
                cirq.Circuit(operations), qubit_order=operation.qubits, initial_state=state.copy()
            )
            views[label] = result.final_state_vector
    assert_views_agree(views, tolerance=1e-6, up_to_phase=True)
    return None


def check_availability(value: Any, protocol: str) -> None:
    is_available = getattr(cirq, protocol)(value, None) is not None
    description = f"contradicts cirq.has_{protocol}"
    # A unitary value and a noisy one take different paths through the protocol.
    component = f"cirq.{protocol}" + (" of a unitary" if cirq.has_unitary(value) else "")
    assert_equal(component, description, is_available, getattr(cirq, f"has_{protocol}")(value))


def check_channel_views(value: Any) -> str | None:
    operators = cirq.kraus(value, None)
    operation, shape, width = to_operation(value), cirq.qid_shape(value), cirq.num_qubits(value)
    if operators is None or cirq.is_measurement(value) or cirq.qid_shape(operation) != shape:
        return "the value is not a channel on its qubits"
    state = cirq.testing.random_density_matrix(len(operators[0]), random_state=1)
    buffers: Any = [state.reshape(shape * 2).copy() for _ in range(4)]
    arguments = cirq.ApplyChannelArgs(*buffers, range(width), range(width, 2 * width))  # type: ignore[call-arg]
    result = cirq.DensityMatrixSimulator(dtype=np.complex128).simulate(
        cirq.Circuit(operation), qubit_order=operation.qubits, initial_state=state.copy()
    )
    views = {
        get_method_name(value, "_kraus_"): sum(matrix @ state @ matrix.conj().T for matrix in operators),
        get_method_name(value, "_apply_channel_"): cirq.apply_channel(value, arguments).reshape(state.shape),
        "cirq.DensityMatrixSimulator": result.final_density_matrix,
    }
    if mixture := cirq.mixture(value, None):
        terms = (probability * matrix @ state @ matrix.conj().T for probability, matrix in mixture)
        views[get_method_name(value, "_mixture_")] = sum(terms)
    assert_views_agree(views, tolerance=1e-6)
    return None


def matches_decomposition(value: Any) -> bool:
    """Return whether `value` has no decomposition, or one with its matrix on its own qubits."""
    circuit = cirq.Circuit(to_operation(value))
    decomposition = cirq.Circuit(cirq.decompose_once(to_operation(value), circuit))
    return is_close(decomposition.unitary(sorted(circuit.all_qubits())), circuit.unitary(), 1e-6, True)


def check_qasm(value: Any, version: str) -> str | None:
    from cirq.contrib.qasm_import import circuit_from_qasm  # It needs the optional package ply.

    circuit = cirq.Circuit(to_operation(value))
    if not cirq.has_unitary(value) or set(circuit.qid_shape()) != {2}:
        return "the value has no matrix on qubits"
    if not matches_decomposition(value):
        return "the decomposition, which the exporter may use, is wrong"
    text = cirq.qasm(circuit, args=cirq.QasmArgs(version=version))
    restored = require_success(circuit_from_qasm, text)
    actual = restored.unitary(qubit_order=cirq.NamedQubit.range(len(circuit.all_qubits()), prefix="q_"))
    assert_close(
        get_method_name(value, "_qasm_"), "changes the matrix", actual, circuit.unitary(), 1e-4, True
    )
    return None


def check_power(value: Any, numerator: int, denominator: int) -> str | None:
    exponent = numerator if denominator == 1 else numerator / denominator
    power = cirq.pow(value, exponent, None) if cirq.has_unitary(value) else None
    if power is None:
        return "the value has no such power"
    if exponent == -1:
        assert_equal("cirq.inverse", "differs from the power -1", cirq.inverse(value), power)
    actual = np.linalg.matrix_power(cirq.unitary(power), denominator)
    matrix = cirq.unitary(value)
    component = get_method_name(value, "_unitary_")
    assert_close(component, "is not unitary", matrix @ matrix.conj().T, np.eye(len(matrix)), 1e-6)
    expected = np.linalg.matrix_power(matrix, numerator)
    component = get_method_name(value, "__pow__")
    if component == "Gate.__pow__" and not matches_decomposition(value):
        return "the decomposition, which the default power inverts, is wrong or has ancillas"
    assert_close(component, "is not the matrix power", actual, expected, 1e-6, True)
    return None


def check_control(gate: cirq.Gate, **controls: Any) -> str | None:
    if not cirq.has_unitary(gate):
        return "the value has no matrix"
    reference, matrix = cirq.ControlledGate(gate, **controls), cirq.unitary(gate)
    # `reference` also lists the controls of a gate that is itself controlled, which `matrix` already includes.
    outer_controls = cirq.ControlledGate(cirq.I, **controls)
    active_states = set(outer_controls.control_values.expand())
    states = itertools.product(*map(range, outer_controls.control_qid_shape))
    expected = cirq.block_diag(
        *(matrix if state in active_states else np.eye(len(matrix)) for state in states)
    )
    # Most overrides of `controlled` return a ControlledGate, so its faults must not be attributed to each one.
    assert_close("ControlledGate", "is not the controlled matrix", cirq.unitary(reference), expected)
    actual = cirq.unitary(gate.controlled(**controls))
    assert_close(get_method_name(gate, "controlled"), "is not the controlled matrix", actual, expected)
    return None


def check_round_trip(component: str, value: Any, restore: Callable[[], Any]) -> None:
    restored = require_success(restore)
    # StatePreparationChannel.__init__ normalizes the state again, which may change its last digit.
    is_rounded = isinstance(value, cirq.StatePreparationChannel) and cirq.approx_eq(
        restored, value, atol=1e-14
    )
    if not is_rounded:
        assert_equal(component, "does not restore an equal value", restored, value)
    if (operators := cirq.kraus(value, None)) is not None:
        assert_close(component, "changes the Kraus operators", cirq.kraus(restored), operators)


def check_equality(first: Any, second: Any, comparison: str) -> str | None:
    if not cirq.has_kraus(first) or not cirq.has_kraus(second) or cirq.is_measurement(first):
        return "the value is not a channel"
    if first == second if comparison == "__eq__" else getattr(cirq, comparison)(first, second, atol=1e-9):
        component = f"{type(first).__name__} equality"
        assert_equal(component, "ignores the shape", cirq.qid_shape(first), cirq.qid_shape(second))
        actual, expected = (cirq.kraus_to_choi(cirq.kraus(value)) for value in (first, second))
        # Gate._equal_up_to_global_phase_ calls allclose_up_to_global_phase, whose rtol defaults to 1e-5.
        tolerance = 1e-4 if comparison == "equal_up_to_global_phase" else 1e-6
        assert_close(component, f"{comparison} holds for different channels", actual, expected, tolerance)
    return None


def check_same_effect(component: str, get_actual: Callable[[], Any], expected: Any) -> str | None:
    if (operators := cirq.kraus(expected, None)) is None:
        return "the value is not a channel"
    assert_close(component, "changes the Kraus operators", cirq.kraus(get_actual()), operators)
    return None


def check_pauli_expansion(value: Any) -> str | None:
    expansion = cirq.pauli_expansion(value, default=None) if cirq.has_unitary(value) else None
    if expansion is None or not cirq.qid_shape(value):
        return "the value has no Pauli expansion"
    basis = cirq.kron_bases(cirq.PAULI_BASIS, repeat=cirq.num_qubits(value))
    actual, component = (
        cirq.matrix_from_basis_coefficients(expansion, basis),
        get_method_name(value, "_pauli_expansion_"),
    )
    assert_close(component, "does not sum to the matrix", actual, cirq.unitary(value), 1e-6)
    return None


def check_trace_distance_bound(value: Any) -> str | None:
    if not cirq.has_unitary(value):
        return "the value has no matrix"
    distance = cirq.trace_distance_from_angle_list(np.angle(np.linalg.eigvals(cirq.unitary(value))))
    bound = min(cirq.trace_distance_bound(value), distance)
    assert_close(
        get_method_name(value, "_trace_distance_bound_"), "is below the distance", bound, distance, 1e-6
    )
    return None


def check_phase_by(value: Any, turns: float, index: int) -> str | None:
    shape = cirq.qid_shape(value)
    is_applicable = cirq.has_unitary(value) and set(shape) == {2} and index < len(shape)
    phased = cirq.phase_by(value, turns, index, None) if is_applicable else None
    if phased is None:
        return "the value cannot be phased"
    rotation = cirq.kron(*(cirq.unitary(cirq.Z ** (2 * turns * (i == index))) for i in range(len(shape))))
    expected = rotation @ cirq.unitary(value) @ rotation.conj().T
    component = get_method_name(value, "_phase_by_")
    assert_close(component, "is not the conjugation by Z", cirq.unitary(phased), expected, 1e-6, True)
    return None


def check_stabilizer_effect(value: Any, preparation: cirq.Circuit) -> str | None:
    if (
        not cirq.has_unitary(value)
        or set(cirq.qid_shape(value)) != {2}
        or not cirq.has_stabilizer_effect(value)
    ):
        return "the value is not a Clifford gate"
    circuit = preparation + to_operation(value)
    actual = cirq.CliffordSimulator().simulate(circuit).final_state.state_vector()
    component = f"cirq.act_on({type(value).__name__})"
    # has_stabilizer_effect compares with a tolerance, so a gate may be slightly off the Clifford gate.
    assert_close(component, "differs from the matrix", actual, circuit.final_state_vector(), 1e-3, True)
    return None


def check_commutation(value: Any, other: cirq.Operation) -> str | None:
    if not cirq.has_unitary(value) or set(cirq.qid_shape(value)) != {2}:
        return "the value has no matrix on qubits"
    operation = (
        value if isinstance(value, cirq.Operation) else value.on(*cirq.LineQubit.range(value.num_qubits()))
    )
    if cirq.commutes(operation, other, default=False):
        actual, expected = cirq.Circuit(operation, other).unitary(), cirq.Circuit(other, operation).unitary()
        assert_close(get_method_name(value, "_commutes_"), "is true wrongly", actual, expected, 1e-4)
    return None
