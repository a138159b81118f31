"""Calls of QuantumCircuit's methods and of the converters."""

import copy
import pickle
from typing import Any

import numpy as np
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, converters
from qiskit.circuit import Parameter, ParameterExpression


def call_method(
    circuit: QuantumCircuit, component: str, keywords: dict[str, Any], arguments: Any = ()
) -> QuantumCircuit:
    return getattr(circuit, component)(*arguments, **keywords)


def call_in_place(circuit: QuantumCircuit, component: str) -> QuantumCircuit:
    getattr(circuit, component)()
    return circuit


def assign_parameters(
    circuit: QuantumCircuit, values: dict[str, float], how: str, features: frozenset[str]
) -> QuantumCircuit:
    # Some releases count a loop's index among the parameters, and it has no value.
    if how == "by name" or "loop-index" in features:
        return circuit.assign_parameters(values, strict=False)
    if how == "in order":
        return circuit.assign_parameters([values[symbol.name] for symbol in circuit.parameters])
    if how == "as NumPy":
        return circuit.assign_parameters(np.array([values[symbol.name] for symbol in circuit.parameters]))
    if how == "in place":
        circuit.assign_parameters(values, strict=False, inplace=True)
    elif how == "in parts":
        for parameter in reversed(list(circuit.parameters)):
            circuit = circuit.assign_parameters({parameter: values[parameter.name]}, strict=False)
    else:
        shift = Parameter("shift")
        bindings = {symbol: values[symbol.name] + 2 * shift - 1 for symbol in circuit.parameters}
        circuit = circuit.assign_parameters(bindings).assign_parameters({shift: 0.5}, strict=False)
    return circuit


def deepcopy_circuit(circuit: QuantumCircuit) -> QuantumCircuit:
    return copy.deepcopy(circuit)


def round_trip_dag(circuit: QuantumCircuit, component: str, method: str = "") -> QuantumCircuit:
    if component == "circuit_to_dagdependency":
        return converters.dagdependency_to_circuit(converters.circuit_to_dagdependency(circuit))
    dag = converters.circuit_to_dag(circuit)
    if component == "DAGCircuit.__deepcopy__":
        dag = copy.deepcopy(dag)
    elif component == "DAGCircuit.__setstate__":
        dag = pickle.loads(pickle.dumps(dag))
    elif component == "DAGCircuit.layers":
        layers, dag = list(getattr(dag, method)()), dag.copy_empty_like()
        for layer in layers:
            for node in layer["graph"].topological_op_nodes():
                dag.apply_operation_back(node.op, node.qargs, node.cargs)
    return converters.dag_to_circuit(dag)


def hash_angles(circuit: QuantumCircuit) -> set[ParameterExpression]:
    return {angle for node in circuit.data for angle in node.params if isinstance(angle, ParameterExpression)}


def wrap_circuit(circuit: QuantumCircuit, component: str) -> QuantumCircuit:
    instruction = getattr(circuit, component)()
    circuit = QuantumCircuit(circuit.num_qubits, circuit.num_clbits)
    circuit.append(instruction, circuit.qubits, circuit.clbits)
    return circuit


def add_controls(circuit: QuantumCircuit, state: str, annotated: bool) -> QuantumCircuit:
    return circuit.control(len(state), ctrl_state=state, annotated=annotated)


def raise_to_power(circuit: QuantumCircuit, exponent: int, keywords: dict[str, Any]) -> QuantumCircuit:
    return circuit.power(exponent, matrix_power=True, **keywords)


def compose_with_itself(
    circuit: QuantumCircuit, shifted_qubits: list[int], shifted_bits: list[int], keywords: dict[str, Any]
) -> QuantumCircuit:
    return circuit.compose(circuit, shifted_qubits, shifted_bits, **keywords)


def tensor_with_hadamard(circuit: QuantumCircuit, swapped: bool) -> QuantumCircuit:
    other_circuit = QuantumCircuit(QuantumRegister(1, "other"), ClassicalRegister(1, "other_bits"))
    other_circuit.h(0)
    return other_circuit.tensor(circuit) if swapped else circuit.tensor(other_circuit)
