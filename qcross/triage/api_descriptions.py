"""The prose of an API finding: the promise that its failed assertion checks, and its title."""

import ast
import re
from collections.abc import Collection, Iterable

from qcross.records.report_titles import MAX_TITLE_LENGTH
from qcross.runtime.api.messages import ApiScript
from qcross.triage.naming import NATIVE_CODE_COMPONENT

_SECONDARY_PROMISES = {
    r": is not unitary$": "The matrix of a gate is unitary.",
    r": modifies (its|the) (input|operator|operand|circuit)$| on its input: ": "The call leaves its input unchanged.",
    r": is not symmetric$": "Equality does not depend on the order of its operands.",
    r"^The (global )?phase of ": "The global phase should be preserved too, because a control makes it observable.",
    r"^a shot vector ": "A shot vector gives one result for each of its entries.",
    r": (changes the|sets another) label$": "An instruction keeps its label.",
    r": is false for a copy$": "A copy of an instruction equals the original.",
    r": (ignores the shape|.* for different (matrices|channels))$": (
        "The two operands act differently, so their comparison should be false."
    ),
    r": (is true wrongly|is wrongly true)$": "The two operations do not commute, so the query should be false.",
    r"^\S+ or \S+: differs from ": "The two should agree. The script does not show which of them is wrong.",
    r"^expand_matrix: ": "`expand_matrix` keeps the batch dimension, and expands each matrix of the batch.",
}
"""By a pattern of the failure's message, what an assertion checks if that is not its property's promise."""
_INDIRECT_SENTENCE_PATTERN = re.compile(
    r"(docstring|API reference).* (defines?|describes|says|gives|names) (its|the|this|that)"
    r"(?!.*( as the |, which | returns ))|documents the value"
)
"""Matches a sentence of a promise that refers to the entry's documentation without stating it."""


def describe_promise(
    promise: str, script: ApiScript, message: str, platform_promises: Iterable[tuple[str, str]] = ()
) -> str:
    """Return the documented behaviour that the failure with `message` contradicts. `promise` is its property's."""
    for pattern, secondary_promise in (*_SECONDARY_PROMISES.items(), *platform_promises):
        if re.search(pattern, message):
            return secondary_promise
    sentences = re.split(r"(?<=\.) (?=[A-Z`])", promise)
    direct_sentences = [sentence for sentence in sentences if not _INDIRECT_SENTENCE_PATTERN.search(sentence)]
    short_name = script.entry_name.rpartition(".")[2]
    if len(direct_sentences) == len(sentences):
        return promise
    # The other sentences of a table's promise apply only to the rows that use their terms.
    sentences = [
        sentence
        for sentence in direct_sentences
        if any(word in script.setup for word in re.findall(r"\w{8,}", sentence))
    ]
    if script.entry_summary and short_name in re.findall(r"\w+", message.partition(": ")[0]):
        sentences.append(f'The documentation of `{short_name}` says: "{script.entry_summary}"')
    return " ".join(sentences)


def refine_title(title: str, output: str, relation: str) -> str:
    """Add to `title` the failing call's name from the simplified script's `output`, or the sentence `relation`."""
    if match := re.search(r"(?m)^expected: (\S+) succeeds", output):
        subject, separator, predicate = title.partition(" raises ")
        if separator and match[1].startswith("eval(") and re.fullmatch(r"[A-Z]\w+", subject):
            return f"{match[1]} of {subject}{separator}{predicate}"
        is_vague = subject == NATIVE_CODE_COMPONENT or (
            subject.islower() and (match[1].endswith(f".{subject}") or subject.startswith("_"))
        )
        return f"{match[1]}{separator}{predicate}" if is_vague and separator else title
    if relation and re.search(r" (wrong|differs?|differently) ", f"{title} ") and ": " not in title:
        # The script may have computed the matrix from the object that the call returned.
        determiner = "its" if " wrong result" in title and " matrix " in relation else "the"
        refined_title = f"{title}: {relation.replace('The computed', determiner).removesuffix('.')}"
        return refined_title if len(refined_title) <= MAX_TITLE_LENGTH else title
    return title


def add_printed_values(title: str, script: str, output: str) -> str:
    """Add to `title` the actual and the expected value, if they are shapes or the short results of a getter."""
    values = re.search(r"(?m)^expected: (.{1,24})\nactual: +(.{1,24})$", output)
    getter = re.search(r"(?m)^ *actual = .*\.get_(\w+)\(\)$", script)
    if not values or ": " in title:
        return title
    if values[1].startswith("shape "):
        return f"{title}: {values[2]} instead of {values[1].removeprefix('shape ')}"
    return (
        f"{title}: the {getter[1].replace('_', ' ')} is {values[2]} instead of {values[1]}"
        if getter
        else title
    )


def correct_subject(title: str, used_names: Collection[str]) -> str:
    """Return `title` with the class of `used_names` that it mentions, if its subject is a related, unused class.

    A check may attribute the failures of several classes to one of them, so that they share an id.
    """
    match = re.fullmatch(r"([A-Z]\w*([A-Z][a-z]+)) (.*) for (\w+\2)", title)
    if match and match[1] not in used_names and match[4] in used_names:
        return f"{match[4]} {match[3]}"
    return title


def add_called_function(title: str, reproducer: str, entry_names: Iterable[str]) -> str:
    """Start `title` with the one of `entry_names` that `reproducer` calls, if it does not call the title's subject."""
    match = re.fullmatch(r"((?:\w+\.)?([a-z]\w+))( gives a wrong result.*)", title)
    code = ast.unparse(ast.Module([node for node in ast.parse(reproducer).body if not _is_text(node)], []))
    if not match or re.search(rf"\b{match[2]}\b", code):
        return title
    names = {name.rpartition(".")[2] for name in entry_names} & set(re.findall(r"\b([a-z]\w+)\(", code))
    return f"{names.pop()} (through {match[1]}){match[3]}" if len(names) == 1 else title


def _is_text(statement: ast.stmt) -> bool:
    """Return whether `statement` is the docstring or the final assertion, which both name the faulty component."""
    return isinstance(statement, ast.Assert) or isinstance(getattr(statement, "value", None), ast.Constant)
