"""Checks of measurement processes and of the devices' options, against NumPy."""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pennylane as qml
import scipy.special

from qcross.platforms.pennylane.runtime.api.simulation import (
    apply_factors,
    compute_matrix,
    compute_register_values,
    expand_operators,
    list_operators,
)
from qcross.runtime.api.assertions import (
    assert_close,
    assert_equal,
    embed_literal,
    get_method_name,
    is_close,
    require_success,
)

SHOT_COUNT = 2000
FREQUENCY_TOLERANCE = 0.085
"""By Hoeffding's inequality, a frequency in `SHOT_COUNT` shots is further off with probability below 1e-12."""


def reduce_state(state: Any, wires: Sequence[Any], kept_wires: Sequence[Any]) -> Any:
    axes = [list(wires).index(wire) for wire in kept_wires]
    rows = np.moveaxis(state.reshape([2] * len(wires)), axes, range(len(axes))).reshape(2 ** len(axes), -1)
    return rows @ rows.conj().T


def compute_entropy(state: Any, wires: Sequence[Any], kept_wires: Sequence[Any]) -> Any:
    return scipy.special.entr(np.abs(np.linalg.eigvalsh(reduce_state(state, wires, kept_wires)))).sum()


def compute_exact_result(measurement: Any, state: Any, wires: Sequence[Any]) -> Any:
    """Samples and counts have the result of `expval` if there is an observable, and otherwise that of `probs`."""
    kind = type(measurement).__name__
    if measurement.obs is not None:
        output = compute_matrix([measurement.obs], wires) @ state
        mean = np.vdot(state, output).real
        return np.vdot(output, output).real - mean**2 if kind == "VarianceMP" else mean
    density_matrix = reduce_state(state, wires, measurement.wires or wires)
    if kind in ("StateMP", "DensityMatrixMP"):
        return density_matrix
    if kind == "PurityMP":
        return np.trace(density_matrix @ density_matrix).real
    if kind in ("VnEntropyMP", "MutualInfoMP"):
        entropy = compute_entropy(state, wires, measurement.wires)
        if kind == "MutualInfoMP":
            entropy = sum(compute_entropy(state, wires, part) for part in measurement.raw_wires) - entropy
        return entropy / np.log(measurement.log_base or np.e)
    return np.diag(density_matrix).real


def summarize_result(measurement: Any, result: Any, wire_count: int) -> Any:
    """Convert `result` to the form of `compute_exact_result`."""
    kind, dimension = type(measurement).__name__, 2 ** (len(measurement.wires) or wire_count)
    if kind == "StateMP" and np.ndim(result) == 1:
        return np.outer(result, np.conj(result))
    if kind == "ProbabilityMP" and measurement.obs is not None:
        return np.dot(result, measurement.obs.eigvals())
    if kind == "SampleMP" and measurement.obs is not None:
        return np.mean(result)
    if kind == "SampleMP":
        result = Counter("".join(str(int(bit)) for bit in np.ravel(row)) for row in result)
    if not isinstance(result, dict):
        return result
    if measurement.obs is not None:
        return sum(np.real(value) * count for value, count in result.items()) / sum(result.values())
    outcomes = [np.binary_repr(index, dimension.bit_length() - 1) for index in range(dimension)]
    return np.array([result.get(outcome, 0) for outcome in outcomes]) / sum(result.values())


def has_wrong_eigenbasis(measurement: Any) -> bool:
    """Return whether the observable is inconsistent itself, which the eigenvalues check reports."""
    for observable in [] if measurement.obs is None else list_operators(measurement.obs):
        if observable.has_diagonalizing_gates:
            basis = compute_matrix(observable.diagonalizing_gates(), observable.wires)
            matrix = basis.conj().T @ np.diag(observable.eigvals()) @ basis
            if not is_close(matrix, compute_matrix([observable], observable.wires), 1e-6):
                return True
    return False


def compute_norm_bound(observable: Any) -> float:
    """Return a bound on the sum of the norms of the terms that a device may sample separately."""
    if isinstance(observable, qml.ops.CompositeOp):
        bounds = list(map(compute_norm_bound, observable.operands))
        return float(sum(bounds) if isinstance(observable, qml.ops.Sum) else np.prod(bounds))
    if isinstance(observable, qml.ops.SProd):
        return float(abs(observable.scalar)) * compute_norm_bound(observable.base)
    return float(np.linalg.norm(qml.matrix(observable), 2))


def compute_rounding_tolerance(measurement: Any) -> float:
    """A device may compute a variance in single precision."""
    return 1e-4 + (0 if measurement.obs is None else 1e-5 * compute_norm_bound(measurement.obs) ** 2)


def compute_sampling_tolerance(measurement: Any) -> float:
    if measurement.obs is None:
        return FREQUENCY_TOLERANCE
    bound = compute_norm_bound(measurement.obs)
    return 1e-6 + FREQUENCY_TOLERANCE * (
        5 * bound**2 if isinstance(measurement, qml.measurements.VarianceMP) else 2 * bound
    )


def check_device_results(device: Any, tape: Any, wires: Sequence[Any]) -> str | None:
    if any(map(has_wrong_eigenbasis, tape.measurements)):
        return "an observable is inconsistent"
    if tape.shots.has_partitioned_shots:
        (means,) = qml.execute([tape.copy(measurements=[qml.expval(qml.Z(wires[0]))])], device)
        assert_equal(
            f"a shot vector on {device.name}", "gives a wrong number of results", np.shape(means), (2,)
        )
    state = compute_matrix(tape.operations, wires)[:, 0]
    (results,) = qml.execute([tape], device)
    for shot_results in results if tape.shots.has_partitioned_shots else [results]:
        measurement_results = shot_results if tape.measurements[1:] else [shot_results]
        for measurement, result in zip(tape.measurements, measurement_results, strict=True):
            if isinstance(measurement, qml.measurements.ProbabilityMP) and measurement.obs is not None:
                shapes = np.shape(result), (2 ** len(measurement.wires),)
                assert_equal("probs of an observable", "has a wrong shape", *shapes)
            tolerance = (
                compute_sampling_tolerance(measurement)
                if tape.shots
                else compute_rounding_tolerance(measurement)
            )
            actual, expected = (
                summarize_result(measurement, result, len(wires)),
                embed_literal(compute_exact_result(measurement, state, wires)),
            )
            is_pauli = measurement.obs is None or measurement.obs.pauli_rep is not None
            name = f"{type(measurement).__name__ if is_pauli else 'a non-Pauli observable'} on {device.name}"
            assert_close(name, "gives a wrong result", np.squeeze(actual), expected, tolerance)
    return None


def check_state_processing(measurement: Any, state: Any, wires: Sequence[Any], is_mixed: bool) -> str | None:
    if has_wrong_eigenbasis(measurement):
        return "the observable is inconsistent"
    expected = embed_literal(compute_exact_result(measurement, state, wires))
    if embed_literal(bool(measurement.diagonalizing_gates())):
        state = compute_matrix(measurement.diagonalizing_gates(), wires) @ state
    method = "process_density_matrix" if is_mixed else "process_state"
    result = getattr(measurement, method)(
        np.outer(state, state.conj()) if is_mixed else state, qml.wires.Wires(wires)
    )
    actual = summarize_result(measurement, result, len(wires))
    assert_close(get_method_name(measurement, method), "gives a wrong result", actual, expected, 1e-5)
    return None


def check_sample_processing(
    measurement: Any, outcomes: Sequence[str], wires: Sequence[Any], method: str
) -> None:
    samples = np.array([list(map(int, outcome)) for outcome in outcomes])
    indices = compute_register_values(measurement.wires or wires, wires)[
        [int(outcome, 2) for outcome in outcomes]
    ]
    if measurement.obs is None:
        expected = np.bincount(indices, minlength=2 ** len(measurement.wires or wires)) / len(outcomes)
    else:
        eigenvalues = np.asarray(measurement.obs.eigvals())[indices].real
        expected = (
            eigenvalues.var() if isinstance(measurement, qml.measurements.VarianceMP) else eigenvalues.mean()
        )
    data = dict(Counter(outcomes)) if method == "process_counts" else samples
    original_data, name = copy.deepcopy(data), get_method_name(measurement, method)
    result = getattr(measurement, method)(data, qml.wires.Wires(wires))
    assert_close(
        name,
        "gives a wrong result",
        summarize_result(measurement, result, len(wires)),
        embed_literal(expected),
        1e-6,
    )
    assert_equal(name, "modifies its input", repr(data), repr(original_data))


def check_shadow_expectation(
    device: Any, gates: Sequence[Any], observable: Any, is_postprocessed: bool
) -> None:
    """A snapshot of a one-qubit Pauli operator lies within 3 of zero."""
    wires = list(device.wires)
    measurement = (
        qml.classical_shadow(wires, seed=1) if is_postprocessed else qml.shadow_expval(observable, seed=1)
    )
    (result,) = qml.execute([qml.tape.QuantumScript(gates, [measurement], shots=SHOT_COUNT)], device)
    actual = qml.ClassicalShadow(*result, wire_map=wires).expval(observable) if is_postprocessed else result
    expected = compute_exact_result(qml.expval(observable), compute_matrix(gates, wires)[:, 0], wires)
    name = f"{type(measurement).__name__} on {device.name}"
    assert_close(name, "gives a wrong estimate", actual, embed_literal(expected), 6 * FREQUENCY_TOLERANCE)


def check_state_loading(device: Any, preparation: Any, amplitudes: Any, gates: Sequence[Any]) -> str | None:
    wires = list(device.wires)
    loader = np.outer(amplitudes, np.eye(len(amplitudes))[0])
    state = np.eye(2 ** len(wires))[0].reshape([2] * len(wires))
    state = apply_factors([(loader, list(preparation.wires)), *expand_operators(gates)], state, wires).ravel()
    measurement = qml.probs(wires) if device.name == "default.clifford" else qml.density_matrix(wires)
    tape = qml.tape.QuantumScript([preparation, *gates], [measurement])
    expected = embed_literal(compute_exact_result(measurement, state, wires))
    if device.name == "default.clifford":
        # DefaultClifford._measure_probability labels the state with `tape.wires`, whatever the preparation is.
        permuted = compute_exact_result(measurement, state, list(tape.wires))
        (probabilities,) = qml.execute([copy.deepcopy(tape)], device)
        if is_close(probabilities, permuted, 1e-4) and not is_close(probabilities, expected, 1e-4):
            return "the state is correct but the probabilities are permuted, which a step reports"
    name = "StatePrep" if isinstance(preparation, qml.StatePrep) else preparation.name
    for description in ("loads a wrong state", "loads another state in a second execution"):
        assert_close(
            f"{name} on {device.name}",
            description,
            qml.execute([tape], device)[0],
            expected,
            1e-4,
        )
    return None


def check_seeds(make_device: Callable[[int], Any], seed: int) -> None:
    """Two independent runs of 200 shots of three random bits are equal with negligible probability."""
    tape = qml.tape.QuantumScript(
        [qml.Hadamard(wire) for wire in range(3)], [qml.sample(wires=range(3))], shots=200
    )
    device = make_device(seed)
    first, second = require_success(qml.execute, [tape, tape.copy()], device, cache=False)
    (third,) = qml.execute([tape], device, cache=False)
    shot_vector_runs = np.reshape(qml.execute([tape.copy(shots=(200, 200))], device), (2, 200, 3))
    repeated, _ = qml.execute([tape, tape.copy()], make_device(seed), cache=False)
    assert_close(device.name, "gives different samples for equal seeds", repeated, first)
    runs = [
        first,
        second,
        third,
        *shot_vector_runs,
        *qml.execute([tape, tape.copy()], make_device(seed + 1), cache=False),
    ]
    distinct_count = len({np.asarray(run, dtype=int).tobytes() for run in runs})
    assert_equal(f"independence on {device.name}", "repeats a sequence of samples", distinct_count, len(runs))


def check_readout_error(
    device: Any, gates: Sequence[Any], probability: float, measured_wires: Sequence[Any]
) -> None:
    wires, measurement = list(device.wires), qml.probs(measured_wires)
    exact = compute_exact_result(measurement, compute_matrix(gates, wires)[:, 0], wires)
    flip = np.array([[1 - probability, probability], [probability, 1 - probability]])
    factors = [(flip, [wire]) for wire in measured_wires]
    expected = apply_factors(factors, exact.reshape([2] * len(measured_wires)), measured_wires).ravel()
    (actual,) = qml.execute([qml.tape.QuantumScript(gates, [measurement])], device)
    assert_close(
        f"readout_prob of {device.name}",
        "does not flip each measured bit",
        actual,
        embed_literal(expected),
        1e-6,
    )
