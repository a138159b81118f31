"""Merging of a sweep's runs into one parameterized program with a value set for each run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from qcross.lowering.memory import NameAllocator, Readout
from qcross.lowering.unrolling import substitute_symbols
from qcross.program import Angle, Program, Symbol
from qcross.program.editing import map_angles


@dataclass(frozen=True)
class Sweep:
    readout: Readout
    value_sets: tuple[dict[str, float], ...]


def merge_runs(readouts: Sequence[Readout]) -> Sweep | None:
    """Merge `readouts`, or return None if they differ in more than angles. A varying constant becomes a symbol."""
    baseline = readouts[0]
    structures, constants = zip(*(_split_constants(readout.program) for readout in readouts), strict=True)
    if len(set(structures)) > 1 or any(readout.digits != baseline.digits for readout in readouts):
        return None
    names = NameAllocator.from_program(baseline.program)
    variables: dict[tuple[float, ...], Symbol] = {}
    columns = list(zip(*constants, strict=True))
    for column in columns:
        if len(set(column)) > 1 and column not in variables:
            variables[column] = Symbol(names.allocate_name(f"angle_{len(variables)}", "_"), column[0])
    angles = iter([variables.get(column, column[0]) for column in columns])
    program = map_angles(baseline.program, lambda angle: next(angles) if isinstance(angle, float) else angle)
    value_sets = tuple(
        {symbol.name: symbol.value for symbol in readout.program.symbols}
        | {symbol.name: column[index] for column, symbol in variables.items()}
        for index, readout in enumerate(readouts)
    )
    return Sweep(replace(baseline, program=program), value_sets) if program.symbols else None


def _split_constants(program: Program) -> tuple[Program, list[float]]:
    """Return `program` with each constant angle and symbol value set to 1, and the original constants."""
    constants: list[float] = []
    symbols = {symbol.name: Symbol(symbol.name, 1.0) for symbol in program.symbols}

    def clear_angle(angle: Angle) -> Angle:
        if not isinstance(angle, float):
            return substitute_symbols(angle, symbols)
        constants.append(angle)
        return 1.0

    return map_angles(program, clear_angle), constants
