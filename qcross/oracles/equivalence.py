"""The equivalence oracle, shared by campaigns, `compare`, `check` and `qcross.testing`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from qcross.oracles.observables import compare_observables, get_basis_measurement, get_joint_measurement
from qcross.oracles.preparations import find_preparations
from qcross.program import Bit, Program
from qcross.program.observables import Observable
from qcross.program.validation import is_unitary
from qcross.reference import Intractable, Layout, Preserves, difference
from qcross.reference.evolution import State
from qcross.reference.outputs import MAX_AMPLITUDES
from qcross.reference.simulation import Simulation, complete_permutation

type ObservablePairs = Sequence[tuple[Observable, Observable]]
type BitMap = Mapping[Bit, Bit]


@dataclass(frozen=True)
class Criterion:
    """The property to compare, its tolerance and the input domain. Qubit indices refer to the expected program."""

    preserves: Preserves
    tolerance: float
    zero_qubits: frozenset[int] = frozenset()
    max_amplitudes: int = MAX_AMPLITUDES
    is_symmetric: bool = False
    """State preparations in the actual program may also assume that their qubits start at zero."""
    maximize: bool = False
    """Report the largest distance, instead of the first one found that exceeds `tolerance`."""
    discarded_qubits: frozenset[int] = frozenset()
    """Qubits whose final state is not compared."""


@dataclass(frozen=True)
class Discrepancy:
    kind: Literal["output", "phase", "observable", "correlation"]
    distance: float
    """For "phase", the signed angle in radians."""
    input_state: State | None = None
    """The input that attains `distance`."""
    observable_index: int = 0


def check_equivalence(
    expected: Program,
    actual: Program,
    criterion: Criterion,
    layout: Layout | None = None,
    bits: BitMap | None = None,
    observables: ObservablePairs = (),
) -> Discrepancy | None:
    """Return None if the programs agree on every input. Raise Intractable if that is undecidable.

    Symbols evaluate to their bound values. Each pair in `observables` is evaluated after `expected` and `actual`,
    with the wire indices of the respective program.
    """

    def check_inputs(zero_qubits: frozenset[int]) -> Discrepancy | None:
        input_criterion = replace(criterion, zero_qubits=zero_qubits)
        if observables:
            return _compare_with_observables(expected, actual, input_criterion, layout, bits, observables)
        return _compare_outputs(expected, actual, input_criterion, layout, bits)

    preparations = find_preparations(expected)
    zero_qubits, is_defined = criterion.zero_qubits | preparations.zero_qubits, preparations.is_defined
    if criterion.is_symmetric:
        preparations = find_preparations(actual)
        initial_wires = layout.initial if layout else range(expected.num_qubits)
        zero_qubits |= {qubit for qubit, wire in enumerate(initial_wires) if wire in preparations.zero_qubits}
        is_defined &= preparations.is_defined
    discrepancy = check_inputs(zero_qubits)
    if discrepancy is None or is_defined:
        return discrepancy
    # On non-zero inputs, the discrepancy may come from how a preparation is completed to a unitary.
    if discrepancy := check_inputs(frozenset(range(expected.num_qubits))):
        return discrepancy
    raise Intractable("a state preparation acts on qubits that may not be zero")


def _compare_outputs(
    expected: Program, actual: Program, criterion: Criterion, layout: Layout | None, bits: BitMap | None
) -> Discrepancy | None:
    discarded_qubits = sorted(criterion.discarded_qubits)
    result = difference(
        expected,
        actual,
        criterion.preserves,
        tolerance=criterion.tolerance,
        zero_qubits=criterion.zero_qubits,
        discarded_qubits=discarded_qubits,
        layout=layout,
        bits=bits,
        max_amplitudes=criterion.max_amplitudes,
        maximize=criterion.maximize,
    )
    if not result.distance <= criterion.tolerance:
        distance = result.distance
        is_pure = not discarded_qubits and is_unitary(expected.operations) and is_unitary(actual.operations)
        if is_pure and result.counterexample is not None and distance < 1 + 1e-9:
            distance = 2 * math.sin(math.asin(min(distance, 1)) / 2)  # The Euclidean distance of the states.
        return Discrepancy("output", distance, result.counterexample)
    return None if abs(result.phase) <= criterion.tolerance else Discrepancy("phase", result.phase)


def _select_joint_samples(observables: ObservablePairs, shot_group: str) -> ObservablePairs:
    """Return the pairs in `shot_group`, excluding any that shares a qubit with an earlier pair."""
    joint_pairs, used_qubits = [], set[tuple[int, int]]()
    for pair in observables:
        qubits = {(side, qubit) for side, observable in enumerate(pair) for qubit in observable.qubits}
        if all(observable.shot_group == shot_group for observable in pair) and used_qubits.isdisjoint(qubits):
            joint_pairs.append(pair)
            used_qubits |= qubits
    return joint_pairs


def _compare_with_observables(
    expected: Program,
    actual: Program,
    criterion: Criterion,
    layout: Layout | None,
    bits: BitMap | None,
    observables: ObservablePairs,
) -> Discrepancy | None:
    """Compare each observable's result, and then the state of the qubits that none of them consumes."""
    if max(math.prod(program.shape) for program in (expected, actual)) > criterion.max_amplitudes:
        raise Intractable("too wide to simulate")
    layout = layout or Layout(*[tuple(range(expected.num_qubits))] * 2)
    final_wires = complete_permutation(layout.final, actual.num_qubits)
    inputs = tuple(qubit for qubit in range(expected.num_qubits) if qubit not in criterion.zero_qubits)
    sides = ((expected, inputs), (actual, tuple(layout.initial[qubit] for qubit in inputs)))
    distribution_criterion = replace(criterion, preserves=Preserves.DISTRIBUTION)
    consumed_qubits, retained_qubits = set[int](), set[int]()
    for index, (left, right) in enumerate(observables):
        logical_qubits = [final_wires.index(qubit) for qubit in right.qubits]
        (retained_qubits if left.kind == "state" else consumed_qubits).update(left.qubits, logical_qubits)
        if left.kind == "state":
            distance = float(list(left.qubits) != logical_qubits)
        elif left.kind == "outcomes" and len(left.qubits) != len(right.qubits):
            distance = 1.0
        elif left.kind == "outcomes":
            measured_programs = get_basis_measurement(expected, left), get_basis_measurement(actual, right)
            discrepancy = _compare_outputs(*measured_programs, distribution_criterion, layout, None)
            distance = discrepancy.distance if discrepancy else 0.0
        else:
            simulations = [Simulation(*side, frozenset(), criterion.max_amplitudes) for side in sides]
            distance = compare_observables(simulations, (left, right), criterion.tolerance)
        if not distance <= criterion.tolerance:
            return Discrepancy("observable", distance, observable_index=index)
    for group in ("wires", "pauli"):
        if len(joint_pairs := _select_joint_samples(observables, group)) > 1:
            expected_observables, actual_observables = zip(*joint_pairs, strict=True)
            measured_programs = (
                get_joint_measurement(expected, expected_observables),
                get_joint_measurement(actual, actual_observables),
            )
            if discrepancy := _compare_outputs(*measured_programs, distribution_criterion, layout, None):
                return Discrepancy("correlation", discrepancy.distance)
    discarded_qubits = criterion.discarded_qubits | (consumed_qubits - retained_qubits)
    residual_criterion = replace(criterion, discarded_qubits=discarded_qubits)
    return _compare_outputs(expected, actual, residual_criterion, layout, bits)
