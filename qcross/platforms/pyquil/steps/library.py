"""`pyquil.paulis`. A program of Pauli gates is one product, or is split into terms of `length` gates."""

from dataclasses import replace
from functools import partial

import numpy as np
import scipy  # It loads `linalg`, which is slow to import, only on first use.

from qcross import reference
from qcross.platforms import Contract, Options, Simulator, SimulatorOutput
from qcross.platforms.pyquil.features import MEMORY, MODIFIERS, NON_GATES
from qcross.platforms.step_builders import DEFAULT_FALSE, Choices
from qcross.program import Operation, Program
from qcross.program.features import get_gate_features
from qcross.program.gates import Matrix
from qcross.reference import Preserves

_CYCLES = 0.125
_POWERS: Choices = {"power": (1, 2, 3, 0), "as_text": DEFAULT_FALSE}
_LENGTHS: Choices = {"length": range(1, 5)}


def _split_terms(program: Program, options: Options) -> list[tuple[Operation, ...]]:
    gates = tuple(node for node in program.operations if isinstance(node, Operation))
    gate_count = options.get("length", len(gates))
    return [gates[start : start + gate_count] for start in range(0, len(gates), gate_count)]


def _list_products(program: Program, options: Options) -> list[list[tuple[str, int]]]:
    terms = _split_terms(program, options)
    return [[(f"s{gate.name[0].upper()}", gate.qubits[0]) for gate in reversed(term)] for term in terms]


def _compute_sum(program: Program, options: Options) -> Matrix:
    terms = _split_terms(program, options)
    return np.asarray(sum(reference.unitary(replace(program, operations=term)) for term in terms))


def _compute_power(program: Program, options: Options) -> Matrix:
    return np.linalg.matrix_power(_compute_sum(program, options), options["power"])


def _compute_exponential(program: Program, options: Options) -> Matrix:
    return np.asarray(scipy.linalg.expm(-1j * np.pi * _CYCLES * _compute_sum(program, options)))


def _check_exponential_terms(program: Program, options: Options) -> str | None:
    """Require that the terms of `program` act on every qubit and have real coefficients."""
    terms = _split_terms(program, options)
    term_qubits = [[gate.qubits[0] for gate in term if gate.name != "id"] for term in terms]
    if any(len(set(qubits)) < len(qubits) for qubits in term_qubits):
        return "a term repeats a qubit"
    return None if len(set().union(*term_qubits)) == program.num_qubits > 0 else "a qubit has no Pauli term"


_make_step = partial(
    Simulator,
    call="library.compute_power",
    arguments={"products": _list_products, "cycles": lambda *_: _CYCLES},
    relation="simulator-option",
    contract=Contract(Preserves.PHASE),
    gates=get_gate_features("id x y z"),
    rejects=NON_GATES | MEMORY | MODIFIERS | {"block"},
    check_precondition=lambda program, _: None if program.operations else "no terms",
    little_endian=True,
    max_qubits=3,
    weight=0.1,
)

STEPS = (
    _make_step("PauliTerm", output=SimulatorOutput("power of the product", _compute_power), options=_POWERS),
    _make_step(
        "PauliSum",
        output=SimulatorOutput("power of the sum", _compute_power),
        options={**_POWERS, **_LENGTHS},
    ),
    _make_step(
        "exponentiate_pauli_sum",
        call="library.exponentiate_sum",
        output=SimulatorOutput("unitary", _compute_exponential),
        options=_LENGTHS,
        contract=Contract(),
        check_precondition=_check_exponential_terms,
        little_endian=False,  # As in a gate's matrix, the first qubit is the most significant.
    ),
)
