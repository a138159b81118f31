"""Emitters for a reproducer's final check, which prints expected and actual and fails if they differ."""

import ast
import math
import re
import textwrap
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from qcross.platforms import Platform
from qcross.platforms.folding import format_statements
from qcross.platforms.scripts import split_imports
from qcross.runtime.protocol import SdkError

FALSE_POSITIVE_RATE = 1e-9
"""The maximum probability that a sampling reproducer fails on a correct SDK."""
HANG_TIMEOUT_SECONDS = 10
MAX_PLOTTED_ENTRIES = 16
MAX_PRINTED_ENTRIES = 4
"""For a larger array, only this many of the entries that differ are printed."""
REFERENCE_COMMENT = "# Expected: the input circuit's {}, from a simulator that is independent of the SDK."
_UNINTENDED_TYPES = ("AssertionError", "AttributeError", "IndexError", "KeyError", "PanicException")
_MAX_MESSAGE_KEY_LENGTH = 40


def emit_exception_check(code: str, description: str, rejection_check: str = "") -> str:
    """Return `code` in a `try` statement. Its handler ends with `rejection_check`, or else always re-raises."""
    imports, statements = split_imports(code)
    expectation = f"expected: {description} succeeds"
    if rejection_check:
        imports, expectation = (
            [*imports, "import re, traceback"],
            f"{expectation}, or clearly rejects the input",
        )
    handler = f'print(f"actual:   {{type(error).__name__}}: {{error}}")\n{rejection_check or "raise"}'
    return "\n".join([*imports, f"print({quote_text(expectation)}, flush=True)"]) + (
        f"\ntry:\n{textwrap.indent(statements, '    ')}\n"
        f"except BaseException as error:\n{textwrap.indent(handler, '    ')}"
    )


def emit_rejection_check(platform: Platform, project: str, error: SdkError) -> str:
    """Return statements that re-raise the variable `error`, unless it is deliberate and differs from `error`."""
    is_deliberate = (
        f'"/{platform.projects[project].modules[0]}/" in frame.filename and frame.line.startswith("raise ")'
    )
    if platform.native_rejection:
        is_deliberate = f"({is_deliberate}) or ({platform.native_rejection})"
    condition = "not is_deliberate or isinstance(error, (AssertionError, AttributeError, LookupError))"
    if error.type not in _UNINTENDED_TYPES:
        # Numbers and quoted names may differ between runs.
        key = max(re.findall(r"[A-Za-z][A-Za-z _-]+[a-z]", error.message) or [""], key=len)
        key = textwrap.shorten(key, _MAX_MESSAGE_KEY_LENGTH, placeholder="") if "  " not in key else key
        condition += f' or "{key}" in str(error)' if key else f' or type(error).__name__ == "{error.type}"'
    return (
        "frame = traceback.extract_tb(error.__traceback__)[-1]  # A new, deliberate error is also a fix.\n"
        f"is_deliberate = {is_deliberate}\nif {condition}:\n    raise"
    )


def quote_text(text: str) -> str:
    return format_statements([ast.Expr(ast.Tuple([ast.Constant(text)]))])[1:-2]


def emit_timeout_check(code: str, description: str) -> str:
    imports, statements = split_imports(code)
    return "\n".join(["import faulthandler", *imports]) + (
        f"\nprint({quote_text(f'expected: {description} returns immediately')})\n"
        f'print("actual:   if a stack trace follows, it timed out after {HANG_TIMEOUT_SECONDS} seconds", flush=True)\n'
        f"faulthandler.dump_traceback_later({HANG_TIMEOUT_SECONDS}, exit=True)\n"
        f"{statements}\nfaulthandler.cancel_dump_traceback_later()"
    )


def emit_equality_check(message: str = "") -> str:
    assertion = "assert actual == expected" + (message and f", {quote_text(message)}")
    return f'print("expected:", repr(expected))\nprint("actual:  ", repr(actual))\n{assertion}'


def emit_array_check(
    size: int,
    tolerance: float,
    *,
    up_to_phase: bool,
    message: str = "",
    digits: int = 4,
    prints_aligned: bool = True,
) -> str:
    """Return the comparison of `actual` and `expected`, which prints them rounded to `digits` decimal places.

    Unless `prints_aligned`, the global phase is aligned only for the assertion.
    """
    lines, arguments = [], f"actual, expected, rtol=0, atol={tolerance:.2g}"
    if size <= MAX_PRINTED_ENTRIES:
        lines.append(f'print("expected:", np.round(expected, {digits}).tolist())')
        lines.append(f'print("actual:  ", np.round(actual, {digits}).tolist())')
    else:
        first = f"[:{MAX_PRINTED_ENTRIES}]"
        lines += [
            f"differs = ~np.isclose({arguments})",
            f'print("expected:", expected[differs]{first}.round({digits}), "at", np.argwhere(differs){first}.tolist())',
            f'print("actual:  ", actual[differs]{first}.round({digits}),'
            ' f"({differs.sum()} of {differs.size} entries differ)")',
        ]
    if up_to_phase:
        alignment = (
            "actual = actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))  # Align the global phase."
        )
        lines.insert(0 if prints_aligned else len(lines), alignment)
    return "\n".join([*lines, f"assert np.allclose({arguments})" + (message and f", {quote_text(message)}")])


def emit_shape_check(tolerance: float, *, up_to_phase: bool, message: str) -> str:
    """Return the comparison of arrays whose shapes differ while the bug is present."""
    aligned = "actual * np.exp(-1j * np.angle(np.vdot(expected, actual)))" if up_to_phase else "actual"
    return (
        'print("expected: shape", np.shape(expected))\nprint("actual:   shape", np.shape(actual))\n'
        "assert np.shape(actual) == np.shape(expected)"
        f" and np.allclose({aligned}, expected, rtol=0, atol={tolerance:.2g}), {quote_text(message)}"
    )


def compute_digit_count(expected: ArrayLike, actual: ArrayLike) -> int:
    """Return the number of decimal places that shows two digits of the largest difference, and at least 4."""
    difference = np.nan_to_num(np.abs(np.asarray(expected) - np.asarray(actual))).max(initial=0)
    return max(4, 1 - math.floor(math.log10(difference))) if difference else 4


def compute_shot_count(difference: float, outcome_count: int) -> int:
    """Return a shot count for which Hoeffding's bound keeps every frequency error below `difference` / 2."""
    min_shots = math.log(2 * outcome_count / FALSE_POSITIVE_RATE) / (2 * (difference / 2) ** 2)
    magnitude = 10 ** int(math.log10(min_shots))
    return int(math.ceil(min_shots / magnitude) * magnitude)


def emit_marginalization(outcome_slice: slice) -> str:
    """Return statements that restrict the outcomes in the variable `result` to `outcome_slice`."""
    return (
        "from collections import Counter\n"
        "# Only the circuit's own measurements must be preserved, so the appended ones are ignored.\n"
        f"result = Counter(bits[{outcome_slice.start or ''}:{outcome_slice.stop or ''}]"
        " for bits in Counter(result).elements())"
    )


def emit_counts_check(expected: Mapping[str, float], shots: int, difference: float) -> str:
    probabilities = {bits: round(value, 4) for bits, value in sorted(expected.items()) if value > 5e-5}
    return (
        f"{REFERENCE_COMMENT.format('outcome probabilities')}\nexpected = {probabilities}\n"
        f"actual = {{bits: count / {shots} for bits, count in sorted(result.items())}}\n"
        'print("expected:", expected)\nprint("actual:  ", actual)\n'
        "assert all(abs(actual.get(bits, 0) - expected.get(bits, 0))"
        f" < {difference / 2:.2g} for bits in actual | expected)"
    )
