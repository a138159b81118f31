from collections.abc import Sequence
from functools import partial

from qcross.oracles.preparations import find_preparations
from qcross.program import Program
from qcross.reference.branching import Branches, Memory, get_probability
from qcross.reference.evolution import State, get_slices
from qcross.reference.simulation import Simulation
from qcross.reference.worst_case import Operator, find_worst_input


def find_dirty_ancillas(
    program: Program, input_count: int, ancillas: Sequence[int], tolerance: float, max_amplitudes: int
) -> dict[int, float]:
    """Return the `ancillas` that some input leaves with a non-zero amplitude above `tolerance`.

    Each maps to its probability of not being zero on that input. The first `input_count` wires are inputs.
    """
    zero_qubits = find_preparations(program).zero_qubits
    inputs = tuple(wire for wire in range(input_count) if wire not in zero_qubits)
    simulation = Simulation(program, inputs, frozenset(program.terminal[1]), max_amplitudes)
    results = [simulation.run_random_input()]
    probabilities = {
        wire: find_worst_input([simulation], partial(_measure_leakage, wire), tolerance**2, results)[0]
        for wire in ancillas
    }
    return {wire: value for wire, value in probabilities.items() if not value <= tolerance**2}


def _measure_leakage(wire: int, outputs: Sequence[Branches]) -> tuple[float, Operator]:
    def project_nonzero(_side_index: int, _memory: Memory, state: State) -> State:
        projection = state.copy()
        projection[get_slices([wire], [0], state.ndim)] = 0
        return projection

    (branches,) = outputs
    leakage = sum(get_probability(project_nonzero(0, memory, state)) for memory, state in branches.items())
    return leakage, project_nonzero
