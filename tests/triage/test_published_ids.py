"""Tests that published finding ids are stable. published_ids.json has the key parts that each id hashes."""

import json
from pathlib import Path

import pytest
from triage.helpers import recompute_id

from qcross.cases import plugins
from qcross.cases.pipelines import get_platform_constraints
from qcross.oracles.verdicts import FailureKind
from qcross.platforms.known_bugs import compute_id, load_catalog
from qcross.store.collection import FindingCollection

pytestmark = pytest.mark.xdist_group("published_ids")

KEYS = json.loads(Path(__file__).with_name("published_ids.json").read_text("utf-8"))
FINDINGS = FindingCollection(Path(__file__).parents[2] / "results" / "findings").findings

IDS_FIXED_IN_CIRQ_1_8 = {"17e9827", "5bd64d1", "60f546b", "86296ab", "91b9bb9", "d8fba25", "eb47fce"}
UNREPRODUCED_IDS = {
    "14d3901",  # It fails with Cirq 1.7 but not in the tested environment.
    "bb86f94",  # Its recorded input now belongs to the step diagonalize_measurements-with-identity.
}
SLOW_IDS = {"33f2a9e", "3ed7853", "63a03a0", "8792958", "f505231"}
"""Findings whose gate substitution takes over a CPU second."""
STATE_DEPENDENT_ID = "ace297f"
"""This finding depends on Qiskit's process-wide counter of register names."""
HANG_IDS = {finding.id for finding in FINDINGS.values() if finding.failure_kind is FailureKind.HANG}
UNEXECUTED_IDS = IDS_FIXED_IN_CIRQ_1_8 | UNREPRODUCED_IDS | SLOW_IDS | HANG_IDS


def test_every_published_id_is_hash_of_pinned_key():
    assert KEYS.keys() == FINDINGS.keys()
    assert [compute_id(*key_fields) for key_fields in KEYS.values()] == list(KEYS)


@pytest.mark.parametrize("platform_name", sorted({finding.platform for finding in FINDINGS.values()}))
def test_published_inputs_reproduce_their_ids(sdk_processes, platform_name):
    changed_ids = {
        finding.id: (KEYS[finding.id], actual_id)
        for finding in FINDINGS.values()
        if finding.platform == platform_name and finding.id not in {*UNEXECUTED_IDS, STATE_DEPENDENT_ID}
        if (actual_id := recompute_id(finding, sdk_processes)) != finding.id
    }
    assert changed_ids == {}


def test_state_dependent_input_reproduces_its_id(sdk_processes):
    sdk_processes["qiskit"].stop()
    assert recompute_id(FINDINGS[STATE_DEPENDENT_ID], sdk_processes) == STATE_DEPENDENT_ID


@pytest.mark.parametrize("finding_id", sorted(UNEXECUTED_IDS))
def test_key_parts_of_unexecuted_finding_still_exist(finding_id):
    platform_name, name, *other_parts = KEYS[finding_id]
    platform = plugins.load_platforms()[platform_name]
    steps = [call.step for call in FINDINGS[finding_id].identifying_input.calls]
    if not other_parts:
        assert name in {bug.key for bug in load_catalog(platform).bugs}
    else:
        kind, *conditions = other_parts
        assert name in {step.component or step.name for step in steps}
        assert kind in FailureKind
        options = {option for step in steps for option in step.options}
        assert set(conditions) <= get_platform_constraints(platform).features | options
