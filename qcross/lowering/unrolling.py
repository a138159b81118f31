"""Inlining of sub-circuits and unrolling of counted loops, whose scoping and simulation differ between SDKs."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from qcross import program as ir
from qcross.errors import UntranslatableError


def unroll_program(program: ir.Program) -> ir.Program:
    """Remove styles, inline each block without modifiers, and unroll each `For` without jumps."""
    return replace(program, operations=tuple(_unroll_body(program.operations, {})))


def substitute_symbols(angle: ir.Angle, values: Mapping[str, ir.Angle]) -> ir.Angle:
    """Substitute `values` for the symbols of `angle`, and fold constants."""
    if isinstance(angle, ir.Symbol):
        return values.get(angle.name, angle)
    if not isinstance(angle, ir.Formula):
        return angle
    if angle.operator == "-" and angle.operands[0] == angle.operands[1]:
        return 0.0
    operands = tuple(substitute_symbols(operand, values) for operand in angle.operands)
    formula = ir.Formula(angle.operator, operands)
    is_symbolic = any(isinstance(operand, ir.Symbol | ir.Formula) for operand in operands)
    return formula if is_symbolic else get_bound_value(formula)


def get_bound_value(angle: ir.Angle) -> float:
    try:
        return ir.evaluate_angle(angle)
    except (ArithmeticError, ValueError) as error:
        raise UntranslatableError(f"an undefined angle ({error}); use --bind") from None


def _unroll_body(body: ir.Body, loop_values: Mapping[str, ir.Angle]) -> Iterator[ir.Instruction]:
    for node in body:
        if node.style:
            node = replace(node, style=())
        match node:
            case ir.Operation() if any(isinstance(angle, ir.Symbol | ir.Formula) for angle in node.params):
                angles = (substitute_symbols(angle, loop_values) for angle in node.params)
                yield replace(node, params=tuple(angles))
            case ir.Block() if not node.modifiers:
                yield from _unroll_body(node.body, loop_values)
            case ir.For() if not _has_jump(node.body):
                for value in node.values:
                    yield from _unroll_body(node.body, {**loop_values, node.index: float(value)})
            case _:
                yield node.with_bodies(tuple(_unroll_body(child, loop_values)) for child in node.bodies)


def _has_jump(body: ir.Body) -> bool:
    nodes = (node for node in body if not isinstance(node, ir.For | ir.While))
    return any(isinstance(node, ir.Jump) or any(map(_has_jump, node.bodies)) for node in nodes)
