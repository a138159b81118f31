"""Properties of an input that no feature expresses, each with a variant of the input that lacks only that property.

A title names such a property only if the variant does not have the failure.
"""

import math
import string
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from qcross import program as ir
from qcross.platforms import Platform
from qcross.program.classical import evaluate_expression
from qcross.program.editing import add_qubits, map_angles, map_qubits
from qcross.program.features import is_odd_symbol_name
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import get_bits, get_qubits, get_reads
from qcross.reduction.shrink_programs import normalize_names, normalize_symbols, simplify_registers, try_build
from qcross.triage.input_variants import iter_nodes, replace_node
from qcross.triage.phrase_lookup import describe_feature, describe_node, qualify_phrase

type Peculiarities = Iterator[tuple[str, ir.Program | None]]
"""Each noun phrase with the program that lacks what it describes, or None if that program is invalid."""

_MAX_ENUMERATED_BIT_COUNT = 8
_GENERIC_ANGLE = 0.7
_ANGLE_NAMES = {0: "0", 1: "pi/2", 2: "pi", 4: "2*pi", 8: "4*pi"}
"""By multiple of pi/2."""


def generate_peculiarities(platform: Platform, program: ir.Program, *, is_simulated: bool) -> Peculiarities:
    """Yield the most specific first. `is_simulated` is true if the faulty call is a simulator or a sampler."""
    yield from _generate_name_peculiarities(program)
    for path, node in iter_nodes(program.operations):
        for qualifier, new_node in _generate_node_peculiarities(platform, program, node):
            # The qualifier of a condition is more exact than the features of its expression.
            phrase = describe_node(platform, new_node if isinstance(node, ir.If) else node)
            yield (
                qualify_phrase(phrase, qualifier),
                replace_node(program, path, new_node),
            )
    used_bits = get_bits(program.operations)
    unused_registers = [register for register in program.registers if not used_bits >= set(register.bits)]
    if {register.kind for register in unused_registers} == {"plain"}:
        yield "an unused classical bit", next(simplify_registers(program))()
    if is_simulated:
        yield from _generate_qubit_peculiarities(program)
        yield from _generate_angle_peculiarities(program)


def _generate_name_peculiarities(program: ir.Program) -> Peculiarities:
    for path, node in iter_nodes(program.operations):
        if isinstance(node, ir.Block) and node.gate_name:
            yield f"a gate named `{node.gate_name}`", replace_node(program, path, replace(node, gate_name=""))
    if len(names := [symbol.name for symbol in program.symbols if is_odd_symbol_name(symbol.name)]) == 1:
        yield f"a parameter named `{names[0]}`", try_build(normalize_symbols, program)
    if renamed := try_build(normalize_names, program):
        old_registers, new_registers = (
            (*item.qubit_registers, *item.registers) for item in (program, renamed)
        )
        registers = [old for old, new in zip(old_registers, new_registers, strict=True) if old != new]
        if len(registers) > 1:  # The others are only renumbered.
            registers = [
                register for register in registers if register.name.rstrip(string.digits) not in ("c", "q")
            ]
        if len(registers) == 1 and registers[0].kind in ("plain", "key"):
            noun = "qubit register" if registers[0] in program.qubit_registers else "classical register"
            noun = "measurement key" if registers[0].kind == "key" else noun
            name, default_name = registers[0].name, new_registers[old_registers.index(registers[0])].name
            is_numbered = name.rstrip(string.digits) == default_name
            yield (
                f"a {noun} " + (f"not named `{default_name}`" if is_numbered else f"named `{name}`"),
                renamed,
            )


def _generate_node_peculiarities(
    platform: Platform, program: ir.Program, node: ir.Instruction
) -> Iterator[tuple[str, ir.Instruction]]:
    """Yield what follows "with" in the phrase for `node`, and a node without that property."""
    match node:
        case ir.If() if (value := _evaluate_constant_condition(program, node)) is not None:
            condition = ir.Compute("==", (get_reads(node)[0], 1))
            yield (
                f"a condition that is {'always' if value else 'never'} true",
                replace(node, condition=condition),
            )
        case ir.For() if len(set(node.values)) < len(node.values):
            yield "a repeated index value", replace(node, values=tuple(range(len(node.values))))
        case ir.Operation(data=str(paulis)) if "I" in paulis:
            phrase = "an identity factor" if paulis.strip("I") else "only identity factors"
            yield phrase, replace(node, data=paulis.replace("I", "Z"))
        case ir.Operation(data=(argument,)) if argument and GATE_DEFINITIONS[node.name].is_unitary:
            if not program.dimensions and (noun := describe_feature(platform, "nonzero-data")):
                yield f"a {noun}", replace(node, data=(0j,))


def _evaluate_constant_condition(program: ir.Program, node: ir.If) -> bool | None:
    """Return the value that the condition of `node` has for all values of its reads, or None if there is none."""
    reads = list(dict.fromkeys(get_reads(node)))
    if program.dimensions or not 0 < sum(len(read.bits) for read in reads) <= _MAX_ENUMERATED_BIT_COUNT:
        return None
    values = {
        bool(evaluate_expression(node.condition, dict(zip(reads, read_values, strict=True)).__getitem__))
        for read_values in product(*(range(2 ** len(read.bits)) for read in reads))
    }
    return values.pop() if len(values) == 1 else None


def _generate_qubit_peculiarities(program: ir.Program) -> Peculiarities:
    if program.dimensions or program.qubit_registers:
        return
    measured_qubits = set[int]()
    for path, node in iter_nodes(program.operations):
        if isinstance(node, ir.Measure) and len(path) == len(node.qubits) == 1:
            if node.qubits[0] in measured_qubits:
                new_node = replace(node, qubits=(program.num_qubits,))
                yield (
                    "a qubit that is measured twice",
                    replace_node(add_qubits(program, (2,)), path, new_node),
                )
            measured_qubits.update(node.qubits)
    if get_qubits(program.operations) == {1} and program.num_qubits == 2:
        operations = map_qubits(program.operations, [1, 0])
        yield "an idle first qubit", try_build(replace, program, operations=operations)


def _generate_angle_peculiarities(program: ir.Program) -> Peculiarities:
    operations = (node for node in ir.walk(program.operations) if isinstance(node, ir.Operation))
    angles = {angle for node in operations for angle in node.params}
    if len(angles) == 1 and isinstance(angle := angles.pop(), float):
        for multiple, name in _ANGLE_NAMES.items():
            if math.isclose(abs(angle), multiple * math.pi / 2):
                variant = try_build(map_angles, program, lambda _: _GENERIC_ANGLE)
                yield f"an angle of {'-' * (angle < 0)}{name}", variant
