"""Lowers the application of a standard gate, a DEFGATE, or a DEFCIRCUIT that holds only gates."""

import cmath
import json
from collections.abc import Mapping, Sequence

from qcross.formats.errors import InvalidText, UndefinedGateError, locate_errors
from qcross.formats.quil import expressions, syntax
from qcross.formats.quil.expressions import MemoryReader, Scope, Value
from qcross.formats.quil.matrices import check_shape, compute_matrix, get_pauli_terms, round_to_unitary
from qcross.formats.quil.syntax import Definition, Instruction, Node, Operand, Reference, SyntaxTree
from qcross.limits import check_wire_count

_SIGNATURES = {
    (1, 0): "I H X Y Z S T",
    (1, 1): "PHASE RX RY RZ",
    (1, 3): "U",
    (2, 0): "CNOT CZ SWAP ISWAP SQISWAP SQISW",
    (2, 1): "CPHASE CPHASE00 CPHASE01 CPHASE10 PSWAP PISWAP XY RXX RYY RZZ",
    (2, 2): "FSIM",
    (2, 3): "CAN BARENCO",
    (2, 5): "PHASEDFSIM",
    (3, 0): "CCNOT CSWAP",
}
STANDARD_GATES = {name: signature for signature, names in _SIGNATURES.items() for name in names.split()}
"""Maps each name to (qubit count, parameter count). U, SQISW and BARENCO are not in the specification."""
_REGISTRY_NAMES = {"I": "id", "PHASE": "p", "CPHASE": "cp", "CNOT": "cx", "CCNOT": "ccx", "SQISWAP": "sqisw"}
_REGISTRY_NAMES |= {"CAN": "quil_can", "FSIM": "quil_fsim", "PHASEDFSIM": "quil_phased_fsim"}
_MODIFIERS: dict[str, Node] = {
    "CONTROLLED": {"kind": "control", "state": [1]},
    "DAGGER": {"kind": "inverse"},
    "FORKED": {"kind": "fork"},
}
SYMBOLIC_DEFGATES = {count: f"quil_defgate_{count}" for count in range(1, 17)}
"""Maps a parameter count to the name of the operation whose `data` is a JSON-encoded Definition."""
_CAN_NOTE = (
    "CAN(a, b, c) is the specification's DEFGATE matrix, exp(-i(b XX + c YY - a ZZ)/2). "
    "Other conventions exist; a DEFGATE CAN in the program takes precedence."
)


class GateLowerer:
    """Lowers gate applications. See `lowering.lower_program` for `is_user_input`."""

    def __init__(self, tree: SyntaxTree, *, is_user_input: bool) -> None:
        self._tree, self._is_user_input = tree, is_user_input
        self._matrix_nodes: dict[object, Node] = {}
        self.qubit_count = 0

    def resolve_qubit(self, operand: Operand, arguments: Mapping[str, int]) -> int:
        is_formal = isinstance(operand, Reference) and operand.subscript is None
        qubit = arguments.get(operand.name) if isinstance(operand, Reference) and is_formal else operand
        if not isinstance(qubit, int):
            if isinstance(operand, Reference) and operand.name and self._is_user_input:
                raise InvalidText(f"{operand.name} is neither a qubit index nor an argument of a definition.")
            raise InvalidText("A qubit is left without an index.")
        if qubit >= self.qubit_count:
            self.qubit_count = check_wire_count(qubit + 1)
        return qubit

    def lower_gate(
        self, gate: Instruction, read_memory: MemoryReader, arguments: Mapping[str, int], scope: Scope
    ) -> Node:
        """Lower `gate`, given the formal qubits (`arguments`) and parameters (`scope`) of the enclosing definition."""
        with locate_errors(gate.line):
            qubits = [self.resolve_qubit(operand, arguments) for operand in gate.operands]
            values = [expressions.evaluate_expression(term, scope, read_memory) for term in gate.parameters]
            definition = self._tree.definitions.get(gate.name)
            if definition is None and gate.name not in STANDARD_GATES:
                raise UndefinedGateError(f"The gate {gate.name} is applied but not defined.")
            if self._is_user_input:
                _check_application(gate, definition, qubits)
            if definition and definition.kind in ("CIRCUIT", "SEQUENCE"):
                return self._lower_block(definition, gate.modifiers, qubits, values, read_memory)
            node: Node = {"qubits": qubits, "modifiers": [_MODIFIERS[name] for name in gate.modifiers]}
            if definition:
                check_shape(definition, len(qubits) - _count_controls(gate.modifiers))
                return node | self._lower_defgate(definition, values, gate.modifiers)
            if gate.name == "CAN" and any(value.number != 0 for value in values):
                self._tree.add_note(_CAN_NOTE)
            name = _REGISTRY_NAMES.get(gate.name, gate.name.lower())
            return node | {"name": name, "params": [value.get_angle() for value in values]}

    def _lower_block(
        self,
        definition: Definition,
        modifiers: Sequence[str],
        qubits: list[int],
        values: list[Value],
        read_memory: MemoryReader,
    ) -> Node:
        outer_modifiers = modifiers[: modifiers.index("FORKED")] if "FORKED" in modifiers else modifiers
        control_count = _count_controls(outer_modifiers)
        controls, targets = qubits[:control_count], qubits[control_count:]
        if "FORKED" in modifiers:  # A block has no angles to fork, so each half gets its own control.
            inner_modifiers, midpoint, body = modifiers[len(outer_modifiers) + 1 :], len(values) // 2, []
            for state, half_values in enumerate((values[:midpoint], values[midpoint:])):
                block = self._lower_block(definition, inner_modifiers, targets[1:], half_values, read_memory)
                control = {"kind": "control", "state": [state]}
                body.append(_make_block([block], targets[:1], targets[1:], [control]))
        else:
            arguments = expressions.match_formals(definition.name, definition.arguments, targets)
            scope = expressions.match_formals(definition.name, definition.parameters, values)
            gates = (instruction for instruction in definition.body if instruction.opcode == "GATE")
            body = [self.lower_gate(gate, read_memory, arguments, scope) for gate in gates]
        block = _make_block(body, controls, targets, [_MODIFIERS[name] for name in outer_modifiers])
        return block | {"style": ["defcircuit"]}

    def _lower_defgate(self, definition: Definition, values: list[Value], modifiers: Sequence[str]) -> Node:
        is_forked = "FORKED" in modifiers
        if definition.kind == "PERMUTATION" and not is_forked:
            return {"name": "basis_permutation", "data": [complex(index) for index in definition.body]}
        node: Node = {"name": "unitary", "style": ["pauli-sum"] if definition.kind == "PAULI-SUM" else []}
        if definition.kind == "PAULI-SUM" and len(definition.body) == 1 and not is_forked:
            ((pauli_word, coefficient),) = get_pauli_terms(definition, values)
            angle = expressions.apply_operator("*", expressions.make_constant(2), coefficient).get_angle()
            return node | {"name": "pauli_rotation", "params": [angle], "data": pauli_word}
        if any(value.number is None for value in values):
            return _lower_symbolic_defgate(definition, values)
        if is_forked:  # Each half of the parameters yields a matrix, so fold the modifiers into one matrix.
            node["modifiers"] = []
        folded_modifiers = tuple(modifiers) if is_forked else ()
        if self._is_user_input:
            key = (definition.name, folded_modifiers, *(value.number for value in values))
            if key not in self._matrix_nodes:
                matrix = compute_matrix(definition, values, folded_modifiers)
                matrix = round_to_unitary(definition.name, matrix)
                self._matrix_nodes[key] = node | {"data": tuple(matrix.astype(complex).ravel().tolist())}
            return self._matrix_nodes[key]
        matrix = compute_matrix(definition, values, folded_modifiers)
        if values:  # Keep one symbol as a global phase, so that a parametric DEFGATE can be emitted again.
            value = next((value for value in values if isinstance(value.angle, dict)), values[0])
            node |= {"name": "phased_unitary", "params": [value.get_angle()]}
            matrix = matrix * cmath.exp(-1j * value.get_number("a phase").real)
        return node | {"data": matrix.astype(complex).ravel().tolist()}


def _lower_symbolic_defgate(definition: Definition, values: list[Value]) -> Node:
    if len(definition.parameters) not in SYMBOLIC_DEFGATES:
        feature = f"a REAL memory argument to a DEFGATE of more than {max(SYMBOLIC_DEFGATES)} parameters"
        raise syntax.make_unsupported_error(feature)
    if any(value.number is not None and value.number.imag for value in values):
        raise syntax.make_unsupported_error("a DEFGATE with both a complex argument and one from REAL memory")
    name = SYMBOLIC_DEFGATES[len(definition.parameters)]
    return {"name": name, "params": [value.angle for value in values], "data": json.dumps(definition)}


def _count_controls(modifiers: Sequence[str]) -> int:
    return len(modifiers) - modifiers.count("DAGGER")


def _make_block(body: list[Node], controls: list[int], targets: list[int], modifiers: list[Node]) -> Node:
    """Return a block node. `body` may also act on fixed qubits, and `targets` may contain duplicates."""
    wires = list(dict.fromkeys([*targets, *(qubit for node in body for qubit in node["qubits"])]))
    if overlap := set(controls).intersection(wires):
        raise InvalidText(f"Qubit {min(overlap)} is both a control and a target of a circuit.")
    return {"kind": "block", "body": body, "qubits": controls + wires, "modifiers": modifiers}


def _check_application(gate: Instruction, definition: Definition | None, qubits: list[int]) -> None:
    control_count = _count_controls(gate.modifiers)
    if definition is None:
        target_count, parameter_count = STANDARD_GATES[gate.name]
    else:
        has_arguments = definition.kind not in ("MATRIX", "PERMUTATION")
        target_count = len(definition.arguments) if has_arguments else (len(definition.body) - 1).bit_length()
        parameter_count = len(definition.parameters)
    label = " ".join((*gate.modifiers, gate.name))
    for noun, expected, actual in (
        ("qubits", control_count + target_count, len(qubits)),
        ("parameters", parameter_count << gate.modifiers.count("FORKED"), len(gate.parameters)),
    ):
        if actual != expected:
            raise InvalidText(f"The number of {noun} of {label} must be {expected}, not {actual}.")
    distinct_qubits = qubits[:control_count] if definition and definition.kind == "CIRCUIT" else qubits
    if len(set(distinct_qubits)) < len(distinct_qubits):
        raise InvalidText(f"{label} is given the same qubit twice ({distinct_qubits}).")
