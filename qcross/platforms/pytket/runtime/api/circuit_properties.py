"""The properties of Circuit's methods that append quantum operations, edit a circuit or query it."""

import re

from qcross.platforms.pytket.runtime.api import circuits
from qcross.platforms.pytket.runtime.api.boxes import BOX_GENERATORS
from qcross.platforms.pytket.runtime.api.circuit_references import REFERENCES
from qcross.platforms.pytket.runtime.api.circuits import ALL_GATES, GATES, get_qubit_count
from qcross.platforms.pytket.runtime.api.signatures import list_overloads
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.references import (
    Reference,
    Variables,
    declare_reference_property,
    generate_reference_check,
)
from qcross.runtime.api.surface import CheckCall, Property
from qcross.runtime.api.values import format_list, generate_real


def _get_appended_box(entry: Entry) -> str:
    """Return the class of the box that a method takes with a list of qubits or with single qubits, if any."""
    parameters = list_overloads(entry)[0].parameters
    class_name = parameters[0].annotation.rpartition(".")[2] if parameters else ""
    is_appender = entry.short_name.startswith("add_") and "reg" not in entry.short_name
    return class_name if is_appender and class_name in BOX_GENERATORS else ""


def _is_appender(entry: Entry) -> bool:
    return ".Circuit." in entry.name and (entry.short_name in GATES or bool(_get_appended_box(entry)))


def generate_appender_check(builder: ScriptBuilder) -> CheckCall:
    name = builder.entry.short_name
    if name in GATES:
        arguments = [circuits.generate_half_turns(builder) for _ in range(GATES[name].parameter_count)]
        builder.assign("operation", f"Op.create(OpType.{name}, {format_list(arguments)})")
    else:
        box = BOX_GENERATORS[_get_appended_box(builder.entry)](builder, builder.sample_integer(1, 2))
        arguments = [builder.assign("operation", box.source)]
    indices = builder.sample_distinct(range(5), 5)
    qubits = format_list(f"Qubit({index})" for index in indices) if builder.sample_boolean() else str(indices)
    builder.assign("qubits", f"{qubits}[: operation.n_qubits]")
    takes_list = "Sequence" in list_overloads(builder.entry)[0].parameters[-1].annotation
    options = ("", ", opgroup='group'", ", condition_bits=[1, 0], condition_value=1", ", condition=Bit(1)")
    option = builder.sample_from(options)
    actual = f"Circuit(5, 2).{name}({', '.join([*arguments, 'qubits' if takes_list else '*qubits'])}{option})"
    reference = Reference(f"Circuit.{name}", actual, f"Circuit(5, 2).add_gate(operation, qubits{option})")
    return generate_reference_check(builder, reference, {})


def _generate_symbolic_circuit(builder: ScriptBuilder) -> str:
    with builder.use_shared(is_symbolic=True):
        return f"lambda a, b: {circuits.generate_chain(builder, 3, ALL_GATES)}.add_phase(a)"


def _generate_dynamic_circuit(builder: ScriptBuilder) -> str:
    return re.sub(r"\bcircuit\.", "dynamic.", circuits.generate_dynamic_circuit(builder, ALL_GATES))


def _generate_edits(builder: ScriptBuilder) -> str:
    """Return a function that modifies its argument in place."""
    edits = (
        "target.H(target.qubits[0])",
        "target.add_phase(0.5)",
        "target.add_blank_wires(1)",
        "target.replace_SWAPs()",
        "target.replace_implicit_wire_swaps()",
        "target.append(target.copy())",
        "target.qubit_create_all()",
        "target.X(target.qubits[0]).remove_blank_wires()",
        "target.flatten_registers()",
        "target.rename_units({target.qubits[0]: Qubit('r', target.n_gates)})",
        "SynthesiseTket().apply(target)",
    )
    return f"lambda target: {format_list(builder.sample_distinct(edits, builder.sample_integer(1, 4)))}"


VARIABLES: Variables = {
    "width": lambda builder: str(get_qubit_count(builder)),
    "circuit": lambda builder: (
        circuits.generate_circuit(builder, ALL_GATES) + circuits.generate_wire_swaps(builder)
    ),
    "ordinary": lambda builder: (
        circuits.generate_circuit(builder, variable="ordinary")
        + circuits.generate_wire_swaps(builder, "ordinary")
    ),
    "other": lambda builder: (
        circuits.generate_circuit(builder, variable="other") + circuits.generate_wire_swaps(builder, "other")
    ),
    "dynamic": _generate_dynamic_circuit,
    "make_circuit": _generate_symbolic_circuit,
    "edit_circuit": _generate_edits,
    "angle": generate_real,
    "order": lambda builder: str(
        builder.sample_distinct(range(get_qubit_count(builder)), get_qubit_count(builder))
    ),
    "renaming": lambda builder: (
        f"{{Qubit(index): {circuits.generate_qubit_name(builder)} for index in range(width)}}"
    ),
    "reorder_matrix": "lambda matrix, axes: matrix.reshape([2] * 2 * width)"
    ".transpose([*axes, *(width + axis for axis in axes)]).reshape(matrix.shape)",
    "gates": "[command for command in dynamic.get_commands() if command.op.type not in "
    "(OpType.Measure, OpType.Reset, OpType.Barrier)]",
    "compute_depth": "lambda is_counted: max(functools.reduce(lambda depths, command: depths | dict.fromkeys("
    "command.qubits, max((depths[qubit] for qubit in command.qubits), default=0) + is_counted(command)), "
    "ordinary.get_commands(), dict.fromkeys(ordinary.qubits, 0)).values())",
    "register_name": lambda builder: repr(builder.sample_from(("r", "a_b", "q2", "pi", "measure", "r" * 70))),
    "explicit": "circuit.copy()\nexplicit.replace_implicit_wire_swaps()",
    "wiring": "circuit.get_unitary() @ functools.reduce(lambda total, command: total.add_gate(command.op, "
    "command.args), "
    "circuit.get_commands(), Circuit(width)).get_unitary().conj().T",
    "tk2_angles": lambda builder: format_list(
        builder.sample_from(("0.5", "-0.5", "1.5", "2.5", "3.5", "1.0")) for _ in range(3)
    ),
    "small": lambda builder: (
        circuits.generate_chain(builder, 2, ("H", "CX", "Rz", "S", "SWAP"))
        + builder.sample_from(("", ".add_phase(0.25)", "\nsmall.replace_SWAPs()"))
    ),
    "initial_state": lambda builder: builder.sample_from(
        ("None", "sympy.ImmutableMatrix([0, 1, 0, 0])", "np.array([[0], [1], [0], [0]])")
    ),
}


PROPERTIES = (
    Property(
        "appended operation",
        "Each of these methods appends the operation that it names, as Circuit.add_gate does.",
        ("method",),
        generate_appender_check,
        _is_appender,
        weight=0.1,
    ),
    declare_reference_property(
        "circuit method",
        "The docstring of the method defines its result.",
        ("method", "function", "operation"),
        VARIABLES,
        REFERENCES,
    ),
)
