"""Shorter versions of the API checks' helpers. A reproducer uses one only if it then fails with the same values."""

from collections.abc import Sequence
from typing import Any

import pennylane as qml


def compute_matrix(operators: Sequence[Any], wires: Sequence[Any]) -> Any:
    return qml.matrix(qml.tape.QuantumScript(operators), wire_order=wires)


def expand_operators(operators: Sequence[Any]) -> Any:
    return [(qml.matrix(operator), list(operator.wires)) for operator in operators]
