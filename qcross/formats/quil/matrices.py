"""Computes the matrix of a DEFGATE that is given as a matrix, a permutation or a Pauli sum."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from qcross.formats.errors import InvalidText
from qcross.formats.quil.expressions import Value, evaluate_expression, match_formals
from qcross.formats.quil.syntax import Definition, Reference, make_unsupported_error

MAX_MATRIX_QUBITS = 10
"""The limit for computed matrices. It does not apply to a matrix literal."""
UNITARITY_TOLERANCE = 1e-2
"""The maximum deviation from unitarity, which allows entries that are rounded to three decimals."""
_ROUNDING_TOLERANCE = 1e-12
_PAULIS = {"I": np.eye(2), "X": np.eye(2)[::-1], "Y": np.array([[0, -1j], [1j, 0]]), "Z": np.diag([1, -1])}


def _reject_memory(reference: Reference) -> Value:
    raise InvalidText(f"An expression uses {reference}, which nothing defines.")


def get_pauli_terms(definition: Definition, values: Sequence[Value]) -> list[tuple[str, Value]]:
    """Return each term of a Pauli sum: its word over all the gate's arguments, and its coefficient."""
    scope, terms = match_formals(definition.name, definition.parameters, values), []
    for pauli_word, coefficient, arguments in definition.body:
        letters = dict(zip(arguments, pauli_word, strict=True))
        if undefined_names := sorted(letters.keys() - set(definition.arguments)):
            raise InvalidText(f"{definition.name} has no argument {undefined_names[0]}.")
        padded_word = "".join(letters.get(argument, "I") for argument in definition.arguments)
        terms.append((padded_word, evaluate_expression(coefficient, scope, _reject_memory)))
    return terms


def check_shape(definition: Definition, qubit_count: int) -> None:
    name, dimension = definition.name, 1 << qubit_count
    if definition.kind == "PERMUTATION":
        if len(definition.body) != dimension or sorted(definition.body) != list(range(dimension)):
            raise InvalidText(f"{name} is no permutation of {qubit_count} qubits.")
        return
    if definition.kind == "MATRIX":
        shape = (len(definition.body), *sorted({len(row) for row in definition.body}))
    else:
        shape = (1 << len(definition.arguments),) * 2
    if shape != (dimension, dimension):
        raise InvalidText(f"{name} has the shape {shape} but acts on {qubit_count} qubits.")


def compute_matrix(definition: Definition, values: Sequence[Value], modifiers: Sequence[str] = ()) -> Any:
    """Return the matrix under `modifiers`, with the first qubit most significant."""
    if not modifiers:
        return _compute_unmodified_matrix(definition, values)
    outer_modifier, *tail = modifiers
    offset = len(values) // 2 if outer_modifier == "FORKED" else 0
    on_block = compute_matrix(definition, values[offset:], tail)
    if outer_modifier == "DAGGER":
        return on_block.conj().T
    _check_size(definition, len(on_block).bit_length())
    is_forked = outer_modifier == "FORKED"
    off_block = compute_matrix(definition, values[:offset], tail) if is_forked else np.eye(len(on_block))
    return np.kron(np.diag([1, 0]), off_block) + np.kron(np.diag([0, 1]), on_block)


def _check_size(definition: Definition, qubit_count: int) -> None:
    if qubit_count > MAX_MATRIX_QUBITS:
        raise make_unsupported_error(f"the matrix of {definition.name} on over {MAX_MATRIX_QUBITS} qubits")


def _compute_unmodified_matrix(definition: Definition, values: Sequence[Value]) -> Any:
    scope = match_formals(definition.name, definition.parameters, values)
    if definition.kind == "PERMUTATION":
        _check_size(definition, len(definition.body).bit_length() - 1)
        return np.eye(len(definition.body))[list(definition.body)]
    if definition.kind == "MATRIX":
        evaluate_entry = partial(evaluate_expression, scope=scope, read_memory=_reject_memory)
        return np.array([[evaluate_entry(element).number for element in row] for row in definition.body])
    _check_size(definition, len(definition.arguments))
    terms = get_pauli_terms(definition, values)
    for _, coefficient in terms:
        coefficient.get_angle()  # Raises for a non-real value.
    hamiltonian: Any = sum(x.number * reduce(np.kron, [_PAULIS[axis] for axis in word]) for word, x in terms)
    eigenvalues, basis = np.linalg.eigh(hamiltonian)
    return (basis * np.exp(-1j * eigenvalues)) @ basis.conj().T


def round_to_unitary(name: str, matrix: Any) -> Any:
    """Return the unitary nearest to `matrix`. Raise InvalidText beyond UNITARITY_TOLERANCE."""
    with np.errstate(all="ignore"):
        deviation = np.abs(matrix.conj().T @ matrix - np.eye(len(matrix))).max()
    if not deviation <= UNITARITY_TOLERANCE:
        raise InvalidText(f"The matrix of {name} is not unitary: U†U differs from I by {deviation:.2g}.")
    if deviation <= _ROUNDING_TOLERANCE:
        return matrix
    left, _, right = np.linalg.svd(matrix)
    return left @ right
