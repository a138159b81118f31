"""Calls of quilc and the QVM. Client timeouts are large, because the SDK process enforces a shorter one."""

import os
from collections import Counter
from typing import Any

import networkx as nx
import numpy as np
from pyquil import Program
from pyquil.api import QVM, QCSClient, QVMCompiler, WavefunctionSimulator
from pyquil.gates import SWAP, I
from pyquil.quantum_processor import NxQuantumProcessor
from pyquil.quilbase import Declare, Gate, Measurement, Pragma
from qcs_sdk.compiler.quilc import QuilcClient, get_version_info
from qcs_sdk.qvm import QVMClient

from qcross.platforms.pyquil.runtime.methods import list_gates

MAX_SHOTS_PER_REQUEST = 65535


def get_quilc_version() -> str:
    return get_version_info(client=QuilcClient.new_rpcq(os.environ["QUILC_URL"]))


def get_qvm_version() -> str:
    return QVM(client=QVMClient.new_http(os.environ["QVM_URL"]), timeout=600).get_version_info()


def compile_program(
    circuit: Any, qubit_count: int, edges: Any, gates_2q: Any, protoquil: bool, rewiring: str = "NAIVE"
) -> tuple[Program, Program, NxQuantumProcessor]:
    topology = nx.Graph(edges) if edges else nx.complete_graph(qubit_count)
    device = NxQuantumProcessor(topology, gates_2q=gates_2q)
    configuration = QCSClient(quilc_url=os.environ["QUILC_URL"])
    compiler = QVMCompiler(quantum_processor=device, client_configuration=configuration, timeout=600)
    if rewiring:
        circuit = Program(Pragma("INITIAL_REWIRING", freeform_string=rewiring)) + circuit
    native_program: Any = compiler.quil_to_native_quil(circuit, protoquil=protoquil)
    circuit = Program([node for node in native_program if isinstance(node, (Declare, Gate, Measurement))])
    if protoquil:
        final_layout = list(native_program.native_quil_metadata.final_rewiring)
        for qubit in range(len(final_layout)):
            if (wire := final_layout[qubit]) != qubit:
                circuit += SWAP(qubit, wire)
                final_layout[final_layout.index(qubit)], final_layout[qubit] = wire, qubit
    return circuit, native_program, device


def has_only_device_gates(native_program: Program, device: Any) -> bool:
    return all(gate.name in ["I", "RX", "RZ", *device.gates_2q] for gate in list_gates(native_program))


def has_only_device_edges(native_program: Program, device: Any) -> bool:
    gate_qubits = [tuple(gate.get_qubit_indices()) for gate in list_gates(native_program)]
    return all(len(indices) == 1 or indices in device.topology.edges for indices in gate_qubits)


def sample_qvm(
    circuit: Program, features: Any, register_names: list[str], shots: int, seed: int, values: Any
) -> Counter[str]:
    client = QVMClient.new_http(os.environ["QVM_URL"])
    counts: Counter[str] = Counter()
    for offset in range(0, shots, MAX_SHOTS_PER_REQUEST):
        qvm = QVM(client=client, random_seed=seed + offset, timeout=600)
        looped_circuit = circuit.copy().wrap_in_numshots_loop(min(shots - offset, MAX_SHOTS_PER_REQUEST))
        memory: Any = qvm.run(looped_circuit, values if "symbol" in features else None).get_register_map()
        samples = np.hstack([memory[name] for name in register_names])
        counts.update("".join(map(str, row)) for row in samples.astype(int))
    return counts


def compute_wavefunction(circuit: Program, qubit_count: int) -> Any:
    identities = Program([I(qubit) for qubit in range(qubit_count)])  # The QVM omits idle qubits.
    configuration = QCSClient(qvm_url=os.environ["QVM_URL"])
    simulator = WavefunctionSimulator(client_configuration=configuration, timeout=600)
    return simulator.wavefunction(identities + circuit).amplitudes
