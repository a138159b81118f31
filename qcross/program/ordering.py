"""Equality of programs up to the order of nodes on disjoint wires, which DAG-based SDKs do not preserve."""

from collections import defaultdict

from qcross.program.classical import Bit
from qcross.program.instructions import Body, Instruction, Operation, get_bits, get_qubits
from qcross.program.program import Program


def is_reordering(first: Program, second: Program) -> bool:
    """Return whether `second` only reorders independent nodes or regroups terminal measurements of `first`."""
    if first.bits != second.bits:
        return False
    if first.operations == second.operations:
        return True
    (first_body, first_terminal), (second_body, second_terminal) = first.terminal, second.terminal
    if len(first_body) != len(second_body) or first_terminal != second_terminal:
        return False
    return _group_by_wire(first_body) == _group_by_wire(second_body)


def _group_by_wire(body: Body) -> dict[int | Bit | None, list[Instruction]]:
    """Return the nodes on each qubit and bit, in order. Nodes without wires are under the key None."""
    nodes_by_wire: defaultdict[int | Bit | None, list[Instruction]] = defaultdict(list)
    for node in body:
        wires: tuple[int | Bit, ...]
        wires = node.qubits if isinstance(node, Operation) else (*get_qubits([node]), *get_bits([node]))
        for wire in wires or (None,):
            nodes_by_wire[wire].append(node)
    return nodes_by_wire
