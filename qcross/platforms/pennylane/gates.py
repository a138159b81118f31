"""The gates, templates and channels that only PennyLane has, with matrices written from its documentation."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np

from bloqs import GATES
from qcross.program.actions import apply_fourier
from qcross.program.gates import GateDefinition, Matrix, get_pauli_matrix, register_definition


class SdkGate(NamedTuple):
    definition: GateDefinition
    source_format: str
    """The constructor call, with the fields of `OperatorEmitter._get_fields`."""
    min_qubits: int = 1


SDK_GATES: dict[str, SdkGate] = {}
_to_complex: Callable[[Any], Matrix] = partial(np.asarray, dtype=complex)


def to_real(element: complex) -> Any:
    """Return the real part of `element`, as an int if it is integral."""
    return int(element.real) if element.real % 1 == 0 else element.real


def _register_gate(definition: GateDefinition, source_format: str, min_qubits: int = 1) -> None:
    register_definition(definition)
    SDK_GATES[definition.name] = SdkGate(definition, source_format, min_qubits)


def _add_gate(class_name: str, name: str, width: int, arity: int, get_matrix: Callable[..., Any]) -> None:
    definition = GateDefinition(
        f"qml_{name}", width, arity, lambda params, *_: [_to_complex(get_matrix(*params))]
    )
    _register_gate(definition, f"qml.{class_name}({{arguments}})")


def _add_template(
    name: str,
    source_format: str,
    get_matrix: Callable[..., Any],
    sample_numbers: Callable[[Random, int], Sequence[float]] = lambda _rng, _size: (),
    min_qubits: int = 1,
    **fields: Any,
) -> None:
    """Add a gate of any width. `get_matrix` takes the dimension, the angles and the numbers in `data`."""
    definition = GateDefinition(
        f"qml_{name}",
        None,
        source_format.count("{angles}"),
        lambda params, data, shape: [_to_complex(get_matrix(math.prod(shape), *params, *map(to_real, data)))],
        sample_data=lambda rng, shape: tuple(map(complex, sample_numbers(rng, math.prod(shape)))),
        **fields,
    )
    _register_gate(definition, source_format, min_qubits)


def _add_channel(class_name: str, name: str, size: int, get_kraus: Callable[..., list[Any]]) -> None:
    """Add a channel whose `data` is `size` probabilities with a sum of at most 1."""
    choices = (0, 0.125, 0.25, 0.25, 1 / size)
    definition = GateDefinition(
        f"qml_{name}",
        1,
        0,
        lambda _params, data, _shape: list(map(_to_complex, get_kraus(*map(to_real, data)))),
        is_unitary=False,
        sample_data=lambda rng, _shape: tuple(complex(rng.choice(choices)) for _ in range(size)),
    )
    _register_gate(definition, f"qml.{class_name}({{data}}, wires={{wires}})")


def _make_multiplexer(blocks: Sequence[Matrix]) -> Matrix:
    """Return the matrix that applies `blocks[i]` if the leading qubits are in state i."""
    return _to_complex(sum(np.kron(np.diag(row), blocks[i]) for i, row in enumerate(np.eye(len(blocks)))))


def _make_phases(angles: Any) -> Matrix:
    return _to_complex(np.diag(np.exp(1j * np.array(angles))))


def _make_permutation(images: Iterable[int]) -> Matrix:
    indices = list(images)
    return _to_complex(np.eye(len(indices))[:, indices])


def _make_rot(phi: float, theta: float, omega: float) -> Matrix:
    return _to_complex(GATES["rz"].matrix(omega) @ GATES["ry"].matrix(theta) @ GATES["rz"].matrix(phi))


def _make_excitation(qubit_count: int, phase_sign: int, angle: float, rotation: str = "ry") -> Matrix:
    """Return a rotation between |01> and |10>, or |0011> and |1100>, with a phase on all other states."""
    states = (0b01, 0b10) if qubit_count == 2 else (0b0011, 0b1100)
    matrix = _make_phases([phase_sign * angle / 2] * 2**qubit_count)
    matrix[np.ix_(states, states)] = GATES[rotation].matrix(angle)
    return matrix


def _make_fermionic_swap(angle: float) -> Matrix:
    return _to_complex(_make_phases([0, angle / 2, angle / 2, angle]) @ _make_excitation(2, 0, angle, "rx"))


def _make_orbital_rotation(angle: float) -> Matrix:
    """Return one excitation for each spin, conjugated by the fermionic swap that makes equal spins adjacent."""
    swap = np.kron(np.kron(np.eye(2), _make_fermionic_swap(math.pi)), np.eye(2))
    return _to_complex(swap @ np.kron(_make_excitation(2, 0, angle), _make_excitation(2, 0, angle)) @ swap)


def _apply_carry(state: int) -> int:
    first_bit, second_bit, third_bit = (state >> shift & 1 for shift in (3, 2, 1))
    return state ^ second_bit << 1 ^ (second_bit & third_bit ^ (second_bit ^ third_bit) & first_bit)


def _make_controlled_phase(state: int, angle: float) -> Matrix:
    return _make_phases(angle * np.eye(4)[state])


def _make_rotation_multiplexer(rotation: str, _size: int, *angles: float) -> Matrix:
    return _make_multiplexer([GATES[rotation].matrix(angle) for angle in angles])


def _make_select(_params: Sequence[float], paulis: str, shape: tuple[int, ...]) -> list[Matrix]:
    return [_make_multiplexer(list(map(get_pauli_matrix, paulis.ljust(math.prod(shape) // 2, "I"))))]


def _sample_paulis(rng: Random, shape: tuple[int, ...]) -> str:
    return "".join(rng.choices("XYZ", k=rng.randint(1, math.prod(shape) // 2)))


def _make_pauli_channel(paulis: str, probability: float) -> list[Matrix]:
    """Return the Kraus operators that apply one of `paulis`, chosen uniformly, with `probability`."""
    weights = {"I": 1 - probability} | dict.fromkeys(paulis, probability / len(paulis))
    return [math.sqrt(max(weight, 0)) * get_pauli_matrix(pauli) for pauli, weight in weights.items()]


def _make_amplitude_damping(gamma: float, excitation: float = 0.0) -> list[Matrix]:
    decay = _to_complex([[[1, 0], [0, math.sqrt(1 - gamma)]], [[0, math.sqrt(gamma)], [0, 0]]])
    return [*math.sqrt(1 - excitation) * decay, *math.sqrt(excitation) * decay[:, ::-1, ::-1]]


def _make_reset_error(*probabilities: float) -> list[Any]:
    """Return the Kraus operators that reset to state i with `probabilities[i]`."""
    basis = np.eye(2)
    scales = map(math.sqrt, probabilities)
    resets = [scale * np.outer(basis[i], state) for i, scale in enumerate(scales) for state in basis]
    return [math.sqrt(1 - probabilities[0] - probabilities[1]) * basis, *resets]


_add_gate("Rot", "rot", 1, 3, _make_rot)
_add_gate("CRot", "crot", 2, 3, lambda *angles: _make_multiplexer([GATES["id"].matrix(), _make_rot(*angles)]))
_add_gate("IsingXY", "ising_xy", 2, 1, lambda angle: _make_excitation(2, 0, -angle, "rx"))
_add_gate("PSWAP", "pswap", 2, 1, lambda angle: GATES["swap"].matrix() @ _make_phases([0, angle, angle, 0]))
_add_gate("SISWAP", "siswap", 2, 0, lambda: _make_excitation(2, 0, -math.pi / 2, "rx"))
for _state in range(3):
    _digits = f"{_state:02b}"
    _add_gate(f"CPhaseShift{_digits}", f"cphase{_digits}", 2, 1, partial(_make_controlled_phase, _state))
for _kind, _width in (("Single", 2), ("Double", 4)):
    for _suffix, _sign in (("", 0), ("Plus", 1), ("Minus", -1)):
        _name = f"{_kind}_excitation_{_suffix}".strip("_").lower()
        _add_gate(f"{_kind}Excitation{_suffix}", _name, _width, 1, partial(_make_excitation, _width, _sign))
_add_gate("FermionicSWAP", "fermionic_swap", 2, 1, _make_fermionic_swap)
_add_gate("OrbitalRotation", "orbital_rotation", 4, 1, _make_orbital_rotation)
_add_gate("QubitSum", "sum", 3, 0, lambda: _make_permutation(i ^ (i >> 1).bit_count() % 2 for i in range(8)))
_add_gate("QubitCarry", "carry", 4, 0, lambda: _make_permutation(map(_apply_carry, range(16))))

_add_template(
    "qft", "qml.QFT(wires={all})", lambda size: np.fft.ifft(np.eye(size), norm="ortho"), action=apply_fourier
)
_add_template("grover", "qml.GroverOperator(wires={all})", lambda size: 2 / size - np.eye(size), min_qubits=2)
_add_template(
    "flip_sign",
    "qml.FlipSign({data}, wires={all})",
    lambda size, state: _make_phases(math.pi * (np.arange(size) == state)),
    lambda rng, size: [rng.randrange(size)],
)
_add_template(
    "pcphase",
    "qml.PCPhase({angles}, dim={data}, wires={all})",
    lambda size, angle, dim: _make_phases(np.where(np.arange(size) < dim, angle, -angle)),
    lambda rng, size: [rng.randint(0, size)],
)
_add_template(
    "comparator",
    "qml.IntegerComparator({numbers[0]}, geq={flags[1]}, wires={all})",
    lambda size, value, geq: _make_permutation(i ^ ((i >> 1 >= value) == geq) for i in range(size)),
    lambda rng, size: [rng.randint(0, size // 2 + 1), rng.randrange(2)],
    min_qubits=2,
)
_add_template(
    "adder",
    "qml.Adder({data}, x_wires={all})",
    lambda size, addend: _make_permutation((i + addend) % size for i in range(size)),
    lambda rng, size: [rng.randint(-size, 2 * size)],
)
_add_template(
    "phase_adder",
    "qml.PhaseAdder({data}, x_wires={all})",
    lambda size, addend: _make_phases(math.tau * addend * np.arange(size) / size),
    lambda rng, size: [rng.randint(-size, 2 * size)],
)
_add_template(
    "rx_sequence",
    "qml.ControlledSequence(qml.RX({angles}, wires={last}), control={controls})",
    lambda size, angle: _make_multiplexer([GATES["rx"].matrix(i * angle) for i in range(size // 2)]),
    min_qubits=2,
)
for _axis in "xyz":
    _add_template(
        f"select_r{_axis}",
        f'qml.SelectPauliRot(np.array([{{floats}}]), {{controls}}, {{last}}, rot_axis="{_axis.upper()}")',
        partial(_make_rotation_multiplexer, f"r{_axis}"),
        lambda rng, size: [rng.choice((0, 1, math.pi, rng.uniform(-7, 7))) for _ in range(size // 2)],
        min_qubits=2,
    )
_SELECT_DEFINITION = GateDefinition("qml_select", None, 0, _make_select, sample_data=_sample_paulis)
_register_gate(_SELECT_DEFINITION, "qml.Select([{paulis_on_last}], control={controls})", min_qubits=2)

_add_channel("BitFlip", "bit_flip", 1, partial(_make_pauli_channel, "X"))
_add_channel("PhaseFlip", "phase_flip", 1, partial(_make_pauli_channel, "Z"))
_add_channel("DepolarizingChannel", "depolarize", 1, partial(_make_pauli_channel, "XYZ"))
_add_channel("AmplitudeDamping", "amplitude_damp", 1, _make_amplitude_damping)
_add_channel("GeneralizedAmplitudeDamping", "generalized_amplitude_damp", 2, _make_amplitude_damping)
_add_channel("PhaseDamping", "phase_damp", 1, lambda p: _make_pauli_channel("Z", (1 - math.sqrt(1 - p)) / 2))
_add_channel("ResetError", "reset_error", 2, _make_reset_error)
