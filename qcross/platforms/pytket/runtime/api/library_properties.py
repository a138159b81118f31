"""The properties of pytket.circuit_library, of the ZX rewrites and of the OpenQASM functions."""

import re

from qcross.platforms.pytket.runtime.api import circuit_properties, circuits, export_checks, state_checks
from qcross.platforms.pytket.runtime.api.circuits import GATES
from qcross.platforms.pytket.runtime.api.signatures import list_overloads
from qcross.runtime.api.builder import DiscardError, ScriptBuilder
from qcross.runtime.api.references import Reference, declare_reference_property, generate_reference_check
from qcross.runtime.api.surface import CheckCall, Property
from qcross.runtime.api.values import format_list, generate_name

_DOCUMENTED_CIRCUITS = {
    "CX_VS_CX_reduced": "Circuit(2).CX(0, 1).V(0).S(1).CX(0, 1)",
    "CX_V_CX_reduced": "Circuit(2).CX(0, 1).V(0).CX(0, 1)",
    "CX_S_CX_reduced": "Circuit(2).CX(0, 1).S(1).CX(0, 1)",
    "CX_V_S_XC_reduced": "Circuit(2).CX(0, 1).V(0).S(0).CX(1, 0)",
    "CX_S_V_XC_reduced": "Circuit(2).CX(0, 1).S(1).V(1).CX(1, 0)",
    "CX_XC_reduced": "Circuit(2).CX(0, 1).CX(1, 0)",
    "X1_CX": "Circuit(2).X(1).CX(0, 1)",
    "Z0_CX": "Circuit(2).Z(0).CX(0, 1)",
    "H_CZ_H": "Circuit(2).H(1).CZ(0, 1).H(1)",
    "CCX_modulo_phase_shift": "Circuit(3).X(1).add_gate(OpType.CnZ, [0, 1, 2]).X(1).CCX(0, 1, 2)",
    "C3X_normal_decomp": "Circuit(4).add_gate(OpType.CnX, [0, 1, 2, 3])",
    "C4X_normal_decomp": "Circuit(5).add_gate(OpType.CnX, [0, 1, 2, 3, 4])",
    "ladder_down": "Circuit(3).CX(0, 1).CX(2, 0).CCX(0, 1, 2)",
    "ladder_down_2": "Circuit(3).CX(0, 1).X(0).X(2).CCX(0, 1, 2)",
    "ladder_up": "Circuit(3).CCX(0, 1, 2).CX(2, 0).CX(2, 1)",
}
"""The circuits that docstrings describe. Any other function is named for the gate that it implements."""
_RESERVED_NAMES = (
    *(
        "h",
        "cx",
        "rzz",
        "U",
        "CX",
        "u3",
        "gate",
        "if",
        "qreg",
        "creg",
        "barrier",
        "reset",
        "opaque",
        "include",
        "sin",
    ),
    *(
        "pi",
        "e",
        "E",
        "I",
        "S",
        "oo",
        "zoo",
        "nan",
        "gamma",
        "lambda",
        "tk2",
        "iswap",
        "param0",
        "c",
        "q",
        "x_1",
        "ZZ",
    ),
    *("gate_1", "ifx", "measure_x", "reset2", "Rz", "sleep"),
)
"""Names that OpenQASM, its standard headers, SymEngine or pytket's writer use, and names that start with one."""


def _generate_chain_reference(builder: ScriptBuilder) -> Reference:
    control_count, is_zeroed = builder.sample_integer(1, 5), not builder.sample_boolean()
    ancilla_count = (control_count - 1) // 2
    # The columns in which the ancillas, which are the least significant qubits, are zero.
    columns = f"[:, ::{2**ancilla_count}]" * is_zeroed
    actual = f"{builder.entry.name}({control_count}, {is_zeroed}).get_unitary(){columns}"
    gate = (
        f"Circuit({control_count + 1 + ancilla_count}).add_gate(OpType.CnX, {list(range(control_count + 1))})"
    )
    return Reference(builder.entry.short_name, actual, f"{gate}.get_unitary(){columns}")


def _generate_gate_reference(builder: ScriptBuilder) -> Reference:
    entry = builder.entry
    name = re.split("_using_|_to_|_normal_", entry.short_name.removeprefix("approx_"))[0]
    if name not in GATES:
        raise DiscardError("the name of the function does not name a gate")
    width = GATES[name].qubit_count or builder.sample_integer(1, 3)
    width_argument = f"{width}, " * (GATES[name].qubit_count is None)
    angle_count = len(list_overloads(entry)[0].parameters) - bool(width_argument)
    angles = [circuits.generate_number(builder) for _ in range(angle_count)]
    if entry.short_name.startswith(
        "approx_"
    ):  # They are exact in the Weyl chamber if the other angles are zero.
        angles = sorted((builder.sample_from(("0.3", "0.5", "0.0", "0.11")) for _ in angles), reverse=True)
    builder.assign("angles", format_list(angles))
    all_angles = [*(angles or ["0.5"]), "0", "0"][: GATES[name].parameter_count]
    expected = f"Circuit({width}).add_gate(OpType.{name}, {format_list(all_angles)}, {list(range(width))})"
    actual = f"{entry.name}({width_argument}*angles).get_unitary()"
    if angles and builder.sample_boolean(0.3):
        index = builder.sample_integer(0, angle_count - 1)
        actual = (
            f"symbol = sympy.Symbol('a')\narguments = [*angles[:{index}], symbol, *angles[{index + 1}:]]\n"
            f"circuit = {entry.name}({width_argument}*arguments)\n"
            f"circuit.symbol_substitution({{symbol: angles[{index}]}})\ncircuit.get_unitary()"
        )
    return Reference(
        entry.short_name, actual, f"{expected}.get_unitary()", tolerance=1e-4 if name == "TK2" else 1e-7
    )


def generate_library_check(builder: ScriptBuilder) -> CheckCall:
    name = builder.entry.short_name
    if name in _DOCUMENTED_CIRCUITS:
        reference = Reference(
            name, f"{builder.entry.name}().get_unitary()", f"{_DOCUMENTED_CIRCUITS[name]}.get_unitary()"
        )
    elif name == "CnX_vchain_decomp":
        reference = _generate_chain_reference(builder)
    else:
        reference = _generate_gate_reference(builder)
    return generate_reference_check(builder, reference, {})


def generate_rewrite_check(builder: ScriptBuilder) -> CheckCall:
    """Insert the entry where its input has the form that it requires, in the rewrites that precede an extraction."""
    entry, names = builder.entry, ("H", "CX", "Rz", "Rx", "CZ", "X", "Z")
    builder.assign("circuit", circuits.generate_circuit(builder, names, max_length=20))
    stages = ["Rewrite.to_graphlike_form()", "Rewrite.reduce_graphlike_form()", "Rewrite.to_MBQC_diag()"]
    pipelines = {"ZXDiagram.to_circuit": format_list(stages)}
    if entry.kind == "rewrite":
        arguments = {
            "sequence": "[Rewrite.red_to_green(), Rewrite.spider_fusion()]",
            "repeat": "Rewrite.spider_fusion()",
        }
        call = f"Rewrite.{entry.short_name}({arguments.get(entry.short_name, '')})"
        if re.search("mbqc|MBQC|PX|internalise", entry.short_name):
            stages[2:] = ["Rewrite.rebase_to_mbqc()", call, stages[2]]
        elif re.search("(?i)interior|gadget|pauli|reduce", entry.short_name):
            stages[1:2] = [call, *stages[1:2] * builder.sample_boolean()]
        else:
            stages[:0] = [call, "Rewrite.rebase_to_zx()"]
        pipelines[f"Rewrite.{entry.short_name}"] = format_list(stages)
    source = "{" + ", ".join(f"{name!r}: {rewrites}" for name, rewrites in pipelines.items()) + "}"
    return CheckCall(state_checks.check_zx_rewrites, [builder.assign("rewrites", source), "circuit"])


def _generate_any_name(builder: ScriptBuilder) -> str:
    return (
        repr(builder.sample_from(_RESERVED_NAMES)) if builder.sample_boolean(0.7) else generate_name(builder)
    )


def generate_name_check(builder: ScriptBuilder) -> CheckCall:
    is_qasm = builder.entry.kind == "exporter"
    role = builder.sample_from(
        (
            "symbol",
            "register",
            "gate",
            "gate parameter",
            "box",
            "bit register",
            "pair of boxes",
            "pair of gates",
        )
    )
    name = builder.assign("name", _generate_any_name(builder))
    body = "Circuit(1).Rx({}, 0).T(0)"
    statements = {
        "symbol": f"circuit = {body.format('sympy.Symbol(name) + 0.5')}",
        "register": "circuit = Circuit()\ncircuit.Rx(0.3, circuit.add_q_register(name, 2)[1])",
        "gate": f"circuit = Circuit(1).add_custom_gate(CustomGateDef.define(name, {body.format(0.3)}, []), [], [0])",
        "gate parameter": f"definition = CustomGateDef.define('custom', {body.format('sympy.Symbol(name)')}, "
        "[sympy.Symbol(name)])\ncircuit = Circuit(1).add_custom_gate(definition, [0.3], [0])",
        "box": f"body = {body.format(0.3)}\nbody.name = {name}\ncircuit = Circuit(1).add_circbox(CircBox(body), [0])",
    }
    statements |= {
        "bit register": f"circuit = {body.format(0.3)}\ncircuit.add_c_register(name, 2)",
        **{
            f"pair of {plural}": f"circuit = Circuit(1)\n"
            "for body in (Circuit(1, name=name).H(0), Circuit(1, name=name).T(0)):\n"
            f"    circuit.add_gate({operation}, [0])"
            for plural, operation in (
                ("boxes", "CircBox(body)"),
                ("gates", "CustomGate(CustomGateDef.define(name, body, []), [])"),
            )
        },
    }
    builder.statements.append(statements[role])
    if is_qasm and role == "symbol":
        builder.mark_unconfirmed(
            "OpenQASM 2 has no free symbols, and pytket documents no rule for their names."
        )
    header = builder.sample_from(("qelib1", "hqslib1")) if is_qasm else None
    role = "symbol" if role == "gate parameter" and not is_qasm else role  # Both are written as expressions.
    component = f"{'OpenQASM' if is_qasm else 'JSON'} with the name of a {role}"
    return CheckCall(export_checks.check_name, [repr(component), "circuit", repr(header)])


def generate_export_check(builder: ScriptBuilder) -> CheckCall:
    builder.assign("circuit", circuits.generate_dynamic_circuit(builder))
    header = builder.sample_from(("hqslib1", "qelib1", "hqslib1_dev"))
    return CheckCall(export_checks.check_qasm_distribution, ["circuit", repr(header)])


_STREAM_REFERENCE = Reference(
    "circuit_to_qasm_io circuit_from_qasm_io",
    "stream = io.StringIO()\npytket.qasm.circuit_to_qasm_io(ordinary, stream)\nstream.seek(0)\n"
    "pytket.qasm.circuit_from_qasm_io(stream)",
    "pytket.qasm.circuit_from_qasm_str(pytket.qasm.circuit_to_qasm_str(ordinary))",
)
_QASM_PROMISE = "circuit_to_qasm_str converts a circuit to OpenQASM, which circuit_from_qasm_str reads."
PROPERTIES = (
    Property(
        "library circuit",
        "The docstring names the gate or circuit to which the result is equivalent.",
        ("library circuit",),
        generate_library_check,
        weight=0.4,
    ),
    Property(
        "ZX rewrite",
        "Rewrites preserve a diagram's linear map, and ZXDiagram.to_circuit extracts it as a circuit.",
        ("rewrite", "function", "method"),
        generate_rewrite_check,
        lambda entry: ".zx." in entry.name and "Diagram" not in entry.name,
        weight=0.7,
    ),
    Property(
        "name round trip",
        "Circuit.from_json and circuit_from_qasm_str read what Circuit.to_json and circuit_to_qasm_str write.",
        ("exporter", "method"),
        generate_name_check,
        lambda entry: entry.short_name in ("circuit_to_qasm_str", "to_json"),
        weight=2,
    ),
    Property(
        "exported distribution",
        _QASM_PROMISE,
        ("exporter",),
        generate_export_check,
        lambda entry: entry.name.endswith("_str"),
    ),
    declare_reference_property(
        "stream export", _QASM_PROMISE, ("exporter",), circuit_properties.VARIABLES, [_STREAM_REFERENCE]
    ),
)
