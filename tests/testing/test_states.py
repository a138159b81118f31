import cirq
import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator, Pauli, Statevector
from qiskit.transpiler import CouplingMap

from qcross import Operation, Program
from qcross.testing import BadInput, assert_ancillas_clean, assert_expectation, assert_state, state, unitary

QUBIT_0, QUBIT_1, QUBIT_2 = cirq.LineQubit.range(3)


def test_arrays_use_sdk_qubit_order():
    qiskit_circuit = random_circuit(3, 4, seed=1)
    cirq_circuit = cirq.testing.random_circuit(3, 6, 1, random_state=1)
    assert np.allclose(unitary(qiskit_circuit), Operator(qiskit_circuit).data)
    assert np.allclose(unitary(cirq_circuit), cirq.unitary(cirq_circuit))
    assert np.allclose(
        state(qiskit_circuit, little_endian=False), Statevector(qiskit_circuit).reverse_qargs().data
    )
    assert_state(qiskit_circuit, Statevector(qiskit_circuit), global_phase=True)
    assert_state(cirq_circuit, cirq.unitary(cirq_circuit)[:, 0], global_phase=True)


def test_state_functions_undo_layout():
    source = random_circuit(3, 4, max_operands=2, seed=2)
    routed_circuit = transpile(
        source, coupling_map=CouplingMap.from_line(30), initial_layout=[9, 5, 7], seed_transpiler=1
    )
    assert np.allclose(unitary(routed_circuit), Operator(source).data)
    assert_state(routed_circuit, Statevector(source))
    assert_expectation(routed_circuit, "XIZ", Statevector(source).expectation_value(Pauli("XIZ")).real)


def test_assert_state_accepts_string_and_dict():
    assert_state(Program(2, [Operation("x", [0])]), "10")
    assert_state(
        cirq.Circuit(cirq.H(QUBIT_0), cirq.CNOT(QUBIT_0, QUBIT_2), cirq.measure(QUBIT_0)),
        {"00": 0.7071, "11": 0.7071},
    )


@pytest.mark.pyquil_in_process
def test_pyquil_arrays_and_bitstrings_are_little_endian():
    import pyquil
    from pyquil import gates as quil
    from pyquil.simulation.tools import program_unitary

    pyquil_program = pyquil.Program(quil.H(0), quil.CNOT(0, 1), quil.RX(1, 2))
    assert np.allclose(unitary(pyquil_program), program_unitary(pyquil_program, 3))
    assert_state(pyquil.Program(quil.X(0), quil.I(1)), "01")
    assert_state(pyquil.Program(quil.X(2)), "100")


def test_wide_initialization_fits_in_memory():
    circuit, amplitudes = QuantumCircuit(9), np.arange(512) / np.linalg.norm(np.arange(512))
    circuit.initialize(amplitudes)
    assert_state(circuit, amplitudes)


def test_assert_state_failure_shows_amplitudes():
    circuit = QuantumCircuit(2)
    circuit.x(0)
    with pytest.raises(AssertionError, match=r"(?s)From the left: q1, q0.*\|01>.*reverse order"):
        assert_state(circuit, "10")
    with pytest.raises(AssertionError, match="Only the global phase"):
        assert_state(circuit, {"01": 1j}, global_phase=True)


def test_assert_state_requires_pure_final_state():
    random_measurement = cirq.Circuit(cirq.H(QUBIT_0), cirq.measure(QUBIT_0, key="m"))
    assert_state(random_measurement + cirq.X(QUBIT_0).with_classical_controls("m"), "0")
    with pytest.raises(AssertionError, match=r"mixed state, of purity 0\.5"):
        assert_state(random_measurement + cirq.X(QUBIT_0), "0")


def test_assert_ancillas_clean_checks_all_inputs():
    circuit = cirq.Circuit(cirq.TOFFOLI(QUBIT_0, QUBIT_1, QUBIT_2), cirq.Z(QUBIT_2))
    assert_ancillas_clean(circuit + cirq.TOFFOLI(QUBIT_0, QUBIT_1, QUBIT_2), [QUBIT_2])
    assert_ancillas_clean(circuit + cirq.reset(QUBIT_2), [2])
    with pytest.raises(AssertionError, match="q2 is not zero with probability"):
        assert_ancillas_clean(circuit, [QUBIT_2])


def test_assert_expectation_simulates_only_light_cone():
    circuit = QuantumCircuit(200)
    circuit.ry(1.0, range(0, 200, 2))
    circuit.cx(range(0, 200, 2), range(1, 200, 2))
    circuit.measure_all()
    assert_expectation(circuit, {1: "Z", 199: "z"}, np.cos(1.0) ** 2)
    with pytest.raises(AssertionError, match=r"X\(q0\) X\(q1\) is 0\.84147"):
        assert_expectation(circuit, {0: "X", 1: "X"}, 1)


def make_unbound_circuit():
    circuit = QuantumCircuit(1)
    circuit.rx(Parameter("theta"), 0)
    return circuit


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: assert_state(Program(1, []), [1, 1]), "norm 1.41"),
        (lambda: assert_state(Program(2, []), "0"), "2 amplitudes, but q0, q1 need 4"),
        (lambda: assert_state(Program(1, []), "+"), "expected must be a vector"),
        (lambda: assert_state(make_unbound_circuit(), "0"), "theta has no value"),
        (lambda: state(Program(40, [])), "limit is 24"),
        (lambda: unitary(Program(13, [])), "at most 12"),
        (lambda: unitary(Program(1, [Operation("reset", [0])])), "no matrix"),
        (lambda: assert_ancillas_clean(Program(1, []), []), "could not fail"),
        (lambda: assert_ancillas_clean(Program(1, []), [1]), "no qubit 1"),
        (lambda: assert_expectation(Program(2, []), "Z", 1), "each of the 2 qubits"),
        (lambda: assert_expectation(Program(1, []), "I", 1), "paulis is the identity"),
    ],
)
def test_state_functions_reject_invalid_arguments(call, message):
    with pytest.raises(BadInput, match=message):
        call()
