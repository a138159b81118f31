"""What checks use to compute the meaning of an operation or a circuit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import CASE_DEFAULT, Clbit, Gate
from qiskit.quantum_info import Operator, Statevector

from qcross.runtime.api.assertions import assert_close

MAX_MATRIX_QUBITS = 6


def get_class_name(operation: Any) -> str:
    return str(getattr(operation, "base_class", type(operation)).__name__)


def get_matrix(operation: Any) -> Any:
    return Operator(operation).data


def wrap_operation(operation: Any, spare_qubit_count: int = 0) -> Any:
    circuit = QuantumCircuit(operation.num_qubits + spare_qubit_count, operation.num_clbits)
    return circuit.compose(operation, range(operation.num_qubits), circuit.clbits)


def compile_operation(operation: Any) -> Any:
    return transpile(
        wrap_operation(operation), basis_gates=["u", "cx"], optimization_level=0, qubits_initially_zero=False
    )


def bind_parameters(circuit: Any) -> Any:
    return circuit.assign_parameters([0.3 + 0.47 * index % 2 for index in range(circuit.num_parameters)])


def add_controls(matrix: Any, control_count: int, control_state: int | str | None = None) -> Any:
    """The controls are the least significant qubits."""
    index = int(control_state, 2) if isinstance(control_state, str) else control_state
    projector = np.diag(np.eye(2**control_count)[-1 if index is None else index])
    return np.kron(matrix, projector) + np.kron(np.eye(len(matrix)), np.eye(2**control_count) - projector)


def assert_implements(component: str, operation: Any, expected: Any, tolerance: float) -> None:
    """Compare the matrix of `operation` with `expected`, before and after transpilation."""
    assert_close(component, "has the wrong matrix", get_matrix(operation), expected, tolerance)
    actual = get_matrix(compile_operation(operation))
    assert_close(f"{component} with transpile", "has the wrong matrix", actual, expected, tolerance)


def list_operations(block: Any, qubits: Sequence[int], clbits: Sequence[int]) -> list[Any]:
    """Return (name, operation, qubit indices, bit indices, index of each bit in scope) for each instruction."""
    qubit_map, scope = (
        dict(zip(block.qubits, qubits, strict=True)),
        dict(zip(block.clbits, clbits, strict=True)),
    )
    return [
        (
            item.name,
            item.operation,
            [qubit_map[bit] for bit in item.qubits],
            [scope[bit] for bit in item.clbits],
            scope,
        )
        for item in block.data
    ]


def expand_control_flow(item: Any, bits: int) -> list[Any]:
    """Return the operations that a control-flow operation executes, with markers for `continue` and `break`."""
    name, operation, qubits, clbits, scope = item
    blocks = operation.blocks
    if name == "for_loop":
        indices, parameter, body = operation.params
        bodies = [
            body.assign_parameters({parameter: index}, strict=False) if parameter else body
            for index in indices
        ]
        iterations = [[*list_operations(body, qubits, clbits), ("continue_loop end",)] for body in bodies]
        return [*(step for iteration in iterations for step in iteration), ("break_loop end",)]
    if name != "box":
        target = operation.target if name == "switch_case" else operation.condition[0]
        target_bits = [target] if isinstance(target, Clbit) else target
        value = sum((bits >> scope[bit] & 1) << index for index, bit in enumerate(target_bits))
        if name == "switch_case":
            blocks = [
                body
                for labels, body in operation.cases_specifier()
                if value in labels or CASE_DEFAULT in labels
            ]
        elif value != operation.condition[1]:
            blocks = blocks[1:]
    steps = list_operations(blocks[0], qubits, clbits) if blocks else []
    return (
        [*steps, ("continue_loop end",), item, ("break_loop end",)]
        if name == "while_loop" and blocks
        else steps
    )


def simulate_outcomes(circuit: Any) -> Any:
    """Return, for each value of the bits, the unnormalized density matrix of the virtual qubits."""
    width = circuit.num_qubits
    kept = circuit.layout.final_index_layout() if circuit.layout else list(range(width))
    order = [
        width - 1 - qubit for qubit in [*kept, *(qubit for qubit in range(width) if qubit not in kept)][::-1]
    ]
    outcomes = np.zeros((2**circuit.num_clbits, 2 ** len(kept), 2 ** len(kept)), dtype=complex)
    stack = [
        (
            Statevector.from_int(0, 2**width),
            0,
            list_operations(circuit, range(width), range(circuit.num_clbits)),
        )
    ]
    while stack:
        state, bits, pending = stack.pop()
        while pending:
            item, *pending = pending
            if len(item) == 1:  # The end of a loop or of an iteration.
                continue
            name, operation, qubits, clbits, _ = item
            if name in ("measure", "reset"):
                for value in (0, 1):
                    kraus = np.outer(np.eye(2)[value if clbits else 0], np.eye(2)[value])
                    branch = state.evolve(Operator(kraus), qubits)
                    if np.linalg.norm(branch.data) > 1e-9:
                        stack.append(
                            (
                                branch,
                                bits & ~(1 << clbits[0]) | value << clbits[0] if clbits else bits,
                                pending,
                            )
                        )
                break
            if name in ("break_loop", "continue_loop"):
                pending = pending[[step[0] for step in pending].index(f"{name} end") :]
            elif hasattr(operation, "blocks"):
                pending = expand_control_flow(item, bits) + pending
            elif not isinstance(operation, Gate) and getattr(operation, "definition", None) is not None:
                pending = list_operations(operation.definition, qubits, clbits) + pending
            elif qubits and name not in ("barrier", "delay"):
                state = state.evolve(Operator(operation), qubits)
        else:
            rows = state.data.reshape([2] * width).transpose(order).reshape(-1, 2 ** len(kept))
            outcomes[bits] += rows.T @ rows.conj()
    return outcomes
