import sys

from report.samples import make_finding

from qcross.triage.confirmation import ScriptRunner


def test_script_runner_uses_fresh_process_per_script():
    script = "import math\nassert not hasattr(math, 'used')\nmath.used = True"
    with ScriptRunner() as runner:
        assert [runner.run(script, sys.executable).exit_reason for _ in range(2)] == ["", ""]


def test_rerun_finding_detects_flaky_failure():
    script = "import os\nassert os.environ['PYTHONHASHSEED'] != '2'"
    with ScriptRunner() as runner:
        assert runner.rerun_finding(
            make_finding(script=script, failed_runs=1, total_runs=5), {"qiskit": sys.executable}
        ).exit_reason
        assert not runner.rerun_finding(
            make_finding(script="pass", failed_runs=1, total_runs=5), {"qiskit": sys.executable}
        ).exit_reason


def test_script_runner_preloads_one_imported_sdk_and_reuses_its_server(tmp_path, monkeypatch):
    for module, iteration_count in (("qiskit", 0), ("cirq", 20_000_000), ("pennylane", 0)):
        (tmp_path / f"{module}.py").write_text(f"sum(range({iteration_count}))")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    header = "import os, sys\nprint(os.getppid(), *sys.modules.keys() & {'qiskit', 'cirq', 'pennylane'})\n"
    with ScriptRunner() as runner:
        qiskit_output, cirq_output, pair_output = (
            runner.run(f"{header}import {modules}", sys.executable).output
            for modules in ("qiskit", "cirq", "qiskit, cirq")
        )
    assert (qiskit_output.split()[1:], cirq_output.split()[1:]) == (["qiskit"], ["cirq"])
    assert pair_output == cirq_output


def test_server_preloads_lazy_import_only_after_a_script_used_it(tmp_path, monkeypatch):
    for module in ("pytket", "sympy", "networkx", "unlisted"):
        (tmp_path / f"{module}.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    header = "import sys, pytket\nprint(sorted(sys.modules.keys() & {'sympy', 'networkx', 'unlisted'}))\n"
    with ScriptRunner() as runner:
        outputs = [runner.run(header + "import sympy, unlisted", sys.executable).output for _ in range(2)]
    assert outputs == ["[]", "['sympy']"]
