"""The observables that the option `pick` selects, and the reference results of measurement processes."""

from dataclasses import replace
from functools import partial
from random import Random

import numpy as np

from qcross import reference
from qcross.platforms import Options, SimulatorOutput
from qcross.program import Measure, Program
from qcross.program.editing import map_qubits
from qcross.program.gates import Matrix, get_pauli_matrix

_WEIGHTS = (1.0, -0.5, 0.25)


def select_qubits(program: Program, options: Options) -> list[int]:
    rng = Random(options["pick"])
    return rng.sample(range(program.num_qubits), rng.randint(1, min(program.num_qubits, 3)))


def select_terms(program: Program, options: Options) -> list[tuple[float, str]]:
    """Return the weights and Pauli words of an observable on the selected qubits."""
    rng, qubit_count = Random(~options["pick"]), len(select_qubits(program, options))
    weights = _WEIGHTS[: 1 + options["pick"] % len(_WEIGHTS)]
    return [(weight, "".join(rng.choices("XYZZI", k=qubit_count))) for weight in weights]


def _compute_reduced_state(program: Program, options: Options) -> Matrix:
    """Return the selected qubits' density matrix. The step replaces the tape's measurement process."""
    qubits = select_qubits(program, options)
    qubit_order = [*qubits, *(qubit for qubit in range(program.num_qubits) if qubit not in qubits)]
    body = tuple(node for node in program.operations if not isinstance(node, Measure) or "mcm" in node.style)
    permuted_program = replace(program, operations=map_qubits(body, np.argsort(qubit_order).tolist()))
    sizes = 2 ** len(qubits), 2 ** (program.num_qubits - len(qubits))
    return np.asarray(np.einsum("ajbj->ab", reference.density_matrix(permuted_program).reshape(sizes * 2)))


def _compute_moment(program: Program, options: Options, is_variance: bool = False) -> Matrix:
    state = _compute_reduced_state(program, options)
    terms = select_terms(program, options)
    observable = np.sum([weight * get_pauli_matrix(pauli_word) for weight, pauli_word in terms], axis=0)
    mean = np.trace(observable @ state)
    return np.asarray(np.trace(observable @ observable @ state) - mean**2 if is_variance else mean)


def _compute_purity(program: Program, options: Options) -> Matrix:
    return np.asarray(np.sum(np.abs(_compute_reduced_state(program, options)) ** 2), dtype=complex)


PROCESS_OUTPUTS = {
    "density_matrix": SimulatorOutput("density matrix", _compute_reduced_state),
    "probs": SimulatorOutput("probabilities", lambda *arguments: np.diag(_compute_reduced_state(*arguments))),
    "expval": SimulatorOutput("expectation value", _compute_moment),
    "var": SimulatorOutput("variance", partial(_compute_moment, is_variance=True)),
    "purity": SimulatorOutput("purity", _compute_purity),
}
