"""Emits a lowered program's gates, qubits and angles as PyQuil expressions, for circuit.py.j2."""

import cmath
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from bloqs import GATES
from bloqs.gate import MathBackend
from qcross.formats.writing.quil import is_valid_gate_name
from qcross.platforms.pyquil.gates import NATIVE_GATES
from qcross.platforms.pyquil.lowering import COMPARISON_OPCODES, DIRECTIVES, UPDATE_OPCODES, lower_program
from qcross.platforms.rendering import format_angle, format_array, format_number, to_square_matrix
from qcross.program import Bit, Block, Compute, Formula, Operation, Program, Read, Store, Symbol, walk
from qcross.program.editing import map_qubits
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import get_targets

SCALAR_TYPES = {"numpy-scalar": "np.float64", "complex-scalar": "complex"}
"""Maps a style to the type in which it passes numeric angles."""

_GENERIC_GATES = ("piswap", "barenco")
_VARIABLE_PATTERN = re.compile(r"(c|ro|meas|scratch)\d*")
CONSTRUCTORS = (
    *(quil_name for name, quil_name in NATIVE_GATES.items() if name not in _GENERIC_GATES),
    *(UPDATE_OPCODES | COMPARISON_OPCODES).values(),
    *("MOVE", "MEASURE", "RESET", "FENCE", "DELAY"),
)
"""The names that a script may import from `pyquil.gates`."""


def _make_call(function: str, operand: Any) -> Formula:
    return Formula(function, (operand,))


_QUIL_FUNCTIONS = MathBackend(**{name: partial(_make_call, name) for name in ("cos", "sin", "sqrt", "cis")})


def _format_expression(value: Any, style: tuple[str, ...] = ()) -> str:
    """Format `value`, an angle or a matrix entry, as a Python expression in `style`."""
    scalar_type = next((SCALAR_TYPES[name] for name in style if name in SCALAR_TYPES), None)

    def wrap_numbers(operand: Any, is_styled: bool = True) -> Any:
        if isinstance(operand, Formula):
            # A NumPy number runs the simplifier on a formula to its right, which other steps test.
            left_operand, *other_operands = operand.operands
            has_no_formula = not any(isinstance(child, Formula) for child in other_operands)
            operands = (wrap_numbers(left_operand, has_no_formula), *map(wrap_numbers, other_operands))
            return replace(operand, operands=operands)
        if isinstance(operand, float) and scalar_type and is_styled:
            return Symbol(f"{scalar_type}({format_number(operand)})")
        return operand if isinstance(operand, float | Symbol) else Symbol(format_array(operand))

    return format_angle(wrap_numbers(value), "quil_{name}({arguments})")


def _make_matrix_entry(node: Operation, value: complex) -> Any:
    if value == 0:
        return 0
    if node.name == "phased_unitary":
        phase = _QUIL_FUNCTIONS.cis(Symbol("p0"))
        return value * phase if "factor-first" in node.style else phase * value
    is_polar = "constant-expressions" in node.style
    return _QUIL_FUNCTIONS.cis(cmath.phase(value)) * abs(value) if is_polar else value


def format_matrix(node: Operation) -> str:
    """Format the matrix of the DEFGATE for `node`, in the parameters p0, p1 and so on."""
    if node.name in GATES:
        gate = GATES[node.name]
        rows = gate.entries(_QUIL_FUNCTIONS, [Symbol(f"p{index}") for index in range(len(gate.params))])
    else:
        matrix = to_square_matrix(node.data).tolist()
        rows = [[_make_matrix_entry(node, value) for value in row] for row in matrix]
    return _format_list([_format_list([_format_expression(element) for element in row]) for row in rows])


def _get_definition(node: Operation | Block) -> Operation | Block | None:
    """Return the definition that `node` applies, on qubits 0 to n - 1, or None if it needs none."""
    if isinstance(node, Block):
        return _make_defcircuit(node) if "defcircuit" in node.style else None
    gate = GATE_DEFINITIONS[node.name]
    is_exponential = node.name == "pauli_rotation" and "pauli-sum" not in node.style
    if node.name in (*NATIVE_GATES, *DIRECTIVES) or is_exponential or not gate.is_unitary:
        return None
    params = tuple(Symbol(f"p{index}") for index in range(gate.num_params))
    return replace(node, qubits=tuple(range(len(get_targets(node)))), params=params, modifiers=())


def _make_defcircuit(node: Block) -> Block:
    """Return `node` with a parameter for each angle of its body."""
    body: list[Operation] = []
    for gate in map_qubits(node.body, {qubit: wire for wire, qubit in enumerate(node.qubits)}):
        assert isinstance(gate, Operation)
        offset = sum(len(previous_gate.params) for previous_gate in body)
        params = tuple(Symbol(f"p{offset + index}") for index in range(len(gate.params)))
        body.append(replace(gate, params=params))
    return Block(tuple(body), tuple(range(len(node.qubits))), gate_name=node.gate_name)


def format_angles(node: Operation | Block) -> list[str]:
    gates = (gate for gate in walk([node]) if isinstance(gate, Operation))
    return [_format_expression(angle, gate.style) for gate in gates for angle in gate.params]


class Emitter:
    """Holds one script's variable names for registers, definitions and subprograms."""

    def __init__(self, program: Program) -> None:
        self.register_variables = {
            register.name: register.name if _VARIABLE_PATTERN.fullmatch(register.name) else f"memory{index}"
            for index, register in enumerate(program.registers)
        }
        self._name_counts = Counter[str]()
        self.definitions: dict[Operation | Block, str] = {}
        nodes = [node for node in walk(program.operations) if isinstance(node, Operation | Block)]
        for node in sorted(nodes, key=lambda node: isinstance(node, Block)):
            if (definition := _get_definition(node)) and definition not in self.definitions:
                self.definitions[definition] = self._allocate_definition_name(node)
        self.parameter_count = max((len(format_angles(node)) for node in self.definitions), default=0)
        nodes = [node for node in self.definitions if node.kind == "block" or "pauli-sum" in node.style]
        self.argument_count = max((len(node.qubits) for node in nodes), default=0)

    def allocate_name(self, prefix: str) -> str:
        self._name_counts[prefix] += 1
        return f"{prefix}{self._name_counts[prefix]}"

    def _allocate_definition_name(self, node: Operation | Block) -> str:
        if isinstance(node, Operation):
            return self.allocate_name("G")
        is_usable = is_valid_gate_name(node.gate_name) and node.gate_name not in self.definitions.values()
        return node.gate_name if is_usable else self.allocate_name("C")

    def format_bit(self, bit: Bit) -> str:
        return f"{self.register_variables[bit[0]]}[{bit[1]}]"

    def format_instruction(self, node: Operation | Block, qubit_format: str = "{}") -> str:
        """Format `node` as an expression, with `qubit_format` for qubits that are formal arguments."""
        wires = [qubit_format.format(wire) for wire in node.qubits]
        angles = format_angles(node)
        # Each method call adds an outer modifier, so the innermost modifier is called first.
        suffix = ""
        for modifier in node.modifiers:
            controls, wires = wires[: modifier.num_qubits], wires[modifier.num_qubits :]
            if modifier.kind == "fork":
                angles, forked_angles = angles[: len(angles) // 2], angles[len(angles) // 2 :]
                suffix = f".forked({controls[0]}, {_format_list(forked_angles)}){suffix}"
            elif controls:
                suffix = f".controlled({_format_list(controls) if controls[1:] else controls[0]}){suffix}"
            else:
                suffix = f".dagger(){suffix}"
        if definition := _get_definition(node):
            return f'Gate("{self.definitions[definition]}", {_format_list(angles)}, {_format_list(wires)}){suffix}'
        assert isinstance(node, Operation)
        return _format_standard_gate(node, angles, wires) + suffix

    def format_store(self, node: Store) -> str:
        name, operands = "MOVE", [node.value]
        if isinstance(node.value, Compute):
            name = (UPDATE_OPCODES | COMPARISON_OPCODES)[node.value.operator]
            operands = list(node.value.operands[node.value.operator in UPDATE_OPCODES :])
        sources = [self.format_bit(term.bits[0]) if isinstance(term, Read) else term for term in operands]
        return f"{name}({', '.join(map(str, [self.format_bit(node.bits[0]), *sources]))})"


def _format_standard_gate(node: Operation, angles: list[str], wires: list[str]) -> str:
    match node.name:
        case "pauli_rotation":
            return f"exponential_map({format_pauli_term(node, wires, '0.5')})({angles[0]})"
        case "barrier":
            return f"FENCE({', '.join(wires)})"
        case "delay":
            return f"DELAY({wires[0]}, 1e-6)"
        case "reset":
            return f"RESET({wires[0]})"
        case "measure_and_discard":
            return f"MEASURE({wires[0]}, None)"
        case name if name in _GENERIC_GATES:
            return f'Gate("{NATIVE_GATES[name]}", {_format_list(angles)}, {_format_list(wires)})'
    return f"{NATIVE_GATES[node.name]}({', '.join(angles + wires)})"


def format_pauli_term(node: Operation, wires: list[str], coefficient: str) -> str:
    factors = [f'("{letter}", {wire})' for letter, wire in zip(node.data, wires, strict=True)]
    return f"PauliTerm.from_list({_format_list(factors)}, {coefficient})"


def _format_list(elements: list[str]) -> str:
    return f"[{', '.join(elements)}]"


TEMPLATE_GLOBALS: dict[str, object] = {"CONSTRUCTORS": CONSTRUCTORS} | {
    helper.__name__: helper
    for helper in (Emitter, format_angles, format_matrix, format_pauli_term, lower_program)
}
