"""Calls of pytket's simulators."""

from typing import Any

import numpy as np
from pytket.backends.backendresult import BackendResult
from pytket.circuit import BasisOrder, Circuit
from pytket.utils.symbolic import circuit_to_symbolic_unitary

from qcross.platforms.pytket.runtime.methods import get_bindings


def compute_columns(circuit: Circuit) -> Any:
    return circuit.get_unitary_times_other(np.eye(2**circuit.n_qubits, dtype=complex)[:, ::-2].copy())


def get_result_state(circuit: Circuit, listed: bool, stored: bool) -> Any:
    backend_result = BackendResult(state=circuit.get_statevector(), q_bits=circuit.qubits)
    if stored:
        backend_result = BackendResult.from_dict(backend_result.to_dict())
    if listed:
        return backend_result.get_state(circuit.qubits[::-1])
    return backend_result.get_state(basis=BasisOrder.dlo)


def compute_symbolic_unitary(circuit: Circuit, values: dict[str, float], features: frozenset[str]) -> Any:
    matrix = circuit_to_symbolic_unitary(circuit)
    if "symbol" in features:
        matrix = matrix.subs(get_bindings(circuit, values))
    return np.array(matrix.evalf(), dtype=complex)
