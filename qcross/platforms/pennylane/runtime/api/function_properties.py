"""The properties of synthesis functions, operator functions, Pauli utilities, tape methods and exporters.

Each declaration is the source text of a call and of its expected value. Its fields, such as {word}, are generated
once for each script and assigned to variables.
"""

import re
from collections.abc import Callable

from qcross.platforms.pennylane.runtime.api import circuits, operands
from qcross.platforms.pennylane.runtime.api import transform_checks as checks
from qcross.platforms.pennylane.runtime.api.circuits import get_circuit_wires
from qcross.platforms.pennylane.runtime.api.context import generate_hermitian
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import CheckCall, Property


def _generate_word(builder: ScriptBuilder) -> str:
    return operands.generate_pauli_word(builder, get_circuit_wires(builder))


def _generate_operator(builder: ScriptBuilder) -> str:
    generate_source = builder.sample_from((operands.generate_gate, operands.generate_observable))
    return generate_source(builder, get_circuit_wires(builder))


def _generate_hamiltonian(builder: ScriptBuilder) -> str:
    return operands.generate_hamiltonian(builder, get_circuit_wires(builder))


def _generate_tape(builder: ScriptBuilder) -> str:
    return circuits.format_tape(
        circuits.generate_operations(builder), circuits.generate_measurements(builder)
    )


def _make_choice(*sources: object) -> Callable[[ScriptBuilder], str]:
    return lambda builder: repr(builder.sample_from(sources))


_FIELDS: dict[str, Callable[[ScriptBuilder], str]] = {
    "wires": lambda b: repr(b.sample_distinct(get_circuit_wires(b), len(get_circuit_wires(b)))),
    "wire_map": lambda b: repr({wire: index for index, wire in enumerate(get_circuit_wires(b)[::-1])}),
    "word": _generate_word,
    "other_word": _generate_word,
    "words": lambda b: values.format_list(b.sample_list(lambda: _generate_word(b), 1, 5)),
    "commuting_words": lambda b: values.format_list(
        b.sample_list(lambda: operands.generate_pauli_word(b, get_circuit_wires(b), "XXI"), 1, 3)
    ),
    "letters": lambda b: repr(values.generate_pauli_string(b, len(get_circuit_wires(b)))),
    "operator": _generate_operator,
    "gate": lambda b: operands.generate_gate(b, get_circuit_wires(b)),
    "rotation": lambda b: operands.generate_gate(b, ["t"], ("RZ", "PhaseShift")),
    "generated_gate": lambda b: operands.generate_gate(
        b, get_circuit_wires(b), ("RX", "PhaseShift", "CRZ", "IsingXX")
    ),
    "hamiltonian": _generate_hamiltonian,
    "other_hamiltonian": _generate_hamiltonian,
    "hermitian": lambda b: generate_hermitian(b, 2 ** len(get_circuit_wires(b))),
    "unitary_2": lambda b: values.generate_unitary(b, 2),
    "unitary_4": lambda b: b.sample_from(
        (
            values.generate_unitary(b, 4),
            f"pennylane.matrix({values.format_list(operands.generate_gates(b, [0, 1], 5))}, wire_order=[0, 1])",
        )
    ),
    "unitary_8": lambda b: values.generate_unitary(b, 8),
    "special_unitary": lambda b: (
        f"pennylane.Rot({', '.join(values.generate_angle(b) for _ in range(3))}, 't')"
    ),
    "tape": _generate_tape,
    "cnots": lambda b: circuits.format_tape(circuits.generate_operations(b, ["CNOT"])),
    "angle": values.generate_angle,
    "flag": _make_choice(False, True),
    "size": _make_choice(1, 2, 3),
    "rotations": _make_choice("ZYZ", "XYX", "XZX", "ZXZ", "rot"),
    "grouping": _make_choice("qwc", "commuting", "anticommuting"),
    "method": _make_choice("lf", "rlf", "dsatur", "gis"),
}


def _format_matrix(source: str) -> str:
    return f"pennylane.matrix({source}, wire_order={{wires}})"


def _format_commutator_test(first: str, second: str) -> str:
    first, second = _format_matrix(first), _format_matrix(second)
    return f"np.allclose({first} @ {second}, {second} @ {first})"


_WORD_ORDER = "wire_order=list({wire_map})"
_ARE_QWC = (
    "all(len({{next(iter(w.pauli_rep)).get(wire, 'I') for w in %s}} - {{'I'}}) < 2 for wire in {wires})"
)
_BINARY = "pennylane.pauli.pauli_to_binary({word}, wire_map={wire_map})"
_OTHER_BINARY = _BINARY.replace("{word}", "{other_word}")
_RESULTS = (
    "np.hstack(pennylane.pytrees.flatten(pennylane.execute([%s], pennylane.device('default.qubit')))[0])"
)
_GROUPED = (
    "[pennylane.dot(c, g) for g, c in zip(*{f}({words}, "
    "list(range(1, len({words}) + 1)), {grouping}, {method}))]"
)

_CIRCUITS: dict[str, tuple[str, ...]] = {
    "one_qubit_decomposition": (
        "{f}({unitary_2}, 'a', {rotations}, True)",
        "[pennylane.QubitUnitary({unitary_2}, 'a')]",
    ),
    "two_qubit_decomposition": (
        "{f}({unitary_4}, [1, 0])",
        "[pennylane.QubitUnitary({unitary_4}, [1, 0])]",
        "True",
    ),
    "multi_qubit_decomposition": (
        "{f}({unitary_8}, [2, 0, 1])",
        "[pennylane.QubitUnitary({unitary_8}, [2, 0, 1])]",
    ),
    "ctrl_decomp_zyz": (
        "{f}({special_unitary}, {wires}[:{size}])",
        "[pennylane.ctrl({special_unitary}, {wires}[:{size}])]",
    ),
    "ctrl_decomp_bisect": ("{f}({special_unitary}, {wires})", "[pennylane.ctrl({special_unitary}, {wires})]"),
    "rs_decomposition": ("{f}({rotation}, 1e-3)", "[{rotation}]", "True", "1e-2"),
    # These gates are in the approximation set, so the result is exact.
    "sk_decomposition": (
        "{f}(pennylane.RZ({size} * np.pi / 4, 'a'), 1e-4, basis_length=3)",
        "[pennylane.RZ({size} * np.pi / 4, 'a')]",
    ),
    "simplify": ("{f}({tape})[0][0].operations", "{tape}.operations", "False", "2e-3"),
    "bind_new_parameters": (
        "[{f}({generated_gate}, [{angle}])]",
        "[type({generated_gate})({angle}, {generated_gate}.wires)]",
    ),
    "generator": (
        "[pennylane.exp({f}({generated_gate}, 'observable'), 1j * {generated_gate}.data[0])]",
        "[{generated_gate}]",
    ),
    "pauli_decompose": ("[{f}({hermitian}, {flag}, {wires})]", "[pennylane.Hermitian({hermitian}, {wires})]"),
    "pauli_sentence": ("[{f}({hamiltonian}).operation({wires})]", "[{hamiltonian}]"),
    "binary_to_pauli": (f"[{{f}}({_BINARY}, {{wire_map}})]", "[{word}]"),
    "pauli_to_binary": (f"[pennylane.pauli.binary_to_pauli({_BINARY}, {{wire_map}})]", "[{word}]"),
    "string_to_pauli_word": (
        "[{f}({letters}, {wire_map})]",
        "[getattr(pennylane.ops, letter)(wire) for letter, wire in zip({letters}, {wire_map})]",
    ),
    "pauli_word_to_string": (
        "[pennylane.pauli.string_to_pauli_word({f}({word}, {wire_map}), {wire_map})]",
        "[{word}]",
    ),
    "group_observables": (
        f"[pennylane.sum(*{_GROUPED}, 0 * {{words}}[0])]",
        "[pennylane.dot(list(range(1, len({words}) + 1)), {words})]",
    ),
    "diagonalize_pauli_word": (
        "[*{word}.diagonalizing_gates(), {f}({word}), *map(pennylane.adjoint, {word}.diagonalizing_gates()[::-1])]",
        "[{word}]",
    ),
    "diagonalize_qwc_pauli_words": (
        "(lambda gates, words: [*gates, words[-1], *map(pennylane.adjoint, gates[::-1])])(*{f}({commuting_words}))",
        "{commuting_words}[-1:]",
    ),
    "diagonalize_qwc_groupings": (
        "(lambda gates, words: [*gates[0], words[0][0], "
        "*map(pennylane.adjoint, gates[0][::-1])])(*{f}([{commuting_words}]))",
        "{commuting_words}[:1]",
    ),
    "qwc_rotation": (
        "(lambda gates: [*gates, pennylane.Z(0), pennylane.Z(1), *map(pennylane.adjoint, gates)])"
        "({f}([getattr(pennylane.ops, letter)(wire) for wire, letter in enumerate({letters}[:2].replace('I', 'Z'))]))",
        "[getattr(pennylane.ops, letter)(wire) for wire, letter in enumerate({letters}[:2].replace('I', 'Z'))]",
    ),
    "from_qasm3": (
        "pennylane.tape.make_qscript({f}(f'qubit a; qubit b; rx({{float({angle})}}) a; "
        "ctrl @ inv @ s a, b;', dict(zip('ab', {wires}))))().operations",
        "[pennylane.RX({angle}, {wires}[0]), pennylane.ControlledPhaseShift(-np.pi / 2, {wires}[:2])]",
    ),
    "QuantumScript.adjoint": ("{tape}.operations + {tape}.adjoint().operations", "[pennylane.I({wires})]"),
    "QuantumScript.expand": (
        "{tape}.copy(measurements=[]).expand({size}).operations",
        "{tape}.operations",
        "True",
        "2e-3",
    ),
    "QuantumScript.from_queue": (
        "pennylane.tape.make_qscript(lambda: list(map(pennylane.apply, {tape}.operations)))().operations",
        "{tape}.operations",
    ),
    "QuantumScript.bind_new_parameters": (
        "pennylane.tape.QuantumScript([{gate}, "
        "{generated_gate}]).bind_new_parameters([{angle}], [len({gate}.data)]).operations",
        "[{gate}, type({generated_gate})({angle}, {generated_gate}.wires)]",
    ),
}
"""The call, the equivalent operators, and optionally whether to ignore a global phase and the tolerance."""

_VALUES: dict[str, tuple[str, ...]] = {
    "matrix": (
        "{f}([{gate}, {operator}], {wires})",
        f"{_format_matrix('{operator}')} @ {_format_matrix('{gate}')}",
    ),
    "eigvals": (
        "[np.sum({f}({operator}) ** power) for power in (1, 2, 3)]",
        "[np.trace(np.linalg.matrix_power(pennylane.matrix({operator}), power)) for power in (1, 2, 3)]",
    ),
    "is_commuting": ("{f}({word}, {other_word})", _format_commutator_test("{word}", "{other_word}")),
    "is_hermitian": (
        "{f}({operator})",
        "np.allclose(pennylane.matrix({operator}), pennylane.matrix({operator}).conj().T)",
    ),
    "is_unitary": ("{f}({operator})", "np.allclose(np.linalg.svd(pennylane.matrix({operator}))[1], 1)"),
    "equal": (
        "[{f}({gate}, {gate}.map_wires(dict(zip({wires}, labels)))) for labels in ({wires}, 'abcd')]",
        "[True, False]",
    ),
    "is_pauli_word": ("[{f}({word}), {f}({word} + pennylane.Hadamard('h'))]", "[True, False]"),
    "are_identical_pauli_words": (
        "{f}({word}, {other_word})",
        f"np.allclose({_format_matrix('{word}')}, {_format_matrix('{other_word}')})",
    ),
    "are_pauli_words_qwc": ("{f}({words})", _ARE_QWC % "{words}"),
    "is_qwc": (f"{{f}}({_BINARY}, {_OTHER_BINARY})", _ARE_QWC % "[{word}, {other_word}]"),
    "qwc_complement_adj_matrix": (
        f"1 - {{f}}(np.array([{_BINARY}, {_OTHER_BINARY}]))[0, 1]",
        _ARE_QWC % "[{word}, {other_word}]",
    ),
    "observables_to_binary_matrix": (
        "{f}([{word}, {other_word}], wire_map={wire_map})",
        f"[{_BINARY}, {_OTHER_BINARY}]",
    ),
    "pauli_word_to_matrix": ("{f}({word}, {wire_map})", f"pennylane.matrix({{word}}, {_WORD_ORDER})"),
    "pauli_word_prefactor": ("{f}({angle} * {word})", "{angle}"),
    "pauli_eigs": ("{f}({size})", "[(-1) ** index.bit_count() for index in range(2 ** {size})]"),
    "pauli_group": (
        "len({{(pennylane.matrix(w, range({size})) + 0j).tobytes() for w in {f}({size})}})",
        "4 ** {size}",
    ),
    "partition_pauli_group": ("len({{word for group in {f}({size}) for word in group}})", "4 ** {size}"),
    "compute_partition_indices": (
        "sorted(sum({f}({words}, {grouping}, {method}), ()))",
        "range(len({words}))",
    ),
    "optimize_measurements": (
        "sorted(sum({f}({words}, list(range(len({words}))))[2], []))",
        "range(len({words}))",
    ),
    "trace_inner_product": (
        "{f}({hamiltonian}, {other_hamiltonian})",
        f"np.trace({_format_matrix('{hamiltonian}')} @ {_format_matrix('{other_hamiltonian}')}) / 2 ** len({{wires}})",
    ),
    "PauliSentence": (
        "({hamiltonian}.pauli_rep @ {other_hamiltonian}.pauli_rep - 2 * {word}.pauli_rep).to_mat({wires}, "
        "'csr', buffer_size=24 * 4 ** {size}).toarray()",
        f"{_format_matrix('{hamiltonian}')} @ {_format_matrix('{other_hamiltonian}')} - 2 * {_format_matrix('{word}')}",
    ),
    "PauliWord": (
        "{f}(dict(zip({wires}, {letters}))).commutator({hamiltonian}.pauli_rep).to_mat({wires})",
        "(lambda a, b: a @ b - b @ a)(functools.reduce(np.kron, [getattr(pennylane.ops, "
        f"letter).compute_matrix() for letter in {{letters}}]), {_format_matrix('{hamiltonian}')})",
    ),
    "parity_matrix": (
        "[int(''.join(map(str, column)), 2) for column in {f}({cnots}, {wires}).T]",
        f"{_format_matrix('{cnots}')}.argmax(0)[2 ** np.arange(len({{wires}}))[::-1]]",
    ),
    "QuantumScript.get_parameters": (
        "pennylane.tape.QuantumScript([{gate}, {generated_gate}], "
        "trainable_params=[len({gate}.data)]).get_parameters()",
        "{generated_gate}.data",
    ),
    "QuantumScript.get_operation": (
        "pennylane.tape.QuantumScript([{gate}, {generated_gate}]).get_operation(len({gate}.data))[1:]",
        "[1, 0]",
    ),
    "QuantumScript.map_to_standard_wires": (_RESULTS % "{tape}.map_to_standard_wires()", _RESULTS % "{tape}"),
}
"""The call and its expected value."""
_EDITS = (
    "tape.copy(operations=tape.operations[::-1])",
    "tape.copy(operations=[*tape.operations, pennylane.RX(np.array([0.1, 0.2]), 'new')])",
    "tape.copy(measurements=[pennylane.expval(2 * pennylane.X('other'))])",
    "tape.copy(shots=(5, 7))",
    "tape.copy(trainable_params=[])",
    "tape.bind_new_parameters([-np.array(value) for value in tape.get_parameters()], tape.trainable_params)",
    "tape.map_to_standard_wires()",
)


def _get_key(name: str) -> str:
    return re.sub(r"^(?:[a-z_]+\.)+", "", name)


def _generate_function_check(builder: ScriptBuilder) -> CheckCall:
    key = _get_key(builder.entry.name)
    call, expected, *options = _CIRCUITS.get(key) or _VALUES[key]
    variables = {"f": builder.entry.name}
    for name, generate_field in _FIELDS.items():
        if f"{{{name}}}" in call + expected:
            with builder.enter_scope(name):
                variables[name] = builder.assign(name, generate_field(builder))
    arguments = [
        repr(key),
        f"lambda: {call.format(**variables)}",
        builder.assign("expected", expected.format(**variables)),
    ]
    return CheckCall(checks.check_circuit if key in _CIRCUITS else checks.check_value, [*arguments, *options])


def _generate_copy_check(builder: ScriptBuilder) -> CheckCall:
    tape = builder.assign("tape", _generate_tape(builder))
    method = builder.sample_from(("copy", "operations", "deepcopy", "pickle", "pytree"))
    edits = builder.sample_list(lambda: f"lambda tape: {builder.sample_from(_EDITS)}", 0, 4)
    return CheckCall(
        checks.check_tape_copy, [tape, repr(method), builder.assign("edits", values.format_list(edits))]
    )


def _generate_export_check(builder: ScriptBuilder) -> CheckCall:
    wires = get_circuit_wires(builder)
    measurements = circuits.generate_measurements(
        builder, forms=("word", "Hadamard", "Hermitian"), max_count=1
    )
    tape = builder.assign("tape", circuits.format_tape(circuits.generate_operations(builder), measurements))
    order = f"pennylane.wires.Wires({builder.sample_distinct([*wires, 'idle'], len(wires) + 1)})"
    options = {"wires": order, "rotations": "False", "measure_all": "False", "precision": "8"}
    keywords = (f"{name}={value}" for name, value in options.items() if builder.sample_boolean(0.4))
    return CheckCall(checks.check_openqasm, [tape, f"dict({', '.join(keywords)})"])


PROPERTIES = (
    Property(
        "documented-value",
        "The function's docstring defines its result.",
        ("function", "tape method", "converter", "transform"),
        _generate_function_check,
        lambda entry: _get_key(entry.name) in _CIRCUITS | _VALUES,
        weight=3,
    ),
    Property(
        "tape-copy",
        "`QuantumScript.copy` returns a new tape, in which the attributes that are not updated match the original.",
        ("tape method",),
        _generate_copy_check,
        lambda entry: entry.short_name == "copy",
    ),
    Property(
        "export",
        "`to_openqasm` serializes the circuit on `wires`, with the rotations and measurements that its options select.",
        ("converter",),
        _generate_export_check,
        lambda entry: entry.short_name == "to_openqasm",
        weight=2,
    ),
)
