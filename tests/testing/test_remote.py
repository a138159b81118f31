"""Tests of a transform that runs in another interpreter, where the engine's dependencies cannot be imported."""

import subprocess
import sys

import pytest

from qcross import Operation, Program
from qcross.testing import BadInput, TransformFailed, check_transform, sdks
from qcross.testing.checker import CheckConfig, Outcome
from qcross.testing.comparison import ComparisonOptions

PASSES_SOURCE = """
import os, time
from qiskit import QuantumCircuit, transpile

def dispatch_on_gate(circuit: QuantumCircuit):
    names = circuit.count_ops()
    if "x" in names:
        os._exit(7)
    if "y" in names:
        time.sleep(60)
    if "z" in names:
        raise ValueError("z is not supported")
    if "s" in names:
        return None
    if "t" in names:
        return circuit.copy_empty_like()
    print("debug output")
    return transpile(circuit, coupling_map=[[0, 1], [1, 2]], initial_layout=[2, 0], optimization_level=0)
"""
BLOCKED_MODULES = "import sys; sys.modules.update(dict.fromkeys(['pydantic', 'jinja2', 'typer']))\n"


@pytest.fixture(name="target")
def provide_target(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(BLOCKED_MODULES)
    (tmp_path / "passes.py").write_text(PASSES_SOURCE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return f"{tmp_path / 'passes.py'}:dispatch_on_gate"


def test_remote_calls_report_every_outcome(target, capsys):
    config = CheckConfig(
        target, None, ComparisonOptions(), measure=False, timeout=30, interpreter=sys.executable
    )
    checker = config.create_checker()

    def check_gate(name, qubits=(0,)):
        return checker.check_program(Program(2, [Operation(name, qubits)]))

    try:
        assert checker.caller.platform.name == "qiskit"
        assert check_gate("cx", (0, 1)) is Outcome.CHANGED and "debug output" in capsys.readouterr().out
        assert check_gate("t").kind == "wrong"
        assert "returned None" in check_gate("s").summary
        assert "in dispatch_on_gate" in check_gate("z").format_details()
        assert check_gate("z").error.is_refusal
        assert "exit status 7" in check_gate("x").summary
        checker.watchdog.timeout_seconds = 0.2
        assert check_gate("y").kind == "hang"
    finally:
        checker.close()


def test_remote_failure_is_reduced(target):
    with pytest.raises(TransformFailed) as exc_info:
        check_transform(target, platform="qiskit", python=sys.executable, qubits=2, gates="h,x", min_gates=4)
    counterexample = exc_info.value.report.counterexample
    assert (counterexample.kind, counterexample.program) == ("crash", Program(1, [Operation("x", [0])]))


@pytest.mark.parametrize(
    ("transform", "platform", "message"),
    [
        (print, None, "must be .MODULE:FUNCTION"),
        ("absent:run", None, "no module absent"),
        ("copy:copy", None, "must take an SDK's circuit"),
        ("copy:copy", "program", "requires QCross"),
    ],
)
def test_invalid_remote_transform_is_rejected(transform, platform, message):
    with pytest.raises(BadInput, match=message):
        check_transform(transform, platform=platform, python=sys.executable)


def test_adapters_load_without_the_engine():
    """The SDKs are mocks, because importing all five is slow."""
    platforms = sdks.get_platforms().values()
    script = f"""{BLOCKED_MODULES}
import importlib.util, runpy, unittest.mock
import qcross
launcher = runpy.run_path(qcross.__path__[0] + "/runtime/__main__.py")

class MockFinder:
    def find_spec(self, name, path=None, target=None):
        is_sdk = name.partition(".")[0] in {sorted(module for item in platforms for module in item.modules)}
        return importlib.util.spec_from_loader(name, self, is_package=True) if is_sdk else None

    def create_module(self, spec):
        return unittest.mock.MagicMock(__path__=[], __spec__=spec)

    def exec_module(self, module):
        pass

sys.meta_path[:0] = [launcher["PackageFinder"]({{"qcross": qcross.__path__[0]}}), MockFinder()]
for module in {[platform.adapter_module for platform in platforms]}:
    importlib.import_module(module)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
