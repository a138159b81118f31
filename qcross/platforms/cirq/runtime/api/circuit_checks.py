"""Checks of transformers, circuit methods and sweeps."""

from collections.abc import Callable, Iterator
from typing import Any

import cirq
import numpy as np

from qcross.runtime.api.assertions import assert_close, assert_equal, get_method_name


def check_transformer(
    component: str, transform: Callable[[cirq.Circuit], Any], circuit: cirq.Circuit
) -> None:
    original, qubits = circuit.copy(), sorted(circuit.all_qubits())
    transformed = transform(circuit)
    assert_equal(component, "modifies its input", circuit, original)
    actual = transformed.unitary(qubits_that_should_be_present=qubits)
    assert_close(component, "changes the unitary", actual, original.unitary(), 1e-4, True)


def check_measured_state(
    component: str, transform: Callable[[cirq.Circuit], Any], circuit: cirq.Circuit
) -> None:
    """`circuit` ends by measuring qubit 0, whose probabilities must not change."""
    original, probabilities = circuit.copy(), []
    for variant in (transform(circuit), original):
        qubits = sorted(variant.all_qubits() | {cirq.q(0)}, key=lambda qubit: qubit != cirq.q(0))
        state = cirq.final_density_matrix(variant, qubit_order=qubits, ignore_measurement_results=True)
        probabilities.append(state.diagonal().reshape(2, -1).sum(axis=1))
    assert_equal(component, "modifies its input", circuit, original)
    assert_close(component, "changes the probabilities", probabilities[0], probabilities[1], 1e-4)


def check_frozen_method(component: str, call_method: Callable[[Any], Any], circuit: cirq.Circuit) -> None:
    original, results = circuit.copy(), []
    for receiver in (circuit, original.freeze()):
        result = call_method(receiver)
        results.append(list(result) if isinstance(result, Iterator) else result)
    assert_equal(component, "modifies the circuit", circuit, original)
    assert_same = assert_close if isinstance(results[0], np.ndarray) else assert_equal
    assert_same(component, "differs between Circuit and FrozenCircuit", results[0], results[1])


def summarize_circuit(circuit: cirq.Circuit) -> list[Any]:
    """Return the values that a circuit caches."""
    keys, names = circuit.all_measurement_key_names(), cirq.parameter_names(circuit)
    return [circuit.all_qubits(), keys, names, cirq.is_measurement(circuit), circuit.freeze().moments]


def check_edit(
    component: str, edit: Callable[[cirq.Circuit], Any], circuit: cirq.Circuit, operation: Any
) -> None:
    summary, edited = summarize_circuit(circuit), circuit.copy()
    summarize_circuit(edited)
    edit(edited)
    assert_equal(component, "on a copy changes the original", summarize_circuit(circuit), summary)
    rebuilt = cirq.Circuit.from_moments(*edited.moments)
    assert_equal(
        component, "leaves stale cached values", summarize_circuit(edited), summarize_circuit(rebuilt)
    )
    edited.append(operation)
    rebuilt.append(operation)
    assert_equal(component, "misplaces the next appended operation", edited.moments, rebuilt.moments)


def check_sweep_indexing(sweep: cirq.Sweep, index: int, selection: slice) -> None:
    resolvers = list(sweep)
    assert_equal(
        get_method_name(sweep, "__len__"), "is not the number of resolvers", len(sweep), len(resolvers)
    )
    assert_equal(
        "Sweep.__getitem__", "differs from slicing a list", list(sweep[selection]), resolvers[selection]
    )
    if -len(resolvers) <= index < len(resolvers):
        assert_equal("Sweep.__getitem__", "differs from indexing a list", sweep[index], resolvers[index])
    restored = cirq.read_json(json_text=cirq.to_json(sweep))
    assert_equal(f"{type(sweep).__name__} JSON", "changes the resolvers", list(restored), resolvers)
