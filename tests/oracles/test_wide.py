"""The methods for wide circuits, run on narrow ones so that the reference simulator can check each verdict."""

import math
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from bloqs import GATES
from qcross import reference
from qcross.cases.decompositions import load_decompositions
from qcross.lowering.gate_sets import GateSet
from qcross.lowering.synthesis import synthesize_unitary
from qcross.oracles.equivalence import Criterion, check_equivalence
from qcross.oracles.wide import decision, qcec
from qcross.oracles.wide.cancellation import cancel_prefix, cancel_suffix
from qcross.oracles.wide.circuits import add_matrices
from qcross.oracles.wide.counterexamples import find_counterexample
from qcross.oracles.wide.matrix_product_state import MatrixProductState
from qcross.oracles.wide.problems import Verdict, build_problem
from qcross.program import INVERSE, Block, Measure, Operation, Program, Register, make_control
from qcross.program.editing import map_qubits
from qcross.reference import Layout, Preserves

TOLERANCE = 1e-6
GATE_NAMES = "h t sx rz ry u cx cx cz cp rzz swap iswap ecr crx ccx".split()  # noqa: SIM905
BASIS = GateSet({"h", "x", "ry", "rz", "cx", "ccx"}, has_modifiers=False)


def sample_gate(rng, qubit_count):
    gate = GATES[rng.choice(GATE_NAMES)]
    angles = [rng.choice([math.pi / 2, rng.uniform(-3, 3), rng.uniform(-3, 3)]) for _ in gate.params]
    return Operation(gate.name, rng.sample(range(qubit_count), gate.num_qubits), angles)


def compile_gates(rng, gates, qubit_count):
    """Return `gates` in another basis, with random swaps inserted, and the final wire of each qubit."""
    wires, compiled_gates = list(range(qubit_count)), []
    for gate in gates:
        if rng.random() < 0.3:
            first, second = rng.sample(range(qubit_count), 2)
            compiled_gates += BASIS.lower_gate(Operation("swap", (wires[first], wires[second])))
            wires[first], wires[second] = wires[second], wires[first]
        compiled_gates += BASIS.lower_gate(map_qubits((gate,), wires)[0])
    return compiled_gates, tuple(wires)


def mutate_gates(rng, gates, qubit_count):
    index, qubit = rng.randint(0, len(gates)), rng.randrange(qubit_count)
    small_rotation = Operation(rng.choice(["rx", "rz"]), (qubit,), (rng.choice([1e-8, 1e-5, 1e-2]),))
    return rng.choice(
        [
            gates[:index] + gates[index + 1 :],
            [*gates[:index], sample_gate(rng, qubit_count), *gates[index:]],
            [*gates[:index], small_rotation, *gates[index:]],
            [Operation("t", (qubit,)), *gates],  # It has no effect on a zero input.
            [*gates, Operation("t", (qubit,))],  # It has no effect on a measurement.
        ]
    )


def sample_case(seed, qubit_count=5):
    """Return the arguments of `check_equivalence`, with or without a mutation, ancillas and measurements."""
    rng = Random(seed)
    data_count = rng.choice([qubit_count, qubit_count - 2])
    gates = [sample_gate(rng, data_count) for _ in range(rng.randint(3, 12))]
    compiled_gates, final_wires = compile_gates(rng, gates, qubit_count)
    compiled_gates = mutate_gates(rng, compiled_gates, qubit_count) if seed % 3 else compiled_gates
    zero_qubits = frozenset(range(rng.choice([data_count, data_count, 2, 0]), qubit_count))
    register = Register("c", rng.choice([0, 0, 2, data_count]))
    expected, actual = (
        Program(qubit_count, [*body, Measure(wires[: register.size], register.bits)], (register,))
        if register.size
        else Program(qubit_count, body)
        for body, wires in ((gates, tuple(range(qubit_count))), (compiled_gates, final_wires))
    )
    criterion = Criterion(
        Preserves.DISTRIBUTION if register.size == data_count else Preserves.STATE,
        TOLERANCE,
        zero_qubits,
        discarded_qubits=frozenset([data_count - 1] if not register.size and rng.random() < 0.2 else []),
    )
    # A compiler does not report where the ancillas end.
    layout = Layout(tuple(range(qubit_count)), (*final_wires[:data_count], *sorted(final_wires[data_count:])))
    return expected, actual, criterion, layout, {bit: bit for bit in register.bits}


def build_fused_problem(*case):
    problem = build_problem(*case, load_decompositions())
    return replace(
        problem, expected=add_matrices(problem.expected), actual=add_matrices(problem.actual)
    ).fuse_circuits()


def compute_unitary(circuit):
    qubit_count = len(circuit.outputs)
    matrix = reference.unitary(Program(qubit_count, [gate.to_node() for gate in circuit.gates]))
    tensor = matrix.reshape(*[2] * qubit_count, -1).transpose(*circuit.outputs, qubit_count)
    return np.exp(1j * circuit.phase) * tensor.reshape(matrix.shape)


def assert_input_distinguishes(counterexample, expected, actual, criterion, layout, bits):
    state = reference.state(Program(expected.num_qubits, counterexample.preparation)).reshape(expected.shape)
    assert all(np.abs(state.take(1, axis=qubit)).max() < 1e-9 for qubit in criterion.zero_qubits)
    preparation = Operation("prepare", range(expected.num_qubits), data=tuple(state.ravel().tolist()))
    programs = (replace(side, operations=(preparation, *side.operations)) for side in (expected, actual))
    assert check_equivalence(*programs, criterion, layout, bits)


def test_every_verdict_agrees_with_reference(monkeypatch):
    monkeypatch.setattr(decision, "check_with_qcec", lambda *_: Verdict("undecided"))  # It starts a process.
    monkeypatch.setattr(decision, "find_counterexample", lambda *_: None)
    outcomes = Counter()
    for seed in range(120):
        case = sample_case(seed)
        expected_outcome = "different" if check_equivalence(*case) else "equivalent"
        problem = build_problem(*case, load_decompositions())
        verdicts = [verdict for verdict, _ in decision._iterate_verdicts(problem, TOLERANCE, math.inf)]
        verdicts += filter(None, [find_counterexample(build_fused_problem(*case), TOLERANCE, math.inf)])
        assert {verdict.outcome for verdict in verdicts} - {"undecided"} == {expected_outcome}, seed
        for example in {verdict.counterexample for verdict in verdicts} - {None}:
            assert_input_distinguishes(example, *case)
            outcomes[example.kind] += 1
        outcomes[expected_outcome] += 1
    assert min(outcomes[key] for key in ("equivalent", "different", "product", "prefix")) > 20


@pytest.mark.parametrize("max_error", [1e-11, 0.1])
def test_cancellation_preserves_distance_within_its_error_bound(max_error):
    for seed in range(60):
        expected, actual, _, layout, _ = sample_case(seed)
        programs = [Program(side.num_qubits, side.terminal[0]) for side in (expected, actual)]
        problem = build_fused_problem(*programs, Criterion(Preserves.PHASE, TOLERANCE), layout, {})
        residual = cancel_suffix(cancel_prefix(problem, max_error, math.inf), max_error, math.inf)
        output = reference.unitary(programs[1]).reshape(*actual.shape, -1).transpose(*layout.final, -1)
        distance = np.linalg.norm(reference.unitary(programs[0]) - output.reshape(output.shape[-1], -1), 2)
        residual_distance = np.linalg.norm(
            compute_unitary(residual.expected) - compute_unitary(residual.actual), 2
        )
        assert abs(residual_distance - distance) <= residual.error + 1e-12, seed


def test_cancellation_of_reordered_gates_preserves_distance():
    cancelled_count = 0
    for seed in range(100):
        rng = Random(seed)
        gates = [sample_gate(rng, 4) for _ in range(6)]
        # Where two neighbors do not commute, or an asymmetric gate is reversed, the circuits differ.
        index, phased_gate = rng.randrange(5), Operation("rz", (0,), (0.5,))
        changed_gates = [*gates[:index], gates[index + 1], gates[index], *gates[index + 2 :]]
        changed_gates[-1] = replace(
            changed_gates[-1], qubits=changed_gates[-1].qubits[:: rng.choice([1, -1])]
        )
        programs = (
            Program(4, [*gates, phased_gate]),
            Program(4, [*changed_gates, replace(phased_gate, name="p")]),
        )
        problem = build_problem(
            *programs, Criterion(Preserves.PHASE, TOLERANCE), Layout(*[(0, 1, 2, 3)] * 2), {}, {}
        )
        residual = cancel_suffix(cancel_prefix(problem, 0, math.inf), 0, math.inf)
        # The trace determines the phase, and cancellation at either end preserves it.
        trace = np.vdot(*map(reference.unitary, programs))
        assert np.vdot(compute_unitary(residual.expected), compute_unitary(residual.actual)) == pytest.approx(
            trace
        ), seed
        cancelled_count += not residual.expected.gates
    assert 20 < cancelled_count < 80


def test_cancellation_removes_every_gate_of_compiled_circuit():
    for seed in range(20):
        rng = Random(seed)
        gates = [sample_gate(rng, 30) for _ in range(60)]
        compiled_gates, final_wires = compile_gates(rng, gates, 30)
        programs, layout = (
            (Program(30, gates), Program(30, compiled_gates)),
            Layout(tuple(range(30)), final_wires),
        )
        problem = build_fused_problem(*programs, Criterion(Preserves.STATE, TOLERANCE), layout, {})
        residual = cancel_prefix(problem, 1e-11, math.inf).fuse_circuits()
        assert (residual.expected.gates, residual.actual.gates) == ([], []), seed
        assert residual.expected.outputs == residual.actual.outputs


def test_preimage_shows_difference_that_marginals_miss():
    register, hadamards = Register("c", 3), [Operation("h", (qubit,)) for qubit in range(3)]
    expected, actual = (
        Program(3, [*hadamards, *gates, Measure((0, 1, 2), register.bits)], (register,))
        for gates in ([], [Operation("cx", (0, 1))])
    )
    layout, bits = Layout((0, 1, 2), (0, 1, 2)), {bit: bit for bit in register.bits}
    case = expected, actual, Criterion(Preserves.DISTRIBUTION, TOLERANCE), layout, bits
    example = find_counterexample(build_fused_problem(*case), TOLERANCE, math.inf).counterexample
    assert example.kind == "preimage"
    assert_input_distinguishes(example, *case)


def test_matrix_product_state_matches_state_vector():
    for seed in range(20):
        rng, layout = Random(seed), Layout(*[tuple(range(7))] * 2)
        program = Program(7, [sample_gate(rng, 7) for _ in range(30)])
        state = MatrixProductState(7)
        state.apply_circuit(
            build_fused_problem(program, program, Criterion(Preserves.STATE, 1), layout, {}).actual, math.inf
        )
        amplitudes, wires = reference.state(program).reshape(program.shape), rng.sample(range(7), 3)
        zero_amplitudes = amplitudes[tuple(0 if wire in wires else slice(None) for wire in range(7))]
        assert state.compute_nonzero_probability(wires) == pytest.approx(
            1 - np.linalg.norm(zero_amplitudes) ** 2
        )
        for wire, matrix in state.compute_reduced_states().items():
            rows = np.moveaxis(amplitudes, wire, 0).reshape(2, -1)
            assert np.allclose(matrix, rows @ rows.conj().T)


def check_gates_with_qcec(
    qubit_count, expected_gates, actual_gates, final_wires=None, deadline=math.inf, **options
):
    wires = tuple(range(qubit_count))
    programs = Program(qubit_count, expected_gates), Program(qubit_count, actual_gates)
    criterion = Criterion(Preserves.STATE, TOLERANCE, **options)
    problem = build_problem(*programs, criterion, Layout(wires, final_wires or wires), {}, {})
    return qcec.check_with_qcec(problem, TOLERANCE, min(deadline, qcec.time.thread_time() + 60))


def test_qcec_accepts_equivalent_gates_of_every_kind():
    rng = Random(0)
    gates = [sample_gate(rng, 5) for _ in range(10)]
    block = Block(
        (Operation("rzz", (2, 3), (0.3,)), Operation("gphase", (), (0.4,))),
        (0, 1, 2, 3),
        modifiers=(make_control(1, 0), INVERSE),
    )
    compiled_gates, final_wires = compile_gates(rng, gates, 5)
    matrix_gates = synthesize_unitary(reference.unitary(Program(4, [block])), range(4))
    verdict = check_gates_with_qcec(5, [block, *gates], [*matrix_gates, *compiled_gates], final_wires)
    assert verdict.outcome == "equivalent"


def test_qcec_does_not_accept_small_or_rare_errors():
    """QCEC's default threshold accepts the first, and a threshold on the average error would accept the second."""
    rare_error = Operation("ry", range(70), (1.0,), (make_control(*[1] * 69),))
    for gate in (Operation("rx", (0,), (1e-4,)), rare_error):
        assert "finds different matrices" in check_gates_with_qcec(70, [gate], []).reason


def test_qcec_shows_difference_only_without_rounding_or_ancillas():
    gate = Operation("x", range(40), (), (make_control(*[1] * 39),))
    assert check_gates_with_qcec(40, [gate], []).outcome == "different"
    assert check_gates_with_qcec(40, [gate], [], zero_qubits=frozenset([0])).outcome == "undecided"


def test_qcec_is_stopped_at_deadline():
    rng = Random(0)
    gates = [sample_gate(rng, 30) for _ in range(600)]
    assert check_gates_with_qcec(30, gates, [], deadline=0) == Verdict(
        "undecided", reason="MQT QCEC timed out."
    )
