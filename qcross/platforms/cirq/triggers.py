"""Predicates that known_bugs.toml names. Each takes the program and the options of the build call and the step."""

import math

import numpy as np

from qcross import reference
from qcross.platforms import Options
from qcross.platforms.cirq.steps.paulis import list_factors
from qcross.program import Operation, Program, evaluate_angle, walk
from qcross.program.instructions import get_qubits


def has_phasor_with_identity(program: Program, _options: Options) -> bool:
    operations = (node for node in walk(program.operations) if isinstance(node, Operation))
    return any(node.name == "cirq_pauli_phasor" and "I" in str(node.data) for node in operations)


def has_one_qubit_subcircuit(program: Program, _options: Options) -> bool:
    """Match a sub-circuit on at most one qubit, for which Cirq 1.8 has a separate `_unitary_`."""
    return any(len(get_qubits(body)) <= 1 for node in walk(program.operations) for body in node.bodies)


def has_operation_after_subcircuit(program: Program, _options: Options) -> bool:
    bodies = (program.operations, *(body for node in walk(program.operations) for body in node.bodies))
    return any(node.bodies for body in bodies for node in body[:-1])


def has_unsorted_qubits(_program: Program, options: Options) -> bool:
    """Match `qubit_type="named"`, for which the emitter creates qubits in descending order."""
    return bool(options["qubit_type"] == "named")


def is_weakly_entangled(program: Program, _options: Options) -> bool:
    """Match a two-qubit state that is not a product, but whose larger Schmidt coefficient is `np.isclose` to 1."""
    larger, smaller = np.linalg.svd(reference.state(program).reshape(2, 2), compute_uv=False)
    return bool(np.isclose(larger, 1) and smaller > 1e-6)


def has_small_angle_offset(program: Program, _options: Options) -> bool:
    """Match an angle whose offset from a multiple of π/2 gives parts of a decomposition near the identity."""
    angles = (
        angle for node in walk(program.operations) if isinstance(node, Operation) for angle in node.params
    )
    return any(1e-7 < abs(math.remainder(evaluate_angle(angle), math.pi / 2)) < 1e-3 for angle in angles)


def is_one_qubit_product(program: Program, _options: Options) -> bool:
    return _get_product_weight(program) == 1


def is_identity_product(program: Program, _options: Options) -> bool:
    return _get_product_weight(program) == 0


def has_overlapping_or_unsorted_terms(program: Program, options: Options) -> bool:
    qubits = [qubit for qubit, _ in list_factors(program)]
    return qubits != list(range(program.num_qubits)) or has_unsorted_qubits(program, options)


def _get_product_weight(program: Program) -> int:
    """Count the qubits on which `program`'s product is not the identity: its X, Y and Z counts differ in parity."""
    factors = list_factors(program)
    return sum(
        len({factors.count((qubit, letter)) % 2 for letter in "XYZ"}) > 1
        for qubit in range(program.num_qubits)
    )
