"""Validation of Program invariants. Finding ids hash the first words of these error messages."""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING

from qcross.program import instructions as ir
from qcross.program.classical import Bit
from qcross.program.gates import GATE_DEFINITIONS

if TYPE_CHECKING:
    from qcross.program.program import Program


class InvalidProgram(Exception):
    """The program violates the invariant that the message names."""


def validate_program(program: Program) -> None:
    qubit_count = program.num_qubits
    if program.dimensions and len(program.dimensions) != qubit_count:
        raise InvalidProgram(f"{len(program.dimensions)} dimensions are given for {qubit_count} wires.")
    if program.qubit_registers and sum(register.size for register in program.qubit_registers) != qubit_count:
        raise InvalidProgram(f"The qubit registers do not add up to {qubit_count} qubits.")
    if len(set(names := [register.name for register in program.registers])) != len(names):
        raise InvalidProgram(f"Two classical registers share a name ({', '.join(names)}).")
    bits = {bit for register in program.registers for bit in register.bits}
    _check_body(program.operations, range(qubit_count), bits, in_loop=False)


def is_unitary(body: ir.Body) -> bool:
    return all(
        GATE_DEFINITIONS[node.name].is_unitary if isinstance(node, ir.Operation) else node.kind == "block"
        for node in ir.walk(body)
    )


def _check_body(body: ir.Body, qubits: range, bits: Collection[Bit], *, in_loop: bool) -> None:
    for node in body:
        if isinstance(node, ir.Operation):
            _check_gate(node.name, node.qubits, node.modifiers, len(node.params), qubits.stop)
            for angle in node.params:
                if isinstance(angle, float) and not math.isfinite(angle):
                    raise InvalidProgram(f"{node.name} has the angle {angle}.")
            continue
        used_bits = node.bits if isinstance(node, ir.Measure) else ir.get_bits([node])
        if unknown_bit := next((bit for bit in used_bits if bit not in bits), None):
            raise InvalidProgram(f"{node.kind} uses the undeclared bit {unknown_bit[0]}[{unknown_bit[1]}].")
        if isinstance(node, ir.Measure | ir.Block):
            _check_qubits(node.kind, node.qubits, qubits)
        if isinstance(node, ir.Measure | ir.Store | ir.Block) and len(set(node.bits)) != len(node.bits):
            raise InvalidProgram(f"{node.kind} is given the same bit twice (bits={node.bits}).")
        if isinstance(node, ir.Measure):
            _check_measure(node)
        elif isinstance(node, ir.Jump) and not in_loop:
            raise InvalidProgram(f"{node.to} stands outside any loop.")
        for child_body in node.bodies:
            _check_body(child_body, qubits, bits, in_loop=in_loop or isinstance(node, ir.For | ir.While))
        if isinstance(node, ir.Block):
            _check_block(node)


def _check_qubits(name: str, qubits: tuple[int, ...], valid_qubits: range) -> None:
    if not all(map(valid_qubits.__contains__, qubits)):
        raise InvalidProgram(f"{name} acts on {qubits}, but the program has {len(valid_qubits)} qubits.")
    if len(set(qubits)) != len(qubits):
        raise InvalidProgram(f"{name} is given the same qubit twice: {qubits}.")


@lru_cache(maxsize=1 << 14)
def _check_gate(
    name: str, qubits: tuple[int, ...], modifiers: tuple[ir.Modifier, ...], num_angles: int, qubit_count: int
) -> None:
    """Validate one gate application. Cached, because the same applications recur in many programs."""
    _check_qubits(name, qubits, range(qubit_count))
    if (definition := GATE_DEFINITIONS.get(name)) is None:
        raise InvalidProgram(f"There is no gate named {name!r}.")
    num_controls, num_params = 0, definition.num_params
    for modifier in modifiers:
        if not definition.is_unitary:
            raise InvalidProgram(f"{name} is not unitary, so it takes no {modifier.kind} modifier.")
        num_controls += modifier.num_qubits
        num_params *= 2 if modifier.kind == "fork" else 1
    if (target_count := definition.num_qubits) is not None and len(qubits) != target_count + num_controls:
        raise InvalidProgram(f"{name} takes {target_count + num_controls} qubits, not {len(qubits)}.")
    if num_controls > len(qubits):
        raise InvalidProgram(f"{name} has more controls than qubits ({num_controls} > {len(qubits)}).")
    if num_angles != num_params:
        raise InvalidProgram(f"{name} takes {num_params} angles, not {num_angles}.")


def _check_measure(node: ir.Measure) -> None:
    if len(node.bits) != (1 if node.pauli else len(node.qubits)) or not node.qubits:
        raise InvalidProgram(f"measure has {len(node.qubits)} qubits for {len(node.bits)} bits.")
    if node.pauli and len(node.pauli) != len(node.qubits):
        raise InvalidProgram(f"The Pauli product {node.pauli} does not fit {len(node.qubits)} qubits.")
    if any(index >= len(node.bits) for index in node.invert):
        raise InvalidProgram(f"measure inverts a bit that it does not write (invert={list(node.invert)}).")
    if node.confusion and {len(row) for row in node.confusion} != {len(node.confusion)}:
        raise InvalidProgram(f"measure has a confusion matrix that is not square ({node.confusion}).")


def _check_block(node: ir.Block) -> None:
    if ir.get_qubits(node.body) - set(ir.get_targets(node)) or ir.get_bits(node.body) - set(node.bits):
        raise InvalidProgram(f"A block uses a wire that is not an operand (qubits={list(node.qubits)}).")
    if sum(modifier.num_qubits for modifier in node.modifiers) > len(node.qubits):
        raise InvalidProgram(f"A block has more controls than qubits ({len(node.qubits)} qubits).")
    if node.modifiers and not is_unitary(node.body):
        raise InvalidProgram(f"A block that is not unitary takes no {node.modifiers[0].kind} modifier.")
