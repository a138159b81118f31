"""The order in which the methods are tried. Each returns a verdict only if it has a bound that implies it."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from qcross.oracles.equivalence import BitMap, Criterion, check_equivalence
from qcross.oracles.wide.cancellation import cancel_prefix, cancel_suffix
from qcross.oracles.wide.circuits import add_matrices, fuse_gates
from qcross.oracles.wide.counterexamples import find_counterexample, find_stabilizer_input
from qcross.oracles.wide.problems import Decompositions, Problem, Verdict, build_problem
from qcross.oracles.wide.qcec import check_with_qcec
from qcross.oracles.wide.residuals import check_residual
from qcross.program import Program
from qcross.reference import Intractable, Layout, Preserves

STIM_METHOD = "Stim"
_OPTIONAL_SEARCH_SECONDS = 4.0
_MAX_COMPILER_ERROR = 1e-3
"""An upper limit on the error that a compiler's approximation of one block is expected to have."""


def decide_equivalence(
    expected: Program,
    actual: Program,
    criterion: Criterion,
    layout: Layout,
    bits: BitMap,
    decompositions: Decompositions,
    timeout_seconds: float,
) -> Verdict:
    """Compare two programs of one width without simulating them. `layout.initial` must be the identity."""
    deadline, tolerance = time.thread_time() + timeout_seconds, criterion.tolerance
    with suppress(Intractable):
        criterion_for_stim = replace(criterion, max_amplitudes=1)
        if check_equivalence(expected, actual, criterion_for_stim, layout, bits):
            example = find_stabilizer_input(expected, actual, criterion_for_stim, layout, bits, deadline)
            return Verdict(
                "different", STIM_METHOD, 0.5, "The stabilizer groups differ.", counterexample=example
            )
        if criterion.preserves != Preserves.PHASE:
            return Verdict("equivalent", STIM_METHOD)
    reasons: dict[str, None] = {}
    try:
        problem = build_problem(expected, actual, criterion, layout, bits, decompositions)
        for verdict, is_reported in _iterate_verdicts(problem, tolerance, deadline):
            if verdict.outcome != "undecided":
                return verdict
            if is_reported and verdict.reason:
                reasons[verdict.reason] = None
    except Intractable as error:
        reasons[f"Cancellation does not apply, because {error}."] = None
    except TimeoutError:
        reasons[f"The comparison timed out after {timeout_seconds:g} seconds."] = None
    return Verdict("undecided", reason=" ".join(reasons))


def _iterate_verdicts(problem: Problem, tolerance: float, deadline: float) -> Iterator[tuple[Verdict, bool]]:
    """Yield the verdict of each method, cheapest first, and whether the user should see why it is undecided."""
    expected, actual = (fuse_gates(add_matrices(circuit)) for circuit in (problem.expected, problem.actual))
    fused_problem = replace(problem, expected=expected, actual=actual)
    # Fusion finds the routing swaps, and so where each ancilla ends.
    sources = fused_problem.match_ancillas()
    problem, fused_problem = problem.permute_outputs(sources), fused_problem.permute_outputs(sources)

    def add_product_input(verdict: Verdict) -> Verdict:
        """A product state is easier to use than the input that cancellation yields."""
        if not verdict.wires:
            return verdict
        search_deadline = min(deadline, time.thread_time() + _OPTIONAL_SEARCH_SECONDS)
        result = find_counterexample(fused_problem, tolerance, search_deadline)
        return replace(verdict, counterexample=result.counterexample) if result else verdict

    # Without matrices, only equal gates cancel. That preserves the gates that Stim and QCEC need.
    literal_residual = cancel_suffix(cancel_prefix(problem, 0, deadline), 0, deadline)
    yield add_product_input(check_residual(literal_residual, tolerance, deadline)), False
    residual = fused_problem
    max_errors = (min(tolerance / 10, _MAX_COMPILER_ERROR), _MAX_COMPILER_ERROR)
    for max_error in dict.fromkeys(max_errors):
        residual = cancel_suffix(
            cancel_prefix(residual, max_error, deadline), max_error, deadline
        ).fuse_circuits()
        yield add_product_input(check_residual(residual, tolerance, deadline)), max_error == max_errors[-1]
        for relaxed_residual in _iterate_relaxations(residual, max_error, deadline):
            yield check_residual(relaxed_residual, tolerance, deadline), False
    # QCEC gets at least half of the remaining time.
    if verdict := find_counterexample(fused_problem, tolerance, (time.thread_time() + deadline) / 2):
        yield verdict, True
    yield check_with_qcec(literal_residual, tolerance, deadline), True


def _iterate_relaxations(problem: Problem, max_error: float, deadline: float) -> Iterator[Problem]:
    """Cancel further by comparing every output, and then also every input. That can show only equivalence."""
    problem = replace(problem, preserves_distance=False)
    if problem.measured_outputs or problem.discarded_outputs:
        problem = replace(problem, measured_outputs=frozenset(), discarded_outputs=frozenset())
        yield (problem := cancel_suffix(problem, max_error, deadline).fuse_circuits())
    if active_zero_wires := problem.zero_wires & problem.expected.get_active_wires():
        problem = replace(problem, zero_wires=problem.zero_wires - active_zero_wires)
        yield cancel_prefix(problem, max_error, deadline).fuse_circuits()
