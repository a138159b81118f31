"""Versions of checks and helpers without the steps that most inputs do not need. See docs/reproducers.md."""

from collections.abc import Callable
from typing import Any

import sympy
from pytket.circuit import Circuit, Op, OpType, QControlBox
from pytket.passes import AutoRebase

from qcross.platforms.pytket.runtime.api.gate_checks import TOLERANCE, get_type_name, make_circuit
from qcross.platforms.pytket.runtime.api.pass_checks import (
    compile_circuit,
    list_basis_indices,
    name_postcondition,
)
from qcross.runtime.api.assertions import (
    assert_close,
    assert_equal,
    assert_views_agree,
    embed_literal,
    require_success,
)


def check_gate_decomposition(gate: Op) -> None:
    name = get_type_name(gate)
    views = {f"{name}.get_unitary": gate.get_unitary()}
    for target in (OpType.CX, OpType.TK2):
        circuit = make_circuit(gate)
        require_success(AutoRebase({target, OpType.TK1}).apply, circuit)
        views[f"{name} rebased to {target.name}"] = circuit.get_unitary()
    assert_views_agree(views, TOLERANCE)


def check_reversal(operations: list[Op], method: str, up_to_phase: bool = False) -> None:
    operation = operations[-1]
    expected = operation.get_unitary().conj().T if method == "dagger" else operation.get_unitary().T
    result = getattr(operation, method)
    component, description = f"{get_type_name(operation)}.{method}", f"is not the {method} of the matrix"
    assert_close(component, description, result.get_unitary(), expected, TOLERANCE, up_to_phase)


def check_substitution(
    make_operations: Callable[[Any, Any], list[Any]], values: tuple[float, float], up_to_phase: bool = False
) -> None:
    a, b = sympy.symbols("a b")
    operation = make_operations(a, b)[-1]
    circuit = make_circuit(operation)
    expected = make_circuit(make_operations(values[0], values[1])[-1]).get_unitary()
    circuit.symbol_substitution({a: values[0], b: values[1]})
    component = f"{get_type_name(operation)}.symbol_substitution"
    description = "differs from the numeric operation"
    if embed_literal(isinstance(operation, QControlBox)):
        box: Any = circuit.get_commands()[0].op
        assert_equal(component, description, box.get_control_state(), operation.get_control_state())
    assert_close(component, description, circuit.get_unitary(), expected, TOLERANCE, up_to_phase)


def check_postconditions(name: str, compiler: Any, circuit: Circuit) -> None:
    compiler.apply(circuit)
    component, description = embed_literal(describe_first_violation(name, compiler, circuit))
    violated_names = [
        type(item).__name__ for item in compiler.get_postconditions() if not item.verify(circuit)
    ]
    assert_equal(component, description, violated_names, [])


def describe_first_violation(name: str, compiler: Any, output: Circuit) -> tuple[str, str]:
    for predicate in compiler.get_postconditions():
        if not predicate.verify(output):
            return name_postcondition(name, predicate), f"{predicate} does not hold"
    return name, ""


def compute_compiled_unitary(name: str, compiler: Any, circuit: Circuit, values: dict[Any, float]) -> Any:
    output, initial_layout, final_layout = compile_circuit(compiler, circuit)
    if values:
        output.symbol_substitution(values)
    unitary = require_success(output.get_unitary)
    if embed_literal(circuit.qubits == initial_layout == final_layout == output.qubits):
        return unitary
    return unitary[list_basis_indices(output, final_layout)][:, list_basis_indices(output, initial_layout)]
