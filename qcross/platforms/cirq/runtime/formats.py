import pickle
import re
from typing import Any

import cirq
import numpy as np
import sympy

from qcross.platforms.cirq.runtime.arguments import Keywords, Qubits

DECLARATION = r"//.*|\b(?:qreg|qubit)\b\s*(?:\[\s*(\d+)\s*\]\s*)?(\w+)\s*(?:\[\s*(\d+))?"
"""A comment, or the declaration of a qubit register with its size before or after its name."""


def write_qasm(circuit: cirq.Circuit, qubits: Qubits, keywords: Keywords) -> str:
    return circuit.to_qasm(qubit_order=qubits, **keywords)


def read_qasm(text: str) -> tuple[cirq.Circuit, list[cirq.NamedQubit]]:
    from cirq.contrib.qasm_import import circuit_from_qasm

    circuit = circuit_from_qasm(text)
    # The circuit omits idle qubits and the order of the registers.
    qubits = [
        cirq.NamedQubit(f"{name}_{i}")
        for prefix_size, name, suffix_size in re.findall(DECLARATION, text)
        if name
        for i in range(int(prefix_size or suffix_size or 1))
    ]
    return circuit, qubits


def round_trip(circuit: cirq.Circuit, component: str) -> Any:
    if component == "pickle":
        return pickle.loads(pickle.dumps(circuit))
    if component == "repr":
        return eval(repr(circuit), {"cirq": cirq, "np": np, "sympy": sympy})
    return cirq.read_json(json_text=cirq.to_json(circuit))


def round_trip_quirk(circuit: cirq.Circuit) -> cirq.Circuit:
    from cirq.contrib.quirk import circuit_to_quirk_url

    return cirq.quirk_url_to_circuit(circuit_to_quirk_url(circuit), qubits=sorted(circuit.all_qubits()))


def render_diagram(circuit: cirq.Circuit, keywords: Keywords) -> cirq.Circuit:
    circuit.to_text_diagram(**keywords)
    return circuit
