"""Expands DEFCIRCUIT applications as macros, with labels that are local to each expansion."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

from qcross.errors import TooLarge
from qcross.formats.errors import InvalidText, locate_errors
from qcross.formats.quil import syntax
from qcross.formats.quil.expressions import evaluate_expression, iterate_leaves, match_formals, replace_leaves
from qcross.formats.quil.syntax import Definition, Expression, Instruction, Operand, Reference, SyntaxTree
from qcross.limits import MAX_NESTING_DEPTH, NESTING_LIMIT_MESSAGE, OperationCounter

END_LABEL = "end of program"
_NO_OP_OPCODES = ("NOP", "WAIT", "PRAGMA")


class _Summary(NamedTuple):
    """Properties of a circuit or a sequence gate after full expansion."""

    size: int
    depth: int
    has_only_gates: bool
    references: frozenset[Reference]
    """The memory references in its expressions."""


_CONSTANT_GATE = _Summary(1, 0, True, frozenset())


class CircuitExpander:
    def __init__(self, tree: SyntaxTree) -> None:
        self._tree = tree
        self._summaries: dict[str, _Summary] = {}
        self._expansion_numbers = count(1)

    def expand_program(self) -> list[Instruction]:
        """Return the instructions that have an effect. HALT becomes a jump to END_LABEL, which is last.

        A circuit that only applies gates is not expanded, since a Program can represent it as a Block.
        """
        counter, instructions = OperationCounter(), list[Instruction]()
        for instruction in self._tree.instructions:
            with locate_errors(instruction.line):
                counter.add_operations(self._summarize_instruction(instruction, ()).size)
        for instruction in self._tree.instructions:
            instructions += self._expand_instruction(instruction)
        instructions.append(Instruction("LABEL", name=END_LABEL))
        label_counts = Counter(node.name for node in instructions if node.opcode == "LABEL")
        for instruction in instructions:
            if instruction.opcode in ("LABEL", *syntax.JUMPS) and label_counts[instruction.name] != 1:
                label, label_count = instruction.name.partition(" #")[0], label_counts[instruction.name]
                raise InvalidText(f"The label {label} is defined {label_count} times.", instruction.line)
        return instructions

    def get_references(self, gate: Instruction) -> frozenset[Reference]:
        """Return the memory references in the parameters and the definition of `gate`."""
        return self._summarize_instruction(gate, ()).references

    def _get_definition(self, instruction: Instruction) -> Definition | None:
        definition = self._tree.definitions.get(instruction.name) if instruction.opcode == "GATE" else None
        return definition if definition and definition.kind in ("CIRCUIT", "SEQUENCE") else None

    def _summarize_instruction(self, instruction: Instruction, callers: tuple[str, ...]) -> _Summary:
        is_standard_gate = instruction.opcode == "GATE" and instruction.name not in self._tree.definitions
        if is_standard_gate and all(parameter[0] == "number" for parameter in instruction.parameters):
            return _CONSTANT_GATE
        leaves = (leaf for parameter in instruction.parameters for leaf in iterate_leaves(parameter))
        references = frozenset(Reference(*leaf[1:]) for leaf in leaves if leaf[0] == "memory")
        if not (definition := self._get_definition(instruction)):
            return _Summary(1, 0, instruction.opcode in ("GATE", *_NO_OP_OPCODES), references)
        if definition.name in callers:
            raise InvalidText(f"The definition of {definition.name} is recursive.", instruction.line)
        if len(callers) > MAX_NESTING_DEPTH:
            raise TooLarge(NESTING_LIMIT_MESSAGE)
        if definition.name not in self._summaries:
            self._summaries[definition.name] = self._summarize_definition(definition, callers)
        summary = self._summaries[definition.name]
        if summary.depth > MAX_NESTING_DEPTH:
            raise TooLarge(NESTING_LIMIT_MESSAGE)
        expanded_size = summary.size << instruction.modifiers.count("FORKED")
        return summary._replace(size=expanded_size, references=summary.references | references)

    def _summarize_definition(self, definition: Definition, callers: tuple[str, ...]) -> _Summary:
        callers = (*callers, definition.name)
        summaries = [self._summarize_instruction(instruction, callers) for instruction in definition.body]
        references = frozenset[Reference]().union(*(summary.references for summary in summaries))
        operands = (operand for instruction in definition.body for operand in instruction.operands)
        names = (operand.name for operand in operands if isinstance(operand, Reference))
        passes_memory = any(name not in definition.arguments for name in names)
        has_only_gates = all(summary.has_only_gates for summary in summaries)
        if definition.kind == "SEQUENCE" and not has_only_gates:
            raise InvalidText(f"The SEQUENCE {definition.name} applies a circuit that is not unitary.")
        expanded_size = max(1, sum(summary.size for summary in summaries))
        depth = 1 + max((summary.depth for summary in summaries), default=0)
        return _Summary(expanded_size, depth, has_only_gates and not passes_memory, references)

    def _expand_instruction(self, instruction: Instruction) -> Iterator[Instruction]:
        if instruction.opcode == "HALT":
            yield instruction._replace(opcode="JUMP", name=END_LABEL)
        elif (definition := self._get_definition(instruction)) and self._is_macro(definition, instruction):
            with locate_errors(instruction.line):
                body = self._substitute_body(definition, instruction)
            for child in body:
                yield from self._expand_instruction(child)
        elif instruction.opcode not in _NO_OP_OPCODES:
            yield instruction

    def _is_macro(self, definition: Definition, call: Instruction) -> bool:
        names = (operand.name for operand in call.operands if isinstance(operand, Reference))
        passes_memory = any(name in self._tree.declarations for name in names)
        has_only_gates = self._summaries[call.name].has_only_gates
        return definition.kind == "CIRCUIT" and (passes_memory or not has_only_gates)

    def _substitute_body(self, circuit: Definition, call: Instruction) -> list[Instruction]:
        if call.modifiers:
            raise syntax.make_unsupported_error(f"{call.modifiers[0]} on the non-gate circuit {call.name}")
        arguments = match_formals(circuit.name, circuit.arguments, call.operands)
        parameters = match_formals(circuit.name, circuit.parameters, call.parameters)
        labels = {instruction.name for instruction in circuit.body if instruction.opcode == "LABEL"}
        suffix = f" #{next(self._expansion_numbers)}"  # No Quil name has a space.

        def substitute_leaf(leaf: Expression) -> Any:
            if leaf[0] == "memory":
                argument = _substitute_operand(Reference(*leaf[1:]), arguments, parameters)
                return ("memory", *argument) if isinstance(argument, Reference) else ("number", argument, 0.0)
            return parameters.get(leaf[1], leaf) if leaf[0] == "parameter" else leaf

        return [
            child._replace(
                operands=tuple(_substitute_operand(item, arguments, parameters) for item in child.operands),
                parameters=tuple(replace_leaves(angle, substitute_leaf) for angle in child.parameters),
                name=child.name + suffix if child.name in labels else child.name,
            )
            for child in circuit.body
        ]


def _substitute_operand(
    operand: Operand, arguments: Mapping[str, Operand], parameters: Mapping[str, Expression]
) -> Operand:
    if not isinstance(operand, Reference):
        return operand
    if operand.name.startswith("%") and (expression := parameters.get(operand.name[1:])):
        if expression[0] == "memory":
            return Reference(*expression[1:])
        return float(evaluate_expression(expression, {}, _reject_memory).get_number("an operand").real)
    argument = arguments.get(operand.name, operand)
    if not operand.subscript or argument is operand:
        return argument
    if not isinstance(argument, Reference) or argument.subscript is not None:
        raise InvalidText(f"{operand} indexes an argument that is not a memory region.")
    return Reference(argument.name, operand.subscript)


def _reject_memory(reference: Reference) -> Any:
    raise syntax.make_unsupported_error(f"an expression of {reference} as a classical operand")
