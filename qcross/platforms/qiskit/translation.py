"""The configuration for reading users' Qiskit circuits and for translating to Qiskit."""

from qcross.lowering.decompositions import decompose_qft
from qcross.platforms.qiskit.features import AER_GATES
from qcross.platforms.qiskit.lowering import legalize_readout
from qcross.platforms.translation_config import MAX_STATEVECTOR_QUBITS, TranslationConfig
from qcross.program import Operation, Program, walk
from qcross.program.features import get_gate_features


def is_aer_native(program: Program, method: str) -> bool:
    """Return whether `method` supports every gate, so that the circuit needs no transpiling."""
    native_gates = {*AER_GATES[method].split(), "barrier", "reset", "gphase"}
    native_gates |= set() if method == "stabilizer" else {"unitary", "kraus"}
    operations = (node for node in walk(program.operations) if isinstance(node, Operation))
    return all(node.name in native_gates and not node.modifiers for node in operations)


def _count_state_qubits(program: Program) -> int:
    """Return the state vector's qubit count, an upper bound for a matrix product state."""
    is_tableau = program.num_qubits > MAX_STATEVECTOR_QUBITS and is_aer_native(program, "stabilizer")
    return 0 if is_tableau else program.num_qubits


TRANSLATION = TranslationConfig(
    circuit_type="qiskit:QuantumCircuit",
    binary_suffixes=(".qpy",),
    passes=(
        "qiskit:transpile",
        "qiskit:transpiler.generate_preset_pass_manager",
        "qiskit:transpiler.PassManager.run",
        "qiskit:transpiler.StagedPassManager.run",
        "qiskit:transpiler.basepasses.BasePass.__call__",
        # Given a stub of a fake backend, these return a placeholder for its noise.
        "qiskit_aer:AerSimulator.from_backend",
        "qiskit_aer:noise.NoiseModel.from_backend",
    ),
    bindings=("qiskit:QuantumCircuit.assign_parameters",),
    evaluations=tuple(
        f"qiskit.quantum_info:{state}.{method}"
        for state in ("Statevector", "DensityMatrix", "StabilizerState")
        for method in ("evolve", "expectation_value")
    ),
    executions=(
        "qiskit.providers.basic_provider:BasicSimulator.run",
        "qiskit.providers.fake_provider:GenericBackendV2.run",
        *(f"qiskit.primitives:Statevector{name}.run" for name in ("Sampler", "Estimator")),
        *(f"qiskit.primitives:Backend{name}V2.run" for name in ("Sampler", "Estimator")),
        "qiskit_aer:backends.aerbackend.AerBackend.run",
        *(
            f"qiskit_aer.primitives:{name}.run"
            for name in ("Sampler", "Estimator", "SamplerV2", "EstimatorV2")
        ),
    ),
    stubs=(
        *(f"qiskit:{name}" for name in ("Aer", "BasicAer", "IBMQ", "execute", "assemble")),
        *(f"qiskit.primitives:{name}" for name in ("Sampler", "Estimator")),
        *("qiskit.providers.aer", "qiskit.providers.ibmq", "qiskit.tools", "qiskit.test"),
        *("qiskit_ibm_runtime", "qiskit_ibm_provider", "qiskit_ionq", "qiskit_braket_provider"),
    ),
    replacements={
        "qiskit:QuantumCircuit.bind_parameters": "qiskit:QuantumCircuit.assign_parameters",
        "qiskit:QuantumCircuit.cnot": "qiskit:QuantumCircuit.cx",
        "qiskit:QuantumCircuit.toffoli": "qiskit:QuantumCircuit.ccx",
        "qiskit:QuantumCircuit.qasm": "qiskit.qasm2:dumps",
    },
    decompositions={"fourier": decompose_qft},
    avoided_gates=get_gate_features(
        "delay diagonal permutation pauli pauli_rotation prepare initialize ucry ucrz"
    ),
    reserved_names=r"expr|types|library|transpile|(block|else_|index)\d+",
    count_state_qubits=_count_state_qubits,
    legalize_readout=legalize_readout,
)
