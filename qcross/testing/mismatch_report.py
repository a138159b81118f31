import heapq
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from qcross.program import Bit, Block, Body, Operation
from qcross.program.labels import format_bit
from qcross.reference.equivalence import compute_total_variation
from qcross.reference.evolution import State, apply_node, make_zero_state
from qcross.reference.outputs import get_distribution
from qcross.reference.propagator import compute_distance_and_overlap
from qcross.reference.simulation import Simulation
from qcross.testing.alignment import MAX_AMPLITUDES, AlignedCircuit, AlignedPair
from qcross.testing.circuit_import import QubitName, format_qubit

MAX_TABLE_ROWS = 6

type InputPreparation = tuple[Body, Sequence[QubitName]]
"""Gates that prepare an input from all zeros, and the qubit that each of their wires stands for."""


@dataclass(frozen=True)
class Mismatch:
    distance: float
    summary: str
    format_example: Callable[[], str] = str
    """Formats an example input. It is lazy, because it needs further simulation."""
    build_input: Callable[[], InputPreparation] | None = None
    values: Mapping[str, float] = field(default_factory=dict)
    """The values of the free parameters at which the circuits differ."""


def build_input_preparation(pair: AlignedPair, input_state: State) -> InputPreparation:
    """Return the preparation of `input_state` without the ancillas of a layout, which are zero."""
    amplitudes = input_state.reshape(math.prod(input_state.shape[: len(pair.names)]), -1)[:, 0]
    data = tuple((amplitudes / np.linalg.norm(amplitudes)).tolist())
    return (Operation("prepare", tuple(range(len(pair.names))), data=data),), pair.names


def apply_unitary(circuit: AlignedCircuit, initial_state: State) -> State:
    """Apply the unitary part of `circuit` to the columns of `initial_state`, and undo its qubit permutation."""
    axes = [*circuit.final_wires, len(circuit.final_wires)]
    return apply_node(initial_state, _to_unitary_block(circuit)).transpose(axes)


def _to_unitary_block(circuit: AlignedCircuit) -> Block:
    return Block(circuit.program.terminal[0], tuple(range(circuit.program.num_qubits)))


def format_unitary_mismatch(
    pair: AlignedPair, input_wires: Sequence[int], input_state: State, tol: float
) -> str:
    """Format a basis state on which `pair` differs, with the global phases matched on all zeros."""
    shape = pair.expected.program.shape
    initial_state, digits, note = make_zero_state(shape), (0,) * len(shape), ""
    expected, actual = apply_unitary(pair.expected, initial_state), apply_unitary(pair.actual, initial_state)
    distance, overlap = compute_distance_and_overlap(expected, actual)
    phase = np.exp(-1j * np.angle(overlap)) if abs(overlap) > tol else 1
    if distance <= tol:
        # `pair.actual` followed by the inverse of `pair.expected` changes only the inputs on which they differ.
        axes = [*np.argsort(pair.expected.final_wires), len(shape)]
        output = apply_unitary(pair.actual, input_state).transpose(axes)
        round_trip_state = apply_node(output, _to_unitary_block(pair.expected), adjoint=True)
        residual = np.abs(round_trip_state * phase - input_state)
        residual = residual[tuple(slice(None if wire in input_wires else 1) for wire in range(len(shape)))]
        digits = tuple(map(int, np.unravel_index(int(residual.argmax()), residual.shape)[:-1]))
        initial_state = np.zeros_like(initial_state)
        initial_state[digits] = 1
        expected, actual = (apply_unitary(circuit, initial_state) for circuit in (pair.expected, pair.actual))
        note = ", with phases matched on all zeros"
    names = [*map(format_qubit, pair.names), *["ancilla"] * (len(shape) - len(pair.names))]
    heading = f"On the input |{''.join(map(str, digits))}> (from the left: {', '.join(names)}){note}:"
    return f"{heading}\n{format_amplitude_table(expected, actual * phase, shape)}"


def format_amplitude_table(expected: State, actual: State, shape: Sequence[int]) -> str:
    expected, actual = expected.ravel(), actual.ravel()
    errors = np.abs(expected - actual)
    precision = max(4, 2 - math.floor(math.log10(max(errors.max(), 1e-15))))
    largest_indices = np.argsort(-errors, kind="stable")[:MAX_TABLE_ROWS]
    indices = [index for index in largest_indices if errors[index] > errors.max() / 100]

    def format_row(index: np.intp) -> list[str]:
        label = f"|{''.join(map(str, np.unravel_index(index, shape)))}>"
        amplitudes, format_spec = (expected[index], actual[index]), f"+z.{precision}f"
        return [label, *(f"{value.real:{format_spec}}{value.imag:{format_spec}}i" for value in amplitudes)]

    return format_table(("state", "expected", "actual"), [format_row(index) for index in sorted(indices)])


def format_outcome_mismatch(
    pair: AlignedPair, bits: Mapping[Bit, Bit], input_wires: tuple[int, ...], input_state: State, tol: float
) -> str:
    """Format the first differing distributions: from all zeros, a random input or `input_state`."""
    simulations = [
        Simulation(circuit.program, input_wires, frozenset(circuit.program.terminal[1]), MAX_AMPLITUDES)
        for circuit in (pair.expected, pair.actual)
    ]
    for description, vector in (
        ("all zeros", simulations[0].get_input_view(make_zero_state(pair.expected.program.shape))),
        ("a random input", simulations[0].get_random_input()),
        ("an input that amplifies the difference", simulations[0].get_input_view(input_state)),
    ):
        expected, actual = (
            get_distribution(
                simulation.program, simulation.run(vector).branches, [[bit] for bit in measured_bits]
            )
            for simulation, measured_bits in zip(simulations, (bits, bits.values()), strict=True)
        )
        if compute_total_variation(expected, actual) > tol:
            heading = f"From {description} (from the left: {', '.join(map(format_bit, bits))}):"
            return f"{heading}\n{format_probability_table(expected, actual)}"
    return "The outcome probabilities match, but the final state differs."


def format_probability_table(expected: Mapping[str, float], actual: Mapping[str, float]) -> str:
    rows = ((key, expected.get(key, 0.0), actual.get(key, 0.0)) for key in {**expected, **actual})
    largest_rows = heapq.nsmallest(MAX_TABLE_ROWS, rows, key=lambda row: (-abs(row[1] - row[2]), row[0]))
    cells = [
        (
            key,
            f"{expected_probability:.4f}",
            f"{actual_probability:.4f}",
            f"{actual_probability - expected_probability:+.3g}",
        )
        for key, expected_probability, actual_probability in sorted(largest_rows)
    ]
    return format_table(("outcome", "expected", "actual", "difference"), cells)


def format_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    return "\n".join(("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in (heading, *rows))
