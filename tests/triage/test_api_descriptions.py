"""Tests of the sentences in an API finding's draft."""

import numpy as np
import pytest
from report.samples import make_finding

from qcross.cases.case import EMPTY_INPUT
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.phrases import InputPhrase
from qcross.platforms.scripts import assemble_script
from qcross.report.expectations import describe_expected_behavior
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.messages import ApiScript
from qcross.triage.api_contrasts import add_trigger, find_contrast, generate_omissions
from qcross.triage.api_descriptions import (
    add_called_function,
    add_printed_values,
    correct_subject,
    describe_promise,
    refine_title,
)
from qcross.triage.array_relations import describe_relation

MATRIX = np.array([[0.6, 0.8j], [0.8, -0.6j]])


def make_script(setup, entry_summary=""):
    return ApiScript("sdk.Gate", "property", {}, setup, "module", "check(gate)", "", (), (), entry_summary)


@pytest.mark.parametrize(
    ("actual", "up_to_phase", "expected_phrase"),
    [
        (MATRIX.T, False, "the transpose of the expected one."),
        (1j * MATRIX.T, True, "the transpose of the expected one, up to a global phase."),
        (1j * MATRIX, False, "a global phase of 0.5π."),
        (2 * MATRIX, False, "2 times the expected one."),
        (MATRIX @ MATRIX, False, "twice the rotation angle."),
        (MATRIX * np.nan, False, "NaN or infinity."),
    ],
)
def test_relation_is_recognized(actual, up_to_phase, expected_phrase):
    assert describe_relation(actual, MATRIX, up_to_phase=up_to_phase).endswith(expected_phrase)


@pytest.mark.parametrize("actual", [1j * MATRIX.T, MATRIX + 1e-6 * np.eye(2)])
def test_unrelated_array_has_no_relation(actual):
    assert describe_relation(actual, MATRIX, up_to_phase=False) == ""


@pytest.mark.parametrize(
    ("passing_setup", "expected_sentence"),
    [
        ("size = 2\ngate = Gate(size, 0.5)", "The failure disappears if the argument `shift=1` is omitted."),
        (
            "size = 3\ngate = Gate(size, 0.5, shift=1)",
            "The failure disappears with `Gate(3, 0.5, shift=1)` in place of `Gate(2, 0.5, shift=1)`.",
        ),
        ("size = 2\ngate = Gate(size, 0.5)\ngate.reset()", ""),
    ],
)
def test_passing_variant_must_differ_in_one_expression(passing_setup, expected_sentence):
    script, passing_scripts = (
        make_script("size = 2\ngate = Gate(size, 0.5, shift=1)"),
        [make_script(passing_setup)],
    )
    assert find_contrast(script, passing_scripts, "Gate(2, 0.5, shift=1).run()").sentence == expected_sentence
    assert find_contrast(script, passing_scripts, "Other().run()").sentence == ""


def test_promise_belongs_to_the_failed_assertion():
    script, indirect_promise = make_script("", "Swaps two qubits."), "The docstring defines the result."
    assert describe_promise(indirect_promise, script, "Gate: is wrong").endswith('says: "Swaps two qubits."')
    assert describe_promise(indirect_promise, script, "Other: is wrong") == ""
    assert describe_promise("pow is the power.", script, "Gate.pow: is wrong") == "pow is the power."
    assert "unitary" in describe_promise("pow is the power.", script, "Gate: is not unitary")


@pytest.mark.parametrize("message", ["Gate equality: ignores the shape", "A.f or A.g: differs from A.g"])
def test_draft_states_no_expected_value_without_evidence(message):
    promise = describe_promise("Equal gates act alike.", make_script(""), message)
    finding = make_finding(
        script=assemble_script(["actual = gate.size"], f"A title.\n\n{promise}"),
        output="expected: 2\nactual:   3",
        failure_kind=FailureKind.WRONG_RESULT,
        test_input=EMPTY_INPUT,
    )
    expected_behavior = describe_expected_behavior(finding)
    assert expected_behavior.startswith("The two") and "`2`" not in expected_behavior


def test_summary_omits_signature_and_markup():
    def run_gate():
        """run_gate(self) -> None

        Applies a :class:`~.Gate` to ``state``. It has side effects.
        """

    assert Entry("sdk.run_gate", "function", run_gate).summary == "Applies a `Gate` to `state`."


def test_title_names_the_failing_call():
    output = "expected: qpy.dump succeeds"
    assert refine_title("dump raises KeyError", output, "") == "qpy.dump raises KeyError"
    assert refine_title("Native code raises KeyError", output, "") == "qpy.dump raises KeyError"
    assert refine_title("Writer.write raises KeyError", output, "") == "Writer.write raises KeyError"
    assert refine_title("_util._get_key raises KeyError", output, "") == "qpy.dump raises KeyError"


@pytest.mark.parametrize(
    ("failing_setup", "passing_setup", "expected_title", "expected_sentence"),
    [
        (
            "run(Gate(unit='ns'))",
            "run(Gate())",
            'run fails with `unit="ns"`: text',
            '`unit="ns"` is omitted.',
        ),
        (
            "add(Phase(1), [])",
            "add(H(), [0])",
            "run fails for `add(Phase(1), [])`: text",
            "`add(Phase(1), [])`.",
        ),
        ("add(H())\nreset(0)", "add(H())", "run fails for `reset(0)`: text", "without `reset(0)`."),
        (
            "swap()\npermute()",
            "add(H())",
            "run fails for a permutation: text",
            "without a permutation passes.",
        ),
        ("permute()\nadd(X())", "permute()\nadd(H())", "run fails for `X()`: text", "in place of `X()`."),
    ],
)
def test_title_names_the_trigger(failing_setup, passing_setup, expected_title, expected_sentence):
    phrases = [InputPhrase(r"permute\(", "a permutation")]
    contrast = find_contrast(
        make_script(failing_setup), [make_script(passing_setup)], failing_setup, "", phrases
    )
    assert add_trigger("run fails: text", contrast.trigger) == expected_title
    assert contrast.sentence.endswith(expected_sentence)


def test_trigger_needs_a_passing_script():
    phrases = [InputPhrase(r"permute\(", "a permutation")]
    assert not any(find_contrast(make_script("permute()"), [], "permute()", "", phrases))


def test_keyword_is_omitted_from_every_call():
    script = make_script("gate = Gate(shift=1, seed=0)\nother = Other(shift=1, size=2)")
    (variant,) = generate_omissions(script, "Gate(shift=1, seed=0)")
    assert variant.setup == "gate = Gate(seed=0)\nother = Other(size=2)"
    assert find_contrast(script, [variant], "Gate(shift=1, seed=0)").trigger == "`shift=1`"


def test_subject_is_what_the_script_calls():
    title = "RoutingPass fails for MappingPass"
    assert correct_subject(title, ["MappingPass"]) == "MappingPass fails"
    assert correct_subject(title, ["MappingPass", "RoutingPass"]) == title
    title, entry_names = "Table.lookup gives a wrong result", ["sdk.permute", "sdk.Table.lookup"]
    assert add_called_function(title, "sdk.permute(1)", entry_names).startswith(
        "permute (through Table.lookup)"
    )
    assert add_called_function(title, "sdk.permute(table.lookup())", entry_names) == title


@pytest.mark.parametrize(
    ("script", "output", "expected_suffix"),
    [
        (
            "actual = gate.matrix",
            "expected: shape (4, 4)\nactual:   shape (2, 2)",
            ": shape (2, 2) instead of (4, 4)",
        ),
        ("actual = gate.get_bit_count()", "expected: 0\nactual:   1", ": the bit count is 1 instead of 0"),
        ("actual = run(gate)", "expected: 0\nactual:   1", ""),
    ],
)
def test_title_has_only_named_values(script, output, expected_suffix):
    assert add_printed_values("f is wrong", script, output) == f"f is wrong{expected_suffix}"
