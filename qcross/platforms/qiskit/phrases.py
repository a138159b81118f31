"""Qiskit's terms for titles."""

from qcross.platforms.phrases import InputPhrase, Phrases, keep_keywords, name_gates, name_styles

_AER_METHODS = "automatic density_matrix matrix_product_state stabilizer statevector superop unitary"
_GATE_NOUNS = {
    "diagonal": "DiagonalGate",
    "fourier": "QFTGate",
    "initialize": "Initialize instruction",
    "modular_adder": "ModularAdderGate",
    "pauli": "PauliGate",
    "pauli_rotation": "PauliEvolutionGate",
    "permutation": "PermutationGate",
    "prepare": "StatePreparation",
    "ucry": "UCRYGate",
    "ucrz": "UCRZGate",
    "unitary": "UnitaryGate",
}
_STYLE_PHRASES = {
    "annotated": "{} built as an AnnotatedOperation",
    "annotated-argument": "{} built with annotated=True",
    "box": "box",
    "clifford": "Clifford instruction",
    "composed": "composed circuit",
    "ctrl_state": "{} with a ctrl_state",
    "expr": "{} with an Expr condition",
    "instruction": "custom Instruction",
    "isometry": "Isometry",
    "labelled": "labelled {}",
    "layered": "nested {}",
    "linear": "LinearFunction",
    "numpy": "{} with a NumPy scalar parameter",
    "own-wires": "{} whose body has its own bits",
    "pauli-product": "PauliProductRotationGate",
    "phase-gate": "GlobalPhaseGate",
    "preparation": "StatePreparation",
    "same-name": "{} that shares its name with another",
    "spare-bit": "{} with an unused clbit",
    "unpreparation": "inverse StatePreparation",
}
_FEATURE_PHRASES = {
    "block": "custom gate",
    "for": "for_loop",
    "formula": "{} with a ParameterExpression",
    "if": "if_test",
    "loose-bit": "clbit outside any register",
    "odd-symbol": "Parameter with a custom name",
    "rewritten-bit": "clbit that is written twice",
    "store": "store",
    "symbol": "{} with a Parameter",
    "while": "while_loop",
}

PHRASES = Phrases(
    features=name_gates(_GATE_NOUNS) | name_styles(_STYLE_PHRASES) | _FEATURE_PHRASES,
    keywords=keep_keywords("annotated control_flow dt euler_basis noise_info simplify sparse")
    | {"basis": "basis", "level": "optimization_level", "state": "ctrl_state"},
    options={
        **dict.fromkeys(("exponent", "gate", "mirror", "offsets", "shift", "subset_size", "swapped"), ""),
        **dict.fromkeys(("templates", "times"), ""),
        "chooser": "DenseLayout",
        "collector": "blocks that are not from Collect2qBlocks",
        "controlled": "a control",
        "DAGCircuit.layers.method": "serial layers",
        "entangled": "an instruction that sets an entangled state",
        "error": "a small approximation error",
        "error_rates": "error rates in the Target",
        "extra_gates": "extra gates in the Target",
        "global_gates": "global operations in the Target",
        "how": "a non-default form of the call",
        "method": "a non-default synthesis method",
        "mid_circuit": "a state that is set mid-circuit",
        "mixed_edges": "a Target whose edges have different gates",
        "older": "an older format version",
        "pulses": "a longer pulse sequence",
        "saved": "a QPY round trip",
        "schedule": "ASAP scheduling",
        "shuffled": "qubits out of order",
        "tableau": "a Clifford argument",
        "transpile.shift": "an initial_layout",
        "undone": "inverse()",
    },
    components={
        **{f"AerSimulator({name})": f"AerSimulator(method='{name}')" for name in _AER_METHODS.split()},
        "AerSimulator(blocking_enable)": "AerSimulator(blocking_enable=True)",
        "AerSimulator(shot_branching_enable)": "AerSimulator(shot_branching_enable=True)",
        "AerSimulator.run(parameter_binds)": "AerSimulator.run(parameter_binds=...)",
        "pickle": "A pickle round trip",
        "qpy": "A QPY round trip",
        **{name: f"QuantumCircuit.{name}" for name in ("compose", "control", "power", "repeat", "tensor")},
    },
    requirements={
        "Every gate is in the requested basis.": "return only gates that are in basis_gates",
        "Every two-qubit gate lies on an edge of the coupling map.": (
            "place every two-qubit gate on an edge of the coupling map"
        ),
        "The target supports every instruction on its qubits.": (
            "return only instructions that the Target supports on their qubits"
        ),
    },
    violations={
        "Every gate is in the requested basis.": "leaves a gate outside the basis",
        "Every two-qubit gate lies on an edge of the coupling map.": "leaves a two-qubit gate on uncoupled qubits",
        "The target supports every instruction on its qubits.": "leaves an instruction that the Target lacks",
    },
    promises=(
        (
            r"^Timing by .* before its predecessor ends",
            "`op_start_times` gives the start time of each instruction, so the intervals of two "
            "instructions on one qubit should not overlap.",
        ),
        (
            r"^Alignment by ",
            "A gate should start at a multiple of the Target's `pulse_alignment`, and a measurement at a "
            "multiple of its `acquire_alignment`.",
        ),
    ),
    inputs=(
        InputPhrase(r"check_qpy_gates\(", "a gate that is loaded from QPY", "(?i)qpy"),
        InputPhrase(r"GlobalPhaseGate\(", "a GlobalPhaseGate", "GlobalPhaseGate"),
        InputPhrase(r"acquire_alignment=(?!1\b)", "an acquire_alignment above 1"),
        InputPhrase(r"pulse_alignment=(?!1\b)", "a pulse_alignment above 1"),
        InputPhrase(r"normalize=True", "`normalize=True`"),
    ),
    rewrites=(
        (r"^Timing by (.*): starts \S+ before.*", r"\1: gives overlapping op_start_times"),
        (r"^Timing by (.*): leaves a gap before \S+", r"\1: leaves a gap in the schedule"),
        (r"^Timing by (.*): is longer", r"\1: gives a schedule that is longer"),
        (r"^Alignment by (.*): misaligns \S+", r"\1: violates the Target's alignment constraints"),
        (
            r"^OpenQASM (\d) export with the parse error '(.*?)( NAME.*)?': is rejected",
            r'The OpenQASM \1 exporter writes text that cannot be loaded ("\2 ...")',
        ),
        (r"^QPY with (.*): ", r"A QPY round trip of a circuit with \1: "),
        (r": differs from the product formula", ": synthesizes a wrong unitary"),
        (r": differs from the dense operator", ": disagrees with the same operation on Operator"),
        (r": differs from the value of the saved state", ": saves a wrong value"),
        (r": repeats the same samples at these shifts", ": returns correlated samples"),
    ),
    effects={
        "RemoveFinalMeasurements": "remove only the measurements that no later operation depends on",
        "remove_final_measurements": "remove only the measurements that no later operation depends on",
        "measure_all": "append a measurement of each qubit, and change nothing else",
        "compose": "apply the other circuit to the given qubits and clbits",
        "circuit_to_dag": "return a DAG that converts back to an equivalent circuit",
        "circuit_to_dagdependency": "return a DAG that converts back to an equivalent circuit",
        "inverse": "return the inverse of the circuit",
        "control": "apply the operation only if the controls are in the control state",
        "power": "return a circuit whose unitary is that power of the input unitary",
        "repeat": "apply the circuit the given number of times",
        "reverse_bits": "reverse the order of the bits, and change nothing else",
        "reverse_ops": "return the same instructions in reverse order",
        "tensor": "apply both circuits, each to its own qubits and clbits",
        "LayoutTransformation": "permute the qubits from the first layout to the second",
    },
)
