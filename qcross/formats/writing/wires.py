import re
from collections.abc import Iterator, Mapping, Sequence

from qcross.formats.errors import UnsupportedText
from qcross.formats.libraries import KEYWORDS, QELIB1, QELIB1_EXTENSIONS, STDGATES
from qcross.formats.writing.options import DEFAULT_VARIANT, SyntaxOptions
from qcross.program import Bit, Compute, Expression, Program, Read, Register

_IDENTIFIER = {2: re.compile(r"[a-z]\w*", re.ASCII), 3: re.compile(r"[A-Za-z_]\w*", re.ASCII)}
_RESERVED_NAMES = {
    2: {*KEYWORDS[2], *QELIB1, *QELIB1_EXTENSIONS, "u0", "delay"},
    3: {*KEYWORDS[3], *STDGATES, "u2", "u3"},
}

INDEX_TEMPLATES: Mapping[str, str] = {
    DEFAULT_VARIANT: "[{index}]",
    "negative": "[{negative}]",
    "slice": "[{index}:{index}]",
    "negative-slice": "[{negative}:{negative}]",
    "descending-slice": "[{index}:-1:{index}]",
    "set": "[{{{index}}}]",
    "open-slice": "[{index}:][0]",
}
"""Templates that select one wire. Some yield a register of size one, which is also a valid operand."""

ALIAS_TEMPLATES: Mapping[str, str] = {
    "whole": "{name}",
    "slice": "{name}[0:{last}]",
    "set": "{name}[{{{members}}}]",
    "joined": "{name}[0:0] ++ {name}[1:{last}]",
}
"""Templates that alias a whole register."""

CONDITION_VARIANTS = ("boolean", "unequal", "swapped", "bitstring", "hexadecimal", "integer")


def is_valid_gate_name(version: int, name: str, *, has_library: bool) -> bool:
    """Return whether a text may define the gate `name`. Some readers also reserve three functions."""
    reserved_names = _RESERVED_NAMES[version] if has_library else KEYWORDS[version]
    is_reserved = name in reserved_names or name in ("asin", "acos", "atan")
    return bool(_IDENTIFIER[version].fullmatch(name)) and not is_reserved


class WireFormatter:
    def __init__(self, program: Program, version: int, syntax: SyntaxOptions, names: Sequence[str]) -> None:
        """`names` are the program's non-register identifiers, which are also validated."""
        self._version, self._syntax = version, syntax
        self.qubit_registers = program.qubit_registers
        registers = (*self.qubit_registers, *program.registers)
        self._registers = {register.name: register for register in registers}
        self._qubits = [wire for register in self.qubit_registers for wire in register.bits]
        self._is_hardware = syntax["declarations"] == "hardware"
        identifiers = [*(register.name for register in registers), *names]
        valid_names = set(filter(_IDENTIFIER[version].fullmatch, identifiers)) - _RESERVED_NAMES[version]
        if len(valid_names) < len(identifiers):
            raise UnsupportedText("an identifier is invalid, reserved or duplicated")
        if not all(register.size for register in self._registers.values()):
            raise UnsupportedText("a register of size 0 is unsupported")

    def emit_declarations(self) -> Iterator[str]:
        for name, register in self._registers.items():
            is_quantum = register in self.qubit_registers
            if is_quantum and self._is_hardware:
                continue
            if self._version == 2 or self._syntax["declarations"] == "old":
                yield f"{'qreg' if is_quantum else 'creg'} {name}[{register.size}];"
            else:
                size_suffix = "" if self._is_scalar(register) else f"[{register.size}]"
                yield f"{'qubit' if is_quantum else 'bit'}{size_suffix} {name};"
        for name, register in self._registers.items():
            if self._get_operand_name(register) != name:
                members = ", ".join(map(str, range(register.size)))
                value = ALIAS_TEMPLATES[self._syntax["aliases"] if register.size > 1 else "whole"]
                value = value.format(name=name, last=register.size - 1, members=members)
                yield f"let {self._get_operand_name(register)} = {value};"

    def format_qubit(self, qubit: int, *, indices: str | None = None) -> str:
        return f"${qubit}" if self._is_hardware else self.format_bit(self._qubits[qubit], indices=indices)

    def format_bit(self, bit: Bit, *, indices: str | None = None) -> str:
        register, index = self._registers[bit[0]], bit[1]
        if self._is_scalar(register):
            return register.name
        template = INDEX_TEMPLATES[indices or self._syntax["indices"]]
        return self._get_operand_name(register) + template.format(index=index, negative=index - register.size)

    def format_measurement_operands(self, qubit: int, bit: Bit) -> tuple[str, str]:
        """Return the qubit and bit operands. If either can be a scalar, neither is written as a slice."""
        indices = DEFAULT_VARIANT if self._syntax["declarations"] in ("single", "hardware") else None
        return self.format_qubit(qubit, indices=indices), self.format_bit(bit, indices=indices)

    def get_broadcast_operand(self, qubit: int) -> tuple[str, list[int]]:
        """Return the operand that broadcasts over the register of `qubit`, and that register's qubits."""
        register = self._registers[self._qubits[qubit][0]]
        if self._is_hardware:
            return self.format_qubit(qubit), [qubit]
        members = [index for index, (name, _) in enumerate(self._qubits) if name == register.name]
        return self._get_operand_name(register), members

    def get_register_name(self, bits: Sequence[Bit]) -> str | None:
        register = self._registers[bits[0][0]]
        return self._get_operand_name(register) if tuple(bits) == register.bits else None

    def format_condition(self, expression: Expression) -> str:
        """Format `expression`. Only comparisons with a constant are supported, as in the SDK importers."""
        match expression:
            case Read((_,)):
                return self._format_comparison(expression, 1)
            case Compute("not", (Read() as read,)):
                return self._format_comparison(read, 0)
            case Compute("==", (Read() as read, int(value))) if value < 1 << len(read.bits):
                return self._format_comparison(read, value)
            case Compute("and", operands) if self._version == 3 and "and" not in self._syntax.unsupported:
                return " && ".join(map(self.format_condition, operands))
        raise UnsupportedText("a condition must be a comparison with a constant")

    def _format_comparison(self, read: Read, value: int) -> str:
        variant, bit_width = self._syntax["conditions"], len(read.bits)
        register_name = self.get_register_name(sorted(read.bits))
        if register_name:
            value = sum((value >> offset & 1) << index for offset, (_, index) in enumerate(read.bits))
        if not register_name and (bit_width > 1 or self._version == 2):
            raise UnsupportedText("a condition on part of a register is unsupported")
        if register_name and not self._is_scalar(self._registers[read.bits[0][0]]):
            literal = {"bitstring": f'"{value:0{bit_width}b}"', "hexadecimal": hex(value)}.get(variant, value)
            operands = (literal, register_name) if variant == "swapped" else (register_name, literal)
            return " == ".join(map(str, operands))
        indices = "negative" if self._syntax["indices"] == "negative" else DEFAULT_VARIANT
        bit = self.format_bit(read.bits[0], indices=indices)
        bool_text, negation = ("true", "false") if value else ("false", "true")
        conditions = {
            "boolean": f"{bit} == {bool_text}",
            "unequal": f"{bit} != {negation}",
            "swapped": f"{bool_text} == {bit}",
            "integer": f"{bit} == {value}",
        }
        return conditions.get(variant, bit if value else f"!{bit}")

    def _is_scalar(self, register: Register) -> bool:
        return register.size == 1 and self._syntax["declarations"] == "single"

    def _get_operand_name(self, register: Register) -> str:
        alias = f"{register.name}_alias"
        is_declared = not (self._is_hardware and register in self.qubit_registers)
        can_alias = is_declared and not self._is_scalar(register) and alias not in self._registers
        return alias if can_alias and self._syntax["aliases"] != DEFAULT_VARIANT else register.name
