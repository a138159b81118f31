"""Tests of the filters and the CSV output of `qcross findings`, and of the details in `qcross show`."""

import csv
import json
import re
from dataclasses import replace

import pytest
from report.samples import LOCATION, create_results, make_finding
from typer.testing import CliRunner

from qcross.cli import app
from qcross.errors import BadInput
from qcross.records.findings import Priority, SourceLocation
from qcross.report.terminal import print_finding
from qcross.store import FindingEntry, Mark, ReviewStatus

CIRQ = {"platform": "cirq", "project": "cirq"}


@pytest.fixture(name="directory")
def provide_directory(tmp_path):
    findings = [
        make_finding("aaaaaaa", priority=Priority.HIGH, locations=(LOCATION,)),
        make_finding("bbbbbbb", priority=Priority.LOW, **CIRQ),
        make_finding("ccccccc", priority=Priority.HIGH, **CIRQ),
        make_finding("01ae126", priority=Priority.HIGH, **CIRQ),
        make_finding("eeeeeee", unconfirmed_reason="It passed.", **CIRQ),
        make_finding("fffffff", unconfirmed_reason="It passed."),
    ]
    return create_results(tmp_path / "run", findings, {"ccccccc": Mark(ReviewStatus.CONFIRMED)})


@pytest.mark.parametrize(
    ("arguments", "expected_prefixes"),
    [
        ("--platform Cirq", "0bc"),
        ("--platform cirq,QISKIT --priority High", "0ac"),
        ("--priority low --priority medium", "b"),
        ("--new", "ab"),
        ("--new --platform cirq --priority high", ""),
        ("--suspects --platform cirq", "e"),
    ],
)
def test_filters_select_same_findings_in_each_format(cli_runner, directory, arguments, expected_prefixes):
    command = "findings", directory, *arguments.split()
    id_lists = (
        [line for line in cli_runner(*command).splitlines() if " wrong result " in line],
        [row["id"] for row in json.loads(cli_runner(*command, "--json"))],
        [row["id"] for row in csv.DictReader(cli_runner(*command, "--csv").splitlines())],
    )
    assert ["".join(sorted(text[0] for text in ids)) for ids in id_lists] == [expected_prefixes] * 3


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ("--platform circ", "Unknown platform 'circ'. Did you mean 'cirq'"),
        ("--priority 1", "Unknown priority '1'. Choose from: high, low, medium"),
        ("--priority ,", "names no priority"),
        ("--csv --json", "only one of --json and --csv"),
    ],
)
def test_findings_rejects_invalid_options(directory, arguments, expected_message):
    with pytest.raises(BadInput, match=expected_message):
        CliRunner().invoke(app, ["findings", str(directory), *arguments.split()], catch_exceptions=False)


def test_list_and_csv_have_priority_and_first_location(cli_runner, directory):
    command = "findings", directory, "--platform", "qiskit"
    line = cli_runner(*command).splitlines()[1]
    assert line.startswith("aaaaaaa  high") and line.endswith("[Optimize.run, optimize.py:10]")
    (row,) = csv.DictReader(cli_runner(*command, "--csv").splitlines())
    assert (row["priority"], row["file"], row["line"]) == ("high", LOCATION.file, "10")


def test_csv_neutralizes_formulas(cli_runner, tmp_path):
    titles = ["=1+1", "\t+1", "\n-1", " @A1", "\N{FULLWIDTH EQUALS SIGN}1", 'a;=1,"b"\x1b']
    findings = [make_finding(f"{index}", title=title) for index, title in enumerate(titles)]
    text = cli_runner("findings", create_results(tmp_path / "run", findings), "--csv")
    actual_titles = [row["title"] for row in csv.DictReader(text.splitlines())]
    assert actual_titles == [*(f"'{title.strip()}" for title in titles[:-1]), 'a;=1,"b"\\x1b']


def test_show_prints_priority_locations_and_diagnostics(cli_runner, tmp_path):
    finding = make_finding(
        priority=Priority.HIGH,
        priority_reason="It needs only cx.",
        locations=(LOCATION, SourceLocation("qiskit/_accelerate.so", "optimize", 0)),
        traceback="KeyError: 1",
        stderr="thread panicked",
        deprecation_warnings=("Optimize is deprecated",),
    )
    text = cli_runner("show", "aa", "--out", create_results(tmp_path / "run", [finding]))
    for expected in (
        "high: It needs only cx.",
        "1. Optimize.run  qiskit/passes/optimize.py:10\n      9  a = 1\n   > 10  if a < 2:\n",
        "2. optimize  qiskit/_accelerate.so (native code)",
        "Traceback\nKeyError: 1\n\nStderr\nthread panicked\n\nDeprecation warnings\nOptimize is deprecated\n",
    ):
        assert expected in text


def test_show_lists_shapes_and_related_findings(capsys, tmp_path):
    entry, shape, sibling = (
        FindingEntry(
            make_finding(letter * 7, title=f"Title {letter}"), 1, 0.0, Mark(), tmp_path / "findings/a.py"
        )
        for letter in "abc"
    )
    print_finding(replace(entry, shapes=(shape,)), [sibling])
    assert re.search(
        r"Same cause .*\nbbbbbbb  Title b\n\nRelated findings .*\nccccccc  Title c", capsys.readouterr().out
    )
