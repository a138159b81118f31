"""RV's rotation vector in spherical coordinates, the only step of a decomposition that is not arithmetic."""

import math
from numbers import Real
from typing import Protocol

from bloqs.gate import Scalar

# SymPy evaluates atan2(0, 0) to NaN. Any direction is valid at the origin, so add this offset.
_ORIGIN_OFFSET = 1e-40


class AxisMath(Protocol):
    """The functions that RV needs for symbolic angles. The `sympy` module implements this protocol."""

    def sqrt(self, x: Scalar, /) -> Scalar: ...

    def atan2(self, y: Scalar, x: Scalar, /) -> Scalar: ...


def to_spherical(vx: Scalar, vy: Scalar, vz: Scalar, maths: AxisMath | None) -> tuple[Scalar, Scalar, Scalar]:
    """Return the length, polar angle and azimuth of (vx, vy, vz)."""
    if all(isinstance(component, Real) for component in (vx, vy, vz)):
        return math.hypot(vx, vy, vz), math.atan2(math.hypot(vx, vy), vz), math.atan2(vy, vx)
    if maths is None:
        raise ValueError(
            f"RV({vx}, {vy}, {vz}) cannot be decomposed with symbolic angles: that needs sqrt and atan2. "
            "Bind the angles first, or pass a `maths` namespace that has both functions"
        )
    off_axis_squared = vx * vx + vy * vy
    axis_norm = maths.sqrt(off_axis_squared + vz * vz)
    polar = maths.atan2(maths.sqrt(off_axis_squared), vz + _ORIGIN_OFFSET)
    return axis_norm, polar, maths.atan2(vy, vx + _ORIGIN_OFFSET)
