"""End-to-end tests of `translate`, `compare` and `campaign --corpus`."""

import json

import pytest
from support import (
    get_interpreter,
    make_fault_environment,
    run_qcross,
    run_qcross_json,
    run_standalone_script,
)

from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.cases.preset import Preset
from qcross.errors import BadInput
from qcross.program import Operation, walk
from qcross.runtime.protocol import Request
from qcross.store import ResultsStore
from qcross.translation.comparison import Comparison
from qcross.translation.files import ReadOptions, read_source

QASM_TEMPLATE = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; creg c[2]; {} measure q -> c;'


def write_qasm(directory, name, gates):
    directory.mkdir(exist_ok=True)
    (directory / name).write_text(QASM_TEMPLATE.format(gates))
    return directory / name


def test_translate_writes_standalone_script(tmp_path):
    source = write_qasm(tmp_path, 'it\'s """ \\N.qasm', "x q[0];")
    result = run_qcross("translate", source, "--to", "PyQuil", "--shots", 7)
    (tmp_path / "script.py").write_text(result.stdout)
    script_result = run_standalone_script(tmp_path / "script.py", interpreter=get_interpreter("pyquil"))
    assert (script_result.stdout, script_result.stderr) == ('{"01":7}\n', "")


def test_translate_exits_with_2_on_bad_input(tmp_path):
    result = run_qcross("translate", tmp_path / "missing.qasm", "--to", "cirq")
    assert (result.returncode, result.stdout) == (2, "") and "missing.qasm: No such file" in result.stderr


def test_compare_continues_after_invalid_file(tmp_path):
    write_qasm(tmp_path, "a.qasm", "nonsense q;")
    write_qasm(tmp_path, "b.qasm", "h q[0]; cx q[0], q[1];")
    result = run_qcross(
        "compare", tmp_path, "--platforms", "qiskit,pyquil", "--relations", "qubit-order", "--json"
    )
    report = json.loads(result.stdout)
    assert (result.returncode, report["checks"], report["disagreements"]) == (2, 6, 0)
    assert "line 1: there is no gate named 'nonsense'" in report["files"][0]["error"]


def test_compare_rejects_unknown_symbol_and_skips_unrelated_script(tmp_path):
    (tmp_path / "a.qasm").write_text("OPENQASM 3.0; input float theta; qubit q; U(theta, 0, 0) q;")
    (tmp_path / "write.py").write_text("open(__file__ + '.ran', 'w')")
    result = run_qcross("compare", tmp_path, "--platforms", "pyquil", "--bind", "teta=1", "--json")
    report = json.loads(result.stdout)
    assert result.returncode == 2 and "Did you mean 'theta'?" in report["files"][0]["error"]
    assert report["skipped_files"] == [{"file": str(tmp_path / "write.py"), "reason": "it imports no SDK"}]
    assert not (tmp_path / "write.py.ran").exists()


def test_compare_reports_disagreeing_step(tmp_path):
    source = write_qasm(tmp_path, "a.qasm", "h q[0]; crx(1) q[0], q[1];")
    arguments = ("compare", source, "--platforms", "qiskit", "--relations", "text-roundtrip")
    correct_result, faulty_result = (
        run_qcross(*arguments),
        run_qcross(*arguments, env=make_fault_environment("writer_emits_cry_for_crx")),
    )
    assert (correct_result.returncode, faulty_result.returncode) == (0, 1)
    assert "DISAGREES" in faulty_result.stdout and "qasm2.dumps" in faulty_result.stdout


def test_compare_detects_wrong_counts(tmp_path, sdk_processes):
    source = read_source(write_qasm(tmp_path, "a.qasm", "h q[0];"), ReadOptions())
    comparison = Comparison(source, Preset(platforms=["pyquil"]), sdk_processes, seed=0, step_count=1)
    assert [check.outcome for check in comparison.run_checks()] == ["agrees"]
    patch_source = "from pyquil.simulation.matrices import QUANTUM_GATES as G; G['H'] = G['X']"
    sdk_processes["pyquil"].run(Request(patch_source), sdk_processes.timeout_seconds)
    outcomes = [check.outcome for check in comparison.run_checks()]
    sdk_processes["pyquil"].stop()
    assert outcomes == ["disagrees"]


def test_compare_skips_relations_above_qubit_limit(tmp_path, sdk_processes):
    def run_checks(qubit_count):
        (path := tmp_path / "wide.qasm").write_text(
            QASM_TEMPLATE.replace("2]", f"{qubit_count}]").format("x q; h q[0];")
        )
        preset = Preset(platforms=["qiskit"], relations=["qubit-order"])
        return list(
            Comparison(
                read_source(path, ReadOptions()), preset, sdk_processes, seed=0, step_count=1
            ).run_checks()
        )

    outcomes = {check.relation: (check.outcome, check.detail) for check in run_checks(17)}
    assert outcomes["translation"] == ("agrees", "")
    assert outcomes["qubit-order"] == ("skipped", "more than 14 qubits")
    with pytest.raises(BadInput, match="it uses 21 qubits, and at most 20"):
        run_checks(21)


def test_campaign_mutates_corpus_and_resumes_without_its_files(tmp_path):
    corpus_path = write_qasm(tmp_path / "corpus", "a.qasm", "h q[0]; rx(0.123456) q[1]; cx q[0], q[1];")
    write_qasm(tmp_path / "corpus", "bad.qasm", "nonsense q;")
    common_arguments = (
        "campaign",
        "--config",
        "smoke",
        "--platforms",
        "qiskit",
        "--workers",
        1,
        "--out",
        tmp_path / "out",
    )
    initial_result = run_qcross(*common_arguments, "--cases", 3, "--corpus", corpus_path.parent)
    assert initial_result.returncode == 0 and "bad.qasm: line 1" in initial_result.stderr
    corpus_path.unlink()
    resumed_summary = run_qcross_json(
        *common_arguments, "--cases", 6, "--corpus", corpus_path.parent, "--resume"
    )
    assert (resumed_summary["cases"], resumed_summary["harness_errors"]) == (6, 0)

    with ResultsStore.open(tmp_path / "out") as store:
        settings = store.get_campaign().settings
    planner = Planner(settings.preset, settings.seed, settings.corpus)
    sources = [planner.generate_case(case_number, Policy()).source for case_number in range(40)]
    marker_params = (0.123456,)
    corpus_mutants = [
        program
        for program in sources
        if any(
            isinstance(node, Operation) and node.params == marker_params for node in walk(program.operations)
        )
    ]
    assert 8 <= len(corpus_mutants) <= 30 and len(set(corpus_mutants)) >= 5
