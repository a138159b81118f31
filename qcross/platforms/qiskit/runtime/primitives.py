"""Calls of Qiskit's and Aer's samplers and estimators."""

from typing import Any

from qiskit import QuantumCircuit
from qiskit.primitives import StatevectorEstimator, StatevectorSampler
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer.primitives import EstimatorV2, SamplerV2


def run_sampler(
    circuit: QuantumCircuit, values: Any, features: Any, component: str, names: Any, shots: int, seed: int
) -> Any:
    sampler = (SamplerV2 if component == "SamplerV2" else StatevectorSampler)(seed=seed)
    pub = (circuit, [values[key.name] for key in circuit.parameters]) if "symbol" in features else circuit
    return sampler.run([pub], shots=shots).result()[0].join_data(names).get_counts()


def run_estimator(
    circuit: QuantumCircuit, values: Any, features: Any, component: str, qargs: list[int], paulis: str
) -> Any:
    estimator = (EstimatorV2 if component == "EstimatorV2" else StatevectorEstimator)()
    pub: Any = (circuit, SparsePauliOp.from_sparse_list([(paulis[::-1], qargs, 1)], circuit.num_qubits))
    if "symbol" in features:
        pub += ([values[symbol.name] for symbol in circuit.parameters],)
    return estimator.run([pub]).result()[0].data.evs
