"""Simulation of a program on an input state, with an LRU cache for the random input.

One call's output is the next call's input, and secondary runs share an input, so most runs are repeated.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from qcross.program import Bit, Program
from qcross.program.terminal import split_terminal
from qcross.reference.adjoints import Tape
from qcross.reference.branching import Branches, Interpreter
from qcross.reference.evolution import State, sample_gaussian

_MAX_CACHED_AMPLITUDES = 1 << 14


def complete_permutation(wires: tuple[int, ...], wire_count: int) -> list[int]:
    """Return `wires`, followed by the remaining indices below `wire_count`."""
    return [*wires, *(wire for wire in range(wire_count) if wire not in wires)]


@dataclass(frozen=True)
class SimulationResult:
    branches: Branches
    truncated_probability: float
    """The probability of the branches that were still in a loop when the iteration budget was exhausted."""
    tape: Tape | None = None


@dataclass(frozen=True)
class Simulation:
    """A program as a function of the state of the wires in `inputs`. Other wires start in |0>."""

    program: Program
    inputs: tuple[int, ...]
    pending: frozenset[Bit]
    """The terminal measurements into these bits are not simulated."""
    max_amplitudes: int

    def get_random_input(self) -> State:
        """Return a random unit vector with one axis per input wire, from a fixed seed."""
        amplitudes = sample_gaussian(tuple(self.program.shape[wire] for wire in self.inputs), seed=0)[..., 0]
        return np.asarray(amplitudes / np.linalg.norm(amplitudes) if self.inputs else 1, dtype=complex)

    def run_random_input(self) -> SimulationResult:
        is_small = math.prod(self.program.shape) <= _MAX_CACHED_AMPLITUDES
        return (_run_random_cached if is_small else _run_random)(self)

    def run(self, vector: State, *, record: bool = False) -> SimulationResult:
        initial_state = self.embed_input(vector)
        body, terminal_measures = self.program.terminal
        if self.pending != terminal_measures.keys():
            body = split_terminal(self.program.operations, self.pending)[0]
        tape = Tape(initial_state) if record else None
        interpreter = Interpreter(self.program, self.max_amplitudes, tape)
        return SimulationResult(interpreter.run(body, initial_state), interpreter.truncated_probability, tape)

    def embed_input(self, vector: State) -> State:
        """Return the state of all wires, given the state `vector` of the input wires."""
        initial_state = np.zeros((*self.program.shape, 1), dtype=complex)
        self.get_input_view(initial_state)[...] = vector
        return initial_state

    def get_input_view(self, state: State) -> State:
        """Return a view of the amplitudes of `state` in which every non-input wire is zero."""
        axis_order = complete_permutation(self.inputs, state.ndim)
        index: tuple[Any, ...] = (..., *[0] * (state.ndim - len(self.inputs)))
        return np.asarray(state.transpose(axis_order)[index])


def _run_random(simulation: Simulation) -> SimulationResult:
    return simulation.run(simulation.get_random_input())


_run_random_cached = lru_cache(maxsize=12)(_run_random)
