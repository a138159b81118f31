"""Checks of a gate against its own matrix."""

import copy
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import dill
import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import CommutationChecker, ParameterVector
from qiskit.circuit.commutation_library import SessionCommutationChecker
from qiskit.circuit.equivalence_library import SessionEquivalenceLibrary
from qiskit.circuit.exceptions import CircuitError
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import Clifford, DensityMatrix, Operator, random_statevector

from qcross.platforms.qiskit.runtime.api.semantics import (
    MAX_MATRIX_QUBITS,
    add_controls,
    assert_implements,
    compile_operation,
    get_class_name,
    get_matrix,
    wrap_operation,
)
from qcross.runtime.api.assertions import (
    assert_close,
    assert_equal,
    assert_views_agree,
    get_method_name,
    is_close,
    require_success,
)


def get_operand_matrix(gate: Any, tolerance: float, extra_qubit_count: int = 0) -> Any:
    """Return None if `gate` is too wide, or disagrees with its own decomposition, which another check reports."""
    if gate.num_qubits + extra_qubit_count > MAX_MATRIX_QUBITS:
        return None
    matrix = get_matrix(gate)
    return matrix if is_close(get_matrix(compile_operation(gate)), matrix, tolerance / 10) else None


def check_decompositions(gate: Any, tolerance: float) -> str | None:
    if gate.num_qubits > MAX_MATRIX_QUBITS + 1:
        return "the gate is too wide"
    name, matrix = get_class_name(gate), get_matrix(gate)
    views = {f"Operator({name})": matrix}
    if getattr(gate, "definition", None) is not None:
        views[get_method_name(gate, "_define")] = get_matrix(gate.definition)
    views[f"QuantumCircuit.append({name})"] = get_matrix(wrap_operation(gate))
    views[f"transpile({name})"] = get_matrix(require_success(compile_operation, gate))
    assert_close(name, "is not unitary", matrix @ matrix.conj().T, np.eye(len(matrix)), tolerance)
    assert_views_agree(views, tolerance)
    return None


def check_equivalences(gate: Any) -> str | None:
    circuits = SessionEquivalenceLibrary.get_entry(gate)
    for circuit in circuits:
        component = f"SessionEquivalenceLibrary entry of {get_class_name(gate)}"
        assert_close(component, "differs from the gate", get_matrix(circuit), get_matrix(gate))
    return None if circuits else "the gate has no equivalences"


def check_inverse(gate: Any, annotated: bool, tolerance: float) -> str | None:
    if (matrix := get_operand_matrix(gate, tolerance)) is None:
        return "the gate is too wide or inconsistent"
    inverse = require_success(gate.inverse, annotated=annotated)
    assert_implements(get_method_name(gate, "inverse"), inverse, matrix.conj().T, tolerance)
    assert_implements(get_method_name(inverse, "inverse"), inverse.inverse(), matrix, tolerance)
    return None


def check_power(gate: Any, exponent: float, annotated: bool, tolerance: float) -> str | None:
    """Any root is accepted, since some gates scale their angle and others take the principal root."""
    if (matrix := get_operand_matrix(gate, tolerance, 2)) is None:
        return "the gate is too wide or inconsistent"
    power, fraction = gate.power(exponent, annotated=annotated), Fraction(str(exponent))
    component, expected = get_method_name(gate, "power"), np.linalg.matrix_power(matrix, fraction.numerator)
    actual = np.linalg.matrix_power(get_matrix(power), fraction.denominator)
    assert_close(component, "is not a power of the matrix", actual, expected, tolerance)
    actual = np.linalg.matrix_power(get_matrix(compile_operation(power)), fraction.denominator)
    assert_close(f"{component} with transpile", "is not a power of the matrix", actual, expected, 1e-2)
    return None


def check_repeat(gate: Any, count: int, tolerance: float) -> str | None:
    if (matrix := get_operand_matrix(gate, tolerance)) is None:
        return "the gate is too wide or inconsistent"
    expected = np.linalg.matrix_power(matrix, count)
    assert_implements(get_method_name(gate, "repeat"), gate.repeat(count), expected, tolerance)
    return None


def check_control(gate: Any, tolerance: float, control_count: int, **options: Any) -> str | None:
    if (matrix := get_operand_matrix(gate, tolerance, control_count)) is None:
        return "the gate is too wide or inconsistent"
    controlled = require_success(gate.control, control_count, **options)
    expected = add_controls(matrix, control_count, options.get("ctrl_state"))
    assert_implements(get_method_name(gate, "control"), controlled, expected, tolerance)
    assert_implements(
        get_method_name(controlled, "inverse"), controlled.inverse(), expected.conj().T, tolerance
    )
    return None


def check_copies(operation: Any, has_matrix: bool) -> None:
    """Qiskit pickles with dill, which also accepts the lambdas that some gates hold."""
    copies = {
        "__deepcopy__": copy.deepcopy(operation),
        "__reduce__": require_success(dill.loads, require_success(dill.dumps, operation)),
        "_to_circuit": wrap_operation(operation).copy().data[0].operation,
    }
    if hasattr(operation, "to_mutable"):
        copies |= {"copy": operation.copy(), "to_mutable": operation.to_mutable()}
    for method, duplicate in copies.items():
        component = "QuantumCircuit.copy" if method == "_to_circuit" else get_method_name(operation, method)
        assert_equal(
            component,
            "changes the label",
            getattr(duplicate, "label", None),
            getattr(operation, "label", None),
        )
        if has_matrix and operation.num_qubits <= MAX_MATRIX_QUBITS:
            assert_close(component, "changes the matrix", get_matrix(duplicate), get_matrix(operation))
        assert_equal(
            get_method_name(operation, "__eq__"), "is false for a copy", bool(duplicate == operation), True
        )


def check_equality(gate: Any, other: Any) -> str | None:
    if max(gate.num_qubits, other.num_qubits) > MAX_MATRIX_QUBITS:
        return "the gate is too wide"
    component = get_method_name(gate, "__eq__")
    assert_equal(component, "is not symmetric", bool(gate == other), bool(other == gate))
    if not is_close(get_matrix(gate), get_matrix(other), 1e-3):
        assert_equal(component, "is true for different matrices", bool(gate == other), False)
        is_equal = wrap_operation(gate) == wrap_operation(other)
        assert_equal("QuantumCircuit.__eq__", "is true for different matrices", is_equal, False)
    return None


def check_binding(
    build: Callable[[Any], Any], angles: Sequence[float], transform: Callable[[Any], Any], tolerance: float
) -> str | None:
    if (gate := build(angles)).num_qubits > MAX_MATRIX_QUBITS - 2:
        return "the gate is too wide"
    parameters = ParameterVector("angles", len(angles))
    expected = get_matrix(transform(gate))
    try:
        result = transform(build(parameters))
    except (TypeError, ValueError, CircuitError):
        return "the transformation needs numbers"
    bound = wrap_operation(result).assign_parameters(dict(zip(parameters, angles, strict=True)), strict=False)
    component = f"QuantumCircuit.assign_parameters with {get_class_name(result)}"
    assert_close(
        component, "differs from the numeric gate", require_success(get_matrix, bound), expected, tolerance
    )
    actual = get_matrix(compile_operation(bound))
    if is_close(get_matrix(compile_operation(transform(gate))), expected, tolerance / 10):
        assert_close(
            f"{component} and transpile", "differs from the numeric gate", actual, expected, tolerance
        )
    return None


def check_commutation(
    gate: Any, qubits: list[int], other: Any, other_qubits: list[int], is_shared: bool
) -> str | None:
    if gate.num_qubits > 4:
        return "the gate is too wide"
    qubits, checker = (
        qubits[: gate.num_qubits],
        SessionCommutationChecker if is_shared else CommutationChecker(),
    )
    forward, backward = QuantumCircuit(4), QuantumCircuit(4)
    forward.append(gate, qubits)
    forward.append(other, other_qubits)
    backward.append(other, other_qubits)
    backward.append(gate, qubits)
    first, second = forward.data
    if checker.commute(first.operation, first.qubits, [], second.operation, second.qubits, []):
        # Operators that commute up to a global phase do not commute.
        assert_close(
            "CommutationChecker.commute", "is wrongly true", get_matrix(forward), get_matrix(backward), 1e-3
        )
    return None


def check_state_views(gate: Any, qubits: list[int], tolerance: float) -> str | None:
    if not 0 < gate.num_qubits <= 4:
        return "the gate is too wide or has no qubits"
    qubits, state = qubits[: gate.num_qubits], random_statevector(16, seed=1)
    expected = Operator(np.eye(16)).compose(get_matrix(gate), qubits).data @ state.data
    assert_close(
        "Statevector.evolve", "differs from Operator", state.evolve(gate, qubits).data, expected, tolerance
    )
    actual = DensityMatrix(state).evolve(gate, qubits).data
    assert_close(
        "DensityMatrix.evolve",
        "differs from Operator",
        actual,
        np.outer(expected, expected.conj()),
        tolerance,
    )
    try:
        clifford = Clifford(wrap_operation(gate))
    except QiskitError:
        return None
    assert_close(
        "Clifford.from_circuit", "differs from Operator", clifford.to_matrix(), get_matrix(gate), 1e-3, True
    )
    return None
