"""Generates gates, channels and their modifiers."""

from dataclasses import replace

import numpy as np

from qcross import reference
from qcross.program import INVERSE, Angle, Block, Modifier, Operation, Program, walk
from qcross.program.gates import GateDefinition

from ..angles import sample_near_special_angle
from .config import SwarmConfig
from .formulas import AngleSampler
from .wires import Scope, WireAllocator

_DIRECTIVES = ("barrier", "delay")
_MODIFIERS = ("control", "inverse", "power", "fork")
_NUMERIC_ONLY_GATES = ("rv",)
_MAX_DATA_QUBITS = 3


class OperationGenerator:
    def __init__(self, config: SwarmConfig, wires: WireAllocator) -> None:
        self._config, self._rng, self._wires = config, config.rng, wires
        self._angles = AngleSampler(config, wires.name_sampler)
        self._modifier_kinds = [kind for kind in _MODIFIERS if kind in config]
        self._max_arity = wires.width if "wide-gate" in config else 2

    def generate_operations(self, scope: Scope) -> list[Operation]:
        for definition in self._rng.sample(self._config.gates, len(self._config.gates)):
            if nodes := self.apply_gate(definition, scope):
                return nodes
        return []

    def apply_gate(self, definition: GateDefinition, scope: Scope) -> list[Operation]:
        """Return operations that apply `definition` to qubits of `scope`, or [] if `scope` does not allow it."""
        is_gate = definition.is_unitary and definition.name not in (*_DIRECTIVES, "prepare")
        if scope.is_unitary and not is_gate:
            return []
        wires = list(scope.qubits) if definition.supports_qudits else self._wires.list_qubits(scope)
        if definition.name == "prepare":
            wires = [wire for wire in wires if wire not in self._wires.used_wires and not scope.depth]
        max_arity = len(wires) if definition.name == "barrier" else min(len(wires), self._max_arity)
        if (qubit_count := definition.num_qubits) is None:
            max_width = min(max_arity, _MAX_DATA_QUBITS) if definition.sample_data else max_arity
            qubit_count = self._rng.randint(1, max(1, max_width))
        if qubit_count > max_arity:
            return []
        node = self.make_operation(definition, self._wires.sample_wires(wires, qubit_count), scope)
        if is_gate and any(self._config.should_use(kind, 0.4) for kind in self._modifier_kinds):
            node = self._add_modifiers(node, scope)
        self._wires.used_wires.update(node.qubits)
        if definition.name == "prepare" and self._config.should_use("inverse"):
            return [node, replace(node, modifiers=(INVERSE,))]
        return [node]

    def make_operation(self, definition: GateDefinition, qubits: tuple[int, ...], scope: Scope) -> Operation:
        shape = tuple(self._wires.dimensions[wire] for wire in qubits)
        gate_data = definition.sample_data(self._rng, shape) if definition.sample_data else ()
        params = self._sample_params(definition.name, definition.num_params, scope)
        return Operation(definition.name, qubits, params, data=gate_data)

    def sample_variant(self, node: Operation, scope: Scope) -> Operation:
        """Return a variant of `node` that an optimizer is likely to merge or cancel with it."""
        rng = self._rng
        match rng.randrange(5):
            case 0 if not any(modifier.exponent % 1 for modifier in node.modifiers):
                return replace(node, params=self._sample_params(node.name, len(node.params), scope))
            case 1 if all(isinstance(angle, float) for angle in node.params) and not node.modifiers:
                return replace(node, params=tuple(0.0 - angle for angle in node.params))
            case 2 if len({self._wires.dimensions[wire] for wire in node.qubits}) == 1:
                return replace(node, qubits=tuple(rng.sample(node.qubits, len(node.qubits))))
            case 3 if node.params and isinstance(angle := node.params[0], float) and not node.modifiers:
                return replace(node, params=(sample_near_special_angle(rng) - angle, *node.params[1:]))
        return node

    def sample_modifiers(
        self, free_wires: list[int], *, can_fork: bool
    ) -> tuple[tuple[Modifier, ...], tuple[int, ...]]:
        """Return modifiers with integer exponents, and the prefix of `free_wires` that they use."""
        config, rng = self._config, self._rng
        kinds = [kind for kind in self._modifier_kinds if can_fork or kind != "fork"]
        modifiers: list[Modifier] = []
        used_count = 0
        depth = rng.choice((2, 2, 3)) if config.should_use("stacked-modifiers") else 1
        for kind in rng.choices(kinds, k=depth) if kinds else ():
            free_dimensions = [self._wires.dimensions[wire] for wire in free_wires[used_count:]]
            if kind == "inverse":
                modifiers.append(INVERSE)
            elif kind == "power":
                modifiers.append(Modifier("power", exponent=float(rng.choice((2, 2, 3, -1, -2, 0, 1, 4)))))
            elif kind == "fork" and free_dimensions[:1] == [2]:
                modifiers.append(Modifier("fork"))
            elif kind == "control" and free_dimensions:
                control_count = rng.choice((2, 2, 3, 4)) if config.should_use("multi-control") else 1
                sizes = free_dimensions[:control_count]
                state = (0 if config.should_use("open-control") else rng.randrange(1, size) for size in sizes)
                modifiers.append(Modifier("control", tuple(state)))
            used_count = sum(modifier.num_qubits for modifier in modifiers)
        return tuple(modifiers), tuple(free_wires[:used_count])

    def make_power_fractional(
        self, modifiers: tuple[Modifier, ...], target: Operation | Block
    ) -> tuple[Modifier, ...]:
        """Make the innermost power of `modifiers` fractional if that power of `target` is unambiguous."""
        angles = (angle for node in walk([target]) if isinstance(node, Operation) for angle in node.params)
        # SDKs raise a rotation to a power by scaling its angle, which is the principal power only for small angles.
        if not all(isinstance(angle, float) and abs(angle) < 1 for angle in angles):
            return modifiers
        program = Program(self._wires.width, (target,), dimensions=tuple(self._wires.dimensions))
        if self._wires.width > 4 or np.abs(np.linalg.eigvals(reference.unitary(program)) + 1).min() < 0.1:
            return modifiers
        exponent = self._rng.choice((0.5, 0.5, -0.5, 0.25, 1.5, 0.3, 1 / 3))
        return (*modifiers[:-1], Modifier("power", exponent=exponent))

    def should_use_fractional_power(self, modifiers: tuple[Modifier, ...]) -> bool:
        kinds = [modifier.kind for modifier in modifiers]
        is_applicable = kinds[-1:] == ["power"] and "fork" not in kinds
        return is_applicable and self._config.should_use("fractional-power", 0.7)

    def _add_modifiers(self, node: Operation, scope: Scope) -> Operation:
        other_wires = [wire for wire in scope.qubits if wire not in node.qubits]
        free_wires = self._rng.sample(other_wires, min(len(other_wires), self._max_arity - len(node.qubits)))
        modifiers, controls = self.sample_modifiers(free_wires, can_fork=bool(node.params))
        if self.should_use_fractional_power(modifiers):
            node = replace(node, params=tuple(round(self._rng.uniform(-0.9, 0.9), 2) for _ in node.params))
            modifiers = self.make_power_fractional(modifiers, node)
        fork_count = sum(modifier.kind == "fork" for modifier in modifiers)
        params = node.params + self._sample_params(node.name, len(node.params) * (2**fork_count - 1), scope)
        return replace(node, qubits=controls + node.qubits, params=params, modifiers=modifiers)

    def _sample_params(self, name: str, param_count: int, scope: Scope) -> tuple[Angle, ...]:
        if name in _NUMERIC_ONLY_GATES:
            return tuple(self._angles.sample_number() for _ in range(param_count))
        return tuple(self._angles.sample_angle(scope.loop_indices) for _ in range(param_count))
