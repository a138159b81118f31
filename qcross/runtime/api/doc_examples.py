"""Runs the examples in the docstrings of changed functions, for `campaign --base`."""

import ast
import builtins
import doctest
import inspect
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

import numpy as np

from qcross.runtime.api.runner import BlockedEffectError, get_script_variables, run_setup
from qcross.runtime.errors import SCRIPT_NAME, describe_error
from qcross.runtime.protocol import SdkError

_CODE_BLOCK_PATTERN = re.compile(r"^( *)\S.*::(?: python3?)?\n(?:\1 +:.*\n)*((?:\n|\1 +.*\n)+)", re.MULTILINE)
_INTERACTIVE_PATTERN = re.compile(r"matplotlib|mpl|\bplt\b|latex|\b(input|breakpoint|help|exit)\(")
_MAX_ALIAS_LENGTH = 3


def assert_documented_output(actual: str, expected: str) -> None:
    """Ignore white space, rounding and order, which for a set may depend on addresses."""
    number = r"[-+]?\d+\.?\d*(?:e[-+]?\d+)?"
    texts = ["".join(text.split()) for text in (actual, expected)]
    numbers = [sorted(map(float, re.findall(number, text))) for text in texts]
    has_same_text = sorted(re.sub(number, "0", texts[0])) == sorted(re.sub(number, "0", texts[1]))
    if not (has_same_text and np.allclose(numbers[0], numbers[1], atol=1e-6)):
        print(f"expected: {expected}\nactual:   {actual}")
        raise AssertionError("The output differs from the documented one.")


def get_docstring(module: str, name: str) -> str:
    """Return the docstring of the qualified `name` in `module`, or "" if it has none."""
    value = import_module(module)
    for attribute in name.split("."):
        value = inspect.getattr_static(value, attribute)
    return inspect.cleandoc(value.__doc__) if isinstance(value.__doc__, str) else ""


def _iter_statements(docstring: str) -> Iterator[tuple[ast.stmt, str]]:
    """Yield the statements of doctests and code blocks in order, each with its documented output or ""."""
    for part in doctest.DocTestParser().parse(docstring + "\n"):
        if isinstance(part, str):
            blocks = [(textwrap.dedent(match[2]), "") for match in _CODE_BLOCK_PATTERN.finditer(part)]
        else:
            blocks = [(part.source, part.want.strip())]
        for source, output in blocks:
            with suppress(SyntaxError):  # The block is not Python.
                nodes = [] if _INTERACTIVE_PATTERN.search(source) else ast.parse(source).body
                yield from ((node, output if node is nodes[-1] else "") for node in nodes)


def _format_assertion(statement: ast.stmt, output: str) -> str:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"), [value], [])) if output:
            return f"assert_documented_output(str({ast.unparse(value)}), {output!r})"
        case ast.Expr(value) if output:
            return f"assert_documented_output(repr({ast.unparse(value)}), {output!r})"
    return ""


def _iter_imports(module: str, statements: list[ast.stmt]) -> Iterator[str]:
    """Yield imports for the free names in `statements`. Examples assume the module's names and the SDK's alias."""
    nodes = [node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Name)]
    assigned_names = {node.id for node in nodes if isinstance(node.ctx, ast.Store)}
    package = module.partition(".")[0]
    for name in sorted({node.id for node in nodes} - assigned_names - {"np", *vars(builtins)}):
        owner = next((item for item in (module, package) if name in vars(import_module(item))), None)
        value = owner and vars(import_module(owner))[name]
        if inspect.ismodule(value):
            yield f"import {value.__name__} as {name}".removesuffix(f" as {value.__name__}")
        elif owner:
            yield f"from {owner} import {name}"
        elif name == package or len(name) <= _MAX_ALIAS_LENGTH:
            yield f"import {package} as {name}".removesuffix(f" as {package}")


def _start_example() -> None:
    run_setup("import numpy as np")
    get_script_variables()[assert_documented_output.__name__] = assert_documented_output


def _run_statement(source: str) -> SdkError | None:
    try:
        exec(compile(source, SCRIPT_NAME, "exec"), get_script_variables())
    except (Exception, BlockedEffectError) as error:
        return describe_error(error)
    return None


def extract_example(module: str, docstring: str) -> list[str]:
    """Return the statements in `docstring` that succeed here. Those with the documented output assert it."""
    pairs = list(_iter_statements(docstring))
    _start_example()
    imports = _iter_imports(module, [statement for statement, _ in pairs])
    sources = [source for source in imports if not _run_statement(source)]
    for statement, output in pairs:
        source = _format_assertion(statement, output) or ast.unparse(statement)
        if not (error := _run_statement(source)):
            sources.append(source)
        elif error.type == "AssertionError" and not error.frames and output:
            sources.append(ast.unparse(statement))
    return sources


def run_example(statements: list[str]) -> tuple[int, SdkError] | None:
    """Return the index and the exception of the first of `statements` that fails."""
    _start_example()
    errors = enumerate(map(_run_statement, statements))
    return next(((index, error) for index, error in errors if error), None)
