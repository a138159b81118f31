"""The properties of copying, serialization, equality, hashing and relabeling."""

from qcross.platforms.pennylane.runtime.api import (
    protocol_checks,
    rules,
)
from qcross.platforms.pennylane.runtime.api.check_generators import (
    OTHER_KINDS,
    QUBIT_KINDS,
    VALIDITY_SOURCE,
    assign_parameters,
    generate_operator_function,
    get_bounds,
    make_generator,
)
from qcross.platforms.pennylane.runtime.api.context import generate_array, get_context
from qcross.runtime.api.builder import DiscardError, ScriptBuilder
from qcross.runtime.api.surface import CheckCall, Property

_DUPLICATION_METHODS = ("pytree", "copy", "deepcopy", "pickle")


def generate_duplication_method(builder: ScriptBuilder) -> str:
    has_lambda = "lambda" in "".join(builder.statements).replace(
        "(lambda u:", ""
    )  # Python cannot pickle one.
    return repr(
        builder.sample_from(
            [method for method in _DUPLICATION_METHODS if method != "pickle" or not has_lambda]
        )
    )


def generate_wire_map(builder: ScriptBuilder) -> str:
    labels = get_context(builder).used_labels
    if builder.sample_boolean():
        return repr(dict(zip(labels, [*labels[1:], *labels[:1]], strict=True)))
    return repr({label: f"m{index}" for index, label in enumerate(labels)})


def _generate_rebinding_check(builder: ScriptBuilder) -> CheckCall:
    make_operator, shapes = generate_operator_function(builder, allows_constant=True)
    sources = (
        f"np.random.default_rng({index}).uniform(-3, 3, {shape or None})"
        for index, shape in enumerate(shapes)
    )
    return CheckCall(
        protocol_checks.check_rebinding, [make_operator, assign_parameters(builder, make_operator, sources)]
    )


def _generate_similar_operators(builder: ScriptBuilder) -> list[str]:
    """Return two operators that differ in one random choice, or by a multiple of 2 pi in one parameter."""
    if builder.sample_boolean(0.2):
        make_operator, shapes = generate_operator_function(builder, 0.7)
        first, *others = (generate_array(builder, shape) for shape in shapes)
        shifted = f"{first} + {builder.sample_from('24')} * np.pi"
        sources = [f"{make_operator}({', '.join([value, *others])})" for value in (first, shifted)]
    else:
        sources = [rules.generate_wrapped_operator(builder)]
        record = dict(builder.record)
        record.pop(builder.sample_from([path for path in record if "shared" not in path] or [""]), None)
        variant = ScriptBuilder(builder.surface, builder.entry, None, record)
        variant.sample_boolean()  # Corresponds to the first choice of this function.
        sources.append(rules.generate_wrapped_operator(variant))
        builder.mark_unconfirmed(variant.unconfirmed_reason)
    return [builder.assign("operator", source) for source in sources]


def _generate_label_check(builder: ScriptBuilder) -> CheckCall:
    labeled = rules.generate_operator(builder)
    labels = get_context(builder).used_labels
    if labels == list(range(len(labels))):
        raise DiscardError("the labels are the indices")
    record = {path: choice for path, choice in builder.record.items() if "shared context" not in path}
    indexed = rules.generate_operator(ScriptBuilder(builder.surface, builder.entry, None, record))
    operators = [builder.assign("labeled", labeled), builder.assign("indexed", indexed)]
    return CheckCall(protocol_checks.check_label_independence, [*operators, repr(labels)])


PROPERTIES = (
    Property(
        "wire-labels",
        "Any hashable value is a wire label, and only the order in which wires are passed gives them their roles.",
        ("template",),
        _generate_label_check,
        weight=0.7,
    ),
    Property(
        "duplicate-equality",
        f"{VALIDITY_SOURCE} that copies, pickles and pytrees equal the original. Equal objects have equal hashes.",
        (*QUBIT_KINDS, *OTHER_KINDS),
        make_generator(
            protocol_checks.check_duplicate_equality,
            generate_duplication_method,
            wrappers=(),
        ),
        weight=0.3,
    ),
    Property(
        "duplicate-action",
        f"{VALIDITY_SOURCE} that copies, pickles and pytrees reproduce the operator.",
        QUBIT_KINDS,
        make_generator(
            protocol_checks.check_duplicate_action, get_bounds, generate_duplication_method, probability=0.3
        ),
        weight=0.7,
    ),
    Property(
        "rebinding",
        "`bind_new_parameters` creates the same operator with new parameters, without mutating the original.",
        QUBIT_KINDS,
        _generate_rebinding_check,
        weight=0.5,
    ),
    Property(
        "equality",
        "`qml.equal` compares the types and attributes of two operators.",
        QUBIT_KINDS,
        lambda builder: CheckCall(protocol_checks.check_equality, _generate_similar_operators(builder)),
        weight=0.5,
    ),
    Property(
        "hash",
        "`Operator.hash` uniquely represents the operator, and is the key of the execution cache.",
        QUBIT_KINDS,
        lambda builder: CheckCall(protocol_checks.check_hash, _generate_similar_operators(builder)),
        weight=0.5,
    ),
    Property(
        "wire-mapping",
        "`Operator.map_wires` returns a copy of the operator with its wires changed.",
        QUBIT_KINDS,
        make_generator(protocol_checks.check_wire_mapping, get_bounds, generate_wire_map, probability=0.3),
        weight=0.7,
    ),
    Property(
        "mapped-wires",
        "`Operator.map_wires` returns a copy of the operator with its wires changed.",
        OTHER_KINDS,
        make_generator(protocol_checks.check_mapped_wires, generate_wire_map),
        weight=0.05,
    ),
)
