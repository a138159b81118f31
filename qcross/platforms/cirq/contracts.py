"""The contracts that several steps share."""

import math
from dataclasses import replace
from functools import partial

from qcross.platforms import Contract, Options, step_builders
from qcross.platforms.cirq.gates import SHIFTED_GATES
from qcross.program import Block, Body, For, Operation, Program, evaluate_angle, walk
from qcross.program.instructions import get_targets
from qcross.reference import Preserves

ATOL = 1e-7
"""Per operation: ten times the `atol=1e-8` below which transformers drop a rotation."""
NEAR_IDENTITY = 1e-4
"""Per operation: ten times the `rtol=1e-5` with which `cirq.linalg.matrix_commutes` compares matrices."""
ROUNDING_TOLERANCES = {
    r"^cirq\.(linalg\.(?!combinators)|transformers\.(?!transformer_(api|primitives)))": NEAR_IDENTITY
}
_SINGLE_PRECISION = Contract(Preserves.PHASE, tolerance=1e-5, per_gate_tolerance=1e-6)


def estimate_gate_count(body: Body, control_count: int = 0) -> float:
    """Estimate the size of the decomposition. Each qubit of a gate multiplies its parts by four."""
    total = 0.0
    for node in body:
        if isinstance(node, Operation):
            total += 4 ** max(0, control_count + len(node.qubits) - 1)
        elif isinstance(node, Block):
            size = estimate_gate_count(node.body, control_count + len(node.qubits) - len(get_targets(node)))
            total += size * math.prod(abs(modifier.exponent) for modifier in node.modifiers)
        else:
            repetitions = len(node.values) if isinstance(node, For) else 1
            total += repetitions * sum(estimate_gate_count(block, control_count) for block in node.bodies)
    return total


def _adjust_tolerances(contract: Contract, program: Program) -> Contract:
    """Raise `contract`'s tolerance for the parts of wide gates, and for rounding in exponent * global shift."""
    rounding_error = 1e-14 * sum(
        abs(evaluate_angle(angle)) * (1 + abs(complex(node.data[0])) if node.name in SHIFTED_GATES else 1)
        for node in walk(program.operations)
        if isinstance(node, Operation)
        for angle in node.params
    )
    if contract.per_gate_tolerance:  # The call may decompose a gate, and `atol` applies to each part.
        rounding_error += ATOL * max(0, estimate_gate_count(program.operations) - program.size)
    return replace(contract, tolerance=contract.tolerance + rounding_error)


make_contract = partial(step_builders.make_contract, _adjust_tolerances)

EXACT = make_contract(Preserves.PHASE)
DISTRIBUTION = make_contract(Preserves.DISTRIBUTION)
SYNTHESIS = make_contract(tolerance=1e-6, per_gate_tolerance=ATOL)
COMMUTING = make_contract(tolerance=1e-6, per_gate_tolerance=NEAR_IDENTITY)
"""`cirq.equal_up_to_global_phase` has the same `rtol`, through `cirq.allclose_up_to_global_phase`."""


def get_folding_contract(program: Program, options: Options) -> Contract:
    """Require only the distribution if `program` measures: folding a gate into a measurement changes the state."""
    contract = SYNTHESIS(program, options)
    return replace(contract, preserves=Preserves.DISTRIBUTION) if "measure" in program.features else contract


def get_simulator_contract(program: Program, options: Options) -> Contract:
    contract = EXACT(program, options)
    return contract.compose_with(_SINGLE_PRECISION) if options.get("single") else contract
