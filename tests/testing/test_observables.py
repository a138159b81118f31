"""Tests that the comparison includes a tape's measurement processes and state preparations."""

from contextlib import nullcontext

import numpy as np
import pennylane as qml
import pytest

from qcross import Operation, Program
from qcross.testing import BadInput, assert_equivalent, probabilities

GATES = [qml.RX(0.3, 0), qml.CNOT([0, 1]), qml.RY(0.8, 1), qml.CNOT([1, 2])]
HERMITIAN_MATRIX = np.array([[1, 2 - 1j], [2 + 1j, -3]])


def make_tape(*measurements, extra_gates=()):
    return qml.tape.QuantumScript([*GATES, *extra_gates], measurements)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([qml.expval(qml.Y(1))], [qml.expval(qml.Z(1))]),
        ([qml.expval(qml.Z(0))], [qml.expval(qml.Z(1))]),
        ([qml.expval(qml.Z(5))], [qml.expval(qml.X(5))]),
        ([qml.expval(1.001 * qml.Z(0))], [qml.expval(qml.Z(0))]),
        ([qml.expval(qml.Z(0) + 0.5 * qml.I(0))], [qml.expval(qml.Z(0))]),
        (
            [qml.expval(qml.Hermitian(HERMITIAN_MATRIX.T, 0))],
            [qml.expval(qml.Hermitian(HERMITIAN_MATRIX, 0))],
        ),
        ([qml.var(qml.Z(0))], [qml.expval(qml.Z(0))]),
        ([qml.var(qml.X(0))], [qml.var(qml.Z(0))]),
        ([qml.sample(qml.X(0))], [qml.sample(qml.Z(0))]),
        ([qml.counts(2 * qml.Z(0))], [qml.counts(qml.Z(0))]),
        ([qml.probs(op=qml.X(0))], [qml.probs(wires=[0])]),
        ([qml.density_matrix([0])], [qml.density_matrix([1])]),
        ([qml.purity([0])], [qml.vn_entropy([0])]),
        ([qml.expval(qml.Z(0))], [qml.state()]),
        ([qml.expval(qml.Z(0))], []),
        ([qml.expval(qml.Z(0)), qml.probs([1, 2])], [qml.expval(qml.Z(0)), qml.probs([2, 1])]),
        ([qml.expval(qml.Z(0)), qml.expval(qml.X(1))], [qml.expval(qml.X(1)), qml.expval(qml.Z(0))]),
    ],
    ids=str,
)
def test_different_measurement_processes_fail(actual, expected):
    assert_equivalent(make_tape(*actual), make_tape(*actual))
    for left_processes, right_processes in ((actual, expected), (expected, actual)):
        with pytest.raises(AssertionError):
            assert_equivalent(make_tape(*left_processes), make_tape(*right_processes))


@pytest.mark.parametrize("to_eigvals", [False, True])
@pytest.mark.parametrize(
    "measurements",
    [
        [qml.expval(qml.X(0) @ qml.Y(1))],
        [qml.var(qml.Y(2)), qml.expval(0.5 * qml.X(0) @ qml.Z(1))],
        [qml.sample(qml.X(1)), qml.counts(qml.Y(0))],
        [qml.probs(op=qml.X(0) @ qml.Y(2))],
    ],
    ids=str,
)
def test_diagonalize_measurements_passes_and_fails_without_its_rotations(measurements, to_eigvals):
    tape = make_tape(*measurements)
    [diagonalized_tape], _ = qml.transforms.diagonalize_measurements(tape, to_eigvals=to_eigvals)
    assert_equivalent(diagonalized_tape, tape)
    with pytest.raises(AssertionError, match="differs from the expected"):
        assert_equivalent(diagonalized_tape.copy(operations=GATES), tape)


@pytest.mark.parametrize("to_eigvals", [False, True])
def test_verdict_on_a_diagonalized_sum_agrees_with_execution(to_eigvals):
    """With `to_eigvals`, PennyLane 0.45 lists a sum's eigenvalues in ascending order, which changes the result."""
    tape = make_tape(qml.expval(0.5 * qml.X(0) + qml.X(0) @ qml.Z(1)), extra_gates=[qml.RY(1.0, 0)])
    [diagonalized_tape], _ = qml.transforms.diagonalize_measurements(tape, to_eigvals=to_eigvals)
    is_equal = np.isclose(*qml.execute([tape, diagonalized_tape], qml.device("default.qubit")))
    with nullcontext() if is_equal else pytest.raises(AssertionError):
        assert_equivalent(diagonalized_tape, tape)


def test_probabilities_rejects_non_computational_basis():
    with pytest.raises(BadInput, match="not a measurement in the computational basis"):
        probabilities(make_tape(qml.probs(op=qml.X(0))))


def test_equal_observables_pass_in_any_representation():
    hermitian = qml.Hermitian(qml.matrix(qml.Y(0)), 0)
    for make_measurement in (qml.expval, qml.var, qml.sample):
        assert_equivalent(make_tape(make_measurement(hermitian)), make_tape(make_measurement(qml.Y(0))))
    assert_equivalent(make_tape(qml.var(2 * qml.I(0) - qml.Y(0))), make_tape(qml.var(qml.Y(0))))


@pytest.mark.parametrize("gate", [qml.X(0), qml.T(2)])
def test_gate_difference_fails_with_equal_observables(gate):
    with pytest.raises(AssertionError):
        assert_equivalent(
            make_tape(qml.expval(qml.Z(0)), extra_gates=[gate]), make_tape(qml.expval(qml.Z(0)))
        )


def test_statistics_of_mid_circuit_measurements_are_compared():
    first_value, second_value = qml.measure(0), qml.measure(1)
    gates = [*first_value.measurements, *second_value.measurements]
    tapes = [make_tape(qml.expval(value), extra_gates=gates) for value in (first_value, second_value)]
    assert_equivalent(tapes[0], tapes[0].copy())
    with pytest.raises(AssertionError):
        assert_equivalent(*tapes)


def test_layout_applies_to_observables():
    swapped_tape = make_tape(qml.expval(qml.X(1)), extra_gates=[qml.SWAP([0, 1])])
    assert_equivalent(
        swapped_tape, make_tape(qml.expval(qml.X(0))), layout=({0: 0, 1: 1, 2: 2}, {0: 1, 1: 0})
    )


def test_unknown_measurement_process_is_an_error():
    with pytest.raises(BadInput, match="cannot compare the measurement process"):
        assert_equivalent(*[make_tape(qml.classical_shadow([0]))] * 2)


def test_preparation_assumes_zero_state_only_on_target_wires():
    tape = qml.tape.QuantumScript([qml.StatePrep(np.array([0.6, 0.8]), wires=[1]), qml.CZ([0, 1])])
    rotation = Operation("ry", [1], [2 * np.arccos(0.6)])
    assert_equivalent(tape, Program(2, [rotation, Operation("cz", [0, 1])]))
    with pytest.raises(AssertionError, match=r"On the input \|10>"):
        assert_equivalent(tape, Program(2, [rotation]))


def test_samples_of_the_same_shots_are_compared_jointly():
    def make_bell_tape(extra_gates, *measurements):
        return qml.tape.QuantumScript([qml.H(0), qml.CNOT([0, 1]), *extra_gates], measurements)

    samples = qml.sample(qml.Z(0)), qml.sample(qml.Z(1))
    expected = make_bell_tape([], *samples)
    negated_tape = make_bell_tape([qml.X(1)], qml.sample(qml.Z(0)), qml.sample(-qml.Z(1)))
    rotated_tape = make_bell_tape([qml.H(1), qml.S(1)], qml.sample(qml.Z(0)), qml.sample(qml.Y(1)))
    for actual in (negated_tape, rotated_tape):
        assert_equivalent(actual, expected, from_zeros=True)
    wire_samples = qml.sample(wires=0), qml.sample(wires=1), qml.expval(qml.X(2))
    for processes in (samples, wire_samples):
        with pytest.raises(AssertionError, match="joint distribution differs"):
            assert_equivalent(
                make_bell_tape([qml.X(1)], *processes), make_bell_tape([], *processes), from_zeros=True
            )


def test_joint_samples_of_pauli_words_use_their_parity():
    expected = make_tape(qml.sample(qml.X(0) @ qml.Y(1)), qml.sample(qml.Z(2)))
    gates = [qml.H(0), qml.adjoint(qml.S(1)), qml.H(1), qml.CNOT([0, 1])]
    assert_equivalent(make_tape(qml.sample(qml.Z(1)), qml.sample(qml.Z(2)), extra_gates=gates), expected)
