"""Identifies the trigger of an API failure by comparing its script with similar scripts that pass."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from qcross.platforms.folding import ConstantFolder, format_statements
from qcross.platforms.phrases import InputPhrase
from qcross.records.report_titles import MAX_TITLE_LENGTH
from qcross.runtime.api.messages import ApiScript
from qcross.runtime.syntax import find_assigned_names, substitute_names

MAX_QUOTED_LENGTH = 110
MAX_TITLE_SOURCE_LENGTH = 45
MAX_OMISSIONS = 3
MAX_TITLE_TRIGGERS = 2
_LIBRARY_CALL_PATTERN = re.compile(r"(np|scipy|functools|itertools)\.|(zip|dict|sorted|range)\(")

type _Difference = tuple[ast.AST, ast.AST | None]
"""A node of the failing script, and its counterpart in a passing script or None if that lacks it."""


class Contrast(NamedTuple):
    sentence: str = ""
    """States the change after which the script passes."""
    trigger: str = ""
    """A noun phrase or a code span for the title."""


class _Candidate(NamedTuple):
    failing_source: str
    passing_source: str
    contrast: Contrast


def find_contrast(
    script: ApiScript,
    passing_scripts: Sequence[ApiScript],
    reproducer: str,
    title: str = "",
    input_phrases: Iterable[InputPhrase] = (),
) -> Contrast:
    """Return what distinguishes `script` from `passing_scripts`, in terms that `reproducer` shows."""
    candidates = sorted(
        _iter_candidates(script, passing_scripts, reproducer),
        key=lambda item: (not item.contrast.sentence.endswith("omitted."), len(item.contrast.sentence)),
    )
    contrast = candidates[0].contrast if candidates else Contrast()
    phrases = [phrase for phrase in input_phrases if not re.search(phrase.title_pattern, title)]
    # What the check itself supplies is part of every script of its property.
    nouns = [phrase.noun for phrase in phrases if re.match(phrase.pattern, script.check_call)]
    triggers = [phrase for phrase in phrases if _is_trigger(phrase, script, passing_scripts, reproducer)]
    if not triggers:
        return Contrast(contrast.sentence, nouns[0]) if nouns else contrast
    sentences = (
        item.contrast.sentence
        for item in candidates
        if re.search(triggers[0].pattern, item.failing_source)
        and not re.search(triggers[0].pattern, item.passing_source)
    )
    nouns += (phrase.noun for phrase in triggers)
    return Contrast(
        next(sentences, f"A similar input without {triggers[0].noun} passes."),
        " and ".join(nouns[:MAX_TITLE_TRIGGERS]),
    )


def add_trigger(title: str, trigger: str) -> str:
    """Return `title` with `trigger` before its first colon. What follows that colon is omitted if it does not fit."""
    summary, separator, detail = title.partition(": ")
    if not trigger or trigger.strip("`") in title:
        return title
    if (match := re.search(r" for (\w+)$", summary)) and f"{match[1]}(" in trigger:
        summary = summary[: match.start()]
    is_argument = re.match(r"`\w+=", trigger) and " with " not in summary
    summary += f" {'with' if is_argument or ' for ' in summary else 'for'} {trigger}"
    titles = (f"{summary}{separator}{detail}", summary)
    return next((item for item in titles if len(item) <= MAX_TITLE_LENGTH), title)


def generate_omissions(script: ApiScript, reproducer: str) -> list[ApiScript]:
    """Return copies of `script`, each without one keyword argument or one modifier, such as `.inverse()`.

    Reduction cannot omit what the generator always emits. `reproducer` must have it too.
    """
    visible_sources = {ast.unparse(keyword) for _, keyword in _iter_keywords(ast.parse(reproducer))}
    sources = dict.fromkeys(ast.unparse(keyword) for _, keyword in _iter_keywords(ast.parse(script.setup)))
    variants = []
    for source in filter(visible_sources.__contains__, sources):
        module = ast.parse(script.setup)
        for call, keyword in list(_iter_keywords(module)):
            if ast.unparse(keyword) == source:
                call.keywords.remove(keyword)
        variants.append(replace(script, setup=ast.unparse(module)))
    modifiers = (source for source in re.findall(r"\)\.\w+\(\)", script.setup) if source in reproducer)
    variants += (replace(script, setup=script.setup.replace(item, ")")) for item in dict.fromkeys(modifiers))
    return variants[:MAX_OMISSIONS]


def _iter_keywords(module: ast.Module) -> Iterator[tuple[ast.Call, ast.keyword]]:
    """Yield the keyword arguments of SDK calls, except seeds, without which a verdict is not repeatable."""
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and not _LIBRARY_CALL_PATTERN.match(ast.unparse(node)):
            for keyword in node.keywords:
                if keyword.arg and not re.search("seed|random", keyword.arg):
                    yield node, keyword


def _is_trigger(
    phrase: InputPhrase, script: ApiScript, passing_scripts: Iterable[ApiScript], reproducer: str
) -> bool:
    """Return whether `phrase` matches the failing input, but not a passing one with at most one further choice."""

    def has_feature(other: ApiScript) -> bool:
        return bool(re.search(phrase.pattern, ast.unparse(_parse_script(other))))

    similar_scripts = (
        other for other in passing_scripts if len(other.choices.keys() - script.choices.keys()) <= 1
    )
    is_visible = bool(re.search(phrase.pattern, reproducer))
    return is_visible and has_feature(script) and not all(map(has_feature, similar_scripts))


def _iter_candidates(
    script: ApiScript, passing_scripts: Iterable[ApiScript], reproducer: str
) -> Iterator[_Candidate]:
    """Yield a candidate for each passing script that differs from `script` in one expression of `reproducer`."""
    module = _parse_script(script)
    visible_sources = {
        ast.unparse(node) for node in ast.walk(ast.parse(reproducer)) if isinstance(node, ast.expr)
    }
    for passing_script in passing_scripts:
        differences = list(_iter_differences(module, _parse_script(passing_script), None))
        contrasts = {_describe_difference(*pair) for pair in differences}
        if len(contrasts) != 1 or not (contrast := contrasts.pop()).sentence:
            continue
        for failing, passing in differences:
            if ast.unparse(failing) in visible_sources:
                yield _Candidate(ast.unparse(failing), ast.unparse(passing) if passing else "", contrast)


def _format_expression(node: ast.expr) -> str:
    """An expression statement would format a string as a docstring."""
    return format_statements([ast.Return(node)]).removeprefix("return ")


def _describe_difference(failing: ast.AST, passing: ast.AST | None) -> Contrast:
    if not (isinstance(failing, ast.Call | ast.List) and isinstance(passing, ast.expr | None)):
        return Contrast()
    for keyword in failing.keywords if isinstance(failing, ast.Call) and passing else ():
        assert isinstance(failing, ast.Call) and passing
        other_keywords = [other for other in failing.keywords if other is not keyword]
        shorter_call = ast.Call(failing.func, failing.args, other_keywords)
        if keyword.arg and ast.unparse(shorter_call) == ast.unparse(passing):
            source = f"{keyword.arg}={_format_expression(keyword.value)}"
            argument = source if len(source) <= MAX_QUOTED_LENGTH // 2 else keyword.arg
            sentence = f"The failure disappears if the argument `{argument}` is omitted."
            return Contrast(sentence, _quote_trigger(argument))
    sources = [_format_expression(node) for node in (passing, failing) if node]
    if any(len(source) > MAX_QUOTED_LENGTH or "`" in source for source in sources):
        return Contrast()
    is_sdk_call = isinstance(failing, ast.Call) and not _LIBRARY_CALL_PATTERN.match(sources[-1])
    template = "with `{}` in place of `{}`" if passing else "without `{}`"
    return Contrast(
        f"The failure disappears {template.format(*sources)}.",
        _quote_trigger(sources[-1]) if is_sdk_call else "",
    )


def _quote_trigger(source: str) -> str:
    """In a title, a colon separates the summary from the error message."""
    return f"`{source}`" if len(source) <= MAX_TITLE_SOURCE_LENGTH and ":" not in source else ""


def _parse_script(script: ApiScript) -> ast.Module:
    """Return the statements of `script` without imports, and with each literal in place of its variable."""
    statements, literals = list[ast.stmt](), dict[str, ast.expr]()
    block = ast.parse(f"{script.setup}\n{script.check_call}").body
    for statement in block:
        match statement:
            case ast.Import() | ast.ImportFrom():
                continue
            case ast.Assign([ast.Name(name)], ast.Constant() | ast.List([ast.Constant(), *_]) as value):
                if name not in find_assigned_names(*(other for other in block if other is not statement)):
                    literals[name] = value
                    continue
        statements.append(substitute_names(statement, literals))
    try:
        return ast.Module(ConstantFolder({}).specialize_block(statements), [])
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return ast.Module(block, [])  # Constant folding evaluates the script's expressions, which may raise.


def _iter_differences(first: ast.AST, second: ast.AST, context: _Difference | None) -> Iterator[_Difference]:
    """Yield the innermost call around each difference, or else the subtrees, or the one call that `second` lacks."""
    if ast.dump(first) == ast.dump(second):
        return
    if isinstance(first, ast.Call) and isinstance(second, ast.Call):
        context = first, second
    children = [list(ast.iter_child_nodes(node)) for node in (first, second)]
    if isinstance(first, ast.Module) and len(children[0]) == len(children[1]) + 1:
        dumps = [list(map(ast.dump, statements)) for statements in children]
        for index, statement in enumerate(first.body):
            other_dumps = [dump for dump in dumps[0] if dump != dumps[0][index]]
            if isinstance(statement, ast.Expr) and other_dumps == dumps[1]:
                yield statement.value, None
                return
    fields = [[value for _, value in ast.iter_fields(node)] for node in (first, second)]
    scalars = [[value for value in values if not isinstance(value, ast.AST | list)] for values in fields]
    if (
        type(first) is not type(second)
        or len(children[0]) != len(children[1])
        or repr(scalars[0]) != repr(scalars[1])
    ):
        yield context or (first, second)
        return
    differences = [
        difference
        for first_child, second_child in zip(*children, strict=True)
        for difference in _iter_differences(first_child, second_child, context)
    ]
    # A gate that is replaced together with its qubits is one change.
    is_one_change = isinstance(first, ast.Call) and context in differences
    yield from [context] if context and is_one_change else differences
