"""Lowering of classical expressions to single-bit Boolean logic, which every SDK's simulator supports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from qcross import program as ir
from qcross.errors import UntranslatableError
from qcross.lowering.memory import NameAllocator
from qcross.program.classical import evaluate_expression, get_bit_width, iterate_read_bits
from qcross.program.editing import edit_body

MAX_TABULATED_BITS = 8
"""Arithmetic and ordering operators are lowered through a truth table over the bits that they read."""


def make_not(value: ir.Expression) -> ir.Expression:
    if isinstance(value, int):
        return 1 - value
    if isinstance(value, ir.Compute) and value.operator == "not":
        return value.operands[0]
    return ir.Compute("not", (value,))


def make_and(values: Iterable[ir.Expression]) -> ir.Expression:
    return _build_balanced_tree("and", list(values), identity=1)


def make_or(values: Iterable[ir.Expression]) -> ir.Expression:
    return _build_balanced_tree("or", list(values), identity=0)


def _build_balanced_tree(operator: str, values: Sequence[ir.Expression], identity: int) -> ir.Expression:
    """Combine `values` with `operator`. The tree is balanced to limit its depth for wide registers."""
    if 1 - identity in values:
        return 1 - identity
    values = [value for value in dict.fromkeys(values) if value != identity]
    if len(values) < 2:
        return values[0] if values else identity
    halves = values[: len(values) // 2], values[len(values) // 2 :]
    return ir.Compute(operator, tuple(_build_balanced_tree(operator, half, identity) for half in halves))


def _make_xor(left: ir.Expression, right: ir.Expression) -> ir.Expression:
    for constant, operand in ((left, right), (right, left)):
        if isinstance(constant, int):
            return make_not(operand) if constant else operand
    return ir.Compute("^", (left, right))


def lower_condition(expression: ir.Expression) -> ir.Expression:
    """Return the truth value of `expression` as 0, 1, or a formula of "not", "and", "or" and "^" over bits."""
    return make_or(extract_bit(expression, bit_index) for bit_index in range(get_bit_width(expression)))


def extract_bit(expression: ir.Expression, bit_index: int) -> ir.Expression:
    if isinstance(expression, int):
        return expression >> bit_index & 1
    if bit_index >= get_bit_width(expression):
        return 0
    if isinstance(expression, ir.Read):
        return ir.Read((expression.bits[bit_index],))
    match expression.operator, expression.operands:
        case "bool" | "and", operands:
            return make_and(map(lower_condition, operands))
        case "or", operands:
            return make_or(map(lower_condition, operands))
        case "not", (operand,):
            return make_not(lower_condition(operand))
        case "~", (operand,):
            return make_not(extract_bit(operand, bit_index))
        case "&", operands:
            return make_and(extract_bit(operand, bit_index) for operand in operands)
        case "|", operands:
            return make_or(extract_bit(operand, bit_index) for operand in operands)
        case "^", (left, right):
            return _make_xor(extract_bit(left, bit_index), extract_bit(right, bit_index))
        case ">>", (operand, int(shift)):
            return extract_bit(operand, bit_index + shift)
        case "<<", (operand, int(shift)):
            return extract_bit(operand, bit_index - shift) if bit_index >= shift else 0
        case "==" | "!=" as operator, (left, right):
            bit_indices = range(max(get_bit_width(left), get_bit_width(right)))
            differences = (_make_xor(extract_bit(left, i), extract_bit(right, i)) for i in bit_indices)
            is_equal = make_and(map(make_not, differences))
            return is_equal if operator == "==" else make_not(is_equal)
    bits = list(dict.fromkeys(iterate_read_bits(expression)))
    if len(bits) > MAX_TABULATED_BITS:
        raise UntranslatableError(f"{expression.operator} on more than {MAX_TABULATED_BITS} classical bits")
    return _tabulate_bit(expression, bit_index, bits, {})


def _tabulate_bit(
    expression: ir.Expression, bit_index: int, free_bits: list[ir.Bit], fixed_bits: Mapping[ir.Bit, int]
) -> ir.Expression:
    if not free_bits:
        value = evaluate_expression(
            expression, lambda read: sum(fixed_bits[bit] << i for i, bit in enumerate(read.bits))
        )
        return value >> bit_index & 1
    if_false, if_true = (
        _tabulate_bit(expression, bit_index, free_bits[:-1], {**fixed_bits, free_bits[-1]: value})
        for value in (0, 1)
    )
    return make_select(ir.Read((free_bits[-1],)), if_true, if_false)


def make_select(condition: ir.Expression, then: ir.Expression, otherwise: ir.Expression) -> ir.Expression:
    if then == otherwise:
        return then
    return make_or([make_and([condition, then]), make_and([make_not(condition), otherwise])])


def substitute_bits(expression: ir.Expression, get_value: Callable[[ir.Bit], ir.Expression]) -> ir.Expression:
    if isinstance(expression, ir.Compute):
        operands = tuple(substitute_bits(operand, get_value) for operand in expression.operands)
        return extract_bit(replace(expression, operands=operands), 0)
    return expression if isinstance(expression, int) else get_value(expression.bits[0])


def lower_classical_logic(
    program: ir.Program, is_supported: Callable[[ir.Expression], bool] = lambda _: False
) -> ir.Program:
    """Lower each `Switch` to `If`, and each store and each condition that fails `is_supported` to bit logic."""
    scratch_name, scratch_size = NameAllocator.from_program(program).allocate_name("copy"), 0

    def lower_if_unsupported(condition: ir.Expression) -> ir.Expression:
        return condition if is_supported(condition) else lower_condition(condition)

    def make_branch(condition: ir.Expression, then: ir.Body, otherwise: ir.Body) -> ir.Body:
        if isinstance(test := lower_if_unsupported(condition), int):
            return then if test else otherwise
        if then:
            return (ir.If(test, then, otherwise),)
        return (ir.If(make_not(lower_condition(condition)), otherwise),) if otherwise else ()

    def lower_node(node: ir.Instruction) -> Iterable[ir.Instruction]:
        nonlocal scratch_size
        match node:
            case ir.If():
                return make_branch(node.condition, node.then, node.otherwise)
            case ir.While():
                return [replace(node, condition=lower_if_unsupported(node.condition))]
            case ir.Switch():
                else_body = next((body for labels, body in node.cases if not labels), ())
                for labels, body in reversed(node.cases):
                    comparisons = [ir.Compute("==", (node.subject, label)) for label in labels]
                    else_body = make_branch(make_or(comparisons), body, else_body)
                return else_body
            case ir.Store():
                values = [extract_bit(node.value, bit_index) for bit_index in range(len(node.bits))]
                if node.bits[1:] and not set(node.bits).isdisjoint(iterate_read_bits(node.value)):
                    copies = [(scratch_name, bit_index) for bit_index in range(len(values))]
                    scratch_size = max(scratch_size, len(copies))
                    reads = [ir.Read((bit,)) for bit in copies]
                    return _make_stores(copies, values) + _make_stores(node.bits, reads)
                return _make_stores(node.bits, values)
        return [node]

    operations = edit_body(program.operations, lower_node)
    registers = program.registers + (ir.Register(scratch_name, scratch_size),) * bool(scratch_size)
    return replace(program, operations=operations, registers=registers)


def _make_stores(bits: Iterable[ir.Bit], values: Iterable[ir.Expression]) -> list[ir.Store]:
    return [ir.Store((bit,), value) for bit, value in zip(bits, values, strict=True)]
