"""Checks of decompositions, and of the devices that simulate an operator."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.decomposition.reconstruct import get_decomp_kwargs

from qcross.platforms.pennylane.runtime.api.simulation import (
    TOLERANCE,
    Bounds,
    apply_factors,
    compute_outputs,
    expand_operators,
    get_view_name,
    has_irregular_power,
    list_operators,
    make_input_state,
)
from qcross.runtime.api.assertions import assert_close, assert_equal, is_close, require_success


def compare_decomposition(operator: Any, decomposition: Any, bounds: Bounds) -> tuple[Any, Any]:
    """The valid inputs of an adjoint are the outputs of its base."""
    prefix = [operator.base] if bounds and isinstance(operator, qml.ops.Adjoint) else []
    return compute_outputs(
        expand_operators([*prefix, *decomposition]), expand_operators([*prefix, operator]), bounds
    )


def list_garbage_wires(root: Any) -> list[Any]:
    """Return the wires whose final state is unspecified: QROM with `clean=False` alters its work wires."""
    operators = [item for item in list_operators(root) if isinstance(item, qml.QROM) and not item.clean]
    return [wire for operator in operators for wire in operator.work_wires]


def compare_rule(operator: Any, decomposition: Any, bounds: Bounds) -> tuple[Any, Any]:
    """If `operator` has garbage wires, return the probabilities of the other wires instead of the states."""
    garbage_wires = list_garbage_wires(operator)
    if not garbage_wires:
        return compare_decomposition(operator, decomposition, bounds)
    circuits = expand_operators(decomposition), expand_operators([operator])
    state, wires = make_input_state([*circuits[0], *circuits[1]], bounds)
    axes = tuple(map(wires.index, garbage_wires))
    actual, expected = (np.abs(apply_factors(factors, state, wires)) ** 2 for factors in circuits)
    return actual.sum(axes).ravel(), expected.sum(axes).ravel()


def has_wrong_decomposition(root: Any, bounds: Bounds) -> bool:
    """Return whether a decomposition at any depth differs from its operator, which another check reports."""
    pending_operators = list_operators(root)
    for operator in pending_operators:
        if operator.has_decomposition and operator.name != "GlobalPhase" and len(pending_operators) < 40:
            decomposition = operator.decomposition()
            if not is_close(*compare_decomposition(operator, decomposition, bounds), TOLERANCE):
                return True
            pending_operators += [
                item for item in decomposition if item.name == "QubitUnitary" and item.wires[1:]
            ]
    return False


def check_decomposition(root: Any, bounds: Bounds) -> str | None:
    # GlobalPhase is documented to decompose into nothing.
    operators = [
        item for item in list_operators(root) if item.has_decomposition and item.name != "GlobalPhase"
    ]
    operators = [item for item in operators if item.has_matrix or list_operators(item)[1:]]
    if not operators or has_irregular_power(root):
        return "the operator lacks a decomposition or a matrix, or has an irregular power"
    for operator in operators:
        outputs = compare_decomposition(operator, require_success(operator.decomposition), bounds)
        assert_close(get_view_name(operator, "decomposition"), "differs from the matrix", *outputs, TOLERANCE)
    return None


def list_rules(operator: Any, start_index: int) -> list[Any]:
    """Return the applicable rules in a rotated order, so that a faulty rule does not mask the others."""
    key = qml.resource_rep(type(operator), **operator.resource_params)
    rules = [rule for rule in qml.list_decomps(key.name) if rule.is_applicable(**key.params)]
    return [rules[(start_index + index) % len(rules)] for index in range(len(rules))]


def apply_rule(rule: Any, operator: Any) -> list[Any]:
    keywords = get_decomp_kwargs(operator)
    with qml.queuing.AnnotatedQueue() as queue:
        require_success(rule, *operator.parameters, wires=operator.wires, **keywords)
    return list(queue.queue)


def is_unitary_circuit(operators: Any) -> bool:
    """Return whether there is no measurement, and every allocated wire is restored."""
    has_measurement = any("Measure" in item.name for item in operators)
    return not has_measurement and all(item.restored for item in operators if item.name == "Allocate")


def check_rules(operator: Any, bounds: Bounds, start_index: int) -> str | None:
    if has_irregular_power(operator) or any(
        has_wrong_decomposition(item, bounds) for item in list_operators(operator)[-2:-1]
    ):
        return "a power is irregular, or an operand is inconsistent"
    if any(map(list_garbage_wires, list_operators(operator)[:-1])):
        return "an operand leaves its work wires in an unspecified state"
    skip_reason: str | None = "no unitary rule is applicable"
    for rule in list_rules(operator, start_index):
        decomposition = apply_rule(rule, operator)
        if is_unitary_circuit(decomposition):
            outputs = compare_rule(operator, decomposition, bounds)
            assert_close(rule.name, f"differs from {operator.name}", *outputs, TOLERANCE)
            skip_reason = None
    return skip_reason


def check_resources(operator: Any, start_index: int) -> str | None:
    rules = [rule for rule in list_rules(operator, start_index) if rule.exact_resources]
    for rule in rules:
        gates = [item for item in apply_rule(rule, operator) if item.name not in ("Allocate", "Deallocate")]
        actual = rule.compute_resources(
            **qml.resource_rep(type(operator), **operator.resource_params).params
        ).num_gates
        assert_equal(rule.name, "declares a wrong number of gates", actual, len(gates))
    return None if rules else "no rule with exact resources is applicable"


def check_graph_decomposition(operator: Any, bounds: Bounds, options: dict[str, Any]) -> str | None:
    if has_irregular_power(operator) or has_wrong_decomposition(operator, bounds):
        return "a power is irregular, or the default decomposition is inconsistent"
    for item in list_operators(operator):
        for decomposition in filter(
            is_unitary_circuit, (apply_rule(rule, item) for rule in list_rules(item, 0))
        ):
            if not is_close(*compare_decomposition(item, decomposition, bounds), TOLERANCE):
                return "a registered rule is inconsistent"
    with qml.decomposition.toggle_graph_ctx(True):
        (tape,), _ = qml.transforms.decompose(qml.tape.QuantumScript([operator]), **options)
    if not is_unitary_circuit(tape.operations):
        return "the decomposition is not unitary"
    outputs = compare_decomposition(operator, tape.operations, bounds)
    # A rule for operator arithmetic is specific to its wrapper; any other may be nested in many operators.
    name = f"decompose of {type(operator).__name__}" if list_operators(operator)[1:] else "decompose"
    assert_close(name, "changes the matrix", *outputs, 10 * TOLERANCE)
    return None


def check_queuing(make_operator: Callable[[], Any]) -> None:
    operator = make_operator()
    queued_operators = qml.tape.make_qscript(make_operator)().operations
    outputs = compute_outputs(expand_operators(queued_operators), expand_operators([operator]))
    assert_close(type(operator).__name__, "queues other operators than itself", *outputs, TOLERANCE)


def check_decomposition_queuing(root: Any) -> str | None:
    operators = [item for item in list_operators(root) if item.has_decomposition]
    if not operators or has_irregular_power(root):
        return "the operator has no decomposition, or an irregular power"
    for operator in operators:
        queued_operators = qml.tape.make_qscript(operator.decomposition)().operations
        outputs = compute_outputs(
            expand_operators(queued_operators), expand_operators(operator.decomposition())
        )
        assert_close(
            get_view_name(operator, "decomposition"),
            "queues other operators than it returns",
            *outputs,
            TOLERANCE,
        )
    return None


def simulate_operator(operator: Any, bounds: Bounds, device_name: str) -> tuple[Any, Any]:
    """Return the device's output on a random valid input, and the expected output."""
    operators = [operator.base, operator] if bounds and isinstance(operator, qml.ops.Adjoint) else [operator]
    factors = expand_operators(operators)
    extra_wires = [*operator.wires, *(getattr(operator, "work_wires", None) or ()), "idle"]
    state, wires = make_input_state(factors, [*bounds, *(([wire], 2) for wire in extra_wires)])
    if len(wires) > (6 if device_name in ("default.mixed", "reference.qubit") else 12):
        raise MemoryError(f"{len(wires)} wires exceed the limit of {device_name}")
    tape = qml.tape.QuantumScript([qml.StatePrep(state.ravel(), wires), *operators], [qml.state()])
    (actual,) = qml.execute([tape], qml.device(device_name, wires=wires))
    expected = apply_factors(factors, state, wires).ravel()
    return actual, np.outer(expected, expected.conj()) if device_name == "default.mixed" else expected


def check_simulation(root: Any, bounds: Bounds, device_name: str) -> str | None:
    if has_irregular_power(root) or any(matrix is None for matrix, _ in expand_operators([root])):
        return "a power is irregular, or the operator allocates wires"
    if is_close(*simulate_operator(root, bounds, device_name), 10 * TOLERANCE, up_to_phase=True):
        return None
    if has_wrong_decomposition(root, bounds):
        return "the default decomposition is inconsistent"
    operators = list_operators(root)
    for operator in [root] if any(isinstance(item, qml.ops.Exp) for item in operators) else operators:
        name = f"{device_name} on {type(operator).__name__ if operator.has_matrix else 'a template'}"
        outputs = simulate_operator(operator, bounds, device_name)
        assert_close(name, "computes a wrong state", *outputs, 10 * TOLERANCE, up_to_phase=True)
    return None


def check_channel_simulation(channel: Any, wires: list[Any]) -> None:
    state, _ = make_input_state([], [([wire], 2) for wire in wires])
    branches = [
        apply_factors([(matrix, list(channel.wires))], state, wires) for matrix in channel.kraus_matrices()
    ]
    expected = sum(np.outer(branch, branch.conj()) for branch in branches)
    tape = qml.tape.QuantumScript([qml.StatePrep(state.ravel(), wires), channel], [qml.state()])
    (actual,) = qml.execute([tape], qml.device("default.mixed", wires=wires))
    assert_close("default.mixed", "applies a channel wrongly", actual, expected, 1e-6)


def check_qutrit_simulation(operator: Any, device_name: str) -> str | None:
    wires = list(operator.wires)[::-1]
    if not isinstance(operator, qml.operation.Operation) or not operator.has_matrix:
        return "the operator is not a gate"
    operators = [
        *(qml.THadamard(wire) for wire in wires),
        qml.TRY(0.3, wires[0]),
        qml.TRX(0.7, wires[-1], (1, 2)),
    ]
    factors = expand_operators([*operators, operator])
    expected = apply_factors(factors, np.eye(3 ** len(wires))[0].reshape([3] * len(wires)), wires).ravel()
    tape = qml.tape.QuantumScript([*operators, operator], [qml.probs(wires)])
    (actual,) = qml.execute([tape], qml.device(device_name, wires=wires))
    assert_close(device_name, "computes wrong probabilities", actual, np.abs(expected) ** 2)
    return None
