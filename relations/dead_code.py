"""Equivalence modulo inputs (Le, Afshari and Su, 2014): inserts code that has no effect on the all-zero input."""

from dataclasses import replace
from random import Random

from qcross.cases import ProgramConstraints, Relation, Subprogram
from qcross.cases.generator import sample_gate
from qcross.program import Block, Body, For, If, Measure, Operation, Program, Read, make_control
from qcross.program.editing import add_qubits, insert_randomly, make_register

CONTROLLED_GATES = ("ch", "cx", "cy", "cz", "cs", "csx", "cp", "crx", "cry", "crz", "cu")


def rewrite_program(
    program: Program, rng: Random, constraints: ProgramConstraints
) -> list[Subprogram] | None:
    wires = [qubit for qubit, levels in enumerate(program.shape) if levels == 2]
    if not (gates := constraints.list_standard_gates(len(wires))):
        return None
    dead_gates = tuple(sample_gate(rng, gates, wires) for _ in range(rng.randint(1, 3)))
    extended_program, ancilla = add_qubits(program, (2,)), program.num_qubits
    flag = make_register(program, 1)
    flag_program = replace(extended_program, registers=(*extended_program.registers, flag))
    variants: list[tuple[Program, Body]] = [
        (program, (For(dead_gates, ()),)),
        (extended_program, (Block(dead_gates, (ancilla, *wires), modifiers=(make_control(1),)),)),
        (flag_program, (Measure((ancilla,), flag.bits), If(Read(flag.bits), dead_gates))),
    ]
    if controlled_gates := [
        gate for gate in constraints.list_standard_gates(2) if gate.name in CONTROLLED_GATES
    ]:
        gate: Operation = sample_gate(rng, controlled_gates, range(2))
        variants.append((extended_program, (replace(gate, qubits=(ancilla, rng.choice(wires))),)))
    for base_program, dead_code in rng.sample(variants, len(variants)):
        if constraints.is_satisfied_by(rewritten_program := insert_randomly(base_program, dead_code, rng)):
            return [Subprogram(rewritten_program, {bit: bit for bit in program.bits})]
    return None


RELATION = Relation(
    "dead-code",
    "A branch that is never taken, a loop with no iterations and a control that stays zero change nothing.",
    rewrite_program,
)
