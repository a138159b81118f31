"""The configuration for reading users' pytket circuits and for translating circuits to pytket."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from qcross.errors import UntranslatableError
from qcross.lowering.decompositions import decompose_pauli_rotation
from qcross.lowering.logic import lower_classical_logic
from qcross.lowering.memory import Readout
from qcross.platforms.pytket.lowering import MAX_CONDITION_BITS
from qcross.platforms.translation_config import TranslationConfig
from qcross.program import Angle, Body, Compute, Expression, Operation, Read
from qcross.program.features import get_gate_features
from qcross.program.instructions import get_qubits


def _is_native_condition(condition: Expression) -> bool:
    match condition:
        case Compute("==", (Read(bits), int(value))):
            return len(bits) <= MAX_CONDITION_BITS and not value >> len(bits)
    return False


def _legalize_readout(readout: Readout) -> Readout:
    if not readout.program.features.isdisjoint(("while", "for")):
        raise UntranslatableError("a loop that depends on a measurement")
    return replace(readout, program=lower_classical_logic(readout.program, _is_native_condition))


def _make_rotations(node: Operation, axes: str, angles: Sequence[Angle]) -> Body:
    pairs = zip(axes.split(), angles, strict=True)
    return tuple(Operation(axis, node.qubits, (angle,)) for axis, angle in pairs)


def _decompose_phased_x(node: Operation) -> Body:
    return tuple(Operation("r", (qubit,), node.params) for qubit in node.qubits)


def _decompose_aams(node: Operation) -> Body:
    phases = tuple(zip(node.qubits, (node.params[1], node.params[-1]), strict=True))
    return (
        *(Operation("rz", (qubit,), (-angle,)) for qubit, angle in phases),
        Operation("rxx", node.qubits, node.params[:1]),
        *(Operation("rz", (qubit,), (angle,)) for qubit, angle in phases),
    )


def _make_xx_plus_yy(node: Operation, theta: Angle, beta: Angle = 0.0) -> Operation:
    return Operation("xx_plus_yy", node.qubits, (theta, beta))


def _decompose_eswap(node: Operation) -> Body:
    half_angle = node.params[0] / 2
    rotations = _make_rotations(node, "rxx ryy rzz", [half_angle] * 3)
    return (*rotations, Operation("gphase", (), (half_angle / -2,)))


def _decompose_gpi(node: Operation) -> Body:
    return Operation("r", node.qubits, (math.pi, *node.params)), Operation("gphase", (), (math.pi / 2,))


DECOMPOSITIONS: dict[str, Callable[[Operation], Body]] = {
    "tk_tk1": lambda gate: _make_rotations(gate, "rz rx rz", gate.params[::-1]),
    "tk_tk2": lambda gate: _make_rotations(gate, "rxx ryy rzz", gate.params),
    **dict.fromkeys(("tk_nphasedx", "tk_twinphasedx"), _decompose_phased_x),
    **dict.fromkeys(("tk_aams", "tk_phasedxx"), _decompose_aams),
    "tk_eswap": _decompose_eswap,
    "tk_gpi": _decompose_gpi,
    "tk_gpi2": lambda gate: (Operation("r", gate.qubits, (math.pi / 2, *gate.params)),),
    "tk_v": lambda gate: (Operation("rx", gate.qubits, (math.pi / 2,)),),
    "tk_vdg": lambda gate: (Operation("rx", gate.qubits, (-math.pi / 2,)),),
    "tk_zzmax": lambda gate: (Operation("rzz", gate.qubits, (math.pi / 2,)),),
    "tk_bridge": lambda gate: (Operation("cx", gate.qubits[::2]),),
    "tk_iswap": lambda gate: (_make_xx_plus_yy(gate, -gate.params[0]),),
    "tk_phasediswap": lambda gate: (_make_xx_plus_yy(gate, -gate.params[1], gate.params[0] * 2),),
    "tk_fsim": lambda gate: (
        _make_xx_plus_yy(gate, gate.params[0] * 2),
        Operation("cp", gate.qubits, (-gate.params[1],)),
    ),
    "tk_xxphase3": lambda op: tuple(Operation("rxx", pair, op.params) for pair in combinations(op.qubits, 2)),
    "tk_phasegadget": lambda op: decompose_pauli_rotation("Z" * len(op.qubits), op.qubits, op.params[0]),
}

TRANSLATION = TranslationConfig(
    circuit_type="pytket.circuit:Circuit",
    passes=(
        "pytket.passes:BasePass.apply",
        "pytket.transform:Transform.apply",
        "pytket.mapping:MappingManager.route_circuit",
        "pytket.placement:Placement.place",
        "pytket.backends.backend:Backend.get_compiled_circuit*",
    ),
    bindings=("pytket.circuit:Circuit.symbol_substitution",),
    evaluations=("pytket.utils.operators:QubitPauliOperator.state_expectation",),
    executions=(
        *(f"pytket.backends.backend:Backend.{method}" for method in ("process_circuit*", "run_circuit*")),
        "pytket.backends.backend:Backend.get_*_expectation_value",
        "pytket.utils.expectations:get_*_expectation_value",
    ),
    stubs=("pytket.extensions", "qnexus"),
    decompositions=DECOMPOSITIONS,
    avoided_gates=get_gate_features("permutation prepare initialize diagonal tk_toffolibox tk_nphasedx"),
    reserved_names=r"box\d+|tk_SCRATCH\w*|sympy",
    count_state_qubits=lambda program: len(get_qubits(program.operations)),
    legalize_readout=_legalize_readout,
)
