"""Assertions on sampled counts, and their power analysis."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qcross.errors import BadInput
from qcross.reference.equivalence import compute_total_variation
from qcross.testing.arguments import validate_fraction, validate_integer, validate_range
from qcross.testing.diagrams import join_paragraphs
from qcross.testing.mismatch_report import format_probability_table
from qcross.testing.noise import EPSILON, SamplingNoise, TwoSampleNoise
from qcross.testing.outcomes import Positions, is_sample, parse_counts, parse_target

type Weights = dict[str, float]
"""Maps each outcome to its count or its probability."""

__tracebackhide__ = True

FALSE_FAILURE_RATE = 1e-6
POWER = 0.8
MAX_SHOTS = 10**9


@dataclass(frozen=True)
class Plan:
    """The error rates of a distribution test. Distances are total variation distances."""

    shots: int
    tolerance: float
    """A sample fails at this distance from its target."""
    false_failure_rate: float
    """An upper bound on the probability that a correct sampler fails."""
    noise_floor: float
    detectable: float
    """The smallest distance, in any direction, that is detected with probability `power`."""
    power: float
    _noise: SamplingNoise = field(repr=False, compare=False)

    def power_at(self, distance: float) -> float:
        """Return a lower bound on the probability of detecting a sampler at `distance` from the target."""
        return self._noise.compute_power(self.tolerance, validate_fraction("distance", distance))

    def __str__(self) -> str:
        return (
            f"With {self.shots:,} shots and a tolerance of {self.tolerance:.3g}, a correct sampler fails with "
            f"probability at most {self.false_failure_rate:.2g}.\nAn error of {self.detectable:.3g} or more is "
            f"detected with probability at least {self.power:.0%}."
        )


def plan_distribution(
    target: Any,
    *,
    shots: int | None = None,
    tolerance: float | None = None,
    false_failure_rate: float | None = None,
    detect: float | None = None,
    power: float = POWER,
    positions: Positions = None,
) -> Plan:
    """Plan a test against `target` for `shots`, or for the fewest shots that detect the distance `detect`."""
    if (shots is None) == (detect is None):
        raise BadInput(f"Pass exactly one of shots and detect, not {shots=} and {detect=}.")
    validate_fraction("power", power)
    expected, baseline = _parse_target_or_baseline(target, positions)
    failure_rate = _resolve_false_failure_rate(tolerance, false_failure_rate)

    def is_sufficient(shots: int) -> bool:
        noise = _make_sampling_noise(expected, shots, baseline)
        threshold = tolerance or noise.find_tolerance(failure_rate)
        is_valid = threshold <= noise.max_distance and (tolerance is None or tolerance >= noise.floor)
        return is_valid and noise.compute_power(threshold, validate_fraction("detect", detect)) >= power

    if shots is None:
        if not is_sufficient(shots := MAX_SHOTS):
            raise BadInput(f"No number of shots up to {shots:,} detects an error of {detect} in this test.")
        lower_bound = 0
        while shots - lower_bound > 1:
            midpoint = (lower_bound + shots) // 2
            lower_bound, shots = (lower_bound, midpoint) if is_sufficient(midpoint) else (midpoint, shots)
    shots = validate_integer("shots", shots, 1, MAX_SHOTS)
    return _make_plan(_make_sampling_noise(expected, shots, baseline), tolerance, failure_rate, power)


def assert_distribution(
    samples: Any,
    target: Any,
    *,
    tolerance: float | None = None,
    false_failure_rate: float | None = None,
    positions: Positions = None,
) -> Plan:
    """Assert that `samples` follow the `target` distribution, and return the test's error rates.

    Args:
        samples: A dict of counts, a list of outcomes, or an array with a row for each shot.
        target: A dict of probabilities, a circuit, or a baseline sample.
        tolerance: The total variation distance at which the samples fail. Use it for noisy hardware.
        false_failure_rate: The probability that a correct sampler fails, 1e-6 by default.
        positions: The digits to compare, as Python indices into the outcome string.
    """
    counts = parse_counts(samples, positions)
    expected, baseline = _parse_target_or_baseline(target, positions)
    if (bit_count := len(next(iter(counts)))) != (target_width := len(next(iter(expected)))):
        raise BadInput(f"The samples have {bit_count} digits, but the target's outcomes have {target_width}.")
    rate, actual = _resolve_false_failure_rate(tolerance, false_failure_rate), _to_frequencies(counts)
    mixture = _to_frequencies(Counter(counts) + Counter(baseline)) if baseline else expected
    plan = _make_plan(_make_sampling_noise(mixture, _count_shots(counts), baseline), tolerance, rate, POWER)
    distance = compute_total_variation(expected, actual)
    impossible_outcomes = [] if tolerance or baseline else sorted(counts.keys() - expected.keys())
    if distance >= plan.tolerance - EPSILON:
        summary = f"Total variation distance {distance:.3g} is not below tolerance {plan.tolerance:.3g}."
    elif impossible_outcomes:
        summary = f"The samples include {impossible_outcomes[0]}, whose target probability is 0."
    else:
        return plan
    reversed_sample = {outcome[::-1]: frequency for outcome, frequency in actual.items()}
    reverse_distance = compute_total_variation(expected, reversed_sample)
    is_reversed = reverse_distance < plan.tolerance and reversed_sample.keys() <= mixture.keys()
    hint = "The samples match with their digits in reverse order." if is_reversed else ""
    table = format_probability_table(expected, actual)
    raise AssertionError(join_paragraphs(summary, table, hint, str(plan)))


def assert_sampled_expectation(
    samples: Any,
    expected: float,
    *,
    positions: Positions = None,
    tolerance: float | None = None,
    false_failure_rate: float | None = None,
) -> float:
    """Assert the mean of the Z product over `positions`, and return the smallest detectable error."""
    validate_range("expected", expected, -1)
    counts = parse_counts(samples, positions)
    mean = sum(weight * (-1) ** outcome.count("1") for outcome, weight in _to_frequencies(counts).items())
    # The parity is a Bernoulli variable, and an error in its mean is twice the total variation distance.
    parities = {bit: mass for bit, mass in (("0", (1 + expected) / 2), ("1", (1 - expected) / 2)) if mass}
    failure_rate = _resolve_false_failure_rate(tolerance, false_failure_rate)
    noise = _make_sampling_noise(parities, _count_shots(counts), None)
    plan = _make_plan(noise, tolerance and tolerance / 2, failure_rate, POWER, scale=2)
    if abs(mean - expected) / 2 >= plan.tolerance - EPSILON:
        raise AssertionError(
            f"The mean over {plan.shots:,} shots is {mean:.4g}, not {expected:.4g} within {2 * plan.tolerance:.3g}. "
            f"A correct sampler fails with probability at most {plan.false_failure_rate:.2g}."
        )
    return 2 * plan.detectable


def _parse_target_or_baseline(target: Any, positions: Positions) -> tuple[Weights, Weights | None]:
    """Return the distribution of `target`, and its counts if it is a baseline sample."""
    if not is_sample(target):
        return parse_target(target, positions), None
    baseline = parse_counts(target, positions)
    return _to_frequencies(baseline), baseline


def _resolve_false_failure_rate(tolerance: float | None, rate: float | None) -> float:
    if tolerance is not None:
        if rate is not None:
            raise BadInput(f"Pass either tolerance ({tolerance!r}) or false_failure_rate ({rate!r}).")
        validate_fraction("tolerance", tolerance)
    return validate_fraction("false_failure_rate", FALSE_FAILURE_RATE if rate is None else rate)


def _make_plan(
    noise: SamplingNoise, tolerance: float | None, failure_rate: float, power: float, scale: int = 1
) -> Plan:
    shots = noise.shots
    if tolerance is not None and tolerance < noise.floor:
        raise BadInput(
            f"A tolerance of {scale * tolerance:g} is below the noise floor, which is {scale * noise.floor:.4g} "
            f"at {shots:,} shots. Increase it, use about {(noise.floor / tolerance) ** 2:.2g} times the shots, "
            "or pass false_failure_rate instead."
        )
    threshold = tolerance or noise.find_tolerance(failure_rate)
    if threshold > noise.max_distance + EPSILON:
        hint = "Decrease tolerance." if tolerance else "Increase shots, or compare fewer `positions`."
        raise BadInput(
            f"This test cannot fail: no sample of {shots:,} shots is further than {scale * noise.max_distance:.3g} "
            f"from the target, and the tolerance is {scale * threshold:.3g}. {hint}"
        )
    min_distance = noise.find_detectable_distance(threshold, power)
    actual_rate = noise.compute_false_failure_rate(threshold)
    return Plan(shots, threshold, actual_rate, noise.floor, min_distance, power, noise)


def _make_sampling_noise(distribution: Weights, shots: int, baseline: Weights | None) -> SamplingNoise:
    probabilities = np.fromiter(distribution.values(), float)
    is_binary = set("".join(distribution)) <= {"0", "1"}
    has_full_support = is_binary and len(probabilities) == 1 << len(next(iter(distribution)))
    if baseline is None:
        return SamplingNoise(probabilities, shots, has_full_support)
    return TwoSampleNoise(probabilities, shots, has_full_support, _count_shots(baseline))


def _count_shots(counts: Mapping[str, float]) -> int:
    return round(sum(counts.values()))


def _to_frequencies(counts: Mapping[str, float]) -> dict[str, float]:
    shot_count = _count_shots(counts)
    return {outcome: hit_count / shot_count for outcome, hit_count in counts.items()}
