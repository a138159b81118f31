"""Arguments of synthesis functions, and the properties of decomposers and plugins."""

from collections.abc import Mapping

from qcross.platforms.qiskit.runtime.api import operands, synthesis_checks
from qcross.platforms.qiskit.runtime.api.inventory import PLUGIN_NAMES, match_names
from qcross.platforms.qiskit.runtime.api.operands import choose_from, choose_literal, get_width
from qcross.platforms.qiskit.runtime.api.rules import declare_rule, require_rule, use_width
from qcross.runtime.api import values
from qcross.runtime.api.builder import DiscardError, ScriptBuilder, format_call
from qcross.runtime.api.surface import CheckCall, Property
from qcross.runtime.api.values import format_list

EULER_BASES = ("U", "U3", "U321", "PSX", "U1X", "RR", "ZYZ", "ZXZ", "XZX", "XYX", "ZSXX", "ZSX")
_PLUGIN_OPERATIONS = {
    "mcx": "MCXGate",
    "mcmt": "MCMTGate",
    "qft": "QFTGate",
    "permutation": "PermutationGate",
    "linear_function": "LinearFunction",
    "annotated": "AnnotatedOperation",
    "IntComp": "IntegerComparatorGate",
}
"""For the other operation names, the class is the name followed by "Gate"."""
_PLUGIN_OPTIONS: Mapping[str, Mapping[str, tuple[object, ...]]] = {
    "linear_function.kms": {"use_inverted": (True,), "use_transposed": (True,)},
    "linear_function.pmh": {"use_inverted": (True,), "use_transposed": (True,), "section_size": (1,)},
    "permutation.token_swapper": {"trials": (1, 3)},
    "qft.full": {"insert_barriers": (True,), "name": ("name",)},
    "PauliEvolution.basic": {"preserve_order": (False,)},
    "PauliEvolution.default": {"preserve_order": (False,), "optimization_level": (0, 3)},
    "PauliEvolution.rustiq": {
        "optimize_count": (False,),
        "preserve_order": (False,),
        "upto_phase": (True,),
        "resynth_clifford_method": (0, 1, 2),
    },
    "PauliEvolution.mcts": {"preserve_order": (False,), "upto_phase": (True,), "num_simulations": (2,)},
}
MAX_PLUGIN_QUBITS = 11


def _generate_network(builder: ScriptBuilder, width: int) -> str:
    def generate_rotation() -> str:
        qubits = builder.sample_distinct(range(width), builder.sample_integer(1, width))
        return (
            f"('{values.generate_pauli_string(builder, len(qubits))}', {qubits}, "
            f"float({values.generate_angle(builder)}))"
        )

    return format_list(builder.sample_list(generate_rotation, 1, 5))


def _generate_parities(builder: ScriptBuilder) -> dict[str, str]:
    width = get_width(builder)
    columns = builder.sample_distinct(range(1, 2**width), builder.sample_integer(1, min(2**width - 1, 4)))
    angles = (
        repr(builder.sample_from(("t", "s", "z", "tdg", "sdg")))
        if builder.sample_boolean()
        else values.generate_angle(builder)
        for _ in columns
    )
    return {
        "cnots": str([[column >> row & 1 for column in columns] for row in range(width)]),
        "angles": format_list(angles),
        "section_size": str(builder.sample_from([size for size in range(1, width + 1) if width % size == 0])),
    }


def _generate_stabilizers(builder: ScriptBuilder) -> dict[str, str]:
    labels = f"{operands.generate_clifford(builder, get_width(builder))}.to_labels(mode='S')"
    return builder.sample_from(
        (
            {"stabilizers": labels},
            {"stabilizers": f"{labels} * 2", "allow_redundant": "True"},
            {"stabilizers": f"{labels}[:1]", "allow_underconstrained": "True"},
        )
    )


def generate_two_qubit_unitary(builder: ScriptBuilder) -> str:
    """Special and nearly special Weyl coordinates reach each specialization of the decomposition."""
    if builder.sample_boolean():
        return values.generate_unitary(builder, 4)
    angles = builder.sample_list(lambda: values.generate_angle(builder), 1, 3)
    terms = format_list(f"('{letter * 2}', {builder.sample_from([*angles, '0'])})" for letter in "XYZ")
    local = f"np.kron({values.generate_unitary(builder, 2)}, {values.generate_unitary(builder, 2)})"
    return f"scipy.linalg.expm(0.5j * SparsePauliOp.from_list({terms}).to_matrix()) @ {local}"


def _generate_decomposer_check(builder: ScriptBuilder) -> CheckCall:
    name, tolerance = builder.entry.short_name, operands.SYNTHESIS_TOLERANCE
    if name == "TwoQubitWeylDecomposition":
        options = f"euler_basis={builder.sample_from(EULER_BASES)!r}, simplify={builder.sample_boolean()}"
        decompose = f"lambda matrix: {name}(matrix).circuit({options})"
    elif name == "two_qubit_cnot_decompose":
        decompose = "qiskit.synthesis.two_qubit_cnot_decompose"
    else:
        decompose = builder.assign("decomposer", builder.generate_call())
    if name == "SolovayKitaevDecomposition":
        # No bound is documented. At this depth the error stays below 0.1, and a wrong sign exceeds the tolerance.
        decompose, tolerance = f"lambda matrix: {decompose}.run(matrix, 3)", 0.3
    elif name in ("XXDecomposer", "TwoQubitBasisDecomposer"):
        decompose = (
            f"lambda matrix: {decompose}(matrix, approximate=False, use_dag={builder.sample_boolean()})"
        )
    is_one_qubit = name.startswith(("One", "Solovay"))
    matrices = builder.sample_list(
        lambda: values.generate_unitary(builder, 2) if is_one_qubit else generate_two_qubit_unitary(builder),
        1,
        3,
    )
    return CheckCall(
        synthesis_checks.check_decomposer,
        [repr(name), decompose, builder.assign("matrices", format_list(matrices)), str(tolerance)],
    )


def _generate_unitary_plugin_check(builder: ScriptBuilder) -> CheckCall:
    method = PLUGIN_NAMES[builder.entry.name]
    width = get_width(builder) if method in ("default", "clifford") else 1
    matrix = (
        f"{operands.generate_clifford(builder, min(width, 3))}.to_matrix()"
        if method == "clifford"
        else values.generate_unitary(builder, 2**width)
    )
    basis = (
        ["u", "cx"] if method == "default" else ["h", "t", "tdg", "s", "sdg", "x", *["cx"] * (method != "sk")]
    )
    options = ", plugin_config={'depth': 10, 'recursion_degree': 3}" * (method == "sk")
    synthesis = builder.assign("synthesis", f"UnitarySynthesis({basis}, method={method!r}{options})")
    decompose = f"lambda matrix: {synthesis}(QuantumCircuit(len(matrix).bit_length() - 1).compose(UnitaryGate(matrix)))"
    arguments = [
        repr(builder.entry.short_name),
        decompose,
        builder.assign("matrices", f"[{matrix}]"),
        "0.3" if method == "sk" else "1e-3",
    ]
    return CheckCall(synthesis_checks.check_decomposer, arguments)


def _generate_plugin_operation(builder: ScriptBuilder, operation_name: str) -> tuple[str, int, int]:
    """Return an operation, its qubit count, and the count of its last qubits that must start at zero."""
    width = get_width(builder)
    if operation_name == "clifford":
        return operands.generate_clifford(builder, min(width, 3)), min(width, 3), 0
    entry = builder.surface.find_entry(_PLUGIN_OPERATIONS.get(operation_name, f"{operation_name}Gate"))
    if entry is None or operation_name == "WeightedSum":
        raise DiscardError("the operation has no reference")
    arguments = builder.generate_arguments(entry, label=None, synthesis=None)
    size = int(arguments.get("num_state_qubits", 0))
    result_size = int(arguments.get("num_result_qubits", 2 * size))
    modifiers = arguments.get("modifiers", "")
    widths = {
        "mcx": (int(arguments.get("num_ctrl_qubits", 0)) + 1, 0),
        "mcmt": (int(arguments.get("num_ctrl_qubits", 0)) + int(arguments.get("num_target_qubits", 0)), 0),
        "annotated": (
            min(width, 2) + modifiers.count("ControlModifier(1") + 2 * modifiers.count("ControlModifier(2"),
            0,
        ),
        "IntComp": (size + 1, 1),
        "ModularAdder": (2 * size, 0),
        "HalfAdder": (2 * size + 1, 1),
        "FullAdder": (2 * size + 2, 1),
        "Multiplier": (2 * size + result_size, result_size),
    }
    return format_call(entry.name, entry, arguments), *widths.get(operation_name, (width, 0))


def _generate_plugin_check(builder: ScriptBuilder) -> CheckCall:
    plugin = PLUGIN_NAMES[builder.entry.name]
    operation_name, _, method = plugin.partition(".")
    source, operation_width, zero_count = _generate_plugin_operation(builder, operation_name)
    operation = builder.assign("operation", source)
    spare_count = min(builder.sample_from((2, 0, 1, 3, 5)), max(MAX_PLUGIN_QUBITS - operation_width, 0))
    qubits = builder.sample_distinct(range(operation_width + spare_count), operation_width + spare_count)
    dirty_qubits = [qubit for qubit in qubits[operation_width:] if builder.sample_boolean(0.3)]
    options = {
        name: builder.sample_from(choices)
        for name, choices in _PLUGIN_OPTIONS.get(plugin, {}).items()
        if builder.sample_boolean(0.4)
    }
    keywords = [
        f"hls_config=HLSConfig({operation_name}=[({method!r}, "
        f"{options | {'seed': 1} if 'token' in method else options})])"
    ]
    if builder.sample_boolean(0.3):
        keywords.append(
            f"coupling_map=CouplingMap.from_line({len(qubits)}), use_qubit_indices={builder.sample_boolean()}"
        )
    if "ctrl_state" in source:  # The plugin sees a gate with open controls only once that is unrolled.
        keywords.append(
            "basis_gates=['u', 'cx'], equivalence_library=qiskit.circuit.equivalence_library.SessionEquivalenceLibrary"
        )
    if builder.sample_boolean(0.3):
        keywords.append("optimization_metric=OptimizationMetric.COUNT_T")
    synthesis = builder.assign("synthesis", f"HighLevelSynthesis({', '.join(keywords)})")
    up_to_phase = operation_name == "clifford" or "upto_phase" in options
    inputs = qubits[: operation_width - zero_count] + dirty_qubits
    arguments = [
        repr(builder.entry.short_name),
        synthesis,
        operation,
        qubits[:operation_width],
        inputs,
        len(qubits),
        up_to_phase,
    ]
    return CheckCall(synthesis_checks.check_plugin, list(map(str, arguments)))


ARGUMENT_GENERATORS = {
    "synth_cnot_phase_aam|graysynth": _generate_parities,
    "synth_circuit_from_stabilizers": _generate_stabilizers,
}
VALUE_RULES = (
    declare_rule(
        "cliff|clifford",
        lambda builder: operands.generate_clifford(builder, builder.sample_from((2, 1, 3, 4, 5, 6, 9, 17))),
    ),
    declare_rule(
        "stab",
        use_width(lambda builder, width: f"StabilizerState({operands.generate_clifford(builder, width)})"),
    ),
    declare_rule("method", choose_literal("AG", "greedy"), "synth_clifford_full"),
    declare_rule(r"c._.*func.*", choose_from(None)),
    declare_rule(
        "elem",
        use_width(
            lambda builder, width: (
                f"qiskit.quantum_info.random_cnotdihedral({min(width, 3)}, seed={builder.sample_integer(0, 999)})"
            )
        ),
    ),
    declare_rule(
        "mat",
        use_width(
            lambda builder, width: f"np.array({values.generate_unitary(builder, 2**width)}, dtype=complex)"
        ),
        "qs_decomposition",
    ),
    declare_rule("opt_a[12]", choose_literal(True, False)),
    declare_rule("decomposer_1q", choose_from("OneQubitEulerDecomposer('ZSX')")),
    declare_rule(
        "decomposer_2q",
        choose_from("TwoQubitBasisDecomposer(CZGate())", "TwoQubitControlledUDecomposer(RZZGate)"),
    ),
    declare_rule(
        "mat|mat_z",
        use_width(
            lambda builder, width: (
                f"np.triu({operands.generate_symmetric_matrix(builder, width)}).astype(bool)"
            )
        ),
        "synth_cz.*",
    ),
    declare_rule(
        "mat_z",
        use_width(
            lambda builder, width: (
                f"np.array({operands.generate_symmetric_matrix(builder, width)}, dtype=bool)"
            )
        ),
    ),
    declare_rule("mat|mat_x|state", use_width(operands.generate_invertible_matrix), "synth_.*"),
    declare_rule("section_size", use_width(lambda builder, width: str(builder.sample_integer(1, width)))),
    declare_rule("pauli_network", use_width(_generate_network)),
    declare_rule("resynth_clifford_method", choose_literal(0, 1, 2)),
    declare_rule("num_simulations|max_parallel_simulations", choose_literal(1, 2)),
    require_rule("epsilon", choose_literal(1e-3, 1e-6, 0.1, 1e-10), "gridsynth_.*"),
    declare_rule(
        "matrix",
        lambda builder: f"np.array({values.generate_unitary(builder, 2)}, dtype=complex)",
        "gridsynth_unitary",
    ),
    declare_rule("basis|euler_basis", choose_literal(*EULER_BASES), ".*Decomposer"),
    declare_rule(
        "gate",
        choose_from(
            "CXGate()",
            "CZGate()",
            "iSwapGate()",
            "ECRGate()",
            "RZXGate(np.pi / 2)",
            "CXGate(ctrl_state=0)",
            "DCXGate()",
            "CHGate()",
        ),
        "TwoQubitBasisDecomposer",
    ),
    declare_rule(
        "rxx_equivalent_gate",
        choose_from(
            "RXXGate", "RZZGate", "RYYGate", "RZXGate", "CPhaseGate", "CRXGate", "CRYGate", "CRZGate"
        ),
    ),
    declare_rule("basis_fidelity|embodiments|backup_optimizer|basic_approximations", choose_from(None)),
    require_rule("depth", choose_literal(10), "SolovayKitaev.*"),
    declare_rule(
        "basis_gates", choose_literal(["h", "t", "tdg"], ["h", "t", "tdg", "s", "sdg"]), "SolovayKitaev.*"
    ),
)
PROPERTIES = (
    Property(
        "matrix synthesis",
        "A decomposer returns a circuit that implements its argument, with the global phase.",
        ("synthesis",),
        _generate_decomposer_check,
        match_names(".*Decomposer|(TwoQubitWeyl|SolovayKitaev)Decomposition|two_qubit_cnot_decompose"),
        weight=1.5,
    ),
    Property(
        "unitary synthesis plugin",
        "`UnitarySynthesisPlugin.run` returns a circuit that implements its argument.",
        ("plugin",),
        _generate_unitary_plugin_check,
        lambda entry: "." not in PLUGIN_NAMES[entry.name],
        weight=0.5,
    ),
    Property(
        "synthesis plugin",
        "`HighLevelSynthesisPlugin.run` returns a circuit that implements the operation and restores "
        "ancillas, or None.",
        ("plugin",),
        _generate_plugin_check,
        lambda entry: "." in PLUGIN_NAMES[entry.name],
        weight=2,
    ),
)
