import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from qcross.formats.libraries import PHASE_OFFSETS, QELIB1, QELIB1_EXTENSIONS, STDGATES
from qcross.program import Angle, Block, Operation
from qcross.program.gates import GATE_DEFINITIONS


@dataclass(frozen=True)
class Gate:
    num_params: int
    num_qubits: int
    apply: Callable[[Sequence[Angle], tuple[int, ...]], Operation | Block]
    is_redefinable: bool = False
    """The gate is not in the specification, so the text may redefine its name."""
    operation_count: int = 1
    """The number of operations that one call expands to."""
    is_periodic: bool = False
    """Adding 2π to a parameter changes only the global phase."""


def _make_gate(name: str, *, is_redefinable: bool = False) -> Gate:
    definition = GATE_DEFINITIONS[name]
    return Gate(
        definition.num_params,
        definition.num_qubits or 0,
        lambda angles, qubits: Operation(name, qubits, tuple(angles)),
        is_redefinable,
        is_periodic=definition.num_qubits in (0, 1) or name == "cp",
    )


def _make_gate_with_phase(name: str) -> Gate:
    """Return the single-qubit gate `name`, multiplied by its phase in `PHASE_OFFSETS`."""
    base_gate = _make_gate(name)

    def apply_gate(angles: Sequence[Angle], qubits: tuple[int, ...]) -> Block:
        phase = Operation("gphase", (), (PHASE_OFFSETS[name](*angles),))
        return Block((phase, base_gate.apply(angles, qubits)), qubits)

    return Gate(base_gate.num_params, 1, apply_gate, is_periodic=True)


IDENTITY_GATE = Gate(1, 1, lambda _, qubits: Operation("id", qubits), is_redefinable=True)
DELAY = Gate(1, 1, lambda _, qubits: Operation("delay", qubits))
GPHASE_GATE = _make_gate("gphase")

BUILTINS: Mapping[int, Mapping[str, Gate | float]] = {
    2: {"U": _make_gate("u"), "CX": _make_gate("cx"), "pi": math.pi},
    3: {
        "U": _make_gate_with_phase("u"),
        **dict.fromkeys(("pi", "π"), math.pi),
        **dict.fromkeys(("tau", "τ"), math.tau),
        **dict.fromkeys(("euler", "\N{SCRIPT SMALL E}", "\N{EULER CONSTANT}"), math.e),
    },
}
LIBRARIES: Mapping[tuple[int, str], Mapping[str, Gate]] = {
    (2, "qelib1.inc"): {
        **{name: _make_gate(gate) for name, gate in QELIB1.items()},
        **{name: _make_gate(gate, is_redefinable=True) for name, gate in QELIB1_EXTENSIONS.items()},
        "u0": IDENTITY_GATE,
    },
    (3, "stdgates.inc"): {
        **{name: _make_gate(gate) for name, gate in STDGATES.items()},
        "u2": _make_gate_with_phase("u2"),
        "u3": _make_gate_with_phase("u3"),
    },
}
