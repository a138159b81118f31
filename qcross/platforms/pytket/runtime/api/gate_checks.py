"""Checks of gates and boxes. Each takes the nested operands first, so that a wrapper is not blamed for them."""

import json
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy
from pytket.circuit import Circuit, Op, OpType, QControlBox
from pytket.passes import AutoRebase, DecomposeBoxes
from pytket.qasm import circuit_from_qasm_str, circuit_to_qasm_str

from qcross.runtime.api.assertions import assert_close, assert_equal, assert_views_agree, require_success

TOLERANCE = (
    1e-4  # Two-qubit synthesis chooses by fidelity, which leaves an error of up to 2e-5 for each gate.
)


def get_type_name(operation: Op) -> str:
    return operation.type.name if operation.is_gate() else type(operation).__name__


def make_circuit(operation: Op) -> Circuit:
    return Circuit(operation.n_qubits).add_gate(operation, list(range(operation.n_qubits)))


def decompose_boxes(circuit: Circuit) -> Circuit:
    output = circuit.copy()
    DecomposeBoxes().apply(output)
    return output


def check_gate_decomposition(gate: Op) -> None:
    name = get_type_name(gate)
    # Two random states stand for the matrix, which is slow to compute for a decomposition with many controls.
    states = np.random.default_rng(0).normal(size=(2**gate.n_qubits, 2)) / 3 + 0j
    views = {f"{name}.get_unitary": gate.get_unitary() @ states}
    for target in (OpType.CX, OpType.TK2):
        circuit = make_circuit(gate)
        require_success(AutoRebase({target, OpType.TK1}).apply, circuit)
        views[f"{name} rebased to {target.name}"] = circuit.get_unitary_times_other(states)
    assert_views_agree(views, TOLERANCE)


def check_box_decomposition(operations: list[Any], expected: Any = None, up_to_phase: bool = False) -> None:
    for box in (operation for operation in operations if not operation.is_gate()):
        name = get_type_name(box)
        views = {
            f"{name}.get_unitary": box.get_unitary(),
            f"{name}.get_circuit": require_success(box.get_circuit).get_unitary(),
            f"DecomposeBoxes of {name}": require_success(decompose_boxes, make_circuit(box)).get_unitary(),
            f"Circuit.get_unitary of {name}": make_circuit(box).get_unitary(),
        }
        assert_views_agree(views, TOLERANCE, up_to_phase)
    if expected is not None:
        assert_close(
            name, "is not the documented matrix", box.get_unitary(), expected, TOLERANCE, up_to_phase
        )


def check_reversal(operations: list[Op], method: str, up_to_phase: bool = False) -> None:
    """`method` is "dagger" or "transpose"."""
    for operation in operations:
        matrix = decompose_boxes(make_circuit(operation)).get_unitary()
        expected = matrix.conj().T if method == "dagger" else matrix.T
        reversed_operation = getattr(operation, method)
        actual = require_success(
            lambda op: decompose_boxes(make_circuit(op)).get_unitary(), reversed_operation
        )
        component = f"{get_type_name(operation)}.{method}"
        assert_close(
            component, f"is not the {method} of the matrix", actual, expected, TOLERANCE, up_to_phase
        )


def check_control(operations: list[Op], control_count: int, control_state: int) -> None:
    # A fault that X shows too is in code that all operations share.
    for index, operation in enumerate([Op.create(OpType.X), *operations]):
        matrix = decompose_boxes(make_circuit(operation)).get_unitary()
        projector = np.diag(np.arange(2**control_count) == control_state)
        expected = np.eye(len(projector) * len(matrix)) + np.kron(projector, matrix - np.eye(len(matrix)))
        box = QControlBox(operation, control_count, control_state)
        component = f"QControlBox of {get_type_name(operation)}" if index else "QControlBox"
        actual = decompose_boxes(make_circuit(box)).get_unitary()
        assert_close(component, "is not the controlled matrix", actual, expected, TOLERANCE)


def check_serialization(operations: list[Op]) -> None:
    for operation in operations:
        circuit, component = make_circuit(operation), f"Serialization of {get_type_name(operation)}"
        component = "Serialization of gates" if operation.is_gate() else component
        expected, text = decompose_boxes(circuit).get_unitary(), json.dumps(require_success(circuit.to_dict))
        from_json = require_success(Circuit.from_dict, json.loads(text))
        for restored in (from_json, require_success(pickle.loads, pickle.dumps(circuit))):
            assert_close(
                component, "changes the matrix", decompose_boxes(restored).get_unitary(), expected, TOLERANCE
            )
            assert_equal(component, "gives an unequal circuit", restored, circuit)


def check_equality(first: Op, second: Op, up_to_phase: bool = False) -> None:
    component = "Op.__eq__" if first.is_gate() else f"{get_type_name(first)}.__eq__"
    assert_equal(component, "is not symmetric", first == second, second == first)
    if first == second:
        matrices = first.get_unitary(), second.get_unitary()
        assert_close(component, "is true for different matrices", *matrices, TOLERANCE, up_to_phase)


def check_substitution(
    make_operations: Callable[[Any, Any], list[Op]], values: tuple[float, float], up_to_phase: bool = False
) -> str | None:
    symbols = sympy.symbols("a b")
    for symbolic, numeric in zip(make_operations(*symbols), make_operations(*values), strict=True):
        name, expected = get_type_name(symbolic), decompose_boxes(make_circuit(numeric)).get_unitary()
        circuit = make_circuit(symbolic)
        conversions: dict[str, Callable[[Circuit], Circuit]] = {
            f"{name}.symbol_substitution": Circuit.copy,
            f"Symbolic {name}.get_circuit": decompose_boxes,
            f"Symbolic {name}.dagger": lambda source: source.dagger().dagger(),
            f"Serialization of a symbolic {name}": lambda source: Circuit.from_dict(source.to_dict()),
        }
        for component, convert in conversions.items():
            output = convert(circuit)
            output.symbol_substitution(dict(zip(symbols, values, strict=True)))
            assert_equal(component, "leaves a symbol", output.free_symbols(), set())
            actual = decompose_boxes(output).get_unitary()
            assert_close(
                component, "differs from the numeric operation", actual, expected, TOLERANCE, up_to_phase
            )
        used_symbols = decompose_boxes(circuit).free_symbols()
        assert_equal(f"{name}.free_symbols", "omits a symbol", used_symbols - circuit.free_symbols(), set())
    return None if used_symbols else "the operation has no symbol"


def check_clifford_test(operation: Op) -> str | None:
    if not operation.is_clifford():
        return "the operation is not recognized as a Clifford operation"
    unitary, width = operation.get_unitary(), operation.n_qubits
    for qubit in range(width):
        for pauli in (Circuit(width).X(qubit), Circuit(width).Z(qubit)):
            image = unitary @ pauli.get_unitary() @ unitary.conj().T
            # A Pauli string flips a fixed set of bits, and its signs are a character of the basis index.
            indices, mask = np.arange(2**width), np.argmax(abs(image[:, 0]))
            spectrum = np.fft.fftn(image[indices ^ mask, indices].reshape([2] * width)) / 2**width
            component = f"{get_type_name(operation)}.is_clifford"
            assert_close(component, "is true for a non-Clifford operation", abs(spectrum).max(), 1, TOLERANCE)
    return None


def check_qasm_round_trip(operations: list[Op], header: str) -> None:
    for operation in operations:
        circuit = make_circuit(operation)
        restored = require_success(circuit_from_qasm_str, circuit_to_qasm_str(circuit, header))
        matrices = decompose_boxes(restored).get_unitary(), decompose_boxes(circuit).get_unitary()
        component = f"OpenQASM of {get_type_name(operation)}"
        assert_close(component, "changes the matrix", *matrices, TOLERANCE, up_to_phase=True)
