"""Parametric gate matrices in `Gate`'s qubit order: numbers for floats, DEFGATE entries for Quil parameters."""

import math
from collections.abc import Callable
from functools import partial

from bloqs.gate import MathBackend, Rows, Scalar

# Quil cannot branch, so RV avoids 0/0 at the zero vector by adding this to the squared length.
# It changes the rotation angle by 1e-20 at most.
_LENGTH_SQUARED_FLOOR = 1e-40


def _compute_half_angle(backend: MathBackend, theta: Scalar) -> tuple[Scalar, Scalar]:
    return backend.cos(theta / 2), backend.sin(theta / 2)


def make_phase(backend: MathBackend, lam: Scalar) -> Rows:
    return [[1, 0], [0, backend.cis(lam)]]


def make_r(backend: MathBackend, theta: Scalar, phi: Scalar) -> Rows:
    cos, sin = _compute_half_angle(backend, theta)
    return [[cos, -1j * sin * backend.cis(-phi)], [-1j * sin * backend.cis(phi), cos]]


def make_rv(backend: MathBackend, vx: Scalar, vy: Scalar, vz: Scalar) -> Rows:
    axis_norm = backend.sqrt(vx * vx + vy * vy + vz * vz + _LENGTH_SQUARED_FLOOR)
    cos, sin = _compute_half_angle(backend, axis_norm)
    x, y, z = vx * sin / axis_norm, vy * sin / axis_norm, vz * sin / axis_norm
    return [[cos - 1j * z, -1j * x - y], [-1j * x + y, cos + 1j * z]]


def make_rx(backend: MathBackend, theta: Scalar) -> Rows:
    cos, sin = _compute_half_angle(backend, theta)
    return [[cos, -1j * sin], [-1j * sin, cos]]


def make_ry(backend: MathBackend, theta: Scalar) -> Rows:
    cos, sin = _compute_half_angle(backend, theta)
    return [[cos, -sin], [sin, cos]]


def make_rz(backend: MathBackend, theta: Scalar) -> Rows:
    return [[backend.cis(-theta / 2), 0], [0, backend.cis(theta / 2)]]


def make_u(backend: MathBackend, theta: Scalar, phi: Scalar, lam: Scalar) -> Rows:
    cos, sin = _compute_half_angle(backend, theta)
    return [[cos, -sin * backend.cis(lam)], [sin * backend.cis(phi), cos * backend.cis(phi + lam)]]


def make_u2(backend: MathBackend, phi: Scalar, lam: Scalar) -> Rows:
    return make_u(backend, math.pi / 2, phi, lam)


def make_phased_u(backend: MathBackend, theta: Scalar, phi: Scalar, lam: Scalar, gamma: Scalar) -> Rows:
    factor = backend.cis(gamma)
    return [[factor * left, factor * right] for left, right in make_u(backend, theta, phi, lam)]


def add_controls(target: Callable[..., Rows]) -> Callable[..., Rows]:
    """Return the formula of the one-qubit gate `target` with one control."""
    # Use a partial, because a closure cannot be pickled.
    return partial(_compute_controlled_rows, target)


def _compute_controlled_rows(target: Callable[..., Rows], backend: MathBackend, *angles: Scalar) -> Rows:
    top_row, bottom_row = target(backend, *angles)
    return [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, *top_row], [0, 0, *bottom_row]]


def make_rxx(backend: MathBackend, theta: Scalar) -> Rows:
    (cos, neg_i_sin), _ = make_rx(backend, theta)
    return [[cos, 0, 0, neg_i_sin], [0, cos, neg_i_sin, 0], [0, neg_i_sin, cos, 0], [neg_i_sin, 0, 0, cos]]


def make_ryy(backend: MathBackend, theta: Scalar) -> Rows:
    (cos, neg_i_sin), _ = make_rx(backend, theta)
    return [[cos, 0, 0, -neg_i_sin], [0, cos, neg_i_sin, 0], [0, neg_i_sin, cos, 0], [-neg_i_sin, 0, 0, cos]]


def make_rzz(backend: MathBackend, theta: Scalar) -> Rows:
    even_phase, odd_phase = backend.cis(-theta / 2), backend.cis(theta / 2)
    return [[even_phase, 0, 0, 0], [0, odd_phase, 0, 0], [0, 0, odd_phase, 0], [0, 0, 0, even_phase]]


def make_rzx(backend: MathBackend, theta: Scalar) -> Rows:
    (cos, neg_i_sin), _ = make_rx(backend, theta)
    return [[cos, neg_i_sin, 0, 0], [neg_i_sin, cos, 0, 0], [0, 0, cos, -neg_i_sin], [0, 0, -neg_i_sin, cos]]


def make_xx_plus_yy(backend: MathBackend, theta: Scalar, beta: Scalar) -> Rows:
    top_row, bottom_row = make_r(backend, theta, -beta)
    return [[1, 0, 0, 0], [0, *top_row, 0], [0, *bottom_row, 0], [0, 0, 0, 1]]


def make_xx_minus_yy(backend: MathBackend, theta: Scalar, beta: Scalar) -> Rows:
    (r00, r01), (r10, r11) = make_r(backend, theta, beta)
    return [[r00, 0, 0, r01], [0, 1, 0, 0], [0, 0, 1, 0], [r10, 0, 0, r11]]
