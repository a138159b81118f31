"""Calls that print, parse and pickle a program."""

import pickle
from typing import Any

import pyquil.gates
import quil.program
from pyquil import Program
from pyquil.quilatom import MemoryReference


def write_quil(circuit: Program) -> str:
    return circuit.out()


def read_quil(text: str) -> Program:
    return Program(text)


def reparse_definitions(circuit: Program) -> Program:
    definitions = [quil.program.Program.parse(gate.out()) for gate in circuit.defined_gates]
    return Program(*definitions, circuit.instructions)


def reparse_arithmetic(values: dict[str, list[float]], operator: str, scale: float) -> tuple[Any, Program]:
    operands = {name: value * scale for name, [value] in values.items()}
    instructions = [
        getattr(pyquil.gates, operator)(MemoryReference(name), operands[name]) for name in operands
    ]
    parsed_program = Program(Program(instructions).out())
    return operands, parsed_program


def has_original_operands(operands: dict[str, float], parsed_program: Any) -> bool:
    return [instruction.right for instruction in parsed_program] == list(operands.values())


def unpickle_copy(circuit: Program) -> Any:
    return pickle.loads(pickle.dumps(circuit))
