"""The properties of Cirq's functions that decompose a matrix or prepare a state."""

import re
from functools import reduce
from typing import Any

import cirq
import numpy as np

from qcross.platforms.cirq.runtime.api import operands
from qcross.runtime.api import values
from qcross.runtime.api.assertions import assert_close
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.checks import compare_close
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, Property

TOLERANCE = 1e-4
"""The functions' `atol` of 1e-8 bounds intermediate angles, whose errors reach the matrix as square roots."""

_CIRCUIT_MATRIX = "cirq.Circuit({}).unitary(qubit_order=q)"
_MATRIX_FORMS: dict[str, tuple[int, str, str]] = {
    "single_qubit_matrix_to_(gates|phased_x_z)": (
        1,
        _CIRCUIT_MATRIX.format("gate(q[0]) for gate in {}"),
        "matrix",
    ),
    "single_qubit_matrix_to_pauli_rotations": (
        1,
        _CIRCUIT_MATRIX.format("p(q[0]) ** t for p, t in {}"),
        "matrix",
    ),
    "single_qubit_matrix_to_phxz": (1, "cirq.unitary({} or cirq.I)", "matrix"),
    "single_qubit_op_to_framed_phase_form": (
        1,
        "(lambda u, r, g: u.conj().T @ np.diag([g, g * r]) @ u)(*{})",
        "matrix",
    ),
    "axis_angle": (1, "cirq.unitary({})", "matrix"),
    "kak_decomposition": (2, "cirq.unitary({})", "matrix"),
    "two_qubit_matrix_to_cz_isometry": (2, _CIRCUIT_MATRIX + "[:, :2]", "matrix[:, :2]"),
    "two_qubit_matrix_to_diagonal_and_cz_operations": (
        2,
        f"(lambda diagonal, operations: {_CIRCUIT_MATRIX.format('operations')} @ diagonal)(*{{}})",
        "matrix",
    ),
    "two_qubit_matrix_to_.*operations|decompose_two_qubit_interaction.*": (2, _CIRCUIT_MATRIX, "matrix"),
    "three_qubit_matrix_to_operations|quantum_shannon_decomposition": (3, _CIRCUIT_MATRIX, "matrix"),
    "prepare_two_qubit_state.*": (2, _CIRCUIT_MATRIX + "[:, 0]", "matrix[:, 0]"),
}
"""By the pattern of a function's name: the qubit count, the array that its result stands for, and the expected one."""


def _find_matrix_form(entry: Entry) -> tuple[int, str, str] | None:
    return next(
        (form for pattern, form in _MATRIX_FORMS.items() if re.fullmatch(pattern, entry.short_name)), None
    )


def _generate_matrix(builder: ScriptBuilder, qubit_count: int) -> str:
    """Circuits of a few gates give the degenerate interaction coefficients that decompositions special-case."""
    if builder.sample_boolean():
        circuit = operands.generate_circuit(builder, qubit_count, 3)
        return builder.assign("matrix", f"{circuit}.unitary(qubit_order=cirq.LineQubit.range({qubit_count}))")
    return builder.assign("matrix", f"({values.generate_unitary(builder, 2**qubit_count)}).astype(complex)")


def _generate_synthesis_check(builder: ScriptBuilder) -> CheckCall:
    entry, form = builder.entry, _find_matrix_form(builder.entry)
    assert form is not None
    qubit_count, actual, expected = form
    builder.assign("q", f"cirq.LineQubit.range({qubit_count})")
    _generate_matrix(builder, qubit_count)
    sources = dict.fromkeys(("mat", "u", "interaction", "unitary_object", "single_qubit_unitary"), "matrix")
    sources |= {"q0": "q[0]", "q1": "q[1]", "q2": "q[2]", "qubits": "q", "state": "matrix[:, 0]"}
    sources["fsim_gate"] = builder.sample_from(("cirq.ISWAP", "cirq.FSimGate(np.pi / 2, np.pi / 6)"))
    fixed = {
        parameter.name: sources[parameter.name] for parameter in entry.parameters if parameter.name in sources
    }
    call = builder.generate_call(entry, "", **fixed)
    # The state preparation functions differ only in their entangling gate, so they share one finding.
    component = re.sub("(?<=^prepare_two_qubit_state_using_).*", "*", entry.short_name)
    return compare_close(builder, component, actual.format(call), expected, TOLERANCE, up_to_phase=True)


def _generate_multi_control_check(builder: ScriptBuilder) -> CheckCall:
    name, count = builder.entry.name, builder.sample_integer(1, 5)
    builder.assign("q", f"cirq.LineQubit.range({count + 1 + builder.sample_integer(0, min(2, 6 - count))})")
    if name.endswith("_x"):
        gate, call = "cirq.X", f"{name}(q[:{count}], q[{count}], q[{count + 1}:])"
    else:
        gate, call = (
            "cirq.MatrixGate(matrix)",
            f"{name}({_generate_matrix(builder, 1)}, q[:{count}], q[{count}])",
        )
    expected = _CIRCUIT_MATRIX.format(f"{gate}(q[{count}]).controlled_by(*q[:{count}])")
    return compare_close(
        builder, builder.entry.short_name, _CIRCUIT_MATRIX.format(call), expected, TOLERANCE, up_to_phase=True
    )


def _generate_gate_synthesis_check(builder: ScriptBuilder) -> CheckCall:
    entry, exponent = builder.entry, operands.generate_half_turns(builder)
    builder.assign("q", "cirq.LineQubit.range(2)")
    if "tableau" in entry.name:
        tableau = builder.assign("tableau", operands.generate_tableau(builder, 2))
        operations = f"{entry.name}(q, {tableau})"
        actual = f"cirq.CliffordGate.from_op_list({operations}, q).clifford_tableau.matrix()"
        return compare_close(builder, entry.short_name, actual, f"{tableau}.matrix()")
    if "fsim" in entry.name:
        gate, fsim = "CZ", f"cirq.FSimGate({values.generate_angle(builder)}, {values.generate_real(builder)})"
        operations = builder.assign(
            "operations", f"{entry.name}(cirq.CZ ** {exponent}, fsim_gate={fsim}, qubits=q)"
        )
    else:
        gate = builder.sample_from(("CZ", "SWAP", "ISWAP"))
        call = builder.generate_call(op=f"cirq.{gate}(*q) ** sympy.Symbol('t')")
        operations = f"cirq.resolve_parameters(cirq.Circuit({call}), {{'t': {exponent}}})"
    actual, expected = _CIRCUIT_MATRIX.format(operations), f"cirq.unitary(cirq.{gate} ** {exponent})"
    return compare_close(builder, entry.short_name, actual, expected, TOLERANCE, up_to_phase=True)


def check_compilation_result(component: str, result: Any, up_to_phase: bool) -> None:
    layers = [cirq.kron(*factors) for factors in result.local_unitaries]
    product = reduce(lambda total, layer: layer @ result.base_gate_unitary @ total, layers)
    description = "has an actual_gate that is not the product of its layers"
    assert_close(component, description, result.actual_gate, np.asarray(product), 1e-6, up_to_phase)


def _generate_compilation_check(builder: ScriptBuilder) -> CheckCall:
    entry, matrix = builder.entry, _generate_matrix(builder, 2)
    base_gate = (
        f"cirq.unitary({builder.sample_from(('cirq.CZ', 'cirq.SQRT_ISWAP', 'cirq.FSimGate(1.2, 0.4)'))})"
    )
    if is_numerical := "numerical" in entry.name:
        source = (
            f"{entry.name}({matrix}, {base_gate}, max_layers=2, num_restarts=1, maxiter=5, random_state=1)"
        )
    else:
        source = f"{entry.name}({base_gate}, 0.3, sample_scaling=3, random_state=1).compile_two_qubit_gate({matrix})"
    result = builder.assign("result", source)
    # Only the numerical result's docstring allows a global phase.
    return CheckCall(check_compilation_result, [f"type({result}).__name__", result, str(is_numerical)])


_PROMISE = "The function's docstring says that its result implements its argument."
_KINDS = ("decomposition",)

PROPERTIES = [
    Property("synthesis", _PROMISE, _KINDS, _generate_synthesis_check, _find_matrix_form, weight=2),
    Property(
        "multi-control",
        _PROMISE,
        _KINDS,
        _generate_multi_control_check,
        lambda entry: "multi_controlled" in entry.name,
    ),
    Property(
        "gate synthesis",
        _PROMISE,
        _KINDS,
        _generate_gate_synthesis_check,
        lambda entry: re.search("clifford_tableau_to|cphase_into|parameterized_2q", entry.name),
    ),
    Property(
        "compilation result",
        "The result's docstring defines actual_gate as the product of local_unitaries and base_gate_unitary.",
        _KINDS,
        _generate_compilation_check,
        lambda entry: entry.short_name.startswith("two_qubit_gate_"),
    ),
]
