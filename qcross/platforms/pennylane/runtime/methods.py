"""Calls of the methods of operators and tapes."""

import numpy as np
import pennylane as qml
from pennylane.tape import QuantumScript

from qcross.platforms.pennylane.runtime.compilers import resolve_work_wires
from qcross.platforms.pennylane.runtime.passes import Wires


def replace_operators(circuit: QuantumScript, method: str, z: float = 1) -> QuantumScript:
    """Replace each operator that has `method` with equivalent operators that are made from its result."""
    operations = []
    for op in circuit.operations:
        # A global phase is documented to decompose into an empty list.
        if method == "decomposition" and op.has_decomposition and op.name != "GlobalPhase":
            operations.extend(op.decomposition())
        # `qml.adjoint` and `qml.pow` are lazy, so they invert the result without calling it again.
        elif method == "adjoint" and op.has_adjoint:
            operations.append(qml.adjoint(op.adjoint()))
        elif method == "pow":
            try:
                operations += [*op.pow(z), *op.pow(z)] if z == 0.5 else [*op.pow(z), qml.pow(op, 1 - z)]
            except qml.exceptions.PowUndefinedError:
                operations.append(op)
        elif method == "eigvals" and op.wires and op.has_diagonalizing_gates:
            rotations = op.diagonalizing_gates()
            diagonal = qml.DiagonalQubitUnitary(np.array(op.eigvals(), dtype=complex), wires=op.wires)
            operations += [*rotations, diagonal, *map(qml.adjoint, rotations[::-1])]
        elif method == "sparse_matrix" and op.wires and op.has_sparse_matrix:
            operations.append(qml.QubitUnitary(op.sparse_matrix().toarray(), wires=op.wires))
        elif method == "pauli_rep" and op.wires and op.pauli_rep:
            operations.append(qml.QubitUnitary(op.pauli_rep.to_mat(wire_order=op.wires), wires=op.wires))
        elif method == "generator" and op.wires and op.num_params == 1 and op.has_generator:
            generator = qml.matrix(op.generator(), wire_order=op.wires).astype(complex)
            operations.append(qml.QubitUnitary(qml.math.expm(1j * op.data[0] * generator), wires=op.wires))
        else:
            operations.append(op)
    return circuit.copy(operations=operations)


def apply_rules(circuit: QuantumScript, wires: Wires, rule: int) -> tuple[QuantumScript, Wires]:
    from pennylane.decomposition.reconstruct import get_decomp_kwargs  # It is not public API.

    operations: list[qml.operation.Operator] = []
    for op in circuit.operations:
        name = qml.resource_rep(type(op), **op.resource_params).name
        if rules := [rule for rule in qml.list_decomps(name) if rule.is_applicable(**op.resource_params)]:
            with qml.queuing.AnnotatedQueue() as queue:
                rules[rule % len(rules)](*op.data, wires=op.wires, **get_decomp_kwargs(op))
        operations += queue.queue if rules else [op]
    return resolve_work_wires(circuit.copy(operations=operations), wires)


def swap_commuting_operators(circuit: QuantumScript) -> QuantumScript:
    operations = list(circuit.operations)
    for i in range(len(operations) - 1):
        if qml.is_commuting(operations[i], operations[i + 1]):
            operations[i], operations[i + 1] = operations[i + 1], operations[i]
    return circuit.copy(operations=operations)


def replace_equal_operators(circuit: QuantumScript) -> QuantumScript:
    operations = circuit.operations
    matches = [next((other for other in operations if qml.equal(other, op, rtol=0)), op) for op in operations]
    return circuit.copy(operations=matches)


def simplify_product(circuit: QuantumScript, wires: Wires) -> QuantumScript:
    product = qml.prod(*circuit.operations[::-1], qml.Identity(wires[0]))
    return circuit.copy(operations=[qml.simplify(product)])


def map_wires(circuit: QuantumScript, wires: Wires, cycle: bool) -> tuple[QuantumScript, Wires]:
    labels: Wires = wires[1:] + wires[:1] if cycle else [f"new{i}" for i in range(len(wires))]
    [circuit], _ = qml.map_wires(circuit, dict(zip(wires, labels, strict=True)))
    return circuit, labels


def rebind_parameters(circuit: QuantumScript) -> QuantumScript:
    parameters = circuit.get_parameters(trainable_only=False)
    indices = range(len(parameters))
    half_values = [value if np.ndim(value) else value / 2 for value in parameters]
    return circuit.bind_new_parameters(half_values, indices).bind_new_parameters(parameters, indices)
