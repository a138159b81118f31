from math import pi
from textwrap import dedent

import pytest
from random_programs import BIT_CONSTRAINTS, KEY_CONSTRAINTS, generate_programs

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
    walk,
)
from qcross.program.drawing import draw
from qcross.program.labels import format_angle

REGISTER = Register("c", 2)
FIRST_BIT, SECOND_BIT = REGISTER.bits
X_GATE = Operation("x", [0])


def dedent_diagram(text):
    return dedent(text).strip("\n")


def test_draw_packs_disjoint_gates_into_one_column():
    gates = [Operation("h", [0]), Operation("rx", [2], [pi / 2]), Operation("cx", [2, 0])]
    assert draw(
        Program(3, [*gates, Measure((0, 1), REGISTER.bits, invert=(1,))], (REGISTER,))
    ) == dedent_diagram("""
        q0: ─────h─────x──M→c[0]───
                       │     │
        q1: ───────────┼──M→!c[1]──
                       │
        q2: ──rx(π/2)──●───────────
        bits c[2]
    """)


def test_draw_shows_modifiers_and_operand_order():
    modifiers = (make_control(0, 1), INVERSE, Modifier("power", exponent=0.5))
    gates = [Operation("s", [0, 2, 1], modifiers=modifiers), Operation("ecr", [1, 0])]
    assert draw(Program(3, gates)) == dedent_diagram("""
        q0: ────○─────#2───
                │      │
        q1: ──s^0.5†──ecr──
                │
        q2: ────●──────────
    """)


def test_draw_nests_frames_with_conditions():
    loop = While((X_GATE, Jump("break")), Read((SECOND_BIT,)))
    branch = If(Compute("==", (Read(REGISTER.bits), 2)), (loop,), (X_GATE,))
    assert draw(Program(1, [branch], (REGISTER,))) == dedent_diagram("""
              ┌ if c == 2 ────┬ else ┐
              │ ┌ while c[1] ┐│      │
        q0: ──┼─┼─x──────────┼┼─x────┼─
              │ │    break   ││      │
              │ └────────────┘│      │
              └───────────────┴──────┘
        bits c[2]
    """)


@pytest.mark.parametrize(
    ("node", "texts"),
    [
        (Operation("gphase", [], [pi]), ["gphase(π)"]),
        (Operation("rz", [0, 1], [1.0, 2.0], (Modifier("fork"),)), ["◆", "rz(1, 2)"]),
        (Operation("rz", [0], [2.0 * (Symbol("t", 0.5) + 1.0)]), ["rz(2*(t+1))", "t = 0.5"]),
        (Operation("pauli", [0, 1], data="XZ"), ["pauli(XZ)", "#2"]),
        (Measure((0, 1), (FIRST_BIT,), pauli="XY"), ["M(X)→c[0]", "M(Y)"]),
        (
            Store((FIRST_BIT,), Compute("not", (Compute("^", (Read((SECOND_BIT,)), 1)),))),
            ["c[0] := not (c[1] ^ 1)"],
        ),
        (Block((X_GATE,), (1, 0), modifiers=(make_control(0), INVERSE)), ["block(q0)†", "q1: ──○"]),
        (For((), (0, 2), "i"), ["for i in [0, 2]"]),
        (While((X_GATE,), Read((SECOND_BIT, FIRST_BIT)), test_last=True), ["do, while {c[1], c[0]}"]),
        (Switch(Read(REGISTER.bits), (((0, 1), (X_GATE,)), ((), ()))), ["switch c", "case 0, 1", "default"]),
    ],
)
def test_draw_labels_each_node_kind(node, texts):
    diagram = draw(Program(2, [node], (REGISTER,)))
    assert [text for text in texts if text not in diagram] == []


def test_draw_orders_measurements_into_same_bit():
    first_line, second_line = draw(
        Program(2, [Measure((1,), (FIRST_BIT,)), Measure((0,), (FIRST_BIT,))], (REGISTER,))
    ).split("\n")[:2]
    assert first_line.index("M") > second_line.index("M")


def test_draw_labels_wires_with_register_and_dimension():
    program = Program(2, [], qubit_registers=(Register("a", 1), Register("b\n", 1)), dimensions=(3, 2))
    assert draw(program) == "a[0] (d=3): ──\n  'b\\n'[0]: ──"


def test_draw_accepts_zero_qubits():
    assert draw(Program(0, [Operation("gphase", [], [1.0])])).strip() == "gphase(1)"
    assert draw(Program(0, [])) == ""


def test_format_angle_keeps_precision_near_multiples_of_pi():
    assert [format_angle(angle) for angle in (-3 * pi / 4, pi + 1e-9, 1e-12, 0.0)] == [
        "-3π/4",
        "3.14159265458979",
        "1e-12",
        "0",
    ]


def test_draw_folds_at_column_boundaries():
    assert draw(Program(1, [Operation("sdg", [0])] * 3), 16) == "q0: ──sdg──sdg─»\n\nq0: ─sdg──"


@pytest.mark.parametrize("constraints", [BIT_CONSTRAINTS, KEY_CONSTRAINTS])
@pytest.mark.parametrize("width", [40, 80])
def test_draw_folds_to_width_and_preserves_marks(constraints, width):
    def get_marks(diagram):
        return sorted(character for character in diagram if character in "●○◆→┼│┌┐└┘()π")

    for program in generate_programs("swarm", constraints, 60):
        full_diagram, folded_diagram = draw(program), draw(program, width)
        assert max(map(len, folded_diagram.split("\n"))) <= width
        assert get_marks(folded_diagram) == get_marks(full_diagram)
        assert full_diagram.count("→") == sum(
            len(node.bits) for node in walk(program.operations) if isinstance(node, Measure)
        )
