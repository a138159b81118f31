"""Alignment of circuits on common wires: undo layouts, order inputs before ancillas, drop idle qubits."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from qcross.errors import BadInput
from qcross.program import Body, Instruction, InvalidProgram, Operation, Program
from qcross.program.editing import edit_body, map_qubits
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import get_qubits, get_targets
from qcross.program.observables import Observable
from qcross.reference import Intractable
from qcross.runtime.errors import InvalidCircuitError
from qcross.testing.circuit_import import ImportedCircuit, QubitName, format_qubit, remove_directives

__tracebackhide__ = True

MAX_QUBITS = 24
MAX_AMPLITUDES = 1 << MAX_QUBITS
MAX_MATRIX_QUBITS = 12


class UndecidedError(BadInput):
    """The circuit is valid, but the reference simulator cannot evaluate it."""


@dataclass(frozen=True)
class AlignedCircuit:
    """A program in which logical qubit k starts on wire k and ends on `final_wires[k]`."""

    program: Program
    final_wires: tuple[int, ...]
    observables: Sequence[Observable] = ()


@dataclass(frozen=True)
class AlignedPair:
    expected: AlignedCircuit
    actual: AlignedCircuit
    names: list[QubitName]
    """The logical qubits on the first wires. Any further wires are ancillas added by a layout."""
    input_count: int
    """Wires at this index and above start at zero."""


class _Aligner:
    def __init__(self, circuit: ImportedCircuit, names: Sequence[QubitName]) -> None:
        validate_features(circuit)
        self.circuit = circuit
        self.body = prepare_for_simulation(circuit.program.operations)
        used_qubits = get_qubits(self.body).union(*(observable.qubits for observable in circuit.observables))
        self.used_qubits = [name for name, wire in circuit.wires.items() if wire in used_qubits]
        self.layout = {name: (circuit.layout or {}).get(name, (name, name)) for name in names}
        for endpoint_index, verb in enumerate(("start", "end")):
            seen_qubits = set[QubitName]()
            for qubit in (endpoints[endpoint_index] for endpoints in self.layout.values()):
                if qubit in seen_qubits:
                    raise InvalidCircuitError(f"Invalid layout: two qubits {verb} on {format_qubit(qubit)}.")
                seen_qubits.add(qubit)

    def get_active_qubits(self) -> set[QubitName]:
        used_qubits = set(self.used_qubits)
        return {name for name, (start, end) in self.layout.items() if start != end or start in used_qubits}

    def order_qubits(self, names: Sequence[QubitName], endpoint_index: int) -> list[QubitName]:
        """Return the physical qubits, first those of `names` in the initial (`end` 0) or final (1) layout."""
        endpoints = [
            self.layout[name][index] for index in (endpoint_index, 1 - endpoint_index) for name in names
        ]
        return list(dict.fromkeys([*endpoints, *self.used_qubits]))

    def get_dimensions(self, names: Sequence[QubitName]) -> dict[int, int]:
        wires, shape = self.circuit.wires, self.circuit.program.shape
        return {i: shape[wires[name]] for i, name in enumerate(self.order_qubits(names, 0)) if name in wires}

    def align_wires(
        self, names: Sequence[QubitName], width: int, default_dimensions: dict[int, int]
    ) -> AlignedCircuit:
        """Map the circuit to `width` wires. `defaults` holds the dimensions of the wires that it lacks."""
        wire_indices = {qubit: i for i, qubit in enumerate(self.order_qubits(names, 0))}
        dimensions = default_dimensions | self.get_dimensions(names)
        shape = tuple(dimensions.get(i, 2) for i in range(width))
        wire_map = {self.circuit.wires[qubit]: wire_indices[qubit] for qubit in self.used_qubits}
        body = map_qubits(self.body, wire_map)
        program = Program(width, body, self.circuit.program.registers, (), shape if set(shape) - {2} else ())
        final_wires = [wire_indices[qubit] for qubit in self.order_qubits(names, 1)]
        observables = [observable.map_qubits(wire_map) for observable in self.circuit.observables]
        return AlignedCircuit(program, (*final_wires, *range(len(wire_indices), width)), observables)


def align_circuit(circuit: ImportedCircuit, names: Sequence[QubitName]) -> AlignedCircuit:
    aligner = _Aligner(circuit, names)
    return aligner.align_wires(names, len(aligner.order_qubits(names, 0)), {})


def get_active_qubits(circuit: ImportedCircuit) -> list[QubitName]:
    active_qubits = _Aligner(circuit, circuit.qubits).get_active_qubits()
    return [name for name in circuit.qubits if name in active_qubits]


def align_pair(
    actual: ImportedCircuit, expected: ImportedCircuit, ancillas: Collection[QubitName]
) -> AlignedPair:
    all_qubits = sorted(dict.fromkeys([*expected.qubits, *actual.qubits]), key=lambda name: name in ancillas)
    aligners = _Aligner(expected, all_qubits), _Aligner(actual, all_qubits)
    active_qubits = aligners[0].get_active_qubits() | aligners[1].get_active_qubits()
    names = [name for name in all_qubits if name in active_qubits]
    qubit_count = max(len(aligner.order_qubits(names, 0)) for aligner in aligners)
    left, right = (
        aligners[i].align_wires(names, qubit_count, aligners[1 - i].get_dimensions(names)) for i in (0, 1)
    )
    return AlignedPair(left, right, names, sum(name not in ancillas for name in names))


def unify_qubit_names(left: ImportedCircuit, right: ImportedCircuit) -> tuple[ImportedCircuit, ...]:
    """If only one circuit has integer qubit names, number the other's qubits in sorted order."""
    is_index = [[isinstance(name, int) for name in circuit.qubits] for circuit in (left, right)]
    if all(is_index[0]) and is_index[0] and not any(is_index[1]):
        return left, _assign_qubit_indices(right, left.qubits)
    if all(is_index[1]) and is_index[1] and not any(is_index[0]):
        return _assign_qubit_indices(left, right.qubits), right
    return left, right


def _assign_qubit_indices(circuit: ImportedCircuit, other_qubits: list[QubitName]) -> ImportedCircuit:
    layout = circuit.layout or {name: (name, name) for name in circuit.wires}
    indices = other_qubits if len(other_qubits) == len(layout) else range(len(layout))
    return replace(circuit, layout=dict(zip(indices, map(layout.__getitem__, sorted(layout)), strict=True)))  # type: ignore[type-var]


def prepare_for_simulation(body: Body) -> Body:
    """Return `body` in the form with the lowest simulation cost."""

    def rewrite_node(node: Instruction) -> list[Instruction]:
        if not isinstance(node, Operation):
            return [node]
        if (width := len(get_targets(node))) > MAX_MATRIX_QUBITS and not GATE_DEFINITIONS[node.name].action:
            raise UndecidedError(
                f"{node.name} needs a matrix on {width} qubits (limit: {MAX_MATRIX_QUBITS})."
            )
        if node.name == "initialize" and len(node.qubits) > 2:  # As a channel, it needs 8^n entries.
            return [*(Operation("reset", (qubit,)) for qubit in node.qubits), replace(node, name="prepare")]
        return [node]

    return edit_body(remove_directives(body), rewrite_node)


def validate_features(circuit: ImportedCircuit) -> None:
    if circuit.unsupported_feature:
        raise UndecidedError(f"QCross cannot simulate {circuit.unsupported_feature}.")


def validate_width(program: Program) -> None:
    if math.prod(program.shape) > MAX_AMPLITUDES:
        raise BadInput(f"The simulation needs {program.num_qubits} qubits, and the limit is {MAX_QUBITS}.")


@contextmanager
def convert_simulation_errors() -> Iterator[None]:
    try:
        yield
    except Intractable as error:
        limit_hint = f" The limit is {MAX_QUBITS} qubits in use." if "too wide" in str(error) else ""
        raise UndecidedError(f"The circuit cannot be simulated exactly: {error}.{limit_hint}") from None
    except InvalidProgram as error:
        raise InvalidCircuitError(f"The circuit is not valid: {error}") from None
