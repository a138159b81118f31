"""Checks of library templates, and of the arguments of any constructor."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.linalg
from qiskit import QuantumCircuit
from qiskit.quantum_info import SparseObservable, SparsePauliOp

from qcross.platforms.qiskit.runtime.api.semantics import (
    MAX_MATRIX_QUBITS,
    bind_parameters,
    compile_operation,
    get_matrix,
    wrap_operation,
)
from qcross.runtime.api.assertions import assert_close, assert_equal, get_method_name


def get_bound_matrix(operation: Any) -> Any:
    return get_matrix(bind_parameters(wrap_operation(operation)))


def check_template(name: str, build: Callable[[], Any], method: str, tolerance: float) -> str | None:
    """`method` gets a new object, since some templates build their instructions on first access."""
    circuit = build()
    if not isinstance(circuit, QuantumCircuit) or not 0 < circuit.num_qubits <= MAX_MATRIX_QUBITS:
        return "the result is too wide, or is not a circuit"
    angles = {parameter.name: 0.3 + 0.47 * index % 2 for index, parameter in enumerate(circuit.parameters)}
    expected = get_matrix(circuit.assign_parameters(angles))
    views = {
        "copy": lambda item: item.copy(),
        "__deepcopy__": copy.deepcopy,
        "decompose": lambda item: item.decompose(),
        "to_instruction": lambda item: wrap_operation(item.to_instruction()),
        "compose": lambda item: item.compose(QuantumCircuit(item.num_qubits)),
        "repeat": lambda item: item.repeat(1),
        "inverse": lambda item: item.inverse(),
        "transpile": compile_operation,
    }
    result = views[method](build())
    actual = get_matrix(result.assign_parameters({item: angles[item.name] for item in result.parameters}))
    component = f"transpile({name})" if method == "transpile" else get_method_name(circuit, method)
    assert_close(
        component,
        "has the wrong matrix",
        actual,
        expected.conj().T if method == "inverse" else expected,
        tolerance,
    )
    return None


def check_same_matrix(
    component: str, operation: Any, other: Any, tolerance: float, up_to_phase: bool = False
) -> str | None:
    if operation.num_qubits > MAX_MATRIX_QUBITS:
        return "the circuit is too wide"
    parameter_counts = [wrap_operation(item).num_parameters for item in (operation, other)]
    assert_equal(component, "differ in their parameter count", parameter_counts[0], parameter_counts[1])
    assert_close(
        component,
        "differ in their matrix",
        get_bound_matrix(operation),
        get_bound_matrix(other),
        tolerance,
        up_to_phase,
    )
    return None


def check_setter(circuit: Any, attribute: str, value: Any, expected: Any) -> str | None:
    """`circuit` has built its instructions, which the setter must discard."""
    if expected.num_qubits > MAX_MATRIX_QUBITS:
        return "the circuit is too wide"
    setattr(circuit, attribute, value)
    unbuilt_matrix = get_bound_matrix(circuit)
    circuit.size()  # This builds the instructions.
    expected.size()
    matrices = get_bound_matrix(circuit), get_bound_matrix(expected)
    assert_close(get_method_name(circuit, attribute), "differs from the constructor", *matrices, 1e-6, True)
    assert_close(
        "The global phase of a rebuilt BlueprintCircuit", "differs from a new one's", *matrices, 1e-6
    )
    assert_close(
        "QuantumCircuit.compose", "differs for an unbuilt BlueprintCircuit", unbuilt_matrix, matrices[0], 1e-6
    )
    return None


def describe_value(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [describe_value(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def check_arguments_unchanged(name: str, function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
    originals = copy.deepcopy(arguments)
    getattr(function(**arguments), "definition", None)
    for parameter, original in originals.items():
        if isinstance(original, list | np.ndarray | QuantumCircuit):
            assert_equal(
                name,
                f"modifies its argument {parameter}",
                describe_value(arguments[parameter]),
                describe_value(original),
            )


def check_seed(name: str, build: Callable[[], Any]) -> None:
    first, second = build(), build()
    if isinstance(first, QuantumCircuit):
        first, second = bind_parameters(first), bind_parameters(second)
    assert_equal(name, "gives two results for one seed", describe_value(first), describe_value(second))


def check_evolved_ansatz(name: str, build: Callable[[], Any], operators: Sequence[Any], reps: int) -> None:
    """The terms of each operator commute. Parameters are in the order of the layers."""
    circuit = build()
    angles = [0.3 + 0.2 * index for index in range(reps * len(operators))]
    expected = np.eye(2 ** operators[0].num_qubits)
    for angle, operator in zip(angles, list(operators) * reps, strict=True):
        expected = scipy.linalg.expm(-1j * angle * operator.to_matrix()) @ expected
    if circuit.num_parameters == len(angles):  # An operator that has no effect may lose its parameter.
        assert_close(
            name,
            "is not the product of evolutions",
            get_matrix(circuit.assign_parameters(angles)),
            expected,
            1e-6,
            True,
        )


def compute_product_formula(matrices: Sequence[Any], time: float, order: int) -> Any:
    if order > 2:
        factor = 1 / (4 - 4 ** (1 / (order - 1)))
        outer = np.linalg.matrix_power(compute_product_formula(matrices, factor * time, order - 2), 2)
        return outer @ compute_product_formula(matrices, (1 - 4 * factor) * time, order - 2) @ outer
    product = np.eye(len(matrices[0]))
    for matrix in [*matrices, *reversed(matrices)][: order * len(matrices)]:
        product = scipy.linalg.expm(-1j * time / order * matrix) @ product
    return product


def check_product_formula(component: str, gate: Any, groups: Sequence[Any], order: int, reps: int) -> None:
    """`groups` are the parts of the operator, in order. An `order` of 0 means the exact evolution."""
    matrices = [
        SparsePauliOp.from_sparse_observable(SparseObservable.from_list(group)).to_matrix()
        for group in groups
    ]
    step = compute_product_formula(matrices if order else [sum(matrices)], gate.time / reps, order or 1)
    actual = get_matrix(gate.synthesis.synthesize(gate))
    assert_close(
        component, "differs from the product formula", actual, np.linalg.matrix_power(step, reps), 1e-6
    )
