"""The properties of derivatives and broadcasting."""

from math import prod
from typing import Any

import pennylane as qml

from qcross.platforms.pennylane.runtime.api import (
    gradient_checks,
)
from qcross.platforms.pennylane.runtime.api.check_generators import (
    DEVICE_NAMES,
    UNITARY_KINDS,
    assign_parameters,
    generate_operator_function,
)
from qcross.platforms.pennylane.runtime.api.context import allocate_wires, generate_array, get_context
from qcross.runtime.api import values
from qcross.runtime.api.builder import DiscardError, ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, Property


def _generate_gradient_check(builder: ScriptBuilder) -> CheckCall:
    make_operator, shapes = generate_operator_function(builder)
    zeroed_wires = [wire for wires, _ in get_context(builder).bounds for wire in wires]
    if sum(map(prod, shapes)) > 16 or (zeroed_wires and "adjoint(" in builder.statements[-1]):
        raise DiscardError(
            "the operator has more than 16 parameters, or is the adjoint of a partial function"
        )
    sources = (
        generate_array(builder, shape) if shape else f"float({generate_array(builder, ())})"
        for shape in shapes
    )
    parameters = assign_parameters(builder, make_operator, sources)
    device_name, method = builder.sample_from(
        [
            *(("default.qubit", method) for method in ("backprop", "parameter-shift", "adjoint", "hadamard")),
            ("lightning.qubit", "adjoint"),
            ("default.mixed", "backprop"),
        ],
        (2, 3, 2, 2, 2, 0.5),
    )
    if (
        builder.entry.short_name == "TrotterProduct"
    ):  # Its gradient "is currently only possible with backprop".
        device_name, method = (
            "default.mixed" if device_name == "default.mixed" else "default.qubit",
            "backprop",
        )
    if builder.entry.short_name in ("Exp", "exp"):
        builder.mark_unconfirmed(
            "Exp is documented as possibly not differentiable, in contrast to Evolution."
        )
    if builder.entry.short_name == "IQP" and method == "backprop":
        builder.mark_unconfirmed("IQP's matrix uses `math.expm`, which is not differentiable with Autograd.")
    options: dict[str, Any] = {"diff_method": method}
    if method == "hadamard":
        mode = builder.sample_from(("standard", "reversed", "direct", "reversed-direct"))
        options["gradient_kwargs"] = {"mode": mode} | ({} if "direct" in mode else {"aux_wire": "aux"})
    if method == "adjoint" and builder.sample_boolean(0.3):
        options["device_vjp"] = True
    return CheckCall(
        gradient_checks.check_gradient,
        [make_operator, parameters, repr(zeroed_wires), repr(device_name), repr(options)],
    )


_ARRAY_OPERATORS = ("StatePrep", "AmplitudeEmbedding", "QubitUnitary", "ControlledQubitUnitary")


def _generate_array_batch(builder: ScriptBuilder) -> list[str]:
    """Return a batch of states or of unitaries, which are not trainable parameters elsewhere."""
    name, wires = builder.entry.short_name, allocate_wires(builder, 1, 2)
    generate_value = values.generate_unitary if "Unitary" in name else values.generate_state
    items = builder.sample_list(lambda: generate_value(builder, 2 ** len(wires)), 1, 4)
    batch = builder.assign("batch", f"np.array({values.format_list(items)})")
    controls = allocate_wires(builder, 1, 2) if name.startswith("Controlled") else []
    option = f", control_values={values.generate_bits(builder, len(controls))}" if controls else ""
    option = ", normalize=True" if "Unitary" not in name and builder.sample_boolean() else option
    call = f"{builder.entry.name}({{}}, {controls + wires}{option})"
    batched = builder.assign("batched", call.format(batch))
    return [batched, builder.assign("operators", f"[{call.format('value')} for value in {batch}]")]


def _generate_batch(builder: ScriptBuilder) -> list[str]:
    """Return a broadcast operator, and the list of the operators of its loop."""
    if builder.entry.short_name in _ARRAY_OPERATORS:
        return _generate_array_batch(builder)
    if builder.entry.short_name in ("Evolution", "evolve"):
        builder.mark_unconfirmed("In contrast to `exp`, Evolution does not document a batched parameter.")
    make_operator, shapes = generate_operator_function(builder, 0.3)
    batch_size = builder.sample_from((3, 2, 1, 4))
    index = builder.sample_integer(0, len(shapes) - 1)
    batch = builder.assign("batch", generate_array(builder, (batch_size, *shapes[index])))
    arguments = [generate_array(builder, shape) for shape in shapes]
    call = f"{make_operator}({', '.join([*arguments[:index], '{}', *arguments[index + 1 :]])})"
    batched = builder.assign("batched", call.format(batch))
    return [batched, builder.assign("operators", f"[{call.format('value')} for value in {batch}]")]


def _generate_broadcast_execution_check(builder: ScriptBuilder) -> CheckCall:
    measurements = (
        "probs(wires[1:])",
        "expval(pennylane.X(wires[0]))",
        "var(pennylane.Y(wires[0]))",
        "purity(wires[:1])",
    )
    arguments = [
        repr(builder.sample_from(DEVICE_NAMES)),
        f"lambda wires: pennylane.{builder.sample_from(measurements)}",
    ]
    return CheckCall(gradient_checks.check_broadcast_execution, [*_generate_batch(builder), *arguments])


def _has_parameters(entry: Entry) -> bool:
    return getattr(entry.value, "num_params", None) != 0 and any(
        parameter.name not in ("wires", "id") for parameter in entry.parameters
    )


def _supports_broadcasting(entry: Entry) -> bool:
    is_wrapper = entry.short_name.lower() in (
        "adjoint",
        "pow",
        "ctrl",
        "controlled",
        "prod",
        "exp",
        "evolve",
        "evolution",
    )
    return is_wrapper or entry.short_name in qml.ops.qubit.attributes.supports_broadcasting


PROPERTIES = (
    Property(
        "gradient",
        "Each `diff_method` computes the derivative of the QNode's result.",
        UNITARY_KINDS,
        _generate_gradient_check,
        # SpecialUnitary documents that its matrix exponential is not differentiable in Autograd.
        lambda entry: _has_parameters(entry) and entry.short_name != "SpecialUnitary",
        weight=5,
    ),
    Property(
        "broadcast-matrix",
        "An operator in `supports_broadcasting`, and operator arithmetic on it, takes a batch of parameters "
        "and stands for one operator for each.",
        UNITARY_KINDS,
        lambda builder: CheckCall(
            gradient_checks.check_broadcast_matrix,
            [*_generate_batch(builder), repr(builder.sample_from(("matrix", "decomposition", "eigvals")))],
        ),
        _supports_broadcasting,
    ),
    Property(
        "broadcast-execution",
        "A broadcast circuit gives the results of one execution for each value of the batch.",
        UNITARY_KINDS,
        _generate_broadcast_execution_check,
        _supports_broadcasting,
        weight=1.5,
    ),
)
