import ast
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest
from report.samples import BELL_INPUT, SPECIAL_TEXTS, create_results, make_crash_finding, make_finding
from typer.testing import CliRunner

from qcross.cases import Call
from qcross.cli import app
from qcross.errors import BadInput
from qcross.records.findings import SourceLocation
from qcross.report.regression_tests import build_regression_test
from qcross.report.script_parts import indent_code
from qcross.store.collection import FindingCollection
from qcross.triage import script_checks

PUBLISHED_DIRECTORY = Path(__file__).parents[2] / "results" / "findings"
ARRAY_SETUP = "import numpy as np\nexpected = np.eye(4)[0]\nactual = 1j * np.eye(4)[{index}]\n"
COUNTS_SETUP = "result = {{'{index}': 50}}\n"
FAULTY_STATEMENTS = {
    "KeyError": script_checks.emit_exception_check("{0: 0}[index]", "the lookup"),
    "SIGKILL": script_checks.emit_exception_check("import os\nindex and os.kill(os.getpid(), 9)", "the call"),
    "Timeout": script_checks.emit_timeout_check("import time\ntime.sleep(60 * index)", "the call").replace(
        f"later({script_checks.HANG_TIMEOUT_SECONDS},", "later(0.5,"
    ),
}


@pytest.fixture(scope="module", name="published_findings")
def provide_published_findings():
    return FindingCollection(PUBLISHED_DIRECTORY).findings


def passes_test(finding, directory):
    """Return whether the one test that `finding` gives passes in this process."""
    (path := directory / "generated.py").write_text(build_regression_test(finding, is_standalone=True).source)
    namespace = {}
    exec(compile(path.read_text(), str(path), "exec"), namespace)
    (name,) = (name for name in namespace if name.startswith("test_") or name.endswith("Regression"))
    test = namespace[name]
    if name.endswith("Regression"):
        (method_name,) = [key for key in vars(test) if key.startswith("test_")]
        return test(method_name).run().wasSuccessful()
    try:
        test()
    except (AssertionError, KeyError):
        return False
    return True


@pytest.mark.parametrize("platform", ["qiskit", "pyquil"])
@pytest.mark.parametrize("exit_reason", FAULTY_STATEMENTS)
def test_crash_signal_and_hang_fail_only_with_bug(tmp_path, platform, exit_reason):
    for index in (0, 1):
        (directory := tmp_path / str(index)).mkdir()
        script = f"index = {index}\n{FAULTY_STATEMENTS[exit_reason]}\n"
        fields = {"platform": platform, "project": platform, "exit_reason": exit_reason, "total_runs": 3}
        assert passes_test(make_crash_finding("aaaaaaa", script=script, **fields), directory) == (index == 0)


@pytest.mark.parametrize("platform", ["qiskit", "cirq", "pytket", "pyquil"])
def test_array_and_counts_assertions_fail_only_with_bug(tmp_path, platform):
    checks = {
        ARRAY_SETUP: script_checks.emit_array_check(256, 1e-8, up_to_phase=True),
        COUNTS_SETUP: script_checks.emit_counts_check({"0": 1.0}, 50, 1.0),
    }
    for setup, check in checks.items():
        for index in (0, 1):
            script = f"{setup.format(index=index)}{check}\n"
            finding = make_finding(script=script, platform=platform, project=platform, total_runs=3)
            assert passes_test(finding, tmp_path) == (index == 0)
            assert "print(" not in build_regression_test(finding).source


def test_check_under_precondition_is_converted(tmp_path):
    check = indent_code(script_checks.emit_array_check(256, 1e-8, up_to_phase=True))
    for index in (0, 1):
        script = (
            f'"""A title.\n\nA promise."""\n\n{ARRAY_SETUP.format(index=index)}if expected.any():\n{check}\n'
        )
        finding = make_finding(script=script, total_runs=3)
        assert passes_test(finding, tmp_path) == (index == 0)
    source = build_regression_test(finding).source
    assert "matrix_equal(" in source and "A promise." in source and "print(" not in source


def test_intermittent_failure_runs_in_enough_processes():
    assert "range(10)" in build_regression_test(make_finding(failed_runs=1, total_runs=2)).source


def test_text_stays_text():
    text = "\n".join(SPECIAL_TEXTS[name] for name in ("html", "quotes")).replace("\\", "") + "\n  import os\n"
    script = f'text = """{text}"""\nassert not text\n'
    title = '""" + 1 / 0 + """\\'
    module = ast.parse(build_regression_test(make_finding(script=script, title=title, total_runs=3)).source)
    (function,) = (node for node in ast.walk(module) if isinstance(node, ast.FunctionDef))
    assert title in ast.get_docstring(function)
    assert function.body[1].value.value == text


def test_rebound_import_and_eval_keep_their_meaning(tmp_path):
    script = "import math\nfrom math import e\n\ne = e + 1\nassert eval('math.e + 1') == e\n"
    assert passes_test(make_finding(script=script, total_runs=3), tmp_path)


@pytest.mark.parametrize(
    ("platform", "file", "expected_path"),
    [
        ("cirq", "cirq/ops/fsim_gate.py", "cirq-core/cirq/ops/fsim_gate_test.py"),
        (
            "qiskit",
            "qiskit/transpiler/passes/routing/basic_swap.py",
            "test/python/transpiler/test_basic_swap.py",
        ),
        ("pennylane", "pennylane/ops/op_math/prod.py", "tests/ops/op_math/test_prod.py"),
        ("pytket", "pytket/qasm/qasm.py", "pytket/tests/qasm_test.py"),
        ("pyquil", "pyquil/paulis.py", "test/unit/test_paulis.py"),
    ],
)
def test_path_follows_first_location_in_project(platform, file, expected_path):
    locations = SourceLocation("other/module.py", "run", 1), SourceLocation(file, "run", 1)
    finding = make_finding(platform=platform, project=platform, locations=locations)
    assert build_regression_test(finding).path == expected_path


def test_published_findings_give_valid_modules(published_findings):
    for finding in list(published_findings.values())[::4]:
        source = build_regression_test(finding).source
        compile(source, finding.id, "exec")
        assert "qcross" not in source.lower()


def test_suspect_without_failing_script_is_rejected():
    with pytest.raises(BadInput, match="did not fail"):
        build_regression_test(make_finding(failed_runs=0))


def test_command_overwrites_only_on_request(cli_runner, tmp_path):
    arguments = ["regression-test", "aa", "--out", str(create_results(tmp_path / "run", [make_finding()]))]
    source = cli_runner(*arguments)
    assert "from test import QiskitTestCase" in source
    assert "QiskitTestCase" not in cli_runner(*arguments, "--standalone")
    (path := tmp_path / "test_bug.py").write_text("Edited text.")
    assert "exists" in str(CliRunner().invoke(app, [*arguments, "--file", str(path)]).exception)
    assert path.read_text() == "Edited text."
    cli_runner(*arguments, "--file", path, "--overwrite")
    assert path.read_text("utf-8") == source


def test_published_finding_fails_until_sdk_is_patched(published_findings, tmp_path):
    """pytket's OpenQASM 2 grammar lacks the function exp."""
    (tmp_path / "test_bug.py").write_text(build_regression_test(published_findings["460d057"]).source)
    package_directory = Path(find_spec("pytket").origin).parent
    shutil.copytree(
        package_directory,
        tmp_path / "pytket",
        copy_function=os.symlink,
        ignore=shutil.ignore_patterns("*.pyc"),
    )

    def run_pytest():
        command = [sys.executable, "-m", "pytest", "-q", "test_bug.py"]
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )

    result = run_pytest()
    assert result.returncode == 1 and "UnexpectedToken" in result.stdout, result.stdout
    replacements = {
        "grammar.py": ("| sqrt\n", '| sqrt | exp\nexp: "exp" "(" _par_exp ")"\n'),
        "qasm.py": ("    sqrt = _un_call_exp(", '    exp = _un_call_exp("exp")\n    sqrt = _un_call_exp('),
    }
    for filename, (old_text, new_text) in replacements.items():
        source = (path := tmp_path / "pytket/qasm" / filename).read_text()
        path.unlink()  # It is a link to the installed file.
        path.write_text(source.replace(old_text, new_text))
    result = run_pytest()
    assert result.returncode == 0, result.stdout


def test_path_of_pass_test_follows_called_pass():
    finding = make_finding(
        platform="cirq",
        project="cirq",
        test_input=replace(BELL_INPUT, calls=(Call("cirq", "Circuit"), Call("cirq", "eject_z"))),
        locations=(SourceLocation("cirq/ops/clifford_gate.py", "from_op_list", 1),),
        traceback='  File "cirq/transformers/eject_z.py", line 9, in map_func\n',
    )
    assert build_regression_test(finding).path == "cirq-core/cirq/transformers/eject_z_test.py"
