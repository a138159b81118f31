"""The documented results of Circuit's methods. `circuit_properties` defines the variables."""

from qcross.runtime.api.references import Reference

_COMPOSED = "reorder_matrix(other.get_unitary(), np.argsort(order)) @ circuit.get_unitary()"
_PRODUCT = "other.get_unitary() @ circuit.get_unitary()"
_RENAMED = (
    "reorder_matrix(circuit.get_unitary(), sorted(range(width), key=lambda index: renaming[Qubit(index)]))"
)
_GROUPED = "grouped = circuit.copy().add_gate(CircBox(Circuit(width)), order, opgroup='group')"
_UNITARY = "circuit.get_unitary()"
REFERENCES = (
    *(
        Reference(f"Circuit.{method}", f"circuit.{method}(other, {argument}).get_unitary()", _COMPOSED)
        for method, argument in (
            ("add_circuit", "order"),
            ("add_circuit", "[Qubit(index) for index in order]"),
        )
    ),
    Reference(
        "Circuit.add_circuit_with_map",
        f"circuit.add_circuit_with_map(other, dict(zip(other.qubits, map(Qubit, order))))\n{_UNITARY}",
        _COMPOSED,
    ),
    Reference("Circuit.append", f"circuit.append(other)\n{_UNITARY}", _PRODUCT),
    Reference("Circuit.__rshift__ Circuit.append", "(circuit >> other).get_unitary()", _PRODUCT),
    Reference(
        "Circuit.__mul__ Circuit.append",
        "other.rename_units({qubit: Qubit('r', qubit.index) for qubit in other.qubits})\n"
        "(circuit * other).get_unitary()",
        "np.kron(circuit.get_unitary(), other.get_unitary())",
    ),
    *(
        Reference(
            f"Circuit.{method}",
            f"circuit.{method}(CircBox(other), {arguments})\nDecomposeBoxes().apply(circuit)\n{_UNITARY}",
            _PRODUCT,
        )
        for method, arguments in (
            ("add_circbox_regwise", "circuit.q_registers, []"),
            ("add_circbox_with_regmap", "{'q': 'q'}, {}"),
        )
    ),
    *(
        Reference(
            "Circuit.substitute_named",
            f"{_GROUPED}\ngrouped.substitute_named({replacement}, 'group')\nDecomposeBoxes().apply(grouped)\n"
            "grouped.get_unitary()",
            _COMPOSED,
        )
        for replacement in ("other", "CircBox(other)")
    ),
    Reference(
        "Circuit.add_custom_gate",
        "symbols = sympy.symbols('a b')\ndefinition = CustomGateDef.define('custom', make_circuit(*symbols), symbols)\n"
        "Circuit(3).add_custom_gate(definition, [angle, 0.5], [0, 1, 2]).get_unitary()",
        "make_circuit(angle, 0.5).get_unitary()",
    ),
    Reference("Circuit.dagger", "ordinary.dagger().get_unitary()", "ordinary.get_unitary().conj().T"),
    Reference("Circuit.transpose", "ordinary.transpose().get_unitary()", "ordinary.get_unitary().T"),
    Reference(
        "Circuit.add_phase",
        "circuit.add_phase(angle).get_unitary()",
        f"np.exp(1j * np.pi * angle) * {_UNITARY}",
    ),
    Reference("Circuit.get_statevector", "circuit.get_statevector()", f"{_UNITARY}[:, 0]"),
    Reference(
        "Circuit.get_unitary_times_other",
        "circuit.get_unitary_times_other(other.get_unitary()[:, :3])",
        f"{_UNITARY} @ other.get_unitary()[:, :3]",
    ),
    Reference(
        "Circuit.get_unitary Circuit.get_commands Circuit.add_gate",
        _UNITARY,
        "functools.reduce(lambda total, command: Circuit(width).add_gate(command.op, "
        "command.args).get_unitary() @ total, "
        "explicit.get_commands(), np.exp(1j * np.pi * float(circuit.phase)) * np.eye(2**width))",
    ),
    Reference("Circuit.rename_units", f"circuit.rename_units(renaming)\n{_UNITARY}", _RENAMED),
    Reference(
        "Circuit.flatten_registers",
        f"circuit.rename_units(renaming)\ncircuit.flatten_registers()\n{_UNITARY}",
        _RENAMED,
    ),
    Reference("Circuit.replace_SWAPs", f"circuit.replace_SWAPs()\n{_UNITARY}", _UNITARY),
    Reference(
        "Circuit.replace_SWAPs",
        f"circuit.TK2(*tk2_angles, 0, 1).replace_SWAPs(True)\n{_UNITARY}",
        "circuit.copy().TK2(*tk2_angles, 0, 1).get_unitary()",
    ),
    Reference(
        "Circuit.replace_implicit_wire_swaps", f"circuit.replace_implicit_wire_swaps()\n{_UNITARY}", _UNITARY
    ),
    Reference(
        "Circuit.implicit_qubit_permutation",
        "circuit.implicit_qubit_permutation()",
        "{qubit: circuit.qubits[-1 - int(np.log2(np.argmax(abs(wiring[:, 2 ** (width - 1 - index)]))))] "
        "for index, qubit in enumerate(circuit.qubits)}",
    ),
    Reference(
        "Circuit.add_blank_wires Circuit.add_qubit",
        f"circuit.add_blank_wires(1)\ncircuit.add_qubit(Qubit('a', 0))\n{_UNITARY}",
        f"np.kron(np.eye(2), np.kron({_UNITARY}, np.eye(2)))",
    ),
    Reference(
        "Circuit.remove_blank_wires",
        "[circuit.add_gate(OpType.noop, [qubit]) for qubit in range(width)]\ncircuit.add_blank_wires(2)\n"
        f"circuit.remove_blank_wires()\n{_UNITARY}",
        _UNITARY,
    ),
    Reference("Circuit.add_barrier", "circuit.add_barrier(order, data='x').get_unitary()", _UNITARY),
    Reference("Circuit.copy", "edit_circuit(ordinary.copy())\nordinary.to_dict()", "ordinary.to_dict()"),
    Reference("Circuit.copy", "duplicate = dynamic.copy()\nduplicate == dynamic", "True"),
    Reference(
        "Circuit.from_dict Circuit.to_dict",
        "edit_circuit(ordinary)\nCircuit.from_dict(ordinary.to_dict()) == ordinary",
        "True",
    ),
    Reference("Circuit.from_json Circuit.to_json", "Circuit.from_json(dynamic.to_json()) == dynamic", "True"),
    Reference(
        "Circuit.from_json Circuit.to_json", "Circuit.from_json(circuit.to_json()).get_unitary()", _UNITARY
    ),
    Reference(
        "Circuit.symbol_substitution",
        "a, b = sympy.symbols('a b')\nsymbolic = make_circuit(a, b)\nsymbolic.symbol_substitution({a: b, b: a})\n"
        "symbolic.symbol_substitution({a: angle, b: 2})\nsymbolic.get_unitary()",
        "make_circuit(2, angle).get_unitary()",
    ),
    Reference(
        "Circuit.free_symbols Circuit.is_symbolic",
        "symbolic = make_circuit(sympy.Symbol('a'), 0.3)\n"
        "symbolic.free_symbols(), symbolic.is_symbolic(), circuit.is_symbolic()",
        "{sympy.Symbol('a')}, True, False",
    ),
    Reference("Circuit.depth", "ordinary.depth()", "compute_depth(lambda command: True)"),
    Reference(
        "Circuit.depth_2q", "ordinary.depth_2q()", "compute_depth(lambda command: len(command.qubits) == 2)"
    ),
    Reference(
        "Circuit.depth_by_type",
        "ordinary.depth_by_type({OpType.CX, OpType.H})",
        "compute_depth(lambda command: command.op.type in (OpType.CX, OpType.H))",
    ),
    Reference(
        "Circuit.n_nqb_gates Circuit.n_1qb_gates Circuit.n_2qb_gates",
        "[dynamic.n_1qb_gates(), dynamic.n_2qb_gates(), dynamic.n_nqb_gates(3)]",
        "[sum(len(command.qubits) == size for command in gates) for size in (1, 2, 3)]",
    ),
    Reference(
        "Circuit.n_gates_of_type",
        "[dynamic.n_gates_of_type(OpType.Measure, True), dynamic.n_gates_of_type(OpType.CX, True)]",
        "[sum(getattr(command.op, 'op', command.op).type == item for command in dynamic.get_commands()) "
        "for item in (OpType.Measure, OpType.CX)]",
    ),
    Reference(
        "Circuit.commands_of_type Circuit.ops_of_type",
        "sorted(map(str, dynamic.commands_of_type(OpType.Measure))), len(dynamic.ops_of_type(OpType.Measure))",
        "(found := sorted(str(command) for command in dynamic.get_commands() "
        "if command.op.type == OpType.Measure)), len(found)",
    ),
    Reference(
        "gate_counts",
        "dict(pytket.utils.gate_counts(dynamic))",
        "{command.op.type: dynamic.n_gates_of_type(command.op.type) for command in dynamic.get_commands()}",
    ),
    Reference(
        "Circuit.get_resources Circuit.add_dummybox DummyBox",
        "data = Circuit(width).add_dummybox(DummyBox(width, 0, ordinary.get_resources()), order, []).get_resources()\n"
        "data.get_gate_depth().get_max(), data.get_two_qubit_gate_depth().get_min()",
        "ordinary.depth(), ordinary.depth_2q()",
    ),
    *(
        Reference(
            f"Circuit.qubit_{verb} Circuit.qubit_{verb}_all Circuit.qubit_is_{state}",
            f"duplicate = circuit.copy()\nduplicate.qubit_{verb}_all()\ncircuit.qubit_{verb}(Qubit(order[0]))\n"
            f"restored = Circuit.from_dict(circuit.to_dict())\n"
            f"[qubit for qubit in circuit.qubits if restored.qubit_is_{state}(qubit)], duplicate.{state}_qubits",
            "[Qubit(order[0])], circuit.qubits",
        )
        for verb, state in (("create", "created"), ("discard", "discarded"))
    ),
    *(
        Reference(
            f"Circuit.add_{letter}_register Circuit.get_{letter}_register Circuit.add_{unit.lower()}",
            f"circuit.add_{letter}_register(register_name, 11)\ncircuit.add_{unit.lower()}({unit}(register_name, 11))\n"
            f"circuit.get_{letter}_register(register_name).to_list()",
            f"[{unit}(register_name, index) for index in range(12)]",
        )
        for letter, unit in (("q", "Qubit"), ("c", "Bit"))
    ),
    Reference(
        "Circuit.measure_all",
        "ordinary.rename_units(renaming)\nordinary.measure_all().qubit_to_bit_map",
        "{qubit: Bit(index) for index, qubit in enumerate(sorted(renaming.values()))}",
    ),
    Reference(
        "Circuit.measure_register",
        "ordinary.measure_register(ordinary.q_registers[0], register_name).qubit_to_bit_map",
        "{Qubit(index): Bit(register_name, index) for index in range(width)}",
    ),
    Reference(
        "Circuit.Measure Circuit.Reset",
        "Circuit(width, 2).Measure(order[0], 1).Reset(Qubit(order[-1]))",
        "Circuit(width, 2).add_gate(OpType.Measure, [order[0], 1]).add_gate(OpType.Reset, [order[-1]])",
    ),
    Reference(
        "Graph.as_nx",
        "networkx.dag_longest_path_length(Graph(ordinary).as_nx())",
        "ordinary.depth() + 1",
    ),
    Reference(
        "Transform.apply",
        "Transform.RemoveRedundancies().apply(ordinary)\nordinary.get_unitary()",
        "ordinary.get_unitary()",
    ),
    Reference(
        "PassSelector.apply PassSelector.get_scores",
        "selector = PassSelector([RebaseTket(), SynthesiseTket(), RemoveBarriers()], lambda source: source.n_gates)\n"
        "selector.apply(ordinary).n_gates == min(selector.get_scores()), selector.get_scores()[2], ordinary.to_dict()",
        "True, ordinary.n_gates, ordinary.to_dict()",
    ),
    Reference(
        "circuit_to_symbolic_gates circuit_apply_symbolic_statevector",
        "np.array(pytket.utils.circuit_apply_symbolic_statevector(small, initial_state), dtype=complex).ravel()",
        "small.get_unitary()[:, 0 if initial_state is None else 1]",
    ),
    Reference(
        "circuit_to_symbolic_gates circuit_to_symbolic_unitary",
        "np.array(pytket.utils.circuit_to_symbolic_unitary(small), dtype=complex)",
        "small.get_unitary()",
    ),
)
