"""Comparison of two imported circuits with the equivalence oracle, and formatting of the result."""

import cmath
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real

from qcross.errors import BadInput
from qcross.oracles.equivalence import Criterion, Discrepancy, check_equivalence
from qcross.oracles.exact import match_bits
from qcross.oracles.preparations import find_preparations
from qcross.program import Bit, Program
from qcross.program.instructions import get_written_bits
from qcross.program.validation import is_unitary
from qcross.reference import Layout, Preserves
from qcross.reference.worst_case import is_negligible
from qcross.testing import alignment
from qcross.testing.alignment import MAX_AMPLITUDES, MAX_QUBITS, AlignedPair
from qcross.testing.arguments import DEFAULT_TOLERANCE, validate_fraction
from qcross.testing.circuit_import import ImportedCircuit, QubitName, format_values, sample_bindings
from qcross.testing.mismatch_report import (
    Mismatch,
    build_input_preparation,
    format_outcome_mismatch,
    format_unitary_mismatch,
)

__tracebackhide__ = True

SIMULATION_METHOD = "simulation"
MAX_TIMEOUT_SECONDS = 86_400
MAX_MAXIMIZED_AMPLITUDES = 1 << 10
"""For a wider circuit, a failure reports the first distance found above the tolerance, not the largest."""


@dataclass(frozen=True)
class ComparisonOptions:
    tol: float = DEFAULT_TOLERANCE
    global_phase: bool = False
    from_zeros: bool = False
    is_symmetric: bool = True
    """A state preparation in the actual circuit may assume zeros, even if the expected circuit has none."""
    timeout_seconds: float | None = field(default=None, kw_only=True)
    """For each comparison of circuits that are too wide to simulate. If it is None, they must be Clifford."""

    def __post_init__(self) -> None:
        validate_fraction("tol", self.tol)
        timeout = self.timeout_seconds
        if timeout is not None and not (isinstance(timeout, Real) and 0 < timeout <= MAX_TIMEOUT_SECONDS):
            raise BadInput(
                f"timeout must be above 0 and at most {MAX_TIMEOUT_SECONDS:,} seconds, not {timeout!r}."
            )

    def is_within_tolerance(self, distance: float, overlap: complex) -> bool:
        return distance <= self.tol and not (self.global_phase and abs(cmath.phase(overlap)) > self.tol)

    def can_skip_search(self, distance: float, overlap: complex, input_dimension: int) -> bool:
        """Return whether two unitaries agree on random inputs within a bound that implies `tol` for all inputs."""
        is_close = self.is_within_tolerance(distance, overlap)
        return is_close and is_negligible(distance, input_dimension, self.tol)


def find_mismatch(
    actual: ImportedCircuit,
    expected: ImportedCircuit,
    options: ComparisonOptions,
    ancillas: Collection[QubitName] = (),
    record_method: Callable[[str], object] = lambda _: None,
) -> Mismatch | None:
    """Return None if the circuits are equivalent. `record_method` receives the method of each comparison."""
    for values, bound_circuits in sample_bindings(actual, expected):
        if result := _compare_bound_circuits(
            bound_circuits[0], bound_circuits[1], options, ancillas, record_method
        ):
            return replace(result, summary=result.summary + format_values(values), values=values)
    return None


def _compare_bound_circuits(
    actual: ImportedCircuit,
    expected: ImportedCircuit,
    options: ComparisonOptions,
    ancillas: Collection[QubitName],
    record_method: Callable[[str], object],
) -> Mismatch | None:
    if actual.has_observables or expected.has_observables:
        actual, expected = _split_observables(actual), _split_observables(expected)
        if [item.name for item in actual.observables] != [item.name for item in expected.observables]:
            actual_text, expected_text = (
                ", ".join(item.description for item in circuit.observables) or "no observable"
                for circuit in (actual, expected)
            )
            return Mismatch(1.0, f"The circuit returns {actual_text}, not {expected_text}.")
    zero_names = {*actual.qubits, *expected.qubits} if options.from_zeros else {*ancillas}
    zero_names |= expected.find_source_qubits(expected.zero_qubits, 0)
    data_names = {*expected.qubits} - {*ancillas}
    discarded_names = expected.find_source_qubits(expected.discarded_qubits, 1)
    pair = alignment.align_pair(actual, expected, zero_names)
    return _compare_pair(pair, options, data_names, discarded_names, record_method)


def _split_observables(circuit: ImportedCircuit) -> ImportedCircuit:
    if circuit.split_observables is None:
        return circuit
    program, observables = circuit.split_observables()
    # Without observables, `circuit.program` is the same program with its parameters bound.
    return replace(circuit, program=program, observables=observables) if observables else circuit


def _compare_pair(
    pair: AlignedPair,
    options: ComparisonOptions,
    data_names: set[QubitName],
    discarded_names: set[QubitName],
    record_method: Callable[[str], object],
) -> Mismatch | None:
    expected, actual = pair.expected.program, pair.actual.program
    if expected.shape != actual.shape:
        return Mismatch(1.0, f"The wire dimensions are {actual.shape}, not {expected.shape}.")
    amplitude_count = math.prod(expected.shape)
    if amplitude_count > MAX_AMPLITUDES and options.global_phase and options.timeout_seconds is None:
        raise BadInput(f"global_phase allows {MAX_QUBITS} active qubits, not {expected.num_qubits}.")
    bits = _match_written_bits(expected, actual)
    preserved_property = Preserves.PHASE if options.global_phase else Preserves.STATE
    # If every data qubit is measured, only the outcome distribution is observable.
    final_wires = dict(zip(pair.names, pair.expected.final_wires, strict=False))
    data_wires = {wire for name, wire in final_wires.items() if name in data_names}
    discarded_wires = {wire for name, wire in final_wires.items() if name in discarded_names}
    measured_wires, actual_wires = expected.terminal[1], actual.terminal[1]
    is_fully_measured = measured_wires and data_wires - discarded_wires <= set(measured_wires.values())
    if is_fully_measured and all(bits.get(bit) in actual_wires for bit in measured_wires):
        preserved_property = Preserves.DISTRIBUTION
    criterion = Criterion(
        preserved_property,
        options.tol,
        frozenset(range(pair.input_count, expected.num_qubits)),
        MAX_AMPLITUDES,
        is_symmetric=options.is_symmetric,
        maximize=amplitude_count <= MAX_MAXIMIZED_AMPLITUDES,
        discarded_qubits=frozenset(discarded_wires),
    )
    wire_map = dict(zip(pair.expected.final_wires, pair.actual.final_wires, strict=True))
    layout = Layout(tuple(range(len(wire_map))), tuple(wire_map[wire] for wire in range(len(wire_map))))
    if amplitude_count > MAX_AMPLITUDES and options.timeout_seconds is not None:
        from qcross.testing.wide_comparison import compare_wide_pair  # Its SciPy imports are slow.

        return compare_wide_pair(pair, criterion, layout, bits, options.timeout_seconds, record_method)
    record_method(SIMULATION_METHOD)
    observables = list(zip(pair.expected.observables, pair.actual.observables, strict=True))
    with alignment.convert_simulation_errors():
        discrepancy = check_equivalence(expected, actual, criterion, layout, bits, observables)
    return _format_discrepancy(discrepancy, pair, bits, criterion) if discrepancy else None


def _format_discrepancy(
    discrepancy: Discrepancy, pair: AlignedPair, bits: Mapping[Bit, Bit], criterion: Criterion
) -> Mismatch:
    expected, actual = pair.expected.program, pair.actual.program
    distance, tolerance = discrepancy.distance, criterion.tolerance
    if math.prod(expected.shape) > MAX_AMPLITUDES:
        return Mismatch(1.0, "The stabilizer groups differ.")
    if discrepancy.kind == "phase":
        summary = f"Only the global phase differs, by {distance:.4g} radians."
        return Mismatch(abs(cmath.exp(1j * distance) - 1), summary)
    qualifier = "" if criterion.maximize and discrepancy.kind == "output" else "of at least "
    summary = f"Distance {qualifier}{distance:.3g} exceeds tolerance {tolerance:g}."
    if discrepancy.kind == "observable":
        circuits = pair.actual, pair.expected
        labels = [side.observables[discrepancy.observable_index].description for side in circuits]
        return Mismatch(distance, f"{labels[0]} differs from the expected {labels[1]}. {summary}")
    if discrepancy.kind == "correlation":
        return Mismatch(distance, f"Each sample agrees, but their joint distribution differs. {summary}")
    if pair.expected.observables:
        return Mismatch(distance, f"The observables agree, but the final state differs. {summary}")
    if bool(_get_written_bits(expected)) != bool(_get_written_bits(actual)):
        return Mismatch(distance, f"Only one circuit has measurements. {summary}")
    if (input_state := discrepancy.input_state) is None or criterion.discarded_qubits:
        return Mismatch(distance, summary)
    programs = (expected, actual) if criterion.is_symmetric else (expected,)
    zero_qubits = criterion.zero_qubits.union(*(find_preparations(side).zero_qubits for side in programs))
    inputs = tuple(wire for wire in range(expected.num_qubits) if wire not in zero_qubits)
    if is_unitary(expected.operations) and is_unitary(actual.operations):
        format_example = partial(format_unitary_mismatch, pair, inputs, input_state, tolerance)
    else:
        format_example = partial(format_outcome_mismatch, pair, bits, inputs, input_state, tolerance)
    return Mismatch(distance, summary, format_example, partial(build_input_preparation, pair, input_state))


def _get_written_bits(program: Program) -> list[Bit]:
    written_bits = get_written_bits(program.operations)
    return [bit for bit in program.bits if bit in written_bits]


def _match_written_bits(expected: Program, actual: Program) -> dict[Bit, Bit]:
    """Match bits like `match_bits`, except that unwritten bits need no counterpart."""
    expected_bits, actual_bits = _get_written_bits(expected), _get_written_bits(actual)
    is_renamed = {name for name, _ in expected_bits}.isdisjoint(name for name, _ in actual_bits)
    if is_renamed and len(expected_bits) == len(actual_bits) and len(expected.bits) != len(actual.bits):
        placeholders = {bit: ("", index) for index, bit in enumerate(expected.bits)}
        return placeholders | dict(zip(expected_bits, actual_bits, strict=True))
    return match_bits(expected, actual)
