import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice

from qcross.formats.writing.options import DEFAULT_VARIANT, SyntaxOptions
from qcross.program import Angle, Block, Body, Formula, Instruction, Operation, Program, Symbol
from qcross.program.editing import edit_body
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import get_targets

type Names = tuple[str, ...]

DIRECTIVES = ("barrier", "delay")

_ParameterEncoding = tuple[Callable[[Angle], tuple[Angle, ...]], Callable[..., Angle]]
PARAMETER_ENCODINGS: Mapping[str, _ParameterEncoding] = {
    "passed": (lambda x: (x,), lambda x: x),
    "unused": (lambda x: (1.0, x), lambda _, y: y),
    "halved": (lambda x: (x * 2.0,), lambda x: x / 2.0),
    "difference": (lambda x: (1.0, x + 1.0), lambda x, y: y - x),
    "power": (lambda x: (x / 8.0, 3.0), lambda x, y: x * Formula("**", (2.0, y))),
    "sine": (lambda x: (x - math.sin(0.5), 0.5), lambda x, y: x + Formula("sin", (y,))),
}
"""For each variant, a function that encodes an angle as call arguments and one that decodes it."""

OPTIONS = {
    "definitions": ("single", "nested"),
    "parameters": tuple(PARAMETER_ENCODINGS),
    "formals": ("unsorted", "reversed", "shadowing"),
}
_WRAPPING_OPTIONS = (*OPTIONS, "names", "inner_comments")
"""These options affect only definitions, so each one wraps every gate in a definition."""


@dataclass(frozen=True)
class GateDefinition:
    """The qubits in `body` are indices into `qubits`. Its operations may call earlier definitions."""

    name: str
    params: tuple[str, ...]
    qubits: tuple[str, ...]
    body: tuple[Operation, ...]


class DefinitionBuilder:
    """Replaces each unitary block by an Operation that calls one of `definitions`."""

    def __init__(
        self, program: Program, syntax: SyntaxOptions, names: dict[str, str], sigil: str = ""
    ) -> None:
        """`names` maps each variant of the option "names" to identifiers. `sigil` prefixes parameter names."""
        self.definitions: list[GateDefinition] = []
        self._syntax, self._sigil = syntax, sigil
        self._global_names = [register.name for register in (*program.qubit_registers, *program.registers)]
        self._used_names = {*GATE_DEFINITIONS, *self._global_names, *(item.name for item in program.symbols)}
        candidates = names.get(syntax["names"], "").split()
        self._edge_case_names = [name for name in candidates if name not in self._used_names]
        # Edge-case names alternate between gates (even indices) and formal arguments (odd indices).
        self._gate_names = chain(self._edge_case_names[::2], self._generate_names("g"))

    def wrap_gates(self, body: Body) -> Body:
        """Wrap each gate of `body` in a block if any of `_WRAPPING_OPTIONS` is set."""
        if all(self._syntax[option] == DEFAULT_VARIANT for option in _WRAPPING_OPTIONS):
            return body

        def wrap_gate(node: Instruction) -> list[Instruction]:
            if isinstance(node, Operation) and _is_gate(node) and get_targets(node):
                for _ in range(2 if self._syntax["definitions"] == "nested" else 1):
                    node = Block((node,), node.qubits)
            return [node]

        return edit_body(body, wrap_gate)

    def lower_blocks(self, body: Body) -> Body:
        return edit_body(body, self._lower_block)

    def allocate_name(self) -> str:
        return next(self._gate_names)

    def _lower_block(self, node: Instruction) -> Sequence[Instruction]:
        if not isinstance(node, Block):
            return [node]
        operations = [child for child in node.body if isinstance(child, Operation)]
        gates = [child for child in operations if child.name not in DIRECTIVES]
        if len(operations) < len(node.body) or not all(map(_is_gate, gates)):
            return [node]
        if not (targets := get_targets(node)):  # A definition requires at least one qubit.
            return [replace(op, qubits=node.qubits, modifiers=node.modifiers + op.modifiers) for op in gates]
        variant, shares_names = self._syntax["parameters"], self._syntax["definitions"] == "nested"
        if variant == DEFAULT_VARIANT and (shares_names or self._syntax["formals"] != DEFAULT_VARIANT):
            variant = "difference"  # Parameter mix-ups need at least two parameters.
        to_arguments, to_angle = PARAMETER_ENCODINGS.get(variant, PARAMETER_ENCODINGS["passed"])
        # The program's symbols are out of scope in a definition, so they are always passed as arguments.
        angle_arguments = {
            angle: to_arguments(angle)
            for child in gates
            for angle in child.params
            if variant != DEFAULT_VARIANT or not isinstance(angle, float)
        }
        arguments = [argument for group in angle_arguments.values() for argument in group]
        depth = 0 if shares_names else self._get_call_depth(gates)
        params, qubits = self._make_formal_names(len(arguments), len(targets), depth)
        step = -1 if self._syntax["formals"] == "reversed" else 1
        symbols = map(Symbol, params[::step])
        angles = {angle: to_angle(*islice(symbols, len(group))) for angle, group in angle_arguments.items()}
        body = tuple(replace(gate, params=tuple(angles.get(x, x) for x in gate.params)) for gate in gates)
        indices = {qubit: index for index, qubit in enumerate(targets[::step])}
        body = tuple(replace(gate, qubits=tuple(indices[qubit] for qubit in gate.qubits)) for gate in body)
        name = self._add_definition(params, qubits, body)
        controls = node.qubits[: len(node.qubits) - len(targets)]
        return [Operation(name, controls + targets[::step], tuple(arguments[::step]), node.modifiers)]

    def _add_definition(self, params: Names, qubits: Names, body: tuple[Operation, ...]) -> str:
        for definition in self.definitions:
            if (definition.params, definition.qubits, definition.body) == (params, qubits, body):
                return definition.name
        self.definitions.append(GateDefinition(self.allocate_name(), params, qubits, body))
        return self.definitions[-1].name

    def _get_call_depth(self, body: Sequence[Operation]) -> int:
        """Return the maximum nesting depth of the definitions that `body` calls."""
        called_names = {node.name for node in body}
        callees = (definition for definition in self.definitions if definition.name in called_names)
        return max((1 + self._get_call_depth(callee.body) for callee in callees), default=0)

    def _make_formal_names(self, num_params: int, num_qubits: int, depth: int) -> tuple[Names, Names]:
        """Return parameter and qubit names. They differ per `depth`, so only "nested" tests their scoping."""
        variant = self._syntax["formals"]
        shadowed_names = self._global_names if variant == "shadowing" else []
        preferred_names = iter([] if depth else shadowed_names + self._edge_case_names[1::2])
        default_names = islice(self._generate_names("p" * (depth + 1)), num_params)
        params = [next(preferred_names, name) for name in default_names]
        params.sort(reverse=variant == "unsorted")
        qubits = [next(preferred_names, name) for name in islice(self._generate_names("w"), num_qubits)]
        return tuple(self._sigil + name for name in params), tuple(qubits)

    def _generate_names(self, prefix: str) -> Iterator[str]:
        return (name for index in count() if (name := f"{prefix}{index}") not in self._used_names)


def _is_gate(node: Operation) -> bool:
    """Return whether `node` is a unitary gate or calls a definition, whose name is not in `GATE_DEFINITIONS`."""
    definition = GATE_DEFINITIONS.get(node.name)
    return definition is None or (node.name not in DIRECTIVES and definition.is_unitary)
