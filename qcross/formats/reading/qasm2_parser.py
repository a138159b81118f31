"""Parses OpenQASM 2 by the grammar in appendix A of its paper (arXiv:1707.03429).

The OpenQASM 3 reference parser is unsuitable: it reserves more keywords, and parses `^` as XOR.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from openqasm3 import ast

from qcross.formats.errors import InvalidText
from qcross.formats.libraries import KEYWORDS
from qcross.formats.reading.simple_calls import SIMPLE_CALL_PATTERN, parse_simple_call

_FUNCTIONS = {"sin": "sin", "cos": "cos", "tan": "tan", "exp": "exp", "ln": "log", "sqrt": "sqrt"}
_NON_GATE_KEYWORDS = "|".join(sorted(KEYWORDS[2] - {"U", "CX"}))
_TOKEN_PATTERNS = {
    "space": r"\s+|//[^\n]*",
    "call": rf"(?!(?:{_NON_GATE_KEYWORDS})\b)(?=[a-z]|U\b|CX\b){SIMPLE_CALL_PATTERN}",
    "real": r"(\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+",
    "integer": r"\d+",
    "word": r"\w+",
    "string": r'"[^"\n]*"',
    "symbol": r"->|==|.",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _TOKEN_PATTERNS.items()), re.ASCII)
_Operand = ast.Identifier | ast.IndexedIdentifier


class OpaqueGateDefinition(ast.QuantumGateDefinition):
    """A gate that is declared without a body."""


class _Token(NamedTuple):
    kind: str
    """Equals `text` for a keyword or a symbol."""
    text: str
    line: int


def parse_program(text: str) -> Iterator[ast.Statement]:
    """Yield the statements of `text` lazily, so that the whole AST is never in memory."""
    return _Parser(text).parse_statements()


def _tokenize_text(text: str) -> Iterator[_Token]:
    line = 1
    for match in _TOKEN.finditer(text):
        kind, lexeme = str(match.lastgroup), match[0]
        if kind == "word" and lexeme[0].islower() and lexeme not in KEYWORDS[2]:
            yield _Token("identifier", lexeme, line)
        elif kind != "space":
            yield _Token(lexeme if kind in ("word", "symbol") else kind, lexeme, line)
        line += lexeme.count("\n")
    yield _Token("end of text", "", line)


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = _tokenize_text(text)
        self._lookahead = next(self._tokens)

    def parse_statements(self) -> Iterator[ast.Statement]:
        self._expect_token("OPENQASM")
        if float(self._expect_token("real")) != 2:
            raise InvalidText("the version is not 2.0", self._lookahead.line)
        self._expect_token(";")
        while not self._accept_token("end of text"):
            yield self._parse_with_span(self._parse_statement)

    def _accept_token(self, *kinds: str) -> _Token | None:
        if (token := self._lookahead).kind not in kinds:
            return None
        self._lookahead = next(self._tokens, token)
        return token

    def _expect_token(self, *kinds: str) -> str:
        if token := self._accept_token(*kinds):
            return token.text
        _, text, line = self._lookahead
        raise InvalidText(f"expected {kinds[0]!r}, but found {repr(text) if text else 'the end'}", line)

    def _parse_with_span(self, rule: Callable[[], ast.Statement]) -> ast.Statement:
        line = self._lookahead.line
        node = rule()
        node.span = ast.Span(line, 0, line, 0)
        return node

    def _parse_list[Item](self, rule: Callable[[], Item]) -> list[Item]:
        elements = [rule()]
        while self._accept_token(","):
            elements.append(rule())
        return elements

    def _expect_after[Item](self, result: Item, delimiter: str = ";") -> Item:
        self._expect_token(delimiter)
        return result

    def _parse_parameters[Item](self, rule: Callable[[], Item]) -> list[Item]:
        has_parameters = self._accept_token("(") and not self._accept_token(")")
        return self._expect_after(self._parse_list(rule), ")") if has_parameters else []

    def _parse_statement(self) -> ast.Statement:
        if self._lookahead.kind == "call":
            return self._parse_gate_call()
        if self._accept_token("include"):
            return self._expect_after(ast.Include(self._expect_token("string")[1:-1]))
        if keyword := self._accept_token("qreg", "creg"):
            name = self._expect_after(self._parse_identifier(), "[")
            size = self._expect_after(self._expect_after(self._parse_integer(), "]"))
            if keyword.kind == "qreg":
                return ast.QubitDeclaration(name, size)
            return ast.ClassicalDeclaration(ast.BitType(size), name, None)
        if keyword := self._accept_token("gate", "opaque"):
            name, parameters = self._parse_identifier(), self._parse_parameters(self._parse_identifier)
            qubits = self._parse_list(self._parse_identifier)
            if keyword.kind == "opaque":
                return self._expect_after(OpaqueGateDefinition(name, parameters, qubits, []))
            return ast.QuantumGateDefinition(name, parameters, qubits, self._parse_gate_body())
        if self._accept_token("if"):
            self._expect_token("(")
            register = self._expect_after(self._parse_identifier(), "==")
            value = self._expect_after(self._parse_integer(), ")")
            condition = ast.BinaryExpression(ast.BinaryOperator["=="], register, value)
            return ast.BranchingStatement(condition, [self._parse_with_span(self._parse_operation)], [])
        return self._parse_barrier_or(self._parse_operation)

    def _parse_gate_body(self) -> list[ast.QuantumStatement]:
        self._expect_token("{")
        body = []
        while not self._accept_token("}"):
            statement = self._parse_with_span(lambda: self._parse_barrier_or(self._parse_gate_call))
            assert isinstance(statement, ast.QuantumStatement)
            body.append(statement)
        return body

    def _parse_barrier_or(self, rule: Callable[[], ast.Statement]) -> ast.Statement:
        if self._accept_token("barrier"):
            return self._expect_after(ast.QuantumBarrier(self._parse_list(self._parse_operand)))  # type: ignore[arg-type]
        return rule()

    def _parse_operation(self) -> ast.Statement:
        if self._accept_token("measure"):
            qubits = self._expect_after(ast.QuantumMeasurement(self._parse_operand()), "->")
            return self._expect_after(ast.QuantumMeasurementStatement(qubits, self._parse_operand()))
        if self._accept_token("reset"):
            return self._expect_after(ast.QuantumReset(self._parse_operand()))
        return self._parse_gate_call()

    def _parse_gate_call(self) -> ast.Statement:
        if call := self._accept_token("call"):
            return parse_simple_call(call.text, call.line)
        name = ast.Identifier(self._expect_token("identifier", "U", "CX"))
        arguments = self._parse_parameters(self._parse_expression)
        return self._expect_after(ast.QuantumGate([], name, arguments, self._parse_list(self._parse_operand)))

    def _parse_identifier(self) -> ast.Identifier:
        return ast.Identifier(self._expect_token("identifier"))

    def _parse_integer(self) -> ast.IntegerLiteral:
        return ast.IntegerLiteral(int(self._expect_token("integer")))

    def _parse_operand(self) -> _Operand:
        name = self._parse_identifier()
        if self._accept_token("["):
            return ast.IndexedIdentifier(name, [[self._expect_after(self._parse_integer(), "]")]])
        return name

    def _parse_chain(self, parse_operand: Callable[[], ast.Expression], *operators: str) -> ast.Expression:
        left = parse_operand()
        while operator := self._accept_token(*operators):
            left = ast.BinaryExpression(ast.BinaryOperator[operator.text], left, parse_operand())
        return left

    def _parse_expression(self) -> ast.Expression:
        return self._parse_chain(lambda: self._parse_chain(self._parse_factor, "*", "/"), "+", "-")

    def _parse_factor(self) -> ast.Expression:
        if sign := self._accept_token("-", "+"):
            operand = self._parse_factor()
            return ast.UnaryExpression(ast.UnaryOperator["-"], operand) if sign.kind == "-" else operand
        base = self._parse_atom()
        if self._accept_token("^"):
            return ast.BinaryExpression(ast.BinaryOperator["**"], base, self._parse_factor())
        return base

    def _parse_atom(self) -> ast.Expression:
        if number := self._accept_token("real", "integer"):
            return ast.FloatLiteral(float(number.text))  # This version has no integer arithmetic.
        if self._accept_token("("):
            return self._expect_after(self._parse_expression(), ")")
        if function := self._accept_token(*_FUNCTIONS):
            self._expect_token("(")
            argument = self._expect_after(self._parse_expression(), ")")
            return ast.FunctionCall(ast.Identifier(_FUNCTIONS[function.text]), [argument])
        return ast.Identifier(self._expect_token("identifier", "pi"))
