from collections import Counter
from random import Random

from qcross.campaign.pull_request.references import MAX_DISTANCE
from qcross.campaign.pull_request.scheduler import FeatureSelector, Target, TargetScheduler
from qcross.records.metrics import Metrics

TARGETS = [
    *(Target(f"sdk/pass{index}") for index in range(60)),
    *(Target("sdk/api", f"sdk.G{index}", "inverse") for index in range(300)),
]
UNRELATED = dict.fromkeys(TARGETS, MAX_DISTANCE + 1)


def simulate_cases(scheduler, reaching_targets, case_count, metrics):
    rng, seconds = Random(0), Counter()
    for _ in range(case_count):
        target = scheduler.select_target(rng)
        cost = 0.01 if target.entry_name else 0.04
        scheduler.record_case(target, cost, ["site"] if target in reaching_targets else [], metrics)
        seconds[target] += cost
    return seconds


def test_most_time_goes_to_the_targets_that_reach_the_change_and_is_shared_through_metrics():
    reaching_targets, metrics = {TARGETS[7], TARGETS[200]}, Metrics()
    seconds = simulate_cases(TargetScheduler(UNRELATED, {"site": 1}), reaching_targets, 4000, metrics)
    assert all(seconds[target] > 0.3 * seconds.total() for target in reaching_targets)
    assert seconds.keys() == set(TARGETS)
    resumed_scheduler = TargetScheduler(UNRELATED, {"site": 1})
    resumed_scheduler.load_metrics(metrics)
    assert resumed_scheduler.compute_weights()[TARGETS[7].key] > 0.3


def test_survey_starts_with_the_nearest_target():
    scheduler = TargetScheduler(UNRELATED | {TARGETS[250]: 0}, {"site": 1})
    assert simulate_cases(scheduler, set(), 10, Metrics()).most_common(1)[0][0] == TARGETS[250]


def test_feature_selector_learns_the_gate_that_a_site_needs():
    rng, selector, gates = Random(0), FeatureSelector(), [f"gate:{index}" for index in range(30)]
    for _ in range(200):
        features = frozenset({"measure", *rng.sample(gates, 4)})
        selector.record_program(features, ["site"] if "gate:3" in features else [])
    assert Counter(selector.sample_feature(rng) for _ in range(50))["gate:3"] >= 45
