"""The methods of tapes, and those of operators, which are applied to every operator of a tape."""

from functools import partial
from typing import Unpack

from qcross.platforms import Transform
from qcross.platforms.pennylane.contracts import DECOMPOSED, EXACT, SIMPLIFIED
from qcross.platforms.pennylane.expected_errors import UNKNOWN_COMMUTATION
from qcross.platforms.pennylane.features import NO_MATRIX, NON_UNITARY
from qcross.platforms.pennylane.steps.preconditions import check_decomposed_size
from qcross.platforms.step_builders import DEFAULT_FALSE, TransformFields, make_constant_arguments

_NON_GATE_FEATURES = NON_UNITARY | {"gate:barrier"}
_MAX_FACTORS = 8
"""Simplifying a product expands its sums, such as that of each Hadamard gate."""


def _make_method_step(name: str, function: str, **fields: Unpack[TransformFields]) -> Transform:
    defaults: TransformFields = {"relation": "circuit-method", "contract": EXACT, "component": f"qml.{name}"}
    return Transform(name, **defaults | {"call": f"methods.{function}"} | fields)


def _make_operator_step(name: str, **fields: Unpack[TransformFields]) -> Transform:
    defaults: TransformFields = {"component": f"Operator.{name}", "rejects": _NON_GATE_FEATURES}
    fields["arguments"] = make_constant_arguments(method=name)
    return _make_method_step(name, "replace_operators", **defaults | fields)


_make_matrix_step = partial(_make_operator_step, max_qubits=6, weight=0.5)
_make_simplifying_step = partial(_make_method_step, contract=SIMPLIFIED, depends_on=("simplify",))

STEPS = (
    _make_operator_step(
        "decomposition",
        contract=DECOMPOSED,
        rejects=frozenset(),
        native_error_pattern="object is not iterable",  # `decomposition` is documented to return a list.
        check_precondition=check_decomposed_size,
        weight=2,
    ),
    _make_method_step(
        "rules",
        "apply_rules",
        outputs=("circuit", "wires"),
        component="decomposition rules",
        options={"rule": range(60)},
        contract=DECOMPOSED,
        rejects=NON_UNITARY - {"gate:prepare"},
        max_qubits=8,
        check_precondition=check_decomposed_size,
        weight=3,
    ),
    _make_operator_step("adjoint"),
    _make_operator_step(
        "pow",
        options={"z": (2, 3, -1, 0, 4, 5, 6, -2, 9, 0.5, 0.5)},
        native_error_pattern="must be an iterable",  # `pow` is documented to return a list.
        contract=DECOMPOSED,
    ),
    _make_operator_step("eigvals", max_qubits=6),
    *map(_make_matrix_step, ("sparse_matrix", "pauli_rep")),
    # The parameter of an Exp is not an angle.
    _make_matrix_step("generator", rejects=_NON_GATE_FEATURES | {"style:exp"}),
    _make_simplifying_step(
        "is_commuting",
        "swap_commuting_operators",
        rejects=_NON_GATE_FEATURES | {"gate:pauli_rotation", "gate:rzx"},
        expected_errors=UNKNOWN_COMMUTATION,
    ),
    _make_method_step(
        "equal", "replace_equal_operators", contract=DECOMPOSED, rejects=_NON_GATE_FEATURES, weight=0.5
    ),
    _make_simplifying_step(
        "simplify-product",
        "simplify_product",
        component="qml.simplify",
        rejects=_NON_GATE_FEATURES | NO_MATRIX,
        max_qubits=5,
        check_precondition=lambda program, _: "too many factors" if program.size > _MAX_FACTORS else None,
    ),
    _make_method_step(
        "map_wires", "map_wires", outputs=("circuit", "wires"), options={"cycle": DEFAULT_FALSE}
    ),
    _make_method_step("bind_new_parameters", "rebind_parameters", component="", relation="parameters"),
)
