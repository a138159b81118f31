import re
import shlex

import pytest
from report.samples import (
    ESCAPED_TEXTS,
    SPECIAL_TEXTS,
    create_results,
    create_results_with_text,
    create_sample_results,
    make_finding,
)

from qcross.store import ResultsStore


def strip_ansi_codes(text):
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def test_findings_prints_unstyled_ranked_rows_to_pipe(cli_runner, tmp_path):
    lines = cli_runner("findings", create_sample_results(tmp_path / "run")).splitlines()
    assert [" | ".join(re.split(r"  +", line)) for line in lines[1:6]] == [
        "aaaaaaa | medium | wrong result | qiskit | 1 | 2 | new | Optimize gives a wrong result (h, cx)",
        "bbbbbbb | medium | crash | cirq | 1 | 2 | known upstream | Route raises KeyError",
        "ccccccc | medium | global phase only | qiskit | 12 | 2 | new | Merge changes only the global phase",
        "ddddddd | medium | missing feature | qiskit | 1 | 2 | new | Load lacks a feature",
        "",
    ]
    assert "4 findings, 3 new, after 100 cases and 0:01:00." in lines
    assert "Not counted as findings: 1 suspect, 3 untriaged failures, 1 harness error." in lines


@pytest.mark.parametrize("columns", [80, 120])
def test_findings_wraps_titles_to_terminal_width(cli_runner, tmp_path, columns):
    words = [f"word{index}" for index in range(40)]
    create_results(tmp_path / "results/run", [make_finding(title=" ".join(words))])
    text = strip_ansi_codes(cli_runner("findings", columns=columns))
    assert max(map(len, text.splitlines())) <= columns
    assert re.findall(r"word\d+", text) == words


def test_findings_lists_suspects_with_reasons(cli_runner, tmp_path):
    text = cli_runner("findings", create_sample_results(tmp_path / "run"), "--suspects")
    for part in (
        "eeeeeee",
        "It failed only in a reused SDK process.",
        "3  qiskit/Late: crash",
        "ValueError: internal",
    ):
        assert part in text
    assert "aaaaaaa" not in text


def test_next_command_includes_only_nondefault_directory(cli_runner, tmp_path):
    create_sample_results(tmp_path / "results/1 older")
    create_sample_results(tmp_path / "results/2")
    assert cli_runner("findings").endswith("Next: qcross show aaaaaaa\n")
    arguments = shlex.split(cli_runner("findings", "results/1 older").splitlines()[-1])
    assert "results/1 older/findings/aaaaaaa.py" in cli_runner(*arguments[2:])


def test_findings_suggests_command_for_empty_results(cli_runner, tmp_path):
    directory = create_results(tmp_path / "run")
    assert "No findings" in cli_runner("findings", directory)
    assert "qcross campaign --hours" in cli_runner("findings", directory)
    with ResultsStore.open(directory) as store:
        store.update_campaign(stop_reason="")
    assert "has not finished" in cli_runner("findings", directory)


def test_show_prints_all_finding_fields(cli_runner, tmp_path):
    text = cli_runner("show", "aa", "--out", create_sample_results(tmp_path / "run"))
    for part in (
        "Optimize, in Qiskit/qiskit",
        "failed 3 of 5",
        "qiskit 2.6.3",
        "seed 41, case 97",
        "single-pass",
        "Seen before.",
        "q0: ──h──●──",
        make_finding().output,
        make_finding().script,
        "run/findings/aaaaaaa.py",
    ):
        assert part in text
    assert re.search(r"00 +0.5 +1 +0.5\n", text)


@pytest.mark.parametrize("name", SPECIAL_TEXTS)
@pytest.mark.parametrize("columns", [None, 200])
def test_terminal_escapes_sdk_text(cli_runner, tmp_path, name, columns):
    directory = create_results_with_text(tmp_path / "run", SPECIAL_TEXTS[name])
    for arguments in (["findings"], ["findings", "--suspects"], ["show", "aa"], ["issue", "ee"]):
        text = cli_runner(*arguments, "--out", directory, columns=columns)
        text = strip_ansi_codes(text) if columns else text
        assert " ".join(ESCAPED_TEXTS[name].split()) in text
        assert text.replace("\n", "").isprintable()
