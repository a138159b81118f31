"""Exact simulation of dynamic programs by enumeration of the measurement branches.

`Branches` maps each state of classical memory to an unnormalized mixed state. Its density matrix is the sum of
the outer products of its columns.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import count, groupby, product

import numpy as np

from qcross import program as ir
from qcross.program.classical import evaluate_expression
from qcross.program.gates import GATE_DEFINITIONS, Matrix, get_pauli_matrix
from qcross.program.instructions import get_qubits
from qcross.reference.adjoints import Adjoint, Tape
from qcross.reference.evolution import State, apply_matrix, apply_nodes, get_kraus_operators, get_slices

MIN_PROBABILITY = 1e-15
"""A branch with at most this probability is dropped."""
MIN_ITERATIONS = 200
"""Iterations of a while loop beyond this count count against the iteration budget."""
MAX_BRANCHES = 4096
MAX_TOTAL_AMPLITUDES = 1 << 20
"""The limit on the amplitude count over all branches. Mixed states of 12 qubits would need gigabytes."""

type Memory = tuple[tuple[int, ...], ...]
"""For each bit, its history: every record of a key, or the one current value of any other bit."""
type _Branch = tuple[Memory, State]
type Branches = dict[Memory, State]
type Indices = tuple[int, ...]


class Intractable(Exception):
    """Exact simulation of the program exceeds a limit, such as the branch count or the iteration budget."""


def get_probability(state: State) -> float:
    return float(np.vdot(state, state).real)


type _LoopFrame = dict[str, list[_Branch]]
"""The branches that executed "break" and "continue" in the current iteration."""


class Interpreter:
    """Executes instructions on the classical memory and quantum state of every branch."""

    def __init__(self, program: ir.Program, max_amplitudes: int = 0, tape: Tape | None = None) -> None:
        """A `max_amplitudes` above MAX_TOTAL_AMPLITUDES scales up the memory limit and the iteration budget."""
        self.truncated_probability = 0.0
        """The probability of the branches that were still in a loop when the iteration budget was exhausted."""
        self._max_total_amplitudes = max(MAX_TOTAL_AMPLITUDES, max_amplitudes)
        self._iteration_budget = self._max_total_amplitudes >> 8
        self._tape = tape
        kinds = {bit: register.kind for register in program.registers for bit in register.bits}
        self.bit_indices = {bit: index for index, bit in enumerate(kinds)}
        self.key_bits = {bit for bit, kind in kinds.items() if kind == "key"}
        self._loop_frames: list[_LoopFrame] = []
        self._loop_indices: dict[str, float] = {}

    def run(self, body: ir.Body, state: State) -> Branches:
        initial_memory = tuple(() if bit in self.key_bits else (0,) for bit in self.bit_indices)
        return self._run_body(body, {initial_memory: state})

    def write_bits(self, memory: Memory, values: Iterable[tuple[ir.Bit, int]]) -> Memory:
        histories = list(memory)
        for bit, value in values:
            history = histories[self.bit_indices[bit]] if bit in self.key_bits else ()
            histories[self.bit_indices[bit]] = (*history, value)
        return tuple(histories)

    def _merge_branches(self, branch_items: Iterable[_Branch]) -> Branches:
        """Group `branch_items` by memory, and mix the states of each group."""
        branches: Branches = {}
        amplitude_count = 0
        for memory, state in branch_items:
            if not get_probability(state) <= MIN_PROBABILITY:  # Keep NaN, so that the oracle reports it.
                if memory in branches:
                    amplitude_count -= branches[memory].size
                    state = self._mix_states(branches[memory], state)
                branches[memory] = state
                amplitude_count += state.size
            # A single pure state is exempt from the limit.
            if amplitude_count > self._max_total_amplitudes and amplitude_count > math.prod(state.shape[:-1]):
                raise Intractable(f"measurement branches exceed {self._max_total_amplitudes} amplitudes")
            if len(branches) > MAX_BRANCHES:
                raise Intractable(f"more than {MAX_BRANCHES} measurement branches")
        return branches

    def _mix_states(self, first_state: State, second_state: State) -> State:
        joint_state, split_index = np.concatenate([first_state, second_state], axis=-1), first_state.shape[-1]
        if self._tape:
            self._tape.record_map(
                joint_state,
                (first_state, lambda cotangent: cotangent[..., :split_index]),
                (second_state, lambda cotangent: cotangent[..., split_index:]),
            )
        columns = joint_state.reshape(-1, joint_state.shape[-1])
        if columns.shape[1] <= len(columns):
            return joint_state
        # The rank of a mixed state is at most the dimension of the state space.
        basis, upper_triangular = np.linalg.qr(columns.conj().T)
        mixed_state = np.asarray(upper_triangular.conj().T.reshape(*joint_state.shape[:-1], -1))
        return self._record_map(mixed_state, joint_state, lambda cotangent: cotangent @ basis.conj().T)

    def _compress_state(self, state: State) -> State:
        """Return an equivalent mixed state whose column count is the numerical rank of `state`."""
        if not math.isfinite(get_probability(state)):
            return state
        left, singular_values, right = np.linalg.svd(state.reshape(-1, state.shape[-1]), full_matrices=False)
        rank = int(np.count_nonzero(singular_values > 1e-12 * singular_values[0]))
        result = (left[:, :rank] * singular_values[:rank]).reshape(*state.shape[:-1], rank)
        return self._record_map(result, state, lambda cotangent: cotangent @ right[:rank])

    def _record_map(self, output: State, state: State, adjoint: Adjoint) -> State:
        if self._tape:
            self._tape.record_map(output, (state, adjoint))
        return output

    def _apply_gates(self, state: State, gates: Sequence[ir.Instruction]) -> State:
        adjoint = partial(apply_nodes, nodes=gates[::-1], indices=self._loop_indices, adjoint=True)
        return self._record_map(apply_nodes(state, gates, self._loop_indices), state, adjoint)

    def _run_body(self, body: ir.Body, branches: Branches) -> Branches:
        for are_gates, nodes in groupby(body if branches else (), _is_gate):
            if are_gates:
                gates = list(nodes)
                branches = {memory: self._apply_gates(state, gates) for memory, state in branches.items()}
            else:
                for node in nodes:
                    branches = self._merge_branches(self._run_node(node, branches))
        return branches

    def _run_node(self, node: ir.Instruction, branches: Branches) -> Iterator[_Branch]:
        match node:
            case ir.Operation():
                for memory, state in branches.items():
                    for kraus in get_kraus_operators(node, state.shape, self._loop_indices):
                        adjoint = partial(_apply_adjoint, kraus, node.qubits)
                        output = apply_matrix(state, kraus, node.qubits)
                        yield memory, self._record_map(output, state, adjoint)
            case ir.Block() if node.modifiers:
                yield from ((memory, self._apply_gates(state, [node])) for memory, state in branches.items())
            case ir.Block():
                yield from self._run_body(node.body, branches).items()
            case ir.Measure():
                for memory, state in branches.items():
                    for digits, projection, projector in _measure_state(node, state):
                        new_memory = self.write_bits(memory, zip(node.bits, digits, strict=True))
                        yield new_memory, self._record_map(projection, state, projector)
            case ir.Store():
                for memory, state in branches.items():
                    value = self._evaluate_expression(node.value, memory)
                    bit_values = ((bit, value >> index & 1) for index, bit in enumerate(node.bits))
                    yield self.write_bits(memory, bit_values), state
            case ir.If():
                true_branches, false_branches = self._split_branches(node.condition, branches)
                yield from self._run_body(node.then, true_branches).items()
                yield from self._run_body(node.otherwise, false_branches).items()
            case ir.Switch():
                default = next((body for values, body in node.cases if not values), ())
                for memory, state in branches.items():
                    value = self._evaluate_expression(node.subject, memory)
                    case_body = next((body for values, body in node.cases if value in values), default)
                    yield from self._run_body(case_body, {memory: state}).items()
            case ir.For():
                yield from self._run_for(node, branches)
            case ir.While():
                yield from self._run_while(node, branches)
            case ir.Jump():
                self._loop_frames[-1][node.to].extend(branches.items())

    def _run_iteration(self, body: ir.Body, branches: Branches) -> tuple[Branches, list[_Branch]]:
        """Run `body` once. Return the branches that continue and those that executed `break`."""
        self._loop_frames.append({"break": [], "continue": []})
        branches = self._run_body(body, branches)
        jumps = self._loop_frames.pop()
        return self._merge_branches([*branches.items(), *jumps["continue"]]), jumps["break"]

    def _run_for(self, node: ir.For, branches: Branches) -> Iterator[_Branch]:
        outer_indices = self._loop_indices
        for value in node.values:
            self._loop_indices = {**outer_indices, node.index: value}
            branches, break_branches = self._run_iteration(node.body, branches)
            yield from break_branches
        self._loop_indices = outer_indices
        yield from branches.items()

    def _run_while(self, node: ir.While, branches: Branches) -> Iterator[_Branch]:
        exits: Branches = {}
        max_columns, stalled_count = 8, 0
        stalled_memories: set[Memory] = set()
        for iteration in count():
            new_exits: Branches = {}
            if iteration or not node.test_last:
                branches, new_exits = self._split_branches(node.condition, branches)
            if branches and iteration >= MIN_ITERATIONS:
                self._iteration_budget -= sum(1 + (state.size >> 13) for state in branches.values())
                if self._iteration_budget < 0:
                    self.truncated_probability += sum(map(get_probability, branches.values()))
                    branches = {}
            branches, break_branches = self._run_iteration(node.body, branches)
            stalled_count += 1
            if new_exits or break_branches:
                exits = self._merge_branches([*exits.items(), *new_exits.items(), *break_branches])
                stalled_count, stalled_memories = 0, set()
            if not branches:
                break
            # Successive exit states are often collinear, and would otherwise add one column per iteration.
            if any(state.shape[-1] > max_columns and state.size > 1 << 10 for state in exits.values()):
                exits = {memory: self._compress_state(state) for memory, state in exits.items()}
                max_columns = 8 + 2 * max(state.shape[-1] for state in exits.values())
            stalled_memories.update(branches)
            if stalled_count >= MIN_ITERATIONS:
                # The span of the looping states grows with each iteration until it is invariant. So a loop
                # with no exit for more iterations than that space has dimensions never exits.
                shape = next(iter(branches.values())).shape
                if stalled_count > len(stalled_memories) * math.prod(shape[i] for i in get_qubits(node.body)):
                    break
        yield from exits.items()

    def _split_branches(self, condition: ir.Expression, branches: Branches) -> tuple[Branches, Branches]:
        true_branches: Branches = {}
        false_branches: Branches = {}
        for memory, state in branches.items():
            is_true = self._evaluate_expression(condition, memory)
            (true_branches if is_true else false_branches)[memory] = state
        return true_branches, false_branches

    def _evaluate_expression(self, expression: ir.Expression, memory: Memory) -> int:
        def read_memory(read: ir.Read) -> int:
            try:
                return sum(memory[self.bit_indices[bit]][read.record] << i for i, bit in enumerate(read.bits))
            except IndexError:
                raise ir.InvalidProgram(f"The key {read.bits[0][0]} is read before it is measured.") from None

        return evaluate_expression(expression, read_memory)


def _is_gate(node: ir.Instruction) -> bool:
    return isinstance(node, ir.Operation) and GATE_DEFINITIONS[node.name].is_unitary


def _apply_adjoint(matrix: Matrix, qubits: tuple[int, ...], state: State) -> State:
    return apply_matrix(state, matrix.conj().T, qubits)


def _measure_state(node: ir.Measure, state: State) -> Iterator[tuple[Sequence[int], State, Adjoint]]:
    """Yield (reported digits, projected state, self-adjoint measurement operator) per outcome of `node`."""
    shape = (2,) if node.pauli else tuple([state.shape[qubit] for qubit in node.qubits])
    for digits, projector in _get_projectors(node, state):
        projection = projector(state)
        if not node.confusion:
            yield _invert_digits(digits, node.invert), projection, projector
            continue
        row = node.confusion[np.ravel_multi_index(digits, shape)]
        for readout, amplitude in zip(np.ndindex(shape), map(math.sqrt, row), strict=True):
            operator = partial(_apply_scaled_operator, projector, amplitude)
            yield _invert_digits(readout, node.invert), projection * amplitude, operator


def _apply_scaled_operator(operator: Adjoint, factor: float, state: State) -> State:
    return operator(state) * factor


def _invert_digits(digits: Sequence[int], indices: tuple[int, ...]) -> Sequence[int]:
    return [digit ^ (i in indices and digit < 2) for i, digit in enumerate(digits)] if indices else digits


def _get_projectors(node: ir.Measure, state: State) -> Iterator[tuple[tuple[int, ...], Adjoint]]:
    if node.pauli:
        yield from (((0,), partial(_project_pauli, node, 1)), ((1,), partial(_project_pauli, node, -1)))
        return
    for digits, slices in _get_outcome_slices(node.qubits, state.shape[:-1]):
        if not get_probability(state[slices]) <= MIN_PROBABILITY:
            yield digits, partial(_project_slices, slices)


def _project_pauli(node: ir.Measure, eigenvalue: int, state: State) -> State:
    return (state + eigenvalue * apply_matrix(state, get_pauli_matrix(node.pauli), node.qubits)) / 2


def _project_slices(slices: tuple[slice, ...], state: State) -> State:
    projection = np.zeros(state.shape, dtype=complex)
    projection[slices] = state[slices]
    return projection


@lru_cache(maxsize=1 << 8)
def _get_outcome_slices(qubits: Indices, shape: Indices) -> list[tuple[Indices, tuple[slice, ...]]]:
    outcomes = product(*(range(shape[qubit]) for qubit in qubits))
    return [(digits, get_slices(qubits, digits, len(shape))) for digits in outcomes]
