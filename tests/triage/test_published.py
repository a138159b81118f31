"""Tests of the shortcuts that triage takes for published bugs."""

import re
from dataclasses import replace

import pytest
from report.samples import make_finding

from qcross.execution.executor import execute_input
from qcross.program import Operation
from qcross.records.catalog import load_published_finding
from qcross.records.findings import Origin, SourceLocation, Variant
from qcross.triage import triager
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.published import IdentifiedFailure, confirm_with_record

pytestmark = pytest.mark.xdist_group("published")

CRASH_ID, SITE_ID, WRONG_RESULT_ID, FIXED_ID = "01ae126", "12ba236", "f04207f", "d8fba25"


@pytest.fixture(scope="module", name="script_runner")
def provide_script_runner():
    with ScriptRunner() as script_runner:
        yield script_runner


@pytest.mark.parametrize(
    ("finding_id", "use_catalog"), [(CRASH_ID, True), (WRONG_RESULT_ID, True), (CRASH_ID, False)]
)
def test_published_bug_reuses_record_only_with_catalog(
    sdk_processes, script_runner, monkeypatch, finding_id, use_catalog
):
    record = load_published_finding("cirq", finding_id)
    program = record.test_input.program
    program = replace(program, operations=(*program.operations, *[Operation("x", (0,))] * 2))
    test_input, reduced_sizes = replace(record.test_input, program=program), []
    reduce_test_input = triager.reduce_test_input

    def record_reduction(test_input, *arguments):
        reduced_sizes.append(test_input.program.size)
        return reduce_test_input(test_input, *arguments)

    monkeypatch.setattr(triager, "reduce_test_input", record_reduction)
    origin = Origin(7, 8, (), test_input)
    result = triager.Triager(sdk_processes, script_runner, use_catalog=use_catalog).triage_failure(
        execute_input(test_input, sdk_processes), origin
    )
    finding = result.finding
    assert (program.size not in reduced_sizes, finding.total_runs == 1) == (use_catalog,) * 2
    assert (finding.versions, finding.origin) == (sdk_processes["cirq"].versions, origin)
    assert finding.failed_runs and bool(finding.traceback) == (finding_id == CRASH_ID)
    assert finding.priority_reason and result.trigger.finding == finding.id
    assert finding.id == finding_id or not use_catalog


@pytest.mark.parametrize(
    ("finding_id", "message", "is_collision"),
    [
        (CRASH_ID, "NameError: name 'tan' is not defined", False),
        (CRASH_ID, "NameError: cannot access free variable 'x'", True),
        (FIXED_ID, None, True),
    ],
)
def test_other_error_or_passing_script_is_id_collision(
    sdk_processes, script_runner, finding_id, message, is_collision
):
    record = load_published_finding("cirq", finding_id)
    own_finding = make_finding(finding_id, message=message or record.message)
    processes = {"cirq": sdk_processes["cirq"]}
    failure = IdentifiedFailure(finding_id, "cirq", own_finding.message, own_finding.origin, processes)
    finding = confirm_with_record(failure, script_runner, lambda: own_finding)
    assert finding.is_id_collision == is_collision
    assert finding.script == (own_finding if is_collision else record).script


def test_only_reused_record_without_locations_is_traced(sdk_processes, script_runner):
    locations = (SourceLocation("cirq/gate.py", "decompose", 1),)
    processes = {"cirq": sdk_processes["cirq"]}
    record = load_published_finding("cirq", CRASH_ID)
    for finding_id, is_reused in ((CRASH_ID, True), ("0000000", False)):
        failure = IdentifiedFailure(finding_id, "cirq", record.message, record.origin, processes)
        finding = confirm_with_record(
            failure, script_runner, make_finding, lambda finding: replace(finding, locations=locations)
        )
        assert bool(finding.locations) == is_reused


def test_crash_on_another_line_is_id_collision(sdk_processes, script_runner):
    record = load_published_finding("cirq", SITE_ID)
    own_finding = make_finding(SITE_ID, message=record.message)
    failure = IdentifiedFailure(
        SITE_ID, "cirq", record.message, record.origin, {"cirq": sdk_processes["cirq"]}
    )
    traceback = confirm_with_record(failure, script_runner, lambda: own_finding).traceback
    file, line = re.findall(r'File "(cirq/.*)", line (\d+)', traceback)[-1]
    for crash_line, is_collision in ((line, False), (1, True)):
        failure = replace(failure, variant=Variant(f"{SITE_ID}abc", SITE_ID, f"{file}:{crash_line}"))
        assert (
            confirm_with_record(failure, script_runner, lambda: own_finding).is_id_collision == is_collision
        )
