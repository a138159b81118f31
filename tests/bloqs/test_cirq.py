import pickle

import cirq
import numpy as np
import pytest
import sympy
from scipy.linalg import block_diag

from bloqs import GATES
from bloqs.ext.cirq import CompositeGate, Gates, get_qiskit_like_output

# Unsorted, to detect a gate that sorts its qubits.
CONTROL, *QUBITS = (cirq.LineQubit(index) for index in (3, 4, 1, 5, 0, 2))
A, B = QUBITS[:2]
AXIS_VECTORS = [(0, 0, 0), (0, 0, -2), (0, 1, 0), (-1, 0, 0), (1e-200, 0, 0), (1e-9, 0, 3)]


def build_gate(gate, angles):
    return getattr(Gates, gate.class_name)(*angles)


def apply_gate(gate, angles):
    return build_gate(gate, angles)(*QUBITS[: gate.num_qubits])


def get_unitary(operation):
    qubit_order = [qubit for qubit in (CONTROL, *QUBITS) if qubit in operation.qubits]
    return cirq.Circuit(operation).unitary(qubit_order)


def roundtrip_json(value):
    return cirq.read_json(json_text=cirq.to_json(value))


@pytest.fixture(params=["numbers", "symbols"], name="gate_case")
def provide_gate_case(request, gate, angle_sampler):
    """Return the angles, a function that binds them, and the expected matrix after binding."""
    values = angle_sampler(gate)
    symbols = sympy.symbols(gate.params)
    bindings = dict(zip(symbols, values, strict=True))
    angles = values if request.param == "numbers" else symbols
    return angles, lambda value: cirq.resolve_parameters(value, bindings), gate.matrix(*values)


def test_unitary_matches_matrix(gate, gate_case, assert_close):
    angles, bind_symbols, matrix = gate_case
    operation = apply_gate(gate, angles)
    assert cirq.parameter_names(operation) == cirq.parameter_names(angles)
    assert_close(cirq.unitary(bind_symbols(build_gate(gate, angles))), matrix)
    assert_close(cirq.unitary(bind_symbols(operation)), matrix)
    assert_close(get_unitary(bind_symbols(operation)), matrix)


def test_inverse_matches_adjoint(gate, gate_case, assert_close):
    angles, bind_symbols, matrix = gate_case
    inverse = cirq.inverse(build_gate(gate, angles))
    assert_close(cirq.unitary(bind_symbols(inverse)), matrix.conj().T)
    assert_close(cirq.unitary(bind_symbols(cirq.inverse(inverse))), matrix)
    assert_close(get_unitary(bind_symbols(inverse(*QUBITS[: gate.num_qubits]))), matrix.conj().T)
    assert_close(get_unitary(bind_symbols(cirq.inverse(apply_gate(gate, angles)))), matrix.conj().T)


def test_controlled_gate_matches_matrix(gate, gate_case, assert_close):
    angles, bind_symbols, matrix = gate_case
    expected = block_diag(np.eye(len(matrix)), matrix)
    qubits = QUBITS[: gate.num_qubits]
    assert_close(get_unitary(bind_symbols(apply_gate(gate, angles).controlled_by(CONTROL))), expected)
    assert_close(get_unitary(bind_symbols(build_gate(gate, angles).controlled()(CONTROL, *qubits))), expected)


@pytest.mark.parametrize("roundtrip", [roundtrip_json, lambda value: pickle.loads(pickle.dumps(value))])
def test_serialization_preserves_unitary(gate, gate_case, roundtrip, assert_close):
    angles, bind_symbols, matrix = gate_case
    assert_close(get_unitary(bind_symbols(roundtrip(apply_gate(gate, angles)))), matrix)
    assert_close(
        cirq.unitary(bind_symbols(roundtrip(cirq.inverse(build_gate(gate, angles))))), matrix.conj().T
    )


def test_json_needs_bloqs_only_for_symbolic_one_qubit_composites(gate, gate_case):
    angles, _, _ = gate_case
    needs_bloqs = gate.name in ("u", "u2", "u3", "rv") and cirq.is_parameterized(angles)
    assert ("bloqs" in cirq.to_json(apply_gate(gate, angles))) == needs_bloqs


@pytest.mark.parametrize("vector", AXIS_VECTORS)
def test_rv_matches_matrix_on_axes_and_at_zero(vector, assert_close):
    symbols = sympy.symbols("x y z")
    parts = cirq.Circuit(cirq.decompose_once(Gates.RVGate(*symbols)(A)))
    bound = cirq.resolve_parameters(parts, dict(zip(symbols, vector, strict=True)))
    assert_close(bound.unitary(), GATES["rv"].matrix(*vector))
    assert_close(get_unitary(Gates.RVGate(*vector)(A)), GATES["rv"].matrix(*vector))


def test_constant_sympy_angles_are_numbers(assert_close):
    assert_close(cirq.unitary(Gates.U2Gate(sympy.pi, 0)), GATES["u2"].matrix(np.pi, 0))


def test_gates_prefer_builtin_cirq_gates():
    assert Gates.CXGate() == cirq.CNOT
    assert Gates.RYYGate(np.pi) == cirq.YYPowGate(global_shift=-0.5)
    assert Gates.ECRGate() == CompositeGate("ecr") != CompositeGate("ecr") ** -1


def test_gates_without_angles_take_qubits_directly():
    assert Gates.CHGate(A, B) == Gates.CHGate()(A, B) == cirq.H(B).controlled_by(A)
    assert Gates.ECRGate(A, B) == Gates.ECRGate()(A, B)


@pytest.mark.parametrize(
    ("invalid_call", "error", "message"),
    [
        (lambda: Gates.RYYGate(), ValueError, "RYY takes 1 angle"),
        (lambda: Gates.RXGate(A), TypeError, "RX takes numbers or symbols"),
        (lambda: Gates.RXGate(float("nan")), ValueError, "finite real"),
        (lambda: Gates.RXGate(1j), ValueError, "finite real"),
        (lambda: Gates.CHGate(A), ValueError, "CH acts on 2 qubits, but got 1"),
        (lambda: Gates.RZXGate(1)(A), ValueError, "RZX acts on 2 qubits, but got 1"),
        (lambda: Gates.ECRGate(A, A), ValueError, "distinct qubits"),
        (lambda: Gates.ECRGate() ** 0.5, TypeError, "unsupported operand"),
    ],
)
def test_invalid_arguments_raise(invalid_call, error, message):
    with pytest.raises(error, match=message):
        invalid_call()


def test_counts_have_bit_zero_rightmost():
    circuit = cirq.Circuit(cirq.X(A), cirq.measure(B, key="c10"), cirq.measure(A, CONTROL, key="c2"))
    result = cirq.Simulator().run(circuit, repetitions=5)
    assert get_qiskit_like_output(result) == {"001": 5}
    assert get_qiskit_like_output(result, ["c10", "c2"]) == {"010": 5}
    assert get_qiskit_like_output(result, "c2") == {"01": 5}
    with pytest.raises(ValueError, match="no measurement key 'c3'"):
        get_qiskit_like_output(result, ["c3"])
    with pytest.raises(ValueError, match="no measurement key is selected"):
        get_qiskit_like_output(result, [])


def test_counts_keep_the_last_value_of_a_repeated_key():
    circuit = cirq.Circuit(cirq.measure(A, key="c"), cirq.X(A), cirq.measure(A, key="c"))
    assert get_qiskit_like_output(cirq.Simulator().run(circuit, repetitions=3)) == {"1": 3}
