"""Checks of gates, templates and synthesis functions against their documented matrices."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import scipy.linalg
from qiskit.quantum_info import Clifford, Operator, Pauli, SparsePauliOp, Statevector

from qcross.platforms.qiskit.runtime.api.semantics import add_controls, get_matrix, wrap_operation
from qcross.runtime.api.assertions import assert_close, assert_equal

Build = Callable[[], Any]


def check_matrix(
    name: str, build: Build, expected: Any, tolerance: float = 1e-6, up_to_phase: bool = False
) -> str | None:
    """`expected` may omit the columns in which the most significant qubits are not zero, and the rows of ancillas."""
    operation, expected = (
        build(),
        np.asarray(expected.to_matrix() if hasattr(expected, "to_matrix") else expected),
    )
    if operation.num_qubits > 8:
        return "the circuit is too wide"
    actual = get_matrix(operation)[: len(expected), : expected.shape[1]]
    assert_close(name, "differs from its documented matrix", actual, expected, tolerance, True)
    assert_close(f"The global phase of {name}", "is wrong", actual, expected, tolerance, up_to_phase)
    return None


def check_identity(name: str, build: Build) -> None:
    circuit = build()
    matrix = get_matrix(circuit.assign_parameters([0.37] * circuit.num_parameters))
    assert_close(name, "is not the identity", matrix, np.eye(len(matrix)))


def check_state(
    name: str, build: Build, params: Any, width: int | None = None, is_inverse: bool = False
) -> None:
    if isinstance(params, str | int):
        params = (
            Statevector.from_label(params)
            if isinstance(params, str)
            else Statevector.from_int(params, 2 ** (width or 1))
        )
    expected = np.asarray(params) / np.linalg.norm(params)
    circuit = wrap_operation(build())
    actual = get_matrix(circuit)[0].conj() if is_inverse else Statevector(circuit.decompose()).data
    assert_close(name, "prepares another state", actual, expected, 1e-3, True)
    # These two classes delegate to Isometry.
    owner = "Isometry" if name in ("StatePreparation", "Initialize") else name
    assert_close(f"The global phase of {owner}", "is wrong", actual, expected, 1e-3)


def check_diagonal(
    name: str, build: Build, width: int, get_phase: Callable[[Any], float], has_hadamards: bool = False
) -> str | None:
    """`get_phase` returns the phase of the basis state with the given bits, in units of pi."""
    expected = np.diag([np.exp(1j * np.pi * get_phase(x >> np.arange(width) & 1)) for x in range(2**width)])
    hadamard = scipy.linalg.hadamard(2**width) / 2 ** (width / 2)
    return check_matrix(name, build, hadamard @ expected @ hadamard if has_hadamards else expected)


def check_graph_state(name: str, build: Build, adjacency: Any) -> None:
    width = len(adjacency)
    signs = [
        (-1) ** (x @ np.triu(adjacency, 1) @ x) for x in np.arange(2**width)[:, None] >> np.arange(width) & 1
    ]
    check_state(name, build, signs)


def check_linear(
    name: str, build: Build, matrix: Any, get_phase: Callable[[Any], float] = lambda _: 0
) -> str | None:
    """The circuit maps the bits x to `matrix @ x`, with the phase `get_phase(x)`."""
    width = len(matrix)
    expected = np.zeros((2**width, 2**width), dtype=complex)
    for index in range(2**width):
        x = index >> np.arange(width) & 1
        expected[np.asarray(matrix, dtype=int) @ x % 2 @ 2 ** np.arange(width), index] = np.exp(
            1j * get_phase(x)
        )
    return check_matrix(name, build, expected)


def check_parity_network(name: str, build: Build, parities: Any, angles: Sequence[Any]) -> str | None:
    named_angles = {"t": np.pi / 4, "tdg": -np.pi / 4, "s": np.pi / 2, "sdg": -np.pi / 2, "z": np.pi}
    numbers = [named_angles.get(angle, angle) for angle in angles]
    return check_linear(name, build, np.eye(len(parities)), lambda x: x @ np.array(parities) % 2 @ numbers)


def check_fourier(
    name: str, build: Build, width: int, do_swaps: bool = True, is_inverse: bool = False, degree: int = 0
) -> str | None:
    """The approximation omits the `degree` smallest controlled rotations."""
    bits = np.arange(2**width)[:, None] >> np.arange(width) & 1
    orders = np.add.outer(np.arange(width), np.arange(width))
    weights = 2.0**orders * ((orders >= degree) | (orders == width - 1))
    expected = np.exp(
        2j * np.pi * (bits if do_swaps else bits[:, ::-1]) @ weights @ bits.T / 2**width
    ) / 2 ** (width / 2)
    return check_matrix(name, build, expected.conj().T if is_inverse else expected)


def check_exponential(name: str, build: Build, operator: Any, time: float) -> str | None:
    return check_matrix(name, build, scipy.linalg.expm(-1j * time * Operator(operator).data))


def check_ising(name: str, build: Build, width: int, theta: Any) -> str | None:
    angles = np.broadcast_to(theta, (width, width))
    terms = [("XX", [i, j], angles[i][j]) for j in range(width) for i in range(j)]
    return check_exponential(name, build, SparsePauliOp.from_sparse_list(terms, width).to_matrix(), 0.5)


def check_global_rotation(
    name: str, build: Build, width: int, theta: float, axis: Sequence[float]
) -> str | None:
    rotation = scipy.linalg.expm(-0.5j * theta * SparsePauliOp(["X", "Y", "Z"], axis).to_matrix())
    return check_matrix(name, build, reduce(np.kron, [rotation] * width))


def check_multiplexed_rotation(name: str, build: Build, angles: Sequence[float], axis: str) -> str | None:
    return check_exponential(name, build, np.kron(np.diag(angles), Pauli(axis).to_matrix()), 0.5)


def check_multiplexer(name: str, build: Build, blocks: Sequence[Any], is_up_to_diagonal: bool) -> None:
    expected = scipy.linalg.block_diag(*blocks)
    quotient = expected @ get_matrix(build()).conj().T
    actual = np.abs(quotient) if is_up_to_diagonal else quotient
    assert_close(name, "differs from its documented matrix", actual, np.eye(len(expected)), 1e-3)


def check_multi_target(
    name: str, build: Build, gate: Any, control_count: int, target_count: int, control_state: Any = None
) -> str | None:
    if control_count + target_count > 8:
        return "the circuit is too wide"
    return check_matrix(
        name,
        build,
        add_controls(reduce(np.kron, [get_matrix(gate)] * target_count), control_count, control_state),
    )


def check_grover(
    name: str, build: Build, oracle: Any, preparation: Any, reflection: Any, qubits: Any
) -> str | None:
    width = oracle.num_qubits
    mask = sum(2**qubit for qubit in qubits or range(width))
    zero_reflection = np.diag([-1 if x & mask else 1 for x in range(2**width)])
    # A given reflection is used as it is, and the global phase of the default one is added to it.
    zero_reflection = zero_reflection if reflection is None else -get_matrix(reflection)
    hadamards = Operator.from_label("".join("IH"[mask >> qubit & 1] for qubit in reversed(range(width))))
    matrix = get_matrix(hadamards if preparation is None else preparation)
    expected = matrix @ zero_reflection @ matrix.conj().T @ get_matrix(oracle)
    return check_matrix(name, build, expected, up_to_phase=reflection is not None)


def check_phase_estimation(name: str, build: Build, count: int, unitary: Any) -> str | None:
    """The evaluation register holds the phase with its most significant bit first."""
    size, matrix = 2**count, get_matrix(unitary)
    outputs = [int(format(index, f"0{count}b")[::-1], 2) for index in range(size)]
    powers = [np.linalg.matrix_power(matrix, power) for power in range(size)]
    expected = np.einsum("yk,kij->iyj", scipy.linalg.dft(size)[outputs] / size, powers).reshape(
        -1, len(matrix)
    )
    assert_close(name, "differs from its documented matrix", get_matrix(build())[:, ::size], expected, 1e-6)
    return None


def check_overlap(name: str, build: Build, first: Any, second: Any) -> None:
    first, second, circuit = (
        item.assign_parameters([0.37] * item.num_parameters) for item in (first, second, build())
    )
    assert_close(
        name,
        "differs from its documented matrix",
        get_matrix(circuit),
        get_matrix(second).conj().T @ get_matrix(first),
    )


def check_clifford(name: str, build: Build, expected: Any) -> None:
    assert_equal(name, "synthesizes another Clifford", Clifford(build()), expected)


def check_stabilizers(name: str, build: Build, labels: Sequence[str], is_inverse: bool = False) -> None:
    state = Statevector(build().inverse() if is_inverse else build())
    actual = [state.expectation_value(Pauli(label)) for label in labels]
    assert_close(name, "prepares another state", actual, np.ones(len(labels)))


def check_pauli_network(
    name: str, build: Build, width: int, network: Sequence[Any], up_to_phase: bool
) -> str | None:
    expected = np.eye(2**width)
    for term in network:
        expected = (
            scipy.linalg.expm(-0.5j * SparsePauliOp.from_sparse_list([term], width).to_matrix()) @ expected
        )
    return check_matrix(name, build, expected, up_to_phase=up_to_phase)
