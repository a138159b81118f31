"""Rewriting of gates to a target's gate set. The only remaining modifiers are positive controls and an inverse."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from qcross import reference
from qcross.cases.decompositions import load_decompositions
from qcross.errors import UntranslatableError
from qcross.lowering.decompositions import decompose_measurement
from qcross.lowering.memory import AddNote
from qcross.lowering.unrolling import get_bound_value
from qcross.program import Block, Body, Instruction, Measure, Modifier, Operation, Program
from qcross.program.editing import map_qubits
from qcross.program.features import GATE_PREFIX
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import INVERSE, make_control, walk

type Gates = list[Operation]

MAX_MATRIX_QUBITS = 8
"""The maximum width of an operation that has no decomposition and is emitted as a matrix."""
_MAX_CONTROLLED_MATRIX_QUBITS = 4
"""Up to this width, controls are folded into the matrix, which avoids an approximate synthesis in the target."""

_DIRECTIVES = ("barrier", "delay")
_SELF_INVERSE_GATES = "id x y z h cx cy cz ch swap ecr ccx ccz cswap c3x c4x".split()  # noqa: SIM905
_INVERSES = {name: name for name in _SELF_INVERSE_GATES}
_INVERSES |= {name: f"{name}dg" for name in ("s", "t", "sx", "cs")}
_INVERSES |= {inverse: name for name, inverse in _INVERSES.items()}
_ROTATIONS = frozenset("gphase p u1 rx ry rz cp cu1 crx cry crz rxx ryy rzz rzx".split())  # noqa: SIM905
"""Single-angle gates for which a power multiplies the angle."""
_CONTROLLED_GATES = {(name, 1): f"c{name}" for name in "x y z h s sdg sx p rx ry rz swap u1 u3".split()}  # noqa: SIM905
_CONTROLLED_GATES |= {("x", 2): "ccx", ("z", 2): "ccz", ("x", 3): "c3x", ("x", 4): "c4x", ("sx", 3): "c3sx"}
_BASE_GATES = {name: base for base, name in _CONTROLLED_GATES.items()} | {"gphase": ("p", -1)}
"""Each gate's base gate and implicit control count. A global phase with one control is a phase gate."""


def check_angles_defined(program: Program) -> None:
    """Raise `UntranslatableError` if an angle of `program` is undefined at its symbols' values."""
    for node in walk(program.operations):
        for angle in node.params if isinstance(node, Operation) else ():
            get_bound_value(angle)


class GateRewriter:
    def __init__(
        self, features: frozenset[str], add_note: AddNote, *, evaluates_symbols: bool = True
    ) -> None:
        self._evaluates_symbols = evaluates_symbols
        self._gates = {name.removeprefix(GATE_PREFIX) for name in features if name.startswith(GATE_PREFIX)}
        self._add_note = add_note
        self._decompositions = load_decompositions()

    def rewrite_program(self, program: Program) -> Program:
        return replace(program, operations=self._rewrite_body(program.operations))

    def _rewrite_body(self, body: Iterable[Instruction]) -> Body:
        nodes = (new_node for node in body for new_node in self._rewrite_node(node))
        return tuple(filter(self._filter_directive, nodes))

    def _filter_directive(self, node: Instruction) -> bool:
        if not isinstance(node, Operation) or node.name in self._gates:
            return True
        description = "global phase" if node.name == "gphase" else node.name
        self._add_note(f"Each {description} is omitted, which does not affect the counts.")
        return False

    def _rewrite_node(self, node: Instruction) -> Iterable[Instruction]:
        match node:
            case Operation() | Block() if node.modifiers:
                return self._lower_modifiers(node)
            case Operation():
                return self._rewrite_gate(node)
            case Block():
                return [new_node for child in node.body for new_node in self._rewrite_node(child)]
            case Measure():
                return [node] if node.is_computational else decompose_measurement(node)
        return [node.with_bodies(map(self._rewrite_body, node.bodies))]

    def _rewrite_gate(self, node: Operation) -> Iterable[Instruction]:
        if node.name in self._gates or node.name in (*_DIRECTIVES, "gphase"):
            return [node]
        if decompose := self._decompositions.get(node.name):
            return [new_node for gate in decompose(node) for new_node in self._rewrite_node(gate)]
        if GATE_DEFINITIONS[node.name].is_unitary:
            return [self._to_matrix_gate(node)]
        if "kraus" not in self._gates:
            raise UntranslatableError(f"the channel {node.name}")
        operators = GATE_DEFINITIONS[node.name].kraus([], node.data, (2,) * len(node.qubits))
        return [Operation("kraus", node.qubits, data=tuple(np.ravel(operators).tolist()))]

    def _to_matrix_gate(self, node: Operation | Block) -> Operation:
        name = node.name if isinstance(node, Operation) else "a sub-circuit"
        if len(node.qubits) > MAX_MATRIX_QUBITS:
            raise UntranslatableError(f"{name} on more than {MAX_MATRIX_QUBITS} qubits")
        local_indices = {qubit: index for index, qubit in enumerate(node.qubits)}
        local_program = Program(len(node.qubits), map_qubits((node,), local_indices))
        if local_program.symbols and not self._evaluates_symbols:
            raise UntranslatableError(f"{name} with a symbolic angle; use --bind")
        check_angles_defined(local_program)
        if local_program.symbols:
            self._add_note(f"The matrix of {name} is evaluated at its symbols' values, and is constant.")
        matrix = reference.unitary(local_program)
        if not node.qubits:
            return Operation("gphase", (), (float(np.angle(matrix[0, 0])),))
        return Operation("unitary", node.qubits, data=tuple(matrix.ravel().tolist()))

    def _lower_modifiers(self, node: Operation | Block) -> Iterator[Operation]:
        modifier = node.modifiers[0]
        controls = node.qubits[: modifier.num_qubits]
        base_node = replace(node, modifiers=node.modifiers[1:], qubits=node.qubits[modifier.num_qubits :])
        if modifier.exponent % 1:
            yield self._to_matrix_gate(node)
        elif modifier.kind == "fork":
            assert isinstance(base_node, Operation)
            midpoint = len(base_node.params) // 2
            for value, params in enumerate((base_node.params[:midpoint], base_node.params[midpoint:])):
                gates = self._expand_to_gates(replace(base_node, params=params))
                yield from self._apply_control(make_control(value), controls, gates)
        elif modifier.kind == "control":
            yield from self._apply_control(modifier, controls, self._expand_to_gates(base_node))
        else:
            exponent = -1 if modifier == INVERSE else int(modifier.exponent)
            yield from self._apply_power(self._expand_to_gates(base_node), exponent)

    def _expand_to_gates(self, node: Operation | Block) -> Gates:
        return [gate for gate in self._rewrite_node(node) if isinstance(gate, Operation)]

    def _apply_power(self, gates: Gates, exponent: int) -> Gates:
        if len(gates) == 1 and gates[0].name in _ROTATIONS:
            return [replace(gates[0], params=(gates[0].params[0] * float(exponent),))]
        return (gates if exponent > 0 else [self._invert_gate(gate) for gate in gates[::-1]]) * abs(exponent)

    def _invert_gate(self, gate: Operation) -> Operation:
        if gate.name in _DIRECTIVES:
            return gate
        if INVERSE in gate.modifiers:
            return replace(gate, modifiers=gate.modifiers[:-1])
        if gate.name in _INVERSES:
            return replace(gate, name=_INVERSES[gate.name])
        if gate.name in _ROTATIONS:
            return replace(gate, params=(-gate.params[0],))
        if gate.name in ("u", "u3", "cu3"):
            return replace(gate, params=tuple(-gate.params[index] for index in (0, 2, 1)))
        if gate.name == "unitary":
            matrix = np.reshape(gate.data, (int(len(gate.data) ** 0.5), -1))
            return replace(gate, data=tuple(matrix.conj().T.ravel().tolist()))
        return replace(gate, modifiers=(*gate.modifiers, INVERSE))

    def _apply_control(self, control: Modifier, qubits: tuple[int, ...], gates: Gates) -> Gates:
        control_values = zip(qubits, control.state, strict=True)
        x_gates = [Operation("x", (qubit,)) for qubit, value in control_values if not value]
        return [*x_gates, *(self._add_controls(qubits, gate) for gate in gates), *x_gates]

    def _add_controls(self, controls: tuple[int, ...], gate: Operation) -> Operation:
        if gate.name in _DIRECTIVES:
            return gate
        qubits, inverse = controls + gate.qubits, (INVERSE,) * (INVERSE in gate.modifiers)
        control_count = len(controls) + sum(modifier.num_qubits for modifier in gate.modifiers)
        name, implicit_count = _BASE_GATES.get(gate.name, (gate.name, 0))
        control_count += implicit_count
        if control_count == 0 or (name, control_count) in _CONTROLLED_GATES:
            return Operation(_CONTROLLED_GATES.get((name, control_count), name), qubits, gate.params, inverse)
        modifiers = (make_control(*[1] * control_count), *inverse)
        gate = replace(gate, name=name, qubits=qubits, modifiers=modifiers)
        is_small_matrix = name == "unitary" and len(qubits) <= _MAX_CONTROLLED_MATRIX_QUBITS
        return self._to_matrix_gate(gate) if is_small_matrix else gate
