"""Tests that a campaign reports each injected fault as one reduced, correctly localized finding."""

import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import get_interpreter, make_fault_environment, run_qcross_json, run_standalone_script
from triage.helpers import recompute_id

from qcross.store.database import ResultsStore
from qcross.triage.confirmation import ScriptRunner

pytestmark = pytest.mark.xdist_group("planted")

FAULTS = {
    "pass_inverts_csdg": ("InverseCancellation", "divergence", "Qiskit/qiskit"),
    "pass_overwrites_ryy_angle": ("InverseCancellation", "divergence", "Qiskit/qiskit"),
    "pass_segfaults_on_dcx": ("RemoveIdentityEquivalent", "crash", "Qiskit/qiskit"),
    "qpy_drops_iswap": ("qpy", "divergence", "Qiskit/qiskit"),
    "writer_emits_cry_for_crx": ("qasm2.dumps", "divergence", "Qiskit/qiskit"),
    "reader_parses_cy_as_cz": ("qasm3.loads", "divergence", "Qiskit/qiskit-qasm3-import"),
    "transformer_drops_toffoli": ("eject_z", "divergence", "quantumlib/Cirq"),
    "json_inverts_xx": ("to_json/read_json", "divergence", "quantumlib/Cirq"),
    "transformer_raises_on_ccz": ("map_operations", "crash", "quantumlib/Cirq"),
    "transformer_hangs_on_cswap": ("eject_phased_paulis", "timeout", "quantumlib/Cirq"),
    "sampler_is_biased": ("DensityMatrixSimulator.run", "divergence", "quantumlib/Cirq"),
    "quil_text_shifts_angles": ("Program.out", "divergence", "rigetti/"),
    "unitary_is_transposed": ("program_unitary", "divergence", "rigetti/pyquil"),
}
"""Maps each fault to the expected component, kind and repository of its findings."""
CASE_COUNT = 600
PRESET_TOML = """
platforms = ["cirq", "pyquil", "qiskit"]
relations = ["optimization", "serialization", "text-roundtrip", "qasm3-roundtrip", "backend"]
steps = [
    "cirq/eject_z", "cirq/eject_phased_paulis", "cirq/drop_negligible_operations", "cirq/json",
    "cirq/DensityMatrixSimulator.run",
    "pyquil/Program.out", "pyquil/Program.parse", "pyquil/program_unitary",
    "qiskit/transpile", "qiskit/qpy", "qiskit/qasm2.dumps", "qiskit/qasm2.loads", "qiskit/qasm3.dumps",
    "qiskit/qasm3.loads",
]
max_qubits = 4
sampled_share = 0.03
adaptive = false
deadline_seconds = 6
generators = { morphq = 1 }
"""


@pytest.fixture(scope="module", name="campaign")
def provide_campaign(tmp_path_factory):
    """The campaign's JSON summary, its findings as JSON by id, and the stored findings."""
    directory = tmp_path_factory.mktemp("planted")
    (directory / "preset.toml").write_text(PRESET_TOML)
    options = "--config", "preset.toml", "--cases", CASE_COUNT, "--workers", 1
    summary = run_qcross_json("campaign", *options, cwd=directory, env=make_fault_environment(*FAULTS))
    rows = {row["id"]: row for row in run_qcross_json("findings", cwd=directory)}
    with ResultsStore.open(directory / summary["folder"]) as store:
        return summary, rows, [entry.finding for entry in store.list_entries()]


@pytest.fixture(scope="module", name="sdk_bug_ids")
def provide_sdk_bug_ids(campaign, sdk_processes):
    """The findings whose reduced input gets the same id on the unmodified SDKs. No reproducer is run."""
    return {finding.id for finding in campaign[2] if recompute_id(finding, sdk_processes) == finding.id}


@pytest.fixture(scope="module", name="findings_by_fault")
def provide_findings_by_fault(campaign, sdk_bug_ids):
    """For each fault, the other findings in its component whose reproducers fail with only that fault."""

    def run_with_fault(pair):
        fault, row = pair
        run = run_standalone_script(
            row["reproducer"], make_fault_environment(fault), get_interpreter(row["platform"])
        )
        return row | {"stdout": run.stdout, "exit_status": run.returncode}

    pairs = [
        (fault, row)
        for fault, (component, _, _) in FAULTS.items()
        for row in campaign[1].values()
        if component in row["component"] and row["id"] not in sdk_bug_ids
    ]
    rows_by_fault = {fault: [] for fault in FAULTS}
    with ThreadPoolExecutor(2) as threads:
        for (fault, _), row in zip(pairs, threads.map(run_with_fault, pairs), strict=True):
            if row["exit_status"]:
                rows_by_fault[fault].append(row)
    return rows_by_fault


@pytest.mark.parametrize("fault", FAULTS)
def test_campaign_finds_locates_and_reduces_fault(findings_by_fault, fault):
    _, kind, repository = FAULTS[fault]
    assert findings_by_fault[fault]
    for row in findings_by_fault[fault]:
        assert row["exit_status"] == (-signal.SIGSEGV if "segfaults" in fault else 1)
        assert row["kind"] == kind
        assert row["repository"].startswith(repository)
        assert row["operations"] <= 4
        assert row["failed_runs"] == row["total_runs"] > 0
        assert len(Path(row["reproducer"]).read_text().splitlines()) <= 36


def test_each_finding_matches_one_fault_or_sdk_bug(campaign, findings_by_fault, sdk_bug_ids):
    injected_ids = [row["id"] for rows in findings_by_fault.values() for row in rows]
    assert sorted([*injected_ids, *sdk_bug_ids]) == sorted(campaign[1])
    assert len(injected_ids) <= 1.25 * len(FAULTS)


def test_only_sdk_bug_reproducers_fail_without_faults(campaign, sdk_bug_ids):
    with ScriptRunner() as runner:
        for finding in campaign[2]:
            run = runner.run(finding.script, get_interpreter(finding.platform))
            expected_reason = finding.exit_reason if finding.id in sdk_bug_ids else ""
            assert (run.exit_reason, run.is_unrunnable) == (expected_reason, False), finding.title


def test_campaign_attributes_duplicates_without_harness_errors(campaign, findings_by_fault):
    summary = campaign[0]
    assert summary["harness_errors"] == summary["untriaged"] == 0
    assert summary["cases"] == CASE_COUNT
    assert findings_by_fault["unitary_is_transposed"][0]["hits"] > 5


def test_reproducer_prints_error_message_verbatim(findings_by_fault):
    (row,) = findings_by_fault["transformer_raises_on_ccz"]
    assert "expected:" in row["stdout"]
    assert '<b>"ccz"</b>' in row["stdout"]
