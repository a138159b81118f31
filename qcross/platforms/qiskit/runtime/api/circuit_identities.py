"""The matrix that each transforming method of QuantumCircuit, and each converter, must produce."""

from qcross.platforms.qiskit.runtime.api.identities import Identities

_CONVERTERS = "qiskit.converters"
_EMPTY = "QuantumCircuit(width)"
_SYMBOLIC = "simple_circuit.compose(RYGate(2 * symbols[10] - symbols[2]), qubits[:1])"
_NUMERIC = "simple_circuit.compose(RYGate(2 * y - x), qubits[:1])"
_DEPENDENCY = f"{_CONVERTERS}.circuit_to_dagdependency(circuit)"


def _append_to_empty(call: str) -> str:
    return f"[result := {_EMPTY}, result.{call}][0]"


MATRIX_IDENTITIES: Identities = {
    "inverse": [("circuit.inverse(flag)", "matrix.conj().T")],
    "power": [
        ("simple_circuit.power(count, annotated=flag)", "np.linalg.matrix_power(simple_matrix, count)"),
        (
            "simple_circuit.power(count - 2, matrix_power=True)",
            "np.linalg.matrix_power(simple_matrix, count - 2)",
        ),
    ],
    "repeat": [("circuit.repeat(count, insert_barriers=flag)", "np.linalg.matrix_power(matrix, count)")],
    "control": [
        (
            "simple_circuit.control(1, ctrl_state=0, annotated=flag)",
            "np.kron(simple_matrix, np.diag([1, 0])) + np.kron(np.eye(2**width), np.diag([0, 1]))",
        )
    ],
    "reverse_bits": [("circuit.reverse_bits()", "Operator(matrix).reverse_qargs()")],
    "reverse_ops": [("circuit.reverse_ops().reverse_ops()", "matrix")],
    "compose": [
        (
            "circuit.compose(simple_circuit, order, front=flag, wrap=count > 1)",
            "Operator(matrix).compose(simple_matrix, order, flag)",
        ),
        ("circuit.compose(circuit, order, front=flag)", "Operator(matrix).compose(matrix, order, flag)"),
    ],
    "tensor": [
        (
            "circuit.tensor(QuantumCircuit(1, global_phase=x).compose(RYGate(y)))",
            "np.kron(matrix, np.exp(1j * x) * RYGate(y).to_matrix())",
        )
    ],
    "decompose": [
        ("circuit.decompose(reps=count)", "matrix"),
        ("circuit.decompose(['c*', 'mcx', 'rz'], count)", "matrix"),
    ],
    "to_gate": [
        ("simple_circuit.to_gate(label='name')", "simple_matrix"),
        (
            f"{_EMPTY}.compose({_SYMBOLIC}.to_gate({{symbols[2]: symbols[1], symbols[10]: symbols[0]}}))"
            ".assign_parameters([y, x])",
            _NUMERIC,
        ),
    ],
    "to_instruction": [("circuit.to_instruction()", "matrix")],
    "assign_parameters": [
        (f"{_SYMBOLIC}.assign_parameters({bindings})", _NUMERIC)
        for bindings in (
            "[x, y]",
            "np.array([x, y])",
            "{'a[10]': y, 'a[2]': x}",
            "{symbols[2]: x, symbols[10]: y, symbols[0]: 1}, strict=False",
            "[symbols[10], symbols[2]]).assign_parameters([y, x]",
        )
    ],
    "from_instructions": [
        (
            "QuantumCircuit.from_instructions(circuit.data, qubits=circuit.qubits, global_phase=circuit.global_phase)",
            "matrix",
        )
    ],
    "to_dag": [("circuit.to_dag(copy_operations=flag).to_circuit()", "matrix")],
    "unitary": [
        (
            _append_to_empty("unitary(small_unitary, qubits)"),
            "Operator(np.eye(2**width)).compose(small_unitary, qubits)",
        )
    ],
    "pauli": [(_append_to_empty("pauli(letters, order)"), "Pauli(letters).apply_layout(order)")],
    "rv": [
        (_append_to_empty("rv(x, y, angle, qubits[0])"), f"{_EMPTY}.compose(RVGate(x, y, angle), qubits[:1])")
    ],
    "ms": [(_append_to_empty("ms(angle, order)"), "MSGate(width, angle)")],
    "prepare_state": [
        (
            f"DensityMatrix({_append_to_empty('prepare_state(2 * vector, order, normalize=True)')}"
            ".decompose(['StatePreparation']))",
            "DensityMatrix(vector).evolve(PermutationGate(np.argsort(order)))",
        )
    ],
    "initialize": [
        (
            f"DensityMatrix(density).evolve({_append_to_empty('initialize(other_vector)')}.decompose(['Initialize']))",
            "np.outer(other_vector, other_vector.conj())",
        )
    ],
    "circuit_to_gate": [(f"{_CONVERTERS}.circuit_to_gate(simple_circuit)", "simple_matrix")],
    "circuit_to_instruction": [(f"{_CONVERTERS}.circuit_to_instruction(circuit)", "matrix")],
    "circuit_to_dag": [
        (
            f"{_CONVERTERS}.circuit_to_dag(circuit, flag, qubit_order=circuit.qubits[::-1]).to_circuit()",
            "Operator(matrix).reverse_qargs()",
        )
    ],
    "dag_to_circuit": [
        (f"{_CONVERTERS}.dag_to_circuit(pickle.loads(pickle.dumps(circuit.to_dag())), flag)", "matrix")
    ],
    "circuit_to_dagdependency": [(f"{_CONVERTERS}.dagdependency_to_circuit({_DEPENDENCY})", "matrix")],
    "dagdependency_to_circuit after DAGDependency.copy": [
        (
            f"{_CONVERTERS}.dagdependency_to_circuit({_DEPENDENCY}.copy())",
            f"{_CONVERTERS}.dagdependency_to_circuit({_DEPENDENCY})",
        )
    ],
    "dag_to_dagdependency": [
        (
            f"{_CONVERTERS}.dagdependency_to_circuit({_CONVERTERS}.dag_to_dagdependency(circuit.to_dag()))",
            "matrix",
        )
    ],
    "dagdependency_to_dag": [
        (
            f"{_CONVERTERS}.dagdependency_to_dag({_DEPENDENCY}).to_circuit()",
            f"{_CONVERTERS}.dagdependency_to_circuit({_DEPENDENCY})",
        )
    ],
}
