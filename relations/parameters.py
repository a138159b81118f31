from dataclasses import replace
from itertools import count
from random import Random

from qcross.cases import ProgramConstraints, Relation, Subprogram
from qcross.program import Instruction, Operation, Program, Symbol
from qcross.program.editing import edit_program

NUMERIC_ONLY_GATES = frozenset({"rv"})
"""An RV gate whose angles are symbols has no decomposition."""


def rewrite_program(program: Program, rng: Random, _: ProgramConstraints) -> list[Subprogram] | None:
    if "fractional-power" in program.features:  # SDKs compute matrix roots only numerically.
        return None
    used_names = {symbol.name for symbol in program.symbols}
    names = (name for index in count() if (name := f"t{index}") not in used_names)
    probability = rng.choice((0.3, 1.0))

    def parameterize_node(node: Instruction) -> list[Instruction]:
        if not isinstance(node, Operation) or node.name in NUMERIC_ONLY_GATES or node.modifiers:
            return [node]
        params = (
            Symbol(next(names), angle) if isinstance(angle, float) and rng.random() < probability else angle
            for angle in node.params
        )
        return [replace(node, params=tuple(params))]

    symbolic_program = edit_program(program, parameterize_node)
    return (
        [Subprogram.from_program(symbolic_program)] if symbolic_program.symbols != program.symbols else None
    )


RELATION = Relation(
    "parameters",
    "Symbols that are bound later act as the numbers that they are bound to.",
    rewrite_program,
    required_features=frozenset({"symbol"}),
)
