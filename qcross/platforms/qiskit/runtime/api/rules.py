"""Helpers that declare value rules, and the rules for gates and for any entry."""

from collections.abc import Callable, Mapping

from qcross.platforms.qiskit.runtime.api import operands
from qcross.platforms.qiskit.runtime.api.operands import (
    Generator,
    choose_from,
    choose_literal,
    generate_reals,
    get_width,
)
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import ValueRule
from qcross.runtime.api.values import format_list


def use_width(generate_value: Callable[[ScriptBuilder, int], str | None]) -> Generator:
    return lambda builder: generate_value(builder, get_width(builder))


def declare_rule(
    name: str, generate_value: Generator, entry: str = ".*", *, is_always_passed: bool = False
) -> ValueRule:
    return ValueRule(generate_value, name=name, entry=entry, is_always_passed=is_always_passed)


def require_rule(name: str, generate_value: Generator, entry: str = ".*") -> ValueRule:
    """Declare a parameter whose default is unusable or not deterministic."""
    return declare_rule(name, generate_value, entry, is_always_passed=True)


def _get_control_count(builder: ScriptBuilder) -> int:
    is_synthesis = builder.entry.kind in ("synthesis", "plugin")
    counts = (3, 4, 5, 2, 1, 3, 4, 6, 7, 0, 8) if is_synthesis else (2, 1, 3, 4, 5)
    return builder.get_shared("control count", lambda: builder.sample_from(counts))


def _generate_control_state(count: int) -> Generator:
    return lambda builder: operands.generate_control_state(builder, count)


def _generate_unitary(builder: ScriptBuilder, width: int) -> str:
    return values.generate_unitary(builder, 2**width)


def _generate_phases(builder: ScriptBuilder, width: int) -> str:
    return f"np.exp(1j * np.array({format_list(values.generate_angle(builder) for _ in range(2**width))})).tolist()"


def _generate_multiplexer(builder: ScriptBuilder, width: int) -> str:
    """Repeated blocks reach the simplification that removes controls."""
    blocks = builder.sample_list(lambda: values.generate_unitary(builder, 2), 1, 4)
    return format_list(builder.sample_from(blocks) for _ in range(2 ** (width - 1)))


def _generate_state_argument(builder: ScriptBuilder) -> dict[str, str]:
    width, form = (
        get_width(builder),
        builder.sample_from(("array", "label", "integer", "Statevector", "list", "scaled")),
    )
    if form == "label":
        return {
            "params": repr("".join(builder.sample_from("01+-rl") for _ in range(width))),
            "num_qubits": "",
        }
    if form == "integer":
        return {
            "params": str(builder.sample_integer(0, 2**width - 1)),
            "num_qubits": str(width),
            "normalize": "",
        }
    state = operands.generate_state(builder, width)
    if form == "scaled":
        return {"params": f"3 * {state}", "num_qubits": "", "normalize": "True"}
    forms = {"array": state, "list": f"{state}.tolist()", "Statevector": f"Statevector({state})"}
    return {"params": forms[form], "num_qubits": ""}


def _generate_annotated_operation(builder: ScriptBuilder) -> dict[str, str]:
    modifiers = (
        "InverseModifier()",
        "ControlModifier(1)",
        "PowerModifier(2)",
        "ControlModifier(2, '01')",
        "PowerModifier(-1)",
        "PowerModifier(0)",
    )
    gate = operands.generate_ordinary_gate(builder, min(get_width(builder), 2))
    return {
        "base_op": gate,
        "modifiers": format_list(builder.sample_list(lambda: builder.sample_from(modifiers), 1, 2)),
    }


def _generate_controlled_gate(builder: ScriptBuilder) -> dict[str, str]:
    gate = operands.generate_standard_gate(builder, builder.sample_from(("h", "x", "sx", "z")))
    definition = f"QuantumCircuit(2).compose({gate}.control(1, annotated=False))"
    return {
        "name": "'custom'",
        "num_qubits": "2",
        "params": "[]",
        "num_ctrl_qubits": "1",
        "definition": definition,
        "base_gate": gate,
    }


ARGUMENT_GENERATORS: Mapping[str, Callable[[ScriptBuilder], Mapping[str, str]]] = {
    "StatePreparation|Initialize": _generate_state_argument,
    "AnnotatedOperation": _generate_annotated_operation,
    "ControlledGate": _generate_controlled_gate,
    "Gate|Instruction": lambda builder: {
        "name": "'custom'",
        "num_qubits": str(get_width(builder)),
        "params": generate_reals(builder, 1),
    },
    # Docstring examples are not used for other entries: some are too wide, and some are only approximate.
    ".*": lambda _: {},
}

_GATE_RULES = (
    declare_rule(
        "label",
        use_width(lambda builder, width: repr(values.generate_pauli_string(builder, width))),
        "PauliGate",
    ),
    declare_rule("label", operands.generate_identifier),
    declare_rule("name", choose_literal("name", "a b")),
    declare_rule(
        "ctrl_state",
        lambda builder: operands.generate_control_state(builder, _get_control_count(builder)),
        "MC.*",
    ),
    declare_rule(
        "ctrl_state",
        lambda builder: str(builder.sample_integer(0, 2 ** _get_control_count(builder) - 1)),
        "synth_mc.*",
    ),
    declare_rule("ctrl_state", _generate_control_state(4), "C4.*"),
    declare_rule("ctrl_state", _generate_control_state(3), "C3.*"),
    declare_rule("ctrl_state", _generate_control_state(2), "CC.*"),
    declare_rule("ctrl_state", _generate_control_state(1)),
    require_rule("num_ctrl_qubits", lambda builder: str(_get_control_count(builder))),
    declare_rule("num_controls|num_target_qubits", choose_literal(1, 2)),
    declare_rule("num_ancillas_.*", choose_literal(0, 1)),
    declare_rule("num_clbits", choose_literal(0)),
    declare_rule(
        "gate",
        lambda builder: f"np.asarray({values.generate_unitary(builder, 2)}, dtype=complex)",
        "MCGupDiag",
    ),
    declare_rule("gate", lambda builder: operands.generate_ordinary_gate(builder, 1), "MCMT.*|synth_mcmt.*"),
    require_rule(
        "num_superpos_states", use_width(lambda builder, width: str(builder.sample_integer(2, 2**width)))
    ),
    require_rule("num_qubits|num_variable_qubits|feature_dimension", lambda builder: str(get_width(builder))),
    declare_rule("data", use_width(_generate_unitary), "UnitaryGate"),
    declare_rule(
        "data",
        use_width(
            lambda builder, width: (
                operands.generate_observable(builder, width, is_commuting=False) + ".to_matrix()"
            )
        ),
        "HamiltonianGate",
    ),
    declare_rule(
        "isometry",
        use_width(
            lambda builder, width: (
                f"({_generate_unitary(builder, min(width, 3))})[:, :{2 ** builder.sample_integer(0, min(width, 3))}]"
            )
        ),
    ),
    declare_rule("diag", use_width(_generate_phases)),
    declare_rule("gate_list", use_width(_generate_multiplexer)),
    declare_rule(
        "angle_list",
        use_width(
            lambda builder, width: format_list(
                values.generate_angle(builder) for _ in range(2 ** (width - 1))
            )
        ),
    ),
    declare_rule("rot_axis", choose_literal("X", "Y", "Z")),
    declare_rule("basis", choose_literal("U", "ZYZ", "PSX"), "RVGate"),
    declare_rule("pauli", use_width(operands.generate_pauli)),
    require_rule("pattern", use_width(operands.generate_permutation)),
    declare_rule("linear", use_width(operands.generate_invertible_matrix), "LinearFunction"),
    declare_rule("adjacency_matrix", use_width(operands.generate_symmetric_matrix), "GraphState.*"),
    declare_rule(
        "adjacency_matrix",
        use_width(
            lambda builder, width: operands.generate_symmetric_matrix(builder, width, has_diagonal=True)
        ),
    ),
    declare_rule(
        "interactions",
        use_width(
            lambda builder, width: operands.generate_symmetric_matrix(builder, width, 9, has_diagonal=True)
        ),
    ),
    declare_rule(
        "theta",
        use_width(lambda builder, width: operands.generate_symmetric_matrix(builder, width, 3)),
        "GMS",
    ),
    declare_rule(
        "theta",
        use_width(
            lambda builder, width: (
                f"np.triu({operands.generate_symmetric_matrix(builder, width, 3)}).tolist()"
                if builder.sample_boolean()
                else operands.generate_parameter(builder)
            )
        ),
        "MSGate",
    ),
    declare_rule("approximation_degree", choose_literal(0, 1, 2), "QFT|synth_qft.*"),
    declare_rule("duration", choose_literal(160, 0, 3), "Delay"),
    declare_rule("unit", choose_literal("dt", "ns", "s", "ps"), "Delay"),
    declare_rule("epsilon", choose_from(None), "Isometry"),
)
VALUE_RULES = (
    declare_rule("_.*", choose_from(None)),
    require_rule("seed|seed_transpiler", lambda builder: str(builder.sample_integer(0, 999))),
    *_GATE_RULES,
    ValueRule(operands.generate_parameter, annotation=".*Parameter(ValueType|Expression).*"),
    declare_rule("theta|phi|lam|phase|time|angle|v_[xyz]", values.generate_angle),
)
