"""Angle samplers, biased toward the values that compilers treat as special cases."""

from math import pi
from random import Random

from qcross.cases.generator import sample_uniform_angle


def sample_quarter_pi_multiple(rng: Random) -> float:
    return rng.choice((0, 1, 1, -1, 2, 2, 2, -2, -2, 3, 4, 4, 4, -4, 5, 6, -6, 7, 8, 8, -8, 12, 16)) * pi / 4


def sample_pi_fraction(rng: Random) -> float:
    return rng.randint(-9, 9) * pi / rng.choice((3, 6, 8, 16))


def sample_short_decimal(rng: Random) -> float:
    """Return a short decimal, for readable reproducers. One third of the results are integers."""
    return float(rng.randint(-3, 4)) if rng.random() < 1 / 3 else round(rng.uniform(-3.2, 3.2), 2)


def sample_near_zero(rng: Random) -> float:
    """Return an offset in any decade from 1e-2 to 1e-15, or one that vanishes in a sum with π."""
    return float(f"{rng.choice((1, -1, 2.5, -4, 7))}e-{rng.choice((*range(2, 16), 17))}")


def sample_near_quarter_pi_multiple(rng: Random) -> float:
    return sample_quarter_pi_multiple(rng) + sample_near_zero(rng)


def sample_near_special_angle(rng: Random) -> float:
    """Return an angle near 0, π/2, π or 2π, where Euler decompositions branch, or near another fraction of π."""
    euler_angle = rng.choice((0, 0, 1, -1, 2, 2, -2, 4)) * pi / 2
    special_angle = rng.choice(
        (euler_angle, euler_angle, sample_quarter_pi_multiple(rng), sample_pi_fraction(rng))
    )
    return special_angle + sample_near_zero(rng)


def sample_large_angle(rng: Random) -> float:
    sign = rng.choice((1, -1))
    return sign * rng.choice((rng.randint(5, 40) * pi / 2, round(10 ** rng.uniform(0.8, 3), 1)))


ANGLE_SAMPLER_WEIGHTS = {
    sample_quarter_pi_multiple: 8,
    sample_short_decimal: 6,
    sample_uniform_angle: 2,
    sample_pi_fraction: 1,
    sample_near_zero: 1,
    sample_near_quarter_pi_multiple: 1,
    sample_near_special_angle: 1,
    sample_large_angle: 1.5,
}


def sample_mixed_angle(rng: Random) -> float:
    return rng.choices(list(ANGLE_SAMPLER_WEIGHTS), list(ANGLE_SAMPLER_WEIGHTS.values()))[0](rng)
