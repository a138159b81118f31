"""Tests of the adaptive policy: CPU allocation, avoidance of triggers, and the coordinator's policy updates."""

import time
from concurrent.futures import BrokenExecutor, Future
from dataclasses import replace
from random import Random

import pytest

from qcross.campaign import coordinator
from qcross.campaign.allocation import compute_policy
from qcross.cases.avoidance import avoid_known_bugs
from qcross.cases.catalog_avoidance import COSTLY_BUG_FRACTION, get_avoided_bug_ids
from qcross.cases.planner import Planner
from qcross.cases.policy import SAMPLED, Policy, Trigger
from qcross.cases.preset import load_preset
from qcross.records.batches import BatchResult, CampaignSettings
from qcross.records.metrics import Metric, Metrics
from qcross.store import Campaign, ResultsStore

PRESET = load_preset("default").model_copy(update={"platforms": ["qiskit"], "max_qubits": 4, "api_share": 0})
PLANNER = Planner(PRESET, seed=0)
QPY = "qiskit/qpy"
MEASURE_TRIGGER = Trigger("aaaaaaa", QPY, "", (frozenset({"measure"}),))


def make_metrics(names, seconds=10**4, case_count=10**6, checked_fraction=1.0, finding_count=0):
    metrics = Metrics()
    for name in names:
        metrics.increment(Metric.PIPELINE_SECONDS, seconds, key=name)
        metrics.increment(Metric.PIPELINE_CASES, case_count, key=name)
        metrics.increment(Metric.PIPELINE_CHECKED_CASES, checked_fraction * case_count, key=name)
        metrics.increment(Metric.PIPELINE_FINDINGS, finding_count, key=name)
    return metrics


@pytest.mark.parametrize(
    ("changes", "expected_ratio"),
    [
        ({"finding_count": 8}, 3),
        ({"checked_fraction": 0.2}, 0.2),
        ({"case_count": 10**5}, 0.1),
        ({"seconds": 2500, "case_count": 250_000}, 2),
    ],
    ids=["more findings", "more skips", "higher cost", "less explored"],
)
def test_case_weight_follows_pipeline_metrics(changes, expected_ratio):
    planner = Planner(PRESET.model_copy(update={"adaptive": False}), seed=0)  # No secondary runs.
    metrics = make_metrics(planner.pipelines.keys() - {QPY})
    metrics.merge_from(make_metrics([QPY], **changes))
    weights = compute_policy(planner, metrics).weights
    actual, baseline = (weights[name] / planner.pipelines[name].weight for name in (QPY, "qiskit/pickle"))
    assert actual / baseline == pytest.approx(expected_ratio, rel=0.01)


def test_sampled_cases_use_configured_cpu_share():
    planner = Planner(PRESET.model_copy(update={"adaptive": False, "sampled_share": 0.3}), seed=0)
    metrics = make_metrics(planner.pipelines)
    metrics.merge_from(make_metrics([SAMPLED], case_count=10**4))
    weights = compute_policy(planner, metrics).weights
    sampled_seconds, focused_seconds = weights.pop(SAMPLED) * 1.0, sum(weights.values()) * 0.01
    assert (sampled_seconds, focused_seconds) == pytest.approx((0.3, 0.7), rel=0.01)


def test_api_pipeline_weight_compensates_for_past_cpu_time():
    planner = Planner(PRESET.model_copy(update={"api_share": 0.5}), seed=0)

    def get_api_weight(program_seconds):
        metrics = make_metrics(["qiskit/api"], seconds=100, case_count=10**4)
        metrics.increment(Metric.PIPELINE_SECONDS, program_seconds, key=QPY)
        return compute_policy(planner, metrics).weights["qiskit/api"]

    assert get_api_weight(1000) / get_api_weight(100) == pytest.approx(4, rel=0.01)
    assert get_api_weight(0) / get_api_weight(100) == pytest.approx(0.25, rel=0.01)


@pytest.mark.parametrize(("release", "expected_share"), [("2.6.0", 0.4), ("2.5.1", 0)])
def test_api_cases_use_configured_cpu_share_on_supported_releases(release, expected_share):
    planner = Planner(
        PRESET.model_copy(update={"adaptive": False, "api_share": 0.4}), 0, releases={"qiskit": release}
    )
    weights = compute_policy(planner, make_metrics([*planner.pipelines, SAMPLED, "qiskit/api"])).weights
    assert weights.get("qiskit/api", 0) / sum(weights.values()) == pytest.approx(expected_share, rel=0.01)


def sample_plans(pipeline_name, *triggers):
    rng, policy = Random(0), Policy(triggers=triggers)
    return [avoid_known_bugs(PLANNER.pipelines[pipeline_name], policy, rng) for _ in range(4000)]


@pytest.mark.parametrize(
    ("changes", "expected_fraction"),
    [
        ({}, 0.93),
        ({"step": "qiskit/QuantumCircuit"}, 0.5),
        ({"step": "qiskit/pickle"}, 0),
        ({"after": ("qiskit/transpile",)}, 0),
        ({"needs": (frozenset({"measure"}), frozenset({"qudit"}))}, 0),
    ],
    ids=["pipeline step", "build step", "other step", "needs preceding step", "unreachable"],
)
def test_trigger_is_avoided_with_expected_probability(changes, expected_fraction):
    plans = sample_plans(QPY, replace(MEASURE_TRIGGER, **changes))
    fraction = sum("measure" not in plan.constraints.features for plan in plans) / len(plans)
    assert fraction == pytest.approx(expected_fraction, rel=0.06)


def test_avoidance_excludes_specific_feature_before_base_feature():
    trigger = replace(MEASURE_TRIGGER, needs=(frozenset({"measure"}), frozenset({"gate:iswap"})))
    features = PLANNER.pipelines[QPY].constraints.features
    excluded_features = {features - plan.constraints.features for plan in sample_plans(QPY, trigger)}
    assert excluded_features == {frozenset(), frozenset({"gate:iswap"})}


def test_unconditional_trigger_skips_pipeline_in_most_cases():
    assert 3600 < sample_plans(QPY, replace(MEASURE_TRIGGER, needs=())).count(None) < 3840


@pytest.mark.parametrize(
    ("trigger", "is_triggered"),
    [
        (MEASURE_TRIGGER, lambda case: "measure" in case.source.features),
        (
            Trigger("bbbbbbb", "qiskit/transpile", "", options=("level",)),
            lambda case: case.runs[0].inputs[0].calls[-1].options["level"] != 0,
        ),
    ],
    ids=["feature", "option"],
)
def test_planner_avoids_trigger_in_fraction_of_cases(trigger, is_triggered):
    def count_triggered_cases(*triggers):
        policy = Policy({trigger.step: 1.0}, triggers)
        return sum(is_triggered(PLANNER.generate_case(case_number, policy)) for case_number in range(200))

    assert 0 < count_triggered_cases(trigger) < count_triggered_cases() / 4


class StubPool:
    """One worker, which passes each batch to `run_batch` and records it."""

    def __init__(self, run_batch):
        self.run_batch, self.batches = run_batch, []

    def list_workers(self):
        return ["0"]

    def submit(self, _worker_name, batch):
        self.batches.append(batch)
        future = Future()
        try:
            future.set_result(self.run_batch(batch))
        except BrokenExecutor as error:
            future.set_exception(error)
        return future


def run_coordinator(directory, preset, run_batch):
    """Run three cases, and return the submitted batches and the total metrics."""
    pool = StubPool(run_batch)
    campaign = Campaign(CampaignSettings(preset, 0), "default", "2027-01-02T19:00:00+00:00")
    with ResultsStore.create(directory, campaign) as store:
        coordinator.Coordinator(store, pool, coordinator.CampaignBudget(cases=3)).run()
        return pool.batches, store.get_metrics()


@pytest.mark.parametrize(
    ("is_adaptive", "interval_seconds", "is_weight_updated"),
    [(True, 0, True), (True, 3600, False), (False, 0, False)],
)
def test_coordinator_updates_only_adaptive_policy(
    tmp_path, monkeypatch, is_adaptive, interval_seconds, is_weight_updated
):
    def run_first_case(batch):
        time.sleep(0.1)  # The policy is kept for at least 5% of the elapsed time.
        metrics = make_metrics([QPY], seconds=100, case_count=1)
        return BatchResult(batch.case_numbers[:1], metrics=metrics, triggers=[MEASURE_TRIGGER])

    monkeypatch.setattr(coordinator, "POLICY_INTERVAL_SECONDS", interval_seconds)
    batches, _ = run_coordinator(
        tmp_path, PRESET.model_copy(update={"adaptive": is_adaptive}), run_first_case
    )
    first_policy, *_, last_policy = (batch.policy for batch in batches)
    assert [batch.known_triggers for batch in batches] == [(), (MEASURE_TRIGGER,), (MEASURE_TRIGGER,)]
    assert batches[1].policy.triggers == ((MEASURE_TRIGGER,) if is_adaptive else ())
    assert (last_policy.weights[QPY] < first_policy.weights[QPY] / 100) == is_weight_updated


def test_coordinator_skips_only_case_that_crashes_workers(tmp_path):
    completed_numbers = []

    def crash_on_case_one(batch):
        if 1 in batch.case_numbers:
            raise BrokenExecutor
        completed_numbers.extend(batch.case_numbers)
        return BatchResult(batch.case_numbers)

    batches, metrics = run_coordinator(tmp_path, PRESET, crash_on_case_one)
    assert completed_numbers == [0, 2]
    assert sum(1 in batch.case_numbers for batch in batches) == coordinator.MAX_WORKER_CRASHES
    assert metrics.get_value(Metric.HARNESS_ERRORS) == 1


def test_adaptive_campaign_avoids_a_cheap_known_bug_only_after_finding_it(tmp_path):
    versions, platforms = {"qiskit": "2.6.3", "qiskit-aer": "0.18.4"}, PLANNER.platforms
    costly_ids = get_avoided_bug_ids(platforms, versions, COSTLY_BUG_FRACTION)
    bug_id = min(get_avoided_bug_ids(platforms, versions) - costly_ids)
    pool = StubPool(
        lambda batch: BatchResult(batch.case_numbers[:1], triggers=[replace(MEASURE_TRIGGER, finding=bug_id)])
    )
    campaign = Campaign(CampaignSettings(PRESET, 0), "default", "2027-01-02T19:00:00+00:00", versions)
    with ResultsStore.create(tmp_path, campaign) as store:
        coordinator.Coordinator(store, pool, coordinator.CampaignBudget(cases=2)).run()
    assert [batch.policy.avoided_bug_ids for batch in pool.batches] == [costly_ids, costly_ids | {bug_id}]
