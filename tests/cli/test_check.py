import json
import sys

import pytest
from support import run_qcross

from qcross.cli import main

PASSES_SOURCE = """
from qcross import Program

def identity(program):
    print("debug output")
    return program

def drop_c3x(program):
    nodes = [node for node in program.operations if getattr(node, "name", "") != "c3x"]
    return Program(program.num_qubits, nodes, program.registers)

def drop_third_t(program):
    gates = list(program.operations)
    indices = [index for index, gate in enumerate(gates) if gate.name == "t"]
    return Program(program.num_qubits, [gate for index, gate in enumerate(gates) if [index] != indices[2:3]])
"""


@pytest.fixture(name="working_directory")
def provide_working_directory(tmp_path):
    (tmp_path / "passes.py").write_text(PASSES_SOURCE)
    (tmp_path / "broken.py").write_text("\n1 / 0\n")
    (tmp_path / "package").mkdir()
    (tmp_path / "package/__init__.py").touch()
    (tmp_path / "package/inner.py").write_text(PASSES_SOURCE)
    (tmp_path / "package/outer.py").write_text("from .inner import identity\n")
    return tmp_path


@pytest.fixture(name="cli_runner")
def provide_cli_runner(working_directory, monkeypatch, capfd):
    """Return a function that runs a command without a subprocess and returns its exit status, stdout and stderr."""
    monkeypatch.chdir(working_directory)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run_command(*cli_arguments):
        monkeypatch.setattr(sys, "argv", ["qcross", *map(str, cli_arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        return exit_info.value.code, *capfd.readouterr()

    yield run_command
    for name in ("passes", "package", "package.inner", "package.outer"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("target", ["passes:identity", "./passes.py:identity", "package/outer.py:identity"])
def test_check_passes_and_redirects_transform_output(cli_runner, target):
    status, output, stderr = cli_runner("check", target, "--samples", 20, "--json")
    assert (status, json.loads(output)["tested"]) == (0, 20)
    assert "debug output" in stderr


@pytest.mark.parametrize(
    "command", [("check", "--seed", 3), ("exhaustive", "--max-length", 4, "--all-lengths")]
)
def test_check_result_is_independent_of_worker_count(working_directory, cli_runner, command):
    cli_arguments = (*command, "passes:drop_third_t", "--gates", "h,t,cx", "--json", "--workers")
    (status, output, _), result = (
        cli_runner(*cli_arguments, 1),
        run_qcross(*cli_arguments, 2, cwd=working_directory),
    )
    serial_report, parallel_report = json.loads(output), json.loads(result.stdout)
    assert (status, result.returncode) == (1, 1)
    assert serial_report | {"workers": 2} == parallel_report
    assert [gate["name"] for gate in serial_report["counterexample"]["input"]["operations"]] == ["t"] * 3


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("passes", "MODULE:FUNCTION"),
        ("absent:identity", "no module absent"),
        ("absent.py:identity", "no file absent.py"),
        ("passes:identty", "Did you mean 'identity'"),
        ("broken:identity", "ZeroDivisionError at line 2"),
    ],
)
def test_check_rejects_invalid_target(cli_runner, target, message):
    status, _, stderr = cli_runner("check", target)
    assert status == 2 and message in stderr and "Traceback" not in stderr


FATAL_PASSES_SOURCE = """
import ctypes, itertools, os, threading
from qcross import Program

def has_cx(program):
    return any(node.name == "cx" for node in program.operations)

def block_forever(program: Program):
    return threading.Event().wait() if has_cx(program) else program

def spin_in_native_code(program: Program):
    return sum(itertools.repeat(1)) if has_cx(program) else program

def trigger_segfault(program: Program):
    return ctypes.string_at(0) if has_cx(program) else program

def exit_process(program: Program):
    return os._exit(7) if has_cx(program) else program
"""


@pytest.mark.parametrize(
    ("arguments", "kind", "summary"),
    [
        (["check", "fatal:block_forever"], "hang", "did not return in 0.3 seconds"),
        (["check", "fatal:spin_in_native_code", "--max-gates", 2], "hang", "did not return in 0.3 seconds"),
        (["check", "fatal:trigger_segfault", "--max-gates", 4], "crash", "SIGSEGV"),
        (["exhaustive", "fatal:exit_process", "--workers", 2], "crash", "exit status 7"),
    ],
)
def test_check_reports_hang_or_crash_with_circuit(working_directory, cli_runner, arguments, kind, summary):
    (working_directory / "fatal.py").write_text(FATAL_PASSES_SOURCE)
    status, output, _ = cli_runner(*arguments, "--qubits", 2, "--gates", "h,cx", "--timeout", 0.3, "--json")
    counterexample = json.loads(output)["counterexample"]
    assert (status, counterexample["kind"]) == (1, kind) and summary in counterexample["summary"]
    assert [node["name"] for node in counterexample["input"]["operations"]] == ["cx"]


def test_check_reads_corpus_files(working_directory, cli_runner):
    gates = "h q[3]; c3x q[0], q[1], q[2], q[3]; t q[1];"
    (working_directory / "seed.qasm").write_text(f'OPENQASM 2.0; include "qelib1.inc"; qreg q[4]; {gates}')
    status, output, _ = cli_runner(
        "check", "passes:drop_c3x", "--corpus", "seed.qasm", "--samples", 1, "--json"
    )
    report = json.loads(output)
    assert (status, report["tested"], report["counterexample"]["kind"]) == (1, 2, "wrong")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--python", "absent/python"], "no such interpreter"),
        (["--python", f"qiskt={sys.executable}"], "Did you mean 'qiskit'"),
        (["--python", f"cirq={sys.executable}", "--platform", "qiskit"], "but --platform is qiskit"),
    ],
)
def test_check_rejects_invalid_interpreter(cli_runner, arguments, message):
    status, _, stderr = cli_runner("check", "passes:identity", *arguments)
    assert status == 2 and message in stderr
