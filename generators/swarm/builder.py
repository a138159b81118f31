"""Generates program bodies: operations, measurements, blocks and control flow."""

import math
from collections.abc import Sequence
from dataclasses import replace

from qcross.program import Block, Body, For, If, Instruction, Jump, Measure, Operation, Switch, While
from qcross.program.classical import Compute, Expression, Read, get_bit_width
from qcross.program.features import GATE_PREFIX
from qcross.program.instructions import get_bits, get_targets

from .config import SwarmConfig
from .expressions import ExpressionGenerator
from .memory import MemoryAllocator
from .operations import OperationGenerator
from .wires import Scope, WireAllocator

Nodes = Sequence[Instruction]
_GateTable = tuple[tuple[str, tuple[float, ...]], ...]

MAX_DEPTH = 3
MAX_BRANCHING_QUBITS = 6
"""Each qubit measured mid-circuit doubles the branch count of the reference simulator."""
_COMMON_LOOP_VALUES = ((0, 1), (0, 1), (0, 1, 2), (0, 1, 2))
_LOOP_VALUES = (*_COMMON_LOOP_VALUES, (0,), (1, 2), (1, 3), (2, 1, 0), (3, 0, 1), (-1, 1), (2, 2), ())
_BIT_FLIP_GATES: _GateTable = (("x", ()), ("y", ()), ("rx", (math.pi,)), ("ry", (math.pi,)))
_SUPERPOSITION_GATES: _GateTable = (("h", ()), ("rx", (2.8,)), ("ry", (2.8,)))


class BodyGenerator:
    def __init__(self, config: SwarmConfig, wires: WireAllocator, features: frozenset[str]) -> None:
        self._config, self._rng, self._wires, self._allowed_features = config, config.rng, wires, features
        self.memory = MemoryAllocator(config, wires)
        self.operations = OperationGenerator(config, wires)
        self._expressions = ExpressionGenerator(config, self.memory)
        self._branching_qubit_count = self._node_budget = 0
        simple_table = {"mid-measure": self._generate_measurement, "store": self._generate_store}
        compound_table = {
            "block": self._generate_block,
            "if": self._generate_if,
            "switch": self._generate_switch,
            "for": self._generate_for,
            "while": self._generate_while,
        }
        self._simple_generators = [simple_table[name] for name in simple_table if name in config]
        self._compound_generators = [compound_table[name] for name in compound_table if name in config]

    def generate_top_level(self, scope: Scope, node_count: int) -> list[Instruction]:
        """Return about `node_count` nodes, counting nested ones, and try each enabled node type at least once."""
        self._node_budget = node_count
        pending_generators = [*self._simple_generators, *self._compound_generators] if node_count else []
        self._rng.shuffle(pending_generators)
        nodes: list[Instruction] = []
        while self._node_budget > 0 or pending_generators:
            use_pending = pending_generators and self._rng.random() * self._node_budget < 2 * len(
                pending_generators
            )
            self._node_budget -= 1
            nodes += pending_generators.pop()(scope) if use_pending else self._generate_nodes(scope, nodes)
        return nodes

    def generate_final_measurements(self, scope: Scope) -> list[Measure]:
        """Return measurements of some or all qubits of `scope`, if the "measure" feature is enabled."""
        rng = self._rng
        unmeasured_qubits = (
            list(scope.qubits) if rng.random() < 0.5 else rng.sample(scope.qubits, len(scope.qubits))
        )
        if rng.random() < 0.35:
            unmeasured_qubits = unmeasured_qubits[: rng.randint(1, len(unmeasured_qubits))]
        # A non-computational measurement makes the reference simulator branch, even if it is terminal.
        is_computational = "mid-measure" not in self._config or not self._can_measure(
            scope, len(unmeasured_qubits)
        )
        nodes = []
        while unmeasured_qubits and "measure" in self._config:
            qubit_count = rng.choice((1, len(unmeasured_qubits), len(unmeasured_qubits)))
            qubits, unmeasured_qubits = (
                tuple(unmeasured_qubits[:qubit_count]),
                unmeasured_qubits[qubit_count:],
            )
            nodes.append(self.memory.generate_measurement(qubits, is_computational=is_computational))
        return nodes

    def _generate_body(self, scope: Scope) -> Body:
        if self._config.should_use("empty-body", 0.35):
            return ()
        inner_scope = replace(scope, depth=scope.depth + 1)
        nodes: list[Instruction] = []
        for _ in range(self._rng.choice((1, 1, 2, 2, 3, 4)) if self._node_budget > 0 else 1):
            self._node_budget -= 1
            nodes += self._generate_nodes(inner_scope, nodes)
        return tuple(nodes + self._generate_jump(inner_scope))

    def _generate_nodes(self, scope: Scope, previous_nodes: Nodes) -> Nodes:
        rng = self._rng
        generators = [] if scope.is_unitary else list(self._simple_generators)
        can_nest = "nested" in self._config and scope.depth < MAX_DEPTH and self._node_budget > -3
        if not scope.depth or can_nest:
            block_generators = [self._generate_block] if "block" in self._config else []
            generators += block_generators if scope.is_unitary else self._compound_generators
        if generators and rng.random() < 0.4 and (nodes := rng.choice(generators)(scope)):
            return nodes
        if previous_nodes and rng.random() < 0.25:
            original_node = rng.choice(previous_nodes[-3:])
            if isinstance(original_node, Operation) and original_node.name != "prepare":
                return [self.operations.sample_variant(original_node, scope)]
            if isinstance(original_node, Block) and not get_bits([original_node]):  # Reuse the subcircuit.
                return [original_node]
        return self.operations.generate_operations(scope)

    def _generate_block_variant(self, original: Block, scope: Scope) -> Nodes:
        """Return `original` with a new body, to expose SDK code that identifies blocks by name or qubits."""
        body = self._generate_body(replace(scope, qubits=get_targets(original), is_unitary=True, jumps=()))
        return [replace(original, body=body)] if self._has_valid_bodies(body) else []

    def _has_valid_bodies(self, *bodies: Body) -> bool:
        return all(bodies) or "empty-body" in self._config

    def _can_measure(self, scope: Scope, branching_qubit_count: int) -> bool:
        if scope.is_conditional and self.memory.is_keyed:  # A key's record count must not vary by shot.
            return False
        is_within_limit = self._branching_qubit_count + branching_qubit_count <= MAX_BRANCHING_QUBITS
        return is_within_limit and (not scope.depth or "inner-measure" in self._config)

    def _generate_measurement(self, scope: Scope) -> Nodes:
        # The size of an existing register allows it to be overwritten.
        register_sizes = [register.size for register in self.memory.list_readable_registers()]
        qubit_count = min(len(scope.qubits), self._rng.choice((1, 1, 1, 2, 2, 3, *register_sizes * 3)))
        branching_qubit_count = qubit_count * (scope.execution_count if self.memory.is_keyed else 1)
        if not qubit_count or not self._can_measure(scope, branching_qubit_count):
            return []
        self._branching_qubit_count += branching_qubit_count
        qubits = self._wires.sample_wires(list(scope.qubits), qubit_count)
        return [*self._generate_randomizing_gates(qubits, scope), self.memory.generate_measurement(qubits)]

    def _generate_randomizing_gates(self, qubits: Sequence[int], scope: Scope) -> list[Operation]:
        """Return gates that make a measurement of `qubits` nondeterministic, even from the all-zero state."""
        superposition_gate = self._config.superposition_gate
        return [
            self.operations.make_operation(superposition_gate, (qubit,), scope)
            for qubit in qubits
            if superposition_gate and self._wires.dimensions[qubit] == 2
            if self._rng.random() < (0.25 if qubit in self._wires.used_wires else 0.75)
        ]

    def _ensure_readable_register(self, scope: Scope) -> Nodes:
        nodes: list[Instruction] = []
        for min_record_count in (1, 2, 2) if "earlier-record" in self._config else (1,):
            record_count = max(self.memory.record_counts.values(), default=1)
            needs_measurement = record_count < min_record_count or not self.memory.list_readable_registers()
            if needs_measurement and "mid-measure" in self._config:
                nodes += self._generate_measurement(scope)
        return nodes

    def _generate_store(self, scope: Scope) -> Nodes:
        return [*self._ensure_readable_register(scope), *self._expressions.generate_store()]

    def _generate_branch(self, scope: Scope) -> Body:
        """Return a body that may be skipped at run time, and discard its record counts."""
        record_counts = self.memory.record_counts.copy()
        body = self._generate_body(scope)
        self.memory.record_counts = record_counts
        return body

    def _generate_if(self, scope: Scope) -> Nodes:
        setup_nodes = self._ensure_readable_register(scope)
        if not self.memory.list_readable_registers():
            return setup_nodes
        condition = self._expressions.generate_condition()
        scope = replace(scope, is_conditional=True)
        then_body = self._generate_branch(scope)
        else_body = self._generate_branch(scope) if self._config.should_use("else", 0.6) else ()
        node = If(condition, then_body, else_body)
        return [*setup_nodes, node] if self._has_valid_bodies(then_body) else setup_nodes

    def _generate_switch(self, scope: Scope) -> Nodes:
        rng = self._rng
        setup_nodes = self._ensure_readable_register(scope)
        if not self.memory.list_readable_registers():
            return setup_nodes
        switch_value = self._expressions.generate_subject()
        values = rng.sample(range(1 << get_bit_width(switch_value)), 1 << get_bit_width(switch_value))
        labels: list[tuple[int, ...]] = []
        for size in rng.choices((1, 1, 2), k=rng.randint(1, 3)):
            labels += [tuple(values[:size])] if values else []
            values = values[size:]
        labels += [()] if rng.random() < (0.6 if values else 0.1) else []
        scope = replace(scope, is_conditional=True)
        node = Switch(switch_value, tuple((label, self._generate_branch(scope)) for label in labels))
        return [*setup_nodes, node] if self._has_valid_bodies(*node.bodies) else setup_nodes

    def _generate_jump(self, scope: Scope) -> list[Instruction]:
        """Return at most one jump to end a body. Unconditional jumps are rarer, as they skip most of the loop."""
        jumps = scope.jumps if scope.is_conditional or self._rng.random() < 0.3 else ()
        if not (enabled_jumps := [kind for kind in jumps if self._config.should_use(kind, 0.6)]):
            return []
        return [Jump("break" if self._rng.choice(enabled_jumps) == "break" else "continue")]

    def _generate_for(self, scope: Scope) -> Nodes:
        values = self._rng.choice(_LOOP_VALUES)
        index = "ijk"[len(scope.loop_indices)] if self._config.should_use("loop-index", 0.8) else ""
        indices = (*scope.loop_indices, index) if index else scope.loop_indices
        executions = scope.execution_count * max(1, len(values))
        scope = replace(scope, jumps=("break", "continue"), loop_indices=indices, execution_count=executions)
        body = self._generate_branch(scope)
        return [For(body, values, index)] if self._has_valid_bodies(body) else []

    def _generate_while(self, scope: Scope) -> Nodes:
        """Return a loop that rotates and measures one qubit until the exit condition holds.

        No other node in the loop uses that qubit or its bit, so the loop terminates from any input state.
        """
        config, rng, memory = self._config, self._rng, self.memory
        is_random = scope.execution_count == 1 and self._branching_qubit_count < 3 and rng.random() < 0.25
        gates = _SUPERPOSITION_GATES if is_random else _BIT_FLIP_GATES
        rotations = [(name, angles) for name, angles in gates if GATE_PREFIX + name in self._allowed_features]
        qubits = self._wires.list_qubits(scope)
        if not (rotations and qubits and self._can_measure(scope, scope.execution_count)):
            return []
        self._branching_qubit_count += 4 if is_random else 1 + scope.execution_count
        qubit = rng.choice(qubits)
        test_last = "test-last" in config or (memory.is_keyed and "test-last" in self._allowed_features)
        randomizing_gates = self._generate_randomizing_gates([qubit], scope)
        measure: Measure = memory.generate_measurement((qubit,), is_computational=True)
        name, angles = rotations[0] if rng.random() < 0.6 else rng.choice(rotations)
        condition_update = (Operation(name, (qubit,), angles), measure)
        is_update_first = rng.random() < 0.4
        memory.reserved_registers.add(register := measure.bits[0][0])
        inner_scope = replace(
            scope,
            qubits=tuple(wire for wire in scope.qubits if wire != qubit),
            jumps=("break", "continue") if is_update_first else ("break",),
            execution_count=scope.execution_count * (50 if is_random else 2),
        )
        remaining_body = self._generate_branch(inner_scope)
        memory.reserved_registers.remove(register)
        bit_read = Read(measure.bits)
        conditions: list[Expression] = [bit_read, Compute("==", (bit_read, 1)), Compute("==", (bit_read, 0))]
        conditions += [Compute("not", (bit_read,))] if "expression" in config else []
        body = condition_update + remaining_body if is_update_first else remaining_body + condition_update
        first_measurement = [] if test_last and is_update_first else [measure]
        return [*randomizing_gates, *first_measurement, While(body, rng.choice(conditions), test_last)]

    def _generate_block(self, scope: Scope) -> Nodes:
        rng = self._rng
        if not scope.qubits:
            return []
        wires = rng.sample(scope.qubits, len(scope.qubits))
        size = rng.randint(1, len(wires))
        targets, free_wires = tuple(wires[:size]), wires[size:]
        sample_modifiers = self.operations.sample_modifiers
        modifiers, controls = sample_modifiers(free_wires, can_fork=False) if rng.random() < 0.5 else ((), ())
        is_unitary = scope.is_unitary or bool(modifiers)
        body = self._generate_body(replace(scope, qubits=targets, is_unitary=is_unitary, jumps=()))
        self._wires.used_wires.update(controls + targets)
        used_bits = get_bits(body)
        if self.memory.is_keyed or rng.random() < 0.3:
            used_bits = {bit for name, _ in used_bits for bit in self.memory.registers[name].bits}
        bits = sorted(used_bits) if self.memory.is_keyed else rng.sample(sorted(used_bits), len(used_bits))
        if self.operations.should_use_fractional_power(modifiers):
            modifiers = self.operations.make_power_fractional(modifiers, Block(body, targets))
        block = Block(body, controls + targets, tuple(bits), modifiers)
        has_variant = not any(modifier.exponent % 1 for modifier in modifiers) and rng.random() < 0.25
        if not self._has_valid_bodies(body):
            return []
        return [block, *(self._generate_block_variant(block, scope) if has_variant else ())]
