"""The adapter for Qiskit circuits, passes and pass managers, which runs in the user's process."""

import cmath
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import ControlFlowOp, ParameterExpression
from qiskit.converters import circuit_to_dag, dag_to_circuit
from qiskit.dagcircuit import DAGCircuit
from qiskit.passmanager import BasePassManager
from qiskit.passmanager.base_tasks import Task
from qiskit.quantum_info import Operator, Pauli, SparseObservable, SparsePauliOp
from qiskit.transpiler import AnalysisPass, PassManager

from qcross.errors import BadInput
from qcross.platforms.adapter import Adapter, PauliTerms
from qcross.platforms.qiskit.runtime import loader


def _validate_angles(circuit: Any, values: dict[str, float]) -> None:
    """Raise BadInput if `values` makes an angle of `circuit` non-real: the importer drops imaginary parts."""
    for instruction in circuit.data if values else ():
        for block in instruction.operation.blocks if isinstance(instruction.operation, ControlFlowOp) else ():
            _validate_angles(block, values)
        for angle in instruction.params:
            if not isinstance(angle, ParameterExpression):
                continue
            if all(parameter.name in values for parameter in angle.parameters):
                bindings = {parameter: values[parameter.name] for parameter in angle.parameters}
                if not cmath.isfinite(value := complex(angle.bind(bindings))) or abs(value.imag) > 1e-12:
                    raise BadInput(f"The angle {angle} has no real value (it evaluates to {value}).")


class QiskitAdapter(Adapter):
    circuit_type = QuantumCircuit

    def get_variables(self, circuit: Any, get_value: Callable[[str], float]) -> dict[str, Any]:
        values = {parameter.name: get_value(parameter.name) for parameter in circuit.parameters}
        _validate_angles(circuit, values)
        return {"values": values}

    def find_unsupported_feature(self, circuit: Any) -> str | None:
        return loader.find_unsupported_feature(circuit)

    def get_pauli_terms(self, observable: Any) -> tuple[PauliTerms, int | None] | None:
        if isinstance(observable, SparseObservable):
            observable = SparsePauliOp.from_sparse_observable(observable)
        elif isinstance(observable, Operator) and observable.num_qubits:
            observable = SparsePauliOp.from_operator(observable, atol=1e-14, rtol=1e-14)
        elif not isinstance(observable, Pauli | SparsePauliOp):
            return None
        terms = SparsePauliOp(observable).to_sparse_list()
        return [
            (value, dict(zip(qubits, axes, strict=True))) for axes, qubits, value in terms
        ], observable.num_qubits

    def get_qubit_indices(self, circuit: Any, source: Any) -> dict[Hashable, int]:
        """Match qubits by index, unless `circuit` has only removed or only added qubits of `source`."""
        qubit_order = qubits = list(circuit.qubits)
        if source is not None and circuit.layout is None and source.layout is None:
            output_qubits, source_qubits = set(qubits), set(source.qubits)
            if output_qubits < source_qubits or source_qubits < output_qubits:
                qubit_order = [*source.qubits, *(qubit for qubit in qubits if qubit not in source_qubits)]
        indices = {qubit: index for index, qubit in enumerate(qubit_order)}
        return {indices[qubit]: wire for wire, qubit in enumerate(qubits)}

    def get_layout(self, circuit: Any) -> tuple[Sequence[int], Sequence[int]] | None:
        return loader.get_layout(circuit)

    def to_function(self, transform: Any, input_type: type | None) -> Any:
        if isinstance(transform, AnalysisPass):  # A layout pass would record its layout without applying it.
            raise BadInput(
                f"{transform.name()} is an analysis pass, so it changes no circuit. "
                "Check a PassManager that also contains the passes which act on its results."
            )
        if isinstance(transform, Task | list):  # Calling a pass directly would skip its `requires` list.
            transform = PassManager(transform)
        if isinstance(transform, BasePassManager):
            return transform.run
        if input_type is None or not issubclass(input_type, DAGCircuit):
            return transform

        def run_on_dag(circuit: Any) -> Any:
            output = transform(circuit_to_dag(circuit))
            return dag_to_circuit(output) if isinstance(output, DAGCircuit) else output

        return run_on_dag

    def remap_qubits(self, built_circuit: Any, original: Any) -> Any:
        if not original.layout:
            return built_circuit
        circuit = original.copy_empty_like()
        circuit.global_phase = 0
        qubits, clbits = range(built_circuit.num_qubits), range(built_circuit.num_clbits)
        return circuit.compose(built_circuit, qubits, clbits)


ADAPTER = QiskitAdapter()
