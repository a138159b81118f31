"""Properties of QuantumCircuit's methods and of the converters."""

import re

from qiskit.circuit import ControlledGate

from qcross.platforms.qiskit.runtime.api import method_checks, operands
from qcross.platforms.qiskit.runtime.api.circuit_identities import MATRIX_IDENTITIES
from qcross.platforms.qiskit.runtime.api.circuits import (
    DYNAMIC_FEATURES,
    CircuitProfile,
    generate_circuit,
    generate_small_circuit,
)
from qcross.platforms.qiskit.runtime.api.identities import declare_identities
from qcross.platforms.qiskit.runtime.api.inventory import match_names
from qcross.platforms.qiskit.runtime.api.operands import STANDARD_GATES
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import CheckCall, Property

_QUBIT_FORMS = (
    "{index}",
    "circuit.qubits[{index}]",
    "{index} - circuit.num_qubits",
    "np.int64({index})",
    "[{index}]",
    "slice({index}, {index} + 1)",
)


_OPERATIONS = "[item for item in circuit.data if item.name != 'barrier']"
_COMPONENTS = (
    "scipy.sparse.csgraph.connected_components(np.array([[any(a in item.qubits and b in "
    f"item.qubits for item in {_OPERATIONS}) for a in circuit.qubits] for b in "
    "circuit.qubits]))[0]"
)
_QUERIES = {
    "size": ("size(lambda item: item.name != 'barrier')", f"len({_OPERATIONS})"),
    "width": ("width()", "len(circuit.qubits) + len(circuit.clbits)"),
    "depth": (
        "depth(lambda item: circuit.qubits[0] in item.qubits)",
        "sum(circuit.qubits[0] in item.qubits for item in circuit.data)",
    ),
    "count_ops": (
        "count_ops()",
        "{item.name: [other.name for other in circuit.data].count(item.name) for item in circuit.data}",
    ),
    "get_instructions": ("get_instructions('rx')", "[item for item in circuit.data if item.name == 'rx']"),
    "num_nonlocal_gates": ("num_nonlocal_gates()", f"sum(len(item.qubits) > 1 for item in {_OPERATIONS})"),
    "num_connected_components": ("num_connected_components(True)", _COMPONENTS),
    "num_unitary_factors": ("num_unitary_factors()", _COMPONENTS),
    "num_tensor_factors": ("num_tensor_factors()", _COMPONENTS),
    "has_control_flow_op": (
        "has_control_flow_op()",
        "any(hasattr(item.operation, 'blocks') for item in circuit.data)",
    ),
    "find_bit": ("find_bit(circuit.qubits[-1]).index", "circuit.num_qubits - 1"),
    "has_register": ("has_register(QuantumRegister(2, 'q'))", "circuit.num_qubits == 2"),
    **{f"get_{kind}": (f"get_{kind}({kind}.name)", kind) for kind in ("parameter", "var", "stretch")},
    **{f"has_{kind}": (f"has_{kind}({kind})", "True") for kind in ("parameter", "var", "stretch")},
    "get_identifier": ("get_identifier(stretch.name)", "stretch"),
    "has_identifier": ("has_identifier(var.name)", "True"),
    "iter_vars": ("iter_vars()", "{var, outer}"),
    "iter_declared_vars": ("iter_declared_vars()", "{var}"),
    "iter_input_vars": ("iter_input_vars()", "set() if is_captured else {outer}"),
    **{
        name: (f"{name}()", "{outer} if is_captured else set()")
        for name in ("iter_captures", "iter_captured_vars")
    },
    **{name: (f"{name}()", "{stretch}") for name in ("iter_stretches", "iter_declared_stretches")},
    "iter_captured_stretches": ("iter_captured_stretches()", "set()"),
}
_EXPR, _BOOL = "qiskit.circuit.classical.expr", "qiskit.circuit.classical.types.Bool()"
_EDITS = {
    "append": "append(RYGate(Parameter('b')), [0])",
    "add_bits": "add_bits([Qubit(), Clbit(), AncillaQubit()])",
    "add_register": "add_register(AncillaRegister(1, 'extra'), ClassicalRegister(1, 'result'))",
    "add_var": "add_var('extra_var', 3)",
    "add_input": f"add_input('extra_input', {_BOOL})",
    "add_capture": f"add_capture({_EXPR}.Var.new('extra_capture', {_BOOL}))",
    "add_uninitialized_var": f"add_uninitialized_var({_EXPR}.Var.new('declared', {_BOOL}))",
    "add_stretch": "add_stretch('extra_stretch')",
    "store": "store(var, False)",
    "assign_parameters": "assign_parameters([0.5] * copied.num_parameters, inplace=True)",
    "compose": (
        "compose(QuantumCircuit(1, global_phase=parameter).compose(RZGate(parameter)), [0], "
        "front=True, inplace=True)"
    ),
    "tensor": "tensor(QuantumCircuit(1), inplace=True)",
    "clear": "clear()",
    "barrier": "barrier()",
    "delay": "delay(stretch, 0)",
    "noop": "noop(0)",
    "reset": "reset(0)",
    "measure": "measure(0, 0)",
    "measure_all": "measure_all()",
    "measure_active": "measure_active()",
    "remove_final_measurements": "remove_final_measurements()",
    "ensure_physical": "ensure_physical(copied.num_qubits + 1)",
    "copy": "data and copied.data.pop()",
    "copy_empty_like": "metadata.update(key=1)",
}
_COPIES = {
    "copy": "{}.copy()",
    "__deepcopy__": "copy.deepcopy({})",
    "copy_empty_like": "{}.copy_empty_like()",
    "to_dag": "{}.to_dag().to_circuit()",
}
_CONDITION = "(circuit.clbits[0], {value})"
_BUILDERS = {
    "if_test": [f"with circuit.if_test({_CONDITION}):", "    circuit.compose(block, inplace=True)"],
    "if_else": [f"circuit.if_else({_CONDITION}, block, QuantumCircuit(block.qubits), circuit.qubits, [])"],
    "switch": [
        "with circuit.switch(circuit.clbits[0]) as case:",
        "    with case({value}):",
        "        circuit.compose(block, inplace=True)",
    ],
    "while_loop": [
        f"with circuit.while_loop({_CONDITION}):",
        "    circuit.compose(block, inplace=True)",
        "    circuit.break_loop()",
    ],
    "for_loop": [
        "with circuit.for_loop(range(1)):",
        f"    with circuit.if_test({_CONDITION}):",
        "        circuit.compose(block, inplace=True)",
    ],
    "box": ["with circuit.box():", f"    circuit.if_test({_CONDITION}, block, circuit.qubits, [])"],
    **{
        f"{jump}_loop": [
            "with circuit.for_loop([3]):",
            "    with circuit.if_test((circuit.clbits[0], 1 - {value})):",
            f"        circuit.{jump}_loop()",
            "    circuit.compose(block, inplace=True)",
        ]
        for jump in ("break", "continue")
    },
}
"""Each applies `block` once if the first bit has the given value."""


def _generate_gate_method_check(builder: ScriptBuilder) -> CheckCall:
    entry = builder.entry
    gate = STANDARD_GATES[entry.short_name]
    angles, keywords = [values.generate_angle(builder) for _ in gate.params], []
    if isinstance(gate, ControlledGate) and builder.sample_boolean():
        keywords.append(f"ctrl_state={operands.generate_control_state(builder, gate.num_ctrl_qubits)}")
    if any(item.name == "label" for item in entry.parameters) and builder.sample_boolean():
        keywords.append(f"label={operands.generate_identifier(builder)}")
    width = gate.num_qubits + 1
    locations = builder.sample_list(lambda: builder.sample_distinct(range(width), gate.num_qubits), 1, 2)
    qubits = [builder.sample_from(_QUBIT_FORMS).format(index=index) for index in locations[0]]
    if len(locations) > 1:
        qubits = [str(list(indices)) for indices in zip(*locations, strict=True)]
    append = f"lambda circuit: circuit.{entry.short_name}({', '.join([*angles, *qubits, *keywords])})"
    expected = builder.assign("gate", f"{gate.base_class.__name__}({', '.join([*angles, *keywords])})")
    return CheckCall(
        method_checks.check_gate_method,
        [repr(f"QuantumCircuit.{entry.short_name}"), append, expected, str(locations), str(width)],
    )


def _generate_multi_control_check(builder: ScriptBuilder) -> CheckCall:
    name, count = builder.entry.short_name, builder.sample_from((2, 1, 3, 4, 5))
    angles = [] if name == "mcx" else [values.generate_angle(builder)]
    arguments, state, width = [*angles, str(list(range(count))), str(count)], "None", count + 1
    if name in ("mcx", "mcp") and builder.sample_boolean():
        state = operands.generate_control_state(builder, count)
        arguments.append(f"ctrl_state={state}")
    if name.startswith("mcr") and builder.sample_boolean():
        arguments.append("use_basis_gates=True")
    if name in ("mcx", "mcry") and count < 5 and builder.sample_boolean():
        modes = (
            ("basic", "noancilla")
            if name == "mcry"
            else ("v-chain", "v-chain-dirty", "recursion", "noancilla")
        )
        width += max(count - 2, 0)
        arguments += [
            f"{'q_ancillae' if name == 'mcry' else 'ancilla_qubits'}={list(range(count + 1, width))}",
            f"mode={builder.sample_from(modes)!r}",
        ]
    gate = f"{STANDARD_GATES[name[2:]].base_class.__name__}({''.join(angles)})"
    append = f"lambda circuit: circuit.{name}({', '.join(arguments)})"
    return CheckCall(
        method_checks.check_multi_control,
        [repr(f"QuantumCircuit.{name}"), append, gate, str(count), state, str(width)],
    )


def _generate_circuit_with_identifiers(builder: ScriptBuilder) -> None:
    generate_circuit(
        builder,
        builder.sample_from((2, 3, 1)),
        CircuitProfile(features=("barrier", "block", *DYNAMIC_FEATURES), max_length=5),
    )
    builder.statements += [
        f"parameter = Parameter({operands.generate_identifier(builder)})",
        "circuit.rx(parameter, 0)",
        "var, stretch = circuit.add_var('var', True), circuit.add_stretch('stretch')",
        f"is_captured, outer = {builder.sample_boolean()}, {_EXPR}.Var.new('outer', {_BOOL})",
        "(circuit.add_capture if is_captured else circuit.add_input)(outer)",
    ]


def _generate_query_check(builder: ScriptBuilder) -> CheckCall:
    name = builder.entry.short_name
    _generate_circuit_with_identifiers(builder)
    call, expected = _QUERIES[name]
    is_lookup = re.match("(iter|get|has)_(?!instructions)", name)
    conversion = builder.sample_from(("", ".copy()", ".to_dag().to_circuit()")) if is_lookup else ""
    call = f"circuit{conversion}.{call}"
    compute = f"lambda: set({call})" if name.startswith("iter_") else f"lambda: {call}"
    return CheckCall(
        method_checks.check_query,
        [repr(f"QuantumCircuit.{name}"), compute, builder.assign("expected", expected)],
    )


def _generate_edit_check(builder: ScriptBuilder) -> CheckCall:
    _generate_circuit_with_identifiers(builder)
    method = builder.sample_from(list(_COPIES))
    duplicate = builder.assign("duplicate", _COPIES[method].format("circuit"))
    names = [*builder.sample_list(lambda: builder.sample_from(list(_EDITS)), 0, 3), builder.entry.short_name]
    edits = values.format_list(f"lambda copied: copied.{_EDITS[name]}" for name in names)
    return CheckCall(
        method_checks.check_edits, [repr(f"QuantumCircuit.{method}"), "circuit", duplicate, edits]
    )


def _generate_builder_check(builder: ScriptBuilder) -> CheckCall:
    name, width, value = builder.entry.short_name, builder.sample_from((2, 3)), builder.sample_integer(0, 1)
    generate_small_circuit(builder, width)
    builder.statements += [
        f"circuit = QuantumCircuit({width}, 1)",
        f"circuit.ry(0.7, range({width}))",
        "circuit.measure(0, 0)",
        "expected = circuit.copy()",
    ]
    builder.statements.append(
        f"expected.append(IfElseOp((circuit.clbits[0], {value}), block), circuit.qubits)"
    )
    builder.statements += [line.format(value=value) for line in _BUILDERS[name]]
    return CheckCall(method_checks.check_outcomes, [repr(f"QuantumCircuit.{name}"), "circuit", "expected"])


_METHOD = ("method",)
PROPERTIES = (
    Property(
        "gate method",
        "Each gate method of `QuantumCircuit` applies its gate class, and takes any `QubitSpecifier`.",
        _METHOD,
        _generate_gate_method_check,
        lambda entry: entry.short_name in STANDARD_GATES,
        weight=0.2,
    ),
    Property(
        "multi-controlled method",
        "The method applies its gate if the controls are in the control state, in every mode.",
        _METHOD,
        _generate_multi_control_check,
        match_names("mc(x|p|r[xyz])"),
        weight=0.7,
    ),
    declare_identities(
        "circuit identity",
        "The API reference describes the result's action in terms of the input's.",
        ("method", "converter"),
        MATRIX_IDENTITIES,
        1.5,
    ),
    Property(
        "circuit query",
        "`QuantumCircuit` documents what each query returns, and copies keep their variables.",
        _METHOD,
        _generate_query_check,
        lambda entry: entry.short_name in _QUERIES,
        weight=0.3,
    ),
    Property(
        "edit",
        "`QuantumCircuit.copy` returns a deep copy, and `parameters` and `find_bit` describe the current contents.",
        _METHOD,
        _generate_edit_check,
        lambda entry: entry.short_name in _EDITS,
        weight=0.7,
    ),
    Property(
        "control-flow builder",
        "The builder interface appends the same control flow as the operation classes.",
        _METHOD,
        _generate_builder_check,
        lambda entry: entry.short_name in _BUILDERS,
        weight=0.2,
    ),
)
