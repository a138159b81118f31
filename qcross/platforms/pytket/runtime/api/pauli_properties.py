"""The properties of Pauli strings and operators, tableaux, tailoring and partitioning."""

from qcross.platforms.pytket.runtime.api import circuits, state_checks
from qcross.platforms.pytket.runtime.api.circuits import CLIFFORD_GATES, format_paulis, get_qubit_count
from qcross.platforms.pytket.runtime.api.rules import generate_enum_member
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.references import Reference, Variables, declare_reference_property, define_variables
from qcross.runtime.api.surface import CheckCall, Property

_TABLEAU_GATES = (*CLIFFORD_GATES, "SX", "SXdg", "BRIDGE", "ZZMax", "ECR", "ISWAPMax", "noop")


def _format_string(builder: ScriptBuilder, letters: str) -> str:
    """Return a QubitPauliString on the variable `qubits`, with explicit identities or without."""
    if builder.sample_boolean():
        return f"QubitPauliString(qubits, {format_paulis(letters)})"
    items = (f"qubits[{index}]: Pauli.{letter}" for index, letter in enumerate(letters) if letter != "I")
    return f"QubitPauliString({{{', '.join(items)}}})"


def _generate_string(builder: ScriptBuilder) -> str:
    return _format_string(builder, values.generate_pauli_string(builder, get_qubit_count(builder)))


def _generate_strings(builder: ScriptBuilder) -> str:
    strings = builder.sample_list(
        lambda: values.generate_pauli_string(builder, get_qubit_count(builder)), 1, 8
    )
    return values.format_list(_format_string(builder, string) for string in dict.fromkeys(strings))


def _generate_coefficient(builder: ScriptBuilder) -> str:
    return builder.sample_from(
        ("0.7", "-1", "1j", "(0.3 - 0.4j)", "2", "0", "1e-9", "np.float64(0.5)", "np.int64(2)")
    )


def _generate_terms(builder: ScriptBuilder) -> str:
    terms = builder.sample_list(
        lambda: f"{_generate_string(builder)}: {_generate_coefficient(builder)}", 1, 4
    )
    return "{" + ", ".join(terms).replace("np.int64(2)", "3") + "}"


def _generate_qubits(builder: ScriptBuilder) -> str:
    name = circuits.generate_qubit_name(builder) if builder.sample_boolean(0.3) else "Qubit(index)"
    return f"sorted({name} for index in range({get_qubit_count(builder)}))"


def _generate_named_circuit(builder: ScriptBuilder, variable: str, names: tuple[str, ...]) -> str:
    source = circuits.generate_circuit(builder, names, variable, max_length=8)
    return f"{source}\n{variable}.rename_units(dict(zip({variable}.qubits, qubits)))"


def _generate_commuting_terms(builder: ScriptBuilder) -> str:
    strings = dict.fromkeys(circuits.generate_commuting_strings(builder, get_qubit_count(builder)))
    return (
        "{"
        + ", ".join(f"{_format_string(builder, item)}: {values.generate_real(builder)}" for item in strings)
        + "}"
    )


def _generate_clifford_gate(builder: ScriptBuilder) -> str:
    gate_type, _, indices = circuits.generate_placed_gate(
        builder, _TABLEAU_GATES, get_qubit_count(builder)
    ).partition(", ")
    return f"{gate_type}, [qubits[index] for index in {indices}]"


_VARIABLES: Variables = {
    "qubits": _generate_qubits,
    "string": _generate_string,
    "other_string": _generate_string,
    "strings": _generate_strings,
    "coefficient": lambda builder: builder.sample_from(("1", "-1", "1j", "(0.3 - 0.4j)")),
    "scalar": _generate_coefficient,
    "tensor": "QubitPauliTensor(string, coefficient)",
    "terms": _generate_terms,
    "other_terms": _generate_terms,
    "commuting_terms": _generate_commuting_terms,
    "operator": "QubitPauliOperator(terms)",
    "state": lambda builder: (
        values.generate_state(builder, 2 ** get_qubit_count(builder)) + ".astype(complex)"
    ),
    "paulis": "{Pauli.I: np.eye(2), Pauli.X: np.eye(2)[::-1], Pauli.Y: np.array([[0, -1j], [1j, 0]]), Pauli.Z: "
    "np.diag([1, -1])}",
    "to_matrix": "lambda source: functools.reduce(np.kron, [paulis[source.map.get(qubit, Pauli.I)] "
    "for qubit in qubits])",
    "sum_terms": "lambda source: sum(value * to_matrix(key) for key, value in source.items())",
    "clifford": lambda builder: _generate_named_circuit(builder, "clifford", _TABLEAU_GATES),
    "circuit": lambda builder: _generate_named_circuit(builder, "circuit", circuits.ORDINARY_GATES),
    "unitary": "clifford.get_unitary()",
    "gate": _generate_clifford_gate,
    "blank": "Circuit()\nfor qubit in qubits:\n    blank.add_qubit(qubit)",
    "strategy": lambda builder: generate_enum_member(builder, "PauliPartitionStrat"),
    "coloring": lambda builder: generate_enum_member(builder, "GraphColourMethod"),
    "cx_config": lambda builder: generate_enum_member(builder, "CXConfigType"),
    "setup": "pytket.partition.measurement_reduction(strings, strategy, coloring, cx_config)",
}
_DENSE = ".to_sparse_matrix(qubits).toarray()"


def _declare_linear_map(class_name: str, variable: str, matrix: str) -> list[Reference]:
    return [
        Reference(f"{class_name}.to_sparse_matrix", variable + _DENSE, matrix),
        Reference(f"{class_name}.dot_state", f"{variable}.dot_state(state, qubits)", f"{matrix} @ state"),
        Reference(
            f"{class_name}.state_expectation",
            f"{variable}.state_expectation(state, qubits)",
            f"np.vdot(state, {matrix} @ state)",
        ),
        Reference(
            f"{class_name}.compress",
            f"{variable}.compress()\n{variable}.state_expectation(state, qubits)",
            f"np.vdot(state, {matrix} @ state)",
        ),
        Reference(
            f"{class_name}.dot_state",
            f"{variable}.compress()\n{variable}.dot_state(state, qubits)",
            f"{matrix} @ state",
        ),
        Reference(
            f"{class_name}.__getstate__ {class_name}.to_sparse_matrix",
            f"pickle.loads(pickle.dumps({variable})){_DENSE}",
            matrix,
        ),
    ]


def _declare_tableau(class_name: str, conjugation: str) -> list[Reference]:
    tableau = f"{class_name}(clifford)"
    return [
        *(
            Reference(
                f"{class_name}.get_{letter.lower()}row",
                f"{tableau}.get_{letter.lower()}row(qubits[-1]){_DENSE}",
                conjugation.format(f"to_matrix(QubitPauliString(qubits[-1], Pauli.{letter}))"),
            )
            for letter in "XZ"
        ),
        Reference(
            f"{class_name}.get_row_product",
            f"{tableau}.get_row_product(tensor){_DENSE}",
            conjugation.format("(coefficient * to_matrix(string))"),
        ),
        Reference(
            f"{class_name}.to_circuit", f"{tableau}.to_circuit().get_unitary()", "unitary", up_to_phase=True
        ),
        *(
            Reference(
                f"{class_name}.apply_gate_at_{side}",
                f"tableau = {tableau}\ntableau.apply_gate_at_{side}(*gate)\ntableau.to_circuit().get_unitary()",
                product.format("blank.add_gate(*gate).get_unitary()"),
                up_to_phase=True,
            )
            for side, product in (("front", "unitary @ {}"), ("end", "{} @ unitary"))
        ),
    ]


_COMMUTES = (
    "np.allclose(to_matrix(string) @ to_matrix(other_string), to_matrix(other_string) @ to_matrix(string))"
)
_REFERENCES = (
    *_declare_linear_map("QubitPauliString", "string", "to_matrix(string)"),
    *_declare_linear_map("QubitPauliTensor", "tensor", "(coefficient * to_matrix(string))"),
    *_declare_linear_map("QubitPauliOperator", "operator", "sum_terms(terms)"),
    Reference("QubitPauliString.commutes_with", "string.commutes_with(other_string)", _COMMUTES),
    Reference(
        "QubitPauliTensor.commutes_with", "tensor.commutes_with(QubitPauliTensor(other_string))", _COMMUTES
    ),
    Reference(
        "QubitPauliString.from_list QubitPauliString.to_list",
        "restored = QubitPauliString.from_list(string.to_list())\nrestored.compress()\nrestored, hash(restored)",
        "string, hash(string)",
    ),
    Reference(
        "pauli_string_mult",
        f"product, factor = pytket.pauli.pauli_string_mult(string, other_string)\nfactor * product{_DENSE}",
        "to_matrix(string) @ to_matrix(other_string)",
    ),
    Reference(
        "QubitPauliTensor.__mul__ QubitPauliTensor.to_sparse_matrix",
        f"(1j * tensor * QubitPauliTensor(other_string)){_DENSE}",
        "1j * coefficient * to_matrix(string) @ to_matrix(other_string)",
    ),
    *(
        Reference(
            f"QubitPauliOperator.{method} QubitPauliOperator.to_sparse_matrix",
            f"({expression}){_DENSE}",
            expected,
        )
        for method, expression, expected in (
            (
                "__add__",
                "operator + QubitPauliOperator(other_terms)",
                "sum_terms(terms) + sum_terms(other_terms)",
            ),
            (
                "__mul__",
                "operator * QubitPauliOperator(other_terms)",
                "sum_terms(terms) @ sum_terms(other_terms)",
            ),
            ("__rmul__", "complex(scalar) * operator", "scalar * sum_terms(terms)"),
        )
    ),
    Reference(
        "QubitPauliOperator.from_list QubitPauliOperator.to_list",
        f"QubitPauliOperator.from_list(operator.to_list()){_DENSE}",
        "sum_terms(terms)",
    ),
    Reference(
        "QubitPauliOperator.from_list QubitPauliOperator.subs",
        "symbolic = QubitPauliOperator.from_list((sympy.Symbol('a') * operator).to_list())\n"
        f"symbolic.subs({{sympy.Symbol('a'): 0.3}})\nsymbolic{_DENSE}",
        "0.3 * sum_terms(terms)",
    ),
    Reference(
        "QubitPauliOperator.get QubitPauliOperator.get_dict",
        "[complex(operator.get(string, 5)), complex(operator.get_dict().get(string, 5))]",
        "np.array([terms.get(string, 5)] * 2)",
    ),
    *_declare_tableau("UnitaryTableau", "unitary @ {} @ unitary.conj().T"),
    *_declare_tableau("UnitaryRevTableau", "unitary.conj().T @ {} @ unitary"),
    Reference(
        "apply_clifford_basis_change",
        f"pytket.tailoring.apply_clifford_basis_change(string, clifford){_DENSE}",
        "unitary.conj().T @ to_matrix(string) @ unitary",
        up_to_phase=True,
    ),
    Reference(
        "apply_clifford_basis_change_tensor",
        f"pytket.tailoring.apply_clifford_basis_change_tensor(tensor, clifford){_DENSE}",
        "coefficient * unitary.conj().T @ to_matrix(string) @ unitary",
    ),
    Reference(
        "partition.term_sequence",
        "groups = pytket.partition.term_sequence(strings, strategy, coloring)\n"
        "is_commuting = all(left.commutes_with(right) for group in groups for left in group for right in group)\n"
        "is_commuting, collections.Counter(item for group in groups for item in group)",
        "True, collections.Counter(strings)",
    ),
    Reference(
        "gen_term_sequence_circuit",
        "pytket.utils.gen_term_sequence_circuit(QubitPauliOperator(commuting_terms), circuit, strategy, coloring)"
        ".get_unitary()",
        "scipy.linalg.expm(-0.5j * np.pi * sum_terms(commuting_terms)) @ circuit.get_unitary()",
    ),
    Reference(
        "append_pauli_measurement",
        "pytket.utils.append_pauli_measurement(string, blank)\n"
        "rotation = Circuit.from_dict(blank.to_dict() | {'commands': [item for item in blank.to_dict()['commands'] "
        "if item['op']['type'] != 'Measure']}).get_unitary()\n"
        "rotation.conj().T @ to_matrix(QubitPauliString(dict.fromkeys(blank.qubit_to_bit_map, Pauli.Z))) @ rotation",
        "to_matrix(string)",
    ),
    Reference(
        "MeasurementSetup.from_dict MeasurementSetup.to_dict",
        "restored = MeasurementSetup.from_dict(setup.to_dict())\n"
        "restored.measurement_circs, {key: repr(value) for key, value in restored.results.items()}",
        "setup.measurement_circs, {key: repr(value) for key, value in setup.results.items()}",
    ),
    Reference(
        "MeasurementSetup.verify MeasurementSetup.add_measurement_circuit MeasurementSetup.add_result_for_term",
        "rebuilt = MeasurementSetup()\n[rebuilt.add_measurement_circuit(item) for item in setup.measurement_circs]\n"
        "[rebuilt.add_result_for_term(key, value[0]) for key, value in setup.results.items()]\nrebuilt.verify()",
        "True",
    ),
)


def generate_measurement_check(builder: ScriptBuilder) -> CheckCall:
    call = f"lambda: {_VARIABLES['setup']}"
    define_variables(builder, f"{call}, circuit", _VARIABLES)
    return CheckCall(state_checks.check_measurement_setup, [call, "strings", "circuit"])


def generate_randomisation_check(builder: ScriptBuilder) -> CheckCall:
    class_name, is_exhaustive = (
        builder.entry.name.split(".")[-2],
        builder.entry.short_name == "get_all_circuits",
    )
    arguments = ""
    if class_name == "FrameRandomisation":
        conjugates = "{OpType.H: {(OpType.X,): (OpType.Z,), (OpType.Z,): (OpType.X,)}}"
        arguments = f"{{OpType.H}}, {{OpType.X, OpType.Z}}, {conjugates}"
    builder.assign("randomisation", f"{class_name}({arguments})")
    # The number of frames is exponential in the width and in the number of cycles.
    with builder.use_shared(qubit_count=builder.sample_integer(1, 2 if is_exhaustive else 5)):
        names = ("H", "CX", "S", "Rz", "X", "Ry", "CZ")
        builder.assign(
            "circuit", circuits.generate_circuit(builder, names, max_length=2 if is_exhaustive else 24)
        )
    builder.statements.append("circuit.H(0)")  # A circuit without a cycle is refused.
    # sample_circuits has no seed. With this many samples, a faulty frame recurs in the reproducer.
    return CheckCall(
        state_checks.check_frame_randomisation, ["randomisation", "circuit", "0" if is_exhaustive else "30"]
    )


PROPERTIES = (
    declare_reference_property(
        "Pauli algebra",
        "The docstring defines the result as a matrix.",
        ("method", "function"),
        _VARIABLES,
        _REFERENCES,
    ),
    Property(
        "measurement reduction",
        "The parity of the bits of a MeasurementBitMap, inverted if it says so, measures its Pauli string.",
        ("function",),
        generate_measurement_check,
        lambda entry: entry.short_name == "measurement_reduction",
    ),
    Property(
        "frame randomisation",
        "FrameRandomisation deduces the output frame gates such that the circuit unitary does not change.",
        ("method",),
        generate_randomisation_check,
        lambda entry: "FrameRandomisation." in entry.name,
    ),
)
