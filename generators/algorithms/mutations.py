"""Single-gate mutations."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from qcross.cases import ProgramConstraints
from qcross.cases.generator import sample_gate
from qcross.program import INVERSE, Block, Instruction, Operation, Program
from qcross.program.gates import GATE_DEFINITIONS

from ..angles import sample_mixed_angle


def mutate_program(rng: Random, program: Program, constraints: ProgramConstraints) -> Program:
    """Apply up to four mutations to `program`."""
    for _ in range(rng.randint(0, 4)):
        program = _mutate_gate(rng, program, constraints)
    return program


def _mutate_gate(rng: Random, program: Program, constraints: ProgramConstraints) -> Program:
    """Mutate one gate. Return `program` unchanged if the mutant needs a feature that `constraints` excludes."""
    gate_indices = [index for index, node in enumerate(program.operations) if isinstance(node, Operation)]
    if not gate_indices:
        return program
    index = rng.choice(gate_indices)
    gate, wires = program.operations[index], range(program.num_qubits)
    assert isinstance(gate, Operation)
    allowed_gates = constraints.list_standard_gates(program.num_qubits)
    controls = [modifier for modifier in gate.modifiers if modifier.num_qubits]
    is_invertible = GATE_DEFINITIONS[gate.name].is_unitary and gate.name != "barrier"
    mutations: list[Callable[[], list[Instruction]]] = [
        list,
        lambda: [gate, gate],
        lambda: [replace(gate, qubits=tuple(rng.sample(wires, len(gate.qubits))))],
        lambda: [replace(gate, params=tuple(sample_mixed_angle(rng) for _ in gate.params))],
        lambda: [replace(gate, modifiers=(INVERSE, *controls))] if is_invertible else [],
        lambda: [Block((gate,), gate.qubits[::-1])],
        lambda: [gate, Operation("barrier", tuple(wires))],
        lambda: [gate, sample_gate(rng, allowed_gates, wires, sample_mixed_angle)] if allowed_gates else [],
    ]
    nodes = (*program.operations[:index], *rng.choice(mutations)(), *program.operations[index + 1 :])
    mutant = replace(program, operations=nodes)
    return mutant if mutant.features <= constraints.features else program
