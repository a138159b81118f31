"""Emits the pytket calls that build a lowered program."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count, product, takewhile

from qcross.platforms.pytket.gates import OP_TYPES, VARIADIC_GATES
from qcross.platforms.pytket.lowering import get_range, is_on_bits, lower_gate
from qcross.platforms.rendering import format_angle, format_array, format_string, to_square_matrix
from qcross.program import Angle, Bit, Block, Body, Compute, Expression, If, Instruction, Measure, Operation
from qcross.program.angles import evaluate_angle, iterate_symbols
from qcross.program.classical import Read
from qcross.program.instructions import Store, get_targets, walk
from qcross.program.program import Program

_GATES_WITHOUT_METHOD = frozenset({"noop", "BRIDGE", "Collapse", *VARIADIC_GATES})
_AXES = ("rx", "ry", "rz")
_CX_CONFIGS = ("Snake", "Star", "MultiQGate")
_CLASSICAL_OPS = {
    "&": "And", "and": "And", "|": "Or", "or": "Or", "^": "Xor", "~": "Not", "not": "Not", "==": "Eq", "!=": "Neq",
    "<": "Lt", "<=": "Leq", ">": "Gt", ">=": "Geq", "+": "Add", "-": "Sub", "*": "Mul", "<<": "Lsh", ">>": "Rsh",
}  # fmt: skip


def _format_list(elements: Iterable[str]) -> str:
    return f"[{', '.join(elements)}]"


@dataclass(frozen=True)
class _Scope:
    """A circuit's variable name, and the source text of each of its qubits and bits."""

    name: str
    wires: Mapping[object, str]

    def format_wires(self, wires: Iterable[int | Bit]) -> str:
        return _format_list(self.wires[wire] for wire in wires)


def has_default_registers(program: Program) -> bool:
    """Return whether `program` has only the registers q and c, whose wires are addressed by index."""
    return [register.name for register in program.qubit_registers + program.registers] in (["q"], ["q", "c"])


def emit_statements(program: Program) -> list[str]:
    def format_unit(kind: str, name: str, index: int) -> str:
        return str(index) if has_default_registers(program) else f"{kind}({format_string(name)}, {index})"

    qubits = [format_unit("Qubit", *qubit) for register in program.qubit_registers for qubit in register.bits]
    bits = {bit: format_unit("Bit", *bit) for register in program.registers for bit in register.bits}
    emitter = _Emitter()
    emitter.emit_body(program.operations, _Scope("circuit", dict([*enumerate(qubits), *bits.items()])))
    return emitter.lines


def _format_half_turns(angle: Angle) -> str:
    if not any(iterate_symbols(angle)):
        return repr(evaluate_angle(angle) / math.pi).removesuffix(".0")
    source = format_angle(angle / math.pi, "sympy.{name}({arguments})").replace("sympy.abs", "abs")
    # A float exponent would make a negative base complex.
    return re.sub(r"(\*\* \(?-?\d+)\.0\b", r"\1", source)


class _Emitter:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._box_numbers = count(1)

    def emit_body(self, body: Body, scope: _Scope) -> None:
        for node in body:
            match node:
                case If(condition=Compute("==", (Read(bits), value))):
                    for child in node.then:
                        self._emit_command(child, scope, (scope.format_wires(bits), str(value)))
                case _:
                    self._emit_command(node, scope)

    def _emit_command(self, node: Instruction, scope: _Scope, condition: tuple[str, ...] = ()) -> None:
        method, *arguments = self._format_call(node, scope, bool(condition))
        if condition and method == "add_barrier":
            bit_arguments = ["[]"] if next(iter(scope.wires.values())).isdigit() else []
            method, arguments = "add_conditional_barrier", [*arguments, *bit_arguments, *condition]
        elif condition:
            arguments += [f"condition_bits={condition[0]}", f"condition_value={condition[1]}"]
        self.lines.append(f"{scope.name}.{method}({', '.join(arguments)})")

    def _format_call(self, node: Instruction, scope: _Scope, is_conditional: bool) -> list[str]:
        """Return the name of the Circuit method that adds `node`, followed by its arguments."""
        if isinstance(node, Store):
            return _format_store_call(node, scope)
        if isinstance(node, Measure):
            return ["Measure", scope.wires[node.qubits[0]], scope.wires[node.bits[0]]]
        if isinstance(node, Block):
            return ["add_gate", self._format_op(node), scope.format_wires((*node.qubits, *node.bits))]
        assert isinstance(node, Operation)
        angles, wires = list(map(_format_half_turns, node.params)), scope.format_wires(node.qubits)
        angle_arguments = [_format_list(angles)] if angles else []
        if _is_multi_controlled(node):
            return ["add_gate", f"OpType.Cn{OP_TYPES[node.name]}", *angle_arguments, wires]
        match node.name if not node.modifiers else "":
            case "barrier":
                return ["add_barrier", wires]
            case "gphase" if not is_conditional and "phase-gate" not in node.style:
                return ["add_phase", *angles]
            case "permutation" if not is_conditional:
                return ["add_circuit", self._emit_wire_swaps(node), wires]
            case name if name in OP_TYPES and OP_TYPES[name] in _GATES_WITHOUT_METHOD:
                return ["add_gate", f"OpType.{OP_TYPES[name]}", *angle_arguments, wires]
            case name if name in OP_TYPES:
                return [OP_TYPES[name], *angles, *(scope.wires[qubit] for qubit in node.qubits)]
        return ["add_gate", self._format_op(node), wires]

    def _format_op(self, node: Operation | Block) -> str:
        if not node.modifiers:
            return self._emit_box(node) if isinstance(node, Block) else self._format_gate(node)
        modifier = node.modifiers[0]
        if modifier.kind == "fork":
            assert isinstance(node, Operation)
            return self._format_multiplexor(node)
        target = replace(node, modifiers=node.modifiers[1:], qubits=node.qubits[modifier.num_qubits :])
        op_source = self._format_op(target)
        if modifier.kind == "inverse":
            return f"{op_source}.dagger"
        state = f", {[bool(digit) for digit in modifier.state]}" if 0 in modifier.state else ""
        return f"QControlBox({op_source}, {len(modifier.state)}{state})"

    def _format_multiplexor(self, node: Operation) -> str:
        fork_count = len(list(takewhile(lambda modifier: modifier.kind == "fork", node.modifiers)))
        target = replace(node, modifiers=node.modifiers[fork_count:], qubits=node.qubits[fork_count:])
        choices, stride = [], len(node.params) >> fork_count
        for index, bits in enumerate(product((False, True), repeat=fork_count)):
            gate = lower_gate(replace(target, params=node.params[index * stride :][:stride]))
            choices.append(f"{bits}: {self._format_op(gate)}")
        op_type = OP_TYPES.get(node.name)
        is_single = len(target.qubits) == 1 and not target.modifiers and op_type not in VARIADIC_GATES
        is_numeric = not any(symbol for angle in node.params for symbol in iterate_symbols(angle))
        box = "MultiplexorBox"
        if "MultiplexedU2Box" in node.style and is_single and is_numeric and op_type:
            box = "MultiplexedU2Box"
        elif "MultiplexorBox" not in node.style and is_single and node.name in _AXES:
            box = "MultiplexedRotationBox"
        return f"{box}({{{', '.join(choices)}}})"

    def _emit_box(self, node: Block) -> str:
        qubits, bits = get_targets(node), node.bits
        wires = {wire: str(index) for group in (qubits, bits) for index, wire in enumerate(group)}
        scope = _Scope(f"box{next(self._box_numbers)}", wires)
        self.lines.append(f"{scope.name} = Circuit({len(qubits)}{f', {len(bits)}' if bits else ''})")
        self.emit_body(node.body, scope)
        if "CustomGate" not in node.style or node.bits:
            self.lines += [f"{scope.name}.name = {format_string(node.gate_name)}"] if node.gate_name else []
            return f"CircBox({scope.name})"
        angles = [angle for gate in walk(node.body) if isinstance(gate, Operation) for angle in gate.params]
        symbols = ", ".join(sorted({symbol.name for angle in angles for symbol in iterate_symbols(angle)}))
        name = format_string(node.gate_name or scope.name)
        return f"CustomGate(CustomGateDef.define({name}, {scope.name}, [{symbols}]), [{symbols}])"

    def _emit_wire_swaps(self, node: Operation) -> str:
        """Emit a circuit that has only an implicit permutation, and return its variable name."""
        name, sources = f"box{next(self._box_numbers)}", list(range(len(node.qubits)))
        swaps = ""
        for wire, source in enumerate(_get_integer_data(node)):
            if (source_wire := sources.index(source)) != wire:
                sources[wire], sources[source_wire] = sources[source_wire], sources[wire]
                swaps += f".SWAP({wire}, {source_wire})"
        self.lines += [f"{name} = Circuit({len(sources)}){swaps}", f"{name}.replace_SWAPs()"]
        return name

    def _format_gate(self, node: Operation) -> str:
        angles, qubit_count = _format_list(map(_format_half_turns, node.params)), len(node.qubits)
        if (op_type := OP_TYPES.get(node.name)) in VARIADIC_GATES:  # `Op.create` takes no width.
            circuit = f"Circuit({qubit_count}).add_gate(OpType.{op_type}, {angles}, {[*range(qubit_count)]})"
            return f"{circuit}.get_commands()[0].op"
        if op_type:
            return f"Op.create(OpType.{op_type}{f', {angles}' if node.params else ''})"
        if node.name == "permutation":
            return f"CircBox({self._emit_wire_swaps(node)})"
        if node.name == "pauli_rotation":
            paulis = ", ".join(f"Pauli.{letter}" for letter in node.data)
            config = next((f", CXConfigType.{name}" for name in _CX_CONFIGS if name in node.style), "")
            return f"PauliExpBox([{paulis}], {angles[1:-1]}{config})"
        return _format_toffoli_box(node) if node.name == "tk_toffolibox" else _format_array_box(node)


def _is_multi_controlled(node: Operation) -> bool:
    controls = [modifier.kind == "control" and all(modifier.state) for modifier in node.modifiers]
    return controls == [True] and node.name in ("x", "y", "z", *_AXES) and "QControlBox" not in node.style


def _get_integer_data(node: Operation) -> list[int]:
    assert not isinstance(node.data, str)
    return [int(element.real) for element in node.data]


def _format_toffoli_box(node: Operation) -> str:
    states = list(product((False, True), repeat=len(node.qubits)))
    images = {state: states[image] for state, image in zip(states, _get_integer_data(node), strict=True)}
    strategy = "Cycle" if "cycles" in node.style else "Matching"
    return f"ToffoliBox({images}, ToffoliBoxSynthStrat.{strategy}{', OpType.Rx' * ('x-axis' in node.style)})"


def _format_array_box(node: Operation) -> str:
    box, values, flag = "StatePreparationBox", node.data, ""
    if node.name == "diagonal":
        box, flag = "DiagonalBox", ", upper_triangle=False" * ("lower-triangle" in node.style)
    elif node.name == "initialize":
        flag = ", with_initial_reset=True"
    elif "preparation" in node.style:
        values = to_square_matrix(node.data)[:, 0]
    elif "unpreparation" in node.style:
        values, flag = to_square_matrix(node.data)[0].conj(), ", is_inverse=True"
    elif node.name == "unitary":
        box, values = f"Unitary{len(node.qubits)}qBox", to_square_matrix(node.data)
    return f"{box}(np.array({format_array(values)}, dtype=complex){flag})"


def _format_store_call(node: Store, scope: _Scope) -> list[str]:
    """Return the simplest Circuit method that can add `node`, followed by its arguments."""
    names, target = scope.wires, scope.wires[node.bits[0]]
    match node.value:
        case int(value):
            digits = [bool(value >> index & 1) for index in range(len(node.bits))]
            return ["add_c_setbits", str(digits), scope.format_wires(node.bits)]
        case Read(bits):
            return ["add_c_copybits", scope.format_wires(bits), scope.format_wires(node.bits)]
        case Compute(operator, (Read(bits), int(value))) if bounds := get_range(operator, value):
            return ["add_c_range_predicate", *map(str, bounds), scope.format_wires(bits), target]
        case Compute(operator, operands) if "truth-table" in node.style:
            inputs = [read.bits[0] for read in operands if isinstance(read, Read) and len(read.bits) == 1]
            name = _CLASSICAL_OPS.get(operator, "").lower()
            if name in ("and", "or", "xor", "not") and len({*inputs} - {*node.bits}) == len(operands):
                return [f"add_c_{name}", *(names[bit] for bit in inputs), target]
    wiring = _Wiring()
    source = wiring.format_expression(node.value, on_bits=True)
    outputs = wiring.add_bits(node.bits)
    bit_positions = {index: bit_index for index, (bit_index,) in enumerate(wiring.variables["Bit"])}
    registers = dict(enumerate(wiring.variables["Reg"]))
    # `add_clexpr` takes no bit indices.
    units = ", ".join(f"Bit({names[bit]})" if names[bit].isdigit() else names[bit] for bit in wiring.bits)
    return ["add_clexpr", f"WiredClExpr({source}, {bit_positions}, {registers}, {outputs})", f"[{units}]"]


class _Wiring:
    """A ClExpr's arguments, and the argument positions of each of its variables."""

    def __init__(self) -> None:
        self.bits: list[Bit] = []
        self.variables: dict[str, list[list[int]]] = {"Bit": [], "Reg": []}

    def add_bits(self, bits: tuple[Bit, ...]) -> list[int]:
        self.bits += [bit for bit in bits if bit not in self.bits]
        return [self.bits.index(bit) for bit in bits]

    def format_expression(self, expression: Expression, *, on_bits: bool) -> str:
        if isinstance(expression, int):
            return str(expression)
        if isinstance(expression, Read):
            kind, bit_indices = "Bit" if on_bits else "Reg", self.add_bits(expression.bits)
            if bit_indices not in self.variables[kind]:
                self.variables[kind].append(bit_indices)
            return f"Cl{kind}Var({self.variables[kind].index(bit_indices)})"
        on_bits = is_on_bits(expression)
        kind = "Bit" if on_bits else "Reg"
        operands = [self.format_expression(operand, on_bits=on_bits) for operand in expression.operands]
        return f"ClExpr(ClOp.{kind}{_CLASSICAL_OPS[expression.operator]}, {_format_list(operands)})"
