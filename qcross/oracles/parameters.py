import math
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import product
from random import Random

from qcross import program as ir
from qcross.program.editing import map_angles

type Values = Mapping[str, float]

MAX_MAGNITUDE = 1e5
"""Rounding in a larger angle exceeds 1e-11, so two equal formulas could differ by more than a tolerance."""
_MAGNITUDES = ((0.1, math.pi), (math.tau, 2 * math.tau), (math.pi, math.tau), (2 * math.tau, 8 * math.tau))
_MAX_SEARCH_ATTEMPTS = 200


def sample_values(names: Collection[str], is_in_domain: Callable[[Values], bool]) -> Iterator[Values]:
    """Yield zero or more assignments that satisfy `is_in_domain`, seeded by `names`.

    Each symbol takes both signs in every range of `_MAGNITUDES`, and each pair of symbols takes all four
    combinations of signs, as far as the domain allows.
    """
    sorted_names = sorted(names)
    rng = Random(repr(sorted_names))
    candidates = [{name: sign * rng.uniform(0.1, 1) for name in sorted_names} for sign in (1, -1)]
    offsets = [rng.randrange(len(_MAGNITUDES)) for _ in sorted_names]
    for bit_index in range(max(len(_MAGNITUDES), len(sorted_names).bit_length())):
        is_index_bit = len(sorted_names) > 1 << bit_index
        flips = [i >> bit_index & 1 if is_index_bit else rng.getrandbits(1) for i in range(len(sorted_names))]
        ranges = [_MAGNITUDES[(bit_index + offset) % len(_MAGNITUDES)] for offset in offsets]
        for sign in (1, -1):
            angles = (sign * (-1) ** flips[i] * rng.uniform(*bounds) for i, bounds in enumerate(ranges))
            candidates.append(dict(zip(sorted_names, angles, strict=True)))
    valid_values = []
    for values in filter(is_in_domain, candidates):
        valid_values.append(values)
        yield values
    if len(valid_values) == len(candidates):
        return
    fallback_values = filter(is_in_domain, _sample_any_scale(sorted_names, rng))
    base_values = valid_values[0] if valid_values else next(fallback_values, None)
    if base_values is None:
        return
    if not valid_values:
        yield base_values
    # Vary one symbol at a time, so that its domain does not restrict the values of the others.
    for sign, magnitudes in product((-1, 1), ((0.0, 1.0), *_MAGNITUDES)):
        values = base_values
        for name in sorted_names:
            trial_values = (sign * rng.uniform(*magnitudes), sign * base_values[name] * rng.uniform(0.5, 2))
            values = next(filter(is_in_domain, (values | {name: value} for value in trial_values)), values)
        if values is not base_values:
            yield values


def _sample_any_scale(names: list[str], rng: Random) -> Iterator[dict[str, float]]:
    for attempt in range(_MAX_SEARCH_ATTEMPTS):
        scale = 10 ** (rng.uniform(-12, 4) if attempt % 4 == 3 else rng.uniform(-1, 2))
        signs = (1, -1) if attempt % 2 else (1,)
        yield {name: rng.choice(signs) * scale * rng.uniform(0.1, 1) for name in names}


def assign_values(program: ir.Program, values: Values) -> ir.Program:

    def assign_angle(angle: ir.Angle) -> ir.Angle:
        if isinstance(angle, ir.Formula):
            return ir.Formula(angle.operator, tuple(map(assign_angle, angle.operands)))
        if isinstance(angle, ir.Symbol) and angle.name in values:
            return ir.Symbol(angle.name, values[angle.name])
        return angle

    return map_angles(program, assign_angle)


def validate_angles(body: ir.Body, loop_indices: Values | None = None) -> None:
    """Raise InvalidProgram unless every symbol and formula has a real value within MAX_MAGNITUDE."""
    for node in body:
        if isinstance(node, ir.Operation):
            for angle in node.params:
                _validate_angle(node.name, angle, loop_indices)
        elif isinstance(node, ir.For) and node.index:
            for value in node.values:
                validate_angles(node.body, {**(loop_indices or {}), node.index: value})
        else:
            for child_body in node.bodies:
                validate_angles(child_body, loop_indices)


def _validate_angle(gate_name: str, angle: ir.Angle, loop_indices: Values | None) -> None:
    if not isinstance(angle, ir.Symbol | ir.Formula):
        return
    try:
        value = ir.evaluate_angle(angle, loop_indices)
    except (ArithmeticError, ValueError) as error:
        raise ir.InvalidProgram(f"An angle of {gate_name} has no value: {error}.") from None
    if not abs(value) <= MAX_MAGNITUDE:
        raise ir.InvalidProgram(f"An angle of {gate_name} evaluates to {value:g}, beyond ±{MAX_MAGNITUDE:g}.")
    for operand in angle.operands if isinstance(angle, ir.Formula) else ():
        _validate_angle(gate_name, operand, loop_indices)
