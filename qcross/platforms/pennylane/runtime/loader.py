"""Reads a user's tape."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

from qcross.platforms.pennylane.runtime import importer
from qcross.runtime.capture.hooks import Loader
from qcross.runtime.capture.messages import CircuitInterface, SymbolValues
from qcross.runtime.errors import InvalidCircuitError
from qcross.runtime.protocol import ProgramData


def iterate_bodies(circuit: Any) -> Iterator[tuple[Any, int]]:
    """Yield each operator's body: a product's factors, or the base of a wrapper."""
    for operation in circuit:
        base = getattr(operation, "base", None)
        yield getattr(operation, "operands", None if base is None else [base]), 1


def read_circuit(circuit: Any, _symbol_values: SymbolValues) -> tuple[ProgramData, list[str]]:
    wires, notes = importer.get_wire_order(circuit), []
    if wires != list(range(len(wires))):
        label_list = ", ".join([*map(repr, wires[:12]), *["..."] * bool(wires[12:])])
        notes.append(f"The qubits are numbered from 0 in this order of wires: {label_list}.")
    if not all(map(importer.is_computational_readout, circuit.measurements)):
        notes.append("A state is reported as counts in the computational basis.")
    try:
        program = importer.import_circuit({"circuit": circuit, "wires": wires, "expand_unknown": True})
    except NotImplementedError as error:
        raise InvalidCircuitError(f"{error} cannot be read") from None
    return program, notes


def get_interface(circuit: Any) -> CircuitInterface:
    wires = importer.get_wire_order(circuit)
    return CircuitInterface(
        qubit_names=[int(wire) if isinstance(wire, Integral) else repr(wire) for wire in wires]
    )


LOADER = Loader(iterate_bodies, read_circuit, get_interface=get_interface)
