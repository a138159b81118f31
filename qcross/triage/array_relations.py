"""Recognizes a simple relation between a wrong array and the expected one, such as a transposition."""

import math
from collections.abc import Iterator

import numpy as np

from qcross.program.gates import Matrix
from qcross.runtime.unrolling.failures import Trace

_MAX_RELATIVE_RESIDUAL = 1e-4
"""A relation holds if its residual is at most this fraction of the largest difference from the expected array."""
_MAX_MATRIX_DIMENSION = 64


def describe_trace_operands(trace: Trace) -> str:
    """Return `describe_relation` for the operands of the failed comparison of `trace`, if they are complete arrays."""
    comparison = trace.comparison
    if comparison is None or comparison.tolerance is None or comparison.shapes[0] != comparison.shapes[1]:
        return ""
    if math.prod(shape := comparison.shapes[0]) != len(trace.failure.operands[0]):
        return ""
    actual, expected = (np.array(operand, dtype=complex).reshape(shape) for operand in trace.failure.operands)
    return describe_relation(actual, expected, up_to_phase=comparison.up_to_phase)


def describe_relation(actual: Matrix, expected: Matrix, *, up_to_phase: bool) -> str:
    """Return a sentence that relates `actual` to `expected`, or "" if no relation holds."""
    actual, expected = np.squeeze(actual), np.squeeze(expected)
    noun = {0: "value", 1: "vector", 2: "matrix"}.get(actual.ndim, "array")
    if not np.isfinite(expected).all():
        return ""
    if not np.isfinite(actual).all():
        return f"The computed {noun} contains NaN or infinity."
    max_residual = _MAX_RELATIVE_RESIDUAL * np.abs(actual - expected).max()
    for phrase, candidate in _generate_candidates(actual, expected):
        phase = np.exp(1j * np.angle(np.vdot(candidate, actual))) if up_to_phase else 1
        if np.abs(actual - phase * candidate).max() < max_residual:
            return f"The computed {noun} is {phrase}{', up to a global phase' if up_to_phase else ''}."
    return ""


def _generate_candidates(actual: Matrix, expected: Matrix) -> Iterator[tuple[str, Matrix]]:
    """Yield each phrase with the array that it describes, the simplest first."""
    is_square = expected.ndim == 2 and expected.shape[0] == expected.shape[1] <= _MAX_MATRIX_DIMENSION
    if expected.ndim:
        yield "zero", 0 * expected
    if is_square:
        yield "the identity", np.eye(len(expected), dtype=complex)
    yield "the negative of the expected one", -expected
    if expected.ndim and expected.any():
        factor = np.vdot(expected, actual) / np.vdot(expected, expected)
        if abs(abs(factor) - 1) < 1e-9:
            yield (
                f"the expected one times a global phase of {np.angle(factor) / np.pi:.4g}π",
                factor * expected,
            )
        elif abs(factor.imag) < 1e-9 and abs(factor - 1) > 1e-3:
            yield f"{factor.real:.4g} times the expected one", factor * expected
    if is_square:
        yield "the transpose of the expected one", expected.T
        yield "the conjugate transpose of the expected one", expected.conj().T
    yield "the complex conjugate of the expected one", expected.conj()
    yield "the real part of the expected one", expected.real + 0j
    if is_square:
        yield "the square of the expected one, as for twice the rotation angle", expected @ expected
    qubit_count = len(expected).bit_length() - 1 if expected.ndim == 1 or is_square else 0
    if qubit_count > 1 and len(expected) == 2**qubit_count:
        indices = np.arange(2**qubit_count).reshape([2] * qubit_count).T.ravel()
        yield (
            "the expected one with the bits of each index reversed",
            expected[np.ix_(*[indices] * expected.ndim)],
        )
