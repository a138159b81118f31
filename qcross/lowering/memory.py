"""Normalization of classical memory to plain registers, and of names to valid identifiers."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby

from qcross import program as ir
from qcross.errors import UntranslatableError
from qcross.lowering.unrolling import substitute_symbols
from qcross.program.editing import map_angles, map_bits, replace_expression
from qcross.program.instructions import get_bits, get_expression, get_written_bits

AddNote = Callable[[str], None]

_RESERVED_VARIABLES = {"circuit", "counts", "json", "np", "pi", "values", *keyword.kwlist, *dir(builtins)}


@dataclass(frozen=True)
class Readout:
    """`digits` has the source bit or constant value of each outcome digit, least significant first."""

    program: ir.Program
    digits: tuple[ir.Bit | int, ...]


def format_list(items: Sequence[str], max_items: int = 6) -> str:
    return ", ".join(items[:max_items]) + (f" and {len(items) - max_items} more" if items[max_items:] else "")


class NameAllocator:
    def __init__(self, *used_names: str) -> None:
        self._used_names, self._counters = set(used_names), dict[str, Iterator[int]]()

    def allocate_name(self, base_name: str, separator: str = "") -> str:
        name = base_name
        while name in self._used_names:
            name = f"{base_name}{separator}{next(self._counters.setdefault(base_name, count(2)))}"
        self._used_names.add(name)
        return name

    @classmethod
    def from_program(cls, program: ir.Program) -> "NameAllocator":
        registers = (*program.registers, *program.qubit_registers)
        return cls(*(register.name for register in registers), *(symbol.name for symbol in program.symbols))


def normalize_memory(program: ir.Program, add_note: AddNote, *, adds_measurements: bool = True) -> Readout:
    """Convert the memory of the unrolled `program` to plain registers, with the output registers first."""
    if program.dimensions:
        raise UntranslatableError(f"a qudit (dimensions {program.dimensions}), because outcomes are binary")
    if any(register.kind == "key" for register in program.registers):
        program = _RecordLowering(program, add_note).program
    program = _group_unregistered_wires(program)
    registers = [register for register in program.registers if register.size]
    outputs = [register for register in registers if register.kind != "variable"]
    variables = [register for register in registers if register.kind == "variable"]
    operations = tuple(_merge_measurements(program))
    written_names = {name for name, _ in get_written_bits(operations)}
    if adds_measurements and written_names.isdisjoint(register.name for register in outputs):
        add_note("The source measures nothing into its bits, so every qubit is measured at the end.")
        used_names = {name for name, _ in get_bits(operations)}
        variables = [register for register in (*outputs, *variables) if register.name in used_names]
        outputs = [ir.Register(NameAllocator.from_program(program).allocate_name("meas"), program.num_qubits)]
        operations = (*operations, ir.Measure(tuple(range(program.num_qubits)), outputs[0].bits))
    elif adds_measurements and not any(isinstance(node, ir.Measure) for node in ir.walk(operations)):
        # A simulator returns no counts for a circuit without a measurement.
        variables.append(ir.Register(NameAllocator.from_program(program).allocate_name("unused"), 1))
        operations = (*operations, ir.Measure((0,), variables[-1].bits))
    registers = [replace(register, kind="plain") for register in (*outputs, *variables)]
    digits = tuple(bit for register in outputs for bit in register.bits)
    return Readout(replace(program, operations=operations, registers=tuple(registers)), digits)


def _merge_measurements(program: ir.Program) -> Iterator[ir.Instruction]:
    """Merge consecutive single-bit measurements that together fill a register."""
    register_sizes = {register.name: register.size for register in program.registers}

    def get_register_name(node: ir.Instruction) -> str | None:
        if isinstance(node, ir.Measure) and node.is_computational and not node.bits[1:]:
            return node.bits[0][0]
        return None

    for name, group in groupby(program.operations, get_register_name):
        nodes = list(group)
        measurements = (node for node in nodes if name and isinstance(node, ir.Measure))
        pairs = sorted((node.bits[0], node.qubits[0]) for node in measurements)
        bits, qubits = tuple(bit for bit, _ in pairs), tuple(qubit for _, qubit in pairs)
        is_full_register = name and len(nodes) == len(set(bits)) == len(set(qubits)) == register_sizes[name]
        yield from [ir.Measure(qubits, bits)] if is_full_register else nodes


def _group_unregistered_wires(program: ir.Program) -> ir.Program:
    """Group consecutive unregistered bits (register kind "loose", a stored name) into registers."""
    if any(register.kind == "loose" or not register.size for register in program.qubit_registers):
        program = replace(program, qubit_registers=())
    if all(register.kind != "loose" for register in program.registers):
        return program
    names = NameAllocator.from_program(program)
    registers, bit_mapping = list[ir.Register](), dict[ir.Bit, ir.Bit]()
    for is_unregistered, group in groupby(program.registers, lambda register: register.kind == "loose"):
        members = list(group)
        bits = [bit for register in members for bit in register.bits]
        members = [ir.Register(names.allocate_name("bits"), len(bits))] if is_unregistered else members
        registers += members
        bit_mapping.update(zip(bits, (bit for register in members for bit in register.bits), strict=True))
    return replace(program, operations=map_bits(program.operations, bit_mapping), registers=tuple(registers))


class _RecordLowering:
    """Allocates a register for each record of a key. In a loop, only the last iteration's record is stored."""

    def __init__(self, program: ir.Program, add_note: AddNote) -> None:
        self._add_note, self._names = add_note, NameAllocator.from_program(program)
        self._records = {key.name: list[str]() for key in program.registers if key.kind == "key"}
        self._loop_keys: set[str] = set()
        operations = self._lower_body(program.operations, in_loop=False)
        registers = tuple(
            ir.Register(name, register.size)
            for register in sorted(
                program.registers, key=lambda register: get_natural_sort_key(register.name)
            )
            for name in self._records.get(register.name) or [register.name]
        )
        self.program = replace(program, operations=operations, registers=registers)

    def _lower_body(self, body: ir.Body, in_loop: bool) -> ir.Body:
        return tuple(self._lower_node(node, in_loop) for node in body)

    def _lower_node(self, node: ir.Instruction, in_loop: bool) -> ir.Instruction:
        if isinstance(node, ir.Measure):
            for key in dict.fromkeys(name for name, _ in node.bits):
                self._add_record(key, in_loop)
            return replace(node, bits=tuple((self._records[key][-1], index) for key, index in node.bits))
        if isinstance(node, ir.While):
            measurements = (child for child in ir.walk(node.body) if isinstance(child, ir.Measure))
            self._loop_keys.update(key for measurement in measurements for key, _ in measurement.bits)
            body = self._lower_body(node.body, in_loop=True)
            return ir.While(body, self._lower_expression(node.condition), node.test_last)
        if (expression := get_expression(node)) is not None:
            node = replace_expression(node, self._lower_expression(expression))
        return node.with_bodies(self._lower_body(body, in_loop) for body in node.bodies)

    def _add_record(self, key: str, in_loop: bool) -> None:
        records = self._records[key]
        if in_loop:
            self._add_note("A key is measured in a loop, and the counts show only its last iteration.")
        if not records:
            records.append(key)
        elif not in_loop:
            self._add_note("A key is measured more than once, and each of its records has its own bits.")
            records.append(self._names.allocate_name(key, "_record"))

    def _lower_expression(self, expression: ir.Expression) -> ir.Expression:
        if isinstance(expression, ir.Compute):
            return replace(expression, operands=tuple(map(self._lower_expression, expression.operands)))
        if isinstance(expression, int):
            return expression
        for key, _ in expression.bits:
            records = self._records[key]
            is_overwritten = expression.record != -1 and key in self._loop_keys
            if is_overwritten or not -len(records) <= expression.record < len(records):
                raise UntranslatableError(f"a condition on record {expression.record} of the key {key!r}")
        return ir.Read(tuple((self._records[key][expression.record], i) for key, i in expression.bits))


def get_natural_sort_key(name: str) -> list[str]:
    return [chunk.zfill(20) if chunk.isdigit() else chunk for chunk in re.split(r"(\d+)", name)]


def sanitize_names(
    readout: Readout,
    reserved_pattern: str,
    values: Mapping[str, float],
    add_note: AddNote,
    *,
    lowercase: bool = False,
    lowercase_registers: bool = False,
) -> Readout:
    """Rename registers and symbols whose names are invalid or reserved in a script, and assign `values`."""
    program, names, change_notes = readout.program, NameAllocator(), list[str]()

    def sanitize_name(name: str, *, is_variable: bool = False) -> str:
        identifier = to_identifier(name)
        # Capitalized names are reserved for the SDKs' classes and gates.
        if (is_variable and lowercase) or ((is_variable or lowercase_registers) and identifier[0].isupper()):
            identifier = identifier.lower()
        is_keyword = is_variable and identifier in _RESERVED_VARIABLES
        is_reserved = is_keyword or re.fullmatch(reserved_pattern, identifier)
        if (new_name := names.allocate_name(identifier + "_" * bool(is_reserved), "_")) != name:
            change_notes.append(f"{name!r} is {new_name}")
        return new_name

    def rename_register(register: ir.Register) -> ir.Register:
        return replace(register, name=sanitize_name(register.name))

    registers = {register.name: rename_register(register) for register in program.registers}
    qubit_registers = tuple(map(rename_register, program.qubit_registers))
    values = {symbol.name: values.get(symbol.name, symbol.value) for symbol in program.symbols}
    symbols = {name: ir.Symbol(sanitize_name(name, is_variable=True), values[name]) for name in values}
    if change_notes:
        add_note(f"In the script, {format_list(change_notes)}.")
    if symbols:
        program = map_angles(program, lambda angle: substitute_symbols(angle, symbols))
    bit_mapping = {(name, i): bit for name in registers for i, bit in enumerate(registers[name].bits)}
    is_renamed = any(name != register.name for name, register in registers.items())
    operations = map_bits(program.operations, bit_mapping) if is_renamed else program.operations
    return Readout(
        ir.Program(program.num_qubits, operations, tuple(registers.values()), qubit_registers),
        tuple(digit if isinstance(digit, int) else bit_mapping[digit] for digit in readout.digits),
    )


def to_identifier(name: str) -> str:
    identifier = re.sub(r"\W+", "_", "".join(map(_to_ascii, name)), flags=re.ASCII).strip("_")
    return identifier if identifier[:1].isalpha() else f"x{identifier}"


def _to_ascii(character: str) -> str:
    """Transliterate `character`: a Greek letter becomes its name, and an accent is removed."""
    unicode_name = unicodedata.name(character, "")
    if unicode_name.startswith("GREEK"):
        return unicode_name.split()[-1].lower()
    return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
