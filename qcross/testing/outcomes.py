import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bloqs.ext.counts import count_rows
from qcross import reference
from qcross.errors import BadInput
from qcross.program import Bit, Measure, Program
from qcross.program.editing import measure_all
from qcross.reference.outputs import check_total_probability
from qcross.runtime.errors import describe_type
from qcross.testing import alignment
from qcross.testing.arguments import validate_integer, validate_list
from qcross.testing.circuit_import import ImportedCircuit, import_circuit
from qcross.testing.light_cones import extract_light_cone

__tracebackhide__ = True

Positions = Sequence[int] | None


def parse_counts(samples: Any, positions: Positions = None) -> dict[str, float]:
    """Return counts from a dict of counts, a list of outcomes or an array with one row per shot."""
    if (digits := _to_digit_rows(samples)) is not None:
        samples = count_rows(digits)
    elif not isinstance(samples, Mapping):
        if isinstance(samples, str) or not isinstance(samples, Iterable):
            raise BadInput(f"samples must be counts or an array of shots, not {describe_type(samples)}.")
        samples = Counter(map(_parse_outcome, samples))
    for outcome, shot_count in samples.items():
        validate_integer(f"The count of {outcome!r}", shot_count)
    if not sum(samples.values()):
        raise BadInput(f"samples has no shots: {dict(samples)!r}.")
    return _compute_marginal(samples, positions)


def _to_digit_rows(samples: Any) -> NDArray[Any] | None:
    """Return `samples` as an array with one row of digits per shot, or None if it has another form."""
    if not isinstance(samples, np.ndarray | list | tuple):
        return None
    try:
        rows = np.asarray(samples)
    except ValueError:  # The rows have different lengths.
        return None
    is_integer_matrix = rows.ndim > 1 and rows.size and rows.dtype.kind in "biu"
    return rows.reshape(len(rows), -1) if is_integer_matrix and rows.min() >= 0 and rows.max() <= 9 else None


def is_sample(target: Any) -> bool:
    """Return whether `target` holds shots, or integer counts whose sum exceeds 1."""
    if isinstance(target, Mapping):
        return all(isinstance(count, Integral) for count in target.values()) and sum(target.values()) > 1
    return isinstance(target, list | np.ndarray)


def parse_target(target: Any, positions: Positions = None) -> dict[str, float]:
    if not isinstance(target, Mapping):
        return probabilities(target, positions=positions)
    for outcome, value in target.items():
        if not isinstance(value, Real) or not float(value) >= 0:
            raise BadInput(f"The probability of {outcome!r} must be a non-negative number, not {value!r}.")
    if not math.isclose(total := sum(target.values()), 1, abs_tol=1e-5):
        raise BadInput(f"The target's probabilities sum to {total:.6g}, not 1.")
    return {
        outcome: probability / total for outcome, probability in _compute_marginal(target, positions).items()
    }


def probabilities(circuit: Any, *, positions: Positions = None) -> dict[str, float]:
    """Return the exact probability of each outcome, in the bit order of the circuit's SDK.

    A circuit without measurements is measured on every qubit. With `positions`, only the gates that can affect
    those digits are simulated.
    """
    source = import_circuit(circuit)
    alignment.validate_features(source)
    if source.has_observables and source.split_observables:
        for observable in source.split_observables()[1]:
            if observable.kind == "eigenvalues" or observable.basis_change:
                raise BadInput(f"{observable.description} is not a measurement in the computational basis.")
    program = _ensure_measurements(source)
    columns = source.platform.get_outcome_columns(program) if source.platform else [program.bits]
    bits = [bit for group in columns for bit in group]
    has_repeated_key = {"key", "rewritten-bit"} <= program.features  # A key has several records per bit.
    if not has_repeated_key:
        bits = bits if positions is None else [bits[i] for i in _validate_positions(positions, len(bits))]
        columns = [[bit] for bit in bits]
    program = _restrict_to_bits(program, bits)
    alignment.validate_width(program)
    with alignment.convert_simulation_errors():
        distribution = reference.distribution(program, columns, max_amplitudes=alignment.MAX_AMPLITUDES)
        check_total_probability(sum(distribution.values()))
    should_marginalize = has_repeated_key and positions is not None
    return _compute_marginal(distribution, positions) if should_marginalize else distribution


def _ensure_measurements(circuit: ImportedCircuit) -> Program:
    body = alignment.prepare_for_simulation(circuit.program.operations)
    program = replace(circuit.program, operations=body)
    if "measure" in program.features:
        return program
    final_qubits = [name if circuit.layout is None else circuit.layout[name][1] for name in circuit.qubits]
    wires = [circuit.wires.get(name) for name in final_qubits]
    readout = measure_all(Program(len(wires), ()))
    pairs = zip(wires, readout.bits, strict=True)
    measurements = [Measure((wire,), (bit,)) for wire, bit in pairs if wire is not None]
    return replace(program, operations=(*program.operations, *measurements), registers=readout.registers)


def _restrict_to_bits(program: Program, bits: list[Bit]) -> Program:
    bit_wires = {bit: wire for bit, wire in program.terminal[1].items() if bit in bits}
    cone_program, wires = extract_light_cone(program, list(bit_wires.values()))
    measurements = [Measure((wire,), (bit,)) for wire, bit in zip(wires, bit_wires, strict=True)]
    return replace(cone_program, operations=(*cone_program.operations, *measurements))


def _parse_outcome(key: Any) -> str:
    digits = "".join(key.split()) if isinstance(key, str) else ""
    if isinstance(key, tuple | list | np.ndarray):
        values = (int(digit) if isinstance(digit, Integral | np.bool_) else "?" for digit in np.ravel(key))
        digits = "".join(map(str, values))
    if not (digits.isascii() and digits.isdigit()):
        raise BadInput(f'An outcome must be a string of digits such as "01", or a row of them, not {key!r}.')
    return digits


def _compute_marginal(weights: Mapping[Any, Any], positions: Positions) -> dict[str, float]:
    weighted_outcomes = [(_parse_outcome(key), float(weight)) for key, weight in weights.items()]
    if len(widths := {len(outcome) for outcome, _ in weighted_outcomes}) > 1:
        raise BadInput(f"The outcomes have different lengths: {', '.join(map(str, sorted(widths)))}.")
    indices = None if positions is None else _validate_positions(positions, widths.pop())
    marginal = defaultdict[str, float](float)
    for outcome, weight in weighted_outcomes:
        if weight:
            marginal[outcome if indices is None else "".join(outcome[i] for i in indices)] += weight
    return dict(marginal)


def _validate_positions(bit_indices: Sequence[int], num_bits: int) -> list[int]:
    values = validate_list("positions", bit_indices)
    indices = [validate_integer("A position", value, -num_bits, num_bits - 1) % num_bits for value in values]
    if not indices or len(set(indices)) < len(indices):
        raise BadInput(f"positions must be non-empty and have no duplicate index, not {bit_indices!r}.")
    return indices
