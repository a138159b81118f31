"""Calls of Aer's instructions that load a state, on an untranspiled circuit."""

from typing import Any

from qiskit import QuantumCircuit, quantum_info
from qiskit_aer import AerSimulator


def compute_loaded_result(
    circuit: QuantumCircuit,
    settings: dict[str, Any],
    keywords: dict[str, Any],
    result_name: str,
    instruction: str,
    width: int,
    prefix_qubits: list[int],
    loaded_count: int,
    loaded_qubits: list[int],
    suffix_qubits: list[int],
    gates: list[tuple[str, list[float], list[int]]],
) -> Any:
    simulator = AerSimulator(**settings, **keywords)
    source = QuantumCircuit(loaded_count)
    for name, angles, qubits in gates:
        getattr(source, name)(*angles, *qubits)
    full_circuit = QuantumCircuit(width, circuit.num_clbits)
    if prefix_qubits:
        full_circuit.compose(circuit, prefix_qubits, inplace=True)
    if instruction == "initialize":
        full_circuit.initialize(quantum_info.Statevector(source), loaded_qubits)
    elif instruction == "set_matrix_product_state":
        source.save_matrix_product_state()
        full_circuit.set_matrix_product_state(
            simulator.run(source, shots=1).result().data(0)["matrix_product_state"]
        )
    else:  # The method converts a circuit to its own type of state.
        getattr(full_circuit, instruction)(source)
    full_circuit.compose(circuit, suffix_qubits, inplace=True)
    getattr(full_circuit, f"save_{result_name}")()
    return simulator.run(full_circuit, shots=1).result().data(0)[result_name]
