"""The assertions of API checks. Reproducers contain copies of these functions.

The text before the first ": " of an AssertionError is the faulty component, which is hashed into the finding id.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np


def get_method_name(instance: object, method: str) -> str:
    """Return "Class.method" for the class that implements `method`, so that its subclasses share one finding."""
    owner = next((base for base in type(instance).__mro__ if method in vars(base)), type(instance))
    return f"{owner.__name__}.{method}"


def require_success(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """Call a function that is documented to succeed here, so that even a deliberate exception is a failure."""
    return function(*arguments, **keywords)


def embed_literal(value: Any, /) -> Any:
    """Return `value`, which no fix of the bug can change. A simplified reproducer has it as a literal if it is short.

    The parameter is positional-only so that `copy_function` keeps the call.
    """
    return value


def assert_equal(component: str, description: str, actual: object, expected: object) -> None:
    if actual != expected:
        print(f"expected: {expected!r}\nactual:   {actual!r}")
        raise AssertionError(f"{component}: {description}")


def is_close(actual: Any, expected: Any, tolerance: float = 1e-7, up_to_phase: bool = False) -> bool:
    actual, expected = np.asarray(actual, dtype=complex), np.asarray(expected, dtype=complex)
    if actual.shape != expected.shape:
        return False
    if up_to_phase:
        actual = actual * np.exp(1j * np.angle(np.vdot(actual, expected)))
    return bool(np.all(np.abs(actual - expected) <= tolerance))


def assert_close(
    component: str,
    description: str,
    actual: Any,
    expected: Any,
    tolerance: float = 1e-7,
    up_to_phase: bool = False,
) -> None:
    if not is_close(actual, expected, tolerance, up_to_phase):
        with np.printoptions(precision=9, suppress=True, threshold=64, linewidth=110):
            print(f"expected:\n{np.asarray(expected)}\nactual:\n{np.asarray(actual)}")
        raise AssertionError(f"{component}: {description}")


def assert_views_agree(views: Mapping[str, Any], tolerance: float = 1e-7, up_to_phase: bool = False) -> None:
    """Compare arrays that must be equal, by component. The majority decides which is wrong, else the order."""
    votes = {
        name: sum(is_close(view, other, tolerance, up_to_phase) for other in views.values())
        for name, view in views.items()
    }
    reference = max(votes, key=votes.__getitem__)
    for name, view in views.items():
        component = name if votes[reference] > votes[name] else f"{name} or {reference}"
        assert_close(component, f"differs from {reference}", view, views[reference], tolerance, up_to_phase)
