"""Generates numeric and symbolic angles."""

import math
from collections.abc import Sequence

from qcross.program import Angle, Formula, Symbol, evaluate_angle

from ..angles import ANGLE_SAMPLER_WEIGHTS, sample_quarter_pi_multiple, sample_short_decimal
from .config import SwarmConfig
from .names import NameSampler

SYMBOL_NAMES = ("theta", "phi", "alpha", "t2", "t10")
"""In neither alphabetical nor numerical order, because SDKs bind parameters by sorted index."""
_BINARY_OPERATORS = ("+", "+", "-", "-", "*", "*", "*", "/", "/", "**")
_UNARY_OPERATORS = ("neg", "neg", "neg", "sin", "cos", "exp", "sqrt", "abs", "tan", "atan", "log")
_CONSTANTS = (2.0, 2.0, 3.0, 0.5, -1.0, 1.0, 0.0, -2.0, 1.5, math.pi, math.pi / 2)
_SINGULARITY_MARGIN = 0.2
"""The minimum distance of an operand from a pole or branch point."""
_MAX_MAGNITUDE = 50


class AngleSampler:
    def __init__(self, config: SwarmConfig, name_sampler: NameSampler) -> None:
        self._config = config
        self._rng = rng = config.rng
        self._samplers = rng.choices(list(ANGLE_SAMPLER_WEIGHTS), list(ANGLE_SAMPLER_WEIGHTS.values()), k=2)
        self._previous_angles: list[float] = []
        names = rng.sample(SYMBOL_NAMES, rng.choice((1, 2, 2, 3))) if "symbol" in config else []
        if "odd-symbol" in config and config.identifiers:
            names = [name_sampler.sample_symbol_name() or name for name in names]
        value_samplers = (sample_short_decimal, sample_short_decimal, sample_quarter_pi_multiple)
        self._symbols = [Symbol(name, rng.choice(value_samplers)(rng)) for name in names]

    def sample_number(self) -> float:
        rng = self._rng
        if self._previous_angles and rng.random() < 0.25:  # Equal and opposite angles merge and cancel.
            return rng.choice(self._previous_angles) * rng.choice((1, -1)) + 0.0
        self._previous_angles.append(rng.choice(self._samplers)(rng))
        return self._previous_angles[-1]

    def sample_angle(self, loop_indices: Sequence[str] = ()) -> Angle:
        rng = self._rng
        if loop_indices and rng.random() < 0.7:
            index = Symbol(rng.choice(loop_indices))
            return index * rng.choice(_CONSTANTS) if self._config.should_use("formula") else index
        if not self._config.should_use("symbol", 0.65):
            return self.sample_number()
        if not self._config.should_use("formula", 0.7):
            return rng.choice(self._symbols)
        if rng.random() < 0.25:
            return self._sample_like_terms()
        return self._sample_formula(rng.choice((1, 1, 2, 3)))

    def _sample_like_terms(self) -> Angle:
        """Combine two multiples or powers, often of the same base, to exercise term collection in simplifiers."""
        rng = self._rng
        bases = [self._sample_formula(rng.choice((0, 0, 0, 1))) for _ in range(2)]
        operator = rng.choice(("**", "**", "*", "/"))
        terms = [
            Formula(operator, (base, rng.choice((2.0, 3.0)))) if rng.random() < 0.85 else base
            for base in bases
        ]
        formula = Formula(rng.choice("++--*/"), tuple(terms))
        return formula if _is_well_conditioned(formula) else bases[0]

    def _sample_formula(self, depth: int) -> Angle:
        rng = self._rng
        if depth == 0:
            return rng.choice(self._symbols)
        operand = self._sample_formula(depth - 1)
        if rng.random() < 0.25:
            formula = Formula(rng.choice(_UNARY_OPERATORS), (operand,))
        else:
            is_constant = rng.random() < 0.55
            sibling = rng.choice(_CONSTANTS) if is_constant else self._sample_formula(rng.randrange(depth))
            operator = rng.choice(_BINARY_OPERATORS)
            formula = Formula(operator, (operand, sibling) if rng.random() < 0.6 else (sibling, operand))
        return formula if _is_well_conditioned(formula) else operand


def _is_well_conditioned(formula: Formula) -> bool:
    values = [evaluate_angle(operand) for operand in formula.operands]
    match formula.operator:
        case "/":
            is_defined = abs(values[1]) > _SINGULARITY_MARGIN
        case "sqrt" | "log":
            is_defined = values[0] > _SINGULARITY_MARGIN
        case "**":
            is_defined = values[0] > _SINGULARITY_MARGIN or formula.operands[1] in (2.0, 3.0)
        case "tan":
            is_defined = abs(math.cos(values[0])) > _SINGULARITY_MARGIN
        case _:
            is_defined = True
    return is_defined and abs(evaluate_angle(formula)) < _MAX_MAGNITUDE
