"""pytket's steps, and the arguments and limits that they share."""

from dataclasses import replace

from qcross.platforms import Options, Step
from qcross.platforms.pytket.features import NOT_REBASED
from qcross.platforms.pytket.steps import build, compilers, formats, methods, passes, simulators
from qcross.platforms.pytket.steps.preconditions import check_unboxed_size
from qcross.platforms.steps import Arguments
from qcross.program import Program

__all__ = ["ARGUMENTS", "STEPS", "build", "simulators"]

ARGUMENTS: Arguments = {
    "options": lambda _, options: dict(options),
    "parameters": lambda _, options: passes.get_pass_parameters(options),
    "has_only_gates": lambda program, _: program.features.isdisjoint(NOT_REBASED),
}


def _add_shared_fields(step: Step) -> Step:
    def check_input(program: Program, options: Options) -> str | None:
        opens_boxes = step.relation != "serialization" and step.name != "DecomposeBoxes-unrestricted"
        reason = check_unboxed_size(program, options, 30_000) if opens_boxes else None
        return reason or (step.check_precondition and step.check_precondition(program, options))

    # A C++ exception has no Python frame, and std::out_of_range is translated to IndexError.
    return replace(
        step, check_precondition=check_input, native_error_pattern=r"\w::at\b|_M_range_check|^port ids must"
    )


_MODULES = (compilers, formats, methods, passes, simulators)
STEPS = tuple(_add_shared_fields(step) for module in _MODULES for step in module.STEPS)
