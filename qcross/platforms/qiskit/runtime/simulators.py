"""Calls of quantum_info, BasicSimulator and Aer."""

from functools import reduce
from typing import Any

from qiskit import QuantumCircuit, quantum_info, transpile
from qiskit.providers.basic_provider import BasicSimulator
from qiskit.quantum_info import Clifford, DensityMatrix, Operator, Pauli, SparsePauliOp, Statevector
from qiskit_aer import AerSimulator
from qiskit_aer import quantum_info as aer_quantum_info
from qiskit_aer.noise import NoiseModel, QuantumError, amplitude_damping_error


def apply_identity(operator: Any, mirror: str) -> Any:
    """Apply the method chain `mirror` to `operator`. Each chain is mathematically the identity."""
    if mirror == ".adjoint().adjoint()":
        return operator.adjoint().adjoint()
    return operator.adjoint().conjugate().transpose() if mirror else operator


def evaluate_circuit(circuit: QuantumCircuit, component: str, qargs: list[int], paulis: str) -> Any:
    if component.endswith(".probabilities"):
        return getattr(quantum_info, component.partition(".")[0])(circuit).probabilities(qargs)
    if component.endswith(".expectation_value"):
        return getattr(quantum_info, component.partition(".")[0])(circuit).expectation_value(
            Pauli(paulis), qargs
        )
    if component == "Clifford":
        return Clifford(circuit).to_matrix()
    return getattr(aer_quantum_info if component.startswith("Aer") else quantum_info, component)(circuit).data


def compose_gates(
    circuit: QuantumCircuit, component: str, mirror: str, front: bool, keywords: dict[str, Any]
) -> Any:
    operator_class = getattr(quantum_info, component.partition(".")[0])
    product = operator_class(QuantumCircuit(circuit.num_qubits))
    for instruction in reversed(circuit.data) if front else circuit.data:
        qargs = [circuit.find_bit(qubit).index for qubit in instruction.qubits]
        factor = apply_identity(operator_class(instruction.operation), mirror)
        product = operator_class(product.compose(factor, qargs, **keywords))
    if component in ("Operator.compose", "Clifford.compose"):
        return product.to_matrix()
    return DensityMatrix.from_label("0" * circuit.num_qubits).evolve(product).data


def expand_in_paulis(circuit: QuantumCircuit, mirror: str, sparse: bool) -> Any:
    terms = apply_identity(SparsePauliOp.from_operator(Operator(circuit), atol=0, rtol=0), mirror)
    return terms.to_matrix(sparse=True).toarray() if sparse else terms.to_matrix()


def evolve_pauli(circuit: QuantumCircuit, qargs: list[int], paulis: str, tableau: bool) -> Any:
    pauli = Pauli("I" * circuit.num_qubits).compose(Pauli(paulis), qargs)
    pauli = pauli.evolve(Clifford(circuit) if tableau else circuit)
    return Statevector.from_label("0" * circuit.num_qubits).expectation_value(pauli)


def _make_binds(circuit: QuantumCircuit, values: dict[str, float], offsets: Any) -> dict[str, Any]:
    if not offsets:
        return {}
    if len(offsets) == 1:
        return {"parameter_binds": [{symbol: [values[symbol.name]] for symbol in circuit.parameters}]}
    return {
        "parameter_binds": [
            {symbol: [values[symbol.name] + offset for offset in offsets] for symbol in circuit.parameters}
        ]
    }


def sample_backend(
    circuit: QuantumCircuit,
    values: Any,
    settings: Any,
    keywords: Any,
    shots: int,
    seed: int,
    offsets: Any = (),
    result_index: int = 0,
) -> dict[str, int]:
    simulator = AerSimulator(**settings, **keywords) if settings else BasicSimulator()
    job = simulator.run(circuit, **_make_binds(circuit, values, offsets), shots=shots, seed_simulator=seed)
    counts = job.result().get_counts(result_index)
    return {bits.replace(" ", ""): count for bits, count in counts.items()}


def compute_aer_result(
    circuit: QuantumCircuit,
    values: dict[str, float],
    settings: dict[str, Any],
    keywords: dict[str, Any],
    result_name: str,
    qargs: list[int],
    paulis: str,
    damping: dict[str, tuple[float, ...]] | None = None,
    is_transpiled: bool = False,
    offsets: Any = (),
    result_index: int = 0,
) -> Any:
    if damping is None:
        simulator = AerSimulator(**settings, **keywords)
    else:
        noise_model = NoiseModel()
        for name, rates in damping.items():
            error = reduce(QuantumError.expand, map(amplitude_damping_error, rates))
            noise_model.add_all_qubit_quantum_error(error, name)
        simulator = AerSimulator(**settings, **keywords, noise_model=noise_model)
    if is_transpiled:
        circuit = transpile(circuit, target=simulator.target, optimization_level=0)
    if result_name == "expectation_value":
        circuit.save_expectation_value(Pauli(paulis), qargs)
    elif result_name.startswith("amplitudes"):
        getattr(circuit, f"save_{result_name}")(list(range(2**circuit.num_qubits)))
    else:
        getattr(circuit, f"save_{result_name}")(*([qargs] if qargs else []))
    job = simulator.run(circuit, **_make_binds(circuit, values, offsets), shots=1)
    return job.result().data(result_index)[result_name]
