"""The step declarations. The functions that they call are in `runtime`."""

from dataclasses import replace

from qcross.platforms import Step
from qcross.platforms.cirq.steps import compilers, formats, library, methods, passes, protocols, simulators
from qcross.platforms.cirq.steps.paulis import PAULI_STEPS

DEFAULT_SAMPLER = "Simulator.run"
_STEPS = (
    *(*methods.REPLACE_KEY_STEPS, *compilers.STEPS, *passes.STEPS, *library.STEPS, *formats.STEPS),
    *(*methods.STEPS, *protocols.STEPS, *simulators.STEPS, *protocols.REPRESENTATION_STEPS, formats.DIAGRAM),
    *(*PAULI_STEPS, library.HAMILTONIAN, *compilers.CONTRIB_STEPS, formats.QUIRK),
)


def _complete_step(step: Step) -> Step:
    """Default the component of "name-variant" to "name", and reject two styles that only the importer sets.

    "piecewise": SymPy takes minutes to simplify the angles of a symbolic √iSWAP decomposition.
    "simultaneous": the order is undefined in a moment that both writes a key and uses it elsewhere. The default
    sampler follows the stored order, as the importer does, and a reproducer needs it to show a reordering.
    """
    styles = {"style:piecewise"} | ({"style:simultaneous"} if step.name != DEFAULT_SAMPLER else set())
    name, _, variant = step.name.partition("-")
    return replace(step, component=step.component or (variant and name), rejects=step.rejects | styles)


STEPS = tuple(map(_complete_step, _STEPS))
