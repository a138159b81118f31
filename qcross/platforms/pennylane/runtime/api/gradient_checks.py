"""Checks of derivatives against finite differences, and of broadcasting against its loop."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pennylane as qml

from qcross.platforms.pennylane.runtime.api.simulation import (
    TOLERANCE,
    compute_matrix,
    get_view_name,
    has_irregular_power,
    has_wrong_product_matrix,
    list_operators,
)
from qcross.runtime.api.assertions import assert_close, is_close, require_success

GRADIENT_TOLERANCE = 1e-3


def make_layer(wires: Sequence[Any], angle: float) -> list[Any]:
    """Return entangling gates without symmetries, so that every generator has an effect."""
    rotations = [qml.RY(angle + index, wire) for index, wire in enumerate(wires)]
    rotations += [qml.RZ(2 * angle - index, wire) for index, wire in enumerate(wires)]
    return rotations + [qml.CNOT([first, second]) for first, second in pairwise(wires)]


def compute_finite_differences(
    function: Callable[..., Any], parameters: Sequence[Any], step: float = 1e-4
) -> Any:
    """Return the derivatives by each element of each parameter."""
    derivatives = []
    for index, parameter in enumerate(parameters):
        for shift in step * np.eye(np.size(parameter)).reshape(-1, *np.shape(parameter)):
            before, after = parameters[:index], parameters[index + 1 :]
            difference = function(*before, parameter + shift, *after) - function(
                *before, parameter - shift, *after
            )
            derivatives.append(difference / (2 * step))
    return np.array(derivatives)


def compute_gradients(
    make_operator: Callable[..., Any],
    parameters: Sequence[Any],
    zeroed_wires: Sequence[Any],
    device_name: str,
    options: dict[str, Any],
) -> tuple[Any, Any]:
    """Return the gradient of an expectation value by `options`, and by finite differences."""
    operator = make_operator(*parameters)
    wires = list(dict.fromkeys([*operator.wires, *zeroed_wires, "idle"]))
    before, after = (
        make_layer([wire for wire in wires if wire not in zeroed_wires], 0.4),
        make_layer(wires, 0.9),
    )
    observable = qml.X(wires[0]) @ qml.Z(wires[-1])

    def apply_circuit(*arguments: Any) -> Any:
        with qml.QueuingManager.stop_recording():
            gates = [*before, make_operator(*arguments), *after]
        for gate in gates:
            qml.apply(gate)
        return qml.expval(observable)

    state = compute_matrix(before, wires)[:, 0]
    basis = compute_matrix(after, wires)
    matrix = basis.conj().T @ compute_matrix([observable], wires) @ basis

    def compute_expectation(*arguments: Any) -> Any:
        output = compute_matrix([make_operator(*arguments)], wires) @ state
        return np.vdot(output, matrix @ output).real

    device = qml.device(
        device_name,
        wires=list(dict.fromkeys([*wires, *(getattr(operator, "work_wires", None) or ()), "aux"])),
    )
    circuit = qml.QNode(apply_circuit, device, **options)
    if not is_close(circuit(*parameters), compute_expectation(*parameters), TOLERANCE):
        raise NotImplementedError("The device computes a wrong value, which the simulation check reports.")
    gradient = qml.grad(circuit, list(range(len(parameters))))(*map(qml.numpy.array, parameters))
    actual = np.concatenate([np.ravel(derivative) for derivative in gradient])
    return actual, compute_finite_differences(compute_expectation, parameters)


def check_gradient(
    make_operator: Callable[..., Any],
    parameters: Sequence[Any],
    zeroed_wires: Sequence[Any],
    device_name: str,
    options: dict[str, Any],
) -> str | None:
    operators = list_operators(make_operator(*parameters))
    if has_irregular_power(operators[-1]) or len({*operators[-1].wires, *zeroed_wires}) > 5:
        return "a power is irregular, or the operator has more than 5 wires"
    if is_close(
        *compute_gradients(make_operator, parameters, zeroed_wires, device_name, options), GRADIENT_TOLERANCE
    ):
        return None
    if has_wrong_product_matrix(operators[-1]):
        return "Prod.matrix differs from its operands, which the arithmetic check reports"
    has_exponential = any(isinstance(operator, qml.ops.Exp) for operator in operators)
    for index, operator in enumerate(operators):
        is_gate = not has_exponential or any(
            isinstance(item, qml.ops.Exp) for item in list_operators(operator)
        )
        if operator.data and is_gate:
            make_operand = lambda *arguments, index=index: list_operators(make_operator(*arguments))[index]  # noqa: E731
            gradients = compute_gradients(make_operand, parameters, zeroed_wires, device_name, options)
            method = options["diff_method"] + ("" if device_name == "default.qubit" else f" on {device_name}")
            # A device's fault in a decomposed template is not specific to that template.
            is_template = "templates" in type(operator).__module__ or not operator.has_matrix
            is_specific = not is_template or method in ("backprop", "parameter-shift", "hadamard")
            name = f"{method} of {type(operator).__name__ if is_specific else 'a template'}"
            assert_close(name, "differs from finite differences", *gradients, GRADIENT_TOLERANCE)
    return None


def check_broadcast_matrix(batched_root: Any, roots: Sequence[Any], view: str) -> str | None:
    if any(map(has_irregular_power, roots)) or batched_root.batch_size is None or not batched_root.has_matrix:
        return "the operator has no broadcast matrix, or a power is irregular"
    for batched, *operators in zip(*map(list_operators, [batched_root, *roots]), strict=False):
        if batched.batch_size is None or any(type(operator) is not type(batched) for operator in operators):
            continue
        wires, name = [*batched.wires[::-1], "idle"], get_view_name(batched, view)
        matrices = np.array([operator.matrix() for operator in operators])
        actual = qml.math.expand_matrix(matrices, batched.wires, wires)  # Many views call this function.
        expected = [compute_matrix([operator], wires) for operator in operators]
        assert_close("expand_matrix", "differs from its loop", actual, expected, TOLERANCE)
        if view == "matrix":
            actual = batched.matrix(wire_order=wires)
        elif view == "eigvals":
            # These power sums do not depend on the order of the eigenvalues.
            expected = [
                [np.sum(np.power(operator.eigvals(), power)) for power in (1, 2)] for operator in operators
            ]
            actual = np.transpose([np.sum(np.power(batched.eigvals(), power), axis=-1) for power in (1, 2)])
        elif batched.has_decomposition and all(operator.has_decomposition for operator in operators):
            expected = [compute_matrix(operator.decomposition(), wires) for operator in operators]
            actual = qml.matrix(batched.decomposition(), wire_order=wires) + np.zeros_like(expected)
        else:
            continue
        assert_close(name, "differs from its loop", actual, expected, TOLERANCE)
    return None


def check_broadcast_execution(
    batched: Any, operators: Sequence[Any], device_name: str, measure: Any
) -> str | None:
    wires = [*batched.wires[::-1], "idle"]
    if batched.batch_size is None or any(map(has_irregular_power, operators)) or len(wires) > 6:
        return "the operator is not broadcast, has an irregular power or has more than 5 wires"
    for item in list_operators(batched):
        if item.has_matrix and item.batch_size is not None and np.ndim(item.matrix()) != 3:
            return "a matrix lacks its batch axis, which the broadcast-matrix check reports"
    is_first = isinstance(batched, qml.operation.StatePrepBase)
    before, after = [] if is_first else make_layer(wires, 0.4), make_layer(wires, 0.9)
    tapes = [
        qml.tape.QuantumScript([*before, item, *after], [measure(wires)]) for item in [*operators, batched]
    ]
    device = qml.device(device_name, wires=[*wires, *(getattr(batched, "work_wires", None) or ())])
    expected = qml.execute(tapes[:-1], device)
    try:
        (actual,) = require_success(qml.execute, tapes[-1:], device)
    except (
        qml.exceptions.DeviceError
    ):  # `preprocess.decompose` documents it for an operator without a decomposition.
        return "the device does not support the broadcast operator"
    is_empty = any(getattr(item, "z", 1) == 0 for item in list_operators(batched))
    # A zeroth power decomposes into nothing, whatever the device.
    name = "Pow.decomposition" if is_empty else device_name + " state preparation" * is_first
    assert_close(name, "differs from its loop", actual, expected, TOLERANCE)
    return None
