"""Tests of reproducers' exit statuses, and of reproducers whose SDKs are in different interpreters."""

import subprocess
import sys

import pytest
from report.samples import make_finding

from qcross.records.reproducers import format_reproducer, split_script
from qcross.triage.confirmation import ScriptRunner

ROUND_TRIP_SCRIPT = '''"""A round trip."""

from math import pi

import cirq
from cirq.contrib.qasm_import import circuit_from_qasm
from qiskit import qasm2

def create_gate():
    text = "a local variable"
    return cirq.rx(pi)

circuit = cirq.Circuit(create_gate().on(cirq.LineQubit(0)))
text = circuit.to_qasm(header='"""\\\\ π')

circuit = qasm2.loads(text)
circuit.h(0)
text = qasm2.dumps(circuit)

circuit = circuit_from_qasm(text)
print("actual:", len(circuit))
assert len(circuit) == 1
'''


def create_interpreter(directory, absent_module):
    """Return a Python that cannot import `absent_module`."""
    (directory := directory / f"without {absent_module}").mkdir()
    (directory / "sitecustomize.py").write_text(f"import sys; sys.modules[{absent_module!r}] = None")
    (interpreter := directory / "python").write_text(
        f'#!/bin/sh\nPYTHONPATH="{directory}" exec "{sys.executable}" "$@"'
    )
    interpreter.chmod(0o755)
    return str(interpreter)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("pass", 0),
        ("assert False", 1),
        ("import absent_package", 2),
        ("import math\nmath.absent_function()", 2),
    ],
)
def test_exit_status_distinguishes_the_bug_from_an_unrunnable_script(body, status, tmp_path):
    script = f'"""A title."""\n\n{body}\n'
    (path := tmp_path / "script.py").write_text(
        format_reproducer(make_finding(script=script, exit_reason="AssertionError"))
    )
    assert path.read_text().startswith('"""A title."""')
    result = subprocess.run([sys.executable, path], capture_output=True, text=True)
    assert (result.returncode, "Traceback" in result.stderr) == (status, bool(status))


def test_each_sdk_runs_in_its_own_interpreter(tmp_path):
    interpreters = {
        "cirq": create_interpreter(tmp_path, "qiskit"),
        "qiskit": create_interpreter(tmp_path, "cirq"),
    }
    finding = make_finding(script=ROUND_TRIP_SCRIPT, exit_reason="AssertionError", interpreters=interpreters)
    (path := tmp_path / "script.py").write_text(format_reproducer(finding))
    result = subprocess.run([interpreters["cirq"], path], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "actual: 2\n"), result.stderr
    with ScriptRunner() as runner:
        assert runner.run(ROUND_TRIP_SCRIPT, interpreters["cirq"]).is_unrunnable
        assert runner.rerun_finding(finding, interpreters).reproduces_failure("AssertionError")
        unrunnable_run = runner.rerun_finding(
            finding, interpreters | {"qiskit": create_interpreter(tmp_path, "qiskit.qasm2")}
        )
        assert unrunnable_run.is_unrunnable and "qiskit.qasm2" in unrunnable_run.output


def test_script_is_unchanged_if_one_interpreter_has_every_sdk():
    assert split_script(ROUND_TRIP_SCRIPT, {"cirq": "python", "qiskit": "python"}) == (
        ROUND_TRIP_SCRIPT,
        "python",
    )
