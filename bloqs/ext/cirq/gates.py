"""Cirq gates built from `bloqs.recipes.cirq`."""

from collections.abc import Sequence, Set
from typing import Any

import cirq
import sympy

from bloqs.ext.factory import make_gate_namespace
from bloqs.gate import Gate, Matrix, Scalar
from bloqs.recipes.cirq import Part, recipe
from bloqs.table import find_gate


@cirq.value_equality
class CompositeGate(cirq.Gate):
    """A gate of `GATES` that decomposes into several Cirq gates."""

    def __init__(self, name: str, angles: Sequence[Scalar] = (), inverted: bool = False) -> None:
        self._gate = find_gate(name)
        self._gate.check_angles(angles)
        self._angles = tuple(map(_normalize_angle, angles))
        self._is_inverted = inverted

    def on(self, *qubits: cirq.Qid) -> cirq.Operation:
        """Return a subcircuit of built-in Cirq gates, whose JSON can be read without bloqs."""
        self._gate.check_qubits(qubits)
        self.validate_args(qubits)
        if len(qubits) == 1 and self._is_parameterized_():
            # In Cirq 1.8, `cirq.unitary` raises TypeError for a one-qubit subcircuit with resolved symbols.
            # RV's decomposition also contains atan2, which Cirq's JSON cannot write.
            return cirq.GateOperation(self, qubits)
        # A subcircuit sorts its qubits. Mapping from LineQubits preserves the order of `qubits`.
        line_qubits = cirq.LineQubit.range(len(qubits))
        return cirq.CircuitOperation(cirq.FrozenCircuit(self._decompose_(line_qubits))).with_qubits(*qubits)

    def _num_qubits_(self) -> int:
        return self._gate.num_qubits

    def _decompose_(self, qubits: Sequence[cirq.Qid]) -> list[cirq.Operation]:
        operations = [
            _build_native_gate(recipe_gate).on(*(qubits[index] for index in recipe_gate.qubits))
            for recipe_gate in recipe(self._gate.name, self._angles, maths=sympy)
        ]
        return [cirq.inverse(op) for op in reversed(operations)] if self._is_inverted else operations

    def _has_unitary_(self) -> bool:
        return not self._is_parameterized_()

    def _unitary_(self) -> Matrix | None:
        if self._is_parameterized_():
            return None
        matrix = self._gate.matrix(*self._angles)
        return matrix.conj().T if self._is_inverted else matrix.copy()

    def __pow__(self, exponent: Scalar) -> "CompositeGate":
        if exponent not in (1, -1):
            return NotImplemented
        return CompositeGate(self._gate.name, self._angles, self._is_inverted != (exponent == -1))

    def _is_parameterized_(self) -> bool:
        return cirq.is_parameterized(self._angles)

    def _parameter_names_(self) -> Set[str]:
        return cirq.parameter_names(self._angles)

    def _resolve_parameters_(self, resolver: cirq.ParamResolver, recursive: bool) -> "CompositeGate":
        angles = [resolver.value_of(angle, recursive) for angle in self._angles]
        return CompositeGate(self._gate.name, angles, self._is_inverted)

    def _value_equality_values_(self) -> tuple[object, ...]:
        return self._gate.name, self._angles, self._is_inverted

    def _json_dict_(self) -> dict[str, Any]:
        return {"name": self._gate.name, "angles": self._angles, "inverted": self._is_inverted}

    @classmethod
    def _json_namespace_(cls) -> str:
        return "bloqs"

    def __str__(self) -> str:
        angles = f"({', '.join(map(str, self._angles))})" if self._angles else ""
        return self._gate.title + angles + ("**-1" if self._is_inverted else "")

    def __repr__(self) -> str:
        return f"bloqs.ext.cirq.CompositeGate({self._gate.name!r}, {self._angles!r}, {self._is_inverted})"


def _normalize_angle(angle: Scalar) -> Scalar:
    """Convert a constant `angle` to float, because Cirq treats even `sympy.pi` as an unresolved parameter."""
    return angle if cirq.parameter_names(angle) else float(angle)


def _build_native_gate(recipe_gate: Part) -> cirq.Gate:
    attribute = getattr(cirq, recipe_gate.attribute)
    gate: cirq.Gate = attribute(*recipe_gate.args, **recipe_gate.kwargs) if recipe_gate.is_call else attribute
    return gate.controlled(recipe_gate.controls) if recipe_gate.controls else gate


def _build_gate(gate: Gate, angles: tuple[Scalar, ...]) -> cirq.Gate:
    gate_specs = recipe(gate.name, [_normalize_angle(angle) for angle in angles], maths=sympy)
    return _build_native_gate(gate_specs[0]) if len(gate_specs) == 1 else CompositeGate(gate.name, angles)


def _resolve_json_type(cirq_type: str) -> type[CompositeGate] | None:
    return CompositeGate if cirq_type == cirq.json_cirq_type(CompositeGate) else None


# Lets `cirq.read_json` read a CompositeGate without qubits, or a symbolic one-qubit CompositeGate.
cirq.DEFAULT_RESOLVERS.append(_resolve_json_type)

Gates = make_gate_namespace(_build_gate, sympy.Expr)
