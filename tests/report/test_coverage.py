import json
import sqlite3
from contextlib import closing

import pytest
from report.samples import ESCAPED_TEXTS, SPECIAL_TEXTS, create_coverage_results, create_results

from qcross.errors import BadInput
from qcross.store import ResultsStore


def test_json_partitions_api_and_sums_lines(cli_runner, tmp_path):
    coverage = json.loads(cli_runner("coverage", create_coverage_results(tmp_path / "results"), "--json"))
    assert coverage["cirq"]["api"] == {
        "exercised": [{"name": "cirq.Exercised", "kind": "gate", "check_count": 3}],
        "excluded": [{"name": "cirq.excluded", "kind": "pass", "exclusion_reason": "needs a server"}],
        "untested": [{"name": "cirq.Untested", "kind": "gate"}],
    }
    (lines,) = coverage["cirq"]["lines"]
    assert (lines["release"], lines["reached"], lines["executable"]) == ("cirq-core 1.8.0", 3, 9)
    assert lines["subpackages"] == {
        "cirq": {"reached": 0, "executable": 1},
        "cirq.ops": {"reached": 3, "executable": 8},
    }
    assert lines["files"]["cirq/ops/gates.py"] == {"reached": 1, "executable": 6}
    assert coverage["qiskit"] == {"api": {"exercised": [], "excluded": [], "untested": []}, "lines": []}


def test_terminal_lists_gaps_with_most_unreached_file_first(cli_runner, tmp_path):
    output = " ".join(cli_runner("coverage", create_coverage_results(tmp_path / "results")).split())
    assert "cirq: public API 1 of 3 (33%) exercised" in output
    assert "Excluded: needs a server cirq.excluded Untested cirq.Untested" in output
    assert "3 of 9 (33%) reached in cirq-core 1.8.0" in output
    assert "LEAST-REACHED FILE 1 6 16% cirq/ops/gates.py 0 1 0% cirq/version.py pennylane" in output
    assert "qiskit: public API No API cases ran" in output


def test_terminal_escapes_stored_text(cli_runner, tmp_path):
    directory = create_coverage_results(tmp_path / "results", reason=" ".join(SPECIAL_TEXTS.values()))
    output = cli_runner("coverage", directory)
    assert ESCAPED_TEXTS["markup"] in output and "\x1b" not in output


def test_merge_unites_lines_and_separates_releases(cli_runner, tmp_path):
    directories = [
        create_coverage_results(tmp_path / "first"),
        create_coverage_results(tmp_path / "second", reached_lines=0b1100),
        create_coverage_results(tmp_path / "upgraded", release="cirq-core 1.9.0"),
    ]
    cli_runner("merge", *directories, "--out", tmp_path / "merged")
    releases = json.loads(cli_runner("coverage", tmp_path / "merged", "--json"))["cirq"]["lines"]
    counts = [(release["release"], release["reached"], release["executable"]) for release in releases]
    assert counts == [("cirq-core 1.8.0", 5, 9), ("cirq-core 1.9.0", 3, 9)]


def test_corrupt_bitmap_is_bad_input(tmp_path):
    with closing(sqlite3.connect(create_results(tmp_path) / "results.sqlite")) as database, database:
        database.execute("INSERT INTO line_coverage VALUES ('cirq', '', 'cirq/a.py', 'text', 7)")
    with ResultsStore.open(tmp_path) as store, pytest.raises(BadInput, match="line_coverage is not a blob"):
        store.get_line_coverage()
