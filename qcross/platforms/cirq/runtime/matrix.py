import cirq
import numpy as np

from qcross.platforms.cirq.runtime.arguments import Features, Qubits, Values


def compute_unitary(
    circuit: cirq.Circuit,
    qubits: Qubits,
    values: Values,
    features: Features,
    qubit_count: int,
    width: int,
    has_layout: bool,
    layout: list[list[int]],
) -> np.ndarray:
    """Return the unitary on the first `width` logical qubits, with the ancillas at zero."""
    unitary = (cirq.resolve_parameters(circuit, values) if "symbol" in features else circuit).unitary(qubits)
    if has_layout:
        inputs, outputs = ([*order, *sorted(set(range(qubit_count)) - set(order))] for order in layout)
        axes = outputs + [qubit_count + index for index in inputs]
        unitary = unitary.reshape([2] * (2 * qubit_count)).transpose(axes).reshape(2**qubit_count, -1)
    if qubit_count > width:
        unitary = unitary[:: 2 ** (qubit_count - width), :: 2 ** (qubit_count - width)]
    return unitary
