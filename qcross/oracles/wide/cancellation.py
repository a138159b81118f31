"""Cancellation of the gates that two circuits have in common, at their start or their end.

A window is a set of wires. If the first gates of `expected` within a window have the matrix A, and those of
`actual` have B, then both can be removed and B A† prepended to `actual`. That replaces the input by its image
under A, which preserves the worst-case distance. It is done when B A† is simpler than the removed gates: a product
of single-qubit gates and a permutation, or that and one two-qubit gate.
"""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from qcross.oracles.wide.circuits import MAX_GATE_QUBITS, Circuit, Gate, fuse_gates, multiply_gates
from qcross.oracles.wide.commutation import is_commuting, match_gates
from qcross.oracles.wide.factoring import ROUNDING_ERROR, Factorization, factor_unitary, split_phase
from qcross.oracles.wide.gate_stacks import GateStacks
from qcross.oracles.wide.problems import Problem, check_deadline

type _Window = tuple[int, ...]
"""Wires of the expected circuit, in ascending order."""

_MAX_SEARCH_QUBITS = 4
"""The width up to which windows are enumerated. A wider one must be the wires of a single gate."""
_ERROR_STEP = 100.0


def cancel_prefix(problem: Problem, max_error: float, deadline: float) -> Problem:
    """Cancel at the inputs. `max_error` limits the approximation in each window."""
    # A gate of `expected` on a zero wire would make the set of valid inputs an entangled subspace.
    fixed_wires = problem.zero_wires & problem.expected.get_active_wires()
    canceller = _Canceller(problem.expected, problem.actual, fixed_wires)
    expected, actual = canceller.run(max_error, deadline)
    return replace(problem, expected=expected, actual=actual, prefix=[*problem.prefix, *canceller.prefix])


def cancel_suffix(problem: Problem, max_error: float, deadline: float) -> Problem:
    """Cancel at the outputs that are neither measured nor discarded."""
    fixed_wires = problem.measured_outputs | problem.discarded_outputs
    canceller = _Canceller(
        fuse_gates(problem.expected.invert()),
        fuse_gates(problem.actual.invert()),
        fixed_wires,
        is_inverted=True,
    )
    expected, actual = canceller.run(max_error, deadline)
    return replace(problem, expected=expected.invert(), actual=actual.invert())


@dataclass(frozen=True)
class _Replacement:
    window: _Window
    expected_gates: tuple[Gate, ...]
    actual_gates: tuple[Gate, ...]
    factorization: Factorization


class _Canceller:
    def __init__(
        self, expected: Circuit, actual: Circuit, fixed_wires: Collection[int], *, is_inverted: bool = False
    ) -> None:
        self._phase_sign = -1 if is_inverted else 1  # In an inverted circuit, a node stands for its inverse.
        self.prefix: list[Gate] = []
        self._circuits = expected, actual
        self._expected, self._actual = GateStacks(expected), GateStacks(actual)
        self._fixed_wires = frozenset(fixed_wires)
        wires = {*range(len(expected.outputs)), *expected.get_active_wires(), *actual.get_active_wires()}
        self._to_actual = {wire: wire for wire in sorted(wires)}
        self._to_expected = self._to_actual.copy()
        self._changed_wires = dict.fromkeys(self._to_actual)
        self._compute_replacement = lru_cache(maxsize=1 << 12)(_compute_replacement)
        self._accepted_error = ROUNDING_ERROR
        self._phase, self._error = actual.phase, actual.error

    def run(self, max_error: float, deadline: float) -> tuple[Circuit, Circuit]:
        """Cancel until no window is left. Approximations are a last resort, and start with the smallest."""
        while True:
            while self._changed_wires:
                check_deadline(deadline)
                wire, _ = self._changed_wires.popitem()
                if not self._cancel_opaque_gate(wire):
                    self._cancel_first_gate(wire)
            if not (replacement := self._find_next_replacement(max_error, deadline)):
                break
            self._apply_replacement(replacement)
        expected, actual = self._circuits
        actual_gates = [gate.map_wires(self._to_expected) for gate in self._actual.list_gates()]
        outputs = tuple(self._to_expected[wire] for wire in actual.outputs)
        return (
            replace(expected, gates=self._expected.list_gates()),
            Circuit(actual_gates, outputs, self._phase, self._error),
        )

    def _cancel_first_gate(self, wire: int) -> None:
        for window in self._list_gate_windows(wire):
            if replacement := next(self._iterate_replacements(window, ROUNDING_ERROR), None):
                self._apply_replacement(replacement)
                return

    def _cancel_opaque_gate(self, wire: int) -> bool:
        """Cancel the first gate of `expected` on `wire` against an equal gate that commutes to the start."""
        gate = self._expected.get_gate(wire)
        if gate is None or gate.node is None or not self._expected.is_first(gate):
            return False
        if not self._fixed_wires.isdisjoint(gate.wires):
            return False
        mapped_gate = gate.map_wires(self._to_actual)
        for other in self._actual.iterate_gates(self._to_actual[wire]):
            if match := match_gates(mapped_gate, other):
                if not self._actual.can_move_to_start(other):
                    return False
                self._remove_gates([gate], [other], gate.wires)
                self._phase, self._error = self._phase + self._phase_sign * match[0], self._error + match[1]
                return True
            if not is_commuting(mapped_gate, other):
                break
        return False

    def _remove_gates(
        self, expected_gates: Sequence[Gate], actual_gates: Sequence[Gate], wires: Sequence[int]
    ) -> None:
        self._expected.remove_gates(expected_gates)
        self._actual.remove_gates(actual_gates)
        self.prefix += expected_gates
        self._changed_wires.update(dict.fromkeys(wires))

    def _list_gate_windows(self, wire: int) -> list[_Window]:
        """Return the wires of the first gate on `wire` in each circuit, if no other gate precedes it."""
        windows = []
        if (
            (gate := self._expected.get_gate(wire))
            and gate.matrix is not None
            and self._expected.is_first(gate)
        ):
            windows.append(tuple(sorted(gate.wires)))
        gate = self._actual.get_gate(self._to_actual[wire])
        if gate and gate.matrix is not None and self._actual.is_first(gate):
            windows.append(tuple(sorted(self._to_expected[other] for other in gate.wires)))
        return windows

    def _find_next_replacement(self, max_error: float, deadline: float) -> _Replacement | None:
        """Return the most accurate replacement on the wires of a first gate, or else one in a wider window.

        A wider window is preferred to an approximation that is much coarser than the earlier ones.
        """
        windows = list(
            dict.fromkeys(window for wire in self._to_actual for window in self._list_gate_windows(wire))
        )
        replacements = (item for window in windows for item in self._iterate_replacements(window, max_error))
        best = min(replacements, key=lambda item: item.factorization.error, default=None)
        while not (best and best.factorization.error <= self._accepted_error):
            for window in self._iterate_extensions(windows):
                check_deadline(deadline)
                if replacement := next(self._iterate_replacements(window, self._accepted_error), None):
                    return replacement
            if self._accepted_error >= max_error:
                return None
            self._accepted_error = min(self._accepted_error * _ERROR_STEP, max_error)
        return best

    def _iterate_extensions(self, windows: list[_Window]) -> Iterator[_Window]:
        """Extend `windows` by the gates that cross their boundaries, breadth first."""
        pending_windows, seen_windows = deque(windows), set(windows)
        while pending_windows:
            window = pending_windows.popleft()
            _, expected_gates = self._expected.collect_prefix(window)
            _, actual_gates = self._actual.collect_prefix([self._to_actual[wire] for wire in window])
            for gate in (*expected_gates, *(gate.map_wires(self._to_expected) for gate in actual_gates)):
                extension = tuple(sorted({*window, *gate.wires}))
                max_width = min(max(_MAX_SEARCH_QUBITS, len(gate.wires)), MAX_GATE_QUBITS)
                if gate.matrix is not None and len(extension) <= max_width and extension not in seen_windows:
                    seen_windows.add(extension)
                    pending_windows.append(extension)
                    yield extension

    def _iterate_replacements(self, window: _Window, max_error: float) -> Iterator[_Replacement]:
        if not self._fixed_wires.isdisjoint(window):
            return
        actual_wires = tuple(self._to_actual[wire] for wire in window)
        expected_gates = tuple(self._expected.collect_prefix(window)[0])
        actual_gates = tuple(self._actual.collect_prefix(actual_wires)[0])
        prefixes = [(expected_gates, actual_gates)]
        if len(window) == 2 and expected_gates and actual_gates and max_error > ROUNDING_ERROR:
            prefixes += [(expected_gates, ()), ((), actual_gates)]  # A compiler may have dropped one block.
        for pair in prefixes:
            if replacement := self._compute_replacement(window, actual_wires, *pair, max_error):
                yield replacement

    def _apply_replacement(self, replacement: _Replacement) -> None:
        window, factorization = replacement.window, replacement.factorization
        actual_wires = [self._to_actual[wire] for wire in window]
        self._remove_gates(replacement.expected_gates, replacement.actual_gates, window)
        self._error += factorization.error
        for index, wire in enumerate(window):
            self._to_actual[wire] = actual_wires[factorization.destinations[index]]
            self._to_expected[self._to_actual[wire]] = wire
        for indices, matrix in factorization.factors:
            if indices:
                self._actual.prepend_gate(
                    Gate(tuple(self._to_actual[window[index]] for index in indices), matrix)
                )
            else:
                self._phase += float(np.angle(matrix[0, 0]))


def _compute_replacement(
    window: _Window,
    actual_wires: tuple[int, ...],
    expected_gates: tuple[Gate, ...],
    actual_gates: tuple[Gate, ...],
    max_error: float,
) -> _Replacement | None:
    """Return the replacement of the gates by their quotient, if it has fewer gates or shortens `expected`."""
    block_count = sum(len(gate.wires) > 1 for gate in (*expected_gates, *actual_gates))
    if len(window) > 1 and not block_count:
        return None
    quotient = multiply_gates(actual_gates, actual_wires) @ multiply_gates(expected_gates, window).conj().T
    if len(window) == 1 and not expected_gates:
        phase, error = split_phase(quotient)
        factorization = Factorization([((), np.exp([[1j * phase]]))], {0: 0}, error)
    else:
        factorization = factor_unitary(quotient, max_error)
    max_width = 2 if len(window) > 2 and block_count > 1 else 1
    if factorization.max_width > max_width or factorization.error > max_error:
        return None
    return _Replacement(window, expected_gates, actual_gates, factorization)
