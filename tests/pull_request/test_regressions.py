"""Tests of the decision between a regression and an old bug, and of its reports, on a stub package."""

import json
import shlex
import sys
from dataclasses import replace
from random import Random

import pytest

from qcross.campaign.pull_request.confirmation import RegressionConfirmer
from qcross.campaign.pull_request.reruns import CONFIRMATION_TEST, reseed_script
from qcross.cases.case import EMPTY_INPUT
from qcross.cases.preset import load_preset
from qcross.oracles.verdicts import FailureKind
from qcross.records.batches import BatchResult, CampaignSettings
from qcross.records.changes import (
    OLD_FAILURE_REASON,
    ChangedFunction,
    ChangedStatement,
    PullRequest,
    SourceChanges,
)
from qcross.records.findings import Finding, Origin, SourceLocation
from qcross.records.metrics import Metric
from qcross.records.results import Mark, ReviewStatus
from qcross.report import write_reports
from qcross.store import Campaign, ResultsStore
from qcross.store.summary import summarize_campaign, summarize_entry
from qcross.triage.confirmation import ScriptRunner

FINDING = Finding(
    id="aaaaaaa",
    title="merge gives a wrong result",
    failure_kind=FailureKind.WRONG_RESULT,
    missing_feature=False,
    platform="cirq",
    project="cirq",
    component="merge",
    message="[0](1) differs",
    test_input=EMPTY_INPUT,
    script="assert False",
    script_platforms=("cirq",),
    output="",
    evidence=None,
    failed_runs=2,
    total_runs=2,
    versions={},
    origin=Origin(0, 0, (), EMPTY_INPUT),
    exit_reason="AssertionError",
)
SHARED_SOURCE = "def unchanged(): return False\n"
MODULE_SOURCES = {
    "base": "def edited(): return True\ndef fixed(): return False\ndef shifted(seed): return seed % 5 != 2\n"
    "def needs_package(): import absent_package\n",
    "head": "def edited(): return False\ndef fixed(): return True\ndef shifted(seed): return seed % 5 != 0\n"
    "def needs_package(): return False\ndef added(): return False\n",
}


@pytest.mark.parametrize("failure_rate", [0.02, 0.1, 0.25, 0.5, 0.9])
def test_failure_that_is_flaky_on_both_sides_is_not_exclusive(failure_rate):
    rng = Random(0)

    def fails(_):
        return rng.random() < failure_rate

    assert "exclusive" not in {CONFIRMATION_TEST.compare(fails, fails) for _ in range(2000)}


def test_failure_that_is_flaky_on_one_side_is_exclusive():
    rng = Random(0)
    assert CONFIRMATION_TEST.compare(lambda _: rng.random() < 0.3, lambda _: False) == "exclusive"


def test_reseeding_changes_only_seeds():
    script = "f(seed_transpiler=3, shots=3, rng=default_rng(1), seed=0.5)"
    assert reseed_script(script, 2) == "f(seed_transpiler=5, shots=3, rng=default_rng(3), seed=0.5)"


@pytest.fixture(scope="module", name="confirmer_and_head")
def provide_confirmer_and_head(tmp_path_factory):
    interpreters = {}
    for side, source in MODULE_SOURCES.items():
        directory = tmp_path_factory.mktemp(side)
        (directory / "stub.py").write_text(SHARED_SOURCE + source)
        command = shlex.join(["env", f"PYTHONPATH={directory}", sys.executable])
        (directory / "python").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (directory / "python").chmod(0o755)
        interpreters[side] = {"cirq": str(directory / "python")}
    with ScriptRunner() as runner:
        yield RegressionConfirmer(runner, interpreters["base"], lambda: None), interpreters["head"]


@pytest.mark.parametrize(
    ("call", "is_regression"),
    [
        ("edited()", True),
        ("added()", True),
        ("unchanged()", False),
        ("shifted(seed=0)", False),
        ("needs_package()", False),
    ],
)
def test_only_a_failure_that_the_base_lacks_is_a_regression(confirmer_and_head, call, is_regression):
    confirmer, head = confirmer_and_head
    finding = replace(FINDING, script=f"import stub\nassert stub.{call}", interpreters=head)
    finding = confirmer.confirm_regression(finding)
    assert finding.is_regression is is_regression
    assert finding.unconfirmed_reason == ("" if is_regression else OLD_FAILURE_REASON)


@pytest.mark.parametrize(("name", "is_fixed"), [("fixed", True), ("unchanged", False), ("edited", False)])
def test_bug_is_fixed_if_only_the_base_has_it(confirmer_and_head, name, is_fixed):
    confirmer, head = confirmer_and_head
    assert confirmer.is_fixed(replace(FINDING, script=f"import stub\nassert stub.{name}()"), head) is is_fixed


@pytest.fixture(name="store")
def provide_store(tmp_path):
    statements = ChangedStatement(5, "x = 1", (5, 5)), ChangedStatement(9, "y = a | b  # `@all`", (9, 9))
    changes = SourceChanges(
        functions=(ChangedFunction("cirq/a.py", "merge", (4, 4), statements),),
        new_names=("Unused",),
        other_files=("cirq/core.so",),
        repository_prefixes={"cirq": "cirq-core/"},
    )
    pull_request = PullRequest({"cirq": sys.executable}, {"cirq": changes})
    settings = CampaignSettings(load_preset("smoke"), 0, pull_request=pull_request)
    findings = [
        replace(FINDING, is_regression=True, locations=(SourceLocation("cirq/a.py", "merge", 5),)),
        replace(FINDING, id="bbbbbbb", is_regression=False, unconfirmed_reason=OLD_FAILURE_REASON),
    ]
    result = BatchResult(range(1), findings=findings)
    result.metrics.increment(Metric.SITE_CASES, 3, key="cirq/a.py:5")
    with ResultsStore.create(tmp_path, Campaign(settings, "smoke", "2027-01-02T19:00:00+00:00")) as store:
        store.record_batch(result, 1, 1.0)
        yield store


def test_reports_locate_regressions_and_name_what_was_not_tested(store):
    write_reports(store)
    summary = (store.directory / "summary.md").read_text()
    assert summary.startswith("## QCross: 1 regression\n")
    assert "reached 1 of 2 changed statements" in summary
    assert "bbbbbbb" not in summary
    untested_text = summary.partition("### Not tested")[2].partition("###")[0]
    assert all(text in untested_text for text in ("`` cirq-core/cirq/a.py:9", "`Unused`", "`cirq/core.so`"))
    (run,) = json.loads((store.directory / "results.sarif").read_text())["runs"]
    positions = {result["level"]: result["locations"][0]["physicalLocation"] for result in run["results"]}
    assert positions == {
        level: {"artifactLocation": {"uri": "cirq-core/cirq/a.py"}, "region": {"startLine": line}}
        for level, line in (("error", 5), ("note", 9))
    }
    assert r"\[0\](1)" in run["results"][0]["message"]["text"]
    assert [summarize_entry(entry)["regression"] for entry in store.list_entries()] == [True]


@pytest.mark.parametrize(("status", "new_count"), [(ReviewStatus.CONFIRMED, 1), (ReviewStatus.BY_DESIGN, 0)])
def test_baseline_accepts_a_regression_only_as_by_design(store, status, new_count):
    store.set_marks({FINDING.id: Mark(status)}, from_baseline=True)
    assert summarize_campaign(store)["new_findings"] == new_count
