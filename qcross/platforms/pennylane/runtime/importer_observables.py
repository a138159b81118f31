"""Imports a tape's measurement processes as observables. It imports the engine, so only the adapter loads it."""

from dataclasses import replace
from typing import Any, Final

import numpy as np
import pennylane as qml
from pennylane import measurements as mp

from qcross.errors import BadInput
from qcross.platforms.pennylane.runtime.importer import get_wire_order, is_computational_readout
from qcross.program.gates import Matrix, get_pauli_matrix
from qcross.program.observables import Observable, Terms

MAX_MATRIX_WIRES = 10


def is_whole_state(process: Any) -> bool:
    return type(process) is mp.StateMP and not process.wires


def is_bit_readout(process: Any) -> bool:
    """Return whether the imported program alone defines the result of `process`."""
    is_sampled = isinstance(process, mp.SampleMP | mp.CountsMP)
    if not is_computational_readout(process):
        return False
    return not (is_sampled and process.mv is None and process.eigvals() is not None)


def import_observable(process: Any, tape: Any) -> Observable:
    wire_order = get_wire_order(tape)
    wires = list(process.wires or wire_order)
    name = type(process).__name__
    observable = Observable(name, "state", tuple(map(wire_order.index, wires)), repr(process))
    if process.mv is not None:  # The program's bits hold the mid-circuit results.
        return replace(observable, qubits=())
    if isinstance(process, mp.SampleMP):
        if process.obs is None and is_bit_readout(process):
            observable = replace(observable, shot_group="wires")
        elif _is_pauli_word(process.obs):
            observable = replace(observable, shot_group="pauli")
    if isinstance(process, mp.ProbabilityMP) or is_bit_readout(process):
        gates = process.obs.diagonalizing_gates() if process.obs is not None else ()
        basis_change = tuple((_get_matrix(op, op.wires), tuple(map(wires.index, op.wires))) for op in gates)
        return replace(observable, name="outcomes", kind="outcomes", basis_change=basis_change)
    if isinstance(process, mp.ExpectationMP | mp.VarianceMP):
        kind: Final = "mean" if isinstance(process, mp.ExpectationMP) else "variance"
        return replace(observable, kind=kind, operator=_get_terms(process, wires))
    if isinstance(process, mp.SampleMP | mp.CountsMP):
        return replace(observable, kind="eigenvalues", projectors=_get_projectors(process, wires))
    if isinstance(process, mp.MutualInfoMP):
        name += f" of {len(process.raw_wires[0])} wires"
    elif not isinstance(process, mp.StateMP | mp.DensityMatrixMP | mp.PurityMP | mp.VnEntropyMP):
        raise BadInput(f"QCross cannot compare the measurement process {process!r}.")
    log_base = getattr(process, "log_base", None)
    return replace(observable, name=f"{name} in base {log_base}" if log_base else name)


def _is_pauli_word(operator: Any) -> bool:
    """Return whether `operator` is a non-zero multiple of one Pauli word other than the identity."""
    terms = [] if operator is None else list((operator.pauli_rep or {}).items())
    return len(terms) == 1 and len(terms[0][0]) > 0 and bool(terms[0][1])


def _get_matrix(operator: Any, wires: Any) -> Matrix:
    """Return the matrix of an operator, or of a measurement process's observable or eigenvalues."""
    is_process = isinstance(operator, mp.MeasurementProcess)
    if len(wires) > MAX_MATRIX_WIRES:
        name = repr(operator) if is_process else operator.name
        raise BadInput(f"{name} needs a matrix on {len(wires)} wires; the limit is {MAX_MATRIX_WIRES}.")
    if is_process and operator.obs is None:
        return np.diag(operator.eigvals()).astype(complex)
    return np.asarray(qml.matrix(operator.obs if is_process else operator, wire_order=wires), dtype=complex)


def _get_factors(pauli_word: Any, wires: list[Any]) -> Any:
    return tuple((get_pauli_matrix(axis), (wires.index(wire),)) for wire, axis in pauli_word.items())


def _get_terms(process: Any, wires: list[Any]) -> Terms:
    terms: Terms
    if process.obs is not None and (sentence := process.obs.pauli_rep) is not None:
        if any(abs(complex(coefficient).imag) > 1e-12 for coefficient in sentence.values()):
            raise BadInput(f"The observable of {process!r} is not Hermitian.")
        terms = tuple((complex(weight).real, _get_factors(word, wires)) for word, weight in sentence.items())
    else:
        matrix = _get_matrix(process, wires)
        if not np.allclose(matrix, matrix.conj().T):
            raise BadInput(f"The observable of {process!r} is not Hermitian.")
        terms = ((1.0, ((matrix, tuple(range(len(wires)))),)),)
    if not all(np.isfinite(coefficient) for coefficient, _ in terms):
        raise BadInput(f"The observable of {process!r} has a coefficient that is not finite.")
    return terms


def _get_projectors(process: Any, wires: list[Any]) -> dict[float, Terms]:
    terms = _get_terms(process, wires)
    if process.obs is not None and process.obs.pauli_rep is not None and len(terms) == 1 and terms[0][0]:
        ((coefficient, factors),) = terms
        return {sign * coefficient: ((0.5, ()), (sign / 2, factors)) for sign in (1, -1)}
    eigenvalues, eigenvectors = np.linalg.eigh(_get_matrix(process, wires))
    boundaries = np.flatnonzero(np.diff(eigenvalues) > 1e-9 * np.abs(eigenvalues).max()) + 1
    eigenspaces = zip(np.split(eigenvalues, boundaries), np.split(eigenvectors, boundaries, 1), strict=True)
    indices = tuple(range(len(wires)))
    return {
        float(values[0]): ((1.0, (((basis @ basis.conj().T).astype(complex), indices),)),)
        for values, basis in eigenspaces
    }
