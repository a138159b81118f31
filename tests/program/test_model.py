import math
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from random_programs import FEATURES, swarm_programs

from qcross.program import (
    INVERSE,
    Block,
    Compute,
    For,
    If,
    InvalidProgram,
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
from qcross.program.classical import evaluate_expression
from qcross.program.codec import from_data, from_json, to_json
from qcross.program.editing import map_bits, map_qubits
from qcross.program.features import GATE_PREFIX
from qcross.program.terminal import split_terminal

REGISTER = Register("c", 2)
BIT_0, BIT_1 = REGISTER.bits
X_GATE = Operation("x", [0])
MEASURE = Measure((0, 1), REGISTER.bits)


@settings(max_examples=300)
@given(swarm_programs)
def test_codec_round_trips_json_and_dicts(program):
    assert from_json(to_json(program)) == program
    assert hash(from_data(asdict(program))) == hash(program)


@given(swarm_programs)
def test_wire_reversal_is_an_involution(program):
    bits = [bit for register in program.registers for bit in register.bits]
    bit_map, qubit_map = dict(zip(bits, reversed(bits), strict=True)), range(program.num_qubits)[::-1]
    reversed_body = map_bits(map_qubits(program.operations, qubit_map), bit_map)
    assert map_bits(map_qubits(reversed_body, qubit_map), bit_map) == program.operations


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (Operation("hadamard", [0]), "no gate named 'hadamard'"),
        (Operation("x", [2]), r"x acts on \(2,\), but the program has 2 qubits"),
        (Operation("cx", [1, 1]), "same qubit twice"),
        (Operation("cx", [1]), "cx takes 2 qubits, not 1"),
        (Operation("x", [0], modifiers=(make_control(1),)), "x takes 2 qubits, not 1"),
        (Operation("pauli", [0], modifiers=(make_control(1, 1),), data="X"), "more controls than qubits"),
        (Operation("rx", [0, 1], [1.0], (Modifier("fork"),)), "rx takes 2 angles, not 1"),
        (Operation("rx", [0], [math.nan]), "has the angle nan"),
        (Operation("reset", [0], modifiers=(INVERSE,)), "not unitary, so it takes no inverse"),
        (Measure((0,), (("d", 0),)), r"undeclared bit d\[0\]"),
        (Measure((0, 1), (BIT_0, BIT_0)), "same bit twice"),
        (Measure((0, 1), (BIT_0,)), "2 qubits for 1 bits"),
        (Measure((0, 1), (BIT_0,), pauli="X"), "does not fit 2 qubits"),
        (Measure((0,), (BIT_0,), invert=(1,)), "inverts a bit that it does not write"),
        (Measure((0,), (BIT_0,), confusion=((1.0, 0.0),)), "not square"),
        (If(Read((("c", 2),)), ()), r"undeclared bit c\[2\]"),
        (If(Read((BIT_0,)), (Jump("break"),)), "break stands outside any loop"),
        (Block((X_GATE,), (1,)), "wire that is not an operand"),
        (Block((X_GATE,), (0, 1), modifiers=(make_control(1),)), "wire that is not an operand"),
        (Block((MEASURE,), (0, 1), (BIT_0,)), "wire that is not an operand"),
        (Block((MEASURE,), (0, 1), REGISTER.bits, (INVERSE,)), "not unitary takes no inverse"),
    ],
)
def test_program_rejects_invalid_node(node, message):
    with pytest.raises(InvalidProgram, match=message):
        Program(2, [node], (REGISTER,))


@pytest.mark.parametrize(
    ("declarations", "message"),
    [
        ({"registers": (REGISTER, REGISTER)}, "share a name"),
        ({"qubit_registers": (Register("q", 3),)}, "do not add up to 2"),
        ({"dimensions": (3,)}, "1 dimensions are given for 2 wires"),
    ],
)
def test_program_rejects_invalid_declarations(declarations, message):
    with pytest.raises(InvalidProgram, match=message):
        Program(2, [], **declarations)


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ([X_GATE, MEASURE, Operation("barrier", [0, 1])], "measure"),
        ([MEASURE, X_GATE], "measure mid-measure"),
        ([MEASURE, MEASURE], "measure mid-measure rewritten-bit"),
        ([Measure((0,), (BIT_0,))], "measure partial-measure unwritten-bit"),
        ([Measure((0, 1), REGISTER.bits, invert=(0,))], "measure mid-measure invert-mask"),
        (
            [MEASURE, If(Compute("==", (Read(REGISTER.bits), 2)), (X_GATE,))],
            "measure mid-measure if wide-read",
        ),
        (
            [If(Compute("not", (Read((BIT_0,)),)), (), (X_GATE,))],
            "if else expression empty-body unwritten-bit",
        ),
        ([Switch(Read((BIT_0,)), (((), (MEASURE,)),))], "switch measure mid-measure inner-measure"),
        ([While((Jump("break"),), Read((BIT_0,)), True)], "while test-last jump break unwritten-bit"),
        ([Store(REGISTER.bits, 3), For((Block((X_GATE,), (0,)),), (0,))], "store for nested block"),
        ([For((Operation("rx", [0], [Symbol("i")]),), (0,), "i"), MEASURE], "for loop-index measure"),
        ([Operation("rx", [0], [2 * Symbol("a")]), MEASURE], "symbol formula measure"),
        ([Operation("reset", [0], style=("bold",)), MEASURE], "channel style:bold measure"),
        (
            [Operation("s", [0, 1], modifiers=(make_control(0), Modifier("power", exponent=0.5))), MEASURE],
            "control open-control power fractional-power stacked-modifiers measure",
        ),
    ],
)
def test_program_reports_expected_features(nodes, expected):
    actual = Program(2, nodes, (REGISTER,)).features
    assert {feature for feature in actual if not feature.startswith(GATE_PREFIX)} == set(expected.split())


def test_split_terminal_keeps_measurement_read_later():
    if_node = If(Read((BIT_0,)), (Operation("x", [2]),))
    assert split_terminal((MEASURE, if_node)) == ((Measure((0,), (BIT_0,)), if_node), {BIT_1: 1})


@pytest.mark.parametrize(
    ("operator", "operands", "expected"),
    [("~", (), 1), ("+", (3,), 1), ("-", (3,), 3), ("<<", (1,), 0), ("|", (4,), 6), ("and", (1,), 1)],
)
def test_evaluate_expression_wraps_at_bit_width(operator, operands, expected):
    assert evaluate_expression(Compute(operator, (Read(REGISTER.bits), *operands)), lambda _: 2) == expected


def test_docs_example_runs_and_docs_list_every_feature():
    markdown = (Path(__file__).parents[2] / "docs" / "programs.md").read_text(encoding="utf-8")
    exec(markdown.split("```python")[1].split("```")[0], {})
    assert not [name for name in FEATURES if not name.startswith(GATE_PREFIX) and f"`{name}`" not in markdown]
