"""Features: tags for the constructs that a program uses. docs/programs.md lists them.

Platforms and steps declare the features that they support, generators enable and disable them, and triage reports
those that a bug requires.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from qcross.program import instructions as ir
from qcross.program.angles import Formula, Symbol
from qcross.program.classical import Compute, Expression, Read
from qcross.program.gates import GATE_DEFINITIONS

if TYPE_CHECKING:
    from qcross.program.program import Program

GATE_PREFIX = "gate:"
STYLE_PREFIX = "style:"
_DEFAULT_NAME_PATTERN = re.compile(r"[cq]\d*")
_DEFAULT_SYMBOL_PATTERN = re.compile(r"(theta|phi|alpha|beta|gamma|index|local|[a-z])\d*")
_IDENTIFIER_PATTERN = re.compile(r"[A-Za-z_]\w*", re.ASCII)

NAME_FEATURES = frozenset({"odd-symbol", "named-block", "special-characters"})
"""Features that only a campaign generates, once it has harvested the identifiers of the installed SDK."""

DYNAMIC_FEATURES = frozenset({"mid-measure", "channel", "store", "if", "while", "switch", "jump"})
"""Features unsupported by a simulator that is limited to unitaries and terminal measurements."""
NON_STABILIZER_FEATURES = DYNAMIC_FEATURES | {"block", "for", "control", "power", "qudit"}
"""Features that may prevent a stabilizer comparison of a program of Clifford gates."""


def get_gate_features(*names: str) -> frozenset[str]:
    """Return the feature of each gate in `names`. An argument may hold several space-separated names."""
    return frozenset(GATE_PREFIX + name for group in names for name in group.split())


def get_features(program: Program) -> frozenset[str]:
    nodes = list(ir.walk(program.operations))
    features = {feature for node in nodes for feature in get_node_features(node)}
    features.update(_get_memory_features(program, nodes))
    if "measure" in features and any(isinstance(node, ir.Measure) for node in ir.walk(program.terminal[0])):
        features.add("mid-measure")
    if "symbol" in features and not program.symbols:  # Only loop indices.
        features.remove("symbol")
    if len(program.qubit_registers) > 1:
        features.add("qubit-registers")
    if program.dimensions:
        features.add("qudit")
    registers = (*program.registers, *program.qubit_registers)
    if not all(_DEFAULT_NAME_PATTERN.fullmatch(register.name) for register in registers):
        features.add("odd-name")
    names = [register.name for register in registers] if "odd-name" in features else []
    if "symbol" in features and any(is_odd_symbol_name(symbol.name) for symbol in program.symbols):
        features.add("odd-symbol")
        names += [symbol.name for symbol in program.symbols]
    if "named-block" in features:
        names += [node.gate_name for node in nodes if isinstance(node, ir.Block) and node.gate_name]
    if not all(map(_IDENTIFIER_PATTERN.fullmatch, names)):
        features.add("special-characters")
    return frozenset(features)


def is_odd_symbol_name(name: str) -> bool:
    return not _DEFAULT_SYMBOL_PATTERN.fullmatch(name)


def get_node_features(node: ir.Instruction) -> Iterator[str]:
    """Yield the features of `node` itself, excluding those of its children and its context."""
    for style in node.style:
        yield STYLE_PREFIX + style
    if isinstance(node, ir.Operation):
        yield GATE_PREFIX + node.name
        if not GATE_DEFINITIONS[node.name].is_unitary:
            yield "channel"
        if len(node.qubits) > 2 and node.name != "barrier":
            yield "wide-gate"
        for angle in node.params:
            if isinstance(angle, Symbol | Formula):
                yield from ("symbol", "formula") if isinstance(angle, Formula) else ("symbol",)
        if node.modifiers:
            yield from _get_modifier_features(node.modifiers)
        return
    yield node.kind
    if (expression := ir.get_expression(node)) is not None:
        yield from _get_expression_features(node, expression)
    if node.bodies:
        yield from _get_body_features(node)
    match node:
        case ir.Measure():
            flags = {"pauli-measure": node.pauli, "confusion": node.confusion, "invert-mask": node.invert}
            yield from (name for name, is_present in flags.items() if is_present)
        case ir.Block():
            yield from _get_modifier_features(node.modifiers)
            yield from ("named-block",) if node.gate_name else ()
        case ir.If() if node.otherwise:
            yield "else"
        case ir.For() if node.index:
            yield "loop-index"
        case ir.While() if node.test_last:
            yield "test-last"
        case ir.Jump():
            yield node.to


def _get_modifier_features(modifiers: tuple[ir.Modifier, ...]) -> Iterator[str]:
    if len(modifiers) > 1:
        yield "stacked-modifiers"
    for modifier in modifiers:
        yield modifier.kind
        if 0 in modifier.state:
            yield "open-control"
        if len(modifier.state) > 1:
            yield "multi-control"
        if modifier.exponent % 1:
            yield "fractional-power"


def _get_body_features(node: ir.Instruction) -> Iterator[str]:
    if not all(node.bodies[:1] if isinstance(node, ir.If) else node.bodies):
        yield "empty-body"
    children = [child for body in node.bodies for child in body]
    if any(child.bodies for child in children):
        yield "nested"
    if any(isinstance(child, ir.Measure) for child in children):
        yield "inner-measure"


def _get_expression_features(node: ir.Instruction, expression: Expression) -> Iterator[str]:
    match expression:
        case Read() | Compute("==", (Read(), int())):
            pass
        case int() if isinstance(node, ir.Store):
            pass
        case _:
            yield "expression"
    for read in ir.get_reads(node):
        if read.record != -1:
            yield "earlier-record"
        if len(read.bits) > 1:
            yield "wide-read"


def _get_memory_features(program: Program, nodes: list[ir.Instruction]) -> Iterator[str]:
    kinds = {register.kind for register in program.registers}
    yield from (kind for kind in ("key", "variable") if kind in kinds)
    if "loose" in kinds:
        yield "loose-bit"
    if any(register.kind == "loose" for register in program.qubit_registers):
        yield "loose-qubit"
    write_nodes = (node for node in nodes if isinstance(node, ir.Measure | ir.Store))
    write_counts = Counter(bit for node in write_nodes for bit in node.bits)
    if any(write_count > 1 for write_count in write_counts.values()):
        yield "rewritten-bit"
    if not all(map(write_counts.get, program.bits)):
        yield "unwritten-bit"
    register_bits = {register.bits for register in program.registers}
    if any(isinstance(node, ir.Measure) and node.bits not in register_bits for node in nodes):
        yield "partial-measure"
