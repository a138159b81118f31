"""Lowering of control flow to the simple conditions that OpenQASM 2 and Quil have."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from qcross import program as ir
from qcross.errors import UntranslatableError
from qcross.limits import OperationCounter
from qcross.lowering.logic import MAX_TABULATED_BITS, lower_classical_logic, make_not
from qcross.program.classical import evaluate_expression, iterate_read_bits
from qcross.program.editing import edit_program
from qcross.program.instructions import get_written_bits


def is_register_comparison(program: ir.Program, condition: ir.Expression) -> bool:
    """Return whether `condition` tests a whole register for equality with one of its values."""
    match condition:
        case ir.Compute("==", (ir.Read(bits), int(value))):
            return value < 1 << len(bits) and any(register.bits == bits for register in program.registers)
    return False


def lower_to_bit_tests(program: ir.Program, is_supported: Callable[[ir.Expression], bool]) -> ir.Program:
    """Make each branch test one bit or an `is_supported` condition, and each store write a constant bit."""
    counter = OperationCounter()

    def make_branch(condition: ir.Expression, then: ir.Body, otherwise: ir.Body) -> ir.Body:
        match condition:
            case int():
                return then if condition else otherwise
            case ir.Compute("not", (operand,)):
                return make_branch(operand, otherwise, then)
            case ir.Compute("and", (left, right)):
                return make_branch(left, make_branch(right, then, otherwise), otherwise)
            case ir.Compute("or", (left, right)):
                return make_branch(left, then, make_branch(right, then, otherwise))
            case ir.Compute("^", (left, right)):
                return make_branch(
                    left, make_branch(right, otherwise, then), make_branch(right, then, otherwise)
                )
        branch = ir.If(condition, then, otherwise) if then else ir.If(make_not(condition), otherwise)
        counter.check_capacity(sum(1 for _ in ir.walk([branch])))  # Each operator duplicates a body.
        return (branch,)

    def lower_node(node: ir.Instruction) -> Iterable[ir.Instruction]:
        match node:
            case ir.If() if not is_supported(node.condition):
                return make_branch(node.condition, node.then, node.otherwise)
            case ir.Store():
                return make_branch(node.value, (ir.Store(node.bits, 1),), (ir.Store(node.bits, 0),))
            case ir.While(test_last=True) if not any(
                isinstance(child, ir.Jump) for child in ir.walk(node.body)
            ):
                return (*node.body, replace(node, test_last=False))
        return (node,)

    return edit_program(lower_classical_logic(program, is_supported), lower_node)


def enumerate_register_values(program: ir.Program) -> ir.Program:
    """Replace each branch by one test for equality per value of the register that it reads, with no `else`."""
    registers = {register.name: register for register in program.registers}

    def lower_node(node: ir.Instruction) -> Iterable[ir.Instruction]:
        if not isinstance(node, ir.If) or (
            is_register_comparison(program, node.condition) and not node.otherwise
        ):
            return (node,)
        names = {name for name, _ in iterate_read_bits(node.condition)}
        if len(names) != 1 or len(bits := registers[names.pop()].bits) > MAX_TABULATED_BITS:
            raise UntranslatableError(
                f"a condition on several registers, or on part of one above {MAX_TABULATED_BITS} bits"
            )
        values = range(1 << len(bits))
        bodies = (
            node.then if _evaluate_condition(node.condition, value) else node.otherwise for value in values
        )
        branches = [
            ir.If(ir.Compute("==", (ir.Read(bits), value)), body) for value, body in enumerate(bodies) if body
        ]
        if branches[1:] and not get_written_bits(branches).isdisjoint(bits):
            raise UntranslatableError("a branch that writes to the register that its condition reads")
        return branches

    return edit_program(program, lower_node)


def _evaluate_condition(condition: ir.Expression, register_value: int) -> int:
    def read_bits(read: ir.Read) -> int:
        return sum((register_value >> index & 1) << offset for offset, (_, index) in enumerate(read.bits))

    return evaluate_expression(condition, read_bits)
