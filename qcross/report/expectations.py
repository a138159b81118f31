"""The expected behaviour in a draft: from the step's contract or the property's promise, and the printed value."""

import ast
import re
from contextlib import suppress

from qcross.cases import Call, plugins
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Platform, Reader, Sampler, Simulator, Transform, Writer
from qcross.platforms.reference_writer import ReferenceWriter
from qcross.platforms.steps import is_compiler_step
from qcross.program.validation import is_unitary
from qcross.records.findings import Finding
from qcross.records.report_titles import find_validation_failure
from qcross.reference import Preserves
from qcross.report.markdown import format_code_span, format_prose
from qcross.report.printed_values import describe_printed_values, find_printed_exception
from qcross.report.script_excerpts import select_value_sentences
from qcross.report.tracebacks import find_failing_call
from qcross.triage.phrase_lookup import describe_component, describe_effect, describe_requirement

_ERROR_KINDS = (FailureKind.CRASH, FailureKind.HANG)
_INTERNAL_ERROR_PATTERN = re.compile(
    r"(Assertion|Attribute|Index|Key|Name|Recursion|Type|UnboundLocal|ZeroDivision)Error|PanicException|SIG\w+"
)
_VAGUE_PROMISE_PATTERN = re.compile(r"docstring[^.]* (defines its|says that its)|reference describes")
"""Matches a promise that refers to the documentation without stating what it says."""


def split_docstring(script: str) -> tuple[str, str]:
    """Return the paragraphs of the docstring of `script` that follow its title, and the code after the docstring."""
    with suppress(SyntaxError, ValueError):  # A script that cannot be parsed is shown whole.
        module = ast.parse(script)
        if (docstring := ast.get_docstring(module)) is not None:
            code = "\n".join(script.split("\n")[module.body[0].end_lineno :])
            return docstring.partition("\n\n")[2], code.lstrip("\n")
    return "", script


def describe_expected_behavior(finding: Finding) -> str:
    """Return Markdown."""
    explanation, code = split_docstring(finding.script)
    explanation = format_prose(_select_relevant_sentences(explanation, code, finding))
    if finding.failure_kind is FailureKind.POSTCONDITION:
        return _describe_postcondition(finding)
    is_error = finding.failure_kind in _ERROR_KINDS
    if finding.test_input.calls:
        sentences = [_describe_contract(finding), "" if is_error else explanation]
    elif is_error:
        # A crash may be in any call of a check, so its promise applies only if it names something in the script.
        is_relevant = any(name in code for name in re.findall(r"(\w+)`(?!\w)", explanation))
        subject = format_code_span(call) if (call := find_failing_call(finding)) else "The script"
        sentences = [explanation if is_relevant else "", f"{subject} should complete without an error."]
    elif re.search(r"should (be false|agree)\.", explanation):
        return explanation  # Neither printed value is known to be the wrong one.
    else:
        sentences = [explanation]
    accepts_rejection = is_error and (finding.test_input.calls or "rejects the input" in finding.output)
    if finding.missing_feature:
        sentences.append("If that is out of scope, the documentation should state the limit.")
    elif accepts_rejection and _INTERNAL_ERROR_PATTERN.match(finding.message):
        sentences.append("If the input is not supported, an error should say so.")
    elif not is_error and find_printed_exception(finding):
        sentences.append("" if finding.test_input.calls else "The script should complete without an error.")
    elif not is_error:
        sentences.append(select_value_sentences(finding)[0])
    return " ".join(filter(None, sentences)) or "The script's assertion should hold."


def _describe_postcondition(finding: Finding) -> str:
    platform = plugins.load_platforms()[finding.platform]
    postcondition = finding.message[:1].lower() + finding.message[1:].removesuffix(".")
    sentence = f"After the call, this should hold: {format_prose(postcondition)}."
    if requirement := describe_requirement(platform, finding.message):
        sentence = f"{_format_subject(platform, finding.component)} should {format_prose(requirement)}."
    is_equality = "assert actual == expected" in finding.script
    return f"{sentence} {select_value_sentences(finding)[0] if is_equality else ''}".rstrip()


def _format_subject(platform: Platform, component: str) -> str:
    subject = describe_component(platform, component)
    return format_prose(subject) if " " in subject else format_code_span(subject)


def _select_relevant_sentences(promise: str, code: str, finding: Finding) -> str:
    """Return the sentences of `promise`, which covers all checks of a property, that apply to the script `code`."""
    is_shape_check = "np.shape(" in describe_printed_values(finding)[0]
    if _VAGUE_PROMISE_PATTERN.search(promise) or (is_shape_check and "shape" not in promise):
        return ""
    sentences = []
    for sentence in re.split(r"(?<=\.)\s+(?=[A-Z])", promise):
        method_names = re.findall(r"\b__(\w+)__\b", sentence)
        is_unused = bool(method_names) and not any(name in code for name in method_names)
        if not is_unused and not sentence.startswith("The docstring defines the result"):
            sentences.append(sentence)
    return " ".join(sentences)


def _describe_contract(finding: Finding) -> str:
    calls = finding.test_input.calls
    own_calls = (
        call for call in reversed(calls) if finding.component == (call.step.component or call.step_name)
    )
    call = next(own_calls, calls[-1])
    step = call.step
    # The component of a crash may be any function that the call uses.
    component = (
        (step.component or step.name) if finding.failure_kind is FailureKind.CRASH else finding.component
    )
    subject, is_error = _format_subject(call.platform, component), finding.failure_kind in _ERROR_KINDS
    if is_error and isinstance(step, Sampler | Simulator):
        result = "samples" if isinstance(step, Sampler) else step.output.name
        return f"The simulation should succeed and return the {result}."
    if isinstance(step, Sampler):
        return f"{subject} should sample each outcome with the probability that the circuit defines."
    if isinstance(step, Simulator):
        return f"{subject} should compute the correct {step.output.name} for this input."
    if is_error and isinstance(step, Writer):
        return f"{subject} should export the circuit."
    if isinstance(step, Writer):
        return f"{subject} should write valid text that, when it is loaded, has {_describe_equivalence(finding, call)}."
    if isinstance(step, Reader) and " then " not in component:
        writer = calls[-2].step
        language = writer.language.title if isinstance(writer, ReferenceWriter) else ""
        claim = f"The text is valid {language}. " if language else ""
        is_rejected = is_error and not find_validation_failure(finding)
        goal = (
            "load the text without an error"
            if is_rejected
            else "build a circuit that is equivalent to the text"
        )
        return f"{claim}{subject} should {goal}."
    if call is calls[0]:
        if is_error:
            return "Building the circuit should succeed."
        return "The circuit should act as the product of its operations."
    if isinstance(step, Transform) and step.get_expected_program:
        if effect := describe_effect(call.platform, step):
            return f"{subject} should {format_prose(effect)}."
        goal = "accept these arguments" if is_error else "compute its documented formula for these arguments"
        return f"{subject} should {goal}."
    if is_compiler_step(step) or isinstance(step, Reader) or step.relation == "serialization":
        return f"{subject} should return a valid circuit with {_describe_equivalence(finding, call)}."
    if step.relation == "parameters":
        return f"{subject} should replace each symbolic parameter with its value, and change nothing else."
    if is_error:
        return f"{subject} should return a result for this circuit."
    equivalence = _describe_equivalence(finding, call)
    if effect := describe_effect(call.platform, step):
        return (
            f"{subject} should {format_prose(effect)}. "
            f"The script's final circuit should therefore have {equivalence}."
        )
    subject = re.sub(r"^An? ", lambda article: article[0].lower(), subject)
    return f"The circuit that the script builds with {subject} should have {equivalence}."


def _describe_equivalence(finding: Finding, call: Call) -> str:
    program = finding.test_input.program
    options = {name: choices[0] for name, choices in call.step.options.items()} | call.options
    contract = call.step.get_contract(program, options)
    if contract.preserves is Preserves.DISTRIBUTION or "measure" in program.features:
        return "the same distribution of measurement results as the input circuit"
    if not is_unitary(program.operations):
        return "the same effect as the input circuit"
    phase = "" if contract.preserves is Preserves.PHASE else ", up to a global phase"
    phase = ", including the global phase" if finding.failure_kind is FailureKind.PHASE else phase
    quantity = "final state from the all-zero state" if contract.requires_zero_state else "unitary"
    return f"the same {quantity} as the input circuit{phase}"
