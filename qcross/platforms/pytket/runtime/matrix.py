"""The unitary of a circuit, for reproducers."""

from typing import Any

import numpy as np
from pytket.circuit import Circuit, Qubit

from qcross.platforms.pytket.runtime.methods import get_bindings


def list_basis_indices(circuit: Circuit, layout: list[Qubit]) -> list[int]:
    """Return the matrix index of each basis state of the qubits in `layout`, with the other qubits at zero."""
    weights = [2 ** (circuit.n_qubits - 1 - circuit.qubits.index(qubit)) for qubit in layout]
    return [int(np.dot(state, weights)) for state in np.ndindex(*[2] * len(layout))]


def compute_unitary(
    circuit: Circuit,
    values: dict[str, float],
    features: frozenset[str],
    has_layout: bool,
    initial_layout: list[Qubit],
    final_layout: list[Qubit],
) -> Any:
    if "symbol" in features:
        bound_circuit = circuit.copy()
        bound_circuit.symbol_substitution(get_bindings(bound_circuit, values))
    if not has_layout:
        return (bound_circuit if "symbol" in features else circuit).get_unitary()
    indices = np.ix_(list_basis_indices(circuit, final_layout), list_basis_indices(circuit, initial_layout))
    return (bound_circuit if "symbol" in features else circuit).get_unitary()[indices]
