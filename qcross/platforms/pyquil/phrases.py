"""PyQuil's terms for titles."""

from qcross.platforms.phrases import InputPhrase, Phrases, name_gates, name_styles
from qcross.platforms.pyquil.gates import NATIVE_GATES

_GATE_NOUNS = {name: f"{quil_name} gate" for name, quil_name in NATIVE_GATES.items()} | {
    "barrier": "FENCE",
    "basis_permutation": "DEFGATE AS PERMUTATION",
    "measure_and_discard": "MEASURE without a target",
    "phased_unitary": "parametric DEFGATE",
    "reset": "RESET",
    "unitary": "DEFGATE",
}
_STYLE_PHRASES = {
    "complex-scalar": "{} with a complex-typed angle",
    "constant-expressions": "{} with expressions as entries",
    "defcircuit": "DEFCIRCUIT",
    "factor-first": "{} with a number as the left factor",
    "numpy-scalar": "{} with a NumPy scalar angle",
    "pauli-sum": "DEFGATE AS PAULI-SUM",
}
_FEATURE_PHRASES = {
    "control": "CONTROLLED {}",
    "fork": "FORKED {}",
    "formula": "{} with an arithmetic expression",
    "if": "conditional jump",
    "inverse": "DAGGER {}",
    "odd-name": "memory region with a custom name",
    "qubit-registers": "gap in the qubit indices",
    "store": "classical instruction",
    "symbol": "{} with a memory reference",
}

PHRASES = Phrases(
    promises=(
        (
            r"^apply_noise_model: ",
            "Each noisy gate should have the unitary of the gate that it replaces, including its modifiers.",
        ),
        (
            r"^Pauli(Term|Sum)\.__pow__: ",
            "`operator ** n` should be the product of `n` copies of the operator, including its coefficients.",
        ),
    ),
    inputs=(
        InputPhrase(r"\.dagger\(\)|DAGGER ", "a DAGGER modifier", "(?i)dagger"),
        InputPhrase(r"(?m)exponential_map\(\w+\)$", "a term that was passed to exponential_map"),
        InputPhrase(r"""from_list\(\[(\(["']I["'], \d+\)(, )?)+]""", "an identity term"),
    ),
    rewrites=(
        (r"^Classical instruction\.out: is not parsed back", "A round trip through Quil text fails"),
        (r"^(\w+)\.out: is not parsed back", r"A round trip of \1 through Quil text fails"),
    ),
    features=name_gates(_GATE_NOUNS) | name_styles(_STYLE_PHRASES) | _FEATURE_PHRASES,
    options={
        **dict.fromkeys(("cut", "depth", "noise", "operator", "power", "probability", "times"), ""),
        "as_text": "terms that are parsed from strings",
        "defgate": "DEFGATE definitions",
        "gates_2q": "a native two-qubit gate other than CZ",
        "halt": "a HALT",
        "parametric": "parametric definitions",
        "rewiring": "an INITIAL_REWIRING pragma",
        "scale": "a very large or very small operand",
    },
    components={"PyQVM(post_gate_noise_probabilities)": "PyQVM(post_gate_noise_probabilities=...)"},
    requirements={
        "A calibration's measurement gets the gate's qubit.": (
            "replace the formal qubit of a DEFCAL with the gate's qubit in a MEASURE, as it does in a gate"
        ),
        "A real operand keeps its value.": "write each real operand so that it is parsed back to the same value",
        "gates only on the device's edges": "place every two-qubit gate on an edge of the device",
        "only the device's gates": "return only gates that are native to the device",
    },
    violations={
        "A calibration's measurement gets the gate's qubit.": "leaves a formal qubit unresolved",
        "A real operand keeps its value.": "changes the value of a real operand",
        "gates only on the device's edges": "leaves a two-qubit gate on uncoupled qubits",
        "only the device's gates": "leaves a gate that is not native",
    },
    effects={
        "Expression.into_simplified": "return an expression that has the same value for all variable values",
        "quil.Program.into_simplified": "return a program that has the same effect",
        "address_qubits": "replace each placeholder with its qubit, and change nothing else",
        "Program.__add__": "apply both programs in order",
        "Program.with_loop": "apply the program the given number of times",
        "Program.dagger": "return the inverse of the program",
        "Program.measure_all": "append a measurement of each qubit that the program uses",
    },
)
