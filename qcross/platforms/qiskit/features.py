"""Qiskit's feature sets and styles (see docs/platforms/qiskit.md). The results format freezes their names."""

from collections.abc import Callable

from bloqs import GATES
from qcross.platforms.qiskit import gates
from qcross.program import Block, For, If, Instruction, Jump, Measure, Operation, Switch, While, walk
from qcross.program.features import STYLE_PREFIX, get_gate_features
from qcross.program.instructions import get_targets
from qcross.program.validation import is_unitary

CLIFFORD_GATES = "id x y z h s sdg sx sxdg cx cy cz swap iswap ecr dcx"
LABELLED_GATES = frozenset({*GATES, "unitary", "prepare", "pauli_rotation", "modular_adder"}) - {"rv"}
"""The gates whose constructor takes a label in every supported release. RVGate's does not in Qiskit 2.0."""
DIRECTIVES = ("barrier", "delay")
_NON_GATE_STYLES = ("instruction", "spare-bit", "isometry", "box", "composed", "clifford")

CONTROLLED_CLASSES = {
    ("x", 1): "CX", ("x", 2): "CCX", ("y", 1): "CY", ("z", 1): "CZ", ("z", 2): "CCZ", ("h", 1): "CH",
    ("s", 1): "CS", ("sdg", 1): "CSdg", ("sx", 1): "CSX", ("sx", 3): "C3SX", ("swap", 1): "CSwap",
    ("p", 1): "CPhase", ("rx", 1): "CRX", ("ry", 1): "CRY", ("rz", 1): "CRZ", ("u1", 1): "CU1",
    ("u3", 1): "CU3",
}  # fmt: skip
MULTI_CONTROLLED_CLASSES = {"x": "MCX", "p": "MCPhase"}


def get_style_features(names: str) -> frozenset[str]:
    return frozenset(STYLE_PREFIX + name for name in names.split())


def get_controlled_class(node: Instruction) -> str | None:
    """Return the library class that takes the gate's innermost control as an argument, if any."""
    if not isinstance(node, Operation) or not node.modifiers or node.modifiers[-1].kind != "control":
        return None
    key = node.name, node.modifiers[-1].num_qubits
    return CONTROLLED_CLASSES.get(key) or MULTI_CONTROLLED_CLASSES.get(node.name)


def has_jump(node: Instruction) -> bool:
    return any(isinstance(child, Jump) for child in walk([node]))


def is_straight_line(block: Block) -> bool:
    """Return whether `block` has no control flow or store, which `to_instruction` requires."""
    return all(isinstance(node, Operation | Measure | Block) for node in walk(block.body))


def is_gate(node: Instruction) -> bool:
    """Return whether `node` is built as a Qiskit Gate, which some unitary Instructions are not."""
    if _has_modifiers(node):
        return True
    if any(has_style(node, style) for style in _NON_GATE_STYLES):
        return False
    if isinstance(node, Block):
        return not node.bits and all(map(is_gate, node.body))
    return isinstance(node, Operation) and is_unitary((node,)) and node.name not in DIRECTIVES


def _has_modifiers(node: Instruction) -> bool:
    return isinstance(node, Operation | Block) and bool(node.modifiers)


def _is_inlinable_block(node: Instruction) -> bool:
    return isinstance(node, Block) and not node.modifiers and not has_jump(node)


def _make_gate_predicate(names: str) -> Callable[[Instruction], bool]:
    return lambda node: isinstance(node, Operation) and node.name in names.split()


def _is_labellable(node: Instruction) -> bool:
    """Return whether the class of `node`, or else its `control` method, takes a label."""
    if not isinstance(node, Operation):
        return False
    return node.name in LABELLED_GATES or any(modifier.kind == "control" for modifier in node.modifiers)


def _make_block_predicate(names: str) -> Callable[[Instruction], bool]:
    is_listed = _make_gate_predicate(names)
    return lambda node: (
        isinstance(node, Block)
        and not node.modifiers
        and bool(get_targets(node))
        and all(is_listed(gate) and not _has_modifiers(gate) for gate in node.body)
    )


STYLES: dict[str, Callable[[Instruction], bool]] = {
    "annotated": _has_modifiers,
    "layered": lambda node: (
        isinstance(node, Operation | Block) and "annotated" in node.style and bool(node.modifiers[1:])
    ),
    "annotated-argument": _has_modifiers,
    "ctrl_state": lambda node: get_controlled_class(node) is not None,
    "labelled": lambda node: isinstance(node, Block) or _is_labellable(node),
    "numpy": lambda node: isinstance(node, Operation) and bool(node.params),
    "phase-gate": _make_gate_predicate("gphase"),
    "pauli-product": _make_gate_predicate("pauli_rotation"),
    "isometry": lambda node: _make_gate_predicate("unitary")(node) and not _has_modifiers(node),
    "preparation": _make_gate_predicate("unitary"),
    "unpreparation": _make_gate_predicate("unitary"),
    "instruction": lambda node: isinstance(node, Block) and not node.modifiers,
    "spare-bit": lambda node: isinstance(node, Block) and not node.modifiers,
    "same-name": lambda node: isinstance(node, Block),
    "box": _is_inlinable_block,
    "composed": _is_inlinable_block,
    "clifford": _make_block_predicate(CLIFFORD_GATES),
    "linear": _make_block_predicate("cx swap"),
    "expr": lambda node: isinstance(node, If | While | Switch),
    "own-wires": lambda node: isinstance(node, If | While | For) and not has_jump(node),
}


def has_style(node: Instruction, style: str) -> bool:
    """Return whether `node` has `style` and it applies. Reduction and other platforms can leave stale styles."""
    return style in node.style and STYLES[style](node)


_CAPABILITY_NAMES = """
    wide-gate channel symbol formula qubit-registers loose-qubit loose-bit odd-name
    odd-symbol named-block special-characters
    measure mid-measure partial-measure inner-measure pauli-measure invert-mask unwritten-bit rewritten-bit
    block inverse power control open-control multi-control stacked-modifiers nested empty-body
    if else for loop-index while switch jump break continue store variable expression wide-read"""
_OPERATIONS = (
    "gphase barrier delay unitary diagonal permutation pauli pauli_rotation prepare initialize kraus reset"
)
CAPABILITIES = get_gate_features(*GATES, gates.GATE_NAMES, _OPERATIONS).union(_CAPABILITY_NAMES.split())
"""Fractional powers are excluded: Qiskit scales the angle of some gates, and takes others' principal root."""

PREPARATIONS = get_style_features("preparation unpreparation")
"""Styles that preserve only one column of the matrix. The importer reports the unitary that Qiskit chose."""
ANNOTATIONS = get_style_features("annotated annotated-argument")
CONTROL_FLOW = frozenset({"if", "for", "while", "switch", "jump", "style:box"})
CLASSICAL = CONTROL_FLOW | {"store", "variable"}
NOT_UNITARY = CLASSICAL | {"measure", "channel", "style:spare-bit"}
"""Qiskit treats an instruction that has a bit as non-unitary, even if the bit is idle."""
MEASURE = frozenset({"measure"})
NON_TERMINAL_MEASUREMENTS = frozenset({"mid-measure", "inner-measure", "pauli-measure"})
MODIFIERS = frozenset({"control", "inverse", "power"})
NOT_GATE_LIST = (
    NOT_UNITARY | MODIFIERS | PREPARATIONS | {"style:isometry", "block", "symbol", "unwritten-bit"}
)
"""Without these features, a circuit is a flat list of gates, from which `quantum_info` builds a correct operator."""
KRAUS = get_gate_features("kraus")
"""A channel has no definition, so it cannot be translated or exported."""
NO_BASIS = KRAUS | {"jump"}
"""A list of basis gates can name neither a channel nor `break_loop` and `continue_loop`."""
WIRE_ALIASES = get_style_features("aliased")
"""The importer's marker for registers that share wires, as after an imported `let`. A Program has none."""
NAMED_WIRES = WIRE_ALIASES | {"qubit-registers", "loose-qubit", "odd-name"}
"""Passes for physical circuits require one quantum register, named q."""

_AER_CLIFFORD = "id x y z h s sdg sx sxdg cx cy cz swap"
_AER_COMMON = f"{_AER_CLIFFORD} t tdg p r rx ry rz u u1 u2 u3 cp ccx rxx ryy rzz rzx"
AER_GATES = {
    **dict.fromkeys(
        ("statevector", "unitary", "automatic"), f"{_AER_COMMON} ccz crx cry crz cswap csx cu cu1 cu3 ecr"
    ),
    "density_matrix": f"{_AER_COMMON} cu1 ecr",
    "matrix_product_state": f"{_AER_COMMON} cswap csx ecr",
    "superop": f"{_AER_COMMON} cu1",
    "stabilizer": f"{_AER_CLIFFORD} ecr",
}
"""Each method's standard gates, from BASIS_GATES in qiskit_aer/backends/backend_utils.py."""
NON_AER_STYLES = PREPARATIONS | ANNOTATIONS | get_style_features("isometry phase-gate")
NOT_AER_NATIVE = NON_AER_STYLES | {"block", "inverse", "power", "stacked-modifiers", "pauli-measure"}
