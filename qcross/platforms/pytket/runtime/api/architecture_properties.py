"""The properties of architectures, of placements on them and of the predicates that take them."""

from qcross.platforms.pytket.runtime.api import circuits, rules
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.references import Reference, Variables, declare_reference_property


def _generate_placement(builder: ScriptBuilder) -> str:
    builder.get_shared("architecture", lambda: "architecture")
    return rules.generate_instance(builder, "placement")


_VARIABLES: Variables = {
    "architecture": rules.generate_architecture,
    "graph": "networkx.Graph(architecture.coupling)",
    "nodes": "architecture.nodes",
    "pairs": "[(first, second) for first in nodes for second in nodes if first != second]",
    "circuit": lambda builder: circuits.generate_circuit(builder, ("CX", "H", "Rz")),
    "qubit_map": "dict(zip(circuit.qubits, sorted(nodes)))",
    "placed": "circuit.copy()\nplaced.rename_units(qubit_map)",
    "used_pairs": "[tuple(qubit_map[qubit] for qubit in command.qubits) "
    "for command in circuit.commands_of_type(OpType.CX)]",
    "placement": _generate_placement,
    "is_valid_map": "lambda source: (set(source) <= set(circuit.qubits) and len(set(source.values())) == len(source) "
    "and all(node in nodes or node.reg_name == 'unplaced' for node in source.values()))",
    "grid_size": lambda builder: f"{builder.sample_integer(1, 4)}, {builder.sample_integer(2, 4)}",
}
_IS_CONNECTED = "all(graph.has_edge(*pair) for pair in used_pairs)"
_IS_DIRECTED = "all(pair in architecture.coupling for pair in used_pairs)"
_REFERENCES = (
    Reference(
        "Architecture.get_distance",
        "[architecture.get_distance(*pair) for pair in pairs]",
        "[networkx.shortest_path_length(graph, *pair) for pair in pairs]",
    ),
    Reference(
        "Architecture.valid_operation",
        "[pair for pair in pairs if architecture.valid_operation(pair)]",
        "[pair for pair in pairs if graph.has_edge(*pair)]",
    ),
    Reference(
        "Architecture.valid_operation",
        "[pair for pair in pairs if architecture.valid_operation(pair, bidirectional=False)]",
        "[pair for pair in pairs if pair in architecture.coupling]",
    ),
    Reference(
        "Architecture.get_adjacent_nodes",
        "[architecture.get_adjacent_nodes(node) for node in nodes]",
        "[set(graph[node]) for node in nodes]",
    ),
    Reference(
        "Architecture.from_dict Architecture.to_dict",
        "restored = Architecture.from_dict(architecture.to_dict())\nrestored == architecture, set(restored.coupling)",
        "True, set(architecture.coupling)",
    ),
    *(
        Reference(
            f"Architecture.{method} Architecture.to_dict",
            f"set({call}.coupling)",
            "set(architecture.coupling)",
        )
        for method, call in (
            ("__getstate__", "pickle.loads(pickle.dumps(architecture))"),
            ("__deepcopy__", "copy.deepcopy(architecture)"),
        )
    ),
    Reference(
        "SquareGrid.squind_to_qind",
        "[SquareGrid(*grid_size).squind_to_qind(*cell) for cell in np.ndindex(*grid_size)]",
        "list(range(np.prod(grid_size)))",
    ),
    Reference(
        "SquareGrid.qind_to_squind",
        "[SquareGrid(*grid_size).qind_to_squind(index) for index in range(np.prod(grid_size))]",
        "list(np.ndindex(*grid_size))",
    ),
    Reference(
        "Circuit.valid_connectivity",
        "placed.valid_connectivity(architecture, False), placed.valid_connectivity(architecture, True)",
        f"{_IS_CONNECTED}, {_IS_DIRECTED}",
    ),
    Reference("ConnectivityPredicate", "ConnectivityPredicate(architecture).verify(placed)", _IS_CONNECTED),
    Reference("DirectednessPredicate", "DirectednessPredicate(architecture).verify(placed)", _IS_DIRECTED),
    Reference(
        "PlacementPredicate",
        "[PlacementPredicate(architecture).verify(item) for item in (placed, circuit)]",
        "[True, all(qubit in nodes for qubit in circuit.qubits)]",
    ),
    Reference("Placement.get_placement_map", "is_valid_map(placement.get_placement_map(circuit))", "True"),
    Reference(
        "Placement.get_placement_maps",
        "all(map(is_valid_map, placement.get_placement_maps(circuit, 5)))",
        "True",
    ),
    Reference(
        "Placement.place",
        "placement.place(circuit)\n"
        "all(qubit in nodes or qubit.reg_name == 'unplaced' for qubit in circuit.qubits), circuit.n_qubits",
        "True, circuit.n_qubits",
    ),
    Reference(
        "Placement.from_dict Placement.to_dict",
        "Placement.from_dict(placement.to_dict()).to_dict()",
        "placement.to_dict()",
    ),
    Reference("Placement.place_with_map", "Placement.place_with_map(circuit, qubit_map)\ncircuit", "placed"),
    Reference(
        "placement.place_with_map", "pytket.placement.place_with_map(circuit, qubit_map)\ncircuit", "placed"
    ),
    Reference(
        "place_fully_connected",
        "pytket.placement.place_fully_connected(circuit, FullyConnected(5))\n"
        "set(circuit.qubits) <= set(FullyConnected(5).nodes)",
        "True",
    ),
    Reference(
        "MappingManager.route_circuit",
        "MappingManager(architecture).route_circuit(placed, [LexiLabellingMethod(), LexiRouteRoutingMethod()])\n"
        "placed.valid_connectivity(architecture, False, True)",
        "True",
    ),
)

PROPERTIES = (
    declare_reference_property(
        "architecture",
        "The docstring defines the result in terms of the architecture's connectivity graph.",
        ("method", "function", "predicate"),
        _VARIABLES,
        _REFERENCES,
    ),
)
