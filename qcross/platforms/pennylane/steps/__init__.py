"""PennyLane's steps."""

from dataclasses import replace

from qcross.platforms import Step
from qcross.platforms.pennylane.steps import build, compilers, formats, methods, passes, simulators
from qcross.platforms.pennylane.steps.preconditions import check_semantics

_IMPORTER_STYLES = frozenset({"style:clean-ancilla", "style:sum"})
"""Only the default sampler accepts these. With "clean-ancilla", an operator needs a zeroed wire, but steps are
checked on any input state. With "sum", it is a sum or a multiple, which has no decomposition."""


def _add_common_limits[AnyStep: Step](step: AnyStep) -> AnyStep:
    check_step = step.check_precondition or (lambda _program, _options: None)
    return replace(
        step,
        rejects=step.rejects if step.name == simulators.DEFAULT_SAMPLER else step.rejects | _IMPORTER_STYLES,
        check_precondition=lambda program, options: check_semantics(program) or check_step(program, options),
    )


BUILD = _add_common_limits(build.BUILD)
_MODULE_STEPS = (*passes.STEPS, *compilers.STEPS, *methods.STEPS, *formats.STEPS, *simulators.STEPS)
STEPS = tuple(map(_add_common_limits, _MODULE_STEPS))
