from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from qcross.errors import BadInput
from qcross.oracles.verdicts import Skip
from qcross.program import Instruction, InvalidProgram, Operation, Program, walk
from qcross.program.editing import measure_all
from qcross.program.instructions import get_qubits
from qcross.reference.propagator import Propagator, compute_distance_and_overlap, make_input_states
from qcross.runtime.errors import InvalidCircuitError
from qcross.runtime.transforms.exceptions import RaisedError
from qcross.testing.alignment import UndecidedError, unify_qubit_names
from qcross.testing.calls import AbortedCall, InputBuildError, LocalCaller, TransformCaller
from qcross.testing.circuit_import import ImportedCircuit, import_circuit
from qcross.testing.comparison import ComparisonOptions, find_mismatch
from qcross.testing.generation import find_skip_reason
from qcross.testing.mismatch_report import Mismatch
from qcross.testing.remote import RemoteCaller
from qcross.testing.sdk_faults import SdkFaultFinder
from qcross.testing.tolerances import discard_measured_qubits, get_rounding_tolerance
from qcross.testing.watchdog import CallState, Watchdog

__tracebackhide__ = True

_MAX_ROUNDING = 0.01
"""The limit on the tolerance for rounding, which grows with the circuit's length."""


class Outcome(StrEnum):
    CHANGED = "changed"
    UNCHANGED = "unchanged"


@dataclass(frozen=True)
class Refusal:
    """The transform does not support the input."""

    reason: str


@dataclass(frozen=True)
class TransformFailure:
    kind: str
    """One of "wrong", "raised", "invalid", "hang" and "crash", which the JSON report format freezes."""
    summary: str
    input_circuit: ImportedCircuit
    output_circuit: ImportedCircuit | None = None
    distance: float | None = None
    format_details: Callable[[], str] = str
    signature: tuple[Any, ...] = ()
    """Identifies the failure together with `kind`, so that reduction preserves the original failure."""
    error: RaisedError | None = None


type Verdict = Outcome | Refusal | Skip | TransformFailure


@dataclass(frozen=True)
class CheckConfig:
    transform: Any
    platform: str | None
    comparison: ComparisonOptions
    measure: bool
    timeout: float
    accepts_refusals: bool = False
    """A clear refusal declines the input, whatever the type of the exception."""
    allows_rounding: bool = False
    """On a generated circuit, the tolerance also covers the rounding of the libraries that the transform calls."""
    interpreter: str | None = None
    """The Python that runs the transform, if it is not this one."""

    def create_checker(self, state: CallState | None = None) -> "TransformChecker":
        return TransformChecker(self, Watchdog(self.timeout, state))

    def add_final_measurements(self, program: Program) -> Program:
        """Measure all qubits of `program` if `measure`. Reduction precedes this, so it cannot remove them."""
        return measure_all(program) if self.measure else program


class TransformChecker:
    def __init__(self, config: CheckConfig, watchdog: Watchdog) -> None:
        self.config, self.watchdog = config, watchdog
        self.caller: TransformCaller = (
            RemoteCaller(config.transform, config.platform, config.interpreter, watchdog)
            if config.interpreter
            else LocalCaller(config.transform, config.platform, watchdog)
        )
        # An output may not restrict the input domain.
        self.comparison = replace(config.comparison, is_symmetric=False)
        self.rewritten_gates: Counter[str] | None = None
        """If it is set, it counts the passing inputs from which the transform removed or rewrote each gate."""
        self._propagators: dict[int, tuple[Propagator, Propagator]] = {}
        self._fault_finder: SdkFaultFinder | None = None

    def check_program(self, program: Program, *, is_generated: bool = False) -> Verdict:
        """Check one input. One that `is_generated` may be beyond the transform, its SDK or QCross's oracle."""
        program = self.config.add_final_measurements(program)
        if not is_generated:
            return self._check_call(program, is_generated=False)
        if reason := find_skip_reason(program, self.caller.platform):
            return Skip(reason)
        try:
            verdict = self._check_call(program, is_generated=True)
        except InputBuildError:
            return Skip("the SDK cannot build the circuit, or QCross cannot import it")
        if isinstance(verdict, TransformFailure) and verdict.kind not in ("hang", "crash"):
            return self._find_sdk_fault(program, verdict) or verdict
        return verdict

    def close(self) -> None:
        self.caller.close()
        if self._fault_finder:
            self._fault_finder.close()

    def _check_call(self, program: Program, *, is_generated: bool) -> Verdict:
        input_circuit, error, output = self.caller.call_transform(program)
        if isinstance(error, RaisedError) and (
            error.is_declined or (error.is_refusal and self.config.accepts_refusals)
        ):
            return Refusal(str(error))
        is_program = input_circuit is None and type(output) is Program and not is_generated
        if is_program and (outcome := self._check_fast_path(program, output)):
            if self.rewritten_gates is not None and outcome is Outcome.CHANGED:
                self.rewritten_gates.update(_find_rewritten_gates(program, output))
            return outcome
        input_circuit = input_circuit or import_circuit(program, allow_unbound=True)
        if isinstance(error, AbortedCall):
            return TransformFailure(error.kind, error.summary, input_circuit)
        if error:
            summary, signature = f"The transform raised {error}", (error.type_name, error.location)
            return TransformFailure(
                "raised", summary, input_circuit, None, None, lambda: error.stack, signature, error
            )
        try:
            return self._check_output(program, input_circuit, output, is_generated=is_generated)
        except BadInput as limit:
            if not is_generated:
                raise
            is_undecided = isinstance(limit, UndecidedError)
            return Skip("the comparison is undecided" if is_undecided else "QCross cannot import the output")

    def _check_fast_path(self, input_program: Program, output_program: Program) -> Outcome | None:
        """Pass an equivalent unitary output on the same wires without alignment. Return None if undecided."""
        width = input_program.num_qubits
        if output_program.num_qubits != width or output_program.dimensions or input_program.registers:
            return None
        if input_program.operations == output_program.operations:
            return Outcome.UNCHANGED
        if width not in self._propagators:
            initial_state = make_input_states(input_program.shape, 0 if self.comparison.from_zeros else width)
            self._propagators[width] = Propagator(initial_state), Propagator(initial_state)
        input_propagator, output_propagator = self._propagators[width]
        try:
            expected = input_propagator.run(input_program.operations)
            actual = output_propagator.run(output_program.operations)
        except (InvalidProgram, TypeError, ValueError):
            return None
        if expected is None or actual is None:
            return None
        distance, overlap = compute_distance_and_overlap(expected, actual)
        return Outcome.CHANGED if self.comparison.can_skip_search(distance, overlap, 1 << width) else None

    def _check_output(
        self, program: Program, input_circuit: ImportedCircuit, output: Any, *, is_generated: bool
    ) -> Outcome | TransformFailure:
        try:
            output_circuit, source = unify_qubit_names(self.caller.import_output(output), input_circuit)
            if _is_same_circuit(output_circuit, source):
                return Outcome.UNCHANGED
            mismatch = _compare_circuits(output_circuit, source, self.comparison)
        except InvalidCircuitError as error:
            output_type = self.caller.describe_output(output)
            reason = "An in-place transform must return its circuit." if output_type == "None" else error
            summary = f"The transform returned {output_type}. {reason}"
            return TransformFailure("invalid", summary, input_circuit, signature=(output_type,))
        if mismatch and not (is_generated and self._is_tolerated(program, output_circuit, source, mismatch)):
            summary = f"The output is not equivalent to the input. {mismatch.summary}"
            distance, format_details = mismatch.distance, mismatch.format_example
            return TransformFailure("wrong", summary, input_circuit, output_circuit, distance, format_details)
        if _group_by_wire(output_circuit) == _group_by_wire(input_circuit):
            return Outcome.UNCHANGED
        if self.rewritten_gates is not None:
            self.rewritten_gates.update(_find_rewritten_gates(input_circuit.program, output_circuit.program))
        return Outcome.CHANGED

    def _is_tolerated(
        self, program: Program, output_circuit: ImportedCircuit, source: ImportedCircuit, mismatch: Mismatch
    ) -> bool:
        """Return whether the output differs only in qubits that need not be preserved, or by a library's rounding."""
        relaxed_source, platform = discard_measured_qubits(source), self.caller.platform

        def is_within(rounding: float) -> bool:
            if relaxed_source is source and mismatch.distance > 2 * (self.comparison.tol + rounding):
                return False
            options = replace(self.comparison, tol=min(self.comparison.tol + rounding, _MAX_ROUNDING))
            return _compare_circuits(output_circuit, relaxed_source, options) is None

        if (
            relaxed_source is not source
            and _compare_circuits(output_circuit, relaxed_source, self.comparison) is None
        ):
            return True
        if not self.config.allows_rounding or not is_within(get_rounding_tolerance(program, platform, None)):
            return False
        called_functions = set[str]()
        self.caller.call_transform(program, called_functions)
        rounding = get_rounding_tolerance(program, platform, called_functions)
        return rounding > 0 and is_within(rounding)

    def _find_sdk_fault(self, program: Program, failure: TransformFailure) -> Skip | None:
        if (platform := self.caller.platform) is None:
            return None
        self._fault_finder = self._fault_finder or SdkFaultFinder(platform, self.config.interpreter)
        return self._fault_finder.find_fault(program, failure.error, failure.output_circuit)


def _compare_circuits(
    output: ImportedCircuit, source: ImportedCircuit, options: ComparisonOptions
) -> Mismatch | None:
    added_qubits = [name for name in output.qubits if name not in source.qubits]
    return find_mismatch(output, source, options, added_qubits)


def _is_same_circuit(output: ImportedCircuit, source: ImportedCircuit) -> bool:
    if output.layout or source.layout or output.has_observables or output.unsupported_feature:
        return False
    return (output.program, output.wires) == (source.program, source.wires)


def _find_rewritten_gates(input_program: Program, output_program: Program) -> list[str]:
    """Return the names of the gates that the output has fewer of, or has with other angles."""
    input_gates, output_gates = (
        Counter((node.name, node.params) for node in walk(program.operations) if isinstance(node, Operation))
        for program in (input_program, output_program)
    )
    return sorted({name for name, _ in input_gates - output_gates})


def _group_by_wire(circuit: ImportedCircuit) -> dict[int | None, list[Instruction]]:
    """Return the instructions on each wire. This ignores the order of parallel gates, which SDKs vary."""
    groups: dict[int | None, list[Instruction]] = {}
    for node in circuit.program.operations:
        for wire in get_qubits([node]) or [None]:
            groups.setdefault(wire, []).append(node)
    return groups
