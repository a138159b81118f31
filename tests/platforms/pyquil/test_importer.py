import math

import pytest

from qcross import reference
from qcross.program import Block, For, Formula, If, Measure, Operation, Program, Read, Register, Symbol, While
from qcross.program.codec import from_data
from qcross.reference import Preserves
from qcross.runtime.protocol import Request

BIT = ("c", 0)
RANDOM_BIT_SOURCE = "DECLARE c BIT[2]\nH 0\nMEASURE 0 c[0]\n"


@pytest.fixture(name="import_requester")
def provide_import_requester(sdk_processes):
    def send_request(text):
        code = f"from pyquil import Program\nvalues = {{'t': [0.5]}}\ncircuit = Program({text!r})"
        return sdk_processes["pyquil"].run(
            Request(code, "circuit", reset_namespace=True), sdk_processes.timeout_seconds
        )

    return send_request


@pytest.fixture(name="text_importer")
def provide_text_importer(import_requester):
    return lambda text: from_data(import_requester(text).value)


def compute_distribution(program):
    return reference.distribution(program, [program.bits])


def test_branches_and_loops_round_trip(step_runner):
    x_gate, h_gate, measure = Operation("x", (1,)), Operation("h", (0,)), Measure((0,), (BIT,))
    loop = While((h_gate, For((x_gate,), (0, 1, 2)), measure), Read((BIT,)))
    program = Program(2, (h_gate, measure, If(Read((BIT,)), (loop,), (x_gate,))), (Register("c", 1),))
    assert step_runner(program).call_results[0].output_program == program


def test_forward_jump_imports_as_branch(text_importer):
    branch = text_importer(RANDOM_BIT_SOURCE + "JUMP-UNLESS @end c[0]\nX 1\nLABEL @end").operations[-1]
    assert branch == If(Read((BIT,)), (Operation("x", (1,)),))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("JUMP-WHEN @on c[0]\nHALT\nLABEL @on\nMOVE c[1] 1", {"00": 0.5, "11": 0.5}),
        ("LABEL @again\nH 0\nMEASURE 0 c[0]\nJUMP-WHEN @again c[0]", {"00": 1}),
        # A jump into the middle of a loop matches no structured pattern.
        (
            "JUMP-WHEN @in c[0]\nLABEL @up\nMOVE c[1] 1\nLABEL @in\nH 0\nMEASURE 0 c[0]\nJUMP-WHEN @up c[0]",
            {"00": 0.25, "01": 0.75},
        ),
        ("EXCHANGE c[0] c[1]", {"00": 0.5, "01": 0.5}),
        ("DECLARE n INTEGER\nCONVERT n c[0]\nNEG n\nLT c[1] n 0", {"00": 0.5, "11": 0.5}),
        ("DECLARE n INTEGER\nMOVE n 65536\nGT c[1] n 0", {"01": 0.5, "11": 0.5}),
        ("DECLARE n INTEGER\nMOVE n 6\nMEASURE 0 n\nEQ c[1] n 1", {"00": 0.5, "11": 0.5}),
        ("X 1\nRESET\nMEASURE 1 c[1]", {"00": 0.5, "10": 0.5}),
    ],
)
def test_classical_instructions_and_jumps_preserve_distribution(text_importer, text, expected):
    assert compute_distribution(text_importer(RANDOM_BIT_SOURCE + text)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expanded_text"),
    [
        ("DEFGATE G(%a):\n    1, 0\n    0, cis(%a)\n\nDAGGER G(0.3) 1", "PHASE(-0.3) 1"),
        (
            "DEFGATE G(%a):\n    1, 0\n    0, cis(%a)\n\nFORKED CONTROLLED G(0.3, 0.9) 2 0 1",
            "FORKED CONTROLLED PHASE(0.3, 0.9) 2 0 1",
        ),
        # The specification: entry i of the result is entry p[i] of the input.
        ("DEFGATE G AS PERMUTATION:\n    1, 2, 3, 0\n\nG 0 1", "X 1\nCNOT 1 0"),
        ("DEFGATE G(%a) p q AS PAULI-SUM:\n    Y(%a/2) q\n\nG(0.3) 0 1", "RY(0.3) 1"),
        (
            "DEFGATE G(%a) p q AS PAULI-SUM:\n    XX(-%a/4) p q\n    YY(-%a/4) p q\n\nG(0.3) 0 1",
            "PISWAP(0.3) 0 1",
        ),
        ("DEFCIRCUIT C(%a) p q:\n    RX(2*%a) q\n    CNOT q p\n\nC(0.3) 1 0", "RX(0.6) 0\nCNOT 0 1"),
    ],
)
def test_definition_expansion_follows_specification(text_importer, text, expanded_text):
    difference = reference.difference(text_importer(text), text_importer(expanded_text), Preserves.PHASE)
    assert max(difference.distance, difference.phase) < 1e-12


def test_angle_imports_as_formula(text_importer):
    (gate,) = text_importer("DECLARE t REAL\nRX(sin(t) + pi/2) 0").operations
    assert gate.params == (Formula("+", (Formula("sin", (Symbol("t", 0.5),)), math.pi / 2)),)


def test_defcircuit_round_trips(step_runner):
    block = Block((Operation("rx", (1,), (0.5,)), Operation("cx", (1, 0))), (1, 0), style=("defcircuit",))
    (result,) = step_runner(Program(2, (block,))).call_results
    assert "DefCircuit(" in result.source
    assert result.output_program.operations == (block,)


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("NOSUCH 0", "not defined"),
        ("MEASURE 0 c[0]", "not declared"),
        ("JUMP @nowhere", "defined 0 times"),
        ("LABEL @a\nLABEL @a", "defined 2 times"),
        ("RX(2i) 0", "An angle comes to"),
        ("RX(%free) 0", "nothing defines"),
    ],
)
def test_invalid_program_is_reported(import_requester, text, expected_message):
    assert expected_message in import_requester(text).invalid_circuit_message


@pytest.mark.parametrize(
    ("text", "construct"),
    [("DECLARE t REAL\nMOVE t 0.5", "MOVE on the REAL t"), ("DECLARE n INTEGER\nDIV n 2", "DIV")],
)
def test_error_message_names_unsupported_construct(import_requester, text, construct):
    assert construct in import_requester(RANDOM_BIT_SOURCE + text).harness_error.message


def test_rounded_matrix_is_not_normalized(text_importer):
    (gate,) = text_importer("DEFGATE G:\n    0.707, 0.707\n    0.707, -0.707\n\nG 0").operations
    assert gate.data == (0.707, 0.707, 0.707, -0.707)
