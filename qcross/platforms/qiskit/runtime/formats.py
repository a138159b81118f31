"""Calls of the OpenQASM, QPY and pickle serializers."""

import io
import pickle
from typing import Any

from qiskit import QuantumCircuit, qasm2, qasm3, qpy


def write_qasm(circuit: QuantumCircuit, component: str) -> Any:
    return qasm2.dumps(circuit) if component == "qasm2.dumps" else qasm3.dumps(circuit)


def read_qasm(text: str, component: str) -> QuantumCircuit:
    if component == "qasm2.loads":
        return qasm2.loads(text, strict=True)
    return qasm3.loads(text) if component == "qasm3.loads" else qasm3.loads_experimental(text)


def read_legacy_qasm2(text: str) -> QuantumCircuit:
    return qasm2.loads(text, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)


def round_trip_qasm2(circuit: QuantumCircuit) -> QuantumCircuit:
    return read_legacy_qasm2(qasm2.dumps(circuit))


def round_trip_qpy(circuit: QuantumCircuit, older: int = 0) -> QuantumCircuit:
    file = io.BytesIO()
    if older:
        qpy.dump(circuit, file, version=max(qpy.QPY_VERSION - older, qpy.QPY_COMPATIBILITY_VERSION))
    else:
        qpy.dump(circuit, file)
    return qpy.load(io.BytesIO(file.getvalue()))[0]


def round_trip_pickle(circuit: QuantumCircuit) -> QuantumCircuit:
    return pickle.loads(pickle.dumps(circuit))
