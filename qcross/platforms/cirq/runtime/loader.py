"""Loads and reads a user's Cirq circuit."""

from collections.abc import Iterator
from typing import Any

import cirq

from qcross.platforms.cirq.runtime.build import unwrap_operation
from qcross.platforms.cirq.runtime.importer import import_circuit
from qcross.runtime.capture.hooks import Loader
from qcross.runtime.capture.messages import CircuitInterface, SymbolValues
from qcross.runtime.protocol import ProgramData


def parse_circuits(content: str) -> list[Any]:
    json_value = cirq.read_json(json_text=content)
    return json_value if isinstance(json_value, list) else [json_value]


def iterate_bodies(circuit: cirq.AbstractCircuit) -> Iterator[tuple[cirq.AbstractCircuit | None, int]]:
    for operation in circuit.all_operations():
        inner_op = unwrap_operation(operation)
        yield getattr(inner_op, "circuit", None), abs(int(getattr(inner_op, "repetitions", 1)))


def read_circuit(circuit: cirq.AbstractCircuit, symbol_values: SymbolValues) -> tuple[ProgramData, list[str]]:
    qubits = sorted(circuit.all_qubits())
    values = {name: symbol_values.get(name, [0.0])[0] for name in sorted(cirq.parameter_names(circuit))}
    namespace = {"circuit": circuit, "qubits": qubits, "values": values}
    label_list = ", ".join([*map(str, qubits[:12]), *["..."] * bool(qubits[12:])])
    is_numbered = qubits == cirq.LineQubit.range(len(qubits))
    notes = [] if is_numbered else [f"The qubits are numbered from 0 in Cirq's order: {label_list}."]
    return import_circuit(namespace), notes


def get_interface(circuit: cirq.AbstractCircuit) -> CircuitInterface:
    qubits = sorted(circuit.all_qubits())
    names = [qubit.x if isinstance(qubit, cirq.LineQubit | cirq.LineQid) else str(qubit) for qubit in qubits]
    return CircuitInterface(sorted(cirq.parameter_names(circuit)), names)


LOADER = Loader(iterate_bodies, read_circuit, parse_circuits, get_interface)
