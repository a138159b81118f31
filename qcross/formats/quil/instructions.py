"""Lowers each expanded instruction independently to the flat nodes that `flow` structures."""

from collections.abc import Sequence

from qcross.formats.errors import InvalidText, locate_errors
from qcross.formats.quil import syntax
from qcross.formats.quil.circuits import CircuitExpander
from qcross.formats.quil.classical import check_operands, lower_classical_instruction
from qcross.formats.quil.expressions import MemoryReader, Value
from qcross.formats.quil.flow import negate_condition
from qcross.formats.quil.gates import GateLowerer
from qcross.formats.quil.memory import Cell, MemoryLayout


class InstructionLowerer:
    """Lowers single instructions. See `lowering.lower_program` for `is_user_input`."""

    def __init__(self, tree: syntax.SyntaxTree, layout: MemoryLayout, *, is_user_input: bool) -> None:
        self.layout, self._expander = layout, CircuitExpander(tree)
        self._gates = GateLowerer(tree, is_user_input=is_user_input)
        self.instructions = self._expander.expand_program()
        self._variable_cells: set[Cell] = set()
        self._variable_roots: set[str] = set()
        used_names: set[str] = set()
        for instruction in self.instructions:
            with locate_errors(instruction.line):
                references = self.get_references(instruction)
                used_names.update(reference.name for reference in references)
                if instruction.opcode != "GATE":
                    self._record_cells(instruction, references)
                if is_user_input and instruction.opcode in syntax.OPERAND_COUNTS:
                    check_operands(instruction, layout)
        layout.check_real_aliases(used_names)

    def _record_cells(self, instruction: syntax.Instruction, references: Sequence[syntax.Reference]) -> None:
        for cell in map(self.layout.get_cell, references):
            if cell.type_name != "REAL" or instruction.opcode == "STORE":
                self._variable_roots.add(cell.root)
            elif instruction.opcode not in syntax.OPERAND_COUNTS:
                raise InvalidText(f"{instruction.opcode} does not take REAL memory.")
            self._variable_cells.add(cell)

    @property
    def qubit_count(self) -> int:
        return self._gates.qubit_count

    def get_references(self, instruction: syntax.Instruction) -> list[syntax.Reference]:
        """Return the declared memory that the instruction reads or writes."""
        if instruction.opcode == "GATE":
            references = self._expander.get_references(instruction)
            return [reference for reference in references if reference.name in self.layout.declarations]
        is_classical = instruction.opcode in syntax.OPERAND_COUNTS or instruction.opcode in syntax.JUMPS
        operands = instruction.operands if is_classical else instruction.operands[1:]
        has_memory = is_classical or instruction.opcode == "MEASURE"
        return [operand for operand in operands if has_memory and isinstance(operand, syntax.Reference)]

    def is_input(self, reference: syntax.Reference) -> bool:
        """Return whether only expressions use `reference`, which makes it a free symbol."""
        if not self.layout.is_declared(reference):
            return True
        cell = self.layout.get_cell(reference)
        is_variable = cell in self._variable_cells or cell.root in self._variable_roots
        return cell.type_name != "BIT" and not is_variable

    def _read_input(self, reference: syntax.Reference) -> Value:
        if not self.is_input(reference):
            raise syntax.make_unsupported_error(f"a gate parameter that reads {reference} at run time")
        return self.layout.read_input(reference)

    def lower_gate(self, gate: syntax.Instruction, read_memory: MemoryReader) -> syntax.Node:
        return self._gates.lower_gate(gate, read_memory, {}, {})

    def lower_instructions(self, instructions: Sequence[syntax.Instruction]) -> list[syntax.Node]:
        return [node for instruction in instructions for node in self.lower_instruction(instruction)]

    def resolve_qubits(self, instruction: syntax.Instruction) -> list[int]:
        operands = instruction.operands[:1] if instruction.opcode == "MEASURE" else instruction.operands
        return [self._gates.resolve_qubit(operand, {}) for operand in operands]

    def lower_instruction(self, instruction: syntax.Instruction) -> list[syntax.Node]:
        """Return the flat nodes for `instruction`. A "reset" or "barrier" with no qubits applies to every qubit."""
        opcode, layout = instruction.opcode, self.layout
        if opcode == "GATE":
            return [self.lower_gate(instruction, self._read_input)]
        with locate_errors(instruction.line):
            if opcode in syntax.OPERAND_COUNTS:
                return [lower_classical_instruction(instruction, layout)]
            if opcode == "LABEL":
                return [{"kind": "label", "target": instruction.name}]
            if opcode == "JUMP":
                return [{"kind": "goto", "target": instruction.name, "condition": None}]
            if opcode in syntax.JUMPS:
                bit_read = {"bits": layout.get_bits(layout.get_cell(instruction.operands[0]))}
                condition = bit_read if opcode == "JUMP-WHEN" else negate_condition(bit_read)
                return [{"kind": "goto", "target": instruction.name, "condition": condition}]
            qubits = self.resolve_qubits(instruction)
            if opcode == "MEASURE" and instruction.operands[1:]:
                low_bit, *high_bits = layout.get_bits(layout.get_cell(instruction.operands[1]))
                clear_stores = [{"kind": "store", "bits": high_bits, "value": 0}] if high_bits else []
                return [{"kind": "measure", "qubits": qubits, "bits": [low_bit]}, *clear_stores]
        if opcode == "DELAY" and len(qubits) == 1:
            return [{"name": "delay", "qubits": qubits}]
        name = {"MEASURE": "measure_and_discard", "RESET": "reset"}.get(opcode, "barrier")
        return [{"name": name, "qubits": list(dict.fromkeys(qubits))}]
