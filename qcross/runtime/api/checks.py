"""Checks of an expression that must succeed. Its expected value is computed in the setup, where errors are skips."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qcross.runtime.api.assertions import assert_close, assert_equal, require_success
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import CheckCall


def check_result(
    component: str,
    compute_result: Callable[[], Any],
    expected: Any,
    tolerance: float = 1e-7,
    up_to_phase: bool = False,
) -> None:
    actual = require_success(compute_result)
    if isinstance(expected, np.ndarray | float | complex):
        assert_close(component, "differs from the expected value", actual, expected, tolerance, up_to_phase)
    else:
        assert_equal(component, "differs from the expected value", actual, expected)


def compare_close(
    builder: ScriptBuilder,
    component: str,
    actual: str,
    expected: str,
    tolerance: float = 1e-7,
    *,
    up_to_phase: bool = False,
) -> CheckCall:
    """Return a check that the arrays with the sources `actual` and `expected` are close."""
    options = [f"tolerance={tolerance}", *(["up_to_phase=True"] if up_to_phase else [])]
    return CheckCall(
        check_result,
        [repr(component), f"lambda: {actual}", builder.assign("expected", f"np.array({expected})"), *options],
    )


def compare_equal(builder: ScriptBuilder, component: str, actual: str, expected: str) -> CheckCall:
    return CheckCall(
        check_result, [repr(component), f"lambda: {actual}", builder.assign("expected", expected)]
    )
