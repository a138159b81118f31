"""Records how a script fails, so that a simplified script can be compared with the original."""

import pickle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qcross.runtime.errors import SCRIPT_NAME, describe_error
from qcross.runtime.protocol import SdkError

GUARD_FUNCTION = "__guard__"
"""In a trace, the statements after a call of this name run only if its argument is true."""
ACTUAL_VARIABLE, EXPECTED_VARIABLE = "__actual__", "__expected__"
MAX_RECORDED_ENTRIES = 1 << 16


class Comparison(NamedTuple):
    """The failed assertion of a trace. Its operands are in ACTUAL_VARIABLE and EXPECTED_VARIABLE."""

    description: str
    tolerance: float | None
    """None for a comparison by `==`."""
    up_to_phase: bool
    shapes: tuple[tuple[int, ...], ...]
    are_arrays: tuple[bool, ...]
    """Whether each operand supports NumPy's arithmetic without a conversion."""
    reference_name: str
    """The view that supplies the expected value, if the assertion compares views."""


class ScriptFailure(NamedTuple):
    error: SdkError
    operands: tuple[str | list[complex], ...]
    """The actual and the expected value: the entries of an array, or the repr of another value."""


class Trace(NamedTuple):
    source: str
    """The definitions and the executed statements. Without a `comparison`, the last one raises."""
    failure: ScriptFailure
    comparison: Comparison | None
    is_success_required: bool
    printable_names: dict[str, bool]
    """The variables that may show the defect better than the operands, best first, and whether each is multi-line."""


def record_operands(actual: Any, expected: Any, is_numeric: bool) -> tuple[str | list[complex], ...]:
    if not is_numeric:
        return repr(actual), repr(expected)
    arrays = (np.asarray(value, dtype=complex).ravel() for value in (actual, expected))
    return tuple(array[:MAX_RECORDED_ENTRIES].tolist() for array in arrays)


def record_failure(script: str, output_path: str, is_numeric: bool) -> None:
    """Run `script`, and write its ScriptFailure to `output_path` before its exception propagates."""
    variables: dict[str, Any] = {"__name__": "__main__"}
    try:
        exec(compile(script, SCRIPT_NAME, "exec"), variables)
    except BaseException as error:
        operands = record_operands(variables.get("actual"), variables.get("expected"), False)
        if is_numeric and isinstance(error, AssertionError):
            operands = record_operands(variables["actual"], variables["expected"], True)
        Path(output_path).write_bytes(pickle.dumps(ScriptFailure(describe_error(error), operands), 5))
        raise
