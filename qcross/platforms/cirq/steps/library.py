"""Analytical decompositions and `BooleanHamiltonianGate`. Inputs come from the reference, not `cirq.unitary`."""

import math
from functools import partial
from typing import Unpack

from qcross.platforms import Transform
from qcross.platforms.cirq.contracts import SYNTHESIS, make_contract
from qcross.platforms.cirq.expected_errors import INFEASIBLE_FSIM
from qcross.platforms.cirq.features import CLIFFORD_GATES, MODIFIERS, NON_BASIC, NON_MATRIX, SYMBOLS
from qcross.platforms.cirq.steps import expected_programs
from qcross.platforms.step_builders import DEFAULT_FALSE, Choices, TransformFields
from qcross.program.features import get_gate_features
from qcross.reference import Preserves

_ROUNDING_ERROR = 1e-6
"""A hundred times the `atol=1e-8` below which a decomposition drops each of its many rotations."""
_MULTIPLEXOR_ERROR = 1e-4
"""The docstring of `quantum_shannon_decomposition` warns that it is only as accurate as its eigenvectors."""
_PREPARATION_CONTRACT = make_contract(tolerance=1e-5, requires_zero_state=True)
"""State preparation computes in complex64."""
_ISOMETRY_CONTRACT = make_contract(tolerance=_ROUNDING_ERROR, requires_zero_state=True)
_SHANNON_CONTRACT = make_contract(Preserves.PHASE, tolerance=_MULTIPLEXOR_ERROR)
_CZ_OPTIONS: Choices = {"partial": DEFAULT_FALSE, "raw": DEFAULT_FALSE}
_INVERSE: Choices = {"inverse": DEFAULT_FALSE}
_FSIM_OPTIONS: Choices = {"theta": (math.pi / 2, 1.4, -1.7), "phi": (0.0, math.pi / 6, -0.3)}


def _make_step(name: str, min_qubits: int = 2, **fields: Unpack[TransformFields]) -> Transform:
    skip_reason = f"fewer than {min_qubits} qubits"
    defaults = TransformFields(
        relation="single-pass",
        call="library.decompose_matrix",
        contract=make_contract(tolerance=_ROUNDING_ERROR),
        rejects=NON_MATRIX,
        max_qubits=min_qubits,
        check_precondition=lambda program, _: skip_reason if program.num_qubits < min_qubits else None,
        weight=0.4,
    )
    return Transform(name, **defaults | fields)


_make_one_qubit_step = partial(_make_step, min_qubits=1)

STEPS = (
    *(
        _make_one_qubit_step(f"single_qubit_matrix_to_{target}", weight=0.15)
        for target in ("gates", "phased_x_z", "phxz", "pauli_rotations")
    ),
    _make_one_qubit_step(
        "single_qubit_op_to_framed_phase_form",
        contract=make_contract(Preserves.PHASE, tolerance=_ROUNDING_ERROR),
    ),
    _make_step("two_qubit_matrix_to_cz_operations", options=_CZ_OPTIONS),
    _make_step("two_qubit_matrix_to_ion_operations"),
    _make_step(
        "two_qubit_matrix_to_sqrt_iswap_operations",
        options=dict.fromkeys(("three", "inverse", "clean"), DEFAULT_FALSE),
    ),
    _make_step("two_qubit_matrix_to_cz_isometry", options=_CZ_OPTIONS, contract=_ISOMETRY_CONTRACT),
    _make_step("two_qubit_matrix_to_diagonal_and_cz_operations", options=_CZ_OPTIONS),
    _make_step(
        "decompose_two_qubit_interaction_into_four_fsim_gates",
        call="library.decompose_to_fsim",
        options=_FSIM_OPTIONS,
    ),
    _make_step(
        "decompose_cphase_into_two_fsim",
        call="library.append_cphase",
        options={"exponent": (1, 0.5, -0.5, 0.7, 1.5, -1.2, 3), **_FSIM_OPTIONS},
        get_expected_program=expected_programs.append_cphase,
        expected_errors=(INFEASIBLE_FSIM,),
        weight=0.05,
    ),
    _make_step(
        "parameterized_2q_op_to_sqrt_iswap_operations",
        call="library.decompose_parameterized",
        options=_INVERSE,
        contract=SYNTHESIS,
        requires=SYMBOLS,
        rejects=NON_BASIC - MODIFIERS,
        max_qubits=3,
    ),
    _make_step("prepare_two_qubit_state_using_cz", contract=_PREPARATION_CONTRACT),
    _make_step(
        "prepare_two_qubit_state_using_iswap",
        arguments={"keywords": lambda _, options: {"use_iswap_inv": options["inverse"]}},
        options=_INVERSE,
        contract=_PREPARATION_CONTRACT,
        since="1.5",
    ),
    _make_step("prepare_two_qubit_state_using_sqrt_iswap", options=_INVERSE, contract=_PREPARATION_CONTRACT),
    _make_step("three_qubit_matrix_to_operations", 3),
    _make_one_qubit_step("quantum_shannon_decomposition", contract=_SHANNON_CONTRACT, max_qubits=4),
    _make_step(
        "decompose_multi_controlled_x",
        call="library.append_controlled_x",
        options={"controls": range(1, 8)},
        get_expected_program=expected_programs.append_controlled_x,
        max_qubits=8,
        weight=0.1,
    ),
    _make_one_qubit_step(
        "decompose_multi_controlled_rotation",
        call="library.decompose_controlled_rotation",
        outputs=("circuit", "qubits"),
        options={"controls": range(1, 5)},
        get_expected_program=expected_programs.add_controls,
    ),
    _make_one_qubit_step(
        "decompose_clifford_tableau_to_operations",
        call="library.decompose_tableau",
        gates=CLIFFORD_GATES,
        rejects=NON_BASIC,
        max_qubits=6,
    ),
    _make_one_qubit_step(
        "unitary_to_pauli_string",
        call="library.convert_to_pauli_string",
        contract=make_contract(Preserves.PHASE),
        gates=get_gate_features("id x y z s h cz pauli gphase"),
        rejects=NON_MATRIX | MODIFIERS,
        max_qubits=3,
        weight=0.1,
    ),
)

HAMILTONIAN = _make_one_qubit_step(
    "BooleanHamiltonianGate",
    relation="circuit-method",
    call="library.append_hamiltonian",
    arguments={"formulas": lambda *args: [text for text, _ in expected_programs.generate_formulas(*args)]},
    # The sign of 2π has no effect, so with that angle a sign error does not mask other bugs.
    options={"angle": (2 * math.pi, 1.0), "seed": range(1000)},
    contract=SYNTHESIS,
    get_expected_program=expected_programs.append_hamiltonian,
    max_qubits=5,
    weight=0.1,
)
