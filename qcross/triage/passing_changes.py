"""Small edits of a reproducer after which the SDK is correct. In a draft, they show what triggers the failure."""

import ast
import difflib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from qcross.cases import TestInput
from qcross.execution.call_results import Execution
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Sampler, Simulator
from qcross.platforms.scripts import assemble_script
from qcross.program import Program
from qcross.reduction import shrink_programs
from qcross.triage.exact_candidates import generate_script_prefixes
from qcross.triage.input_peculiarities import generate_peculiarities
from qcross.triage.neighbours import change_options, substitute_gates
from qcross.triage.signatures import compute_signature
from qcross.triage.syntax_triggers import generate_syntax_variants, get_builtin_writer_result
from qcross.triage.variant_runner import BASE_TIMEOUT_SECONDS, VariantRunner

MAX_CHANGES = 2
MAX_ATTEMPTS_PER_KIND = 3
MAX_SORTED_VARIANTS = 30
MAX_CHANGED_LINES = 7
MAX_LINE_LENGTH = 200
MAX_EXPRESSION_LENGTH = 70
CPU_BUDGET_SECONDS = 0.1
_UNRELIABLE_KINDS = (FailureKind.HANG, FailureKind.WRONG_SAMPLES)
"""A variant of a hang may take the full timeout, and biased samples may pass by chance."""


def find_peculiarity(
    execution: Execution, script: str, runner: VariantRunner, *, is_text_correct: bool
) -> tuple[str, str] | None:
    """Return a phrase for a property of the input without which the failure disappears, and the diff or ""."""
    assert execution.failure is not None
    if execution.failure.kind in _UNRELIABLE_KINDS:
        return None
    test_input = execution.test_input
    is_simulated = isinstance(execution.call_results[-1].call.step, Sampler | Simulator)
    peculiarities = generate_peculiarities(
        test_input.calls[0].platform, test_input.program, is_simulated=is_simulated
    )
    for phrase, program in islice((item for item in peculiarities if item[1]), MAX_ATTEMPTS_PER_KIND):
        assert program is not None
        variant = runner.run(replace(test_input, program=program), timeout_seconds=BASE_TIMEOUT_SECONDS)
        if variant.verdict is None:
            old_source, new_source = (_render_source(item, is_text_correct) for item in (execution, variant))
            return phrase, format_change(old_source, new_source, script)
        if (
            execution.failure.error
            and variant.failure
            and compute_signature(variant) != compute_signature(execution)
        ):
            return phrase, ""  # Without this crash, the variant reaches another failure.
    return None


def find_changed_expression(change: str) -> str:
    """Return the call argument that the one-line diff `change` replaces, or "" if it is a literal or long."""
    with suppress(SyntaxError, ValueError):
        old_line, new_line = (line[1:].strip() for line in change.split("\n"))
        old_node: ast.AST = ast.parse(old_line)
        new_node: ast.AST = ast.parse(new_line)
        while type(old_node) is type(new_node):
            pairs = zip(ast.iter_child_nodes(old_node), ast.iter_child_nodes(new_node), strict=False)
            changed_pairs = [pair for pair in pairs if ast.dump(pair[0]) != ast.dump(pair[1])]
            if len(changed_pairs) != 1:
                break
            old_node, new_node = changed_pairs[0]
        expression = ast.unparse(old_node)
        if isinstance(old_node, ast.Call | ast.BinOp) and len(expression) <= MAX_EXPRESSION_LENGTH:
            return expression
    return ""


def find_passing_changes(
    execution: Execution, script: str, runner: VariantRunner, *, is_text_correct: bool
) -> tuple[str, ...]:
    """Return diffs of `script`, which reproduces `execution`. The oracles accept the input that each one gives."""
    assert execution.failure is not None
    if execution.failure.kind in _UNRELIABLE_KINDS:
        return ()
    source, changes, cpu_seconds = _render_source(execution, is_text_correct), list[str](), 0.0
    for variants in _generate_variant_groups(execution):
        for test_input in islice(variants, MAX_ATTEMPTS_PER_KIND):
            if len(changes) == MAX_CHANGES or cpu_seconds > CPU_BUDGET_SECONDS:
                return tuple(changes)
            variant = runner.run(test_input, timeout_seconds=BASE_TIMEOUT_SECONDS)
            cpu_seconds += variant.cpu_seconds
            if variant.verdict is None:
                change = format_change(source, _render_source(variant, is_text_correct), script)
                # Without the operation that exposes it, a wrong output is trivially correct.
                is_informative = "\n+" in change or (execution.failure.error and not changes)
                if change and is_informative and change not in changes:
                    changes.append(change)
                    break
    return tuple(changes)


def format_change(old_source: str, new_source: str, script: str) -> str:
    """Return the changed lines, or "" if they are too many or one that is removed is not exactly once in `script`."""
    old_lines, new_lines, script_lines = map(_list_code_lines, (old_source, new_source, script))
    diff_lines = list(difflib.unified_diff(old_lines, new_lines, lineterm="", n=0))[2:]
    lines = [line for line in diff_lines if not line.startswith("@@")]
    stripped_lines = [line.strip() for line in script_lines]
    match_counts = {stripped_lines.count(line[1:].strip()) for line in lines if line.startswith("-")}
    is_short = len(lines) <= MAX_CHANGED_LINES and all(len(line) <= MAX_LINE_LENGTH for line in lines)
    return "\n".join(lines) if is_short and match_counts == {1} else ""


def _list_code_lines(source: str) -> list[str]:
    return [line for line in source.split("\n") if line and not line.startswith(("import ", "from "))]


def _render_source(execution: Execution, is_text_correct: bool) -> str:
    return assemble_script(next(generate_script_prefixes(execution, is_text_correct))[0])


def _generate_variant_groups(execution: Execution) -> Iterator[Iterable[TestInput]]:
    """Yield the variants for each kind of edit. Kinds that say more about the trigger come first."""
    test_input = execution.test_input
    program = test_input.program

    def to_inputs(programs: Iterable[Program | None]) -> Iterator[TestInput]:
        for variant in programs:
            if variant and variant.operations and variant != program:
                yield replace(test_input, program=variant)

    yield generate_syntax_variants(execution)
    writer = get_builtin_writer_result(execution)
    if writer and (options := writer.call.step.list_non_default_options(writer.call.options)):
        # Other operations say nothing about syntax, nor does a text without the definition about its name.
        yield () if "names" in options else change_options(execution)
        return
    yield change_options(execution)
    simpler_inputs = to_inputs(candidate() for candidate in shrink_programs.shrink_each_node(program))
    # An edit that keeps the operation isolates the trigger better than one that removes it.
    yield sorted(
        islice(simpler_inputs, MAX_SORTED_VARIANTS), key=lambda variant: variant.program.size != program.size
    )
    # With measurements, other gates or registers may only hide a wrong output from them.
    has_error = bool(execution.failure and execution.failure.error)
    if has_error or "measure" not in program.features:
        yield to_inputs(candidate() for candidate in shrink_programs.simplify_registers(program))
        yield to_inputs(item for item in substitute_gates(program) if item and item.shape == program.shape)
    if has_error:
        yield to_inputs(candidate() for candidate in shrink_programs.drop_chunks(program))
