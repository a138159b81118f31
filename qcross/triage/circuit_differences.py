"""Describes how an SDK's output differs from its input, where the two differ in one simple edit."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from qcross.execution.call_results import Execution
from qcross.execution.executor import get_bit_renamers
from qcross.formats import READERS
from qcross.oracles.exact import match_bits
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Platform, Transform, Writer
from qcross.platforms.steps import is_compiler_step
from qcross.program import (
    Bit,
    Block,
    Body,
    For,
    If,
    Instruction,
    Measure,
    Operation,
    Program,
    Store,
    evaluate_angle,
    walk,
)
from qcross.program.editing import edit_body, map_bits
from qcross.program.instructions import get_bits, get_qubits
from qcross.triage.localization import FaultLocation
from qcross.triage.phrase_lookup import describe_node, describe_operations
from qcross.triage.titles import EMPTY_OUTPUT_DEFECT

MAX_DROPPED_OPERATIONS = 3
_ANGLE_DIGITS = 6
_ANGLE_VERBS = {-1: "negates", 2: "doubles", 0.5: "halves"}
_MODIFIER_NOUNS = {"control": "control", "inverse": "inversion", "power": "exponent", "fork": "multiplexing"}


def describe_defect(execution: Execution, location: FaultLocation) -> str:
    """Return a predicate for the faulty call, such as "measures the wrong qubit", or "" if none is exact."""
    result = execution.checked_results[0]
    step, program = result.call.step, result.input_program
    # The output of a whole pipeline does not show what one of its passes did.
    if location.failure.kind is not FailureKind.WRONG_RESULT or location.component != (
        step.component or step.name
    ):
        return ""
    if isinstance(step, Writer) and not location.is_text_correct:
        output = READERS[step.format](result.value, {symbol.name: symbol.value for symbol in program.symbols})
        bit_map = match_bits(program, output, get_bit_renamers([result]))
        return describe_difference(result.call.platform, program, output, bit_map)
    if not (isinstance(step, Transform) and result.output_program):
        return ""
    if result.layout:  # Qubits cannot be compared, but a store has none.
        stores = [node for node in walk(program.operations) if isinstance(node, Store)]
        is_dropped = stores and "store" not in result.output_program.features
        return f"drops {describe_node(result.call.platform, stores[0])}" if is_dropped else ""
    expected = result.expected_program
    defect = describe_difference(result.call.platform, expected, result.output_program, result.bit_map)
    if step.get_expected_program and step.relation == "single-pass":
        # Such a pass is meant to change its input. It is exact only that it removes more than it should.
        return defect if defect.startswith("drops ") and expected.size <= program.size else ""
    # In other steps, the script builds the output from what the SDK returns.
    return defect if is_compiler_step(step) or step.relation in ("parameters", "serialization") else ""


def describe_difference(
    platform: Platform, expected: Program, actual: Program, bit_map: dict[Bit, Bit]
) -> str:
    """`actual` is not equivalent to `expected`, and `bit_map` gives its name for each bit of `expected`."""
    if expected.shape != actual.shape:
        return ""
    if expected.operations and not actual.operations:
        return EMPTY_OUTPUT_DEFECT
    renamed_body = map_bits(
        expected.operations, {bit: bit_map.get(bit, bit) for bit in get_bits(expected.operations)}
    )
    bodies = [edit_body(body, _normalize_node) for body in (renamed_body, actual.operations)]
    if _has_reordered_writes(*bodies):
        return "reorders measurements"
    return _compare_bodies(platform, *bodies)


def _has_reordered_writes(expected: Body, actual: Body) -> bool:
    """Return whether the measurements into one bit are of the same qubits in another order."""
    # A pass may remove a swap, or gates that form one, and measure other qubits instead.
    if not all(isinstance(node, Measure | Operation) and len(node.qubits) == 1 for node in expected):
        return False
    expected_writes, actual_writes = writes = [defaultdict[object, list[object]](list) for _ in range(2)]
    for body, measured_qubits in zip((expected, actual), writes, strict=True):
        for node in body:
            if isinstance(node, Measure):
                measured_qubits[node.bits].append(node.qubits)
    return any(
        qubits != actual_writes[bits] and Counter(qubits) == Counter(actual_writes[bits])
        for bits, qubits in expected_writes.items()
    )


def _normalize_node(node: Instruction) -> list[Instruction]:
    """Remove what an SDK may change without changing the semantics: styles, blocks, barriers and angle formats."""
    if isinstance(node, Block) and not node.modifiers:
        return list(node.body)
    if isinstance(node, Measure) and node.is_computational:
        return [Measure((qubit,), (bit,)) for qubit, bit in zip(node.qubits, node.bits, strict=True)]
    if isinstance(node, Operation):
        if node.name == "barrier":  # An importer also uses one to keep the idle qubits of a body.
            return []
        node = replace(node, params=tuple(_normalize_angle(evaluate_angle(angle)) for angle in node.params))
    return [replace(node, style=())]


def _normalize_angle(angle: float) -> float:
    """Return `angle` rounded, in (-2 pi, 2 pi]. An SDK may reduce it modulo 4 pi."""
    angle = round(math.remainder(angle, 2 * math.tau), _ANGLE_DIGITS)
    return abs(angle) if abs(angle) == round(math.tau, _ANGLE_DIGITS) else angle


def _list_front_nodes(body: Sequence[Instruction]) -> list[Instruction]:
    """Return the nodes of `body` that share no qubit or bit with an earlier one."""
    front_nodes, used_wires = [], set[int | Bit]()
    for node in body:
        wires = get_qubits([node]) | get_bits([node])
        if used_wires.isdisjoint(wires):
            front_nodes.append(node)
        used_wires |= wires
    return front_nodes


def _remove_common_prefix(first: Body, second: Body) -> tuple[Body, Body]:
    """Remove the nodes that both bodies can start with. An SDK may list independent operations in any order."""
    first_nodes, second_nodes = list(first), list(second)
    while common_nodes := set(_list_front_nodes(first_nodes)) & set(_list_front_nodes(second_nodes)):
        for node in common_nodes:
            first_nodes.remove(node)
            second_nodes.remove(node)
    return tuple(first_nodes), tuple(second_nodes)


def _compare_bodies(platform: Platform, expected: Body, actual: Body) -> str:
    if expected == actual:
        return ""
    if Counter(expected) == Counter(actual):
        return "reorders dependent operations"
    removed, added = expected, actual
    for _ in range(2):  # The prefix, then the suffix.
        removed, added = (body[::-1] for body in _remove_common_prefix(removed, added))
    match removed, added:
        case _, () if 0 < len(removed) <= MAX_DROPPED_OPERATIONS:
            return f"drops {describe_operations(platform, removed)}"
        case (If(then=body, otherwise=()),), _ if body == added:
            return f"drops the condition of {describe_operations(platform, body)}"
        case (If(otherwise=()) as old,), (If(otherwise=()) as new,):
            if old.condition == new.condition:
                return _compare_nested_bodies(platform, old, new)
            if old.then and old.then == new.then:
                return f"changes the condition of {describe_operations(platform, old.then)}"
        case (For() as old_loop,), (For() as new_loop,) if old_loop.values == new_loop.values:
            return _compare_nested_bodies(platform, old_loop, new_loop)
        case (Measure() as old_measure,), (Measure() as new_measure,):
            return _compare_measurements(old_measure, new_measure)
        case (Operation() as old_operation,), (Operation() as new_operation,):
            return _compare_operations(platform, old_operation, new_operation)
    return ""


def _compare_nested_bodies(platform: Platform, expected: Instruction, actual: Instruction) -> str:
    defect = _compare_bodies(platform, expected.bodies[0], actual.bodies[0])
    return defect and f"{defect} inside {describe_node(platform, expected)}"


def _compare_measurements(expected: Measure, actual: Measure) -> str:
    if replace(expected, qubits=actual.qubits) == actual:
        return "measures the wrong qubit"
    if replace(expected, bits=actual.bits) == actual:
        return "writes a measurement result to the wrong bit"
    return "drops the inversion of a measurement result" if replace(expected, invert=()) == actual else ""


def _compare_operations(platform: Platform, expected: Operation, actual: Operation) -> str:
    noun, actual_noun = (describe_operations(platform, [node]) for node in (expected, actual))
    if replace(expected, qubits=actual.qubits) == actual:
        if sorted(expected.qubits) == sorted(actual.qubits):
            return f"permutes the qubits of {noun}"
        return f"applies {noun} to the wrong qubit{'s' * (len(actual.qubits) > 1)}"
    if replace(expected, params=actual.params) == actual:
        for factor, verb in _ANGLE_VERBS.items():
            if len(expected.params) == 1 and abs(
                factor * evaluate_angle(expected.params[0]) - evaluate_angle(actual.params[0])
            ) < 10 ** (1 - _ANGLE_DIGITS):
                return f"{verb} the angle of {noun}"
        return f"changes a parameter of {noun}"
    modifier_kinds = [[modifier.kind for modifier in node.modifiers] for node in (expected, actual)]
    if modifier_kinds == [["control"]] * 2 and replace(expected, modifiers=actual.modifiers) == actual:
        return f"changes the control state of {noun}"
    if len(expected.modifiers) == 1 and replace(expected, modifiers=(), qubits=actual.qubits) == actual:
        return f"drops the {_MODIFIER_NOUNS[expected.modifiers[0].kind]} of {noun}"
    return f"turns {noun} into {actual_noun}" if noun != actual_noun else ""
