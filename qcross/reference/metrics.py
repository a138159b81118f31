"""Distances between the outputs of two simulations on one input, for `qcross.reference.worst_case`."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qcross.program import Bit
from qcross.reference.branching import Branches, Interpreter, Memory
from qcross.reference.evolution import State
from qcross.reference.outputs import PENDING_OFFSET, get_outcome_digits
from qcross.reference.propagator import compute_distance_and_overlap
from qcross.reference.simulation import Simulation
from qcross.reference.worst_case import Operator

SIDE_FACTORS = (0.5, -0.5)
"""A trace distance is half the difference between an operator's expectations on the two sides."""


class OutputView:
    """One simulation's output, with its bits and wires permuted into the order common to both programs."""

    def __init__(self, simulation: Simulation, bits: list[Bit], wires: list[int], use_history: bool) -> None:
        """Without `use_history`, only the last value of each bit is compared."""
        self.simulation, self.bits, self.axes = simulation, bits, [*wires, len(wires)]
        self.interpreter, self._use_history = Interpreter(simulation.program), use_history
        self._pending_writes = [(bit, 0) for bit in simulation.pending]

    def get_label(self, memory: Memory) -> Memory:
        """Return the values of `bits` in `memory`, with zero for each pending measurement."""
        memory = self.interpreter.write_bits(memory, self._pending_writes)
        bit_indices = self.interpreter.bit_indices
        histories = (memory[bit_indices[bit]] if bit in bit_indices else () for bit in self.bits)
        return tuple(history if self._use_history else history[-1:] or (0,) for history in histories)

    def align_state(self, state: State) -> State:
        return state.transpose(self.axes)

    def group_branches(self, branches: Branches) -> dict[Memory, State]:
        """Return the aligned mixed state for each label."""
        groups = defaultdict[Memory, list[State]](list)
        for memory, state in branches.items():
            groups[self.get_label(memory)].append(self.align_state(state))
        return {key: np.concatenate(group, -1) if group[1:] else group[0] for key, group in groups.items()}


class StateMetric:
    """The trace distance between the joint states of the classical bits and the qubits."""

    def __init__(
        self, views: Sequence[OutputView], measured_wires: list[int], discarded_wires: Collection[int]
    ) -> None:
        self._views, self._measured_wires, self._discarded_wires = views, measured_wires, discarded_wires

    def get_residual(self, outputs: Sequence[Branches]) -> float:
        """Return a low-cost upper bound: the Euclidean distance between corresponding branches, each up to a phase."""
        expected, actual = map(OutputView.group_branches, self._views, outputs)
        if not expected or expected.keys() != actual.keys():
            return math.inf
        if any(state.shape != actual[label].shape for label, state in expected.items()):
            return math.inf
        pairs = [compute_distance_and_overlap(expected[key].ravel(), actual[key].ravel()) for key in expected]
        is_complete = sum(abs(overlap) for _, overlap in pairs) > 1 - 1e-10
        return math.hypot(*(distance for distance, _ in pairs)) if is_complete else math.inf

    def __call__(self, outputs: Sequence[Branches]) -> tuple[float, Operator]:
        shape = self._views[0].simulation.program.shape
        traced_axes = [axis for axis in self._discarded_wires if axis not in self._measured_wires]
        kept_axes = [axis for axis in range(len(shape)) if axis not in (*self._measured_wires, *traced_axes)]
        axis_order = [*self._measured_wires, *kept_axes, *traced_axes, len(shape)]
        block_shape = [math.prod(shape[axis] for axis in axes) for axes in (self._measured_wires, kept_axes)]
        sides = [
            {label: state.transpose(axis_order).reshape(*block_shape, -1) for label, state in group.items()}
            for group in map(OutputView.group_branches, self._views, outputs)
        ]
        empty_block = np.zeros((*block_shape, 0), dtype=complex)
        spectra = {
            label: _diagonalize_difference(sides[0].get(label, empty_block), sides[1].get(label, empty_block))
            for label in {**sides[0], **sides[1]}
        }

        def apply_signs(side_index: int, memory: Memory, state: State) -> State:
            view = self._views[side_index]
            if (spectrum := spectra.get(view.get_label(memory))) is None:
                return np.zeros_like(state)
            eigenvalues, eigenvectors = spectrum
            axes = [view.axes[axis] for axis in axis_order]
            tensor = state.transpose(axes)
            components = eigenvectors.conj().swapaxes(1, 2) @ tensor.reshape(*block_shape, -1)
            product = eigenvectors @ (components * SIDE_FACTORS[side_index] * np.sign(eigenvalues)[..., None])
            return np.asarray(product.reshape(tensor.shape).transpose(np.argsort(axes)))

        return sum(float(np.abs(values).sum()) for values, _ in spectra.values()) / 2, apply_signs


def _diagonalize_difference(first_state: State, second_state: State) -> tuple[NDArray[np.float64], State]:
    """Return the eigendecomposition of first first† - second second† on its support, for each block."""
    columns = np.concatenate([first_state, second_state], axis=-1)
    signs = np.repeat([1.0, -1.0], [first_state.shape[-1], second_state.shape[-1]])
    if columns.shape[1] == 1:
        return (columns.real**2 + columns.imag**2) @ signs, np.ones((len(columns), 1, 1), dtype=complex)
    basis, r_factor = np.linalg.qr(columns)
    eigenvalues, eigenvectors = np.linalg.eigh((r_factor * signs) @ r_factor.conj().swapaxes(1, 2))
    return eigenvalues, basis @ eigenvectors


class OutcomeMetric:
    """The total variation distance between the distributions of the classical bits."""

    def __init__(self, views: Sequence[OutputView]) -> None:
        self._views = views
        self._radix = max((2, *(dimension for view in views for dimension in view.simulation.program.shape)))

    def _encode_outcomes(self, view: OutputView, memory: Memory) -> NDArray[Any]:
        """Return each outcome of the branch as an integer, in an array that broadcasts against its state."""
        program = view.simulation.program
        columns = [[bit] for bit in view.bits]
        digits = get_outcome_digits(view.interpreter, memory, program.terminal[1], columns)
        leading_one = self._radix ** len(digits)  # It distinguishes outcomes of different lengths.
        dtype = np.int64 if leading_one < 1 << 61 else object
        constant = sum(digit * self._radix**i for i, digit in enumerate(digits) if digit < PENDING_OFFSET)
        codes = np.full((1,) * (program.num_qubits + 1), leading_one + constant, dtype=dtype)
        for index, digit in enumerate(digits):
            if (qubit := digit - PENDING_OFFSET) >= 0:
                values = np.arange(program.shape[qubit]).astype(dtype) * self._radix**index
                codes = codes + values.reshape(-1, *[1] * (program.num_qubits - qubit))
        return codes

    def __call__(self, outputs: Sequence[Branches]) -> tuple[float, Operator]:
        all_codes, all_probabilities = [np.zeros(1, dtype=np.int64)], [np.zeros(1)]
        for view, branches, factor in zip(self._views, outputs, SIDE_FACTORS, strict=True):
            for memory, state in branches.items():
                codes = self._encode_outcomes(view, memory)
                traced_axes = tuple(axis for axis, dimension in enumerate(codes.shape) if dimension == 1)
                all_codes.append(codes.ravel())
                all_probabilities.append(factor * (state.real**2 + state.imag**2).sum(traced_axes).ravel())
        outcomes, indices = np.unique(np.concatenate(all_codes), return_inverse=True)
        differences = np.bincount(indices, np.concatenate(all_probabilities))

        def apply_signs(side_index: int, memory: Memory, state: State) -> State:
            codes = self._encode_outcomes(self._views[side_index], memory)
            matches = np.minimum(np.searchsorted(outcomes, codes), len(outcomes) - 1)
            signs = np.sign(differences[matches]) * (outcomes[matches] == codes)
            return np.asarray(state * (SIDE_FACTORS[side_index] * signs))

        return float(np.abs(differences).sum()), apply_signs
