"""The Quil writer. It follows the specification and grammar at github.com/quil-lang/quil."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count

from qcross import program as ir
from qcross.formats.errors import UnsupportedText
from qcross.formats.writing import equivalences, layout
from qcross.formats.writing.angles import ExpressionFormatter
from qcross.formats.writing.definitions import DefinitionBuilder, GateDefinition
from qcross.formats.writing.gate_names import rename_definitions
from qcross.formats.writing.options import DEFAULT_VARIANT, SyntaxOptions
from qcross.formats.writing.quil_defgates import Defgate, make_defgate
from qcross.program.editing import edit_body

_FUNCTIONS = ("sin", "cos", "sqrt", "exp", "cis")
_IDENTIFIER_PATTERN = re.compile(r"(?!(i|pi|[A-Z-]+)$)[A-Za-z_]([\w-]*\w)?", re.ASCII)
"""Excludes upper-case names, which are reserved for keywords and standard gates."""
EDGE_CASE_NAMES = {
    "keyword-prefix": "HALTED pi2 MEASURE2 i2 DAGGER_X sine NOT-X BITS",
    "hyphens": "my-gate a-1 a--b x-y _-_ _",
    "lower-case": "measure halt cnot label nop dagger",
}
_STATEMENTS = {
    "barrier": "FENCE {}",
    "delay": "DELAY {} 1.0",
    "reset": "RESET {}",
    "measure_and_discard": "MEASURE {}",
}
_IN_PLACE_OPCODES = {"&": "AND", "|": "IOR", "^": "XOR"}
_COMPARISON_OPCODES = {"==": "EQ", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE"}
NO_OP_INSTRUCTIONS = {"nop": "NOP", "wait": "WAIT", "pragma": 'PRAGMA NOTE 0 a-b "#\\"b\\";\\\\"'}


def is_valid_gate_name(name: str) -> bool:
    """Return whether a text may define the gate `name`. `mut` is a keyword of Quil's extern signatures."""
    return bool(_IDENTIFIER_PATTERN.fullmatch(name)) and name not in (
        "mut",
        "CPHASE00",
        "CPHASE01",
        "CPHASE10",
    )


def write_program(native_gates: Mapping[str, str], program: ir.Program, syntax: SyntaxOptions) -> str:
    text = _Writer(native_gates, program, syntax).emit_program()
    return layout.apply_layout(text, layout.QUIL_VARIANTS, syntax)


class _Writer:
    def __init__(self, native_gates: Mapping[str, str], program: ir.Program, syntax: SyntaxOptions) -> None:
        self.native_gates, self.program, self.syntax = native_gates, program, syntax
        self.builder = DefinitionBuilder(program, syntax, EDGE_CASE_NAMES, sigil="%")
        convert_case = str.upper if syntax["function_case"] == "upper" else str.lower
        self.formatter = ExpressionFormatter("^", {name: convert_case(name) for name in _FUNCTIONS})
        self.defgates: dict[Defgate, str] = {}
        self.label_numbers = count()

    def emit_program(self) -> str:
        memory = [(register.name, "BIT", register.size) for register in self.program.registers]
        memory += [(symbol.name, "REAL", 1) for symbol in self.program.symbols]
        names = {name for name, _, size in memory if size and _IDENTIFIER_PATTERN.fullmatch(name)}
        if len(names) < len(memory):
            raise UnsupportedText("a memory region is empty, or its name is invalid or duplicated")
        body = edit_body(self.program.operations, self._legalize_instruction)
        instructions = self._emit_body(self.builder.lower_blocks(self.builder.wrap_gates(body)))
        if no_op := NO_OP_INSTRUCTIONS.get(self.syntax["fillers"]):
            instructions = [line for instruction in instructions for line in (no_op, instruction)]
        lines = [f"DECLARE {name} {kind}{self._format_index(size, size == 1)}" for name, kind, size in memory]
        for (header, rows), name in self.defgates.items():
            lines += _emit_block(f"DEFGATE {name}{header}", rows)
        for definition in self.builder.definitions:
            lines += self._emit_defcircuit(definition)
        lines += instructions if self.syntax["semicolons"] == DEFAULT_VARIANT else ["; ".join(instructions)]
        definitions = [(name, gate.is_parametric, len(gate.lines)) for gate, name in self.defgates.items()]
        circuits = [(item.name, len(item.params), len(item.qubits)) for item in self.builder.definitions]
        text = "\n".join(lines) + "\n"
        return rename_definitions(text, [*definitions, *circuits], self.syntax, is_valid_gate_name)

    def _legalize_instruction(self, node: ir.Instruction) -> list[ir.Instruction]:
        if not isinstance(node, ir.Operation) or node.name in _STATEMENTS:
            return [node]
        if self.syntax["modifiers"] == "expanded":
            node = equivalences.to_modifier_form(node)
        if self.syntax["modifiers"] == "inverses":
            node = equivalences.add_identity_modifiers(node, ir.INVERSE, ir.INVERSE)
        if not node.qubits:
            return []
        is_native = node.name in self.native_gates
        definition = make_defgate(node, self.syntax["defgates"], self.formatter, is_native=is_native)
        if definition is None:
            return [node]
        if definition not in self.defgates:
            self.defgates[definition] = self.builder.allocate_name()
        params = node.params if definition.is_parametric else ()
        return [replace(node, name=self.defgates[definition], params=params, data=())]

    def _emit_defcircuit(self, definition: GateDefinition) -> list[str]:
        params = f"({', '.join(definition.params)})" if definition.params else ""
        get_name = definition.qubits.__getitem__
        calls = [self._format_call(gate, map(get_name, gate.qubits)) for gate in definition.body]
        header = f"DEFCIRCUIT {definition.name}{params} {' '.join(definition.qubits)}"
        return _emit_block(header, calls or ["NOP"])

    def _emit_body(self, body: ir.Body) -> list[str]:
        return [line for node in body for line in self._emit_instruction(node)]

    def _emit_instruction(self, node: ir.Instruction) -> Iterable[str]:
        match node:
            case ir.Operation():
                return [self._format_call(node, map(str, node.qubits))]
            case ir.Measure() if node.is_computational:
                pairs = zip(node.qubits, node.bits, strict=True)
                return (f"MEASURE {qubit} {self._format_bit(bit)}" for qubit, bit in pairs)
            case ir.Store(bits=(bit,)):
                return [self._format_store(bit, node.value)]
            case ir.Block():
                return self._emit_body(node.body)
            case ir.For() if not node.index:
                return [line for _ in node.values for line in self._emit_body(node.body)]
            case ir.If():
                else_label, end = self._allocate_label("else"), self._allocate_label("end")
                lines = [self._format_jump(else_label, node.condition, False), *self._emit_body(node.then)]
                if not node.otherwise:
                    return [*lines, f"LABEL {else_label}"]
                lines += [f"JUMP {end}", f"LABEL {else_label}"]
                return [*lines, *self._emit_body(node.otherwise), f"LABEL {end}"]
            case ir.While():
                start, end = self._allocate_label("start"), self._allocate_label("end")
                if node.test_last:
                    lines = self._emit_body(node.body)
                    return [f"LABEL {start}", *lines, self._format_jump(start, node.condition, True)]
                lines = [f"LABEL {start}", self._format_jump(end, node.condition, False)]
                return [*lines, *self._emit_body(node.body), f"JUMP {start}", f"LABEL {end}"]
        raise UnsupportedText(f"this form of {node.kind!r} instruction is unsupported")

    def _format_call(self, node: ir.Operation, qubits: Iterable[str]) -> str:
        if node.name in _STATEMENTS:
            return _STATEMENTS[node.name].format(" ".join(qubits))
        if node.modifiers and any(node.name == circuit.name for circuit in self.builder.definitions):
            raise UnsupportedText("a modifier on a DEFCIRCUIT call is unsupported")
        keywords = [keyword for modifier in node.modifiers for keyword in _format_modifier(modifier)]
        arguments = self.formatter.format_arguments(node.params, self.syntax)
        return " ".join([*keywords, self.native_gates.get(node.name, node.name) + arguments, *qubits])

    def _format_store(self, bit: ir.Bit, value: ir.Expression) -> str:
        target = self._format_bit(bit)
        match value:
            case ir.Compute("not", (destination,)) if destination == ir.Read((bit,)):
                return f"NOT {target}"
            case ir.Compute(operator, (destination, source)) if (
                operator in _IN_PLACE_OPCODES and destination == ir.Read((bit,))
            ):
                return f"{_IN_PLACE_OPCODES[operator]} {target} {self._format_operand(source)}"
            case ir.Compute(operator, (ir.Read() as left, right)) if operator in _COMPARISON_OPCODES:
                operands = map(self._format_operand, (left, right))
                return " ".join([_COMPARISON_OPCODES[operator], target, *operands])
        return f"MOVE {target} {self._format_operand(value)}"

    def _format_operand(self, value: ir.Expression) -> str:
        match value:
            case 0 | 1:
                return str(value)
            case ir.Read((bit,)):
                return self._format_bit(bit)
        raise UnsupportedText(f"a classical operand must be 0, 1 or a single bit, not {value}")

    def _format_jump(self, label: str, condition: ir.Expression, jump_if_true: bool) -> str:
        match condition:
            case ir.Read((bit,)) | ir.Compute("==", (ir.Read((bit,)), 1)):
                return f"JUMP-{'WHEN' if jump_if_true else 'UNLESS'} {label} {self._format_bit(bit)}"
            case ir.Compute("not", (operand,)) | ir.Compute("==", (operand, 0)):
                return self._format_jump(label, operand, not jump_if_true)
        raise UnsupportedText("a jump condition must test a single bit")

    def _allocate_label(self, prefix: str) -> str:
        prefix = prefix if self.syntax["labels"] == DEFAULT_VARIANT else f"{prefix.upper()}-"
        return f"@{prefix}{next(self.label_numbers)}"

    def _format_bit(self, bit: ir.Bit) -> str:
        is_scalar = any(register.name == bit[0] and register.size == 1 for register in self.program.registers)
        return bit[0] + self._format_index(bit[1], is_scalar)

    def _format_index(self, number: int, is_optional: bool) -> str:
        return "" if is_optional and self.syntax["memory"] == "unindexed" else f"[{number}]"


def _format_modifier(modifier: ir.Modifier) -> list[str]:
    if modifier.kind == "power" or 0 in modifier.state:
        raise UnsupportedText("a power or open-control modifier is unsupported")
    keywords = {"control": ["CONTROLLED"] * len(modifier.state), "inverse": ["DAGGER"], "fork": ["FORKED"]}
    return keywords[modifier.kind]


def _emit_block(header: str, lines: Iterable[str]) -> list[str]:
    return [f"{header}:", *(f"    {line}" for line in lines)]
