"""State preparations, which specify one column or row of a unitary and leave its completion to Qiskit."""

from dataclasses import replace
from functools import lru_cache
from random import Random

import numpy as np

from qcross import reference
from qcross.platforms.qiskit.contracts import ROUNDING
from qcross.platforms.qiskit.features import PREPARATIONS, has_style
from qcross.program import Instruction, Operation, Program, walk
from qcross.program.editing import edit_program
from qcross.program.instructions import get_targets


def has_partial_unitary(program: Program) -> bool:
    """Return whether `program` has a preparation other than a bare `prepare`, which the oracle handles."""
    operations = (node for node in walk(program.operations) if isinstance(node, Operation))
    return bool(program.features & PREPARATIONS) or (
        "gate:prepare" in program.features
        and any(node.name == "prepare" and node.modifiers for node in operations)
    )


@lru_cache(maxsize=16)
def is_output_defined(program: Program) -> bool:
    """Return whether a random other completion of each preparation gives the same output from all zeros."""
    try:
        difference = reference.difference(
            program,
            edit_program(program, _change_completion),
            reference.Preserves.PHASE,
            tolerance=ROUNDING,
            zero_qubits=frozenset(range(program.num_qubits)),
        )
    except reference.Intractable:
        return False
    return max(difference.distance, abs(difference.phase)) <= ROUNDING


def _change_completion(node: Instruction) -> list[Instruction]:
    is_column = has_style(node, "preparation") or (isinstance(node, Operation) and node.name == "prepare")
    if not isinstance(node, Operation) or not (is_column or has_style(node, "unpreparation")):
        return [node]
    width = len(get_targets(node))
    matrix = reference.unitary(Program(width, (Operation(node.name, tuple(range(width)), data=node.data),)))
    # Equal preparations get equal completions, as in Qiskit, so one followed by its inverse is the identity.
    rng, size = Random(repr((is_column, node.data))), 2**width - 1
    entries = [complex(rng.gauss(), rng.gauss()) for _ in range(size**2)]
    rotation = np.eye(size + 1, dtype=complex)
    rotation[1:, 1:] = np.linalg.qr(np.reshape(entries, (size, size)))[0] * np.exp(1j * rng.uniform(1, 2))
    matrix = matrix @ rotation if is_column else rotation @ matrix
    return [replace(node, name="unitary", data=tuple(matrix.ravel().tolist()))]
