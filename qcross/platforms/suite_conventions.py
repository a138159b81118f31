"""The conventions of an upstream project's test suite, which `qcross regression-test` follows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

DEFAULT_TOLERANCE = 1e-8
"""The absolute tolerance of the SDKs' comparisons that take none, which is also NumPy's."""
_GROSS_ERROR = 1e-3


@dataclass(frozen=True)
class ArrayComparison:
    """An assertion that two arrays are close. `actual` and `expected` are source text."""

    actual: str
    expected: str
    tolerance: float
    ignores_phase: bool
    actual_source: str
    """The expression that computes `actual`."""
    error: float
    """The size of the difference while the bug is present, or 0 if it is unknown."""

    @property
    def fits_default_tolerance(self) -> bool:
        """Whether a comparison with NumPy's default tolerances fails on the bug and accepts a correct result."""
        return self.tolerance <= DEFAULT_TOLERANCE and self.error >= _GROSS_ERROR

    @property
    def arguments(self) -> str:
        return f"{self.actual}, {self.expected}, rtol=0, atol={self.tolerance:g}"


def emit_numpy_assertion(comparison: ArrayComparison) -> str | None:
    if comparison.ignores_phase:
        return None
    return f"import numpy as np\nnp.testing.assert_allclose({comparison.arguments}, equal_nan=False)"


@dataclass(frozen=True, kw_only=True)
class SuiteConventions:
    path_rules: Sequence[tuple[str, str]] = ()
    """Regular expressions for "file component", with templates of test files' paths. The first match applies."""
    base_class: str = ""
    """The dotted name of the repository's `unittest.TestCase` subclass, or "" for pytest functions."""
    emit_array_assertion: Callable[[ArrayComparison], str | None] = emit_numpy_assertion
    """Returns import statements and an assertion, or None if the project has none that ignores a global phase."""
    counts_assertion: str = ""
    """A method of `base_class` that compares two dictionaries of frequencies within `delta`."""
    is_annotated: bool = False
    """Test functions have a return annotation."""
    note: str = ""
    """What else a contributor must know to use the test."""

    def get_test_path(self, file: str, component: str) -> str:
        """Return the path in the repository of the tests for `file` and `component`, or "" if no rule matches."""
        for pattern, template in self.path_rules:
            if match := re.search(pattern, f"{file} {component}"):
                return match.expand(template)
        return ""
