import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from qcross.errors import BadInput, make_unknown_name_error

__tracebackhide__ = True

DEFAULT_TOLERANCE = 1e-6
"""Above the per-gate rounding error of the SDKs' compilers, and far below the error of an incorrect gate."""


def validate_integer(name: str, value: Any, minimum: int = 0, maximum: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not minimum <= int(value) <= maximum:
        range_text = f"of at least {minimum}" if maximum == math.inf else f"from {minimum} to {maximum:,}"
        raise BadInput(f"{name} must be an integer {range_text}, not {value!r}.")
    return int(value)


def validate_fraction(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise BadInput(f"{name} must be a number above 0 and below 1, not {value!r}.")
    return float(value)


def validate_range(name: str, value: Any, minimum: int) -> None:
    if not isinstance(value, Real) or not minimum <= float(value) <= 1:
        raise BadInput(f"{name} must be a number from {minimum} to 1, not {value!r}.")


def validate_list(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise BadInput(f"{name} must be a list, not {values!r}.")
    return list(values)


def parse_gate_names(gates: str | Iterable[str], known_names: Iterable[str]) -> list[str]:
    """Return the lowercase names in `gates`, which is a list or a string such as "h,t,cx"."""
    raw_names = gates.replace(",", " ").split() if isinstance(gates, str) else validate_list("gates", gates)
    names = list(dict.fromkeys(str(name).strip().lower() for name in raw_names))
    valid_names = set(known_names)
    if not names:
        raise BadInput("gates is empty. Pass gate names such as h,t,cx.")
    for name in names:
        if name == "cnot" and name not in valid_names:
            raise BadInput("Unknown gate 'cnot'. Use 'cx'.")
        if name not in valid_names:
            raise make_unknown_name_error("gate", name, valid_names)
    return names
