"""The configuration for reading users' PennyLane circuits, and for translating to PennyLane."""

from dataclasses import replace

from qcross.lowering.decompositions import decompose_qft
from qcross.lowering.single_assignment import to_single_assignment
from qcross.platforms.pennylane.features import count_mid_measurements, has_noise
from qcross.platforms.translation_config import TranslationConfig
from qcross.program import Body, Operation, Program


def _decompose_rot(node: Operation) -> Body:
    names = ("rz", "ry", "rz") if node.name == "qml_rot" else ("crz", "cry", "crz")
    rotations = zip(names, node.params, strict=True)
    return tuple(replace(node, name=name, params=(angle,)) for name, angle in rotations)


def _count_state_qubits(program: Program) -> int:
    """Return the qubit count of the state. Noise needs a density matrix, with an ancilla per deferred measurement."""
    total_qubits = program.num_qubits + count_mid_measurements(program)
    return 2 * total_qubits if has_noise(program) else program.num_qubits


TRANSLATION = TranslationConfig(
    circuit_type="pennylane.tape:QuantumScript",
    passes=("pennylane:transforms.core.Transform.__call__", "pennylane:CompilePipeline.__call__"),
    executions=("pennylane.devices:DefaultQubit.execute", "pennylane.devices:DefaultMixed.execute"),
    inner_executions=("pennylane:execute",),
    decompositions={
        **dict.fromkeys(("qml_rot", "qml_crot"), _decompose_rot),
        "qml_ising_xy": lambda node: (Operation("xx_plus_yy", node.qubits, (-node.params[0], 0.0)),),
        "qml_qft": decompose_qft,
    },
    count_state_qubits=_count_state_qubits,
    legalize_readout=to_single_assignment,
)
