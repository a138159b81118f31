"""Appends a gate of the circuit library and unrolls it. `GateInstance` describes the arguments."""

from typing import Any

import numpy as np
from qiskit import QuantumCircuit, QuantumRegister, quantum_info, synthesis
from qiskit.circuit import library
from qiskit.circuit.equivalence_library import SessionEquivalenceLibrary
from qiskit.transpiler import PassManager, passes

from qcross.platforms.qiskit.runtime.formats import round_trip_qpy


def append_gate(
    circuit: QuantumCircuit,
    component: str,
    arguments: Any,
    operand: Any,
    product_formula: Any,
    has_optional_ancilla: bool,
    qargs: list[int],
    qubit_count: int,
    width: int,
    controlled: str,
    undone: bool,
    annotated: bool,
    keywords: dict[str, Any],
    plugin: str,
    method: str = "default",
    saved: bool = False,
) -> QuantumCircuit:
    if width > qubit_count:
        circuit.add_register(QuantumRegister(width - qubit_count, f"more{qubit_count}"))
    if component == "MCMTGate":
        gate = library.MCMTGate(getattr(library, operand[0])(*operand[1]), *arguments)
    elif component == "UCGate":
        gate = library.UCGate(list(np.array(*arguments)))
    elif component == "PauliEvolutionGate":
        hamiltonian = getattr(quantum_info, operand[0]).from_list(*operand[1])
        formula = getattr(synthesis, product_formula[0])(**product_formula[1]) if product_formula else None
        gate = library.PauliEvolutionGate(hamiltonian, *arguments, synthesis=formula)
    else:
        gate = getattr(library, component)(*arguments)
    if controlled:
        gate = gate.control(1, ctrl_state=controlled, annotated=annotated)
        circuit.h(qargs[0])
    circuit.append(gate, qargs[: gate.num_qubits] if has_optional_ancilla else qargs)
    if undone:
        circuit.append(
            gate.inverse(annotated=annotated), qargs[: gate.num_qubits] if has_optional_ancilla else qargs
        )
    if saved:
        circuit = round_trip_qpy(circuit)
    synthesis_pass = passes.HighLevelSynthesis(
        **({} if method == "default" else {"hls_config": passes.HLSConfig(**{plugin: [method]})}),
        equivalence_library=SessionEquivalenceLibrary,
        basis_gates=["u", "cx"],
        **keywords,
    )
    return PassManager([synthesis_pass]).run(circuit)
