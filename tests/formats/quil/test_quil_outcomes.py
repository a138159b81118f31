"""Tests of classical memory and control flow, checked by the distribution of the BIT regions."""

import json
import subprocess
import sys
from collections import Counter
from random import Random

import pytest

from qcross import reference
from qcross.cases import plugins
from qcross.formats import read_quil
from qcross.translation.files import ReadOptions, read_source
from qcross.translation.translator import translate_source

HEADER = "DECLARE ro BIT[2]; DECLARE n INTEGER[2]; DECLARE o OCTET; DECLARE t REAL\nI 0\n"
LOCAL_LABELS = """
DEFCIRCUIT CLEAR q b:
    MEASURE q b
    JUMP-UNLESS @done b
    X q
    LABEL @done

X 0
CLEAR 0 ro[0]
CLEAR 0 ro[1]
"""
MEASURE_INTO_WORD = "MOVE n 6; X 0; MEASURE 0 n; EQ ro[0] n 1; MOVE o 255; MEASURE 1 o; EQ ro[1] o 0"
WIDE_INTEGER = "MOVE n 70000; MUL n n; GT ro[0] n 4294967296; NEG n; LT ro[1] n -65536"
MAJORITY_SOURCE = (
    "X 0; X 2; MEASURE 0 n[1]; ADD n n[1]; MEASURE 1 n[1]; ADD n n[1]; MEASURE 2 n[1]; ADD n n[1]\n"
    "CONVERT t n; MUL t pi; RX(t/2) 3; MEASURE 3 ro[1]; GT ro[0] n 2"
)
COUNTDOWN_SOURCE = (
    "MOVE n 5; MOVE o 1; MOVE n 3; LABEL @a; X 0; SUB n 1; JUMP-WHEN @a n; EQ ro[0] n 0; MEASURE 0 ro[1]"
)


def compute_outcomes(program):
    """Return the outcome distribution of `program`, with the first bit leftmost."""
    return reference.distribution(program, [program.bits])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LOCAL_LABELS, {"10": 1}),
        (MEASURE_INTO_WORD, {"11": 1}),
        (WIDE_INTEGER, {"11": 1}),
        (MAJORITY_SOURCE, {"01": 1}),
        (COUNTDOWN_SOURCE, {"11": 1}),
        (f"MOVE n {(1 << 63) - 1}; ADD n 1; LT ro[0] n 0; SHR n 63; EQ ro[1] n 1", {"11": 1}),
        ("MOVE n -7; DIV n 2; EQ ro[0] n -4; ASHR n 100; EQ ro[1] n -1", {"11": 1}),
        ("MOVE o 0x81; ASHR o 1; EQ ro[0] o 0xC0; SHL o 1; NOT o; EQ ro[1] o 127", {"11": 1}),
        ("MOVE t 2.6; CONVERT n t; EQ ro[0] n 3; MOVE t 0.1; CONVERT ro[1] t", {"11": 1}),
        ("H 0; MEASURE 0 n; STORE ro n 1", {"10": 0.5, "01": 0.5}),
        ("MOVE n 1; MOVE n[1] 9; LOAD n n n; EXCHANGE n[0] n[0]; EQ ro[1] n 9", {"01": 1}),
        (
            "DECLARE s BIT[2] SHARING o OFFSET 1 BIT 1 BIT[2]\nH 0; MEASURE 0 s[1]; EQ ro[0] o 16",
            {"0000": 0.5, "1001": 0.5},
        ),
        ("DECLARE s BIT SHARING ro OFFSET 1 BIT\nX 0; MEASURE 0 s; HALT; MOVE s 0", {"011": 1}),
        ("DEFCIRCUIT OUT:\n    JUMP @global\nOUT; MOVE ro[0] 1; LABEL @global; MOVE ro[1] 1", {"01": 1}),
        ("DEFCIRCUIT SET(%v) r:\n    MOVE r[1] %v\nSET(1) ro", {"01": 1}),
        ("X 0; MOVE n 2; RESET; X 1; MEASURE 0 ro[0]; MEASURE 1 ro[1]", {"01": 1}),
        # Unbounded loops: one that uses only BIT memory, and one that uses INTEGER arithmetic.
        ("MOVE t pi; LABEL @a; H 0; MEASURE 0 ro; JUMP-WHEN @a ro; RX(t) 0; MEASURE 0 ro[1]", {"01": 1}),
        (
            "LABEL @a; ADD n 70000; H 0; MEASURE 0 n[1]; JUMP-WHEN @a n[1]; GT ro n 70000",
            {"00": 0.5, "10": 0.5},
        ),
    ],
)
def test_program_has_the_expected_outcomes(text, expected):
    assert compute_outcomes(read_quil(HEADER + text)) == pytest.approx(expected)


def generate_instructions(rng):
    """Return random instructions with arbitrary jumps. A counter bounds the backward jumps."""
    instructions = []
    for _ in range(rng.randint(4, 12)):
        bit, integer_cell, label = (
            f"ro[{rng.randrange(2)}]",
            f"n[{rng.randrange(2)}]",
            f"@l{rng.randrange(3)}",
        )
        choices = [
            ("RANDOM", bit),
            ("NOT", bit),
            ("JUMP-WHEN", label, bit),
            ("JUMP-UNLESS", label, bit),
            ("JUMP", label),
        ]
        choices += [
            ("RANDOM", integer_cell),
            ("ADD", integer_cell, "n[0]"),
            ("SUB", integer_cell, 1),
            ("LT", bit, integer_cell, 1),
            ("XOR", bit, "ro[0]"),
        ]
        instructions.append(rng.choice(choices[: rng.choice([5, 10])]))
    for index in range(3):
        instructions.insert(rng.randint(0, len(instructions)), ("LABEL", f"@l{index}"))
    bounded_instructions = []
    for index, instruction in enumerate(instructions):
        if instruction[0].startswith("JUMP") and ("LABEL", instruction[1]) in instructions[:index]:
            bounded_instructions += ("ADD", "k", 1), ("LT", "z", "k", 3), ("JUMP-WHEN", instruction[1], "z")
        else:
            bounded_instructions.append(instruction)
    return bounded_instructions


def interpret_instructions(instructions, memory, program_counter=0, probability=1.0):
    while program_counter < len(instructions):
        opcode, target, *sources = instructions[program_counter]
        values = [memory[source] if isinstance(source, str) else source for source in sources]
        program_counter += 1
        if opcode == "RANDOM":
            branches = (Counter({**memory, target: value}) for value in (0, 1))
            return sum(
                (
                    interpret_instructions(instructions, branch, program_counter, probability / 2)
                    for branch in branches
                ),
                Counter(),
            )
        if opcode.startswith("JUMP"):
            if not values or values[0] == (opcode == "JUMP-WHEN"):
                program_counter = instructions.index(("LABEL", target))
        elif opcode in ("ADD", "SUB"):
            memory[target] += values[0] if opcode == "ADD" else -values[0]
        elif opcode in ("NOT", "XOR"):
            memory[target] ^= values[0] if values else 1
        elif opcode == "LT":
            memory[target] = int(values[0] < values[1])
    return Counter({f"{memory['ro[0]']}{memory['ro[1]']}{memory['z']}": probability})


def test_random_control_flow_agrees_with_an_interpreter():
    rng = Random(0)
    for _ in range(300):
        instructions = generate_instructions(rng)
        lines = "\n".join(" ".join(map(str, instruction)) for instruction in instructions).replace(
            "RANDOM", "H 0; MEASURE 0"
        )
        program = read_quil(f"{HEADER}DECLARE k INTEGER; DECLARE z BIT\n{lines}")
        assert compute_outcomes(program) == pytest.approx(
            dict(interpret_instructions(instructions, Counter()))
        ), lines


@pytest.mark.parametrize("platform_name", ["qiskit", "cirq"])
def test_translated_script_computes_with_measured_integers(tmp_path, platform_name):
    (path := tmp_path / "program.quil").write_text(f"{HEADER}CAN(0, pi/2, pi/2) 1 2; {MAJORITY_SOURCE}")
    script = translate_source(
        read_source(path, ReadOptions()), plugins.load_platforms()[platform_name]
    ).render_script(shots=8)
    assert json.loads(subprocess.check_output([sys.executable, "-c", script])) == {"10": 8}


def test_pyquil_script_import_matches_text_reader(tmp_path):
    circuit = "DEFCIRCUIT SKIP q:\n    JUMP @end\n    X q\n    LABEL @end\n\nSKIP 0\nSKIP 0\n"
    aliases = "DECLARE s BIT SHARING o OFFSET 2 BIT\nMOVE o 4\nMOVE n[1] 0\nSTORE n n[1] 2\n"
    text = f"{HEADER}{circuit}{aliases}{WIDE_INTEGER}\nMEASURE 0 n\nEQ ro[1] n 0\nCAN(1, 2, 3) 0 1"
    (path := tmp_path / "script.py").write_text(f"from pyquil import Program\nprogram = Program({text!r})")
    program = read_source(path, ReadOptions()).program
    assert program == read_quil(text)
    assert compute_outcomes(program) == pytest.approx({"111": 1})
