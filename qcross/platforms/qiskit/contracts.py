"""The contracts of Qiskit's calls: the preserved properties and their tolerances."""

from dataclasses import replace
from functools import partial

from qcross.platforms import Contract
from qcross.platforms.qiskit.features import get_style_features
from qcross.platforms.step_builders import make_contract
from qcross.program import Program
from qcross.program.features import get_gate_features
from qcross.program.instructions import count_executed_nodes
from qcross.reference import Preserves

ROUNDING = 1e-9
SYNTHESIS_ROUNDING = 1e-4
"""Two-qubit synthesis rounds to a special class within an infidelity of 1e-9 (TwoQubitWeylDecomposition's
default `fidelity`)."""
MATRIX_EQUALITY = 2e-5
"""Matrices are equal if their entries agree within a relative 1e-5 (`Operator.rtol`)."""
NEGLIGIBLE_ANGLE = 5e-6
"""Gates within an infidelity of 1e-12 count as equal (RemoveIdentityEquivalent) and as commuting
(CommutationChecker), so up to 2.4e-6 radians."""
ROUNDING_TOLERANCES = {
    r"^qiskit\.(synthesis|transpiler\.passes\.(?!utils))": SYNTHESIS_ROUNDING,
    r"^qiskit\.circuit\.library\.(generalized_gates|data_preparation).*:_define$": SYNTHESIS_ROUNDING,
    r"^qiskit\.circuit\.commutation": NEGLIGIBLE_ANGLE,
    r"^qiskit\.quantum_info.*:(equiv|__eq__|matrix_equal|is_\w+)$": MATRIX_EQUALITY,
}

_SYNTHESIS_FEATURES = get_gate_features("unitary prepare initialize") | {"power"}
"""Operations that are defined by a matrix, so that computing their definition runs synthesis."""
_PHASELESS_STYLES = get_style_features("clifford namesake")
"""A Clifford object is a tableau, which has no global phase. "namesake" marks an imported gate with a standard
gate's name: Qiskit identifies it by name, and OpenQASM has lost the phase of its definition."""


def _adjust_contract(contract: Contract, program: Program) -> Contract:
    """Scale the tolerance of `contract` by the node count of `program`, allowing for phase loss."""
    has_phase = program.features.isdisjoint(_PHASELESS_STYLES)
    preserved_property = contract.preserves if has_phase else min(contract.preserves, Preserves.STATE)
    node_count = count_executed_nodes(program.operations)
    return Contract(
        preserved_property, contract.requires_zero_state, ROUNDING + contract.per_gate_tolerance * node_count
    )


def _allow_synthesis(contract: Contract, program: Program) -> Contract:
    if program.features & _SYNTHESIS_FEATURES:
        contract = replace(contract, per_gate_tolerance=max(contract.per_gate_tolerance, SYNTHESIS_ROUNDING))
    return _adjust_contract(contract, program)


make_gate_contract = partial(
    make_contract, _allow_synthesis, preserves=Preserves.PHASE, per_gate_tolerance=ROUNDING
)
"""Creates the contract of a call that may use the synthesized definition of a matrix."""
make_structural_contract = partial(
    make_contract, _adjust_contract, preserves=Preserves.PHASE, per_gate_tolerance=ROUNDING
)
"""Creates the contract of a call that moves, removes or merges operations without unrolling them."""
EXACT_CONTRACT = make_structural_contract()
DEFAULT_CONTRACT = make_gate_contract()
STATE_CONTRACT = make_gate_contract(preserves=Preserves.STATE)
ZERO_STATE_CONTRACT = make_gate_contract(requires_zero_state=True)
SYNTHESIS_CONTRACT = make_gate_contract(per_gate_tolerance=SYNTHESIS_ROUNDING)
NEGLIGIBLE_ANGLE_CONTRACT = make_gate_contract(per_gate_tolerance=NEGLIGIBLE_ANGLE)
