"""Imports a Cirq circuit as built-in types.

It applies the maps and key scopes of sub-circuits itself, without Cirq. The variable `qubits` orders the qubits,
including idle ones, and `values` holds the symbols' values.
"""

import cmath
import itertools
import os
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any

import cirq
import numpy as np
import sympy

from qcross.platforms.cirq.runtime.importer_gates import CHANNEL_PATTERN, import_gate
from qcross.platforms.cirq.runtime.importer_values import AngleImporter, import_conditions, is_piecewise
from qcross.runtime.errors import InvalidCircuitError

Node = dict[str, Any]
KeyPath = tuple[str, ...]


_CONTROLLED_NAMES = {("h", 1): "ch", ("x", 3): "c3x", ("x", 4): "c4x", ("sx", 3): "c3sx", ("y", 1): "cy"} | {
    (name, 1): f"c{name}" for name in ("rx", "ry", "rz")
}
# Cirq 1.8 added these classes. For an earlier release, the empty tuple matches nothing in `isinstance`.
_IF_CLASS: Any = getattr(cirq, "If", ())
_WHILE_CLASS: Any = getattr(cirq, "While", ())


@dataclass(frozen=True)
class _Scope:
    """The maps of the enclosing sub-circuits, innermost first."""

    qubit_indices: dict[Any, int]
    key_maps: tuple[Any, ...] = ()
    resolvers: tuple[dict[Any, Any], ...] = ()
    path: KeyPath = ()
    keys: set[KeyPath] = field(default_factory=set)
    """The keys that a condition in this scope can bind to."""

    def _map_key(self, key: Any) -> KeyPath:
        *path, name = str(key).split(":")
        return (*path, reduce(lambda old_key, names: names.get(old_key, old_key), self.key_maps, name))

    def write_key(self, key: Any) -> str:
        self.keys.add(full_path := self.path + self._map_key(key))
        return ":".join(full_path)

    def read_key(self, key: Any) -> str:
        candidates = [self.path[:depth] + self._map_key(key) for depth in range(len(self.path), -1, -1)]
        return ":".join(next((path for path in candidates if path in self.keys), candidates[-1]))


class _Importer:
    def __init__(self, values: dict[str, float]) -> None:
        self.key_sizes: dict[str, int] = {}
        self._angles = AngleImporter(values)

    def import_body(self, circuit: Any, scope: _Scope) -> list[Node]:
        nodes = []
        for moment in circuit.moments:
            used_bits: set[Any] = set()
            for operation in moment.operations:
                node = self.import_operation(operation, scope)
                bits = set() if "name" in node else set(_collect_items(node, "bits"))
                is_simultaneous = bits & used_bits and _has_measurement(operation)
                nodes.append(_add_styles(node, "simultaneous") if is_simultaneous else node)
                used_bits |= bits
        return nodes

    def import_operation(self, operation: Any, scope: _Scope) -> Node:
        if type(operation) is cirq.GateOperation:  # Fast path: `isinstance` is slow on abstract classes.
            return self.import_gate(operation.gate, operation.qubits, scope)
        if isinstance(operation, cirq.TaggedOperation):
            node = self.import_operation(operation.sub_operation, scope)
            return _add_styles(node, "tagged") if operation.tags else node
        if isinstance(operation, _WHILE_CLASS):
            node = self.import_condition(operation.conditions, scope)
            return node | {"kind": "while", "body": [self.import_operation(operation.sub_operation, scope)]}
        if isinstance(operation, (cirq.ClassicallyControlledOperation, _IF_CLASS)):
            node = self.import_condition(operation._conditions, scope)
            return node | {"kind": "if", "then": [self.import_operation(operation._sub_operation, scope)]}
        if isinstance(operation, cirq.ControlledOperation):
            target = self.import_operation(operation.sub_operation, scope)
            return _add_controls(target, operation.controls, operation.control_values, scope)
        if isinstance(operation, cirq.CircuitOperation):
            return self.import_subcircuit(operation, scope)
        return self.import_gate(operation.gate, operation.qubits, scope)

    def import_gate(self, gate: Any, qubits: Any, scope: _Scope) -> Node:
        if unknown_qubits := [qubit for qubit in qubits if qubit not in scope.qubit_indices]:
            raise InvalidCircuitError(f"The circuit has gained the qubit {unknown_qubits[0]!r}.")
        indices = [scope.qubit_indices[qubit] for qubit in qubits]
        if isinstance(gate, cirq.MeasurementGate | cirq.PauliMeasurementGate):
            return self.import_measurement(gate, indices, scope)
        if isinstance(gate, cirq.ControlledGate):
            control_count = gate.num_controls()
            target = self.import_gate(gate.sub_gate, qubits[control_count:], scope)
            return _add_controls(target, qubits[:control_count], gate.control_values, scope)
        if isinstance(gate, cirq.ParallelGate):
            copies = [self.import_gate(gate.sub_gate, [qubit], scope) for qubit in qubits]
            if len(copies) == 2 and copies[0].get("name") == "ry":
                return copies[0] | {"name": "cirq_parallel_ry", "qubits": indices}
            return _make_block(copies)
        if type(gate).__name__ == "_InverseCompositeGate":
            return _add_modifier(self.import_gate(gate._original, qubits, scope), {"kind": "inverse"})
        nodes = import_gate(gate)
        for node in nodes:
            node["style"] += ["piecewise"] * any(map(is_piecewise, node["params"]))
            node["qubits"] = [] if node["name"] == "gphase" else indices
            node["params"] = [self._angles.import_angle(angle, scope.resolvers) for angle in node["params"]]
        if not all(isinstance(item, str) or cmath.isfinite(item) for node in nodes for item in node["data"]):
            raise InvalidCircuitError(f"A gate holds a number that is not finite ({type(gate).__name__}).")
        return nodes[0] if len(nodes) == 1 else _make_block(nodes)

    def import_measurement(self, gate: Any, indices: list[int], scope: _Scope) -> Node:
        if isinstance(gate, cirq.PauliMeasurementGate):
            observable = gate.observable()
            size, pauli = 1, "".join("IXYZ"[index] for index in observable.pauli_mask)
            extra_fields = {"pauli": pauli, "invert": [0] if observable.coefficient == -1 else []}
            if (confusion := getattr(gate, "confusion_matrix", None)) is not None:  # Since Cirq 1.8.
                extra_fields["confusion"] = np.asarray(confusion, dtype=float).tolist()
        else:
            size = len(indices)
            extra_fields = {
                "invert": [index for index, is_inverted in enumerate(gate.invert_mask) if is_inverted],
                "confusion": _combine_confusion(gate.confusion_map, cirq.qid_shape(gate)),
            }
        key = scope.write_key(gate.key)
        if self.key_sizes.setdefault(key, size) != size:
            raise InvalidCircuitError(f"The key {key!r} is measured on different numbers of qubits.")
        return {"kind": "measure", "qubits": indices, "bits": [(key, i) for i in range(size)], **extra_fields}

    def import_subcircuit(self, op: Any, parent: _Scope) -> Node:
        repetitions, resolver = int(op.repetitions), op.param_resolver.param_dict
        # Keys that earlier loops measured under their own repetition ids are out of scope.
        visible_keys = {key for key in parent.keys if len(key) <= len(parent.path) + 1}
        indices = parent.qubit_indices
        scope = _Scope(
            indices | {alias: indices[qubit] for alias, qubit in op.qubit_map.items() if qubit in indices},
            (op.measurement_key_map, *parent.key_maps),
            ({sympy.Symbol(str(name)): value for name, value in resolver.items()}, *parent.resolvers),
            parent.path + tuple(op.parent_path),
            visible_keys | {parent.path + tuple(str(key).split(":")) for key in op._extern_keys},
        )
        maps = {"qubit-map": op.qubit_map, "key-map": op.measurement_key_map, "param-resolver": resolver}
        styles = [style for style, mapping in maps.items() if mapping]
        if op.use_repetition_ids and op.repetition_ids and _has_measurement(op):
            paths = [(*scope.path, repetition_id) for repetition_id in op.repetition_ids]
            scopes = [replace(scope, path=path, keys={*scope.keys}) for path in paths]
            blocks = [_make_block(self.import_body(op.circuit, inner_scope)) for inner_scope in scopes]
            return _make_block([_add_styles(block, *styles) for block in blocks])
        body = self.import_body(op.circuit, scope)
        parent.keys.update(scope.keys)
        if op.repeat_until:
            test = self.import_condition([op.repeat_until], scope)
            negation = {"operator": "not", "operands": [test["condition"]]}
            loop = {"kind": "while", "body": body, "condition": negation, "test_last": True}
            return _add_styles(loop, *styles, *test["style"])
        if repetitions != 1 and not all(map(_is_unitary, body)):
            return _add_styles({"kind": "for", "body": body, "values": list(range(repetitions))}, *styles)
        block = _add_styles(_make_block(body), *styles)
        if repetitions == -1:
            return _add_modifier(block, {"kind": "inverse"})
        return block if repetitions == 1 else _add_modifier(block, {"kind": "power", "exponent": repetitions})

    def get_bits(self, key: Any, scope: _Scope) -> list[tuple[str, int]]:
        name = scope.read_key(key)
        if name not in self.key_sizes:
            raise InvalidCircuitError(f"The key {name!r} is read before it is measured.")
        return [(name, index) for index in range(self.key_sizes[name])]

    def import_condition(self, conditions: Any, scope: _Scope) -> Node:
        condition, styles = import_conditions(conditions, partial(self.get_bits, scope=scope))
        return _add_styles({"condition": condition}, *styles)


def _add_styles(node: Node, *styles: str) -> Node:
    return node | {"style": list(dict.fromkeys([*node.get("style", ()), *styles]))}


def _has_measurement(operation: Any) -> bool:
    if isinstance(operation.untagged, _WHILE_CLASS):
        return _has_measurement(operation.untagged.sub_operation)
    if isinstance(operation.untagged, cirq.CircuitOperation):
        return any(map(_has_measurement, operation.untagged.circuit.all_operations()))
    return isinstance(operation.gate, cirq.MeasurementGate | cirq.PauliMeasurementGate)


def _is_unitary(node: Node) -> bool:
    if "name" in node:
        return not CHANNEL_PATTERN.search(node["name"])
    return node["kind"] == "block" and all(map(_is_unitary, node["body"]))


def _collect_items(tree: Any, name: str) -> Iterator[Any]:
    """Yield the items of every list called `name` in `tree`, at any depth."""
    if isinstance(tree, dict):
        yield from tree.get(name, ())
        children = [tree.get(key) for key in ("body", "then", "condition", "operands")]
        yield from _collect_items(children, name)
    elif isinstance(tree, list):
        for branch in tree:
            yield from _collect_items(branch, name)


def _make_block(body: list[Node]) -> Node:
    operands = {name: sorted(set(_collect_items(body, name))) for name in ("qubits", "bits")}
    return {"kind": "block", "body": body, **operands}


def _add_modifier(node: Node, modifier: Node, controls: tuple[int, ...] = ()) -> Node:
    if node.get("kind") == "if":
        return node | {"then": [_add_modifier(child, modifier, controls) for child in node["then"]]}
    modifiers = [modifier, *node.get("modifiers", ())]
    return node | {"qubits": [*controls, *node["qubits"]], "modifiers": modifiers}


def _add_controls(node: Node, controls: Any, values: Any, scope: _Scope) -> Node:
    indices = tuple(scope.qubit_indices[qubit] for qubit in controls)
    is_sum = isinstance(values, cirq.SumOfProducts)
    states = sorted(set(values if is_sum else itertools.product(*values)))
    if not (node.get("modifiers") or node.get("style")) and all(qubit.dimension == 2 for qubit in controls):
        name = None
        if states == [(1,) * len(indices)] and not is_sum:
            name = _CONTROLLED_NAMES.get((node.get("name", ""), len(indices)))
        elif node.get("name") == "ry" and states == ([(0, 1), (1, 0)] if is_sum else [(0, 0), (1, 0)]):
            name = "cirq_xor_controlled_ry" if is_sum else "cirq_any_controlled_ry"
        if name:
            return node | {"name": name, "qubits": [*indices, *node["qubits"]]}
    node = _add_styles(node, "generic-control", *["sum-of-products"] * is_sum)
    modifiers = [{"kind": "control", "state": list(map(int, state))} for state in states]
    copies = [_add_modifier(node, modifier, indices) for modifier in modifiers]
    return copies[0] if len(copies) == 1 else _make_block(copies)


def _combine_confusion(matrices: Any, shape: tuple[int, ...]) -> list[list[float]]:
    """Combine `matrices`, which are keyed by groups of indices, into one for the whole measurement."""
    if not matrices:
        return []
    outcomes = np.array(list(np.ndindex(shape)))
    exact_bits = outcomes[:, [i for i in range(len(shape)) if not any(i in group for group in matrices)]]
    product = (exact_bits[:, None] == exact_bits[None, :]).all(axis=-1).astype(float)
    for group, matrix in matrices.items():
        rows = np.ravel_multi_index(tuple(outcomes[:, list(group)].T), [shape[i] for i in group])
        product *= np.asarray(matrix)[np.ix_(rows, rows)]
    return list(product.tolist())


def prepare_process() -> None:
    from qcross.platforms.cirq.runtime import patches  # noqa: F401 - importing it applies the patches.

    # From 1.8, Cirq has its own default random generator, whose state every forked process would share.
    if reseed := getattr(cirq.value.random_state, "reseed_default_prng", None):
        os.register_at_fork(after_in_child=lambda: reseed(secrets.randbits(64)))


def import_circuit(namespace: dict[str, Any]) -> Node:
    qubits, importer = namespace["qubits"], _Importer(namespace.get("values", {}))
    scope = _Scope({qubit: index for index, qubit in enumerate(qubits)})
    operations = importer.import_body(namespace["circuit"], scope)
    key_sizes = sorted(importer.key_sizes.items())
    shape = [qubit.dimension for qubit in qubits]
    return {
        "num_qubits": len(qubits),
        "operations": operations,
        "registers": [{"name": key, "size": size, "kind": "key"} for key, size in key_sizes],
        "dimensions": shape if set(shape) - {2} else [],
    }


def import_layout(namespace: dict[str, Any]) -> tuple[list[int], list[int]]:
    initial_layout, final_layout = namespace["layout"]
    return initial_layout, final_layout


def copy_circuit(circuit: cirq.AbstractCircuit) -> cirq.AbstractCircuit:
    """Return a shallow copy of `circuit`, which suffices because moments and operations are immutable."""
    return circuit.copy() if isinstance(circuit, cirq.Circuit) else circuit
