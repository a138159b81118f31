"""Imports a tape as program data."""

import itertools
from collections.abc import Hashable, Sequence
from numbers import Integral
from typing import Any

from qcross.platforms.pennylane.runtime.importer_operators import Node, OperatorImporter, qml
from qcross.runtime.errors import InvalidCircuitError

Bit = tuple[str, int]


def is_computational_readout(process: Any) -> bool:
    """Return whether `process` reports outcomes in the computational basis."""
    process_types = qml.measurements.SampleMP, qml.measurements.CountsMP, qml.measurements.ProbabilityMP
    return isinstance(process, process_types) and process.obs is None


class TapeImporter:
    """Imports each measurement process of `tape` as a register, and unreported mid-circuit results as variables."""

    def __init__(self, tape: Any, wires: Sequence[Hashable], expand: bool) -> None:
        self._operators = OperatorImporter(wires, expand)
        self._mid_circuit_uids = {op.meas_uid for op in tape.operations if isinstance(op, qml.ops.MidMeasure)}
        self._reported_bits: dict[str, Bit] = {}
        self._bits: dict[str, Bit] = {}
        self._variable_count = 0
        conditions = (op.meas_val for op in tape.operations if isinstance(op, qml.ops.Conditional))
        self._condition_uids = {op.meas_uid for value in conditions for op in value.measurements}
        self.registers: list[Node] = []
        readout = [node for process in tape.measurements for node in self._import_process(process, wires)]
        self.nodes = [*(node for op in tape.operations for node in self._import_operation(op)), *readout]
        if self._variable_count:
            self.registers.append({"name": "c0", "size": self._variable_count, "kind": "variable"})

    def _import_process(self, process: Any, wires: Sequence[Hashable]) -> list[Node]:
        if not is_computational_readout(process):
            return []
        name = f"c{len(self.registers) or ''}"
        columns: list[tuple[Hashable, Any]]
        if process.mv is None:
            columns = [(wire, None) for wire in process.wires or wires]
        else:
            values = process.mv if isinstance(process.mv, list | tuple) else [process.mv]
            if any([result for _, result in value.items()] != [0, 1] for value in values):
                raise NotImplementedError("statistics of arithmetic on measurement values")
            columns = [(op.wires[0], op.meas_uid) for value in values for op in value.measurements]
        self.registers.append({"name": name, "size": len(columns)})
        wires_by_bit: dict[Bit, Hashable] = {}
        stores: list[Node] = []
        for index, (wire, uid) in enumerate(columns):
            bit = name, index
            if uid in self._reported_bits:
                stores.append({"kind": "store", "bits": [bit], "value": {"bits": [self._reported_bits[uid]]}})
            elif uid in self._mid_circuit_uids:
                self._reported_bits[uid] = bit
            else:  # A deferred measurement is sampled from its wire.
                wires_by_bit[bit] = wire
        qubits = self._operators.get_qubits(wires_by_bit.values())
        style = ["deferred"] * (process.mv is not None)
        measure = {"kind": "measure", "qubits": qubits, "bits": list(wires_by_bit), "style": style}
        return [*stores, measure] if wires_by_bit else stores

    def _import_operation(self, operation: Any) -> list[Node]:
        if isinstance(operation, qml.ops.Conditional):
            condition = self._import_condition(operation.meas_val)
            return [{"kind": "if", "condition": condition, "then": self._import_operation(operation.base)}]
        if not isinstance(operation, qml.ops.MidMeasure):
            return [self._operators.import_operator(operation)]
        if operation.postselect is not None:
            raise NotImplementedError("postselection")
        qubits, uid = self._operators.get_qubits(operation.wires), operation.meas_uid
        reset = [{"name": "reset", "qubits": qubits}] * operation.reset
        if reset and uid not in self._reported_bits and uid not in self._condition_uids:
            return reset
        self._bits[uid] = self._reported_bits.get(uid, ("c0", self._variable_count))
        self._variable_count += uid not in self._reported_bits
        return [{"kind": "measure", "qubits": qubits, "bits": [self._bits[uid]], "style": ["mcm"]}, *reset]

    def _import_condition(self, value: Any) -> Any:
        """Return the condition for the truth table of `value`, which holds only a Python function."""
        if not all(measurement.meas_uid in self._bits for measurement in value.measurements):
            raise InvalidCircuitError("A condition comes before its measurement.")
        bits = [self._bits[measurement.meas_uid] for measurement in value.measurements]
        bit_read = {"bits": sorted(bits)}
        numbers = sorted(
            sum(digit << bit_read["bits"].index(bit) for digit, bit in zip(branch, bits, strict=True))
            for branch in itertools.product((0, 1), repeat=len(bits))
            if value.processing_fn(*branch)
        )
        if len(bits) == 1 and numbers == [1]:
            return bit_read
        return _make_disjunction([{"operator": "==", "operands": [bit_read, number]} for number in numbers])


def _make_disjunction(conditions: list[Node]) -> Any:
    if len(conditions) < 2:
        return conditions[0] if conditions else 0
    operands = [_make_disjunction(conditions[::2]), _make_disjunction(conditions[1::2])]
    return {"operator": "or", "operands": operands}


def import_circuit(namespace: dict[str, Any]) -> dict[str, Any]:
    wires = list(namespace["wires"])
    tape = TapeImporter(namespace["circuit"], wires, expand=namespace.get("expand_unknown", False))
    return {"num_qubits": len(wires), "operations": tape.nodes, "registers": tape.registers}


def import_layout(namespace: dict[str, Any]) -> tuple[list[int], list[int]]:
    return list(range(len(namespace["final_layout"]))), namespace["final_layout"]


def get_wire_order(tape: Any) -> list[Hashable]:
    """Return the integer wires of `tape` in ascending order, then the others in order of use."""
    integer_wires: list[Any] = sorted(wire for wire in tape.wires if isinstance(wire, Integral))
    return [*integer_wires, *(wire for wire in tape.wires if not isinstance(wire, Integral))]
