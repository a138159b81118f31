"""Random classical code, read as OpenQASM 3 and compared with a Python model that shares no code with the reader."""

import ctypes
import operator
from random import Random

import pytest

from qcross import reference
from qcross.formats import read_qasm3

VARIABLE_TYPES = [(is_signed, width) for is_signed in (False, True) for width in (1, 2, 3)]
CAST_TYPES = [(is_signed, width) for is_signed in (False, True) for width in (1, 2, 3, 5, 8, 32, 64)]
LONG, UNSIGNED_LONG = (True, 64), (False, 64)
ARITHMETIC_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
BITWISE_OPERATORS = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def format_type(integer_type):
    return f"{'int' if integer_type[0] else 'uint'}[{integer_type[1]}]"


def convert_integer(value, integer_type):
    """Convert through a C bit field."""
    is_signed, bit_width = integer_type
    fields = [("value", ctypes.c_int64 if is_signed else ctypes.c_uint64, bit_width)]
    return type("BitField", (ctypes.Structure,), {"_fields_": fields})(value).value


def make_expression(rng, variables, depth):
    """Return the text, the type, and the value for each row of `variables`' values."""
    if depth == 0 or rng.random() < 0.1:
        if rng.random() < 0.25:
            literal = rng.randrange(9)
            return str(literal), LONG, [literal] * len(variables[0][2])
        return rng.choice(variables)
    text, left_type, left = make_expression(rng, variables, depth - 1)
    promoted_type = UNSIGNED_LONG if left_type == UNSIGNED_LONG else LONG
    bitwise_type = LONG if left_type[0] else left_type
    name = rng.choice(
        [
            *ARITHMETIC_OPERATORS,
            *BITWISE_OPERATORS,
            *[
                "cast",
                "cast",
                "compare",
                "logic",
                "/",
                "%",
                "neg",
                "~",
                "<<",
                ">>",
                "bit",
                "rotl",
                "popcount",
            ],
        ]
    )
    distance, cast_type = rng.randrange(5), rng.choice(CAST_TYPES)
    unsigned_type = (False, cast_type[1])
    unsigned_text, bit_width = f"{format_type(unsigned_type)}({text})", cast_type[1]

    def get_digits(value):
        return f"{convert_integer(value, unsigned_type):0{bit_width}b}"

    def rotate_left(value):
        digits = get_digits(value)
        return int(digits[distance % bit_width :] + digits[: distance % bit_width], 2)

    unary_operations = {
        "cast": (f"{format_type(cast_type)}({text})", cast_type, lambda value: value),
        "neg": (f"int[64](-{text})", LONG, operator.neg),
        "~": (f"(~{text})", bitwise_type, operator.invert),
        "<<": (
            f"int[64]({text} << {distance})",
            LONG,
            lambda result: convert_integer(result << distance, bitwise_type),
        ),
        ">>": (f"({text} >> {distance})", bitwise_type, lambda value: value >> distance),
        "bit": (
            f"int({unsigned_text}[{distance % bit_width}])",
            LONG,
            lambda value: value >> distance % bit_width & 1,
        ),
        "rotl": (f"rotl({unsigned_text}, {distance})", unsigned_type, rotate_left),
        "popcount": (f"popcount({unsigned_text})", UNSIGNED_LONG, lambda value: get_digits(value).count("1")),
    }
    if name in unary_operations:
        text, result_type, function = unary_operations[name]
        return text, result_type, [convert_integer(function(value), result_type) for value in left]
    right_text, right_type, right = make_expression(rng, variables, depth - 1)
    common_type = UNSIGNED_LONG if right_type == UNSIGNED_LONG else promoted_type
    pairs = [
        (convert_integer(left_value, common_type), convert_integer(right_value, common_type))
        for left_value, right_value in zip(left, right, strict=True)
    ]
    if name == "compare":
        name = rng.choice(list(COMPARISONS))
        return f"int({text} {name} {right_text})", LONG, [int(COMPARISONS[name](*pair)) for pair in pairs]
    if name == "logic":
        name, function = rng.choice([("&&", all), ("||", any)])
        return (
            f"int(!{text} {name} {right_text})",
            LONG,
            [int(function([not left_value, right_value])) for left_value, right_value in pairs],
        )
    if name in "/%":
        if any(right_value == 0 for _, right_value in pairs):
            return text, left_type, left
        remainders = [
            (abs(left_value) % abs(right_value)) * (1 if left_value > 0 else -1)
            for left_value, right_value in pairs
        ]
        values = (
            remainders
            if name == "%"
            else [
                (left_value - remainder) // right_value
                for (left_value, right_value), remainder in zip(pairs, remainders, strict=True)
            ]
        )
    else:
        values = [(ARITHMETIC_OPERATORS | BITWISE_OPERATORS)[name](*pair) for pair in pairs]
    if name in BITWISE_OPERATORS and left_type == right_type and not left_type[0]:
        common_type = left_type
    text = f"({text} {name} {right_text})"
    # Signed overflow is undefined in C99, so the cast makes it wrap.
    return (
        f"int[64]{text}" if common_type == LONG else text,
        common_type,
        [convert_integer(result, common_type) for result in values],
    )


def get_outcomes(text, *names):
    program = read_qasm3(f'include "stdgates.inc"; {text}')
    registers = {register.name: register.bits[::-1] for register in program.registers}
    bits = [[bit] for name in names for bit in registers[name]]
    return {key for key, probability in reference.distribution(program, bits).items() if probability > 1e-9}


@pytest.mark.parametrize("seed", range(120))
def test_expression_matches_c99_model(seed):
    rng = Random(seed)
    first_type, second_type = rng.choices(VARIABLE_TYPES, k=2)
    first_width, bit_count = first_type[1], first_type[1] + second_type[1]
    patterns = range(1 << bit_count)
    first_values = [convert_integer(pattern, first_type) for pattern in patterns]
    second_values = [convert_integer(pattern >> first_width, second_type) for pattern in patterns]
    expression, _, values = make_expression(
        rng, [("a", first_type, first_values), ("b", second_type, second_values)], depth=3
    )
    bit_width = rng.choice([3, 8, 64])
    expected = [f"{value % (1 << bit_width):0{bit_width}b}" for value in values]
    a_type, b_type = format_type(first_type), format_type(second_type)

    runtime_text = (
        f"qubit[{bit_count}] q; h q; bit[{bit_count}] m = measure q;"
        f"{a_type} a = {a_type}(m[0:{first_width - 1}]); {b_type} b = {b_type}(m[{first_width}:{bit_count - 1}]);"
        f"int[{bit_width}] n = {expression}; bit[{bit_width}] r = bit[{bit_width}](n);"
    )
    expected_outcomes = {f"{pattern:0{bit_count}b}{expected[pattern]}" for pattern in patterns}
    assert get_outcomes(runtime_text, "m", "r") == expected_outcomes, runtime_text

    pattern = rng.choice(patterns)
    constant_text = (
        f"qubit q; const {a_type} a = {first_values[pattern]}; const {b_type} b = {second_values[pattern]};"
        f"const int[{bit_width}] n = {expression}; bit[{bit_width}] r = bit[{bit_width}](n);"
    )
    assert get_outcomes(constant_text, "r") == {expected[pattern]}, constant_text


def make_block(rng, depth, indices, jumps):
    """Return the same statements in OpenQASM and as lines of Python. `m` is the measured register."""
    texts, lines = [], []
    for _ in range(rng.randint(1, 3)):
        operand = rng.choice([*indices, "a", "b", str(rng.randrange(8))])
        bit_index, cast_type = rng.randrange(3), rng.choice("ab")
        condition, python_condition = rng.choice(
            [(f"m[{bit_index}]", f"m >> {bit_index} & 1"), (f"{cast_type} < {operand}",) * 2]
        )
        kind = rng.choice(["assign", "assign", "jump", *(["if", "for", "while", "switch"] if depth else [])])
        if kind == "assign":
            name = rng.choice("+-^")
            texts.append(f"{cast_type} {name}= {operand} + 1;")
            lines.append(f"{cast_type} = ({cast_type} {name} ({operand} + 1)) % 8")
            continue
        if kind == "jump":
            jump, python_jump = rng.choice(jumps)
            texts.append(f"if ({condition}) {jump};")
            lines.append(f"if {python_condition}: {python_jump}")
            continue
        index, is_loop = f"i{depth}", kind in ("for", "while")
        inner_jumps = jumps + [("break",) * 2, ("continue",) * 2] * 2 * is_loop
        body, python_body = make_block(rng, depth - 1, indices + [index] * is_loop, inner_jumps)
        python_body = [f"    {line}" for line in python_body]
        if kind == "for":
            texts.append(f"for int {index} in [0:2] {{ {body} }}")
            lines += [f"for {index} in range(3):", *python_body]
        elif kind == "while":
            start = rng.choice(["0", cast_type])
            texts.append(f"{{ uint[3] {index} = {start}; while ({index} < 3) {{ {index} += 1; {body} }} }}")
            lines += [f"{index} = {start}", f"while {index} < 3:", f"    {index} += 1", *python_body]
        else:
            else_body, python_else_body = make_block(rng, depth - 1, indices, jumps)
            if kind == "if":
                texts.append(f"if ({condition}) {{ {body} }} else {{ {else_body} }}")
            else:
                texts.append(
                    f"switch ({cast_type}) {{ case 1, 2, 5 {{ {body} }} default {{ {else_body} }} }}"
                )
                python_condition = f"{cast_type} in (1, 2, 5)"
            lines += [
                f"if {python_condition}:",
                *python_body,
                "else:",
                *(f"    {line}" for line in python_else_body),
            ]
    return " ".join(texts), lines


@pytest.mark.parametrize("seed", range(80))
def test_control_flow_matches_python(seed):
    rng = Random(seed)
    in_subroutine = seed % 2
    jump = ("return a ^ b", "return a ^ b") if in_subroutine else ("end", "return a")
    body, lines = make_block(rng, 3, [], [jump])
    namespace = {}
    exec("\n    ".join(["def run_model(m):", "a, b = 1, 4", *lines, "return (a + b) % 8"]), namespace)
    text = "qubit[3] q; output bit[3] m; h q; m = measure q; output uint[3] a;"
    if in_subroutine:
        text += (
            f"def f(bit[3] m, uint[3] a) -> uint[3] {{ uint[3] b = 4; {body} return a + b; }} a = f(m, 1);"
        )
    else:
        text += f"a = 1; uint[3] b = 4; {body} a += b;"
    assert get_outcomes(text, "m", "a") == {
        f"{pattern:03b}{namespace['run_model'](pattern):03b}" for pattern in range(8)
    }, text
