"""The expected expectation values and noisy states of PyQuil's simulators."""

from dataclasses import replace
from random import Random

import numpy as np

from qcross import reference
from qcross.platforms import Options, SimulatorOutput
from qcross.program import Instruction, Operation, Program
from qcross.program.editing import edit_program
from qcross.program.gates import Matrix, get_pauli_matrix

_PAULI_NOISE = {
    "bit_flip": {"X": 1.0},
    "phase_flip": {"Z": 1.0},
    "bitphase_flip": {"Y": 1.0},
    "dephasing": {"Z": 1 / 2},
    "depolarizing": dict.fromkeys("XYZ", 1 / 3),
}
"""Each Pauli's fraction of the probability, from the operators in `pyquil.simulation.matrices`."""


def list_products(program: Program, options: Options) -> list[list[tuple[str, int]]]:
    """Return the terms of an observable. A qubit may repeat in a term, and a term in the sum."""
    rng = Random(options["seed"])
    return [
        [(f"s{rng.choice('XYZ')}", rng.randrange(program.num_qubits)) for _ in range(rng.randint(1, 3))]
        for _ in range(rng.randint(1, 3))
    ]


def _compute_expectation(program: Program, options: Options) -> Matrix:
    states = []
    for product in list_products(program, options):
        paulis = tuple(Operation(name[1].lower(), (qubit,)) for name, qubit in reversed(product))
        states.append(reference.state(replace(program, operations=program.operations + paulis)))
    return np.asarray(np.vdot(reference.state(program), np.sum(states, axis=0)))


def _make_kraus_operators(noise: str, probability: float) -> Matrix:
    if noise == "relaxation":
        damping = [[0, np.sqrt(probability)], [0, 0]]
        return np.array([[[1, 0], [0, np.sqrt(1 - probability)]], damping], complex)
    weights = {pauli: fraction * probability for pauli, fraction in _PAULI_NOISE[noise].items()}
    weights["I"] = 1 - sum(weights.values())
    return np.array([np.sqrt(weight) * get_pauli_matrix(pauli) for pauli, weight in weights.items()])


def _compute_noisy_density(program: Program, options: Options) -> Matrix:
    operators = tuple(_make_kraus_operators(options["noise"], options["probability"]).ravel().tolist())

    def add_noise(node: Instruction) -> list[Instruction]:
        qubits = node.qubits if isinstance(node, Operation) else ()
        return [node, *(Operation("kraus", (qubit,), data=operators) for qubit in qubits)]

    return reference.density_matrix(edit_program(program, add_noise))


EXPECTATION = SimulatorOutput("expectation value", _compute_expectation)
NOISY_DENSITY = SimulatorOutput("density matrix", _compute_noisy_density)
NOISES = (*_PAULI_NOISE, "relaxation")
