from dataclasses import replace
from random import Random

from qcross.cases import ProgramConstraints, Relation, Subprogram
from qcross.program import Measure, Program
from qcross.program.editing import map_qubits
from qcross.program.instructions import get_bits


def rewrite_program(program: Program, rng: Random, _: ProgramConstraints) -> list[Subprogram] | None:
    if program.num_qubits < 2 or program.dimensions:
        return None
    permutation = rng.sample(range(program.num_qubits), program.num_qubits)
    operations = map_qubits(program.operations, permutation)
    bit_map = {bit: bit for bit in program.bits}
    node = operations[-1] if operations else None
    earlier_bits = get_bits(operations[:-1])
    if isinstance(node, Measure) and node.is_computational and earlier_bits.isdisjoint(node.bits):
        # Sort the qubits of the final measurement, so that the result bits are permuted too.
        qubits = tuple(sorted(node.qubits))
        bit_map |= zip((node.bits[node.qubits.index(qubit)] for qubit in qubits), node.bits, strict=True)
        operations = (*operations[:-1], replace(node, qubits=qubits))
    return [Subprogram(replace(program, operations=operations), {bit_map[bit]: bit for bit in program.bits})]


RELATION = Relation(
    "qubit-order", "Permuting the qubits permutes the results in the same way.", rewrite_program
)
