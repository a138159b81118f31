"""State vectors and matrices in the qubit order of a circuit's SDK, and assertions on the final state."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from qcross.errors import BadInput
from qcross.oracles.ancillas import find_dirty_ancillas
from qcross.program import Operation, Program
from qcross.program.gates import Matrix
from qcross.program.validation import is_unitary
from qcross.reference.branching import Interpreter
from qcross.reference.evolution import State, apply_node, make_identity, make_zero_state
from qcross.reference.outputs import check_branches
from qcross.reference.propagator import compute_distance_and_overlap
from qcross.testing import alignment, circuit_import
from qcross.testing.alignment import MAX_AMPLITUDES, MAX_MATRIX_QUBITS
from qcross.testing.arguments import DEFAULT_TOLERANCE, validate_fraction, validate_list
from qcross.testing.circuit_import import ImportedCircuit, QubitName, format_qubit, format_qubits
from qcross.testing.comparison import ComparisonOptions
from qcross.testing.diagrams import make_assertion_error
from qcross.testing.light_cones import extract_light_cone
from qcross.testing.mismatch_report import apply_unitary, format_amplitude_table
from qcross.testing.observables import parse_observable

__tracebackhide__ = True

_MAX_SHARED_QUBITS = 14


def unitary(circuit: Any, *, little_endian: bool | None = None) -> Matrix:
    """Return the matrix of `circuit`, with its layout undone and its final measurements ignored."""
    source = circuit_import.import_circuit(circuit)
    names = source.order_by_significance(source.qubits, little_endian)
    return _compute_columns(source, names, is_matrix=True)[0]


def state(circuit: Any, *, little_endian: bool | None = None) -> Matrix:
    """Return the state of `circuit` from all zeros, with its layout undone, before its final measurements."""
    source = circuit_import.import_circuit(circuit)
    names = source.order_by_significance(source.qubits, little_endian)
    return _compute_columns(source, names)[0].ravel()


def assert_state(
    circuit: Any,
    expected: Any,
    *,
    tol: float = DEFAULT_TOLERANCE,
    global_phase: bool = False,
    little_endian: bool | None = None,
) -> None:
    """Assert that `circuit` maps all zeros to `expected`, before any final measurements.

    `expected` is a vector, a basis state such as "011", or a dict from basis states to amplitudes. Qubits are in
    the order of the circuit's SDK, unless `little_endian` overrides it.
    """
    options, source = ComparisonOptions(tol, global_phase), circuit_import.import_circuit(circuit)
    expected_state = _parse_state(expected)
    names = source.qubits
    if names and all(isinstance(name, int) for name in names) and len(expected_state) == 2 << max(names):  # type: ignore[operator, type-var]
        names = list(range(len(expected_state).bit_length() - 1))  # Includes unused qubits.
    names = source.order_by_significance(names, little_endian)
    actual_state, shape = _compute_columns(source, names, tol=tol)
    if len(actual_state) != len(expected_state):
        requirement = f"{format_qubits(names)} need {len(actual_state)}"
        raise BadInput(f"expected has {len(expected_state)} amplitudes, but {requirement}.")
    distance, overlap = compute_distance_and_overlap(expected_state, actual_state.ravel())
    if options.is_within_tolerance(distance, overlap):
        return
    summary = f"Distance {distance:.3g} exceeds tolerance {tol:g}."
    if distance <= tol:
        summary = f"Only the global phase differs, by {np.angle(overlap):.4g} radians."
    elif not global_phase and abs(overlap) > tol:
        actual_state = actual_state * abs(overlap) / overlap
    reversed_distance, _ = compute_distance_and_overlap(expected_state, actual_state.reshape(shape).T.ravel())
    is_reversed = reversed_distance <= tol < distance
    table = format_amplitude_table(expected_state, actual_state, shape)
    raise make_assertion_error(
        f"The state differs from the expected state. {summary}",
        source,
        f"From the left: {', '.join(map(format_qubit, names))}\n{table}",
        "The state matches with the qubits in reverse order: see `little_endian`." if is_reversed else "",
    )


def assert_ancillas_clean(circuit: Any, ancillas: Iterable[Any], *, tol: float = DEFAULT_TOLERANCE) -> None:
    """Assert that `ancillas`, initialized to zero, end at zero for every state of the other qubits."""
    source = circuit_import.import_circuit(circuit, allow_unbound=True)
    validate_fraction("tol", tol)
    ancilla_names = list(dict.fromkeys(map(source.resolve_qubit, validate_list("ancillas", ancillas))))
    if not ancilla_names:
        raise BadInput("ancillas is empty, so the assertion could not fail.")
    for values, (bound_circuit,) in circuit_import.sample_bindings(source):
        inputs = [name for name in alignment.get_active_qubits(bound_circuit) if name not in ancilla_names]
        side = alignment.align_circuit(bound_circuit, [*inputs, *ancilla_names])
        alignment.validate_width(side.program)
        names = dict(zip(side.final_wires[len(inputs) :], ancilla_names, strict=False))
        with alignment.convert_simulation_errors():
            dirty_ancillas = find_dirty_ancillas(side.program, len(inputs), list(names), tol, MAX_AMPLITUDES)
        if dirty_ancillas:
            lines = [f"Not every ancilla ends at zero.{circuit_import.format_values(values)} On some input:"]
            for wire, probability in dirty_ancillas.items():
                lines.append(f"  {format_qubit(names[wire])} is not zero with probability {probability:.3g}")
            raise make_assertion_error("\n".join(lines), source)


def assert_expectation(
    circuit: Any,
    paulis: Any,
    expected: float,
    *,
    tol: float = DEFAULT_TOLERANCE,
    little_endian: bool | None = None,
) -> None:
    """Assert the exact mean, from all zeros, of an SDK's observable or of a product such as "ZZI" or {99: "X"}.

    Only the gates that can affect each term are simulated, so a shallow circuit may have any width.
    """
    source = circuit_import.import_circuit(circuit)
    validate_fraction("tol", tol)
    source, terms = parse_observable(source, paulis, little_endian)
    norm_bound = sum(abs(coefficient) for coefficient, _ in terms)
    if not isinstance(expected, Real) or not abs(float(expected)) <= norm_bound + tol:
        raise BadInput(f"expected must be a number from {-norm_bound:g} to {norm_bound:g}, not {expected!r}.")
    aligned_circuit = alignment.align_circuit(source, source.qubits)
    final_wires = dict(zip(source.qubits, aligned_circuit.final_wires, strict=False))
    products = [
        (weight, {final_wires[name]: axis for name, axis in factors.items()}) for weight, factors in terms
    ]
    mean = _compute_mean(aligned_circuit.program, products)
    if not abs(mean - expected) <= tol:
        (coefficient, factors), *other_terms = terms
        label = " ".join(f"{letter}({format_qubit(name)})" for name, letter in factors.items())
        label = "the observable" if other_terms or coefficient != 1 else label
        summary = f"The mean of {label} is {mean:z.8g}, not {expected:.8g} within {tol:g}."
        raise make_assertion_error(summary, source)


def _compute_mean(program: Program, terms: Sequence[tuple[float, Mapping[int, str]]]) -> float:
    """Simulate the light cone of all `terms` or, if it is wide, those of each half of them."""
    wires = sorted({wire for _, factors in terms for wire in factors})
    cone_program, cone_wires = extract_light_cone(program, wires)
    if cone_program.num_qubits > _MAX_SHARED_QUBITS and (midpoint := len(terms) // 2):
        return _compute_mean(program, terms[:midpoint]) + _compute_mean(program, terms[midpoint:])
    indices, mean = dict(zip(wires, cone_wires, strict=True)), 0.0
    branches = _simulate_branches(cone_program) if wires else []
    for coefficient, factors in terms:
        product = Operation("pauli", tuple(map(indices.__getitem__, factors)), data="".join(factors.values()))
        overlaps = (np.vdot(branch, apply_node(branch, product)).real for branch in branches)
        mean += coefficient * (sum(overlaps) if factors else 1)
    return mean


def _simulate_branches(program: Program) -> list[State]:
    """Return the unnormalized state of each branch, before the final measurements."""
    alignment.validate_width(program)
    with alignment.convert_simulation_errors():
        interpreter = Interpreter(program, MAX_AMPLITUDES)
        branches = interpreter.run(program.terminal[0], make_zero_state(program.shape))
        return list(check_branches(branches).values())


def _compute_columns(
    source: ImportedCircuit, names: list[QubitName], tol: float = DEFAULT_TOLERANCE, is_matrix: bool = False
) -> tuple[Matrix, tuple[int, ...]]:
    """Return the output for all zeros (for every basis state if `is_matrix`), and the qubit dimensions."""
    aligned_circuit = alignment.align_circuit(source, names)
    program = aligned_circuit.program
    alignment.validate_width(program)
    if is_matrix and (qubit_count := program.num_qubits) > MAX_MATRIX_QUBITS:
        raise BadInput(f"A matrix is computed for at most {MAX_MATRIX_QUBITS} qubits, not {qubit_count}.")
    shape, ancilla_shape = program.shape[: len(names)], program.shape[len(names) :]
    columns = make_identity(shape) if is_matrix else make_zero_state(shape)
    initial_state = columns.reshape(*shape, *[1] * len(ancilla_shape), -1) * make_zero_state(ancilla_shape)
    if is_unitary(program.terminal[0]):
        with alignment.convert_simulation_errors():
            final_state = apply_unitary(aligned_circuit, initial_state)
    elif is_matrix:
        raise BadInput("The circuit measures, resets or branches before its end, so it has no matrix.")
    else:
        axes = [*aligned_circuit.final_wires, program.num_qubits]
        final_state = _extract_pure_state(_simulate_branches(program), tol).transpose(axes)
    return final_state.reshape(math.prod(shape), math.prod(ancilla_shape), -1)[:, 0], shape


def _extract_pure_state(branch_states: list[State], tol: float) -> State:
    """Return the pure state common to all `branch_states`, with the phase of the most probable branch."""
    columns = np.concatenate(branch_states, axis=-1)
    matrix = columns.reshape(-1, columns.shape[-1])
    vectors, weights, coefficients = np.linalg.svd(matrix, full_matrices=False)
    if np.linalg.norm(weights[1:]) > tol:
        raise AssertionError(f"The circuit ends in a mixed state, of purity {(weights**4).sum():.4g}.")
    phase = np.exp(1j * np.angle(max(coefficients[0], key=abs)))
    return np.asarray(phase * vectors[:, :1].reshape(*columns.shape[:-1], 1), dtype=complex)


def _parse_state(expected: Any) -> Matrix:
    if isinstance(expected, str):
        expected = {expected: 1}
    try:
        if isinstance(expected, Mapping):
            (bit_count,) = {len(key) for key in expected}
            if any(set(key) - {"0", "1"} for key in expected):
                raise ValueError
            alignment.validate_width(Program(bit_count, ()))
            vector = np.zeros(1 << bit_count, dtype=complex)
            vector[[int(key, 2) for key in expected]] = list(expected.values())
        else:
            vector = np.array(getattr(expected, "amplitudes", expected), dtype=complex).ravel()
    except (TypeError, ValueError):
        raise BadInput(
            'expected must be a vector, a basis state such as "01", or a dict from such states, all of one length, '
            f"to amplitudes. Got {expected!r}."
        ) from None
    if not math.isclose(norm := float(np.linalg.norm(vector)), 1, abs_tol=1e-3):
        raise BadInput(f"expected has norm {norm:.6g}, not 1.")
    return np.asarray(vector / norm, dtype=complex)
