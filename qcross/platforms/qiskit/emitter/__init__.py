"""Emits gates, registers and angles as Qiskit source, for circuit.py.j2."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from bloqs import GATES
from qcross.platforms.qiskit.emitter.expressions import list_reachable_cases
from qcross.platforms.qiskit.emitter.scopes import Scope, get_variables
from qcross.platforms.qiskit.features import DIRECTIVES, LABELLED_GATES, get_controlled_class, has_style
from qcross.platforms.rendering import format_angle, format_array, format_string, to_square_matrix
from qcross.program import Block, For, Modifier, Operation, Program, Register, walk
from qcross.program.angles import Angle, Formula, Symbol, iterate_symbols
from qcross.program.editing import get_unused_name
from qcross.program.instructions import get_targets

_GATES_WITHOUT_METHOD = frozenset(
    {"u1", "u2", "u3", "cu1", "cu3", "xx_plus_yy", "xx_minus_yy", "c3x", "c3sx", "rc3x", "c4x"}
)

_LITTLE_ENDIAN = frozenset(
    {"unitary", "diagonal", "pauli", "pauli_rotation", "prepare", "initialize", "kraus", "fourier"}
)
"""Operations whose first qubit is the least significant in Qiskit."""

_CLASSES = {
    "gphase": "GlobalPhaseGate", "unitary": "UnitaryGate", "diagonal": "DiagonalGate", "pauli": "PauliGate",
    "permutation": "PermutationGate", "prepare": "StatePreparation", "fourier": "QFTGate",
    "modular_adder": "ModularAdderGate", "ucry": "UCRYGate", "ucrz": "UCRZGate",
}  # fmt: skip
_METHODS = {"unitary": "unitary", "pauli": "pauli", "prepare": "prepare_state", "initialize": "initialize"}
_LABEL = 'label="marked"'
_STYLED_CLASSES = ("labelled", "isometry", "preparation", "unpreparation")


def emit_circuit_arguments(program: Program) -> list[str]:
    bit_registers = [register for register in program.registers if register.kind != "variable"]
    qubits = program.qubit_registers or (Register(get_unused_name(program, "q"), program.num_qubits),)
    all_registers, default_names = (*qubits, *bit_registers), "qc"[: 1 + len(bit_registers)]
    signature = [(register.name, register.kind) for register in all_registers]
    if signature == [(name, "plain") for name in default_names]:
        return [str(register.size) for register in all_registers]
    return [
        f"[{', '.join([f'{bit}()'] * register.size)}]"
        if register.kind == "loose"
        else f"{kind}Register({register.size}, {format_string(register.name)})"
        for kind, bit, registers in (("Quantum", "Qubit", qubits), ("Classical", "Clbit", bit_registers))
        for register in registers
    ]


def emit_operation(node: Operation, scope: Scope) -> str:
    """Return the statement for `node` after "circuit.", or "" for a directive that `scope` disallows."""
    control_count = len(node.qubits) - len(get_targets(node))
    wires = scope.map_qubits(node.qubits)
    if node.name in DIRECTIVES:
        arguments = ", ".join(map(str, [100, wires[-1]] if node.name == "delay" else wires))
        return "" if scope.allowed_nodes == "gates" else f"{node.name}({arguments})"
    if scope.allowed_nodes == "gates":  # Isometry is not a Gate subclass.
        node = replace(node, style=tuple(style for style in node.style if style != "isometry"))
    if node.name in _LITTLE_ENDIAN:
        wires[control_count:] = wires[control_count:][::-1]
    if not node.modifiers and not any(has_style(node, style) for style in _STYLED_CLASSES):
        if node.name == "gphase" and "phase-gate" not in node.style:
            return f"global_phase += {_emit_arguments(node)[0]}"
        if node.name in _METHODS:
            return f"{_METHODS[node.name]}({_emit_arguments(node)[0]}, {wires})"
        if node.name == "reset" or (node.name in GATES and node.name not in _GATES_WITHOUT_METHOD):
            return f"{node.name}({', '.join([*_emit_arguments(node), *map(str, wires)])})"
    return f"append({_emit_gate(node)}, {wires})"


def emit_modifiers(gate: str, node: Operation | Block, modifiers: Sequence[Modifier]) -> str:
    """Apply `modifiers` to the source `gate`. With both annotation styles, the innermost is a method call."""
    is_mixed = "annotated-argument" in node.style and len(modifiers) > 1
    annotation_count = len(modifiers) - is_mixed if "annotated" in node.style else 0
    for modifier in reversed(modifiers[annotation_count:]):
        arguments = _emit_modifier_arguments(modifier)
        if modifier.kind == "control" and "labelled" in node.style:
            arguments.append(_LABEL)
        if "annotated-argument" in node.style:
            arguments.append("annotated=True")
        elif modifier.kind == "control":  # The default depends on the release and the gate.
            arguments.append("annotated=False")
        gate += f".{modifier.kind}({', '.join(arguments)})"
    annotations = [_emit_annotation(modifier) for modifier in reversed(modifiers[:annotation_count])]
    if has_style(node, "layered") or not annotations:
        return reduce("AnnotatedOperation({}, {})".format, annotations, gate)
    return f"AnnotatedOperation({gate}, [{', '.join(annotations)}])"


def _emit_annotation(modifier: Modifier) -> str:
    return f"{modifier.kind.title()}Modifier({', '.join(_emit_modifier_arguments(modifier))})"


def _emit_modifier_arguments(modifier: Modifier) -> list[str]:
    if modifier.kind == "control":
        state = "".join(map(str, reversed(modifier.state)))
        return [str(len(state)), *([f'ctrl_state="{state}"'] if "0" in state else [])]
    return [f"{modifier.exponent:g}"] if modifier.kind == "power" else []


def _emit_gate(node: Operation) -> str:
    arguments, modifiers = _emit_arguments(node), node.modifiers
    label = f", {_LABEL}" if "labelled" in node.style and node.name in LABELLED_GATES else ""
    if has_style(node, "ctrl_state"):
        class_name = get_controlled_class(node) or ""
        arguments += _emit_modifier_arguments(modifiers[-1])[0 if class_name.startswith("MC") else 1 :]
        gate, modifiers = f"library.{class_name}Gate({', '.join(arguments)}{label})", modifiers[:-1]
    else:
        gate = _emit_base_gate(node, ", ".join(arguments), label)
    return emit_modifiers(gate.replace("(, ", "("), node, modifiers)


def _emit_base_gate(node: Operation, arguments: str, label: str) -> str:
    """`label` is empty, or the source of a trailing keyword argument with its comma."""
    if has_style(node, "preparation"):
        return f"library.StatePreparation({format_array(to_square_matrix(node.data)[:, 0])}{label})"
    if has_style(node, "unpreparation"):
        amplitudes = format_array(to_square_matrix(node.data)[0].conj())
        return f"library.StatePreparation({amplitudes}{label}).inverse()"
    if has_style(node, "isometry"):
        return f"library.Isometry(np.array({arguments}), 0, 0)"
    if node.name == "kraus":
        return f"Kraus(list(np.array({arguments})))"
    if node.name == "pauli_rotation":
        pauli, angle = f"Pauli({format_string(node.data)})", node.params[0]
        if "pauli-product" in node.style:
            return f"library.PauliProductRotationGate({pauli}, {_emit_angle(angle, node)}{label})"
        return f"library.PauliEvolutionGate({pauli}, {_emit_angle(angle / 2, node)}{label})"
    return f"library.{_CLASSES.get(node.name) or GATES[node.name].title + 'Gate'}({arguments}{label})"


def _emit_arguments(node: Operation) -> list[str]:
    angles, qubit_count = [_emit_angle(angle, node) for angle in node.params], len(get_targets(node))
    match node.name:
        case "unitary":
            return [format_array(to_square_matrix(node.data))]
        case "kraus":
            return [format_array(np.reshape(node.data, (-1, 2**qubit_count, 2**qubit_count)))]
        case "fourier":
            return [str(qubit_count)]
        case "modular_adder":
            return [str(qubit_count // 2)]
    if node.data:
        return [format_string(node.data) if isinstance(node.data, str) else format_array(node.data)]
    return angles


def _emit_angle(angle: Angle, node: Operation) -> str:
    source = format_angle(_convert_angle(angle, "numpy" in node.style), "np.{name}({arguments})")
    return re.sub(r"np\.abs\b", "abs", source)


def _convert_angle(angle: Angle, has_numpy_scalars: bool) -> Angle:
    """Rewrite `angle` with the functions that a ParameterExpression has."""
    if isinstance(angle, Symbol):
        return angle
    if not isinstance(angle, Formula):
        return Formula("float64", (angle,)) if has_numpy_scalars else angle
    operands = tuple(_convert_angle(operand, has_numpy_scalars) for operand in angle.operands)
    if angle.operator == "**" and isinstance(power := angle.operands[1], float) and power.is_integer():
        return Formula("**", (operands[0], int(power)))  # Any float would make a negative base complex.
    if angle.operator == "sqrt":
        return Formula("**", (*operands, 0.5))
    return Formula("arctan" if angle.operator == "atan" else angle.operator, operands)


def is_index_used(loop: For) -> bool:
    angles = (angle for node in walk(loop.body) if isinstance(node, Operation) for angle in node.params)
    return any(symbol.name == loop.index for angle in angles for symbol in iterate_symbols(angle))


def emit_loop_values(values: tuple[int, ...]) -> str:
    """Emit `values` as a range if possible, since Qiskit has a separate code path for ranges."""
    step = values[1] - values[0] if len(values) > 1 else 1
    if values == tuple(range(len(values))):
        return f"range({len(values)})"
    if step and values == tuple(value_range := range(values[0], values[-1] + (1 if step > 0 else -1), step)):
        return repr(value_range)
    return str(list(values))


_EMITTERS = (emit_circuit_arguments, emit_loop_values, emit_modifiers, emit_operation, format_string)
TEMPLATE_GLOBALS = {
    helper.__name__: helper
    for helper in (*_EMITTERS, Scope, get_variables, is_index_used, list_reachable_cases)
}
