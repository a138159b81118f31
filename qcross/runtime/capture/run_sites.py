import ast
import fnmatch
from types import CodeType

_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def find_run_calls(tree: ast.AST, patterns: set[str], stack_lines: set[int]) -> list[ast.Call]:
    """Return the calls that may run a circuit. `patterns` match the names of the SDKs' functions that do.

    Calls to these are included too: a variable or a decorated function, which may be a callable circuit; a function
    of the script that contains such a call; an imported function that is called on one of `stack_lines`.
    """
    nodes = list(ast.walk(tree))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    definitions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    called_names = set(map(_get_called_name, calls))
    imported_names = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    variables = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    variables |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    names = {name for pattern in patterns for name in fnmatch.filter(called_names, pattern)}
    names |= {definition.name for definition in definitions if definition.decorator_list}
    active_calls = [call for call in calls if call.lineno in stack_lines]
    if names.isdisjoint(map(_get_called_name, active_calls)) or len(stack_lines) > 1:
        for call in active_calls:
            if imported_names.intersection(ast.unparse(call.func).split(".")[:1]):
                names.add(_get_called_name(call))
    while True:
        matches = [
            call
            for call in calls
            if _get_called_name(call) in names
            or (isinstance(call.func, ast.Name) and call.func.id in variables)
            or isinstance(call.func, ast.Call | ast.Subscript)
        ]
        callers = {node.name for node in definitions if not set(matches).isdisjoint(ast.walk(node))}
        if callers <= names:
            return matches
        names |= callers


def find_run_lines(tree: ast.AST, run_calls: list[ast.Call], code: CodeType, line: int) -> range | None:
    """Return the lines on which `code` can run another circuit after its first run on `line`."""
    code_lines = {line_number for _, _, line_number in code.co_lines()}
    calls = [call for call in run_calls if call.lineno in code_lines and (call.end_lineno or 0) >= line]
    if len(calls) <= any(call.lineno <= line for call in calls):
        return find_loop(tree, line)
    last_line = max(call.end_lineno or call.lineno for call in calls)
    loop_lines = find_loop(tree, last_line)
    return range(1, loop_lines.stop if loop_lines else last_line + 1)


def find_loop(tree: ast.AST, line: int) -> range | None:
    """Return the line numbers of the outermost loop that repeats `line`."""
    for loop in ast.walk(tree):
        if isinstance(loop, _LOOPS):
            first_line = loop.body[0].lineno if isinstance(loop, ast.For) else loop.lineno
            if first_line <= line <= (last_line := loop.end_lineno or loop.lineno):
                return range(loop.lineno, last_line + 1)
    return None


def find_called_names(tree: ast.AST, first_line: int) -> set[str]:
    """Return the names that are called on or after `first_line`, or inside any function definition."""
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    function_nodes = {child for function in functions for child in ast.walk(function)}
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    reachable_calls = (call for call in calls if call.lineno >= first_line or call in function_nodes)
    return set(map(_get_called_name, reachable_calls))


def _get_called_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", "") or getattr(call.func, "id", "")
