"""Allocation of a campaign's CPU time to its pipelines."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from functools import partial

from qcross.cases.planner import Planner
from qcross.cases.policy import SAMPLED, Policy
from qcross.records.metrics import Metric, Metrics

PRIOR_CASE_COUNT = 5
PRIOR_SECONDS = {SAMPLED: 0.2}
DEFAULT_PRIOR_SECONDS = 0.01
"""The assumed cost of a focused case or a secondary run until its pipeline has been measured."""
EXPLORATION_SECONDS = 3.0
"""A pipeline keeps a high score until it has used about this many CPU seconds."""
MAX_SHARE_CORRECTION = 4.0
MAX_SECONDARY_SHARE = 0.85
"""The maximum fraction of a pipeline's CPU time that it spends in secondary runs."""
APPLICABILITY_CHECK_SECONDS = 0.00002
"""The cost of checking whether a secondary pipeline accepts a program."""


def compute_policy(planner: Planner, metrics: Metrics) -> Policy:
    """Return the case weights and secondary run rates at which each pipeline uses its CPU share."""
    shares = _compute_shares(planner, metrics)
    secondary_run_rates: dict[str, dict[str, float]] = {}
    for platform in planner.platforms if planner.preset.adaptive else ():
        names = (name for name, pipeline in planner.pipelines.items() if pipeline.platform is platform)
        platform_shares = {name: shares[name] for name in names}
        if case_rate := _solve_case_rate(platform_shares, metrics):
            rates = secondary_run_rates[platform.name] = {}
            for name, cpu_share in platform_shares.items():
                cost = _estimate_secondary_cost(name, metrics)
                secondary_share = _compute_secondary_share(cpu_share, case_rate, cost)
                shares[name] = cpu_share - secondary_share
                rates[name] = _round_rate(secondary_share / case_rate / cost)
    weights = {name: _round_rate(shares[name] / _estimate_case_cost(name, metrics)) for name in shares}
    return Policy(weights, secondary_run_rates=secondary_run_rates)


def _compute_secondary_share(cpu_share: float, case_rate: float, secondary_cost: float) -> float:
    """Return the part of `cpu_share` for secondary runs, of which a pipeline has at most one per case."""
    return min(MAX_SECONDARY_SHARE * cpu_share, case_rate * secondary_cost)


def _solve_case_rate(cpu_shares: Mapping[str, float], metrics: Metrics) -> float:
    """Return the fixed point in cases per second: more cases allow more secondary runs, which displace cases."""
    estimates = [
        (cpu_share, _estimate_case_cost(name, metrics), _estimate_secondary_cost(name, metrics))
        for name, cpu_share in cpu_shares.items()
    ]

    def compute_max_rate(case_rate: float) -> float:
        return sum(
            (cpu_share - _compute_secondary_share(cpu_share, case_rate, secondary_cost)) / case_cost
            for cpu_share, case_cost, secondary_cost in estimates
        )

    step = compute_max_rate(0) / 1000
    return step * bisect_left(range(1000), True, key=lambda i: i * step >= compute_max_rate(i * step))


def _compute_shares(planner: Planner, metrics: Metrics) -> dict[str, float]:
    """Return each pipeline's fraction of CPU time, not of cases, because their costs differ by a factor of 100."""
    pipelines = planner.pipelines
    sampled_share = planner.preset.sampled_share if pipelines else 1.0
    scores = {name: pipeline.weight * _compute_score(name, metrics) for name, pipeline in pipelines.items()}
    total_score = sum(scores.values())
    focused_shares = {name: (1 - sampled_share) * score / total_score for name, score in scores.items()}
    api_scores = {name: _compute_score(name, metrics) for name in planner.api_platforms}
    api_share = planner.preset.api_share if api_scores else 0.0
    shares = {
        name: (1 - api_share) * share for name, share in (focused_shares | {SAMPLED: sampled_share}).items()
    }
    shares |= {name: api_share * score / sum(api_scores.values()) for name, score in api_scores.items()}
    corrected_names = (SAMPLED, *api_scores) if planner.preset.adaptive else ()
    return shares | {name: _correct_share(name, shares[name], metrics) for name in corrected_names}


def _correct_share(pipeline_name: str, share: float, metrics: Metrics) -> float:
    """Raise the share of a pipeline that has had less CPU time than its share, and lower it after a surplus.

    Case weights alone miss the shares, because a few slow cases dominate a pipeline's time.
    """
    target_seconds = share * metrics.get_total(Metric.PIPELINE_SECONDS)
    actual_seconds = metrics.get_value(Metric.PIPELINE_SECONDS, key=pipeline_name)
    ratio = (target_seconds + EXPLORATION_SECONDS) / (actual_seconds + EXPLORATION_SECONDS)
    return share * min(MAX_SHARE_CORRECTION, max(1 / MAX_SHARE_CORRECTION, ratio**3))


def _compute_score(pipeline_name: str, metrics: Metrics) -> float:
    """Return a score that rises with findings per CPU second and falls with the fraction of skipped cases."""
    get_value = partial(metrics.get_value, key=pipeline_name)
    pipeline_seconds = EXPLORATION_SECONDS + get_value(Metric.PIPELINE_SECONDS)
    discovery_rate = (1 + get_value(Metric.PIPELINE_FINDINGS)) / pipeline_seconds
    checked_fraction = (1 + get_value(Metric.PIPELINE_CHECKED_CASES)) / (1 + get_value(Metric.PIPELINE_CASES))
    return math.sqrt(discovery_rate) * checked_fraction


def _estimate_case_cost(pipeline_name: str, metrics: Metrics) -> float:
    get_value = partial(metrics.get_value, key=pipeline_name)
    prior_seconds = PRIOR_CASE_COUNT * PRIOR_SECONDS.get(pipeline_name, DEFAULT_PRIOR_SECONDS)
    pipeline_seconds = get_value(Metric.PIPELINE_SECONDS) - get_value(Metric.SECONDARY_RUN_SECONDS)
    return (prior_seconds + pipeline_seconds) / (PRIOR_CASE_COUNT + get_value(Metric.PIPELINE_CASES))


def _estimate_secondary_cost(pipeline_name: str, metrics: Metrics) -> float:
    get_value = partial(metrics.get_value, key=pipeline_name)
    secondary_seconds = DEFAULT_PRIOR_SECONDS + get_value(Metric.SECONDARY_RUN_SECONDS)
    return APPLICABILITY_CHECK_SECONDS + secondary_seconds / (1 + get_value(Metric.SECONDARY_RUNS))


def _round_rate(rate: float) -> float:
    """Round `rate` to four significant digits, because every policy is stored."""
    return float(f"{rate:.4g}")
