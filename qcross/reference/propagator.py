"""Fast comparison of unitary programs on a fixed set of input states."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np

from qcross.program import Block, Body, Instruction, Operation
from qcross.program.gates import GATE_DEFINITIONS, Matrix
from qcross.program.validation import is_unitary
from qcross.reference.evolution import State, apply_node, make_identity, make_zero_state, sample_gaussian

type _GateKey = tuple[str, tuple[int, ...]]
MAX_FULL_UNITARY_SIZE = 1 << 8
"""Up to this entry count, computing the full unitary costs no more than simulating a random state."""
_MAX_EMBEDDED_SIZE = 1 << 5
"""Up to this amplitude count, a gate is applied fastest as a matrix on all wires."""
_MAX_CACHED_AMPLITUDES = 1 << 18
"""The limit on the amplitudes that a Propagator caches from its last run."""


def make_input_states(shape: tuple[int, ...], num_inputs: int) -> State:
    """Return basis states, or random ones if too many, with Frobenius norm 1 and |0> on wires from `num_inputs`."""
    inputs, dimension = shape[:num_inputs], math.prod(shape)
    if math.prod(inputs) <= max(2, MAX_FULL_UNITARY_SIZE // dimension):
        columns = make_identity(inputs)
    else:
        seeds = range(2 if dimension <= 1 << 16 else 1)
        columns = np.concatenate([sample_gaussian(inputs, seed) for seed in seeds], -1)
    columns = columns.reshape(*inputs, *[1] * (len(shape) - num_inputs), -1) / np.linalg.norm(columns)
    return columns * make_zero_state(shape[num_inputs:])


def compute_distance_and_overlap(expected: Matrix, actual: Matrix) -> tuple[float, complex]:
    """Return the phase-aligned distance and the inner product of the unit-norm `expected` and `actual`."""
    overlap = complex(np.vdot(expected, actual))
    # Deriving the distance from the overlap would lose half of the significant digits.
    residual = actual - expected * (overlap / abs(overlap) if overlap else 1)
    return math.sqrt(np.vdot(residual, residual).real), overlap


class Propagator:
    """Applies bodies to one initial state, reusing the states of the prefix shared with the previous body."""

    def __init__(self, initial_state: State) -> None:
        self._shape = initial_state.shape[:-1]
        self._keys: Sequence[object] = []
        self._states = [initial_state.reshape(math.prod(self._shape), -1)]
        self._max_cached_states = _MAX_CACHED_AMPLITUDES // initial_state.size
        self._is_embedded = math.prod(self._shape) <= _MAX_EMBEDDED_SIZE
        self._initial_state = initial_state

    def run(self, body: Body) -> Matrix | None:
        """Return the output columns, or None if `body` is not unitary or has a symbolic angle."""
        # A parameterless gate is keyed by (name, qubits), which compares much faster than a node.
        keys = [
            (node.name, node.qubits)
            if type(node) is Operation and not (node.params or node.modifiers or node.data)
            else node
            for node in body
        ]
        prefix_length = 0
        for cached_key, new_key in zip(self._keys, keys, strict=False):
            if cached_key != new_key:
                break
            prefix_length += 1
        states, self._keys = self._states, []
        del states[prefix_length + 1 :]
        state = states[-1]
        for index in range(prefix_length, len(body)):
            if self._is_embedded and type(key := keys[index]) is tuple:
                apply_gate = _get_embedded_gate(key, self._shape)
            else:
                node = body[index]
                apply_gate = partial(self._apply_node, node) if _is_constant_unitary(node) else None
            if apply_gate is None:
                return None
            state = apply_gate(state)
            if index < self._max_cached_states:
                states.append(state)
        self._keys = keys[: self._max_cached_states]
        return state.reshape(len(states[0]), -1)

    def _apply_node(self, node: Instruction, state: Matrix) -> Matrix:
        assert isinstance(node, Operation | Block)
        state = apply_node(state.reshape(self._initial_state.shape), node)
        return state.reshape(self._states[0].shape) if self._is_embedded else state


def _is_constant_unitary(node: Instruction) -> bool:
    if type(node) is Operation:
        is_constant = all(isinstance(angle, float | int) for angle in node.params)
        return is_constant and GATE_DEFINITIONS[node.name].is_unitary
    return type(node) is Block and all(map(_is_constant_unitary, node.body))


@lru_cache(maxsize=1 << 11)
def _get_embedded_gate(key: _GateKey, shape: tuple[int, ...]) -> Callable[[Matrix], Matrix] | None:
    gate = Operation(*key)
    if not is_unitary((gate,)):
        return None
    return np.ascontiguousarray(apply_node(make_identity(shape), gate).reshape(math.prod(shape), -1)).dot
