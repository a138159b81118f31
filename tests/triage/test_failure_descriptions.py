"""Tests of what triage adds to a reproducer to explain it: the defect, passing changes and violations."""

from dataclasses import replace

import numpy as np
import pytest

from qcross.cases import TestInput, plugins
from qcross.cases.call_sequence import make_default_call
from qcross.execution.executor import execute_input
from qcross.platforms import Transform
from qcross.program import Block, If, Measure, Modifier, Operation, Program, Read, Register
from qcross.program.instructions import make_control
from qcross.records.findings import Origin
from qcross.triage.array_comparison import ArrayComparison
from qcross.triage.circuit_differences import describe_difference
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.passing_changes import format_change
from qcross.triage.postcondition_checks import emit_postcondition_check
from qcross.triage.triager import Triager

REGISTER = Register("c", 2)
BIT, OTHER_BIT = REGISTER.bits
X, H = Operation("x", (0,)), Operation("h", (0,))


@pytest.mark.parametrize(
    ("input_body", "output_body", "expected_defect"),
    [
        ([X, H], [H, X], "reorders dependent operations"),
        ([Block((X, H), (0,))], [H], "drops an X gate"),
        ([X], [], "drops every operation"),
        ([X], [H], "turns an X gate into an H gate"),
        ([X], [replace(X, qubits=(1,))], "applies an X gate to the wrong qubit"),
        ([Operation("cx", (0, 1))], [Operation("cx", (1, 0))], "permutes the qubits of a CX gate"),
        ([Operation("rx", (0,), (0.3,))], [Operation("rx", (0,), (0.6,))], "doubles the angle of an RX gate"),
        (
            [replace(X, modifiers=(Modifier("power", exponent=2),))],
            [X],
            "drops the exponent of a power of an X gate",
        ),
        (
            [Operation("x", (0, 1), modifiers=(make_control(1),))],
            [Operation("x", (0, 1), modifiers=(make_control(0),))],
            "changes the control state of a controlled X gate",
        ),
        ([X, Measure((1,), (BIT,))], [X, Measure((0,), (BIT,))], "measures the wrong qubit"),
        (
            [Measure((0,), (BIT,))],
            [Measure((0,), (OTHER_BIT,))],
            "writes a measurement result to the wrong bit",
        ),
        ([If(Read((BIT,)), (X,))], [X], "drops the condition of an X gate"),
        ([If(Read((BIT,)), (X,))], [If(Read((OTHER_BIT,)), (X,))], "changes the condition of an X gate"),
        (
            [If(Read((BIT,)), (X,))],
            [If(Read((BIT,)), (Operation("barrier", (0,)),))],
            "drops an X gate inside a classically controlled operation",
        ),
        (
            [X, Measure((0,), (BIT,)), Measure((1,), (BIT,))],
            [Measure((1,), (BIT,)), H, H, X, Measure((0,), (BIT,))],
            "reorders measurements",
        ),
        (
            [Operation("rx", (0,), (0.3,))],
            [Operation("rx", (0,), (4 * np.pi - 0.3,))],
            "negates the angle of an RX gate",
        ),
        ([X, Measure((1,), (BIT,)), H], [Measure((1,), (BIT,)), X], "drops an H gate"),
        ([X, H, X], [H, H, H], ""),
        ([X], [H, H], ""),
    ],
)
def test_defect_is_stated_only_for_one_edit(input_body, output_body, expected_defect):
    programs = (Program(2, tuple(body), (REGISTER,)) for body in (input_body, output_body))
    assert describe_difference(plugins.load_platforms()["cirq"], *programs, {}) == expected_defect


@pytest.mark.parametrize(
    ("script", "expected_change"), [("a\nb\nc", "-b\n+d"), ("a\nc", ""), ("a\nb\nb\nc", "")]
)
def test_change_must_apply_to_one_line_of_script(script, expected_change):
    assert format_change("a\nb", "import d\na\nd", script) == expected_change


@pytest.mark.parametrize(
    ("condition", "expected_output"),
    [
        ("all(n < 2 for n in values if n < 4)", "violated by [2, 3]"),
        ("set(values) - {4} <= set([0, 1, 2])", "violated by [3]"),
        ("all(n in (0, 1, 2) for n in values)", "violated by [3, 4]"),
        ("values == [0, 1]", "actual:   [0, 1, 2, 3, 4]"),
        ("len(values) <= 2", "actual:   False"),
    ],
)
def test_postcondition_check_prints_violations(condition, expected_output, capsys):
    check = emit_postcondition_check("Values are small.", condition)
    exec(check, {"values": [0, 1]})
    with pytest.raises(AssertionError):
        exec(check, {"values": [0, 1, 2, 3, 4]})
    assert expected_output in capsys.readouterr().out


@pytest.mark.parametrize("phase", [1, 1j])
def test_array_check_prints_fewest_wrong_entries(phase, capsys):
    expected = np.eye(4, dtype=complex)
    actual = phase * np.diag([1, 1, 1, 1j if phase == 1 else -1])
    check = ArrayComparison("unitary", expected, actual, 1e-9, up_to_phase=True).emit_check()
    exec(check, {"np": np, "expected": expected, "actual": 1j * expected})
    with pytest.raises(AssertionError):
        exec(check, {"np": np, "expected": expected, "actual": actual})
    assert "(1 of 16 entries differ)" in capsys.readouterr().out


def test_finding_has_defect_output_and_passing_change(sdk_processes, monkeypatch):
    template = "circuit = cirq.Circuit(op for op in circuit.all_operations() if op.gate != cirq.X)"
    faulty_step = Transform("planted", template=template, relation="single-pass")
    platform = plugins.load_platforms()["cirq"]
    platform = replace(platform, steps=(*platform.steps, faulty_step))
    monkeypatch.setitem(plugins.load_platforms(), "cirq", platform)
    calls = (make_default_call(platform, platform.build.name), make_default_call(platform, "planted"))
    test_input = TestInput(Program(1, (X,)), calls)
    with ScriptRunner() as script_runner:
        triager = Triager(sdk_processes, script_runner, use_catalog=False)
        result = triager.triage_failure(
            execute_input(test_input, sdk_processes), Origin(0, 0, (), test_input)
        )
    assert result.finding.reproducer_title == "planted drops every operation in a circuit with an X gate"
    assert result.finding.output.startswith("output circuit:")
    assert result.finding.passing_changes == (
        "-circuit = cirq.Circuit(cirq.X(q0))\n+circuit = cirq.Circuit(cirq.ry(1.0).on(q0))",
    )
