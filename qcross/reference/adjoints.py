"""Reverse-mode evaluation of a branching run: the sum of K† applied to a vector for each branch operator K."""

from collections.abc import Callable, Iterable

from qcross.reference.evolution import State

type Adjoint = Callable[[State], State]


class Tape:
    """The graph of linear maps that a run applied. It retains no state.

    States are identified by `id`. That is safe because every live state was recorded when it was created,
    which overwrote the entry of any freed array at the same address.
    """

    def __init__(self, initial_state: State) -> None:
        self._node_indices = {id(initial_state): 0}
        self._edges: list[list[tuple[int, Adjoint]]] = [[]]

    def record_map(self, output: State, *inputs: tuple[State, Adjoint]) -> None:
        """Record that `output` is a sum of linear maps of `inputs`, which are (state, adjoint of the map) pairs."""
        self._edges.append([(self._node_indices[id(state)], adjoint) for state, adjoint in inputs])
        self._node_indices[id(output)] = len(self._edges) - 1

    def backpropagate(self, outputs: Iterable[tuple[State, State]]) -> State | float:
        """Propagate each (final state, cotangent) pair of `outputs` back to the initial state, and return the sum."""
        cotangents = {self._node_indices[id(state)]: cotangent for state, cotangent in outputs}
        for node_index in range(len(self._edges) - 1, 0, -1):
            if (cotangent := cotangents.pop(node_index, None)) is not None:
                for parent, adjoint in self._edges[node_index]:
                    term = adjoint(cotangent)
                    cotangents[parent] = cotangents[parent] + term if parent in cotangents else term
        return cotangents.get(0, 0.0)
