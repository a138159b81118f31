from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import count, takewhile
from operator import indexOf

from qcross.oracles.wide.circuits import Circuit, Gate, multiply_gates
from qcross.oracles.wide.commutation import is_commuting

_MAX_WINDOW_GATES = 500


class GateStacks:
    """The remaining gates of a circuit, with one stack per wire whose top is the first gate on that wire."""

    def __init__(self, circuit: Circuit) -> None:
        self._heights: dict[Gate, int] = {}
        """The gates are in execution order when sorted by descending height."""
        self._counter = count()
        self._stacks: defaultdict[int, list[Gate]] = defaultdict(list)
        for gate in reversed(circuit.gates):
            self._push_gate(gate)

    def list_gates(self) -> list[Gate]:
        return sorted(self._heights, key=self._heights.__getitem__, reverse=True)

    def _push_gate(self, gate: Gate) -> None:
        self._heights[gate] = next(self._counter)
        for wire in gate.wires:
            self._stacks[wire].append(gate)

    def prepend_gate(self, gate: Gate) -> None:
        """Prepend `gate`. A single-qubit gate is merged into the first gate on its wire, if that is a matrix."""
        successor = self.get_gate(gate.wires[0])
        if len(gate.wires) > 1 or successor is None or successor.matrix is None:
            self._push_gate(gate)
            return
        merged_gate = Gate(successor.wires, multiply_gates([gate, successor], successor.wires))
        self._heights[merged_gate] = self._heights.pop(successor)
        for wire in successor.wires:
            self._stacks[wire][self._find_index(successor, wire)] = merged_gate

    def remove_gates(self, gates: Sequence[Gate]) -> None:
        for gate in gates:
            del self._heights[gate]
            for wire in gate.wires:
                self._stacks[wire].pop(self._find_index(gate, wire))

    def _find_index(self, gate: Gate, wire: int) -> int:
        return -1 - indexOf(reversed(self._stacks[wire]), gate)

    def iterate_gates(self, wire: int) -> Iterator[Gate]:
        return reversed(self._stacks[wire])

    def can_move_to_start(self, gate: Gate) -> bool:
        earlier_gates = (
            takewhile(lambda other: other is not gate, self.iterate_gates(wire)) for wire in gate.wires
        )
        return all(is_commuting(gate, other) for gates in earlier_gates for other in gates)

    def get_gate(self, wire: int, depth: int = 0) -> Gate | None:
        stack = self._stacks[wire]
        return stack[-1 - depth] if depth < len(stack) else None

    def is_first(self, gate: Gate) -> bool:
        return all(self.get_gate(wire) is gate for wire in gate.wires)

    def collect_prefix(self, wires: Sequence[int]) -> tuple[list[Gate], list[Gate]]:
        """Return the longest prefix of matrices within `wires`, and the gates that follow it on those wires."""
        depths, pending_wires, gates = dict.fromkeys(wires, 0), deque(wires), list[Gate]()
        while pending_wires and len(gates) < _MAX_WINDOW_GATES:
            wire = pending_wires.popleft()
            gate = self.get_gate(wire, depths[wire])
            if gate is None or gate.matrix is None:
                continue
            if all(other in depths and self.get_gate(other, depths[other]) is gate for other in gate.wires):
                gates.append(gate)
                pending_wires += gate.wires
                depths.update((other, depths[other] + 1) for other in gate.wires)
        return gates, [gate for wire in wires if (gate := self.get_gate(wire, depths[wire]))]
