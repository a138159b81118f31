"""Line coverage in SDK processes, of a small package whose lines are known."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from qcross.cases import plugins
from qcross.execution.environments.uv import find_python
from qcross.execution.sdk_process import SdkProcess
from qcross.runtime import line_coverage
from qcross.runtime.protocol import Request

SOURCE = """\
def get_sign(value: int) -> int:
    "A docstring."
    if value < 0:
        return -1
    return 1

class Gate:
    name: str = "x"
    @staticmethod
    def iter_qubits():
        yield 0

SIGN = get_sign(-1)
"""
PATH = "sample_sdk/gates.py"
IMPORT = "from sample_sdk.gates import *\n"


def make_bitmap(*lines):
    return sum(1 << line for line in lines)


@pytest.fixture(scope="module")
def package_parent(tmp_path_factory):
    directory = tmp_path_factory.mktemp("packages")
    (package := directory / "sample_sdk").mkdir()
    sources = {"__init__": "", "gates": SOURCE, "gates_test": SOURCE, "invalid": "def", "unused": SOURCE}
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source)
    (runtime_package := directory / "sample_runtime").mkdir()
    (runtime_package / "__init__.py").touch()
    (runtime_package / "importer.py").write_text(
        "def import_circuit(namespace):\n    return {'sign': namespace['get_sign'](-1)}"
    )
    return directory


@pytest.fixture
def process(package_parent, monkeypatch):
    """A process whose SDK is sample_sdk. It loads no real SDK, so that it starts quickly."""
    monkeypatch.setenv("PYTHONPATH", str(package_parent))
    platform = plugins.load_platforms()["cirq"]
    project = replace(platform.main_project, modules=("sample_sdk",))
    platform = replace(platform, projects={"sample": project}, steps=(), runtime_package="sample_runtime")
    monkeypatch.syspath_prepend(package_parent)
    process = SdkProcess(platform, sys.executable, 1 << 32)
    yield process
    process.stop()


def run_code(process, code, **fields):
    reply = process.run(Request(IMPORT + code, **fields), timeout_seconds=60)
    assert reply.harness_error is None
    return reply


def test_executable_lines_are_function_bodies_outside_tests(process):
    expected = make_bitmap(3, 4, 5, 11)
    assert process.list_executable_lines() == {PATH: expected, "sample_sdk/unused.py": expected}


def test_each_line_is_reported_once(process):
    assert run_code(process, "get_sign(1)").new_lines == {PATH: make_bitmap(3, 5)}
    assert run_code(process, "get_sign(1)").new_lines == {}
    assert run_code(process, "get_sign(-1); 1 / 0").new_lines == {PATH: make_bitmap(4)}
    assert process.pop_new_lines() == {PATH: make_bitmap(3, 4, 5)}
    assert process.pop_new_lines() == {}


def test_lines_of_import_and_importer_count_only_when_a_call_reaches_them(process):
    reply = run_code(process, "", output_variable="circuit")
    assert (reply.value, reply.new_lines) == ({"sign": -1}, {})
    assert run_code(process, "get_sign(-1)", records_lines=False).new_lines == {}
    assert run_code(process, "get_sign(-1)").new_lines == {PATH: make_bitmap(3, 4)}


def test_lines_in_other_threads_count(process):
    code = "import threading\nthread = threading.Thread(target=get_sign, args=[1])\nthread.start()\nthread.join()"
    assert run_code(process, code).new_lines == {PATH: make_bitmap(3, 5)}


def test_replaced_process_adds_only_new_lines(process):
    run_code(process, "get_sign(1)")
    process.pop_new_lines()
    assert run_code(process, "import os; os._exit(1)").error
    run_code(process, "get_sign(1), get_sign(-1)")
    assert process.pop_new_lines() == {PATH: make_bitmap(4)}


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13", "3.14", "3.15"])
def test_monitor_agrees_with_executable_lines_on_each_python(version, package_parent):
    if not (interpreter := find_python([version])):
        pytest.skip(f"Python {version} is not installed.")
    script = f"""
import runpy
module = runpy.run_path({str(Path(line_coverage.__file__))!r})
monitor = module["LineMonitor"](["sample_sdk"])
monitor.start()
{IMPORT}
for _ in range(100):
    get_sign(1), get_sign(-1)
assert monitor.pop_new_lines() == {{}}
monitor.run_monitored(lambda: (get_sign(1), get_sign(-1), *Gate.iter_qubits()))
print(monitor.pop_new_lines().get({PATH!r}), module["list_executable_lines"](["sample_sdk"]).get({PATH!r}))
"""
    output = subprocess.check_output([interpreter, "-c", script], cwd=package_parent, text=True)
    assert output.split() == [str(None if version == "3.11" else make_bitmap(3, 4, 5, 11))] * 2
