"""Tests of how the commands present the catalog, and of their access to the published directory."""

import io
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from report.samples import create_results, make_finding
from rich.console import Console

from qcross.cases import plugins
from qcross.cli.progress import print_summary
from qcross.errors import BadInput
from qcross.platforms.known_bugs import load_catalog
from qcross.records.catalog import load_catalog_entries, load_published_finding
from qcross.store import ResultsStore
from qcross.store.baseline import load_upstream_marks
from qcross.store.collection import FindingCollection
from qcross.store.summary import summarize_campaign
from qcross.store.trust import get_script_executable

PUBLISHED_DIRECTORY = Path(__file__).parents[2] / "results" / "findings"
UNREPORTED_ID, REPORTED_ID = "01ae126", "91b9bb9"
"""Cirq 1.8 fixes the second."""
REVIEW = json.loads((PUBLISHED_DIRECTORY / "cirq/review.json").read_text("utf-8"))[UNREPORTED_ID]


def create_cirq_results(directory, finding_ids, version="1.7.0", **changes):
    fields = {"platform": "cirq", "project": "cirq", "versions": {"cirq-core": version}, **changes}
    findings = [make_finding(finding_id, **fields) for finding_id in finding_ids]
    with ResultsStore.open(create_results(directory, findings)) as store:
        store.set_marks(load_upstream_marks(), from_baseline=True)
    return directory


def test_catalog_has_every_published_finding():
    for entry in FindingCollection(PUBLISHED_DIRECTORY).list_entries():
        finding = entry.finding
        catalog_entry = load_catalog_entries(plugins.load_platforms()[finding.platform])[finding.id]
        assert (catalog_entry.title, catalog_entry.note) == (finding.title, "\n".join(entry.mark.notes))
        assert (
            catalog_entry.note
            and load_published_finding(finding.platform, finding.id).script == finding.script
        )


@pytest.mark.parametrize(
    "review_path", sorted(PUBLISHED_DIRECTORY.glob("*/review.json")), ids=lambda path: path.parent.name
)
def test_reviewed_text_has_one_source(review_path):
    reviews = json.loads(review_path.read_text("utf-8"))
    for bug in load_catalog(plugins.load_platforms()[review_path.parent.name]).bugs:
        has_text = bug.title not in ("", bug.key) or bool(bug.note)
        assert not (has_text and bug.id in reviews), bug.id


def test_catalogued_finding_has_reviewed_text_and_still_fails_on_new(cli_runner, tmp_path):
    directory = create_cirq_results(tmp_path / "run", [UNREPORTED_ID, REPORTED_ID, "aaaaaaa"])
    text = cli_runner("show", UNREPORTED_ID, "--out", directory)
    assert REVIEW["title"] in text and text.count(REVIEW["notes"][0]) == 1
    assert REVIEW["title"] in (draft_text := cli_runner("issue", UNREPORTED_ID, "--out", directory))
    assert "before a fixed list of names" in draft_text
    assert "3 findings, 1 new, 2 catalogued," in cli_runner("findings", directory)
    with ResultsStore.open(directory) as store:
        summary, output = summarize_campaign(store), io.StringIO()
        print_summary(store, summary, Console(file=output))
    assert [summary[f"{name}_findings"] for name in ("new", "novel", "catalogued")] == [2, 1, 2]
    assert (
        output.getvalue().startswith("\nNew findings\n  aaaaaaa") and UNREPORTED_ID not in output.getvalue()
    )


def test_no_catalog_results_show_nothing_of_catalog(cli_runner, tmp_path):
    directory = create_cirq_results(tmp_path / "run", [UNREPORTED_ID])
    with ResultsStore.open(directory) as store:
        store.update_campaign(settings=replace(store.get_campaign().settings, use_catalog=False))
    (row,) = json.loads(cli_runner("findings", directory, "--new", "--json"))
    assert (row["title"], row["catalogued"], row["cause"]) == (make_finding().title, False, "")


@pytest.mark.parametrize(
    ("version", "is_regression"),
    [("1.7.1", False), ("1.8.0", True), ("1.10.0.dev1+local", True), ("main", False)],
)
def test_reported_bug_on_fixed_release_is_regression(tmp_path, version, is_regression):
    with ResultsStore.open(create_cirq_results(tmp_path, [REPORTED_ID], version)) as store:
        entry = store.get_entry(REPORTED_ID)
    assert (entry.has_regressed, entry.is_new, entry.is_novel) == (is_regression,) * 3


def test_id_collision_gets_neither_text_nor_report(tmp_path):
    with ResultsStore.open(create_cirq_results(tmp_path, [REPORTED_ID], is_id_collision=True)) as store:
        entry = store.get_entry(REPORTED_ID)
    assert entry.is_novel and entry.finding.title == make_finding().title
    assert not (entry.mark.reference or entry.mark.notes)


def test_commands_open_published_directory_without_modifying_it(cli_runner, tmp_path, monkeypatch):
    directory = tmp_path / "published"
    shutil.copytree(PUBLISHED_DIRECTORY / "cirq", directory / "cirq")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    modification_times = {path: path.stat().st_mtime_ns for path in directory.rglob("*")}
    rows = json.loads(cli_runner("findings", directory, "--json"))
    assert {Path(row["reproducer"]) for row in rows} == set(directory.glob("cirq/*.py"))
    assert REVIEW["notes"][0] in cli_runner("show", UNREPORTED_ID.upper(), "--out", directory)
    assert "gh issue create" in cli_runner("issue", UNREPORTED_ID, "--out", directory)
    # The installed Cirq has the fix.
    assert f"{REPORTED_ID}  fixed" in cli_runner("replay", REPORTED_ID, "--out", directory)
    with pytest.raises(BadInput, match="holds published findings, not a campaign"):
        cli_runner("mark", UNREPORTED_ID, "fixed", "--out", directory)
    assert {path: path.stat().st_mtime_ns for path in directory.rglob("*")} == modification_times


def test_edited_published_script_is_untrusted():
    finding = load_published_finding("cirq", UNREPORTED_ID)
    assert get_script_executable(finding).is_trusted
    assert not get_script_executable(replace(finding, script=finding.script + "pass\n")).is_trusted
