import pennylane as qml
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.library import QFTGate, efficient_su2
from qiskit.synthesis import synth_qft_full
from qiskit.transpiler import CouplingMap

from qcross import Operation, Program
from qcross.oracles.wide import qcec
from qcross.program import make_control
from qcross.testing import BadInput, assert_equivalent

WIDTH = 26


def compile_circuit(circuit, level=1):
    options = {"basis_gates": ["rz", "sx", "x", "ecr"], "coupling_map": CouplingMap.from_grid(5, 6)}
    return transpile(circuit, optimization_level=level, seed_transpiler=0, **options)


def make_ansatz(is_measured=False):
    circuit = efficient_su2(WIDTH, entanglement="circular", reps=1)
    circuit = circuit.assign_parameters([0.1 * index + 0.3 for index in range(circuit.num_parameters)])
    return circuit.measure_all(inplace=False) if is_measured else circuit


@pytest.mark.parametrize("is_measured", [False, True])
def test_routed_circuit_is_equivalent_and_its_mutant_is_not(is_measured):
    circuit = make_ansatz(is_measured)
    compiled = compile_circuit(circuit, level=3)
    assert_equivalent(compiled, circuit)
    del compiled.data[[index for index, item in enumerate(compiled.data) if item.name == "ecr"][10]]
    with pytest.raises(
        AssertionError, match=r"They differ on the input \|[01]{26}> \(from the left: q0 to q25\)"
    ):
        assert_equivalent(compiled, circuit)


def test_wide_library_gate_is_decomposed_and_approximation_needs_tolerance():
    expected = QuantumCircuit(WIDTH)
    expected.append(QFTGate(WIDTH), range(WIDTH))
    assert_equivalent(synth_qft_full(WIDTH), expected)
    approximation = synth_qft_full(WIDTH, approximation_degree=10)
    assert_equivalent(approximation, expected, tol=1e-3)
    with pytest.raises(AssertionError, match="exceeds tolerance 1e-06"):
        assert_equivalent(approximation, expected)


def test_global_phase_is_compared_on_request():
    circuit = make_ansatz()
    compiled = compile_circuit(circuit)
    assert_equivalent(compiled, circuit, global_phase=True)
    compiled.global_phase += 0.25
    with pytest.raises(AssertionError, match=r"Only the global phase differs, by 0\.25 "):
        assert_equivalent(compiled, circuit, global_phase=True)


def test_dynamic_circuit_is_equivalent_to_its_copy_and_never_reported_as_different():
    def make_circuit(gate_name, tested_bit):
        circuit = QuantumCircuit(WIDTH, 2).compose(make_ansatz())
        getattr(circuit, gate_name)(0)
        circuit.measure([0, 1], [0, 1])
        with circuit.if_test((tested_bit, 1)):
            circuit.x(2)
        return circuit.compose(make_ansatz())

    assert_equivalent(make_circuit("t", 0), make_circuit("t", 0))
    for circuit in (
        make_circuit("s", 0),
        make_circuit("t", 1),
    ):  # The first is equivalent, and the second is not.
        with pytest.raises(BadInput, match=r"undecided.* around a measurement"):
            assert_equivalent(circuit, make_circuit("t", 0))


def test_clifford_section_between_common_gates_is_compared_with_stim():
    def make_program(section):
        rotations = [Operation("ry", (qubit,), (0.3,)) for qubit in range(WIDTH)]
        return Program(WIDTH, [*rotations, *section, *rotations])

    fan_out = [Operation("cx", (0, qubit)) for qubit in range(1, WIDTH)]
    chain = [Operation("cx", (qubit, qubit + 1)) for qubit in range(1, WIDTH - 1)]
    assert_equivalent(make_program([*chain[::-1], fan_out[0], *chain]), make_program(fan_out), timeout=5)


def test_commuting_gates_cancel_in_any_order():
    pairs = [(qubit, (7 * qubit + shift) % WIDTH) for qubit in range(WIDTH) for shift in (1, 3)]
    angles = {pair: 0.1 * index for index, pair in enumerate(pairs, 1)}
    expected = Program(WIDTH, [Operation("rzz", pair, (angles[pair],)) for pair in pairs])
    assert_equivalent(
        Program(WIDTH, [Operation("rzz", pair[::-1], (angles[pair],)) for pair in pairs[::-1]]), expected
    )


def test_qcec_decides_wide_gate_or_is_named_if_missing(monkeypatch):
    x, z = (Operation(name, range(WIDTH), (), (make_control(*[1] * (WIDTH - 1)),)) for name in "xz")
    hadamard = Operation("h", (WIDTH - 1,))
    programs = Program(WIDTH, [hadamard, z, hadamard]), Program(WIDTH, [x])
    assert_equivalent(*programs)
    monkeypatch.setattr(qcec, "version", lambda _: "3.12.0")
    with pytest.raises(BadInput, match=r"undecided.*pip install 'qcross\[qcec\]'"):
        assert_equivalent(*programs)


def test_timeout_gives_no_verdict():
    with pytest.raises(BadInput, match=r"undecided.*timed out"):
        assert_equivalent(make_ansatz(), make_ansatz(), timeout=1e-9)
    with pytest.raises(BadInput, match="timeout must be above 0"):
        assert_equivalent(make_ansatz(), make_ansatz(), timeout=0)


def test_wide_observables_must_be_identical():
    def make_tape(observable):
        return qml.tape.QuantumScript([qml.RX(0.3, wire) for wire in range(WIDTH)], [qml.expval(observable)])

    assert_equivalent(make_tape(qml.Z(0)), make_tape(qml.Z(0)))
    for observable in (qml.Y(0), qml.Z(1)):
        with pytest.raises(BadInput, match="undecided"):
            assert_equivalent(make_tape(observable), make_tape(qml.Z(0)))
