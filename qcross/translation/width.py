"""Removal of idle qubits, which reduces a circuit for a large device to the qubits that it uses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from qcross.errors import BadInput, UntranslatableError
from qcross.lowering.unrolling import unroll_program
from qcross.program import Block, Instruction, Measure, Operation, Program, Store, walk
from qcross.program.editing import edit_body, map_qubits
from qcross.translation.files import CircuitSource

MAX_OPERATIONS = 5_000
MAX_STEP_QUBITS = 14
"""The maximum qubit count that the platforms' steps accept."""

_IDENTITIES = frozenset({"barrier", "delay", "id"})


def find_active_qubits(program: Program) -> list[int]:
    """Return the non-empty list of qubits that an operation other than a barrier, delay or identity acts on.

    If there are more than `MAX_STEP_QUBITS`, qubits that are only reset or measured are omitted: they remain zero.
    """
    nodes = list(walk(program.operations))
    write_counts = Counter(bit for node in nodes if isinstance(node, Measure | Store) for bit in node.bits)
    key_sizes = {register.name: register.size for register in program.registers if register.kind == "key"}
    used_qubits, changed_qubits = set[int](), set[int]()
    for node in nodes:
        if isinstance(node, Measure):
            used_qubits.update(node.qubits)
            # A zero that overwrites a bit, or that is part of a key's record, has to be written.
            if not node.is_computational or any(key_sizes.get(name, 1) > 1 for name, _ in node.bits):
                changed_qubits.update(node.qubits)
            else:
                targets = zip(node.qubits, node.bits, strict=True)
                changed_qubits.update(qubit for qubit, bit in targets if write_counts[bit] > 1)
        elif isinstance(node, Operation | Block) and node.modifiers:
            changed_qubits.update(node.qubits)
        elif isinstance(node, Operation) and node.name not in _IDENTITIES:
            (used_qubits if node.name == "reset" else changed_qubits).update(node.qubits)
    if len(used_qubits | changed_qubits) <= MAX_STEP_QUBITS:
        return sorted(used_qubits | changed_qubits) or [0]
    return sorted(changed_qubits or {min(used_qubits)})


def select_qubits(program: Program, qubits: Sequence[int]) -> Program:
    """Return the program on `qubits`, numbered in that order. Every other qubit must be idle."""
    if list(qubits) == list(range(program.num_qubits)):
        return program
    new_indices = {qubit: index for index, qubit in enumerate(qubits)}

    def restrict_node(node: Instruction) -> Iterator[Instruction]:
        if not isinstance(node, Operation | Measure | Block) or set(node.qubits) <= new_indices.keys():
            yield node
        elif kept_qubits := tuple(qubit for qubit in node.qubits if qubit in new_indices):
            if isinstance(node, Measure):
                bits = tuple(node.bits[node.qubits.index(qubit)] for qubit in kept_qubits)
                yield replace(node, qubits=kept_qubits, bits=bits)
            else:
                yield replace(node, qubits=kept_qubits)
        elif isinstance(node, Block):
            yield from node.body

    operations = map_qubits(edit_body(program.operations, restrict_node), new_indices)
    shape = tuple(program.shape[qubit] if qubit < program.num_qubits else 2 for qubit in qubits)
    return Program(len(qubits), operations, program.registers, dimensions=shape if max(shape) > 2 else ())


def narrow_source(source: CircuitSource, max_qubits: int) -> CircuitSource:
    """Return `source` without idle qubits. Raise `BadInput` if it exceeds `max_qubits` or `MAX_OPERATIONS`."""
    try:
        program = select_qubits(source.program, find_active_qubits(source.program))
        if (width := program.num_qubits) > max_qubits:
            raise BadInput(f"{source.path}: it uses {width} qubits, and at most {max_qubits} are allowed.")
        if program.size > MAX_OPERATIONS or unroll_program(program).size > MAX_OPERATIONS:
            raise BadInput(f"{source.path}: it exceeds the limit of {MAX_OPERATIONS:,} operations.")
    except UntranslatableError as error:
        raise BadInput(f"{source.path}: it has {error}.") from None
    return replace(source, program=program)
