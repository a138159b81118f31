"""Type-checks Quil's classical memory instructions, and lowers them to run-time stores."""

import math
from typing import Any

from qcross.formats.errors import InvalidText
from qcross.formats.quil import syntax
from qcross.formats.quil.memory import MemoryLayout
from qcross.formats.quil.syntax import COMPARISONS, SHIFTS, TYPE_WIDTHS, Instruction, Node, Operand, Reference

_BITWISE_OPERATORS = {"AND": "&", "IOR": "|", "XOR": "^", "SHL": "<<", "SHR": ">>"}
_WORD_OPERATORS = _BITWISE_OPERATORS | {"ADD": "+", "SUB": "-", "MUL": "*"}
_INTEGER_WIDTH = TYPE_WIDTHS["INTEGER"]
_SIGN_BIT = 1 << _INTEGER_WIDTH - 1


def check_operands(instruction: Instruction, layout: MemoryLayout) -> None:
    """Raise InvalidText if the operand types match no mode of `instruction`.

    Two unambiguous extensions of the specification are accepted: implicit widening of integer types, and
    arithmetic on BIT and OCTET.
    """
    opcode, operands = instruction.opcode, instruction.operands

    def get_type(operand: Operand) -> str:
        return layout.get_cell(operand).type_name

    def require_valid(is_valid: bool) -> None:
        if not is_valid:
            types = (get_type(item) if isinstance(item, Reference) else str(item) for item in operands)
            raise InvalidText(f"{opcode} does not take the operands {', '.join(types)}.")

    def check_source(type_name: str, source: Operand) -> None:
        if isinstance(source, Reference):
            is_narrower = type_name != "REAL" and TYPE_WIDTHS[get_type(source)] < TYPE_WIDTHS[type_name]
            require_valid(get_type(source) == type_name or is_narrower)
        elif type_name == "REAL":
            require_valid(math.isfinite(source))
        elif type_name == "INTEGER" or opcode in COMPARISONS:
            require_valid(source % 1 == 0)
            if not -_SIGN_BIT <= source < _SIGN_BIT:
                feature = f"an integer of more than {_INTEGER_WIDTH} bits ({source})"
                raise syntax.make_unsupported_error(feature)
        else:
            require_valid(source % 1 == 0 and 0 <= source < 1 << TYPE_WIDTHS[type_name])

    target_type = get_type(operands[0])
    require_valid(target_type != "REAL" or opcode not in ("NOT", "AND", "IOR", "XOR", *SHIFTS, *COMPARISONS))
    if opcode in COMPARISONS:
        check_source(get_type(operands[1]), operands[2])
    elif opcode in ("LOAD", "STORE"):
        region, index = operands[1:] if opcode == "LOAD" else operands[:2]
        require_valid(isinstance(region, Reference) and not region.subscript and get_type(index) != "REAL")
        check_source(target_type, region if opcode == "LOAD" else operands[2])
    elif opcode in SHIFTS:
        check_source("INTEGER", operands[1])
        require_valid(isinstance(operands[1], Reference) or operands[1] >= 0)
    elif opcode in ("EXCHANGE", "CONVERT"):
        require_valid(get_type(operands[1]) == target_type or opcode == "CONVERT")
    elif operands[1:]:
        check_source(target_type, operands[1])


def lower_classical_instruction(instruction: Instruction, layout: MemoryLayout) -> Node:
    """Return the store node for `instruction`. Raise UnsupportedText if a Program has no such operator."""
    opcode, operands = instruction.opcode, instruction.operands
    cells = {operand: layout.get_cell(operand) for operand in operands if isinstance(operand, Reference)}
    for reference, cell in cells.items():
        if cell.type_name == "REAL":
            raise syntax.make_unsupported_error(f"{opcode} on the REAL {reference.name} at run time")
    bits = layout.get_bits(layout.get_cell(operands[0]))
    sources: list[Any] = [
        {"bits": layout.get_bits(cells[item])} if isinstance(item, Reference) else int(item) % (2 * _SIGN_BIT)
        for item in operands
    ]
    value: Any
    if opcode in ("MOVE", "CONVERT"):
        value = _make_expression("bool", sources[1]) if opcode == "CONVERT" and len(bits) == 1 else sources[1]
    elif opcode == "EXCHANGE":
        other_bits = sources[1]["bits"]
        if other_bits != bits and set(other_bits) & set(bits):
            raise syntax.make_unsupported_error(f"EXCHANGE of overlapping memory at run time ({bits})")
        value = sources[0] if other_bits == bits else {"bits": other_bits + bits}
        bits = bits if other_bits == bits else bits + other_bits
    elif opcode == "NOT":
        value = _make_expression("not" if len(bits) == 1 else "~", sources[0])
    elif opcode == "NEG":
        value = _make_expression("-", 0, sources[0])
    elif opcode in COMPARISONS:
        is_signed = any(cell.type_name == "INTEGER" for cell in cells.values())
        comparands = sources[1:]
        if is_signed or any(isinstance(term, int) and term >= _SIGN_BIT for term in comparands):
            # Flipping the sign bit maps signed order to unsigned order.
            comparands = [_make_expression("^", comparand, _SIGN_BIT) for comparand in comparands]
        value = _make_expression(COMPARISONS[opcode], *comparands)
    elif opcode not in _WORD_OPERATORS:
        raise syntax.make_unsupported_error(f"{opcode} at run time")
    elif opcode in SHIFTS and isinstance(sources[1], int):
        value = _make_expression(_WORD_OPERATORS[opcode], sources[0], min(sources[1], len(bits)))
    elif opcode in SHIFTS and len(sources[1]["bits"]) == _INTEGER_WIDTH:
        raise syntax.make_unsupported_error(f"{opcode} by an INTEGER at run time")
    else:
        value = _make_expression(_WORD_OPERATORS[opcode], *sources)
    return {"kind": "store", "bits": bits, "value": value}


def _make_expression(operator: str, *operands: Any) -> Node:
    return {"operator": operator, "operands": list(operands)}
