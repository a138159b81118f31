"""Tests of the triggers in PennyLane's known_bugs.toml."""

from math import pi

import pytest
from support import find_matching_bugs

from qcross.platforms.pennylane import PLATFORM
from qcross.platforms.pennylane.steps.expected_programs import select_terms
from qcross.program import INVERSE, Block, If, Measure, Operation, Program, Read, Register
from qcross.program.instructions import get_qubits

REGISTER = Register("c", 3)
ROTATIONS = tuple(Operation("ry", (qubit,), (1.0 + qubit,)) for qubit in range(3))


def test_stale_operand_trigger_requires_unmodified_product():
    x_gate = Operation("x", (0,))
    assert find_matching_bugs(PLATFORM, "decompose-by-graph", Program(1, (Block((x_gate, x_gate), (0,)),)))
    assert not find_matching_bugs(
        PLATFORM, "decompose-by-graph", Program(1, (Block((x_gate, x_gate), (0,), modifiers=(INVERSE,)),))
    )
    assert not find_matching_bugs(PLATFORM, "decompose-by-graph", Program(1, (x_gate,)))


@pytest.mark.parametrize(
    ("step", "matching_body", "other_body"),
    [
        (
            "commute_controlled",
            [Operation("h", (1,)), Operation("cu3", (0, 1), (1.0, 2.0, 3.0))],
            [Operation("x", (1,)), Operation("cz", (0, 1))],
        ),
        (
            "clifford_t_decomposition",
            [Operation("p", (0,), (3 * pi / 4,))],
            [Operation("rx", (0,), (pi / 2,))],
        ),
        ("default.clifford state", [Operation("x", (1,))], [Operation("h", (0,))]),
        (
            "default.clifford density_matrix",
            [Operation("h", (0,)), Operation("s", (0,))],
            [Operation("h", (0,))],
        ),
    ],
)
def test_trigger_does_not_match_unrelated_programs(step, matching_body, other_body):
    def find_bugs(body):
        program = Program(1 + max(get_qubits(body)), tuple(body))
        return find_matching_bugs(PLATFORM, step, program)

    assert find_bugs(matching_body)
    assert not find_bugs(other_body)


def test_export_trigger_requires_displaced_sample():
    def make_sampled_flip(qubit):
        return Program(2, (Operation("x", (qubit,)), Measure((qubit,), REGISTER.bits[:1])), (REGISTER,))

    assert find_matching_bugs(PLATFORM, "to_openqasm", make_sampled_flip(1))
    assert not find_matching_bugs(PLATFORM, "to_openqasm", make_sampled_flip(0))


def test_import_condition_triggers_are_distinct():
    register = Register("c", 1)
    program = Program(1, (Measure((0,), register.bits), If(Read(register.bits), ROTATIONS[:1])), (register,))
    index_bugs = find_matching_bugs(
        PLATFORM, "from_qasm3", program, "'MeasurementValue' object cannot be interpreted as an integer"
    )
    negation_bugs = find_matching_bugs(
        PLATFORM, "from_qasm3", program, "The truth value of a MeasurementValue is undefined."
    )
    assert len(index_bugs) == len(negation_bugs) == 1
    assert index_bugs != negation_bugs
    assert not find_matching_bugs(PLATFORM, "from_qasm3", program, "list index out of range")
    assert not find_matching_bugs(PLATFORM, "from_qasm3", program)


def test_identity_trigger_requires_scaled_identity_term():
    program = Program(1, ROTATIONS[:1])
    main_step, identity_step = (
        PLATFORM.get_step(f"diagonalize_measurements{suffix}") for suffix in ("", "-with-identity")
    )
    for selection_seed in range(60):
        is_scaled = any(
            pauli_word == "I" for _, pauli_word in select_terms(program, {"pick": selection_seed})[1:]
        )
        assert main_step.get_skip_reason(program, {"pick": selection_seed}) is None
        assert (identity_step.get_skip_reason(program, {"pick": selection_seed}) is None) == is_scaled
        for step in (main_step, identity_step):
            assert bool(find_matching_bugs(PLATFORM, step.name, program, pick=selection_seed)) == is_scaled


@pytest.mark.parametrize(("modifiers", "is_match"), [((INVERSE,), True), (None, False)])
def test_custom_gate_trigger_requires_gate_definition(modifiers, is_match):
    body = (Operation("h", (0,)), Operation("t", (0,)))
    program = Program(1, (Block(body, (0,), modifiers=modifiers),) if modifiers else body)
    assert PLATFORM.get_step("our OpenQASM 3").get_skip_reason(program, {}) is None
    assert bool(find_matching_bugs(PLATFORM, "our OpenQASM 3", program, "wires not found")) == is_match
