"""The API checks pass on correct objects, and name the faulty component of incorrect ones."""

import numpy as np
import pennylane as qml
import pytest

from qcross.platforms.pennylane.runtime.api import (
    decomposition_checks,
    definition_checks,
    gradient_checks,
    measurement_checks,
    protocol_checks,
    transform_checks,
    view_checks,
)


class FaultyRotation(qml.operation.Operation):
    """Has the matrix of RX, and every other view of another gate."""

    num_wires = 1
    num_params = 1
    compute_matrix = staticmethod(qml.RX.compute_matrix)

    @staticmethod
    def compute_decomposition(angle, wires):
        return [qml.RY(angle, wires)]

    @staticmethod
    def compute_eigvals(angle):
        return np.array([1, np.exp(1j * angle)])

    def adjoint(self):
        return self

    def pow(self, exponent):
        return [self]

    def generator(self):
        return 0.5 * qml.X(self.wires)

    def simplify(self):
        return qml.I(self.wires)

    def map_wires(self, wire_map):
        return self

    def __copy__(self):
        return qml.RZ(*self.data, self.wires)


@pytest.mark.parametrize(
    ("check", "arguments", "method"),
    [
        (decomposition_checks.check_decomposition, [[]], "decomposition"),
        (view_checks.check_eigenvalues, [], "eigvals"),
        (view_checks.check_adjoint, [], "adjoint"),
        (view_checks.check_power, [2], "pow"),
        (view_checks.check_generator, [], "generator"),
        (view_checks.check_simplify, [[]], "simplify"),
        (protocol_checks.check_wire_mapping, [[], {0: "a", 1: "b"}], "map_wires"),
        (protocol_checks.check_duplicate_action, [[], "copy"], "__copy__"),
    ],
)
def test_check_names_faulty_operand_and_not_its_wrapper(check, arguments, method):
    assert check(qml.ops.Controlled(qml.RX(0.7, 0), [1]), *arguments) is None
    with pytest.raises(AssertionError, match=rf"^FaultyRotation\.{method}: "):
        check(qml.ops.Controlled(FaultyRotation(0.7, 0), [1]), *arguments)


def test_rule_check_finds_faulty_registered_rule():
    @qml.register_resources({qml.RY: 1})
    def rotate_about_wrong_axis(angle, wires, **_):
        qml.RY(angle, wires)

    assert decomposition_checks.check_rules(qml.RX(0.7, 0), [], 0) is None
    with qml.decomposition.local_decomps():
        qml.add_decomps(qml.RX, rotate_about_wrong_axis)
        with pytest.raises(AssertionError, match=r"^rotate_about_wrong_axis: "):
            decomposition_checks.check_rules(qml.RX(0.7, 0), [], 0)


def test_rule_check_ignores_only_garbage_wires_of_qrom():
    @qml.register_resources({qml.X: 1})
    def flip_target(*_, target_wires, **__):
        qml.X(target_wires)

    operator = qml.QROM([[0], [1]], [0, 1, 2], [3], [4], clean=False)
    bounds = [([0, 1, 2], 2), ([3, 4], 1)]
    assert decomposition_checks.check_rules(operator, bounds, 0) is None
    with qml.decomposition.local_decomps():
        qml.add_decomps(qml.QROM, flip_target)
        with pytest.raises(AssertionError, match=r"^flip_target: "):
            decomposition_checks.check_rules(operator, bounds, 0)


def test_broadcast_check_skips_operator_that_device_rejects():
    batch = np.array([qml.CNOT.compute_matrix(), qml.SWAP.compute_matrix()])
    operators = [qml.QubitUnitary(matrix, [0, 1]) for matrix in batch]
    check, batched = gradient_checks.check_broadcast_execution, qml.QubitUnitary(batch, [0, 1])
    assert check(batched, operators, "default.qubit", qml.probs) is None
    assert "does not support" in check(batched, operators, "reference.qubit", qml.probs)


def test_register_check_applies_only_within_bounds():
    adder, work_bounds = qml.Adder(1, [0, 1], 3, [2, 3]), [([2, 3], 1)]
    definition = [[0, 1]], lambda value: (value + 1) % 3
    definition_checks.check_register_function(adder, [([0, 1], 3), *work_bounds], *definition)
    with pytest.raises(AssertionError, match=r"^Adder: "):
        definition_checks.check_register_function(adder, work_bounds, *definition)


def test_gradient_check_finds_wrong_frequency():
    class FaultyFrequency(qml.RX):
        parameter_frequencies = ((3,),)

    arguments = [0.7], [], "default.qubit", {"diff_method": "parameter-shift"}
    assert gradient_checks.check_gradient(lambda angle: qml.RX(angle, 0), *arguments) is None
    with pytest.raises(AssertionError, match=r"^parameter-shift of FaultyFrequency: "):
        gradient_checks.check_gradient(lambda angle: FaultyFrequency(angle, 0), *arguments)


def test_broadcast_check_finds_reordered_batch():
    operators = [qml.RX(0.1, 0), qml.RX(0.9, 0)]
    assert (
        gradient_checks.check_broadcast_matrix(qml.RX(np.array([0.1, 0.9]), 0), operators, "matrix") is None
    )
    with pytest.raises(AssertionError, match=r"^RX\.matrix: "):
        gradient_checks.check_broadcast_matrix(qml.RX(np.array([0.9, 0.1]), 0), operators, "matrix")


@pytest.mark.parametrize("check", [transform_checks.check_equivalence, transform_checks.check_results])
def test_transform_check_finds_dropped_gate(check):
    def drop_last_gate(tape):
        return [tape.copy(operations=tape.operations[:-1])], lambda results: results[0]

    tape = qml.tape.QuantumScript([qml.H(0), qml.H(0), qml.RX(0.7, 0)], [qml.expval(qml.Z(0))])
    assert check("cancel_inverses", qml.transforms.cancel_inverses, tape) is None
    with pytest.raises(AssertionError, match=r"^drop_last_gate: "):
        check("drop_last_gate", drop_last_gate, tape)


@pytest.mark.parametrize("shots", [None, measurement_checks.SHOT_COUNT])
def test_device_check_finds_reversed_wire_order(shots):
    tape = qml.tape.QuantumScript([qml.X(0), qml.H(1)], [qml.probs(), qml.var(qml.Z(1))], shots=shots)
    device = qml.device("default.qubit", wires=[0, 1], seed=1)
    assert measurement_checks.check_device_results(device, tape, [0, 1]) is None
    with pytest.raises(AssertionError, match=r"^ProbabilityMP on default\.qubit: "):
        measurement_checks.check_device_results(device, tape, [1, 0])


def test_seed_check_finds_ignored_seed():
    measurement_checks.check_seeds(lambda seed: qml.device("default.qubit", seed=seed), 1)
    with pytest.raises(AssertionError, match=r"^independence on default\.qubit: "):
        measurement_checks.check_seeds(lambda _: qml.device("default.qubit", seed=0), 1)
