"""Checks of passes and transforms."""

import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from pytket import passes
from pytket.circuit import Circuit, OpType
from pytket.predicates import CompilationUnit, Predicate
from pytket.transform import Transform

from qcross.platforms.pytket.runtime.api.simulation import compute_distribution
from qcross.runtime.api.assertions import assert_close, assert_equal, is_close, require_success

BASIC_PASSES = ("DecomposeBoxes", "RebaseTket", "RemoveRedundancies", "CommuteThroughMultis", "SquashTK1")


def meets_preconditions(compiler: Any, circuit: Circuit) -> bool:
    return isinstance(compiler, Transform) or all(
        item.verify(circuit) for item in compiler.get_preconditions()
    )


def compile_circuit(compiler: Any, circuit: Circuit) -> tuple[Circuit, list[Any], list[Any]]:
    """Return the output, and its qubits that correspond to those of `circuit` at the start and at the end."""
    if isinstance(compiler, Transform):
        output = circuit.copy()
        compiler.apply(output)
        return output, circuit.qubits, circuit.qubits
    unit = CompilationUnit(circuit)
    compiler.apply(unit)
    initial_layout = [unit.initial_map.get(qubit) for qubit in circuit.qubits]
    return unit.circuit, initial_layout, [unit.final_map.get(qubit) for qubit in circuit.qubits]


def list_basis_indices(circuit: Circuit, layout: list[Any]) -> list[int]:
    """Return the matrix index of each basis state of the qubits in `layout`, with the other qubits at zero."""
    weights = [2 ** (circuit.n_qubits - 1 - circuit.qubits.index(qubit)) for qubit in layout]
    return [int(np.dot(state, weights)) for state in np.ndindex(*[2] * len(layout))]


def compute_compiled_unitary(name: str, compiler: Any, circuit: Circuit, values: dict[Any, float]) -> Any:
    output, initial_layout, final_layout = compile_circuit(compiler, circuit)
    unknown_qubits = {*initial_layout, *final_layout} - set(output.qubits)
    assert_equal(f"The qubit maps of {name}", "name qubits that the output lacks", unknown_qubits, set())
    if values:
        output.symbol_substitution(values)
    rows, columns = list_basis_indices(output, final_layout), list_basis_indices(output, initial_layout)
    return require_success(output.get_unitary)[np.ix_(rows, columns)]


def find_faulty_pass(name: str, is_correct: Callable[[Any], bool]) -> str:
    """Return the first basic pass that is wrong on the same input, since other passes call it, or else `name`."""
    return next((basic for basic in BASIC_PASSES if not is_correct(getattr(passes, basic)())), name)


def check_equivalence(
    name: str,
    compiler: Any,
    circuit: Circuit,
    gate_tolerance: float,
    up_to_phase: bool = False,
    values: Any = None,
) -> str | None:
    if not meets_preconditions(compiler, circuit):
        return "a precondition of the pass is not met"
    bound_circuit, tolerance = circuit.copy(), gate_tolerance * (circuit.n_gates + 4)
    if values:
        bound_circuit.symbol_substitution(values)
    expected, actual = bound_circuit.get_unitary(), compute_compiled_unitary(name, compiler, circuit, values)
    if not is_close(actual, expected, tolerance, up_to_phase):
        if values and not is_close(
            compute_compiled_unitary(name, compiler, bound_circuit, {}), expected, tolerance, up_to_phase
        ):
            return "the pass is wrong without symbols too, which another property reports"
        name = find_faulty_pass(
            name,
            lambda basic: is_close(
                compute_compiled_unitary(name, basic, circuit, values), expected, 1e-3, up_to_phase
            ),
        )
    assert_close(name, "changes the unitary", actual, expected, tolerance, up_to_phase=True)
    assert_close(f"The phase of {name}", "is not preserved", actual, expected, tolerance, up_to_phase)
    return None


def check_distribution(name: str, compiler: Any, circuit: Circuit) -> str | None:
    if not meets_preconditions(compiler, circuit):
        return "a precondition of the pass is not met"
    expected = compute_distribution(circuit, circuit.bits)
    actual = compute_distribution(compile_circuit(compiler, circuit)[0], circuit.bits)
    if not is_close(actual, expected, 1e-3):
        gates = Circuit(circuit.n_qubits)
        for command in circuit.get_commands():
            if command.op.is_gate() and command.op.type not in (OpType.Measure, OpType.Reset):
                gates.add_gate(command.op, [circuit.qubits.index(qubit) for qubit in command.qubits])
        if not is_close(
            compute_compiled_unitary(name, compiler, gates, {})[:, 0], gates.get_statevector(), 1e-3, True
        ):
            return "the pass is wrong on the gates alone too, which another property reports"
        name = find_faulty_pass(
            name,
            lambda basic: is_close(
                compute_distribution(compile_circuit(basic, circuit)[0], circuit.bits), expected, 1e-3
            ),
        )
    assert_close(name, "changes the distribution of outcomes", actual.ravel(), expected.ravel(), 1e-3)
    return None


def name_postcondition(name: str, predicate: Predicate) -> str:
    """A repetition inherits the postconditions of its body, and mapping passes those of the router."""
    owner = "RoutingPass" if "Routing" in name or "Mapping" in name else name
    return name if name.startswith("Repeat") else f"{type(predicate).__name__} of {owner}"


def check_postconditions(name: str, compiler: passes.BasePass, circuit: Circuit) -> str | None:
    if not compiler.get_postconditions() or not meets_preconditions(compiler, circuit):
        return "the pass has no postcondition, or a precondition is not met"
    output = compile_circuit(compiler, circuit)[0]
    for predicate in compiler.get_postconditions():
        component = name_postcondition(name, predicate)
        assert_equal(component, f"{predicate} does not hold", predicate.verify(output), True)
    return None


def check_predicate_cache(compiler: passes.BasePass, circuit: Circuit, predicate: Predicate) -> str | None:
    if not predicate.verify(circuit) or not meets_preconditions(compiler, circuit):
        return "the input does not satisfy the predicate, or a precondition"
    unit = CompilationUnit(circuit, [predicate])
    compiler.apply(unit)
    component, actual = f"The cached {type(predicate).__name__}", unit.check_all_predicates()
    assert_equal(component, "differs from Predicate.verify", actual, predicate.verify(unit.circuit))
    return None


def check_modification_flag(name: str, compiler: Any, circuit: Circuit) -> str | None:
    output = circuit.copy()
    if not meets_preconditions(compiler, circuit) or compiler.apply(output):
        return "a precondition of the pass is not met, or the pass reports a modification"
    assert_equal(
        name, "returns False for a circuit that it modifies", output.get_commands(), circuit.get_commands()
    )
    return None


def check_same_output(
    component: str, compiler: Any, make_fresh: Callable[[], Any], circuit: Circuit
) -> str | None:
    # Some passes iterate in the order of memory addresses, so a single difference proves nothing.
    expected = [compile_circuit(make_fresh(), circuit)[0] for _ in range(2)]
    actual = [compile_circuit(compiler, circuit)[0]]
    while actual[-1] not in expected and len(actual) < 12:
        expected.append(compile_circuit(make_fresh(), circuit)[0])
        actual.append(compile_circuit(compiler, circuit)[0])
    if actual[-1] in expected:
        return None
    if any(output != expected[0] for output in expected):
        return "the pass is not deterministic"
    assert_equal(component, "differs from a new pass", actual[0], expected[0])
    return None


def check_reuse(
    name: str, make_pass: Callable[[], Any], circuit: Circuit, other_circuit: Circuit
) -> str | None:
    compiler = make_pass()
    if not meets_preconditions(compiler, circuit) or not meets_preconditions(compiler, other_circuit):
        return "a precondition of the pass is not met"
    compile_circuit(compiler, other_circuit)
    return check_same_output(f"A reused {name}", compiler, make_pass, circuit)


def check_pass_serialization(name: str, compiler: passes.BasePass, circuit: Circuit) -> str | None:
    text = json.dumps(compiler.to_dict())
    if "CustomPass" in text or "SERIALIZATION OF" in text or not meets_preconditions(compiler, circuit):
        return "the pass holds a function, which is documented not to be serialized, or a precondition is not met"
    try:
        restored = passes.BasePass.from_dict(json.loads(text))
    except RuntimeError as error:
        if str(error).startswith("Pass not serializable"):
            return "from_dict rejects the pass by name"
        assert_equal(f"{name}.to_dict", "is rejected by from_dict", str(error), None)
    # Sets are written as lists in arbitrary order.
    tokens = [sorted(re.findall(r"[\w.]+", item)) for item in (json.dumps(restored.to_dict()), text)]
    assert_equal(f"{name}.to_dict", "changes in a round trip", tokens[0], tokens[1])
    return check_same_output(f"{name}.to_dict", restored, lambda: compiler, circuit)
