"""The features and styles that pytket can build, and the feature sets that its steps refer to."""

from collections.abc import Callable

from bloqs import GATES
from qcross.platforms.pytket.gates import SDK_GATES
from qcross.program import Block, If, Instruction, Operation, Store
from qcross.program.features import NAME_FEATURES, get_gate_features
from qcross.program.validation import is_unitary

CAPABILITIES = get_gate_features(
    *GATES,
    *SDK_GATES,
    "tk_toffolibox gphase barrier unitary diagonal permutation pauli_rotation prepare initialize reset",
) | {
    *("wide-gate", "channel", "symbol", "formula", "qubit-registers", "odd-name", "measure", "mid-measure"),
    *("partial-measure", "inner-measure", "unwritten-bit", "rewritten-bit", "block", "inverse", "control"),
    *("open-control", "multi-control", "fork", "stacked-modifiers", "nested", "empty-body", "if", "else"),
    *("store", "variable", "expression", "wide-read", *NAME_FEATURES),
}

SYNTHESIS_FEATURES = get_gate_features("unitary prepare initialize rv") | {"style:MultiplexedU2Box"}
BOXES = (
    SYNTHESIS_FEATURES
    | get_gate_features("diagonal pauli_rotation tk_toffolibox rzx cu dcx rccx rc3x c3sx xx_minus_yy")
    | {"style:QControlBox", "style:boxed", "block", "fork", "open-control", "stacked-modifiers"}
)
"""The features that are built as boxes."""
NOT_REBASED = BOXES | {"store", "gate:barrier", "gate:tk_collapse"}
"""A gate set postcondition covers only quantum gates, so these features may remain in the output."""
SYMBOLS = frozenset({"symbol", "formula"})
CLASSICAL = frozenset({"if", "else", "store", "variable", "expression", "wide-read"})
_CHANNELS = get_gate_features("reset initialize tk_collapse")
NOT_UNITARY = CLASSICAL | _CHANNELS | {"measure", "mid-measure", "channel"}
MODIFIERS = frozenset({"control", "inverse", "fork"})
WIRE_SWAPS, BARRIER = get_gate_features("permutation"), get_gate_features("barrier")


def _match_gate(name: str) -> Callable[[Instruction], bool]:
    return lambda node: isinstance(node, Operation) and node.name == name


def _match_modifier(kind: str) -> Callable[[Instruction], bool]:
    return lambda node: isinstance(node, Operation) and any(item.kind == kind for item in node.modifiers)


STYLES: dict[str, Callable[[Instruction], bool]] = {
    "QControlBox": _match_modifier("control"),
    **dict.fromkeys(("MultiplexorBox", "MultiplexedU2Box"), _match_modifier("fork")),
    "CustomGate": lambda node: isinstance(node, Block) and not node.bits and is_unitary(node.body),
    **dict.fromkeys(("boxed", "shared-bit"), lambda node: isinstance(node, If)),
    "truth-table": lambda node: isinstance(node, If | Store),
    "phase-gate": _match_gate("gphase"),
    "lower-triangle": _match_gate("diagonal"),
    **dict.fromkeys(("cycles", "x-axis"), _match_gate("tk_toffolibox")),
    **dict.fromkeys(("Snake", "Star", "MultiQGate"), _match_gate("pauli_rotation")),
    # Only the importer sets these, on the matrix that pytket chose for a StatePreparationBox.
    **dict.fromkeys(("preparation", "unpreparation"), lambda _: False),
}
