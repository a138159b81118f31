"""The geometry of the page's plots. Positions are percentages, so that text keeps its size at any width."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass

from qcross.records.findings import Evidence


@dataclass(frozen=True)
class Bar:
    start: float
    length: float


@dataclass(frozen=True)
class Panel:
    """The real or imaginary parts of all entries, as pairs of expected and actual bars."""

    name: str
    axis_min: float
    axis_max: float
    zero_offset: float
    pairs: list[tuple[Bar, Bar]]


def build_panels(evidence: Evidence) -> list[Panel]:
    """Return the real and, if it is nonzero, the imaginary panel of `evidence`, on a shared scale."""
    value_pairs = zip(evidence.expected, evidence.actual, strict=True)
    pairs = [[value if cmath.isfinite(value) else 0j for value in pair] for pair in value_pairs]
    parts = {"real part": [[value.real for value in pair] for pair in pairs]}
    if any(abs(value.imag) > 1e-9 for pair in pairs for value in pair):
        parts["imaginary part"] = [[value.imag for value in pair] for pair in pairs]
    values = [round(value, 9) for part in parts.values() for pair in part for value in pair]
    axis_max = max(map(abs, values), default=0) or 1.0
    axis_min = -axis_max if min(values, default=0) < 0 else 0.0

    def to_percent(value: float) -> float:
        return 100 * (value - axis_min) / (axis_max - axis_min)

    def make_bar(value: float) -> Bar:
        return Bar(round(to_percent(min(0, value)), 1), round(abs(to_percent(value) - to_percent(0)), 1))

    bars = {name: [(make_bar(pair[0]), make_bar(pair[1])) for pair in part] for name, part in parts.items()}
    axis = axis_min, axis_max, to_percent(0)
    return [Panel(name if len(bars) > 1 else "", *axis, bars[name]) for name in bars]


def build_step_path(times: Sequence[float], duration: float) -> str:
    """Return an SVG path of the cumulative count of `times` over `duration`, in a 100 x 100 view box."""
    duration = max([duration, *times]) or 1.0
    points = ((time, count) for count, time in enumerate(sorted(times), start=1))
    steps = (f"H{100 * time / duration:.2f}V{100 - 100 * count / len(times):.2f}" for time, count in points)
    return f"M0 100{''.join(steps)}H100"
