"""Swarm testing (Groce et al., 2012): each small program enables a few features and uses them repeatedly."""

from dataclasses import replace
from random import Random

from qcross.cases import Generator, ProgramConstraints
from qcross.program import Body, Instruction, Operation, Program, walk
from qcross.program.common_gates import ZERO_INPUT_FEATURES
from qcross.program.editing import edit_body
from qcross.program.features import GATE_PREFIX, STYLE_PREFIX

from ..many_controls import generate_many_controls
from .builder import BodyGenerator
from .config import SwarmConfig, sample_config
from .names import name_blocks
from .wires import Scope, WireAllocator

NODE_COUNTS = (0, 1, 1, *range(2, 13), *range(3, 10), *range(3, 10), 16, 24)
MANY_CONTROLS_PROBABILITY = 0.05


def generate_program(rng: Random, constraints: ProgramConstraints) -> Program | None:
    config = sample_config(rng, constraints)
    if "control" in config and "multi-control" in config and rng.random() < MANY_CONTROLS_PROBABILITY:
        program = generate_many_controls(rng, constraints)
        if program and constraints.is_satisfied_by(program):
            return program
    wires = WireAllocator(config, constraints.max_qubits)
    generator = BodyGenerator(config, wires, constraints.features)
    full_scope = Scope(tuple(range(wires.width)))
    has_idle_wire = wires.width > 2 and rng.random() < 0.12
    active_scope = Scope(tuple(sorted(rng.sample(full_scope.qubits, wires.width - has_idle_wire))))
    nodes: list[Instruction] = []
    for gate in {gate.name: gate for gate in config.gates}.values():
        if GATE_PREFIX + gate.name in ZERO_INPUT_FEATURES:  # It requires unused qubits, so it comes first.
            nodes += generator.operations.apply_gate(gate, active_scope)
    nodes += generator.generate_top_level(active_scope, rng.choice(NODE_COUNTS))
    checked_nodes = walk(nodes) if constraints.required_features else ()
    used_gate_names = {node.name for node in checked_nodes if isinstance(node, Operation)}
    for gate in config.gates:
        if GATE_PREFIX + gate.name in constraints.required_features and gate.name not in used_gate_names:
            nodes += generator.operations.apply_gate(gate, full_scope)
    if "mid-measure" not in config or rng.random() < 0.6:
        nodes += generator.generate_final_measurements(full_scope)
    if not generator.memory.is_keyed and config.should_use("unwritten-bit", 0.1):
        generator.memory.declare_register(rng.randint(1, 2))
    body, registers = _apply_styles(tuple(nodes), config, constraints), generator.memory.registers.values()
    body = name_blocks(body, wires.name_sampler) if "named-block" in config and config.identifiers else body
    dimensions = tuple(wires.dimensions) if max(wires.dimensions) > 2 else ()
    return Program(wires.width, body, tuple(registers), wires.registers, dimensions)


def _apply_styles(body: Body, config: SwarmConfig, constraints: ProgramConstraints) -> Body:
    styles = [style for style in constraints.styles if STYLE_PREFIX + style in config]

    def add_styles(node: Instruction) -> list[Instruction]:
        for style in styles:
            if constraints.styles[style](node) and config.should_use(STYLE_PREFIX + style, 0.6):
                node = replace(node, style=(*node.style, style))
        return [node]

    return edit_body(body, add_styles) if styles else body


GENERATOR = Generator("swarm", generate_program, weight=1.0)
