"""Tests of untrusted, copied and read-only results directories."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from report.samples import create_results, create_results_with_text, make_finding
from support import run_qcross, run_qcross_json

from qcross.records.batches import BatchResult
from qcross.records.metrics import Metric, Metrics
from qcross.store import Mark, ResultsStore, ReviewStatus, connection

CONTROL_TEXT = "a\x1b[2Jb\x00c\x9b"


def edit_records(directory, table, edit_record):
    with closing(sqlite3.connect(directory / "results.sqlite")) as database, database:
        for row_id, text in database.execute(f"SELECT rowid, json FROM {table}").fetchall():
            edit_record(record := json.loads(text))
            database.execute(f"UPDATE {table} SET json = ? WHERE rowid = ?", (json.dumps(record), row_id))


@pytest.fixture(name="results_directory")
def provide_results_directory(tmp_path):
    return create_results(
        tmp_path / "results", [make_finding(script="pass")], {"aaaaaaa": Mark(ReviewStatus.CONFIRMED)}
    )


@pytest.mark.parametrize(
    "change", [{"id": "../../target"}, {"platform": "../.."}, {"project": "x"}, {"trial": 1}]
)
def test_merge_rejects_invalid_record_before_writing(results_directory, tmp_path, change):
    edit_records(results_directory, "findings", lambda record: record.update(change))
    result = run_qcross("merge", results_directory, "--out", tmp_path / "merged")
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["results"]


def test_commands_do_not_follow_symlinks(results_directory, tmp_path):
    (private_directory := tmp_path / "private").mkdir()
    (private_directory / "secret.md").write_text("secret")
    (results_directory / "drafts").mkdir()
    (results_directory / "drafts" / "link.md").symlink_to(private_directory / "secret.md")
    (results_directory / "drafts" / "directory").symlink_to(private_directory)
    (results_directory / "drafts" / "kept.md").write_text("kept")
    assert (
        "link.md, which is a symbolic link"
        in run_qcross("merge", results_directory, "--out", tmp_path / "merged").stderr
    )
    assert [path.name for path in (tmp_path / "merged" / "drafts").iterdir()] == ["kept.md"]

    shutil.rmtree(results_directory / "drafts")
    (results_directory / "drafts").symlink_to(private_directory)
    (results_directory / "report.html").symlink_to(private_directory / "secret.md")
    assert run_qcross("issue", "aaaaaaa", "--out", results_directory).returncode == 2
    assert run_qcross("report", results_directory).returncode == 0
    assert {path.name: path.read_text() for path in private_directory.iterdir()} == {"secret.md": "secret"}


@pytest.mark.parametrize("command", [["replay", "--out"], ["publish"], ["bisect", "aaaaaaa", "--out"]])
def test_edited_script_requires_trust(results_directory, tmp_path, command):
    marker_path = tmp_path / "marker"
    edit_records(
        results_directory, "findings", lambda record: record.update(script=f"open({str(marker_path)!r}, 'w')")
    )
    result = run_qcross(*command, results_directory, cwd=tmp_path)
    assert (result.returncode, "--trust" in result.stderr, marker_path.exists()) == (2, True, False)
    if command[0] == "replay":
        assert run_qcross(*command, results_directory, "--trust").returncode == 0 and marker_path.exists()


@pytest.mark.parametrize("command", [["campaign", "--resume"], ["replay"]])
def test_stored_interpreter_requires_trust(results_directory, tmp_path, command):
    (interpreter := results_directory / "python").write_text(f"#!/bin/sh\ntouch {tmp_path}/marker\n")
    interpreter.chmod(0o755)
    edit_records(
        results_directory,
        "campaign",
        lambda record: record["settings"].update(interpreters={"qiskit": str(interpreter)}),
    )
    result = run_qcross(*command, "--out", results_directory)
    assert (result.returncode, str(interpreter) in result.stderr) == (2, True)
    assert not (tmp_path / "marker").exists()


def test_resume_rejects_invalid_stored_option(results_directory):
    options = {"qiskit/transpile": {"level": "print('code')"}}
    edit_records(
        results_directory, "campaign", lambda record: record["settings"]["preset"].update(options=options)
    )
    result = run_qcross("campaign", "--resume", "--out", results_directory)
    assert result.returncode == 2 and "The option level of transpile cannot be" in result.stderr


def test_replay_trusts_copy_of_local_results(results_directory, tmp_path):
    copy_directory = shutil.copytree(results_directory, tmp_path / "copy")
    assert run_qcross_json("replay", "--out", copy_directory)[0]["outcome"] == "fixed"


def test_commands_escape_control_characters(tmp_path):
    results_directory = create_results_with_text(tmp_path / "results", CONTROL_TEXT)
    edit_records(results_directory, "findings", lambda record: record.update(script="pass"))
    edit_records(
        results_directory, "campaign", lambda record: record.update(versions={CONTROL_TEXT: CONTROL_TEXT})
    )
    edit_records(
        results_directory,
        "campaign",
        lambda record: record["settings"]["preset"].update(platforms=["pyquil"]),
    )
    commands = [
        ["findings"],
        ["show", "a"],
        ["issue", "a"],
        ["replay", "--trust"],
        ["campaign", "--resume", "--cases=1"],
    ]
    for command in commands:
        result = run_qcross(*command, "--out", results_directory)
        output = result.stdout + result.stderr
        assert result.returncode == 0 and r"a\x1b[2Jb" in output, (command, output)
        assert not {"\x1b", "\x00", "\x9b"} & set(output), command


def test_store_falls_back_to_read_only_copy(results_directory, monkeypatch):
    """Simulate a read-only or network file system with the write-ahead log of a killed campaign."""
    connect = sqlite3.connect
    with ResultsStore.open(results_directory) as writer, writer.use_write_ahead_log():
        writer.set_marks({"aaaaaaa": Mark(ReviewStatus.BY_DESIGN)})
        monkeypatch.setattr(
            connection.sqlite3,
            "connect",
            lambda path, **options: connect(
                path / "absent" if path.parent == results_directory else path, **options
            ),
        )
        with ResultsStore.open(results_directory) as store:
            assert (store.get_entry("a").mark.status, store.is_writable) == (ReviewStatus.BY_DESIGN, False)
            with pytest.raises(sqlite3.OperationalError, match="readonly"):
                store.set_marks({"aaaaaaa": Mark()})
    with closing(connect(results_directory / "results.sqlite")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
    assert sorted(path.name for path in results_directory.iterdir()) == ["findings", "results.sqlite"]


def add_batch(directory, case_count, cpu_seconds):
    metrics = Metrics()
    metrics.increment(Metric.CASES, case_count)
    metrics.increment(Metric.CPU_SECONDS, cpu_seconds)
    with ResultsStore.open(directory) as store:
        store.record_batch(BatchResult(range(case_count), metrics=metrics), 1, 60.0)
    return directory


def test_merge_deduplicates_batches(results_directory, tmp_path):
    def count_cases(name, *sources):
        assert run_qcross("merge", *sources, "--out", tmp_path / name).returncode == 0
        with ResultsStore.open(tmp_path / name) as store:
            return store.get_metrics().get_value(Metric.CASES)

    other_directory = add_batch(create_results(tmp_path / "other", []), 100, 0.3)
    copy_directory = shutil.copytree(add_batch(results_directory, 1, 0.1), tmp_path / "copy")
    add_batch(results_directory, 10, 0.2)
    assert count_cases("first", copy_directory, results_directory, other_directory) == 111
    assert count_cases("second", results_directory, tmp_path / "first", other_directory) == 111
    result = run_qcross(
        "merge", add_batch(copy_directory, 5, 0.4), results_directory, "--out", tmp_path / "third"
    )
    assert result.returncode == 2 and "would count twice" in result.stderr


def test_fixed_finding_reopens_only_on_new_hit(results_directory, tmp_path):
    (baseline_path := tmp_path / "qcross-baseline.json").write_text('{"aaaaaaa": {"status": "confirmed"}}')
    assert run_qcross("replay", "--out", results_directory, cwd=tmp_path).returncode == 0
    assert json.loads(baseline_path.read_text())["aaaaaaa"]["status"] == "fixed"
    with ResultsStore.open(results_directory) as store:
        assert (store.get_entry("a").mark.status, store.get_entry("a").is_new) == (ReviewStatus.FIXED, False)
        store.record_batch(BatchResult(range(100, 101), hit_finding_ids=["aaaaaaa"]), 1, 61.0)
        assert store.get_entry("a").is_new
