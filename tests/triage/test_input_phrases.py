"""Tests of the phrases that name a failure's trigger, and of the script edits that isolate it."""

import pytest

from qcross.cases import plugins
from qcross.formats.writing import QASM2, QASM3
from qcross.formats.writing.languages import make_quil_language
from qcross.program import Block, Compute, For, If, Measure, Operation, Program, Read, Register
from qcross.triage.default_phrases import SYNTAX_VARIANT_PHRASES
from qcross.triage.input_peculiarities import generate_peculiarities
from qcross.triage.passing_changes import find_changed_expression
from qcross.triage.script_trimming import remove_keyword_arguments, remove_text_filters
from qcross.triage.syntax_triggers import generate_whitespace_edits

REGISTER = Register("c", 1)
X, MEASURE = Operation("x", (0,)), Measure((0,), REGISTER.bits)


def list_peculiarities(program):
    return list(generate_peculiarities(plugins.load_platforms()["qiskit"], program, is_simulated=True))


@pytest.mark.parametrize(
    ("program", "expected_phrase"),
    [
        (Program(1, (X,), (REGISTER,)), "an unused classical bit"),
        (Program(1, (X,), (), (Register("x", 1),)), "a qubit register named `x`"),
        (
            Program(1, (Measure((0,), (("c4", 0),)),), (Register("c4", 1),)),
            "a classical register not named `c`",
        ),
        (Program(1, (Block((X,), (0,), gate_name="swap"),)), "a gate named `swap`"),
        (Program(1, (For((X,), (2, 2)),)), "a for_loop with a repeated index value"),
        (Program(2, (Operation("pauli", (0, 1), data="XI"),)), "a PauliGate with an identity factor"),
        (
            Program(1, (MEASURE, If(Compute("<", (Read(REGISTER.bits), 0)), (X,))), (REGISTER,)),
            "an if_test with a condition that is never true",
        ),
        (Program(1, (MEASURE, MEASURE), (REGISTER,)), "a qubit that is measured twice"),
        (Program(2, (Operation("x", (1,)),)), "an idle first qubit"),
        (Program(1, (Operation("rx", (0,), (0.0,)),)), "an angle of 0"),
    ],
)
def test_variant_lacks_peculiarity(program, expected_phrase):
    [(phrase, variant)] = list_peculiarities(program)
    assert phrase == expected_phrase
    assert list_peculiarities(variant) == []


def test_every_variant_phrase_has_a_variant():
    languages = (QASM2, QASM3, make_quil_language({}))
    option_items = (item for language in languages for item in language.options.items())
    keys = {f"{option}={variant}" for option, variants in option_items for variant in variants}
    assert SYNTAX_VARIANT_PHRASES.keys() <= keys


def test_whitespace_edit_changes_one_gap():
    assert list(generate_whitespace_edits("x q;", "x\tq\t;")) == [
        ("x\tq;", "a tab between `x` and `q`"),
        ("x q ;", "a space between `q` and `;`"),
        ("x q\t;", "a tab between `q` and `;`"),
    ]


@pytest.mark.parametrize(
    ("change", "expected_expression"),
    [
        ("-t = f(I(0) + I(0))\n+t = f(X(0))", "I(0) + I(0)"),
        ("-t = f(1.0)\n+t = f(2.0)", ""),
        ("-t = f(1)", ""),
    ],
)
def test_changed_expression_is_not_a_literal(change, expected_expression):
    assert find_changed_expression(change) == expected_expression


def test_only_matching_keyword_arguments_are_removed():
    script = 'Simulator(method="mps").run(circuit, shots=5, memory=True)'
    assert remove_keyword_arguments(script, "method|shots") == "Simulator().run(circuit, memory=True)"


def test_text_filter_is_applied_to_literal():
    script = (
        '"""Title."""\n\nimport re\n\ntext = """a;\nb;\n"""\n# A comment.\nload(re.sub("a;", "", text))\n'
    )
    assert remove_text_filters(script) == '"""Title."""\n\ntext = """b;\n"""\nload(text)\n'
