"""The search for the input on which a metric is largest.

On a random input, an error in a small subspace is attenuated by up to the dimension of the input space. A
metric is the maximum of <v|H|v> over a family of Hermitian operators H, so the search alternates between
choosing H for the input v and a Rayleigh-Ritz step on the span of v and Hv. One such step reverses the
attenuation of an isolated error. Every value returned is attained by a concrete input.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from qcross.reference.branching import Branches, Intractable, Memory, get_probability
from qcross.reference.evolution import State
from qcross.reference.simulation import Simulation, SimulationResult

type Operator = Callable[[int, Memory, State], State]
"""Applies a Hermitian operator to one branch of the output of the simulation with the given index."""
type Metric = Callable[[Sequence[Branches]], tuple[float, Operator]]
"""Returns the distance between the outputs, and an operator whose expectations over all branches sum to it."""

SAFETY_FACTOR = 1e3
"""The overlap of a random input with a given direction is below its mean by this factor with probability 1e-6."""
MAX_STEPS = 100
_CONVERGENCE_THRESHOLD = 1e-4
"""With `maximize`, the search ends when a step improves the value by less than this fraction."""


def is_negligible(residual: float, input_dimension: int, tolerance: float) -> bool:
    """Return whether a linear map with the norm `residual` on a random input has a norm within `tolerance`."""
    return residual * math.sqrt(input_dimension) * SAFETY_FACTOR <= tolerance


def find_worst_input(
    simulations: Sequence[Simulation],
    metric: Metric,
    tolerance: float,
    random_results: Sequence[SimulationResult],
    *,
    maximize: bool = False,
) -> tuple[float, State]:
    """Return a value of `metric` and its input. The value exceeds `tolerance` if that of any input does.

    `random_results` holds each simulation's `run_random_input()`. Raises Intractable if the search is inconclusive.
    """
    vector, results = simulations[0].get_random_input(), random_results
    attenuation = vector.size * SAFETY_FACTOR if vector.size > 1 else 1.0
    # A lower bound on the overlap of `vector` with any direction in which the metric exceeds `tolerance`.
    min_overlap = 1 / (math.sqrt(vector.size) * SAFETY_FACTOR)
    previous_value = 0.0
    for step in range(MAX_STEPS):
        error_bound = _get_error_bound(results, tolerance)
        if math.isnan(error_bound):
            return math.nan, vector
        value, operator = metric([result.branches for result in results])
        if (lower_bound := value - error_bound) > tolerance:
            is_converged = value <= previous_value * (1 + _CONVERGENCE_THRESHOLD) or step == MAX_STEPS - 1
            if not maximize or is_converged or vector.size == 1:
                return lower_bound, vector
        else:
            truncated_mass = sum(result.truncated_probability for result in results)
            if truncated_mass and value + truncated_mass * attenuation > tolerance:
                raise Intractable("a loop may not terminate")
            if vector.size == 1 or (step == 0 and value * attenuation <= tolerance):
                return max(lower_bound, 0.0), vector
        if step == 0:
            results = [simulation.run(vector, record=True) for simulation in simulations]
        gradient = _get_gradient(simulations, results, operator, vector)
        results = ()  # Frees the states before the next runs.
        slope = math.sqrt(get_probability(gradient))
        if slope <= max(min_overlap * (tolerance - value), 1e-12 * value):
            return max(lower_bound, 0.0), vector
        gradient /= slope
        gradient_value = sum(
            np.vdot(state, operator(index, memory, state)).real
            for index, simulation in enumerate(simulations)
            for memory, state in simulation.run(gradient).branches.items()
        )
        ritz_values, ritz_vectors = np.linalg.eigh([[value, slope], [slope, gradient_value]])
        coefficients = ritz_vectors[:, np.abs(ritz_values).argmax()]
        vector = coefficients[0] * vector + coefficients[1] * gradient
        vector /= math.sqrt(get_probability(vector))
        # The step amplifies such a direction at least as a power iteration on H + norm(H) would.
        norm = float(np.abs(ritz_values).max())
        min_overlap = min(1.0, min_overlap * max(1.0, (tolerance + norm) / (2 * norm)))
        previous_value = value
        results = [simulation.run(vector, record=True) for simulation in simulations]
    raise Intractable("the distance search did not converge near the tolerance")


def _get_error_bound(results: Sequence[SimulationResult], tolerance: float) -> float:
    """Return the probability lost to truncation rather than to a difference, or NaN if an output is not finite."""
    total_probabilities = [sum(map(get_probability, result.branches.values())) for result in results]
    if not math.isfinite(total_probabilities[0]):
        raise Intractable("the state is not finite")
    lost_probability = max(0.0, 1 - total_probabilities[0] - results[0].truncated_probability)
    if lost_probability > max(2 * tolerance, 1e-10):
        raise Intractable("a loop may not terminate")
    truncated_mass = sum(result.truncated_probability for result in results)
    # Less than 1e-13 is rounding, which must not mask a metric that has a smaller tolerance.
    error_bound = truncated_mass + (lost_probability if lost_probability > 1e-13 else 0.0)
    return error_bound if math.isfinite(sum(total_probabilities)) else math.nan


def _get_gradient(
    simulations: Sequence[Simulation], results: Sequence[SimulationResult], operator: Operator, vector: State
) -> State:
    """Return the component of H `vector` that is orthogonal to `vector`."""
    gradient = np.zeros_like(vector)
    for index, (simulation, result) in enumerate(zip(simulations, results, strict=True)):
        assert result.tape is not None
        outputs = ((state, operator(index, memory, state)) for memory, state in result.branches.items())
        if isinstance(cotangent := result.tape.backpropagate(outputs), np.ndarray):
            gradient += simulation.get_input_view(cotangent)
    return np.asarray(gradient - np.vdot(vector, gradient) * vector)
