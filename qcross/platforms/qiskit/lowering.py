"""Rewrites a translated program into the control flow that Aer executes correctly."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from qcross.errors import UntranslatableError
from qcross.lowering.logic import lower_classical_logic
from qcross.lowering.memory import Readout
from qcross.lowering.unrolling import substitute_symbols
from qcross.platforms.qiskit.emitter import is_index_used
from qcross.platforms.qiskit.emitter.expressions import is_constant_comparison
from qcross.platforms.qiskit.triggers import has_nested_store
from qcross.program import Body, For, If, Instruction, Measure, Operation, Program, Store, Symbol, While
from qcross.program.editing import add_qubits, edit_body, edit_program

_MAX_WITH_BLOCKS = 19
"""Python compiles at most 20 nested `with` statements."""
_MAX_REGISTER_SIZE = 64


def legalize_readout(readout: Readout) -> Readout:
    registers = readout.program.registers
    register_bits = {register.bits for register in registers if register.size <= _MAX_REGISTER_SIZE}
    program = lower_classical_logic(readout.program, partial(is_constant_comparison, registers=register_bits))
    if (depth := _get_depth(program.operations)) > _MAX_WITH_BLOCKS:
        raise UntranslatableError(f"branches and loops nested {depth} deep (the limit is {_MAX_WITH_BLOCKS})")
    if not program.features.isdisjoint(("for", "test-last")):
        program = edit_program(program, partial(_normalize_loop, count(1)))
    return Readout(_lower_nested_stores(program), readout.digits)


def _normalize_loop(counter: Iterator[int], node: Instruction) -> Body:
    if isinstance(node, While) and node.test_last:
        return (*node.body, replace(node, test_last=False))
    if not isinstance(node, For):
        return (node,)
    if not is_index_used(node):
        return (For(node.body, tuple(range(len(node.values)))),)
    if len(set(node.values)) < len(node.values):  # Aer labels each iteration by its value.
        raise UntranslatableError("a `for` that repeats a value and has a `break` or `continue`")
    index_symbol = Symbol(f"index{next(counter)}")
    substitutions = {node.index: index_symbol}

    def rename_index(child: Instruction) -> Body:
        if isinstance(child, Operation):
            params = tuple(substitute_symbols(angle, substitutions) for angle in child.params)
            return (replace(child, params=params),)
        return (child,)

    return (For(edit_body(node.body, rename_index), node.values, index_symbol.name),)


def _lower_nested_stores(program: Program) -> Program:
    """Replace the stores of `program` with ancilla measurements: Aer runs a store even in an untaken branch."""
    if not has_nested_store(program, {}):
        return program
    ancilla = (program.num_qubits,)

    def lower_store(node: Instruction) -> Body:
        if not isinstance(node, Store):
            return (node,)
        x_gate = (Operation("x", ancilla),)
        load_nodes = x_gate * node.value if isinstance(node.value, int) else (If(node.value, x_gate),)
        return (*load_nodes, Measure(ancilla, node.bits), Operation("reset", ancilla))

    return edit_program(add_qubits(program, (2,)), lower_store)


def _get_depth(body: Body) -> int:
    return max((1 + _get_depth(child) for node in body for child in node.bodies), default=0)
