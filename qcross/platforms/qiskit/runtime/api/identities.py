"""Properties that are declared as tables of equations between two expressions."""

import re
from collections.abc import Mapping, Sequence

from qcross.platforms.qiskit.runtime.api import operands, value_checks
from qcross.platforms.qiskit.runtime.api.circuits import CircuitProfile, generate_circuit
from qcross.platforms.qiskit.runtime.api.operands import CLIFFORD_GATES, Generator, get_width
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import CheckCall, Property

Identities = Mapping[str, Sequence[tuple[str, str]]]
"""By component, pairs of a call and its expected value. A component starts with an entry's short name."""

_INEXACT_PATTERN = "concurrence|formation|dependency"
"""Square roots of a defective matrix's eigenvalues, and the reordering of gates that almost commute."""
_CIRCUITS = {
    "circuit": CircuitProfile(features=("library", "block", "permutation", "annotated"), max_length=5),
    "simple_circuit": CircuitProfile(features=(), max_length=5),
    "clifford_circuit": CircuitProfile(CLIFFORD_GATES, ("barrier", "linear", "permutation")),
    "basic_circuit": CircuitProfile(("h", "cx", "s", "sdg", "x", "y", "z", "cz", "cy", "swap"), ("barrier",)),
    "dihedral_circuit": CircuitProfile(
        ("cx", "t", "x", "tdg", "s", "sdg", "z", "cz", "swap", "ccz", "cs"), ()
    ),
}


def _sample_qubits(builder: ScriptBuilder) -> list[int]:
    width = get_width(builder)
    return builder.get_shared(
        "qubits", lambda: builder.sample_distinct(range(width), builder.sample_integer(1, width))
    )


def _generate_terms(builder: ScriptBuilder, *, has_projectors: bool = False) -> str:
    return values.format_list(
        operands.generate_terms(
            builder, get_width(builder), is_commuting=False, has_projectors=has_projectors
        )
    )


def _generate_pauli(builder: ScriptBuilder) -> str:
    return operands.generate_pauli(builder, get_width(builder), ("", "-", "i", "-i"))


_VARIABLES: Mapping[str, Generator] = {
    "width": lambda builder: str(get_width(builder)),
    "qubits": lambda builder: str(_sample_qubits(builder)),
    "order": lambda builder: operands.generate_permutation(builder, get_width(builder)),
    "flag": lambda builder: str(builder.sample_boolean()),
    "count": operands.choose_literal(2, 1, 3, 0),
    "seed": lambda builder: str(builder.sample_integer(0, 999)),
    "angle": values.generate_angle,
    "x": values.generate_real,
    "y": operands.generate_number,
    "vector": lambda builder: operands.generate_state(builder, get_width(builder)),
    "other_vector": lambda builder: operands.generate_state(builder, get_width(builder)),
    "pair_vector": lambda builder: operands.generate_state(builder, 2),
    "density": operands.choose_from(
        "np.outer(vector, vector.conj())",
        "0.25 * np.outer(vector, vector.conj()) + 0.75 * np.outer(other_vector, other_vector.conj())",
    ),
    "unitary": lambda builder: values.generate_unitary(builder, 2 ** get_width(builder)),
    "other_unitary": lambda builder: values.generate_unitary(builder, 2 ** get_width(builder)),
    "small_unitary": lambda builder: values.generate_unitary(builder, 2 ** len(_sample_qubits(builder))),
    "small_pauli": lambda builder: operands.generate_pauli(
        builder, len(_sample_qubits(builder)), ("", "-", "i")
    ),
    "embedded_unitary": operands.choose_from(
        "Operator(QuantumCircuit(width).compose(UnitaryGate(small_unitary), qubits)).data"
    ),
    "embedded_pauli": operands.choose_from(
        "Operator(np.eye(2**width)).compose(small_pauli.to_matrix(), qubits).data"
    ),
    "pauli": _generate_pauli,
    "other_pauli": _generate_pauli,
    "letters": lambda builder: repr(values.generate_pauli_string(builder, get_width(builder))),
    "other_letters": lambda builder: repr(values.generate_pauli_string(builder, get_width(builder))),
    "observable": lambda builder: f"SparsePauliOp.from_list({_generate_terms(builder)})",
    "other_observable": lambda builder: f"SparsePauliOp.from_list({_generate_terms(builder)})",
    "sparse": lambda builder: f"SparseObservable.from_list({_generate_terms(builder, has_projectors=True)})",
    "clifford": lambda builder: operands.generate_clifford(builder, get_width(builder)),
    "matrix": operands.choose_from("Operator(circuit).data"),
    "simple_matrix": operands.choose_from("Operator(simple_circuit).data"),
    "symbols": operands.choose_from("ParameterVector('a', 11)"),
}
"""The variables that a table may use. They may use one another."""


def assign_variables(builder: ScriptBuilder, source: str) -> None:
    """Assign each variable that `source` uses and the script does not have yet."""
    for name in dict.fromkeys(re.findall(r"(?<![\w.'])\w+\b(?![='])", source)):
        if any(statement.startswith(f"{name} = ") for statement in builder.statements):
            continue
        if name in _CIRCUITS:
            if name == "dihedral_circuit":  # CNOTDihedral takes only the gates that it lists.
                builder.get_shared("has_open_controls", lambda: False)
            generate_circuit(builder, get_width(builder), _CIRCUITS[name], name)
        elif name in _VARIABLES:
            with builder.enter_scope(name):
                value = str(_VARIABLES[name](builder))
            assign_variables(builder, value)
            builder.assign(name, value)


def declare_identities(
    name: str, promise: str, kinds: tuple[str, ...], identities: Identities, weight: float = 1.0
) -> Property:
    def list_rows(short_name: str) -> list[tuple[str, str, str]]:
        return [
            (key, *row)
            for key, rows in identities.items()
            if re.split("[. ]", key)[0] == short_name
            for row in rows
        ]

    def generate_check(builder: ScriptBuilder) -> CheckCall:
        component, call, expected = builder.sample_from(list_rows(builder.entry.short_name))
        owner = "QuantumCircuit." if builder.entry.kind == "method" else ""
        assign_variables(builder, f"{call} {expected}")
        arguments = [repr(owner + component), f"lambda: {call}", builder.assign("expected", expected)]
        is_inexact = re.search(_INEXACT_PATTERN, call)
        tolerance = "1e-3" if is_inexact else operands.get_tolerance(*builder.statements, call)
        return CheckCall(value_checks.check_value, [*arguments, tolerance])

    return Property(name, promise, kinds, generate_check, lambda entry: list_rows(entry.short_name), weight)
