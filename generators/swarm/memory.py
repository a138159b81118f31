"""Allocates classical registers on demand and generates the measurements that write them."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from qcross.program import Bit, Measure, Register

from .config import SwarmConfig
from .wires import WireAllocator


class MemoryAllocator:
    def __init__(self, config: SwarmConfig, wires: WireAllocator) -> None:
        self._config, self._rng, self._wires = config, config.rng, wires
        self.is_keyed = "key" in config
        self.registers: dict[str, Register] = {}
        self.written_bits: set[Bit] = set()
        self.record_counts = Counter[Bit]()
        """The number of writes to each bit that are guaranteed to have executed."""
        self.reserved_registers: set[str] = set()
        """Registers in the condition of an enclosing loop, which other nodes must not write."""
        self._shapes: dict[str, tuple[int, ...]] = {}

    def declare_register(self, register_size: int, *, is_variable: bool = False) -> Register:
        kind: Literal["plain", "loose", "key", "variable"] = "plain"
        if is_variable or self.is_keyed:
            kind = "variable" if is_variable else "key"
        elif self._config.should_use("loose-bit"):
            kind = "loose"
        register = Register(self._wires.allocate_name("c"), register_size, kind)
        self.registers[register.name] = register
        return register

    def record_write(self, bits: Iterable[Bit]) -> None:
        for bit in bits:
            self.written_bits.add(bit)
            self.record_counts[bit] += 1

    def list_readable_registers(self) -> list[Register]:
        """Return the written registers that hold only binary results."""
        is_written = self.record_counts.get if self.is_keyed else self.written_bits.__contains__
        registers = (register for register in self.registers.values() if any(map(is_written, register.bits)))
        return [register for register in registers if max(self._shapes.get(register.name, (2,))) == 2]

    def list_writable_bits(self, register: Register) -> list[Bit]:
        if register.name in self.reserved_registers:
            return []
        can_overwrite = "rewritten-bit" in self._config
        return [bit for bit in register.bits if can_overwrite or bit not in self.written_bits]

    def generate_measurement(self, qubits: tuple[int, ...], *, is_computational: bool = False) -> Measure:
        config, rng = self._config, self._rng
        shape = tuple(self._wires.dimensions[wire] for wire in qubits)
        pauli = ""
        if not is_computational and max(shape) == 2 and config.should_use("pauli-measure", 0.6):
            pauli, shape = "".join(rng.choices("XYZ", k=len(qubits))), (2,)
        bits = self._select_target_bits(shape)
        self.record_write(bits)
        self._wires.used_wires.update(qubits)
        confusion: tuple[tuple[float, ...], ...] = ()
        invert: tuple[int, ...] = ()
        can_confuse = not is_computational and not pauli and math.prod(shape) <= 4
        if can_confuse and config.should_use("confusion", 0.6):
            confusion = self._sample_confusion_matrix(math.prod(shape))
        if not is_computational and config.should_use("invert-mask", 0.6):
            invert = tuple(sorted(rng.sample(range(len(bits)), rng.randint(1, len(bits)))))
        return Measure(qubits, bits, pauli, confusion, invert)

    def _select_target_bits(self, shape: tuple[int, ...]) -> tuple[Bit, ...]:
        config, rng = self._config, self._rng
        is_partial = not self.is_keyed and "partial-measure" in config and max(shape) == 2
        choices = []
        for register in self.registers.values():
            if register.kind == "variable":
                continue
            bits = self.list_writable_bits(register)
            if "mid-measure" not in config:  # Without mid-circuit measurement, no result may be overwritten.
                bits = [bit for bit in bits if bit not in self.written_bits]
            register_shape = self._shapes.get(register.name, (2,) * register.size)
            if is_partial and len(bits) >= len(shape) and max(register_shape) == 2:
                choices.append(tuple(rng.sample(bits, len(shape))))
            elif len(bits) == register.size and register_shape == shape:
                choices.append(register.bits)
        if choices and rng.random() < (0.55 if self.is_keyed and "earlier-record" not in config else 0.8):
            return rng.choice(choices)
        unwritten_count = rng.choice((0, 1, 1, 2)) if is_partial and "unwritten-bit" in config else 0
        register = self.declare_register(len(shape) + unwritten_count)
        self._shapes[register.name] = shape + (2,) * unwritten_count
        is_shuffled = is_partial and rng.random() < 0.6
        return tuple(rng.sample(register.bits, len(shape))) if is_shuffled else register.bits[: len(shape)]

    def _sample_confusion_matrix(self, size: int) -> tuple[tuple[float, ...], ...]:
        """Return a stochastic matrix of multiples of 1/8, so that each row sums to exactly 1."""
        rows = (Counter(self._rng.choices(range(size), k=2) * 2 + [row] * 3 + [0]) for row in range(size))
        return tuple(tuple(row[column] / 8 for column in range(size)) for row in rows)
