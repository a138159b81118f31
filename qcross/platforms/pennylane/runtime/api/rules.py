"""Generates the operator of an entry, alone or inside operator arithmetic."""

import re
from collections.abc import Mapping, Sequence

from qcross.platforms.pennylane.runtime.api import (
    gate_arguments,
    layer_arguments,
    operands,
    register_arguments,
    template_arguments,
)
from qcross.platforms.pennylane.runtime.api.context import (
    ArgumentGenerator,
    Arguments,
    allocate_wires,
    format_wires,
    generate_parameter,
    get_context,
)
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import ValueRule

DEFINED_GENERATORS = (
    register_arguments.DEFINED_GENERATORS
    | template_arguments.DEFINED_GENERATORS
    | layer_arguments.DEFINED_GENERATORS
)
_GENERATORS = {
    **gate_arguments.GENERATORS,
    **layer_arguments.GENERATORS,
    **register_arguments.GENERATORS,
    **template_arguments.GENERATORS,
    **DEFINED_GENERATORS,
}
UNITARY_WRAPPERS = ("adjoint", "ctrl", "pow", "prod")
ALL_WRAPPERS = (*UNITARY_WRAPPERS, "s_prod", "sum", "exp")
_ANGLE_NAMES = r"phi|theta|omega|delta|weight|time|alpha|angle|phi_[ra]|kappa|[ars]"

VALUE_RULES = (
    ValueRule(lambda _: None, name=r"id|_.*"),
    ValueRule(values.generate_probability, name="p|pe|gamma|nbar"),
    ValueRule(generate_parameter, name=_ANGLE_NAMES),
    ValueRule(
        lambda builder: builder.sample_from(("'qwc'", "'commuting'", "'anticommuting'")), name="grouping_type"
    ),
    ValueRule(
        lambda builder: builder.sample_from(("'lf'", "'rlf'", "'dsatur'", "'gis'")),
        name="method",
        entry="Hamiltonian|[Ss]um|dot|group_observables|compute_partition_indices",
    ),
)


def find_generator(entry: Entry, generators: Mapping[str, ArgumentGenerator]) -> ArgumentGenerator | None:
    matches = (
        generator for pattern, generator in generators.items() if re.fullmatch(pattern, entry.short_name)
    )
    return next(matches, None)


def _generate_default_arguments(builder: ScriptBuilder, entry: Entry) -> Arguments:
    """Derive the wires and the variadic parameters from the class attributes."""
    names = [parameter.name for parameter in entry.parameters]
    wire_count, parameter_count = (getattr(entry.value, name, None) for name in ("num_wires", "num_params"))
    arguments: Arguments = {}
    if not isinstance(wire_count, int):
        builder.mark_unconfirmed(f"The valid wire counts of {entry.short_name} are not known.")
        wire_count = builder.sample_integer(1, 3)
    if "wires" in names:
        arguments["wires"] = format_wires(builder, allocate_wires(builder, wire_count))
    if "params" in names and isinstance(parameter_count, int):
        arguments["params"] = ", ".join(generate_parameter(builder) for _ in range(parameter_count))
    return arguments


def generate_operator(builder: ScriptBuilder, entry: Entry | None = None) -> str:
    entry = entry or builder.entry
    with builder.enter_scope("operator"):
        generator = find_generator(entry, _GENERATORS)
        arguments = generator(builder) if generator else _generate_default_arguments(builder, entry)
        return builder.generate_call(entry, entry.name, **arguments)


def _wrap_operator(builder: ScriptBuilder, source: str, wrapper: str, *, is_unitary: bool) -> str:
    eager = ", lazy=False" if builder.sample_boolean(0.25) else ""
    if wrapper == "adjoint":
        return f"pennylane.adjoint({source}{eager})"
    if wrapper == "pow":
        has_inverse = is_unitary and builder.entry.kind == "gate"
        exponent = values.generate_exponent(builder) if has_inverse else builder.sample_from("2301")
        return f"pennylane.pow({source}, {exponent}{eager})"
    if wrapper == "ctrl":
        if not is_unitary:
            builder.mark_unconfirmed("`ctrl` does not document a base operator that is not unitary.")
        context = get_context(builder)
        controls = allocate_wires(builder, 1, max(1, min(3, 5 - context.used_label_count)))
        options = gate_arguments.generate_control_options(builder, len(controls))
        keywords = "".join(f", {name}={value}" for name, value in options.items() if value)
        function = builder.sample_from(("ctrl", "ops.Controlled"), (3, 1))
        return f"pennylane.{function}({source}, {controls}{keywords})"
    if wrapper == "s_prod":
        return f"pennylane.s_prod({gate_arguments.generate_scalar(builder)}, {source}{eager})"
    if wrapper == "exp":
        return f"pennylane.exp({source}, {builder.sample_from(('0.1j', '-0.05', '(0.02 + 0.1j)'))})"
    partner = operands.generate_gate(
        builder, get_context(builder).used_labels[:3] or allocate_wires(builder, 1)
    )
    return f"pennylane.{wrapper}({', '.join(builder.sample_distinct([source, partner], 2))}{eager})"


def generate_wrapped_operator(
    builder: ScriptBuilder, wrappers: Sequence[str] = UNITARY_WRAPPERS, probability: float = 0.5
) -> str:
    """Return the entry's operator inside at most two of `wrappers`."""
    source, context = generate_operator(builder), get_context(builder)
    is_unitary = builder.entry.kind != "observable"
    for depth in range(2 if wrappers else 0):
        with builder.enter_scope("wrapper"):
            if not builder.sample_boolean(probability / (1 + depth)):
                break
            # A power or a product could leave the inputs on which the operator is defined.
            is_restricted = bool(context.bounds)
            candidates = [name for name in wrappers if not is_restricted or name in ("adjoint", "ctrl")]
            if (
                not is_unitary and depth
            ):  # Repeated powers and exponentials would outgrow absolute tolerances.
                candidates = [name for name in candidates if name not in ("pow", "exp")]
            if not candidates or (is_restricted and depth):
                break
            wrapper = builder.sample_from(candidates)
            source = _wrap_operator(builder, source, wrapper, is_unitary=is_unitary)
            is_unitary = is_unitary and wrapper in UNITARY_WRAPPERS
    return source
