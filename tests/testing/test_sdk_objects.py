"""QNodes as circuits, and the SDKs' operators as observables."""

from functools import partial

import cirq
import numpy as np
import pennylane as qml
import pytest
from pytket.circuit import Qubit
from pytket.pauli import Pauli, QubitPauliString
from pytket.utils import QubitPauliOperator
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter
from qiskit.quantum_info import Operator, SparseObservable, SparsePauliOp, Statevector

from qcross import Operation, Program, testing
from qcross.testing import BadInput, assert_equivalent, assert_expectation

QUBITS = cirq.LineQubit.range(3)
HAMILTONIAN = SparsePauliOp(["IXZ", "YII", "III"], [2.0, -0.5, 3.0])


def make_circuit():
    circuit = QuantumCircuit(3)
    circuit.ry(0.4, 0)
    circuit.cry(1.1, 0, 1)
    circuit.ry(0.9, 1)
    circuit.rx(0.7, 2)
    circuit.cp(0.3, 0, 2)
    return circuit


def assert_mean(circuit, observable, mean):
    assert_expectation(circuit, observable, mean)
    with pytest.raises(AssertionError, match="The mean of"):
        assert_expectation(circuit, observable, mean - 1e-4)


@pytest.mark.parametrize(
    "observable",
    [
        HAMILTONIAN,
        SparseObservable(HAMILTONIAN),
        Operator(HAMILTONIAN),
        2 * cirq.Z(QUBITS[0]) * cirq.X(QUBITS[1]) - 0.5 * cirq.Y(QUBITS[2]) + 3,
        2 * qml.Z(0) @ qml.X(1) - 0.5 * qml.Y(2) + 3 * qml.Identity(0),
        qml.Hermitian(HAMILTONIAN.to_matrix(), wires=[2, 1, 0]),
        QubitPauliOperator(
            {
                QubitPauliString([Qubit(0), Qubit(1)], [Pauli.Z, Pauli.X]): 2,
                QubitPauliString(Qubit(2), Pauli.Y): -0.5,
                QubitPauliString(): 3,
            }
        ),
    ],
    ids=lambda observable: type(observable).__name__,
)
def test_observable_of_each_sdk(observable):
    assert_mean(make_circuit(), observable, Statevector(make_circuit()).expectation_value(HAMILTONIAN).real)


@pytest.mark.pyquil_in_process
def test_pyquil_observable():
    from pyquil.paulis import sX, sY, sZ

    mean = Statevector(make_circuit()).expectation_value(HAMILTONIAN).real
    assert_mean(make_circuit(), 2 * sZ(0) * sX(1) - 0.5 * sY(2) + 3, mean)


def test_qiskit_observable_acts_on_physical_or_logical_qubits_by_its_width():
    mean = Statevector(make_circuit()).expectation_value(HAMILTONIAN).real
    routed = transpile(
        make_circuit(),
        coupling_map=[[0, 1], [1, 2], [2, 3]],
        basis_gates=["u", "cx"],
        initial_layout=[3, 0, 1],
        seed_transpiler=0,
    )
    assert_mean(routed, HAMILTONIAN.apply_layout(routed.layout), mean)
    assert_mean(routed, HAMILTONIAN, mean)


def test_each_term_of_wide_observable_has_its_own_light_cone():
    program = Program(60, [Operation("ry", (qubit,), (0.5,)) for qubit in range(60)])
    observable = SparsePauliOp.from_sparse_list([("ZZ", [qubit, qubit + 1], 1) for qubit in range(59)], 60)
    assert_mean(program, observable, 59 * np.cos(0.5) ** 2)


@pytest.mark.parametrize(
    ("observable", "message"),
    [
        (SparsePauliOp("XZ"), "has 2 qubits, but the circuit has 3"),
        (SparsePauliOp("XZI", 1j), "not Hermitian"),
        (SparsePauliOp(["XZI"], np.array([Parameter("a")])), "not a finite number"),
        (SparsePauliOp(["III", "XII", "XII"], [1, 1, -1]), "could not fail"),
        (cirq.Z(cirq.LineQubit(7)), "no qubit"),
        (cirq.H, "not an observable"),
    ],
)
def test_invalid_observable_is_bad_input(observable, message):
    with pytest.raises(BadInput, match=message):
        assert_expectation(make_circuit(), observable, 0)


def make_qnode(gate, measure=lambda: qml.expval(qml.Z("b")), wires=("a", "idle", "b")):
    @qml.qnode(qml.device("default.qubit", wires=wires))
    def run_circuit(theta, scale=2.0):
        gate(scale * theta, "b")
        qml.CNOT(["b", "a"])
        return measure()

    return run_circuit


def test_qnode_has_wire_order_and_idle_wires_of_its_device():
    qnode = make_qnode(qml.RX, qml.state)
    assert np.allclose(testing.state(partial(qnode, 0.3)), qnode(0.3))
    assert testing.gate_counts(qnode) == {"rx": 1, "cx": 1}
    qnode = make_qnode(qml.RX, qml.probs)
    assert testing.probabilities(partial(qnode, theta=0.3))["101"] == pytest.approx(qnode(0.3)[0b101])


def test_qnode_arguments_are_free_and_transforms_apply():
    qnode = make_qnode(qml.RX)
    assert_equivalent(qml.transforms.single_qubit_fusion(qnode), qnode)
    with pytest.raises(AssertionError, match="theta = -"):
        assert_equivalent(make_qnode(lambda angle, wire: qml.RX(abs(angle), wire)), qnode)
    drop_gates = qml.transform(lambda tape: ([tape.copy(operations=[])], lambda results: results[0]))
    with pytest.raises(AssertionError):
        assert_equivalent(drop_gates(qnode), qnode)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: testing.state(make_qnode(qml.RX)), "theta has no value.*functools.partial"),
        (
            lambda: testing.depth(make_qnode(lambda angles, wire: qml.RX(angles[0], wire))),
            "raised TypeError.*partial",
        ),
        (lambda: testing.depth(partial(make_qnode(qml.RX), np.ones(2))), "broadcasts over 2"),
        (lambda: testing.depth(make_qnode(qml.RX, wires=["b"])), "wire 'a'"),
        (lambda: testing.check_property(bool, make_qnode(qml.RX)), "cannot be mutated"),
    ],
)
def test_invalid_qnode_is_bad_input(call, message):
    with pytest.raises(BadInput, match=message):
        call()
