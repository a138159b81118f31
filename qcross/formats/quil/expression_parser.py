import math

from qcross.errors import TooLarge
from qcross.formats.quil.lexer import TokenStream, parse_number
from qcross.formats.quil.syntax import Expression, Reference, SyntaxTree
from qcross.limits import MAX_NESTING_DEPTH, NESTING_LIMIT_MESSAGE

_SIGNED_POWER_NOTE = "A sign binds tighter than `^`, as in Quil's reference grammar: -2^2 is 4."


def parse_reference(tokens: TokenStream) -> Reference:
    name = tokens.expect_token("name", "a memory reference")
    if not tokens.accept_token("["):
        return Reference(name)
    index = tokens.expect_integer("an integer index")
    tokens.expect_token("]")
    return Reference(name, index)


class ExpressionParser:
    def __init__(self, tokens: TokenStream, tree: SyntaxTree) -> None:
        self._tokens, self._tree = tokens, tree

    def parse_list(self, depth: int = 0) -> tuple[Expression, ...]:
        """Parse the comma-separated expressions after an opening parenthesis, and consume the closing one."""
        expressions = [] if self._tokens.peek_token().kind == ")" else [self.parse_sum(depth)]
        while self._tokens.accept_token(","):
            expressions.append(self.parse_sum(depth))
        self._tokens.expect_token(")")
        return tuple(expressions)

    def parse_sum(self, depth: int = 0) -> Expression:
        left = self._parse_product(depth)
        while self._tokens.peek_token().kind in ("+", "-"):
            left = (self._tokens.read_token().kind, left, self._parse_product(depth))
        return left

    def _parse_product(self, depth: int) -> Expression:
        left = self._parse_power(depth)
        while self._tokens.peek_token().kind in ("*", "/"):
            left = (self._tokens.read_token().kind, left, self._parse_power(depth))
        return left

    def _parse_power(self, depth: int) -> Expression:
        is_negated = self._tokens.peek_token().kind == "-"
        base = self._parse_term(depth)
        if not self._tokens.accept_token("^"):
            return base
        if is_negated:
            self._tree.add_note(_SIGNED_POWER_NOTE)
        return ("**", base, self._parse_power(depth + 1))

    def _parse_term(self, depth: int) -> Expression:
        tokens = self._tokens
        if depth > MAX_NESTING_DEPTH:
            raise TooLarge(NESTING_LIMIT_MESSAGE)
        match tokens.peek_token().kind:
            case "+" | "-":
                sign, operand = tokens.read_token().kind, self._parse_term(depth + 1)
                return ("neg", operand) if sign == "-" else operand
            case "(":
                tokens.read_token()
                expression = self.parse_sum(depth + 1)
                tokens.expect_token(")")
                return expression
            case "number":
                number = complex(parse_number(tokens.read_token().text))
                return ("number", number.real, number.imag)
            case "parameter":
                return ("parameter", tokens.read_token().text)
            case "name" if tokens.accept_token("name", "pi"):
                return ("number", math.pi, 0.0)
            case "name" if tokens.accept_token("name", "i"):
                return ("number", 0.0, 1.0)
            case "name" if tokens.peek_token(1).kind == "(":
                function = tokens.read_token().text
                tokens.read_token()
                return (f"{function.lower()}()", *self.parse_list(depth + 1))
            case "name":
                return ("memory", *parse_reference(tokens))
        raise tokens.make_error("an expression")
