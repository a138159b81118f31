import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from qcross.program import Bit, Program
from qcross.program.editing import add_qubits
from qcross.program.validation import is_unitary
from qcross.reference.branching import Intractable
from qcross.reference.evolution import State
from qcross.reference.metrics import OutcomeMetric, OutputView, StateMetric
from qcross.reference.outputs import MAX_AMPLITUDES
from qcross.reference.simulation import Simulation, complete_permutation
from qcross.reference.worst_case import find_worst_input, is_negligible


class Preserves(IntEnum):
    """The property that a transformation must preserve, weakest first."""

    DISTRIBUTION = 0
    """The distribution of classical outcomes."""
    STATE = 1
    """Also the quantum state for each outcome. For a unitary program, its matrix up to a global phase."""
    PHASE = 2
    """Also the global phase of a unitary program."""


@dataclass(frozen=True)
class Layout:
    """Maps qubit i to input wire `initial[i]` and output wire `final[i]`. Other wires start and end in |0>."""

    initial: tuple[int, ...]
    final: tuple[int, ...]


@dataclass(frozen=True)
class Difference:
    """A trace distance that some input attains, and the global phase difference in radians."""

    distance: float
    phase: float = 0.0
    counterexample: State | None = field(default=None, compare=False)
    """The input state of `before` that attains `distance`, if `distance` exceeds the tolerance."""


def difference(
    before: Program,
    after: Program,
    preserves: Preserves = Preserves.STATE,
    *,
    tolerance: float = 1e-9,
    from_zeros: bool = False,
    zero_qubits: Collection[int] = (),
    discarded_qubits: Collection[int] = (),
    layout: Layout | None = None,
    bits: Mapping[Bit, Bit] | None = None,
    max_amplitudes: int | None = None,
    maximize: bool = False,
) -> Difference:
    """Compare `after` with `before`. The distance exceeds `tolerance` if it does so on any input.

    `bits` maps the bits of `before` to those of `after`, and defaults to the identity. The `zero_qubits` of
    `before` start in |0>, and its `discarded_qubits` are traced out of the output. The search stops at the first
    input that exceeds `tolerance`, unless `maximize` is set. Raise Intractable if the comparison is inconclusive.
    """
    inputs = () if from_zeros else tuple(i for i in range(before.num_qubits) if i not in zero_qubits)
    max_amplitudes = max_amplitudes or MAX_AMPLITUDES
    if after.num_qubits < before.num_qubits and layout is None:  # SDKs may drop trailing idle qubits.
        after = add_qubits(after, before.shape[after.num_qubits :])
    layout = layout or Layout(*[tuple(range(before.num_qubits))] * 2)
    if not _is_valid_layout(layout, before, after):
        return Difference(1.0)
    initial_wires = complete_permutation(layout.initial, after.num_qubits)
    final_wires = complete_permutation(layout.final, after.num_qubits)
    ancilla_dimensions = tuple(after.shape[wire] for wire in initial_wires[before.num_qubits :])
    before = add_qubits(before, ancilla_dimensions) if ancilla_dimensions else before
    bits = {bit: bits.get(bit, bit) if bits else bit for bit in before.bits}
    after_bits = list(bits.values())
    after_inputs = tuple(layout.initial[qubit] for qubit in inputs)
    only_outcomes = preserves == Preserves.DISTRIBUTION
    if math.prod(after.shape) > max_amplitudes:
        from qcross.reference.tableaux import compute_stabilizers  # Only wide programs need Stim.

        outputs = [] if only_outcomes else [i for i in range(len(final_wires)) if i not in discarded_qubits]
        stabilizer_group, rounding_error = compute_stabilizers(before, inputs, outputs, list(bits))
        after_outputs = [final_wires[qubit] for qubit in outputs]
        after_group, output_rounding_error = compute_stabilizers(
            after, after_inputs, after_outputs, after_bits
        )
        if stabilizer_group == after_group and rounding_error + output_rounding_error > tolerance:
            raise Intractable("too wide to simulate, and its gates are only close to Clifford gates")
        return Difference(float(stabilizer_group != after_group))

    # Measurements that are terminal on both sides need no branching, only a projection at the end.
    terminal, after_terminal = before.terminal[1], after.terminal[1]
    after_wires = {bit: after_terminal.get(after_bit) for bit, after_bit in bits.items()}
    shared_bits = {bit: wire for bit, wire in terminal.items() if after_wires.get(bit) == final_wires[wire]}
    pending_bits = frozenset(terminal if only_outcomes else shared_bits)
    after_pending = frozenset(after_terminal if only_outcomes else map(bits.__getitem__, shared_bits))
    simulations = (
        Simulation(before, inputs, pending_bits, max_amplitudes),
        Simulation(after, after_inputs, after_pending, max_amplitudes),
    )
    has_keys = all(any(register.kind == "key" for register in side.registers) for side in (before, after))
    compare_histories = only_outcomes or has_keys
    views = (
        OutputView(simulations[0], list(bits), list(range(len(final_wires))), compare_histories),
        OutputView(simulations[1], after_bits, final_wires, compare_histories),
    )
    results = [simulation.run_random_input() for simulation in simulations]
    outputs_by_side = [result.branches for result in results]
    phase = 0.0
    if preserves == Preserves.PHASE and is_unitary(before.operations) and is_unitary(after.operations):
        states = (view.align_state(*side.values()) for view, side in zip(views, outputs_by_side, strict=True))
        phase = float(np.angle(np.vdot(*states)))
    state_metric = StateMetric(views, sorted(shared_bits.values()), discarded_qubits)
    is_truncated = any(result.truncated_probability for result in results)
    if len(pending_bits) == len(after_pending) == len(shared_bits) and not is_truncated:
        residual = state_metric.get_residual(outputs_by_side)
        if is_negligible(residual, math.prod(before.shape[qubit] for qubit in inputs), tolerance):
            return Difference(residual, phase)
    metric = OutcomeMetric(views) if only_outcomes else state_metric
    distance, vector = find_worst_input(simulations, metric, tolerance, results, maximize=maximize)
    counterexample = simulations[0].embed_input(vector) if distance > tolerance else None
    return Difference(distance, phase, counterexample)


def compute_total_variation(left: Mapping[str, float], right: Mapping[str, float]) -> float:
    return sum(abs(left.get(key, 0.0) - right.get(key, 0.0)) for key in left.keys() | right.keys()) / 2


def _is_valid_layout(layout: Layout, input_program: Program, output_program: Program) -> bool:
    return all(
        len(set(wires)) == input_program.num_qubits
        and all(0 <= wire < output_program.num_qubits for wire in wires)
        and tuple(output_program.shape[wire] for wire in wires) == input_program.shape
        for wires in (layout.initial, layout.final)
    )
