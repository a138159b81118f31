"""Imports Qiskit's instructions as program data."""

import re
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import (
    CASE_DEFAULT,
    AnnotatedOperation,
    ClassicalRegister,
    Clbit,
    ControlFlowOp,
    ControlledGate,
    ControlModifier,
    Gate,
    ParameterExpression,
    PowerModifier,
    library,
)
from qiskit.quantum_info import Clifford, Operator, SparsePauliOp

from qcross.platforms.qiskit.runtime import importer_values
from qcross.runtime.errors import InvalidCircuitError

Node = dict[str, Any]

_GATES_BY_NAME = library.get_standard_gate_name_mapping()
_GATE_ALIASES = {"rcccx": "rc3x", "global_phase": "gphase"}
_NAMES_BY_CLASS = {
    gate.base_class: _GATE_ALIASES.get(name, name)
    for name, gate in _GATES_BY_NAME.items()
    if name not in ("measure", "delay")
} | {library.RVGate: "rv", library.C3XGate: "c3x", library.C4XGate: "c4x"}
_WIDTHS = {name: gate.num_qubits for name, gate in _GATES_BY_NAME.items() if gate.num_qubits}
_HAS_CONDITIONS = hasattr(Gate, "c_if")
"""Before Qiskit 2, any instruction could have a condition."""


class Scope(NamedTuple):
    """Maps one circuit's wires, variables and loop indices to those of the outermost circuit."""

    wires: dict[Any, Any]
    variables: dict[Any, list[Any]]
    indices: dict[Any, str]

    def get_bits(self, target: Any) -> list[Any]:
        try:
            if isinstance(target, Clbit):
                return [self.wires[target]]
            if isinstance(target, ClassicalRegister):
                return [self.wires[bit] for bit in target]
            return self.variables[target]
        except KeyError:
            message = f"An expression uses a bit or variable that its circuit does not have ({type(target).__name__})."
            raise InvalidCircuitError(message) from None

    def import_expression(self, node: Any) -> Any:
        return importer_values.import_expression(node, self.get_bits)


class NodeImporter:
    def __init__(self, values: dict[str, float], registers: list[Node]) -> None:
        self.values, self.registers = values, registers
        self.opaque_names: dict[str, str] = {}

    def import_body(
        self, circuit: QuantumCircuit, qubits: list[int], bits: list[Any], parent: Scope
    ) -> list[Node]:
        if (wire_counts := (circuit.num_qubits, circuit.num_clbits)) != (len(qubits), len(bits)):
            message = f"qubits and clbits: {list(wire_counts)}, expected {[len(qubits), len(bits)]}"
            raise InvalidCircuitError(f"An instruction's body has another number of wires ({message}).")
        sdk_variables = (*circuit.iter_input_vars(), *circuit.iter_declared_vars())
        variables = {variable: self.declare_variable(variable) for variable in sdk_variables}
        wires = dict(zip([*circuit.qubits, *circuit.clbits], [*qubits, *bits], strict=True))
        scope = Scope(wires, parent.variables | variables, parent.indices)
        nodes = []
        if (phase := self.import_angle(circuit.global_phase, scope)) != 0:
            nodes.append({"name": "gphase", "qubits": [], "params": [phase]})
        for entry in circuit.data:
            targets = [wires[qubit] for qubit in entry.qubits]
            if node := self.import_standard_gate(entry, targets):
                nodes.append(node)
                continue
            operation = entry.operation
            node = self.import_operation(operation, targets, [wires[bit] for bit in entry.clbits], scope)
            if not isinstance(operation, ControlFlowOp) and getattr(operation, "_condition", None):
                condition = scope.import_expression(operation._condition)
                node = {"kind": "if", "condition": condition, "then": [node]}
            nodes.append(node)
        return nodes

    def import_standard_gate(self, instruction: Any, qubits: list[int]) -> Node | None:
        """Import a standard gate without creating its Python object, which is slow.

        A circuit with symbols is excluded, since binding must also update any such object that Qiskit has cached.
        """
        if _HAS_CONDITIONS or self.values or not instruction.is_standard_gate() or instruction.clbits:
            return None
        name, params = instruction.name, instruction.params
        if _WIDTHS.get(name) != len(qubits) or not all(type(angle) is float for angle in params):
            return None
        return {"name": _GATE_ALIASES.get(name, name), "qubits": qubits, "params": params}

    def declare_variable(self, variable: Any) -> list[Any]:
        name, bit_width = variable.name, getattr(variable.type, "width", 1)
        while any(register["name"] == name for register in self.registers):
            name += "_"
        self.registers.append({"name": name, "size": bit_width, "kind": "variable"})
        return [(name, index) for index in range(bit_width)]

    def import_operation(self, operation: Any, qubits: list[int], bits: list[Any], scope: Scope) -> Node:
        has_matching_width = (operation.num_qubits, operation.num_clbits) == (len(qubits), len(bits))
        if not has_matching_width and operation.name not in ("barrier", "break_loop", "continue_loop"):
            message = f"{operation.name} on {len(qubits)} qubits and {len(bits)} clbits"
            raise InvalidCircuitError(f"An operation is applied to the wrong number of wires ({message}).")
        if isinstance(operation, ControlFlowOp):
            return self.import_control_flow(operation, qubits, bits, scope)
        if isinstance(operation, AnnotatedOperation):
            modifiers = [_import_modifier(modifier) for modifier in reversed(operation.modifiers)]
            style = ["annotated", *(["layered"] if isinstance(operation.base_op, AnnotatedOperation) else [])]
            node = self.import_modified_gate(operation.base_op, modifiers, qubits, scope)
            return node | {"style": list(dict.fromkeys([*style, *node.get("style", ())]))}
        if isinstance(operation, Clifford):
            return self.import_block(operation.to_circuit(), qubits, bits, scope, ["clifford"])
        is_controlled = isinstance(operation, ControlledGate)
        is_closed = not is_controlled or operation.ctrl_state == (1 << operation.num_ctrl_qubits) - 1
        if is_closed and (name := _NAMES_BY_CLASS.get(operation.base_class)):
            params = [self.import_angle(angle, scope) for angle in operation.params]
            node = {"name": name, "qubits": qubits, "params": params}
            return node | {"style": ["phase-gate"]} if name == "gphase" else node
        if is_controlled and _is_base_under_controls(operation):
            modifiers = [_import_modifier(operation)]
            return self.import_modified_gate(operation.base_gate, modifiers, qubits, scope)
        # A user's gate may have the name of a library operation, but only the former has a definition.
        is_user_gate = operation.name in ("barrier", "delay", "kraus") and operation.definition is not None
        if not is_user_gate and (
            library_node := self.import_library_operation(operation, qubits, bits, scope)
        ):
            return library_node
        if operation.definition is None:
            raise InvalidCircuitError(f"The operation {operation.name} has no definition.")
        style = ["linear"] if isinstance(operation, library.LinearFunction) else []
        style += [] if isinstance(operation, Gate) else ["instruction"]
        has_idle_bits = bits and not any(instruction.clbits for instruction in operation.definition.data)
        style += ["spare-bit"] if has_idle_bits else []
        style += ["namesake"] if operation.name in _GATES_BY_NAME else []
        style += ["same-name"] if operation.name == "sub" else []
        return self.import_block(operation.definition, qubits, bits, scope, style)

    def import_block(
        self, circuit: QuantumCircuit, qubits: list[int], bits: list[Any], scope: Scope, style: list[str]
    ) -> Node:
        body = self.import_body(circuit, qubits, bits, scope)
        if "box" in style:
            sizes = {entry["name"]: entry["size"] for entry in self.registers if entry["kind"] == "variable"}
            bits = [*bits, *((name, index) for name, size in sizes.items() for index in range(size))]
        return {"kind": "block", "qubits": qubits, "bits": bits, "body": body, "style": style}

    def import_modified_gate(self, base: Any, modifiers: list[Node], qubits: list[int], scope: Scope) -> Node:
        control_count = len(qubits) - base.num_qubits
        base_node = self.import_operation(base, qubits[control_count:], [], scope)
        return base_node | {
            "qubits": qubits[:control_count] + base_node["qubits"],
            "modifiers": modifiers + base_node.get("modifiers", []),
        }

    def import_library_operation(
        self, operation: Any, qubits: list[int], bits: list[Any], scope: Scope
    ) -> Node | None:
        """Import a library operation that is not a standard gate. Its data is little-endian."""
        name, params, reversed_qubits = operation.name, operation.params, qubits[::-1]
        match type(operation).__name__.removeprefix("_Singleton"), name:
            case "Measure", _:
                return {"kind": "measure", "qubits": qubits, "bits": bits}
            case _, "barrier" | "delay":
                return {"name": name, "qubits": qubits}
            case "BreakLoopOp" | "ContinueLoopOp", _:
                return {"kind": "jump", "to": name.removesuffix("_loop")}
            case "Store", _:
                target = scope.import_expression(operation.lvalue)["bits"]
                return {"kind": "store", "bits": target, "value": scope.import_expression(operation.rvalue)}
            case ("UnitaryGate" | "DiagonalGate" | "Initialize", _) | (_, "kraus"):
                return {"name": name, "qubits": reversed_qubits, "data": _flatten_data(params)}
            case "PermutationGate" | "UCRYGate" | "UCRZGate", _:
                return {"name": name, "qubits": qubits, "data": _flatten_data(params)}
            case "PauliGate", _:
                return {"name": name, "qubits": reversed_qubits, "data": params[0]}
            case "QFTGate", _:
                return {"name": "fourier", "qubits": reversed_qubits}
            case "ModularAdderGate", _ if len(qubits) == 4:
                return {"name": "modular_adder", "qubits": qubits}
            case "StatePreparation", _:
                style = ["unpreparation" if name.endswith("_dg") else "preparation"]
                gate_data = _flatten_data(Operator(operation.definition).data)
                return {"name": "unitary", "qubits": reversed_qubits, "data": gate_data, "style": style}
            case "PauliProductMeasurement", _:
                label = operation.pauli().to_label()
                signed_pauli = {"pauli": label.lstrip("-"), "invert": [0] * label.count("-")}
                return {"kind": "measure", "qubits": reversed_qubits, "bits": bits, **signed_pauli}
            case "PauliProductRotationGate", _:
                label = operation.pauli().to_label()
                rotation = self.import_rotation(label, params[0], reversed_qubits, scope)
                return rotation | {"style": ["pauli-product"]}
            case "PauliEvolutionGate", _ if terms := _list_commuting_terms(operation.operator):
                body = [
                    self.import_rotation(label, 2 * weight * params[0], reversed_qubits, scope)
                    for label, weight in terms
                ]
                return {"kind": "block", "qubits": qubits, "bits": [], "body": body} if body[1:] else body[0]
        return None

    def import_rotation(self, paulis: str, angle: Any, qubits: list[int], scope: Scope) -> Node:
        params = [self.import_angle(angle, scope)]
        return {"name": "pauli_rotation", "qubits": qubits, "params": params, "data": paulis}

    def import_control_flow(self, operation: Any, qubits: list[int], bits: list[Any], scope: Scope) -> Node:
        if operation.name == "box":
            return self.import_block(operation.body, qubits, bits, scope, ["box"])
        node: Node = {"kind": operation.name.partition("_")[0]}
        if operation.name == "for_loop":
            values, parameter, _ = operation.params
            node["values"] = [int(value) for value in values]
            if parameter is not None:
                node["index"] = f"index{len(scope.indices)}"
                scope = scope._replace(indices=scope.indices | {parameter: node["index"]})
        bodies = [self.import_body(block, qubits, bits, scope) for block in operation.blocks]
        # Idle qubits still constrain the order of operations.
        if bodies and (idle_indices := _list_idle_indices(operation.blocks)):
            bodies[0].insert(0, {"name": "barrier", "qubits": [qubits[index] for index in idle_indices]})
        if operation.name == "switch_case":
            labels = [_import_case_values(case_labels) for case_labels, _ in operation.cases_specifier()]
            cases = list(zip(labels, bodies, strict=True))
            return node | {"subject": scope.import_expression(operation.target), "cases": cases}
        if operation.name != "for_loop":
            node["condition"] = scope.import_expression(operation.condition)
            node["style"] = [] if isinstance(operation.condition, tuple) else ["expr"]
        keys = ("then", "otherwise") if operation.name == "if_else" else ("body",)
        return node | dict(zip(keys, bodies, strict=False))

    def import_angle(self, angle: Any, scope: Scope) -> Any:
        def import_symbol(parameter: Any) -> Node:
            if parameter in scope.indices:
                return {"name": scope.indices[parameter]}
            # The OpenQASM 3 exporter appends a number to a duplicate name.
            for name in (parameter.name, re.sub(r"_\d+$", "", parameter.name)):
                if name in self.values:
                    value = self.values.setdefault(parameter.name, self.values[name])
                    return {"name": parameter.name, "value": value}
            raise InvalidCircuitError(f"The circuit has a free parameter that its input lacks ({parameter}).")

        if type(angle) is float:
            return angle
        return importer_values.import_formula(angle, import_symbol, self.opaque_names)


def _list_idle_indices(blocks: tuple[QuantumCircuit, ...]) -> list[int]:
    used_indices = {
        block.find_bit(qubit).index for block in blocks for node in block.data for qubit in node.qubits
    }
    return [index for index in range(blocks[0].num_qubits) if index not in used_indices]


def _import_case_values(labels: tuple[Any, ...]) -> list[int]:
    if CASE_DEFAULT in labels:
        return []
    if not all(isinstance(label, int) for label in labels):
        raise InvalidCircuitError(f"A case is labelled with neither an int nor CASE_DEFAULT ({labels=}).")
    return list(map(int, labels))


def _flatten_data(values: Any) -> list[complex]:
    return list(np.array(values, dtype=complex).ravel().tolist())


def _import_modifier(source: Any) -> Node:
    if isinstance(source, ControlModifier | ControlledGate):
        state = [source.ctrl_state >> index & 1 for index in range(source.num_ctrl_qubits)]
        return {"kind": "control", "state": state}
    if isinstance(source, PowerModifier):
        return {"kind": "power", "exponent": float(source.power)}
    return {"kind": "inverse"}


def _is_base_under_controls(gate: ControlledGate) -> bool:
    """Return whether `gate` is its controlled `base_gate`: no CU phase, ancillas or unbound base definition."""
    base = gate.base_gate
    if base is None or base.num_qubits + gate.num_ctrl_qubits != gate.num_qubits:
        return False
    if isinstance(base, library.UGate):
        return isinstance(gate, library.CUGate) and gate.params[3] == 0
    if isinstance(base, library.UnitaryGate):  # Synthesis is slow, and in early releases fails on no qubits.
        return True
    if getattr(base, "base_class", None) in _NAMES_BY_CLASS or base.definition is None:
        return True
    angles = (angle for angle in gate.params if isinstance(angle, ParameterExpression))
    symbols = {symbol for angle in angles for symbol in angle.parameters}
    return symbols.issuperset(base.definition.parameters)


def _list_commuting_terms(operator: Any) -> list[tuple[str, float]]:
    """Return the terms of `operator` if they commute, as in a controlled evolution, and otherwise []."""
    if isinstance(operator, list):
        return []
    is_pauli = isinstance(operator, SparsePauliOp)
    paulis = operator if is_pauli else SparsePauliOp.from_sparse_observable(operator)
    is_commuting = all(left.commutes(right) for left, right in combinations(paulis.paulis, 2))
    return [(label, float(weight.real)) for label, weight in paulis.to_list()] if is_commuting else []
