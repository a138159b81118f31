"""The properties of Cirq's gates and operations."""

import re
from collections.abc import Callable

from qcross.platforms.cirq.runtime.api import gate_checks as checks
from qcross.platforms.cirq.runtime.api import operands, rules
from qcross.runtime.api import values
from qcross.runtime.api.builder import DiscardError, ScriptBuilder, format_call
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, CheckFunction, Property

KINDS = ("gate", "operation")


def _generate_value(builder: ScriptBuilder, *protocols: str) -> str:
    """Construct the entry. The check also exercises `protocols`."""
    builder.covered_entry_names += [f"cirq.{protocol}" for protocol in protocols]
    return builder.assign(builder.entry.kind, builder.generate_call())


def _make_generator(check: CheckFunction, *protocols: str) -> Callable[[ScriptBuilder], CheckCall]:
    return lambda builder: CheckCall(check, [_generate_value(builder, *protocols)])


def _generate_availability_check(builder: ScriptBuilder) -> CheckCall:
    protocol = builder.sample_from(("unitary", "kraus", "mixture"))
    return CheckCall(checks.check_availability, [_generate_value(builder, f"has_{protocol}"), repr(protocol)])


def _generate_power_check(builder: ScriptBuilder) -> CheckCall:
    exponent = builder.sample_from(("-1, 1", "2, 1", "1, 2", "0, 1", "3, 1", "-2, 1", "-1, 2", "1, 3"))
    return CheckCall(checks.check_power, [_generate_value(builder, "pow", "inverse"), exponent])


def _generate_control_check(builder: ScriptBuilder) -> CheckCall:
    gate = _generate_value(builder)
    controls = [f"{name}={source}" for name, source in rules.generate_controls(builder).items() if source]
    return CheckCall(checks.check_control, [gate, *controls])


def _generate_json_check(builder: ScriptBuilder) -> CheckCall:
    suffix, keyword = builder.sample_from((("", "json_text"), ("_gzip", "gzip_raw")), (9, 1))
    value = _generate_value(
        builder, f"to_json{suffix}", f"read_json{suffix}", "cirq_type_from_json", "json_cirq_type"
    )
    # Cirq lists some classes as not serializable, and has no resolver for them.
    builder.statements.append(f"cirq.cirq_type_from_json(cirq.json_cirq_type(type({value})))")
    data = builder.assign("data", f"cirq.to_json{suffix}({value})")
    component = f"type({value}).__name__ + ' JSON'"
    return CheckCall(
        checks.check_round_trip, [component, value, f"lambda: cirq.read_json{suffix}({keyword}={data})"]
    )


def _generate_copy_check(builder: ScriptBuilder) -> CheckCall:
    value = _generate_value(builder)
    restore = builder.sample_from((f"copy.deepcopy({value})", f"pickle.loads(pickle.dumps({value}))"))
    return CheckCall(
        checks.check_round_trip, [f"type({value}).__name__ + ' copy'", value, f"lambda: {restore}"]
    )


def _generate_repr_check(builder: ScriptBuilder) -> CheckCall:
    value = _generate_value(builder)
    # The comment makes the script import SymPy.
    text = builder.assign("text", f"repr({value})  # It may use sympy.Symbol.")
    builder.statements.append(f"ast.parse({text})  # Some classes return prose on purpose.")
    restore = f"lambda: eval({text}, {{'cirq': cirq, 'np': np, 'sympy': sympy}})"
    component = f"next(c for c in type({value}).__mro__ if '__repr__' in vars(c)).__name__ + '.__repr__'"
    return CheckCall(checks.check_round_trip, [component, value, restore])


def _generate_equality_check(builder: ScriptBuilder) -> CheckCall:
    """Compare two values that differ in one argument."""
    entry = builder.entry
    arguments, other_arguments = builder.generate_arguments(entry), builder.generate_arguments(entry)
    name = builder.sample_from([parameter.name for parameter in entry.parameters])
    is_independent = name in other_arguments and entry.short_name not in rules.ARGUMENT_GENERATORS
    second_arguments = arguments | {name: other_arguments[name]} if is_independent else other_arguments
    comparison = builder.sample_from(("__eq__", "approx_eq", "equal_up_to_global_phase"))
    builder.covered_entry_names.append(f"cirq.{comparison}")
    first, second = (
        builder.assign("value", format_call(entry.name, entry, item))
        for item in (arguments, second_arguments)
    )
    return CheckCall(checks.check_equality, [first, second, repr(comparison)])


def _list_symbolic_parameters(entry: Entry) -> list[str]:
    pattern = r"(?!.*Sequence).*(TParamVal|sympy\.Expr).*"
    return [parameter.name for parameter in entry.parameters if re.fullmatch(pattern, parameter.annotation)]


def _generate_symbol_check(builder: ScriptBuilder) -> CheckCall:
    entry, arguments = builder.entry, builder.generate_arguments(builder.entry)
    name = builder.sample_from(_list_symbolic_parameters(entry))
    if name not in arguments:
        raise DiscardError("the parameter has its default")
    expected = builder.assign("expected", format_call(entry.name, entry, arguments))
    symbolic = builder.assign(
        "symbolic", format_call(entry.name, entry, arguments | {name: "sympy.Symbol('t')"})
    )
    function = builder.sample_from(("resolve_parameters", "resolve_parameters_once"))
    builder.covered_entry_names.append(f"cirq.{function}")
    actual = f"lambda: cirq.{function}({symbolic}, {{'t': {arguments[name]}}})"
    return CheckCall(
        checks.check_same_effect, [f"type({symbolic}).__name__ + ' resolution'", actual, expected]
    )


def _generate_argument_form_check(builder: ScriptBuilder) -> CheckCall:
    """Pass one argument as a tuple or a NumPy scalar."""
    entry, arguments = builder.entry, builder.generate_arguments(builder.entry)
    patterns = {r"\[.*\]": "tuple({})", r"-?\d+\.\d+": "np.float64({})"}
    forms = [
        (name, template.format(source))
        for name, source in arguments.items()
        for pattern, template in patterns.items()
        if re.fullmatch(pattern, source)
    ]
    if not forms:
        raise DiscardError("no argument has another form")
    expected = builder.assign("expected", format_call(entry.name, entry, arguments))
    actual = builder.assign(
        "actual", format_call(entry.name, entry, arguments | dict([builder.sample_from(forms)]))
    )
    return CheckCall(checks.check_same_effect, [repr(entry.short_name), f"lambda: {actual}", expected])


def _generate_phase_check(builder: ScriptBuilder) -> CheckCall:
    value, index = _generate_value(builder, "phase_by"), builder.sample_from("012", (4, 2, 1))
    return CheckCall(checks.check_phase_by, [value, values.generate_real(builder), index])


def _generate_stabilizer_check(builder: ScriptBuilder) -> CheckCall:
    value = _generate_value(builder, "has_stabilizer_effect", "act_on")
    qubits = builder.assign("qubits", f"getattr({value}, 'qubits', None) or cirq.LineQid.for_gate({value})")
    gate = builder.sample_from(("cirq.H", "cirq.X", "(cirq.X**0.5)", "cirq.I"))
    preparation = builder.assign("preparation", f"cirq.Circuit({gate}.on_each({qubits}[::2]))")
    return CheckCall(checks.check_stabilizer_effect, [value, preparation])


def _generate_commutation_check(builder: ScriptBuilder) -> CheckCall:
    value = _generate_value(builder, "commutes")
    return CheckCall(
        checks.check_commutation, [value, builder.assign("other", operands.generate_operation(builder, 3))]
    )


PROPERTIES = [
    Property(
        "matrix",
        "The guide 'Protocols' defines cirq.unitary, cirq.apply_unitary and cirq.decompose as forms of one effect.",
        KINDS,
        _make_generator(checks.check_matrix_views, "unitary", "apply_unitary", "decompose_once", "qid_shape"),
        weight=2,
    ),
    Property(
        "channel",
        "The guide 'Representing noise' defines cirq.kraus, cirq.mixture and simulation as forms of one channel.",
        KINDS,
        _make_generator(checks.check_channel_views, "kraus", "mixture", "apply_channel", "num_qubits"),
    ),
    Property(
        "availability",
        "cirq.has_unitary, cirq.has_kraus and cirq.has_mixture return whether the value has that representation.",
        KINDS,
        _generate_availability_check,
    ),
    Property(
        "OpenQASM",
        "cirq.qasm returns OpenQASM that is equivalent to the circuit, and circuit_from_qasm reads it.",
        KINDS,
        lambda builder: CheckCall(
            checks.check_qasm, [_generate_value(builder, "qasm"), builder.sample_from(("'2.0'", "'3.0'"))]
        ),
    ),
    Property("power", "cirq.pow raises a value to a power, and -1 inverts it.", KINDS, _generate_power_check),
    Property(
        "control",
        "Gate.controlled returns a controlled version of the gate, with the arguments of cirq.ControlledGate.",
        ("gate",),
        _generate_control_check,
    ),
    Property("JSON", "cirq.read_json restores what cirq.to_json wrote.", KINDS, _generate_json_check),
    Property("copy", "A deep or pickled copy of a value equals it.", KINDS, _generate_copy_check, weight=0.3),
    Property(
        "repr",
        "Cirq's 'Serialization guidelines' require that evaluating a value's repr gives an equal value.",
        KINDS,
        _generate_repr_check,
    ),
    Property(
        "equality",
        "Values that are equal, approximately equal or equal up to a global phase have the same effect.",
        ("gate",),
        _generate_equality_check,
        lambda entry: entry.parameters,
    ),
    Property(
        "symbol",
        "cirq.resolve_parameters replaces each symbol by its value.",
        KINDS,
        _generate_symbol_check,
        _list_symbolic_parameters,
    ),
    Property(
        "argument form",
        "A parameter that takes a Sequence or a float takes a tuple or a numpy.float64 with the same meaning.",
        KINDS,
        _generate_argument_form_check,
        lambda entry: entry.parameters,
        weight=0.3,
    ),
    Property(
        "Pauli expansion",
        "cirq.pauli_expansion returns the coefficients of the value in the Pauli basis.",
        KINDS,
        _make_generator(checks.check_pauli_expansion, "pauli_expansion"),
        weight=0.5,
    ),
    Property(
        "trace distance",
        "cirq.trace_distance_bound returns a maximum on the trace distance between input and output.",
        KINDS,
        _make_generator(
            checks.check_trace_distance_bound, "trace_distance_bound", "trace_distance_from_angle_list"
        ),
        weight=0.5,
    ),
    Property(
        "phasing", "cirq.phase_by rotates a gate's axis about Z.", KINDS, _generate_phase_check, weight=0.5
    ),
    Property(
        "stabilizer",
        "cirq.CliffordSimulator supports the operations for which cirq.has_stabilizer_effect is true.",
        KINDS,
        _generate_stabilizer_check,
    ),
    Property(
        "commutation", "cirq.commutes returns whether two values commute.", KINDS, _generate_commutation_check
    ),
]
