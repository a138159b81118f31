"""Predicates that known_bugs.toml names. Each takes the program and the options of the build call and the step."""

import math
from collections import defaultdict
from operator import sub

from qcross.formats.errors import UnsupportedText
from qcross.platforms import Options
from qcross.platforms.pennylane.features import is_fully_sampled, iter_gates, iter_measurements
from qcross.platforms.pennylane.steps.expected_programs import select_terms
from qcross.platforms.pennylane.steps.formats import QASM3_WRITER
from qcross.platforms.pennylane.steps.simulators import has_multiple_terms, has_scaled_identity_term  # noqa: F401
from qcross.program import Block, Measure, Operation, Program, evaluate_angle, walk
from qcross.program.features import get_gate_features
from qcross.program.instructions import get_targets

_GATES_WITH_BASIS = get_gate_features("x y z s t sx rx ry rz p cx cy cz crx cry crz cp ccx ccz")
"""The gates whose `basis` names a Pauli axis."""
_PRODUCT_GATES = ("cu", "dcx", "rccx", "rc3x", "xx_plus_yy", "xx_minus_yy")
_PHASE_PARAMETERS = dict.fromkeys(("p", "u1", "u2", "cp", "cu1"), slice(2))
_PHASE_PARAMETERS |= dict.fromkeys(("u", "u3", "cu", "cu3"), slice(1, 3))


def has_multiple_wires(program: Program, _options: Options) -> bool:
    return program.num_qubits > 1


def has_multiple_operations(program: Program, _options: Options) -> bool:
    return program.size > 1


def has_one_wire_flip_sign(program: Program, _options: Options) -> bool:
    return any(node.name == "qml_flip_sign" and len(get_targets(node)) == 1 for node in iter_gates(program))


def has_odd_multiple_of_quarter_pi(program: Program, _options: Options) -> bool:
    """Decomposing a multi-wire gate or a power halves angles, so any multiple of π/4 matches there."""
    is_halved = program.num_qubits > 1 or "power" in program.features
    period = math.pi / 4 if is_halved else math.pi / 2
    angles = (evaluate_angle(angle) for node in iter_gates(program) for angle in node.params)
    has_t_gate = not program.features.isdisjoint(get_gate_features("t tdg"))
    return has_t_gate or any(abs(math.remainder(angle - math.pi / 4, period)) < 1e-5 for angle in angles)


def has_two_gates_without_basis(program: Program, _options: Options) -> bool:
    gates = (node for node in program.operations if isinstance(node, Operation) and not node.modifiers)
    basis_count = sum(get_gate_features(node.name) <= _GATES_WITH_BASIS for node in gates)
    return len(program.operations) - basis_count > 1


def has_two_pi_phase(program: Program, _options: Options) -> bool:
    """At an odd multiple of 2π, a phase gate and RZ differ in sign. Any adder may decompose into one."""

    def is_two_pi_phase(node: Operation) -> bool:
        phase = sum(map(evaluate_angle, node.params[_PHASE_PARAMETERS.get(node.name, slice(0))]), 0.0)
        if node.name == "qml_pcphase":  # It decomposes into phase gates of twice its angle.
            phase = 2 * evaluate_angle(node.params[0])
        return node.name.endswith("adder") or abs(math.remainder(phase - math.tau, 2 * math.tau)) < 1e-4

    return any(map(is_two_pi_phase, iter_gates(program)))


def has_interleaved_factors(program: Program, _options: Options) -> bool:
    """A factor can lie between two overlapping ones only in a product of three factors on three wires."""
    blocks = (node for node in walk(program.operations) if isinstance(node, Block))
    return any(len(block.body) > 2 and len(get_targets(block)) > 2 for block in blocks)


def has_u2_equal_to_rx(program: Program, _options: Options) -> bool:
    return _has_gate_with_angles(program, {"u2"}, (math.pi / 2, -math.pi / 2))


def has_hadamard_rot(program: Program, _options: Options) -> bool:
    return _has_gate_with_angles(program, {"qml_rot", "qml_crot"}, (math.pi, math.pi / 2, 0))


def has_only_zero_wire_gates(program: Program, _options: Options) -> bool:
    return "control" not in program.features and not any(node.qubits for node in iter_gates(program))


def has_only_unmodified_products(program: Program, options: Options) -> bool:
    """Return whether products have no other modifier, as in the reduced form of a bug common to all products."""
    nodes = (node for node in walk(program.operations) if isinstance(node, Operation | Block))
    return not any(
        (isinstance(node, Block) or node.name not in _PRODUCT_GATES) and node.modifiers for node in nodes
    ) and not (has_interleaved_factors(program, options) or has_two_pi_phase(program, options))


def has_multi_bit_register(program: Program, _options: Options) -> bool:
    """Writing one bit overwrites its register, which is harmless in a one-bit register."""
    return any(register.size > 1 for register in program.registers)


def has_displaced_sampled_wire(program: Program, _options: Options) -> bool:
    """Return whether the tape samples a wire whose index in order of first use differs from its number."""
    wires = _list_wires_by_first_use(program)
    samples = (node for node in iter_measurements(program) if "mcm" not in node.style)
    sampled_wires = (wire for node in samples for wire in node.qubits)
    return not is_fully_sampled(program) and any(wires.index(wire) != wire for wire in sampled_wires)


def has_unordered_labels(program: Program, options: Options) -> bool:
    wires = _list_wires_by_first_use(program)
    return options["labels"] != "range" or wires != list(range(len(wires)))


def can_broadcast(program: Program, _options: Options) -> bool:
    """Return whether the gates of one name in `program` cover at least as many qubits as its smallest register."""
    qubits_by_gate = defaultdict[str, set[int]](set)
    for node in iter_gates(program):
        qubits_by_gate[node.name].update(node.qubits)
    min_size = min((register.size for register in program.qubit_registers), default=program.num_qubits)
    return any(len(qubits) >= min_size for qubits in qubits_by_gate.values())


def needs_gate_definition(program: Program, _options: Options) -> bool:
    """The writer receives `cu` and `cu3` as a controlled `u3`, for which it defines a gate."""
    try:
        text = QASM3_WRITER.write_text(program, {})
    except UnsupportedText:
        return False
    return "\ngate " in text or bool(program.features & {"gate:cu", "gate:cu3"})


def has_non_diagonal_observable(program: Program, options: Options) -> bool:
    return any(set(pauli_word) & {"X", "Y"} for _, pauli_word in select_terms(program, options))


def _list_wires_by_first_use(program: Program) -> list[int]:
    nodes = (node for node in walk(program.operations) if isinstance(node, Operation | Measure))
    return list(dict.fromkeys(qubit for node in nodes for qubit in node.qubits))


def _has_gate_with_angles(program: Program, names: set[str], angles: tuple[float, ...]) -> bool:
    """Return whether `program` has a gate in `names` whose parameters equal `angles` modulo 2π."""
    gates = (node for node in iter_gates(program) if node.name in names)
    errors = (map(sub, map(evaluate_angle, node.params), angles) for node in gates)
    return any(all(abs(math.remainder(error, math.tau)) < 1e-3 for error in row) for row in errors)
