"""Valid arguments for arithmetic and logic circuits."""

from qcross.platforms.qiskit.runtime.api import operands
from qcross.platforms.qiskit.runtime.api.operands import (
    choose_from,
    choose_literal,
    generate_reals,
    get_width,
)
from qcross.platforms.qiskit.runtime.api.rules import declare_rule, require_rule, use_width
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.values import format_list


def _get_state_width(builder: ScriptBuilder) -> int:
    return min(get_width(builder), 3)


def _generate_expression(builder: ScriptBuilder) -> dict[str, str]:
    """Return a Boolean expression in which each variable occurs, and an order of the variables."""
    names = builder.sample_distinct(("a", "b", "c", "x10", "x2"), get_width(builder))
    terms = [
        builder.sample_from(("", "~")) + name
        for name in names + builder.sample_list(lambda: builder.sample_from(names), 0, 2)
    ]
    expression = terms[0]
    for term in terms[1:]:
        expression = f"{builder.sample_from(('', '~'))}({expression} {builder.sample_from('&|^')} {term})"
    order = str(builder.sample_distinct(names, len(names))) if builder.sample_boolean() else ""
    return {"expression": repr(expression), "var_order": order}


def _sample_breakpoints(builder: ScriptBuilder) -> list[int]:
    size = 2 ** _get_state_width(builder)
    return builder.get_shared(
        "breakpoints",
        lambda: sorted(builder.sample_distinct(range(size), builder.sample_integer(1, min(size, 3)))),
    )


def _generate_piecewise_linear(builder: ScriptBuilder) -> dict[str, str]:
    if builder.get_shared("has default pieces", lambda: builder.sample_boolean(0.1)):
        return dict.fromkeys(("breakpoints", "slopes", "offsets"), "")
    points = _sample_breakpoints(builder)
    return {
        "breakpoints": str(points),
        **{name: generate_reals(builder, len(points)) for name in ("slopes", "offsets")},
    }


def _generate_piecewise_polynomial(builder: ScriptBuilder) -> dict[str, str]:
    if builder.get_shared("has default pieces", lambda: builder.sample_boolean(0.1)):
        return {"breakpoints": "", "coeffs": ""}
    points = _sample_breakpoints(builder)
    coefficients = format_list(generate_reals(builder, builder.sample_integer(1, 3)) for _ in points)
    return {
        "breakpoints": str(points + [2 ** _get_state_width(builder)] * builder.sample_boolean()),
        "coeffs": coefficients,
    }


def _generate_amplitude_function(builder: ScriptBuilder) -> dict[str, str]:
    arguments = {
        "image": builder.sample_from(("(0, 1)", "(-1, 3)")),
        "rescaling_factor": builder.sample_from(("", "0.25")),
    }
    if builder.get_shared("is piecewise", builder.sample_boolean):
        piecewise_arguments = {
            "slope": generate_reals(builder, 2),
            "offset": generate_reals(builder, 2),
            "breakpoints": "[0, 1]",
        }
        return arguments | piecewise_arguments | {"domain": builder.sample_from(("(0, 3)", "(0, 2.5)"))}
    linear_arguments = {
        "slope": operands.generate_number(builder),
        "offset": operands.generate_number(builder),
        "breakpoints": "",
    }
    return arguments | linear_arguments | {"domain": builder.sample_from(("(0, 3)", "(-1, 1)"))}


def _generate_quadratic_form(builder: ScriptBuilder) -> dict[str, str]:
    def generate_row() -> str:
        return str([builder.sample_from((1, 0, -1, 2)) for _ in range(_get_state_width(builder))])

    return {
        "quadratic": format_list(generate_row() for _ in range(_get_state_width(builder)))
        if builder.sample_boolean()
        else "",
        "linear": generate_row(),
        "offset": builder.sample_from(("", "1", "-2")),
        "num_result_qubits": builder.sample_from(("2", "1", "3", "")),
    }


VALUE_RULES = (
    require_rule("num_state_qubits", lambda builder: str(min(get_width(builder), 2)), "(?i).*multiplier.*"),
    require_rule("num_state_qubits", lambda builder: str(_get_state_width(builder))),
    declare_rule(
        "num_result_qubits",
        use_width(lambda builder, width: str(builder.sample_integer(min(width, 2), 2 * min(width, 2)))),
    ),
    declare_rule("kind", choose_literal("half", "fixed", "full")),
    declare_rule(
        "adder",
        use_width(
            lambda builder, width: (
                f"{builder.sample_from(('VBERippleCarry', 'DraperQFT'))}Adder({min(width, 2)}, 'half')"
            )
        ),
    ),
    require_rule(
        "value", lambda builder: str(builder.sample_integer(-1, 2 ** _get_state_width(builder) + 1))
    ),
    declare_rule(
        "weights",
        lambda builder: str([builder.sample_from((1, 2, 0, 3, 4)) for _ in range(_get_state_width(builder))]),
    ),
    declare_rule(
        "weighted_sum", lambda builder: builder.generate_call(builder.surface.find_entry("WeightedSumGate"))
    ),
    declare_rule("slope|offset", operands.generate_number),
    declare_rule("coeffs", lambda builder: generate_reals(builder, builder.sample_integer(1, 4))),
    declare_rule("basis", choose_literal("X", "Y", "Z", "y"), ".*Rotations.*"),
    declare_rule("scaling", choose_literal(0.25, 0.1, 0.5, 1.0, 0.125)),
    declare_rule("f_x", choose_from("lambda x: 0.3 * x + 0.1", "lambda x: 0.4 + 0 * x", "0.4")),
    declare_rule("degree", choose_literal(1, 2)),
    declare_rule(
        "breakpoints",
        lambda builder: str(
            [0, *sorted({1, 2 ** _get_state_width(builder)})][builder.sample_integer(0, 1) :]
        ),
    ),
    declare_rule(
        "flags",
        use_width(lambda builder, width: str([builder.sample_from((1, -1, 0)) for _ in range(width)])),
    ),
    require_rule("amount", use_width(lambda builder, width: str(builder.sample_integer(0, 2**width - 1)))),
    declare_rule(
        "f|g", use_width(lambda builder, width: str([builder.sample_from((1, -1)) for _ in range(2**width)]))
    ),
)
ARGUMENT_GENERATORS = {
    "(Phase|BitFlip)Oracle.*": _generate_expression,
    "PiecewiseLinear.*": _generate_piecewise_linear,
    "PiecewisePolynomial.*": _generate_piecewise_polynomial,
    "LinearAmplitude.*": _generate_amplitude_function,
    "QuadraticForm.*": _generate_quadratic_form,
}
