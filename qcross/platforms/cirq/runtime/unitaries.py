"""The unitary of a value that a nested call receives or returns, for fault localization."""

from typing import Any

import cirq

from qcross.runtime.tracing.call_checks import MAX_QUBIT_COUNT, Factor


def list_factors(value: Any) -> list[Factor] | None:
    if isinstance(value, cirq.AbstractCircuit | cirq.Moment):
        parts: list[cirq.Operation | cirq.Gate] = list(cirq.flatten_to_ops(value))
    elif isinstance(value, cirq.Operation | cirq.Gate):
        parts = [value]
    else:
        return None
    if any(cirq.num_qubits(part) > MAX_QUBIT_COUNT for part in parts):
        return None
    return [(cirq.unitary(part), getattr(part, "qubits", None)) for part in parts]
