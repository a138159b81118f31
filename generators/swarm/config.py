"""The swarm configuration: the features and gates that are enabled for one program."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from random import Random

from bloqs import GATES
from qcross.cases import ProgramConstraints
from qcross.program.features import GATE_PREFIX, STYLE_PREFIX
from qcross.program.gates import GATE_DEFINITIONS, GateDefinition

PRIMARY_FEATURE_WEIGHTS = {
    "if": 7,
    "mid-measure": 4,
    "block": 5,
    "symbol": 4,
    "control": 4,
    "channel": 4,
    "inverse": 2.5,
    "power": 2.5,
    "for": 2.5,
    "while": 2,
    "switch": 2,
    "store": 2,
    "fork": 2,
    "odd-name": 2.5,
    "earlier-record": 2,
    "qudit": 1.2,
    "pauli-measure": 1,
    "invert-mask": 1.2,
    "confusion": 1,
}

SECONDARY_FEATURE_PROBABILITIES = {
    "measure": 0.5,
    "wide-gate": 0.8,
    "qubit-registers": 0.2,
    "loose-qubit": 0.08,
    "loose-bit": 0.12,
    "partial-measure": 0.6,
    "rewritten-bit": 0.6,
    "unwritten-bit": 0.3,
    "inner-measure": 0.6,
    "nested": 0.5,
    "empty-body": 0.15,
    "else": 0.5,
    "expression": 0.45,
    "wide-read": 0.7,
    "variable": 0.5,
    "loop-index": 0.6,
    "test-last": 0.5,
    "break": 0.35,
    "continue": 0.25,
    "formula": 0.65,
    "stacked-modifiers": 0.6,
    "open-control": 0.6,
    "multi-control": 0.6,
    "fractional-power": 0.5,
}
"""The probability of enabling each variation of a primary feature."""

FEATURE_DEPENDENCIES = {
    feature: tuple(dependencies.split())
    for features, dependencies in {
        "mid-measure partial-measure key loose-bit": "measure",
        "if switch pauli-measure invert-mask confusion rewritten-bit": "mid-measure",
        "while": "mid-measure inner-measure rewritten-bit",
        "else expression wide-read": "if",
        "earlier-record": "if key rewritten-bit",
        "variable": "store",
        "test-last": "while",
        "loop-index": "for",
        "jump": "break",
        "break continue": "for",
        "inner-measure": "block mid-measure",
        "nested empty-body named-block": "block",
        "formula odd-symbol": "symbol",
        "stacked-modifiers open-control multi-control": "control",
        "fractional-power": "power",
    }.items()
    for feature in features.split()
}
"""The features that each feature requires."""

CORRELATED_FEATURES = {
    "block": "mid-measure control inverse nested",
    "for": "if switch nested break",
    "while": "if for nested",
    "switch": "for nested break",
    "jump": "if switch nested",
    "store": "if expression",
    "if": "earlier-record",
    "earlier-record": "block",
    "control": "inverse stacked-modifiers",
    "fork": "control inverse stacked-modifiers",
    "pauli-measure": "invert-mask",
    "confusion": "invert-mask",
    "odd-name": "if qubit-registers",
    "loose-qubit": "qubit-registers",
    "gate:prepare": "inverse",
}
"""The features that interact with each key, and are enabled with it at `_CORRELATION_PROBABILITY`."""
_CORRELATION_PROBABILITY = 0.3

_GATE_FAMILIES = (
    "x rx sx sxdg r cx csx crx rxx ccx",
    "y ry cy cry ryy h",
    "z s sdg t tdg rz p u1 cz cs cp crz rzz ccz diagonal gphase",
    "swap permutation iswap dcx cswap cx barrier",
    "h x z s cx cz swap",
    "u u2 u3 cu cu3 unitary",
    "pauli pauli_rotation x y z rxx rzz rzx",
)
"""Gates that commute, merge or cancel with one another."""
_COMMON_GATES = "h x z s t sx rx ry rz p u cx cz swap ccx reset barrier gphase unitary"
"""Most passes match these gates, so they have higher weights."""
_SUPERPOSITION_GATES = ("h", "h", "h", "ry", "rx", "sx", "u", "u3")
_STYLE_PROBABILITY = 0.2

NAMED_FEATURES = {"odd-name": 1, "odd-symbol": 1, "named-block": 2}
"""The weight of each feature that can take its names from the SDK's identifiers."""
_NAME_PROBABILITY = 0.15
_SPECIAL_CHARACTER_PROBABILITY = 0.3


@dataclass(frozen=True)
class SwarmConfig:
    features: frozenset[str]
    required_features: frozenset[str]
    gates: tuple[GateDefinition, ...]
    superposition_gate: GateDefinition | None
    """A gate that creates a superposition, or None if the constraints allow none."""
    rng: Random
    identifiers: tuple[str, ...] = ()
    """The SDK's identifiers, if this program takes its names from `NameSampler`."""

    def __contains__(self, feature: str) -> bool:
        return feature in self.features

    def should_use(self, feature: str, probability: float = 0.5) -> bool:
        """Decide at random whether to use `feature` once. `probability` applies if it is enabled but not required."""
        probability = 0.9 if feature in self.required_features else probability
        return feature in self.features and self.rng.random() < probability


def sample_config(rng: Random, constraints: ProgramConstraints) -> SwarmConfig:
    allowed, required = constraints.features, constraints.required_features
    weights = {
        name: weight for name, weight in PRIMARY_FEATURE_WEIGHTS.items() if _is_gate_allowed(name, allowed)
    }
    feature_count = rng.choice((0, 1, 1, 1, 2, 2, 2, 3, 3, 5)) if weights else 0
    primary = rng.choices(list(weights), list(weights.values()), k=feature_count) if feature_count else []
    probabilities = SECONDARY_FEATURE_PROBABILITIES
    secondary = [feature for feature, probability in probabilities.items() if rng.random() < probability]
    gates = _sample_gate_subset(rng, constraints, _add_dependencies([*primary, *required]))
    for feature in (*primary, *sorted(required), *secondary, *(GATE_PREFIX + gate.name for gate in gates)):
        for correlated_feature in CORRELATED_FEATURES.get(feature, "").split():
            if rng.random() < _CORRELATION_PROBABILITY:
                primary += [correlated_feature] if correlated_feature in weights else []
                secondary += [correlated_feature] if correlated_feature in probabilities else []
    features = _add_dependencies([*primary, *required]).union(secondary, ["key"])
    features.update(STYLE_PREFIX + style for style in constraints.styles if rng.random() < _STYLE_PROBABILITY)
    if "jump" not in allowed:
        features -= {"break", "continue"}
    gate_names = [name for name in _SUPERPOSITION_GATES if GATE_PREFIX + name in allowed]
    superposition_gate = GATE_DEFINITIONS[rng.choice(gate_names)] if gate_names else None
    name_features = _sample_name_features(rng, constraints)
    features |= _add_dependencies(name_features)
    identifiers = constraints.identifiers if name_features else ()
    return SwarmConfig(allowed & features, required, gates, superposition_gate, rng, identifiers)


def _sample_name_features(rng: Random, constraints: ProgramConstraints) -> list[str]:
    """Return the features that take names from `NameSampler`. Most programs have none."""
    names = [name for name in NAMED_FEATURES if _is_gate_allowed(name, constraints.features)]
    if not (constraints.identifiers and names) or rng.random() >= _NAME_PROBABILITY:
        return []
    selected_names = rng.choices(names, [NAMED_FEATURES[name] for name in names], k=rng.choice((1, 1, 2)))
    return selected_names + ["special-characters"] * (rng.random() < _SPECIAL_CHARACTER_PROBABILITY)


def _add_dependencies(features: Iterable[str]) -> set[str]:
    closures = (_add_dependencies(FEATURE_DEPENDENCIES.get(name, ())) | {name} for name in features)
    return set[str]().union(*closures)


@lru_cache(maxsize=1 << 14)
def _is_gate_allowed(feature: str, features: frozenset[str]) -> bool:
    return _add_dependencies([feature]) <= features


class _GateGroup:
    def __init__(self, gates: list[GateDefinition]) -> None:
        self._gates, self._cumulative_weights = gates, list(accumulate(map(_get_gate_weight, gates)))

    def sample_gates(self, rng: Random, count: int) -> list[GateDefinition]:
        return rng.choices(self._gates, cum_weights=self._cumulative_weights, k=count) if self._gates else []


@lru_cache(maxsize=1 << 10)
def _group_gates(features: frozenset[str]) -> dict[str, _GateGroup]:
    """Group the gate definitions in `features` by role."""
    definitions = [gate for name, gate in sorted(GATE_DEFINITIONS.items()) if GATE_PREFIX + name in features]
    unitaries = [gate for gate in definitions if gate.is_unitary]
    rotations = [gate for gate in unitaries if gate.num_params]
    groups = {
        "any": unitaries,
        "single": [gate for gate in unitaries if gate.num_qubits == 1 and gate.name != "delay"],
        "pair": [gate for gate in unitaries if gate.num_qubits == 2],
        "wide": [gate for gate in unitaries if (gate.num_qubits or 0) > 2],
        "symbol": rotations,
        "fork": rotations,
        "control": [gate for gate in unitaries if gate.name in ("x", "z", "p", "u", "cx", "swap", "gphase")],
        "qudit": [gate for gate in unitaries if gate.supports_qudits],
        "channel": [gate for gate in definitions if not gate.is_unitary and "channel" in features],
        **{family: [gate for gate in unitaries if gate.name in family.split()] for family in _GATE_FAMILIES},
    }
    return {role: _GateGroup(gates) for role, gates in groups.items()}


def _get_gate_weight(definition: GateDefinition) -> float:
    if definition.name in _COMMON_GATES.split():
        return 12 if definition.name in ("cx", "reset") else 5
    return 1 if definition.name in GATES else 2


def _sample_gate_subset(
    rng: Random, constraints: ProgramConstraints, features: set[str]
) -> tuple[GateDefinition, ...]:
    """Return a small subset, so that equal gates are often adjacent, which triggers compiler optimizations."""
    groups, required = _group_gates(constraints.features), sorted(constraints.required_features)
    gates = [GATE_DEFINITIONS[name.removeprefix(GATE_PREFIX)] for name in required if GATE_PREFIX in name]
    gates += groups["single"].sample_gates(rng, 1)
    gates += groups["pair"].sample_gates(rng, rng.random() < 0.7)
    gates += groups["wide"].sample_gates(rng, "wide-gate" in required or rng.random() < 0.08)
    if rng.random() < 0.3:
        gates += groups[rng.choice(_GATE_FAMILIES)].sample_gates(rng, rng.randint(3, 6))
    else:
        gates += groups["any"].sample_gates(rng, rng.choice((1, 1, 2, 2, 3, 5)))
    for feature, qubit_count in {"symbol": 2, "fork": 2, "control": 1, "qudit": 2, "channel": 2}.items():
        if feature in features:
            gates += groups[feature].sample_gates(rng, qubit_count)
    return tuple(gates)
