"""The contracts of pytket's calls, and their tolerances."""

from dataclasses import replace
from functools import partial

from qcross.platforms import Contract
from qcross.platforms.pytket.features import SYNTHESIS_FEATURES
from qcross.platforms.step_builders import make_contract
from qcross.program import Program
from qcross.reference import Preserves

_ANGLE_TOLERANCE = 1e-9
"""pytket treats angles within 1e-11 half-turns as equal (EPS, in Utils/Constants.hpp)."""
_SYNTHESIS_TOLERANCE = 1e-6
"""An angle near zero that is recovered from its cosine has only half of a double's significant digits."""
ROUNDING_TOLERANCES = {"": _SYNTHESIS_TOLERANCE}
"""A profiler does not see calls of pytket's native code, so the pattern matches any function."""


def _allow_synthesis_error(contract: Contract, program: Program) -> Contract:
    if program.features.isdisjoint(SYNTHESIS_FEATURES) and "control" not in program.features:
        return contract
    return replace(contract, per_gate_tolerance=max(contract.per_gate_tolerance, _SYNTHESIS_TOLERANCE))


make_pytket_contract = partial(make_contract, _allow_synthesis_error, per_gate_tolerance=_ANGLE_TOLERANCE)
EXACT = make_pytket_contract(Preserves.PHASE)
UP_TO_PHASE = make_pytket_contract(Preserves.STATE)
DISTRIBUTION = make_pytket_contract(Preserves.DISTRIBUTION)
SYNTHESIS = make_pytket_contract(Preserves.PHASE, per_gate_tolerance=_SYNTHESIS_TOLERANCE)
SYNTHESIS_UP_TO_PHASE = make_pytket_contract(Preserves.STATE, per_gate_tolerance=_SYNTHESIS_TOLERANCE)
make_classical_contract = partial(make_pytket_contract, per_gate_tolerance=2e-5)
"""`unique_unit_row` treats an entry within 1e-11 of 1 as 1, which leaves 4.5e-6 for the rest of its column."""
