"""The properties of Cirq's protocols that no check of a gate exercises."""

from qcross.platforms.cirq.runtime.api import operands
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.checks import compare_close, compare_equal
from qcross.runtime.api.surface import CheckCall, Property

_OPERATIONS = {
    "cirq.measure(cirq.q(0), key='m')": ({"m"}, set(), set()),
    "cirq.measure_single_paulistring(cirq.X(cirq.q(0)), key='m')": ({"m"}, set(), set()),
    "cirq.X(cirq.q(0))": (set(), set(), set()),
    "cirq.X(cirq.q(0)).with_classical_controls('c')": (set(), {"c"}, set()),
    "cirq.rz(sympy.Symbol('s') * sympy.Symbol('t'))(cirq.q(0))": (set(), set(), {"s", "t"}),
    "cirq.wait(cirq.q(0), nanos=sympy.Symbol('t'))": (set(), set(), {"t"}),
}
"""Each operation with its measurement keys, control keys and symbols."""
_WRAPPERS = ("{}", "{}.with_tags('tag')", "cirq.CircuitOperation(cirq.FrozenCircuit({}))")
_CONTAINERS = ("{}", "cirq.Moment({})", "cirq.Circuit({})", "cirq.FrozenCircuit({})")
_NAMES = "set(map(str, {}))"
_METADATA_FORMS = {
    "measurement_key_names|measurement_key_objs": (_NAMES.format("{}(value)"), "keys"),
    "measurement_key_name|measurement_key_obj": ("str({}(value, ''))", "''.join(keys)"),
    "control_keys": (_NAMES.format("{}(value)"), "controls"),
    "measurement_keys_touched": (_NAMES.format("{}(value)"), "keys | controls"),
    "is_measurement": ("{}(value)", "bool(keys)"),
    "is_parameterized": ("{}(value)", "bool(symbols)"),
    "parameter_names|parameter_symbols": (_NAMES.format("{}(value)"), "symbols"),
    "with_measurement_key_mapping": (
        "cirq.measurement_key_names({}(cirq.Circuit(value), dict(m='n')))",
        "set('n' for key in keys)",
    ),
    "with_key_path|with_key_path_prefix|with_rescoped_keys": (
        "cirq.measurement_key_names({}(cirq.Circuit(value), ('p',)))",
        "set('p:' + key for key in keys)",
    ),
}
_METADATA_BY_NAME = {name: form for names, form in _METADATA_FORMS.items() for name in names.split("|")}

_MATRIX_FORMS = {
    "decompose": "cirq.Circuit(cirq.decompose(circuit)).unitary(qubit_order=q)",
    "apply_unitaries": (
        "cirq.apply_unitaries(circuit.all_operations(), q, cirq.ApplyUnitaryArgs.for_unitary(2))"
        ".reshape(4, 4)"
    ),
    "decompose_once_with_qubits": (
        "cirq.Circuit(cirq.decompose_once_with_qubits(op.gate, op.qubits, op) if op.gate else op"
        " for op in circuit.all_operations()).unitary(qubit_order=q)"
    ),
}


def _generate_metadata_check(builder: ScriptBuilder) -> CheckCall:
    source = builder.sample_from(list(_OPERATIONS))
    for name, names in zip(("keys", "controls", "symbols"), _OPERATIONS[source], strict=True):
        builder.assign(name, f"set({sorted(names)})")
    for wrapper in builder.sample_list(lambda: builder.sample_from(_WRAPPERS), 0, 2):
        source = wrapper.format(source)
    builder.assign("value", builder.sample_from(_CONTAINERS).format(source))
    actual, expected = _METADATA_BY_NAME[builder.entry.short_name]
    return compare_equal(builder, builder.entry.name, actual.format(builder.entry.name), expected)


def _generate_matrix_check(builder: ScriptBuilder) -> CheckCall:
    builder.assign("q", "cirq.LineQubit.range(2)")
    builder.assign("circuit", operands.generate_circuit(builder, 2, 4))
    actual = _MATRIX_FORMS[builder.entry.short_name]
    return compare_close(
        builder, builder.entry.name, actual, "circuit.unitary(qubit_order=q)", 1e-4, up_to_phase=True
    )


PROPERTIES = [
    Property(
        "metadata",
        "The protocol's docstring defines it for operations, moments and circuits by the operations in them.",
        ("protocol",),
        _generate_metadata_check,
        lambda entry: entry.short_name in _METADATA_BY_NAME,
        weight=0.3,
    ),
    Property(
        "protocol matrix",
        "The guide 'Protocols' defines decomposing and applying operations as preserving their effect.",
        ("protocol",),
        _generate_matrix_check,
        lambda entry: entry.short_name in _MATRIX_FORMS,
        weight=0.5,
    ),
]
