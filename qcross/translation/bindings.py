"""The symbol values at which a user's circuit is compared."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from qcross.errors import BadInput, UntranslatableError, make_unknown_name_error
from qcross.lowering.unrolling import substitute_symbols, unroll_program
from qcross.program import Angle, Program, Symbol
from qcross.program.editing import map_angles
from qcross.translation.files import CircuitSource
from qcross.translation.gates import check_angles_defined

_IN_DOMAIN_RANGE = (0.1, 0.9)
"""This range is inside the domain of every function that an angle may use."""
_EXTENDED_RANGES = ((1.0, 6.0), (-6.0, -0.1), (2 * math.pi + 0.1, 12.0), (-12.0, -2 * math.pi - 0.1))


@dataclass(frozen=True)
class Binding:
    program: Program
    run_index: int

    @property
    def values(self) -> dict[str, float]:
        return {symbol.name: symbol.value for symbol in self.program.symbols}


def list_bindings(source: CircuitSource, fixed_values: Mapping[str, float], seed: int) -> list[Binding]:
    """Bind each distinct run of `source` to its recorded values, overridden by `fixed_values`.

    An unbound symbol is sampled once from each range. A value set at which an angle is undefined is omitted.
    """
    run_indices: dict[Program, int] = {}
    bound_names = set[str]().union(*source.value_sets)
    errors = []
    for run_index, program in enumerate(source.runs or (source.program,)):
        bound_symbols = (symbol for symbol in program.symbols if symbol.value or symbol.name in bound_names)
        values = {**{symbol.name: symbol.value for symbol in bound_symbols}, **fixed_values}
        free_names = [symbol.name for symbol in program.symbols if symbol.name not in values]
        samples = {name: _sample_values(Random(f"{seed}/{name}")) for name in free_names}
        for index in range(1 + len(_EXTENDED_RANGES) if samples else 1):
            try:
                sampled_values = {name: sample[index] for name, sample in samples.items()}
                run_indices.setdefault(_bind_program(program, values | sampled_values), run_index)
            except UntranslatableError as error:
                errors.append(error)
    if not run_indices:
        raise BadInput(f"{source.path}: it has {errors[0]}.")
    return [Binding(program, run_index) for program, run_index in run_indices.items()]


def check_bound_names(sources: Sequence[CircuitSource], values: Mapping[str, float]) -> None:
    """Raise `BadInput` if `values` has a name that is not a symbol of any of `sources`."""
    programs = (program for source in sources for program in source.runs or (source.program,))
    names = {symbol.name for program in programs for symbol in program.symbols}
    names.update(
        name for source in sources for item in source.interfaces for name in item.parameter_names or ()
    )
    for name in values.keys() - names.union(*(source.bound_inputs for source in sources)):
        if not names:
            subject = " and ".join(str(source.path) for source in sources)
            raise BadInput(f"Cannot bind {name!r}: {subject} {'have' if sources[1:] else 'has'} no symbols.")
        raise make_unknown_name_error("symbol", name, names)


def find_distinct_runs(
    source: CircuitSource, fixed_values: Mapping[str, float], *, uses_recorded_values: bool
) -> dict[Program, int]:
    """Map each distinct program to its first run. Raise `UntranslatableError` if an angle is undefined.

    `fixed_values` are substituted, and optionally those that the source runs with. Other symbols have no value.
    """
    run_indices: dict[Program, int] = {}
    for run_index, program in enumerate(source.runs or (source.program,)):
        bound_names = set(fixed_values)
        if uses_recorded_values and (source.value_sets or source.runs):
            bound_names.update(
                *source.value_sets, (symbol.name for symbol in program.symbols if symbol.value)
            )
        # An angle that only the SDK can evaluate is an undeclared symbol. It is constant if no parameter is free.
        if (declared_names := source.get_interface(run_index).parameter_names) is not None:
            is_constant = bound_names.issuperset(declared_names)
            bound_names = (
                {item.name for item in program.symbols} if is_constant else bound_names & {*declared_names}
            )
        angles: dict[str, Angle] = {
            item.name: fixed_values.get(item.name, item.value)
            if item.name in bound_names
            else Symbol(item.name)
            for item in program.symbols
        }
        if angles:  # Unrolling substitutes the loop indices, which may shadow a symbol.
            program = map_angles(unroll_program(program), partial(substitute_symbols, values=angles))
        run_indices.setdefault(program, run_index)
    return run_indices


def _sample_values(rng: Random) -> list[float]:
    """Sample one value per range. The order is shuffled per symbol, so that a value set mixes signs."""
    ranges = (_IN_DOMAIN_RANGE, *rng.sample(_EXTENDED_RANGES, len(_EXTENDED_RANGES)))
    return [round(rng.uniform(lower_bound, upper_bound), 3) for lower_bound, upper_bound in ranges]


def _bind_program(program: Program, values: Mapping[str, float]) -> Program:
    """Bind `program` to `values`. Raise `UntranslatableError` if an angle is undefined there."""
    if not program.symbols:
        return program
    symbols = {symbol.name: Symbol(symbol.name, values[symbol.name]) for symbol in program.symbols}
    program = map_angles(program, lambda angle: substitute_symbols(angle, symbols))
    check_angles_defined(unroll_program(program))
    return program
