"""Unitary evolution of states: arrays with one axis per wire, qubit 0 first, then an axis of independent columns."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from qcross.program import Block, Instruction, InvalidProgram, Operation, evaluate_angle
from qcross.program.editing import map_qubits
from qcross.program.gates import GATE_DEFINITIONS, Matrix

type State = NDArray[np.complex128]
type LoopIndices = Mapping[str, float] | None

MAX_MATRIX_QUBITS = 6
"""A gate on more qubits is applied by its `GateDefinition.action`, if it has one."""
_MIN_DIAGONAL_SIZE = 1 << 12
"""The amplitude count from which the diagonal fast path outweighs the cost of its check."""


def make_identity(shape: tuple[int, ...]) -> State:
    """Return a state with one column per basis state."""
    return np.eye(math.prod(shape), dtype=complex).reshape(*shape, -1)


def make_zero_state(shape: tuple[int, ...]) -> State:
    state = np.zeros((*shape, 1), dtype=complex)
    state.flat[0] = 1
    return state


def sample_gaussian(shape: tuple[int, ...], seed: int) -> State:
    """Return an unnormalized random state that depends only on `shape` and `seed`."""
    return (_sample_gaussian_cached if math.prod(shape) <= 1 << 16 else _sample_gaussian)(shape, seed)


def _sample_gaussian(shape: tuple[int, ...], seed: int) -> State:
    components = np.random.default_rng(seed).normal(size=(2, *shape, 1)) / math.sqrt(2)
    return np.asarray(components[0] + 1j * components[1])


_sample_gaussian_cached = lru_cache(maxsize=128)(_sample_gaussian)


@lru_cache(maxsize=1 << 14)
def _get_axis_orders(qubits: tuple[int, ...], num_axes: int) -> tuple[list[int], list[int]]:
    axis_order = [*qubits, *(axis for axis in range(num_axes) if axis not in qubits)]
    return axis_order, sorted(range(num_axes), key=axis_order.__getitem__)


def apply_matrix(state: State, matrix: Matrix, qubits: tuple[int, ...]) -> State:
    axis_order, inverse_order = _get_axis_orders(qubits, state.ndim)
    tensor = state.transpose(axis_order)
    if state.size >= _MIN_DIAGONAL_SIZE and np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal()):
        factor_shape = tensor.shape[: len(qubits)] + (1,) * (state.ndim - len(qubits))
        return state * matrix.diagonal().reshape(factor_shape).transpose(inverse_order)
    return matrix.dot(tensor.reshape(len(matrix), -1)).reshape(tensor.shape).transpose(inverse_order)  # type: ignore[no-any-return]


def _evaluate_angles(node: Operation, indices: LoopIndices) -> tuple[float, ...]:
    try:
        return tuple([x if type(x) is float else evaluate_angle(x, indices) for x in node.params])
    except (ArithmeticError, ValueError) as error:
        raise InvalidProgram(f"An angle of {node.name} has no value: {error}.") from None


def get_kraus_operators(node: Operation, shape: tuple[int, ...], indices: LoopIndices) -> Sequence[Matrix]:
    angles = _evaluate_angles(node, indices) if node.params else ()
    return _compute_operators(node.name, angles, node.data, tuple([shape[qubit] for qubit in node.qubits]))


@lru_cache(maxsize=1 << 10)
def _compute_operators(
    name: str, angles: tuple[float, ...], gate_data: tuple[complex, ...] | str, shape: tuple[int, ...]
) -> Sequence[Matrix]:
    """Return the Kraus operators. Cached, because all branches and both compared programs reuse them."""
    operators = GATE_DEFINITIONS[name].kraus(angles, gate_data, shape)
    if any(len(matrix) != math.prod(shape) for matrix in operators):
        raise InvalidProgram(f"{name} does not fit wires with {shape} levels.")
    return operators


def apply_node(
    state: State, node: Operation | Block, indices: LoopIndices = None, *, adjoint: bool = False
) -> State:
    """Apply the unitary `node`, or its adjoint, to `state`."""
    if node.modifiers:
        return _apply_with_modifiers(state, node, indices, adjoint)
    if isinstance(node, Operation):
        if len(node.qubits) > MAX_MATRIX_QUBITS and (action := GATE_DEFINITIONS[node.name].action):
            axis_order, inverse_order = _get_axis_orders(node.qubits, state.ndim)
            tensor = state.transpose(axis_order)
            columns = tensor.reshape(math.prod(tensor.shape[: len(node.qubits)]), -1)
            output = action(_evaluate_angles(node, indices), node.data, columns, adjoint)
            return output.reshape(tensor.shape).transpose(inverse_order)
        for matrix in get_kraus_operators(node, state.shape, indices):
            state = apply_matrix(state, matrix.conj().T if adjoint else matrix, node.qubits)
        return state
    return apply_nodes(state, reversed(node.body) if adjoint else node.body, indices, adjoint=adjoint)


def apply_nodes(
    state: State, nodes: Iterable[Instruction], indices: LoopIndices, *, adjoint: bool = False
) -> State:
    """Apply the unitary `nodes` in order, fusing consecutive single-qubit gates on each wire."""
    fused_gates: dict[int, Matrix] = {}
    for node in nodes:
        if isinstance(node, Operation) and len(node.qubits) == 1 and not (node.modifiers or adjoint):
            (qubit,) = node.qubits
            for matrix in get_kraus_operators(node, state.shape, indices):
                fused_gates[qubit] = matrix.dot(fused_gates[qubit]) if qubit in fused_gates else matrix
            continue
        assert isinstance(node, Operation | Block)
        for qubit in node.qubits:
            if qubit in fused_gates:
                state = apply_matrix(state, fused_gates.pop(qubit), (qubit,))
        state = apply_node(state, node, indices, adjoint=adjoint)
    for qubit, matrix in fused_gates.items():
        state = apply_matrix(state, matrix, (qubit,))
    return state


def _apply_with_modifiers(
    state: State, node: Operation | Block, indices: LoopIndices, adjoint: bool
) -> State:
    modifier = node.modifiers[0]
    controls = node.qubits[: modifier.num_qubits]
    inner_node = replace(node, modifiers=node.modifiers[1:], qubits=node.qubits[modifier.num_qubits :])
    if modifier.kind == "inverse":
        return apply_node(state, inner_node, indices, adjoint=not adjoint)
    if modifier.kind == "power":
        return _apply_power(state, inner_node, indices, -modifier.exponent if adjoint else modifier.exponent)
    nodes_by_state = {modifier.state: inner_node}
    if modifier.kind == "fork":
        assert isinstance(inner_node, Operation)
        midpoint = len(inner_node.params) // 2
        nodes_by_state = {
            (0,): replace(inner_node, params=inner_node.params[:midpoint]),
            (1,): replace(inner_node, params=inner_node.params[midpoint:]),
        }
    state = state.copy()
    for values, selected_node in nodes_by_state.items():
        slices = get_slices(controls, values, state.ndim)
        state[slices] = apply_node(state[slices], selected_node, indices, adjoint=adjoint)
    return state


def _apply_power(state: State, node: Operation | Block, indices: LoopIndices, exponent: float) -> State:
    if exponent % 1 == 0:
        for _ in range(int(abs(exponent))):
            state = apply_node(state, node, indices, adjoint=exponent < 0)
        return state
    from scipy.linalg import schur  # Slow to import, and only fractional powers need it.

    shape = tuple(state.shape[qubit] for qubit in node.qubits)
    (local_node,) = map_qubits((node,), {qubit: wire for wire, qubit in enumerate(node.qubits)})
    assert isinstance(local_node, Operation | Block)
    matrix = apply_node(make_identity(shape), local_node, indices).reshape(math.prod(shape), -1)
    schur_form, basis = schur(matrix, "complex")
    phases = np.angle(np.diag(schur_form))
    phases[phases < 1e-9 - np.pi] = np.pi  # Rounding must not move -1 across the branch cut.
    return apply_matrix(state, (basis * np.exp(1j * exponent * phases)) @ basis.conj().T, node.qubits)


def get_slices(qubits: Sequence[int], values: Sequence[int], num_axes: int) -> tuple[slice, ...]:
    """Return the index of the subspace in which `qubits` equal `values`. It preserves every axis."""
    slices = {qubit: slice(value, value + 1) for qubit, value in zip(qubits, values, strict=True)}
    return tuple(slices.get(axis, slice(None)) for axis in range(num_axes))
