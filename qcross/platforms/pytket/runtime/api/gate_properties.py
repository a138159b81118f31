"""The properties of gates and boxes."""

import re
from functools import partial

from qcross.platforms.pytket.runtime.api import circuits, gate_checks
from qcross.platforms.pytket.runtime.api.boxes import Operation, generate_gate, generate_operation
from qcross.runtime.api.builder import DiscardError, ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.references import Reference, format_function, generate_reference_check
from qcross.runtime.api.surface import CheckCall, Property
from qcross.runtime.api.values import format_list, generate_real

_KINDS = ("gate", "box")
_NUMERIC_BOX_PATTERN = re.compile(r"(Unitary.*|Exp|Toffoli|StatePreparation|Diagonal)Box")
_ANGLE_PATTERN = re.compile(r"(?<![\w.])\d\.\d+")


def _assign_operations(builder: ScriptBuilder) -> tuple[Operation, str]:
    """Return the entry's operation, and a list of its operands and itself."""
    operation = generate_operation(builder, builder.entry)
    return operation, format_list([*operation.operands, builder.assign("operation", operation.source)])


def _format_phase_option(operation: Operation) -> list[str]:
    return ["up_to_phase=True"] * operation.up_to_phase


def generate_decomposition_check(builder: ScriptBuilder) -> CheckCall:
    if builder.entry.kind == "gate":
        gate = generate_gate(builder, builder.entry.short_name, builder.sample_integer(1, 10))
        return CheckCall(gate_checks.check_gate_decomposition, [builder.assign("gate", gate.source)])
    operation, operations = _assign_operations(builder)
    arguments = [operations, builder.assign("expected", operation.matrix), *_format_phase_option(operation)]
    return CheckCall(gate_checks.check_box_decomposition, arguments)


def generate_reversal_check(method: str, builder: ScriptBuilder) -> CheckCall:
    operation, operations = _assign_operations(builder)
    return CheckCall(gate_checks.check_reversal, [operations, repr(method), *_format_phase_option(operation)])


def generate_control_check(builder: ScriptBuilder) -> CheckCall:
    operation, operations = _assign_operations(builder)
    if operation.up_to_phase:
        raise DiscardError("the global phase is unspecified, and a control would expose it")
    control_count = builder.sample_from((1, 2, 3, 5), (5, 3, 1, 0.3))
    state = 2**control_count - 1 - builder.sample_integer(0, 2**control_count - 1)
    # The limit keeps the matrix small. An unknown box's width is known only to the script.
    builder.statements.append(f"assert operation.n_qubits + {control_count} <= 6")
    return CheckCall(gate_checks.check_control, [operations, str(control_count), str(state)])


def generate_serialization_check(builder: ScriptBuilder) -> CheckCall:
    operations = _assign_operations(builder)[1]
    if any("PhasePolyBox" in statement for statement in builder.statements):
        builder.mark_unconfirmed(
            "PhasePolyBox compares angles exactly, and the precision of JSON is not documented."
        )
    return CheckCall(gate_checks.check_serialization, [operations])


def generate_equality_check(builder: ScriptBuilder) -> CheckCall:
    """Compare an operation with one that differs in a single angle or option, or with an independent one."""
    operation = generate_operation(builder, builder.entry)
    source = "\n".join([*builder.statements, f"second = {operation.source}"])
    builder.assign("first", operation.source)
    tokens = list(re.finditer(rf"{_ANGLE_PATTERN.pattern}|True|False|Pauli\.[XZ]|OpType\.R[xz]", source))
    if tokens and not builder.sample_boolean(0.3):
        token = builder.sample_from(tokens)
        replacements = {"True": "False", "False": "True", "Pauli": "Pauli.Y", "OpType": "OpType.Ry"}
        shifted_angle = f"({token[0]} + {builder.sample_from(('2', '1', '4', '0.001'))})"
        replacement = replacements.get(token[0].partition(".")[0], shifted_angle)
        builder.statements.append(source[: token.start()] + replacement + source[token.end() :])
    else:
        with builder.enter_scope("second"):
            builder.assign("second", generate_operation(builder, builder.entry).source)
    return CheckCall(gate_checks.check_equality, ["first", "second", *_format_phase_option(operation)])


def generate_substitution_check(builder: ScriptBuilder) -> CheckCall:
    with builder.use_shared(is_symbolic=True):
        operation, operations = _assign_operations(builder)
    builder.statements[:] = [
        format_function("make_operations(a, b)", "\n".join([*builder.statements, operations]))
    ]
    values = builder.assign("values", f"({generate_real(builder)}, {generate_real(builder)})")
    builder.statements.append(f"make_operations(*{values}), make_operations(*sympy.symbols('a b'))")
    return CheckCall(
        gate_checks.check_substitution, ["make_operations", values, *_format_phase_option(operation)]
    )


def generate_clifford_check(builder: ScriptBuilder) -> CheckCall:
    _assign_operations(builder)
    # Generic angles are never Clifford angles.
    builder.statements[:] = [
        _ANGLE_PATTERN.sub(lambda match: str(round(float(match[0]) * 4) / 4), statement)
        for statement in builder.statements
    ]
    return CheckCall(gate_checks.check_clifford_test, ["operation"])


def generate_qasm_check(builder: ScriptBuilder) -> CheckCall:
    operations, header = (
        _assign_operations(builder)[1],
        builder.sample_from(("qelib1", "hqslib1", "hqslib1_dev")),
    )
    # The writer is documented to ignore implicit permutations.
    builder.statements[:] = [line for line in builder.statements if not line.endswith(".replace_SWAPs()")]
    return CheckCall(gate_checks.check_qasm_round_trip, [operations, repr(header)])


def generate_symbolic_matrix_check(builder: ScriptBuilder) -> CheckCall:
    name = builder.entry.short_name
    qubit_count = circuits.GATES[name].qubit_count or 2
    gate = circuits.generate_placed_gate(builder, [name], qubit_count)
    builder.assign("circuit", f"Circuit({qubit_count}).add_gate({gate})")
    # The setup may refuse a gate that has no symbolic matrix.
    builder.assign("matrix", "pytket.utils.circuit_to_symbolic_unitary(circuit)")
    reference = Reference(
        f"SymGateRegister[{name}]", "np.array(matrix, dtype=complex)", "circuit.get_unitary()"
    )
    return generate_reference_check(builder, reference, {})


def _takes_symbols(entry: Entry) -> bool:
    if entry.kind == "gate":
        return circuits.GATES[entry.short_name].parameter_count > 0
    return not _NUMERIC_BOX_PATTERN.fullmatch(entry.short_name)


PROPERTIES = (
    Property(
        "decomposition",
        "The docstring defines the matrix, get_circuit returns the circuit that a box describes, and DecomposeBoxes "
        "and AutoRebase replace an operation by an equivalent circuit.",
        _KINDS,
        generate_decomposition_check,
        weight=1.5,
    ),
    Property(
        "dagger",
        "The unitary of `op.dagger` should be the conjugate transpose of the unitary of `op`.",
        _KINDS,
        partial(generate_reversal_check, "dagger"),
        weight=0.5,
    ),
    Property(
        "transpose",
        "The unitary of `op.transpose` should be the transpose of the unitary of `op`.",
        _KINDS,
        partial(generate_reversal_check, "transpose"),
        weight=0.5,
    ),
    Property(
        "control",
        "QControlBox applies its operation if the controls are in the big-endian control_state.",
        _KINDS,
        generate_control_check,
    ),
    Property(
        "serialization",
        "Circuit.from_dict constructs the circuit that Circuit.to_dict represents, and pickle uses both.",
        _KINDS,
        generate_serialization_check,
        weight=0.5,
    ),
    Property(
        "equality",
        "Op.__eq__ decides whether circuits are equal and whether gates cancel, so equal operations have one matrix.",
        _KINDS,
        generate_equality_check,
        weight=0.3,
    ),
    Property(
        "symbol substitution",
        "Circuit.symbol_substitution iterates through each parameterised gate or box and performs the substitution.",
        _KINDS,
        generate_substitution_check,
        _takes_symbols,
    ),
    Property(
        "Clifford test",
        "Op.is_clifford: a return value of true guarantees that the operation is Clifford.",
        _KINDS,
        generate_clifford_check,
        lambda entry: entry.short_name != "Phase",
        weight=0.2,
    ),
    Property(
        "OpenQASM round trip",
        "circuit_to_qasm_str converts a circuit to OpenQASM, which circuit_from_qasm_str reads.",
        _KINDS,
        generate_qasm_check,
        weight=0.7,
    ),
    Property(
        "symbolic matrix",
        "circuit_to_symbolic_unitary generates the circuit's unitary in pytket's default basis order.",
        ("gate",),
        generate_symbolic_matrix_check,
        weight=0.2,
    ),
)
