"""Divides CPU time among targets, by how often their cases reach the changed code.

The statistics are metrics, so all workers and a resumed campaign share them.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from random import Random
from typing import NamedTuple

from qcross.records.changes import OUTPUT_SITE
from qcross.records.metrics import Metric, Metrics

DISTANCE_WEIGHTS = (8.0, 4.0, 2.0, 1.0, 3.0)
"""The total survey weight of the targets at each static distance from a change. The last is for unrelated targets."""
AIMED_SHARE = 0.8
PARTIAL_AIMED_SHARE = 0.6
"""The aimed share while some site is unreached."""
SURVEY_DECAY_CASES = 30
"""The survey weight of a target that has reached no site is halved after this many cases."""
PRIOR_CASE_SECONDS = 0.02
MAX_FIRST_CASE_SECONDS = 0.2
"""The most that is charged for a target's first case, which may import modules."""
UPDATE_INTERVAL_CASES = 25
MIN_FEATURE_LIFT = 1.3


class Target(NamedTuple):
    """A pipeline, or one property of an API entry."""

    pipeline_name: str
    entry_name: str = ""
    property_name: str = ""

    @property
    def key(self) -> str:
        return f"{self.entry_name} ({self.property_name})" if self.entry_name else self.pipeline_name


class TargetScheduler:
    """Weighted fair queueing: the next target is the one that has used the least CPU time for its weight."""

    def __init__(self, distances: Mapping[Target, int], site_weights: Mapping[str, float]) -> None:
        self._targets = {target.key: target for target in distances}
        self._site_weights = site_weights
        # Programs and API cases get equal weight at each distance, however many targets each has.
        classes = {target.key: (bool(target.entry_name), distance) for target, distance in distances.items()}
        class_sizes = Counter(classes.values())
        self._priors = {key: DISTANCE_WEIGHTS[item[1]] / class_sizes[item] for key, item in classes.items()}
        self.load_metrics(Metrics())

    def load_metrics(self, metrics: Metrics) -> None:
        """Replace the statistics by the campaign's totals."""
        self._case_counts, self._seconds = defaultdict[str, float](float), defaultdict[str, float](float)
        self._hit_counts = defaultdict[str, defaultdict[str, float]](lambda: defaultdict(float))
        for (metric, _, key), value in metrics.counts.items():
            if metric == Metric.TARGET_CASES:
                self._case_counts[key] = value
            elif metric == Metric.TARGET_SECONDS:
                self._seconds[key] = value
            elif metric == Metric.TARGET_HITS and (target_key := key.partition("\t")[0]) in self._targets:
                self._hit_counts[key.partition("\t")[2]][target_key] = value
        self._cases_until_update = 0

    def select_target(self, rng: Random) -> Target:
        if self._cases_until_update <= 0:
            self._weights = self.compute_weights()
            self._queue = [(self._compute_deadline(key, rng), key) for key in self._weights]
            heapq.heapify(self._queue)
            self._cases_until_update = UPDATE_INTERVAL_CASES + sum(map(len, self._hit_counts.values())) // 100
        elif (last_key := self._queue[0][1]) in self._weights:  # Its last case has been charged since.
            heapq.heapreplace(self._queue, (self._compute_deadline(last_key, rng), last_key))
        self._cases_until_update -= 1
        return self._targets[self._queue[0][1]]

    def record_case(self, target: Target, seconds: float, sites: Collection[str], metrics: Metrics) -> None:
        """Update the statistics, and add the same amounts to `metrics`."""
        key = target.key
        seconds = seconds if self._case_counts[key] else min(seconds, MAX_FIRST_CASE_SECONDS)
        self._case_counts[key] += 1
        self._seconds[key] += seconds
        metrics.increment(Metric.TARGET_CASES, key=key)
        metrics.increment(Metric.TARGET_SECONDS, seconds, key=key)
        for site in filter(self._site_weights.__contains__, sites):
            if site not in self._hit_counts:
                self._cases_until_update = 0
            self._hit_counts[site][key] += 1
            metrics.increment(Metric.TARGET_HITS, key=f"{key}\t{site}")

    def compute_weights(self) -> dict[str, float]:
        """Return each target's fraction of CPU time, by key."""
        aimed_weights = defaultdict[str, float](float)
        for site, hit_counts in self._hit_counts.items():
            for is_api in (False, True):
                scores = {
                    key: math.sqrt(self._priors[key] * hit_count / self._case_counts[key])
                    for key, hit_count in hit_counts.items()
                    if bool(self._targets[key].entry_name) == is_api
                }
                for key, share in _normalize_weights(scores).items():
                    aimed_weights[key] += self._site_weights[site] * share
        survey_weights = {
            key: prior if key in aimed_weights else prior / (1 + self._case_counts[key] / SURVEY_DECAY_CASES)
            for key, prior in self._priors.items()
        }
        is_complete = self._hit_counts.keys() >= self._site_weights.keys() - {OUTPUT_SITE}
        aimed_share = (AIMED_SHARE if is_complete else PARTIAL_AIMED_SHARE) if aimed_weights else 0.0
        aimed_shares = _normalize_weights(aimed_weights)
        return {
            key: aimed_share * aimed_shares.get(key, 0.0) + (1 - aimed_share) * survey_share
            for key, survey_share in _normalize_weights(survey_weights).items()
        }

    def _compute_deadline(self, key: str, rng: Random) -> float:
        """The random term spreads equal targets over time, and over workers."""
        return (self._seconds[key] + PRIOR_CASE_SECONDS * rng.random()) / self._weights[key]


def _normalize_weights(weights: Mapping[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}


class FeatureSelector:
    """Learns which program features, such as gates, a site needs."""

    def __init__(self) -> None:
        self._case_count, self._feature_counts = 0, Counter[str]()
        self._hit_counts = Counter[str]()
        self._hit_feature_counts = defaultdict[str, Counter[str]](Counter)

    def record_program(self, features: frozenset[str], sites: Collection[str]) -> None:
        self._case_count += 1
        self._feature_counts.update(features)
        self._hit_counts.update(sites)
        for site in sites:
            self._hit_feature_counts[site].update(features)

    def sample_feature(self, rng: Random) -> str | None:
        """Return a feature that is in most programs that reach a rare site, and in fewer of the others."""
        if not self._hit_counts:
            return None
        site = rng.choices(list(self._hit_counts), [1 / count for count in self._hit_counts.values()])[0]
        weights = {}
        for feature, count in sorted(self._hit_feature_counts[site].items()):
            necessity = count / self._hit_counts[site]
            lift = necessity * self._case_count / self._feature_counts[feature]
            if lift > MIN_FEATURE_LIFT:
                weights[feature] = necessity**4 * math.log(lift)
        return rng.choices(list(weights), list(weights.values()))[0] if weights else None
