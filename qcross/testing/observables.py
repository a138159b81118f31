"""Parsing of an observable, which is a Pauli product or an SDK's operator, into a real sum of Pauli products."""

import cmath
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from qcross.errors import BadInput
from qcross.runtime.errors import describe_type
from qcross.testing import sdks
from qcross.testing.circuit_import import ImportedCircuit, QubitName

__tracebackhide__ = True

type PauliSum = list[tuple[float, dict[QubitName, str]]]


def parse_observable(
    source: ImportedCircuit, observable: Any, little_endian: bool | None
) -> tuple[ImportedCircuit, PauliSum]:
    """Return the terms of `observable`, and `source` with the qubit names that they use."""
    if (platform := sdks.find_type_platform(type(observable))) is None:
        terms: PauliSum = [(1.0, _parse_pauli_product(source, observable, little_endian))]
    else:
        adapter = sdks.load_adapter(platform)
        if (result := adapter.get_pauli_terms(observable)) is None:
            raise BadInput(
                f"paulis is {describe_type(observable)}, which is not an observable that QCross reads."
            )
        sdk_terms, width = result
        if width == len(
            source.wires
        ):  # An operator on all physical qubits ignores the layout, as an Estimator does.
            source = replace(source, layout=None)
        if width not in (None, len(source.qubits)):
            raise BadInput(f"The observable has {width} qubits, but the circuit has {len(source.qubits)}.")
        get_name = adapter.get_qubit_name if width is None else source.qubits.__getitem__
        coefficients: defaultdict[frozenset[tuple[QubitName, str]], complex] = defaultdict(complex)
        for coefficient, factors in sdk_terms:
            pairs = (
                (source.resolve_qubit(get_name(qubit)), axis)
                for qubit, axis in factors.items()
                if axis != "I"
            )
            coefficients[frozenset(pairs)] += _parse_coefficient(coefficient)
        if any(abs(value.imag) > 1e-12 * max(1, abs(value)) for value in coefficients.values()):
            raise BadInput("The observable is not Hermitian: a Pauli product has a complex coefficient.")
        terms = [(value.real, dict(pairs)) for pairs, value in coefficients.items() if value]
    if not any(factors for _, factors in terms):
        raise BadInput("paulis is the identity or a multiple of it, so the assertion could not fail.")
    return source, terms


def _parse_coefficient(coefficient: Any) -> complex:
    try:
        if cmath.isfinite(value := complex(coefficient)):
            return value
    except (TypeError, RuntimeError):
        pass
    raise BadInput(f"The observable has the coefficient {coefficient}, which is not a finite number.")


def _parse_pauli_product(
    source: ImportedCircuit, paulis: Any, little_endian: bool | None
) -> dict[QubitName, str]:
    if isinstance(paulis, str) and len(paulis) == len(source.qubits):
        names = source.order_by_significance(source.qubits, little_endian)
        paulis = dict(zip(names, paulis, strict=True))
    if not isinstance(paulis, Mapping) or not {str(axis).upper() for axis in paulis.values()} <= set("IXYZ"):
        raise BadInput(
            f"paulis must be one of I, X, Y and Z for each of the {len(source.qubits)} qubits, "
            f"a dict from qubits to those letters, or an SDK's observable, not {paulis!r}."
        )
    return {source.resolve_qubit(key): axis.upper() for key, axis in paulis.items() if axis.upper() != "I"}
