"""Pauli string algebra. Each operation of a program of Pauli gates is one factor, or one term."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import scipy  # It loads `linalg`, which is slow to import, only on first use.

from qcross import reference
from qcross.platforms import UNITARY, Options, SimulatorOutput
from qcross.platforms.cirq.features import CLIFFORD_GATES, NON_BASIC, SYMBOLS
from qcross.platforms.cirq.steps.simulators import PAULIS, make_calculation
from qcross.program import Operation, Program, evaluate_angle
from qcross.program.features import get_gate_features
from qcross.program.gates import Matrix, get_pauli_matrix

_HERMITIAN_GATES = get_gate_features("id x y z pauli")


def _get_letters(node: Operation) -> str:
    return str(node.data) if node.name == "pauli" else node.name[0].upper()


def _list_terms(program: Program, _options: Options) -> list[tuple[str | float, tuple[int, ...]]]:
    gates = (node for node in program.operations if isinstance(node, Operation))
    return [(_get_letters(op) if op.qubits else evaluate_angle(op.params[0]), op.qubits) for op in gates]


def list_factors(program: Program) -> list[tuple[int, str]]:
    """Return the qubit and letter of each Pauli factor other than the identity, in program order."""
    terms = (node for node in program.operations if isinstance(node, Operation) and node.qubits)
    factors = (factor for term in terms for factor in zip(term.qubits, _get_letters(term), strict=True))
    return [(qubit, letter) for qubit, letter in factors if letter != "I"]


def _compute_terms(program: Program) -> list[Matrix]:
    return [reference.unitary(replace(program, operations=(node,))) for node in program.operations]


def _compute_product_power(program: Program, options: Options) -> Matrix:
    return np.linalg.matrix_power(reference.unitary(program), options["power"])


def _compute_sum_power(program: Program, options: Options) -> Matrix:
    return np.linalg.matrix_power(np.sum(_compute_terms(program), axis=0), options["power"])


def _compute_exponential(program: Program, options: Options) -> Matrix:
    return np.asarray(scipy.linalg.expm(1j * options["exponent"] * np.sum(_compute_terms(program), axis=0)))


def _conjugate_observable(program: Program, options: Options) -> Matrix:
    unitary = reference.unitary(program)
    return np.asarray(unitary.conj().T @ get_pauli_matrix(options["paulis"][: program.num_qubits]) @ unitary)


def _check_has_terms(program: Program, _options: Options) -> str | None:
    return None if program.operations else "no terms"


def _check_exponential_terms(program: Program, options: Options) -> str | None:
    """Require commuting terms that cover every qubit of `program`: a sum omits qubits with only identity factors."""
    if len(dict(list_factors(program))) < program.num_qubits:
        return "a qubit has no Pauli term"
    term_pairs = itertools.combinations(_compute_terms(program), 2)
    if not all(np.allclose(left @ right, right @ left) for left, right in term_pairs):
        return "terms do not commute"
    return _check_has_terms(program, options)


_make_algebra_step = partial(
    make_calculation,
    call="paulis.evaluate_paulis",
    arguments={"terms": _list_terms},
    gates=_HERMITIAN_GATES | {"gate:gphase"},
    rejects=NON_BASIC | SYMBOLS,
    check_precondition=_check_has_terms,
    max_qubits=3,
    weight=0.1,
)
_make_exponential_step = partial(
    _make_algebra_step,
    output=SimulatorOutput("unitary", _compute_exponential),
    options={"exponent": (0.5, -1.25, 4.0)},
    gates=_HERMITIAN_GATES,
    check_precondition=_check_exponential_terms,
)
_PRODUCT_KINDS = ("sparse", "constructor", "dense", "mutable")
_CONJUGATIONS = (
    "conjugated_by(operations)",
    "after(cirq.inverse(operations))",
    "mutable_copy().inplace_before(operations).frozen()",
)

PAULI_STEPS = (
    _make_algebra_step("PauliString.__mul__", output=UNITARY, options={"kind": _PRODUCT_KINDS}),
    _make_algebra_step(
        "PauliString.__pow__",
        output=SimulatorOutput("power of the product", _compute_product_power),
        options={"power": (3, 2, -1, -2)},
        depends_on=("PauliString.__mul__",),
    ),
    _make_algebra_step(
        "PauliSum.__pow__",
        output=SimulatorOutput("power of the sum", _compute_sum_power),
        options={"power": (1, 2, 3)},
    ),
    _make_exponential_step("PauliSumExponential"),
    _make_exponential_step("PauliSumExponential.matrix", depends_on=("PauliSumExponential",), weight=0.05),
    make_calculation(
        "PauliString.conjugated_by",
        call="paulis.conjugate_observable",
        output=SimulatorOutput("conjugated observable", _conjugate_observable),
        options={**PAULIS, "call": _CONJUGATIONS},
        gates=CLIFFORD_GATES,
        rejects=NON_BASIC,
        max_qubits=4,
        weight=0.4,
    ),
)
