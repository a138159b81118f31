import getpass
import socket
import subprocess
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from markdown_it import MarkdownIt
from report.samples import (
    BELL_INPUT,
    ESCAPED_TEXTS,
    ISSUE_URL,
    SPECIAL_TEXTS,
    create_results,
    create_results_with_text,
    create_sample_results,
    make_crash_finding,
    make_finding,
)

from qcross.cases import Call, plugins
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.scripts import assemble_script
from qcross.records.findings import SourceLocation
from qcross.records.report_titles import shorten_title
from qcross.report.drafts import build_draft
from qcross.report.markdown import format_prose
from qcross.store import FindingEntry, Mark, ReviewStatus
from qcross.triage import script_checks

QISKIT_HEADINGS = (
    "Environment|What is happening?|How can we reproduce the issue?|What should happen?|Any suggestions?"
)
HEADINGS = {
    ("qiskit", "qiskit"): QISKIT_HEADINGS,
    ("qiskit", "qasm3-import"): QISKIT_HEADINGS,
    ("qiskit", "aer"): "Informations|What is the current behavior?|Steps to reproduce the problem"
    "|What is the expected behavior?|Suggested solutions",
    ("cirq", "cirq"): "Describe the issue|Explain how to reproduce the bug or problem"
    "|Tell us the version of Cirq where this happens",
    ("pyquil", "pyquil"): "Pre-Report Checklist|Issue Description|How to Reproduce|Code Snippet|Error Output"
    "|Environment Context",
    (
        "pennylane",
        "pennylane",
    ): "Expected behavior|Actual behavior|Additional information|Source code|Tracebacks"
    "|System information|Existing GitHub issues",
    ("pennylane", "lightning"): "Issue description|Source code and tracebacks|Additional information",
    ("pytket", "pytket"): "Actual behaviour|Expected behaviour|Source|Versions",
    ("pyquil", "quil"): "What happens|How to reproduce it|What should happen|Versions",
}


def make_draft(finding, mark=None):
    return build_draft(FindingEntry(finding, 1, 0.0, mark or Mark(), None))


@pytest.mark.parametrize(("platform", "project"), HEADINGS)
def test_draft_uses_project_template(platform, project):
    body = make_draft(make_finding(platform=platform, project=project)).body
    headings = [line.strip("#* ") for line in body.splitlines() if line.startswith(("#", "**"))]
    assert "|".join(headings) == HEADINGS[platform, project]
    for part in (
        "A fuzzer",
        "failed 3 of 5",
        "3.11.7",
        "2.6.3",
        make_finding().script,
        make_finding().output,
    ):
        assert part in body
    assert "[x]" not in body
    assert "Before you file" not in body


def test_draft_falls_back_to_default_template(monkeypatch):
    projects = plugins.load_platforms()["cirq"].projects
    monkeypatch.setitem(projects, "cirq", replace(projects["cirq"], issue_template="absent.md.j2"))
    assert make_draft(make_finding(platform="cirq", project="cirq")).body.startswith("### What happens")


@pytest.mark.parametrize(
    ("step_name", "kind", "expected_text"),
    [
        ("eject_z", FailureKind.WRONG_RESULT, "same unitary as the input circuit, up to a global phase"),
        ("eject_z", FailureKind.PHASE, "including the global phase"),
        ("Simulator.run", FailureKind.WRONG_SAMPLES, "with the probability that the circuit defines"),
        ("Simulator.simulate", FailureKind.WRONG_RESULT, "should compute the correct state"),
    ],
)
def test_draft_states_contract_and_expected_value(step_name, kind, expected_text):
    test_input = replace(BELL_INPUT, calls=(Call("cirq", "Circuit"), Call("cirq", step_name)))
    fields = {"platform": "cirq", "project": "cirq", "component": step_name, "failure_kind": kind}
    body = make_draft(make_finding(**fields, test_input=test_input)).body
    assert expected_text in body and "should be `0.5`." in body and "is `1.0`." in body


def test_draft_moves_promise_from_docstring_to_expected_behavior():
    script = '"""Optimize fails.\n\nThe guide says that `copy` is deep."""\n\nassert 1 > 2\n'
    body = make_draft(make_finding(script=script)).body
    assert "### What should happen?\n\nThe guide says that `copy` is deep." in body
    assert "```python\nassert 1 > 2\n```" in body


def test_draft_includes_diagnostics_notes_and_siblings():
    finding = make_crash_finding(
        "aaaaaaa",
        locations=(SourceLocation("qiskit/route.py", "Route.run", 12),),
        traceback="  File \"qiskit/route.py\", line 12, in run\nKeyError: 'gate'",
        stderr="A native warning.",
        deprecation_warnings=("Route is deprecated.",),
        release_history="The first bad release of qiskit is 2.1.0.",
    )
    entry = FindingEntry(finding, 1, 0.0, Mark(notes=("It drops a key.",)), None, related_ids=("bbbbbbb",))
    siblings = [
        FindingEntry(replace(finding, id="bbbbbbb", title=title, stderr=stderr), 1, 0.0, mark, None)
        for title, stderr, mark in [
            ("Merge fails", finding.stderr, Mark(ReviewStatus.REPORTED, ISSUE_URL)),
            ("Split fails", finding.stderr, Mark(ReviewStatus.BY_DESIGN)),
            ("Layout fails", "Another native error.", Mark()),
        ]
    ]
    body = build_draft(entry, siblings).body
    for part in (
        "`Route.run` (`qiskit/route.py:12`)",
        "A native warning.",
        "Route is deprecated.",
        "2.1.0",
        "It drops a key.",
        f"- Merge fails ([report]({ISSUE_URL}))",
    ):
        assert part in body
    assert body.count("KeyError: 'gate'") == 1
    assert "Split fails" not in body and "Layout fails" not in body and "bbbbbbb" not in body


def test_crash_draft_has_bare_call_and_names_it_in_expected_behavior():
    check = script_checks.emit_exception_check(
        "import cirq\ncirq.eject_z(None)", "eject_z", "traceback.x\nraise"
    )
    finding = make_crash_finding(
        "aaaaaaa",
        script=assemble_script([check]),
        test_input=replace(BELL_INPUT, calls=(Call("cirq", "Circuit"), Call("cirq", "eject_z"))),
        traceback='  File "<script>", line 9, in <module>\n    cirq.eject_z(None)\n    ~^^\n'
        '  File "<script>", line 2, in check\n    removed()\n'
        "KeyError: 'gate'",
    )
    body = make_draft(finding).body
    assert "```python\nimport cirq\n\ncirq.eject_z(None)\n```" in body
    assert '  File "<script>", in <module>\n    cirq.eject_z(None)\nKeyError' in body
    assert "`eject_z` should return a valid circuit" in body


def test_draft_prefers_reproducer_title_until_review():
    fields = {
        "script": '"""Route raises KeyError."""\n',
        "reproducer_title": "transpile raises KeyError on a delay",
    }
    finding = make_crash_finding("aaaaaaa", **fields)
    assert make_draft(finding).title == finding.reproducer_title
    assert make_draft(replace(finding, title="Route ignores delays")).title == "Route ignores delays"


@pytest.mark.parametrize(
    ("reproducer_title", "message", "expected_title"),
    [
        ("load raises KeyError", "KeyError: 'c1'", "load raises KeyError: 'c1'"),
        (
            "load raises E: No gate",
            "E: 'No gate (2) fits. See the guide.'",
            "load raises E: No gate (2) fits",
        ),
        ("load raises E", "E: 'A' object lacks 'b'", "load raises E: 'A' object lacks 'b'"),
        (
            "load raises E",
            "E: Basis {" + "'cx', " * 9 + "} is too small",
            "load raises E: Basis is too small",
        ),
        ("load raises E", "E: " + "word " * 50, "load raises E"),
    ],
)
def test_crash_title_quotes_short_message(reproducer_title, message, expected_title):
    fields = {"script": '"""Route raises KeyError."""\n', "message": message}
    finding = make_crash_finding("aaaaaaa", reproducer_title=reproducer_title, **fields)
    assert make_draft(finding).title == expected_title


@pytest.mark.parametrize(
    ("code", "subject"), [("Route()", "Route"), ("Route(fast=True)", "Route(fast=True)")]
)
def test_title_names_only_keyword_that_script_sets(code, subject):
    finding = make_crash_finding(
        "aaaaaaa",
        script=f'"""Route raises KeyError."""\n{code}\n',
        reproducer_title="Route(fast=True) raises KeyError on a delay",
    )
    assert make_draft(finding).title == f"{subject} raises KeyError on a delay"


@pytest.mark.parametrize(
    ("failing_line", "expected_title"),
    [
        ("validate(c)", "load gives invalid output for a delay: a wire is undeclared"),
        ("c = load()", "load raises KeyError on a delay"),
    ],
)
def test_title_distinguishes_validator_error_from_sdk_error(failing_line, expected_title):
    finding = make_crash_finding(
        "aaaaaaa",
        script='"""Route raises KeyError."""\nc = load()\n'
        "# This raises KeyError if a wire is undeclared.\nvalidate(c)\n",
        reproducer_title="load raises KeyError on a delay",
        traceback=f'  File "<script>", line 4, in <module>\n    {failing_line}\nKeyError: 0',
    )
    assert make_draft(finding).title == expected_title


def test_wrong_result_draft_reports_printed_exception():
    body = make_draft(
        make_finding(output="expected: load succeeds\nactual:   RuntimeError: unknown type")
    ).body
    assert "fails with `RuntimeError: unknown type`" in body and "No error is raised" not in body


def test_draft_omits_promise_about_unused_method():
    script = '"""Optimize fails.\n\nText is parsed back. Gates define __deepcopy__."""\n\nassert 1 > 2\n'
    body = make_draft(make_finding(script=script)).body
    assert "Text is parsed back." in body and "deepcopy" not in body


def test_prose_keeps_brackets_balanced():
    assert format_prose("a box (with a box (with a gate))") == "a box (with a box (with a gate))"
    assert format_prose("It is [[a, b], [c, d]].") == "It is `[[a, b], [c, d]]`."


def test_long_title_loses_whole_list_items():
    title = f"f fails for a {'long ' * 22}gate, a delay and a measurement with an inverted result"
    assert shorten_title(title) == f"f fails for a {'long ' * 22}gate and a delay"


@pytest.mark.parametrize(
    ("location", "is_included"),
    [
        (SourceLocation("qiskit/optimize.py", "Optimize.run", 5), True),
        (SourceLocation("qiskit/merge.py", "Merge.run", 5, is_faulty_pass=True), True),
        (SourceLocation("qiskit/optimize.py", "Optimize.__init__", 5), False),
        (SourceLocation("qiskit/tasks.py", "GenericPass.execute", 5), False),
        (SourceLocation("qiskit/_native.so", "Optimize.apply", 0), False),
    ],
)
def test_draft_omits_uncorroborated_location(location, is_included):
    assert (location.function in make_draft(make_finding(locations=(location,))).body) == is_included


def test_crash_draft_names_failing_call_and_raising_frame():
    code = "import cirq\ncircuit = cirq.eject_z(None)\nsize = len(circuit)"
    finding = make_crash_finding(
        "aaaaaaa",
        script=assemble_script([script_checks.emit_exception_check(code, "eject_z", "traceback.x\nraise")]),
        locations=(SourceLocation("qiskit/a.py", "execute", 1), SourceLocation("qiskit/b.py", "route", 2)),
        traceback='  File "<script>", line 9, in <module>\n    circuit = cirq.eject_z(None)\n'
        + '  File "qiskit/a.py", line 1, in execute\n' * 20
        + "  File \"qiskit/b.py\", line 2, in route\nKeyError: 'gate'",
    )
    body = make_draft(finding).body
    assert "`cirq.eject_z(None)` fails with `KeyError: 'gate'`." in body
    assert "The exception is raised in `route` (`qiskit/b.py:2`)." in body
    assert "len(circuit)" not in body and "Error:\n" not in body


def test_draft_describes_input_and_first_wrong_entry():
    output = (
        "expected: [1. +0.j 0.5+0.j] at [[0, 1], [1, 1]]\nactual:   [0. -1.j 0.+0.j] (2 of 16 entries differ)"
    )
    test_input = replace(BELL_INPUT, calls=(Call("cirq", "Circuit"), Call("cirq", "eject_z")))
    body = make_draft(make_finding(output=output, test_input=test_input)).body
    assert "applies an H gate followed by a CX gate." in body
    assert "2 of 16 entries: entry `[0, 1]` is `0-1j` instead of `1+0j`." in body


def test_draft_omits_versions_of_unused_sdk():
    assert (
        "9.9.9"
        not in make_draft(
            make_finding(versions={"qiskit": "2.6.3", "pytket": "9.9.9"}, platform="pyquil", project="pyquil")
        ).body
    )


@pytest.mark.parametrize(
    "arguments", [["findings"], ["findings", "--csv"], ["findings", "--json"], ["show", "aa"]]
)
def test_listing_has_both_titles(cli_runner, tmp_path, arguments):
    fields = {
        "script": '"""Route raises KeyError."""\n',
        "reproducer_title": "transpile raises KeyError on a delay",
    }
    directory = create_results(tmp_path / "run", [make_crash_finding("aaaaaaa", **fields)])
    output = cli_runner(*arguments, "--out", directory)
    assert "Route raises KeyError" in output and fields["reproducer_title"] in output


def test_issue_prints_policy_advice_outside_draft(cli_runner, tmp_path):
    directory = create_results(tmp_path / "run", [make_finding(platform="pennylane", project="pennylane")])
    output, body = (
        cli_runner("issue", "aa", "--out", directory),
        (directory / "drafts/aaaaaaa.md").read_text(),
    )
    assert "--title '[BUG] Optimize" in output
    for advice in ("AI_Policy.md", "pennylane2", "qcross bisect aaaaaaa"):
        assert advice in output and advice not in body


def test_draft_collapses_long_output():
    assert "<details>" in make_draft(make_finding(output="line\n" * 50)).body
    assert "<details>" not in make_draft(make_finding()).body


@pytest.mark.parametrize("status", [ReviewStatus.KNOWN, ReviewStatus.REPORTED, ReviewStatus.DUPLICATE_OF])
def test_draft_warns_about_existing_report(status):
    first_line = make_draft(make_finding(), Mark(status, ISSUE_URL)).body.splitlines()[0]
    assert "duplicate" in first_line
    assert ISSUE_URL in first_line


def test_search_url_contains_component_and_exception():
    url = urlsplit(
        make_draft(
            make_crash_finding("bbbbbbb", project="aer", component="AerSimulator(stabilizer)")
        ).search_url
    )
    assert url.path == "/Qiskit/qiskit-aer/issues"
    assert parse_qs(url.query) == {"q": ["is:issue AerSimulator KeyError"]}


def test_issue_omits_paths_hostname_and_username(cli_runner, tmp_path):
    directory = create_sample_results(tmp_path / "run")
    output = cli_runner("issue", "ee", "--out", directory)
    body = (directory / "drafts/eeeeeee.md").read_text()
    assert body in output
    assert "Warning: This is only a suspect" in output
    assert str(tmp_path) not in body
    assert not {socket.gethostname(), getpass.getuser()} & set(body.split())


def test_issue_preserves_edited_draft_without_overwrite(cli_runner, tmp_path):
    directory = create_results(tmp_path / "run", [make_finding()])
    assert "was preserved" not in cli_runner("issue", "aa", "--out", directory) + cli_runner(
        "issue", "aa", "--out", directory
    )
    (path := directory / "drafts/aaaaaaa.md").write_text("Edited text.")
    assert "was preserved" in cli_runner("issue", "aa", "--out", directory)
    assert path.read_text() == "Edited text."
    cli_runner("issue", "aa", "--out", directory, "--overwrite")
    assert "A fuzzer" in path.read_text()


@pytest.mark.parametrize("name", SPECIAL_TEXTS)
def test_draft_confines_sdk_text_to_code_blocks(name):
    def parse_draft(text):
        fields = dict.fromkeys(
            ("component", "message", "output", "script", "unconfirmed_reason", "stderr", "traceback"), text
        )
        blocks = MarkdownIt().parse(
            make_draft(make_finding(**fields), Mark(ReviewStatus.REPORTED, text)).body
        )
        tokens = [token for block in blocks for token in block.children or [block]]
        code = [token.content for token in tokens if token.type in ("fence", "code_inline")]
        return code, [(token.type, token.content) for token in tokens if token.content not in code]

    code, text_tokens = parse_draft(SPECIAL_TEXTS[name])
    assert text_tokens == parse_draft("harmless")[1]
    assert set(code) == {ESCAPED_TEXTS[name] + "\n", " ".join(ESCAPED_TEXTS[name].split())}


@pytest.mark.parametrize("name", SPECIAL_TEXTS)
def test_prose_has_markup_and_mentions_only_in_code_spans(name):
    (paragraph,) = MarkdownIt().parseInline(format_prose(SPECIAL_TEXTS[name]))
    assert {token.type for token in paragraph.children} <= {"text", "code_inline"}
    plain_text = "".join(token.content for token in paragraph.children if token.type == "text")
    assert not set(plain_text) & set("@#<>[]*_`$&\\")


@pytest.mark.parametrize("name", SPECIAL_TEXTS)
def test_issue_shell_quotes_printed_command(cli_runner, tmp_path, name):
    directory = create_results_with_text(tmp_path / "it's $(here)", SPECIAL_TEXTS[name])
    lines = cli_runner("issue", "aa", "--out", directory, columns=None).splitlines()
    (command,) = (line for line in lines if line.startswith("   gh issue create"))
    # printf receives the command as arguments, so it is parsed but not executed.
    result = subprocess.run(
        ["sh", "-c", f"printf '%s\\n' {command}"], capture_output=True, text=True, check=True
    )
    assert result.stdout.splitlines() == [
        *(
            "gh",
            "issue",
            "create",
            "--repo",
            "Qiskit/qiskit",
            "--title",
            " ".join(ESCAPED_TEXTS[name].split()),
        ),
        *("--body-file", str(directory / "drafts/aaaaaaa.md")),
    ]


EXPORT_SCRIPT = """import cirq
from qiskit import qasm2

text = cirq.Circuit().to_qasm()
print(text)

circuit = qasm2.loads(text)
assert circuit
"""
CIRQ_INPUT = replace(BELL_INPUT, calls=(Call("cirq", "Circuit"), Call("cirq", "eject_z")))


@pytest.mark.parametrize("defect", ["measures the wrong qubit", ""])
def test_draft_omits_second_sdk_only_if_it_states_defect(defect):
    fields = {"script": EXPORT_SCRIPT, "script_platforms": ("cirq", "qiskit"), "test_input": CIRQ_INPUT}
    output = "measure q[0];\nexpected: {'1': 1.0}\nactual:   {'0': 1.0}"
    body = make_draft(
        make_finding(platform="cirq", project="cirq", defect=defect, output=output, **fields)
    ).body
    assert "print(text)" in body and "measure q[0];" in body
    assert ("qiskit" in body, "actual: " in body, "A longer script" in body) == (
        not defect,
        not defect,
        bool(defect),
    )


def test_draft_of_invalid_output_has_text_and_error_without_handler():
    check = script_checks.emit_exception_check("circuit = load(text)", "load", "traceback.x\nraise")
    finding = make_finding(
        failure_kind=FailureKind.INVALID_OUTPUT,
        test_input=CIRQ_INPUT,
        script=assemble_script(["text = dump()\nprint(text)", check]),
        output="id a, b;\nexpected: load succeeds, or clearly rejects the input\nactual:   ParseError: two qubits",
    )
    body = make_draft(finding).body
    assert "text = dump()\nprint(text)\n\ncircuit = load(text)\n```" in body
    assert "id a, b;" in body and "rejected with `ParseError: two qubits`" in body and "expected:" not in body


def test_hang_draft_ends_at_running_statement():
    script = assemble_script([script_checks.emit_timeout_check("route()\nsize = 1", "route")])
    traceback = f'  File "<script>", line {script.splitlines().index("route()") + 1} in <module>'
    body = make_draft(make_finding(failure_kind=FailureKind.HANG, script=script, traceback=traceback)).body
    assert "`route()` is still running" in body and "exit=True)\nroute()\n```" in body


def test_draft_shows_passing_change():
    body = make_draft(make_crash_finding("aaaaaaa", passing_changes=("-x q;\n+x q[0];",))).body
    assert "There is no error after this change to the input:\n\n```diff\n-x q;\n+x q[0];\n```" in body
