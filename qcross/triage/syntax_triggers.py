"""The exact syntax on which a reader fails, if one of QCross's own writers wrote the text."""

import re
from collections.abc import Iterator
from dataclasses import replace

from qcross.cases import TestInput
from qcross.execution.call_results import CallResult, Execution
from qcross.formats.writing.angles import ANGLE_TEMPLATES
from qcross.formats.writing.gate_names import SDK_VARIANTS
from qcross.formats.writing.options import DEFAULT_VARIANT
from qcross.platforms.reference_writer import ReferenceWriter
from qcross.platforms.scripts import assemble_script, format_text_literal
from qcross.runtime.protocol import Request
from qcross.triage.default_phrases import SYNTAX_PHRASES, SYNTAX_VARIANT_PHRASES
from qcross.triage.shrink_inputs import replace_call
from qcross.triage.signatures import normalize_message
from qcross.triage.variant_runner import BASE_TIMEOUT_SECONDS, VariantRunner

MAX_WHITESPACE_ATTEMPTS = 24
_WHITESPACE_NAMES = {"": "the absence of whitespace", " ": "a space", "\t": "a tab", "\n": "a line break"}
_TOKEN_PATTERN = re.compile(r'"[^"\n]*"|[\w.]+|\S')
_DEFINITION_PATTERN = re.compile(r"(?m)^(?:gate|DEFGATE|DEFCIRCUIT) ([^\s(:]+)")
_DEFINITION_OPTIONS = ("names", "inner_comments")
"""Options whose default also removes the gate definitions."""


def get_builtin_writer_result(execution: Execution) -> CallResult | None:
    """Return the result of the built-in writer whose text the failing call reads, if there is one."""
    result, *reader_results = execution.checked_results
    return result if reader_results and isinstance(result.call.step, ReferenceWriter) else None


def describe_syntax(execution: Execution, whitespace_phrase: str = "") -> list[str]:
    """Return a noun phrase for each unusual construct in the text that the failing call reads.

    `whitespace_phrase` is from `reduce_whitespace`.
    """
    if not (writer := get_builtin_writer_result(execution)):
        return []
    call, names, phrases = writer.call, _DEFINITION_PATTERN.findall(writer.value), []
    for option in call.step.list_non_default_options(call.options):
        variant = call.options[option]
        phrase = SYNTAX_VARIANT_PHRASES.get(f"{option}={variant}") or SYNTAX_PHRASES[option]
        if option == "spacing":
            phrase = whitespace_phrase or phrase
        elif option == "names" and len(names) == 1 and variant in SDK_VARIANTS:
            phrase = f"a gate named `{names[0]}`"
        elif option == "names" and len(names) == 1:  # These variants also name the arguments.
            signature = re.findall(rf"(?m)^(?:gate|DEF\w+) {re.escape(names[0])}[^{{:\n]*", writer.value)[0]
            phrase = f"the identifiers in `{signature.strip()}`"
        elif option in ("arithmetic", "unary_plus"):
            phrase = f"a gate parameter of the form `{ANGLE_TEMPLATES[option][variant].text.format('x')}`"
        elif option in ("functions", "constants") and variant != "log":  # OpenQASM 2 names it "ln".
            phrase = f"the {option.removesuffix('s')} `{variant}` in a gate parameter"
        phrases.append(phrase)
    # Reduction would have removed a second call that the failure does not need.
    if writer.input_program.size == 2 and any(
        len(re.findall(rf"(?m)^{re.escape(name)}[ (]", writer.value)) == 2 for name in names
    ):
        phrases.append("a second call of a user-defined gate")
    return phrases


def generate_syntax_variants(execution: Execution) -> Iterator[TestInput]:
    """Yield inputs whose text has the same statements in the default syntax, then in similar syntax."""
    if not (writer := get_builtin_writer_result(execution)):
        return
    call = writer.call
    for option in call.step.list_non_default_options(call.options):
        changes = []
        if option in _DEFINITION_OPTIONS and "definitions" in call.step.options:
            changes.append({option: DEFAULT_VARIANT, "definitions": "single"})
        elif option in ANGLE_TEMPLATES:
            variants = dict.fromkeys(call.step.options[option])
            changes += [
                {option: item} for item in variants if item not in (DEFAULT_VARIANT, call.options[option])
            ]
        for change in changes:
            yield replace_call(execution.test_input, writer.call_index, call.replace_options(**change))


def reduce_whitespace(execution: Execution, runner: VariantRunner) -> tuple[Execution, str] | None:
    """Return `execution` with unusual whitespace between only two tokens, and a noun phrase for it.

    Return None unless the reader raises the same error on such a text.
    """
    writer, error = get_builtin_writer_result(execution), execution.failure and execution.failure.error
    if not (writer and error) or writer.call.options.get("spacing", DEFAULT_VARIANT) == DEFAULT_VARIANT:
        return None
    step = writer.call.step
    assert isinstance(step, ReferenceWriter)
    default_text = step.write_text(writer.input_program, writer.call.options | {"spacing": DEFAULT_VARIANT})
    reader = execution.call_results[-1]
    for text, phrase in list(generate_whitespace_edits(default_text, writer.value))[:MAX_WHITESPACE_ATTEMPTS]:
        script = assemble_script([f"text = {format_text_literal(text)}", reader.source])
        process = runner.processes[reader.call.platform_name]
        new_error = process.run(Request(script, reset_namespace=True), BASE_TIMEOUT_SECONDS).error
        if (
            new_error
            and len({(item.type, normalize_message(item.message)) for item in (error, new_error)}) == 1
        ):
            results = [*execution.call_results[:-2], replace(writer, value=text), reader]
            return replace(execution, call_results=results), phrase
    return None


def generate_whitespace_edits(default_text: str, text: str) -> Iterator[tuple[str, str]]:
    """Yield `default_text` with the whitespace that `text` has between one pair of tokens, and a noun phrase for it.

    Where `default_text` has no whitespace, a space is tried first.
    """
    default_tokens, tokens = (list(_TOKEN_PATTERN.finditer(item)) for item in (default_text, text))
    if [token[0] for token in default_tokens] != [token[0] for token in tokens]:
        return
    for index in range(1, len(tokens)):
        left, right = default_tokens[index - 1 : index + 1]
        default_gap, gap = (
            default_text[left.end() : right.start()],
            text[tokens[index - 1].end() : tokens[index].start()],
        )
        for new_gap in dict.fromkeys((gap,) if default_gap else (" ", gap)) if gap != default_gap else ():
            yield (
                default_text[: left.end()] + new_gap + default_text[right.start() :],
                f"{_WHITESPACE_NAMES.get(new_gap, 'extra whitespace')} between `{left[0]}` and `{right[0]}`",
            )
