"""The properties of an operator's representations and arithmetic."""

import pennylane as qml

from qcross.platforms.pennylane.runtime.api import (
    rules,
    view_checks,
)
from qcross.platforms.pennylane.runtime.api.check_generators import (
    MATRIX_KINDS,
    QUBIT_KINDS,
    VALIDITY_SOURCE,
    generate_start_index,
    get_bounds,
    make_generator,
)
from qcross.platforms.pennylane.runtime.api.context import allocate_wires
from qcross.platforms.pennylane.runtime.api.rules import UNITARY_WRAPPERS
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, Property


def _generate_control_check(builder: ScriptBuilder) -> CheckCall:
    operator = builder.assign("operator", rules.generate_wrapped_operator(builder, ("ctrl", "adjoint"), 0.3))
    controls = allocate_wires(builder, 1, 3)
    bits = list(map(builder.sample_from((int, bool)), values.generate_bits(builder, len(controls))))
    return CheckCall(view_checks.check_control_dispatch, [operator, repr(controls), repr(bits)])


def _has_generator(entry: Entry) -> bool:
    return getattr(entry.value, "has_generator", True) is not False


PROPERTIES = (
    Property(
        "trace-preservation",
        "`Channel.kraus_matrices` are the Kraus representation of a quantum channel.",
        ("channel", "qutrit operator"),
        make_generator(view_checks.check_kraus_matrices),
        lambda entry: issubclass(entry.value, qml.operation.Channel),
        weight=0.1,
    ),
    Property(
        "wire-order",
        "`Operator.matrix` expands the matrix to `wire_order`.",
        MATRIX_KINDS,
        make_generator(view_checks.check_wire_order, generate_start_index),
        weight=0.3,
    ),
    Property(
        "sparse-matrix",
        "`Operator.sparse_matrix` is the operator's matrix in a sparse format.",
        MATRIX_KINDS,
        make_generator(
            view_checks.check_sparse_matrix,
            ScriptBuilder.sample_boolean,
            lambda builder: repr(builder.sample_from(("csr", "csc", "coo"))),
        ),
        weight=0.5,
    ),
    Property(
        "pauli-rep",
        "`Operator.pauli_rep` represents the operator.",
        MATRIX_KINDS,
        make_generator(view_checks.check_pauli_rep),
        weight=0.3,
    ),
    Property(
        "terms",
        "`Operator.terms` is a linear combination that equals the operator.",
        MATRIX_KINDS,
        make_generator(view_checks.check_terms),
        weight=0.3,
    ),
    Property(
        "eigenvalues",
        "`Operator.eigvals` are the eigenvalues, in the order of the basis of `diagonalizing_gates`.",
        (*MATRIX_KINDS, "qutrit operator"),
        make_generator(view_checks.check_eigenvalues),
    ),
    Property(
        "attributes",
        "`is_verified_hermitian`, `single_qubit_rot_angles` and `ops.qubit.attributes` describe the matrix.",
        MATRIX_KINDS,
        make_generator(view_checks.check_attributes),
        weight=0.2,
    ),
    Property(
        "simplify",
        "`simplify` returns an equivalent operator.",
        QUBIT_KINDS,
        make_generator(view_checks.check_simplify, get_bounds),
    ),
    Property(
        "adjoint",
        "`Operator.adjoint` is the conjugate transpose.",
        (*MATRIX_KINDS, "qutrit operator"),
        make_generator(view_checks.check_adjoint),
        weight=0.4,
    ),
    Property(
        "power",
        "`Operator.pow` returns operators whose product is the power.",
        (*MATRIX_KINDS, "qutrit operator"),
        make_generator(view_checks.check_power, values.generate_exponent),
        weight=0.7,
    ),
    Property(
        "arithmetic",
        "The matrix of operator arithmetic is that arithmetic on the matrices of the operands.",
        MATRIX_KINDS,
        make_generator(view_checks.check_arithmetic),
        weight=0.5,
    ),
    Property(
        "generator",
        "`Operator.generator` is the G of U(phi) = exp(i phi G).",
        ("gate",),
        make_generator(view_checks.check_generator, wrappers=UNITARY_WRAPPERS[:3]),
        _has_generator,
        weight=0.4,
    ),
    Property(
        "principal-root",
        f"{VALIDITY_SOURCE} that the matrix and the matrix of the decomposition match.",
        ("gate",),
        make_generator(view_checks.check_principal_root, lambda _: 0.5, wrappers=()),
        lambda entry: entry.short_name in ("RX", "PhaseShift", "Pow"),
        weight=0.1,
    ),
    Property(
        "control",
        "`ctrl` applies its operator if the controls have the control values.",
        ("gate",),
        _generate_control_check,
        weight=0.4,
    ),
    Property(
        "heisenberg-adjoint",
        "`Operator.adjoint` is the inverse of a gate.",
        ("continuous-variable operator",),
        make_generator(view_checks.check_heisenberg_adjoint),
        lambda entry: hasattr(entry.value, "heisenberg_tr") and entry.value.has_adjoint,
        weight=0.05,
    ),
)
