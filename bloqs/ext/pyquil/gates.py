"""The gates of the table as Quil instructions."""

from dataclasses import dataclass
from numbers import Integral

from pyquil import quilbase
from pyquil.quilatom import Expression, FormalArgument, Qubit, QubitDesignator, QubitPlaceholder

from bloqs.ext.factory import make_gate_namespace
from bloqs.gate import Gate, Scalar
from bloqs.recipes.quil import recipe


@dataclass(frozen=True)
class QuilGate:
    """A gate with bound angles. Call it with qubits."""

    gate: Gate
    angles: tuple[Scalar, ...]

    def __call__(self, *qubits: QubitDesignator) -> quilbase.Gate:
        """Return a standard gate if Quil has one, and otherwise a call of the DEFGATE."""
        # RV is never a standard gate, and has no decomposition for symbolic angles.
        if self.gate.name != "rv" and len(recipe_gates := self.decomposed(*qubits)) == 1:
            return recipe_gates[0]
        return self.defined(*qubits)

    def defined(self, *qubits: QubitDesignator) -> quilbase.Gate:
        """Return a call of the DEFGATE from `get_custom_get_definitions`."""
        return quilbase.Gate(self.gate.class_name, self.angles, self._convert_qubits(qubits))

    def decomposed(self, *qubits: QubitDesignator) -> list[quilbase.Gate]:
        """Return standard gates without modifiers, which need no DEFGATE and run on every PyQuil simulator."""
        targets = self._convert_qubits(qubits)
        return [
            quilbase.Gate(gate.name, gate.params, [targets[index] for index in gate.qubits])
            for gate in recipe(self.gate.name, self.angles)
        ]

    def _convert_qubits(self, qubits: tuple[QubitDesignator, ...]) -> list[QubitDesignator]:
        targets = [self._to_qubit(qubit) for qubit in qubits]
        self.gate.check_qubits(targets)
        return targets

    def _to_qubit(self, value: object) -> QubitDesignator:
        if isinstance(value, Qubit | QubitPlaceholder | FormalArgument):
            return value
        if isinstance(value, Integral) and int(value) >= 0:
            return Qubit(int(value))
        raise TypeError(f"{self.gate.title} acts on qubits or indices from 0, but got {value!r}")


Gates = make_gate_namespace(QuilGate, Expression)
