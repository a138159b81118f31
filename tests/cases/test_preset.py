import sys
from pathlib import Path

import pytest

from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.cases.preset import list_builtin_presets, load_preset
from qcross.errors import BadInput
from qcross.execution.environments.interpreters import InterpreterProvider, get_default_platforms
from qcross.execution.sdk_process import SdkProcessPool
from qcross.runtime.protocol import Request


@pytest.mark.parametrize("name", list_builtin_presets())
def test_builtin_preset_includes_core_platforms(name):
    assert set(load_preset(name).platforms) >= {"cirq", "pyquil", "qiskit"}


def test_optional_platform_is_included_only_if_installed_or_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "pytket", None)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert "pytket" not in load_preset("default", get_default_platforms).platforms
    interpreters = InterpreterProvider({"pytket": sys.executable}, offline=True)
    assert "pytket" in load_preset("default", interpreters.require_default_platforms).platforms
    with pytest.raises(BadInput, match="pytket is not installed: run qcross env install pytket"):
        SdkProcessPool()["pytket"].run(Request("pass"), timeout_seconds=1)


def test_preset_restricts_steps_and_fixes_options():
    preset = load_preset(str(Path(__file__).parents[2] / "benchmarks" / "yardstick.toml"))
    planner = Planner(preset, seed=0)
    runs = (run for case_number in range(60) for run in planner.generate_case(case_number, Policy()).runs)
    calls = [
        call
        for run in runs
        for test_input in run.inputs
        for call in test_input.calls
        if not call.only_if_needed
    ]
    setup_steps = {
        "qiskit/QuantumCircuit",
        "qiskit/aer-statevector",
        "cirq/Circuit",
        "cirq/Simulator.run",
    }
    assert {call.name for call in calls} == {*preset.steps, *setup_steps}
    assert {call.options["graph"] for call in calls if "graph" in call.options} == {0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shot = 100", "Unknown key 'shot'. Did you mean 'shots'"),
        ('relations = ["nul-effect"]', "Unknown relation 'nul-effect'. Did you mean 'null-effect'"),
        ("[generators]\nmorph = 1", "Did you mean 'morphq'"),
        ("[generators]\nmorphq = 0", "at least one weight must be positive"),
        ('steps = ["qiskit/qpi"]', "Unknown step 'qiskit/qpi'. Did you mean 'qiskit/qpy'"),
        ('options."qiskit/transpile".levl = 1', "Did you mean 'level'"),
        ('options."qiskit/transpile".level = "exit()"', "cannot be 'exit..'. Choose from: 0, 1, 2, 3"),
        ('options."qiskit/transpile".seed = 0.5', "cannot be 0.5. Choose from: 0 to"),
        ('shots = "many"', "shots = 'many'"),
        ("sampled_share = nan", "sampled_share"),
        ("\nshots =\n", "line 2"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * (1 << 21), "at most 1 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_preset_reports_cause(tmp_path, text, message):
    (tmp_path / "preset.toml").write_text(text)
    with pytest.raises(BadInput, match=message):
        load_preset(str(tmp_path / "preset.toml"))


def test_preset_ignores_bom_crlf_and_letter_case(tmp_path):
    (tmp_path / "clean.toml").write_text('platforms = ["qiskit"]\nshots = 100\n')
    (tmp_path / "windows.toml").write_bytes(b'\xef\xbb\xbf\r\nPlatforms = ["Qiskit"]\r\n\r\nshots = 100')
    assert load_preset(str(tmp_path / "windows.toml")) == load_preset(str(tmp_path / "clean.toml"))


def test_unknown_preset_suggests_closest_name():
    with pytest.raises(BadInput, match="Did you mean 'thesis'"):
        load_preset("thesys")


def test_step_without_pipeline_is_rejected(tmp_path):
    (tmp_path / "preset.toml").write_text('steps = ["qiskit/qasm2.dumps"]')
    with pytest.raises(BadInput, match=r"No pipeline contains the step qiskit/qasm2\.dumps"):
        Planner(load_preset(str(tmp_path / "preset.toml")), seed=0)
