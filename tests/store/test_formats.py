"""Compatibility tests for every released storage format."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pydantic import TypeAdapter
from support import run_qcross, run_qcross_json

from qcross.cases.policy import Trigger
from qcross.records.findings import Finding
from qcross.records.metrics import Metric
from qcross.store import Campaign, Mark, ResultsStore, ReviewStatus
from qcross.store.schema import CREATE_TABLES, FORMAT_VERSION
from qcross.store.summary import summarize_campaign

RELEASED_RESULTS = Path(__file__).parents[3] / "shared" / "released" / "format-1"


def read_sql_dump(version):
    return Path(__file__).with_name(f"format_{version}.sql").read_text()


@pytest.fixture(name="results_directory")
def provide_results_directory(tmp_path):
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        database.executescript(read_sql_dump(1))
    return tmp_path


def test_schema_matches_current_format_dump():
    def list_tables(script):
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(script)
            return set(database.execute("SELECT name, sql FROM sqlite_schema"))

    assert list_tables(CREATE_TABLES) == list_tables(read_sql_dump(FORMAT_VERSION))


def test_store_reads_all_format_1_records(results_directory):
    with ResultsStore.open(results_directory) as store:
        summary, entry = summarize_campaign(store), store.get_entry("60f546b")
        assert (len(store.list_triggers()), store.has_passed_replay("99658e8")) == (10, True)
        assert store.get_entry("1b6e3d7").mark == Mark(ReviewStatus.BY_DESIGN)
    assert (summary["cases"], summary["findings"], summary["case_digest"]) == (353, 10, "03ed217f")
    assert summary["executions"] == {"cirq": 124, "pyquil": 41, "qiskit": 186}
    assert (entry.mark.status, entry.mark.notes) == (ReviewStatus.CONFIRMED, ("Seen on main too.",))
    assert "earlier-record" in entry.finding.test_input.program.features
    assert "KeyCondition" in run_qcross("show", "60f546b", "--out", results_directory).stdout
    assert run_qcross("report", results_directory).returncode == 0


def test_reading_commands_do_not_migrate_format_1(results_directory, tmp_path_factory):
    original_bytes = (results_directory / "results.sqlite").read_bytes()
    assert "No lines were recorded" in run_qcross("coverage", results_directory).stdout
    merged_directory = tmp_path_factory.mktemp("merged")
    assert run_qcross("merge", results_directory, "--out", merged_directory).returncode == 0
    assert (results_directory / "results.sqlite").read_bytes() == original_bytes
    with ResultsStore.open(merged_directory) as store:
        assert (store.get_format_version(), summarize_campaign(store)["findings"]) == (FORMAT_VERSION, 10)


def test_migration_preserves_every_row(results_directory):
    def dump_statements():
        with closing(sqlite3.connect(results_directory / "results.sqlite")) as database:
            return set(database.iterdump())

    original_statements = dump_statements()
    for _ in range(2):
        with ResultsStore.open(results_directory) as store:
            store.migrate()
            assert (store.get_format_version(), store.get_line_coverage()) == (FORMAT_VERSION, {})
    assert original_statements < dump_statements()


def test_store_reads_format_2_line_coverage(tmp_path):
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        database.executescript(read_sql_dump(2))
    with ResultsStore.open(tmp_path) as store:
        assert summarize_campaign(store)["case_digest"] == "17c9ad67"
        coverage = store.get_line_coverage()["cirq", "cirq-core 1.8.0", "cirq/ops/swap_gates.py"]
    assert (coverage.reached_lines.bit_count(), coverage.executable_lines.bit_count()) == (56, 128)


def test_campaign_resumes_from_format_1(results_directory):
    arguments = "--resume", "--cases", 356, "--workers", 1, "--out", results_directory
    assert run_qcross_json("campaign", *arguments)["cases"] == 356
    lines = [summary["lines"] for summary in run_qcross_json("coverage", results_directory).values()]
    assert len(lines) == 3 and all(0 < release["reached"] < release["executable"] for (release,) in lines)


def test_stored_keys_and_enum_values_are_unchanged():
    schema = TypeAdapter(tuple[Campaign, Mark, Finding, Trigger, Metric]).json_schema(mode="serialization")
    names_by_type = (
        definition.get("properties", definition.get("enum")) for definition in schema["$defs"].values()
    )
    actual_keys = sorted(", ".join(sorted(names)) for names in names_by_type if names)
    assert actual_keys == Path(__file__).with_name("stored_keys.txt").read_text().splitlines()


def test_store_writes_format_1_keys(results_directory):
    def read_keys():
        with closing(sqlite3.connect(results_directory / "results.sqlite")) as database:
            rows = database.execute("SELECT json FROM campaign UNION ALL SELECT json FROM findings")
            return [set(json.loads(text)) for (text,) in rows]

    original_keys = read_keys()
    with ResultsStore.open(results_directory) as store:
        store.update_campaign()
        for entry in store.list_entries():
            store.update_finding(entry.finding)
    assert all(
        old_values <= new_values for old_values, new_values in zip(original_keys, read_keys(), strict=True)
    )


@pytest.mark.skipif(not RELEASED_RESULTS.exists(), reason="../shared/released/format-1 is absent.")
def test_released_results_support_list_show_resume_and_merge(tmp_path):
    def read_findings(directory):
        findings = run_qcross_json("findings", directory)
        return {
            finding["id"]: (finding["status"], finding["reference"], finding["title"]) for finding in findings
        }

    directory = shutil.copytree(RELEASED_RESULTS, tmp_path / "copy", copy_function=shutil.copyfile)
    for path in (directory, *directory.iterdir()):
        path.chmod(0o700)
    old_values = read_findings(directory)
    statuses = [old_values[finding_id][0] for finding_id in ("28d0deb", "49d6af7", "db804ec")]
    assert (len(old_values), statuses) == (141, ["confirmed", "by-design", "duplicate-of"])
    assert len(run_qcross_json("findings", directory, "--suspects")) == 1
    for command in ("show", "issue"):
        assert run_qcross(command, "28d0deb", "--out", directory).returncode == 0
    summary = run_qcross_json("campaign", "--resume", "--cases", 4336, "--workers", 1, "--out", directory)
    assert summary["cases"] == 4336
    assert run_qcross("merge", directory, "--out", tmp_path / "merged").returncode == 0
    assert old_values.items() <= read_findings(tmp_path / "merged").items()
    assert (tmp_path / "merged" / "drafts" / "28d0deb.md").exists()
