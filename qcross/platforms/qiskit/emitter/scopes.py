"""The circuit that statements are appended to, and its indices for the program's wires."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

from qcross.platforms.qiskit.emitter.expressions import BOOL, ExpressionEmitter, TypedSource
from qcross.platforms.qiskit.features import has_style, is_gate, is_straight_line
from qcross.program import Bit, Block, Body, Instruction, Program, Register
from qcross.program.instructions import get_bits, get_qubits, get_targets

_INNER_STYLES = {
    "box": ("composed", "instruction", "spare-bit", "clifford", "linear"),
    "composed": ("instruction", "spare-bit", "clifford", "linear"),
    "instruction": ("clifford", "linear"),
}
"""For each form of a block, the styles that are nested inside it."""


@dataclass(frozen=True)
class Scope:
    variable: str
    qubits: dict[int, int]
    bits: dict[Bit, int]
    expressions: ExpressionEmitter
    counter: "count[int]"
    """Shared by all scopes, so that every sub-circuit gets a unique variable."""
    allowed_nodes: str = "anything"
    """The nodes that the circuit's later conversion allows: "anything", "instructions" or "gates"."""

    @classmethod
    def from_program(cls, program: Program) -> "Scope":
        names: dict[tuple[Bit, ...], TypedSource] = {}
        cregs = (register for register in program.registers if register.kind == "plain")
        for index, register in enumerate(cregs):
            names[register.bits] = TypedSource(f"circuit.cregs[{index}]", register.size)
        for name, register in get_variables(program).items():
            names |= {(bit,): TypedSource(f"expr.index({name}, {bit[1]})", BOOL) for bit in register.bits}
            names[register.bits] = TypedSource(name, register.size if register.size > 1 else BOOL)
        qubits, bits = _index_wires(range(program.num_qubits)), _index_wires(program.bits)
        expressions = ExpressionEmitter(names | _assign_clbit_names("circuit", program.bits))
        return cls("circuit", qubits, bits, expressions, count(1))

    def get_form(self, node: Instruction) -> str:
        """Return the emitted form of a block, loop or branch. A `node` that uses a variable is no sub-circuit."""
        has_only_clbits = get_bits([node]) <= self.bits.keys()
        if not isinstance(node, Block):
            return "own-wires" if has_only_clbits and has_style(node, "own-wires") else "with"
        if node.modifiers or self.allowed_nodes == "gates":
            return "gate"
        if self.allowed_nodes == "anything" and has_style(node, "box"):
            return "box"
        if has_only_clbits and has_style(node, "composed"):
            return "composed"
        is_instruction = has_style(node, "instruction") or has_style(node, "spare-bit")
        for style in () if is_instruction else ("clifford", "linear"):
            if has_style(node, style):
                return style
        if is_gate(node):
            return "gate"
        return "instruction" if has_only_clbits and is_straight_line(node) else "inline"

    def get_body(self, node: Block) -> Body:
        """Return the body of `node`, inside another block if further styles of `node` select a form."""
        inner_styles = _INNER_STYLES.get(self.get_form(node), ())
        if not any(has_style(node, style) for style in inner_styles):
            return node.body
        kept_styles = (*inner_styles, "same-name", "labelled")
        return (replace(node, style=tuple(style for style in node.style if style in kept_styles)),)

    def create_child(self, node: Instruction) -> "Scope":
        form = self.get_form(node)
        if isinstance(node, Block):
            qubits, bits = list(get_targets(node)), node.bits if form in ("instruction", "composed") else ()
            if form == "instruction" and has_style(node, "spare-bit"):
                bits = bits or tuple(self.bits)[:1]
        else:  # Descending, to expose a pass that does not map the wires.
            qubits, bits = sorted(get_qubits([node]))[::-1], tuple(sorted(get_bits([node]))[::-1])
        node_kinds = "instructions" if form == "instruction" else "gates"
        node_kinds = self.allowed_nodes if form in ("composed", "own-wires") else node_kinds
        name = self.create_name("block")
        expressions = ExpressionEmitter(_assign_clbit_names(name, bits))
        return Scope(name, _index_wires(qubits), _index_wires(bits), expressions, self.counter, node_kinds)

    def create_name(self, prefix: str) -> str:
        return f"{prefix}{next(self.counter)}"

    def map_qubits(self, qubits: Iterable[int]) -> list[int]:
        return [self.qubits[qubit] for qubit in qubits]

    def map_bits(self, bits: Iterable[Bit]) -> list[int]:
        return [self.bits[bit] for bit in bits]


def get_variables(program: Program) -> dict[str, Register]:
    """Return the program's classical variables, by the Python names that hold them."""
    registers = (register for register in program.registers if register.kind == "variable")
    return {f"var{index}": register for index, register in enumerate(registers, 1)}


def _assign_clbit_names(variable: str, bits: Iterable[Bit]) -> dict[tuple[Bit, ...], TypedSource]:
    return {(bit,): TypedSource(f"{variable}.clbits[{index}]", BOOL) for index, bit in enumerate(bits)}


def _index_wires[Wire](wires: Iterable[Wire]) -> dict[Wire, int]:
    return {wire: index for index, wire in enumerate(wires)}
