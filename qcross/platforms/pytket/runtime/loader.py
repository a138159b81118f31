"""Loads and reads a user's pytket circuit."""

from collections.abc import Iterator
from typing import Any

from pytket.circuit import Circuit

from qcross.platforms.pytket.runtime.importer import import_circuit
from qcross.runtime.capture.hooks import Loader
from qcross.runtime.capture.messages import CircuitInterface, SymbolValues
from qcross.runtime.protocol import ProgramData


def parse_circuits(content: str) -> list[Circuit]:
    return [Circuit.from_json(content)]


def iterate_bodies(circuit: Circuit) -> Iterator[tuple[Circuit | None, int]]:
    for command in circuit.get_commands():
        op: Any = command.op
        while op.type.name in ("Conditional", "QControlBox"):
            op = op.op if op.type.name == "Conditional" else op.get_op()
        # Any other box would synthesize a circuit in `get_circuit`.
        yield op.get_circuit() if op.type.name in ("CircBox", "CustomGate") else None, 1


def read_circuit(circuit: Circuit, symbol_values: SymbolValues) -> tuple[ProgramData, list[str]]:
    values = {symbol.name: symbol_values.get(symbol.name, [0.0])[0] for symbol in circuit.free_symbols()}
    notes = ["Symbols keep pytket's unit, which is the half-turn."] if values else []
    return import_circuit({"circuit": circuit, "values": values}), notes


def get_interface(circuit: Circuit) -> CircuitInterface:
    qubits = circuit.qubits
    return CircuitInterface(
        sorted(symbol.name for symbol in circuit.free_symbols()),
        zero_qubits=list(map(qubits.index, circuit.created_qubits)),
        discarded_qubits=list(map(qubits.index, circuit.discarded_qubits)),
    )


LOADER = Loader(iterate_bodies, read_circuit, parse_circuits, get_interface)
