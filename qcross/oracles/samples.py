"""The sampling oracle. Unlikely counts are a failure only if a larger sample confirms them."""

from collections.abc import Callable, Mapping

from qcross.oracles import statistics
from qcross.oracles.verdicts import Failure, FailureKind, Skip

type Counts = Mapping[str, int]


def check_samples(
    sample_counts: Callable[[int, bool], Counts | Failure | Skip],
    expected: Mapping[str, float],
    shot_count: int,
    tolerance: float = statistics.ROUNDING_TOLERANCE,
) -> Failure | Skip | None:
    """Return None if the counts fit `expected`, allowing an error of `tolerance` in each probability.

    `sample_counts(shot_count, is_confirmation)` returns an independent sample, or a verdict on error.
    """
    for is_confirmation, level in ((False, statistics.FLAG_LEVEL), (True, statistics.CONFIRMATION_LEVEL)):
        shot_count *= statistics.CONFIRMATION_SHOT_FACTOR if is_confirmation else 1
        counts = sample_counts(shot_count, is_confirmation)
        if isinstance(counts, Failure | Skip):
            return counts
        if (sample_count := sum(counts.values())) != shot_count:
            message = f"The sampler returned {sample_count} samples for {shot_count} shots."
            return Failure(FailureKind.WRONG_SAMPLES, message)
        if (p_value := statistics.compute_fit_p_value(counts, expected, tolerance)) >= level:
            return None
    message = f"The p-value of {shot_count} new samples is below {max(p_value, 1e-300):.0e}."
    return Failure(FailureKind.WRONG_SAMPLES, message)
