"""The properties of definitions, decompositions and simulations of operators."""

import pennylane as qml

from qcross.platforms.pennylane.runtime.api import (
    decomposition_checks,
    rules,
)
from qcross.platforms.pennylane.runtime.api.check_generators import (
    DEVICE_NAMES,
    QUBIT_KINDS,
    UNITARY_KINDS,
    VALIDITY_SOURCE,
    generate_start_index,
    get_bounds,
    make_generator,
)
from qcross.platforms.pennylane.runtime.api.context import get_context
from qcross.platforms.pennylane.runtime.api.rules import UNITARY_WRAPPERS
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import CheckCall, Property

_GATE_SETS = (
    {"RX", "RY", "RZ", "CNOT", "GlobalPhase"},
    {"Rot", "RZ", "RY", "CZ", "Hadamard", "GlobalPhase"},
    {"Toffoli", "CNOT", "PauliX", "Hadamard", "PhaseShift", "RY", "RZ", "GlobalPhase"},
)


def _generate_definition_check(builder: ScriptBuilder) -> CheckCall:
    get_context(builder).is_checking_definition = True
    operator = builder.assign("operator", rules.generate_operator(builder))
    definition = get_context(builder).definition
    assert definition is not None
    return CheckCall(definition.function, [operator, get_bounds(builder), *definition.arguments])


def _generate_queuing_check(builder: ScriptBuilder) -> CheckCall:
    if builder.sample_boolean():
        return make_generator(decomposition_checks.check_decomposition_queuing, wrappers=UNITARY_WRAPPERS)(
            builder
        )
    make_operator = builder.assign("make_operator", f"lambda: {rules.generate_operator(builder)}")
    builder.statements.append(f"{make_operator}()")
    return CheckCall(decomposition_checks.check_queuing, [make_operator])


def _generate_decomposition_options(builder: ScriptBuilder) -> str:
    options = {
        "gate_set": sorted(builder.sample_from(_GATE_SETS)),
        "num_work_wires": builder.sample_integer(0, 2),
    }
    return repr(options | ({"minimize_work_wires": True} if builder.sample_boolean(0.2) else {}))


PROPERTIES = (
    Property(
        "definition",
        "The template's docstring defines its action.",
        UNITARY_KINDS,
        _generate_definition_check,
        lambda entry: rules.find_generator(entry, rules.DEFINED_GENERATORS),
        weight=4,
    ),
    Property(
        "decomposition",
        f"{VALIDITY_SOURCE} that the matrix and the matrix of the decomposition match.",
        QUBIT_KINDS,
        make_generator(decomposition_checks.check_decomposition, get_bounds, probability=0.6),
        weight=2,
    ),
    Property(
        "decomposition-rule",
        f"{VALIDITY_SOURCE} that each applicable rule of `list_decomps` produces the matrix of its operator.",
        UNITARY_KINDS,
        make_generator(
            decomposition_checks.check_rules,
            get_bounds,
            generate_start_index,
            wrappers=UNITARY_WRAPPERS[:3],
        ),
        weight=3,
    ),
    Property(
        "rule-resources",
        "`register_resources` with `exact=True` declares the exact gate counts of a rule.",
        UNITARY_KINDS,
        make_generator(
            decomposition_checks.check_resources, generate_start_index, wrappers=UNITARY_WRAPPERS[:3]
        ),
        weight=0.3,
    ),
    Property(
        "graph-decomposition",
        "`decompose` returns an equivalent circuit in the gate set.",
        UNITARY_KINDS,
        make_generator(
            decomposition_checks.check_graph_decomposition,
            get_bounds,
            _generate_decomposition_options,
            wrappers=UNITARY_WRAPPERS,
            probability=0.8,
        ),
    ),
    Property(
        "queuing",
        "An operator replaces its operands in the queue. "
        f"{VALIDITY_SOURCE} that a decomposition queues what it returns.",
        UNITARY_KINDS,
        _generate_queuing_check,
        weight=0.5,
    ),
    Property(
        "simulation",
        "A device applies the matrix of an operator, or else its decomposition.",
        UNITARY_KINDS,
        make_generator(
            decomposition_checks.check_simulation,
            get_bounds,
            lambda builder: repr(builder.sample_from(DEVICE_NAMES, (2, 3, 2, 1))),
            wrappers=UNITARY_WRAPPERS,
        ),
        weight=3,
    ),
    Property(
        "channel-simulation",
        "`default.mixed` applies the Kraus matrices of a channel.",
        ("channel",),
        make_generator(
            decomposition_checks.check_channel_simulation,
            lambda builder: builder.sample_distinct([*get_context(builder).labels[:4]], 4),
        ),
        weight=0.3,
    ),
    Property(
        "qutrit-simulation",
        "A qutrit device applies the matrix of a gate.",
        ("qutrit operator",),
        make_generator(
            decomposition_checks.check_qutrit_simulation,
            lambda builder: repr(builder.sample_from(("default.qutrit", "default.qutrit.mixed"))),
        ),
        lambda entry: entry.value.has_matrix and issubclass(entry.value, qml.operation.Operation),
        weight=0.2,
    ),
)
