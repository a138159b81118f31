"""Versions of checks and helpers that compare PennyLane's own results, for reproducers. See docs/reproducers.md.

Here `expand_operators` returns operators, so a check that needs their matrices raises and keeps its simulator.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pennylane as qml
import scipy.optimize

from qcross.platforms.pennylane.runtime.api.gradient_checks import (
    GRADIENT_TOLERANCE,
    compute_finite_differences,
)
from qcross.platforms.pennylane.runtime.api.simulation import (
    TOLERANCE,
    Bounds,
    compute_register_values,
    get_view_name,
    list_operators,
)
from qcross.runtime.api.assertions import assert_close, assert_equal, embed_literal, require_success

MAX_MATRIX_WIRE_COUNT = 9


def expand_operators(operators: Any) -> Any:
    return operators


def add_controls(operators: Any, controls: Sequence[Any], control_values: Sequence[Any]) -> Any:
    return [qml.ops.Controlled(operator, controls, list(map(int, control_values))) for operator in operators]


def compute_matrix(operators: Sequence[Any], wires: Sequence[Any]) -> Any:
    return qml.matrix(operators, wire_order=wires)


def list_wires(operators: Sequence[Any], bounds: Bounds = ()) -> list[Any]:
    """Return the wires of `operators`, of the decompositions that `qml.matrix` uses, and of `bounds`."""
    wires = []
    for operator in operators:
        wires += [*operator.wires, *([] if operator.has_matrix else list_wires(operator.decomposition()))]
    wires += [wire for register, _ in bounds for wire in register]
    if len(set(wires)) > MAX_MATRIX_WIRE_COUNT:
        raise MemoryError(f"{len(set(wires))} wires exceed MAX_MATRIX_WIRE_COUNT")
    return list(dict.fromkeys(wires))


def list_valid_inputs(bounds: Bounds, wires: Sequence[Any]) -> list[int]:
    is_valid = np.ones(2 ** len(wires), dtype=bool)
    for register, bound in bounds:
        is_valid &= compute_register_values(register, wires) < bound
    return list(map(int, np.flatnonzero(is_valid)))


def compute_outputs(actual: Any, expected: Any, bounds: Bounds = ()) -> tuple[Any, Any]:
    """Return the columns of both matrices for the basis states within `bounds`."""
    if embed_literal(any(isinstance(item, tuple) for item in expected)):
        expected = [qml.QubitUnitary(*item) if isinstance(item, tuple) else item for item in expected]
    wires = embed_literal(list_wires([*expected, *actual], bounds))
    if not bounds:
        return compute_matrix(actual, wires), compute_matrix(expected, wires)
    valid_inputs = embed_literal(list_valid_inputs(bounds, wires))
    return compute_matrix(actual, wires)[:, valid_inputs], compute_matrix(expected, wires)[:, valid_inputs]


def check_simulation(operator: Any, bounds: Bounds, device_name: str) -> str | None:
    if bounds and isinstance(operator, qml.ops.Adjoint):
        return "the valid inputs of an adjoint are not basis states"
    wires = embed_literal(
        list_wires([operator, qml.I([*(getattr(operator, "work_wires", None) or ()), "idle"])], bounds)
    )
    state = np.exp(1j * np.arange(2 ** len(wires))) * np.arange(1, 2 ** len(wires) + 1)
    if bounds:
        valid_inputs = embed_literal(list_valid_inputs(bounds, wires))
        state = state * np.isin(np.arange(len(state)), valid_inputs)
    state = state / np.linalg.norm(state)
    expected = qml.matrix(operator, wire_order=wires) @ state
    tape = qml.tape.QuantumScript([qml.StatePrep(state, wires), operator], [qml.state()])
    actual = qml.execute([tape], qml.device(device_name, wires=wires))[0]
    if device_name == "default.mixed":
        expected = np.outer(expected, expected.conj())
    name = f"{device_name} on {type(operator).__name__ if operator.has_matrix else 'a template'}"
    assert_close(name, "computes a wrong state", actual, expected, 10 * TOLERANCE, up_to_phase=True)
    return None


def check_gradient(
    make_operator: Callable[..., Any],
    parameters: Sequence[Any],
    zeroed_wires: Sequence[Any],
    device_name: str,
    options: dict[str, Any],
) -> None:
    operator = make_operator(*parameters)
    wires = embed_literal(list(operator.wires))
    input_wires = embed_literal([wire for wire in wires if wire not in zeroed_wires])

    def apply_circuit(*arguments: Any) -> Any:
        for index, wire in enumerate(input_wires):
            qml.Rot(0.4, 0.8 + index, 0.3 + index, wire)
        make_operator(*arguments)
        for index, wire in enumerate(wires):
            qml.Rot(0.9 + index, 1.8 - index, 0.0, wire)
        return qml.expval(qml.prod(*map(qml.Z, wires)))

    circuit = qml.QNode(apply_circuit, qml.device(device_name), **options)
    gradient = qml.grad(circuit, list(range(len(parameters))))(*map(qml.numpy.array, parameters))
    actual = np.concatenate([np.ravel(derivative) for derivative in gradient])
    expected = compute_finite_differences(circuit, parameters)
    method = options["diff_method"] + ("" if device_name == "default.qubit" else f" on {device_name}")
    is_template = "templates" in type(operator).__module__ or not operator.has_matrix
    is_specific = not is_template or method in ("backprop", "parameter-shift", "hadamard")
    name = embed_literal(f"{method} of {type(operator).__name__ if is_specific else 'a template'}")
    assert_close(name, "differs from finite differences", actual, expected, GRADIENT_TOLERANCE)


def check_broadcast_matrix(batched: Any, operators: Sequence[Any], view: str) -> None:
    wires = embed_literal([*batched.wires[::-1], "idle"])
    matrices = np.array([operator.matrix() for operator in operators])
    actual = qml.math.expand_matrix(matrices, batched.wires, wires)
    expected = np.array([qml.matrix(operator, wire_order=wires) for operator in operators])
    assert_close("expand_matrix", "differs from its loop", actual, expected, TOLERANCE)
    if view == "matrix":
        actual = batched.matrix(wire_order=wires)
    elif view == "eigvals":
        # These power sums do not depend on the order of the eigenvalues.
        actual = np.transpose([np.sum(batched.eigvals() ** power, axis=-1) for power in (1, 2)])
        expected = np.array([[np.sum(item.eigvals() ** power) for power in (1, 2)] for item in operators])
    elif batched.has_decomposition:
        expected = np.array([qml.matrix(item.decomposition(), wire_order=wires) for item in operators])
        actual = qml.matrix(batched.decomposition(), wire_order=wires) + np.zeros_like(expected)
    assert_close(get_view_name(batched, view), "differs from its loop", actual, expected, TOLERANCE)


def check_broadcast_execution(
    batched: Any, operators: Sequence[Any], device_name: str, measure: Any
) -> str | None:
    if isinstance(batched, qml.operation.StatePrepBase) or embed_literal(
        bool(getattr(batched, "work_wires", None))
    ):
        return "the operator is a state preparation or has work wires"
    wires = embed_literal([*batched.wires[::-1], "idle"])
    rotations = [qml.RY(0.4 + index, wire) for index, wire in enumerate(wires)]
    measurements, device = [measure(wires)], qml.device(device_name, wires=wires)
    tapes = [qml.tape.QuantumScript([*rotations, operator], measurements) for operator in operators]
    expected = qml.execute(tapes, device)
    batched_tape = qml.tape.QuantumScript([*rotations, batched], measurements)
    actual = require_success(qml.execute, [batched_tape], device)[0]
    assert_close(device_name, "differs from its loop", actual, expected, TOLERANCE)
    return None


def check_input_unchanged(name: str, transform: Callable[[Any], Any], tape: Any) -> None:
    operations, measurements = list(tape.operations), list(tape.measurements)
    transform(tape)
    assert_equal(name, "modifies its input tape", tape.operations, operations)
    assert_equal(name, "modifies its input tape", tape.measurements, measurements)


def check_eigenvalues(root: Any) -> None:
    for operator in list_operators(root):
        eigenvalues, expected = np.asarray(operator.eigvals()), np.linalg.eigvals(operator.matrix())
        if embed_literal(eigenvalues.shape == expected.shape):
            distances = np.nan_to_num(np.abs(eigenvalues[:, None] - expected), nan=9, posinf=9)
            expected = expected[scipy.optimize.linear_sum_assignment(distances)[1]]
        name = get_view_name(operator, "eigvals")
        assert_close(name, "are not those of the matrix", eigenvalues, expected, TOLERANCE)
        if operator.has_diagonalizing_gates:
            gates = operator.diagonalizing_gates()
            basis = compute_matrix(gates, operator.wires)
            diagonal, name = (
                basis @ operator.matrix() @ basis.conj().T,
                get_view_name(operator, "diagonalizing_gates"),
            )
            assert_close(
                name, "do not give the diagonal matrix of eigvals", diagonal, np.diag(eigenvalues), TOLERANCE
            )


def check_wire_mapping(operator: Any, bounds: Bounds, wire_map: dict[Any, Any]) -> None:
    name, mapped = f"{type(operator).__name__}.map_wires", operator.map_wires(wire_map)
    if embed_literal(bool(operator.has_decomposition)):
        decomposition = mapped.decomposition()
        used_wires = {wire for gate in decomposition for wire in gate.wires}
        mapped_wires = {wire_map.get(wire, wire) for gate in operator.decomposition() for wire in gate.wires}
        assert_equal(
            name, "does not relabel the operator", sorted(used_wires, key=str), sorted(mapped_wires, key=str)
        )
    wires = embed_literal(list_wires([operator]))
    matrix = qml.matrix(mapped, wire_order=[wire_map.get(wire, wire) for wire in wires])
    assert_close(
        name, "does not relabel the operator", matrix, qml.matrix(operator, wire_order=wires), TOLERANCE
    )


def check_label_independence(labeled: Any, indexed: Any, labels: Sequence[Any]) -> None:
    wires = embed_literal(list_wires([indexed]))
    actual = qml.matrix(labeled, wire_order=embed_literal([labels[wire] for wire in wires]))
    expected = qml.matrix(indexed, wire_order=wires)
    assert_close(type(labeled).__name__, "depends on the wire labels", actual, expected, TOLERANCE)


def check_state_loading(device: Any, preparation: Any, amplitudes: Any, gates: Sequence[Any]) -> None:
    wires = embed_literal(list(device.wires))
    measurement = qml.probs(wires) if device.name == "default.clifford" else qml.density_matrix(wires)
    tape = qml.tape.QuantumScript([preparation, *gates], [measurement])
    actual = qml.execute([tape], device)[0]
    expected = qml.execute([tape], qml.device("default.qubit", wires=wires))[0]
    name = "StatePrep" if isinstance(preparation, qml.StatePrep) else preparation.name
    assert_close(f"{name} on {device.name}", "loads a wrong state", actual, expected, 1e-4)


def check_openqasm(tape: Any, options: dict[str, Any]) -> None:
    text, wires = qml.to_openqasm(tape, **options), list(options.get("wires", tape.wires))
    terminal_wires = {wire for measurement in tape.measurements for wire in measurement.wires}
    measured_wires = wires if options.get("measure_all", True) else terminal_wires
    expected = embed_literal(sorted(f"measure q[{wires.index(wire)}]" for wire in measured_wires))
    actual = sorted(re.findall(r"measure q\[\d+]", text))
    assert_equal("measurements of to_openqasm", "are on wrong qubits", actual, expected)


def find_wrong_input(
    operator: Any, bounds: Bounds, registers: Sequence[Sequence[Any]], function: Callable[..., int]
) -> tuple[list[Any], list[int], int]:
    """Return the wires, the bits of a basis state for which the last register is wrong, and its expected value."""
    wires = list_wires([operator], bounds)
    register_values = [compute_register_values(register, wires).ravel().tolist() for register in registers]
    output_indices = np.abs(qml.matrix(operator, wire_order=wires)).argmax(axis=0)
    for index in list_valid_inputs(bounds, wires):
        expected = int(function(*(values[index] for values in register_values))) % 2 ** len(registers[-1])
        if register_values[-1][output_indices[index]] != expected:
            return wires, list(map(int, np.binary_repr(index, len(wires)))), expected
    raise NotImplementedError("The last register is correct for every basis state.")


def check_register_function(
    operator: Any,
    bounds: Bounds,
    registers: Sequence[Sequence[Any]],
    function: Callable[..., int],
    discarded_wires: Sequence[Any] = (),
) -> None:
    wires, input_bits, expected = embed_literal(find_wrong_input(operator, bounds, registers, function))
    tape = qml.tape.QuantumScript([qml.BasisState(input_bits, wires), operator], [qml.probs(registers[-1])])
    (probabilities,) = qml.execute([tape], qml.device("default.qubit"))
    assert_equal(type(operator).__name__, "computes a wrong value", int(np.argmax(probabilities)), expected)
