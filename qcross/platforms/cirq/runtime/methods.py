"""Methods and protocols that act on a whole circuit."""

from typing import Any

import cirq
import numpy as np
import sympy

from qcross.platforms.cirq.runtime.arguments import Features, Keywords, Qubits, Values


def replace_keys(circuit: cirq.Circuit, component: str, features: Features) -> cirq.Circuit:
    """Replace the key of each condition of one class with itself."""

    def replace_key(condition: Any) -> Any:
        is_selected = isinstance(condition, getattr(cirq, component.partition(".")[0]))
        return condition.replace_key(condition.key, condition.key) if is_selected else condition

    def rewrite_op(op: Any) -> Any:
        if isinstance(op.untagged, cirq.ClassicallyControlledOperation):
            conditions = map(replace_key, op.classical_controls)
            return rewrite_op(op.without_classical_controls()).with_classical_controls(*conditions)
        if features & {"block", "for", "while"} and isinstance(block := op.untagged, cirq.CircuitOperation):
            body = cirq.FrozenCircuit(cirq.Moment(map(rewrite_op, moment)) for moment in block.circuit)
            return block.replace(circuit=body, repeat_until=replace_key(block.repeat_until))
        return op

    return cirq.Circuit(cirq.Moment(map(rewrite_op, moment)) for moment in circuit)


def repeat_tail(circuit: cirq.Circuit, length: int, ids: bool) -> cirq.Circuit:
    operations = list(circuit.all_operations())
    loop = cirq.CircuitOperation(cirq.FrozenCircuit(operations[-length:]), use_repetition_ids=ids).repeat(2)
    return cirq.Circuit(operations[:-length], loop)


def resolve_parameters(circuit: cirq.Circuit, values: Values, keywords: Keywords) -> cirq.Circuit:
    return cirq.resolve_parameters(circuit, values, **keywords)


def is_resolved(circuit: cirq.Circuit) -> bool:
    return not cirq.is_parameterized(circuit)


def resolve_to_scalars(circuit: cirq.Circuit, values: Values, scalar: str) -> cirq.Circuit:
    to_type = {"np.float64": np.float64, "sympy.Float": sympy.Float, "sympy.Rational": sympy.Rational}[scalar]
    resolver: Values = {sympy.Symbol(name): to_type(value) for name, value in values.items()}
    return cirq.resolve_parameters(circuit, resolver)


def resolve_subset(circuit: cirq.Circuit, values: Values, start: int) -> cirq.Circuit:
    return cirq.resolve_parameters(circuit, dict(list(values.items())[start::2]))


def resolve_by_formula(circuit: cirq.Circuit, values: Values) -> cirq.Circuit:
    half_values = {f"half_{name}": value / 2 for name, value in values.items()}
    formulas_by_name = {name: 2 * sympy.Symbol(f"half_{name}") for name in values}
    return cirq.resolve_parameters(circuit, formulas_by_name | half_values)


def flatten_formulas(circuit: cirq.Circuit, values: Values) -> Any:
    circuit, formulas = cirq.flatten(circuit)
    return cirq.resolve_parameters(circuit, formulas.transform_params(values))


def measure_all(circuit: cirq.Circuit, qubits: Qubits, key: str) -> Any:
    return circuit + cirq.Moment(cirq.measure(*qubits, key=key))


def rebuild_circuit(circuit: Any, component: str, keywords: Keywords, context: Keywords) -> Any:
    """Apply the method or protocol `component`, which needs no other input, to `circuit`."""
    if component == "Circuit":
        operations = sorted(circuit.all_operations(), key=cirq.is_measurement)
        return cirq.Circuit(operations, strategy=cirq.InsertStrategy.NEW)
    if component == "Circuit.freeze":
        return circuit.freeze().unfreeze().copy()
    if component == "Circuit.batch_insert_into":
        matches = list(circuit.findall_operations(lambda op: len(op.qubits) == 1))
        circuit.batch_remove(matches)
        circuit.batch_insert_into(matches)
        return circuit
    if component == "Circuit.zip":
        return cirq.Circuit.zip(*circuit.factorize())
    if component == "Circuit.factorize":
        return sum(circuit.factorize(), cirq.Circuit())
    if component == "Circuit.__mul__":
        return circuit * 2
    if component == "inverse":
        return cirq.inverse(circuit)
    if component == "CircuitOperation.mapped_circuit":
        return cirq.CircuitOperation(circuit.freeze()).mapped_circuit(**context)
    if component == "decompose":
        return cirq.Circuit(cirq.decompose(circuit, **keywords))
    if component == "decompose_once":
        return cirq.Circuit(cirq.decompose_once(op, [op]) for op in circuit.all_operations())
    if component == "with_key_path_prefix":
        return cirq.with_key_path_prefix(circuit, ("outer",))
    circuit = cirq.Circuit(circuit.all_operations(), strategy=cirq.InsertStrategy.NEW)
    return circuit.with_noise(cirq.amplitude_damp(0.25))


def split_and_join(
    circuit: Any, component: str, quarters: int, keywords: Keywords, strategy: str = ""
) -> Any:
    index = len(circuit) * quarters // 4
    if component == "Circuit.__add__":
        return circuit[:index] + circuit[index:].all_operations()
    if component == "Circuit.__radd__":
        return list(circuit[:index].all_operations()) + circuit[index:]
    if component == "Circuit.concat_ragged":
        return circuit[:index].concat_ragged(circuit[index:], **keywords)
    if component == "CircuitOperation":
        return circuit[:index] + cirq.Circuit(cirq.CircuitOperation(circuit[index:].freeze()))
    circuit, suffix_circuit = circuit[:index], circuit[index:]
    circuit.append(suffix_circuit.all_operations(), strategy=getattr(cirq.InsertStrategy, strategy))
    return circuit


def reinsert_moments(
    circuit: cirq.Circuit, component: str, quarters: int, length: int, strategy: str = ""
) -> cirq.Circuit:
    """Remove `length` moments, and insert their operations again."""
    index = len(circuit) * quarters // 4
    operations = list(circuit[index : index + length].all_operations())
    circuit = circuit[:index] + circuit[index + length :]
    if component == "Circuit.batch_insert":
        circuit.batch_insert([(index, operations)])
    elif component == "Circuit.insert_at_frontier":
        circuit.insert_at_frontier(operations, index)
    elif component == "Circuit.insert_into_range":
        circuit.insert(index, [cirq.Moment()] * len(operations))
        circuit.insert_into_range(operations, index, index + len(operations))
    else:
        circuit.insert(
            index, operations, **({"strategy": getattr(cirq.InsertStrategy, strategy)} if strategy else {})
        )
    return circuit


def add_control(circuit: cirq.Circuit, qubits: Qubits, value: int) -> tuple[cirq.Circuit, Qubits]:
    qubits = [*qubits, cirq.NamedQubit(f"control{len(qubits)}")]
    circuit = cirq.Circuit(
        operation.controlled_by(qubits[-1], **({} if value else {"control_values": [0]}))
        for operation in circuit.all_operations()
    )
    return circuit, qubits


def transform_qubits(circuit: cirq.Circuit, qubits: Qubits) -> tuple[cirq.Circuit, Qubits]:
    mapping: Any = {qubit: cirq.GridQid(1, -i, dimension=qubit.dimension) for i, qubit in enumerate(qubits)}
    return circuit.transform_qubits(mapping), list(mapping.values())


def rename_keys(circuit: cirq.Circuit, key_map: dict[str, str]) -> Any:
    return cirq.with_measurement_key_mapping(circuit, key_map)
