"""Simulation outputs: unitaries, states and distributions. Qubit 0 is the most significant digit of an index."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from qcross.program import Bit, Block, Program
from qcross.program.gates import Matrix
from qcross.program.validation import is_unitary
from qcross.reference import branching
from qcross.reference.branching import MIN_PROBABILITY, Branches, Interpreter, Intractable, Memory
from qcross.reference.evolution import State, apply_node, make_identity, make_zero_state
from qcross.reference.simulation import Simulation

type OutcomeColumns = Sequence[Sequence[Bit]]
"""The digit order of an outcome: by group, and within a group of key bits, by record."""

MAX_AMPLITUDES = 1 << 16
"""The largest state that a campaign simulates."""
PENDING_OFFSET = 100
"""In memory, PENDING_OFFSET + qubit is a placeholder for the terminal measurement of that qubit."""


def unitary(program: Program) -> Matrix:
    """Return the matrix of the unitary `program`, ignoring terminal measurements."""
    return _apply_program(program, make_identity(program.shape))


def state(program: Program, initial_state: State | None = None) -> Matrix:
    """Return the final state vector of the unitary `program`, ignoring terminal measurements."""
    initial_state = make_zero_state(program.shape) if initial_state is None else initial_state
    return _apply_program(program, initial_state).ravel()


def density_matrix(program: Program) -> Matrix:
    """Return the final density matrix of `program`, averaged over its measurement outcomes."""
    dimension = math.prod(program.shape)
    branches = check_branches(Interpreter(program).run(program.operations, make_zero_state(program.shape)))
    columns = np.hstack([branch_state.reshape(dimension, -1) for branch_state in branches.values()])
    return columns @ columns.conj().T


def distribution(
    program: Program,
    columns: OutcomeColumns,
    inputs: tuple[int, ...] = (),
    max_amplitudes: int = MAX_AMPLITUDES,
) -> dict[str, float]:
    """Return outcome probabilities. Missing bits of `columns` are zero; `inputs` start in a seeded random state."""
    if math.prod(program.shape) > max_amplitudes:
        raise Intractable("too wide to simulate")
    simulation = Simulation(program, inputs, frozenset(program.terminal[1]), max_amplitudes)
    return get_distribution(program, simulation.run_random_input().branches, columns)


def get_distribution(program: Program, branches: Branches, columns: OutcomeColumns) -> dict[str, float]:
    """Return the probability of each outcome, given the `branches` before the terminal measurements."""
    interpreter, terminal_measures = Interpreter(program), program.terminal[1]
    probabilities: defaultdict[str, float] = defaultdict(float)
    for memory, branch_state in branches.items():
        digits = get_outcome_digits(interpreter, memory, terminal_measures, columns)
        for outcome, probability in _get_terminal_outcomes(branch_state, digits):
            probabilities[outcome] += probability
    return dict(probabilities)


def get_outcome_digits(
    interpreter: Interpreter, memory: Memory, terminal_measures: Mapping[Bit, int], columns: OutcomeColumns
) -> list[int]:
    """Return the outcome digits of one branch, with PENDING_OFFSET + qubit for each terminal measurement."""
    placeholders = ((bit, PENDING_OFFSET + qubit) for bit, qubit in terminal_measures.items())
    memory, indices = interpreter.write_bits(memory, placeholders), interpreter.bit_indices
    groups = ([memory[indices[bit]] if bit in indices else (0,) for bit in group] for group in columns)
    return [digit for histories in groups for digit in _interleave_histories(histories)]


def check_branches(branches: Branches) -> Branches:
    check_total_probability(sum(map(branching.get_probability, branches.values())))
    return branches


def check_total_probability(probability: float) -> None:
    if math.isnan(probability):
        raise Intractable("the state is not finite")
    if probability < 1 - 1e-10:
        raise Intractable("a loop may not terminate")


def _apply_program(program: Program, initial_state: State) -> Matrix:
    body = program.terminal[0]
    if not is_unitary(body):
        raise ValueError("`program` is not unitary; use distribution() or density_matrix().")
    block = Block(body, tuple(range(program.num_qubits)))
    return apply_node(initial_state, block).reshape(math.prod(program.shape), -1)


def _interleave_histories(histories: list[tuple[int, ...]]) -> list[int]:
    max_length = max(map(len, histories), default=0)
    return [history[record] for record in range(max_length) for history in histories if record < len(history)]


def _get_terminal_outcomes(branch_state: State, digits: list[int]) -> list[tuple[str, float]]:
    """Return (outcome, probability) for each assignment of the pending `digits` of one branch."""
    if not digits:
        return [("", branching.get_probability(branch_state))]
    qubits = sorted({digit - PENDING_OFFSET for digit in digits if digit >= PENDING_OFFSET})
    other_axes = tuple(axis for axis in range(branch_state.ndim) if axis not in qubits)
    probabilities = (branch_state.real**2 + branch_state.imag**2).sum(axis=other_axes, keepdims=True)
    support = np.nonzero(probabilities > MIN_PROBABILITY)
    table = np.empty((len(support[0]), len(digits)), dtype=np.uint32)
    for column, digit in enumerate(digits):
        table[:, column] = support[digit - PENDING_OFFSET] if digit >= PENDING_OFFSET else digit
    outcomes = (table + np.uint32(ord("0"))).view(f"U{len(digits)}").ravel()
    return list(zip(outcomes.tolist(), probabilities[support].tolist(), strict=True))
