"""Statistical tests on counts. docs/oracles.md derives the false-positive rate from these levels."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

KS_LEVEL = 0.05
FLAG_LEVEL = 1e-3
"""Counts with a p-value below this level are resampled."""
CONFIRMATION_LEVEL = 1e-12
CONFIRMATION_SHOT_FACTOR = 8
ROUNDING_TOLERANCE = 1e-6
"""The absolute error allowed in each probability, because samplers may use single precision."""

Floats = NDArray[np.float64]


def compute_fit_p_value(
    counts: Mapping[str, int], expected: Mapping[str, float], tolerance: float = ROUNDING_TOLERANCE
) -> float:
    """Return an upper bound on the p-value of `counts` under `expected`, valid at any sample size.

    This is a union bound over Chernoff bounds (each outcome, all impossible outcomes, each digit's marginal) and
    a McDiarmid bound (total variation distance).
    """
    shots = sum(counts.values())
    probabilities = np.fromiter(expected.values(), float, len(expected))
    frequencies = np.fromiter((counts.get(outcome, 0) for outcome in expected), float, len(expected)) / shots
    impossible_frequency = sum(count for outcome, count in counts.items() if outcome not in expected) / shots
    is_nonzero = np.array(list(expected))[:, None].view(np.uint32) > ord("0")  # For each outcome and digit.
    distance = (np.abs(frequencies - probabilities).sum() + impossible_frequency) / 2
    mean_distance_bound = np.sqrt(probabilities * np.abs(1 - probabilities) / shots).sum() / 2
    bounds = (
        _compute_chernoff_bound(frequencies, probabilities, shots, tolerance),
        _compute_chernoff_bound(np.array([impossible_frequency]), np.zeros(1), shots, tolerance),
        _compute_chernoff_bound(frequencies @ is_nonzero, probabilities @ is_nonzero, shots, tolerance),
        math.exp(-2 * shots * max(0.0, distance - mean_distance_bound - tolerance) ** 2),
    )
    return min(1.0, len(bounds) * min(bounds))


def _compute_chernoff_bound(frequencies: Floats, expected: Floats, shots: int, tolerance: float) -> float:
    """Return a two-sided tail bound for the largest deviation of `frequencies` from `expected`."""
    x = np.clip(frequencies, 1e-300, 1 - 1e-16)
    y = np.clip(np.clip(x, expected - tolerance, expected + tolerance), 1e-300, 1 - 1e-16)
    divergence = x * np.log(x / y) + (1 - x) * np.log((1 - x) / (1 - y))
    return 2 * len(frequencies) * math.exp(-shots * max(0.0, divergence.max()))


def compute_ks_p_value(left: NDArray[np.int64], right: NDArray[np.int64]) -> float:
    """Return the asymptotic two-sample Kolmogorov-Smirnov p-value. Ties make it conservative."""
    from scipy.special import kolmogorov  # Slow to import, and most commands never sample.

    left, right = np.sort(left), np.sort(right)
    points = np.concatenate([left, right])
    cdfs = [np.searchsorted(sample, points, side="right") / len(sample) for sample in (left, right)]
    effective_size = len(left) * len(right) / (len(left) + len(right))
    return float(kolmogorov(math.sqrt(effective_size) * np.abs(cdfs[0] - cdfs[1]).max()))


def compute_detectable_bias(shots: int, bit_count: int) -> float:
    """Return the bias in one of `bit_count` uniform bits that is flagged with probability 0.5."""
    return math.sqrt(math.log(4 * 2 * bit_count / FLAG_LEVEL) / (2 * shots))
