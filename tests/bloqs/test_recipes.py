"""Tests of the recipes as data. The SDK tests compare them with the matrices."""

import pytest
import sympy

from bloqs import GATES
from bloqs.recipes import cirq, quil

pytestmark = pytest.mark.parametrize("recipe", [cirq.recipe, quil.recipe], ids=["cirq", "quil"])


class ArithmeticOnlyAngle:
    """An angle that allows + - * / and negation, and nothing else."""

    def _combine_angles(self, other):
        assert type(other) in (int, float, ArithmeticOnlyAngle)
        return ArithmeticOnlyAngle()

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = (
        _combine_angles
    )

    def __neg__(self):
        return ArithmeticOnlyAngle()

    def __bool__(self):
        raise AssertionError("a recipe branched on an angle")

    def __eq__(self, other):
        raise AssertionError("a recipe compared an angle")


def test_recipe_applies_only_arithmetic_to_angles(recipe):
    for gate in GATES.values():
        if gate.params and gate.name != "rv":
            assert "ArithmeticOnlyAngle" in repr(
                recipe(gate.name, [ArithmeticOnlyAngle() for _ in gate.params])
            )


def test_symbolic_rv_requires_math_module(recipe):
    vector = [sympy.Symbol("x"), 0.5, 0.0]
    with pytest.raises(ValueError, match="needs sqrt and atan2"):
        recipe("rv", vector)
    assert "atan2" in repr(recipe("rv", vector, maths=sympy))


def test_invalid_arguments_raise(recipe):
    with pytest.raises(ValueError, match="unknown gate 'toffoli'"):
        recipe("toffoli", [])
    with pytest.raises(ValueError, match=r"RX takes 1 angle \(theta\), but got 2"):
        recipe("rx", [1.0, 2.0])
