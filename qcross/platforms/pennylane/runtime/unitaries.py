"""The unitary of a value that a nested call receives or returns, for fault localization."""

from typing import Any

import numpy as np
import pennylane as qml

from qcross.runtime.tracing.call_checks import MAX_QUBIT_COUNT, Factor


def list_factors(value: Any) -> list[Factor] | None:
    operators = value.operations if isinstance(value, qml.tape.QuantumScript) else [value]
    if not all(isinstance(item, qml.operation.Operator) for item in operators):
        return None
    if any(len(operator.wires) > MAX_QUBIT_COUNT for operator in operators):
        return None
    factors: list[Factor] = []
    for operator in operators:
        matrix = np.asarray(operator.matrix() if operator.has_matrix else qml.matrix(operator))
        # A global phase has a matrix of one or two rows, even if it has no wires.
        factors.append((matrix if operator.wires else matrix[:1, :1], operator.wires.tolist()))
    return factors
