"""PennyLane's terms for titles."""

import re

from qcross.platforms.pennylane.gates import SDK_GATES
from qcross.platforms.phrases import InputPhrase, Phrases, keep_keywords, name_gates, name_styles

_GATE_NOUNS = {name: re.split(r"[.(]", gate.source_format)[1] for name, gate in SDK_GATES.items()} | {
    "barrier": "Barrier",
    "cx": "CNOT",
    "diagonal": "DiagonalQubitUnitary",
    "gphase": "GlobalPhase",
    "kraus": "QubitChannel",
    "p": "PhaseShift",
    "permutation": "Permute",
    "prepare": "StatePrep",
    "unitary": "QubitUnitary",
}
_STYLE_PHRASES = {
    "eager": "{} with lazy=False",
    "embedding": "AmplitudeEmbedding",
    "evolve": "qml.evolve operator",
    "exp": "qml.exp operator",
    "function": "quantum function",
    "generic-control": "{} built as Controlled",
    "mcm": "mid-circuit measurement",
    "mottonen": "MottonenStatePreparation",
    "pauli-rot": "PauliRot",
    "trainable": "{} with a trainable parameter",
    "work-wires": "{} with work wires",
}
_FEATURE_PHRASES = {
    "block": "product of operators",
    "empty-body": "Identity",
    "if": "qml.cond",
    "inverse": "adjoint {}",
    "qubit-registers": "custom wire label",
    **dict.fromkeys(("formula", "symbol"), "parameterized {}"),
    "variable": "measurement value that is not returned",
}
_MCM_METHODS = [
    (device, method)
    for device in ("default.qubit", "lightning.qubit")
    for method in ("one-shot", "tree-traversal")
]

PHRASES = Phrases(
    features=name_gates(_GATE_NOUNS) | name_styles(_STYLE_PHRASES) | _FEATURE_PHRASES,
    keywords=keep_keywords("epsilon gate_set") | {"grouping": "grouping_strategy"},
    options={
        "cancel_inverses.once": "recursive=False",
        "cycle": "a permutation of the same wires",
        "exclude": "exclude_gates",
        "labels": "wire labels other than 0, 1, 2, ...",
        "left": "direction='left'",
        "once": "max_expansion=1",
        "pattern": "",
        "rotations": "a basis_set of rotations",
        "some": "include_gates",
        "twice": "num_passes=2",
        "work_wires": "work wires",
        "z": "",
    },
    components={
        **{f"{device} ({method})": f"{device}(mcm_method='{method}')" for device, method in _MCM_METHODS},
        "decompose (graph)": "Graph-based decompose",
        "decomposition rules": "A registered decomposition rule",
        "Operator.eigvals": "Operator.eigvals with diagonalizing_gates",
        "qml.pytrees": "A pytree round trip",
    },
    requirements={
        "Every CNOT lies on an edge of the graph.": "place every CNOT on an edge of the connectivity graph",
        "Every measurement value refers to a measurement of the tape.": (
            "return a tape in which each MeasurementValue refers to a mid-circuit measurement of that tape"
        ),
    },
    violations={
        "Every CNOT lies on an edge of the graph.": "leaves a CNOT on unconnected wires",
        "Every measurement value refers to a measurement of the tape.": (
            "returns a MeasurementValue whose MidMeasure is not in the tape"
        ),
    },
    effects={
        "Operator.adjoint": "return the inverse of the operator",
        "Operator.decomposition": "return operators whose product is the original operator",
        "Operator.eigvals": (
            "give a diagonal matrix D and a unitary U for which the operator's matrix is `U^dagger D U`"
        ),
        "Operator.generator": "return the G for which the operator with parameter x is `exp(i x G)`",
        "Operator.pauli_rep": "have the same matrix as the operator",
        "Operator.pow": "return operators whose product is that power of the operator",
        "Operator.sparse_matrix": "equal the operator's dense matrix",
        "decomposition rules": "queue operators whose product is the original operator",
        "qml.equal": "be true only for operators that have the same effect",
        "qml.is_commuting": "be true only for operators that commute",
        "qml.map_wires": "replace the wires, and change nothing else",
        "qml.simplify": "return an equivalent operator",
    },
    promises=(
        (
            r"^(\w+MP|a non-Pauli observable) on \S+: gives a wrong result",
            "Every device should return the value that the circuit's final state gives for the measurement.",
        ),
        (
            r"\.hash: differs for a duplicate",
            "Operators that `qml.equal` considers equal should have equal hashes.",
        ),
        (
            r"\.map_wires: does not relabel",
            "`Operator.map_wires` returns a copy of the operator on the new wires, so its decomposition "
            "should act on them too.",
        ),
    ),
    inputs=(
        InputPhrase(r"check_broadcast_\w+\(", "a batched parameter", "batch"),
        InputPhrase(r"batch = .*\(1,\)\)", "a batch of size 1"),
        InputPhrase(r"qml\.Hermitian\(", "qml.Hermitian", "Hermitian"),
        InputPhrase(r"(StatePrep|BasisState)\(.*, \[[1-9][\d, ]*]\)", "reordered wires"),
        InputPhrase(r"\[31\b", "custom wire labels", "label"),
        InputPhrase(r"control_values=\[[\w, ]*\b(0|False)\b", "a control value of 0"),
        *(
            InputPhrase(rf"""diff_method(=|': )['"]{method}""", f"diff_method='{method}'", method)
            for method in ("adjoint", "backprop", "hadamard", "parameter-shift")
        ),
        *(
            InputPhrase(rf"""['"]{device}['"]""", device, device)
            for device in ("default.mixed", "lightning.qubit", "reference.qubit")
        ),
    ),
    rewrites=(
        (r"^(\S+)( on \S+)?( of .*)?: differs from finite differences", r"The \1 gradient\3\2 is wrong"),
        (r": differs from its loop", ": gives different results for a batch and for its elements"),
        (r"^(\S+): are not those of the matrix", r"\1 disagrees with the eigenvalues of the matrix"),
        (
            r": do not give the diagonal matrix of eigvals",
            ": does not diagonalize the operator to its eigvals",
        ),
        (r": is another root than", ": takes a different root than"),
        (r"^measurements of (\w+): are on wrong qubits", r"\1 measures the wrong qubits"),
        (r"^(_\w+): differs from (\w+)$", r"The decomposition rule \1 does not implement \2"),
        (r": differs for a duplicate", ": differs between equal operators"),
        (r": changes a result", ": changes the result of a circuit"),
    ),
)
