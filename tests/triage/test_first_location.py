"""The structural rules for the first location, and the names of native entry points."""

from dataclasses import replace

import pytest

from qcross.runtime.protocol import Frame, SdkError
from qcross.runtime.tracing.messages import FunctionKey, FunctionTrace, RunSource, TraceReply, TraceRequest
from qcross.runtime.tracing.native_calls import NativeNames
from qcross.triage.failure_trace import FailureTrace
from qcross.triage.first_location import select_first_function
from qcross.triage.suspiciousness import rank_functions

REQUEST = TraceRequest(["sdk", "engine"], "", RunSource("", ""), [])
BUILD = FunctionKey("sdk/gates.py", "Gate.__init__")
CONSTRUCTOR = FunctionKey("sdk/passes.py", "Pass.__init__")
RUN = FunctionKey("sdk/passes.py", "Pass.run")


def make_function(*lines):
    return FunctionTrace("module.py", lines=list(lines))


@pytest.mark.parametrize(("component", "expected"), [("Pass", RUN), ("", BUILD)])
def test_setup_function_is_first_only_if_build_failed(component, expected):
    reply = TraceReply({BUILD: FunctionTrace("module.py", setup_lines=[1]), RUN: make_function(1)})
    assert select_first_function(FailureTrace(REQUEST, reply, component), [BUILD, RUN]) == expected


@pytest.mark.parametrize(("lines", "expected"), [([1], RUN), ([1, 2], CONSTRUCTOR)])
def test_pass_constructor_is_first_only_with_distinct_line(lines, expected):
    passing_run = {CONSTRUCTOR: make_function(1), RUN: make_function(5)}
    reply = TraceReply(passing_run | {CONSTRUCTOR: make_function(*lines)}, [passing_run])
    assert select_first_function(FailureTrace(REQUEST, reply, "Pass"), [CONSTRUCTOR, RUN]) == expected


@pytest.mark.parametrize(("lines", "expected_name"), [([1], "execute"), ([1, 2], "assemble")])
def test_native_entry_point_is_first_unless_python_code_has_distinct_line(lines, expected_name):
    assemble = FunctionKey("engine/compiler.py", "assemble")
    passing_run = {
        assemble: make_function(1),
        FunctionKey("engine.native", "add_gate"): FunctionTrace(lines=[0], last_call_index=1),
        FunctionKey("engine.native", "execute"): FunctionTrace(lines=[0], last_call_index=2),
        FunctionKey("sdk.native", "copy"): FunctionTrace(lines=[0], last_call_index=3),
    }
    reply = TraceReply(passing_run | {assemble: make_function(*lines)}, [passing_run])
    trace = FailureTrace(REQUEST, reply, "Simulator", ("engine",))
    assert select_first_function(trace, list(passing_run)).name == expected_name


def test_cache_initializer_and_error_formatter_rank_last():
    initializer, formatter, helper = (
        FunctionKey("sdk/passes.py", name) for name in ("build", "format_gate", "select")
    )
    representation = FunctionKey("sdk/gates.py", "Gate.__repr__")
    failing_run = {
        RUN: replace(make_function(1), is_entry_point=True),
        initializer: replace(make_function(1), callers=[RUN], runs_once=True),
        representation: replace(make_function(1), callers=[RUN]),
        formatter: replace(make_function(1), callers=[representation]),
        helper: replace(make_function(1), callers=[RUN]),
    }
    error = SdkError("ValueError", "", (Frame("sdk.passes", RUN.name, RUN.file, 1),))
    trace = FailureTrace(REQUEST, TraceReply(failing_run, error=error), "Pass")
    assert trace.formatting_functions == {representation, formatter}
    assert [function.key for function in rank_functions(trace)[:2]] == [RUN, helper]


def test_native_component_in_setup_outranks_passes_that_check_calls():
    component, other_pass = FunctionKey("sdk.native", "Optimize"), FunctionKey("sdk.native", "Commute")
    passing_run = {component: FunctionTrace(setup_lines=[0])}
    reply = TraceReply(passing_run | {other_pass: FunctionTrace(lines=[0])}, [passing_run])
    trace = FailureTrace(replace(REQUEST, is_verified=False), reply, "Optimize")
    assert rank_functions(trace)[0].key == component


@pytest.mark.parametrize(("statement", "expected_name"), [("return a + b", "Pass.run"), ("a += b", "add")])
def test_caller_replaces_helper_that_fails_in_return_statement(tmp_path, statement, expected_name):
    (path := tmp_path / "helpers.py").write_text(f"def add(a, b):\n    {statement}\n")
    helper = FunctionKey("sdk/helpers.py", "add")
    frames = tuple(Frame("sdk", key.name, key.file, 2) for key in (RUN, helper))
    functions = {helper: FunctionTrace(str(path), lines=[2]), RUN: make_function(2)}
    trace = FailureTrace(REQUEST, TraceReply(functions, error=SdkError("TypeError", "", frames)), "")
    assert select_first_function(trace, [helper, RUN]).name == expected_name


def test_pyo3_function_is_named_by_its_extension_module():
    module = pytest.importorskip("qiskit.transpiler.passes.basis.basis_translator")
    key = NativeNames(["qiskit"]).find_key(module.base_run)
    assert key == FunctionKey("qiskit._accelerate.basis_translator", "base_run")


def test_pyo3_static_method_is_named_by_its_class():
    module = pytest.importorskip("quil.program")
    key = NativeNames(["quil"]).find_key(module.Program.parse, "X 0")
    assert key == FunctionKey("quil.program", "Program.parse")
    assert NativeNames(["quil"]).find_key(str.maketrans) is None
