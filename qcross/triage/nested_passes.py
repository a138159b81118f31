"""The passes whose nested calls are checked during tracing, because they must preserve the unitary."""

from functools import cache

from qcross.platforms import Platform, Reader, Transform
from qcross.platforms.steps import is_compiler_step
from qcross.program import Operation, Program
from qcross.reference.equivalence import Preserves

_UNITARY_PROGRAM = Program(1, (Operation("h", (0,)),))


@cache
def list_pass_names(platform: Platform) -> frozenset[str]:
    """Return the function names of the components that preserve a circuit's unitary in all of their steps."""
    is_preserving: dict[str, bool] = {}
    for step in platform.steps:
        if isinstance(step, Transform) and not isinstance(step, Reader):
            contract = step.get_contract(
                _UNITARY_PROGRAM, {name: values[0] for name, values in step.options.items()}
            )
            is_weaker = contract.preserves < Preserves.STATE or contract.requires_zero_state
            name = (step.component or step.name).rpartition(".")[2]
            has_exception = is_weaker or step.has_layout or not is_compiler_step(step)
            is_preserving[name] = is_preserving.get(name, True) and not has_exception
    return frozenset(name for name, value in is_preserving.items() if value)
