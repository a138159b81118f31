"""Arguments of Cirq's entries that their type hints do not determine."""

from collections.abc import Callable

from qcross.platforms.cirq.runtime.api import operands
from qcross.platforms.cirq.runtime.api.operands import format_qubits, get_qubit_count
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import ValueRule, make_choice_rule
from qcross.runtime.api.values import format_list

Arguments = dict[str, str]


def _generate_angles(builder: ScriptBuilder, count: int) -> str:
    return format_list(values.generate_angle(builder) for _ in range(count))


def _generate_shape(builder: ScriptBuilder) -> str:
    return str(tuple(builder.sample_integer(2, 3) for _ in range(get_qubit_count(builder))))


def _generate_stochastic_matrix(builder: ScriptBuilder, dimension: int) -> str:
    return f"np.abs({values.generate_unitary(builder, dimension)}) ** 2"


def _generate_control_values(builder: ScriptBuilder, count: int) -> str:
    form = builder.sample_from(("list", "booleans", "sets", "sum"))
    if form == "sum":
        terms = builder.sample_list(lambda: values.generate_bits(builder, count), 1, 3)
        return f"cirq.SumOfProducts({terms})"
    items = {"list": ("1", "0"), "booleans": ("True", "False"), "sets": ("(1,)", "(0, 1)", "0")}[form]
    return format_list(builder.sample_from(items) for _ in range(count))


def generate_controls(builder: ScriptBuilder) -> Arguments:
    count = builder.sample_integer(1, 2)
    if builder.sample_boolean(0.2):
        control_values = format_list(builder.sample_from(("1", "2", "0", "(0, 2)")) for _ in range(count))
        shape = str((3,) * count)
    else:
        control_values, shape = (
            _generate_control_values(builder, count) if builder.sample_boolean() else "",
            "",
        )
    return {"num_controls": str(count), "control_values": control_values, "control_qid_shape": shape}


def _generate_matrix_gate(builder: ScriptBuilder) -> Arguments:
    shape, dimension = builder.sample_from(
        (("", 2), ("", 4), ("", 8), ("(3,)", 3), ("(2, 3)", 6), ("(4,)", 4))
    )
    return {"matrix": values.generate_unitary(builder, dimension), "qid_shape": shape}


def _generate_kraus_terms(builder: ScriptBuilder, template: str) -> str:
    dimension = 2 ** builder.sample_integer(1, 2)
    probabilities = builder.sample_from(((1.0,), (0.25, 0.75), (0.5, 0.0, 0.5)))
    return format_list(template.format(p, values.generate_unitary(builder, dimension)) for p in probabilities)


def _generate_pauli_channel(builder: ScriptBuilder) -> Arguments:
    if builder.sample_boolean():
        labels = (values.generate_pauli_string(builder, get_qubit_count(builder)) for _ in range(2))
        probabilities = dict.fromkeys(labels, 0.25) | {"I" * get_qubit_count(builder): 0.0}
        probabilities["I" * get_qubit_count(builder)] = 1 - sum(probabilities.values())
        return {"p_x": "", "p_y": "", "p_z": "", "error_probabilities": repr(probabilities)}
    return {"error_probabilities": ""}


def _generate_boolean_hamiltonian(builder: ScriptBuilder) -> Arguments:
    expressions = ("a", "a & b", "a ^ b", "a | ~b", "~(a & b & c)", "a ^ b ^ c", "(a | b) & c", "b", "a & ~a")
    return {
        "parameter_names": repr(builder.sample_distinct("abc", 3)),
        "boolean_strs": repr(builder.sample_list(lambda: builder.sample_from(expressions), 1, 3)),
    }


def _generate_subcircuit(builder: ScriptBuilder) -> Arguments:
    circuit = operands.generate_circuit(builder, count := get_qubit_count(builder), 3)
    if has_channel := builder.sample_boolean(0.4):
        circuit = f"({circuit} + {operands.generate_channel(builder)}(cirq.q(0)))"
    targets = builder.sample_distinct(range(count + 1), count)
    qubit_map = ", ".join(f"cirq.q({index}): cirq.q({target})" for index, target in enumerate(targets))
    return {
        "circuit": f"{circuit}.freeze()",
        "repetitions": builder.sample_from(("", "2", "0", "3", "-1", "-2")[: 4 if has_channel else 6]),
        "qubit_map": f"{{{qubit_map}}}" if builder.sample_boolean(0.3) else "",
    }


def _generate_controlled_operation(builder: ScriptBuilder) -> Arguments:
    count = builder.sample_integer(1, 2)
    control_values = _generate_control_values(builder, count) if builder.sample_boolean() else ""
    return {"controls": f"[{format_qubits(range(5, 5 + count))}]", "control_values": control_values}


def _generate_gate_operation(builder: ScriptBuilder) -> Arguments:
    count = get_qubit_count(builder)
    qubits = format_qubits(builder.sample_distinct(range(4), count))
    return {"gate": operands.generate_gate(builder, count), "qubits": f"[{qubits}]"}


def _generate_sub_operation(builder: ScriptBuilder) -> str:
    if builder.sample_boolean(0.2):
        return f"{operands.generate_channel(builder)}(cirq.q(0))"
    return operands.generate_operation(builder, 2)


def _generate_sub_gate(builder: ScriptBuilder) -> str:
    if builder.sample_boolean(0.2):
        return operands.generate_channel(builder)
    return operands.generate_gate(builder, builder.sample_from((1, 2), (3, 1)))


def _generate_circuit_function(builder: ScriptBuilder) -> Arguments:
    circuit = (
        f"({operands.generate_circuit(builder, 2, 3)} + cirq.X(cirq.q(0)) ** sympy.Symbol('t')).freeze()"
    )
    return {
        "circuit_function": f"cirq.CircuitFunction('f', {circuit}, function_params=[sympy.Symbol('t')])",
        "function_args": f"[{operands.generate_half_turns(builder)}]",
    }


ARGUMENT_GENERATORS: dict[str, Callable[[ScriptBuilder], Arguments]] = {
    "ControlledGate": generate_controls,
    "MatrixGate": _generate_matrix_gate,
    "AsymmetricDepolarizingChannel|asymmetric_depolarize": _generate_pauli_channel,
    "BooleanHamiltonianGate": _generate_boolean_hamiltonian,
    "CircuitOperation": _generate_subcircuit,
    "ControlledOperation": _generate_controlled_operation,
    "GateOperation": _generate_gate_operation,
    "CallFunctionOperation": _generate_circuit_function,
    "PauliString": lambda builder: {
        "contents": operands.generate_pauli_string(builder),
        "qubit_pauli_map": "",
    },
    "PauliStringPhasor": lambda builder: {
        "pauli_string": operands.generate_pauli_string(builder),
        "qubits": f"[{format_qubits(range(4))}]" if builder.sample_boolean(0.3) else "",
    },
}

_PHASES = ("1", "-1", "1j", "-1j", "np.exp(0.3j)")
_OMITTED_NAMES = "(unitary_check_)?[ar]?tol(erance)?|context|extern_keys"
"|parent_path|repetition_ids|repeat_until|param_resolver"

VALUE_RULES = [
    make_choice_rule(None, name=_OMITTED_NAMES),
    ValueRule(operands.generate_half_turns, name=r"\w*exponent\w*", is_always_passed=True),
    make_choice_rule("0.0", "-0.5", "0.25", "1", "0.5", name="global_shift"),
    ValueRule(values.generate_probability, name="p|probability|gamma", entry="(?!PhasedFSim).*"),
    make_choice_rule("0.1", "0.25", "0.0", name="p_[xyz]", is_always_passed=True),
    make_choice_rule("2", "3", "4", name="dimension"),
    make_choice_rule(*_PHASES, name="coefficient"),
    make_choice_rule("cirq.Z", "cirq.X", "cirq.Y", annotation="Pauli"),
    make_choice_rule(
        "cirq.Duration(nanos=5)", "cirq.Duration()", "cirq.Duration(picos=0.5)", name="duration"
    ),
    make_choice_rule("'m'", "cirq.MeasurementKey('m', path=('outer',))", "'a b'", name="key"),
    make_choice_rule("'m'", "cirq.MeasurementKey('m')", "sympy.Symbol('m') > 0", name="condition"),
    make_choice_rule("['m']", "[cirq.BitMaskKeyCondition('m', bitmask=1)]", "['m', 'n']", name="conditions"),
    make_choice_rule("sympy.Symbol('v')", name="target", annotation="Symbol"),
    make_choice_rule("sympy.Integer(1)", "sympy.Symbol('v') + 1", name="expression"),
    make_choice_rule(
        "'tag'", "'tag', 3", "cirq.VirtualTag()", name="(new_)?tags", entry="TaggedOperation|with_tags"
    ),
    make_choice_rule("cirq.q(0)", "cirq.q(1)", "cirq.q(2)", name="qubit"),
    ValueRule(values.generate_name, name="name"),
    ValueRule(values.generate_angle, name=r"\w*rads|theta|phi|zeta|chi|gamma", is_always_passed=True),
    ValueRule(
        lambda builder: str(get_qubit_count(builder)), name="num_qubits|num_copies", is_always_passed=True
    ),
    make_choice_rule("1", "2", name="n_qubits"),
    ValueRule(lambda builder: str(builder.sample_integer(1, 2 ** get_qubit_count(builder))), name="m_value"),
    ValueRule(_generate_shape, name="qid_shape"),
    ValueRule(_generate_sub_gate, name="sub_gate"),
    ValueRule(_generate_sub_operation, name="sub_operation|more_operations"),
    ValueRule(operands.generate_dense_paulis, name="dense_pauli_string|observable"),
    ValueRule(
        lambda builder: repr(values.generate_pauli_string(builder, get_qubit_count(builder))), "pauli_mask"
    ),
    ValueRule(lambda builder: operands.generate_tableau(builder, 1), "_clifford_tableau", entry="Single.*"),
    ValueRule(
        lambda builder: operands.generate_tableau(builder, get_qubit_count(builder)), "_clifford_tableau"
    ),
    ValueRule(lambda builder: _generate_angles(builder, 4), "diag_angles_radians", entry="TwoQubit.*"),
    ValueRule(lambda builder: _generate_angles(builder, 8), "diag_angles_radians", entry="ThreeQubit.*"),
    ValueRule(
        lambda builder: _generate_angles(builder, 2 ** get_qubit_count(builder)), "diag_angles_radians"
    ),
    ValueRule(lambda builder: _generate_kraus_terms(builder, "np.sqrt({}) * {}"), name="kraus_ops"),
    ValueRule(lambda builder: _generate_kraus_terms(builder, "({}, {})"), name="mixture"),
    ValueRule(lambda builder: values.generate_state(builder, 2 ** get_qubit_count(builder)), "target_state"),
    ValueRule(
        lambda builder: str(builder.sample_distinct(range(n := builder.sample_integer(1, 5)), n)),
        "permutation",
    ),
    ValueRule(lambda builder: _generate_stochastic_matrix(builder, 2), name="confusion_matrix"),
    ValueRule(
        lambda builder: str(tuple(map(bool, values.generate_bits(builder, get_qubit_count(builder))))),
        "invert_mask",
    ),
]
