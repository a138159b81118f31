"""Checks of transforms, tape methods and exporters."""

import copy
import pickle
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pennylane as qml

from qcross.platforms.pennylane.runtime.api.gradient_checks import (
    GRADIENT_TOLERANCE,
    compute_finite_differences,
)
from qcross.platforms.pennylane.runtime.api.measurement_checks import (
    compute_exact_result,
    compute_sampling_tolerance,
    has_wrong_eigenbasis,
)
from qcross.platforms.pennylane.runtime.api.simulation import (
    TOLERANCE,
    compute_matrix,
    compute_outputs,
    expand_operators,
)
from qcross.runtime.api.assertions import assert_close, assert_equal, embed_literal

Transform = Callable[[Any], Any]


def check_equivalence(name: str, transform: Transform, tape: Any, tolerance: float = 2e-3) -> None:
    """The default tolerance lets each of ten gates round its angles with `allclose`."""
    expected = expand_operators(tape.operations)
    (output,), _ = transform(tape)
    outputs = compute_outputs(expand_operators(output.operations), expected)
    assert_close(name, "changes the unitary", *outputs, tolerance, up_to_phase=True)


def execute_transform(transform: Transform, tape: Any) -> Any:
    tapes, postprocess = transform(tape)
    return postprocess(qml.execute(tapes, qml.device("default.qubit", seed=1)))


def assert_same_result(name: str, tape: Any, measurement: Any, actual: Any, expected: Any) -> None:
    tolerance = compute_sampling_tolerance(measurement) if tape.shots else 2e-3
    assert_close(name, "changes a result", np.squeeze(actual), np.squeeze(expected), tolerance)


def check_results(name: str, transform: Transform, tape: Any, reference: Any = None) -> str | None:
    """`reference` is an equivalent tape that `default.qubit` executes without the transform."""
    if any(map(has_wrong_eigenbasis, tape.measurements)):
        return "an observable is inconsistent"
    (expected_results,) = qml.execute([(reference or tape).copy(shots=None)], qml.device("default.qubit"))
    results = execute_transform(transform, tape)
    if not tape.measurements[1:]:
        assert_same_result(name, tape, tape.measurements[0], results, expected_results)
        return None
    assert_equal(name, "changes the number of results", len(results), len(expected_results))
    for measurement, actual, expected in zip(tape.measurements, results, expected_results, strict=True):
        assert_same_result(name, tape, measurement, actual, expected)
    return None


def describe_tape(tape: Any) -> list[Any]:
    items = [*tape.operations, *tape.measurements]
    return [
        *((repr(item), list(item.wires)) for item in items),
        repr(tape.data),
        list(tape.trainable_params),
        tape.shots,
    ]


def check_input_unchanged(name: str, transform: Transform, tape: Any) -> None:
    expected = describe_tape(tape)
    transform(tape)
    assert_equal(name, "modifies its input tape", describe_tape(tape), expected)


def compute_results(tape: Any, parameters: Sequence[Any]) -> Any:
    bound_tape = tape.bind_new_parameters(list(parameters), tape.trainable_params)
    state = compute_matrix(bound_tape.operations, tape.wires)[:, 0]
    return np.hstack(
        [compute_exact_result(measurement, state, tape.wires) for measurement in tape.measurements]
    )


def check_jacobian(name: str, transform: Transform, tape: Any, indices: Sequence[int]) -> None:
    """The derivatives by the trainable parameters that are not in `indices` are documented to be zero."""
    parameters = [float(parameter) for parameter in tape.get_parameters()]
    expected = compute_finite_differences(lambda *arguments: compute_results(tape, arguments), parameters)
    expected[[index for index in range(len(parameters)) if index not in indices]] = 0
    jacobians = execute_transform(transform, tape)
    jacobians = jacobians if tape.measurements[1:] else [jacobians]
    actual = np.hstack([np.ravel(jacobian) for jacobian in jacobians])
    sizes = [
        2 ** len(measurement.wires) if measurement.obs is None else 1 for measurement in tape.measurements
    ]
    expected = np.hstack([block.ravel() for block in np.split(expected, np.cumsum(sizes)[:-1], axis=1)])
    assert_close(name, "differs from finite differences", actual, embed_literal(expected), GRADIENT_TOLERANCE)


def check_hessian(name: str, transform: Transform, tape: Any) -> None:
    def compute_jacobian(*parameters: float) -> Any:
        return compute_finite_differences(lambda *arguments: compute_results(tape, arguments), parameters)

    expected = compute_finite_differences(compute_jacobian, list(map(float, tape.get_parameters())))
    actual = np.ravel(execute_transform(transform, tape))
    assert_close(
        name, "differs from finite differences", actual, embed_literal(expected.ravel()), GRADIENT_TOLERANCE
    )


def check_metric_tensor(name: str, transform: Transform, tape: Any, factor: int = 1) -> None:
    def compute_state(*parameters: float) -> Any:
        return compute_matrix(
            tape.bind_new_parameters(parameters, tape.trainable_params).operations, tape.wires
        )[:, 0]

    parameters = list(map(float, tape.get_parameters()))
    derivatives = compute_finite_differences(compute_state, parameters)
    overlaps = derivatives.conj() @ compute_state(*parameters)
    expected = factor * (derivatives.conj() @ derivatives.T - np.outer(overlaps, overlaps.conj())).real
    actual = transform(tape)
    actual = execute_transform(transform, tape) if isinstance(actual, tuple) else actual
    assert_close(
        name,
        "is not the Fubini-Study metric",
        np.ravel(actual),
        embed_literal(expected.ravel()),
        GRADIENT_TOLERANCE,
    )


def check_tape_copy(tape: Any, method: str, edits: Sequence[Callable[[Any], Any]]) -> None:
    expected = describe_tape(tape)
    if method == "pickle":
        tape_copy = pickle.loads(pickle.dumps(tape))
    elif method == "pytree":
        tape_copy = qml.pytrees.unflatten(*qml.pytrees.flatten(tape))
    else:
        tape_copy = (
            copy.deepcopy(tape) if method == "deepcopy" else tape.copy(copy_operations=method == "operations")
        )
    assert_equal("a copy of QuantumScript", "differs from the original", describe_tape(tape_copy), expected)
    for edit in edits:
        _ = tape_copy.hash, tape_copy.wires, tape_copy.par_info, tape_copy.batch_size  # Fills the caches.
        tape_copy = edit(tape_copy)
        rebuilt_tape = qml.tape.QuantumScript(
            tape_copy.operations, tape_copy.measurements, tape_copy.shots, tape_copy.trainable_params
        )
        for attribute in ("hash", "wires", "par_info", "batch_size"):
            assert_equal(
                f"QuantumScript.{attribute}",
                "is stale",
                getattr(tape_copy, attribute),
                getattr(rebuilt_tape, attribute),
            )
        assert_equal(
            "an edit of a copy of QuantumScript", "modifies the original", describe_tape(tape), expected
        )


def check_openqasm(tape: Any, options: dict[str, Any]) -> None:
    names = {
        "id": "I",
        "h": "Hadamard",
        "cx": "CNOT",
        "ccx": "Toffoli",
        "u1": "PhaseShift",
        "gphase": "GlobalPhase",
    }
    wires, gates, measured_wires = list(options.get("wires", tape.wires)), [], []
    text = qml.to_openqasm(tape, **options)
    for line in text.splitlines()[2:]:
        name, arguments = re.findall(r"^(\w+)(?:\((.*)\))?", line)[0]
        gate_wires = [wires[int(index)] for index in re.findall(r"(?<!qreg )\bq\[(\d+)]", line)]
        if name == "measure":
            measured_wires += gate_wires
        elif name not in ("qreg", "creg"):
            base_name = name.removesuffix("dg")
            gate_type = getattr(qml, names.get(base_name, base_name.upper()))
            gate = gate_type(*map(float, filter(None, arguments.split(","))), wires=gate_wires)
            gates.append(gate if name == base_name else qml.adjoint(gate))
    expected = tape.operations + (tape.diagonalizing_gates if options.get("rotations", True) else [])
    outputs = compute_outputs(expand_operators(gates), expand_operators(expected))
    assert_close("to_openqasm", "changes the unitary", *outputs, 10 * TOLERANCE, up_to_phase=True)
    terminal_wires = {wire for measurement in tape.measurements for wire in measurement.wires}
    expected_wires = set(wires) if options.get("measure_all", True) else terminal_wires
    assert_equal("measurements of to_openqasm", "are on wrong qubits", set(measured_wires), expected_wires)


def check_value(
    name: str, compute_value: Callable[[], Any], expected: Any, tolerance: float = TOLERANCE
) -> None:
    assert_close(name, "returns a wrong value", compute_value(), expected, tolerance)


def check_circuit(
    name: str,
    make_gates: Callable[[], Any],
    expected: Sequence[Any],
    up_to_phase: bool = False,
    tolerance: float = TOLERANCE,
) -> None:
    outputs = compute_outputs(expand_operators(make_gates()), expand_operators(expected))
    assert_close(name, "returns a circuit with a wrong matrix", *outputs, tolerance, up_to_phase)
