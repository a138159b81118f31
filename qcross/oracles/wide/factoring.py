"""Factoring of single-qubit tensor factors out of a small unitary, up to a permutation of its qubits."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from qcross.program.gates import Matrix

ROUNDING_ERROR = 1e-11
"""A factoring error up to this value is attributed to floating-point rounding. It is still accumulated."""


@dataclass(frozen=True)
class Factorization:
    """The unitary equals `factors`, then a move of each qubit i to `destinations[i]`, within `error`."""

    factors: list[tuple[tuple[int, ...], Matrix]]
    """Unitaries on disjoint qubits. At most one acts on several qubits."""
    destinations: dict[int, int]
    error: float
    """An upper bound on the operator norm of the difference."""

    @property
    def max_width(self) -> int:
        return max(len(qubits) for qubits, _ in self.factors)


def factor_unitary(matrix: Matrix, max_error: float) -> Factorization:
    """Split off each qubit that `matrix` does not entangle, with a total error of at most `max_error`."""
    inputs = list(range(len(matrix).bit_length() - 1))
    outputs = inputs.copy()
    factors: list[tuple[tuple[int, ...], Matrix]] = []
    destinations, total_error = dict[int, int](), 0.0
    while len(inputs) > 1 and (split := _split_qubit(matrix, len(inputs), max_error - total_error)):
        input_index, output_index, factor, matrix, error = split
        factors.append(((qubit := inputs.pop(input_index),), factor))
        destinations[qubit] = outputs.pop(output_index)
        total_error += error
    factors.append((tuple(inputs), matrix))
    return Factorization(factors, destinations | dict(zip(inputs, outputs, strict=True)), total_error)


def _split_qubit(
    matrix: Matrix, qubit_count: int, max_error: float
) -> tuple[int, int, Matrix, Matrix, float] | None:
    """Return an input and an output index, the unitary between them, the remaining unitary and the error."""
    tensor, dimension = matrix.reshape((2,) * (2 * qubit_count)), len(matrix) // 2
    # With two qubits, splitting off the second is the same as splitting off the first.
    for input_index, output_index in product(
        range(qubit_count if qubit_count > 2 else 1), range(qubit_count)
    ):
        axes = [output_index, qubit_count + input_index]
        rows = tensor.transpose(*axes, *(axis for axis in range(tensor.ndim) if axis not in axes)).reshape(
            4, -1
        )
        # `rows` has rank 1 if and only if the qubit is a tensor factor. Impurity is quadratic in the error.
        gram = rows @ rows.conj().T
        if 1 - np.vdot(gram, gram).real / len(matrix) ** 2 > 4 * max_error**2 + 1e-13:
            continue
        factor = _get_nearest_unitary(gram[:, gram.diagonal().real.argmax()].reshape(2, 2))
        remainder = _get_nearest_unitary((factor.conj().ravel() @ rows).reshape(dimension, dimension))
        residual = rows.reshape(2, 2, dimension, dimension) - np.multiply.outer(factor, remainder)
        if (error := compute_norm_bound(residual.transpose(0, 2, 1, 3).reshape(matrix.shape))) <= max_error:
            return input_index, output_index, factor, remainder, error
    return None


def _get_nearest_unitary(matrix: Matrix) -> Matrix:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right, dtype=complex)


def compute_norm_bound(matrix: Matrix) -> float:
    """Return the operator norm, or the cheaper Frobenius norm if that is negligible."""
    frobenius_norm = float(np.linalg.norm(matrix))
    return frobenius_norm if frobenius_norm < 1e-13 else float(np.linalg.norm(matrix, 2))


def split_phase(matrix: Matrix) -> tuple[float, float]:
    """Return the phase of the trace of `matrix`, and its distance from that multiple of the identity."""
    phase = float(np.angle(matrix.trace()))
    return phase, compute_norm_bound(matrix - np.exp(1j * phase) * np.eye(len(matrix)))
