import cirq
import networkx as nx
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.random import random_circuit
from qiskit.transpiler import CouplingMap

from qcross.testing import (
    BadInput,
    assert_basis,
    assert_coupling,
    assert_depth,
    assert_gate_counts,
    depth,
    gate_counts,
)


def make_ghz(qubit_count):
    circuit = QuantumCircuit(qubit_count)
    circuit.h(0)
    circuit.cx(range(qubit_count - 1), range(1, qubit_count))
    circuit.measure_all()
    return circuit


@pytest.mark.parametrize("seed", range(5))
def test_counts_and_depth_match_qiskit(seed):
    circuit = transpile(random_circuit(5, 5, seed=seed), basis_gates=["rz", "sx", "cx"], optimization_level=1)
    circuit.measure_all()
    assert gate_counts(circuit) == {
        name: gate_count for name, gate_count in circuit.count_ops().items() if name != "barrier"
    }
    assert depth(circuit) == circuit.depth()


def test_structure_assertions_support_500_qubits():
    circuit = make_ghz(500)
    assert_gate_counts(
        circuit, {"h": 1, "CX": 499, "t": 0, "measure": 500}, at_most={"total": 500, "2q": 499}
    )
    assert_depth(circuit, 501)
    assert_basis(circuit, "h,cx")
    assert_coupling(circuit, CouplingMap.from_line(500, bidirectional=False), directed=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda circuit: assert_gate_counts(circuit, {"cx": 3}), r"cx +exactly 3 +2"),
        (lambda circuit: assert_gate_counts(circuit, at_most={"2q": 1}), r"2q +at most 1 +2"),
        (lambda circuit: assert_gate_counts(circuit, at_most={"total": 2}), r"total +at most 2 +3"),
        (lambda circuit: assert_depth(circuit, at_most=3), "The depth is 4, not at most 3"),
        (lambda circuit: assert_depth(circuit, 5), "The depth is 4, not 5"),
        (
            lambda circuit: assert_basis(circuit, ["cx", "rz"]),
            "1 gate is outside the basis cx, rz:\n  h on q0",
        ),
        (
            lambda circuit: assert_coupling(circuit, [(1, 0), (0, 2)]),
            "1 gate is outside the coupling map:\n  cx on q1, q2",
        ),
        (lambda circuit: assert_coupling(circuit, [(1, 0), (1, 2)], directed=True), "cx on q0, q1"),
    ],
)
def test_failure_messages_list_gates(call, message):
    with pytest.raises(AssertionError, match=message):
        call(make_ghz(3))


def test_structure_assertions_include_nested_gates():
    center_qubit, near_qubit, far_qubit = cirq.GridQubit.rect(1, 3)
    circuit = cirq.Circuit(
        cirq.CircuitOperation(
            cirq.FrozenCircuit(cirq.CZ(center_qubit, near_qubit), cirq.CZ(center_qubit, far_qubit))
        )
    )
    assert_gate_counts(circuit, {"cz": 2})
    assert_coupling(circuit, nx.star_graph([center_qubit, near_qubit, far_qubit]))
    with pytest.raises(AssertionError, match=r"cz on q\(0, 0\), q\(0, 2\)"):
        assert_coupling(circuit, nx.path_graph([center_qubit, near_qubit, far_qubit]))
    with pytest.raises(AssertionError, match="block on"):
        assert_basis(circuit, "cz")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda circuit: assert_gate_counts(circuit, {"cnot": 0}), "Use 'cx'"),
        (lambda circuit: assert_gate_counts(circuit, {"swp": 0}), "Did you mean"),
        (lambda circuit: assert_gate_counts(circuit), "Pass the counts"),
        (lambda circuit: assert_depth(circuit), "either"),
        (lambda circuit: assert_coupling(circuit, [0, 1]), "pairs of qubits"),
    ],
)
def test_structure_assertions_reject_invalid_arguments(call, message):
    with pytest.raises(BadInput, match=message):
        call(make_ghz(3))
