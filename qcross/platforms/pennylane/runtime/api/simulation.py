"""A NumPy state-vector simulator and other helpers that the checks share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pennylane as qml

from qcross.runtime.api.assertions import is_close

Bounds = Sequence[tuple[Sequence[Any], int]]
"""Registers, each with the exclusive upper bound of its valid input values."""
Factors = list[tuple[Any, list[Any]]]
"""Matrices with their wires, in the order of application."""

MAX_WIRE_COUNT = 14
TOLERANCE = 1e-4
"""Decompositions choose their branches with `allclose`, whose relative tolerance of 1e-5 applies to angles."""


def list_operators(operator: Any) -> list[Any]:
    """Return the operands of operator arithmetic, innermost first, and `operator`, so that an operand fails first."""
    is_generic = (
        type(operator).__module__.startswith("pennylane.ops.op_math") and "base" in operator.hyperparameters
    )
    is_wrapper = is_generic and not type(operator).__module__.endswith("controlled_ops")
    children = [operator.base] if is_wrapper else getattr(operator, "operands", [])
    return [*(item for child in children for item in list_operators(child)), operator]


def get_view_name(operator: Any, method: str) -> str:
    """Return "Class.method" for the class that implements `method` or its static form."""
    owners = (base for base in type(operator).__mro__ if {method, f"compute_{method}"} & set(vars(base)))
    return f"{next(owners).__name__}.{method}"


def has_irregular_power(operator: Any) -> bool:
    """Return whether a power depends on the choice of a branch, or on a `pow` method that returns no list.

    The principal-root and power checks report these cases, so other checks skip them.
    """
    for item in list_operators(operator):
        if isinstance(item, qml.ops.Pow):
            nested = [
                inner for inner in list_operators(item.base) if isinstance(inner, qml.ops.Pow | qml.ops.Exp)
            ]
            if any(not isinstance(inner.pow(2), list) for inner in nested):
                return True
            if item.z % 1:
                phases = np.angle(np.linalg.eigvals(qml.matrix(item.base)))
                angle_sum = sum(np.abs(value).sum() for value in item.base.data)
                if nested or angle_sum > 3 or np.abs(phases).max() > 3:
                    return True
    return False


def expand_operators(operators: Sequence[Any]) -> Factors:
    """Decompose each operator until it has a matrix. An allocation of zeroed wires has the matrix None."""
    factors: Factors = []
    for operator in operators:
        if operator.name in ("Allocate", "Deallocate"):
            is_zeroed = operator.name == "Allocate" and operator.state == "zero"
            factors += [(None, list(operator.wires))] if is_zeroed else []
        elif operator.has_matrix:
            factors.append((np.asarray(operator.matrix()), list(operator.wires)))
        elif isinstance(operator, qml.ops.Adjoint):
            for matrix, wires in reversed(expand_operators([operator.base])):
                factors.append((matrix if matrix is None else matrix.conj().T, wires))
        elif isinstance(operator, qml.ops.Controlled):
            factors += add_controls(
                expand_operators([operator.base]), operator.control_wires, operator.control_values
            )
        else:
            factors += expand_operators(operator.decomposition())
    return factors


def add_controls(factors: Factors, controls: Sequence[Any], control_values: Sequence[Any]) -> Factors:
    projector = np.diag(np.eye(2 ** len(controls))[int("".join(str(int(bit)) for bit in control_values), 2)])
    controlled_factors: Factors = []
    for matrix, wires in factors:
        if matrix is not None:
            matrix = np.kron(projector, matrix - np.eye(len(matrix)))
            matrix, wires = matrix + np.eye(len(matrix)), [*controls, *wires]
        controlled_factors.append((matrix, wires))
    return controlled_factors


def apply_factors(factors: Factors, state: Any, wires: Sequence[Any]) -> Any:
    """The first axes of `state` are `wires`."""
    for matrix, factor_wires in factors:
        if matrix is not None:
            axes = [wires.index(wire) for wire in factor_wires]
            state = np.moveaxis(state, axes, range(len(axes)))
            state = (matrix @ state.reshape(len(matrix), -1)).reshape(state.shape)
            state = np.moveaxis(state, range(len(axes)), axes)
    return state


def compute_matrix(operators: Sequence[Any], wires: Sequence[Any]) -> Any:
    identity = np.eye(2 ** len(wires)).reshape([2] * len(wires) + [-1])
    return apply_factors(expand_operators(operators), identity, list(wires)).reshape(2 ** len(wires), -1)


def has_wrong_product_matrix(operator: Any) -> bool:
    """Return whether the matrix of a `Prod` in `operator` differs from the product of its operands."""
    return any(
        not is_close(item.matrix(), compute_matrix(item.operands[::-1], item.wires), TOLERANCE)
        for item in list_operators(operator)
        if isinstance(item, qml.ops.Prod) and item.has_matrix and 0 < len(item.wires) <= 7
    )


def compute_register_values(register: Sequence[Any], wires: Sequence[Any]) -> Any:
    """Return the value of `register` in each basis state of `wires`."""
    indices, result = np.arange(2 ** len(wires)), np.zeros(2 ** len(wires), dtype=int)
    for wire in register:
        result = 2 * result + (indices >> (len(wires) - 1 - wires.index(wire)) & 1)
    return result


def make_input_state(factors: Factors, bounds: Bounds) -> tuple[Any, list[Any]]:
    """Return a random state within `bounds`, and its wires."""
    bounds = [*bounds, *((wires, 1) for matrix, wires in factors if matrix is None)]
    registers = [*(wires for _, wires in factors), *(wires for wires, _ in bounds)]
    wires = list(dict.fromkeys(wire for register in registers for wire in register))
    if len(wires) > MAX_WIRE_COUNT:
        raise MemoryError(f"{len(wires)} wires exceed the limit of the simulation")
    state = np.random.default_rng(0).normal(size=(2 ** len(wires), 2)) @ [1, 1j]
    for register, bound in bounds:
        state[compute_register_values(register, wires) >= bound] = 0
    return (state / np.linalg.norm(state)).reshape([2] * len(wires)), wires


def compute_outputs(actual: Factors, expected: Factors, bounds: Bounds = ()) -> tuple[Any, Any]:
    """Return the outputs of two circuits on the same random valid input."""
    state, wires = make_input_state(expected + actual, bounds)
    expected_output = apply_factors(expected, state, wires).ravel()
    if np.isnan(expected_output).any():
        raise NotImplementedError("The reference contains NaN, which the check of its own operator reports.")
    return apply_factors(actual, state, wires).ravel(), expected_output
