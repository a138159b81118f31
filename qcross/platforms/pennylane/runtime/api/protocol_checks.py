"""Checks of copying, serialization, equality, hashing and relabeling."""

import copy
import pickle
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pennylane as qml

from qcross.platforms.pennylane.runtime.api.simulation import (
    TOLERANCE,
    Bounds,
    compute_outputs,
    expand_operators,
    has_irregular_power,
    list_operators,
)
from qcross.runtime.api.assertions import assert_close, assert_equal, get_method_name, require_success


def duplicate_object(original: Any, method: str) -> tuple[Any, str]:
    """Return a duplicate, and the name of the function that made it."""
    if method == "copy":
        return copy.copy(original), get_method_name(original, "__copy__")
    if method == "deepcopy":
        return copy.deepcopy(original), get_method_name(original, "__deepcopy__")
    if method == "pickle":
        return pickle.loads(pickle.dumps(original)), f"pickle of {type(original).__name__}"
    return qml.pytrees.unflatten(*qml.pytrees.flatten(original)), f"{type(original).__name__}._unflatten"


def check_duplicate_equality(original: Any, method: str) -> None:
    duplicate, name = require_success(duplicate_object, original, method)
    assert_equal(name, "gives an unequal object", qml.equal(duplicate, original), True)
    # `qml.equal` broadcasts the parameters, so a changed shape would show only in the hash.
    shapes = [[np.shape(value) for value in getattr(item, "data", ())] for item in (duplicate, original)]
    assert_equal(name, "changes the shape of a parameter", shapes[0], shapes[1])
    assert_equal(
        get_method_name(original, "hash"), "differs for a duplicate", hash(duplicate) == hash(original), True
    )


def check_duplicate_action(root: Any, bounds: Bounds, method: str) -> str | None:
    if has_irregular_power(root):
        return "a power is irregular"
    for operator in list_operators(root):
        expected = expand_operators([operator])
        duplicate, name = require_success(duplicate_object, operator, method)
        try:
            factors = require_success(expand_operators, [duplicate])
        except (IndexError, TypeError, ValueError) as error:  # Its frame would not name the faulty method.
            assert_equal(name, "gives an unusable operator", error, None)
        outputs = compute_outputs(factors, expected, bounds)
        assert_close(name, "changes the matrix", *outputs, TOLERANCE)
    return None


def check_rebinding(make_operator: Callable[..., Any], parameters: Sequence[Any]) -> str | None:
    root, other_root = make_operator(*(0.5 * value for value in parameters)), make_operator(*parameters)
    data = np.abs(
        np.hstack([0, *(np.ravel(value) for value in other_root.data if not hasattr(value, "toarray"))])
    )
    if not np.isin(np.abs(np.hstack([0, *map(np.ravel, parameters)])), data).all():
        return "a parameter is not part of the operator's data"
    pairs = list(zip(list_operators(root), list_operators(other_root), strict=False))
    if has_irregular_power(other_root) or any(type(first) is not type(second) for first, second in pairs):
        return "a power is irregular, or the structures differ"
    for operator, other in pairs:
        original = expand_operators([operator])
        name = f"bind_new_parameters of {type(operator).__name__}"
        try:
            factors = expand_operators([qml.ops.functions.bind_new_parameters(operator, other.data)])
        except (IndexError, TypeError, ValueError) as error:  # Its frame would depend on the operands.
            assert_equal(name, "raises an exception, or gives an unusable operator", error, None)
        outputs = compute_outputs(factors, expand_operators([other]))
        assert_close(name, "differs from a new operator", *outputs, TOLERANCE)
        assert_close(name, "modifies its operator", *compute_outputs(expand_operators([operator]), original))
    return None


def check_equality(first_root: Any, second_root: Any) -> str | None:
    if has_irregular_power(first_root) or has_irregular_power(second_root):
        return "a power is irregular"
    for first, second in zip(list_operators(first_root), list_operators(second_root), strict=False):
        name = f"equal of {type(first).__name__}"
        assert_equal(name, "is not symmetric", bool(qml.equal(first, second)), bool(qml.equal(second, first)))
        if qml.equal(first, second, rtol=0):
            outputs = compute_outputs(expand_operators([first]), expand_operators([second]))
            assert_close(name, "is true for different matrices", *outputs, TOLERANCE)
    return None


def check_hash(first_root: Any, second_root: Any) -> str | None:
    """A global phase is ignored, because the hash of a rotation deliberately takes its angle modulo 2 pi."""
    if has_irregular_power(first_root) or has_irregular_power(second_root):
        return "a power is irregular"
    for first, second in zip(list_operators(first_root), list_operators(second_root), strict=False):
        if first.hash == second.hash:
            outputs = compute_outputs(expand_operators([first]), expand_operators([second]))
            name = get_method_name(first, "hash")
            assert_close(name, "is the same for different matrices", *outputs, TOLERANCE, up_to_phase=True)
    return None


def check_wire_mapping(root: Any, bounds: Bounds, wire_map: dict[Any, Any]) -> str | None:
    if has_irregular_power(root):
        return "a power is irregular"
    mapped_bounds = [([wire_map[wire] for wire in wires], bound) for wires, bound in bounds]
    for operator in list_operators(root):
        name, original = f"{type(operator).__name__}.map_wires", expand_operators([operator])
        mapped = operator.map_wires(wire_map)
        expected = [(matrix, [wire_map.get(wire, wire) for wire in wires]) for matrix, wires in original]
        outputs = compute_outputs(require_success(expand_operators, [mapped]), expected, mapped_bounds)
        assert_close(name, "does not relabel the operator", *outputs, TOLERANCE)
        assert_close(
            name, "modifies its operator", *compute_outputs(expand_operators([operator]), original, bounds)
        )
        if operator.has_matrix and operator.wires and mapped.pauli_rep is not None:
            actual = mapped.pauli_rep.to_mat(wire_order=[wire_map.get(wire, wire) for wire in operator.wires])
            expected_matrix = (
                operator.pauli_rep.to_mat(operator.wires) if operator.pauli_rep else operator.matrix()
            )
            assert_close(name, "does not relabel pauli_rep", actual, expected_matrix, TOLERANCE)
    return None


def check_mapped_wires(original: Any, wire_map: dict[Any, Any]) -> None:
    expected = [wire_map.get(wire, wire) for wire in original.wires]
    actual = list(require_success(original.map_wires, wire_map).wires)
    assert_equal(get_method_name(original, "map_wires"), "gives wrong wires", actual, expected)


def check_label_independence(labeled: Any, indexed: Any, labels: Sequence[Any]) -> None:
    """The operators have the same arguments, except that `labeled` has `labels` in place of 0, 1, ..."""
    expected = [
        (matrix, [labels[wire] if isinstance(wire, int) else wire for wire in wires])
        for matrix, wires in expand_operators([indexed])
    ]
    outputs = compute_outputs(require_success(expand_operators, [labeled]), expected)
    assert_close(type(labeled).__name__, "depends on the wire labels", *outputs, TOLERANCE)
