"""Reads a user's PyQuil program."""

from collections.abc import Iterator
from typing import Any

from pyquil import Program

from qcross.errors import TextError
from qcross.formats.quil import lowering
from qcross.platforms.pyquil.runtime.importer import build_syntax_tree
from qcross.runtime.capture.hooks import Loader
from qcross.runtime.capture.messages import SymbolValues
from qcross.runtime.errors import InvalidCircuitError
from qcross.runtime.protocol import ProgramData


def iterate_bodies(circuit: Any) -> Iterator[tuple[Any, int]]:
    """Yield each `DEFCIRCUIT` call's body, paired with the definitions that resolve its nested calls."""
    instructions: Any
    if isinstance(circuit, Program):
        instructions, bodies = circuit._program.to_instructions(), dict[str, Any]()
        for definition in (node.inner() for node in instructions if node.is_circuit_definition()):
            bodies[definition.name] = definition.instructions, bodies
    else:
        instructions, bodies = circuit
    for instruction in instructions:
        yield bodies.get(instruction.inner().name) if instruction.is_gate() else None, 1


def read_circuit(circuit: Any, symbol_values: SymbolValues) -> tuple[ProgramData, list[str]]:
    circuit.resolve_placeholders()
    try:
        tree = build_syntax_tree(circuit._program)
        program = lowering.lower_program(tree, symbol_values, is_user_input=True)
    except TextError as error:
        raise InvalidCircuitError(error.cause) from None
    return program, tree.notes


LOADER = Loader(iterate_bodies, read_circuit)
