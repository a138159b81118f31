"""A pair of circuits to compare, and its construction from two programs."""

import cmath
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from qcross import program as ir
from qcross.lowering.unrolling import substitute_symbols, unroll_program
from qcross.oracles.equivalence import BitMap, Criterion
from qcross.oracles.preparations import find_preparations
from qcross.oracles.wide.circuits import Circuit, Gate, compute_matrix, fuse_gates
from qcross.program.editing import map_angles, map_bits, map_qubits
from qcross.program.instructions import get_bits, get_targets
from qcross.program.validation import is_unitary
from qcross.reference import Intractable, Layout, Preserves
from qcross.reference.simulation import complete_permutation

type Decompositions = Mapping[str, Callable[[ir.Operation], ir.Body]]

_MAX_UNDECOMPOSED_QUBITS = 3


@dataclass(frozen=True)
class Counterexample:
    preparation: ir.Body
    """Prepares the input from all zeros."""
    kind: Literal["product", "preimage", "prefix"]
    """The input is `label`; or the state that the expected circuit maps to `label`; or only `preparation`."""
    label: str = ""
    """A product state, with one of the letters "01+-rl" for each wire."""


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["equivalent", "different", "undecided"]
    method: str = ""
    distance: float = 0.0
    """A lower bound, if the circuits are different."""
    reason: str = ""
    wires: tuple[int, ...] = ()
    """The wires of a subcircuit that differs after cancellation."""
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class Problem:
    expected: Circuit
    actual: Circuit
    zero_wires: frozenset[int]
    measured_outputs: frozenset[int]
    discarded_outputs: frozenset[int]
    compares_phase: bool
    preserves_distance: bool
    """If false, equivalence of these circuits implies that of the programs, but a difference implies nothing."""
    prefix: Sequence[Gate] = ()
    """The gates that were cancelled at the start of `expected`."""

    @property
    def error(self) -> float:
        return self.expected.error + self.actual.error

    def fuse_circuits(self) -> "Problem":
        problem = replace(self, expected=fuse_gates(self.expected), actual=fuse_gates(self.actual))
        return problem.permute_outputs(problem.match_ancillas())

    def permute_outputs(self, sources: Sequence[int]) -> "Problem":
        outputs = tuple(self.actual.outputs[source] for source in sources)
        return replace(self, actual=replace(self.actual, outputs=outputs))

    def match_ancillas(self) -> list[int]:
        """Return a permutation of the interchangeable outputs of `actual` that puts them on the expected wires.

        Discarded outputs are interchangeable, and so are those that are always zero in `expected`.
        """
        idle_zero_wires = self.zero_wires - self.expected.get_active_wires()
        zero_outputs = {index for index, wire in enumerate(self.expected.outputs) if wire in idle_zero_wires}
        sources = list(range(len(self.expected.outputs)))
        for group in (self.discarded_outputs, zero_outputs - self.discarded_outputs - self.measured_outputs):
            indices_by_wire = {self.actual.outputs[index]: index for index in sorted(group)}
            for index in sorted(group, key=lambda index: self.expected.outputs[index] not in indices_by_wire):
                wire = self.expected.outputs[index]
                sources[index] = (
                    indices_by_wire.pop(wire) if wire in indices_by_wire else indices_by_wire.popitem()[1]
                )
        return sources


def check_deadline(deadline: float) -> None:
    """Deadlines are in CPU time, so that a verdict does not depend on the machine's load."""
    if time.thread_time() > deadline:
        raise TimeoutError


def build_problem(
    expected: ir.Program,
    actual: ir.Program,
    criterion: Criterion,
    layout: Layout,
    bits: BitMap,
    decompositions: Decompositions,
) -> Problem:
    """Convert two programs of one width, whose `layout.initial` is the identity, to circuits of opaque gates."""
    programs = expected, actual = _bind_and_unroll(expected), _bind_and_unroll(actual)
    has_keys = {any(register.kind == "key" for register in program.registers) for program in programs}
    if len(has_keys) > 1 and any("rewritten-bit" in program.features for program in programs):
        raise Intractable("a bit is measured repeatedly, and only one circuit records its history")
    bodies, outputs = [expected.operations, actual.operations], layout.final
    measured_outputs, discarded_outputs = frozenset[int](), criterion.discarded_qubits
    is_distribution = criterion.preserves == Preserves.DISTRIBUTION
    wire_map = _match_terminal_measurements(expected, actual, bits, is_distribution)
    is_matched = wire_map is not None and (is_distribution or wire_map.items() <= set(enumerate(outputs)))
    if wire_map is not None and is_matched:
        bodies, measured_outputs = [expected.terminal[0], actual.terminal[0]], frozenset(wire_map)
        discarded_outputs -= measured_outputs
        if is_distribution:
            discarded_outputs = frozenset(range(len(outputs))) - measured_outputs
            indices = complete_permutation(tuple(wire_map), len(outputs))
            wires = complete_permutation(tuple(wire_map.values()), len(outputs))
            outputs = tuple(wire for _, wire in sorted(zip(indices, wires, strict=True)))
    # Matched bits get one name. A bit that is not an output is matched only to such a bit of the same name.
    expected_names = {bit: (f"output {bit[0]}", bit[1]) for bit in bits}
    bit_names = expected_names, {actual_bit: expected_names[bit] for bit, actual_bit in bits.items()}
    classical_wires: dict[ir.Bit, int] = {}
    circuits = [
        _build_circuit(program, body, side_outputs, names, classical_wires, decompositions)
        for program, body, side_outputs, names in zip(
            programs, bodies, (tuple(range(len(outputs))), outputs), bit_names, strict=True
        )
    ]
    preparing_programs = programs if criterion.is_symmetric else programs[:1]
    return Problem(
        circuits[0],
        circuits[1],
        criterion.zero_qubits.union(*(find_preparations(side).zero_qubits for side in preparing_programs)),
        measured_outputs,
        discarded_outputs,
        criterion.preserves == Preserves.PHASE and all(is_unitary(side.operations) for side in programs),
        all(gate.is_unitary for circuit in circuits for gate in circuit.gates),
    )


def _bind_and_unroll(program: ir.Program) -> ir.Program:
    if values := {symbol.name: symbol.value for symbol in program.symbols}:
        program = unroll_program(program)  # This substitutes the loop indices, which may shadow a symbol.
        return map_angles(program, lambda angle: substitute_symbols(angle, values))
    return unroll_program(program)


def _match_terminal_measurements(
    expected: ir.Program, actual: ir.Program, bits: BitMap, allows_extra_bits: bool
) -> dict[int, int] | None:
    """Map each measured wire of `expected` to the wire that `actual` measures into the same bit, if possible."""
    expected_wires, actual_wires = expected.terminal[1], actual.terminal[1]
    if {bit for bit, actual_bit in bits.items() if actual_bit in actual_wires} != expected_wires.keys():
        return None
    if len(actual_wires) > len(expected_wires) and not allows_extra_bits:
        return None
    wire_map = {wire: actual_wires[bits[bit]] for bit, wire in expected_wires.items()}
    return wire_map if len(set(wire_map.values())) == len(expected_wires) else None


def _build_circuit(
    program: ir.Program,
    body: ir.Body,
    outputs: tuple[int, ...],
    bit_names: Mapping[ir.Bit, ir.Bit],
    classical_wires: dict[ir.Bit, int],
    decompositions: Decompositions,
) -> Circuit:
    gates, phase = list[Gate](), 0.0
    all_names = {bit: (f"local {bit[0]}", bit[1]) for register in program.registers for bit in register.bits}
    all_names |= bit_names
    for node in _flatten_body(body, decompositions):
        children = list(ir.walk([node]))
        operand_nodes = (
            child for child in children if isinstance(child, ir.Operation | ir.Measure | ir.Block)
        )
        qubits = tuple(dict.fromkeys(qubit for child in operand_nodes for qubit in child.qubits))
        (local_node,) = map_qubits((node,), {qubit: index for index, qubit in enumerate(qubits)})
        # A state preparation is defined only on zeros, so its matrix must not be used.
        has_preparation = any(
            isinstance(child, ir.Operation) and child.name == "prepare" for child in children
        )
        if program.dimensions or has_preparation or not is_unitary((node,)):
            (local_node,) = map_bits((local_node,), all_names)
            node_bits = sorted(get_bits([local_node])) or ([] if qubits else [("", 0)])
            bit_wires = (classical_wires.setdefault(bit, -1 - len(classical_wires)) for bit in node_bits)
            gates.append(Gate((*qubits, *bit_wires), node=local_node, is_unitary=False))
        elif qubits:
            gates.append(Gate(qubits, node=local_node))
        else:
            assert isinstance(local_node, ir.Operation | ir.Block)
            phase += cmath.phase(compute_matrix(local_node)[0, 0])
    return Circuit(gates, outputs, phase)


def _flatten_body(body: ir.Body, decompositions: Decompositions) -> Iterator[ir.Instruction]:
    """Split measurements, decompose wide gates, and distribute controls and inverses over their blocks."""
    for node in body:
        if isinstance(node, ir.Measure) and node.is_computational:
            yield from (
                ir.Measure((qubit,), (bit,)) for qubit, bit in zip(node.qubits, node.bits, strict=True)
            )
        elif (
            isinstance(node, ir.Operation | ir.Block)
            and (parts := _expand_node(node, decompositions)) is not None
        ):
            yield from _flatten_body(parts, decompositions)
        else:
            yield node


def _expand_node(node: ir.Operation | ir.Block, decompositions: Decompositions) -> ir.Body | None:
    if any(modifier.kind not in ("control", "inverse") for modifier in node.modifiers):
        return None
    targets = get_targets(node)
    if isinstance(node, ir.Block):
        body = node.body
    elif len(targets) > _MAX_UNDECOMPOSED_QUBITS and node.name in decompositions:
        body = decompositions[node.name](replace(node, qubits=targets, modifiers=()))
    else:
        return None
    if not node.modifiers:
        return body
    controls = node.qubits[: len(node.qubits) - len(targets)]
    is_reversed = sum(modifier.kind == "inverse" for modifier in node.modifiers) % 2
    return tuple(
        replace(child, qubits=controls + child.qubits, modifiers=node.modifiers + child.modifiers)
        for child in (body[::-1] if is_reversed else body)
        if isinstance(child, ir.Operation | ir.Block)  # Validation allows nothing else under a modifier.
    )
