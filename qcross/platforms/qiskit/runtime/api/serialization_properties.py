"""Properties of QPY, OpenQASM 2 and OpenQASM 3, over every gate class and over whole circuits."""

from functools import partial

from qcross.platforms.qiskit.runtime.api import operands, serialization_checks
from qcross.platforms.qiskit.runtime.api.circuits import (
    DYNAMIC_FEATURES,
    CircuitProfile,
    generate_circuit,
    generate_small_circuit,
)
from qcross.platforms.qiskit.runtime.api.gate_properties import (
    generate_control_options,
    generate_sibling_calls,
    has_matrix,
)
from qcross.platforms.qiskit.runtime.api.inventory import match_names
from qcross.platforms.qiskit.runtime.api.rules import declare_rule
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import CheckCall, CheckFunction, Property

_EXPR = "qiskit.circuit.classical.expr"
_LEGACY_PARSER = (
    "lambda text: qiskit.qasm2.loads(text, custom_instructions=qiskit.qasm2.LEGACY_CUSTOM_INSTRUCTIONS)"
)
_QASM3_OPTIONS = (
    "disable_constants=True",
    "includes=()",
    "basis_gates=('U', 'cx')",
    "indent='\\t'",
    "allow_aliasing=True",
)
_SYMBOLIC_ANGLES = (
    "parameter",
    "-parameter / 3 + 1",
    "2 - (1 - parameter) * parameter",
    "1 / (parameter + 2) / 3",
    "-(parameter + np.pi) * 1e-7",
)
_CONDITIONS = (
    "(circuit.clbits[0], True)",
    "(circuit.cregs[0], 2)",
    f"{_EXPR}.logic_not(circuit.clbits[1])",
    f"{_EXPR}.less(circuit.cregs[0], 2)",
)


def _sample_version_offset(builder: ScriptBuilder) -> str:
    return str(builder.sample_from(range(6), (6, 1, 1, 1, 1, 1)))


def _generate_gate_check(check: CheckFunction, builder: ScriptBuilder) -> CheckCall:
    form = builder.sample_from(
        ("alone", "sibling", "control", "inverse", "power", "block"), (3, 2, 3, 1, 1, 1)
    )
    calls = generate_sibling_calls(builder) if form == "sibling" else [builder.generate_call()]
    operations = [builder.assign("gate", call) for call in calls]
    wrappers = {
        "control": f"gate.control({', '.join(generate_control_options(builder, 2))})",
        "inverse": f"gate.inverse(annotated={builder.sample_boolean()})",
        "power": f"gate.power({builder.sample_from(('2', '-1', '3.0'))}, annotated={builder.sample_boolean()})",
        "block": (
            "QuantumCircuit(gate.num_qubits, "
            f"name='block').compose(gate).to_gate(label={operands.generate_identifier(builder)})"
        ),
    }
    if form in wrappers:
        operations.append(builder.assign("wrapper", f"{wrappers[form]} if gate.num_qubits <= 3 else gate"))
    version = [_sample_version_offset(builder)] if check is serialization_checks.check_qpy_gates else []
    return CheckCall(
        check, [values.format_list(operations), operands.get_tolerance(*builder.statements), *version]
    )


def _generate_named_circuit(builder: ScriptBuilder, features: tuple[str, ...], *, has_symbols: bool) -> str:
    """Return a circuit whose register, parameter and gate names are unusual."""
    width = builder.sample_from((2, 3, 1))
    circuit = generate_circuit(builder, width, CircuitProfile(features=features, max_length=5))
    if builder.sample_boolean():
        builder.statements.append(
            f"{circuit}.add_register(QuantumRegister(1, {operands.generate_identifier(builder)}))"
        )
        builder.statements.append(f"{circuit}.ry(0.4, -1)")
    if builder.sample_boolean(0.3):
        builder.statements.append(
            f"{circuit}.add_register(ClassicalRegister(1, {operands.generate_identifier(builder)}))"
        )
        builder.statements.append(f"{circuit}.measure(0, -1)")
    if has_symbols and builder.sample_boolean():
        builder.statements.append(f"parameter = Parameter({operands.generate_identifier(builder)})")
        builder.statements.append(f"{circuit}.rx({builder.sample_from(_SYMBOLIC_ANGLES)}, 0)")
    if builder.sample_boolean(0.3):
        block = generate_small_circuit(builder, width)
        # Qiskit identifies an instruction by its name, so a custom gate must not take the name of another.
        builder.statements.append(
            f"{block}.name = {values.generate_name(builder)} + {builder.sample_from(('_', '.1', ' x'))!r}"
        )
        builder.statements.append(f"{circuit}.append({block}.to_gate(), range({width}))")
    return circuit


def _format_exporter(builder: ScriptBuilder) -> str:
    name, module = (
        builder.entry.short_name,
        "qiskit.qasm3" if "qasm3" in builder.entry.name else "qiskit.qasm2",
    )
    options = (
        builder.sample_distinct(_QASM3_OPTIONS, builder.sample_integer(0, 2))
        if "3" in module and "experimental" not in name
        else []
    )
    # Gates in `basis_gates` are left undefined, so only an include can define them.
    options = [option for option in options if not (option.startswith("basis") and "includes=()" in options)]
    if name == "Exporter":
        return f"{module}.Exporter({', '.join(options)}).dumps"
    if name in ("dump", "dump_experimental"):
        return (
            "lambda circuit: [stream := io.StringIO(), "
            f"{module}.{name}({', '.join(['circuit', 'stream', *options])})][0].getvalue()"
        )
    function = name if name.startswith("dumps") else "dumps"
    return f"lambda circuit: {module}.{function}({', '.join(['circuit', *options])})"


def _generate_text_check(builder: ScriptBuilder) -> CheckCall:
    name, is_qasm3 = builder.entry.short_name, "qasm3" in builder.entry.name
    features = ("barrier", "measure", "reset") + ("control flow", "delay") * is_qasm3
    circuit = _generate_named_circuit(builder, features, has_symbols=is_qasm3)
    parsers = {"from_qasm_str": "QuantumCircuit.from_qasm_str", "loads_experimental": builder.entry.name}
    parser = parsers.get(name, "qiskit.qasm3.loads" if is_qasm3 else _LEGACY_PARSER)
    is_supported = name != "loads_experimental" and not any(".switch(" in line for line in builder.statements)
    component = builder.entry.name if "experimental" in name else f"OpenQASM {3 if is_qasm3 else 2}"
    return CheckCall(
        serialization_checks.check_text_round_trip,
        [repr(component), _format_exporter(builder), parser, circuit, str(is_supported)],
    )


def _generate_qpy_check(builder: ScriptBuilder) -> CheckCall:
    circuit = _generate_named_circuit(
        builder, ("barrier", "delay", *DYNAMIC_FEATURES, "jump", "unitary", "annotated"), has_symbols=True
    )
    builder.statements.append(
        f"{circuit}.name, {circuit}.metadata = {operands.generate_identifier(builder)}, {{'key': [1, 'é']}}"
    )
    return CheckCall(
        serialization_checks.check_qpy_circuit, ["'QPY'", circuit, _sample_version_offset(builder)]
    )


def _generate_instruction_check(builder: ScriptBuilder) -> CheckCall:
    builder.statements += [
        "circuit = QuantumCircuit(6, 2)",
        "body = QuantumCircuit(circuit.qubits[:2], *circuit.cregs)",
        f"body.ry({values.generate_angle(builder)}, 1)",
    ]
    builder.assign("operation", builder.generate_call())
    builder.statements.append(
        "circuit.append(operation, range(operation.num_qubits), range(operation.num_clbits))"
    )
    return CheckCall(
        serialization_checks.check_qpy_circuit,
        [repr(f"QPY with {builder.entry.short_name}"), "circuit", _sample_version_offset(builder)],
    )


def _generate_annotation_check(builder: ScriptBuilder) -> CheckCall:
    def generate_tag() -> tuple[str, str]:
        return builder.sample_from(("a", "b", "a.b")), builder.sample_from(("text", "1", "two words", "é"))

    tags = [str(builder.sample_list(generate_tag, 0, 3)) for _ in range(2)]
    return CheckCall(serialization_checks.check_annotations, [*tags, str("qpy" in builder.entry.name)])


VALUE_RULES = (
    declare_rule("(true_|false_)?body", operands.choose_from("body")),
    declare_rule("condition", operands.choose_from(*_CONDITIONS)),
    declare_rule(
        "indexset", operands.choose_from("range(2)", "range(5, -3, -2)", "(3, 1)", "[-1, 2**40]", "range(0)")
    ),
    declare_rule("loop_parameter", operands.choose_from("None", "Parameter('i')")),
    declare_rule(
        "target",
        operands.choose_from("circuit.cregs[0]", f"{_EXPR}.bit_not(circuit.cregs[0])"),
        "SwitchCaseOp",
    ),
    declare_rule(
        "cases",
        operands.choose_from("[(0, body)]", "[((1, 2), body), (qiskit.circuit.CASE_DEFAULT, body.copy())]"),
    ),
    declare_rule("lvalue", operands.choose_from(f"{_EXPR}.lift(circuit.clbits[0])")),
    declare_rule("rvalue", operands.choose_from(*_CONDITIONS[2:])),
    declare_rule("duration", operands.choose_literal(100, 0), "BoxOp"),
    declare_rule("unit|annotations", operands.choose_from(None), "BoxOp"),
)
_QPY_PROMISE = (
    "`qiskit.qpy` is documented to preserve the complete structure of a circuit, "
    "in every version that it writes."
)
_QASM_PROMISE = (
    "`qasm{0}.dumps` writes an OpenQASM {0} program for the circuit, which `qasm{0}.loads` reads back."
)
PROPERTIES = (
    Property(
        "QPY round trip",
        _QPY_PROMISE,
        ("gate",),
        partial(_generate_gate_check, serialization_checks.check_qpy_gates),
        has_matrix,
    ),
    Property(
        "OpenQASM 2 round trip",
        _QASM_PROMISE.format(2),
        ("gate",),
        partial(_generate_gate_check, serialization_checks.check_qasm2_gates),
        has_matrix,
        0.7,
    ),
    Property(
        "OpenQASM 3 round trip",
        _QASM_PROMISE.format(3),
        ("gate",),
        partial(_generate_gate_check, serialization_checks.check_qasm3_gates),
        has_matrix,
    ),
    Property(
        "QPY circuit",
        _QPY_PROMISE,
        ("serializer",),
        _generate_qpy_check,
        lambda entry: "qpy" in entry.name,
        2,
    ),
    Property(
        "QPY instruction",
        _QPY_PROMISE,
        ("instruction",),
        _generate_instruction_check,
        match_names("(?!Isometry).*"),
        0.5,
    ),
    Property(
        "OpenQASM circuit",
        "An OpenQASM exporter writes a valid program for the circuit, and escapes names as needed.",
        ("serializer", "method"),
        _generate_text_check,
        lambda entry: "qasm" in entry.name,
        weight=2,
    ),
    Property(
        "annotations",
        "`qiskit.circuit.annotation` documents that its serializers carry a box's annotations "
        "through QPY and OpenQASM 3.",
        ("serializer",),
        _generate_annotation_check,
        lambda entry: entry.name in ("qiskit.qpy.dump", "qiskit.qasm3.dumps"),
        weight=0.3,
    ),
)
