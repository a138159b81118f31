"""Tests that a shortened reproducer fails on a faulty SDK and passes on a fixed one. The SDK is a small module."""

import ast
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from report.samples import make_finding

from qcross.cases import Call, plugins
from qcross.cases.case import EMPTY_INPUT
from qcross.platforms.folding import format_statements
from qcross.platforms.inlining import copy_function
from qcross.platforms.scripts import assemble_script
from qcross.records.reproducers import format_reproducer
from qcross.runtime.protocol import SdkError
from qcross.runtime.syntax import find_undefined_names
from qcross.triage import script_checks, script_simplification
from qcross.triage.array_comparison import ArrayComparison
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.dead_code import remove_dead_code
from qcross.triage.script_simplification import simplify_script
from qcross.triage.script_slicing import slice_block

HELPERS = [
    copy_function("qcross.runtime.api.assertions", name)
    for name in ("assert_equal", "assert_views_agree", "require_success", "embed_literal")
]
CHECKS = {
    "views": (
        """def check(values, scale):
    if len(values) > 9:
        return "too long"
    for factor in (1, scale):
        views = {"definition": np.multiply(values, factor), "loop": [factor * value for value in values]}
        views["sdk.scale"] = sdk.scale(values, factor)
        assert_views_agree(views)

check(np.arange(6), 3)""",
        "def scale(values, factor): return values * min(factor, 2)",
        "def scale(values, factor): return values * factor",
        "sdk.scale: differs from definition",
    ),
    "guard": (
        """def check(first, second):
    if sdk.equal(first, second):
        assert_equal("sdk.equal", "holds for different values", first, second)

check(1, 3)""",
        "def equal(first, second): return first % 2 == second % 2",
        "def equal(first, second): return first == second",
        "sdk.equal: holds for different values",
    ),
    "overloaded operator as a guard": (
        """def check(first, second):
    if first == second:
        assert_equal("Gate.__eq__", "ignores the size", first.size, second.size)

first, second = sdk.Gate(2), sdk.Gate(3)
check(first, second)""",
        "class Gate(int): size = property(int); __eq__ = lambda self, other: True",
        "class Gate(int): size = property(int)",
        "Gate.__eq__: ignores the size",
    ),
    "loop over an output": (
        """def check(count):
    for start in sdk.schedule(count):
        assert_equal("sdk.schedule", "is negative", start >= 0, True)
        assert_equal("sdk.schedule", "is misaligned", start % 4, 0)

check(3)""",
        "def schedule(count): return [0, 4, 5]",
        "def schedule(count): return [0, 4]",
        "sdk.schedule: is misaligned",
    ),
    "side effect": (
        """def check(values):
    original = list(values)
    result = sdk.sort(values)
    assert_equal("sdk.sort", "modifies its input", values, original)

values = list(range(3, 0, -1))
check(values)""",
        "def sort(values): values.sort()",
        "def sort(values): return sorted(values)",
        "sdk.sort: modifies its input",
    ),
    "required call whose failure is to have no effect": (
        """def check(values):
    require_success(sdk.sort, values)
    assert_equal("sdk.sort", "does not sort", values, [1, 2, 3])

values = list(range(3, 0, -1))
check(values)""",
        "def sort(values): pass",
        "def sort(values): values.sort()",
        "sdk.sort: does not sort",
    ),
    "constant that may be a function": (
        """def check(scale):
    compute = lambda x: scale(x) if callable(scale) else scale
    assert_equal("sdk.apply", "changes the value", sdk.apply(compute), 0.4)

check(0.4)""",
        "def apply(function): return function(1) / 2",
        "def apply(function): return function(1)",
        "sdk.apply: changes the value",
    ),
    "list that a call fails to modify": (
        """def check(values):
    sdk.sort(values)
    assert_equal("sdk.sort", "does not sort", values[:2], [1, 2])

values = [3, 2, 1]
check(values)""",
        "def sort(values): pass",
        "def sort(values): values.sort()",
        "sdk.sort: does not sort",
    ),
    "embedded literal": (
        """def simulate_with_loop(count):
    return np.array([sum(range(count)) / 2, 1])

def check(count):
    assert_close("sdk.run", "is wrong", sdk.run(count), embed_literal(simulate_with_loop(count)))

check(3)""",
        "def run(count): return [1, 1]",
        "def run(count): return [1.5, 1]",
        "sdk.run: is wrong",
    ),
    "fatal signal": (
        """def check(count):
    for loop_index in range(count):
        assert_equal("sdk.run", "is wrong", sdk.run(loop_index), None)

check(3)""",
        "import os\ndef run(index): index and os.abort()",
        "def run(index): pass",
        "The process died (SIGABRT).",
    ),
    "required call": (
        """def check(make_text):
    assert_equal("sdk.load", "changes the value", require_success(sdk.load, make_text()), 1)

check(lambda: "1")""",
        "def load(text): raise ValueError('unknown token')",
        "load = int",
        "ValueError: unknown token",
    ),
}


@pytest.fixture(name="sdk_path")
def provide_sdk_path(tmp_path):
    """The module is in a directory named like Cirq's package, which is how a script recognizes the SDK's frames."""
    (directory := tmp_path / "cirq").mkdir()
    return directory / "sdk.py"


@pytest.fixture(name="runner", scope="module")
def provide_runner():
    with ScriptRunner() as runner, pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(script_simplification, "TIME_BUDGET_SECONDS", 600)
        yield runner


@pytest.mark.parametrize(("check", "faulty_sdk", "fixed_sdk", "message"), CHECKS.values(), ids=CHECKS)
def test_simplified_script_passes_after_a_fix(runner, sdk_path, check, faulty_sdk, fixed_sdk, message):
    sdk_path.write_text(faulty_sdk)
    load_sdk = f"import runpy, types\nsdk = types.SimpleNamespace(**runpy.run_path({str(sdk_path)!r}))"
    script = assemble_script([*HELPERS, load_sdk, check], "A title.")
    run = runner.run(script, sys.executable)
    finding = make_finding(
        script=script,
        message=message,
        test_input=EMPTY_INPUT,
        failed_runs=5,
        exit_reason=run.exit_reason,
        interpreters={"qiskit": sys.executable},
    )

    simplified = simplify_script(finding, runner, lambda: None).script

    assert "def check" not in simplified and "require_success" not in simplified and "loop" not in simplified
    assert simplified.count("\n") < 25 and "callable" not in simplified
    assert runner.run(simplified, sys.executable).exit_reason == run.exit_reason != ""
    sdk_path.write_text(fixed_sdk)
    assert runner.run(simplified, sys.executable).exit_reason == ""


@pytest.mark.parametrize(
    ("body", "accepts_rejection", "status"),
    [
        ("raise ValueError('cannot route gate 7')", True, 1),
        ("pass", True, 0),
        ("raise ValueError('this input is not supported')", True, 0),
        ("raise ValueError('this input is not supported')", False, 1),
        ("int('x')", True, 1),
        ("raise KeyError('x')", True, 1),
        ("import absent_package", True, 2),
    ],
)
def test_only_a_new_deliberate_error_fixes_a_crash(sdk_path, body, accepts_rejection, status):
    sdk_path.write_text(f"def route():\n    {body}\n")
    error = SdkError("ValueError", "cannot route gate 3", ())
    rejection_check = script_checks.emit_rejection_check(plugins.load_platforms()["cirq"], "cirq", error)
    check = script_checks.emit_exception_check(
        "import sdk\nsdk.route()", "route", rejection_check * accepts_rejection
    )
    finding = make_finding(script=assemble_script([check], "A title."), exit_reason="ValueError")
    (path := sdk_path.with_name("script.py")).write_text(format_reproducer(finding))
    assert subprocess.run([sys.executable, "-S", path], capture_output=True).returncode == status


@pytest.mark.parametrize("up_to_phase", [False, True])
def test_large_literal_is_reduced_to_entries_that_differ(up_to_phase, capsys):
    expected = np.eye(16, dtype=complex)
    actual = np.diag([1] * 15 + [1j])
    check = ArrayComparison("unitary", expected, actual, 1e-8, up_to_phase).emit_literal_check(
        "actual = matrix"
    )
    assert len(check) < 600
    with pytest.raises(AssertionError):
        exec(check, {"np": np, "matrix": actual})
    assert capsys.readouterr().out.count("\n") == 2
    exec(check, {"np": np, "matrix": expected * (1j if up_to_phase else 1)})


def test_program_script_loses_unused_variable(runner):
    script = assemble_script(["unused = 1", 'print("actual:  ", 2)\nassert 2 == 3'], "A title.")
    run = runner.run(script, sys.executable)
    finding = make_finding(
        script=script,
        output=run.output,
        test_input=replace(EMPTY_INPUT, calls=(Call("qiskit", "QuantumCircuit"),)),
        failed_runs=5,
        exit_reason=run.exit_reason,
        interpreters={"qiskit": sys.executable},
    )
    assert run.traceback
    assert "unused" not in simplify_script(finding, runner, lambda: None).script


def test_direct_check_is_used_only_for_the_same_assertion(runner, monkeypatch):
    def simplify(direct_description):
        direct_check = f"def check():\n    assert_equal('f', {direct_description!r}, os.sep, 'direct')"
        direct_script = assemble_script([*HELPERS, "import os", direct_check, "check()"])
        monkeypatch.setattr(script_simplification, "_substitute_direct_checks", lambda *_: direct_script)
        return simplify_script(finding, runner, lambda: None).script

    check = "def check():\n    assert_equal('f', 'is wrong', os.sep, 'original')"
    finding = make_finding(
        script=assemble_script([*HELPERS, "import os", check, "check()"], "A title."),
        message="f: is wrong",
        test_input=EMPTY_INPUT,
        failed_runs=5,
        exit_reason="AssertionError",
        interpreters={"qiskit": sys.executable},
    )
    assert 'expected = "direct"' in simplify("is wrong")
    assert 'expected = "original"' in simplify("is late")


def test_quotes_inside_a_formatted_string_are_unchanged():
    block = ast.parse("""label = f"{'a' if x else 'b c'} on {y}" + 'd'""").body
    source = format_statements(block)
    assert source.endswith('+ "d"') and ast.dump(ast.parse(source).body[0]) == ast.dump(block[0])


def test_undefined_names_include_those_that_no_run_reads():
    script = """import os.path, numpy as np
try:
    bindings = {name: values[name] for name in os.listdir(np.e)}
except OSError as error:
    print(error, lambda index: index + offset)
"""
    assert find_undefined_names(script) == {"values", "offset"}


def test_dead_code_removal_keeps_calls_and_comments():
    script = '''"""A title."""

from math import pi

values = {"t": pi}
first, second = items = [1, 2]
# The call is under test.
result = sorted([first, second])
assert first, "a precondition"
total = sum(result)
actual = total
assert actual == 4
'''
    expected_script = '''"""A title."""

first, second = [1, 2]
# The call is under test.
result = sorted([first, second])
actual = sum(result)
assert actual == 4
'''
    assert remove_dead_code(script, {}) == expected_script


def test_slice_keeps_call_that_mutates_a_variable_that_it_also_copies():
    source = "circuit = build()\ncircuit.rename(dict(zip(circuit.qubits, names)))\nrun(circuit)"
    assert format_statements(slice_block(ast.parse(source).body)).strip() == source
