"""Tests of `mark`, `baseline`, `replay`, `show` and `issue` on a campaign's results."""

import json
import shutil

import pytest
from support import make_fault_environment, run_qcross, run_qcross_json

pytestmark = pytest.mark.xdist_group("review_commands")

FAULTY_ENVIRONMENT = make_fault_environment("qpy_drops_iswap", "writer_emits_cry_for_crx")
PRESET_TOML = """
platforms = ["qiskit"]
relations = ["serialization", "text-roundtrip"]
sampled_share = 0.0
adaptive = false
max_qubits = 2
generators = { morphq = 1 }
"""


def run_campaign(working_directory, *extra_arguments, seed=0):
    options = "--config", "preset.toml", "--cases", 120, "--workers", 1, "--seed", seed
    return run_qcross(
        "campaign", *options, "--fail-on-new", *extra_arguments, cwd=working_directory, env=FAULTY_ENVIRONMENT
    )


@pytest.fixture(scope="module", name="campaign_directory")
def provide_campaign_directory(tmp_path_factory):
    working_directory = tmp_path_factory.mktemp("campaign")
    (working_directory / "preset.toml").write_text(PRESET_TOML)
    assert run_campaign(working_directory).returncode == 1
    return working_directory


@pytest.fixture(name="working_directory")
def provide_working_directory(campaign_directory, tmp_path):
    return shutil.copytree(campaign_directory, tmp_path / "copy")


def get_findings_by_component(working_directory):
    return {finding["component"]: finding for finding in run_qcross_json("findings", cwd=working_directory)}


def test_baseline_applies_marks_across_seeds(working_directory):
    findings = get_findings_by_component(working_directory)
    qpy_id, writer_id, url = (
        findings["qpy"]["id"],
        findings["qasm2.dumps"]["id"],
        "https://example.org/issues/1",
    )
    assert (
        run_qcross(
            "mark", qpy_id[:5].upper(), "Reported", url, "--note", "filed", cwd=working_directory
        ).returncode
        == 0
    )
    assert run_qcross("mark", writer_id, "duplicate-of", qpy_id, cwd=working_directory).returncode == 0
    assert run_qcross("mark", qpy_id, "reported", "--note", "pinged", cwd=working_directory).returncode == 0
    assert run_qcross("baseline", cwd=working_directory).returncode == 0
    baseline_marks = json.loads((working_directory / "qcross-baseline.json").read_text())
    assert (baseline_marks[qpy_id]["reference"], baseline_marks[qpy_id]["notes"]) == (
        url,
        ["filed", "pinged"],
    )

    assert run_campaign(working_directory, seed=1).returncode == 0
    assert {
        finding["id"]: finding["status"] for finding in get_findings_by_component(working_directory).values()
    } == {
        qpy_id: "reported",
        writer_id: "duplicate-of",
    }

    # A finding that is marked as fixed counts as new if it recurs.
    (working_directory / "other.json").write_text(json.dumps(baseline_marks | {qpy_id: {"status": "fixed"}}))
    assert run_campaign(working_directory, "--baseline", "other.json").returncode == 1


def test_mark_rejects_invalid_reference(working_directory):
    qpy_id = get_findings_by_component(working_directory)["qpy"]["id"]
    for arguments in (
        ("reported",),
        ("reported", "javascript:alert(1)"),
        ("duplicate-of", qpy_id),
        ("duplicate-of", "zz"),
    ):
        assert run_qcross("mark", qpy_id, *arguments, cwd=working_directory).returncode == 2
    assert get_findings_by_component(working_directory)["qpy"]["status"] == "new"


def test_replay_reports_failing_fixed_and_regressed(working_directory):
    qpy_id = get_findings_by_component(working_directory)["qpy"]["id"]
    for env, outcome, status in (
        (FAULTY_ENVIRONMENT, "still failing", 1),
        (None, "fixed", 0),
        (FAULTY_ENVIRONMENT, "regressed", 1),
    ):
        result = run_qcross("replay", qpy_id, "--json", cwd=working_directory, env=env)
        assert (json.loads(result.stdout)[0]["outcome"], result.returncode) == (outcome, status)


def test_show_prints_script_and_issue_prints_command(working_directory):
    qpy_id = get_findings_by_component(working_directory)["qpy"]["id"]
    assert "circuit.iswap(" in run_qcross("show", qpy_id, cwd=working_directory).stdout
    assert "gh issue create" in run_qcross("issue", qpy_id, cwd=working_directory).stdout
