"""Emits a classical expression as Cirq conditions.

Cirq's keys are big-endian and it has no wrapping arithmetic, so the emitter computes the expression's truth table
over the keys that it reads, and chooses the simplest condition with that table.
"""

import itertools
import json
import math
from collections.abc import Collection, Mapping, Sequence

from qcross.platforms.cirq.emitter.keys import Key
from qcross.program import Bit, Compute, Expression, Read
from qcross.program.classical import evaluate_expression, walk_expression

MAX_ROWS = 64


class UnsupportedProgramError(Exception):
    """Cirq cannot represent the construct that the message names."""


def quote_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def emit_key(name: str, *, as_object: bool = False) -> str:
    if ":" in name:
        return f"cirq.MeasurementKey.parse_serialized({quote_string(name)})"
    return f"cirq.MeasurementKey({quote_string(name)})" if as_object else quote_string(name)


def emit_conditions(expression: Expression, keys: Mapping[Bit, Key], style: Collection[str]) -> list[str]:
    """Return conditions whose conjunction is `expression`. A key name or a SymPy relation is not wrapped."""
    if isinstance(expression, Compute) and expression.operator == "and":
        return [text for operand in expression.operands for text in emit_conditions(operand, keys, style)]
    reads = [read for read in walk_expression(expression) if isinstance(read, Read)]
    records = list(dict.fromkeys((keys[bit], read.record) for read in reads for bit in read.bits))
    if not records:
        raise UnsupportedProgramError("a condition that reads no key")
    if any(len(key.shape) > 1 and max(key.shape) > 2 for key, _ in records):
        raise UnsupportedProgramError("a condition on several qudits")
    rows = _list_true_rows(expression, records)
    if len(records) == 1:
        return _emit_key_conditions(*records[0], [value for (value,) in rows], style)
    if any(record != -1 for _, record in records) or not rows:
        raise UnsupportedProgramError("a condition on several earlier records")
    row_keys = [key for key, _ in records]
    terms = [[_emit_relation("Eq", *pair) for pair in zip(row_keys, row, strict=True)] for row in rows]
    if len(terms) == 1 and "sympy" not in style:
        return terms[0]
    return [" | ".join(" & ".join(term) for term in terms)]


def to_condition_object(condition: str) -> str:
    """Wrap `condition` for `repeat_until`, which accepts no shorthand."""
    if condition.startswith("sympy."):
        return f"cirq.SympyCondition({condition})"
    return f"cirq.KeyCondition(cirq.MeasurementKey({condition}))" if condition.startswith('"') else condition


def _list_true_rows(expression: Expression, records: Sequence[tuple[Key, int]]) -> list[tuple[int, ...]]:
    key_sizes = [math.prod(key.shape) for key, _ in records]
    if math.prod(key_sizes) > MAX_ROWS:
        raise UnsupportedProgramError(f"a condition with more than {MAX_ROWS} truth table rows")

    def is_true(row: tuple[int, ...]) -> bool:
        digits = {
            (bit, record): value >> index & 1 if len(key.bits) > 1 else value
            for (key, record), value in zip(records, row, strict=True)
            for index, bit in enumerate(reversed(key.bits))
        }

        def read_value(read: Read) -> int:
            return sum(digits[bit, read.record] << index for index, bit in enumerate(read.bits))

        return bool(evaluate_expression(expression, read_value))

    return list(filter(is_true, itertools.product(*map(range, key_sizes))))


def _emit_key_conditions(key: Key, record: int, true_values: list[int], style: Collection[str]) -> list[str]:
    key_size = math.prod(key.shape)
    false_values = [value for value in range(key_size) if value not in true_values]
    if "bitmask" in style:
        return _emit_masks(key, record, true_values, false_values)
    if record != -1:
        if false_values != [0]:  # A bitmask would work, but `program.features` would not list it.
            raise UnsupportedProgramError("a comparison of an earlier record without a bitmask")
        return [f"cirq.KeyCondition({emit_key(key.name, as_object=True)}, index={record})"]
    if "indexed" in style and key_size > 1 and len(true_values) * 2 == key_size and max(key.shape) == 2:
        for index, digit in itertools.product(range(len(key.bits)), (0, 1)):
            if all(value >> (len(key.bits) - 1 - index) & 1 == digit for value in true_values):
                return [f"sympy.Eq(sympy.IndexedBase({quote_string(key.name)})[{index}], {digit})"]
    if false_values == [0] and "sympy" not in style:
        return [f"cirq.KeyCondition({emit_key(key.name)})" if ":" in key.name else quote_string(key.name)]
    if len(true_values) != 1 and true_values == list(range(len(true_values))):
        return [_emit_relation("Lt", key, len(true_values))]
    if len(true_values) != 1 and false_values == list(range(len(false_values))):
        return [_emit_relation("Ge", key, len(false_values))]
    if len(true_values) != 1 and len(false_values) == 1:
        return [_emit_relation("Ne", key, false_values[0])]
    return [" | ".join(_emit_relation("Eq", key, value) for value in true_values)]


def _emit_relation(name: str, key: Key, value: int) -> str:
    return f"sympy.{name}(sympy.Symbol({quote_string(key.name)}), {value})"


def _emit_masks(key: Key, record: int, true_values: list[int], false_values: list[int]) -> list[str]:
    def emit_mask(target: int, mask: int | None = None, *, is_equal: bool = False) -> str:
        defaults = {"index": -1, "target_value": 0, "equal_target": False, "bitmask": None}
        fields = zip(defaults.items(), (record, target, is_equal, mask), strict=True)
        arguments = "".join(f", {name}={value}" for (name, default), value in fields if value != default)
        return f"cirq.BitMaskKeyCondition({emit_key(key.name)}{arguments})"

    values = sorted(true_values + false_values)
    for mask in (None, *values):
        for group, is_equal in ((false_values, False), (true_values, True)):
            targets = [value if mask is None else value & mask for value in values]
            if group and group == [value for value in values if targets[value] == targets[group[0]]]:
                return [emit_mask(targets[group[0]], mask, is_equal=is_equal)]
    return [emit_mask(value) for value in false_values]
