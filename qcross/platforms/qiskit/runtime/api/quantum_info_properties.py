"""Properties of `qiskit.quantum_info`, each against NumPy or a second view."""

from collections.abc import Callable, Mapping

from qcross.platforms.qiskit.runtime.api import operands, value_checks
from qcross.platforms.qiskit.runtime.api.identities import Identities, declare_identities
from qcross.platforms.qiskit.runtime.api.operands import choose_from, choose_literal
from qcross.platforms.qiskit.runtime.api.rules import declare_rule, require_rule
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import CheckCall, Property

_INFO = "qiskit.quantum_info"
_CHANNELS = ("Kraus", "Choi", "SuperOp", "PTM", "Chi", "Stinespring")
_STATES = {"Statevector": "Statevector(vector)", "DensityMatrix": "DensityMatrix(vector)"}
_STABILIZER, _STABILIZER_VECTOR = (
    "StabilizerState(clifford)",
    "Statevector(clifford.to_matrix()[:, 0].copy())",
)
_SCHMIDT = "np.linalg.svd(pair_vector.reshape(2, 2), compute_uv=False)"
_PAIR_ENTROPY = f"scipy.stats.entropy({_SCHMIDT} ** 2, base=2)"
_OVERLAP = "abs(np.trace(unitary.conj().T @ other_unitary)) ** 2"
_AVERAGE_FIDELITY = f"({_OVERLAP} / 2**width + 1) / (2**width + 1)"
_MARGINAL = (
    "[sum(abs(a) ** 2 for i, a in enumerate(vector) if sum((i >> q & 1) << k for k, "
    "q in enumerate(qubits)) == j) for j in range(2 ** len(qubits))]"
)
_LEFT, _RIGHT = "observable.to_matrix()", "other_observable.to_matrix()"
_COUNTS = "{'0': 30 * count, '1': 10}, {'0': 5, '1': 15}"
_COUNT_OVERLAP = "(np.sqrt(3 * count / 4) + np.sqrt(3 / 4)) / np.sqrt(3 * count + 1)"

_STATE_IDENTITIES: Identities = {
    **{
        f"{name}.probabilities": [(f"{state}.probabilities(qubits)", _MARGINAL)]
        for name, state in _STATES.items()
    },
    **{
        f"{name}.expectation_value": [
            (f"{state}.expectation_value(observable)", f"np.vdot(vector, {_LEFT} @ vector)"),
            (f"{state}.expectation_value(small_pauli, qubits)", "np.vdot(vector, embedded_pauli @ vector)"),
            (
                f"{state}.expectation_value(Operator(small_unitary), qubits)",
                "np.vdot(vector, embedded_unitary @ vector)",
            ),
        ]
        for name, state in _STATES.items()
    },
    "Statevector.evolve": [
        ("Statevector(vector).evolve(circuit)", "matrix @ vector"),
        ("Statevector(vector).evolve(small_unitary, qubits)", "embedded_unitary @ vector"),
    ],
    "Statevector.reverse_qargs": [
        ("Statevector(vector).reverse_qargs()", "vector.reshape([2] * width).T.ravel()")
    ],
    "Statevector.tensor": [("Statevector(vector).tensor(pair_vector)", "np.kron(vector, pair_vector)")],
    "DensityMatrix.evolve": [
        ("DensityMatrix(density).evolve(circuit)", "matrix @ density @ matrix.conj().T")
    ],
    "DensityMatrix.reset": [("DensityMatrix(density).reset(qubits).probabilities(qubits)[0]", "1")],
    "DensityMatrix.partial_transpose": [("DensityMatrix(density).partial_transpose(order)", "density.T")],
    "StabilizerState.expectation_value": [
        (
            f"{_STABILIZER}.expectation_value({operator})",
            f"{_STABILIZER_VECTOR}.expectation_value({operator})",
        )
        for operator in ("small_pauli, qubits", "observable")
    ],
    "StabilizerState.probabilities": [
        (f"{_STABILIZER}.probabilities(qubits)", f"{_STABILIZER_VECTOR}.probabilities(qubits)")
    ],
    "StabilizerState.evolve": [
        (
            f"{_STABILIZER}.evolve(clifford_circuit).probabilities()",
            f"{_STABILIZER_VECTOR}.evolve(clifford_circuit).probabilities()",
        )
    ],
    "partial_trace": [
        (
            f"{_INFO}.partial_trace(Statevector(np.kron(pair_vector, vector)), order)",
            "np.outer(pair_vector, pair_vector.conj())",
        )
    ],
    "state_fidelity": [
        (
            f"{_INFO}.state_fidelity(Statevector(vector), DensityMatrix(density))",
            "np.vdot(vector, density @ vector)",
        ),
        (
            f"{_INFO}.state_fidelity(DensityMatrix(density), DensityMatrix(vector))",
            "np.vdot(vector, density @ vector)",
        ),
    ],
    "purity": [(f"{_INFO}.purity(density)", "np.trace(density @ density)")],
    "entropy": [
        (
            f"{_INFO}.entropy(density, count + 2)",
            "scipy.stats.entropy(abs(np.linalg.eigvalsh(density)), base=count + 2)",
        )
    ],
    "shannon_entropy": [
        (
            f"{_INFO}.shannon_entropy(abs(vector) ** 2, count + 2)",
            "scipy.stats.entropy(abs(vector) ** 2, base=count + 2)",
        )
    ],
    "concurrence": [
        (f"{_INFO}.concurrence({name}(pair_vector))", f"2 * np.prod({_SCHMIDT})") for name in _STATES
    ],
    "negativity": [(f"{_INFO}.negativity(Statevector(pair_vector), [int(flag)])", f"np.prod({_SCHMIDT})")],
    "entanglement_of_formation": [
        (f"{_INFO}.entanglement_of_formation({name}(pair_vector))", _PAIR_ENTROPY) for name in _STATES
    ],
    "mutual_information": [(f"{_INFO}.mutual_information(Statevector(pair_vector))", f"2 * {_PAIR_ENTROPY}")],
    "schmidt_decomposition": [
        (
            f"sum(c * a.tensor(b).data for c, a, b in {_INFO}.schmidt_decomposition(Statevector(pair_vector), [0]))",
            "pair_vector",
        )
    ],
    "hellinger_fidelity": [(f"{_INFO}.hellinger_fidelity({_COUNTS})", f"({_COUNT_OVERLAP}) ** 2")],
    "hellinger_distance": [(f"{_INFO}.hellinger_distance({_COUNTS}) ** 2", f"1 - {_COUNT_OVERLAP}")],
    "average_data": [
        (
            f"{_INFO}.average_data({{'0': count, '1': 2}}, {{'0': x, '1': y}})",
            "(count * x + 2 * y) / (count + 2)",
        )
    ],
}
_OPERATOR_IDENTITIES: Identities = {
    "Operator.compose": [
        (
            "Operator(unitary).compose(small_unitary, qubits, flag)",
            "unitary @ embedded_unitary if flag else embedded_unitary @ unitary",
        )
    ],
    "Operator.power": [("Operator(unitary).power(0.5, assume_unitary=flag).power(2)", "unitary")],
    "Operator.apply_permutation": [
        (
            "Operator(unitary).apply_permutation(order, flag)",
            "Operator(unitary).compose(PermutationGate(order), front=flag)",
        )
    ],
    "Pauli.evolve": [
        (
            f"pauli.evolve({operand}, frame='s')",
            f"Operator({operand}) @ Operator(pauli) @ Operator({operand}).adjoint()",
        )
        for operand in ("clifford", "basic_circuit", "other_pauli")
    ],
    "Pauli.commutes": [
        (
            "pauli.commutes(other_pauli)",
            "Operator(pauli).dot(other_pauli) == Operator(other_pauli).dot(pauli)",
        )
    ],
    "Pauli.to_instruction": [("pauli.to_instruction()", "pauli")],
    "Pauli.apply_layout": [("small_pauli.apply_layout(qubits, width)", "embedded_pauli")],
    "PauliList.compose": [
        (
            "PauliList([pauli, other_pauli]).compose(small_pauli, qubits)[0]",
            "embedded_pauli @ pauli.to_matrix()",
        )
    ],
    "PauliList.evolve": [
        (
            "PauliList([pauli, other_pauli]).evolve(basic_circuit)[1]",
            "other_pauli.evolve(Clifford(basic_circuit))",
        )
    ],
    "SparsePauliOp.from_operator": [("SparsePauliOp.from_operator(unitary, atol=0, rtol=0)", "unitary")],
    "SparsePauliOp.simplify": [("(observable + other_observable - observable).simplify()", _RIGHT)],
    "SparsePauliOp.to_matrix": [
        (
            "observable.to_matrix(sparse=True).toarray()",
            "sum(c * p.to_matrix() for p, c in zip(observable.paulis, observable.coeffs))",
        )
    ],
    "SparsePauliOp.group_commuting": [("sum(observable.group_commuting(flag))", _LEFT)],
    "SparsePauliOp.sort": [("observable.sort(flag)", _LEFT)],
    "SparsePauliOp.apply_layout": [
        ("SparsePauliOp(small_pauli).apply_layout(qubits, width)", "embedded_pauli")
    ],
    "SparseObservable.simplify": [("(sparse + SparseObservable(observable) - sparse).simplify()", _LEFT)],
    "SparseObservable.apply_layout": [
        ("SparseObservable(small_pauli).apply_layout(qubits, width)", "embedded_pauli")
    ],
    "Clifford.from_circuit": [("Clifford(clifford_circuit)", "clifford_circuit")],
    "Clifford.from_matrix": [
        ("Clifford.from_matrix(np.exp(1j * x) * Operator(clifford_circuit).data)", "clifford_circuit")
    ],
    "CNOTDihedral.__init__": [("CNOTDihedral(dihedral_circuit)", "dihedral_circuit")],
    **{
        f"{name}.__init__": [
            (
                f"{name}({source}(Kraus([0.6 * unitary, 0.8 * other_unitary])))",
                "SuperOp(0.36 * np.kron(unitary.conj(), unitary) + 0.64 * np.kron(other_unitary.conj(), "
                "other_unitary))",
            )
            for source in _CHANNELS
        ]
        for name in _CHANNELS
    },
    "process_fidelity": [
        (
            f"{_INFO}.process_fidelity({name}(Operator(unitary)), Operator(other_unitary))",
            f"{_OVERLAP} / 4**width",
        )
        for name in ("Operator", "Kraus")
    ],
    "average_gate_fidelity": [
        (f"{_INFO}.average_gate_fidelity(Operator(unitary), Operator(other_unitary))", _AVERAGE_FIDELITY)
    ],
    "gate_error": [
        (f"{_INFO}.gate_error(Operator(unitary), Operator(other_unitary))", f"1 - {_AVERAGE_FIDELITY}")
    ],
    "commutator": [
        (f"{_INFO}.commutator(observable, other_observable)", f"{_LEFT} @ {_RIGHT} - {_RIGHT} @ {_LEFT}")
    ],
    "anti_commutator": [
        (f"{_INFO}.anti_commutator(observable, other_observable)", f"{_LEFT} @ {_RIGHT} + {_RIGHT} @ {_LEFT}")
    ],
    "double_commutator": [
        (
            f"{_INFO}.double_commutator(observable, other_observable, observable)",
            f"2 * {_LEFT} @ {_RIGHT} @ {_LEFT} - {_LEFT} @ {_LEFT} @ {_RIGHT} - {_RIGHT} @ {_LEFT} @ {_LEFT}",
        )
    ],
    "pauli_basis": [(f"len(set({_INFO}.pauli_basis(width, flag).to_labels()))", "4**width")],
    "QubitSparsePauli.to_pauli": [("QubitSparsePauli(letters).to_pauli()", "Pauli(letters)")],
    "QubitSparsePauli.commutes": [
        (
            "QubitSparsePauli(letters).commutes(QubitSparsePauli(other_letters))",
            "Pauli(letters).commutes(Pauli(other_letters))",
        )
    ],
    "QubitSparsePauliList.to_pauli_list": [
        ("QubitSparsePauliList([letters, other_letters]).to_pauli_list()[1]", "Pauli(other_letters)")
    ],
    "PhasedQubitSparsePauli.compose": [
        (
            "PhasedQubitSparsePauli(pauli).compose(PhasedQubitSparsePauli(other_pauli)) == "
            "PhasedQubitSparsePauli(pauli.dot(other_pauli))",
            "True",
        )
    ],
    "PhasedQubitSparsePauliList.__getitem__": [
        (
            "PhasedQubitSparsePauliList([letters, other_letters])[1] == PhasedQubitSparsePauli(other_letters)",
            "True",
        )
    ],
    "PauliLindbladMap.pauli_fidelity": [
        (
            "PauliLindbladMap.from_list([(letters, x)]).pauli_fidelity(QubitSparsePauli(other_letters))",
            "np.exp(-2 * x * Pauli(letters).anticommutes(Pauli(other_letters)))",
        )
    ],
    "Quaternion.to_matrix": [
        (
            "Quaternion.from_euler([x, y, angle], 'zyz').to_matrix()",
            "scipy.spatial.transform.Rotation.from_euler('ZYZ', [x, y, angle]).as_matrix()",
        )
    ],
}


def _generate_channel(name: str) -> Callable[[ScriptBuilder, int], str]:
    return lambda builder, width: (
        f"{name}(Kraus([0.6 * {values.generate_unitary(builder, 2**width)}, "
        f"0.8 * {values.generate_unitary(builder, 2**width)}]))"
    )


def _generate_sum(name: str) -> Callable[[ScriptBuilder, int], str]:
    def generate_sum(builder: ScriptBuilder, width: int) -> str:
        terms = operands.generate_terms(
            builder, width, is_commuting=False, has_projectors=name == "SparseObservable"
        )
        return f"{name}.from_list({values.format_list(terms)}){builder.sample_from(('', ' * (0.5 + 1j)'))}"

    return generate_sum


_OPERATORS: Mapping[str, Callable[[ScriptBuilder, int], str]] = {
    **{name: _generate_channel(name) for name in _CHANNELS},
    **{name: _generate_sum(name) for name in ("SparsePauliOp", "SparseObservable")},
    "Pauli": lambda builder, width: operands.generate_pauli(builder, width, ("", "-", "i", "-i")),
    "Clifford": operands.generate_clifford,
    "CNOTDihedral": lambda builder, width: (
        f"{_INFO}.random_cnotdihedral({width}, seed={builder.sample_integer(0, 999)})"
    ),
    "ScalarOp": lambda builder, width: f"ScalarOp({2**width}, {builder.sample_from(('2', '1j', '1'))})",
}


def _generate_algebra_check(builder: ScriptBuilder) -> CheckCall:
    name, width = builder.entry.short_name, builder.sample_from((2, 1))
    qubits = builder.sample_distinct(range(width), builder.sample_integer(1, width))
    calls = [
        f"compose(right, {qubits}, front={builder.sample_boolean()})",
        "tensor(right)",
        "expand(right)",
        "adjoint()",
        "conjugate()",
        "transpose()",
    ]
    calls += [f"power({builder.sample_from('231')})"] * (name != "SparseObservable")
    call = builder.sample_from(calls)
    operators = [
        builder.assign(variable, _OPERATORS[name](builder, size))
        for variable, size in (("left", width), ("right", len(qubits)))
    ]
    return CheckCall(
        value_checks.check_algebra,
        [repr(call.partition("(")[0]), f"lambda left, right: left.{call}", *operators],
    )


VALUE_RULES = (
    require_rule("dims|input_dims", choose_literal(2, 3, (2, 2))),
    declare_rule("output_dims|rank", choose_from(None)),
    declare_rule("size", choose_literal(1, 3), "random_.*"),
    declare_rule("method", choose_literal("Bures", "Hilbert-Schmidt"), "random_density_matrix"),
)
PROPERTIES = (
    declare_identities(
        "state identity",
        "The API reference of `qiskit.quantum_info` defines this value in terms of the state's vector or matrix.",
        ("quantum_info",),
        _STATE_IDENTITIES,
    ),
    declare_identities(
        "operator identity",
        "The API reference of `qiskit.quantum_info` defines this value in terms of the operator's matrix.",
        ("quantum_info",),
        _OPERATOR_IDENTITIES,
    ),
    Property(
        "operator algebra",
        "Every operator class documents `compose`, `tensor`, `adjoint` and so on as the operations on its matrix.",
        ("quantum_info",),
        _generate_algebra_check,
        lambda entry: entry.short_name in _OPERATORS,
    ),
)
