"""Lowering of the standard gates, with positive controls and inverses, to the gate set of a text format."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import pi

import numpy as np

from qcross.errors import UntranslatableError
from qcross.lowering import synthesis
from qcross.lowering.decompositions import decompose_pauli_rotation, make_global_phase
from qcross.program import INVERSE, Angle, Body, Formula, Operation, Symbol, make_control
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import get_targets

MAX_VECTOR_QUBITS = 16
MAX_MATRIX_QUBITS = 8

_SYNONYMS = {"p": "u1", "u1": "p", "cp": "cu1", "cu1": "cp", "u": "u3"}
_CONTROLLED_GATES = {
    **{f"c{name}": (name, 1) for name in "x y z h s sdg sx p rx ry rz u1 u3 swap".split()},  # noqa: SIM905
    "ccx": ("x", 2),
    "ccz": ("z", 2),
    "c3x": ("x", 3),
    "c4x": ("x", 4),
    "c3sx": ("sx", 3),
}
"""Each gate's base gate and control count."""


def _make_rotations(qubit: int, *rotations: tuple[str, Angle]) -> Body:
    return tuple(Operation(name, (qubit,), (angle,)) for name, angle in rotations)


def _decompose_u(qubit: int, theta: Angle, phi: Angle, lam: Angle) -> Body:
    return (
        *_make_rotations(qubit, ("rz", lam), ("ry", theta), ("rz", phi)),
        make_global_phase((phi + lam) / 2.0),
    )


def _decompose_phase(qubit: int, angle: Angle) -> Body:
    return (*_make_rotations(qubit, ("rz", angle)), make_global_phase(angle / 2.0))


def _decompose_xx_yy(qubits: tuple[int, int], xx: Angle, yy: Angle, phased_qubit: int, phase: Angle) -> Body:
    rotations = Operation("rxx", qubits, (xx,)), Operation("ryy", qubits, (yy,))
    return (
        *_make_rotations(phased_qubit, ("rz", phase)),
        *rotations,
        *_make_rotations(phased_qubit, ("rz", -phase)),
    )


def _make_pauli_decomposition(paulis: str) -> Callable[[int, int, Angle], Body]:
    return lambda first, second, angle: decompose_pauli_rotation(paulis, (first, second), angle)


_DECOMPOSITIONS: Mapping[str, Callable[..., Body]] = {
    "p": _decompose_phase,
    "u1": _decompose_phase,
    "u": _decompose_u,
    "u3": _decompose_u,
    "u2": lambda qubit, phi, lam: _decompose_u(qubit, pi / 2, phi, lam),
    "rx": lambda qubit, theta: _make_rotations(qubit, ("rz", pi / 2), ("ry", theta), ("rz", -pi / 2)),
    "r": lambda qubit, theta, phi: _make_rotations(qubit, ("rz", -phi), ("rx", theta), ("rz", phi)),
    "sx": lambda qubit: (*_make_rotations(qubit, ("rx", pi / 2)), make_global_phase(pi / 4)),
    "sxdg": lambda qubit: (*_make_rotations(qubit, ("rx", -pi / 2)), make_global_phase(-pi / 4)),
    "sdg": lambda qubit: _make_rotations(qubit, ("p", -pi / 2)),
    "tdg": lambda qubit: _make_rotations(qubit, ("p", -pi / 4)),
    "swap": lambda *qubits: tuple(Operation("cx", qubits[::step]) for step in (1, -1, 1)),
    "cu": lambda control, target, *angles: (
        *_make_rotations(control, ("p", angles[3])),
        Operation("cu3", (control, target), angles[:3]),
    ),
    **{f"r{paulis.lower()}": _make_pauli_decomposition(paulis) for paulis in ("XX", "YY", "ZZ", "ZX")},
    "xx_plus_yy": lambda a, b, theta, beta: _decompose_xx_yy((a, b), theta / 2.0, theta / 2.0, a, beta),
    "xx_minus_yy": lambda a, b, theta, beta: _decompose_xx_yy((a, b), theta / 2.0, theta / -2.0, b, -beta),
}
"""Functions of a gate's qubits and then its angles, which may be symbolic. Each preserves the global phase."""


@dataclass(frozen=True)
class GateSet:
    """A set of gates that includes `h`, `x`, `ry`, `rz`, `cx` and `ccx`."""

    names: Collection[str]
    has_modifiers: bool

    def lower_gate(self, gate: Operation) -> Iterator[Operation]:
        """Yield gates of this set that equal the unitary `gate` up to a global phase."""
        targets = get_targets(gate)
        controls = gate.qubits[: len(gate.qubits) - len(targets)]
        is_inverse = bool(gate.modifiers.count(INVERSE) % 2)
        return self._lower_base_gate(replace(gate, qubits=targets, modifiers=()), controls, is_inverse)

    def _lower_base_gate(
        self, gate: Operation, controls: tuple[int, ...], is_inverse: bool
    ) -> Iterator[Operation]:
        name = gate.name if gate.name in self.names else _SYNONYMS.get(gate.name, gate.name)
        if is_inverse and name in ("ry", "rz", "gphase", "x"):
            gate, is_inverse = replace(gate, params=tuple(-angle for angle in gate.params)), False
        modifiers = (make_control(*[1] * len(controls)),) * bool(controls) + (INVERSE,) * is_inverse
        # Specifications disagree on the global phase of u2 and u3, which a control would expose.
        if name in self.names and (not modifiers or (self.has_modifiers and name not in ("u2", "u3"))):
            yield Operation(name, controls + gate.qubits, gate.params, modifiers)
        elif gate.name in _CONTROLLED_GATES:
            name, count = _CONTROLLED_GATES[gate.name]
            base_gate = Operation(name, gate.qubits[count:], gate.params)
            yield from self._lower_base_gate(base_gate, controls + gate.qubits[:count], is_inverse)
        elif name == "gphase" and not controls:
            return
        elif name == "gphase" and (self.has_modifiers or len(controls) == 1):
            yield from self._lower_base_gate(Operation("p", controls[-1:], gate.params), controls[:-1], False)
        elif name in ("gphase", "ry", "rz", "x"):
            yield from self._lower_gates(_decompose_controls(gate, controls), (), False)
        else:
            yield from self._lower_gates(_decompose_gate(gate), controls, is_inverse)

    def _lower_gates(
        self, body: Iterable[object], controls: tuple[int, ...], is_inverse: bool
    ) -> Iterator[Operation]:
        gates = [gate for gate in body if isinstance(gate, Operation)]
        for gate in reversed(gates) if is_inverse else gates:
            yield from self._lower_base_gate(gate, controls, is_inverse)


def _decompose_controls(gate: Operation, controls: tuple[int, ...]) -> Iterable[Operation]:
    if gate.name == "gphase":
        return synthesis.synthesize_controlled_phase(gate.params[0], controls)
    if gate.name != "x":
        return synthesis.synthesize_controlled_rotation(gate.name, gate.params[0], controls, gate.qubits[0])
    if len(controls) <= 2:
        return [Operation("c" * len(controls) + "x", controls + gate.qubits)]
    hadamard = Operation("h", gate.qubits)
    return [hadamard, *synthesis.synthesize_controlled_phase(pi, controls + gate.qubits), hadamard]


def _decompose_gate(gate: Operation) -> Iterable[object]:
    if decompose := _DECOMPOSITIONS.get(gate.name):
        return decompose(*gate.qubits, *gate.params)
    angles = [angle for angle in gate.params if not isinstance(angle, Symbol | Formula)]
    if len(angles) < len(gate.params):
        raise UntranslatableError(f"{gate.name} with a symbolic angle; use --bind")
    max_qubits = MAX_VECTOR_QUBITS if gate.name in ("prepare", "diagonal") else MAX_MATRIX_QUBITS
    if len(gate.qubits) > max_qubits:
        raise UntranslatableError(f"{gate.name} on more than {max_qubits} qubits")
    if gate.name == "prepare":
        return synthesis.synthesize_state(np.array(gate.data, dtype=complex), gate.qubits)
    if gate.name == "diagonal":
        return synthesis.synthesize_diagonal(np.angle(np.array(gate.data, dtype=complex)), gate.qubits)
    (matrix,) = GATE_DEFINITIONS[gate.name].kraus(angles, gate.data, (2,) * len(gate.qubits))
    return synthesis.synthesize_unitary(matrix, gate.qubits)
