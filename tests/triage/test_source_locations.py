"""Tests of fault localization on real SDKs. They use published bugs and one injected fault."""

from dataclasses import replace
from pathlib import Path

import pytest
from report.samples import make_finding

from qcross.cases.case import EMPTY_INPUT
from qcross.errors import HarnessError
from qcross.store.collection import FindingCollection
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.source_locations import relocalize_finding

API_SCRIPT = """
import inspect, textwrap
import cirq

def inject_fault(function, old_text, new_text):
    source = textwrap.dedent(inspect.getsource(function)).replace(old_text, new_text)
    code = compile("\\n" * (function.__code__.co_firstlineno - 1) + source, function.__code__.co_filename, "exec")
    code = next(item for item in code.co_consts if getattr(item, "co_name", "") == function.__name__)
    function.__code__ = code.replace(co_qualname=function.__qualname__)

def check_decomposition(operation):
    inject_fault(cirq.ISwapPowGate._decompose_, "-self._exponent / 2", "self._exponent / 2")
    assert cirq.approx_eq(cirq.Circuit(cirq.decompose(operation)).unitary(), cirq.unitary(operation), atol=1e-8)

gate = cirq.ISwapPowGate(exponent=0.5)
check_decomposition(gate.on(*cirq.LineQubit.range(2)))
"""


@pytest.fixture(scope="module", name="script_runner")
def provide_script_runner():
    with ScriptRunner() as runner:
        yield runner


@pytest.fixture(scope="module", name="published_findings")
def provide_published_findings():
    return FindingCollection(Path(__file__).parents[2] / "results/findings").findings


def test_program_finding_is_located_in_python_source(published_findings, sdk_processes, script_runner):
    """A JSON round trip drops the index of a KeyCondition."""
    finding = relocalize_finding(published_findings["28d0deb"], sdk_processes, script_runner)
    location = finding.locations[0]
    assert (location.file, location.function) == ("cirq/value/condition.py", "KeyCondition._from_json_dict_")
    assert "return cls(" in location.source.split("\n")[location.line - location.source_start_line]
    assert (len(finding.locations), finding.traceback) == (5, "")


def test_api_finding_is_located_in_edited_function(sdk_processes, script_runner):
    fields = {"platform": "cirq", "script_platforms": ("cirq",), "component": "decompose"}
    finding = make_finding(script=API_SCRIPT, test_input=EMPTY_INPUT, **fields)
    locations = relocalize_finding(finding, sdk_processes, script_runner).locations
    assert locations[0].function == "ISwapPowGate._decompose_"
    assert locations[0].is_faulty_decomposition


def test_native_crash_is_located_at_entry_point(published_findings, sdk_processes, script_runner):
    finding = relocalize_finding(published_findings["f894c59"], sdk_processes, script_runner)
    location = finding.locations[0]
    assert (location.file, location.function, location.line) == (
        "pytket._tket.passes",
        "RemoveRedundancies",
        0,
    )
    assert finding.traceback.endswith(finding.message)


def test_tracing_error_does_not_lose_finding(published_findings, sdk_processes, script_runner, monkeypatch):
    def raise_error(*_):
        raise HarnessError("The fork server exited.")

    monkeypatch.setattr(script_runner, "trace", raise_error)
    finding = relocalize_finding(published_findings["28d0deb"], sdk_processes, script_runner)
    assert replace(finding, stderr="") == published_findings["28d0deb"]
