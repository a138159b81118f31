"""Comparison of the gates that remain after cancellation, one connected component at a time."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from qcross.oracles.equivalence import Criterion, Discrepancy, check_equivalence
from qcross.oracles.wide.circuits import build_inverse
from qcross.oracles.wide.factoring import compute_norm_bound
from qcross.oracles.wide.problems import Counterexample, Problem, Verdict, check_deadline
from qcross.program import Body, Instruction, Measure, Operation, Program, Register
from qcross.reference import Intractable, Layout, Preserves
from qcross.reference.evolution import State, apply_nodes, make_identity

METHOD = "cancellation"
_MAX_MATRIX_QUBITS = 8
_MAX_AMPLITUDES = 1 << 18
_MAX_SIMULATION_COST = 1 << 26
"""The limit on a component's amplitude count times its gate count."""
_MAX_ERROR = 0.1
_DYNAMIC_REASON = "Their gates do not cancel around a measurement, a reset, a channel or control flow."


@dataclass(frozen=True)
class _Component:
    """Wires that no gate connects to any other. The other fields index into `wires`."""

    wires: tuple[int, ...]
    expected: Body
    actual: Body
    final_wires: tuple[int, ...]
    """For each output wire of `expected`, that of `actual`."""
    zero_wires: frozenset[int]
    measured_wires: tuple[int, ...]
    discarded_wires: frozenset[int]

    def compute_error_bound(self) -> tuple[float, float]:
        """Return a bound on the distance in operator norm, which is subadditive, and the global phase."""
        width, gate_count = len(self.wires), len(self.expected) + len(self.actual)
        if width > _MAX_MATRIX_QUBITS or gate_count << 2 * width > _MAX_SIMULATION_COST:
            return math.inf, 0.0
        inputs = make_identity((2,) * width)
        for wire in self.zero_wires:
            inputs = inputs[..., ~inputs.take(1, axis=wire).reshape(-1, inputs.shape[-1]).any(axis=0)]
        expected = apply_nodes(inputs, self.expected, None)
        actual = apply_nodes(inputs, self.actual, None).transpose(*self.final_wires, width)
        # Each measurement outcome may have its own phase.
        summed_axes = tuple(axis for axis in range(width + 1) if axis not in self.measured_wires)
        phases = np.angle((expected.conj() * actual).sum(axis=summed_axes, keepdims=True))
        residual = actual - np.exp(1j * phases) * expected
        return compute_norm_bound(residual.reshape(1 << width, -1)), float(phases.flat[0])

    def find_discrepancy(self, tolerance: float) -> Discrepancy | None:
        """Compare by simulation or, if that is too costly, with Stim. Raise Intractable if neither applies."""
        width, gate_count = len(self.wires), len(self.expected) + len(self.actual)
        register = Register("c", len(self.measured_wires))
        programs = []
        for body, wires in ((self.expected, range(width)), (self.actual, self.final_wires)):
            qubits = tuple(wires[wire] for wire in self.measured_wires)
            measurements = [Measure(qubits, register.bits)] if qubits else []
            programs.append(Program(width, (*body, *measurements), (register,) if qubits else ()))
        has_state = len(self.measured_wires) + len(self.discarded_wires) < width
        criterion = Criterion(
            Preserves.STATE if has_state else Preserves.DISTRIBUTION,
            tolerance,
            self.zero_wires,
            _MAX_AMPLITUDES if gate_count << width <= _MAX_SIMULATION_COST else 1,
            maximize=width <= _MAX_MATRIX_QUBITS,
            discarded_qubits=self.discarded_wires,
        )
        return check_equivalence(
            programs[0], programs[1], criterion, Layout(tuple(range(width)), self.final_wires)
        )


def check_residual(problem: Problem, tolerance: float, deadline: float) -> Verdict:
    """Decide `problem` if its components are small or Clifford. An undecided verdict may give an upper bound."""
    gates = [*problem.expected.gates, *problem.actual.gates]
    if not all(gate.is_unitary for gate in gates):
        return Verdict("undecided", reason=_DYNAMIC_REASON)
    components = _split_components(problem)
    bounds = []
    for component in components:
        check_deadline(deadline)
        bounds.append(component.compute_error_bound())
    errors = [error for error, _ in bounds]
    upper_bound = problem.error + sum(errors)
    if upper_bound <= tolerance:
        phase = problem.actual.phase - problem.expected.phase + sum(phase for _, phase in bounds)
        return _check_phase(math.remainder(phase, math.tau) * problem.compares_phase, upper_bound, tolerance)
    for index in sorted(range(len(components)), key=lambda index: len(components[index].wires)):
        check_deadline(deadline)
        component, other_error = components[index], problem.error + sum(errors[:index] + errors[index + 1 :])
        can_differ = problem.preserves_distance and problem.error < _MAX_ERROR
        with suppress(Intractable):
            lower_limit = tolerance + problem.error
            if (
                can_differ
                and errors[index] > lower_limit
                and (result := component.find_discrepancy(lower_limit))
            ):
                counterexample = _build_counterexample(problem, component, result.input_state)
                distance = max(result.distance - problem.error, tolerance)
                return Verdict("different", METHOD, distance, "", component.wires, counterexample)
            can_agree = other_error < tolerance and not problem.compares_phase
            if can_agree and component.find_discrepancy(tolerance - other_error) is None:
                return Verdict("equivalent", METHOD)
    if upper_bound < _MAX_ERROR:
        return Verdict("undecided", reason=f"The distance is at most {upper_bound * 1.01:.3g}.")
    if not problem.preserves_distance:
        return Verdict("undecided", reason=_DYNAMIC_REASON)
    width = max((len(component.wires) for component in components), default=0)
    return Verdict(
        "undecided", reason=f"Cancellation leaves {len(gates):,} gates, on up to {width} connected qubits."
    )


def _check_phase(phase: float, error: float, tolerance: float) -> Verdict:
    if abs(phase) + error <= tolerance:
        return Verdict("equivalent", METHOD)
    if abs(phase) - 2 * error > tolerance:
        return Verdict(
            "different", METHOD, abs(phase), f"Only the global phase differs, by {phase:.4g} radians."
        )
    return Verdict("undecided", reason=f"The global phase differs by {phase:.3g} ± {2 * error:.3g} radians.")


def _split_components(problem: Problem) -> list[_Component]:
    """Return the components that affect an output. Idle wires are omitted."""
    circuits = problem.expected, problem.actual
    final_wires = dict(zip(problem.expected.outputs, problem.actual.outputs, strict=True))
    partition = DisjointSet(final_wires)
    for wires in (*final_wires.items(), *(gate.wires for circuit in circuits for gate in circuit.gates)):
        for wire in wires[1:]:
            partition.merge(wires[0], wire)
    groups = {partition[min(subset)]: sorted(subset) for subset in partition.subsets()}
    indices = {wire: index for group in groups.values() for index, wire in enumerate(group)}
    bodies = {root: (list[Instruction](), list[Instruction]()) for root in groups}
    for side, circuit in enumerate(circuits):
        for gate in circuit.gates:
            bodies[partition[gate.wires[0]]][side].append(gate.map_wires(indices).to_node())
    measured_wires = {problem.expected.outputs[index] for index in problem.measured_outputs}
    discarded_wires = {problem.expected.outputs[index] for index in problem.discarded_outputs}
    return [
        _Component(
            tuple(group),
            tuple(bodies[root][0]),
            tuple(bodies[root][1]),
            tuple(indices[final_wires[wire]] for wire in group),
            frozenset(indices[wire] for wire in group if wire in problem.zero_wires),
            tuple(indices[wire] for wire in group if wire in measured_wires),
            frozenset(indices[wire] for wire in group if wire in discarded_wires),
        )
        for root, group in groups.items()
        if (group[1:] or any(bodies[root])) and not discarded_wires.issuperset(group)
    ]


def _build_counterexample(
    problem: Problem, component: _Component, state: State | None
) -> Counterexample | None:
    """Return the input that the cancelled prefix maps to `state` on `component`, with zeros on the other wires."""
    if state is None:
        return None
    preparation = Operation(
        "prepare", component.wires, data=tuple((state / np.linalg.norm(state)).ravel().tolist())
    )
    inverse = build_inverse(problem.prefix, len(problem.expected.outputs))
    return Counterexample((preparation, inverse), "prefix")
