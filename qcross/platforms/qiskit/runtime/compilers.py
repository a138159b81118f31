"""Calls of `transpile`, and the postconditions of compiled circuits."""

from typing import Any

from qiskit import QuantumCircuit, transpile
from qiskit.circuit import BreakLoopOp, ContinueLoopOp, ForLoopOp, IfElseOp, SwitchCaseOp, WhileLoopOp
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap, Target


def transpile_circuit(
    circuit: QuantumCircuit, level: int, seed: int, basis_gates: list[str] | None, keywords: dict[str, Any]
) -> QuantumCircuit:
    if basis_gates is None:
        return transpile(circuit, optimization_level=level, **keywords, seed_transpiler=seed)
    return transpile(
        circuit, basis_gates=basis_gates, optimization_level=level, **keywords, seed_transpiler=seed
    )


def transpile_to_graph(
    circuit: QuantumCircuit, routing: Any, edges: Any, keywords: Any, directed: bool = False
) -> tuple[QuantumCircuit, CouplingMap]:
    coupling_map = CouplingMap(edges)
    if not directed:
        coupling_map.make_symmetric()
    circuit = transpile(circuit, coupling_map=coupling_map, **routing, **keywords)
    return circuit, coupling_map


def transpile_to_backend(
    circuit: QuantumCircuit,
    level: int,
    seed: int,
    basis: list[str],
    edges: Any,
    keywords: dict[str, Any],
    directed: bool = False,
    control_flow: bool = True,
    noise_info: bool = True,
    dt: float | None = None,
    backend_seed: int = 1,
) -> tuple[QuantumCircuit, CouplingMap]:
    coupling_map = CouplingMap(edges)
    if not directed:
        coupling_map.make_symmetric()
    backend = GenericBackendV2(
        coupling_map.size(),
        [*basis],  # The constructor appends to this list.
        coupling_map=coupling_map,
        control_flow=control_flow,
        **({} if noise_info else {"noise_info": False}),
        **({"dt": dt} if dt else {}),
        seed=backend_seed,
    )
    circuit = transpile(circuit, backend, optimization_level=level, **keywords, seed_transpiler=seed)
    return circuit, coupling_map


def unroll_circuit(
    circuit: QuantumCircuit, basis_gates: list[str], features: frozenset[str]
) -> QuantumCircuit:
    if "jump" not in features:
        return transpile(circuit, basis_gates=basis_gates, optimization_level=0)
    # A list of basis gates cannot include `break_loop` or `continue_loop`.
    op_classes = {"if_else": IfElseOp, "switch_case": SwitchCaseOp, "for_loop": ForLoopOp}
    op_classes |= {"while_loop": WhileLoopOp, "break_loop": BreakLoopOp, "continue_loop": ContinueLoopOp}
    names = [*basis_gates, "measure", "reset", "delay", *op_classes]
    target = Target.from_configuration(names, circuit.num_qubits, custom_name_mapping=op_classes)
    return transpile(circuit, target=target, optimization_level=0)


def is_in_basis(circuit: QuantumCircuit, basis_gates: list[str]) -> bool:
    return set(circuit.count_ops()) - {"measure", "barrier", "reset", "delay", "store"} <= set(basis_gates)


def is_on_edges(circuit: QuantumCircuit, coupling_map: CouplingMap) -> bool:
    return all(
        tuple(circuit.find_bit(qubit).index for qubit in node.qubits) in coupling_map.get_edges()
        for node in circuit.data
        if len(node.qubits) > 1 and node.name != "barrier" and not hasattr(node.operation, "blocks")
    )
