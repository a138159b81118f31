"""Executes Quil's classical memory instructions on memory whose values are known."""

import math
import operator
from collections.abc import Callable
from typing import Any

from qcross.formats.errors import InvalidText
from qcross.formats.quil import syntax
from qcross.formats.quil.expressions import Value, apply_operator, make_constant
from qcross.formats.quil.memory import Bit, Cell, MemoryLayout
from qcross.formats.quil.syntax import COMPARISONS, SHIFTS, Instruction, Node, Operand, Reference

_OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name.lower()) for name in ("NEG", "XOR", "ADD", "SUB", "MUL", *COMPARISONS)},
    "NOT": operator.invert,
    "AND": operator.and_,
    "IOR": operator.or_,
    "DIV": operator.floordiv,  # The specification defines no rounding mode. See docs/formats.md.
}
_REAL_OPERATORS = {"NEG": "neg", "ADD": "+", "SUB": "-", "MUL": "*", "DIV": "/"}


class UnknownBitError(Exception):
    """An instruction reads `bit`, whose value depends on a measurement."""

    def __init__(self, bit: Bit) -> None:
        super().__init__(bit)
        self.bit = bit


class MemoryState:
    """Classical memory on one execution path. Only outcome bits can be unknown. Integers are initially zero."""

    def __init__(self, layout: MemoryLayout, aliased_roots: frozenset[str]) -> None:
        """`aliased_roots` names the root regions that contain outcome bits."""
        self._layout, self._aliased_roots = layout, aliased_roots
        self.outcome_bits: dict[Bit, int | None] = {}
        self.words: dict[str, int] = {}
        """Maps each root region to its non-outcome bits, packed into one integer."""
        self.reals: dict[Cell, Value] = {}

    def copy(self) -> "MemoryState":
        clone = MemoryState(self._layout, self._aliased_roots)
        clone.outcome_bits = dict(self.outcome_bits)
        clone.words, clone.reals = dict(self.words), dict(self.reals)
        return clone

    def get_key(self) -> tuple[object, ...]:
        """Return a key that is equal only for states that differ at most in their outcome bits."""
        reals = frozenset((cell, repr(value.angle)) for cell, value in self.reals.items())
        return frozenset(word_pair for word_pair in self.words.items() if word_pair[1]), reals

    def merge_from(self, other: "MemoryState") -> None:
        for bit in [*self.outcome_bits, *other.outcome_bits]:
            if self.outcome_bits.get(bit, 0) != other.outcome_bits.get(bit, 0):
                self.outcome_bits[bit] = None

    def _find_outcome_bits(self, cell: Cell) -> list[tuple[int, Bit]]:
        bits = self._layout.get_bits(cell) if cell.root in self._aliased_roots else []
        return [(index, bit) for index, bit in enumerate(bits) if self._layout.is_outcome(bit)]

    def read_operand(self, operand: Operand) -> Any:
        """Return a Value for REAL memory, and otherwise a number."""
        if not isinstance(operand, Reference):
            return operand
        cell = self._layout.get_cell(operand)
        if cell.type_name == "REAL":
            return self.reals.get(cell) or self._layout.read_input(operand)
        number = self.words.get(cell.root, 0) >> cell.offset & (1 << cell.width) - 1
        for index, bit in self._find_outcome_bits(cell):
            if (digit := self.outcome_bits.get(bit, 0)) is None:
                raise UnknownBitError(bit)
            number |= digit << index
        return number - (number >> cell.width - 1 << cell.width) if cell.type_name == "INTEGER" else number

    def write_operand(self, reference: Operand, value: Any) -> list[Node]:
        """Write `value` to `reference`, and return the stores that update the outcome bits at run time."""
        cell, stores = self._layout.get_cell(reference), []
        if cell.type_name == "REAL":
            self.reals[cell] = _to_value(value)
            return []
        mask = (1 << cell.width) - 1
        number = int(value) & mask
        for index, bit in self._find_outcome_bits(cell):
            digit = number >> index & 1
            if self.outcome_bits.get(bit) != digit:
                stores.append({"kind": "store", "bits": [bit], "value": digit})
            self.outcome_bits[bit] = digit
            number &= ~(1 << index)
        self.words[cell.root] = self.words.get(cell.root, 0) & ~(mask << cell.offset) | number << cell.offset
        return stores

    def execute_instruction(self, instruction: Instruction) -> list[Node]:
        """Execute `instruction` and return the residual stores. UnknownBitError leaves memory unchanged."""
        opcode, (target, *sources) = instruction.opcode, instruction.operands
        if opcode == "LOAD":
            return self.write_operand(target, self.read_operand(self._get_element(*sources)))
        if opcode == "STORE":
            return self.write_operand(self._get_element(target, sources[0]), self.read_operand(sources[1]))
        values = [self.read_operand(source) for source in sources]
        cell = self._layout.get_cell(target)
        if opcode == "EXCHANGE":
            target_value = self.read_operand(target)
            return self.write_operand(target, values[0]) + self.write_operand(sources[0], target_value)
        if opcode == "MOVE" or (opcode == "CONVERT" and cell.type_name == "REAL"):
            result = values[0]
        elif opcode == "CONVERT":
            number = _to_number(values[0], opcode)
            result = number != 0 if cell.type_name == "BIT" else round(number)
        elif opcode in COMPARISONS:
            result = _OPERATORS[opcode](*(_to_number(value, opcode) for value in values))
        elif cell.type_name == "REAL":
            operands = (self.read_operand(target), *map(_to_value, values))
            result = apply_operator(_REAL_OPERATORS[opcode], *operands)
        else:
            result = _compute_integer(opcode, cell.width, self.read_operand(target), *map(int, values))
        return self.write_operand(target, result)

    def _get_element(self, region: Operand, index: Operand) -> Reference:
        assert isinstance(region, Reference)
        return Reference(region.name, self.read_operand(index))

    def read_value(self, reference: Reference) -> Value:
        return _to_value(self.read_operand(reference))


def _to_value(value: Any) -> Value:
    return value if isinstance(value, Value) else make_constant(value)


def _to_number(value: Any, opcode: str) -> Any:
    number = value.get_number(opcode).real if isinstance(value, Value) else value
    if not math.isfinite(number):
        raise syntax.make_unsupported_error(f"{opcode} of the REAL {number}")
    return number


def _compute_integer(opcode: str, bit_width: int, *operands: int) -> int:
    if opcode == "DIV" and operands[1] == 0:
        raise InvalidText(f"DIV divides by zero (operands={operands}).")
    if opcode not in SHIFTS:
        return int(_OPERATORS[opcode](*operands))
    number, shift = operands[0] % (1 << bit_width), min(operands[1], bit_width)
    if shift < 0:
        raise InvalidText(f"{opcode} shifts by {shift} bits.")
    if opcode == "ASHR":
        number -= number >> bit_width - 1 << bit_width
    return number << shift if opcode == "SHL" else number >> shift
