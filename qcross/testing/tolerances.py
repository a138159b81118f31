"""The differences that a correct transform may make to a generated circuit, as in a campaign's contracts."""

import re
from collections.abc import Collection
from dataclasses import replace

from qcross.platforms import Platform
from qcross.program import Instruction, Measure, Operation, Program
from qcross.program.editing import edit_body
from qcross.program.instructions import count_executed_nodes, flatten_blocks, get_qubits
from qcross.testing.circuit_import import ImportedCircuit

_NUMPY_ROUNDING = {r":(allclose|isclose)$": 5e-5}
"""Their default `rtol` of 1e-5 equates 2π with angles up to 6e-5 away, which is a distance of 3e-5."""


def get_rounding_tolerance(
    program: Program, platform: Platform | None, functions: Collection[str] | None
) -> float:
    """Return the error that the library `functions` may introduce on purpose, or its maximum if they are None."""
    tolerances = {**_NUMPY_ROUNDING, **(platform.rounding_tolerances if platform else {})}
    applicable_tolerances = (
        tolerance
        for pattern, tolerance in tolerances.items()
        if functions is None or any(re.search(pattern, name) for name in functions)
    )

    def remove_exact_gate(node: Instruction) -> list[Instruction]:
        is_exact = isinstance(node, Operation) and not (node.params or node.data or node.modifiers)
        return [] if is_exact or isinstance(node, Measure) else [node]

    node_count = count_executed_nodes(edit_body(program.operations, remove_exact_gate))
    return max(applicable_tolerances, default=0.0) * max(1, node_count)


def discard_measured_qubits(circuit: ImportedCircuit) -> ImportedCircuit:
    """Discard every qubit if `circuit` ends in a measurement, and otherwise those that are last measured.

    Compilers fold gates into a qubit's last measurement, and drop or permute what final measurements do not read.
    """
    program = circuit.program
    wires = set[int]()
    for node in flatten_blocks(program.operations):
        if not (isinstance(node, Operation) and node.name in ("barrier", "delay")):
            wires = wires | set(node.qubits) if isinstance(node, Measure) else wires - get_qubits([node])
    names = [name for name, wire in circuit.wires.items() if wire in wires or program.terminal[1]]
    return replace(circuit, discarded_qubits=[*circuit.discarded_qubits, *names]) if names else circuit
