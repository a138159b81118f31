"""Converts a finding's script to a reproducer: splits it across interpreters and defines its exit statuses."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby

from qcross.cases import plugins
from qcross.platforms.scripts import assemble_script, format_text_literal
from qcross.records.findings import Finding

CANNOT_RUN_STATUS = 2

_EXCEPTION_HOOK = """import sys

def exit_with_status(error_type, error, stack):  # 1 for this bug, {status} if the script cannot run.
    sys.__excepthook__(error_type, error, stack)
    sys.exit(1 if {is_expected_error} else {status})
sys.excepthook = exit_with_status

"""
_GUARDED_CALL_CONDITION = (
    " or ({} <= stack.tb_lineno < {} and not isinstance(error, ImportError)"
    " and (stack.tb_next or error_type not in (AttributeError, NameError, TypeError)))"
)
"""Without a frame below the script's, those three types mean that the installed release lacks the API."""


def format_reproducer(finding: Finding) -> str:
    """Return the contents of the finding's script file."""
    script = split_script(finding.script, finding.interpreters)[0] if finding.interpreters else finding.script
    is_expected_error = "not issubclass(error_type, ImportError)"
    if finding.exit_reason:
        is_expected_error = f"error_type.__qualname__.endswith({finding.exit_reason!r})"
    if lines := _find_guarded_lines(script):  # Another exception from the same call is not a fix.
        offset = _EXCEPTION_HOOK.count("\n")
        is_expected_error += _GUARDED_CALL_CONDITION.format(lines.start + offset, lines.stop + offset)
    hook = _EXCEPTION_HOOK.format(status=CANNOT_RUN_STATUS, is_expected_error=is_expected_error)
    # The hook must precede the imports, and follow the docstring.
    docstring, separator, body = script.partition('"""\n\n') if script.startswith('"""') else ("", "", script)
    return docstring + separator + hook + body


def _find_guarded_lines(script: str) -> range:
    """Return the line numbers of the body of the `try` statement that ends `script`, if there is one."""
    with suppress(SyntaxError):  # Running the script reports the error.
        match ast.parse(script).body[-1:]:
            case [ast.Try(handlers=[handler]) as statement]:
                return range(statement.lineno, handler.lineno)
    return range(0)


def split_script(script: str, interpreters: Mapping[str, str]) -> tuple[str, str]:
    """Return a script in which each SDK runs in its platform's interpreter, and the interpreter that starts it.

    Only the variable `text` passes from one SDK to the next, so each part but the last becomes a subprocess that
    prints it.
    """
    first_interpreter = next(iter(interpreters.values()))
    if len(set(interpreters.values())) == 1:
        return script, first_interpreter
    try:
        module = ast.parse(script)
    except SyntaxError:  # Executing `script` reports the error.
        return script, first_interpreter
    docstring = ast.get_docstring(module, clean=False)
    statements = module.body[docstring is not None :]
    imports = [statement for statement in statements if isinstance(statement, ast.Import | ast.ImportFrom)]
    header = "".join(f"{ast.unparse(statement)}\n" for statement in imports)
    segments, interpreter, platforms = [], first_interpreter, plugins.load_platforms()
    for code in _split_after_text_assignments(script, [node for node in statements if node not in imports]):
        # `assemble_script` removes unused imports. Code that uses no SDK stays with the preceding part.
        modules = find_imported_modules(assemble_script([header + code]))
        matches = (path for name, path in interpreters.items() if modules & platforms[name].modules)
        segments.append((interpreter := next(matches, interpreter), code))
    groups = groupby(segments, lambda segment: segment[0])
    parts = [(path, "\n\n".join(code for _, code in group)) for path, group in groups]
    calls = [_format_subprocess(*part, header, has_input=index > 0) for index, part in enumerate(parts[:-1])]
    return assemble_script([*calls, header + parts[-1][1]], docstring or ""), interpreter


def find_imported_modules(script: str) -> set[str]:
    """Return the root package of each top-level import in `script`."""
    names = []
    with suppress(SyntaxError):  # Running the script reports the error.
        statements = ast.parse(script).body
        names += [alias.name for node in statements if isinstance(node, ast.Import) for alias in node.names]
        names += [node.module or "" for node in statements if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names}


def _split_after_text_assignments(script: str, statements: list[ast.stmt]) -> Iterator[str]:
    """Yield the statements' source in segments, each of which ends where `text` is assigned."""
    lines, start = script.split("\n"), None
    for statement in statements:
        if start is None:
            start = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ()))) - 1
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        assigns_text = any(name.id == "text" and isinstance(name.ctx, ast.Store) for name in names)
        if statement is statements[-1] or (assigns_text and not isinstance(statement, ast.FunctionDef)):
            yield "\n".join(lines[start : statement.end_lineno])
            start = None


def _format_subprocess(interpreter: str, code: str, header: str, *, has_input: bool) -> str:
    input_statements = ["text = sys.stdin.read()"] if has_input else []
    source = assemble_script([*input_statements, f"import sys\n{header}{code}", "sys.stdout.write(text)"])
    return (
        f"import subprocess\n# This part runs in another SDK's interpreter.\nsource = {format_text_literal(source)}\n"
        f'command = [{interpreter!r}, "-X", "utf8", "-c", source]\n'
        f'text = subprocess.check_output(command, {"input=text, " if has_input else ""}encoding="utf-8")'
    )
