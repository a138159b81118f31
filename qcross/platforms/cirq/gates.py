"""The gates and channels that only Cirq has. The matrices follow Cirq's documentation.

Cirq's exponent t is stored as the angle πt, so that the generators' edge-case angles map to edge-case exponents.
"""

import cmath
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from bloqs import GATES
from qcross.program import actions
from qcross.program.common_gates import sample_paulis
from qcross.program.gates import GateDefinition, Matrix, get_pauli_matrix, register_definition

type Shape = tuple[int, ...]


@dataclass(frozen=True)
class CirqGate:
    """`source` is a format string. emitter/gates.py supplies its fields."""

    definition: GateDefinition
    source: str
    supports_powers: bool = True


def _make_phase(angle: float) -> complex:
    return cmath.exp(1j * angle)


def _to_matrix(rows: Any) -> Matrix:
    return np.asarray(rows, dtype=complex)


def _compute_reflection_power(reflection: Matrix, angle: float) -> Matrix:
    """Multiply the -1 eigenspace of `reflection` by exp(i `angle`)."""
    identity = np.eye(len(reflection))
    return _to_matrix((identity + reflection) / 2 + _make_phase(angle) * (identity - reflection) / 2)


def _add_control(matrix: Matrix, values: tuple[int, ...], size: int) -> Matrix:
    """Apply `matrix` if the control register, of dimension `size`, is in `values`."""
    projector = np.diag([float(value in values) for value in range(size)])
    return _to_matrix(np.kron(projector, matrix) + np.kron(np.eye(size) - projector, np.eye(len(matrix))))


def _compute_fourier(dimension: int) -> Matrix:
    return _to_matrix(np.fft.ifft(np.eye(dimension), norm="ortho"))


def _compute_clock_power(dimension: int, angle: float) -> Matrix:
    return _to_matrix(np.diag([_make_phase(2 * angle * level / dimension) for level in range(dimension)]))


def _compute_shift_power(dimension: int, angle: float) -> Matrix:
    fourier = _compute_fourier(dimension)
    return _to_matrix(fourier.conj().T @ _compute_clock_power(dimension, angle) @ fourier)


def _compute_phased_x(angle: float, axis: float) -> Matrix:
    return _make_phase(angle / 2) * GATES["r"].matrix(angle, axis)


def _compute_phased_xz(x_angle: float, z_angle: float, axis: float) -> Matrix:
    return _to_matrix(GATES["p"].matrix(z_angle) @ _compute_phased_x(x_angle, axis))


def _compute_phased_fsim(theta: float, zeta: float, chi: float, gamma: float, phi: float) -> Matrix:
    diagonal = math.cos(theta) * _make_phase(-gamma)
    off_diagonal = -1j * math.sin(theta) * _make_phase(-gamma)
    return _to_matrix(
        [
            [1, 0, 0, 0],
            [0, diagonal * _make_phase(-zeta), off_diagonal * _make_phase(chi), 0],
            [0, off_diagonal * _make_phase(-chi), diagonal * _make_phase(zeta), 0],
            [0, 0, 0, _make_phase(-2 * gamma - phi)],
        ]
    )


def _compute_phased_iswap(angle: float, axis: float = 0.0) -> Matrix:
    return _compute_phased_fsim(-angle / 2, 0, 2 * axis, 0, 0)


def _compute_pauli_phasor(paulis: str, negative_angle: float, positive_angle: float) -> Matrix:
    power = _compute_reflection_power(get_pauli_matrix(paulis), negative_angle - positive_angle)
    return _make_phase(positive_angle) * power


def _compute_pauli_interaction(axes: str, angle: float) -> Matrix:
    """Phase the product of the -1 eigenvectors of `axes`. A lower-case axis uses its +1 eigenvector."""
    signs = {axis: 1 if axis.islower() else -1 for axis in axes}
    projectors = [(np.eye(2) + signs[axis] * get_pauli_matrix(axis.upper())) / 2 for axis in axes]
    return _compute_reflection_power(_to_matrix(np.eye(4) - 2 * np.kron(*projectors)), angle)


def _compute_kron_square(matrix: Matrix) -> Matrix:
    return _to_matrix(np.kron(matrix, matrix))


def _compute_pauli_channel(errors: dict[str, float]) -> list[Matrix]:
    weights = {"I" * len(next(iter(errors))): max(0.0, 1 - sum(errors.values())), **errors}
    return [math.sqrt(weight) * get_pauli_matrix(paulis) for paulis, weight in weights.items()]


def _compute_amplitude_damping(gamma: float, decay_probability: float = 1.0) -> list[Matrix]:
    decay = [_to_matrix([[1, 0], [0, math.sqrt(1 - gamma)]]), _to_matrix([[0, math.sqrt(gamma)], [0, 0]])]
    excitation = [math.sqrt(1 - decay_probability) * matrix[::-1, ::-1] for matrix in decay]
    return [math.sqrt(decay_probability) * matrix for matrix in decay] + excitation


def _compute_phase_damping(gamma: float) -> list[Matrix]:
    return [_to_matrix(np.diag([1, math.sqrt(1 - gamma)])), _to_matrix(np.diag([0, math.sqrt(gamma)]))]


def _sample_shift(rng: Random, _shape: Shape) -> tuple[complex, ...]:
    shifts = (0, -0.5, rng.choice((0.5, 0.25, 1, -1)), rng.uniform(-2, 2), 10.0 ** rng.randint(2, 5))
    return (complex(rng.choices(shifts, weights=(10, 2, 4, 3, 1))[0]),)


def _make_power_gate(
    name: str,
    source: str,
    qubit_count: int,
    get_matrix: Callable[..., Matrix],
    angle_count: int = 1,
    qudits: bool = False,
) -> CirqGate:
    """Define a gate whose global shift is its `data`, because a shift cannot be a symbol."""

    def compute_kraus(params: Sequence[float], shift: Any, shape: Shape) -> list[Matrix]:
        base_matrix = get_matrix(shape[0], *params) if qudits else get_matrix(*params)
        return [cmath.exp(1j * params[0] * shift[0].real) * base_matrix]

    definition = GateDefinition(name, qubit_count, angle_count, compute_kraus, sample_data=_sample_shift)
    return CirqGate(replace(definition, supports_qudits=qudits), source)


def _make_reflection(prefix: str, reflection: Matrix) -> CirqGate:
    return _make_power_gate(
        f"{prefix.lower()}_pow",
        f"cirq.{prefix}PowGate(exponent={{exponents[0]}}{{shift}})",
        len(reflection).bit_length() - 1,
        lambda angle: _compute_reflection_power(reflection, angle),
    )


def _make_gate(
    name: str, source: str, width: int, angle_count: int, get_matrix: Callable[..., Matrix]
) -> CirqGate:
    definition = GateDefinition(name, width, angle_count, lambda params, _data, _shape: [get_matrix(*params)])
    return CirqGate(definition, source, supports_powers=False)


def _make_channel(
    name: str, source: str, count: int, get_kraus: Callable[..., list[Matrix]], qubit_count: int = 1
) -> CirqGate:
    """Define a channel whose `data` is `count` probabilities that sum to at most one."""

    def sample_probabilities(rng: Random, _shape: Shape) -> tuple[complex, ...]:
        return tuple(complex(rng.choice((0, 0.125, 0.25, 0.25, 1 / 2 ** (count - 1)))) for _ in range(count))

    def compute_operators(_params: Sequence[float], gate_data: Any, _shape: Shape) -> list[Matrix]:
        return get_kraus(*(probability.real for probability in gate_data))

    definition = GateDefinition(name, qubit_count, 0, compute_operators, sample_data=sample_probabilities)
    return CirqGate(replace(definition, is_unitary=False), source)


def _make_pauli_channel(letters: str) -> Callable[..., list[Matrix]]:
    return lambda *probabilities: _compute_pauli_channel(dict(zip(letters, probabilities, strict=True)))


def _make_depolarizer(qubit_count: int) -> Callable[[float], list[Matrix]]:
    errors = ["".join(paulis) for paulis in itertools.product("IXYZ", repeat=qubit_count)][1:]
    return lambda probability: _compute_pauli_channel(dict.fromkeys(errors, probability / len(errors)))


def _compute_random_h(probability: float) -> list[Matrix]:
    return [math.sqrt(1 - probability) * GATES["id"].matrix(), math.sqrt(probability) * GATES["h"].matrix()]


def _compute_controlled_ry(values: tuple[int, ...], angle: float) -> Matrix:
    return _add_control(GATES["ry"].matrix(angle), values, 4)


_KWARGS = "exponent={exponents[0]}, phase_exponent={exponents[1]}{shift}"
_QUDIT_ARGUMENTS = "exponent={exponents[0]}{shift}{dimension}"
_POWER_GATES = (
    _make_power_gate("x_pow", f"cirq.XPowGate({_QUDIT_ARGUMENTS})", 1, _compute_shift_power, qudits=True),
    _make_power_gate("z_pow", f"cirq.ZPowGate({_QUDIT_ARGUMENTS})", 1, _compute_clock_power, qudits=True),
    *(
        _make_reflection(prefix, GATES[prefix.lower()].matrix())
        for prefix in ("Y", "H", "CX", "CY", "CZ", "Swap", "CCX", "CCZ")
    ),
    *(_make_reflection(2 * axis, _compute_kron_square(GATES[axis.lower()].matrix())) for axis in "XYZ"),
    _make_reflection("CCY", _add_control(GATES["y"].matrix(), (3,), 4)),
    _make_power_gate(
        "iswap_pow", "cirq.ISwapPowGate(exponent={exponents[0]}{shift})", 2, _compute_phased_iswap
    ),
    _make_power_gate("phased_x_pow", f"cirq.PhasedXPowGate({_KWARGS})", 1, _compute_phased_x, 2),
    _make_power_gate("phased_iswap_pow", f"cirq.PhasedISwapPowGate({_KWARGS})", 2, _compute_phased_iswap, 2),
)

_XZ = "cirq.PhasedXZGate(x_exponent={exponents[0]}, z_exponent={exponents[1]}, axis_phase_exponent={exponents[2]})"
_XOR_RY = "cirq.ry({angles}).controlled(2, control_values=cirq.SumOfProducts([[0, 1], [1, 0]]))"
_ANY_RY = "cirq.ry({angles}).controlled(control_values=[(0, 1), 0])"
_FSIM_SOURCE = "cirq.FSimGate({angles})"
_PARALLEL_RY = "cirq.ParallelGate(cirq.ry({angles}), 2)"
_GATES = (
    _make_gate("cirq_phased_xz", _XZ, 1, 3, _compute_phased_xz),
    _make_gate("cirq_fsim", _FSIM_SOURCE, 2, 2, lambda theta, phi: _compute_phased_fsim(theta, 0, 0, 0, phi)),
    _make_gate("cirq_phased_fsim", "cirq.PhasedFSimGate({angles})", 2, 5, _compute_phased_fsim),
    _make_gate("cirq_ms", "cirq.ms({angles})", 2, 1, lambda angle: GATES["rxx"].matrix(2 * angle)),
    _make_gate(
        "cirq_parallel_ry", _PARALLEL_RY, 2, 1, lambda angle: _compute_kron_square(GATES["ry"].matrix(angle))
    ),
    _make_gate("cirq_xor_controlled_ry", _XOR_RY, 3, 1, partial(_compute_controlled_ry, (1, 2))),
    _make_gate("cirq_any_controlled_ry", _ANY_RY, 3, 1, partial(_compute_controlled_ry, (0, 2))),
    CirqGate(
        GateDefinition(
            "cirq_qft",
            None,
            0,
            lambda _angles, _data, shape: [_compute_fourier(math.prod(shape))],
            action=actions.apply_fourier,
        ),
        "cirq.QuantumFourierTransformGate({width})",
        supports_powers=False,
    ),
    CirqGate(
        GateDefinition(
            "cirq_phase_gradient",
            None,
            1,
            lambda angles, _, shape: [_compute_clock_power(math.prod(shape), angles[0])],
        ),
        "cirq.PhaseGradientGate(num_qubits={width}, exponent={exponents[0]})",
    ),
    CirqGate(
        GateDefinition(
            "cirq_pauli_phasor",
            None,
            2,
            lambda angles, paulis, _: [_compute_pauli_phasor(paulis, *angles)],
            sample_data=sample_paulis,
        ),
        'cirq.PauliStringPhasorGate(cirq.DensePauliString("{data}"), exponent_neg={exponents[0]}, '
        "exponent_pos={exponents[1]})",
    ),
    CirqGate(
        GateDefinition(
            "cirq_pauli_interaction",
            2,
            1,
            lambda params, axes, _shape: [_compute_pauli_interaction(axes, params[0])],
            sample_data=lambda rng, _shape: "".join(rng.choices("XYZxyz", k=2)),
        ),
        "cirq.PauliInteractionGate({axes}, exponent={exponents[0]})",
    ),
)

_CHANNELS = (
    _make_channel("cirq_bit_flip", "cirq.bit_flip({data})", 1, _make_pauli_channel("X")),
    _make_channel("cirq_phase_flip", "cirq.phase_flip({data})", 1, _make_pauli_channel("Z")),
    _make_channel("cirq_depolarize", "cirq.depolarize({data})", 1, _make_depolarizer(1)),
    _make_channel("cirq_depolarize_pair", "cirq.depolarize({data}, n_qubits=2)", 1, _make_depolarizer(2), 2),
    _make_channel(
        "cirq_asymmetric_depolarize", "cirq.asymmetric_depolarize({data})", 3, _make_pauli_channel("XYZ")
    ),
    _make_channel("cirq_amplitude_damp", "cirq.amplitude_damp({data})", 1, _compute_amplitude_damping),
    _make_channel(
        "cirq_generalized_amplitude_damp",
        "cirq.generalized_amplitude_damp({data})",
        2,
        lambda probability, gamma: _compute_amplitude_damping(gamma, probability),
    ),
    _make_channel("cirq_phase_damp", "cirq.phase_damp({data})", 1, _compute_phase_damping),
    _make_channel("cirq_random_h", "cirq.H.with_probability({data})", 1, _compute_random_h),
    _make_channel(
        "cirq_mixed_h",
        "cirq.MixedUnitaryChannel([({data}, cirq.unitary(cirq.H)), (1 - {data}, np.eye(2))])",
        1,
        _compute_random_h,
    ),
)

CIRQ_GATES = {gate.definition.name: gate for gate in (*_POWER_GATES, *_GATES, *_CHANNELS)}
SHIFTED_GATES = frozenset(gate.definition.name for gate in _POWER_GATES)

for _gate in CIRQ_GATES.values():
    register_definition(_gate.definition)
