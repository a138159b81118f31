from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from qcross.cases import Call, TestInput
from qcross.platforms import Reader, Writer
from qcross.program import Program
from qcross.reduction.reducer import Candidate, Pass, reduce_value
from qcross.reduction.shrink_programs import PROGRAM_PASSES, get_complexity

MAX_OPTION_CANDIDATES = 4


def reduce_test_input(
    test_input: TestInput, reproduces_failure: Callable[[TestInput], bool], can_continue: Callable[[], bool]
) -> TestInput:
    first_pass, *other_passes = (partial(apply_program_pass, shrink) for shrink in PROGRAM_PASSES)
    passes: list[Pass[TestInput]] = [_drop_calls, first_pass, simplify_options, *other_passes]
    return reduce_value(test_input, passes, _get_complexity, reproduces_failure, can_continue=can_continue)


def _get_complexity(test_input: TestInput) -> tuple[int, ...]:
    option_indices = (
        choices.index(call.options[name])
        for call in test_input.calls
        for name, choices in call.step.options.items()
        if name in call.options and call.options[name] in choices
    )
    return (len(test_input.calls), *get_complexity(test_input.program), sum(option_indices))


def apply_program_pass(program_pass: Pass[Program], test_input: TestInput) -> Iterator[Candidate[TestInput]]:
    def build_input(candidate: Candidate[Program]) -> TestInput | None:
        return replace(test_input, program=program) if (program := candidate()) else None

    return (partial(build_input, candidate) for candidate in program_pass(test_input.program))


def _drop_calls(test_input: TestInput) -> Iterator[Candidate[TestInput]]:
    """Remove each range of intermediate calls that does not separate a writer from its reader."""
    calls = test_input.calls
    boundaries = [index for index in range(1, len(calls)) if not isinstance(calls[index].step, Reader)]
    for start in boundaries:
        # Conditional preparation calls are kept: they run only if required, and a reduced program may require them.
        is_preparation = all(call.only_if_needed or isinstance(call.step, Writer) for call in calls[start:-1])
        for stop in (boundary for boundary in reversed(boundaries) if boundary > start):
            if calls[start - 1].platform is calls[stop].platform and not is_preparation:
                yield partial(replace, test_input, calls=calls[:start] + calls[stop:])


def simplify_options(test_input: TestInput) -> Iterator[Candidate[TestInput]]:
    for call_index, call in enumerate(test_input.calls):
        for name in call.step.list_non_default_options(call.options) if not call.only_if_needed else ():
            for choice in call.step.options[name][:MAX_OPTION_CANDIDATES]:
                yield partial(replace_call, test_input, call_index, call.replace_options(**{name: choice}))


def replace_call(test_input: TestInput, call_index: int, call: Call) -> TestInput:
    calls = test_input.calls
    return replace(test_input, calls=(*calls[:call_index], call, *calls[call_index + 1 :]))
