"""Protocols on single operations."""

from functools import partial

from qcross.platforms import DENSITY_MATRIX, UNITARY, Transform
from qcross.platforms.cirq import features
from qcross.platforms.cirq.contracts import ATOL, COMMUTING, EXACT, SYNTHESIS, make_contract
from qcross.platforms.cirq.features import MODIFIERS, NON_BASIC, NON_MATRIX, NON_PURE, SUBCIRCUITS, SYMBOLS
from qcross.platforms.cirq.steps.simulators import make_calculation
from qcross.platforms.step_builders import DEFAULT_FALSE
from qcross.reference import Preserves

_VARIANT_EXPONENTS = {
    "op.with_qubits(*op.qubits[::-1])": None,
    **{f"cirq.pow(op.untagged, {exponent}, op)": exponent for exponent in (-1, 3, 5)},
}
"""Operations that equal `op` for some gates and angles only."""

_make_step = partial(Transform, relation="circuit-method", contract=COMMUTING, max_qubits=4)
_make_rewrite = partial(
    _make_step,
    call="protocols.rewrite_operations",
    contract=SYNTHESIS,
    rejects=NON_BASIC - MODIFIERS,
    max_qubits=6,
)
_make_clifford_rewrite = partial(_make_rewrite, gates=features.CLIFFORD_GATES, rejects=NON_BASIC, weight=0.3)
_make_equality = partial(
    _make_rewrite,
    call="protocols.replace_equal_operations",
    arguments={"exponent": lambda _, options: _VARIANT_EXPONENTS[options["twin"]]},
    options={"twin": tuple(_VARIANT_EXPONENTS)},
    contract=COMMUTING,
    weight=0.3,
)
_make_product = partial(make_calculation, call="protocols.multiply_unitaries", output=UNITARY)

STEPS = (
    _make_equality("Operation.__eq__"),
    # `approx_eq` raises for formulas.
    _make_equality(
        "equal_up_to_global_phase", depends_on=("Operation.__eq__",), rejects=NON_MATRIX | SUBCIRCUITS
    ),
    _make_step("commutes", call="protocols.swap_commuting", options={"moments": DEFAULT_FALSE}, weight=0.4),
    _make_rewrite(
        "pow",
        options={"exponents": ([0.5, 0.5], [0.3, 0.7], [2, -1], [1.5, -0.5])},
        rejects=features.NON_UNITARY | SUBCIRCUITS,
    ),
    _make_rewrite("phase_by", options={"turns": (0.125, 0.25, 0.5, -0.1)}),
    _make_clifford_rewrite("CliffordGate.from_op_list", options={"exponents": ([1], [2, -1], [-5, 6])}),
    _make_clifford_rewrite("SingleQubitCliffordGate.from_unitary"),
)

REPRESENTATION_STEPS = (
    _make_product("unitary-of-each", rejects=NON_PURE | SYMBOLS),
    _make_product(
        "pauli_expansion",
        contract=make_contract(Preserves.PHASE, per_gate_tolerance=ATOL),  # It drops coefficients below 1e-9.
        depends_on=("unitary-of-each",),
        rejects=NON_PURE | NON_MATRIX,
        max_qubits=3,
        weight=0.4,
    ),
    make_calculation(
        "kraus",
        call="protocols.apply_channels",
        output=DENSITY_MATRIX,
        rejects=features.NON_DETERMINISTIC | SUBCIRCUITS | SYMBOLS | features.QUDITS,
        max_qubits=3,
        weight=0.3,
    ),
    _make_step(
        "trace_distance_bound",
        call="protocols.compute_distances",
        outputs=("bounds", "distances"),
        contract=EXACT,
        postconditions={"No operation moves a state by more than its bound.": "protocols.is_bounded"},
        rejects=NON_PURE | SYMBOLS,
        weight=0.2,
    ),
)
