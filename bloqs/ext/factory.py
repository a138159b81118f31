"""The calling convention that the SDKs' `Gates` namespaces share."""

import cmath
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Complex
from types import SimpleNamespace
from typing import Any, TypeAlias

from bloqs.gate import Gate, Scalar
from bloqs.table import GATES

# Converts a gate and its angles to a callable that takes qubits.
Builder: TypeAlias = Callable[[Gate, tuple[Scalar, ...]], Callable[..., Any]]


@dataclass(frozen=True, repr=False)
class GateFactory:
    """A callable that takes angles, then qubits. Without angles, `CHGate(a, b)` abbreviates `CHGate()(a, b)`."""

    gate: Gate
    build_gate: Builder
    symbol_type: type

    def __call__(self, *args: Any) -> Any:
        if args and not self.gate.params:
            self.gate.check_qubits(args)
            return self.build_gate(self.gate, ())(*args)
        self.gate.check_angles(args)
        return self.build_gate(self.gate, tuple(map(self._to_angle, args)))

    def __repr__(self) -> str:
        return f"Gates.{self.gate.class_name}"

    def _to_angle(self, value: object) -> Scalar:
        if isinstance(value, self.symbol_type):
            return value
        # Complex rather than Real, because PyQuil returns every number as a complex.
        if not isinstance(value, Complex):
            raise TypeError(f"{self.gate.title} takes numbers or symbols as angles, but got {value!r}")
        complex_value = complex(value)
        if complex_value.imag or not cmath.isfinite(complex_value):
            raise ValueError(f"{self.gate.title} takes finite real angles, but got {value!r}")
        return complex_value.real


def make_gate_namespace(build_gate: Builder, symbol_type: type) -> SimpleNamespace:
    """Return a factory for each gate in `GATES`, named after its Qiskit class."""
    factories = {gate.class_name: GateFactory(gate, build_gate, symbol_type) for gate in GATES.values()}
    return SimpleNamespace(**factories)
