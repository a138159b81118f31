"""Retries of findings on the real SDKs. The published bugs that they use are present in the tested release."""

from dataclasses import replace
from pathlib import Path

import pytest
from report.samples import make_finding
from triage.helpers import execute_steps

from qcross.cases import plugins
from qcross.platforms import Transform
from qcross.platforms.usage import Usage
from qcross.program import Operation
from qcross.records.findings import Origin, Priority
from qcross.store.collection import FindingCollection
from qcross.triage import ranking
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.finding_builder import FindingBuilder
from qcross.triage.triager import Triager
from qcross.triage.variant_runner import VariantRunner

FINDINGS = FindingCollection(Path(__file__).parents[2] / "results" / "findings").findings


@pytest.fixture(autouse=True, name="unlimited_budget")
def provide_unlimited_budget(monkeypatch):
    monkeypatch.setattr(ranking, "EXPERIMENT_CPU_SECONDS", 1000)


def accept_variant(finding, execution, _runner):
    return replace(finding, test_input=execution.test_input)


def list_names(finding):
    return [getattr(node, "name", node.kind) for node in finding.test_input.program.operations]


def test_triage_replaces_empty_subcircuit_and_keeps_id(sdk_processes):
    stored = FINDINGS["85d9443"]
    runner = ranking.VariantRunner(sdk_processes, stored.failure_kind)
    with ScriptRunner() as script_runner:
        triager = Triager(sdk_processes, script_runner, use_catalog=False)
        origin = Origin(0, 0, (), stored.identifying_input)
        finding = triager.triage_failure(runner.run(stored.identifying_input), origin).finding
    assert not finding.unconfirmed_reason
    assert list_names(finding) == ["rx", "x"]
    assert "empty-body" in finding.minimal_input.program.features
    assert "CircuitOperation" not in finding.script + finding.title + finding.reproducer_title
    assert finding.priority is Priority.HIGH
    assert finding.priority_reason.endswith(
        "silently gives a wrong result on common gates with ordinary options."
    )


def rerank_finding(finding, processes, confirm_variant):
    runner = VariantRunner(processes, finding.failure_kind)
    return ranking.rank_finding(finding, runner.run(finding.test_input), runner, confirm_variant)


def rerank_minimal_input(finding_id, processes, confirm_variant=accept_variant):
    stored = FINDINGS[finding_id]
    stored = replace(stored, test_input=stored.identifying_input, minimal_input=None)
    return stored, rerank_finding(stored, processes, confirm_variant)


def test_reproducer_ignores_state_that_the_step_may_change(sdk_processes):
    with ScriptRunner() as script_runner:
        finding = FindingBuilder(sdk_processes, script_runner).retriage_finding(FINDINGS["6bf9444"])
    assert "measure_all" in finding.script
    assert finding.output.endswith("expected: {'1': 1.0}\nactual:   {'0': 1.0}")


def test_required_feature_is_kept_and_named(sdk_processes):
    stored, finding = rerank_minimal_input("5006d5c", sdk_processes)
    assert (finding.id, finding.minimal_input) == (stored.id, stored.test_input)
    assert list_names(finding) == ["x_pow"]
    assert finding.priority is Priority.MEDIUM
    assert "crashes with qudits" in finding.priority_reason


def test_inner_step_is_replaced_by_top_level_call(sdk_processes):
    _, finding = rerank_minimal_input("d2643d8", sdk_processes)
    assert finding.test_input.calls[-1].step_name == "final_density_matrix"
    assert finding.priority_reason.startswith("final_density_matrix, which is commonly used, crashes")


def test_unconfirmed_variant_leaves_reproducer_unchanged(sdk_processes):
    def reject_variant(finding, _execution, _runner):
        return replace(finding, script="", unconfirmed_reason="It passes.")

    stored, finding = rerank_minimal_input("5006d5c", sdk_processes, reject_variant)
    assert (finding.script, finding.test_input, finding.minimal_input) == (
        stored.script,
        stored.test_input,
        None,
    )
    assert not finding.unconfirmed_reason
    assert "an empty body" in finding.priority_reason


def test_error_during_retries_gives_estimate(sdk_processes):
    def raise_error(*_):
        raise RuntimeError

    stored, finding = rerank_minimal_input("5006d5c", sdk_processes, raise_error)
    assert finding.script == stored.script
    assert "without retries" in finding.priority_reason


def test_crash_that_conceals_wrong_result_is_reported(sdk_processes):
    _, finding = rerank_minimal_input("331a696", sdk_processes)
    assert "with one operation less, it silently gives a wrong result instead" in finding.priority_reason


@pytest.fixture(name="rank_planted_failure")
def provide_planted_ranking(sdk_processes, monkeypatch):
    """Rank a failure of a Cirq step that returns its input, although it is declared to apply `edit_operations`."""

    def rank_planted_failure(edit_operations, operations, usage):
        def get_expected_program(program, _options):
            return replace(program, operations=edit_operations(program.operations))

        step = Transform("planted", template="pass", get_expected_program=get_expected_program)
        platform = plugins.load_platforms()["cirq"]
        platform = replace(platform, steps=(*platform.steps, step), usage=usage)
        monkeypatch.setitem(plugins.load_platforms(), "cirq", platform)
        execution = execute_steps(sdk_processes, operations, "cirq/planted")
        finding = replace(FINDINGS["85d9443"], test_input=execution.test_input, minimal_input=None)
        return rerank_finding(finding, sdk_processes, accept_variant)

    return rank_planted_failure


def test_variant_that_shows_another_bug_is_rejected(rank_planted_failure):
    def drop_faulty_gates(operations):
        names = {node.name for node in operations}
        faulty_names = {"x", "h", "rz", "cx"} | ({"t"} if "csdg" in names else set())
        return tuple(node for node in operations if node.name not in faulty_names)

    operations = [Operation("t", (0,)), Operation("csdg", (0, 1))]
    finding = rank_planted_failure(drop_faulty_gates, operations, Usage())
    assert list_names(finding) == ["t", "csdg"]
    assert finding.priority is Priority.MEDIUM


def test_faulty_pass_is_reached_through_transpile(faulty_processes):
    execution = execute_steps(faulty_processes, [Operation("csdg", (0, 1))], "qiskit/InverseCancellation")
    fields = {"component": "InverseCancellation", "test_input": execution.test_input}
    finding = rerank_finding(make_finding(**fields), faulty_processes, accept_variant)
    assert finding.test_input.calls[-1].step.component == "transpile"
    assert finding.priority_reason.startswith(
        "transpile, which is commonly used, silently gives a wrong result in InverseCancellation with"
    )
