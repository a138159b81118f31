"""The kinds of operators, and the generators that their properties share."""

from collections.abc import Callable, Iterable, Sequence

from qcross.platforms.pennylane.runtime.api import (
    rules,
)
from qcross.platforms.pennylane.runtime.api.context import get_context
from qcross.platforms.pennylane.runtime.api.rules import ALL_WRAPPERS, UNITARY_WRAPPERS
from qcross.runtime.api import values
from qcross.runtime.api.builder import DiscardError, ScriptBuilder
from qcross.runtime.api.surface import CheckCall, CheckFunction

ExtraArgument = Callable[[ScriptBuilder], object]
UNITARY_KINDS = ("gate", "template")
QUBIT_KINDS = (*UNITARY_KINDS, "observable")
MATRIX_KINDS = ("gate", "observable")
OTHER_KINDS = ("channel", "directive", "qutrit operator", "continuous-variable operator")
DEVICE_NAMES = ("default.qubit", "lightning.qubit", "default.mixed", "reference.qubit")
VALIDITY_SOURCE = "`assert_valid` requires"


def get_bounds(builder: ScriptBuilder) -> str:
    return repr(get_context(builder).bounds)


def generate_start_index(builder: ScriptBuilder) -> int:
    return builder.sample_integer(0, 9)


def make_generator(
    check: CheckFunction,
    *extras: ExtraArgument,
    wrappers: Sequence[str] = ALL_WRAPPERS,
    probability: float = 0.5,
) -> Callable[[ScriptBuilder], CheckCall]:
    """Return a generator that passes the entry's operator, possibly wrapped, and then `extras` to `check`."""

    def generate_check(builder: ScriptBuilder) -> CheckCall:
        kind = builder.entry.kind
        # Only operators with a matrix are summed or exponentiated.
        allowed = [
            name
            for name in wrappers
            if kind in MATRIX_KINDS or (kind == "template" and name in UNITARY_WRAPPERS)
        ]
        operator = builder.assign("operator", rules.generate_wrapped_operator(builder, allowed, probability))
        return CheckCall(check, [operator, *(str(generate_extra(builder)) for generate_extra in extras)])

    return generate_check


def generate_operator_function(
    builder: ScriptBuilder, probability: float = 0.5, *, allows_constant: bool = False
) -> tuple[str, list[tuple[int, ...]]]:
    """Return a variable that maps trainable parameters to an operator, and the shapes of the parameters."""
    shapes = get_context(builder).parameter_shapes = []
    wrappers = UNITARY_WRAPPERS if builder.entry.kind in QUBIT_KINDS else ()
    source = rules.generate_wrapped_operator(builder, wrappers, probability)
    if not shapes and not allows_constant:
        raise DiscardError("the operator has no trainable parameter")
    variables = ", ".join(f"x{index}" for index in range(len(shapes)))
    return builder.assign("make_operator", f"lambda {variables}: {source}"), shapes


def assign_parameters(builder: ScriptBuilder, make_operator: str, sources: Iterable[str]) -> str:
    """Also construct the operator in the setup, where a rejected argument is a skip."""
    parameters = builder.assign("parameters", values.format_list(sources))
    builder.statements.append(f"{make_operator}(*{parameters})")
    return parameters
