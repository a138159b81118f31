"""Imports a PyQuil program as built-in data.

It converts the `quil` package's objects to the syntax tree of `qcross.formats.quil`, which defines their
semantics. It uses neither PyQuil's own views of those objects nor their text, because both are under test.
"""

import math
from typing import Any

import pyquil.simulation.tools  # noqa: F401 - imported here, so that it counts toward no call's timeout.

from qcross.errors import TextError
from qcross.formats import errors
from qcross.formats.quil import lowering, syntax
from qcross.runtime.errors import InvalidCircuitError

_OPCODES = {
    "Subtract": "SUB",
    "Multiply": "MUL",
    "Divide": "DIV",
    "Equal": "EQ",
    "LessThan": "LT",
    "LessThanOrEqual": "LE",
    "GreaterThan": "GT",
    "GreaterThanOrEqual": "GE",
    "JumpWhen": "JUMP-WHEN",
    "JumpUnless": "JUMP-UNLESS",
    "Measurement": "MEASURE",
}
"""Maps a class or operator name to its opcode, where the two differ."""
_OPERAND_ATTRIBUTES = {
    "Move": ("destination", "source"),
    "Convert": ("destination", "source"),
    "Exchange": ("left", "right"),
    "Load": ("destination", "source", "offset"),
    "Store": ("destination", "offset", "source"),
    "UnaryLogic": ("operand",),
    "BinaryLogic": ("destination", "source"),
    "Arithmetic": ("destination", "source"),
    "Comparison": ("destination", "lhs", "rhs"),
}
_DECLARATIONS = ("Declaration", "GateDefinition", "CircuitDefinition")


def _get_opcode(member: Any) -> str:
    """Return Quil's keyword for `member`, a class name or a member of a `quil` enumeration."""
    name = str(member).rpartition(".")[2]
    return _OPCODES.get(name, name.upper())


def build_syntax_tree(program: Any) -> Any:
    tree, instructions = syntax.SyntaxTree(), program.to_instructions()
    for name, declaration in program.declarations.items():
        size, sharing_clause = declaration.size, declaration.sharing
        offsets = sharing_clause.offsets if sharing_clause else ()
        offset = sum(term.offset * syntax.TYPE_WIDTHS[_get_opcode(term.data_type)] for term in offsets)
        parent_name, data_type = sharing_clause.name if sharing_clause else None, _get_opcode(size.data_type)
        tree.declarations[name] = syntax.Declaration(name, data_type, size.length, parent_name, offset)
    tree.definitions = {name: _convert_defgate(gate) for name, gate in program.gate_definitions.items()}
    for circuit in (node.inner() for node in instructions if node.is_circuit_definition()):
        formal_arguments = tuple(circuit.parameters), tuple(circuit.qubit_variables)
        body = tuple(_convert_instructions(circuit.instructions))
        tree.definitions[circuit.name] = syntax.Definition(circuit.name, "CIRCUIT", *formal_arguments, body)
    tree.instructions = _convert_instructions(instructions)
    return tree


def _convert_defgate(definition: Any) -> Any:
    specification, arguments = definition.specification, ()
    content = specification.inner()
    if specification.is_permutation():
        kind, body = "PERMUTATION", content
    elif specification.is_matrix():
        kind, body = "MATRIX", [tuple(map(_convert_expression, row)) for row in content]
    else:
        kind, arguments = "PAULI-SUM", tuple(content.arguments)
        body = []
        for term in content.terms:
            paulis = "".join(str(letter) for letter, _ in term.arguments)
            body.append((paulis, _convert_expression(term.expression), [name for _, name in term.arguments]))
    return syntax.Definition(definition.name, kind, tuple(definition.parameters), arguments, tuple(body))


def _convert_expression(expression: Any) -> tuple[Any, ...]:
    if expression.is_pi():
        return ("number", math.pi, 0.0)
    node = expression.inner()
    if expression.is_number():
        return ("number", node.real, node.imag)
    if expression.is_infix():
        operator = str(node.operator).strip().replace("^", "**")
        return (operator, _convert_expression(node.left), _convert_expression(node.right))
    if expression.is_function_call():
        return (f"{node.function}()", _convert_expression(node.expression))
    if expression.is_prefix():
        operand = _convert_expression(node.expression)
        return ("neg", operand) if str(node.operator) == "-" else operand
    return ("parameter", node) if expression.is_variable() else ("memory", node.name, node.index)


def _convert_instructions(instructions: list[Any]) -> list[Any]:
    nodes = []
    for instruction in instructions:
        if instruction.is_halt():
            nodes.append(syntax.Instruction("HALT"))
        elif not (instruction.is_nop() or instruction.is_wait()):
            content = instruction.inner()
            if type(content).__name__ not in _DECLARATIONS:
                nodes.append(_convert_instruction(content))
    return nodes


def _convert_instruction(instruction: Any) -> Any:
    kind = type(instruction).__name__
    opcode = _get_opcode(getattr(instruction, "operator", kind))
    if kind in _OPERAND_ATTRIBUTES:
        return syntax.Instruction(opcode, tuple(map(_convert_operand, _get_operands(kind, instruction))))
    if kind == "Pragma":
        return syntax.Instruction(opcode, name=instruction.name)
    if kind in ("Label", "Jump", "JumpWhen", "JumpUnless"):
        if not instruction.target.is_fixed():
            raise errors.InvalidText(f"A label is left without a name (opcode {opcode}).")
        condition = () if kind in ("Label", "Jump") else (_convert_operand(instruction.condition),)
        return syntax.Instruction(opcode, condition, f"@{instruction.target.to_fixed()}")
    if kind not in ("Gate", "Measurement", "Reset", "Fence", "Delay"):
        raise syntax.make_unsupported_error(f"the instruction {opcode}")
    qubits = getattr(instruction, "qubits", None) or [getattr(instruction, "qubit", None)]
    operands = tuple(_convert_qubit(qubit) for qubit in qubits if qubit is not None)
    if kind == "Gate":
        parameters = tuple(map(_convert_expression, instruction.parameters))
        modifiers = tuple(str(modifier).upper() for modifier in instruction.modifiers)
        return syntax.Instruction(opcode, operands, instruction.name, parameters, modifiers)
    if kind == "Measurement" and instruction.target is not None:
        operands += (_convert_operand(instruction.target),)
    return syntax.Instruction(opcode, operands)


def _get_operands(kind: str, instruction: Any) -> Any:
    """Return the operands of `instruction`. Older `quil` releases store some in one `operands` attribute."""
    if operands := getattr(instruction, "operands", None):
        return operands if kind == "Comparison" else (operands.memory_reference, operands.operand)
    return [getattr(instruction, attribute) for attribute in _OPERAND_ATTRIBUTES[kind]]


def _convert_operand(operand: Any) -> Any:
    value = operand.inner() if hasattr(operand, "inner") else operand
    if isinstance(value, int | float):
        return value
    return syntax.Reference(value) if isinstance(value, str) else syntax.Reference(value.name, value.index)


def _convert_qubit(qubit: Any) -> Any:
    """Convert `qubit` to an index or a reference. A placeholder becomes an unbound reference."""
    return qubit.to_fixed() if qubit.is_fixed() else syntax.Reference(qubit.as_variable() or "")


def copy_circuit(circuit: Any) -> Any:
    return circuit.copy()


def import_circuit(namespace: dict[str, Any]) -> dict[str, Any]:
    try:
        tree = build_syntax_tree(namespace["circuit"]._program)
        values, is_user_input = namespace.get("values", {}), namespace.get("is_user_input", False)
        return dict(lowering.lower_program(tree, values, is_user_input=is_user_input))
    except errors.InvalidText as error:
        raise InvalidCircuitError(error.cause) from None
    except TextError as error:
        raise NotImplementedError(error.cause) from None
