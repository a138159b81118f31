"""Bounds on the total variation distance between a correct sample and its target distribution.

The distance is at least t exactly when the frequency of some subset of outcomes exceeds its probability by t.
With few outcomes, a union bound covers all subsets, and is exact for two outcomes. With many, the distance
concentrates around its mean, because one shot changes it by at most 1 / shots (McDiarmid's inequality).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MAX_ENUMERATED_OUTCOMES = 10
EPSILON = 1e-9
"""Prevents rounding errors from changing the result when a distance equals the tolerance."""


@dataclass(frozen=True)
class SamplingNoise:
    probabilities: Floats
    shots: int
    has_full_support: bool

    @property
    def effective_shots(self) -> float:
        return self.shots

    @property
    def floor(self) -> float:
        """Three times the approximate mean distance of a correct sample."""
        return 3 * self._total_deviation / math.sqrt(2 * math.pi * self.effective_shots)

    @property
    def max_distance(self) -> float:
        return 1 - float(self.probabilities.min()) if self.has_full_support else 1.0

    def compute_false_failure_rate(self, tolerance: float) -> float:
        """Return an upper bound on the probability that a correct sample's distance reaches `tolerance`."""
        exponent = -2 * self.effective_shots
        concentration_bound = math.exp(exponent * max(0.0, tolerance - self._mean_distance) ** 2)
        return min(concentration_bound, self._compute_union_bound(tolerance))

    def compute_power(self, tolerance: float, distance: float) -> float:
        """Return a lower bound on the failure probability of any distribution at `distance` from the target."""
        is_enumerable = len(self.probabilities) <= MAX_ENUMERATED_OUTCOMES
        masses = self._subset_masses if is_enumerable else np.linspace(0, 1, 201)[1:]
        masses = masses if is_enumerable and self.has_full_support else np.append(masses, 0.0)
        masses = masses[masses + distance <= 1 + EPSILON]
        powers = self._compute_binomial_tail(masses + tolerance, np.minimum(masses + distance, 1))
        return float(powers.min()) if len(masses) else 1.0

    def find_tolerance(self, rate: float) -> float:
        return _bisect_minimum(lambda tolerance: self.compute_false_failure_rate(tolerance) <= rate, 2.0)

    def find_detectable_distance(self, tolerance: float, power: float) -> float:
        return _bisect_minimum(lambda distance: self.compute_power(tolerance, distance) >= power, 1.0)

    @cached_property
    def _total_deviation(self) -> float:
        return float(np.sqrt(np.abs(self.probabilities * (1 - self.probabilities))).sum())

    @cached_property
    def _mean_distance(self) -> float:
        """The mean distance, from de Moivre's formula for the mean deviation of a binomial."""
        from scipy.special import gammaln, xlogy  # Slow to import, and only samples need it.

        masses, shots = self.probabilities, self.shots
        counts = np.minimum(np.floor(shots * masses) + 1, shots)
        log_binomial = gammaln(shots + 1) - gammaln(counts + 1) - gammaln(shots - counts + 1)
        log_terms = log_binomial + xlogy(counts, masses) + xlogy(shots - counts + 1, np.abs(1 - masses))
        return float((counts * np.exp(log_terms)).sum() / shots)

    @cached_property
    def _subset_masses(self) -> Floats:
        """The probability mass of each non-empty proper subset of outcomes."""
        outcome_count = len(self.probabilities)
        membership = np.arange(1, (1 << outcome_count) - 1)[:, None] >> np.arange(outcome_count) & 1
        return np.asarray(np.minimum(membership @ self.probabilities, 1))

    def _compute_union_bound(self, tolerance: float) -> float:
        if len(self.probabilities) <= MAX_ENUMERATED_OUTCOMES:
            subset_masses = self._subset_masses
            return float(self._compute_binomial_tail(subset_masses + tolerance, subset_masses).sum())
        return self._compute_hoeffding_bound(tolerance)

    def _compute_hoeffding_bound(self, tolerance: float) -> float:
        exponent = len(self.probabilities) * math.log(2) - 2 * self.effective_shots * tolerance**2
        return math.exp(min(0.0, exponent))

    def _compute_binomial_tail(self, frequency: Floats, probability: Floats) -> Floats:
        """Return the probability that an event of `probability` is observed with at least `frequency`."""
        from scipy.special import bdtrc

        max_count = np.maximum(np.ceil(self.shots * (frequency - EPSILON)) - 1, 0)
        return np.asarray(bdtrc(np.minimum(max_count, self.shots), self.shots, probability))


@dataclass(frozen=True)
class TwoSampleNoise(SamplingNoise):
    """The noise between two samples of one unknown distribution. `probabilities` holds the pooled frequencies.

    Conditioned on the pooled sample, the two are a random partition of it, so the same inequalities hold.
    """

    baseline_shots: int

    @property
    def effective_shots(self) -> float:
        return self.shots * self.baseline_shots / (self.shots + self.baseline_shots + 2)

    @property
    def max_distance(self) -> float:
        return 1.0

    def compute_power(self, tolerance: float, distance: float) -> float:
        return -math.expm1(-2 * self.effective_shots * max(0.0, distance - tolerance) ** 2)

    @cached_property
    def _mean_distance(self) -> float:
        return self._total_deviation / (2 * math.sqrt(self.effective_shots))

    def _compute_union_bound(self, tolerance: float) -> float:
        return self._compute_hoeffding_bound(tolerance)


def _bisect_minimum(predicate: Callable[[float], bool], upper_bound: float) -> float:
    lower_bound = 0.0
    for _ in range(26):
        midpoint = (lower_bound + upper_bound) / 2
        lower_bound, upper_bound = (lower_bound, midpoint) if predicate(midpoint) else (midpoint, upper_bound)
    return upper_bound
