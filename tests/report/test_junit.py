from xml.etree import ElementTree

import pytest
from report.samples import (
    ESCAPED_TEXTS,
    ISSUE_URL,
    SPECIAL_TEXTS,
    create_results,
    create_results_with_text,
    create_sample_results,
    make_finding,
)


def generate_junit(cli_runner, directory):
    cli_runner("report", directory)
    return ElementTree.parse(directory / "junit.xml").getroot()


def test_junit_lists_findings_errors_and_passing_relations(cli_runner, tmp_path):
    root = generate_junit(cli_runner, create_sample_results(tmp_path / "run"))
    cases = [
        (case.get("classname"), case.get("name").split()[0], *(child.tag for child in case))
        for case in root.iter("testcase")
    ]
    assert cases == [
        ("findings.qiskit", "aaaaaaa", "failure"),
        ("findings.cirq", "bbbbbbb", "skipped"),
        ("findings.qiskit", "ccccccc", "failure"),
        ("findings.qiskit", "ddddddd", "failure"),
        ("relations.cirq", "backend"),
        ("harness.qcross", "ValueError:", "error"),
    ]
    assert [root.get(attribute) for attribute in ("tests", "failures", "skipped", "errors")] == [
        "6",
        "3",
        "1",
        "1",
    ]
    assert root.find(".//skipped").get("message") == f"known upstream {ISSUE_URL}"
    assert make_finding().script in root.find(".//failure").text


def test_junit_has_no_test_cases_for_empty_campaign(cli_runner, tmp_path):
    assert generate_junit(cli_runner, create_results(tmp_path / "run")).get("tests") == "0"


@pytest.mark.parametrize("name", SPECIAL_TEXTS)
def test_junit_escapes_sdk_text(cli_runner, tmp_path, name):
    root = generate_junit(cli_runner, create_results_with_text(tmp_path / "run", SPECIAL_TEXTS[name]))
    assert ESCAPED_TEXTS[name] in root.find(".//failure").text
    assert root.find(".//error").get("message") == " ".join(ESCAPED_TEXTS[name].split())
