"""Generates conditions and stores. Operands have equal widths, as typed languages require."""

from qcross.program import Compute, Expression, Read, Store

from .config import SwarmConfig
from .memory import MemoryAllocator

_COMPARISONS = ("==", "!=", "!=", "<", "<=", ">", ">=")


class ExpressionGenerator:
    """Generates expressions over written bits. Requires at least one readable register."""

    def __init__(self, config: SwarmConfig, memory: MemoryAllocator) -> None:
        self._config, self._rng, self._memory = config, config.rng, memory

    def generate_condition(self) -> Expression:
        if self._config.should_use("expression", 0.7):
            return self._generate_boolean(self._rng.choice((1, 1, 2)))
        bit_read = self._generate_read()
        if (len(bit_read.bits) == 1 or self._memory.is_keyed) and self._rng.random() < 0.6:
            return bit_read
        return Compute("==", (bit_read, self._sample_literal(bit_read)))

    def generate_subject(self) -> Expression:
        bit_read = self._generate_read()
        return self._generate_integer(bit_read) if self._config.should_use("expression", 0.3) else bit_read

    def _generate_read(self, *, single_bit: bool = False) -> Read:
        """Return a read of a whole register or of one bit."""
        rng, memory = self._rng, self._memory
        registers = memory.list_readable_registers()
        register = registers[-1] if rng.random() < 0.3 else rng.choice(registers)
        bits = register.bits
        if single_bit or register.kind == "loose" or not self._config.should_use("wide-read", 0.7):
            bits = (rng.choice([bit for bit in bits if bit in memory.written_bits or rng.random() < 0.1]),)
        record_count = memory.record_counts[bits[0]]
        probability = 0.6 if record_count > 1 else 0.15
        if register.kind == "key" and self._config.should_use("earlier-record", probability):
            return Read(bits, rng.randrange(-record_count, record_count))
        return Read(bits)

    def generate_store(self) -> list[Store]:
        rng, memory = self._rng, self._memory
        value: Expression = rng.randrange(2)
        size = 1
        if memory.list_readable_registers() and rng.random() < 0.75:
            value = bit_read = self._generate_read()
            size = len(bit_read.bits)
            if self._config.should_use("expression", 0.7):
                value = self._generate_boolean(1) if size == 1 else self._generate_integer(bit_read)
            elif rng.random() < 0.3:
                value = self._sample_literal(bit_read)
        targets = [
            bits
            for register in memory.registers.values()
            if register.kind != "key" and len(writable_bits := memory.list_writable_bits(register)) >= size
            if size == 1 or (size == register.size and register.kind != "loose")
            for bits in ([(bit,) for bit in writable_bits] if size == 1 else [register.bits])
        ]
        if targets and rng.random() < 0.6:
            bits = rng.choice(targets)
        elif memory.is_keyed and "variable" not in self._config:
            return []
        else:
            is_variable = memory.is_keyed or self._config.should_use("variable", 0.8)
            bits = memory.declare_register(size, is_variable=is_variable).bits
        memory.record_write(bits)
        return [Store(bits, value)]

    def _sample_literal(self, bit_read: Read) -> int:
        return self._rng.randrange(1 << len(bit_read.bits))

    def _generate_boolean(self, depth: int) -> Expression:
        rng = self._rng
        if depth == 0:
            return self._generate_read(single_bit=True)
        match rng.randrange(7):
            case 0:
                return Compute("not", (self._generate_boolean(depth - 1),))
            case 1 | 2:
                operator = rng.choice(("and", "or", "^", "^", "&", "|", "==", "!="))
                left, right = self._generate_boolean(depth - 1), self._generate_boolean(rng.randrange(depth))
                return Compute(operator, (left, right))
            case 3 if len((read := self._generate_read()).bits) > 1:
                return Compute("bool", (self._generate_integer(read),))
        read = self._generate_read()
        if len(read.bits) == 1:
            return Compute(rng.choice(("!=", "==")), (read, self._generate_operand(read)))
        operands = self._generate_integer(read) if rng.random() < 0.5 else read, self._generate_operand(read)
        return Compute(rng.choice(_COMPARISONS), operands if rng.random() < 0.85 else operands[::-1])

    def _generate_integer(self, bit_read: Read) -> Expression:
        """Return an expression with the bit width of `bit_read`."""
        rng = self._rng
        if self._memory.is_keyed:
            return Compute("&", (bit_read, self._sample_literal(bit_read)))
        if len(bit_read.bits) == 1:
            return Compute("^", (bit_read, self._generate_operand(bit_read)))
        match operator := rng.choice(("&", "&", "&", "|", "^", "^", "~", "~", "<<", ">>", "+", "-", "*")):
            case "~":
                return Compute(operator, (bit_read,))
            case "<<" | ">>":
                return Compute(operator, (bit_read, rng.randrange(len(bit_read.bits))))
        return Compute(operator, (bit_read, self._generate_operand(bit_read)))

    def _generate_operand(self, read: Read) -> Expression:
        """Return a read of another register, or a literal, with the bit width of `read`."""
        registers = (item for item in self._memory.list_readable_registers() if item.kind != "loose")
        candidates = [item for item in registers if item.size == len(read.bits) and item.bits != read.bits]
        if candidates and self._rng.random() < 0.5:
            return Read(self._rng.choice(candidates).bits)
        return self._sample_literal(read)
