"""Simulators and samplers. `config` holds the simulator's class name, precision, keywords and mode."""

from collections import Counter
from typing import Any

import cirq
import numpy as np

from qcross.platforms.cirq.runtime.arguments import Features, Keywords, Qubits, Values, to_resolver_keyword


def create_simulator(config: Keywords) -> Any:
    return getattr(cirq, config["class"])(
        **({"dtype": np.complex128} if config["is_double"] else {}),
        **({"noise": cirq.amplitude_damp(0.25)} if config["has_noise"] else {}),
        **config["keywords"],
    )


def sample_counts(
    circuit: cirq.Circuit, values: Values, features: Features, config: Keywords, shots: int, seed: int
) -> Counter[str]:
    if config["mode"] != "sample":
        simulator = create_simulator(config)
    if "while" in features:  # One shot per run, because a run pads the records of shorter loops with zeros.
        runs = [simulator.run(circuit, **to_resolver_keyword(values, features)).records for _ in range(shots)]
        rows: Any = [np.hstack([records[key].ravel() for key in sorted(records)]) for records in runs]
        return Counter("".join(str(int(digit)) for digit in row) for row in rows)
    if config["mode"] == "sample":
        records = cirq.sample(
            circuit, **to_resolver_keyword(values, features), repetitions=shots, seed=seed
        ).records
    elif config["mode"] == "run_sweep":
        records = simulator.run_sweep(circuit, [values, values], repetitions=shots)[1].records
    else:
        records = simulator.run(circuit, **to_resolver_keyword(values, features), repetitions=shots).records
    rows = np.hstack([records[key].reshape(shots, -1) for key in sorted(records)])
    return Counter("".join(map(str, row)) for row in rows.astype(int).tolist())


def get_record_shapes(
    circuit: cirq.Circuit, values: Values, features: Features, config: Keywords, repetitions: int
) -> Any:
    simulator = create_simulator(config)
    records = simulator.run(circuit, **to_resolver_keyword(values, features), repetitions=repetitions).records
    return [records[key].shape for key in sorted(records)]


def simulate_circuit(
    circuit: cirq.Circuit, qubits: Qubits, values: Values, features: Features, config: Keywords
) -> Any:
    if config["mode"] == "noise":
        circuit = cirq.Circuit(circuit.all_operations(), strategy=cirq.InsertStrategy.NEW)
    elif config["mode"] == "dephase_measurements":
        circuit = cirq.dephase_measurements(circuit)
    simulator = create_simulator(config)
    if config["mode"] == "simulate_sweep":
        return simulator.simulate_sweep(circuit, [values, values], qubit_order=qubits)[-1].final_state_vector
    if config["mode"] == "simulate_moment_steps":
        *_, last_step = simulator.simulate_moment_steps(
            circuit, **to_resolver_keyword(values, features), qubit_order=qubits
        )
        return last_step.density_matrix()
    simulation = simulator.simulate(
        circuit,
        **to_resolver_keyword(values, features),
        qubit_order=qubits,
        **(
            {"initial_state": config["start"] % int(np.prod(cirq.qid_shape(qubits)))}
            if config["start"]
            else {}
        ),
    )
    if config["mode"] == "collapse":
        matrix = simulation.final_density_matrix
        return [np.trace(matrix), np.abs(matrix - matrix.conj().T).max()]
    if config["class"] == "CliffordSimulator":
        return simulation.final_state.state_vector()
    if config["class"] == "Simulator":
        return simulation.final_state_vector
    return simulation.final_density_matrix


def compute_expectation(
    circuit: cirq.Circuit, qubits: Qubits, values: Values, features: Features, config: Keywords, letters: str
) -> Any:
    observable = cirq.DensePauliString(letters).on(*qubits)
    [value] = create_simulator(config).simulate_expectation_values(
        circuit, observable, **to_resolver_keyword(values, features), qubit_order=qubits
    )
    return [(1 + value) / 2]


def compute_directly(
    circuit: cirq.Circuit, qubits: Qubits, values: Values, features: Features, component: str
) -> Any:
    if component == "Circuit.unitary":
        return circuit.unitary(qubit_order=qubits)
    return getattr(cirq, component)(
        circuit, **to_resolver_keyword(values, features), qubit_order=qubits, dtype=np.complex128
    )
