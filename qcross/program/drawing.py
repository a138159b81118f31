"""Text diagrams of programs. docs/reports.md has the legend.

A diagram is a sequence of columns. From the top, its lines are: one top border with captions per nesting level;
the wires, separated by spacer lines; one line for nodes without qubits; and the bottom borders.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from qcross.program import instructions as ir
from qcross.program import labels
from qcross.program.classical import Bit, Expression
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.program import Program

MIN_FOLD_WIDTH = 8
"""The minimum number of circuit characters per fold, regardless of the length of the wire names."""
_NO_WIRE = -1

type _CompoundNode = ir.Block | ir.For | ir.While | ir.If | ir.Switch
Cells = dict[int, str]
"""An operation's label on each of its qubits."""


def draw(program: Program, width: int | None = None, wires: Sequence[str] = ()) -> str:
    """Return the diagram of `program`, wrapped to at most `width` characters. `wires` overrides the wire names."""
    canvas = _Canvas(program)
    canvas.add_column({})
    canvas.add_body(program.operations, depth=0)
    canvas.add_column({})
    wires = wires or _get_wire_names(program)
    names = {canvas.get_line_index(qubit): f"{name}: " for qubit, name in enumerate(wires)}
    margin = max(map(len, names.values()), default=0)
    fold_lines = list(canvas.iterate_folds(None if width is None else max(MIN_FOLD_WIDTH, width - margin)))
    fold_texts = []
    for fold_number, fold in enumerate(fold_lines, start=1):
        continuation_marks = {line: "»" for line in names if fold_number < len(fold_lines)}
        lines = [
            (names.get(line, "").rjust(margin) + text[fold] + continuation_marks.get(line, "")).rstrip()
            for line, text in enumerate(canvas.lines)
        ]
        fold_texts.append("\n".join(line for line in lines if line.strip()))
    return "\n".join(filter(None, ["\n\n".join(fold_texts), *_format_legend(program, width)]))


def _get_wire_names(program: Program) -> list[str]:
    bits = [bit for register in program.qubit_registers for bit in register.bits]
    names = [*map(labels.format_bit, bits)] or [f"q{qubit}" for qubit in range(program.num_qubits)]
    pairs = zip(names, program.shape, strict=True)
    return [name if dimension == 2 else f"{name} (d={dimension})" for name, dimension in pairs]


def _format_legend(program: Program, max_columns: int | None) -> list[str]:
    """Return lines that list the classical registers and the symbol values."""
    registers = program.registers
    kind_labels = {"plain": "bits", "loose": "loose bits", "key": "key", "variable": "variable"}
    items = [f"{kind_labels[item.kind]} {labels.format_bit((item.name, item.size))}" for item in registers]
    for symbol in program.symbols:
        items.append(f"{labels.format_name(symbol.name)} = {labels.format_angle(symbol.value)}")
    lines: list[str] = []
    for item in items:
        if lines and (max_columns is None or len(lines[-1]) + 2 + len(item) <= max_columns):
            lines[-1] += f"; {item}"
        else:
            chunk_length = max_columns or len(item)
            lines += [item[start : start + chunk_length] for start in range(0, len(item), chunk_length)]
    return lines


def _get_nesting_depth(body: ir.Body) -> int:
    frames = (node for node in body if not isinstance(node, ir.Operation | ir.Measure | ir.Store | ir.Jump))
    return max((1 + max(map(_get_nesting_depth, node.bodies), default=0) for node in frames), default=0)


def _get_control_cells(node: ir.Operation | ir.Block) -> Cells:
    markers: list[str] = []
    for modifier in node.modifiers:
        markers += ["◆"] if modifier.kind == "fork" else []
        markers += [{0: "○", 1: "●"}.get(state_value, f"({state_value})") for state_value in modifier.state]
    return dict(zip(node.qubits, markers, strict=False))


def _split_controlled_name(name: str) -> tuple[str, int]:
    """Return the base gate and the control count of `name`: ("x", 2) for "ccx"."""
    gate, base = GATE_DEFINITIONS[name], GATE_DEFINITIONS.get(name[1:]) if name.startswith("c") else None
    if base and base.num_qubits and gate.num_qubits == base.num_qubits + 1:
        base_name, control_count = _split_controlled_name(base.name)
        return (base_name, control_count + 1) if gate.num_params == base.num_params else (name, 0)
    return name, 0


def _get_gate_cells(node: ir.Operation) -> Cells:
    name, num_controls = _split_controlled_name(node.name)
    qubits = ir.get_targets(node)
    cells = _get_control_cells(node) | dict.fromkeys(qubits[:num_controls], "●")
    label, targets = labels.format_gate(name, node), qubits[num_controls:]
    if targets and label in ("swap", "barrier"):
        return cells | dict.fromkeys(targets, "╳" if label == "swap" else "░")  # noqa: RUF001
    numbered_targets = enumerate(targets or (_NO_WIRE,), start=1)
    return cells | {qubit: f"#{index}" if index > 1 else label for index, qubit in numbered_targets}


def _get_measure_cells(node: ir.Measure) -> Cells:
    symbol = "~M" if node.confusion else "M"
    bit_labels = [f"→{'!' * (i in node.invert)}{labels.format_bit(bit)}" for i, bit in enumerate(node.bits)]
    if node.pauli:
        cells = {qubit: f"{symbol}({letter})" for qubit, letter in zip(node.qubits, node.pauli, strict=True)}
        return cells | {node.qubits[0]: cells[node.qubits[0]] + bit_labels[0]}
    return {qubit: symbol + bit for qubit, bit in zip(node.qubits, bit_labels, strict=True)}


@dataclass
class _Layer:
    """Operations that share a column."""

    gates: list[Cells]
    used_slots: set[int | Bit]


class _Canvas:
    def __init__(self, program: Program) -> None:
        self._registers = {register.name: register for register in program.registers}
        self._wire_names = _get_wire_names(program)
        self._header_height = _get_nesting_depth(program.operations)
        self._num_qubits = program.num_qubits
        self._wire_lines = {self.get_line_index(qubit) for qubit in range(program.num_qubits)}
        self.lines = [""] * (self.get_line_index(_NO_WIRE) + 1 + self._header_height)
        self._open_frame_count = 0
        self._break_offsets: list[int] = []

    @property
    def _width(self) -> int:
        return len(self.lines[0])

    def get_line_index(self, qubit: int) -> int:
        return self._header_height + (max(0, 2 * self._num_qubits - 1) if qubit == _NO_WIRE else 2 * qubit)

    def iterate_folds(self, max_width: int | None) -> Iterator[slice]:
        """Yield slices of at most `max_width` characters, continuation mark included, preferring column boundaries."""
        start = 0
        while max_width is not None and self._width - start > max_width:
            offsets = (offset for offset in self._break_offsets if start < offset < start + max_width)
            stop = max(offsets, default=start + max_width - 1)
            yield slice(start, stop)
            start = stop
        yield slice(start, None)

    def add_column(self, texts: dict[int, str], width: int = 1) -> None:
        width = max([width, *map(len, texts.values())])
        for line in range(len(self.lines)):
            is_border = min(line, len(self.lines) - 1 - line) < self._open_frame_count
            fill = "─" if is_border or line in self._wire_lines else " "
            text = texts.get(line, "")
            self.lines[line] += (fill * ((width - len(text)) // 2) + text).ljust(width, fill)

    def add_body(self, body: ir.Body, depth: int) -> None:
        layers: list[_Layer] = []
        for node in body:
            if isinstance(node, ir.Operation | ir.Measure):
                self._assign_layer(node, layers)
                continue
            self._add_layers(layers)
            layers = []
            if isinstance(node, ir.Store):
                target = labels.format_bits(node.bits, self._registers)
                label = f"{target} := {self._format_expression(node.value)}"
                self._add_layers([_Layer([{_NO_WIRE: label}], set())])
            elif isinstance(node, ir.Jump):
                self._add_layers([_Layer([{_NO_WIRE: node.to}], set())])
            else:
                self._add_frame(node, depth)
        self._add_layers(layers)

    def _assign_layer(self, node: ir.Operation | ir.Measure, layers: list[_Layer]) -> None:
        """Add `node` to the first layer after the last one that occupies any of its lines or bits."""
        cells = _get_gate_cells(node) if isinstance(node, ir.Operation) else _get_measure_cells(node)
        lines = [self.get_line_index(qubit) for qubit in cells]
        slots: set[int | Bit] = {*range(min(lines), max(lines) + 1)}
        slots.update(node.bits if isinstance(node, ir.Measure) else ())
        index = max((i + 1 for i, layer in enumerate(layers) if layer.used_slots & slots), default=0)
        if index == len(layers):
            layers.append(_Layer([], set()))
        layers[index].gates.append(cells)
        layers[index].used_slots |= slots

    def _add_layers(self, layers: list[_Layer]) -> None:
        for layer in layers:
            texts: dict[int, str] = {}
            for cells in layer.gates:
                cell_texts = {self.get_line_index(qubit): text for qubit, text in cells.items()}
                if "░" not in cell_texts.values():
                    texts |= self._make_vertical_line(min(cell_texts), max(cell_texts))
                texts |= cell_texts
            self.add_column({})
            self.add_column(texts)
            self.add_column({})
            self._break_offsets.append(self._width)

    def _make_vertical_line(self, first_line: int, last_line: int) -> dict[int, str]:
        return {line: "┼" if line in self._wire_lines else "│" for line in range(first_line, last_line + 1)}

    def _add_frame(self, node: _CompoundNode, depth: int) -> None:
        top_line, bottom_line = depth, len(self.lines) - 1 - depth
        edge = self._make_vertical_line(top_line, bottom_line)
        controls = _get_control_cells(node) if isinstance(node, ir.Block) else {}
        left_edge = {self.get_line_index(qubit): marker for qubit, marker in controls.items()}
        left_edge |= {top_line: "┌", bottom_line: "└"}
        self.add_column({})
        for index, (caption, body) in enumerate(self._get_sections(node)):
            self.add_column(edge | ({top_line: "┬", bottom_line: "┴"} if index else left_edge))
            self._open_frame_count = depth + 1
            start, caption = self._width, f" {caption} "
            end = start + len(caption)
            self.add_body(body, depth + 1)
            self.add_column({}, width=max(0, end - self._width))
            self.lines[top_line] = self.lines[top_line][:start] + caption + self.lines[top_line][end:]
            self._break_offsets = [offset for offset in self._break_offsets if not start < offset < end]
            self._break_offsets.append(self._width)
            self._open_frame_count = depth
        self._break_offsets.pop()
        self.add_column(edge | {top_line: "┐", bottom_line: "┘"})
        self._break_offsets.append(self._width)

    def _get_sections(self, node: _CompoundNode) -> list[tuple[str, ir.Body]]:
        match node:
            case ir.Block():
                wires = [self._wire_names[qubit] for qubit in ir.get_targets(node)]
                wires += [labels.format_bits(node.bits, self._registers)] if node.bits else []
                return [(f"block({', '.join(wires)}){labels.format_exponents(node.modifiers)}", node.body)]
            case ir.For():
                index = labels.format_name(node.index) or "_"
                return [(f"for {index} in [{labels.format_values(node.values)}]", node.body)]
            case ir.While():
                condition = self._format_expression(node.condition)
                return [(f"{'do, ' * node.test_last}while {condition}", node.body)]
            case ir.If():
                otherwise = [("else", node.otherwise)] if node.otherwise else []
                return [(f"if {self._format_expression(node.condition)}", node.then), *otherwise]
        cases = [
            (f"case {labels.format_values(ids)}" if ids else "default", body) for ids, body in node.cases
        ]
        return [(f"switch {self._format_expression(node.subject)}", ()), *cases]

    def _format_expression(self, expression: Expression) -> str:
        return labels.format_expression(expression, self._registers)
