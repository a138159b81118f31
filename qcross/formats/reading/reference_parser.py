"""The OpenQASM 3 reference parser, with the two-stage parsing that ANTLR's authors recommend.

Its entry point uses full-context (LL) prediction, which costs 4 ms per `if`. SLL prediction returns the same tree
or fails, so LL is needed only to confirm a syntax error. The lexer and the visitor are extended for valid syntax
that the reference implementation rejects or parses incorrectly.
"""

from typing import Any

from antlr4 import BailErrorStrategy, CommonTokenStream, InputStream, PredictionMode
from antlr4.error.ErrorListener import ErrorListener
from antlr4.error.Errors import ParseCancellationException
from openqasm3 import ast, parser
from openqasm3._antlr.qasm3Lexer import qasm3Lexer
from openqasm3._antlr.qasm3Parser import qasm3Parser

from qcross.formats.errors import InvalidText, UnsupportedText

_OPERAND_ENDS = {
    index
    for index, name in enumerate(qasm3Parser.symbolicNames)
    if name.endswith("Literal") or name in ("Identifier", "HardwareQubit", "RPAREN", "RBRACKET")
}


class _Lexer(qasm3Lexer):  # type: ignore[misc]
    """Gives unary `+`, and `++` outside `let`, the token type of an operator that the grammar accepts there."""

    _previous_type = None
    _in_alias = False

    def nextToken(self) -> Any:
        token = super().nextToken()
        if token.channel == token.DEFAULT_CHANNEL:
            if token.type == self.PLUS and self._previous_type not in _OPERAND_ENDS:
                token.type = self.MINUS
            elif token.type == self.DOUBLE_PLUS and not self._in_alias:
                token.type = self.DOUBLE_PIPE
            elif token.type in (self.LET, self.SEMICOLON):
                self._in_alias = token.type == self.LET
            self._previous_type = token.type
        return token


class _LexerErrorListener(ErrorListener):  # type: ignore[misc]
    def syntaxError(self, _lexer: Any, _symbol: Any, line: int, _column: int, message: str, _: Any) -> None:
        raise InvalidText(message, line)


class _Visitor(parser.QASMNodeVisitor):
    def visitUnaryExpression(self, ctx: Any) -> Any:
        return self.visit(ctx.expression()) if ctx.op.text == "+" else super().visitUnaryExpression(ctx)

    def visitLogicalOrExpression(self, context: Any) -> Any:
        if context.op.text == "++":
            return ast.Concatenation(self.visit(context.expression(0)), self.visit(context.expression(1)))
        return super().visitLogicalOrExpression(context)

    def visitAssignmentStatement(self, context: Any) -> Any:
        """Preserve the operator of `b ^= measure q`, which the base class drops."""
        node = super().visitAssignmentStatement(context)
        if isinstance(node, ast.QuantumMeasurementStatement) and context.op.text != "=":
            target, measurement = self.visit(context.indexedIdentifier()), self.visit(context.getChild(2))
            assignment = ast.ClassicalAssignment(target, ast.AssignmentOperator[context.op.text], measurement)
            return parser.add_span(assignment, parser.get_span(context))
        return node

    def visitPragma(self, context: Any) -> Any:
        """Accept a pragma in any scope, as the specification does."""
        return parser.add_span(ast.Pragma(""), parser.get_span(context))


def parse_program(text: str) -> list[ast.Statement | ast.Pragma]:
    """Parse `text`. Raise ParseCancellationException for a syntax error, and TextError for other errors."""
    tree = _try_parse_sll(text) or _parse_tree(text, PredictionMode.LL)
    if (header := tree.version()) and (version := header.VersionSpecifier().getText()).split(".")[0] != "3":
        raise UnsupportedText(f"the version is {version}, not 3", header.start.line)
    try:
        program: ast.Program = _Visitor().visitProgram(tree)  # type: ignore[no-untyped-call]
    except parser.QASM3ParsingError as error:
        raise InvalidText(str(error).partition(": ")[2], error.line) from None
    return program.statements


def _try_parse_sll(text: str) -> Any:
    try:
        return _parse_tree(text, PredictionMode.SLL)
    except ParseCancellationException:
        return None


def _parse_tree(text: str, prediction_mode: Any) -> Any:
    lexer = _Lexer(InputStream(text))
    lexer.removeErrorListeners()
    lexer.addErrorListener(_LexerErrorListener())
    tree_parser = qasm3Parser(CommonTokenStream(lexer))
    tree_parser.removeErrorListeners()
    tree_parser._errHandler, tree_parser._interp.predictionMode = BailErrorStrategy(), prediction_mode
    return tree_parser.program()
