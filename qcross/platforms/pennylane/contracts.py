"""The contracts of PennyLane's steps."""

from dataclasses import replace

from qcross.platforms import Contract, Options
from qcross.platforms.pennylane.features import iter_gates
from qcross.platforms.step_builders import make_contract
from qcross.program import Program, evaluate_angle
from qcross.reference import Preserves


def _add_rounding_error(contract: Contract, program: Program) -> Contract:
    """Add the rounding error of `program`'s angles to `contract.tolerance`. A double has about 16 digits."""
    angle_sum = sum(abs(evaluate_angle(angle)) for node in iter_gates(program) for angle in node.params)
    return replace(contract, tolerance=contract.tolerance + 1e-13 * angle_sum)


EXACT = make_contract(_add_rounding_error, Preserves.PHASE)
DECOMPOSED = make_contract(_add_rounding_error, Preserves.PHASE, per_gate_tolerance=1e-6)
"""Euler angles are computed by arccos, which loses half of the significant digits near 0 and π."""
SIMPLIFIED = make_contract(_add_rounding_error, Preserves.PHASE, per_gate_tolerance=2e-4)
"""`_can_replace` rounds an angle of up to 4π to a special value within np.allclose's relative 1e-5."""
ROUNDING_TOLERANCES = {
    r"^pennylane\..*:_can_replace$": 2e-4,
    r"^pennylane\.(transforms\.(?!core)|.*decomposition)": 1e-6,
}
UP_TO_PHASE = make_contract(_add_rounding_error, per_gate_tolerance=1e-6)
MATCHED = make_contract(_add_rounding_error)
RELABELED = make_contract(_add_rounding_error, Preserves.PHASE, requires_zero_state=True)
"""`undo_swaps` relabels the wires before each swap, which permutes the input state."""
DEFERRED = make_contract(_add_rounding_error, Preserves.DISTRIBUTION, requires_zero_state=True)
"""An ancilla of `defer_measurements` may take the label of an idle wire."""


def get_synthesis_contract(program: Program, options: Options) -> Contract:
    """`epsilon` bounds an operator norm, but the oracle compares density matrices on a random vector."""
    return Contract(tolerance=10 * options["epsilon"]).compose_with(DECOMPOSED(program, options))
