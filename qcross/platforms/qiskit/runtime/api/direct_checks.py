"""Versions of checks and helpers without a reference implementation, for reproducers. See docs/reproducers.md."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.linalg
from qiskit import transpile
from qiskit.quantum_info import DensityMatrix, Operator, SparseObservable, SparsePauliOp, Statevector

from qcross.platforms.qiskit.runtime.api.pass_checks import get_duration
from qcross.platforms.qiskit.runtime.api.semantics import wrap_operation
from qcross.platforms.qiskit.runtime.api.serialization_checks import convert_through_qpy
from qcross.runtime.api.assertions import assert_close, assert_equal, embed_literal


def simulate_outcomes(circuit: Any) -> Any:
    """For a circuit without measurements, return its one density matrix."""
    if embed_literal(circuit.layout is None):
        return DensityMatrix(circuit).data[None]
    if embed_literal(len(circuit.layout.final_index_layout()) < circuit.num_qubits):
        raise NotImplementedError("The circuit has ancillas, which the density matrix must not include.")
    return DensityMatrix(Operator.from_circuit(circuit).data[:, 0]).data[None]


def find_wrong_input(
    circuit: Any, input_width: int, get_amplitudes: Callable[[int], Mapping[int, complex]]
) -> Any:
    """Return the index of the first basis state whose output differs from `get_amplitudes`, or None."""
    for index in range(2**input_width):
        output = Statevector.from_int(index, 2**circuit.num_qubits).evolve(circuit).data
        for output_index, amplitude in get_amplitudes(index).items():
            output[output_index] -= amplitude
        if np.abs(output).max() > 1e-6:
            return index
    return None


def assert_amplitudes(name: str, circuit: Any, input_width: int, get_amplitudes: Any) -> None:
    input_index = embed_literal(find_wrong_input(circuit, input_width, get_amplitudes))
    if input_index is not None:
        dimension = embed_literal(2**circuit.num_qubits)
        actual = Statevector.from_int(input_index, dimension).evolve(circuit).data
        indices = embed_literal(list(map(int, get_amplitudes(input_index))))
        expected = np.zeros(dimension, dtype=complex)
        expected[indices] = embed_literal(np.array([*get_amplitudes(input_index).values()]))
        assert_close(name, "differs from its formula", actual, expected, 1e-6)


def check_amplitudes(
    name: str,
    build: Callable[[], Any],
    input_width: int | None,
    get_amplitudes: Callable[[int], Mapping[int, complex]],
) -> None:
    operation = build()
    width, circuit = operation.num_qubits if input_width is None else input_width, wrap_operation(operation)
    if operation.name != "WeightedSum":
        assert_amplitudes(name, circuit, width, get_amplitudes)
    compiled = transpile(circuit, basis_gates=["u", "cx"], optimization_level=0, qubits_initially_zero=False)
    assert_amplitudes(f"transpile({name})", compiled, width, get_amplitudes)


def check_product_formula(
    component: str, gate: Any, groups: Sequence[Any], order: int, reps: int
) -> str | None:
    if order and groups[1:]:
        return "the formula differs from the exact evolution"
    terms = embed_literal([term for group in groups for term in group])
    if embed_literal(all(set(label) <= set("IXYZ") for label, _ in terms)):
        hamiltonian = SparsePauliOp.from_list(terms)
    else:
        hamiltonian = SparsePauliOp.from_sparse_observable(SparseObservable.from_list(terms))
    circuit = gate.synthesis.synthesize(gate)
    expected = scipy.linalg.expm(-1j * gate.time * hamiltonian.to_matrix())
    assert_close(component, "differs from the product formula", Operator(circuit).data, expected, 1e-6)
    return None


def check_qpy_circuit(name: str, circuit: Any, version_offset: int) -> None:
    result = convert_through_qpy(circuit, version_offset)
    actual = [item.operation for item in result.data]
    expected = [item.operation for item in circuit.data]
    assert_equal(name, "changes the circuit", actual, expected)


def find_overlap(result: Any, target: Any) -> tuple[int, str]:
    """Return the qubit index and the name of the first instruction that starts too early, or `(0, "")`."""
    clocks = dict.fromkeys(result.qubits, 0)
    for item, start in zip(result.data, result.op_start_times, strict=True):
        for qubit in item.qubits:
            if start < clocks[qubit]:
                return result.qubits.index(qubit), item.name
            clocks[qubit] = start + get_duration(result, item, target)
    return 0, ""


def find_misaligned_name(result: Any, target: Any) -> str:
    for item, start in zip(result.data, result.op_start_times, strict=True):
        alignment = target.acquire_alignment if item.name == "measure" else target.pulse_alignment
        if item.name not in ("delay", "barrier", "reset") and start % alignment:
            return str(item.name)
    return ""


def collect_durations(result: Any, target: Any, qubit_index: int) -> dict[str, int]:
    """Return the duration in dt of each instruction other than a delay on the qubit, by name."""
    durations: dict[str, int] = {}
    for item in result.data:
        if result.qubits[qubit_index] in item.qubits:
            duration = get_duration(result, item, target)
            if duration != (
                item.params[0] if item.name == "delay" else durations.setdefault(item.name, duration)
            ):
                raise NotImplementedError(f"The name {item.name} does not determine a duration in dt.")
    return durations


def assert_schedule(name: str, result: Any, target: Any, is_aligned: bool, is_padded: bool) -> int:
    qubit_index, overlapping_name = embed_literal(find_overlap(result, target))
    if overlapping_name:
        durations = embed_literal(collect_durations(result, target, qubit_index))
        intervals = [
            (item.name, start, start + (item.params[0] if item.name == "delay" else durations[item.name]))
            for item, start in zip(result.data, result.op_start_times, strict=True)
            if result.qubits[qubit_index] in item.qubits
        ]
        print("(name, start, end):", intervals)
        overlaps = [(first, second) for first, second in pairwise(intervals) if second[1] < first[2]]
        assert_equal(
            f"Timing by {name}", f"starts {overlapping_name} before its predecessor ends", overlaps, []
        )
    misaligned_name = embed_literal(find_misaligned_name(result, target))
    if is_aligned and misaligned_name:
        alignment = target.acquire_alignment if misaligned_name == "measure" else target.pulse_alignment
        schedule = list(zip([item.name for item in result.data], result.op_start_times, strict=True))
        print("(name, start):", schedule)
        misaligned = [item for item in schedule if item[0] == misaligned_name and item[1] % alignment]
        assert_equal(f"Alignment by {name}", f"misaligns {misaligned_name}", misaligned, [])
    pairs = zip(result.data, result.op_start_times, strict=True)
    return int(max((start + get_duration(result, item, target) for item, start in pairs), default=0))
