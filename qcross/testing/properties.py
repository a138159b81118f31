"""Mutation testing of a circuit property: check that it fails for incorrect circuits."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from random import Random
from typing import Any

import numpy as np

from qcross.errors import BadInput
from qcross.oracles.preparations import Preparations, find_preparations
from qcross.program import Body, Operation, Program, labels
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import flatten_blocks
from qcross.program.validation import is_unitary
from qcross.runtime.errors import describe_type
from qcross.testing import sdks
from qcross.testing.alignment import UndecidedError
from qcross.testing.arguments import DEFAULT_TOLERANCE, validate_integer, validate_list, validate_range
from qcross.testing.circuit_import import ImportedCircuit, import_circuit
from qcross.testing.comparison import ComparisonOptions, find_mismatch
from qcross.testing.diagrams import make_assertion_error

__tracebackhide__ = True

ANGLE_OFFSET_RADIANS = 0.5
_MAX_LISTED_ITEMS = 8


@dataclass(frozen=True)
class Perturbation:
    description: str
    caught: bool
    deviation: float | None
    """The property's return value, if it is a number."""


@dataclass(frozen=True)
class PropertyReport:
    perturbations: tuple[Perturbation, ...]

    @property
    def caught(self) -> list[Perturbation]:
        return [perturbation for perturbation in self.perturbations if perturbation.caught]

    @property
    def missed(self) -> list[Perturbation]:
        return [perturbation for perturbation in self.perturbations if not perturbation.caught]

    @property
    def could_fail(self) -> bool:
        return bool(self.caught)

    def __str__(self) -> str:
        mutant_count = len(self.perturbations)
        lines = [f"The property holds, and detects {len(self.caught)} of {mutant_count} incorrect circuits."]
        lines += [f"  missed: {perturbation.description}" for perturbation in self.missed[:_MAX_LISTED_ITEMS]]
        if len(self.missed) > _MAX_LISTED_ITEMS:
            lines.append(f"  and {len(self.missed) - _MAX_LISTED_ITEMS} more")
        return "\n".join(lines)


class BlindProperty(AssertionError):
    """The property holds for the circuit, but also for too many incorrect circuits."""

    def __init__(self, message: str, report: PropertyReport) -> None:
        super().__init__(message)
        self.report = report


def check_property(
    holds: Callable[[Any], Any],
    circuit: Any,
    *,
    wrong: Iterable[Any] | None = None,
    perturbations: int = 40,
    min_caught: float = 0.0,
    seed: int = 0,
    tol: float = DEFAULT_TOLERANCE,
) -> PropertyReport:
    """Assert that the property `holds` passes for `circuit` and fails for some incorrect circuits.

    Args:
        holds: Takes a circuit. It returns a bool, or a deviation that must be within `tol`, or it asserts.
        wrong: The incorrect circuits. By default, they are mutants of `circuit` with one gate removed or
            added, its qubits reversed or an angle offset. Only provably inequivalent mutants are used.
        perturbations: The maximum number of mutants.
        min_caught: The fraction of incorrect circuits that must be detected. At least one is required.
    """
    if not callable(holds):
        raise BadInput(f"holds must be a function of a circuit, not {describe_type(holds)}.")
    validate_range("min_caught", min_caught, 0)
    options, source = ComparisonOptions(tol), import_circuit(circuit, layout=False, allow_unbound=True)
    if wrong is None and source.call_function:
        raise BadInput("A function such as a QNode cannot be mutated. Pass its tape, or circuits as `wrong`.")
    if wrong is None:
        candidates = _generate_mutants(circuit, source, Random(seed), options)
        mutants = list(islice(candidates, validate_integer("perturbations", perturbations, 1)))
    else:
        mutants = [(f"wrong[{i}]", mutant) for i, mutant in enumerate(validate_list("wrong", wrong))]
        for description, mutant in mutants:
            imported_mutant = import_circuit(mutant, counterpart=circuit, layout=False, allow_unbound=True)
            if _is_inequivalent(imported_mutant, source, options) is False:
                raise BadInput(f"{description} is equivalent to the circuit, so no property can detect it.")
    if not mutants:
        hint = " No perturbation is proven to differ, so pass circuits as `wrong`." if wrong is None else ""
        raise BadInput(f"There is no incorrect circuit to test the property with.{hint}")
    has_failed, deviation = _interpret_result(holds(circuit), tol)
    if has_failed:
        reason = "" if deviation is None else f": deviation {deviation:.4g} exceeds tolerance {tol:g}"
        raise make_assertion_error(f"The property does not hold{reason}.", source)
    rebuilt_circuit = _rebuild_circuit(circuit, source, source.program) if wrong is None else None
    if wrong is None and _evaluate_property(holds, rebuilt_circuit, tol)[0]:
        raise BadInput(
            "The property fails for the same circuit when QCross rebuilds it, so perturbations are "
            "inconclusive. Pass the incorrect circuits as `wrong`."
        )
    results = (Perturbation(label, *_evaluate_property(holds, mutant, tol)) for label, mutant in mutants)
    report = PropertyReport(tuple(results))
    if not report.could_fail:
        raise BlindProperty(f"The property could not have failed.\n{report}", report)
    if len(report.caught) < min_caught * len(mutants):
        raise BlindProperty(f"The property must detect {min_caught:.0%} (min_caught).\n{report}", report)
    return report


def _evaluate_property(holds: Callable[[Any], Any], circuit: Any, tol: float) -> tuple[bool, float | None]:
    try:
        return _interpret_result(holds(circuit), tol)
    except AssertionError:
        return True, None


def _interpret_result(result: Any, tol: float) -> tuple[bool, float | None]:
    if result is None or isinstance(result, bool | np.bool_):
        return result is not None and not result, None
    if not isinstance(result, Real):
        raise BadInput(f"holds must return a bool, a number or None, not {describe_type(result)}.")
    return not abs(float(result)) <= tol, float(result)


def _is_inequivalent(
    mutant: ImportedCircuit, original_circuit: ImportedCircuit, options: ComparisonOptions
) -> bool | None:
    """Return whether `mutant` differs from `original_circuit`, or None if the oracle cannot decide."""
    try:
        return find_mismatch(mutant, original_circuit, options) is not None
    except UndecidedError:
        return None


def _generate_mutants(
    circuit: Any, source: ImportedCircuit, rng: Random, options: ComparisonOptions
) -> Iterator[tuple[str, Any]]:
    body = tuple(flatten_blocks(source.program.operations))
    mutations = list(_enumerate_mutations(body, source))
    rng.shuffle(mutations)
    is_invertible = is_unitary(body) and find_preparations(source.program) == Preparations()
    for description, index, nodes in mutations:
        program = replace(source.program, operations=(*body[:index], *nodes, *body[index + 1 :]))
        # Unitaries that both sides share preserve the distance, so the mutation alone determines it at any width.
        bodies = (nodes, body[index : index + 1]) if is_invertible else (program.operations, body)
        mutant, original_source = (source.with_program(replace(program, operations=body)) for body in bodies)
        if _is_inequivalent(mutant, original_source, options):
            yield description, _rebuild_circuit(circuit, source, program)


def _rebuild_circuit(circuit: Any, source: ImportedCircuit, program: Program) -> Any:
    rebuilt_circuit = sdks.build_circuit(program, platform := source.platform)
    return sdks.load_adapter(platform).remap_qubits(rebuilt_circuit, circuit) if platform else rebuilt_circuit


def _enumerate_mutations(body: Body, source: ImportedCircuit) -> Iterator[tuple[str, int, Body]]:
    """Yield each mutation as its description, the index of a node and the replacement nodes."""
    wire_labels, shape = source.get_wire_labels(), source.program.shape
    for index, node in enumerate(body):
        if not isinstance(node, Operation) or not node.qubits or node.name in ("barrier", "delay"):
            continue
        qubit_labels = ", ".join(wire_labels[wire] for wire in node.qubits)
        gate_label = f"{labels.format_gate(node.name, node)} on {qubit_labels} (operation {index})"
        yield f"{gate_label} removed", index, ()
        if len(node.qubits) > 1 and len({shape[wire] for wire in node.qubits}) == 1:
            yield f"{gate_label} with its qubits reversed", index, (replace(node, qubits=node.qubits[::-1]),)
        for i, angle in enumerate(node.params):
            angles = (*node.params[:i], angle + ANGLE_OFFSET_RADIANS, *node.params[i + 1 :])
            description = f"{gate_label} with {ANGLE_OFFSET_RADIANS} added to an angle"
            yield description, index, (replace(node, params=angles),)
        if shape[wire := node.qubits[-1]] == 2 and GATE_DEFINITIONS[node.name].is_unitary:
            for name in ("x", "s"):
                description = f"{name} on {wire_labels[wire]} added after {gate_label}"
                yield description, index, (node, Operation(name, (wire,)))
