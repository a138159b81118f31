"""Predicates that known_bugs.toml names. Each takes the program and the options of the build call and the step."""

import re

from qcross.formats.libraries import KEYWORDS, QELIB1, QELIB1_EXTENSIONS
from qcross.platforms import Options
from qcross.platforms.pytket.features import WIRE_SWAPS
from qcross.platforms.pytket.lowering import lower_program
from qcross.program import Block, If, Instruction, Measure, Operation, Program, Store, walk
from qcross.program.instructions import get_qubits, get_targets
from qcross.program.terminal import split_terminal


def has_nested_condition(program: Program, _options: Options) -> bool:
    return any(isinstance(node, If) for node in _list_conditional_nodes(program))


def has_conditional_box(program: Program, _options: Options) -> bool:
    nodes = _list_conditional_nodes(lower_program(program))
    return any(isinstance(node, Block) or getattr(node, "name", "") == "permutation" for node in nodes)


def has_conditional_non_unitary(program: Program, _options: Options) -> bool:
    nodes = _list_conditional_nodes(program)
    return any(isinstance(node, Measure | Store) or getattr(node, "name", "") == "reset" for node in nodes)


def has_controlled_nphasedx(program: Program, _options: Options) -> bool:
    controlled_nodes = (
        node
        for node in walk(program.operations)
        if isinstance(node, Operation | Block) and any(modifier.num_qubits for modifier in node.modifiers)
    )
    return any(
        isinstance(node, Operation) and node.name == "tk_nphasedx" and len(get_targets(node)) == 1
        for node in walk(controlled_nodes)
    )


def has_reserved_register_name(program: Program, _options: Options) -> bool:
    reserved_names = {*KEYWORDS[2], *QELIB1, *QELIB1_EXTENSIONS}
    return any(register.name in reserved_names for register in (*program.registers, *program.qubit_registers))


def has_exponent_without_fraction(program: Program, _options: Options) -> bool:
    """Match an angle such as 1e-09, which writers format with a decimal point and no fractional digit."""
    operations = (node for node in walk(program.operations) if isinstance(node, Operation))
    return any(re.fullmatch(r"-?\de.*", repr(angle)) for node in operations for angle in node.params)


def has_non_contiguous_qubits(program: Program, _options: Options) -> bool:
    body, measured_qubits = split_terminal(program.operations)
    groups = (set(measured_qubits.values()), get_qubits(body))
    return bool(program.qubit_registers) or any(group != set(range(len(group))) for group in groups)


def is_qubit_permutation(program: Program, _options: Options) -> bool:
    """Return whether `program` swaps wires, or is small enough that only an earlier step's relabelling affects it."""
    return program.num_qubits > 1 and (program.features >= WIRE_SWAPS or program.size <= 2)


def has_single_operation(program: Program, _options: Options) -> bool:
    return program.size == 1


def _list_conditional_nodes(program: Program) -> list[Instruction]:
    branches = (node for node in walk(program.operations) if isinstance(node, If))
    return [node for branch in branches for node in walk((*branch.then, *branch.otherwise))]
