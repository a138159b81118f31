"""Pauli string algebra. Each item of `terms` is a phase angle, or Pauli letters with their qubit indices."""

from typing import Any

import cirq
import numpy as np

from qcross.platforms.cirq.runtime.arguments import Qubits


def evaluate_paulis(
    terms: list[Any], qubit_count: int, component: str, kind: str = "", power: int = 1, exponent: float = 1
) -> Any:
    line: Any = cirq.LineQubit.range(qubit_count)
    strings: Any = [
        cirq.DensePauliString(term).on(*(line[i] for i in indices))
        if indices
        else cirq.PauliString(np.exp(1j * term))
        for term, indices in terms
    ]
    if component == "PauliString.__pow__":
        return cirq.Circuit(cirq.PauliString(*strings[::-1]) ** power).unitary(qubit_order=line)
    if component == "PauliSum.__pow__":
        return (sum(strings, cirq.PauliSum()) ** power).matrix(line)
    if component == "PauliSumExponential":
        return cirq.Circuit(cirq.PauliSumExponential(sum(strings, cirq.PauliSum()), exponent)).unitary(line)
    if component == "PauliSumExponential.matrix":
        return cirq.PauliSumExponential(sum(strings, cirq.PauliSum()), exponent).matrix()
    if kind == "constructor":
        return cirq.PauliString(*strings[::-1]).matrix(line)
    if kind == "sparse":
        product: Any = cirq.PauliString()
        for string in strings:
            product = string * product
        return product.matrix(line)
    product = (cirq.MutableDensePauliString if kind == "mutable" else cirq.DensePauliString).eye(len(line))
    for string in strings[::-1]:
        product *= string.dense(line)
    return cirq.unitary(product)


def conjugate_observable(circuit: cirq.Circuit, qubits: Qubits, letters: str, call: str) -> Any:
    observable: Any = cirq.DensePauliString(letters).on(*qubits)
    operations = list(circuit.all_operations())
    if call.startswith("conjugated_by"):
        return observable.conjugated_by(operations).matrix(qubits)
    if call.startswith("after"):
        return observable.after(cirq.inverse(operations)).matrix(qubits)
    return observable.mutable_copy().inplace_before(operations).frozen().matrix(qubits)
