"""The postcondition of the build step."""

from collections.abc import Iterator
from typing import Any

import cirq


def unwrap_operation(op: Any) -> Any:
    """Return `op` without its tags, controls and conditions."""
    while inner_op := getattr(op, "sub_operation", None) or getattr(op, "_sub_operation", None):
        op = inner_op
    return op


def iterate_gates(circuit: cirq.AbstractCircuit) -> Iterator[cirq.Gate | None]:
    for operation in circuit.all_operations():
        yield operation.without_classical_controls().gate
        if isinstance(inner_op := unwrap_operation(operation), cirq.CircuitOperation):
            yield from iterate_gates(inner_op.circuit)


def has_parameter_names(circuit: cirq.Circuit, features: frozenset[str]) -> bool:
    """Return whether each symbolic gate of `circuit` reports names. A SymPy constant is a parameter without one."""
    return features.isdisjoint(["symbol", "style:param-resolver"]) or all(
        cirq.parameter_names(gate) or "Symbol(" not in repr(gate)
        for gate in iterate_gates(circuit)
        if cirq.is_parameterized(gate)
    )
