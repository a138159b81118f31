"""Checks of an operator's representations against its matrix."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import pennylane as qml
import scipy.linalg
import scipy.optimize
import scipy.sparse

from qcross.platforms.pennylane.runtime.api.simulation import (
    TOLERANCE,
    Bounds,
    add_controls,
    apply_factors,
    compute_matrix,
    compute_outputs,
    expand_operators,
    get_view_name,
    has_irregular_power,
    has_wrong_product_matrix,
    list_operators,
)
from qcross.runtime.api.assertions import assert_close, get_method_name, is_close, require_success


def list_matrix_operators(root: Any) -> list[Any]:
    """Omit arithmetic on an operand without wires, whose matrix the arithmetic check judges."""
    operators = [item for item in list_operators(root) if item.has_matrix and len(item.wires) <= 7]
    return [item for item in operators if all(inner.wires for inner in list_operators(item))]


def is_normal(matrix: Any) -> bool:
    return is_close(matrix @ matrix.conj().T, matrix.conj().T @ matrix, 1e-12)


def check_wire_order(root: Any, seed: int) -> str | None:
    operators = list_matrix_operators(root)
    for operator in operators:
        wires = [*operator.wires, "idle"]
        wires = [wires[index] for index in np.random.default_rng(seed).permutation(len(wires))]
        actual = require_success(operator.matrix, wire_order=wires)
        name = get_method_name(operator, "matrix")
        assert_close(name, "is wrong for a wire_order", actual, compute_matrix([operator], wires), 1e-6)
    return None if operators else "the operator has no matrix"


def check_sparse_matrix(root: Any, is_reordered: bool, sparse_format: str) -> str | None:
    operators = [item for item in list_matrix_operators(root) if item.has_sparse_matrix]
    for operator in operators:
        wires = ["idle", *operator.wires[::-1]] if is_reordered else None
        actual = scipy.sparse.csr_matrix(
            operator.sparse_matrix(wire_order=wires, format=sparse_format)
        ).toarray()
        expected = compute_matrix([operator], wires or operator.wires)
        assert_close(
            get_view_name(operator, "sparse_matrix"), "differs from the matrix", actual, expected, 1e-6
        )
    return None if operators else "the operator has no sparse matrix"


def check_pauli_rep(root: Any) -> str | None:
    operators = [item for item in list_matrix_operators(root) if item.pauli_rep is not None]
    for operator in operators:
        actual = operator.pauli_rep.to_mat(wire_order=operator.wires)
        name = f"{type(operator).__name__}.pauli_rep"
        assert_close(name, "differs from the matrix", actual, operator.matrix(), 1e-6)
    return None if operators else "the operator has no Pauli representation"


def check_terms(root: Any) -> str | None:
    operators = [
        item for item in list_matrix_operators(root) if type(item).terms is not qml.operation.Operator.terms
    ]
    if has_irregular_power(root):
        return "a power is irregular"
    if has_wrong_product_matrix(root):
        return "Prod.matrix differs from its operands, which the arithmetic check reports"
    for operator in operators:
        terms = zip(*operator.terms(), strict=True)
        expected = operator.matrix()
        actual = sum((value * compute_matrix([term], operator.wires) for value, term in terms), 0 * expected)
        assert_close(
            get_method_name(operator, "terms"), "do not sum to the matrix", actual, expected, TOLERANCE
        )
    return None if operators else "the operator has no terms"


def check_eigenvalues(root: Any) -> str | None:
    operators = [item for item in list_matrix_operators(root) if is_normal(item.matrix())]
    for operator in operators:
        actual, expected = np.asarray(operator.eigvals()), np.linalg.eigvals(operator.matrix())
        if has_irregular_power(operator):
            actual, expected = np.abs(actual), np.abs(expected)
        if actual.shape == expected.shape:
            distances = np.nan_to_num(np.abs(actual[:, None] - expected), nan=9, posinf=9)
            expected = expected[scipy.optimize.linear_sum_assignment(distances)[1]]
        assert_close(
            get_view_name(operator, "eigvals"), "are not those of the matrix", actual, expected, TOLERANCE
        )
        if operator.has_diagonalizing_gates and not has_irregular_power(operator):
            if len(expected) != 2 ** len(operator.wires):
                continue
            basis = compute_matrix(operator.diagonalizing_gates(), operator.wires)
            diagonal = basis @ operator.matrix() @ basis.conj().T
            name = get_view_name(operator, "diagonalizing_gates")
            assert_close(
                name, "do not give the diagonal matrix of eigvals", diagonal, np.diag(actual), TOLERANCE
            )
    return None if operators else "the operator has no normal matrix"


def check_generator(root: Any) -> str | None:
    operators = [item for item in list_matrix_operators(root) if item.has_generator and len(item.data) == 1]
    # The parameter of an Exp includes the imaginary unit.
    operators = [item for item in operators if np.ndim(item.data[0]) == 0 and np.isrealobj(item.data[0])]
    if (
        not operators
        or has_irregular_power(root)
        or any(type(item) is qml.ops.Exp for item in list_operators(root))
    ):
        return "the operator has no generator of a real parameter"
    for operator in operators:
        generator = qml.matrix(operator.generator(), wire_order=operator.wires)
        actual = scipy.linalg.expm(1j * operator.data[0] * np.asarray(generator, dtype=complex))
        assert_close(
            get_method_name(operator, "generator"), "does not generate the matrix", actual, operator.matrix()
        )
    return None


def check_attributes(root: Any) -> str | None:
    """Check the attributes from which transforms infer that gates commute, cancel or fuse."""
    attributes = qml.ops.qubit.attributes
    operators = list_matrix_operators(root)
    for operator in operators:
        matrix, name = operator.matrix(), type(operator).__name__
        if operator.is_verified_hermitian:
            assert_close(
                get_method_name(operator, "is_verified_hermitian"),
                "is wrong",
                matrix,
                matrix.conj().T,
                TOLERANCE,
            )
        if operator in attributes.self_inverses:
            assert_close(f"{name} in self_inverses", "is wrong", matrix @ matrix, np.eye(len(matrix)))
        if operator in attributes.diagonal_in_z_basis:
            assert_close(f"{name} in diagonal_in_z_basis", "is wrong", matrix, np.diag(np.diag(matrix)))
        if operator in attributes.symmetric_over_all_wires:
            actual = compute_matrix([operator], operator.wires[::-1])
            assert_close(f"{name} in symmetric_over_all_wires", "is wrong", actual, matrix)
        if "single_qubit_rot_angles" in vars(type(operator)) and not hasattr(operator, "base"):
            actual = qml.Rot.compute_matrix(*operator.single_qubit_rot_angles())
            assert_close(
                f"{name}.single_qubit_rot_angles", "are wrong", actual, matrix, TOLERANCE, up_to_phase=True
            )
    return None if operators else "the operator has no matrix"


def check_simplify(root: Any, bounds: Bounds) -> str | None:
    if has_irregular_power(root):
        return "a power is irregular"
    for operator in list_operators(root):
        expected = expand_operators([operator])
        outputs = compute_outputs(expand_operators([qml.simplify(operator)]), expected, bounds)
        # Each of up to 16 repetitions may round an angle with `allclose`.
        assert_close(get_method_name(operator, "simplify"), "changes the matrix", *outputs, 2e-3)
        outputs = compute_outputs(expand_operators([operator]), expected, bounds)
        assert_close(get_method_name(operator, "simplify"), "modifies its operator", *outputs)
    return None


def check_adjoint(root: Any) -> str | None:
    operators = [item for item in list_matrix_operators(root) if item.has_adjoint]
    if not operators or has_irregular_power(root):
        return "the operator has no adjoint method, or an irregular power"
    for operator in operators:
        actual = qml.matrix(require_success(operator.adjoint), wire_order=operator.wires)
        expected = operator.matrix().conj().T
        assert_close(
            get_method_name(operator, "adjoint"), "is not the conjugate transpose", actual, expected, 1e-6
        )
    return None


def check_power(root: Any, exponent: float) -> str | None:
    """For the exponent p/q, any root is accepted whose q-th power is the p-th power of the matrix."""
    fraction = Fraction(exponent).limit_denominator(10)
    if not root.has_matrix or has_irregular_power(root):
        return "the operator has no matrix, or an irregular power"
    for operator in list_matrix_operators(root):
        matrix = operator.matrix()
        is_unitary = is_close(matrix @ matrix.conj().T, np.eye(len(matrix)))
        if is_unitary or (isinstance(exponent, int) and exponent >= 0):
            power = qml.matrix(qml.pow(operator, exponent, lazy=False), wire_order=operator.wires)
            if len(power) == len(matrix):  # The identity that replaces a qutrit gate has a qubit's matrix.
                actual = np.linalg.matrix_power(power, fraction.denominator)
                expected = np.linalg.matrix_power(matrix, fraction.numerator)
                tolerance = TOLERANCE * max(1, np.abs(expected).max())
                assert_close(
                    get_method_name(operator, "pow"),
                    "is not a power of the matrix",
                    actual,
                    expected,
                    tolerance,
                )
    return None


def check_principal_root(operator: Any, exponent: float) -> str | None:
    power = qml.pow(operator, exponent)
    if not power.has_decomposition or np.abs(np.angle(np.linalg.eigvals(qml.matrix(operator)))).max() > 3:
        return "the power has no decomposition, or an eigenvalue is near the branch cut"
    actual = compute_matrix(power.decomposition(), power.wires)
    assert_close("Pow.decomposition", "is another root than Pow.matrix", actual, power.matrix(), TOLERANCE)
    return None


def check_arithmetic(root: Any) -> str | None:
    """Recompute the matrix of each wrapper from the matrices of its operands."""
    operators = [item for item in list_operators(root) if item.has_matrix and list_operators(item)[1:]]
    operators = [item for item in operators if 0 < len(item.wires) <= 7]
    for operator in operators:
        wires = list(operator.wires)
        if isinstance(operator, qml.ops.Controlled):
            factors = add_controls(
                expand_operators([operator.base]), operator.control_wires, operator.control_values
            )
            identity = np.eye(2 ** len(wires)).reshape([2] * len(wires) + [-1])
            expected = apply_factors(factors, identity, wires).reshape(2 ** len(wires), -1)
        elif isinstance(operator, qml.ops.Sum):
            expected = sum(compute_matrix([operand], wires) for operand in operator.operands)
        elif isinstance(operator, qml.ops.CompositeOp):
            expected = compute_matrix(operator.operands[::-1], wires)
        elif isinstance(operator, qml.ops.Exp):
            expected = scipy.linalg.expm(operator.coeff * compute_matrix([operator.base], wires))
        elif isinstance(operator, qml.ops.SProd):
            expected = operator.scalar * compute_matrix([operator.base], wires)
        elif isinstance(operator, qml.ops.Adjoint):
            expected = compute_matrix([operator.base], wires).conj().T
        elif isinstance(operator.z, int):
            expected = np.linalg.matrix_power(compute_matrix([operator.base], wires), operator.z)
        else:
            continue
        actual = require_success(operator.matrix)
        assert_close(
            get_method_name(operator, "matrix"), "differs from its operands", actual, expected, TOLERANCE
        )
    return None if operators else "the operator has no operand"


def check_control_dispatch(operator: Any, controls: Sequence[Any], control_values: Sequence[Any]) -> None:
    actual = expand_operators([qml.ctrl(operator, controls, control_values)])
    outputs = compute_outputs(actual, add_controls(expand_operators([operator]), controls, control_values))
    assert_close("ctrl", "is not the controlled operator", *outputs, TOLERANCE)


def check_kraus_matrices(channel: Any) -> None:
    matrices = require_success(channel.kraus_matrices)
    actual = np.sum([np.conj(matrix).T @ matrix for matrix in matrices], axis=0)
    assert_close(type(channel).__name__, "does not preserve the trace", actual, np.eye(len(actual)), 1e-6)


def check_heisenberg_adjoint(operator: Any) -> str | None:
    if not (getattr(operator, "supports_heisenberg", False) and operator.has_adjoint):
        return "the operator has no adjoint in the Heisenberg picture"
    matrix = operator.heisenberg_tr(operator.wires)
    actual = operator.adjoint().heisenberg_tr(operator.wires) @ matrix
    tolerance = 1e-7 * np.abs(matrix).max() ** 2
    assert_close(
        get_method_name(operator, "adjoint"), "is not the inverse", actual, np.eye(len(matrix)), tolerance
    )
    return None
