"""Predicates that known_bugs.toml names. Each takes the program and the options of the build call and the step."""

from dataclasses import replace
from itertools import chain, pairwise, product
from random import Random

import numpy as np

from qcross import reference
from qcross.platforms import Options
from qcross.platforms.qiskit.contracts import SYNTHESIS_ROUNDING
from qcross.platforms.qiskit.features import has_style
from qcross.platforms.qiskit.steps.library import formulas
from qcross.program import Block, Compute, For, If, Operation, Program, Store, While, walk
from qcross.program.classical import get_bit_width, walk_expression
from qcross.program.editing import remove_terminal_measurements
from qcross.program.features import get_gate_features
from qcross.program.gates import get_pauli_matrix
from qcross.program.instructions import get_expression, get_qubits, get_reads

_WEYL_TOLERANCE = 0.01
"""Twice the 0.005 by which `safe_arccos` in xx_decompose/utilities.py lets a numerator exceed its denominator."""


def has_identity_rotation(program: Program, _options: Options) -> bool:
    operations = (node for node in walk(program.operations) if isinstance(node, Operation))
    return any("pauli-product" in node.style and set(str(node.data)) == {"I"} for node in operations)


def has_gate_wider_than_block(program: Program, options: Options) -> bool:
    return any(len(get_qubits((node,))) > options["max_block_width"] for node in program.operations)


def is_locally_equivalent_to_swap(program: Program, _options: Options) -> bool:
    realigned_matrix = reference.unitary(program).reshape(2, 2, 2, 2).transpose(0, 3, 1, 2).reshape(4, 4)
    return bool(np.linalg.matrix_rank(realigned_matrix, tol=SYNTHESIS_ROUNDING) == 1)


def has_weyl_sum_near_quarter_pi(program: Program, _options: Options) -> bool:
    """Return whether a signed sum of Weyl coordinates of the two-qubit `program` is near π/4, that of CX.

    For U in SU(4), one eigenvalue of U YY Uᵀ YY times each of the others is exp(±4ix) for each coordinate x.
    """
    unitary, pauli_yy = reference.unitary(program), get_pauli_matrix("YY")
    invariant = unitary @ pauli_yy @ unitary.T @ pauli_yy
    eigenvalues = np.linalg.eigvals(invariant) / np.sqrt(complex(np.linalg.det(unitary)))
    phases = eigenvalues[0] * eigenvalues[1:]
    sign_vectors = product((-1, 0, 1), repeat=3)
    return any(abs(np.prod(phases**signs) + 1) < 4 * _WEYL_TOLERANCE for signs in sign_vectors)


def has_integer_offsets(program: Program, options: Options) -> bool:
    gate = formulas.generate_piecewise_linear(Random(options["pick"]), program.num_qubits)
    *_, offsets, _axis = gate.arguments
    return all(isinstance(offset, int) for offset in offsets)


def has_idle_qubit(program: Program, _options: Options) -> bool:
    return len(get_qubits(program.operations)) < program.num_qubits


def has_distant_gate(program: Program, _options: Options) -> bool:
    """Return whether a gate acts on qubits other than an ascending range, for which the MPS method swaps."""
    operands = (node.qubits for node in walk(program.operations) if isinstance(node, Operation))
    return any(right - left != 1 for qubits in operands for left, right in pairwise(qubits))


def has_nested_read_in_composed_block(program: Program, _options: Options) -> bool:
    blocks = (node for node in walk(program.operations) if has_style(node, "composed"))
    block_nodes = (node for block in blocks for node in walk(block.bodies[0]))
    flows = (node for node in block_nodes if not isinstance(node, Block) or has_style(node, "box"))
    body_nodes = (node for flow in flows for body in flow.bodies for node in walk(body))
    return any(isinstance(node, Store) or any(get_reads(node)) for node in body_nodes)


def has_nested_store(program: Program, _options: Options) -> bool:
    other_nodes = (node for node in program.operations if not isinstance(node, Store))
    return any(isinstance(node, Store) for node in walk(other_nodes))


def has_cast_to_bool(program: Program, _options: Options) -> bool:
    nodes = list(walk(program.operations))
    expressions = (expression for expression in map(get_expression, nodes) if expression is not None)
    conditions = [node.condition for node in nodes if isinstance(node, If | While)]
    for expression in chain.from_iterable(map(walk_expression, expressions)):
        if isinstance(expression, Compute) and expression.operator in ("bool", "not", "and", "or"):
            conditions += expression.operands
    return any(get_bit_width(condition) > 1 for condition in conditions)


def has_repeated_loop_index(program: Program, _options: Options) -> bool:
    loops = (node for node in walk(program.operations) if isinstance(node, For))
    return any(len(set(loop.values)) < len(loop.values) for loop in loops)


def is_diagonal(program: Program, _options: Options) -> bool:
    if "channel" in program.features:
        return False
    unitary = reference.unitary(remove_terminal_measurements(program))
    return np.allclose(unitary, np.diag(np.diag(unitary)))


def has_diagonal_gate(program: Program, options: Options) -> bool:
    operations = (node for node in program.operations if isinstance(node, Operation) and node.qubits)
    gates = (replace(program, operations=(node,)) for node in operations)
    return any("channel" not in gate.features and is_diagonal(gate, options) for gate in gates)


def has_imaginary_diagonal(program: Program, _options: Options) -> bool:
    operations = (node for node in walk(program.operations) if isinstance(node, Operation))
    return any(node.name == "diagonal" and node.data in ((1j, 1), (-1j, 1)) for node in operations)


def can_fuse_to_diagonal(program: Program, _options: Options) -> bool:
    """Aer's cache blocking leaves a diagonal matrix, fused or explicit, and Z and U1 outside the block."""
    return program.size > 1 or not program.features.isdisjoint(get_gate_features("unitary z u1"))


def can_fuse_to_imaginary_diagonal(program: Program, _options: Options) -> bool:
    """No standard gate is diag(±i, 1), but a matrix gate can be, and so can three or more fused gates."""
    elements = set(reference.unitary(remove_terminal_measurements(program)).round(12).ravel())
    is_matrix = program.size > 2 or "gate:unitary" in program.features
    return is_matrix and elements <= {0, 1, -1, 1j, -1j} and not elements.isdisjoint({1j, -1j})
