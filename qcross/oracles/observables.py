import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from qcross.program import Measure, Operation, Program, Register
from qcross.program.editing import get_unused_name
from qcross.program.gates import Matrix
from qcross.program.observables import Factor, Observable, Terms
from qcross.reference.branching import Branches, Memory
from qcross.reference.evolution import State, apply_matrix
from qcross.reference.metrics import SIDE_FACTORS
from qcross.reference.simulation import Simulation
from qcross.reference.worst_case import Operator, find_worst_input


def get_basis_measurement(program: Program, observable: Observable) -> Program:
    """Return `program` with an "outcomes" observable measured into its only output register."""
    qubits = observable.qubits
    gates = [_make_unitary(matrix, *(qubits[i] for i in axes)) for matrix, axes in observable.basis_change]
    return _append_measurement(program, gates, qubits)


def _make_unitary(matrix: Matrix, *qubits: int) -> Operation:
    return Operation("unitary", qubits, data=tuple(matrix.ravel().tolist()))


def get_joint_measurement(program: Program, observables: Sequence[Observable]) -> Program:
    """Return `program` with one shot of `observables`, which share a `shot_group` and have disjoint qubits."""
    gates, measured_qubits = list[Operation](), list[int]()
    for observable in observables:
        if observable.shot_group == "wires":
            measured_qubits += observable.qubits
            continue
        _, (sign, factors) = observable.projectors[max(observable.projectors)]
        qubits = [observable.qubits[index] for _, (index,) in factors]
        for qubit, (matrix, _) in zip(qubits, factors, strict=True):
            rotation = np.linalg.eigh(-matrix)[1].conj().T.astype(complex)  # Eigenvalue 1 becomes bit 0.
            gates.append(_make_unitary(rotation, qubit))
        gates += [Operation("cx", (qubit, qubits[0])) for qubit in qubits[1:]]
        gates += [Operation("x", (qubits[0],))] if sign < 0 else []
        measured_qubits.append(qubits[0])
    return _append_measurement(program, gates, tuple(measured_qubits))


def _append_measurement(program: Program, gates: Sequence[Operation], qubits: tuple[int, ...]) -> Program:
    register = Register(get_unused_name(program, "outcome"), len(qubits))
    operations = (*program.operations, *gates, Measure(qubits, register.bits))
    variables = (replace(existing_register, kind="variable") for existing_register in program.registers)
    return replace(program, operations=operations, registers=(*variables, register))


def compare_observables(
    simulations: Sequence[Simulation], observables: Sequence[Observable], tolerance: float
) -> float:
    """Return half the largest difference in expectation, relative to the operators' norm.

    Each sequence has one element per side. The result exceeds `tolerance` if it does so on any input.
    """
    results = [simulation.run_random_input() for simulation in simulations]

    def compare_moments(operators: Sequence[Terms], power: int = 1) -> float:
        compute_metric = partial(_evaluate_moments, observables, operators, power, _get_scale(operators))
        return find_worst_input(simulations, compute_metric, tolerance, results)[0]

    expected, actual = observables
    if expected.kind == "mean":
        return compare_moments([expected.operator, actual.operator])
    if expected.kind == "variance":
        # A variance is invariant under negation, and under adding a multiple of the identity.
        operators = [_subtract_trace(observable.operator) for observable in observables]
        negated_terms = tuple((-coefficient, factors) for coefficient, factors in operators[1])
        mean_distance = min(compare_moments(operators), compare_moments([operators[0], negated_terms]))
        return max(mean_distance, compare_moments(operators, power=2))
    eigenvalues = [*expected.projectors, *actual.projectors]
    resolution = tolerance * max(map(abs, eigenvalues))
    return max(
        compare_moments([_get_projector(observable, eigenvalue, resolution) for observable in observables])
        for eigenvalue in eigenvalues
    )


def _get_projector(observable: Observable, eigenvalue: float, resolution: float) -> Terms:
    projectors = observable.projectors.items()
    return tuple(term for key, terms in projectors if abs(key - eigenvalue) <= resolution for term in terms)


def _subtract_trace(operator: Terms) -> Terms:
    mean = sum(
        coefficient * math.prod(float(np.trace(matrix).real) / len(matrix) for matrix, _ in factors)
        for coefficient, factors in operator
    )
    return (*operator, (-mean, ()))


def _get_scale(operators: Sequence[Terms]) -> float:
    """Return a bound on the norms of `operators`. Identity terms contribute only their rounding error."""

    def get_norm(factors: Sequence[Factor]) -> float:
        return math.prod(float(np.linalg.norm(matrix, 2)) for matrix, _ in factors) if factors else 1e-6

    norm_bounds = (sum(abs(weight) * get_norm(factors) for weight, factors in terms) for terms in operators)
    return max(norm_bounds) or 1.0


def _evaluate_moments(
    observables: Sequence[Observable],
    operators: Sequence[Terms],
    power: int,
    scale: float,
    outputs: Sequence[Branches],
) -> tuple[float, Operator]:
    def apply_operator(sign: float, side_index: int, _memory: Memory, state: State) -> State:
        qubits = observables[side_index].qubits
        for _ in range(power):
            output_state = np.zeros_like(state)
            for coefficient, factors in operators[side_index]:
                term = state
                for matrix, indices in factors:
                    term = apply_matrix(term, matrix, tuple(qubits[index] for index in indices))
                output_state += coefficient / scale * term
            state = output_state
        return sign * SIDE_FACTORS[side_index] * state

    value = sum(
        float(np.vdot(state, apply_operator(1, side_index, memory, state)).real)
        for side_index, branches in enumerate(outputs)
        for memory, state in branches.items()
    )
    return abs(value), partial(apply_operator, math.copysign(1, value))
