"""`qcross campaign --base` on edited copies of Cirq."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from support import run_qcross, run_qcross_json

from benchmarks.mutants.edits import Edit
from benchmarks.mutants.sdk_copy import create_edited_interpreter, find_site_packages

FILE = "cirq/transformers/drop_empty_moments.py"
OLD_BUG = ".map_operations(lambda op: [] if op.gate == cirq.H else op)"
NEW_BUG = ".map_operations(lambda op: [] if op.gate == cirq.X else op)"
PRESET = """
steps = ["cirq/drop_empty_moments"]
relations = ["single-pass"]
generators = {clifford = 1}
max_qubits = 3
sampled_share = 0
"""


def create_edit(suffix):
    """Return an edit that applies `suffix` to the transformer's input."""
    lines = (find_site_packages("cirq") / FILE).read_text().split("\n")
    index = next(index for index, line in enumerate(lines) if re.match(r" +if context is None:", line))
    new_text = f"    import cirq; circuit = circuit.unfreeze(){suffix}\n{lines[index]}"
    return Edit(FILE, "drop_empty_moments", index + 1, "insertion", lines[index], new_text)


def test_new_bug_is_reported_although_an_old_bug_has_its_signature(tmp_path):
    (preset_path := tmp_path / "preset.toml").write_text(PRESET)
    edit, directory = create_edit(OLD_BUG + NEW_BUG), tmp_path / "results"
    with create_edited_interpreter(create_edit(OLD_BUG)) as base, create_edited_interpreter(edit) as head:
        options = (
            "--config",
            preset_path,
            "--no-catalog",
            "--cases",
            25,
            "--seed",
            0,
            "--workers",
            1,
            "--json",
        )
        interpreters = "--python", f"cirq={head}", "--base", f"cirq={base}"
        result = run_qcross("campaign", *interpreters, *options, "--fail-on-new", "--out", directory)
        assert result.returncode == 1, result.stderr
        resumed = run_qcross("campaign", "--resume", "--out", directory, "--base", f"cirq={sys.executable}")
        assert (resumed.returncode, "differs from the one" in resumed.stderr) == (2, True)
    summary = json.loads(result.stdout)["pull_request"]
    assert summary["old_failures"]["cirq/drop_empty_moments: wrong result"] > 0
    assert [(item["line"], item["cases"] > 0) for item in summary["changed_lines"]] == [(edit.line, True)]
    (finding,) = run_qcross_json("findings", directory)
    assert finding["regression"]
    assert finding["locations"][0] == {"file": FILE, "function": edit.function, "line": edit.line}
    script = Path(finding["reproducer"]).read_text()
    assert "cirq.X" in script
    assert "cirq.H" not in script


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--base", "cirq"], "--base takes PLATFORM=INTERPRETER"),
        (["--base", "cirq=true"], "did not start as Python"),
        (["--base", f"cirq={sys.executable}", "--platforms", "qiskit"], "--base names cirq"),
    ],
)
def test_bad_base_is_rejected(tmp_path, options, message):
    result = run_qcross("campaign", *options, cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert not list(tmp_path.iterdir())


def create_stub_interpreter(directory, source):
    """Return an interpreter whose `cirq` only imports a module with `source`."""
    (package := directory / "cirq").mkdir(parents=True)
    (package / "__init__.py").write_text("from cirq import gates\n")
    (package / "gates.py").write_text(source)
    command = shlex.join(["env", f"PYTHONPATH={directory}", sys.executable])
    (interpreter := directory / "python").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    interpreter.chmod(0o755)
    return interpreter


@pytest.mark.parametrize(
    ("source", "status"), [("X = undefined_name\n", 1), ("X = (\n", 1), ("import absent_dependency\n", 2)]
)
def test_broken_import_is_a_regression_unless_a_dependency_is_missing(tmp_path, source, status):
    base = create_stub_interpreter(tmp_path / "base", "X = 1\n")
    head, directory = create_stub_interpreter(tmp_path / "head", source), tmp_path / "results"
    options = "--python", f"cirq={head}", "--base", f"cirq={base}", "--workers", 1, "--out", directory
    result = run_qcross("campaign", *options, "--fail-on-new")
    assert result.returncode == status, result.stderr
    assert directory.exists() == (status == 1)
    if status == 1:
        summary = (directory / "summary.md").read_text()
        assert all(text in summary for text in ("1 regression", "import cirq fails", "cirq/gates.py:1"))
