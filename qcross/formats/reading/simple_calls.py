"""The parsers' fast path for simple calls: gate calls with literal angles and single-qubit operands."""

import re
from functools import lru_cache

from openqasm3 import ast

from qcross.formats.reading import reference_parser

_NUMBER_PATTERN = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_ANGLE_PATTERN = rf"(?:{_NUMBER_PATTERN}|-?(?:\d+\*)?pi(?:/\d+)?)"
_QUBIT_PATTERN = r"(?:[A-Za-z_]\w*\[\d+\]|\$\d+)"
SIMPLE_CALL_PATTERN = (
    rf"(?P<gate>[A-Za-z_]\w*)(?:\((?P<angles>{_ANGLE_PATTERN}(?:, ?{_ANGLE_PATTERN})*+)\))?"
    rf" (?P<qubits>{_QUBIT_PATTERN}(?:, ?{_QUBIT_PATTERN})*+);"
)
"""Also matches statements such as `reset q[0];`, which the caller must exclude by keyword."""
_SIMPLE_CALL_REGEX = re.compile(SIMPLE_CALL_PATTERN, re.ASCII)


def parse_simple_call(text: str, line: int) -> ast.QuantumGate:
    """Parse the first simple call in `text`."""
    call = _SIMPLE_CALL_REGEX.search(text)
    assert call
    texts = map(str.strip, call["angles"].split(",") if call["angles"] else [])
    angles = [_parse_pi_multiple(text) if "pi" in text else ast.FloatLiteral(float(text)) for text in texts]
    qubits = [_parse_qubit(qubit.strip()) for qubit in call["qubits"].split(",")]
    node = ast.QuantumGate([], ast.Identifier(call["gate"]), angles, qubits)
    node.span = ast.Span(line, 0, line, 0)
    return node


@lru_cache(maxsize=1 << 10)
def _parse_pi_multiple(text: str) -> ast.Expression:
    (statement,) = reference_parser.parse_program(f"{text};")
    assert isinstance(statement, ast.ExpressionStatement)
    return statement.expression


@lru_cache(maxsize=1 << 12)
def _parse_qubit(text: str) -> ast.IndexedIdentifier | ast.Identifier:
    name, _, index = text.removesuffix("]").partition("[")
    register = ast.Identifier(name)
    return ast.IndexedIdentifier(register, [[ast.IntegerLiteral(int(index))]]) if index else register
