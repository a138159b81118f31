from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from qcross import program as ir
from qcross.formats.errors import UnsupportedText
from qcross.formats.writing import equivalences, layout
from qcross.formats.writing.definitions import DefinitionBuilder, GateDefinition
from qcross.formats.writing.gate_names import rename_definitions
from qcross.formats.writing.options import DEFAULT_VARIANT, SyntaxOptions
from qcross.formats.writing.qasm_gates import STATEMENTS, GateLibrary
from qcross.formats.writing.wires import WireFormatter, is_valid_gate_name
from qcross.program.instructions import get_reads

EDGE_CASE_NAMES = {
    "keyword-prefix": "measure_x pi_2 gate_a qregs reset_x if_a include_x sine iffy creg_a barrier_x expo",
    "python": "none lambda class gamma print beta sum zeta",
    "upper-case": "Gate Theta _g S N E CX_ _",
    "unicode": "größe θ Φ λ",
}


def write_program(version: int, program: ir.Program, syntax: SyntaxOptions) -> str:
    if not program.qubit_registers:
        program = replace(program, qubit_registers=(ir.Register("q", program.num_qubits),))
    return layout.apply_layout(_Writer(version, program, syntax).emit_program(), layout.QASM_VARIANTS, syntax)


class _Writer:
    def __init__(self, version: int, program: ir.Program, syntax: SyntaxOptions) -> None:
        self.version, self.program, self.syntax = version, program, syntax
        loops = (node for node in ir.walk(program.operations) if isinstance(node, ir.For))
        indices = {loop.index for loop in loops if loop.index}
        names = [*indices, *(symbol.name for symbol in program.symbols)]
        self.wires = WireFormatter(program, version, syntax, names=names)
        self.builder = DefinitionBuilder(program, syntax, EDGE_CASE_NAMES)
        self.library = GateLibrary(version, syntax)
        self.has_blocks = version == 3 and "{" not in syntax.unsupported

    def emit_program(self) -> str:
        if self.version == 2 and self.program.symbols:
            raise UnsupportedText("OpenQASM 2 does not support symbols")
        body = self.library.legalize_body(self.program.operations)
        body = self.builder.lower_blocks(self.builder.wrap_gates(body))
        lines = [
            f"OPENQASM {self.version}.0;",
            *[f'include "{"qelib1" if self.version == 2 else "stdgates"}.inc";'] * self.library.is_included,
            *(f"input float[64] {symbol.name};" for symbol in self.program.symbols),
            *self.wires.emit_declarations(),
            *(line for definition in self.builder.definitions for line in self._emit_definition(definition)),
            *self._emit_body(body),
        ]
        definitions = ((item.name, len(item.params), len(item.qubits)) for item in self.builder.definitions)
        is_valid_name = partial(is_valid_gate_name, self.version, has_library=self.library.is_included)
        return rename_definitions("\n".join(lines) + "\n", definitions, self.syntax, is_valid_name)

    def _emit_definition(self, definition: GateDefinition) -> Iterator[str]:
        params = f"({', '.join(definition.params)})" if definition.params else ""
        get_name = definition.qubits.__getitem__
        calls = (self.library.format_call(gate, map(get_name, gate.qubits)) for gate in definition.body)
        return _emit_block(f"gate {definition.name}{params} {', '.join(definition.qubits)}", calls)

    def _emit_body(self, body: ir.Body) -> list[str]:
        return [line for node in _merge_measurements(body) for line in self._emit_statement(node)]

    def _emit_statement(self, node: ir.Instruction) -> Iterable[str]:
        match node:
            case ir.Operation():
                return self._emit_broadcast(node) or [self._format_call(node, node.qubits)]
            case ir.Measure() if node.is_computational:
                return self._emit_measurement(node)
            case ir.Block():
                has_jump = any(isinstance(child, ir.Jump) for child in ir.walk(node.body))
                lines = self._emit_body(node.body)
                is_boxed = not has_jump and self.syntax["boxes"] != DEFAULT_VARIANT
                return _emit_block("box", lines) if is_boxed else lines
            case ir.If():
                return self._emit_if(node)
            case ir.While() if self.has_blocks and not node.test_last:
                header = f"while ({self.wires.format_condition(node.condition)})"
                return _emit_block(header, self._emit_body(node.body))
            case ir.For() if self.has_blocks:
                index = node.index or self.builder.allocate_name()
                header = f"for int {index} in {self._format_loop_values(node.values)}"
                return _emit_block(header, self._emit_body(node.body))
            case ir.For() if not node.index:
                return self._emit_body(node.body) * len(node.values)
            case ir.Store(bits=(bit,), value=0 | 1) if self.version == 3:
                return [f"{self.wires.format_bit(bit)} = {node.value};"]
            case ir.Jump() if self.has_blocks:
                return [f"{node.to};"]
        raise UnsupportedText(f"this form of {node.kind!r} instruction is unsupported")

    def _format_call(self, node: ir.Operation, qubits: Iterable[int]) -> str:
        return self.library.format_call(node, map(self.wires.format_qubit, qubits))

    def _emit_broadcast(self, node: ir.Operation) -> list[str]:
        """Broadcast `node` over whole registers, and apply its inverse to the extra operands."""
        if self.syntax["broadcasts"] == DEFAULT_VARIANT or not node.qubits:
            return []
        names, members = zip(*map(self.wires.get_broadcast_operand, node.qubits), strict=True)
        if len(set(names)) == 1 and list(node.qubits) == members[0] and node.name in STATEMENTS:
            return [self.library.format_call(node, names[:1])]
        inverse = equivalences.get_inverse(node)
        if inverse is None or len(set(names)) < len(names):
            return []
        operands, columns = list(names), list(members)
        if len(set(zip(map(len, members), map(list.index, members, node.qubits), strict=True))) > 1:
            if not node.name.startswith("c"):  # Gates that share only their control commute.
                return []
            operands[0] = self.wires.format_qubit(node.qubits[0], indices=DEFAULT_VARIANT)
            columns[0] = [node.qubits[0]] * len(columns[1])
        extra_operands = (qubits for qubits in zip(*columns, strict=True) if qubits != node.qubits)
        inverse_calls = (self._format_call(inverse, qubits) for qubits in extra_operands)
        return [self.library.format_call(node, operands), *inverse_calls]

    def _emit_measurement(self, node: ir.Measure) -> Iterator[str]:
        name, members = self.wires.get_broadcast_operand(node.qubits[0])
        bit_register = self.wires.get_register_name(node.bits)
        pairs = list(map(self.wires.format_measurement_operands, node.qubits, node.bits))
        is_whole_register = list(node.qubits) == members and len(members) > 1
        if self.syntax["broadcasts"] != DEFAULT_VARIANT and bit_register and is_whole_register:
            pairs = [(name, bit_register)]
        uses_arrow = self.version == 2 or self.syntax["measurements"] == "arrow"
        template = "measure {0} -> {1};" if uses_arrow else "{1} = measure {0};"
        return (template.format(*operands) for operands in pairs)

    def _emit_if(self, node: ir.If) -> Iterable[str]:
        header, then = f"if ({self.wires.format_condition(node.condition)})", self._emit_body(node.then)
        if self.has_blocks:
            if len(then) == 1 and not node.otherwise and self.syntax["braces"] == "omitted":
                return [f"{header} {then[0]}"]
            else_lines = _emit_block("else", self._emit_body(node.otherwise)) if node.otherwise else ()
            return [*_emit_block(header, then), *else_lines]
        # Each statement re-evaluates the condition, so none may modify its bits.
        condition_bits = {bit for operand in get_reads(node) for bit in operand.bits}
        for child in ir.walk(node.then):
            writes_condition = isinstance(child, ir.Measure) and condition_bits & set(child.bits)
            if isinstance(child, ir.If) or (writes_condition and len(then) > 1):
                raise UnsupportedText("a single-statement `if` cannot nest or overwrite its condition")
        if "guarded-reset" in self.syntax.unsupported and any(line.startswith("reset ") for line in then):
            raise UnsupportedText("a conditional reset is unsupported")
        if node.otherwise:
            raise UnsupportedText("an `else` branch is unsupported")
        return (f"{header} {line}" for line in then if not line.startswith(("barrier ", "delay[")))

    def _format_loop_values(self, values: tuple[int, ...]) -> str:
        if not values:
            return "[1:0]"
        step = values[1] - values[0] if len(values) > 1 else 1
        is_range = step and values == tuple(range(values[0], values[-1] + step, step))
        if not is_range or self.syntax["loops"] == "set":
            return f"{{{', '.join(map(str, values))}}}"
        is_stepped = step != 1 or self.syntax["loops"] == "stepped"
        return f"[{values[0]}:{step}:{values[-1]}]" if is_stepped else f"[{values[0]}:{values[-1]}]"


def _emit_block(header: str, lines: Iterable[str]) -> Iterator[str]:
    yield from (f"{header} {{", *(f"  {line}" for line in lines), "}")


def _merge_measurements(body: ir.Body) -> list[ir.Instruction]:
    """Merge measurements into consecutive bits of a register, so that they can be emitted as a broadcast."""
    nodes: list[ir.Instruction] = []
    for node in body:
        match nodes[-1:], node:
            case [ir.Measure() as prior], ir.Measure(bits=((name, index),)) if (
                prior.is_computational and node.is_computational and prior.bits[-1] == (name, index - 1)
            ):
                nodes[-1] = ir.Measure(prior.qubits + node.qubits, prior.bits + node.bits)
            case _:
                nodes.append(node)
    return nodes
