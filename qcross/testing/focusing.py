"""Constraints and mutations that aim the generators at the gates that a transform rewrites.

A pass is usually wrong where another feature separates, modifies or parametrizes those gates.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from qcross.cases import ProgramConstraints
from qcross.program import Angle, Operation, Program, walk
from qcross.program.editing import map_angles
from qcross.program.features import GATE_PREFIX, get_gate_features, get_node_features
from qcross.program.gates import GATE_DEFINITIONS, GateDefinition
from qcross.program.instructions import get_qubits
from qcross.testing.inputs import sample_angle

_BOUNDARY_ANGLES, _OTHER_GATE = "boundary-angles", "other-gate"
_FOCUS_WEIGHTS = {
    "if": 4,
    "for": 1,
    "while": 1,
    "switch": 1,
    "mid-measure": 2,
    "store": 0.5,
    "gate:reset": 1,
    "block": 2,
    "control": 2,
    "inverse": 1,
    "power": 1,
    "fork": 1,
    "symbol": 3,
    "qubit-registers": 1,
    "invert-mask": 0.5,
    "pauli-measure": 0.5,
    _BOUNDARY_ANGLES: 4,
    _OTHER_GATE: 2,
}
"""A focused program requires one of these. It omits the others, so that their refusal does not skip it."""
_CONTEXT_GATES = ("h x", "h ry", "h x rz", "h rx cx", "h x s cz")
"""Each group has a gate that does not commute with any given one, and a gate that can end a while loop."""
_SEPARATION_PROBABILITY = 0.6


@dataclass(frozen=True)
class Focus:
    feature: str
    gates: list[GateDefinition]
    """One or two of the gates that the transform rewrites."""
    constraints: ProgramConstraints

    def mutate_program(self, program: Program, rng: Random) -> Program:
        if self.feature == _BOUNDARY_ANGLES:
            return map_angles(program, lambda angle: _sample_boundary_angle(angle, rng))
        return self._separate_gates(program, rng) if rng.random() < _SEPARATION_PROBABILITY else program

    def _separate_gates(self, program: Program, rng: Random) -> Program:
        """Surround a node that has the feature with a run of gates that the transform may merge or cancel."""
        body = program.operations
        feature = "measure" if self.feature == "mid-measure" else self.feature
        indices = [
            index
            for index, node in enumerate(body)
            if any(feature in get_node_features(child) for child in walk([node]))
        ]
        gates = [gate for gate in self.gates if gate.num_qubits and not gate.sample_data]
        if not (gates and body):
            return program
        index = rng.choice(indices or range(len(body)))
        node_qubits = get_qubits([body[index]])
        qubits = rng.sample(range(program.num_qubits), program.num_qubits)
        qubits.sort(key=lambda qubit: qubit not in node_qubits)
        qubits = qubits[: max(gate.num_qubits or 0 for gate in gates)]
        rng.shuffle(qubits)
        first, other = (
            Operation(
                gate.name,
                tuple(qubits[: gate.num_qubits]),
                tuple(sample_angle(rng) for _ in range(gate.num_params)),
            )
            for gate in (gates[0], gates[-1])
        )
        negated = replace(first, params=tuple(0.0 - angle for angle in first.params))
        run = rng.choice([(first, first), (first, negated), (first, other), (first, other, first)])
        split = rng.randrange(1, len(run))
        return replace(
            program, operations=(*body[:index], *run[:split], body[index], *run[split:], *body[index + 1 :])
        )


def sample_focus(constraints: ProgramConstraints, target_gates: Mapping[str, int], rng: Random) -> Focus:
    """Combine one feature with one or two of `target_gates`, on few qubits and among few other gates."""
    features = constraints.features
    names = [name for name in _FOCUS_WEIGHTS if name in features or name in (_BOUNDARY_ANGLES, _OTHER_GATE)]
    [feature] = rng.choices(names, [_FOCUS_WEIGHTS[name] for name in names])
    all_gates = _list_gates(features, constraints.max_qubits)
    candidates = [gate for gate in all_gates if gate.name in target_gates] or all_gates
    if feature in ("symbol", _BOUNDARY_ANGLES):
        rotations = [gate for gate in all_gates if gate.name in ("rx", "ry", "rz")]
        candidates = [gate for gate in candidates if gate.num_params] or rotations or candidates
    weights = [math.sqrt(target_gates.get(gate.name, 1)) for gate in candidates]
    gates = rng.choices(candidates, weights, k=rng.choice((1, 2)))
    required_gates = gates[:1]
    if feature == _OTHER_GATE:
        required_gates.append(rng.choice(all_gates))
        feature = GATE_PREFIX + required_gates[-1].name
    required_features = get_gate_features(*(gate.name for gate in required_gates)) | (features & {feature})
    kept_features = get_gate_features(*(gate.name for gate in gates), rng.choice(_CONTEXT_GATES))
    kept_features |= required_features | {"mid-measure"}  # Every condition needs a measurement.
    other_features = {name for name in features if name.startswith(GATE_PREFIX) or name in _FOCUS_WEIGHTS}
    qubit_count = max(gate.num_qubits or 1 for gate in required_gates) + rng.choice((0, 1, 1))
    focused_constraints = replace(
        constraints,
        features=features - (other_features - kept_features),
        required_features=required_features,
        max_qubits=min(constraints.max_qubits, qubit_count + (feature in ("control", "fork"))),
    )
    return Focus(feature, gates, focused_constraints)


@cache
def _list_gates(features: frozenset[str], qubit_count: int) -> list[GateDefinition]:
    """Return the unitary gates in `features` that fit on `qubit_count` qubits."""
    return [
        gate
        for name, gate in sorted(GATE_DEFINITIONS.items())
        if GATE_PREFIX + name in features and gate.is_unitary and (gate.num_qubits or 0) <= qubit_count
    ]


def _sample_boundary_angle(angle: Angle, rng: Random) -> Angle:
    """Keep `angle`, or return one near a special value, at an offset that the default tolerance can detect."""
    if rng.random() < 0.3:
        return angle
    offset = float(f"{rng.choice((1, -1)) * 10 ** rng.uniform(-5.5, -2):.1e}")
    return rng.choice((0, 0, 0, 0, 1, -1, 2, 4, 8)) * math.pi / 4 + offset
