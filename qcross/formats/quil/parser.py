import math
from collections.abc import Iterator
from typing import Any

from qcross.formats.errors import InvalidText, locate_errors
from qcross.formats.quil import syntax
from qcross.formats.quil.expression_parser import ExpressionParser, parse_reference
from qcross.formats.quil.lexer import END_TOKEN, INDENT_WIDTH, Line, TokenStream, parse_number, tokenize_lines
from qcross.formats.quil.syntax import Definition, Expression, Instruction, Operand, Reference, SyntaxTree
from qcross.limits import OperationCounter

_MODIFIERS = ("CONTROLLED", "DAGGER", "FORKED")
_GATE_KINDS = ("MATRIX", "PERMUTATION", "PAULI-SUM", "SEQUENCE")
_QUIL_T_KEYWORDS = """
    DEFCAL DEFFRAME DEFWAVEFORM PULSE CAPTURE RAW-CAPTURE NONBLOCKING SET-FREQUENCY SHIFT-FREQUENCY SET-PHASE
    SHIFT-PHASE SWAP-PHASE SWAP-PHASES SET-SCALE
"""
_UNSUPPORTED_KEYWORDS = {
    **{keyword: f"the Quil-T instruction {keyword}" for keyword in _QUIL_T_KEYWORDS.split()},
    **{keyword: keyword for keyword in ("INCLUDE", "EXTERN", "CALL")},
}


def parse_program(text: str) -> SyntaxTree:
    return _Parser(text).parse_program()


class _Parser:
    def __init__(self, text: str) -> None:
        self._lines = tokenize_lines(text)
        self._next_line = next(self._lines, None)
        self._tree, self._counter = SyntaxTree(), OperationCounter()

    def parse_program(self) -> SyntaxTree:
        while line := self._next_line:
            self._tree.instructions += self._parse_line(self._consume_line(line), line.indent)
        return self._tree

    def _consume_line(self, line: Line) -> TokenStream:
        # Check before lexing the next line, which may contain Quil-T syntax that the lexer rejects.
        if line.tokens[0].kind == "name" and (feature := _UNSUPPORTED_KEYWORDS.get(line.tokens[0].text)):
            raise syntax.make_unsupported_error(feature, line.number)
        self._next_line = next(self._lines, None)
        return TokenStream(line)

    def _parse_line(self, tokens: TokenStream, indent: int | None) -> list[Instruction]:
        """Parse one line. `indent` is None inside a definition, where declarations are invalid."""
        instructions = []
        with locate_errors(tokens.line_number):
            while tokens.peek_token() is not END_TOKEN:
                if tokens.accept_token(";"):
                    continue
                keyword = tokens.expect_token("name", "an instruction")
                if keyword not in ("DECLARE", "DEFGATE", "DEFCIRCUIT"):
                    self._counter.add_operations(1)
                    instructions.append(self._parse_instruction(keyword, tokens))
                elif indent is None:
                    raise InvalidText(f"{keyword} cannot be inside a definition")
                elif keyword == "DECLARE":
                    self._parse_declaration(tokens)
                else:
                    self._parse_definition(keyword, tokens, indent)
                if not tokens.is_at_terminator():
                    raise tokens.make_error("the end of the instruction")
        return instructions

    def _parse_instruction(self, keyword: str, tokens: TokenStream) -> Instruction:
        operands: list[Operand] = []
        name = ""
        if keyword in _UNSUPPORTED_KEYWORDS:
            raise syntax.make_unsupported_error(_UNSUPPORTED_KEYWORDS[keyword])
        if keyword in syntax.OPERAND_COUNTS:
            operands = [_parse_classical_operand(tokens) for _ in range(syntax.OPERAND_COUNTS[keyword])]
        elif keyword in ("LABEL", *syntax.JUMPS):
            name = "@" + tokens.expect_token("label", "a label such as @end")
            operands = [] if keyword in ("LABEL", "JUMP") else [parse_reference(tokens)]
        elif keyword == "MEASURE":
            if tokens.accept_token("!"):
                raise syntax.make_unsupported_error("a named MEASURE of Quil-T")
            operands = [_parse_qubit(tokens)]
            operands += [] if tokens.is_at_terminator() else [parse_reference(tokens)]
        elif keyword == "RESET":
            operands = [] if tokens.is_at_terminator() else [_parse_qubit(tokens)]
        elif keyword == "FENCE":
            while not tokens.is_at_terminator():
                operands.append(_parse_qubit(tokens))
        elif keyword == "DELAY":
            operands = self._parse_delay(tokens)
        elif keyword == "PRAGMA":
            name = tokens.expect_token("name", "the name of a pragma")
            while tokens.peek_token().kind in ("name", "number"):
                tokens.read_token()
            tokens.accept_token("string")
        elif keyword not in ("HALT", "NOP", "WAIT"):
            return self._parse_application(keyword, tokens)
        return Instruction(keyword, tuple(operands), name, line=tokens.line_number)

    def _parse_delay(self, tokens: TokenStream) -> list[Operand]:
        """Parse a DELAY and return its qubits. The frames and the duration do not affect the outcome."""
        qubits = [_parse_qubit(tokens)]
        while tokens.peek_token().kind in ("name", "number", "parameter") and (
            tokens.peek_token(1).kind in ("name", "number", "parameter", "string")
            or (tokens.peek_token().kind, tokens.peek_token(1).kind) == ("number", "(")
        ):
            qubits.append(_parse_qubit(tokens))
        while tokens.accept_token("string"):
            pass
        ExpressionParser(tokens, self._tree).parse_sum()
        return qubits

    def _parse_application(self, name: str, tokens: TokenStream) -> Instruction:
        modifiers, operands = [], []
        while name in _MODIFIERS:
            if name == "FORKED" and tokens.peek_token().kind == "(":
                raise syntax.make_unsupported_error("FORKED with a separate parameter list")
            modifiers.append(name)
            name = tokens.expect_token("name", "the name of a gate")
        parameters = ExpressionParser(tokens, self._tree).parse_list() if tokens.accept_token("(") else ()
        while not tokens.is_at_terminator():
            operands.append(
                parse_reference(tokens) if tokens.peek_token().kind == "name" else _parse_qubit(tokens)
            )
        return Instruction("GATE", tuple(operands), name, parameters, tuple(modifiers), tokens.line_number)

    def _parse_declaration(self, tokens: TokenStream) -> None:
        name, parent, offset = tokens.expect_token("name", "the name of a memory region"), None, 0
        type_name, element_count = _parse_type(tokens)
        if tokens.accept_token("name", "SHARING"):
            parent = tokens.expect_token("name", "the name of a memory region")
            while tokens.accept_token("name", "OFFSET"):
                while True:
                    offset_count = tokens.expect_integer("an integer offset")
                    offset_type, offset_length = _parse_type(tokens)
                    offset += offset_count * offset_length * syntax.TYPE_WIDTHS[offset_type]
                    if tokens.peek_token().kind != "number":
                        break
        declaration = syntax.Declaration(name, type_name, element_count, parent, offset, tokens.line_number)
        first_declaration = self._tree.declarations.setdefault(name, declaration)
        if first_declaration._replace(line=declaration.line) != declaration:
            raise InvalidText(f"the memory region {name} is declared twice")

    def _parse_definition(self, keyword: str, tokens: TokenStream, indent: int) -> None:
        name, parameters, arguments = tokens.expect_token("name", "a name"), list[str](), []
        if tokens.accept_token("(") and not tokens.accept_token(")"):
            while not parameters or tokens.accept_token(","):
                parameters.append(tokens.expect_token("parameter", "a parameter such as %theta"))
            tokens.expect_token(")")
        while tokens.peek_token().kind in ("name", "parameter") and tokens.peek_token().text != "AS":
            arguments.append(tokens.read_token().text)
        kind = "CIRCUIT" if keyword == "DEFCIRCUIT" else "MATRIX"
        if keyword == "DEFGATE" and tokens.accept_token("name", "AS"):
            if tokens.peek_token().text not in _GATE_KINDS:
                raise tokens.make_error(f"one of {', '.join(_GATE_KINDS)}")
            kind = tokens.read_token().text
        tokens.expect_token(":")
        tokens.expect_token("end", "the end of the line")
        if len({*parameters}) < len(parameters) or len({*arguments}) < len(arguments):
            raise InvalidText(f"{name} has two parameters or two arguments of the same name")
        if not (body := self._parse_body(kind, indent)):
            raise InvalidText(f"{keyword} {name} has no indented body")
        definition = Definition(name, kind, tuple(parameters), tuple(arguments), body)
        if _strip_lines(self._tree.definitions.setdefault(name, definition)) != _strip_lines(definition):
            raise syntax.make_unsupported_error(f"a second, different definition of {name}")

    def _consume_body_lines(self, header_indent: int) -> Iterator[TokenStream]:
        """Yield the body lines. The minimum indent is the first line's, capped at `header_indent` + INDENT_WIDTH."""
        first_indent = self._next_line.indent if self._next_line else 0
        min_indent = max(1, min(first_indent, header_indent + INDENT_WIDTH))
        while (line := self._next_line) and line.indent >= min_indent:
            yield self._consume_line(line)

    def _parse_body(self, kind: str, header_indent: int) -> tuple[Any, ...]:
        elements: list[Any] = []
        for tokens in self._consume_body_lines(header_indent):
            with locate_errors(tokens.line_number):
                elements += self._parse_body_line(kind, tokens)
        if kind != "MATRIX" or not elements:
            return tuple(elements)
        size = math.isqrt(len(elements))  # Line breaks between entries are not significant.
        if size * size != len(elements):
            raise InvalidText(f"a matrix of {len(elements)} entries is not square")
        return tuple(tuple(elements[start : start + size]) for start in range(0, len(elements), size))

    def _parse_body_line(self, kind: str, tokens: TokenStream) -> list[Any]:
        if kind in ("CIRCUIT", "SEQUENCE"):
            instructions = self._parse_line(tokens, indent=None)
            if kind == "SEQUENCE" and any(instruction.opcode != "GATE" for instruction in instructions):
                raise InvalidText("a SEQUENCE holds only gate applications")
            return instructions
        expressions = ExpressionParser(tokens, self._tree)
        elements: list[Any] = []
        if kind == "PAULI-SUM":
            elements.append(_parse_pauli_term(tokens, expressions))
        while kind != "PAULI-SUM" and (
            not elements or (tokens.accept_token(",") and tokens.peek_token() is not END_TOKEN)
        ):
            element = expressions.parse_sum() if kind == "MATRIX" else tokens.expect_integer("an integer")
            elements.append(element)
        tokens.accept_token(";")
        tokens.expect_token("end", "the end of the line")
        return elements


def _strip_lines(definition: Definition) -> Definition:
    body = (node._replace(line=None) if isinstance(node, Instruction) else node for node in definition.body)
    return definition._replace(body=tuple(body))


def _parse_pauli_term(tokens: TokenStream, parser: ExpressionParser) -> tuple[str, Expression, list[str]]:
    if tokens.peek_token().text.strip("IXYZ"):
        raise tokens.make_error("a Pauli word")
    pauli_word, arguments = tokens.expect_token("name", "a Pauli word"), []
    tokens.expect_token("(")
    coefficient = parser.parse_sum()
    tokens.expect_token(")")
    while tokens.peek_token().kind == "name":
        arguments.append(tokens.read_token().text)
    if not len(pauli_word) == len(arguments) == len(set(arguments)):
        raise InvalidText(f"the Pauli word {pauli_word} needs {len(pauli_word)} distinct arguments")
    return pauli_word, coefficient, arguments


def _parse_type(tokens: TokenStream) -> tuple[str, int]:
    if tokens.peek_token().kind != "name" or tokens.peek_token().text not in syntax.TYPE_WIDTHS:
        raise tokens.make_error(f"one of {', '.join(syntax.TYPE_WIDTHS)}")
    type_name, element_count = parse_reference(tokens)
    return type_name, 1 if element_count is None else element_count


def _parse_qubit(tokens: TokenStream) -> Operand:
    if tokens.peek_token().kind in ("name", "parameter"):
        return Reference(tokens.read_token().text)
    return tokens.expect_integer("a qubit")


def _parse_classical_operand(tokens: TokenStream) -> Operand:
    if tokens.peek_token().kind == "name" and tokens.peek_token().text != "pi":
        return parse_reference(tokens)
    if tokens.peek_token().kind == "parameter":
        return Reference("%" + tokens.read_token().text)
    sign = -1 if tokens.accept_token("-") else 1
    if sign == 1:
        tokens.accept_token("+")
    if tokens.accept_token("name", "pi"):
        return sign * math.pi
    value = parse_number(tokens.expect_token("number", "a memory reference or a number"))
    if isinstance(value, complex):
        raise InvalidText(f"a classical instruction takes no imaginary number ({value})")
    return sign * value
