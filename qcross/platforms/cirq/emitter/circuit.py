"""Emits the operations and sub-circuits for `circuit.py.j2`."""

import keyword
import math
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from qcross.platforms import Options
from qcross.platforms.cirq.emitter import gates
from qcross.platforms.cirq.emitter.conditions import (
    UnsupportedProgramError,
    emit_conditions,
    emit_key,
    quote_string,
    to_condition_object,
)
from qcross.platforms.cirq.emitter.gates import emit_qubits
from qcross.platforms.cirq.emitter.keys import (
    Key,
    count_records,
    get_keys,
    get_record_shape,
    has_missing_record,
    to_built_program,
    to_single_bit_key,
)
from qcross.platforms.rendering import format_angle, format_array
from qcross.program import Bit, Block, Body, Compute, For, If, Instruction, Measure, Operation, Program, While
from qcross.program.angles import Angle, Formula, Symbol, evaluate_angle, iterate_symbols
from qcross.program.editing import map_qubits
from qcross.program.instructions import get_bits, get_qubits, get_reads, walk

_RESERVED_NAMES = re.compile(r"q\d+|block\d+|cirq|sympy|np|pi|circuit|qubits|values|result|text")


def _is_subcircuit(node: Instruction) -> bool:
    return isinstance(node, Block | For | While)


def _is_conditional(node: Instruction) -> bool:
    return isinstance(node, If | While)


def _is_controlled(node: Instruction) -> bool:
    return isinstance(node, Operation | Block) and "control" in (modifier.kind for modifier in node.modifiers)


STYLES: dict[str, Callable[[Instruction], bool]] = {
    "tagged": lambda _node: True,
    "qubit-map": _is_subcircuit,
    "key-map": lambda node: _is_subcircuit(node) and bool(get_bits([node])),
    "param-resolver": _is_subcircuit,
    "repetition-ids": lambda node: isinstance(node, For),
    "sympy": _is_conditional,
    "bitmask": _is_conditional,
    "indexed": _is_conditional,
    "generic-control": _is_controlled,
    "sum-of-products": _is_controlled,
    "qasm-u": lambda node: isinstance(node, Operation) and gates.can_use_qasm_u(node),
    "fixed-width": lambda node: isinstance(node, Operation) and node.name == "diagonal",
}


@dataclass(frozen=True)
class Subcircuit:
    variable: str
    operations: list[str]
    arguments: list[str]


class Emitter:
    """A program as Python expressions. Raises UnsupportedProgramError if Cirq cannot represent it."""

    def __init__(self, program: Program) -> None:
        self._program = program
        if has_missing_record(program.operations) or (
            "style:repetition-ids" in program.features
            and has_missing_record(to_built_program(program).operations)
        ):
            raise UnsupportedProgramError("a condition on a key that is not yet measured")
        if not set(program.bits).isdisjoint(map(to_single_bit_key, program.bits)):
            raise UnsupportedProgramError("a register whose name equals the key of another register's bit")
        self.variables = {
            symbol.name: symbol.name if _is_usable_name(symbol.name) else f"symbol{index}"
            for index, symbol in enumerate(program.symbols)
        }
        self.subcircuits: list[Subcircuit] = []
        self.operations = self._emit_body(program.operations, get_keys(program))
        self._check_key_shapes()

    def has_identifier(self, name: str) -> bool:
        sources = [text for block in self.subcircuits for text in (*block.operations, *block.arguments)]
        return any(name in text for text in (*sources, *self.operations))

    def _check_key_shapes(self) -> None:
        measures = (node for node in walk(self._program.operations) if isinstance(node, Measure))
        pairs = (zip(node.bits, get_record_shape(node, self._program), strict=True) for node in measures)
        bit_shapes = set[tuple[Bit, int]]().union(*pairs)
        if len(bit_shapes) != len(dict(bit_shapes)):
            raise UnsupportedProgramError("one key for qudits of different dimensions")

    def _emit_body(self, body: Body, keys: Mapping[Bit, Key]) -> list[str]:
        return [
            f'{text}.with_tags("note")' if "tagged" in node.style else text
            for node in body
            for text in self._emit_node(node, keys)
        ]

    def _emit_node(self, node: Instruction, keys: Mapping[Bit, Key]) -> list[str]:
        match node:
            case Operation():
                parts = gates.emit_operations(node, self._program.shape, self._emit_angle)
                needs_powers = any(modifier.kind == "power" for modifier in node.modifiers)
                if (node.modifiers and len(parts) > 1) or (needs_powers and not gates.supports_powers(node)):
                    parts = [self._declare_subcircuit(parts, [])]
                return [_emit_modifiers(recipe_gate, node) for recipe_gate in parts]
            case Measure():
                return _emit_measurements(node, keys)
            case If():
                if any(isinstance(child, Measure) for child in walk(node.then)):
                    raise UnsupportedProgramError("a conditional measurement")
                conditions = ", ".join(emit_conditions(node.condition, keys, node.style))
                operations = self._emit_body(node.then, keys)
                return [f"{text}.with_classical_controls({conditions})" for text in operations]
            case Block():
                return [_emit_modifiers(self._emit_subcircuit(node, keys), node)]
            case For() | While():
                return [self._emit_subcircuit(node, keys)]
        raise UnsupportedProgramError(f"a {node.kind}")

    def _emit_subcircuit(self, node: Block | For | While, keys: Mapping[Bit, Key]) -> str:
        body, arguments = node.body, []
        if "qubit-map" in node.style and (qubit_map := self._get_qubit_rotation(body)):
            body = map_qubits(body, qubit_map)
            pairs = ", ".join(f"q{inner_qubit}: q{qubit}" for qubit, inner_qubit in qubit_map.items())
            arguments.append(f"qubit_map={{{pairs}}}")
        if "key-map" in node.style and (names := _get_key_rotation(node, keys)):
            keys = {bit: replace(key, name=names.get(key.name, key.name)) for bit, key in keys.items()}
            pairs = ", ".join(f"{quote_string(alias)}: {quote_string(name)}" for name, alias in names.items())
            arguments.append(f"measurement_key_map={{{pairs}}}")
        if "param-resolver" in node.style and (parameterization := _parameterize_first_angle(body)):
            body, value = parameterization
            arguments.append(f'param_resolver={{"local": {self._emit_angle(value)}}}')
        if isinstance(node, For):  # The default of `use_repetition_ids` differs between releases.
            arguments.append(f"repetitions={len(node.values)}")
            arguments.append(f"use_repetition_ids={'repetition-ids' in node.style}")
        elif isinstance(node, While):
            arguments += [f"repeat_until={_emit_exit_condition(node, keys)}", "use_repetition_ids=False"]
        return self._declare_subcircuit(self._emit_body(body, keys), arguments)

    def _declare_subcircuit(self, operations: list[str], arguments: list[str]) -> str:
        self.subcircuits.append(Subcircuit(f"block{len(self.subcircuits) + 1}", operations, arguments))
        return self.subcircuits[-1].variable

    def _get_qubit_rotation(self, body: Body) -> dict[int, int]:
        """Map each qubit of `body` to the next of its dimension. Return {} if that is the identity."""
        shape, qubit_map = self._program.shape, {}
        for qubit in sorted(get_qubits(body)):
            candidates = [index for index, dimension in enumerate(shape) if dimension == shape[qubit]]
            qubit_map[qubit] = candidates[(candidates.index(qubit) + 1) % len(candidates)]
        return qubit_map if any(qubit != image for qubit, image in qubit_map.items()) else {}

    def _emit_angle(self, angle: Angle) -> str:
        source = format_angle(self._rename_symbols(angle), "sympy.{name}({arguments})")
        return source.replace("sympy.abs(", "abs(")

    def _rename_symbols(self, angle: Angle) -> Angle:
        if isinstance(angle, Symbol):
            return Symbol(self.variables.get(angle.name) or f"sympy.Symbol({quote_string(angle.name)})")
        if isinstance(angle, Formula) and not _is_constant(angle):
            return replace(angle, operands=tuple(map(self._rename_symbols, angle.operands)))
        return evaluate_angle(angle)  # Cirq treats a SymPy constant as an unresolved parameter.


@lru_cache(maxsize=16)
def emit_circuit(program: Program) -> Emitter:
    return Emitter(program)


def check_expressible(program: Program, _options: Options) -> str | None:
    try:
        emit_circuit(program)
    except UnsupportedProgramError as error:
        return f"cannot express {error}"
    return None


def _is_usable_name(name: str) -> bool:
    is_reserved = keyword.iskeyword(name) or _RESERVED_NAMES.fullmatch(name)
    return name.isascii() and name.isidentifier() and not is_reserved


def _is_constant(formula: Formula) -> bool:
    """Return whether `formula` has no symbols, or they cancel."""
    perturbed_values = {
        symbol.name: symbol.value + 1e-4 * (1 + zlib.crc32(symbol.name.encode()) % 97)
        for symbol in iterate_symbols(formula)
    }
    try:
        perturbed_angle = evaluate_angle(formula, perturbed_values)
        return math.isclose(perturbed_angle, evaluate_angle(formula), rel_tol=1e-12, abs_tol=1e-15)
    except (ValueError, ArithmeticError):
        return False


def _emit_modifiers(text: str, node: Operation | Block) -> str:
    end_index = sum(modifier.num_qubits for modifier in node.modifiers)
    for modifier in reversed(node.modifiers):
        controls = emit_qubits(node.qubits[end_index - modifier.num_qubits : end_index])
        end_index -= modifier.num_qubits
        values = "" if set(modifier.state) == {1} else f", control_values={list(modifier.state)}"
        if "sum-of-products" in node.style:
            values = f", control_values=cirq.SumOfProducts([{list(modifier.state)}])"
        if modifier.kind == "inverse":
            text = f"cirq.inverse({text})"
        elif modifier.kind == "power":
            text = f"({text} ** {int(modifier.exponent)})"
        elif "generic-control" in node.style:
            text = f"cirq.ControlledOperation([{controls}], {text}{values})"
        else:
            text = f"{text}.controlled_by({controls}{values})"
    return text


def _emit_measurements(node: Measure, keys: Mapping[Bit, Key]) -> list[str]:
    key = keys[node.bits[0]]
    if node.pauli:
        pairs = zip(node.pauli, node.qubits, strict=True)
        factors = [f"cirq.{letter}(q{qubit})" for letter, qubit in pairs if letter != "I"]
        if node.confusion or not factors:
            raise UnsupportedProgramError("a Pauli measurement with a confusion matrix or no factor")
        observable = ("-" if node.invert else "") + " * ".join(factors)
        return [f"cirq.measure_single_paulistring({observable}, key={emit_key(key.name)})"]
    if key.bits != node.bits:
        if node.confusion:
            raise UnsupportedProgramError("a confusion matrix across keys")
        measures = (
            Measure((qubit,), (bit,), invert=(0,) if index in node.invert else ())
            for index, (qubit, bit) in enumerate(zip(node.qubits, node.bits, strict=True))
        )
        return [text for measure in measures for text in _emit_measurements(measure, keys)]
    arguments = [emit_qubits(node.qubits), f"key={emit_key(key.name)}"]
    if node.invert:
        arguments.append(f"invert_mask={tuple(i in node.invert for i in range(max(node.invert) + 1))}")
    if node.confusion:
        matrix = f"np.array({format_array(node.confusion)})"
        arguments.append(f"confusion_map={{{tuple(range(len(node.qubits)))}: {matrix}}}")
    return [f"cirq.measure({', '.join(arguments)})"]


def _emit_exit_condition(node: While, keys: Mapping[Bit, Key]) -> str:
    # Cirq applies key scopes first, so exclude keys measured only in a nested loop with repetition ids.
    body = [child for child in node.body if all("repetition-ids" not in item.style for item in walk([child]))]
    read_bits = {bit for read in get_reads(node) for bit in read.bits}
    if not node.test_last or read_bits.isdisjoint(count_records(tuple(body))):
        raise UnsupportedProgramError("a loop whose condition reads no measurement of its body")
    style = {*node.style, "sympy"} if len({keys[bit] for bit in read_bits}) > 1 else node.style
    conditions = emit_conditions(Compute("not", (node.condition,)), keys, style)
    if len(conditions) != 1:
        raise UnsupportedProgramError("a loop with several conditions")
    return to_condition_object(conditions[0])


def _get_key_rotation(node: Instruction, keys: Mapping[Bit, Key]) -> dict[str, str]:
    """Map each key of `node` to the next key, so that the map is a permutation."""
    names = sorted({keys[bit].name for bit in get_bits([node]) if bit in keys})
    if any(":" in name for name in names):
        return {}
    aliases = [*names[1:], names[0]] if len(names) > 1 else [f"inner_{name}" for name in names]
    return dict(zip(names, aliases, strict=True))


def _parameterize_first_angle(body: Body) -> tuple[Body, float] | None:
    """Return `body` with its first numeric angle replaced by a symbol, and that angle."""
    for index, node in enumerate(body):
        if isinstance(node, Operation) and node.params and isinstance(value := node.params[0], float):
            symbolic_node = replace(node, params=(Symbol("local", value), *node.params[1:]))
            return (*body[:index], symbolic_node, *body[index + 1 :]), value
    return None
