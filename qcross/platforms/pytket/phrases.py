"""pytket's terms for titles."""

from qcross.platforms.phrases import InputPhrase, Phrases, keep_keywords, name_gates, name_styles
from qcross.platforms.pytket.gates import OP_TYPES

_GATE_NOUNS = {name: f"{op_type} gate" for name, op_type in OP_TYPES.items()} | {
    "diagonal": "DiagonalBox",
    "gphase": "global phase",
    "initialize": "StatePreparationBox with a reset",
    "pauli_rotation": "PauliExpBox",
    "permutation": "implicit qubit permutation",
    "prepare": "StatePreparationBox",
    "reset": "Reset",
    "tk_toffolibox": "ToffoliBox",
    "unitary": "unitary box",
}
_STYLE_PHRASES = {
    **{name: f"{{}} in a {name}" for name in ("MultiplexedU2Box", "MultiplexorBox", "QControlBox")},
    **{name: f"{{}} with CXConfigType.{name}" for name in ("MultiQGate", "Snake", "Star")},
    "boxed": "conditional CircBox",
    "CustomGate": "CustomGate",
    "cycles": "{} with ToffoliBoxSynthStrat.Cycle",
    "lower-triangle": "{} with upper_triangle=False",
    "phase-gate": "Phase gate",
    "preparation": "StatePreparationBox",
    "shared-bit": "conditional operation that also acts on its condition bit",
    "truth-table": "classical logic gate",
    "unpreparation": "inverse StatePreparationBox",
    "x-axis": "{} with Rx rotations",
}
_FEATURE_PHRASES = {
    "block": "CircBox",
    "else": "{} and its negation",
    "inverse": "daggered {}",
    "store": "classical operation",
    "variable": "scratch bit",
}

PHRASES = Phrases(
    features=name_gates(_GATE_NOUNS) | name_styles(_STYLE_PHRASES) | _FEATURE_PHRASES,
    keywords=keep_keywords("cx_config min_size only_zeros strategy strict")
    | {
        "basis": "gate set",
        "classical": "allow_classical",
        "CXMappingPass.directed": "directed_cx",
        "delay": "delay_measures",
        "lookahead": "lookahead",
        "singles": "singleqs",
        "swaps": "allow_swaps",
        "target": "target_2qb_gate",
        "to_cx": "tk2_to_cx",
        "tk2": "replace_tk2_equivalents",
        "zzphase": "allow_zzphase",
    },
    options={
        **dict.fromkeys(("axes", "digits", "shift", "tie_break"), ""),
        "how": "a substitution in several steps",
        "listed": "a list of qubits",
        "native": "gate fidelities",
        "placer": "a placement other than GraphPlacement",
        "reduced": "a simplified diagram",
        "reorder": "MultiGateReorderRoutingMethod",
        "reverse": "UnitaryRevTableau",
        "state": "a control_state",
        "stored": "a result that is restored from a dict",
        "synthesis": "CNotSynthType.SWAP",
    },
    components={name: f"Circuit.{name}" for name in ("add_circuit", "dagger", "transpose")}
    | {f"to_{name}": f"A to_{name}/from_{name} round trip" for name in ("dict", "json")},
    requirements={
        "no wires cross": "return a circuit without implicit wire swaps",
        "the output has only the gates that were asked for": "leave only gates of its target gate set",
        "the output meets the pass's own postconditions": (
            "leave a circuit that satisfies every predicate of its get_postconditions()"
        ),
    },
    violations={
        "no wires cross": "leaves implicit wire swaps",
        "the output has only the gates that were asked for": "leaves a gate outside the gate set",
        "the output meets the pass's own postconditions": "violates its own postconditions",
    },
    effects={
        "measure_all": "append a measurement of each qubit, and change nothing else",
        "dagger": "return the inverse of the circuit",
        "transpose": "return a circuit whose unitary is the transpose of the input unitary",
        "append": "apply the other circuit after this one",
        "add_circuit": "apply the other circuit to the given qubits and bits",
        "rename_units": "rename the qubits, and change nothing else",
        "QControlBox": "apply the operation only if the controls are in the control state",
    },
    promises=(
        (
            r"^(PauliExp\w*|TermSequence)Box: is not the documented",
            "The box is documented to implement `exp(-iπtP/2)` for each Pauli string `P` with parameter "
            "`t`, which includes the global phase.",
        ),
        (
            r": is not the documented matrix",
            "The box should have the unitary that its constructor documents.",
        ),
        (
            r"Box(\.get_\w+)?: differs from .*Box",
            "A box, its `get_circuit()` and a circuit that contains only the box should have the same unitary.",
        ),
        (r" rebased to \w+: ", "`AutoRebase` should replace a gate by a circuit with the same unitary."),
        (
            r"\.symbol_substitution: ",
            "`Circuit.symbol_substitution` should replace each symbol by its value, and change nothing else.",
        ),
        (
            r"^Architecture\.valid_operation: ",
            "An operation on two nodes is documented as valid if `bidirectional` is false and there is an "
            "edge from the first to the second, or if it is true and there is an edge in either direction.",
        ),
        (
            r"^\w+: changes the unitary",
            "The pass should preserve the unitary of the circuit, up to a global phase and any relabelling "
            "of qubits that it reports.",
        ),
        (
            r"^SpamCorrecter\.correct_counts: ",
            "The corrected counts should be those of the circuit without readout errors.",
        ),
    ),
    inputs=(
        InputPhrase(r"replace_SWAPs\(", "an implicit qubit permutation", "replace_SWAPs"),
        InputPhrase(r"\[Pauli\.I(, Pauli\.I)*]", "an all-identity Pauli string"),
        InputPhrase(
            r"QControlBox\(.*, \d+, (0|\[[\w, ]*False[\w, ]*])\)", "a control state other than all ones"
        ),
        InputPhrase(r"rename_units\(", "renamed qubits", "rename_units"),
        InputPhrase(r"ppcirc=", "a post-processing circuit"),
        InputPhrase(r"valid_operation\(\w+, bidirectional=False", "`bidirectional=False`"),
        InputPhrase(r"""Symbol\(["']\w+ \w""", "a name that contains a space"),
        InputPhrase(r"Measure\([^()]*condition", "a conditional measurement"),
        InputPhrase(r"CircBox\(.*\), \[[\d, ]*], condition", "a conditional CircBox"),
    ),
    rewrites=(
        (r"^(\w+) of (\w+): .* does not hold$", r"\2: violates its postcondition \1"),
        (r"(symbol_substitution): differs from the numeric operation", r"\1: gives a wrong operation"),
        (r"^(Repeat\w*): .* does not hold$", r"\1: violates its own postconditions"),
    ),
)
