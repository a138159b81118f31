"""Cirq's circuits, transformers and routers in the user's process."""

from collections.abc import Callable, Hashable
from typing import Any

import cirq

from qcross.platforms.adapter import Adapter, PauliTerms


class CirqAdapter(Adapter):
    circuit_type = cirq.AbstractCircuit

    def get_variables(self, circuit: Any, get_value: Callable[[str], float]) -> dict[str, Any]:
        values = {name: get_value(name) for name in cirq.parameter_names(circuit)}
        return {"qubits": sorted(circuit.all_qubits()), "values": values}

    def get_qubit_indices(self, circuit: Any, source: Any) -> dict[Hashable, int]:
        return {self.get_qubit_name(qubit): index for index, qubit in enumerate(sorted(circuit.all_qubits()))}

    def get_qubit_name(self, qubit: Any) -> Hashable:
        return qubit.x if isinstance(qubit, cirq.LineQubit | cirq.LineQid) else super().get_qubit_name(qubit)

    def get_pauli_terms(self, observable: Any) -> tuple[PauliTerms, int | None] | None:
        if not isinstance(observable, cirq.PauliString | cirq.PauliSum):
            return None
        terms = observable if isinstance(observable, cirq.PauliSum) else [observable]
        return [
            (term.coefficient, {qubit: str(axis) for qubit, axis in term.items()}) for term in terms
        ], None

    def to_function(self, transform: Any, input_type: type | None) -> Any:
        if isinstance(transform, cirq.RouteCQC):  # `__call__` does not return the qubit maps.
            return transform.route_circuit
        is_frozen = input_type is cirq.FrozenCircuit
        return (lambda circuit: transform(circuit.freeze())) if is_frozen else transform

    def remap_qubits(self, built_circuit: Any, original: Any) -> Any:
        qubits = sorted(original.all_qubits())
        circuit = built_circuit.transform_qubits(lambda qubit: qubits[qubit.x])
        # Cirq omits a qubit without gates from the circuit and its matrix.
        idle_qubits = [qubit for qubit in qubits if qubit not in circuit.all_qubits()]
        circuit.insert(0, [cirq.identity_each(qubit) for qubit in idle_qubits])
        return circuit.freeze() if isinstance(original, cirq.FrozenCircuit) else circuit


ADAPTER = CirqAdapter()
