"""Tests of tracing, ranking and diagnostics on a small package, whose faults are known and which imports quickly."""

import os
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from qcross.runtime.tracing.messages import FunctionKey, RunSource, TraceRequest
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.failure_trace import FailureTrace
from qcross.triage.script_variants import generate_script_variants, split_api_script
from qcross.triage.suspiciousness import rank_functions

PACKAGE_SOURCE = """
import functools, os, signal, sys, warnings
import numpy as np

class PackageDeprecationWarning(UserWarning):
    pass

class Phase:
    def __init__(self, angle, shift=0):
        self.angle, self.shift = validate_angle(angle), shift

    def __repr__(self):
        return f"Phase({self.angle}, {self.shift})"

    def copy(self):
        return Phase(self.angle)

def list_factors(value):
    return [(np.diag([1, np.exp(1j * value.angle)]), [0])] if isinstance(value, Phase) else None

def validate_angle(angle):
    if angle < 0:
        raise ValueError("angle is negative")
    return angle

def wrap_angle(gate):
    return Phase(gate.angle % 3)

def halve_angle(gate):
    return [Phase(gate.angle / 2), Phase(gate.angle / 2)]

def decompose(gate):
    gate = wrap_angle(gate)
    return halve_angle(gate)

def subtract_offset(gate):
    angle = gate.angle
    if angle > 5:
        angle -= 10
    return Phase(angle)

def translate_error(gate):
    try:
        return subtract_offset(gate)
    except ValueError:
        raise TypeError("unsupported gate")

@functools.cache
def build_table():
    return {}

def look_up(gates):
    return build_table()

def run_forever():
    while True:
        pass

def crash_process():
    print("invalid index", file=sys.stderr, flush=True)
    os.kill(os.getpid(), signal.SIGSEGV)

def call_deprecated(stacklevel):
    warnings.warn(f"deprecated at level {stacklevel}", PackageDeprecationWarning, stacklevel=stacklevel)

def call_deprecated_internally():
    call_deprecated(1)
    call_deprecated(2)
    warnings.warn("precision was lost", RuntimeWarning)
"""
HEADER = "from small_sdk import *"


@pytest.fixture(scope="module", name="runner")
def provide_runner(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    (directory / "small_sdk").mkdir()
    (directory / "small_sdk/__init__.py").write_text(PACKAGE_SOURCE)
    with ScriptRunner() as runner:
        with patch.dict(os.environ, PYTHONPATH=str(directory)):
            runner.run("pass", sys.executable)  # Starts the fork server, which inherits the variable.
        yield runner


def trace_call(runner, call, failing_gate="None", passing_gates=(), pass_names=()):
    failing_run, *passing_runs = (
        RunSource(f"{HEADER}\ngate = {gate}", call) for gate in (failing_gate, *passing_gates)
    )
    request = TraceRequest(
        ["small_sdk"], "small_sdk", failing_run, passing_runs, pass_names=frozenset(pass_names)
    )
    return FailureTrace(request, runner.trace(request, sys.executable, lambda: None), "")


def get_source_line(function):
    return PACKAGE_SOURCE.split("\n")[function.line - 1].strip()


@pytest.mark.parametrize(("gate", "expected_names"), [("Phase(4)", ["wrap_angle"]), ("Phase(1)", [])])
def test_only_innermost_pass_that_changes_unitary_is_faulty(runner, gate, expected_names):
    trace = trace_call(runner, "decompose(gate)", gate, pass_names=["decompose", "wrap_angle", "halve_angle"])
    assert [key.name for key in trace.faulty_passes] == expected_names


def test_innermost_call_with_wrong_output_ranks_first(runner):
    """Every run executes the same lines, so only the values identify the function."""
    trace = trace_call(runner, "decompose(gate)", "Phase(4)", ["Phase(1)", "Phase(2)"])
    function = rank_functions(trace)[0]
    assert function.key == FunctionKey("small_sdk/__init__.py", "wrap_angle")
    assert get_source_line(function) == "return Phase(gate.angle % 3)"


@pytest.mark.parametrize(("passing_gate", "loses_information"), [("Phase(1)", True), ("Phase(2)", False)])
def test_copy_that_drops_attribute_loses_information(runner, passing_gate, loses_information):
    trace = trace_call(runner, "gate.copy()", "Phase(1, shift=1)", [passing_gate])
    function = trace.reply.failing_run[FunctionKey("small_sdk/__init__.py", "Phase.copy")]
    assert function.loses_information == loses_information


def test_caller_with_distinct_branch_outranks_validator(runner):
    trace = trace_call(runner, "subtract_offset(gate)", "Phase(6)", ["Phase(1)", "Phase(2)"])
    assert trace.reply.error.frames[-1].function == "validate_angle"
    assert rank_functions(trace)[0].key.name == "subtract_offset"


def test_stack_continues_into_replaced_exception(runner):
    trace = trace_call(runner, "translate_error(gate)", "Phase(6)", ["Phase(1)"])
    assert [key.name for key in trace.stack_lines][:3] == [
        "validate_angle",
        "Phase.__init__",
        "subtract_offset",
    ]


def test_trace_has_cache_initializers_and_argument_types(runner):
    trace = trace_call(runner, "look_up([gate])", "Phase(1)")
    functions = {key.name: function for key, function in trace.functions.items()}
    assert [name for name, function in functions.items() if function.runs_once] == ["build_table"]
    assert functions["look_up"].argument_types == {"Phase"}


@pytest.mark.parametrize("name", ["run_forever", "crash_process"])
def test_hang_and_fatal_signal_are_located(runner, name):
    function = rank_functions(trace_call(runner, f"{name}()"))[0]
    assert function.key.name == name
    assert Path(function.path).is_file()


def test_unverified_variant_cannot_write_files(runner, tmp_path):
    variant = RunSource("", f"open({str(tmp_path / 'output')!r}, 'w')")
    request = TraceRequest(["small_sdk"], "", RunSource("", "pass"), [variant], is_verified=False)
    assert runner.trace(request, sys.executable, lambda: None).passing_runs == []
    assert list(tmp_path.iterdir()) == []


def test_traceback_has_relative_paths_and_no_harness_frames(runner):
    traceback = runner.run(f"{HEADER}\nPhase(-1)", sys.executable).traceback
    assert traceback.startswith('Traceback (most recent call last):\n  File "<script>", line 2')
    assert 'File "small_sdk/__init__.py"' in traceback
    assert traceback.endswith("ValueError: angle is negative")


def test_fatal_signal_separates_stack_from_stderr(runner):
    run = runner.run(f"{HEADER}\ncall_deprecated(2)\ncrash_process()", sys.executable)
    assert (run.exit_reason, run.stderr) == ("SIGSEGV", "invalid index")
    assert run.deprecation_warnings == ("PackageDeprecationWarning: deprecated at level 2",)
    assert "in crash_process" in run.traceback
    assert run.traceback.endswith('File "<script>", line 3 in <module>')


def test_only_deprecations_of_direct_calls_are_recorded(runner):
    run = runner.run(f"{HEADER}\ncall_deprecated(1)", sys.executable)
    assert run.deprecation_warnings == ("PackageDeprecationWarning: deprecated at level 1",)
    run = runner.run(f"{HEADER}\ncall_deprecated_internally()", sys.executable)
    assert run.deprecation_warnings == ()
    assert run.stderr.startswith("small_sdk/__init__.py:")
    assert "RuntimeWarning: precision was lost" in run.stderr


def test_script_variants_edit_arguments_but_not_the_check():
    script = "def check(gate, flag):\n    assert 5\ngate = invert(Gate('é', 2, shift=0.5))\ncheck(gate, True)"
    variants = generate_script_variants(split_api_script(script))
    assert all("assert 5" in variant.setup for variant in variants)
    assert {variant.setup.rpartition("\n")[2] for variant in variants} >= {
        "gate = (Gate('é', 2, shift=0.5))",
        "gate = invert((Gate('é', 2)))",
        "gate = invert(Gate('é', (3), shift=0.5))",
        "gate = invert(Gate('é', 2, shift=(0.0)))",
    }
    assert any("check(gate, (False))" in variant.call for variant in variants)
