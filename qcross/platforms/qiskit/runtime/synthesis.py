"""Calls of qiskit.synthesis on a circuit's matrix or tableau."""

from math import pi
from typing import Any

from qiskit import QuantumCircuit, quantum_info, synthesis
from qiskit.circuit import library

from qcross.platforms.qiskit.runtime.simulators import apply_identity


def decompose_matrix(
    circuit: QuantumCircuit,
    component: str,
    keywords: dict[str, Any],
    euler_basis: str = "",
    simplify: bool = False,
    gate: str = "",
) -> QuantumCircuit:
    matrix = quantum_info.Operator(circuit).data
    if component == "OneQubitEulerDecomposer":
        return synthesis.OneQubitEulerDecomposer(euler_basis)(matrix, simplify=simplify)
    if component == "TwoQubitBasisDecomposer":
        basis_gate = library.RXXGate(pi / 2) if "RXX" in gate else getattr(library, gate.removesuffix("()"))()
        return synthesis.TwoQubitBasisDecomposer(basis_gate, euler_basis=euler_basis)(matrix)
    if component == "TwoQubitControlledUDecomposer":
        return synthesis.TwoQubitControlledUDecomposer(getattr(library, f"{gate}Gate"), **keywords)(matrix)
    if component == "TwoQubitWeylDecomposition":
        return synthesis.TwoQubitWeylDecomposition(matrix).circuit(euler_basis=euler_basis, simplify=simplify)
    if component == "XXDecomposer":
        return synthesis.XXDecomposer(euler_basis=euler_basis)(matrix, approximate=False)
    return synthesis.qs_decomposition(matrix, **keywords)


def synthesize_dihedral(circuit: QuantumCircuit, mirror: str) -> QuantumCircuit:
    return apply_identity(quantum_info.CNOTDihedral(circuit), mirror).to_circuit()


def synthesize_stabilizer_state(circuit: QuantumCircuit, method: str = "") -> QuantumCircuit:
    if method:
        return getattr(synthesis, f"synth_stabilizer_{method}")(quantum_info.StabilizerState(circuit))
    return synthesis.synth_circuit_from_stabilizers(quantum_info.Clifford(circuit).to_labels(mode="S"))
