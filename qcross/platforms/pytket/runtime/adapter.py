"""pytket's circuits, passes and transforms in the user's process."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from pytket.circuit import Circuit, Qubit
from pytket.passes import BasePass
from pytket.pauli import QubitPauliString, QubitPauliTensor
from pytket.predicates import CompilationUnit
from pytket.transform import Transform
from pytket.utils.operators import QubitPauliOperator

from qcross.platforms.adapter import Adapter, PauliTerms


class PytketAdapter(Adapter):
    circuit_type = Circuit

    def get_variables(self, circuit: Any, get_value: Callable[[str], float]) -> dict[str, Any]:
        return {"values": {symbol.name: get_value(symbol.name) for symbol in circuit.free_symbols()}}

    def get_qubit_indices(self, circuit: Any, source: Any) -> dict[Hashable, int]:
        return {self.get_qubit_name(qubit): wire for wire, qubit in enumerate(circuit.qubits)}

    def get_boundary_qubits(self, circuit: Any) -> tuple[Sequence[Hashable], Sequence[Hashable]]:
        created_qubits = [*map(self.get_qubit_name, circuit.created_qubits)]
        return created_qubits, [*map(self.get_qubit_name, circuit.discarded_qubits)]

    def get_qubit_name(self, qubit: Any) -> Hashable:
        is_numbered = isinstance(qubit, Qubit) and qubit.reg_name == "q" and len(qubit.index) == 1
        return qubit.index[0] if is_numbered else super().get_qubit_name(qubit)

    def get_pauli_terms(self, observable: Any) -> tuple[PauliTerms, int | None] | None:
        terms: dict[QubitPauliString, Any]
        if isinstance(observable, QubitPauliOperator):
            terms = observable.get_dict()
        elif isinstance(observable, QubitPauliTensor):
            terms = {observable.string: observable.coeff}
        elif isinstance(observable, QubitPauliString):
            terms = {observable: 1}
        else:
            return None
        return [(terms[word], {qubit: axis.name for qubit, axis in word.map.items()}) for word in terms], None

    def to_function(self, transform: Any, input_type: type | None) -> Any:
        """Wrap the in-place `transform` as a function. A pass uses a CompilationUnit, which records the layout."""

        def apply_transform(circuit: Circuit) -> Circuit:
            output = circuit.copy()
            transform.apply(output)
            return output

        def apply_pass(circuit: Circuit) -> Any:
            unit = CompilationUnit(circuit)
            transform.apply(unit)
            initial_map, final_map, qubits = unit.initial_map, unit.final_map, circuit.qubits
            if all(initial_map.get(qubit, qubit) == qubit == final_map.get(qubit, qubit) for qubit in qubits):
                return unit.circuit
            nodes = {qubit: initial_map[qubit] for qubit in qubits if qubit in initial_map}
            return unit.circuit, nodes, {node: final_map[qubit] for qubit, node in nodes.items()}

        if isinstance(transform, BasePass):
            return apply_pass
        return apply_transform if isinstance(transform, Transform) else transform

    def remap_qubits(self, built_circuit: Any, original: Any) -> Any:
        circuit = built_circuit.copy()
        circuit.rename_units(dict(zip(built_circuit.qubits, original.qubits, strict=False)))
        return circuit


ADAPTER = PytketAdapter()
