"""The neighbours of a failing program: inputs that differ from it in one edit, classified by the oracles."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest

from bloqs import GATES
from qcross.cases import TestInput
from qcross.execution.call_results import CallResult, Execution
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Reader, Transform
from qcross.platforms.invocations import make_invocation, to_source
from qcross.program import Instruction, Operation, Program, walk
from qcross.program.editing import edit_program, map_angles
from qcross.program.instructions import get_targets
from qcross.reduction.shrink_programs import PROGRAM_PASSES, try_build
from qcross.runtime.tracing.messages import RunSource
from qcross.runtime.tracing.runner import MAX_PASSING_RUN_COUNT
from qcross.triage.localization import check_writer_output
from qcross.triage.shrink_inputs import replace_call
from qcross.triage.signatures import compute_signature
from qcross.triage.trigger_conditions import substitute_gate
from qcross.triage.variant_runner import VariantRunner

MAX_ATTEMPT_COUNT = 24
MAX_FAILING_COUNT = 2
CPU_BUDGET_SECONDS = 1.0
TIME_BUDGET_SECONDS = 5.0
"""Wall time, for the neighbours of a hang, which may use no CPU."""

_SUBSTITUTES = {1: ("ry", "h", "rz"), 2: ("rzz", "cx", "swap"), 3: ("ccx", "cswap")}
"""By qubit count. Each SDK implements these in separate classes."""
_GENERIC_ANGLE = 0.7


def find_neighbours(execution: Execution, runner: VariantRunner) -> tuple[list[Execution], list[Execution]]:
    """Return the neighbours that pass, and those that fail like `execution`. The order is deterministic."""
    passing: list[Execution] = []
    failing: list[Execution] = []
    deadline, cpu_seconds = time.monotonic() + TIME_BUDGET_SECONDS, 0.0
    for test_input in islice(_generate_variants(execution), MAX_ATTEMPT_COUNT):
        if (
            len(passing) >= MAX_PASSING_RUN_COUNT
            or cpu_seconds > CPU_BUDGET_SECONDS
            or time.monotonic() > deadline
        ):
            break
        variant = runner.run(test_input, timeout_seconds=TIME_BUDGET_SECONDS / 2)
        # One slow variant, such as the first to need a lazy import, does not end the search.
        cpu_seconds += min(variant.cpu_seconds, CPU_BUDGET_SECONDS / 3)
        if variant.verdict is None:
            passing.append(variant)
        # A failure that ends the process cannot be traced together with other runs.
        elif compute_signature(variant) == compute_signature(execution) and not is_fatal(variant):
            failing.append(variant)
    return passing, failing[:MAX_FAILING_COUNT]


def is_fatal(execution: Execution) -> bool:
    error = execution.failure and execution.failure.error
    return bool(error and (error.is_timeout or error.type.startswith(("SIG", "exit status"))))


def select_faulty_calls(execution: Execution) -> slice:
    """Return the slice of `call_results`, counted from the end, whose calls may contain the fault."""
    *writer_results, last_result = execution.checked_results
    if not writer_results:
        return slice(-1, None)
    if verdict := check_writer_output(execution):
        return slice(-2, -1)
    assert execution.failure is not None
    is_same_platform = writer_results[0].call.platform is last_result.call.platform
    return slice(-2 if verdict is None and is_same_platform and not execution.failure.error else -1, None)


def render_run(execution: Execution, faulty_calls: slice, postcondition: str) -> RunSource:
    """Return the source of `faulty_calls` and of `postcondition`, with the calls that produce their input."""
    results, earlier_results = (
        execution.call_results[faulty_calls],
        execution.call_results[: faulty_calls.start],
    )
    call_sources = [result.source for result in results]
    if isinstance(step := (last_result := results[-1]).call.step, Transform) and postcondition:
        call, predicate = last_result.call, step.postconditions[postcondition]
        invocation = make_invocation(call.platform, step, last_result.input_program, call.options, predicate)
        call_sources.append(to_source(invocation._replace(outputs=("holds",))))
    return RunSource(_render_setup(earlier_results + results[:1]), "\n".join(call_sources))


def get_violated_postcondition(execution: Execution) -> str:
    failure = execution.failure
    return failure.message if failure and failure.kind is FailureKind.POSTCONDITION else ""


def _render_setup(results: list[CallResult]) -> str:
    """Return the statements that precede the last of `results`. Text from another platform becomes a literal."""
    start = 0
    for index, result in enumerate(results):
        if (
            isinstance(result.call.step, Reader)
            and result.call.platform is not results[index - 1].call.platform
        ):
            start = index
    text_assignments = [f"text = {results[start - 1].value!r}"] if start else []
    return "\n".join([*text_assignments, *(result.source for result in results[start:-1])])


def _generate_variants(execution: Execution) -> Iterator[TestInput]:
    """Return distinct variants, one of each kind of edit in turn."""
    test_input = execution.test_input
    program = test_input.program
    drop_chunks, _, shrink_nodes, *other_passes = (
        (candidate() for candidate in shrink(program)) for shrink in PROGRAM_PASSES
    )
    program_groups = (
        shrink_nodes,
        substitute_gates(program),
        drop_chunks,
        _change_angles(program),
        chain(*other_passes),
    )
    groups = (
        change_options(execution),
        *(
            # Without operations, a call runs too little of the SDK to exonerate any of it.
            (replace(test_input, program=variant) for variant in group if variant and variant.operations)
            for group in program_groups
        ),
        iter([replace(test_input, program=Program(1, (Operation("h", (0,)),)))]),
    )
    seen_keys = {repr(test_input)}

    def is_new(variant: TestInput) -> bool:
        seen_count = len(seen_keys)
        seen_keys.add(repr(variant))
        return len(seen_keys) > seen_count

    return filter(None, chain.from_iterable(zip_longest(*(filter(is_new, group) for group in groups))))


def change_options(execution: Execution) -> Iterator[TestInput]:
    for result in (*execution.checked_results, execution.call_results[0]):
        call = result.call
        for name in call.step.list_non_default_options(call.options):
            changed_call = call.replace_options(**{name: call.step.options[name][0]})
            yield replace_call(execution.test_input, result.call_index, changed_call)


def substitute_gates(program: Program) -> Iterator[Program | None]:
    operations = (node for node in walk(program.operations) if isinstance(node, Operation))
    qubit_counts = {node.name: min(max(len(get_targets(node)), 1), 3) for node in operations}
    for index in range(max(map(len, _SUBSTITUTES.values()))):
        for name, qubit_count in qubit_counts.items():
            for substitute in _SUBSTITUTES[qubit_count][index : index + 1]:
                yield substitute_gate(program, name, GATES[substitute], use_last_qubits=False)


def _change_angles(program: Program) -> Iterator[Program | None]:
    """Give all angles a generic value, and then set one parameter of each gate to zero, which is a common default."""
    yield try_build(map_angles, program, lambda _: _GENERIC_ANGLE)

    def clear_parameter(index: int, node: Instruction) -> list[Instruction]:
        if isinstance(node, Operation) and index < len(node.params):
            return [replace(node, params=(*node.params[:index], 0.0, *node.params[index + 1 :]))]
        return [node]

    def clear_data(node: Instruction) -> list[Instruction]:
        if isinstance(node, Operation) and isinstance(node.data, tuple) and len(node.data) == 1:
            return [replace(node, data=(0j,))]
        return [node]

    yield try_build(edit_program, program, clear_data)
    operations = (node for node in walk(program.operations) if isinstance(node, Operation))
    for index in reversed(range(max((len(node.params) for node in operations), default=0))):
        yield try_build(edit_program, program, partial(clear_parameter, index))
