"""Exact synthesis of matrices, states and multi-controlled gates, including the global phase.

The first qubit is the most significant. No decomposition uses an ancilla that the operation does not have.
"""

import cmath
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from qcross.lowering.decompositions import make_global_phase
from qcross.program import Angle, Operation
from qcross.program.gates import Matrix

_MIN_ANGLE = 1e-14


def compute_euler_angles(matrix: Matrix) -> tuple[float, float, float, float]:
    """Return θ, φ, λ and a phase such that `matrix` is exp(i phase) rz(φ) ry(θ) rz(λ)."""
    phase = cmath.phase(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]) / 2
    lower_left, lower_right = matrix[1] * cmath.exp(-1j * phase)
    half_difference, half_sum = cmath.phase(lower_left), cmath.phase(lower_right)
    theta = 2 * math.atan2(abs(lower_left), abs(lower_right))
    return theta, half_sum + half_difference, half_sum - half_difference, phase


def synthesize_unitary(matrix: Matrix, qubits: Sequence[int]) -> Iterator[Operation]:
    """Yield `rz`, `ry`, `cx` and `gphase` gates, by the quantum Shannon decomposition."""
    from scipy.linalg import cossin  # Slow to import, and most programs have no matrix.

    if np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal()):
        yield from synthesize_diagonal(np.angle(matrix.diagonal()), qubits)
    elif len(qubits) == 1:
        theta, phi, lam, phase = compute_euler_angles(matrix)
        for name, angle in (("rz", lam), ("ry", theta), ("rz", phi)):
            yield from _synthesize_multiplexed_rotation(name, np.array([angle]), (), qubits[0])
        yield make_global_phase(phase)
    else:
        left_blocks, angles, right_blocks = cossin(matrix, len(matrix) // 2, len(matrix) // 2, separate=True)
        yield from _synthesize_block_diagonal(np.asarray(right_blocks, dtype=complex), qubits)
        yield from _synthesize_multiplexed_rotation("ry", 2 * np.asarray(angles), qubits[1:], qubits[0])
        yield from _synthesize_block_diagonal(np.asarray(left_blocks, dtype=complex), qubits)


def _synthesize_block_diagonal(blocks: Matrix, qubits: Sequence[int]) -> Iterator[Operation]:
    """Write the two `blocks` as V D W and V D† W with a diagonal D, so that only D depends on the first qubit."""
    from scipy.linalg import schur

    eigenvalues, basis = schur(blocks[0] @ blocks[1].conj().T, "complex")
    phases = np.angle(eigenvalues.diagonal()) / 2
    yield from synthesize_unitary((np.exp(1j * phases)[:, None] * basis.conj().T) @ blocks[1], qubits[1:])
    yield from _synthesize_multiplexed_rotation("rz", -2 * phases, qubits[1:], qubits[0])
    yield from synthesize_unitary(np.asarray(basis, dtype=complex), qubits[1:])


def synthesize_diagonal(phases: NDArray[np.float64], qubits: Sequence[int]) -> Iterator[Operation]:
    for index in reversed(range(len(qubits))):
        yield from _synthesize_multiplexed_rotation(
            "rz", phases[1::2] - phases[::2], qubits[:index], qubits[index]
        )
        phases = (phases[1::2] + phases[::2]) / 2
    yield make_global_phase(float(phases[0]))


def synthesize_state(amplitudes: Matrix, qubits: Sequence[int]) -> Iterator[Operation]:
    """Yield gates that map all zeros to `amplitudes`."""
    for index, qubit in enumerate(qubits):
        norms = np.linalg.norm(amplitudes.reshape(1 << index, 2, -1), axis=2)
        angles = 2 * np.arctan2(norms[:, 1], norms[:, 0])
        yield from _synthesize_multiplexed_rotation("ry", angles, qubits[:index], qubit)
    yield from synthesize_diagonal(np.angle(amplitudes), qubits)


def _synthesize_multiplexed_rotation(
    name: str, angles: NDArray[np.float64], controls: Sequence[int], target: int
) -> Iterator[Operation]:
    """Rotate `target` by `angles[k]` if `controls` hold k. `name` is "ry" or "rz", whose angle an X negates."""
    if np.abs(angles).max() < _MIN_ANGLE:
        return
    if not controls:
        yield Operation(name, (target,), (float(angles[0]),))
        return
    if_zero, if_one = angles.reshape(2, -1)
    yield from _synthesize_multiplexed_rotation(name, (if_zero + if_one) / 2, controls[1:], target)
    if gates := list(_synthesize_multiplexed_rotation(name, (if_zero - if_one) / 2, controls[1:], target)):
        cx = Operation("cx", (controls[0], target))
        yield from (cx, *gates, cx)


def synthesize_controlled_rotation(
    name: str, angle: Angle, controls: Sequence[int], target: int
) -> Iterator[Operation]:
    """Yield `name` ("ry" or "rz"), `cx` and `ccx` gates, linear in number, for a multi-controlled rotation."""
    if not controls:
        yield Operation(name, (target,), (angle,))
        return
    # With two groups of controls, each group's X can borrow the qubits of the other.
    midpoint = (len(controls) + 1) // 2
    groups = [controls] if len(controls) <= 2 else [controls[:midpoint], controls[midpoint:]] * 2
    groups = groups * 2 if len(groups) == 1 else groups
    for index, group in enumerate(groups):
        yield Operation(name, (target,), (angle * ((-1.0) ** index / len(groups)),))
        yield from _synthesize_controlled_x(
            group, target, [qubit for qubit in controls if qubit not in group]
        )


def synthesize_controlled_phase(angle: Angle, qubits: Sequence[int]) -> Iterator[Operation]:
    """Yield gates that multiply the state in which all `qubits` are 1 by exp(i `angle`)."""
    for index in reversed(range(len(qubits))):
        scaled_angle = angle * 0.5 ** (len(qubits) - 1 - index)
        yield from synthesize_controlled_rotation("rz", scaled_angle, qubits[:index], qubits[index])
    yield make_global_phase(angle * 0.5 ** len(qubits))


def _synthesize_controlled_x(
    controls: Sequence[int], target: int, ancillas: Sequence[int]
) -> list[Operation]:
    """Barenco et al. (1995), lemma 7.2. It needs `len(controls) - 2` ancillas in any state, and restores them."""
    if len(controls) <= 2:
        return [Operation("c" * len(controls) + "x", (*controls, target))]
    chain = [*ancillas[: len(controls) - 2], target]
    first_gate = Operation("ccx", (*controls[:2], chain[0]))
    ladder = [Operation("ccx", (control, chain[i], chain[i + 1])) for i, control in enumerate(controls[2:])]
    return [*ladder[::-1], first_gate, *ladder, *ladder[-2::-1], first_gate, *ladder[:-1]]
