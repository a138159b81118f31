"""Target gatesets and routers. A router returns `circuit`, `qubits` and `layout`: the initial and final indices."""

from typing import Any

import cirq
import networkx as nx

from qcross.platforms.cirq.runtime.arguments import Keywords, Qubits, Values, to_context_keyword

Edges = list[tuple[int, int]]


def to_pass_limit(passes: int) -> Keywords:
    return {} if passes == 1 else {"max_num_passes": passes}


def optimize_for_gateset(
    circuit: Any, values: Values, target: str, keywords: Keywords, context: Keywords, passes: int, bind: bool
) -> Any:
    gateset = getattr(cirq, target)(**keywords)
    circuit = cirq.optimize_for_target_gateset(
        circuit, gateset=gateset, **to_pass_limit(passes), **to_context_keyword(context)
    )
    if bind:  # √iSWAP formulas may have a small imaginary part, so Cirq must resolve them itself.
        circuit = cirq.resolve_parameters(circuit, values)
    return circuit


def split_wide_gates(circuit: cirq.Circuit) -> cirq.Circuit:
    return cirq.expand_composite(circuit, no_decomp=lambda op: op.gate is not None and len(op.qubits) <= 2)


class Router(cirq.RouteCQC):
    """Raises TimeoutError where RouteCQC would loop indefinitely on an empty list of swaps."""

    @classmethod
    def _brute_force_strategy(cls, *arguments: Any) -> Any:
        if swaps := super()._brute_force_strategy(*arguments):
            return swaps
        raise TimeoutError("The router's fallback returned no swaps, so routing cannot terminate.")


def route_circuit(
    circuit: Any,
    qubits: Qubits,
    edges: Edges,
    has_idle_qubits: bool,
    fixed_start: bool,
    keywords: Keywords,
    directed: bool = False,
) -> tuple[Any, ...]:
    device: Any = (nx.DiGraph if directed else nx.Graph)(
        [(cirq.LineQubit(i), cirq.LineQubit(j)) for i, j in edges]
    )
    if has_idle_qubits:  # The router places only qubits that are in use.
        circuit = cirq.Moment(cirq.I.on_each(qubits)) + circuit
    if fixed_start:
        nodes = nx.bfs_tree(device.to_undirected() if directed else device, cirq.LineQubit(0))
        mapper = cirq.HardCodedInitialMapper(dict(zip(qubits, nodes, strict=False)))
    router: Any = (Router if directed else cirq.RouteCQC)(device)
    circuit, initial_map, swap_map = router.route_circuit(
        circuit, **({"initial_mapper": mapper} if fixed_start else {}), **keywords
    )
    layout = [initial_map[qubit].x for qubit in qubits], [swap_map[initial_map[qubit]].x for qubit in qubits]
    qubits = sorted(device)
    return circuit, qubits, layout, device


def is_routed(circuit: cirq.Circuit, device: Any) -> bool:
    return all(
        device.has_edge(*operation.qubits) or device.has_edge(*operation.qubits[::-1])
        for operation in circuit.all_operations()
        if len(operation.qubits) == 2 and not cirq.is_measurement(operation)
    )


def route_greedily(circuit: Any, qubits: Qubits, edges: Edges, seed: int) -> tuple[Any, ...]:
    from cirq.contrib import acquaintance, routing

    device = nx.Graph([(cirq.LineQubit(i), cirq.LineQubit(j)) for i, j in edges])
    circuit = cirq.Moment(cirq.I.on_each(qubits)) + circuit
    network: Any = routing.route_circuit(circuit, device, algo_name="greedy", random_state=seed)
    layout = [
        [next(node.x for node in mapping if mapping[node] == qubit) for qubit in qubits]
        for mapping in (network.initial_mapping, network.final_mapping())
    ]
    # A later router would count a SwapPermutationGate in its own mapping.
    circuit = cirq.Circuit(
        cirq.SWAP(*op.qubits) if isinstance(op.gate, acquaintance.SwapPermutationGate) else op
        for op in network.circuit.all_operations()
    )
    qubits = sorted(device)
    return circuit, qubits, layout


def optimize_pauli_strings(circuit: cirq.Circuit, component: str, target: str = "") -> Any:
    from cirq.contrib import paulistring

    if not target:
        return getattr(paulistring, component)(circuit)
    single_qubit_target = getattr(paulistring.CliffordTargetGateset.SingleQubitTarget, target)
    gateset = paulistring.CliffordTargetGateset(single_qubit_target=single_qubit_target)
    return cirq.optimize_for_target_gateset(circuit, gateset=gateset)
