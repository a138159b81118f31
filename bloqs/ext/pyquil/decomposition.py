"""Decomposes the DEFGATEs of bloqs, most of which PyQuil's simulators reject."""

from math import pi

from pyquil import Program, quilbase

from bloqs.ext.pyquil.gates import Gates
from bloqs.table import GATES

_DEFINED_NAMES = frozenset(gate.class_name for gate in GATES.values())

# The inverse of every standard gate that a decomposition uses.
_SELF_INVERSE = frozenset({"I", "H", "X", "Y", "Z", "CZ", "CNOT", "CCNOT", "SWAP", "CSWAP"})
_ROTATIONS = frozenset({"RX", "RY", "RZ", "PHASE", "CPHASE", "XY"})
_INVERSE_ROTATION = {"S": ("PHASE", -pi / 2), "T": ("PHASE", -pi / 4), "ISWAP": ("XY", -pi)}
_STANDARD_NAMES = _SELF_INVERSE | _ROTATIONS | set(_INVERSE_ROTATION)


def decompose(program: Program) -> Program:
    """Return a copy of `program` with every gate from `Gates` decomposed into standard Quil gates.

    DAGGER is expanded, since PyQuil's NumPy simulator ignores it; CONTROLLED moves onto each part. Raises
    ValueError for a symbolic RV and for FORKED on a DEFGATE of bloqs.
    """
    result = program.copy_everything_except_instructions()
    for node in program.instructions:
        result.inst(*_decompose_gate(node) if isinstance(node, quilbase.Gate) else [node])
    if any(isinstance(instruction, quilbase.DefCircuit) for instruction in result.instructions):
        return result  # the body of a DEFCIRCUIT may still call the definitions
    return result.filter_instructions(lambda instruction: not _is_bloqs_definition(instruction))


def _is_bloqs_definition(instruction: quilbase.AbstractInstruction) -> bool:
    return isinstance(instruction, quilbase.DefGate) and instruction.name in _DEFINED_NAMES


def _decompose_gate(gate: quilbase.Gate) -> list[quilbase.Gate]:
    modifiers = gate.modifiers
    num_controls = modifiers.count("CONTROLLED")
    controls, targets = gate.qubits[:num_controls], gate.qubits[num_controls:]
    recipe_gates: list[quilbase.Gate]
    if gate.name in _DEFINED_NAMES:
        if "FORKED" in modifiers:
            raise ValueError(f"cannot decompose `{gate}`: its modifiers must be DAGGER or CONTROLLED")
        recipe_gates = getattr(Gates, gate.name)(*gate.params).decomposed(*targets)
    elif gate.name in _STANDARD_NAMES and "DAGGER" in modifiers and "FORKED" not in modifiers:
        recipe_gates = [quilbase.Gate(gate.name, gate.params, targets)]
    else:
        return [gate]
    if modifiers.count("DAGGER") % 2:
        recipe_gates = [_invert_gate(recipe_gate) for recipe_gate in reversed(recipe_gates)]
    # `controlled` prepends each control.
    return [recipe_gate.controlled(controls[::-1]) for recipe_gate in recipe_gates]


def _invert_gate(gate: quilbase.Gate) -> quilbase.Gate:
    if gate.name in _INVERSE_ROTATION:
        name, angle = _INVERSE_ROTATION[gate.name]
        return quilbase.Gate(name, [angle], gate.qubits)
    return quilbase.Gate(gate.name, [-angle for angle in gate.params], gate.qubits)
