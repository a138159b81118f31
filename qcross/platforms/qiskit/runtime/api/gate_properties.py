"""Properties of every gate class."""

import re

from qcross.platforms.qiskit.runtime.api import gate_checks, operands
from qcross.platforms.qiskit.runtime.api.inventory import match_names
from qcross.platforms.qiskit.runtime.api.operands import STANDARD_GATES, get_tolerance
from qcross.runtime.api import values
from qcross.runtime.api.builder import DiscardError, ScriptBuilder, format_call
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, Property

_TRANSFORMS = (
    "gate",
    "gate.inverse()",
    "gate.control(1, annotated=False)",
    "gate.control(2, ctrl_state=1, annotated=False)",
    "gate.control(1, ctrl_state=0, annotated=True)",
    "gate.inverse(annotated=True)",
    "gate.power(2, annotated=True)",
    "gate.repeat(2)",
    "gate.copy()",
    "QuantumCircuit(gate.num_qubits).compose(gate).decompose().to_gate()",
    "QuantumCircuit(gate.num_qubits).compose(gate).to_gate().inverse()",
)
_STANDARD_CLASSES = {gate.base_class for gate in STANDARD_GATES.values()}


def has_matrix(entry: Entry) -> bool:
    """The base class is opaque, and WeightedSumGate is defined only by its synthesis plugin."""
    return entry.kind == "gate" and entry.short_name not in ("Gate", "WeightedSumGate")


def generate_sibling_calls(builder: ScriptBuilder) -> tuple[str, str]:
    """Return two calls of the entry that differ in at most one argument."""
    entry = builder.entry
    arguments, other_arguments = builder.generate_arguments(entry), builder.generate_arguments(entry)
    names = [name for name in arguments | other_arguments if arguments.get(name) != other_arguments.get(name)]
    # The arguments of these classes are valid only together.
    if names and not match_names("StatePreparation|Initialize|.*Oracle.*|ControlledGate")(entry):
        name = builder.sample_from(names)
        other_arguments = {
            key: source
            for key, source in (arguments | {name: other_arguments.get(name, "")}).items()
            if source
        }
    return format_call(entry.name, entry, arguments), format_call(entry.name, entry, other_arguments)


def generate_gate(builder: ScriptBuilder) -> str:
    return builder.assign("gate", builder.generate_call())


def _generate_decomposition_check(builder: ScriptBuilder) -> CheckCall:
    return CheckCall(
        gate_checks.check_decompositions, [generate_gate(builder), get_tolerance(*builder.statements)]
    )


def _generate_equivalence_check(builder: ScriptBuilder) -> CheckCall:
    builder.covered_entry_names.append("qiskit.circuit.EquivalenceLibrary")
    return CheckCall(gate_checks.check_equivalences, [generate_gate(builder)])


def _generate_inverse_check(builder: ScriptBuilder) -> CheckCall:
    arguments = [generate_gate(builder), str(builder.sample_boolean(0.3)), get_tolerance(*builder.statements)]
    return CheckCall(gate_checks.check_inverse, arguments)


def _generate_power_check(builder: ScriptBuilder) -> CheckCall:
    gate = generate_gate(builder)
    tolerance = get_tolerance(*builder.statements)
    if builder.entry.short_name != "AnnotatedOperation" and builder.sample_boolean(0.15):
        return CheckCall(gate_checks.check_repeat, [gate, builder.sample_from("213"), tolerance])
    return CheckCall(
        gate_checks.check_power,
        [gate, values.generate_exponent(builder), str(builder.sample_boolean(0.3)), tolerance],
    )


def generate_control_options(builder: ScriptBuilder, max_count: int = 4) -> list[str]:
    count = min(builder.sample_from((1, 2, 3, 4), (5, 3, 1, 1)), max_count)
    options = [str(count), f"annotated={builder.sample_from((False, True, None), (3, 2, 1))}"]
    if builder.sample_boolean():
        options.append(f"ctrl_state={operands.generate_control_state(builder, count)}")
    return options + ["label='name'"] * builder.sample_boolean(0.2)


def _generate_control_check(builder: ScriptBuilder) -> CheckCall:
    arguments = [
        generate_gate(builder),
        get_tolerance(*builder.statements),
        *generate_control_options(builder),
    ]
    return CheckCall(gate_checks.check_control, arguments)


def _generate_copy_check(builder: ScriptBuilder) -> CheckCall:
    return CheckCall(gate_checks.check_copies, [generate_gate(builder), str(has_matrix(builder.entry))])


def _generate_equality_check(builder: ScriptBuilder) -> CheckCall:
    return CheckCall(
        gate_checks.check_equality, [builder.assign("gate", call) for call in generate_sibling_calls(builder)]
    )


def _generate_binding_check(builder: ScriptBuilder) -> CheckCall:
    angles: list[str] = []
    with builder.use_shared(angles=angles):
        build = builder.assign("build", f"lambda angles: {builder.generate_call()}")
    if not angles:
        raise DiscardError("no argument is an angle")
    builder.statements.append(f"{build}(ParameterVector('angles', {len(angles)}))")
    transform = f"lambda gate: {builder.sample_from(_TRANSFORMS)}"
    return CheckCall(
        gate_checks.check_binding,
        [build, values.format_list(angles), transform, get_tolerance(*builder.statements)],
    )


def _generate_commutation_check(builder: ScriptBuilder) -> CheckCall:
    builder.covered_entry_names.append("qiskit.circuit.CommutationChecker")
    gate, width = generate_gate(builder), builder.sample_integer(1, 3)
    with builder.use_shared(width=width):
        names = ("PauliGate", "PauliEvolutionGate", "PauliProductRotationGate", "UnitaryGate", "DiagonalGate")
        if builder.sample_boolean():
            other = builder.generate_call(builder.surface.find_entry(builder.sample_from(names)))
        else:
            other = operands.generate_ordinary_gate(builder, width)
    qubits = [str(builder.sample_distinct(range(4), count)) for count in (4, width)]
    arguments = [gate, qubits[0], builder.assign("other", other), qubits[1], str(builder.sample_boolean())]
    return CheckCall(gate_checks.check_commutation, arguments)


def _generate_state_check(builder: ScriptBuilder) -> CheckCall:
    arguments = [
        generate_gate(builder),
        operands.generate_permutation(builder, 4),
        get_tolerance(*builder.statements),
    ]
    return CheckCall(gate_checks.check_state_views, arguments)


def _takes_symbols(entry: Entry) -> bool:
    annotations = "".join(parameter.annotation for parameter in entry.parameters)
    return has_matrix(entry) and bool(re.search("Parameter(ValueType|Expression)", annotations))


_GATE = ("gate",)
PROPERTIES = (
    Property(
        "decomposition",
        "`Instruction.definition` is the gate in terms of other gates, and `transpile` preserves a circuit's unitary.",
        _GATE,
        _generate_decomposition_check,
        has_matrix,
    ),
    Property(
        "equivalence library",
        "`EquivalenceLibrary.get_entry` returns circuits that implement the gate.",
        _GATE,
        _generate_equivalence_check,
        lambda entry: entry.value in _STANDARD_CLASSES,
        weight=0.2,
    ),
    Property(
        "inverse",
        "`Instruction.inverse` returns the inverse operation.",
        _GATE,
        _generate_inverse_check,
        has_matrix,
    ),
    Property(
        "power",
        "`Gate.power` returns an operation that implements gate^exponent, and `repeat` repeats the gate.",
        _GATE,
        _generate_power_check,
        has_matrix,
    ),
    Property(
        "control",
        "`Gate.control` returns the controlled version of the gate, and raises only for an invalid `ctrl_state`.",
        _GATE,
        _generate_control_check,
        has_matrix,
        weight=1.5,
    ),
    Property(
        "copy",
        "`Instruction.copy` and `to_mutable` return a copy, and so do Python's `copy` and `pickle`.",
        _GATE,
        _generate_copy_check,
        weight=0.4,
    ),
    Property(
        "equality",
        "`==` on instructions and circuits compares their parameters and definitions, so equal ones act alike.",
        _GATE,
        _generate_equality_check,
        lambda entry: has_matrix(entry) and any(item.name != "label" for item in entry.parameters),
        weight=0.4,
    ),
    Property(
        "parameter binding",
        "`QuantumCircuit.assign_parameters` replaces each parameter with its value.",
        _GATE,
        _generate_binding_check,
        _takes_symbols,
    ),
    Property(
        "commutation",
        "`CommutationChecker.commute` returns True only if the two operations commute.",
        _GATE,
        _generate_commutation_check,
        has_matrix,
        weight=0.5,
    ),
    Property(
        "state evolution",
        "`Statevector.evolve`, `DensityMatrix.evolve` and `Clifford` apply the operator that `Operator` returns.",
        _GATE,
        _generate_state_check,
        has_matrix,
        weight=0.4,
    ),
)
