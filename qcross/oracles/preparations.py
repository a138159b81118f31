from dataclasses import dataclass

from qcross.program import Operation, Program, walk
from qcross.program.common_gates import ZERO_INPUT_FEATURES
from qcross.program.features import GATE_PREFIX
from qcross.program.instructions import flatten_blocks, get_qubits, get_targets


@dataclass(frozen=True)
class Preparations:
    zero_qubits: frozenset[int] = frozenset()
    """The targets of a preparation that no other operation precedes."""
    is_defined: bool = True
    """Whether zeros on `zero_qubits` guarantee that every preparation acts on zeros."""


def find_preparations(program: Program) -> Preparations:
    if program.features.isdisjoint(ZERO_INPUT_FEATURES):
        return Preparations()
    zero_qubits, used_qubits, reset_qubits = set[int](), set[int](), set[int]()
    is_defined = True
    for node in flatten_blocks(program.operations):
        if isinstance(node, Operation) and node.name in ("barrier", "delay", "id"):
            continue
        for child in walk([node]):
            if isinstance(child, Operation) and GATE_PREFIX + child.name in ZERO_INPUT_FEATURES:
                targets = set(get_targets(child)) - reset_qubits
                zero_qubits |= targets - used_qubits
                is_defined &= child is node and not child.modifiers and used_qubits.isdisjoint(targets)
        used_qubits |= (qubits := get_qubits([node]))
        is_reset = isinstance(node, Operation) and node.name == "reset"
        reset_qubits = reset_qubits | qubits if is_reset else reset_qubits - qubits
    return Preparations(frozenset(zero_qubits), is_defined)
