"""Statements that build the circuits on which simulators and primitives are checked."""

from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder

_CLIFFORD_GATES = {"h": 1, "cx": 2, "x": 1, "s": 1, "y": 1, "cz": 2, "swap": 2, "sx": 1}
_ROTATIONS = {"ry": 1, "rz": 1, "rxx": 2, "cp": 2, "rzz": 2}


def add_gates(builder: ScriptBuilder, variable: str, qubit_count: int, *, is_clifford: bool) -> None:
    """Append gates that every method which accepts such circuits supports natively."""
    widths = _CLIFFORD_GATES if is_clifford else _CLIFFORD_GATES | _ROTATIONS

    def generate_statement() -> str:
        names = [name for name, width in widths.items() if width <= qubit_count]
        name = builder.sample_from(names, [3 if name in ("h", "cx", "ry", "rxx") else 1 for name in names])
        angles = [values.generate_real(builder)] if name in _ROTATIONS else []
        qubits = builder.sample_distinct(range(qubit_count), widths[name])
        return f"{variable}.{name}({', '.join([*angles, *map(str, qubits)])})"

    builder.statements += builder.sample_list(generate_statement, 0, 12)


def _generate_ansatz(builder: ScriptBuilder, qubit_count: int) -> str:
    ansatz = f"qiskit.circuit.library.real_amplitudes({qubit_count}, 'linear', reps=3)"
    return f"{ansatz}.assign_parameters(np.arange({4 * qubit_count}) + {values.generate_real(builder)})"


def add_chain_circuit(builder: ScriptBuilder, qubit_count: int) -> str:
    """Add an entangling circuit whose gates act only on adjacent qubits."""
    return builder.assign("circuit", _generate_ansatz(builder, qubit_count))


def add_circuit(builder: ScriptBuilder, qubit_count: int, *, is_clifford: bool, name: str = "circuit") -> str:
    variable = builder.assign(name, f"qiskit.QuantumCircuit({qubit_count})")
    if not is_clifford and builder.sample_boolean():  # A few random gates rarely entangle all qubits.
        builder.statements.append(
            f"{variable}.compose({_generate_ansatz(builder, qubit_count)}, inplace=True)"
        )
    add_gates(builder, variable, qubit_count, is_clifford=is_clifford)
    return variable


def generate_observable(builder: ScriptBuilder, qubit_count: int) -> str:
    labels = builder.sample_list(lambda: values.generate_pauli_string(builder, qubit_count), 1, 2)
    return f"qiskit.quantum_info.SparsePauliOp({labels}, {[1.0, -0.5][: len(labels)]})"
