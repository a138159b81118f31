"""Cross-checks of the reference simulator against equivalent circuits built directly in each SDK."""

from collections import Counter

import cirq
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.circuit.classical import expr
from qiskit.quantum_info import DensityMatrix, Kraus, Operator, SparsePauliOp
from qiskit_aer import AerSimulator
from scipy.linalg import block_diag, expm

from qcross import reference
from qcross.program import (
    INVERSE,
    Block,
    Compute,
    For,
    If,
    Jump,
    Measure,
    Modifier,
    Operation,
    Program,
    Read,
    Register,
    Store,
    Switch,
    Symbol,
    While,
    make_control,
)
from qcross.reference.equivalence import compute_total_variation

SHOTS = 2000
U_GATE = library.UGate(0.4, 0.9, -0.3)


def make_ry(angle, qubit):
    return Operation("ry", [qubit], [angle])


def compute_qiskit_matrix(gate, qubits):
    circuit = QuantumCircuit(3)
    circuit.append(gate, qubits)
    return Operator(circuit.reverse_bits()).data


def assert_counts_match(counts, expected):
    assert counts.keys() <= expected.keys()
    assert (
        compute_total_variation(
            {outcome: shot_count / SHOTS for outcome, shot_count in counts.items()}, expected
        )
        < 0.06
    )


@pytest.mark.parametrize(
    ("modifiers", "gate"),
    [
        ((INVERSE,), U_GATE.inverse()),
        ((Modifier("power", exponent=-3),), U_GATE.power(-3)),
        ((Modifier("power", exponent=0.3),), U_GATE.power(0.3)),
        ((make_control(0),), U_GATE.control(1, ctrl_state=0, annotated=True)),
        ((make_control(0, 1),), U_GATE.control(2, ctrl_state="10", annotated=True)),
        (
            (make_control(1), INVERSE, make_control(0)),
            U_GATE.inverse().control(2, ctrl_state="01", annotated=True),
        ),
        (
            (INVERSE, Modifier("power", exponent=0.5), make_control(1)),
            U_GATE.control(1, annotated=True).power(-0.5, annotated=True),
        ),
    ],
)
def test_gate_and_block_modifiers_match_qiskit(modifiers, gate):
    qubits = (2, 0, 1)[: gate.num_qubits]
    body = tuple(
        Operation(name, qubits[-1:], [angle]) for name, angle in (("p", -0.3), ("ry", 0.4), ("p", 0.9))
    )
    for node in (Operation("u", qubits, U_GATE.params, modifiers), Block(body, qubits, (), modifiers)):
        assert np.allclose(reference.unitary(Program(3, [node])), compute_qiskit_matrix(gate, qubits))


def test_fork_modifier_matches_block_diagonal_matrix():
    node = Operation("rx", [0, 1, 2], [0.3, 1.1], (Modifier("fork"), make_control(1)))
    blocks = [cirq.unitary(cirq.rx(angle).controlled()) for angle in (0.3, 1.1)]
    assert np.allclose(reference.unitary(Program(3, [node])), block_diag(*blocks))


@pytest.mark.parametrize(
    ("node", "gate"),
    [
        (Operation("permutation", [0, 1, 2], data=(2, 0, 1)), library.PermutationGate([2, 0, 1])),
        (Operation("pauli", [2, 0], data="XY"), library.PauliGate("YX")),
        (Operation("diagonal", [0, 2], data=(1, 1j, -1, 1)), library.DiagonalGate([1, -1, 1j, 1])),
        (Operation("gphase", [1], [0.7], (make_control(1),)), library.PhaseGate(0.7)),
        (
            Operation("pauli_rotation", [1, 2], [0.8], data="ZY"),
            library.UnitaryGate(expm(-0.4j * SparsePauliOp("YZ").to_matrix())),
        ),
    ],
)
def test_common_gates_match_qiskit(node, gate):
    assert np.allclose(reference.unitary(Program(3, [node])), compute_qiskit_matrix(gate, node.qubits))


def test_state_preparation_and_channels_match_qiskit():
    damping = [np.array([[1, 0], [0, 0.6]]), np.array([[0, 0.8], [0, 0]])]
    nodes = [
        Operation("prepare", [0, 1], data=(0.5, 0.5j, -0.7, 0.1)),
        Operation("cx", [0, 2]),
        Operation("kraus", [1], data=tuple(np.ravel(damping).tolist())),
        Operation("initialize", [2], data=(0.6, 0.8j)),
        Operation("ch", [2, 0]),
        Operation("reset", [2]),
    ]
    circuit = QuantumCircuit(3)
    circuit.prepare_state([0.5, 0.5j, -0.7, 0.1], [1, 0])
    circuit.cx(0, 2)
    circuit.append(Kraus(damping).to_instruction(), [1])
    circuit.initialize([0.6, 0.8j], 2)
    circuit.ch(2, 0)
    circuit.reset(2)
    assert np.allclose(
        reference.density_matrix(Program(3, nodes)), DensityMatrix(circuit.reverse_bits()).data
    )


def test_control_flow_matches_aer():
    clbits = Register("c", 3)
    bit_0, bit_1, bit_2 = ((bit,) for bit in clbits.bits)
    nodes = [
        make_ry(1.2, 0),
        make_ry(2.0, 1),
        Measure((0, 1), bit_1 + bit_0),
        If(
            Compute("==", (Read(clbits.bits), 2)),
            (make_ry(2.5, 2),),
            (Store(bit_0, Compute("not", (Read(bit_0),))),),
        ),
        Switch(Read(clbits.bits), (((1, 2), (make_ry(0.7, 2),)), ((), (make_ry(-1.0, 2),)))),
        For((make_ry(Symbol("i"), 2), Measure((2,), bit_2), If(Read(bit_2), (Jump("break"),))), (1, 2), "i"),
        While((make_ry(1.9, 0), Measure((0,), bit_1), make_ry(0.9, 1)), Read(bit_1)),
        Measure((1,), bit_1),
    ]
    circuit = QuantumCircuit(3, 3)
    register = circuit.cregs[0]
    circuit.ry(1.2, 0)
    circuit.ry(2.0, 1)
    circuit.measure([0, 1], [1, 0])
    with circuit.if_test((register, 2)) as otherwise:
        circuit.ry(2.5, 2)
    with otherwise:
        circuit.store(register[0], expr.logic_not(register[0]))
    with circuit.switch(register) as case:
        with case(1, 2):
            circuit.ry(0.7, 2)
        with case(case.DEFAULT):
            circuit.ry(-1.0, 2)
    with circuit.for_loop((1, 2)) as index:
        circuit.ry(index, 2)
        circuit.measure(2, 2)
        with circuit.if_test((register[2], 1)):
            circuit.break_loop()
    with circuit.while_loop((register[1], 1)):
        circuit.ry(1.9, 0)
        circuit.measure(0, 1)
        circuit.ry(0.9, 1)
    circuit.measure(1, 1)
    counts = AerSimulator().run(circuit, shots=SHOTS, seed_simulator=1).result().get_counts()
    assert_counts_match(counts, reference.distribution(Program(3, nodes, (clbits,)), [clbits.bits[::-1]]))


def test_measurement_keys_match_cirq():
    qubit_key, pauli_key, qutrit_key = (
        Register("m", 1, "key"),
        Register("p", 1, "key"),
        Register("t", 1, "key"),
    )
    confusion, shift = ((0.75, 0.25), (0.0, 1.0)), np.roll(np.eye(3), 1, axis=0)
    nodes = [
        make_ry(1.0, 0),
        Measure((0,), qubit_key.bits, confusion=confusion, invert=(0,)),
        make_ry(0.8, 0),
        Measure((0,), qubit_key.bits),
        If(Read(qubit_key.bits, 0), (Operation("unitary", [2], data=tuple(shift.ravel().tolist())),)),
        Operation("unitary", [0, 2], modifiers=(make_control(1),), data=tuple(shift.ravel().tolist())),
        make_ry(0.6, 1),
        Measure((0, 1), pauli_key.bits, pauli="ZX"),
        Measure((2,), qutrit_key.bits),
    ]
    (first_qubit, second_qubit), qutrit = cirq.LineQubit.range(2), cirq.LineQid(2, 3)
    increment = cirq.MatrixGate(shift, qid_shape=(3,))(qutrit)
    operations = [
        cirq.ry(1.0)(first_qubit),
        cirq.measure(first_qubit, key="m", confusion_map={(0,): np.array(confusion)}, invert_mask=(True,)),
        cirq.ry(0.8)(first_qubit),
        cirq.measure(first_qubit, key="m"),
        increment.with_classical_controls(cirq.KeyCondition(cirq.MeasurementKey("m"), 0)),
        increment.controlled_by(first_qubit),
        cirq.ry(0.6)(second_qubit),
        cirq.measure_single_paulistring(cirq.Z(first_qubit) * cirq.X(second_qubit), key="p"),
        cirq.measure(qutrit, key="t"),
    ]
    circuit = cirq.Circuit(operations, strategy=cirq.InsertStrategy.NEW)
    records = cirq.Simulator(seed=1).run(circuit, repetitions=SHOTS).records
    rows = np.hstack([records[key].reshape(SHOTS, -1) for key in "mpt"])
    program = Program(3, nodes, (qubit_key, pauli_key, qutrit_key), dimensions=(2, 2, 3))
    counts = Counter("".join(map(str, row)) for row in rows)
    assert_counts_match(
        counts, reference.distribution(program, [qubit_key.bits, pauli_key.bits, qutrit_key.bits])
    )
