"""Loads and reads a user's Qiskit circuit."""

import io
from collections.abc import Iterator

from qiskit import QuantumCircuit, qpy

from qcross.platforms.qiskit.runtime.importer import import_circuit
from qcross.runtime.capture.hooks import Loader
from qcross.runtime.capture.messages import CircuitInterface, SymbolValues
from qcross.runtime.protocol import ProgramData


def deserialize(content: bytes) -> list[QuantumCircuit]:
    return list(qpy.load(io.BytesIO(content)))


def iterate_bodies(circuit: QuantumCircuit) -> Iterator[tuple[QuantumCircuit | None, int]]:
    for instruction in circuit.data:
        if instruction.is_standard_gate():
            yield None, 1
            continue
        operation = instruction.operation
        repetition_count = len(operation.params[0]) if operation.name == "for_loop" else 1
        # Reading `definition` would make a library gate synthesize one.
        for body in getattr(operation, "blocks", None) or [getattr(operation, "_definition", None)]:
            yield body, repetition_count


def read_circuit(circuit: QuantumCircuit, symbol_values: SymbolValues) -> tuple[ProgramData, list[str]]:
    save_names = sorted({name for name in circuit.count_ops() if name.startswith("save_")})
    if save_names:
        circuit.data = [node for node in circuit.data if node.operation.name not in save_names]
    notes = [f"Each {name} is omitted, which does not affect the counts." for name in save_names]
    values = {parameter.name: symbol_values.get(parameter.name, [0.0])[0] for parameter in circuit.parameters}
    return import_circuit({"circuit": circuit, "values": values}), notes


def get_layout(circuit: QuantumCircuit) -> tuple[list[int], list[int]] | None:
    if (layout := circuit.layout) is None:
        return None
    return layout.initial_index_layout(filter_ancillas=True), layout.final_index_layout()


def find_unsupported_feature(circuit: QuantumCircuit) -> str | None:
    names = [variable.name for variable in circuit.iter_input_vars()]
    return f"the input variable {names[0]}, whose value is set at run time" if names else None


def get_interface(circuit: QuantumCircuit) -> CircuitInterface:
    names = [parameter.name for parameter in circuit.parameters]
    return CircuitInterface(
        names, layout=get_layout(circuit), unsupported_feature=find_unsupported_feature(circuit)
    )


LOADER = Loader(iterate_bodies, read_circuit, deserialize, get_interface)
