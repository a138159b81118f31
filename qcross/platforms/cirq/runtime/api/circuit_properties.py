"""The properties of Cirq's transformers and circuit methods."""

import inspect
import re

import cirq

from qcross.platforms.cirq.runtime.api import circuit_checks as checks
from qcross.platforms.cirq.runtime.api import operands
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.rotations import ROTATION_RUN_PROBABILITY
from qcross.runtime.api.surface import CheckCall, Property, ValueRule, make_choice_rule

QUBIT_COUNT = 3
_MEASUREMENT_TRANSFORMERS = r"lightcone_filter|.*measurements?"
"""These preserve only what is measured."""
_EQUIVALENT_TRANSFORMERS = (
    r"(align|eject|merge|map|unroll|drop|expand|stratified|optimize|insertion|apply_lazy)_.*|.*_tags|.*Gauge.*"
    r"|add_dynamical_decoupling|.*TargetGateset"
)
_EQUIVALENCE_PATTERN = re.compile(
    r"equivalent|optimi[sz]|cancel|merge|decompos|simplif|synthesi|commut", re.I
)


def _generate_transform(builder: ScriptBuilder) -> str:
    """Return a lambda that applies the entry to a circuit."""
    entry = builder.entry
    options = builder.sample_from(("", "deep=True", "tags_to_ignore=('tag',)"), (3, 2, 1))
    context = f"cirq.TransformerContext({options})" if options else None
    if inspect.isfunction(entry.value):
        has_context = any(parameter.name == "context" for parameter in entry.parameters)
        fixed = {entry.parameters[0].name: "circuit"} | ({"context": context} if has_context else {})
        call = builder.generate_call(entry, "", **fixed)
        # A transformer that takes a sweep returns the circuit and a new sweep.
        return f"lambda circuit: {call}" + ("[0]" if "sweep=" in call else "")
    instance = builder.assign("transformer", builder.generate_call())
    if entry.kind == "gateset":
        return f"lambda circuit: cirq.optimize_for_target_gateset(circuit, gateset={instance}, context={context})"
    parameters = inspect.signature(entry.value.__call__).parameters
    generators = (
        f", {name}=np.random.default_rng(1)" for name in ("prng", "rng_or_seed") if name in parameters
    )
    return f"lambda circuit: {instance}(circuit, context={context}{''.join(generators)})"


def _generate_transformer_check(builder: ScriptBuilder) -> CheckCall:
    has_rotation_runs = builder.sample_boolean(ROTATION_RUN_PROBABILITY)
    generate_circuit = operands.generate_rotation_circuit if has_rotation_runs else operands.generate_circuit
    entry, circuit, check = builder.entry, generate_circuit(builder, QUBIT_COUNT), checks.check_transformer
    if re.fullmatch(_MEASUREMENT_TRANSFORMERS, entry.short_name):
        circuit, check = f"{circuit} + cirq.measure(cirq.q(0), key='m')", checks.check_measured_state
    elif not re.fullmatch(_EQUIVALENT_TRANSFORMERS, entry.short_name) and not _EQUIVALENCE_PATTERN.search(
        entry.docstring
    ):
        builder.mark_unconfirmed(
            f"The docstring of {entry.short_name} does not promise an equivalent circuit."
        )
    variable = builder.assign("circuit", circuit)
    return CheckCall(check, [repr(entry.short_name), _generate_transform(builder), variable])


def _generate_any_operation(builder: ScriptBuilder) -> str:
    qubit = f"cirq.q({builder.sample_integer(0, QUBIT_COUNT)})"
    return builder.sample_from(
        (
            operands.generate_operation(builder, QUBIT_COUNT + 1),
            f"cirq.measure({qubit}, key='m')",
            f"cirq.X({qubit}) ** sympy.Symbol('t')",
            f"cirq.X({qubit}).with_classical_controls('m')",
        ),
        (4, 1, 1, 1),
    )


def _generate_method_call(builder: ScriptBuilder) -> list[str]:
    """Return the entry's name, a lambda that calls it, and a circuit for which the call's arguments are valid."""
    name = builder.entry.short_name
    circuit = builder.assign("circuit", operands.generate_circuit(builder, QUBIT_COUNT, 6, 2))
    if builder.sample_boolean(0.3) and not re.search("unitary|state_vector", name):
        builder.statements.append(f"{circuit}.append({_generate_any_operation(builder)})")
    call = builder.generate_call(callee=f"receiver.{name}")
    function = builder.assign("call_method", f"lambda receiver: {call}")
    builder.statements.append(f"{function}({circuit}.copy())  # The arguments are accepted.")
    return [repr(f"Circuit.{name}"), function, circuit]


def _is_read_only(entry: Entry) -> bool:
    return hasattr(cirq.FrozenCircuit, entry.short_name) and not entry.short_name.endswith("_drawer")


def _generate_edit_check(builder: ScriptBuilder) -> CheckCall:
    return CheckCall(checks.check_edit, [*_generate_method_call(builder), _generate_any_operation(builder)])


def _generate_index(builder: ScriptBuilder) -> str:
    return builder.sample_from(("0", "1", "2", "len(circuit)"))


def _make_operation_rule(template: str, name: str) -> ValueRule:
    def generate_value(builder: ScriptBuilder) -> str:
        return template.format(index=_generate_index(builder), operation=_generate_any_operation(builder))

    return ValueRule(generate_value, name)


_PREDICATES = ("lambda op: len(op.qubits) == 1", "cirq.is_measurement", "lambda op: True", "lambda op: False")
_FIRST_OPERATION = "*next(circuit.findall_operations(bool))"

VALUE_RULES = [
    make_choice_rule(*_PREDICATES, name="predicate|is_blocker|no_decomp"),
    make_choice_rule("lambda op: op", "lambda op: [op, cirq.I.on_each(*op.qubits)]", name="func"),
    make_choice_rule("lambda moment, index: moment", name="map_func", entry="map_moments"),
    make_choice_rule(
        "lambda op, index: op",
        "lambda op, index: [op, cirq.inverse(op), op]",
        name="map_func",
        entry="map_op.*",
    ),
    make_choice_rule(
        "lambda a, b: None if a.qubits & b.qubits else a + b", name="merge_func", entry="merge_moments"
    ),
    make_choice_rule(
        "lambda moments: (moments[0], moments[1:])", name="merge_func", entry="merge_moments_batch"
    ),
    make_choice_rule("lambda a, b: cirq.CircuitOperation(cirq.FrozenCircuit(a, b))", name="merge_func"),
    make_choice_rule("lambda a, b: True", "lambda a, b: len(a) + len(b) < 4", name="can_merge"),
    make_choice_rule("1", "2", "3", name="k", is_always_passed=True),
    make_choice_rule("['tag']", "[]", name="tags|tags_to_ignore"),
    make_choice_rule("None", "['tag']", name="tags_to_check", is_always_passed=True),
    make_choice_rule("{'tag'}", name="target_tags", is_always_passed=True),
    make_choice_rule("'merged'", name="merged_circuit_op_tag|header"),
    make_choice_rule("cirq.SymbolizeTag(prefix='s')", name="symbolize_tag"),
    make_choice_rule("[cirq.Z]", "[cirq.XPowGate, lambda op: len(op.qubits) == 2]", name="categories"),
    make_choice_rule(
        "cirq.CZTargetGateset()", "cirq.SqrtIswapTargetGateset()", name="gateset", is_always_passed=True
    ),
    make_choice_rule("1", "2", "None", name="max_num_passes"),
    make_choice_rule("3", name="required_sqrt_iswap_count"),
    make_choice_rule("[cirq.H]", "[cirq.SWAP, cirq.ZZPowGate]", name="additional_gates"),
    make_choice_rule("'DEFAULT'", "'XX_PAIR'", "'X_XINV'", "'YY_PAIR'", "'Y_YINV'", name="schema"),
    make_choice_rule("1", "2", name="min_length|max_distance"),
    make_choice_rule("'pauli'", "'clifford'", "'inv_clifford'", name="gauges"),
    make_choice_rule("cirq.UnitSweep", name="sweep"),
    make_choice_rule("5", "12", name="precision"),
    make_choice_rule("'2.0'", "'3.0'", name="version"),
    make_choice_rule("1", name="seed|random_state", is_always_passed=True),
    make_choice_rule(
        None, name="qubit_order|dtype|initial_state|qm|qubit_namer|get_circuit_diagram_info|frontier"
    ),
    make_choice_rule("cirq.depolarize(0.1)", "cirq.NO_NOISE", name="noise"),
    make_choice_rule("cirq.XPowGate", "cirq.CZPowGate", name="gate_type"),
    make_choice_rule(
        "[cirq.q(0)]", "[cirq.q(1), cirq.q(2)]", "[]", name="qubits|qubits_that_should_be_present"
    ),
    make_choice_rule(
        "lambda qubit: qubit + 1", "{cirq.q(0): cirq.q(7)}", name="qubit_map", entry="transform_qubits"
    ),
    make_choice_rule("{cirq.q(0): 0, cirq.q(1): 1}", "{cirq.q(2): 0}", name="start_frontier"),
    make_choice_rule("{cirq.q(0): 3, cirq.q(1): 2}", "{}", name="end_frontier"),
    make_choice_rule("[0]", "range(len(circuit))", name="moment_indices"),
    make_choice_rule(f"[({_FIRST_OPERATION},)]", name="removals"),
    make_choice_rule(
        *(f"cirq.InsertStrategy.{name}" for name in vars(cirq.InsertStrategy) if name.isupper()),
        name="strategy",
    ),
    make_choice_rule("cirq.Alignment.LEFT", "cirq.Alignment.RIGHT", name="align"),
    ValueRule(_generate_index, name=r"index|start|end|\w*moment_index", annotation="int.*"),
    ValueRule(lambda builder: operands.generate_circuit(builder, 5, 3), name="circuits"),
    _make_operation_rule("{operation}", "op|moments"),
    _make_operation_rule("[{operation}]", "operations|moment_or_operation_tree"),
    _make_operation_rule("[({index}, {operation})]", "insertions|insert_intos"),
    _make_operation_rule(f"[({_FIRST_OPERATION}, {{operation}})]", "replacements"),
    ValueRule(values.generate_real, name="start|stop", entry="Linspace"),
]

PROPERTIES = [
    Property(
        "transformer",
        "A transformer returns an equivalent circuit unless its docstring says otherwise, and keeps its input.",
        ("transformer", "gateset"),
        _generate_transformer_check,
        weight=3,
    ),
    Property(
        "frozen circuit",
        "FrozenCircuit is an immutable version of Circuit, and shares the read-only methods of AbstractCircuit.",
        ("circuit method",),
        lambda builder: CheckCall(checks.check_frozen_method, _generate_method_call(builder)),
        _is_read_only,
        weight=0.5,
    ),
    Property(
        "edit",
        "A circuit is defined by its moments, and Circuit.copy returns an independent circuit.",
        ("circuit method",),
        _generate_edit_check,
        lambda entry: not _is_read_only(entry),
    ),
]
