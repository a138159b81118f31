"""Imports a pytket circuit as program data."""

import re
from itertools import groupby, product
from typing import Any

import numpy as np
from pytket.circuit import Circuit

from qcross.platforms.pytket.runtime.importer_values import CLASSICAL_TYPES, AngleImporter, import_stores
from qcross.runtime.errors import InvalidCircuitError
from qcross.runtime.protocol import ProgramData as Node

_COMMON_TYPES = """H X Y Z S Sdg T Tdg SX SXdg Rx Ry Rz U1 U2 U3 CH CX CY CZ CS CSdg CSX CRx CRy CRz CU1 CU3 ECR
    SWAP CCX CSWAP Reset"""
_SDK_TYPES = """V Vdg TK1 GPI GPI2 CV CVdg CSXdg TK2 AAMS PhasedXX TwinPhasedX ZZMax ISWAP PhasedISWAP ESWAP FSim
    Sycamore BRIDGE XXPhase3 PhaseGadget NPhasedX Collapse"""
_GATES = {name: name.lower() for name in _COMMON_TYPES.split()}
_GATES |= {name: f"tk_{name.lower()}" for name in _SDK_TYPES.split()}
_GATES |= {"noop": "id", "Phase": "gphase", "PhasedX": "r", "ISWAPMax": "iswap"}
_GATES |= {"XXPhase": "rxx", "YYPhase": "ryy", "ZZPhase": "rzz"}
_SYNTHESIZED_BOXES = ("PhasePolyBox", "TermSequenceBox", "UnitaryTableauBox", "ExpBox", "MultiplexedU2Box")
"""Boxes that the emitter never builds. They are imported from their `get_circuit()`."""
_SCRATCH_PREFIXES = ("tk_SCRATCH_BIT", "permutation_scratch")


class _Importer(AngleImporter):
    def import_body(self, circuit: Any, qubits: list[int], bits: list[Any]) -> list[Node]:
        """Import `circuit` with its implicit permutation first, so that final measurements stay terminal."""
        unit_ids, permutation = circuit.qubits, circuit.implicit_qubit_permutation()
        unit_indices = dict(zip(unit_ids, qubits, strict=True))
        wires = {unit: unit_indices[permutation[unit]] for unit in unit_ids}
        wires.update(zip(circuit.bits, bits, strict=True))
        nodes: list[Node] = []
        if (phase := self.import_angle(circuit.phase)) != 0:
            nodes.append({"name": "gphase", "qubits": [], "params": [phase]})
        if moved_units := [unit for unit in unit_ids if permutation[unit] != unit]:
            sources = {permutation[unit]: index for index, unit in enumerate(moved_units)}
            gate = _make_array_gate("permutation", [sources[unit] for unit in moved_units])
            nodes.append(gate | {"qubits": [unit_indices[unit] for unit in moved_units]})
        for command in circuit.get_commands():
            nodes += self.import_command(command.op, [wires[unit] for unit in command.args if unit in wires])
        return nodes

    def import_command(self, op: Any, wires: list[Any]) -> list[Node]:
        kind = "" if op is None else op.type.name
        if kind == "Conditional":
            condition = {"operator": "==", "operands": [{"bits": wires[: op.width]}, op.value]}
            then = self.import_command(op.op, wires[op.width :])
            is_shared = then[0].get("kind") == "block" and set(then[0]["bits"]) & set(wires[: op.width])
            style = ["shared-bit"] if is_shared else []
            return [{"kind": "if", "condition": condition, "then": then, "style": style}]
        if kind in CLASSICAL_TYPES:
            return list(import_stores(op, wires))
        qubits = [wire for wire in wires if isinstance(wire, int)]
        return [self.import_op(op, qubits, [wire for wire in wires if not isinstance(wire, int)])]

    def import_op(self, op: Any, qubits: list[int], bits: list[Any]) -> Node:
        if op is None:
            raise InvalidCircuitError("A box holds a null operation.")
        kind = op.type.name
        if kind in _GATES:
            node = {"name": _GATES[kind], "qubits": qubits, "params": [*map(self.import_angle, op.params)]}
            return node | {"style": ["phase-gate"]} if kind == "Phase" else node
        if kind.startswith("Cn"):
            node = {"name": _GATES[kind[2:]], "params": [*map(self.import_angle, op.params)]}
            return _add_controls(node, [1] * len(qubits[:-1]), qubits)
        match kind:
            case "Measure":
                return {"kind": "measure", "qubits": qubits, "bits": bits}
            case "Barrier":
                return {"name": "barrier", "qubits": qubits}
            case "QControlBox":
                state = op.get_control_state_bits()
                node = _add_controls(self.import_op(op.get_op(), qubits[len(state) :], []), state, qubits)
                return node | {"style": [*node.get("style", ()), kind]}
            case "ConjugationBox":
                uncompute = op.get_uncompute()
                parts = [self.import_op(part, qubits, []) for part in (op.get_compute(), op.get_action())]
                inverse = _make_block(parts[:1], qubits) | {"modifiers": [{"kind": "inverse"}]}
                parts.append(inverse if uncompute is None else self.import_op(uncompute, qubits, []))
                return _make_block(parts, qubits)
            case "PauliExpBox":
                return self.import_rotation((op.get_paulis(), op.get_phase()), qubits, op)
            case "PauliExpPairBox":
                terms = zip(op.get_paulis_pair(), op.get_phase_pair(), strict=True)
                return _make_block([self.import_rotation(term, qubits, op) for term in terms], qubits)
            case "PauliExpCommutingSetBox":
                terms = op.get_paulis()
                return _make_block([self.import_rotation(term, qubits, op) for term in terms], qubits)
        if kind.startswith("Multiplex") and (kind != "MultiplexedU2Box" or op.get_impl_diag()):
            return self.import_multiplexor(op, qubits)
        if kind in ("CircBox", "CustomGate", *_SYNTHESIZED_BOXES):
            block = _make_block(self.import_body(op.get_circuit(), qubits, bits), qubits, bits)
            return block | {"style": [kind] if kind == "CustomGate" else []}
        return {"qubits": qubits, **_import_array_box(op, len(qubits))}

    def import_rotation(self, term: tuple[list[Any], Any], qubits: list[int], box: Any) -> Node:
        (paulis, angle), config = term, box.get_cx_config().name
        node = {"name": "pauli_rotation", "qubits": qubits, "data": "".join(pauli.name for pauli in paulis)}
        return node | {"params": [self.import_angle(angle)], "style": [] if config == "Tree" else [config]}

    def import_choice(self, op: Any, qubits: list[int]) -> Node:
        """Import one choice of a multiplexor: an operation, or a list with an operation for each qubit."""
        if not isinstance(op, list):
            return self.import_op(op, qubits, [])
        gates = [self.import_op(gate, [qubit], []) for gate, qubit in zip(op, qubits, strict=True)]
        return _make_block(gates, qubits)

    def import_multiplexor(self, box: Any, qubits: list[int]) -> Node:
        """Return a gate with fork modifiers if only the angles vary, or else a block of controlled operations."""
        choices = sorted(box.get_bitstring_op_pair_list(), key=lambda choice: choice[0])
        forks = [{"kind": "fork"}] * len(choices[0][0])
        nodes = [self.import_choice(op, qubits[len(forks) :]) for _, op in choices]
        base_node, angles = nodes[0], nodes[0].get("params")
        if angles and [node | {"params": angles} for node in nodes] == [base_node] * 2 ** len(forks):
            return base_node | {
                "qubits": qubits,
                "params": [angle for node in nodes for angle in node["params"]],
                "modifiers": forks + base_node.get("modifiers", []),
                "style": [*base_node.get("style", ()), *{box.type.name} - {"MultiplexedRotationBox"}],
            }
        pairs = zip(nodes, choices, strict=True)
        return _make_block([_add_controls(node, state, qubits) for node, (state, _) in pairs], qubits)


def _make_block(body: list[Node], qubits: list[int], bits: Any = ()) -> Node:
    return {"kind": "block", "qubits": qubits, "bits": bits, "body": body}


def _add_controls(node: Node, state: list[Any], qubits: list[int]) -> Node:
    control = [{"kind": "control", "state": [*map(int, state)]}] if state else []
    return node | {"qubits": qubits, "modifiers": control + node.get("modifiers", [])}


def _make_array_gate(name: str, elements: Any, *style: str) -> Node:
    return {"name": name, "data": np.array(elements, dtype=complex).ravel().tolist(), "style": style}


def _import_array_box(box: Any, qubit_count: int) -> Node:
    match box.type.name:
        case "Unitary1qBox" | "Unitary2qBox" | "Unitary3qBox":
            return _make_array_gate("unitary", box.get_matrix())
        case "DiagonalBox":
            style = [] if box.is_upper_triangle() else ["lower-triangle"]
            return _make_array_gate("diagonal", box.get_diagonal(), *style)
        case "StatePreparationBox" if box.with_initial_reset():
            return _make_array_gate("initialize", box.get_statevector())
        case "StatePreparationBox":
            style = ["unpreparation" if box.is_inverse() else "preparation"]
            return _make_array_gate("unitary", box.get_circuit().get_unitary(), *style)
        case "ToffoliBox":
            indices = {state: index for index, state in enumerate(product((False, True), repeat=qubit_count))}
            images = [indices[tuple(box.get_permutation().get(state, state))] for state in indices]
            style = ["cycles"] * (box.get_strat().name == "Cycle")
            style += ["x-axis"] * (box.get_rotation_axis().name == "Rx")
            return _make_array_gate("tk_toffolibox", images, *style)
    raise ValueError(f"QCross cannot import the operation {box.type.name}")


def _import_registers(unit_ids: list[Any]) -> list[Node]:
    """Group `unit_ids` into registers, in pytket's order. The kind is "loose" unless the indices are 0 to n - 1."""
    registers = []
    for name, members in groupby(unit_ids, key=lambda unit_id: unit_id.reg_name):
        indices = [unit_id.index for unit_id in members]
        is_contiguous = indices == [[index] for index in range(len(indices))]
        kind = "variable" if name.startswith(_SCRATCH_PREFIXES) else "plain" if is_contiguous else "loose"
        registers.append({"name": name, "size": len(indices), "kind": kind})
    return registers


def import_circuit(namespace: dict[str, Any]) -> Node:
    circuit = namespace["circuit"]
    registers, qubit_registers = _import_registers(circuit.bits), _import_registers(circuit.qubits)
    bits = [(register["name"], index) for register in registers for index in range(register["size"])]
    # pytket sorts registers by name. If a writer renamed them, only the declaration order identifies them.
    declared_names = re.findall(r"\bcreg\s+(\w+)", re.sub("//.*", "", namespace.get("text", "")))
    registers.sort(key=lambda register: [*declared_names, register["name"]].index(register["name"]))
    is_default = [(register["name"], register["kind"]) for register in qubit_registers] == [("q", "plain")]
    importer = _Importer(namespace.get("values", {}))
    return {
        "num_qubits": circuit.n_qubits,
        "operations": importer.import_body(circuit, [*range(circuit.n_qubits)], bits),
        "registers": registers,
        "qubit_registers": [] if is_default else qubit_registers,
    }


def copy_circuit(circuit: Circuit) -> Circuit:
    return circuit.copy()


def import_layout(namespace: dict[str, Any]) -> tuple[list[int], list[int]]:
    """Return the wire indices of the units in `namespace`'s `initial_layout` and `final_layout`."""
    initial_units, final_units = namespace["initial_layout"], namespace["final_layout"]
    wires = {unit_id: wire for wire, unit_id in enumerate(namespace["circuit"].qubits)}
    if units := sorted({*initial_units, *final_units} - wires.keys(), key=str):
        raise InvalidCircuitError(f"The maps name a qubit that the circuit does not have ({units[0]}).")
    return [wires[unit_id] for unit_id in initial_units], [wires[unit_id] for unit_id in final_units]
