"""Emits one gate on its qubits."""

import cmath
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bloqs import GATES
from bloqs.recipes.cirq import Part, recipe
from qcross.platforms.cirq.gates import CIRQ_GATES, SHIFTED_GATES
from qcross.platforms.rendering import format_array, format_number, to_square_matrix
from qcross.program import Angle, Formula, Operation, evaluate_angle
from qcross.program.instructions import get_targets

type AngleFormatter = Callable[[Angle], str]

_GENERAL_GATES = {
    "pauli": 'cirq.DensePauliString("{data}")',
    "delay": "cirq.WaitGate(cirq.Duration(nanos=10))",
}
_GATES_WITHOUT_POWERS = frozenset({"cswap", "permutation", "delay", "gphase"})


class _SymbolicMath:
    """The math functions for decomposing RV with symbolic angles."""

    def sqrt(self, x: Angle, /) -> Formula:
        return Formula("sqrt", (x,))

    def atan2(self, y: Angle, x: Angle, /) -> Formula:
        return Formula("atan2", (y, x))


def emit_operations(node: Operation, shape: tuple[int, ...], format_angle: AngleFormatter) -> list[str]:
    """Return `node`, without its modifiers, as Cirq operations in time order."""
    targets = get_targets(node)
    if node.name == "gphase":
        return [f"cirq.global_phase_operation({_emit_phase(node.params[0], format_angle)})"]
    if node.name == "reset":
        return [f"cirq.reset({emit_qubits(targets)})"]
    if node.name in GATES and not is_qasm_u(node):
        recipe_gates = recipe(node.name, node.params, maths=_SymbolicMath())
        gates = [(_emit_part(gate, format_angle), [targets[i] for i in gate.qubits]) for gate in recipe_gates]
        return [_emit_application(gate, qubits) for gate, qubits in gates]
    gate = _emit_gate(node, tuple(shape[qubit] for qubit in targets), format_angle)
    return [_emit_application(gate, targets)]


def supports_powers(node: Operation) -> bool:
    """Return whether `**` on `node`'s gate accepts any integer exponent, and not only -1."""
    if node.name in CIRQ_GATES:
        return CIRQ_GATES[node.name].supports_powers
    return node.name not in _GATES_WITHOUT_POWERS and not is_qasm_u(node)


def can_use_qasm_u(node: Operation) -> bool:
    """Return whether `node` is a U with θ in [0, 2π). QasmUGate reduces θ modulo 2π, which can flip the sign."""
    return node.name in ("u", "u3") and 0 <= evaluate_angle(node.params[0]) < 2 * math.pi


def is_qasm_u(node: Operation) -> bool:
    is_numeric = all(isinstance(angle, float) for angle in node.params)
    return "qasm-u" in node.style and can_use_qasm_u(node) and is_numeric


def emit_qubits(qubits: Sequence[int]) -> str:
    return ", ".join(f"q{qubit}" for qubit in qubits)


def _get_fields(node: Operation, shape: tuple[int, ...], format_angle: AngleFormatter) -> dict[str, Any]:
    """Return the fields of `CirqGate.source`."""
    gate_data = node.data
    text = gate_data if isinstance(gate_data, str) else ", ".join(format_array(value) for value in gate_data)
    return {
        "angles": ", ".join(map(format_angle, node.params)),
        "exponents": [format_angle(angle / math.pi) for angle in node.params],
        "data": text,
        "shift": f", global_shift={text}" if node.name in SHIFTED_GATES and gate_data[0] else "",
        "axes": ", ".join(f"cirq.{axis.upper()}, {axis.islower()}" for axis in text[:2]),
        "width": len(shape),
        "dimension": f", dimension={shape[0]}" if shape[0] != 2 else "",
    }


def _emit_application(gate: str, qubits: Sequence[int]) -> str:
    return f"{gate}{'.on' if gate.endswith(')') else ''}({emit_qubits(qubits)})"


def _emit_phase(angle: Angle, format_angle: AngleFormatter) -> str:
    if isinstance(angle, float):
        return f"np.exp(1j * {format_number(angle)})"
    return f"1j ** ({format_angle(angle * (2 / math.pi))})"


def _emit_part(part: Part, format_angle: AngleFormatter) -> str:
    keywords = (f"{name}={format_angle(value)}" for name, value in part.kwargs.items())
    arguments = [*map(format_angle, part.args), *keywords]
    gate = f"cirq.{part.attribute}" + (f"({', '.join(arguments)})" if part.is_call else "")
    return gate + (f".controlled({part.controls if part.controls > 1 else ''})" if part.controls else "")


def _emit_gate(node: Operation, shape: tuple[int, ...], format_angle: AngleFormatter) -> str:
    gate_data = np.asarray(node.data)
    match node.name:
        case "u" | "u3":
            exponents = ", ".join(format_angle(angle / math.pi) for angle in node.params)
            return f"cirq.circuits.qasm_output.QasmUGate({exponents})"
        case "unitary":
            qudits = f", qid_shape={shape}" if set(shape) != {2} else ""
            return f"cirq.MatrixGate(np.array({format_array(to_square_matrix(gate_data))}){qudits})"
        case "kraus":
            operators = gate_data.reshape(-1, math.prod(shape), math.prod(shape))
            return f"cirq.KrausChannel(list(np.array({format_array(operators)})))"
        case "initialize":
            return f"cirq.StatePreparationChannel(np.array({format_array(gate_data)}))"
        case "diagonal":
            prefixes = {2: "TwoQubit", 3: "ThreeQubit"} if "fixed-width" in node.style else {}
            phases = ", ".join(format_number(cmath.phase(element)) for element in gate_data)
            return f"cirq.{prefixes.get(len(shape), '')}DiagonalGate([{phases}])"
        case "permutation":  # Cirq lists destination indices, and `node.data` lists source indices.
            return f"cirq.QubitPermutationGate({np.argsort(gate_data.real).tolist()})"
        case "pauli_rotation":
            half_angle = node.params[0] / 2
            phasor = Operation("cirq_pauli_phasor", (), (half_angle, -half_angle), data=node.data)
            return _emit_gate(phasor, shape, format_angle)
    source = _GENERAL_GATES.get(node.name) or CIRQ_GATES[node.name].source
    return source.format(**_get_fields(node, shape, format_angle))
