"""The comparison of an SDK's array with the reference's, as a reproducer's check and as plot data."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qcross.platforms.rendering import format_array
from qcross.program.gates import Matrix
from qcross.records.findings import Evidence
from qcross.triage import script_checks as checks

MAX_LITERAL_ENTRIES = 16
"""Of a larger expected array, a script contains only a few entries that show the failure."""


@dataclass(frozen=True)
class ArrayComparison:
    name: str
    expected: Matrix
    actual: Matrix
    tolerance: float
    up_to_phase: bool

    @cached_property
    def _aligned_actual(self) -> Matrix:
        angle = np.angle(np.vdot(self.expected, self.actual)) if self.up_to_phase else 0
        return np.asarray(self.actual * np.exp(-1j * angle))

    @cached_property
    def _differences(self) -> NDArray[np.float64]:
        return np.nan_to_num(np.abs(self.expected - self._aligned_actual), nan=np.inf).ravel()

    def emit_check(self) -> str:
        # Aligning the phase of a wrong array can change its correct entries, which hides the wrong ones.
        unaligned_count = (~np.isclose(self.actual, self.expected, rtol=0, atol=self.tolerance)).sum()
        prints_aligned = bool((self._differences > self.tolerance).sum() < unaligned_count)
        digits = checks.compute_digit_count(self.expected, self._aligned_actual)
        return checks.emit_array_check(
            self.expected.size,
            self.tolerance,
            up_to_phase=self.up_to_phase,
            digits=digits,
            prints_aligned=prints_aligned,
        )

    def emit_literal_check(self, actual_source: str) -> str:
        """Return `actual_source`, which ends with the assignment to `actual`, and its comparison with a literal."""
        comparison, description = self, self.name
        if self.expected.size > MAX_LITERAL_ENTRIES:
            indices = self._select_indices()
            subset = replace(self, expected=self.expected[indices], actual=self.actual[indices])
            if subset._differences.max() > 2 * self.tolerance:
                comparison, description = subset, f"{self.name} at these indices"
                actual_source += f"\nactual = actual[{', '.join(str(axis.tolist()) for axis in indices)}]"
        literal = format_array(comparison.expected, 12)
        comment = checks.REFERENCE_COMMENT.format(description)
        return f"{actual_source}\n{comment}\nexpected = np.array({literal})\n{comparison.emit_check()}"

    def _select_indices(self) -> tuple[NDArray[np.intp], ...]:
        """Return the entries that differ most. Up to phase, the largest of the others fixes that phase."""
        order = np.argsort(-self._differences.round(12), kind="stable")
        count = min(checks.MAX_PRINTED_ENTRIES - self.up_to_phase, (self._differences > self.tolerance).sum())
        indices = list(order[: max(count, 1)])
        if self.up_to_phase:
            scores = np.abs(self.expected).ravel() * (1 + 1e-6 * (self._differences <= self.tolerance))
            scores[indices] = -1
            indices.append(scores.argmax())
        return np.unravel_index(sorted(indices), self.expected.shape)

    def make_evidence(self) -> Evidence:
        expected, actual = np.atleast_1d(self.expected), np.nan_to_num(np.atleast_1d(self._aligned_actual))
        scores = np.abs(expected - actual).ravel() + 1e-3 * np.abs(expected).ravel()
        indices = sorted(map(int, np.argsort(-scores, kind="stable")[: checks.MAX_PLOTTED_ENTRIES]))
        caption = f"Entries of the {self.name}" + (
            ", with the global phase aligned" if self.up_to_phase else ""
        )
        labels = tuple(",".join(map(str, np.unravel_index(index, expected.shape))) for index in indices)
        columns = (tuple(complex(array.flat[index]) for index in indices) for array in (expected, actual))
        return Evidence(caption, labels, *columns)
