"""Eliminates all non-BIT memory from a program by executing its classical instructions.

No SDK's simulator computes with 64-bit words or real numbers. Where a value or a jump depends on a measurement,
the execution path forks. Each path has a guard bit, which is 1 at run time if and only if the program is on that
path. Paths with the lowest program counter advance first, and paths with equal program counters and memory merge.
The result has no jumps, and its loops use only BIT memory.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from qcross.errors import TooLarge
from qcross.formats.errors import InvalidText, locate_errors
from qcross.formats.quil import syntax
from qcross.formats.quil.expressions import Value
from qcross.formats.quil.flow import UnstructuredFlowError, iterate_nodes, nest_flow
from qcross.formats.quil.instructions import InstructionLowerer
from qcross.formats.quil.machine import MemoryState, UnknownBitError
from qcross.formats.quil.memory import Bit
from qcross.formats.quil.syntax import JUMPS, OPERAND_COUNTS, Instruction, Node, Reference
from qcross.limits import MAX_OPERATIONS

MAX_PATHS = 256
_GUARD_REGISTER = "path guards"
_MEASUREMENT_BIT: Bit = ("measured value", 0)
"""The spaces in these names prevent collisions with Quil names."""


class EvaluationError(Exception):
    """Partial evaluation failed, for the reason in the message."""


@dataclass
class _Path:
    program_counter: int
    memory: MemoryState
    guard: int
    """An index into the guard register, which is not updated while only one path exists."""


def _read_guard(path: _Path) -> Node:
    return {"bits": [(_GUARD_REGISTER, path.guard)]}


def _store_guard(path: _Path, value: Node) -> Node:
    return {"kind": "store", "bits": [(_GUARD_REGISTER, path.guard)], "value": value}


def _join_guards(paths: list[_Path]) -> Node:
    if len(paths) == 1:
        return _read_guard(paths[0])
    midpoint = len(paths) // 2
    return {"operator": "or", "operands": [_join_guards(paths[:midpoint]), _join_guards(paths[midpoint:])]}


class PartialEvaluator:
    def __init__(self, lowerer: InstructionLowerer) -> None:
        self._lowerer, self._instructions, layout = lowerer, lowerer.instructions, lowerer.layout
        self._labels = {node.name: i for i, node in enumerate(self._instructions) if node.opcode == "LABEL"}
        self._jump_sources: dict[int, list[int]] = {}
        for index, instruction in enumerate(self._instructions):
            if instruction.opcode in JUMPS:
                self._jump_sources.setdefault(self._labels[instruction.name], []).append(index)
        self._bit_loops = dict(self._find_bit_loops())
        bit_regions = (node for node in layout.declarations.values() if node.type_name == "BIT")
        roots = frozenset(layout.get_cell(Reference(node.name)).root for node in bit_regions if node.length)
        self._paths = [_Path(0, MemoryState(layout, aliased_roots=roots), 0)]
        self._nodes: list[Node] = []
        self._seen_states: set[object] = set()
        self._guard_count = 0

    def evaluate_program(self) -> tuple[list[Node], list[Node]]:
        """Return the residual nodes and any additional registers, or raise EvaluationError."""
        step_count, instruction_count = 0, len(self._instructions)
        while (program_counter := min(path.program_counter for path in self._paths)) < instruction_count:
            step_count += len(self._paths)
            if step_count > MAX_OPERATIONS + instruction_count:
                raise EvaluationError(f"executing the program takes more than {MAX_OPERATIONS:,} steps")
            with locate_errors(self._instructions[program_counter].line):
                self._advance_paths(program_counter)
            if len(self._paths) > 1:
                self._merge_paths()
        registers: list[Node] = []
        if self._guard_count:
            registers.append({"name": _GUARD_REGISTER, "size": self._guard_count, "kind": "variable"})
        if any(_MEASUREMENT_BIT in node.get("bits", ()) for node in iterate_nodes(self._nodes)):
            registers.append({"name": _MEASUREMENT_BIT[0], "size": 1, "kind": "variable"})
        return self._nodes, registers

    def _uses_only_bits(self, instruction: Instruction) -> bool:
        references = self._lowerer.get_references(instruction)
        if instruction.opcode == "GATE":
            return all(map(self._lowerer.is_input, references))
        types = {self._lowerer.layout.get_cell(reference).type_name for reference in references}
        return types <= {"BIT"} and instruction.opcode not in ("LOAD", "STORE", "DIV", "ASHR")

    def _find_bit_loops(self) -> Iterator[tuple[int, tuple[int, list[Node]]]]:
        """Yield the start, end and nodes of each loop that has one entry and one exit and uses only BITs."""
        for start, sources in self._jump_sources.items():
            if sources[-1] < start:
                continue
            end = sources[-1] + 1
            loop = self._instructions[start : end + (self._instructions[end].opcode == "LABEL")]
            jump_sources = (source for i in range(start + 1, end) for source in self._jump_sources.get(i, ()))
            if all(start <= source < end for source in jump_sources) and all(map(self._uses_only_bits, loop)):
                try:
                    nodes = nest_flow(self._lowerer.lower_instructions(loop))
                except UnstructuredFlowError:
                    continue
                yield start, (end, nodes)

    def _advance_paths(self, program_counter: int) -> None:
        instruction = self._instructions[program_counter]
        paths = [path for path in self._paths if path.program_counter == program_counter]
        if program_counter in self._bit_loops:
            end, nodes = self._bit_loops[program_counter]
            self._emit_residual_nodes(paths, nodes, end)
        elif instruction.opcode == "MEASURE" and not self._uses_only_bits(instruction):
            self._measure_word(paths, instruction)
        elif instruction.opcode in ("MEASURE", "RESET", "FENCE", "DELAY"):
            self._emit_residual_nodes(
                paths, self._lowerer.lower_instruction(instruction), program_counter + 1
            )
        else:
            self._execute_paths(paths, instruction)

    def _emit_nodes(self, paths: list[_Path], nodes: list[Node]) -> None:
        if len(paths) == len(self._paths):
            self._nodes += nodes
        elif nodes:
            self._nodes.append({"kind": "if", "condition": _join_guards(paths), "then": nodes})

    def _emit_residual_nodes(self, paths: list[_Path], nodes: list[Node], next_counter: int) -> None:
        """Defer `nodes` to run time, and mark the bits that they write as unknown."""
        self._emit_nodes(paths, nodes)
        written_bits = dict.fromkeys(bit for node in iterate_nodes(nodes) for bit in node.get("bits", ()))
        for path in paths:
            path.memory.outcome_bits.update(written_bits)
            path.program_counter = next_counter

    def _measure_word(self, paths: list[_Path], instruction: Instruction) -> None:
        qubits = self._lowerer.resolve_qubits(instruction)
        self._emit_nodes(paths, [{"kind": "measure", "qubits": qubits, "bits": [_MEASUREMENT_BIT]}])
        for path in paths:
            path.program_counter += 1
            for value, branch in enumerate((path, self._split_path(path, _MEASUREMENT_BIT))):
                self._emit_nodes([branch], branch.memory.write_operand(instruction.operands[1], value))

    def _execute_paths(self, paths: list[_Path], instruction: Instruction) -> None:
        groups: list[tuple[list[_Path], list[Node]]] = []
        while paths:
            path = paths.pop()
            try:
                nodes = self._execute_instruction(path, instruction)
            except UnknownBitError as error:
                if instruction.opcode in OPERAND_COUNTS and self._uses_only_bits(instruction):
                    nodes = self._lowerer.lower_instruction(instruction)
                    self._emit_residual_nodes([path], nodes, path.program_counter + 1)
                    continue
                branch = self._split_path(path, error.bit)
                path.memory.outcome_bits[error.bit], branch.memory.outcome_bits[error.bit] = 0, 1
                paths += path, branch
                continue
            except TooLarge as error:
                raise EvaluationError(error.cause) from None
            except InvalidText as error:
                if instruction.opcode == "GATE":
                    raise
                # The text is valid, and this path may have probability zero.
                raise syntax.make_unsupported_error(f"a run-time error ({error.cause.rstrip('.')})") from None
            if group := next((group for group in groups if group[1] == nodes), None):
                group[0].append(path)
            else:
                groups.append(([path], nodes))
        for group_paths, nodes in groups:
            self._emit_nodes(group_paths, nodes)

    def _execute_instruction(self, path: _Path, instruction: Instruction) -> list[Node]:
        def read_memory(reference: Reference) -> Value:
            if self._lowerer.is_input(reference):
                return self._lowerer.layout.read_input(reference)
            return path.memory.read_value(reference)

        opcode, nodes = instruction.opcode, []
        if opcode == "GATE":
            nodes = [self._lowerer.lower_gate(instruction, read_memory)]
        elif opcode in OPERAND_COUNTS:
            nodes = path.memory.execute_instruction(instruction)
        elif opcode in JUMPS and (
            opcode == "JUMP"
            or bool(path.memory.read_operand(instruction.operands[0])) == (opcode == "JUMP-WHEN")
        ):
            self._execute_jump(path, self._labels[instruction.name])
            return []
        path.program_counter += 1
        return nodes

    def _execute_jump(self, path: _Path, target: int) -> None:
        if target < path.program_counter:
            key = (path.program_counter, path.memory.get_key(), frozenset(path.memory.outcome_bits.items()))
            if key in self._seen_states:
                raise EvaluationError("a loop does not terminate")
            self._seen_states.add(key)
        path.program_counter = target

    def _split_path(self, path: _Path, bit: Bit) -> _Path:
        """Return a copy of `path` guarded by `bit` == 1, and restrict `path` to `bit` == 0."""
        if len(self._paths) >= MAX_PATHS:
            raise EvaluationError(f"measurements create more than {MAX_PATHS} memory states")
        used_guards = {live_path.guard for live_path in self._paths}
        guard = next(index for index in count() if index not in used_guards)
        branch = _Path(path.program_counter, path.memory.copy(), guard)
        read = {"bits": [bit]}
        for split_path, condition in ((branch, read), (path, {"operator": "not", "operands": [read]})):
            guard_value = {"operator": "and", "operands": [_read_guard(path), condition]}
            self._nodes.append(_store_guard(split_path, guard_value if len(self._paths) > 1 else condition))
        self._paths.append(branch)
        self._guard_count = max(self._guard_count, branch.guard + 1, path.guard + 1)
        return branch

    def _merge_paths(self) -> None:
        groups: dict[object, list[_Path]] = {}
        for path in self._paths:
            has_ended = path.program_counter >= len(self._instructions)
            key = None if has_ended else (path.program_counter, path.memory.get_key())
            groups.setdefault(key, []).append(path)
        for merged_path, *other_paths in groups.values():
            for other_path in other_paths:
                merged_path.memory.merge_from(other_path.memory)
            if other_paths and len(groups) > 1:
                self._nodes.append(_store_guard(merged_path, _join_guards([merged_path, *other_paths])))
        self._paths = [group[0] for group in groups.values()]
