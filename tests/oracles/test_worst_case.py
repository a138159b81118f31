"""Tests that the equivalence oracle returns the worst-case distance at any qubit count."""

import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, reject, settings
from random_programs import swarm_programs

from qcross import reference
from qcross.oracles.exact import check_circuit, match_bits
from qcross.platforms import Contract
from qcross.program import Measure, Operation, Program, Read, Register, Store, While
from qcross.program.editing import measure_all
from qcross.program.instructions import make_control
from qcross.reference import Intractable, Preserves, difference
from qcross.reference.evolution import sample_gaussian
from qcross.reference.simulation import Simulation
from qcross.testing import BadInput, assert_ancillas_clean, assert_equivalent, check_transform, probabilities

REGISTER = Register("c", 1)


def make_controlled_gate(name, qubits, *angles):
    return Operation(name, qubits, angles, (make_control(*[1] * (len(qubits) - 1)),))


def sample_gates(rng, qubit_count, gate_count):
    gates = []
    for _ in range(gate_count):
        qubits = rng.sample(range(qubit_count), 2)
        name = rng.choice(["rx", "ry", "crx", "h", "cx"])
        angles = [rng.uniform(-3, 3)] * ("r" in name)
        gates.append(Operation(name, qubits[: 1 + name.startswith("c")], angles))
    return gates


def rewrite_gates(gates):
    """Yield a sequence that is equivalent to `gates`, with different rounding errors."""
    for gate in gates:
        if gate.params:
            yield from (replace(gate, params=(gate.params[0] * fraction,)) for fraction in (0.3, 0.7))
        else:
            yield from [gate] * 3


def add_measurements(program, measurement_mode):
    if measurement_mode == "partial":
        return replace(
            program, operations=(*program.operations, Measure((0,), REGISTER.bits)), registers=(REGISTER,)
        )
    return measure_all(program) if measurement_mode == "full" else program


def is_equivalent(*programs, **options):
    try:
        assert_equivalent(*programs, **options)
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize("measurement_mode", ["none", "partial", "full"])
@pytest.mark.parametrize("width", [2, 5, 9, 13])
def test_single_mutations_fail_and_rewrites_pass(width, measurement_mode):
    for seed in range(4):
        rng = Random(f"{width}/{measurement_mode}/{seed}")
        prefix, suffix = sample_gates(rng, width, 10), sample_gates(rng, width, 3)
        gate = make_controlled_gate("ry", rng.sample(range(width), width), 1.0)
        mutants = [
            [],
            [replace(gate, params=(1.0 + 2e-5,))],
            [replace(gate, name="rx")],
            [replace(gate, modifiers=(make_control(0, *[1] * (width - 2)),))],
        ]
        expected = add_measurements(Program(width, [*prefix, gate, *suffix]), measurement_mode)
        equivalent_program = add_measurements(
            Program(width, rewrite_gates([*prefix, gate, *suffix])), measurement_mode
        )
        mutant = add_measurements(
            Program(width, [*rewrite_gates(prefix), *mutants[seed], *suffix]), measurement_mode
        )
        assert is_equivalent(equivalent_program, expected)
        assert not is_equivalent(mutant, expected)


@pytest.mark.parametrize("measurement_mode", ["none", "full"])
def test_small_angle_with_nineteen_controls_fails(measurement_mode):
    rng = Random(measurement_mode)
    prefix, qubits = sample_gates(rng, 20, 3), rng.sample(range(20), 20)
    expected, actual = (
        add_measurements(Program(20, [*prefix, make_controlled_gate("ry", qubits, angle)]), measurement_mode)
        for angle in (1.0, 1.0 + 1e-5)
    )
    assert difference(expected, actual, tolerance=1e-6, max_amplitudes=1 << 20).distance > 1e-6
    assert is_equivalent(
        replace(expected, operations=(*rewrite_gates(prefix), *expected.operations[3:])), expected
    )


@pytest.mark.parametrize("measurement_mode", ["none", "partial", "full"])
@pytest.mark.parametrize("width", [2, 7, 12])
def test_threshold_is_independent_of_width(width, measurement_mode):
    prefix = sample_gates(Random(width), width, 8)
    expected, actual = (
        add_measurements(
            Program(width, [*prefix, make_controlled_gate("ry", range(width)[::-1], angle)]), measurement_mode
        )
        for angle in (1.0, 1.0002)
    )
    assert is_equivalent(actual, expected, tol=1.05e-4)
    assert not is_equivalent(actual, expected, tol=0.95e-4)


@pytest.mark.parametrize("measurement_mode", ["none", "full"])
def test_local_error_is_detected_despite_rounding_errors(measurement_mode):
    width = 12
    gates = [Operation("ry", [qubit], [0.4]) for qubit in range(width)]
    rounded_gates = [Operation("ry", [qubit], [0.4 + 5e-8]) for qubit in range(width)]
    expected = add_measurements(Program(width, gates), measurement_mode)
    assert is_equivalent(add_measurements(Program(width, rounded_gates), measurement_mode), expected)
    local_gate = make_controlled_gate("rx", range(width), 4e-6)
    assert not is_equivalent(
        add_measurements(Program(width, [*rounded_gates, local_gate]), measurement_mode), expected
    )


@pytest.mark.parametrize("seed", range(6))
def test_distance_matches_eigenphases_of_relative_unitary(seed):
    rng = Random(seed)
    gates = sample_gates(rng, 5, 20)
    perturbed_gates = [
        replace(gate, params=tuple(angle + rng.gauss(0, 1e-3) for angle in gate.params)) for gate in gates
    ]
    expected, actual = Program(5, gates), Program(5, perturbed_gates)
    phases = np.angle(np.linalg.eigvals(reference.unitary(expected).conj().T @ reference.unitary(actual)))
    distance = math.sin(np.ptp(phases) / 2)
    assert is_equivalent(actual, expected, tol=distance * 1.1)
    assert not is_equivalent(actual, expected, tol=distance * 0.9)


@settings(max_examples=60)
@given(swarm_programs)
def test_backpropagation_is_the_adjoint_of_the_run(program):
    """<w|H|v> for H = sum of K† D K: by backpropagation from v, and by polarization of forward runs."""
    simulation = Simulation(program, tuple(range(program.num_qubits)), frozenset(), 0)
    diagonal = sample_gaussian(program.shape, seed=3).real
    vector, direction = (sample_gaussian(program.shape, seed)[..., 0] for seed in (1, 2))

    def get_expectation(initial_state):
        return sum(
            np.vdot(state, diagonal * state).real for state in simulation.run(initial_state).branches.values()
        )

    try:
        result = simulation.run(vector, record=True)
        expected = (get_expectation(vector + direction) - get_expectation(vector - direction)) / 4
    except Intractable:
        reject()
    gradient = result.tape.backpropagate((state, diagonal * state) for state in result.branches.values())
    assert np.vdot(direction, gradient).real == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("preserves", [Preserves.STATE, Preserves.DISTRIBUTION])
def test_campaign_oracle_finds_a_local_error_in_a_dynamic_program(preserves):
    def make_program(angle):
        gates = [Operation("h", [3]), make_controlled_gate("ry", range(9, -1, -1), angle)]
        return Program(10, [*gates, Measure((0,), REGISTER.bits), Operation("reset", [0])], (REGISTER,))

    expected, contract = make_program(1.0), Contract(preserves, tolerance=1e-4)
    bits = match_bits(expected, expected)
    assert check_circuit(expected, make_program(1.0001), contract, None, bits) is None
    assert check_circuit(expected, make_program(1.0004), contract, None, bits)


def test_diagonal_gates_before_a_full_measurement_are_equivalent():
    gates = sample_gates(Random(0), 12, 20)
    diagonal = [Operation("t", [3]), make_controlled_gate("p", range(12), 0.7)]
    assert is_equivalent(measure_all(Program(12, [*gates, *diagonal])), measure_all(Program(12, gates)))


def test_check_finds_a_local_error():
    def append_rotation(program: Program) -> Program:
        return Program(12, [*program.operations, make_controlled_gate("p", range(12), 1e-5)])

    with pytest.raises(AssertionError, match="not equivalent"):
        check_transform(append_rotation, qubits=12, samples=1, max_gates=1)


def test_ancilla_dirty_on_single_input_fails():
    assert_ancillas_clean(Program(14, [make_controlled_gate("ry", range(14), 1e-6)]), [13])
    with pytest.raises(AssertionError, match="q13 is not zero"):
        assert_ancillas_clean(Program(14, [make_controlled_gate("ry", range(14), 1e-5)]), [13])


def make_retry_loop(probability, qubit_count=1):
    attempt = (
        Operation("reset", [0]),
        Operation("ry", [0], [2 * math.acos(math.sqrt(probability))]),
        Measure((0,), REGISTER.bits),
    )
    spectator_gates = [Operation("h", [qubit]) for qubit in range(1, qubit_count)]
    return Program(
        qubit_count, [*spectator_gates, While(attempt, Read(REGISTER.bits), test_last=True)], (REGISTER,)
    )


@pytest.mark.parametrize(("probability", "width"), [(0.04, 1), (0.1, 8)])
def test_slowly_terminating_loop_is_simulated_to_completion(probability, width):
    loop = make_retry_loop(probability, width)
    loop_free_program = replace(loop, operations=(*loop.operations[:-1], Operation("reset", [0])))
    assert is_equivalent(loop, loop_free_program) and is_equivalent(loop_free_program, loop)
    assert not is_equivalent(
        loop, replace(loop_free_program, operations=(*loop_free_program.operations, Operation("x", [0])))
    )
    assert probabilities(loop) == pytest.approx({"0": 1})


def test_truncated_loop_is_undecided_unless_the_difference_exceeds_its_bound():
    loop_free_program = Program(1, [Operation("reset", [0])], (REGISTER,))
    with pytest.raises(Intractable, match="may not terminate"):
        difference(loop_free_program, make_retry_loop(1e-3))
    different_program = Program(1, [Operation("reset", [0]), Store(REGISTER.bits, 1)], (REGISTER,))
    assert difference(different_program, make_retry_loop(1e-3)).distance > 0.9


def test_nan_output_fails():
    invalid_program = Program(1, [Operation("unitary", [0], data=(math.nan, 0j, 0j, 1 + 0j))])
    for make_program in (lambda program: program, measure_all):
        expected, actual = make_program(Program(1, [])), make_program(invalid_program)
        for preserved_property in Preserves:
            assert check_circuit(
                expected, actual, Contract(preserved_property), None, match_bits(expected, actual)
            )
        with pytest.raises(BadInput, match="not finite"):
            assert_equivalent(actual, actual)


def test_wide_near_clifford_program_is_not_rounded_to_clifford():
    chain = [Operation("cx", [qubit, qubit + 1]) for qubit in range(29)]
    with pytest.raises(AssertionError, match="Distance of at least 5e-06"):
        assert_equivalent(Program(30, [*chain, *[Operation("rz", [0], [1e-6])] * 10]), Program(30, chain))


def test_preparation_assumes_zero_state_only_on_target_qubits():
    prepare, rotation = Operation("prepare", [1], data=(0.6, 0.8)), Operation("ry", [1], [2 * math.acos(0.6)])
    cz = Operation("cz", [0, 1])
    expected = Program(2, [prepare, cz])
    assert check_circuit(expected, Program(2, [rotation, cz]), Contract(), None, {}) is None
    assert check_circuit(expected, Program(2, [rotation]), Contract(), None, {})


def test_preparation_on_used_qubits_is_undecided_if_only_its_completion_differs():
    prepare, rotation = Operation("prepare", [1], data=(0.6, 0.8)), Operation("ry", [1], [2 * math.acos(0.6)])
    cx, z = Operation("cx", [0, 1]), Operation("z", [1])
    completions = Program(2, [cx, rotation]), Program(2, [cx, z, rotation])
    with pytest.raises(BadInput, match="may not be zero"):
        for completion in completions:
            assert_equivalent(Program(2, [cx, prepare]), completion)
    assert not is_equivalent(Program(2, [cx, prepare]), Program(2, [cx]))
