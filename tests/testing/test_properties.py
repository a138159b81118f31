import math

import cirq
import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.transpiler import CouplingMap

from qcross.testing import BadInput, BlindProperty, assert_state, check_property, state, unitary

IDENTITY_MATRIX = np.eye(8)
SHIFT, REVERSAL = np.roll(IDENTITY_MATRIX, 1, axis=0), IDENTITY_MATRIX[-np.arange(8)]
CLOCK_MATRIX = np.diag(np.exp(2j * np.pi * np.arange(8) / 8))


def make_qft(angle=math.pi / 2):
    circuit = QuantumCircuit(3)
    circuit.h(2)
    circuit.cp(math.pi / 2, 1, 2)
    circuit.cp(math.pi / 4, 0, 2)
    circuit.h(1)
    circuit.cp(angle, 0, 1)
    circuit.h(0)
    circuit.swap(0, 2)
    return circuit


def compute_max_error(actual, expected):
    return np.abs(actual - expected).max()


def compute_inverse_error(circuit):
    return compute_max_error(unitary(circuit.compose(circuit.inverse())), IDENTITY_MATRIX)


def compute_unitarity_error(circuit):
    return compute_max_error(unitary(circuit) @ unitary(circuit).conj().T, IDENTITY_MATRIX)


def compute_uniformity_error(circuit):
    return compute_max_error(np.abs(state(circuit)) ** 2, 1 / 8)


def compute_shift_error(circuit):
    return compute_max_error(unitary(circuit) @ SHIFT, CLOCK_MATRIX @ unitary(circuit))


def compute_square_error(circuit):
    return compute_max_error(unitary(circuit.repeat(2)), REVERSAL)


def compute_fourth_power_error(circuit):
    return compute_max_error(unitary(circuit.repeat(4)), IDENTITY_MATRIX)


FAULTY_QFT = make_qft(math.pi / 3)


def test_faulty_qft_fidelity_matches_docs():
    assert abs(np.vdot(unitary(make_qft()), unitary(FAULTY_QFT)) / 8) ** 2 == pytest.approx(0.9498, abs=5e-5)


@pytest.mark.parametrize(
    "compute_error", [compute_inverse_error, compute_unitarity_error, compute_uniformity_error]
)
def test_insensitive_properties_miss_faulty_qft(compute_error):
    with pytest.raises(BlindProperty, match="could not have failed"):
        check_property(compute_error, make_qft(), wrong=[FAULTY_QFT])


@pytest.mark.parametrize(
    ("compute_error", "deviation"),
    [(compute_shift_error, 0.1830), (compute_square_error, 0.5045), (compute_fourth_power_error, 0.7624)],
)
def test_sensitive_properties_detect_faulty_qft(compute_error, deviation):
    (perturbation,) = check_property(compute_error, make_qft(), wrong=[FAULTY_QFT]).caught
    assert perturbation.deviation == pytest.approx(deviation, abs=5e-5)
    with pytest.raises(AssertionError, match="does not hold: deviation"):
        check_property(compute_error, FAULTY_QFT)


def test_default_perturbations_rank_properties():
    with pytest.raises(BlindProperty) as insensitive_error:
        check_property(compute_inverse_error, make_qft())
    assert not insensitive_error.value.report.could_fail
    with pytest.raises(BlindProperty, match="must detect 50%") as low_detection_error:
        check_property(compute_uniformity_error, make_qft(), min_caught=0.5)
    assert [perturbation.description[:2] for perturbation in low_detection_error.value.report.caught] == [
        "h "
    ] * 3
    assert not check_property(compute_square_error, make_qft(), min_caught=1).missed


def test_perturbed_circuits_keep_sdk_and_qubits():
    control, target = cirq.NamedQubit("a"), cirq.NamedQubit("b")
    bell_state = np.array([1, 0, 0, 1]) / math.sqrt(2)

    def is_bell_circuit(circuit):
        assert circuit.all_qubits() == {control, target} or pytest.fail("The qubits changed.")
        return compute_max_error(circuit.final_state_vector(), bell_state) < 1e-6

    assert check_property(
        is_bell_circuit, cirq.Circuit(cirq.H(control), cirq.CNOT(control, target))
    ).could_fail


@pytest.mark.pyquil_in_process
def test_report_lists_missed_pyquil_perturbation():
    import pyquil
    from pyquil import gates as quil

    bell_state = np.array([1, 0, 0, 1]) / math.sqrt(2)
    report = check_property(
        lambda program: assert_state(program, bell_state), pyquil.Program(quil.H(0), quil.CNOT(0, 1))
    )
    assert [perturbation.description for perturbation in report.missed] == [
        "x on q0 added after h on q0 (operation 0)"
    ]


def test_perturbed_circuits_keep_the_layout():
    routed_circuit = transpile(
        make_qft(), coupling_map=CouplingMap.from_line(4), initial_layout=[3, 1, 2], seed_transpiler=1
    )
    assert check_property(compute_shift_error, routed_circuit, perturbations=5).could_fail


def test_property_sensitive_to_rebuild_is_rejected():
    original_circuit = make_qft()
    with pytest.raises(BadInput, match="rebuilds it"):
        check_property(lambda circuit: circuit.name == original_circuit.name, original_circuit)


def test_check_property_rejects_invalid_arguments():
    with pytest.raises(BadInput, match="is equivalent to the circuit"):
        check_property(compute_unitarity_error, make_qft(), wrong=[make_qft()])
    with pytest.raises(BadInput, match="holds must be a function"):
        check_property(make_qft(), compute_unitarity_error)
    with pytest.raises(BadInput, match="no incorrect circuit"):
        check_property(compute_unitarity_error, QuantumCircuit(3))
    with pytest.raises(BadInput, match="must return a bool"):
        check_property(unitary, make_qft())


def test_equivalent_perturbations_of_wide_circuit_are_excluded():
    circuit = QuantumCircuit(26)
    circuit.t(range(26))
    circuit.cz(0, 1)
    report = check_property(lambda mutant: mutant.size() == 27, circuit, perturbations=200)
    assert len(report.perturbations) == 27 * 3  # Each gate is dropped, or followed by x or s.
    assert not report.missed


def test_equivalent_mutant_with_idle_qubits_is_rejected():
    circuit = QuantumCircuit(30)
    circuit.t(0)
    with pytest.raises(BadInput, match="is equivalent to the circuit"):
        check_property(lambda mutant: mutant is circuit, circuit, wrong=[circuit.copy()])
