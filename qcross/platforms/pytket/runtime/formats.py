"""Calls of pytket's OpenQASM writer and reader, and of its serializers."""

import pickle
import re
from typing import cast

from pytket.circuit import Circuit, Qubit
from pytket.qasm import circuit_from_qasm_str, circuit_to_qasm_str


def write_qasm(circuit: Circuit) -> str:
    return circuit_to_qasm_str(circuit)


def write_hqslib1(circuit: Circuit) -> str:
    return circuit_to_qasm_str(circuit, header="hqslib1")


def read_qasm(text: str, features: frozenset[str]) -> Circuit:
    circuit = circuit_from_qasm_str(text)
    if "qubit-registers" in features:  # pytket sorts qubits by name, so renumber them in declaration order.
        declared_names = re.findall(r"\bqreg\s+(\w+)", re.sub("//.*", "", text))
        declared_qubits = sorted(circuit.qubits, key=lambda qubit: declared_names.index(qubit.reg_name))
        circuit.rename_units({qubit: Qubit("wire", index) for index, qubit in enumerate(declared_qubits)})
    return circuit


def round_trip(circuit: Circuit, component: str) -> Circuit:
    if component == "pickle":
        return cast(Circuit, pickle.loads(pickle.dumps(circuit)))
    if component == "to_dict":
        return Circuit.from_dict(circuit.to_dict())
    return Circuit.from_json(circuit.to_json())
