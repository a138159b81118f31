"""Tests that each conformance check passes on a correct platform, and fails on one with an injected fault."""

import sys

import pytest

from qcross.cases import plugins
from qcross.contract import PlatformContract
from qcross.contract.base import BELL_PROGRAM
from qcross.errors import HarnessError
from qcross.execution.sdk_process import SdkProcessPool
from qcross.platforms import Project, Transform
from qcross.platforms.text import make_text_platform
from qcross.program.features import get_gate_features

# The circuit of this platform is its OpenQASM text, so the tests need no SDK.
CALLS = """
import sys

def read_circuit(text):
    return text

def swap_operands(text):
    return text.replace("cx q[0], q[1]", "cx q[1], q[0]")

def drop_rare_gate(text):
    return text.replace("tdg q[2];", "")

def keep_circuit(circuit):
    return circuit

def break_bell_pair(circuit):
    return circuit + "x q[0];" if circuit.strip().endswith("h q[0];\\ncx q[0], q[1];") else circuit

def break_most_circuits(circuit):
    return circuit + "x q[0];" if circuit.count(";") > 7 else circuit

def require_unknown_argument(circuit, level):
    return circuit

def depend_on_module_name(circuit):
    return circuit + "x q[0]; x q[0];" if sys._getframe().f_code.co_name == "<module>" else circuit
"""


class Suite(PlatformContract):
    __test__ = False


@pytest.fixture(name="check_runner")
def provide_check_runner(tmp_path, monkeypatch):
    """Return a function that runs one conformance test on a new platform, whose only step has `step_fields`."""
    # Package and platform names are unique, because the engine caches by name.
    name = Suite.name = tmp_path.name
    (package := tmp_path / name).mkdir()
    monkeypatch.syspath_prepend(tmp_path)

    def run_check(check, read="calls.read_circuit", importer_header="", **step_fields):
        (package / "__init__.py").touch()
        (package / "calls.py").write_text(CALLS)
        (package / "importer.py").write_text(
            f"{importer_header}\ndef import_circuit(namespace):\n    return namespace['circuit']\n"
        )
        step = Transform("step", relation="single-pass", **{"call": "calls.keep_circuit"} | step_fields)
        platform = make_text_platform(
            name,
            display_name=name,
            project=Project("owner/name", "numpy", ("numpy",)),
            runtime_package=name,
            capabilities=get_gate_features("h x t tdg cx cz"),
            read=read,
            matrix="calls.keep_circuit",
            steps=[step],
        )
        monkeypatch.setitem(plugins.load_platforms(), name, platform)
        with SdkProcessPool({name: sys.executable}, timeout_seconds=60) as pool:
            check(plugins.load_platforms()[name], pool)

    return run_check


def check_fixed_program(platform, pool):
    Suite().test_fixed_program_builds_and_samples(platform, pool, BELL_PROGRAM)


def check_imports(platform, pool):
    Suite().test_generated_programs_import_correctly(platform, pool)


def check_pipeline(platform, pool):
    Suite().test_pipeline_passes(pool, f"{platform.name}/step")


def check_binding(platform, _pool):
    Suite().test_function_parameters_can_be_bound(platform)


def check_runtime_imports(platform, _pool):
    Suite().test_runtime_imports_are_allowed(platform)


@pytest.mark.parametrize(
    "check", [check_fixed_program, check_imports, check_pipeline, check_binding, check_runtime_imports]
)
def test_correct_platform_passes(check_runner, check):
    check_runner(check)


@pytest.mark.parametrize(
    ("check", "defect", "message"),
    [
        (check_fixed_program, {"read": "calls.swap_operands"}, "wrong result"),
        (check_imports, {"read": "calls.drop_rare_gate"}, "wrong result"),
        (check_pipeline, {"call": "calls.break_bell_pair"}, "wrong result"),
        (check_pipeline, {"call": "calls.break_most_circuits"}, "Passes minus failures"),
        (check_pipeline, {"call": "calls.depend_on_module_name"}, "inlined source gives a different output"),
        (check_binding, {"call": "calls.require_unknown_argument"}, "level"),
        (check_binding, {"postconditions": {"Holds.": "calls.require_unknown_argument"}}, "level"),
        (check_binding, {"call": "calls.missing"}, "defines no function 'missing'"),
        (check_runtime_imports, {"importer_header": "from qcross.program import Program"}, "qcross.program"),
        (check_runtime_imports, {"importer_header": "import cirq"}, "cirq"),
        (check_runtime_imports, {"importer_header": "type Text = str"}, "3.12"),
    ],
)
def test_injected_fault_fails_conformance_check(check_runner, check, defect, message):
    with pytest.raises((AssertionError, HarnessError, SyntaxError), match=message):
        check_runner(check, **defect)
