import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

from qcross.oracles.statistics import (
    CONFIRMATION_LEVEL,
    CONFIRMATION_SHOT_FACTOR,
    FLAG_LEVEL,
    compute_detectable_bias,
    compute_fit_p_value,
    compute_ks_p_value,
)


def to_outcome_dict(values):
    bit_count = (len(values) - 1).bit_length()
    return {f"{index:0{bit_count}b}": value for index, value in enumerate(values.tolist()) if value}


def sample_counts(rng, probabilities, shots):
    return to_outcome_dict(rng.multinomial(shots, probabilities))


@pytest.mark.parametrize("bit_count", [1, 3, 11])
@pytest.mark.parametrize("concentration", [0.02, 1.0])
def test_fit_bound_holds_for_correct_sampler(bit_count, concentration):
    rng = np.random.default_rng(bit_count)
    probabilities = rng.dirichlet(np.full(2**bit_count, concentration))
    p_values = np.array(
        [
            compute_fit_p_value(sample_counts(rng, probabilities, 512), to_outcome_dict(probabilities))
            for _ in range(300)
        ]
    )
    assert (p_values < 0.05).mean() <= 0.05
    assert p_values.min() > FLAG_LEVEL / 10


def test_fit_confirms_rare_impossible_outcomes():
    assert (
        compute_fit_p_value({"00": 8000, "11": 8370, "01": 14}, {"00": 0.49, "11": 0.51}) < CONFIRMATION_LEVEL
    )


def test_fit_treats_wrong_length_outcome_as_impossible():
    assert compute_fit_p_value({"0": 100}, {"00": 1.0}) < CONFIRMATION_LEVEL


def test_fit_detects_parity_bias_missed_by_ks():
    rng = np.random.default_rng(0)
    uniform_distribution = np.full(256, 1 / 256)
    biased_distribution = uniform_distribution * np.where(
        [bin(i).count("1") % 2 for i in range(256)], 1.6, 0.4
    )
    assert (
        compute_ks_p_value(
            rng.choice(256, 2048, p=uniform_distribution), rng.choice(256, 2048, p=biased_distribution)
        )
        > 0.05
    )
    assert (
        compute_fit_p_value(
            sample_counts(rng, biased_distribution, 2048), to_outcome_dict(uniform_distribution)
        )
        < FLAG_LEVEL
    )


def test_detectable_bias_has_half_power_and_is_confirmed():
    rng, uniform_distribution = np.random.default_rng(0), np.array([0.5, 0.5])
    biased_distribution = uniform_distribution + np.array([1, -1]) * compute_detectable_bias(2048, 1)
    flag_rate = np.mean(
        [
            compute_fit_p_value(
                sample_counts(rng, biased_distribution, 2048), to_outcome_dict(uniform_distribution)
            )
            < FLAG_LEVEL
            for _ in range(400)
        ]
    )
    assert 0.4 < flag_rate < 0.65
    assert (
        compute_fit_p_value(
            sample_counts(rng, biased_distribution, 2048 * CONFIRMATION_SHOT_FACTOR),
            to_outcome_dict(uniform_distribution),
        )
        < CONFIRMATION_LEVEL
    )


@given(st.integers(0, 1000), st.integers(2, 500), st.integers(0, 30))
def test_ks_agrees_with_scipy(seed, outcome_count, shift):
    rng = np.random.default_rng(seed)
    left_sample, right_sample = (
        rng.integers(outcome_count, size=2048),
        rng.integers(outcome_count + shift, size=1500),
    )
    assert compute_ks_p_value(left_sample, right_sample) == pytest.approx(
        ks_2samp(left_sample, right_sample, method="asymp").pvalue, abs=0.015
    )
