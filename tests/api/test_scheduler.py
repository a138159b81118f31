from collections import Counter
from random import Random
from unittest.mock import Mock

import pytest

from qcross.campaign.api_cases import ApiCaseRunner, ApiScheduler
from qcross.cases.preset import load_preset
from qcross.records.metrics import Metrics
from qcross.runtime.api.messages import PropertySummary


def measure_seconds(properties, get_cost):
    """Return the CPU seconds that each target receives, given its seconds, choice count and failure per case."""
    scheduler, rng, seconds_by_target = ApiScheduler(properties, is_adaptive=True), Random(0), Counter()
    for _ in range(3000):
        target = scheduler.select_target(rng)
        seconds, choice_count, has_failed = get_cost(*target)
        scheduler.record_cost(target, seconds, choice_count, has_failed=has_failed)
        seconds_by_target[target] += seconds
    return seconds_by_target


def test_properties_share_time_by_weight_and_not_by_cost():
    properties = [PropertySummary("slow", "", 1, ["entry"]), PropertySummary("fast", "", 2, ["entry"])]
    seconds = measure_seconds(properties, lambda _, name: (0.1 if name == "slow" else 0.01, 0, False))
    assert seconds["entry", "fast"] / seconds["entry", "slow"] == pytest.approx(2, rel=0.05)


def test_entries_get_more_time_for_choices_and_less_for_failures():
    costs = {"constant": (0.01, 0, False), "template": (0.01, 2, False), "failing": (0.01, 0, True)}
    seconds = measure_seconds([PropertySummary("matrix", "", 1, list(costs))], lambda name, _: costs[name])
    ratios = [seconds[name, "matrix"] / seconds["constant", "matrix"] for name in ("template", "failing")]
    assert ratios == pytest.approx([3, 0.25], rel=0.05)


def test_planner_target_and_script_have_independent_random_streams(sdk_processes, monkeypatch):
    first_draws = [Random("0/1").random()]  # The planner's draw for case 1 of seed 0.

    def select_target(rng):
        first_draws.append(rng.random())
        return "entry", "property"

    def generate_script(_entry_name, _property_name, seed, _choices):
        first_draws.append(Random(seed).random())
        return "a reason to skip"

    runner = ApiCaseRunner(sdk_processes, "cirq", load_preset("api"))
    monkeypatch.setattr(runner, "_scheduler", Mock(select_target=select_target))
    monkeypatch.setattr(runner.executor, "generate_script", generate_script)
    runner.run_case("0/1", Metrics())
    assert len(set(first_draws)) == 3
