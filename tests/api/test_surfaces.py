"""Tests of every platform's inventory and checks, against the real SDKs."""

import re

import pytest

from qcross.cases import plugins
from qcross.execution.api_executor import ApiExecutor
from qcross.platforms.inlining import copy_function
from qcross.runtime.api.messages import ApiScript

MAX_ATTEMPTS = 12
API_PLATFORMS = [name for name, platform in plugins.load_platforms().items() if platform.api_module]


@pytest.mark.parametrize("platform_name", API_PLATFORMS)
def test_scripts_exercise_the_inventory_and_every_property(sdk_processes, platform_name):
    executor = ApiExecutor(sdk_processes.get_api_process(platform_name), timeout_seconds=30)
    inventory, exercised_entries, exercised_properties, checks = executor.inventory, set(), set(), set()
    for attempt in range(MAX_ATTEMPTS):
        for summary in inventory.properties:
            for entry_name in summary.entry_names:
                if entry_name in exercised_entries and summary.name in exercised_properties:
                    continue
                script = executor.generate_script(entry_name, summary.name, f"{attempt}{entry_name}", {})
                if isinstance(script, str):
                    continue
                outcome = executor.execute_script(script)
                assert outcome.status != "harness error", f"{script.setup}\n{outcome.message}"
                if outcome.status != "skip":
                    exercised_entries.update(script.covered_entry_names)
                    exercised_properties.add(summary.name)
                    checks.add((script.check_module, script.check_call.partition("(")[0]))
    untested_names = [entry.name for entry in inventory.entries if entry.name not in exercised_entries]
    assert len(untested_names) <= 0.1 * len(inventory.entries), untested_names
    assert sorted(exercised_properties) == sorted(summary.name for summary in inventory.properties)
    assert len({entry.name for entry in inventory.entries}) == len(inventory.entries)
    for module, function in checks:
        source = copy_function(module, function)
        assert f"def {function}(" in source and "qcross" not in source


@pytest.mark.parametrize(
    ("setup", "expression", "expected_status"),
    [
        ("", "1", "pass"),
        ("", "2", "mismatch"),
        ("cirq.bit_flip(2)", "2", "skip"),
        ("", "cirq.bit_flip(2)", "crash"),
        ("", "cirq.unitary(cirq.MatrixGate(None))", "crash"),
        ("", "os.abort()", "crash"),
        ("os.abort()", "1", "skip"),
        ("undefined_name", "1", "harness error"),
        ("", "open(path, 'w')", "skip"),
    ],
)
def test_outcome_depends_on_where_a_script_fails(sdk_processes, tmp_path, setup, expression, expected_status):
    executor = ApiExecutor(sdk_processes.get_api_process("cirq"), timeout_seconds=30)
    setup = f"import cirq, os\npath = {str(tmp_path / 'output')!r}\n{setup}"
    call = f"check_result('component', lambda: {expression}, 1)"
    script = ApiScript("cirq.X", "property", {}, setup, "qcross.runtime.api.checks", call, "", ())
    assert executor.execute_script(script).status == expected_status
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("platform_name", "short_name", "property_name", "pattern"),
    [
        ("pennylane", "IQP", "gradient", "backprop"),
        ("pennylane", "commutator", "decomposition", r"\.ctrl\("),
        ("pytket", "circuit_to_qasm_str", "name round trip", r"Symbol\(name\) \+"),
    ],
)
def test_undocumented_input_gives_only_suspects(
    sdk_processes, platform_name, short_name, property_name, pattern
):
    executor = ApiExecutor(sdk_processes.get_api_process(platform_name), timeout_seconds=30)
    entry_name = next(
        entry.name for entry in executor.inventory.entries if entry.name.endswith(f".{short_name}")
    )
    scripts = (executor.generate_script(entry_name, property_name, str(seed), {}) for seed in range(60))
    verdicts = {
        (bool(re.search(pattern, script.setup + script.check_call)), bool(script.unconfirmed_reason))
        for script in scripts
        if not isinstance(script, str)
    }
    assert {(True, True), (False, False)} <= verdicts and (True, False) not in verdicts
