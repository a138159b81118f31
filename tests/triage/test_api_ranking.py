"""Retries of API findings, on a small SDK that this module defines and that runs in the test's process."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from report.samples import make_crash_finding, make_finding

from qcross.cases import plugins
from qcross.cases.case import EMPTY_INPUT
from qcross.records.findings import Priority
from qcross.runtime.api import runner
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.messages import CheckOutcome
from qcross.runtime.api.surface import CheckCall, Property, Surface, make_choice_rule
from qcross.triage.api_ranking import rank_api_finding


def Documented(size):
    """An example:

    gate = Documented(8)
    """


def Undocumented(size): ...


def check_gate(gate): ...


SURFACE = Surface(
    [Entry(f"sdk.{function.__name__}", "gate", function) for function in (Documented, Undocumented)],
    [
        Property(
            "matrix", "Promised.", ("gate",), lambda builder: CheckCall(check_gate, [builder.generate_call()])
        )
    ],
    [make_choice_rule("2", "[]", "4", name="size")],
)


@pytest.fixture(name="rank_failure")
def provide_failure_ranking(monkeypatch):
    monkeypatch.setitem(sys.modules, "ranked_surface", SimpleNamespace(SURFACE=SURFACE))

    def generate_script(entry_name, property_name, seed, choices):
        return runner.generate_script("ranked_surface", [], entry_name, property_name, seed, choices)

    def rank_failure(entry_name, size, statuses):
        """`statuses` has the outcome for each failing size, and `size` is that of the reduced script."""

        def execute_script(script):
            argument = script.check_call.rpartition("(")[2].rstrip(")")
            return CheckOutcome(statuses.get(argument, "pass"))

        def confirm_script(script, outcome):
            make = make_crash_finding if outcome.status == "crash" else make_finding
            return replace(
                make("aaaaaaa", component=entry_name), test_input=EMPTY_INPUT, script=script.check_call
            )

        executor = SimpleNamespace(
            platform=plugins.load_platforms()["qiskit"],
            process=SimpleNamespace(cpu_seconds=0.0),
            generate_script=generate_script,
            execute_script=execute_script,
        )
        scripts = (generate_script(f"sdk.{entry_name}", "matrix", str(seed), {}) for seed in range(50))
        script = next(script for script in scripts if f"({size})" in script.check_call)
        outcome = execute_script(script)
        finding = confirm_script(script, outcome)
        return rank_api_finding(finding, executor, script, lambda _, other: other == outcome, confirm_script)

    return rank_failure


def test_crash_on_docstring_example_has_high_priority(rank_failure):
    finding = rank_failure("Documented", "2", {"2": "crash", "8": "crash"})
    assert (finding.priority, finding.script) == (Priority.HIGH, "check_gate(sdk.Documented(8))")
    assert (
        finding.priority_reason
        == "Documented, which is specialized, crashes with its documentation's example."
    )


def test_crash_of_specialized_class_without_example_has_medium_priority(rank_failure):
    finding = rank_failure("Documented", "2", {"2": "crash"})
    assert (finding.priority, finding.script) == (Priority.MEDIUM, "check_gate(sdk.Documented(2))")


def test_edge_value_is_replaced_if_not_needed(rank_failure):
    finding = rank_failure("Undocumented", "[]", {"[]": "mismatch", "4": "mismatch"})
    assert (finding.priority, finding.script) == (Priority.HIGH, "check_gate(sdk.Undocumented(4))")


def test_needed_edge_value_lowers_priority(rank_failure):
    finding = rank_failure("Undocumented", "[]", {"[]": "crash"})
    assert finding.priority is Priority.LOW
    assert "crashes with an empty list" in finding.priority_reason


def test_wrong_result_beside_crash_is_reported(rank_failure):
    finding = rank_failure("Undocumented", "[]", {"[]": "crash", "4": "mismatch"})
    assert finding.priority is Priority.MEDIUM
    assert "with one argument changed, it silently gives a wrong result" in finding.priority_reason
