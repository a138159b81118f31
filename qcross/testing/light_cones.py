from collections.abc import Sequence

from qcross.program import Body, Program
from qcross.program.editing import map_qubits
from qcross.program.instructions import flatten_blocks, get_bits, get_qubits


def extract_light_cone(program: Program, wires: Sequence[int]) -> tuple[Program, tuple[int, ...]]:
    """Return the light cone of `wires` before the final measurements, and their indices in it."""
    cone_wires, cone_nodes = set(wires), []
    for node in reversed(list(flatten_blocks(program.terminal[0]))):
        # Keep every node that accesses classical bits, since a condition can affect any qubit.
        if not cone_wires.isdisjoint(node_wires := get_qubits([node])) or get_bits([node]):
            cone_wires |= node_wires
            cone_nodes.append(node)
    sorted_wires = sorted(cone_wires)
    cone_program = restrict_to_wires(program, tuple(reversed(cone_nodes)), sorted_wires)
    return cone_program, tuple(map(sorted_wires.index, wires))


def restrict_to_wires(program: Program, body: Body, wires: Sequence[int]) -> Program:
    """Return `program` with `body` as its operations, on only `wires`, renumbered from 0."""
    body = map_qubits(body, {wire: index for index, wire in enumerate(wires)})
    dimensions = tuple(program.shape[wire] for wire in wires) if program.dimensions else ()
    return Program(len(wires), body, program.registers, (), dimensions)
