from math import pi
from random import Random

import numpy as np
import pytest
from qiskit import QiskitError
from qiskit.quantum_info import Clifford
from random_programs import BIT_CONSTRAINTS, KEY_CONSTRAINTS, generate_programs

from bloqs import GATES
from qcross import reference
from qcross.cases import ProgramConstraints
from qcross.generators import runs
from qcross.generators.algorithms import textbook
from qcross.generators.algorithms.mutations import mutate_program
from qcross.program import INVERSE, Measure, Operation, Program, Register, make_control
from qcross.program.editing import measure_all, remove_terminal_measurements
from qcross.program.features import get_gate_features


def test_morphq_covers_exact_ranges():
    programs = generate_programs(
        "morphq", ProgramConstraints(get_gate_features(*GATES) | {"measure", "wide-gate"}, 14), 1000
    )
    bodies = [program.operations[:-1] for program in programs]
    angles = [angle for body in bodies for gate in body for angle in gate.params]
    assert len(programs) == 1000
    assert {program.num_qubits for program in programs} == set(range(2, 12))
    assert {len(body) for body in bodies} == set(range(31))
    assert {gate.name for body in bodies for gate in body} == set(GATES)
    assert 0 <= min(angles) < 0.1 and 2 * pi - 0.1 < max(angles) <= 2 * pi
    assert all(
        program.operations[-1] == Measure(tuple(range(program.num_qubits)), program.bits)
        for program in programs
    )


def is_clifford(program):
    try:
        Clifford.from_matrix(reference.unitary(program))
    except QiskitError:
        return False
    return True


def test_clifford_generators_match_gate_class():
    constraints = ProgramConstraints(BIT_CONSTRAINTS.features, 3)
    assert all(map(is_clifford, generate_programs("clifford", constraints, 40)))
    assert sum(map(is_clifford, generate_programs("clifford-t", constraints, 40))) < 15


def test_wide_clifford_programs_are_device_sized():
    widths = [
        program.num_qubits
        for program in generate_programs(
            "wide-clifford", ProgramConstraints(BIT_CONSTRAINTS.features, 150), 40
        )
    ]
    assert len(widths) == 40
    assert 30 <= min(widths) < 50 and 130 < max(widths) <= 150


def test_reversible_circuits_have_one_outcome():
    programs = [
        measure_all(remove_terminal_measurements(program), "all")
        for program in generate_programs("reversible", BIT_CONSTRAINTS, 100)
    ]
    assert all(len(reference.distribution(program, [program.bits])) == 1 for program in programs)
    assert {"gate:permutation", "open-control", "gate:ccx"} <= set().union(
        *(program.features for program in programs)
    )


@pytest.mark.parametrize("constraints", [BIT_CONSTRAINTS, KEY_CONSTRAINTS])
def test_mutated_algorithms_run_and_vary(constraints):
    programs = generate_programs("algorithms", constraints, 200)
    assert len(set(programs)) > 180
    assert all(reference.difference(program, program).distance < 1e-12 for program in programs)
    assert {"if", "formula", "block", "inverse"} <= set().union(*(program.features for program in programs))


@pytest.mark.parametrize(
    "operation", [Operation("reset", [0]), Operation("x", [0, 1], modifiers=(make_control(1),))]
)
def test_mutate_program_accepts_resets_and_controlled_gates(operation):
    mutants = {mutate_program(Random(seed), Program(2, [operation]), BIT_CONSTRAINTS) for seed in range(60)}
    nodes = [node for mutant in mutants for node in mutant.operations if isinstance(node, Operation)]
    is_inverted = any(INVERSE in node.modifiers for node in nodes if node.name == operation.name)
    assert is_inverted == (operation.name == "x")


def get_deterministic_outcome(bit_count, operations):
    probabilities = np.abs(reference.state(Program(bit_count, operations))) ** 2
    assert probabilities.max() > 1 - 1e-9
    return f"{probabilities.argmax():0{bit_count}b}"


def test_qft_matches_inverse_fft():
    expected = np.fft.ifft(np.eye(8), norm="ortho")
    assert np.allclose(reference.unitary(Program(3, textbook.build_qft(range(3)))), expected)
    assert np.allclose(
        reference.unitary(Program(3, textbook.build_qft(range(3), inverse=True))), expected.conj()
    )


def test_grover_returns_marked_state():
    assert get_deterministic_outcome(2, textbook.build_grover(range(2), 0b10)) == "10"


def test_phase_estimation_returns_phase():
    assert (
        get_deterministic_outcome(4, textbook.build_phase_estimation(range(3), 3, 2 * pi * 3 / 8))
        == "011" + "1"
    )


def test_adders_compute_modular_sum():
    inputs = textbook.encode_integer((0, 1), 3) + textbook.encode_integer((2, 3), 3)
    assert (
        get_deterministic_outcome(5, inputs + textbook.build_ripple_adder((0, 1), (2, 3), 4))
        == "11" + "10" + "0"
    )
    assert (
        get_deterministic_outcome(
            3, textbook.encode_integer(range(3), 6) + textbook.build_fourier_adder(range(3), 5)
        )
        == "011"
    )


def test_qaoa_finds_max_cut_of_single_edge():
    state = reference.state(Program(2, textbook.build_qaoa(range(2), 1, [(pi / 2, -pi / 4)])))
    assert np.allclose(np.abs(state) ** 2, [0, 0.5, 0.5, 0])


def test_teleportation_transfers_state():
    registers = Register("a", 1), Register("b", 1)
    nodes = [Operation("ry", [0], [1.0]), *textbook.build_teleportation(range(3), *registers)]
    program = measure_all(Program(3, [*nodes, Operation("ry", [2], [-1.0])], registers))
    assert reference.distribution(program, [[("c", 2)]]) == pytest.approx({"0": 1})


def test_runs_generator_size_and_exact_gate_ratio(monkeypatch):
    monkeypatch.setattr(runs, "ROTATION_RUN_PROBABILITY", 0)
    programs = [
        remove_terminal_measurements(program) for program in generate_programs("runs", BIT_CONSTRAINTS, 100)
    ]
    assert all(program.num_qubits <= 3 and program.size >= 8 for program in programs)
    exact_programs = [
        program
        for program in programs
        if np.isin(reference.unitary(program).round(9), (0, 1, -1, 1j, -1j)).all()
    ]
    assert 20 < len(exact_programs) < 60
