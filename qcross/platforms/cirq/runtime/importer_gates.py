"""Imports one Cirq gate from its fields, so that the import does not depend on `cirq.unitary` or `cirq.decompose`.

Only a gate without an entry in `_IMPORTERS`, which the emitter never builds, is imported as its matrix.
"""

import cmath
import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import cirq
import numpy as np
import sympy
from cirq.circuits.qasm_output import QasmUGate

Node = dict[str, Any]

_POWER_GATES = "X Y Z H CX CY CZ Swap ISwap XX YY ZZ CCX CCY CCZ"
_FIXED_POWERS: dict[tuple[str, float], str] = {
    **{(name, 1): name for name in ("x", "y", "z", "h", "cx", "cy", "cz", "swap", "iswap", "ccx", "ccz")},
    **{(base, 0.5): name for base, name in {"x": "sx", "z": "s", "cx": "csx", "cz": "cs"}.items()},
    **{(base, -0.5): name for base, name in {"x": "sxdg", "z": "sdg", "cz": "csdg"}.items()},
    ("z", 0.25): "t",
    ("z", -0.25): "tdg",
}
_NAMES_BY_SHIFT = {("z", 0): "p", ("cz", 0): "cp", **{(2 * axis, -0.5): f"r{2 * axis}" for axis in "xyz"}}
CHANNEL_PATTERN = re.compile("reset|initialize|kraus|_flip|_depolarize|_damp|_random_|_mixed_")
_QASM_U_HAS_PHASE = np.isclose(cirq.unitary(QasmUGate(0, 0.5, 0))[0, 0], 1)
"""Early releases omit the global phase of OpenQASM's U, which is observable if the gate is controlled."""


def _make_node(name: str, *params: Any, data: Any = (), style: tuple[str, ...] = ()) -> Node:
    values = data if isinstance(data, str) else np.asarray(data, dtype=complex).ravel().tolist()
    return {"name": name, "params": list(params), "data": values, "style": list(style)}


def _to_radians(*exponents: Any) -> list[Any]:
    return [exponent * math.pi for exponent in exponents]


def _import_power(gate: Any, base: str) -> list[Node]:
    exponent, shift = gate.exponent, gate.global_shift
    if cirq.qid_shape(gate)[0] == 2:
        if shift == 0 and not isinstance(exponent, sympy.Basic) and (base, exponent) in _FIXED_POWERS:
            return [_make_node(_FIXED_POWERS[base, exponent])]
        if (base, shift) in _NAMES_BY_SHIFT:
            return [_make_node(_NAMES_BY_SHIFT[base, shift], *_to_radians(exponent))]
    return [_make_node(f"{base}_pow", *_to_radians(exponent), data=[shift])]


def _import_phased_power(name: str, gate: Any) -> list[Node]:
    return [_make_node(name, *_to_radians(gate.exponent, gate.phase_exponent), data=[gate.global_shift])]


class _Phase(sympy.Function):  # type: ignore[misc]
    """Replaces `sympy.arg`, which in older releases divides by zero on an imaginary number."""

    @classmethod
    def eval(cls, number: Any) -> Any:
        return None if number.free_symbols else sympy.Float(cmath.phase(complex(number)))


def _import_phase(coefficient: Any) -> Node:
    if not isinstance(coefficient, sympy.Basic):
        return _make_node("gphase", cmath.phase(coefficient))
    base, exponent = coefficient.as_base_exp()
    if base.is_number and math.isclose(abs(complex(base)), 1):
        return _make_node("gphase", cmath.phase(complex(base)) * exponent)
    return _make_node("gphase", _Phase(coefficient))


def _get_letters(paulis: Any) -> str:
    return "".join("IXYZ"[index] for index in paulis.pauli_mask)


def _import_pauli_string(gate: Any) -> list[Node]:
    product = [_make_node("pauli", data=_get_letters(gate))] if len(gate) else []
    return product + ([] if product and gate.coefficient == 1 else [_import_phase(gate.coefficient)])


def _import_identity(gate: Any) -> list[Node]:
    shape = cirq.qid_shape(gate)
    if not shape:
        return []
    return [_make_node("id") if shape == (2,) else _make_node("unitary", data=np.eye(math.prod(shape)))]


def _import_diagonal(gate: Any, style: tuple[str, ...] = ()) -> list[Node]:
    return [_make_node("diagonal", data=np.exp(1j * np.array(gate._diag_angles_radians)), style=style)]


def _import_qasm_u(gate: Any) -> list[Node]:
    theta, phi, lam = _to_radians(gate.theta, gate.phi, gate.lmda)
    u_gate = _make_node("u", theta, phi, lam, style=("qasm-u",))
    return [u_gate] if _QASM_U_HAS_PHASE else [u_gate, _make_node("gphase", -(phi + lam) / 2)]


def _import_interaction(gate: Any) -> list[Node]:
    pairs = ((gate.pauli0, gate.invert0), (gate.pauli1, gate.invert1))
    axes = "".join(str(pauli).lower() if is_inverted else str(pauli) for pauli, is_inverted in pairs)
    return [_make_node("cirq_pauli_interaction", *_to_radians(gate.exponent), data=axes)]


def _make_channel_importer(name: str, *fields: str) -> Callable[[Any], list[Node]]:
    return lambda gate: [_make_node(f"cirq_{name}", data=[getattr(gate, field) for field in fields])]


def _import_mixture(gate: Any) -> list[Node]:
    (probability, matrix), *other_terms = gate._mixture
    if len(other_terms) == 1 and np.allclose([matrix, other_terms[0][1]], [cirq.unitary(cirq.H), np.eye(2)]):
        return [_make_node("cirq_mixed_h", data=[probability])]
    return _import_matrix(gate)


def _import_matrix(gate: Any) -> list[Node]:
    if cirq.has_unitary(gate):
        return [_make_node("unitary", data=cirq.unitary(gate))]
    return [_make_node("kraus", data=cirq.kraus(gate))]


_IMPORTERS: dict[str, Callable[[Any], list[Node]]] = {
    **{f"{prefix}PowGate": partial(_import_power, base=prefix.lower()) for prefix in _POWER_GATES.split()},
    "Rx": lambda gate: [_make_node("rx", gate._rads)],
    "Ry": lambda gate: [_make_node("ry", gate._rads)],
    "Rz": lambda gate: [_make_node("rz", gate._rads)],
    "MSGate": lambda gate: [_make_node("cirq_ms", gate.rads)],
    "PhasedXPowGate": lambda gate: (
        [_make_node("r", *_to_radians(gate.exponent, gate.phase_exponent))]
        if gate.global_shift == -0.5
        else _import_phased_power("phased_x_pow", gate)
    ),
    "PhasedISwapPowGate": partial(_import_phased_power, "phased_iswap_pow"),
    "PhasedXZGate": lambda gate: [
        _make_node("cirq_phased_xz", *_to_radians(gate.x_exponent, gate.z_exponent, gate.axis_phase_exponent))
    ],
    "FSimGate": lambda gate: [_make_node("cirq_fsim", gate.theta, gate.phi)],
    "PhasedFSimGate": lambda gate: [
        _make_node("cirq_phased_fsim", gate.theta, gate.zeta, gate.chi, gate.gamma, gate.phi)
    ],
    "CSwapGate": lambda _: [_make_node("cswap")],
    "IdentityGate": _import_identity,
    "WaitGate": lambda gate: [_make_node("delay")] if cirq.num_qubits(gate) == 1 else _import_identity(gate),
    "GlobalPhaseGate": lambda gate: [_import_phase(gate.coefficient)],
    "MatrixGate": lambda gate: [_make_node("unitary", data=gate._matrix)],
    "DiagonalGate": _import_diagonal,
    "TwoQubitDiagonalGate": partial(_import_diagonal, style=("fixed-width",)),
    "ThreeQubitDiagonalGate": partial(_import_diagonal, style=("fixed-width",)),
    "QubitPermutationGate": lambda gate: [_make_node("permutation", data=np.argsort(gate.permutation))],
    "QuantumFourierTransformGate": lambda gate: (
        _import_matrix(gate) if gate._without_reverse else [_make_node("cirq_qft")]
    ),
    "PhaseGradientGate": lambda gate: [_make_node("cirq_phase_gradient", *_to_radians(gate.exponent))],
    "QasmUGate": _import_qasm_u,
    "BaseDensePauliString": _import_pauli_string,
    "PauliStringPhasorGate": lambda gate: [
        _make_node(
            "cirq_pauli_phasor",
            *_to_radians(gate.exponent_neg, gate.exponent_pos),
            data=_get_letters(gate.dense_pauli_string),
        )
    ],
    "PauliInteractionGate": _import_interaction,
    "ResetChannel": lambda _: [_make_node("reset")],
    "StatePreparationChannel": lambda gate: [_make_node("initialize", data=gate._state)],
    "BitFlipChannel": _make_channel_importer("bit_flip", "p"),
    "PhaseFlipChannel": _make_channel_importer("phase_flip", "p"),
    "DepolarizingChannel": lambda gate: _make_channel_importer(
        "depolarize_pair" if gate.n_qubits == 2 else "depolarize", "p"
    )(gate),
    "AsymmetricDepolarizingChannel": _make_channel_importer("asymmetric_depolarize", "p_x", "p_y", "p_z"),
    "AmplitudeDampingChannel": _make_channel_importer("amplitude_damp", "gamma"),
    "GeneralizedAmplitudeDampingChannel": _make_channel_importer("generalized_amplitude_damp", "p", "gamma"),
    "PhaseDampingChannel": _make_channel_importer("phase_damp", "gamma"),
    "RandomGateChannel": lambda gate: (
        _make_channel_importer("random_h", "probability")(gate)
        if gate.sub_gate == cirq.H
        else _import_matrix(gate)
    ),
    "MixedUnitaryChannel": _import_mixture,
}


def import_gate(gate: Any) -> list[Node]:
    """Return nodes for `gate` and any global phase, without qubits and with unconverted angles."""
    names = (base.__name__ for base in type(gate).__mro__)
    return next((_IMPORTERS[name] for name in names if name in _IMPORTERS), _import_matrix)(gate)
