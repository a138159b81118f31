"""Tests that a circuit's declarations of inputs, outputs and noise are either applied or rejected."""

import numpy as np
import pytest
from pytket import Circuit, Qubit
from pytket.passes import RemoveDiscarded
from qiskit import QuantumCircuit
from qiskit.circuit.classical import expr, types
from qiskit.quantum_info import Statevector

from qcross import Operation, Program
from qcross.testing import (
    BadInput,
    TransformFailed,
    assert_equivalent,
    assert_state,
    check_transform,
    gate_counts,
    probabilities,
)


def test_qiskit_input_variable_is_rejected():
    flag = expr.Var.new("flag", types.Bool())
    circuit = QuantumCircuit(1, inputs=[flag])
    with circuit.if_test(flag):
        circuit.x(0)
    assert gate_counts(circuit) == {"x": 1}
    with pytest.raises(BadInput, match="input variable flag"):
        assert_equivalent(circuit, QuantumCircuit(1))
    with pytest.raises(BadInput, match="input variable flag"):
        probabilities(circuit)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Call to deprecated")
def test_pyquil_noise_model_is_rejected():
    pyquil = pytest.importorskip("pyquil")
    noiseless_program = pyquil.Program("DECLARE ro BIT\nX 0\nMEASURE 0 ro")
    kraus_operators = [np.eye(2) / np.sqrt(2), np.array([[0, 1], [1, 0]]) / np.sqrt(2)]
    with pytest.raises(BadInput, match="ADD-KRAUS"):
        assert_equivalent(
            noiseless_program.copy().define_noisy_gate("X", [0], kraus_operators), noiseless_program
        )
    with pytest.raises(BadInput, match="READOUT-POVM"):
        probabilities(noiseless_program.copy().define_noisy_readout(0, 0.9, 0.9))


def test_pytket_created_qubit_starts_at_zero():
    original_circuit = Circuit(2).CX(0, 1).H(0)
    original_circuit.qubit_create(Qubit(0))
    simplified_circuit = Circuit(2).H(0)
    assert_equivalent(simplified_circuit, original_circuit)
    with pytest.raises(AssertionError):
        assert_equivalent(simplified_circuit, Circuit(2).CX(0, 1).H(0))
    with pytest.raises(AssertionError):
        assert_equivalent(simplified_circuit.Z(1), original_circuit)


def test_pytket_discarded_qubit_is_not_compared():
    original_circuit = Circuit(2).CX(0, 1).H(1)
    original_circuit.qubit_discard(Qubit(1))
    simplified_circuit = original_circuit.copy()
    assert RemoveDiscarded().apply(simplified_circuit)
    assert_equivalent(simplified_circuit, original_circuit)
    with pytest.raises(AssertionError):
        assert_equivalent(Circuit(2), original_circuit)


def test_preparation_after_a_swap_does_not_assume_a_zero_input():
    swap, prepare = Operation("swap", [0, 1]), Operation("prepare", [0], data=(0.6, 0.8))
    with pytest.raises(BadInput, match="may not be zero"):
        assert_equivalent(Program(2, [Operation("z", [0]), swap, prepare]), Program(2, [swap, prepare]))


def replace_with_preparation(circuit: QuantumCircuit):
    output = QuantumCircuit(circuit.num_qubits)
    output.prepare_state(Statevector(circuit))
    return output


def test_output_preparation_requires_from_zeros():
    check_transform(replace_with_preparation, samples=5, from_zeros=True)
    with pytest.raises(TransformFailed):
        check_transform(replace_with_preparation, samples=5)


@pytest.mark.parametrize("angle", [0.0, 1.0, np.pi, -2.0])
def test_state_after_a_reset_keeps_its_global_phase(angle):
    circuit = QuantumCircuit(1)
    circuit.reset(0)
    circuit.x(0)
    circuit.p(angle, 0)
    assert_state(circuit, {"1": np.exp(1j * angle)}, global_phase=True)


def test_state_tolerance_applies_to_a_nearly_pure_state():
    circuit = QuantumCircuit(2)
    circuit.ry(1e-4, 0)
    circuit.cx(0, 1)
    circuit.reset(0)
    assert_state(circuit, "00", tol=1e-3)
    with pytest.raises(AssertionError, match="mixed state"):
        assert_state(circuit, "00")


def test_signed_basis_state_is_rejected():
    with pytest.raises(BadInput, match="expected must be a vector"):
        assert_state(Program(2, [Operation("x", [0]), Operation("x", [1])]), "-1")
