"""Binding the arguments of a step's runtime function."""

from typing import Any

from qcross.oracles.contracts import Options
from qcross.platforms.inlining import inline_invocation, list_parameters
from qcross.platforms.platform import Platform
from qcross.platforms.reference_writer import ReferenceWriter
from qcross.platforms.rendering import render_template
from qcross.platforms.scripts import format_text_literal
from qcross.platforms.steps import Step
from qcross.program import Program
from qcross.runtime.protocol import Invocation


def make_invocation(
    platform: Platform, step: Step, program: Program, options: Options, function: str = ""
) -> Invocation:
    """Return the call of `step`, or of another `function` that takes its arguments, such as a postcondition."""
    module, name = platform.resolve_function(function or step.call)
    arguments: dict[str, Any] = {}
    for parameter in list_parameters(module, name):
        if parameter in step.arguments:
            arguments[parameter] = step.arguments[parameter](program, options)
        elif parameter in options:
            arguments[parameter] = options[parameter]
        elif parameter in platform.arguments:
            arguments[parameter] = platform.arguments[parameter](program, options)
        elif parameter == "keywords":
            arguments[parameter] = {
                key: options[key] for key, choices in step.keywords.items() if options[key] != choices[0]
            }
        elif parameter == "component":
            arguments[parameter] = step.component or step.name
        elif parameter == "features":
            arguments[parameter] = program.features
        elif parameter == "qubit_count":
            arguments[parameter] = program.num_qubits
    return Invocation(module, name, arguments, () if function else step.outputs or (step.default_output,))


def make_code(
    platform: Platform, step: Step, program: Program, options: Options, function: str = ""
) -> str | Invocation:
    """Return the code that an SDK process runs for `step`: a function call, or the emitted source of a circuit."""
    if function or step.call:
        return make_invocation(platform, step, program, options, function)
    if isinstance(step, ReferenceWriter):
        return f"text = {format_text_literal(step.write_text(program, options))}"
    context = {"step": step, "options": options, **options, "program": program}
    return render_template(platform, step.template, context)


def to_source(code: str | Invocation) -> str:
    return code if isinstance(code, str) else inline_invocation(code)


def render_matrix_source(
    platform: Platform, program: Program, variable: str, qubit_count: int, has_layout: bool
) -> str:
    """Return statements that assign the unitary of `circuit`, on its first `qubit_count` qubits, to `variable`."""
    assert platform.matrix, f"{platform.name} is a converter, so its target computes matrices."
    options = {"width": qubit_count, "has_layout": has_layout}
    invocation = make_invocation(platform, platform.matrix, program, options)
    return inline_invocation(invocation._replace(outputs=(variable,)))
