"""The translation configuration, with decompositions of Cirq's gates into common gates."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from qcross.lowering.decompositions import decompose_pauli_rotation, decompose_qft, make_global_phase
from qcross.lowering.memory import Readout
from qcross.lowering.single_assignment import to_single_assignment
from qcross.lowering.unrolling import substitute_symbols
from qcross.platforms.cirq.features import CLIFFORD_GATES
from qcross.platforms.translation_config import MAX_STATEVECTOR_QUBITS, TranslationConfig
from qcross.program import INVERSE, Body, Instruction, Operation, Program, make_control
from qcross.program.angles import Angle, Formula, evaluate_angle
from qcross.program.editing import edit_program
from qcross.program.features import GATE_PREFIX, get_gate_features
from qcross.program.instructions import get_qubits


def _make_shift_phase(node: Operation, intrinsic_shift: float = 0.0) -> Body:
    """Return the global phase of a power gate, from its global shift plus `intrinsic_shift`."""
    shift = complex(node.data[0]).real + intrinsic_shift
    return (make_global_phase(node.params[0] * shift),) if shift else ()


def _decompose_rotation(name: str, node: Operation) -> Body:
    return (Operation(name, node.qubits, node.params), *_make_shift_phase(node, 0.0 if name == "p" else 0.5))


def _decompose_controlled_gate(name: str, node: Operation) -> Body:
    controls = (make_control(*[1] * (len(node.qubits) - 1)),)
    return (Operation(name, node.qubits, node.params, controls, (0j,)), *_make_shift_phase(node))


def _decompose_h_pow(node: Operation) -> Body:
    basis_change, inverse_change = (Operation("ry", node.qubits, (sign * math.pi / 4,)) for sign in (-1, 1))
    return (basis_change, *_decompose_rotation("p", node), inverse_change)


def _decompose_swap_pow(node: Operation) -> Body:
    cx = Operation("cx", node.qubits[::-1])
    return (cx, *_decompose_controlled_gate("x_pow", node), cx)


def _make_xx_plus_yy(node: Operation, angle: Angle, axis: Angle = 0.0) -> Operation:
    return Operation("xx_plus_yy", node.qubits, (angle, axis))


def _decompose_phased_xz(node: Operation) -> Body:
    x_angle, z_angle, axis = node.params
    rotation = Operation("r", node.qubits, (x_angle, axis))
    return rotation, Operation("p", node.qubits, (z_angle,)), make_global_phase(x_angle / 2.0)


def _decompose_pauli_phasor(node: Operation) -> Body:
    negative_angle, positive_angle = node.params
    rotation = decompose_pauli_rotation(str(node.data), node.qubits, negative_angle - positive_angle)
    return (*rotation, make_global_phase((negative_angle + positive_angle) / 2.0))


_ROTATIONS = {"x": "rx", "y": "ry", "z": "p", "xx": "rxx", "yy": "ryy", "zz": "rzz"}
_DECOMPOSITIONS: dict[str, Callable[[Operation], Body]] = {
    **{f"{axis}_pow": partial(_decompose_rotation, name) for axis, name in _ROTATIONS.items()},
    **{f"c{axis}_pow": partial(_decompose_controlled_gate, f"{axis}_pow") for axis in "xyz"},
    **{f"cc{axis}_pow": partial(_decompose_controlled_gate, f"{axis}_pow") for axis in "xyz"},
    "h_pow": _decompose_h_pow,
    "swap_pow": _decompose_swap_pow,
    "iswap_pow": lambda op: (_make_xx_plus_yy(op, -op.params[0]), *_make_shift_phase(op)),
    "phased_iswap_pow": lambda op: (
        _make_xx_plus_yy(op, -op.params[0], op.params[1] * 2.0),
        *_make_shift_phase(op),
    ),
    "phased_x_pow": partial(_decompose_rotation, "r"),
    "cirq_phased_xz": _decompose_phased_xz,
    "cirq_fsim": lambda op: (
        _make_xx_plus_yy(op, op.params[0] * 2.0),
        Operation("cp", op.qubits, (-op.params[1],)),
    ),
    "cirq_ms": lambda op: (Operation("rxx", op.qubits, (op.params[0] * 2.0,)),),
    "cirq_parallel_ry": lambda op: tuple(replace(op, name="ry", qubits=(qubit,)) for qubit in op.qubits),
    "cirq_qft": decompose_qft,
    "cirq_pauli_phasor": _decompose_pauli_phasor,
}


def is_clifford(program: Program) -> bool:
    gate_features = {feature for feature in program.features if feature.startswith(GATE_PREFIX)}
    return gate_features <= CLIFFORD_GATES and "control" not in program.features


def _expand_rv(node: Operation) -> list[tuple[str, Angle]]:
    x, y, z = node.params
    radius_squared = x * x + y * y
    angle, radius = (Formula("sqrt", (square,)) for square in (radius_squared + z * z, radius_squared))
    polar, azimuth = Formula("atan2", (radius, z)), Formula("atan2", (y, x))
    # sympy's atan2(0, 0) is NaN, so an axis along Z has a constant azimuth, and a zero vector a constant axis.
    rotations = [("rz", azimuth), ("ry", polar)]
    axis = [
        (name, rotation if any(map(evaluate_angle, rotation.operands)) else 0.0)
        for name, rotation in rotations
    ]
    return [*((name, -rotation) for name, rotation in axis), ("rz", angle), *axis[::-1]]


def _expand_one_qubit_gate(node: Instruction) -> list[Instruction]:
    """Expand an RV or modified U `node`: Cirq 1.8 cannot resolve the symbols of its one-qubit subcircuit.

    Constant angles are expanded too, because they become symbols when the runs of a sweep are merged.
    """
    if not isinstance(node, Operation):
        return [node]
    if node.name == "rv":
        rotations = _expand_rv(node)
    elif node.name in ("u", "u2", "u3") and node.modifiers:
        theta, phi, lam = (math.pi / 2, *node.params) if node.name == "u2" else node.params
        rotations = [("p", lam), ("ry", theta), ("p", phi)]
    else:
        return [node]
    parts: list[Instruction] = [
        replace(node, name=name, params=(substitute_symbols(angle, {}),)) for name, angle in rotations
    ]
    return parts[::-1] if INVERSE in node.modifiers else parts


def _legalize_readout(readout: Readout) -> Readout:
    program = edit_program(readout.program, _expand_one_qubit_gate)
    return to_single_assignment(replace(readout, program=program))


def _count_state_qubits(program: Program) -> int:
    qubit_count = len(get_qubits(program.operations))
    return 0 if qubit_count > MAX_STATEVECTOR_QUBITS and is_clifford(program) else qubit_count


_SAMPLING_METHODS = ("run", "run_sweep", "run_batch", "sample", "sample_expectation_values")
_SIMULATORS = ("SimulatorBase", "Simulator", "DensityMatrixSimulator")
_SIMULATION_METHODS = ("simulate*", "compute_amplitudes*", "run_sweep_iter")
_TRANSFORMERS = """
    add_dynamical_decoupling align_* apply_lazy_args_on_circuit_operation defer_measurements dephase_measurements
    drop_*_* eject_phased_paulis eject_z expand_composite insertion_sort_transformer lightcone_filter
    merge_k_qubit_unitaries* merge_single_qubit_*_to_phxz merge_single_qubit_gates_to_phased_x_and_z
    optimize_for_target_gateset stratified_circuit synchronize_terminal_measurements unroll_circuit_op*
    RouteCQC.__call__ RouteCQC.route_circuit GaugeTransformer.__call__
"""
"""`map_operations` and the other primitives that apply a user's function construct a circuit, so are not skipped."""

TRANSLATION = TranslationConfig(
    circuit_type="cirq:AbstractCircuit",
    text_suffixes=(".json",),
    passes=tuple(f"cirq:transformers.{name}" for name in _TRANSFORMERS.split()),
    bindings=("cirq:resolve_parameters",),
    evaluations=(
        "cirq:AbstractCircuit.final_state_vector",
        *(f"cirq:{name}.expectation_from_*" for name in ("PauliString", "PauliSum")),
    ),
    executions=(
        *(f"cirq:Sampler.{name}" for name in _SAMPLING_METHODS),
        *(f"cirq:{name}.run_sweep" for name in ("SimulatesSamples", "StabilizerSampler")),
        *(f"cirq:{name}.{call}" for name in _SIMULATORS for call in _SIMULATION_METHODS),
        *("cirq:sample", "cirq:sample_sweep", "cirq:final_state_vector", "cirq:final_density_matrix"),
    ),
    stubs=(
        *(f"cirq_google:{name}" for name in ("Engine", "get_engine*")),
        *("cirq_ionq:Service", "cirq_aqt:AQTSampler", "cirq_pasqal:PasqalSampler", "cirq_rigetti"),
    ),
    decompositions=_DECOMPOSITIONS,
    avoided_gates=get_gate_features("delay diagonal permutation pauli pauli_rotation initialize"),
    count_state_qubits=_count_state_qubits,
    legalize_readout=_legalize_readout,
)
