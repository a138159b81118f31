"""Calls of Circuit's methods, and conversions to tableaux and ZX diagrams."""

from typing import Any

import sympy
from pytket.circuit import CircBox, Circuit, QControlBox, UnitID
from pytket.tableau import UnitaryRevTableau, UnitaryTableau
from pytket.zx import Rewrite, circuit_to_zx


def call_method(circuit: Circuit, component: str) -> Any:
    return getattr(circuit, component)()


def call_in_place(circuit: Circuit, component: str, tk2: bool = False) -> Circuit:
    getattr(circuit, component)(**({"replace_tk2_equivalents": True} if tk2 else {}))
    return circuit


def get_bindings(circuit: Circuit, values: dict[str, float]) -> dict[sympy.Symbol, float]:
    return {symbol: values[symbol.name] for symbol in circuit.free_symbols()}


def substitute_symbols(
    circuit: Circuit, values: dict[str, float], how: str, features: frozenset[str]
) -> Circuit:
    if how == "at once":
        circuit.symbol_substitution(get_bindings(circuit, values))
    elif how == "in parts":
        for symbol in sorted(circuit.free_symbols(), key=str):
            circuit.symbol_substitution({symbol: values[symbol.name]})
    else:
        shift = sympy.Symbol("shift")
        shifted_values = {symbol: values[symbol.name] + shift for symbol in circuit.free_symbols()}
        circuit.symbol_substitution(shifted_values)
        circuit.symbol_substitution({shift: 0})
    if "gate:barrier" in features:
        str(circuit.get_commands())  # A command with a null operation fails only when it is used.
    return circuit


def measure_all(circuit: Circuit, register_name: str) -> Circuit:
    register = circuit.add_c_register(register_name, circuit.n_qubits)
    for index, qubit in enumerate(circuit.qubits):
        circuit.Measure(qubit, register[index])
    return circuit


def transpose_circuit(circuit: Circuit) -> Circuit:
    circuit = circuit.transpose()
    for command in circuit.get_commands():
        if command.op.is_gate():
            # This raises RuntimeError if a gate has the wrong number of qubits.
            circuit.copy().add_gate(command.op, command.args)
    return circuit


def append_copy(circuit: Circuit) -> Circuit:
    circuit.append(circuit.copy())
    return circuit


def make_qubit_map(circuit: Circuit, indices: list[int]) -> dict[Any, Any]:
    return {circuit.qubits[source]: circuit.qubits[target] for source, target in enumerate(indices)}


def add_shifted_copy(circuit: Circuit, indices: list[int]) -> Circuit:
    qubit_map = make_qubit_map(circuit, indices)
    circuit.add_circuit_with_map(circuit.copy(), qubit_map | {bit: bit for bit in circuit.bits})
    return circuit


def shift_qubits(circuit: Circuit, indices: list[int]) -> Circuit:
    circuit.rename_units(make_qubit_map(circuit, indices))
    return circuit


def has_no_wire_swaps(circuit: Circuit) -> bool:
    return not circuit.has_implicit_wireswaps


def add_controls(circuit: Circuit, state: str) -> Circuit:
    box = QControlBox(CircBox(circuit), len(state), int(state, 2))
    circuit = Circuit(box.n_qubits)
    circuit.add_gate(box, circuit.qubits)
    return circuit


def convert_through_tableau(circuit: Circuit, reverse: bool) -> Circuit:
    return (UnitaryRevTableau(circuit) if reverse else UnitaryTableau(circuit)).to_circuit()


def convert_through_zx(circuit: Circuit, reduced: bool) -> tuple[Circuit, list[UnitID], list[UnitID]]:
    diagram, boundaries = circuit_to_zx(circuit)
    Rewrite.to_graphlike_form().apply(diagram)
    if reduced:
        Rewrite.reduce_graphlike_form().apply(diagram)
    Rewrite.to_MBQC_diag().apply(diagram)
    zx_circuit, unit_ids = diagram.to_circuit()
    initial_layout = [unit_ids[boundaries[qubit][0]] for qubit in circuit.qubits]
    final_layout = [unit_ids[boundaries[qubit][1]] for qubit in circuit.qubits]
    circuit = zx_circuit
    return circuit, initial_layout, final_layout
