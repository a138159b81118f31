"""Calls of `transpile` on a Target that is built instruction by instruction."""

from typing import Any

from qiskit import QuantumCircuit, transpile
from qiskit import circuit as circuit_module
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.transpiler import InstructionProperties, Target


def transpile_to_target(
    circuit: QuantumCircuit,
    level: int,
    seed: int,
    gate_errors: dict[str, Any],
    control_flow: dict[str, str],
    keywords: dict[str, Any],
) -> tuple[QuantumCircuit, Target]:
    target = Target()
    for name, errors in gate_errors.items():
        properties = {qargs: error and InstructionProperties(error=error) for qargs, error in errors.items()}
        target.add_instruction(get_standard_gate_name_mapping()[name], properties)
    if control_flow:
        for name, class_name in control_flow.items():
            target.add_instruction(getattr(circuit_module, class_name), name=name)
    circuit = transpile(circuit, target=target, optimization_level=level, **keywords, seed_transpiler=seed)
    return circuit, target


def list_instructions(circuit: QuantumCircuit, indices: Any) -> list[tuple[str, tuple[int, ...]]]:
    """Return the name and physical qubits of each instruction of `circuit`, those in bodies included."""
    instructions = []
    for entry in circuit.data:
        qargs = tuple(indices[circuit.find_bit(qubit).index] for qubit in entry.qubits)
        instructions.append((entry.name, qargs))
        for block in getattr(entry.operation, "blocks", ()):
            instructions += list_instructions(block, qargs)
    return instructions


def is_supported(circuit: QuantumCircuit, target: Target) -> bool:
    return all(
        name in ("barrier", "store") or target.instruction_supported(name, qargs or None)
        for name, qargs in list_instructions(circuit, range(circuit.num_qubits))
    )
