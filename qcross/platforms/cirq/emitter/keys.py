"""Maps a program's registers to Cirq's measurement keys.

A register that is always measured whole is one key. Any other has one key per bit (`c_0`, `c_1`), as in Cirq's
OpenQASM importer.
"""

from collections import Counter
from dataclasses import dataclass, replace

from qcross.program import Bit, Block, Body, For, Instruction, Measure, Program, Register, While, walk
from qcross.program.editing import map_bits
from qcross.program.instructions import get_bits, get_reads


@dataclass(frozen=True)
class Key:
    """Cirq reads a key as a number whose first digit is the most significant."""

    name: str
    bits: tuple[Bit, ...]
    shape: tuple[int, ...]


def to_single_bit_key(bit: Bit) -> Bit:
    return f"{bit[0]}_{bit[1]}", 0


def get_keys(program: Program) -> dict[Bit, Key]:
    measures = [node for node in walk(program.operations) if isinstance(node, Measure)]
    register_bits = {register.bits for register in program.registers}
    split_names = {name for node in measures if node.bits not in register_bits for name, _ in node.bits}
    keys = {}
    for node in measures:
        shape = get_record_shape(node, program)
        for bit, dimension in zip(node.bits, shape, strict=True):
            bit_key = Key(to_single_bit_key(bit)[0], (bit,), (dimension,))
            keys[bit] = bit_key if bit[0] in split_names else Key(bit[0], node.bits, shape)
    return keys


def get_record_shape(node: Measure, program: Program) -> tuple[int, ...]:
    return (2,) if node.pauli else tuple(program.shape[qubit] for qubit in node.qubits)


def count_records(body: Body) -> Counter[Bit]:
    """Count the measurements of each bit, assuming one iteration per while loop."""
    counts: Counter[Bit] = Counter()
    for node in body:
        if isinstance(node, Measure):
            counts.update(node.bits)
        for child_body in node.bodies * (len(node.values) if isinstance(node, For) else 1):
            counts.update(count_records(child_body))
    return counts


def has_missing_record(body: Body, earlier_counts: Counter[Bit] | None = None) -> bool:
    """Return whether `body` reads a record before it exists, which is an error in Cirq."""
    counts = earlier_counts or Counter()
    for node in body:
        if any(has_missing_record(child_body, counts) for child_body in node.bodies):
            return True
        new_counts, is_post_test = count_records((node,)), isinstance(node, While) and node.test_last
        for read in get_reads(node):
            record_count = min((counts[bit] + new_counts[bit] * is_post_test for bit in read.bits), default=1)
            if not -record_count <= read.record < record_count:
                return True
        counts.update(new_counts)
    counts.subtract(count_records(body))  # Restore the caller's counter. Copying it would be quadratic.
    return False


def to_built_program(program: Program) -> Program:
    """Return `program` as Cirq represents it: each register is a key, and repetition ids prefix key names."""
    operations = program.operations
    if "style:repetition-ids" in program.features:
        operations = _apply_scopes(operations, "", {bit: bit for bit in program.bits})
    register_sizes = {register.name: register.size for register in program.registers}
    for name, index in sorted(get_bits(operations)):
        register_sizes[name] = max(register_sizes.get(name, 0), index + 1)
    registers = tuple(Register(name, register_size, "key") for name, register_size in register_sizes.items())
    return replace(program, operations=operations, registers=registers)


def _apply_scopes(body: Body, path: str, bindings: dict[Bit, Bit]) -> Body:
    """Prefix each measurement with `path`, and bind each read to the key of the nearest enclosing scope."""
    nodes: list[Instruction] = []
    for node in body:
        if isinstance(node, For) and "repetition-ids" in node.style and len(node.values) > 1:
            for repetition in range(len(node.values)):
                nodes += _apply_scopes(node.body, f"{path}{repetition}:", dict(bindings))
            continue
        if isinstance(node, Measure):
            bindings.update({(name, index): (path + name, index) for name, index in node.bits})
        bodies = [_apply_scopes(child_body, path, bindings) for child_body in node.bodies]
        (header,) = map_bits((node.with_bodies(() for _ in bodies),), bindings)
        node = header.with_bodies(bodies)
        if isinstance(node, Block):
            node = replace(node, bits=tuple(sorted(get_bits(node.body))))
        nodes.append(node)
    return tuple(nodes)
