from dataclasses import replace
from random import Random

from qcross.cases import ProgramConstraints, Relation, Subprogram
from qcross.cases.generator import sample_gate
from qcross.program import INVERSE, Block, Program
from qcross.program.editing import insert_randomly

MAX_GATES = 6


def rewrite_program(
    program: Program, rng: Random, constraints: ProgramConstraints
) -> list[Subprogram] | None:
    wires = [qubit for qubit, levels in enumerate(program.shape) if levels == 2]
    if not (gates := constraints.list_standard_gates(len(wires))):
        return None
    body = tuple(sample_gate(rng, gates, wires) for _ in range(rng.randint(1, MAX_GATES)))
    block = Block(body, tuple(sorted({qubit for gate in body for qubit in gate.qubits})))
    inverse = replace(block, modifiers=(INVERSE,))
    return [Subprogram.from_program(insert_randomly(program, (block, inverse), rng))]


RELATION = Relation(
    "null-effect",
    "A sub-circuit followed by the SDK's inverse of it changes nothing.",
    rewrite_program,
    required_features=frozenset({"block", "inverse"}),
)
