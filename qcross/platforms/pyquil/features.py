"""The features and styles that PyQuil supports, and the feature groups that its steps reject."""

from collections.abc import Callable

from bloqs import GATES
from qcross.platforms.pyquil.emitter import SCALAR_TYPES
from qcross.platforms.pyquil.gates import NATIVE_GATES
from qcross.platforms.pyquil.lowering import can_be_defcircuit
from qcross.program import Instruction, Operation
from qcross.program.features import DYNAMIC_FEATURES, NAME_FEATURES, get_gate_features

MODIFIERS = frozenset({"inverse", "control", "fork"})
MEMORY = frozenset({"measure", "partial-measure", "unwritten-bit", "rewritten-bit"})
QUIL_T = get_gate_features("barrier delay")
LABELS = frozenset({"if", "while", "for"})
NON_GATES = DYNAMIC_FEATURES | LABELS | QUIL_T | get_gate_features("reset measure_and_discard")
"""Everything except gates, declarations and terminal measurements."""

DEFGATES = get_gate_features("unitary phased_unitary")
SERVER_ONLY = get_gate_features("basis_permutation") | {"style:pauli-sum", "style:defcircuit"}
"""Definitions that only quilc and the QVM expand."""
DEFINITIONS = DEFGATES | SERVER_ONLY

CAPABILITIES = (
    get_gate_features(*GATES, *NATIVE_GATES, "unitary phased_unitary basis_permutation pauli_rotation")
    | get_gate_features("reset measure_and_discard")
    | (MODIFIERS | MEMORY | QUIL_T | LABELS)
    | {"wide-gate", "qubit-registers", "odd-name", "symbol", "formula", "multi-control", "stacked-modifiers"}
    | {"block", "nested", "empty-body", "else", "mid-measure", "inner-measure", "channel", "store"}
    | {"expression", *NAME_FEATURES}
)
IMPORT_ONLY_FEATURES = frozenset({"wide-read", "variable", "switch", "jump"})
"""Multi-bit arithmetic and unstructured jumps can be imported, but are never built."""


def _make_gate_predicate(name: str) -> Callable[[Instruction], bool]:
    return lambda node: isinstance(node, Operation) and node.name == name


STYLES = {
    "defcircuit": can_be_defcircuit,
    "pauli-sum": _make_gate_predicate("pauli_rotation"),
    "constant-expressions": _make_gate_predicate("unitary"),
    "factor-first": _make_gate_predicate("phased_unitary"),
    **dict.fromkeys(SCALAR_TYPES, lambda node: isinstance(node, Operation) and bool(node.params)),
}
