"""The properties of Pauli terms and sums, and of their exponentials."""

from qcross.platforms.pyquil.runtime.api import rules
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.references import Reference, Variables, declare_reference_property


def _generate_term(builder: ScriptBuilder, coefficients: tuple[str, ...]) -> str:
    qubits = builder.sample_distinct(range(rules.get_width(builder)), rules.get_width(builder))
    is_identity = builder.sample_boolean(0.15)
    letters = "I" * len(qubits) if is_identity else values.generate_pauli_string(builder, len(qubits))
    factors = list(zip(letters, qubits, strict=True))
    return f"PauliTerm.from_list({factors}, {builder.sample_from(coefficients)})"


def _generate_complex_term(builder: ScriptBuilder) -> str:
    return _generate_term(builder, ("0.7", "1", "-2", "1j", "(0.3 - 0.4j)", "0", "1e-05", "np.float64(0.5)"))


def _generate_real_term(builder: ScriptBuilder) -> str:
    return _generate_term(builder, ("0.2", "-0.1", "0.0", "1e-05"))


def _generate_sum(builder: ScriptBuilder) -> str:
    return (
        f"PauliSum({values.format_list(builder.sample_list(lambda: _generate_complex_term(builder), 1, 4))})"
    )


VARIABLES: Variables = {
    **rules.VARIABLES,
    "term": _generate_complex_term,
    "other_term": _generate_complex_term,
    "real_term": _generate_real_term,
    "other_real_term": _generate_real_term,
    "total": _generate_sum,
    "other_total": _generate_sum,
    "scalar": rules.sample_source("2", "-0.5", "1j", "0"),
    "power": rules.sample_source("2", "0", "1", "3"),
    "step_count": rules.sample_source("1", "2", "3"),
    "to_matrix": "lambda source: sum(item.coefficient * functools.reduce(np.kron, [paulis[item[index]] "
    "for index in reversed(range(width))]) for item in getattr(source, 'terms', [source]))",
    "identity": "np.eye(2**width)",
    "is_commuting": "lambda left, right: np.allclose(to_matrix(left) @ to_matrix(right), "
    "to_matrix(right) @ to_matrix(left), rtol=0, atol=1e-13)",
    "unit_terms": "[term_with_coeff(item, 1) for item in total]",
}


def _declare_algebra(class_name: str, variable: str) -> list[Reference]:
    matrix = f"to_matrix({variable})"
    rows = [
        ("__pow__", f"{variable} ** power", f"np.linalg.matrix_power({matrix}, power)"),
        ("__rmul__", f"scalar * {variable}", f"scalar * {matrix}"),
        ("__radd__", f"scalar + {variable}", f"scalar * identity + {matrix}"),
        ("__rsub__", f"scalar - {variable}", f"scalar * identity - {matrix}"),
        (
            f"from_compact_str {class_name}.compact_str",
            f"{class_name}.from_compact_str({variable}.compact_str())",
            matrix,
        ),
        ("from_compact_str", f"{class_name}.from_compact_str(str({variable}))", matrix),
    ]
    for method, operator, matrix_operator in (
        ("__add__", "+", "+"),
        ("__sub__", "-", "-"),
        ("__mul__", "*", "@"),
    ):
        for operand in ("other_term", "other_total"):
            rows.append(
                (
                    method,
                    f"{variable} {operator} {operand}",
                    f"{matrix} {matrix_operator} to_matrix({operand})",
                )
            )
    # simplify drops coefficients below 1e-8, and a power multiplies that error.
    return [
        Reference(f"{class_name}.{names}", f"result = {source}\nto_matrix(result)", expected, 1e-5)
        for names, source, expected in rows
    ]


_EXPONENTIAL = "scipy.linalg.expm(-1j * {} * to_matrix({}))"
_REFERENCES = (
    *_declare_algebra("PauliTerm", "term"),
    *_declare_algebra("PauliSum", "total"),
    *(
        Reference(f"s{letter}", f"to_matrix(s{letter}(qubit))", f"embed(paulis['{letter}'], [qubit])")
        for letter in "IXYZ"
    ),
    Reference("ID ZERO", "[to_matrix(ID()), to_matrix(ZERO())]", "np.array([identity, 0 * identity])"),
    Reference(
        "PauliTerm.from_list",
        "to_matrix(PauliTerm.from_list([('Y', qubit)], scalar))",
        "scalar * embed(paulis['Y'], [qubit])",
    ),
    Reference(
        "PauliTerm.copy",
        "duplicate = term.copy()\nduplicate *= sX(0)\nto_matrix(term.copy())",
        "to_matrix(term)",
    ),
    Reference(
        "PauliTerm.pauli_string PauliTerm.get_qubits PauliTerm.operations_as_set PauliTerm.id",
        "term.pauli_string(range(width)), set(term.get_qubits()), term.operations_as_set(), term.id(False)",
        "''.join(term[index] for index in range(width)), {index for index, _ in term}, frozenset(term), "
        "''.join(letter + str(index) for index, letter in term) or 'I'",
    ),
    Reference(
        "PauliSum.get_qubits", "set(total.get_qubits())", "{index for item in total for index, _ in item}"
    ),
    Reference("PauliSum.simplify simplify_pauli_sum", "to_matrix(total.simplify())", "to_matrix(total)"),
    Reference(
        "PauliSum.get_programs",
        "sum(factor * program_unitary(item, width) for item, factor in zip(*total.get_programs()))",
        "to_matrix(total)",
    ),
    Reference(
        "term_with_coeff", "to_matrix(term_with_coeff(term, 2)) * term.coefficient", "2 * to_matrix(term)"
    ),
    Reference("lifted_pauli tensor_up", "tensor_up(total, list(range(width)))", "to_matrix(total)"),
    Reference("is_zero", "is_zero(total.simplify())", "np.allclose(to_matrix(total), 0)"),
    Reference(
        "is_identity",
        "is_identity(term)",
        "term.coefficient != 0 and np.allclose(to_matrix(term), term.coefficient * identity)",
    ),
    Reference(
        "check_commutation",
        "check_commutation(unit_terms[1:], unit_terms[0])",
        "all(is_commuting(item, unit_terms[0]) for item in unit_terms)",
    ),
    Reference(
        "commuting_sets",
        "groups = commuting_sets(PauliSum(unit_terms))\n"
        "all(is_commuting(left, right) for group in groups for left in group "
        "for right in group), sum(map(len, groups))",
        "True, len(unit_terms)",
    ),
    Reference(
        "exponentiate", "program_unitary(exponentiate(real_term), width)", _EXPONENTIAL.format(1, "real_term")
    ),
    Reference(
        "exponential_map",
        "program_unitary(exponential_map(real_term)(angle), width)",
        _EXPONENTIAL.format("angle", "real_term"),
    ),
    Reference(
        "exponential_map",
        "exponential_map(real_term)\nReferenceWavefunctionSimulator(width).expectation(real_term)",
        "complex(to_matrix(real_term)[0, 0])",
    ),
    Reference(
        "exponentiate_commuting_pauli_sum",
        "program_unitary(exponentiate_commuting_pauli_sum(PauliSum([real_term, 0.5 * ID()]))(angle), width)",
        _EXPONENTIAL.format("angle", "PauliSum([real_term, 0.5 * ID()])"),
    ),
    # Its matrix has the first qubit as the most significant one, as a DEFGATE's has.
    Reference(
        "exponentiate_pauli_sum",
        "embed(exponentiate_pauli_sum(sum(map(sZ, range(width)), real_term)), range(width))",
        _EXPONENTIAL.format("np.pi", "sum(map(sZ, range(width)), real_term)"),
        up_to_phase=True,
    ),
    # The error of a product formula of order k is below 2 * 0.2 ** (k + 1) for coefficients of at most 0.2.
    *(
        Reference(
            "trotterize suzuki_trotter",
            f"program_unitary(trotterize(real_term, other_real_term, {order}, step_count), width)",
            _EXPONENTIAL.format(1, "real_term + other_real_term"),
            tolerance=round(2 * 0.2 ** (order + 1), 6),
        )
        for order in (1, 2, 3, 4)
    ),
)

PROPERTIES = (
    declare_reference_property(
        "Pauli algebra",
        "The docstring defines the result as a matrix.",
        ("method", "function"),
        VARIABLES,
        _REFERENCES,
    ),
)
