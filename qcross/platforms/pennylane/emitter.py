"""Emits a program as the statements of a quantum function, for `circuit.py.j2`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from bloqs import GATES
from qcross import program as ir
from qcross.errors import UntranslatableError
from qcross.lowering.logic import lower_condition, substitute_bits
from qcross.platforms.pennylane.features import has_modifier, is_gate, iter_measurements
from qcross.platforms.pennylane.gates import SDK_GATES, to_real
from qcross.platforms.rendering import format_angle, format_array, format_number, to_square_matrix
from qcross.program import Angle, Block, Body, Compute, If, Instruction, Measure, Operation, Read, walk
from qcross.program.editing import map_qubits
from qcross.program.instructions import get_bits, get_targets
from qcross.program.terminal import split_terminal
from qcross.program.validation import is_unitary

WIRE_LABELS: dict[str, Callable[[int, int], int | str]] = {
    "range": lambda qubit, _width: qubit,
    "reversed": lambda qubit, width: width - 1 - qubit,
    "names": lambda qubit, _width: f"w{qubit}",
    "mixed": lambda qubit, width: f"w{qubit}" if qubit % 2 else 2 * width - qubit,
}
_UPPERCASE_GATES = "x y z h s t sx rx ry rz u1 u2 u3 ch cy cz crx cry crz ecr swap iswap ccz cswap"
_CLASS_NAMES = (
    {name: name.upper() for name in _UPPERCASE_GATES.split()}
    | {f"r{axes}": f"Ising{axes.upper()}" for axes in ("xx", "yy", "zz")}
    | {"id": "Identity", "p": "PhaseShift", "u": "U3", "cx": "CNOT", "cp": "ControlledPhaseShift"}
    | {"ccx": "Toffoli", "c3x": "MultiControlledX", "c4x": "MultiControlledX", "barrier": "Barrier"}
)
_PREPARATION_CLASSES = {"embedding": "AmplitudeEmbedding", "mottonen": "MottonenStatePreparation"}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LOGIC_OPERATORS = {"and": " & ", "or": " | ", "^": " ^ "}


def _make_gate(name: str, qubits: str, *angles: Angle, controls: int = 0, inverse: bool = False) -> Operation:
    modifiers = (ir.make_control(*[1] * controls),) * bool(controls) + (ir.INVERSE,) * inverse
    return Operation(name, tuple(map(int, qubits)), angles, modifiers)


def _decompose_xx_plus_yy(theta: Angle, beta: Angle) -> list[Operation]:
    return [_make_gate("p", "0", beta), _make_gate("qml_ising_xy", "01", -theta), _make_gate("p", "0", -beta)]


def _decompose_rv(*angles: Angle) -> list[Operation]:
    matrix = GATES["rv"].matrix(*map(ir.evaluate_angle, angles))
    return [Operation("unitary", (0,), data=tuple(matrix.ravel().tolist()))]


_X, _CS, _CCS = _make_gate("x", "0"), _make_gate("s", "01", controls=1), _make_gate("s", "012", controls=2)
_DECOMPOSITIONS: dict[str, Callable[..., list[Operation]]] = {
    "sdg": lambda: [_make_gate("s", "0", inverse=True)],
    "tdg": lambda: [_make_gate("t", "0", inverse=True)],
    "sxdg": lambda: [_make_gate("sx", "0", inverse=True)],
    "r": lambda theta, phi: [_make_gate("qml_rot", "0", math.pi / 2 - phi, theta, phi - math.pi / 2)],
    "rv": _decompose_rv,
    "cs": lambda: [_CS],
    "csdg": lambda: [_make_gate("s", "01", controls=1, inverse=True)],
    "csx": lambda: [_make_gate("sx", "01", controls=1)],
    "c3sx": lambda: [_make_gate("sx", "0123", controls=3)],
    "cu1": lambda angle: [_make_gate("u1", "01", angle, controls=1)],
    "cu3": lambda *angles: [_make_gate("u3", "01", *angles, controls=1)],
    "cu": lambda *angles: [_make_gate("p", "0", angles[3]), _make_gate("u3", "01", *angles[:3], controls=1)],
    "dcx": lambda: [_make_gate("cx", "01"), _make_gate("cx", "10")],
    "rzx": lambda angle: [Operation("pauli_rotation", (0, 1), (angle,), data="ZX")],
    "xx_plus_yy": _decompose_xx_plus_yy,
    "xx_minus_yy": lambda *angles: [_X, *_decompose_xx_plus_yy(*angles), _X],
    "rccx": lambda: [_make_gate("cz", "02"), _make_gate("ccx", "012"), _CS],
    "rc3x": lambda: [_CS, _make_gate("ccz", "013"), _make_gate("c3x", "0123"), _CCS],
}
"""The gates of `bloqs` that PennyLane lacks. Each decomposition preserves the global phase."""


class OperatorEmitter:
    """Emits one gate or unitary block, with its modifiers."""

    def __init__(self, labels: Sequence[int | str]) -> None:
        self.labels = labels

    def _format_list(self, qubits: Sequence[int]) -> str:
        return format_literal([self.labels[qubit] for qubit in qubits])

    def _format_wires(self, qubits: Sequence[int]) -> str:
        return format_literal(self.labels[qubits[0]]) if len(qubits) == 1 else self._format_list(qubits)

    def _emit_calls(self, node: Operation | Block, *, can_borrow: bool) -> list[str]:
        """Return the expressions that queue `node`. With `can_borrow`, other wires may be work wires."""
        if _is_quantum_function(node):
            return [self._apply_modifiers(f"lambda: [{', '.join(self._emit_factors(node))}]", node) + "()"]
        if isinstance(node, Operation) and not node.modifiers:
            return self._emit_factors(node)
        free_qubits = [qubit for qubit in range(len(self.labels)) if qubit not in node.qubits]
        return [self._emit_operator(node, free_qubits[:2] * (can_borrow and "work-wires" in node.style))]

    def _emit_operator(self, node: Instruction, work_qubits: Sequence[int] = ()) -> str:
        assert isinstance(node, Operation | Block)
        factors = self._emit_factors(node) or [f"qml.Identity(wires={self._format_wires(get_targets(node))})"]
        return self._apply_modifiers(_format_product(factors[::-1]), node, work_qubits)

    def _emit_factors(self, node: Operation | Block) -> list[str]:
        """Return the operators of `node` in time order, without its modifiers."""
        if isinstance(node, Block):
            return list(map(self._emit_operator, node.body))
        if decompose := _DECOMPOSITIONS.get(node.name):
            body = map_qubits(tuple(decompose(*node.params)), get_targets(node))
            return list(map(self._emit_operator, body))
        return [self._emit_gate(replace(node, qubits=get_targets(node), modifiers=()))]

    def _apply_modifiers(self, text: str, node: Operation | Block, work_qubits: Sequence[int] = ()) -> str:
        end = sum(modifier.num_qubits for modifier in node.modifiers)
        lazy_argument = ", lazy=False" * ("eager" in node.style)
        for modifier in reversed(node.modifiers):
            if modifier.kind == "inverse":
                text = f"qml.adjoint({text}{lazy_argument})"
            elif modifier.kind == "power":
                text = f"qml.pow({text}, {to_real(modifier.exponent)}{lazy_argument})"
            else:
                start = end - modifier.num_qubits
                text += f", {self._format_list(node.qubits[start:end])}"
                if 0 in modifier.state:
                    text += f", control_values={list(modifier.state)}"
                if work_qubits and not start:
                    text += f', work_wires={self._format_list(work_qubits)}, work_wire_type="borrowed"'
                is_generic = "generic-control" in node.style and not _is_quantum_function(node)
                text, end = f"qml.{'ops.Controlled' if is_generic else 'ctrl'}({text})", start
        return text

    def _emit_gate(self, node: Operation) -> str:
        fields, data = self._get_fields(node), np.asarray(node.data)
        wires = f"wires={fields['wires']}"
        match node.name:
            case "gphase":
                return f"qml.GlobalPhase({_emit_angle(-node.params[0], node)})"
            case "unitary":
                return f"qml.QubitUnitary(np.array({format_array(to_square_matrix(data))}), {wires})"
            case "diagonal":
                return f"qml.DiagonalQubitUnitary(np.array({format_array(data)}), {wires})"
            case "kraus":
                operators = data.reshape(-1, *[2 ** len(node.qubits)] * 2)
                return f"qml.QubitChannel(list(np.array({format_array(operators)})), {wires})"
            case "prepare":
                classes = [name for style, name in _PREPARATION_CLASSES.items() if style in node.style]
                if classes or 1 not in node.data:
                    return f"qml.{[*classes, 'StatePrep'][0]}(np.array({format_array(data)}), {wires})"
                digits = f"{list(node.data).index(1):0{len(node.qubits)}b}"
                return f"qml.BasisState(np.array({list(map(int, digits))}), {wires})"
            case "permutation" if len(node.qubits) == 1:
                return f"qml.Identity({wires})"
            case "permutation":
                return f"qml.Permute({self._format_list([node.qubits[to_real(i)] for i in data])}, {wires})"
            case "pauli":
                return self._emit_pauli_word(node)
            case "pauli_rotation" if "exp" in node.style:
                return f"qml.exp({self._emit_pauli_word(node)}, -0.5j * ({fields['angles']}))"
            case "pauli_rotation" if "evolve" in node.style:
                return f"qml.evolve({self._emit_pauli_word(node)}, {_emit_angle(node.params[0] / 2, node)})"
            case "pauli_rotation" if set(node.data) == {"Z"} and "pauli-rot" not in node.style:
                return f"qml.MultiRZ({fields['arguments']})"
            case "pauli_rotation":
                return f'qml.PauliRot({fields["angles"]}, "{node.data}", {wires})'
            case name if name in _CLASS_NAMES:
                return f"qml.{_CLASS_NAMES[name]}({fields['arguments']})"
            case name if name in SDK_GATES and len(node.qubits) >= SDK_GATES[name].min_qubits:
                return SDK_GATES[name].source_format.format(**fields)
        raise UntranslatableError(f"{node.name} on these wires")

    def _get_fields(self, node: Operation) -> dict[str, Any]:
        angles = [_emit_angle(angle, node) for angle in node.params]
        pauli_word = node.data if isinstance(node.data, str) else ""
        has_numbers = node.name in SDK_GATES and not pauli_word
        numbers = [to_real(complex(element)) for element in node.data] if has_numbers else []
        wires, last_wire = self._format_wires(node.qubits), self._format_wires(node.qubits[-1:])
        return {
            "angles": ", ".join(angles),
            "arguments": ", ".join([*angles, f"wires={wires}"]),
            "wires": wires,
            "all": self._format_list(node.qubits),
            "controls": self._format_list(node.qubits[:-1]),
            "last": last_wire,
            "numbers": numbers,
            "flags": list(map(bool, numbers)),
            "data": ", ".join(map(str, numbers)),
            "floats": ", ".join(format_number(float(value)) for value in numbers),
            "paulis_on_last": ", ".join(f"qml.{axis}({last_wire})" for axis in pauli_word),
        }

    def _emit_pauli_word(self, node: Operation) -> str:
        pairs = zip(str(node.data), node.qubits, strict=True)
        return _format_product([f"qml.{letter}({self._format_wires([qubit])})" for letter, qubit in pairs])


class FunctionEmitter(OperatorEmitter):
    """Emits `statements`. It raises UntranslatableError for a program that a tape cannot represent."""

    def __init__(self, program: ir.Program, labeling: str) -> None:
        super().__init__([WIRE_LABELS[labeling](i, program.num_qubits) for i in range(program.num_qubits)])
        self.statements: list[str] = []
        self._variables: dict[ir.Bit, str] = {}
        """The variable that holds each bit's last measurement."""
        self._measurement_count = 0
        outcome = list_measured_bits(program)
        body, terminal_measures = split_terminal(program.operations, outcome)
        mid_circuit_bits = get_bits(node for node in iter_measurements(program) if "mcm" in node.style)
        # Only the columns of one measurement process are guaranteed to come from the same shots.
        can_sample_wires = len(terminal_measures) == len(outcome) and mid_circuit_bits.isdisjoint(outcome)
        self._emit_body(body if can_sample_wires else program.operations, [])
        if outcome and can_sample_wires:
            wires = self._format_list([terminal_measures[bit] for bit in outcome])
            self.statements += [f"return qml.sample(wires={wires})"]
        elif outcome:
            self.statements += [f"return qml.sample([{', '.join(self._variables[bit] for bit in outcome)}])"]

    def _emit_body(self, body: Body, guards: list[str]) -> None:
        """Emit `body` under the conjunction of `guards`, since `qml.cond` documents no nested conditions."""
        for node in body:
            match node:
                case Measure() if node.is_computational:
                    for qubit, bit in zip(node.qubits, node.bits, strict=True):
                        self._variables[bit] = variable = f"m{self._measurement_count}"
                        self._measurement_count += 1
                        self.statements.append(f"{variable} = qml.measure({self._format_wires([qubit])})")
                case Operation(name="reset"):
                    call = f"qml.measure({self._format_wires(node.qubits)})"
                    if self.statements and self.statements[-1].endswith(call):
                        call = self.statements.pop()
                    self.statements.append(f"{call[:-1]}, reset=True)")
                case If():
                    self._emit_if(node, guards)
                case Block() if not _is_operator(node):
                    self._emit_body(node.body, guards)
                case Operation() | Block() if guards:
                    test = " & ".join(map(_add_parentheses, guards)) if guards[1:] else guards[0]
                    self.statements.append(f"qml.cond({test}, {self._emit_lambda((node,))})()")
                case Operation() | Block():
                    self.statements += self._emit_calls(node, can_borrow=True)
                case _:
                    raise UntranslatableError(f"this {node.kind}")

    def _emit_if(self, node: If, guards: list[str]) -> None:
        if any(isinstance(child, Measure) or is_gate(child, "reset") for child in walk([node])):
            raise UntranslatableError("a conditional measurement or reset")
        test = self._emit_condition(node.condition)
        if isinstance(test, int):
            self._emit_body(node.then if test else node.otherwise, guards)
        elif node.otherwise and not guards and all(map(_is_operator, (*node.then, *node.otherwise))):
            self.statements.append(f"qml.cond({test}, {', '.join(map(self._emit_lambda, node.bodies))})()")
        else:
            self._emit_body(node.then, [*guards, test])
            self._emit_body(node.otherwise, [*guards, f"~{_add_parentheses(test)}"])

    def _emit_lambda(self, body: Body) -> str:
        nodes = (node for node in body if isinstance(node, Operation | Block))
        calls = [call for node in nodes for call in self._emit_calls(node, can_borrow=False)]
        return f"lambda: {calls[0]}" if len(calls) == 1 else f"lambda: [{', '.join(calls)}]"

    def _emit_condition(self, condition: ir.Expression) -> str | int:
        """Return arithmetic for a comparison with a number, and else Boolean logic or its constant value."""
        variables = self._variables
        match condition:
            case Compute(operator, (Read(bits), int(value))) if operator in _COMPARISONS:
                if variables.keys() >= set(bits):
                    terms = [f"{1 << i} * " * bool(i) + variables[bit] for i, bit in enumerate(bits)]
                    return f"{' + '.join(terms)} {operator} {value}"
        logic = lower_condition(condition)
        logic = substitute_bits(logic, lambda bit: Read((bit,)) if bit in variables else 0)
        return logic if isinstance(logic, int) else self._emit_logic(logic)

    def _emit_logic(self, expression: ir.Expression) -> str:
        if isinstance(expression, Read):
            return self._variables[expression.bits[0]]
        assert isinstance(expression, Compute)
        operands = [_add_parentheses(self._emit_logic(operand)) for operand in expression.operands]
        is_negation = expression.operator == "not"
        return f"~{operands[0]}" if is_negation else _LOGIC_OPERATORS[expression.operator].join(operands)


emit_function = lru_cache(maxsize=16)(FunctionEmitter)


def list_measured_bits(program: ir.Program) -> list[ir.Bit]:
    measured_bits = get_bits(iter_measurements(program))
    return [bit for bit in program.bits if bit in measured_bits]


def format_literal(labels: object) -> str:
    return repr(labels).replace("'", '"')


def _add_parentheses(text: str) -> str:
    return f"({text})" if " " in text else text


def _format_product(factors: Sequence[str]) -> str:
    return factors[0] if len(factors) == 1 else f"qml.prod({', '.join(factors)})"


def _is_operator(node: Instruction) -> bool:
    """Return whether `node` can be a factor of a product."""
    return is_unitary((node,)) and not any(is_gate(child, "barrier", "prepare") for child in walk([node]))


def _is_quantum_function(node: Operation | Block) -> bool:
    """Return whether to emit `node` as a function, which `qml.adjoint` and `qml.ctrl` accept but `qml.pow` does not."""
    has_style = isinstance(node, Block) and "function" in node.style and bool(node.modifiers)
    return has_style and not has_modifier(node, "power")


def _emit_angle(angle: Angle, node: Operation) -> str:
    text = format_angle(_replace_symbols(angle), "np.{name}({arguments})").replace("np.atan", "np.arctan")
    return f"qml.numpy.array({text}, requires_grad=True)" if "trainable" in node.style else text


def _replace_symbols(angle: Angle) -> Angle:
    """Replace each symbol with a lookup in `values`, since PennyLane has no symbols."""
    if isinstance(angle, ir.Formula):
        return replace(angle, operands=tuple(map(_replace_symbols, angle.operands)))
    return ir.Symbol(f"values[{angle.name!r}]") if isinstance(angle, ir.Symbol) else float(angle)
