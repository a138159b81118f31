"""Checks of QuantumCircuit's methods."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit.exceptions import CircuitError

from qcross.platforms.qiskit.runtime.api.semantics import add_controls, get_matrix, simulate_outcomes
from qcross.runtime.api.assertions import assert_close, assert_equal, require_success


def check_gate_method(
    name: str, append: Callable[[Any], Any], gate: Any, locations: Sequence[list[int]], width: int
) -> None:
    circuit, expected = QuantumCircuit(width), QuantumCircuit(width)
    require_success(append, circuit)
    for qubits in locations:
        expected.append(gate, qubits)
    assert_close(name, "appends another gate", get_matrix(circuit), get_matrix(expected))
    assert_equal(
        name, "sets another label", [item.label for item in circuit.data], [gate.label] * len(locations)
    )


def check_multi_control(
    name: str, append: Callable[[Any], Any], gate: Any, control_count: int, control_state: Any, width: int
) -> None:
    """The qubits are the controls, the target, and ancillas that start at zero."""
    circuit, expected = QuantumCircuit(width), add_controls(get_matrix(gate), control_count, control_state)
    append(circuit)
    assert_close(
        name, "appends another gate", get_matrix(circuit)[: len(expected), : len(expected)], expected, 1e-6
    )


def check_outcomes(name: str, circuit: Any, expected: Any) -> None:
    assert_close(
        name,
        "changes the state or the outcomes",
        simulate_outcomes(circuit),
        simulate_outcomes(expected),
        1e-6,
    )


def describe_circuit(circuit: Any) -> Any:
    """Return a snapshot that shares nothing mutable with `circuit`."""
    instructions = [
        (
            item.name,
            item.label,
            item.qubits,
            item.clbits,
            [
                describe_circuit(value) if isinstance(value, QuantumCircuit) else repr(value)
                for value in item.operation.params
            ],
        )
        for item in circuit.data
        if hasattr(item.operation, "params")
    ]
    identifiers = [*circuit.parameters, *circuit.iter_vars(), *circuit.iter_stretches()]
    locations = [circuit.find_bit(bit) for bit in (*circuit.qubits, *circuit.clbits)]
    return instructions, repr(
        (
            circuit.qregs,
            circuit.cregs,
            locations,
            circuit.global_phase,
            circuit.metadata,
            identifiers,
            circuit.layout,
        )
    )


def check_edits(name: str, circuit: Any, duplicate: Any, edits: Sequence[Callable[[Any], Any]]) -> None:
    snapshot = describe_circuit(circuit)
    for edit in edits:
        with suppress(CircuitError):  # An earlier edit may have made this one invalid.
            edit(duplicate)
    assert_equal(name, "shares state with the original", describe_circuit(circuit), snapshot)
    rebuilt = duplicate.copy_empty_like()
    for item in duplicate.data:
        rebuilt.append(item)
    assert_equal(
        "QuantumCircuit.parameters",
        "is stale after an edit",
        set(duplicate.parameters),
        set(rebuilt.parameters),
    )
    indices = [duplicate.find_bit(bit).index for bit in (*duplicate.qubits, *duplicate.clbits)]
    assert_equal(
        "QuantumCircuit.find_bit",
        "is stale after an edit",
        indices,
        [*range(duplicate.num_qubits), *range(duplicate.num_clbits)],
    )


def check_query(name: str, compute: Callable[[], Any], expected: Any) -> None:
    assert_equal(name, "returns the wrong value", require_success(compute), expected)
