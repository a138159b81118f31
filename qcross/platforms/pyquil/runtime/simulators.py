"""Calls of the embedded simulators. Samplers and `compute_matrix` temporarily add DEFGATEs to `QUANTUM_GATES`."""

from collections import Counter
from functools import reduce
from operator import add
from typing import Any
from unittest.mock import patch

import numpy as np
import quil.program
from pyquil import Program, simulation
from pyquil.gates import HALT, MOVE, X
from pyquil.pyqvm import PyQVM
from pyquil.quilatom import substitute_array
from pyquil.quilbase import Measurement
from pyquil.simulation.matrices import QUANTUM_GATES
from pyquil.simulation.tools import lifted_gate, program_unitary

from qcross.platforms.pyquil.runtime.library import Product, multiply_paulis
from qcross.platforms.pyquil.runtime.methods import list_gates, substitute_angles


def make_table_entry(definition: Any) -> Any:
    def get_matrix(*angles: Any) -> Any:
        bindings = dict(zip(definition.parameters, angles, strict=False))
        return substitute_array(definition.matrix, bindings).astype(complex)

    return get_matrix if definition.parameters else get_matrix()


def register_defgates(circuit: Program) -> Any:
    return patch.dict(QUANTUM_GATES, {gate.name: make_table_entry(gate) for gate in circuit.defined_gates})


def apply_lifted_gates(simulator: Any, gates: list[Any]) -> None:
    """Apply each of `gates` to `simulator` as its `lifted_gate` matrix, which includes its modifiers."""
    for gate in gates:
        qubits = gate.get_qubit_indices()
        gate.qubits = range(len(qubits))[::-1]
        simulator.do_gate_matrix(lifted_gate(gate, len(qubits)), qubits)


def apply_gates(simulator: Any, gates: list[Any], lift_gates: bool) -> Any:
    if not lift_gates:
        return simulator.do_program(gates)
    return apply_lifted_gates(simulator, gates)


def sample_bitstrings(
    circuit: Any,
    simulator_name: str,
    qubit_count: int,
    features: frozenset[str],
    has_defgates: bool,
    bit_names: list[str],
    shots: int,
    seed: int,
    values: Any,
    lift_gates: bool = False,
) -> Counter[str]:
    simulator = getattr(simulation, simulator_name)(qubit_count, np.random.RandomState(seed))
    gates = list_gates(circuit)
    if "symbol" in features:
        substitute_angles(gates, values)
    if has_defgates:
        with register_defgates(circuit):
            apply_gates(simulator, gates, lift_gates)
    else:
        apply_gates(simulator, gates, lift_gates)
    measurements: Any = [node for node in circuit if isinstance(node, Measurement)]
    qubits_by_bit = {str(node.classical_reg): node.qubit.index for node in measurements}
    columns = [qubits_by_bit.get(bit) for bit in bit_names]
    samples = simulator.sample_bitstrings(shots).tolist()
    return Counter(
        "".join("0" if column is None else str(row[column]) for column in columns) for row in samples
    )


def compute_matrix(
    circuit: Program, width: int, features: frozenset[str], has_defgates: bool, values: Any
) -> Any:
    gates = list_gates(circuit)
    if "symbol" in features:
        substitute_angles(gates, values)
    if has_defgates:
        with register_defgates(circuit):
            return program_unitary(gates, width)
    else:
        return program_unitary(gates, width)


def simulate_circuit(circuit: Program, simulator_name: str, qubit_count: int) -> Any:
    return getattr(simulation, simulator_name)(qubit_count).do_program(circuit)


def compute_state(circuit: Program, component: str, qubit_count: int, attribute: str = "wf") -> Any:
    return getattr(simulate_circuit(circuit, component, qubit_count), attribute)


def compute_expectation(
    circuit: Program, simulator_name: str, qubit_count: int, products: list[Product]
) -> Any:
    observable = reduce(add, [multiply_paulis(factors) for factors in products])
    return simulate_circuit(circuit, simulator_name, qubit_count).expectation(observable)


def compute_unitary(circuit: Program, component: str, qubit_count: int) -> Any:
    if component == "program_unitary":
        return program_unitary(circuit, qubit_count)
    return quil.program.Program.parse(circuit.out()).to_unitary(qubit_count)


def make_pyqvm(qubit_count: int, simulator_name: str) -> Any:
    return PyQVM(qubit_count, getattr(simulation, simulator_name)) if simulator_name else PyQVM(qubit_count)


def run_pyqvm(circuit: Any, qubit_count: int, simulator_name: str = "", halt: bool = False) -> Any:
    qvm = make_pyqvm(qubit_count, simulator_name)
    return qvm.execute(circuit + HALT + X(0) if halt else circuit).wf_simulator.wf


def run_pyqvm_with_memory_map(circuit: Program, qubit_count: int, simulator_name: str, values: Any) -> Any:
    return make_pyqvm(qubit_count, simulator_name).execute(circuit, values).wf_simulator.wf


def run_pyqvm_with_moves(circuit: Program, qubit_count: int, values: Any) -> Any:
    qvm: Any = PyQVM(qubit_count)
    move_program = Program(MOVE(name, value) for name, [value] in values.items())
    return qvm.execute(move_program + circuit).wf_simulator.wf


def run_noisy_pyqvm(circuit: Program, qubit_count: int, noise: str, probability: float) -> Any:
    qvm: Any = PyQVM(qubit_count, post_gate_noise_probabilities={noise: probability})
    return qvm.execute(circuit).wf_simulator.density


def sample_pyqvm(
    circuit: Program, qubit_count: int, simulator_name: str, register_names: list[str], shots: int, seed: int
) -> Counter[str]:
    qvm = PyQVM(qubit_count, getattr(simulation, simulator_name), seed=seed)
    qvm.execute(circuit.copy().wrap_in_numshots_loop(shots))
    samples = np.hstack([qvm.read_memory(region_name=name) for name in register_names])
    return Counter("".join(map(str, row)) for row in samples.astype(int))
