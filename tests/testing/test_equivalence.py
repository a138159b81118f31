import math
from random import Random

import cirq
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from qiskit import QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Parameter
from qiskit.circuit.library import QFTGate
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator
from qiskit.synthesis import synth_qft_full
from qiskit.transpiler import CouplingMap

from qcross import Operation, Program
from qcross.testing import BadInput, Layout, assert_equivalent, programs

QUBIT_0, QUBIT_1, QUBIT_2 = cirq.LineQubit.range(3)


def make_circuit(qubit_count, *gates):
    result = QuantumCircuit(qubit_count)
    for name, *arguments in gates:
        getattr(result, name)(*arguments)
    return result


def get_failure_message(*circuits, **options):
    with pytest.raises(AssertionError) as exc_info:
        assert_equivalent(*circuits, **options)
    return str(exc_info.value)


def assert_same_qubit_indices(*other_circuits):
    circuits = [
        Program(3, [Operation("h", [0]), Operation("cx", [0, 2])]),
        make_circuit(3, ("h", 0), ("cx", 0, 2)),
        cirq.Circuit(cirq.H(QUBIT_0), cirq.CNOT(QUBIT_0, QUBIT_2)),
        *other_circuits,
    ]
    for actual in circuits:
        for expected in circuits:
            assert_equivalent(actual, expected)
        get_failure_message(actual, make_circuit(3, ("h", 2), ("cx", 2, 0)))


def test_qubit_indices_match_across_platforms():
    assert_same_qubit_indices()


@pytest.mark.pyquil_in_process
def test_qubit_indices_match_in_pyquil():
    import pyquil
    from pyquil import gates as quil

    assert_same_qubit_indices(pyquil.Program(quil.H(0), quil.CNOT(0, 2)))


def test_unindexed_qubits_are_numbered_in_sorted_order():
    first_qubit, second_qubit = cirq.GridQubit.rect(1, 2, top=3)
    assert_equivalent(cirq.Circuit(cirq.CNOT(second_qubit, first_qubit)), make_circuit(2, ("cx", 1, 0)))
    get_failure_message(cirq.Circuit(cirq.CNOT(first_qubit, second_qubit)), make_circuit(2, ("cx", 1, 0)))


@pytest.mark.parametrize("width", [2, 4, 5, 7])
def test_verdict_matches_qiskit_operator_equiv(width):
    for seed in range(5):
        source = random_circuit(width, 3, seed=seed)
        compiled_circuit = transpile(source, basis_gates=["u", "cx"], optimization_level=1)
        mutant = compiled_circuit.copy()
        del mutant.data[Random(seed).randrange(len(mutant.data))]
        assert Operator(compiled_circuit).equiv(Operator(source)) and not Operator(mutant).equiv(
            Operator(source)
        )
        assert_equivalent(compiled_circuit, source, global_phase=True)
        get_failure_message(mutant, source)


@pytest.mark.parametrize("width", [2, 12])
def test_failure_message_shows_nonzero_distinguishing_input(width):
    cx_chain = [("cx", qubit, qubit + 1) for qubit in range(1, width - 1)]
    expected, actual = make_circuit(width, *cx_chain), make_circuit(width, ("cz", 0, 1), *cx_chain)
    message = get_failure_message(actual, expected)
    assert "On the input |11" in message and "+1.0000+0.0000i  -1.0000+0.0000i" in message
    assert_equivalent(actual, expected, from_zeros=True)


def test_global_phase_is_ignored_by_default():
    rz_circuit, phase_circuit = make_circuit(1, ("rz", 1.0, 0)), make_circuit(1, ("p", 1.0, 0))
    assert_equivalent(rz_circuit, phase_circuit)
    assert "Only the global phase differs, by -0.5" in get_failure_message(
        rz_circuit, phase_circuit, global_phase=True
    )


def test_distance_is_half_the_angle_error():
    circuits = make_circuit(1, ("rx", 1.002, 0)), make_circuit(1, ("rx", 1.0, 0))
    assert_equivalent(*circuits, tol=0.00101)
    assert "Distance 0.001 exceeds" in get_failure_message(*circuits, tol=0.00099)


@pytest.mark.parametrize("measure", [False, True])
def test_recorded_layout_is_undone_on_large_device(measure):
    source = synth_qft_full(4)
    if measure:
        source.measure_all()
    first_circuit, second_circuit = (
        transpile(source, coupling_map=CouplingMap.from_line(60), initial_layout=start, seed_transpiler=1)
        for start in ([33, 30, 35, 31], [0, 1, 2, 3])
    )
    assert_equivalent(first_circuit, source)
    assert_equivalent(source, first_circuit)
    assert_equivalent(first_circuit, second_circuit)
    get_failure_message(first_circuit, source, layout=False)
    del first_circuit.data[0]
    get_failure_message(first_circuit, source)


def test_explicit_layout_is_applied():
    source = cirq.Circuit(
        cirq.H(QUBIT_0), cirq.CNOT(QUBIT_0, QUBIT_1), cirq.CNOT(QUBIT_1, QUBIT_2), cirq.CNOT(QUBIT_2, QUBIT_0)
    )
    routed_circuit, initial_map, swap_map = cirq.RouteCQC(
        nx.path_graph(cirq.GridQubit.rect(1, 4))
    ).route_circuit(source)
    assert_equivalent((routed_circuit, initial_map, swap_map), source)
    assert_equivalent(routed_circuit, source, layout=(initial_map, swap_map))
    get_failure_message(routed_circuit, source, layout=initial_map)
    assert_equivalent(make_circuit(2), make_circuit(2, ("swap", 0, 1)), layout=Layout((0, 1), (1, 0)))
    assert_equivalent(
        make_circuit(3, ("cx", 1, 0), ("h", 2)), make_circuit(3, ("cx", 0, 1), ("h", 2)), layout={0: 1, 1: 0}
    )
    with pytest.raises(BadInput, match="two qubits start on q0"):
        assert_equivalent(make_circuit(2), make_circuit(2), layout={1: 0})


def test_extra_qubit_is_input_unless_listed_as_ancilla():
    direct_circuit = make_circuit(2, ("cz", 0, 1))
    ancilla_circuit = make_circuit(3, ("ccx", 0, 1, 2), ("z", 2), ("ccx", 0, 1, 2))
    assert "Only the actual circuit has q2" in get_failure_message(ancilla_circuit, direct_circuit)
    assert_equivalent(ancilla_circuit, direct_circuit, ancillas=[2])
    get_failure_message(make_circuit(3, ("ccx", 0, 1, 2), ("z", 2)), direct_circuit, ancillas=[2])


def test_qiskit_qubits_are_matched_by_identity():
    data_register, ancilla = QuantumRegister(3, "data"), QuantumRegister(1, "ancilla")
    circuits = (
        QuantumCircuit(data_register),
        QuantumCircuit(data_register[1:]),
        QuantumCircuit(ancilla, data_register),
    )
    for circuit in circuits:
        circuit.cx(data_register[2], data_register[1])
    assert_equivalent(circuits[1], circuits[0])
    assert_equivalent(circuits[2], circuits[0])


def test_measured_circuits_compare_outcomes_on_all_inputs():
    baseline, phase_circuit, controlled_circuit = (
        make_circuit(2, ("h", 0)),
        make_circuit(2, ("h", 0), ("t", 0)),
        make_circuit(2, ("h", 0), ("cx", 1, 0)),
    )
    assert "Only one circuit has measurements" in get_failure_message(
        baseline.measure_all(inplace=False), baseline
    )
    for circuit in (baseline, phase_circuit, controlled_circuit):
        circuit.measure_all()
    assert_equivalent(phase_circuit, baseline)
    assert_equivalent(cirq.Circuit(cirq.H(QUBIT_0), cirq.measure(QUBIT_0, QUBIT_1, key="m")), baseline)
    get_failure_message(cirq.Circuit(cirq.H(QUBIT_0), cirq.measure(QUBIT_1, QUBIT_0, key="m")), baseline)
    assert "From a random input" in get_failure_message(controlled_circuit, baseline)


def test_unwritten_bits_are_ignored():
    existing_register, new_register, swapped_bits = (QuantumCircuit(2, 2) for _ in range(3))
    existing_register.measure([0, 1], [0, 1])
    new_register.measure_all()
    swapped_bits.measure([0, 1], [1, 0])
    assert_equivalent(existing_register, new_register)
    assert_equivalent(new_register, existing_register)
    get_failure_message(swapped_bits, existing_register)
    get_failure_message(swapped_bits, new_register)


def test_unmeasured_qubit_state_is_compared():
    measured_circuit = cirq.Circuit(cirq.CNOT(QUBIT_0, QUBIT_1), cirq.measure(QUBIT_0, key="m"))
    feed_forward = cirq.Circuit(cirq.measure(QUBIT_0, key="m"), cirq.X(QUBIT_1).with_classical_controls("m"))
    assert_equivalent(feed_forward, measured_circuit)
    assert "the final state differs" in get_failure_message(feed_forward + cirq.Z(QUBIT_1), measured_circuit)


def test_free_parameters_are_matched_by_name():
    theta, phi = Parameter("theta"), Parameter("phi")
    two_rotations = make_circuit(1, ("rx", theta, 0), ("rx", theta, 0))
    assert_equivalent(make_circuit(1, ("rx", 2 * theta, 0)), two_rotations)
    get_failure_message(make_circuit(1, ("rx", theta + phi, 0)), two_rotations)


@pytest.mark.pyquil_in_process
def test_pyquil_memory_references_are_matched_by_name():
    import pyquil
    from pyquil import gates as quil

    theta = Parameter("theta")
    two_rotations = make_circuit(1, ("rx", theta, 0), ("rx", theta, 0))
    quil_program = pyquil.Program()
    quil_program += quil.RX(2 * quil_program.declare("theta", "REAL"), 0)
    assert_equivalent(quil_program, two_rotations)


def test_equivalence_supports_17_qubit_qft():
    expected = QuantumCircuit(17)
    expected.append(QFTGate(17), range(17))
    assert_equivalent(synth_qft_full(17), expected)
    assert_equivalent(cirq.Circuit(cirq.qft(*cirq.LineQubit.range(17)[::-1])), expected)
    assert "too many to draw" in get_failure_message(synth_qft_full(17, approximation_degree=1), expected)


def test_clifford_circuits_above_qubit_limit_are_compared_with_stim():
    chain = [("cx", qubit, qubit + 1) for qubit in range(39)]
    assert_equivalent(make_circuit(40, ("z", 0), *chain), make_circuit(40, *chain, ("s", 0), ("s", 0)))
    assert "stabilizer" in get_failure_message(
        make_circuit(40, ("x", 0), *chain), make_circuit(40, *chain, ("x", 0))
    )
    message = get_failure_message(make_circuit(40, ("z", 0), *chain), make_circuit(40, *chain))
    assert f"They differ on the input |{'+' * 40}>" in message


@pytest.mark.parametrize(
    ("actual", "options", "message"),
    [
        (np.eye(2), {}, "but got a numpy.ndarray"),
        (Operator(np.eye(2)), {}, "but got a qiskit.Operator"),
        (None, {}, "but got None"),
        (make_circuit(1), {"tol": math.nan}, "tol must be a number above 0"),
        (make_circuit(1), {"tol": 2}, "below 1"),
        (make_circuit(1), {"ancillas": [4]}, "Neither circuit has the ancilla q4"),
        (make_circuit(1), {"ancillas": 0}, "must be a list"),
        (make_circuit(1), {"layout": [0]}, "layout must be"),
    ],
)
def test_assert_equivalent_rejects_invalid_arguments(actual, options, message):
    with pytest.raises(BadInput, match=message):
        assert_equivalent(actual, make_circuit(1), **options)


@settings(max_examples=25)
@given(programs(qubits=3, gates="h,t,rx,cx,cp,ccx", platform="qiskit"))
def test_decomposition_passes_and_extra_gate_fails(circuit):
    assert_equivalent(circuit.decompose(), circuit, global_phase=True)
    get_failure_message(circuit.compose(make_circuit(3, ("t", 1))), circuit)
