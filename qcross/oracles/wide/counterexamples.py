"""The search for a simple input on which two wide circuits differ. Finding none proves nothing."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np

from qcross.oracles.equivalence import BitMap, Criterion, check_equivalence
from qcross.oracles.wide.circuits import Circuit, build_inverse, compute_matrix
from qcross.oracles.wide.matrix_product_state import MatrixProductState
from qcross.oracles.wide.problems import Counterexample, Problem, Verdict, check_deadline
from qcross.program import Operation, Program
from qcross.reference import Intractable, Layout

METHOD = "matrix product state"
_PREPARATIONS = {"0": (), "1": ("x",), "+": ("h",), "-": ("x", "h"), "r": ("h", "s"), "l": ("h", "sdg")}
_BASIS_ALPHABETS = ("0", "1", "01", "01")
_SUPERPOSITION_ALPHABETS = ("+", "01+-rl", "01+-rl")
"""Each alphabet gives one input, whose letters are sampled from it."""
_STABILIZER_ALPHABETS = _BASIS_ALPHABETS + _SUPERPOSITION_ALPHABETS * 8


def _sample_labels(qubit_count: int, zero_wires: Collection[int], alphabets: Collection[str]) -> list[str]:
    rng = Random(0)
    labels = (
        "".join("0" if wire in zero_wires else rng.choice(alphabet) for wire in range(qubit_count))
        for alphabet in alphabets
    )
    return list(dict.fromkeys(labels))


def _build_product(label: str) -> Counterexample:
    gates = (Operation(name, (wire,)) for wire, letter in enumerate(label) for name in _PREPARATIONS[letter])
    return Counterexample(tuple(gates), "product", label)


def find_stabilizer_input(
    expected: Program, actual: Program, criterion: Criterion, layout: Layout, bits: BitMap, deadline: float
) -> Counterexample | None:
    """Return a product state on which two Clifford programs differ."""
    zero_criterion = replace(criterion, zero_qubits=frozenset(range(expected.num_qubits)))
    with suppress(TimeoutError):
        for label in _sample_labels(expected.num_qubits, criterion.zero_qubits, _STABILIZER_ALPHABETS):
            check_deadline(deadline)
            preparation = (example := _build_product(label)).preparation
            left, right = (
                replace(side, operations=preparation + side.operations) for side in (expected, actual)
            )
            if check_equivalence(left, right, zero_criterion, layout, bits):
                return example
    return None


def find_counterexample(problem: Problem, tolerance: float, deadline: float) -> Verdict | None:
    """Simulate the fused, uncancelled circuits of `problem` on a few inputs that stay weakly entangled."""
    gates = (*problem.expected.gates, *problem.actual.gates)
    if not problem.preserves_distance or any(gate.matrix is None for gate in gates):
        return None
    with suppress(TimeoutError):
        for label, compute_distance in _iterate_attempts(problem):
            with suppress(Intractable):
                if (distance := compute_distance(problem, label, deadline) - 2 * problem.error) > tolerance:
                    is_preimage = compute_distance is _compare_preimage_outcomes
                    example = (
                        _build_preimage(problem.expected, label) if is_preimage else _build_product(label)
                    )
                    return Verdict("different", METHOD, distance, counterexample=example)
    return None


def _iterate_attempts(problem: Problem) -> Iterator[tuple[str, Callable[[Problem, str, float], float]]]:
    """Yield labels, each with a function that gives a lower bound on the trace distance. The cheapest are first."""
    outputs, zero_wires = problem.expected.outputs, problem.zero_wires
    for alphabets in (_BASIS_ALPHABETS, _SUPERPOSITION_ALPHABETS):
        labels = _sample_labels(len(outputs), zero_wires, alphabets)
        yield from ((label, _compare_reduced_states) for label in labels)
        if not problem.measured_outputs and not problem.discarded_outputs:
            yield from ((label, _compare_states) for label in labels)
        elif alphabets is _BASIS_ALPHABETS and zero_wires.isdisjoint(problem.expected.get_active_wires()):
            zero_outputs = {index for index, wire in enumerate(outputs) if wire in zero_wires}
            for label in _sample_labels(len(outputs), zero_outputs, alphabets):
                yield label, _compare_preimage_outcomes


def _build_preimage(circuit: Circuit, label: str) -> Counterexample:
    flips = (Operation("x", (wire,)) for wire, bit in zip(circuit.outputs, label, strict=True) if bit == "1")
    return Counterexample((*flips, build_inverse(circuit.gates, len(label))), "preimage", label)


def _compare_reduced_states(problem: Problem, label: str, deadline: float) -> float:
    """Return the largest trace distance between the states, or the outcomes, of one output qubit."""
    states = [_simulate(label, circuit, deadline) for circuit in (problem.expected, problem.actual)]
    expected, actual = (state.compute_reduced_states() for state in states)
    distance = 0.0
    for wire in expected.keys() - problem.discarded_outputs:
        population, coherence = np.abs(expected[wire][0] - actual[wire][0])
        distance = max(distance, math.hypot(population, 0 if wire in problem.measured_outputs else coherence))
    return distance - sum(state.error for state in states)


def _compare_states(problem: Problem, label: str, deadline: float) -> float:
    state = _simulate_round_trip(label, problem.actual, problem.expected.invert(), deadline)
    return math.sqrt(state.compute_nonzero_probability(range(len(label)))) - state.error


def _compare_preimage_outcomes(problem: Problem, label: str, deadline: float) -> float:
    """Return the probability of another outcome than `label`, on the input that must give only that one."""
    state = _simulate_round_trip(label, problem.expected.invert(), problem.actual, deadline)
    compared_outputs = set(range(len(label))) - problem.discarded_outputs
    return state.compute_nonzero_probability(compared_outputs) - state.error if compared_outputs else 0.0


def _simulate(label: str, circuit: Circuit, deadline: float) -> MatrixProductState:
    state = MatrixProductState(len(label))
    for wire, letter in enumerate(label):
        for name in _PREPARATIONS[letter]:
            state.apply_gate(compute_matrix(Operation(name, (0,))), (wire,))
    state.apply_circuit(circuit, deadline)
    return state


def _simulate_round_trip(label: str, first: Circuit, second: Circuit, deadline: float) -> MatrixProductState:
    """Prepare `label`, apply both circuits, and undo the preparation."""
    state = _simulate(label, first, deadline)
    state.apply_circuit(second, deadline)
    for wire, letter in enumerate(label):
        for name in reversed(_PREPARATIONS[letter]):
            state.apply_gate(compute_matrix(Operation(name, (0,))).conj().T, (wire,))
    return state
