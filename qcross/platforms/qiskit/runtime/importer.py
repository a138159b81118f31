"""Imports a Qiskit circuit as program data."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

from qiskit.dagcircuit import DAGCircuit
from qiskit.transpiler import PassManager
from qiskit.transpiler.basepasses import BasePass

from qcross.platforms.qiskit.runtime.importer_nodes import Node, NodeImporter, Scope
from qcross.runtime.errors import InvalidCircuitError
from qcross.runtime.protocol import LayoutData, Namespace, PassResult

_FIRST_LOOSE_INDEX = 100
"""The first index of unregistered wires. It keeps their names stable under reordering and unique."""


def _import_registers(wires: list[Any], sdk_registers: list[Any], prefix: str) -> list[Node]:
    """Return registers that cover `wires` in order. A wire outside any contiguous register has the kind "loose"."""
    registers: list[Node] = []
    index, loose_index = 0, _FIRST_LOOSE_INDEX
    while index < len(wires):
        candidates = (register for register in sdk_registers if register.size)
        matches = (match for match in candidates if list(match) == wires[index : index + match.size])
        if (register := next(matches, None)) is None:
            registers.append({"name": f"{prefix}{loose_index}", "size": 1, "kind": "loose"})
            loose_index += 1
        else:
            registers.append({"name": register.name, "size": register.size, "kind": "plain"})
        index += registers[-1]["size"]
    return registers


def _has_overlap(registers: list[Any]) -> bool:
    return len(registers) > 1 and len(set().union(*registers)) < sum(map(len, registers))


def import_circuit(namespace: Namespace) -> Node:
    circuit = namespace["circuit"]
    registers = _import_registers(list(circuit.clbits), circuit.cregs, "c")
    qubit_registers = _import_registers(list(circuit.qubits), circuit.qregs, "q")
    bits = [(register["name"], index) for register in registers for index in range(register["size"])]
    importer = NodeImporter(namespace.get("values", {}), registers)
    operations = importer.import_body(circuit, list(range(circuit.num_qubits)), bits, Scope({}, {}, {}))
    if _has_overlap(circuit.qregs) or _has_overlap(circuit.cregs):  # The marker can be stored only on a node.
        operations = operations or [{"name": "gphase", "qubits": [], "params": [0.0]}]
        operations[0]["style"] = [*operations[0].get("style", ()), "aliased"]
    is_default = [register["name"] for register in qubit_registers] == ["q"]
    return {
        "num_qubits": circuit.num_qubits,
        "operations": operations,
        "registers": registers,
        "qubit_registers": [] if is_default else qubit_registers,
    }


def import_layout(namespace: Namespace) -> LayoutData | None:
    layout = (circuit := namespace["circuit"]).layout
    try:
        return layout and (layout.initial_index_layout(filter_ancillas=True), layout.final_index_layout())
    except LookupError:
        message = f"The circuit's layout does not fit its qubits (num_qubits={circuit.num_qubits})."
        raise InvalidCircuitError(message) from None


def prepare_process() -> None:
    from qcross.platforms.qiskit.runtime import patches  # noqa: F401 - importing it applies the patches.


@contextlib.contextmanager
def trace_passes(namespace: Namespace) -> Iterator[list[PassResult]]:
    """Record each outermost pass that runs, with its output circuit and the current layout."""
    passes: list[PassResult] = []
    original_execute, source, depth = BasePass.execute, namespace["circuit"], 0

    def execute(self: Any, *args: Any, **kwargs: Any) -> tuple[DAGCircuit, Any]:
        nonlocal depth
        depth += 1
        try:
            dag, state = original_execute(self, *args, **kwargs)
        finally:
            depth -= 1
        # A synthesis function may run passes on a circuit that it creates, which has another name.
        if depth == 0 and (passes or dag.name == source.name):
            pass_manager = PassManager()
            pass_manager.property_set = copy.copy(state.property_set)
            # A layout that is selected but not yet applied makes this conversion fail.
            with contextlib.suppress(Exception):
                output = namespace | {"circuit": pass_manager._passmanager_backend(dag, in_program=source)}
                passes.append(PassResult(type(self).__name__, import_circuit(output), import_layout(output)))
        return dag, state

    BasePass.execute = execute
    try:
        yield passes
    finally:
        BasePass.execute = original_execute
