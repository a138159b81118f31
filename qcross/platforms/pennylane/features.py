"""The features and styles that a tape can express, and queries on programs."""

from collections.abc import Callable, Iterator

from bloqs import GATES
from qcross.platforms.pennylane.gates import SDK_GATES
from qcross.program import Block, Instruction, Measure, Operation, Program, walk
from qcross.program.features import get_gate_features

_GENERAL_GATES = "gphase barrier unitary diagonal permutation pauli pauli_rotation prepare kraus reset"
_FEATURES = """
    wide-gate qubit-registers channel symbol formula odd-name
    control open-control multi-control inverse power fractional-power stacked-modifiers
    measure mid-measure partial-measure rewritten-bit unwritten-bit variable
    if else expression wide-read block nested inner-measure empty-body
"""
CAPABILITIES = get_gate_features(*GATES, *SDK_GATES, _GENERAL_GATES).union(_FEATURES.split())
_CHANNELS = [name for name, gate in SDK_GATES.items() if not gate.definition.is_unitary]
NOISE = get_gate_features("kraus", *_CHANNELS)
MID_CIRCUIT = get_gate_features("reset") | {"mid-measure", "if", "style:mcm", "variable"}
"""The features that need `qml.measure`."""
NON_UNITARY = NOISE | MID_CIRCUIT | get_gate_features("prepare") | {"channel"}
CLIFFORD = get_gate_features("id x y z h s sdg sx sxdg cx cy cz swap iswap dcx")
NO_MATRIX = get_gate_features(
    "permutation qml_flip_sign qml_adder qml_phase_adder qml_rx_sequence",
    "qml_select qml_select_rx qml_select_ry qml_select_rz",
)
"""Operators without a matrix. `qml.simplify` may put them into a sum, which is imported through its matrix."""


def is_gate(node: Instruction, *names: str) -> bool:
    return isinstance(node, Operation) and node.name in names


def has_modifier(node: Instruction, *kinds: str) -> bool:
    return isinstance(node, Operation | Block) and any(modifier.kind in kinds for modifier in node.modifiers)


STYLES: dict[str, Callable[[Instruction], bool]] = {
    "mcm": lambda node: isinstance(node, Measure),
    "trainable": lambda node: isinstance(node, Operation) and bool(node.params),
    "eager": lambda node: has_modifier(node, "inverse", "power"),
    **dict.fromkeys(("generic-control", "work-wires"), lambda node: has_modifier(node, "control")),
    "function": lambda node: isinstance(node, Block) and bool(node.modifiers),
    **dict.fromkeys(("exp", "evolve", "pauli-rot"), lambda node: is_gate(node, "pauli_rotation")),
    **dict.fromkeys(("embedding", "mottonen"), lambda node: is_gate(node, "prepare")),
}


def iter_gates(program: Program) -> Iterator[Operation]:
    return (node for node in walk(program.operations) if isinstance(node, Operation))


def iter_measurements(program: Program) -> Iterator[Measure]:
    return (node for node in walk(program.operations) if isinstance(node, Measure))


def has_noise(program: Program) -> bool:
    return not program.features.isdisjoint(NOISE)


def is_fully_sampled(program: Program) -> bool:
    """Return whether the tape samples every wire in order, as `to_openqasm` assumes by default."""
    sampled_qubits = [node.qubits for node in iter_measurements(program) if "mcm" not in node.style]
    return sampled_qubits == [tuple(range(program.num_qubits))]


def count_mid_measurements(program: Program) -> int:
    """Return an upper bound on the number of `qml.measure` calls."""
    if program.features.isdisjoint(MID_CIRCUIT):
        return 0
    reset_count = sum(node.name == "reset" for node in iter_gates(program))
    return reset_count + sum(len(node.qubits) for node in iter_measurements(program))
