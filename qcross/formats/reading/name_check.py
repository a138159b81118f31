"""Resolves the names in blocks and subroutines before they run, since the reader skips code that never runs."""

from collections.abc import Iterable
from dataclasses import replace

from openqasm3 import ast

from qcross.formats.errors import InvalidText, locate_errors
from qcross.formats.reading.functions import ARGUMENT_COUNTS
from qcross.formats.reading.scope import Scope, get_line
from qcross.formats.reading.values import Subroutine

_DEFINITIONS = (ast.QuantumGateDefinition, ast.SubroutineDefinition)
_GLOBAL_STATEMENTS = (*_DEFINITIONS, ast.QubitDeclaration, ast.IODeclaration, ast.Include)


def check_subroutine_names(node: ast.SubroutineDefinition, scope: Scope) -> None:
    _check_block(node.body, scope, [parameter.name for parameter in node.arguments])


def check_names(node: object, scope: Scope) -> None:
    match node:
        case ast.Identifier():
            scope.get_value(node.name)
        case ast.IntegerLiteral() | ast.FloatLiteral() | ast.DurationOf() | ast.QuantumCallExpression():
            pass
        case list() | tuple():
            for element in node:
                check_names(element, scope)
        case ast.QuantumGate():
            scope.get_gate(node.name.name)
            check_names([node.modifiers, node.arguments, node.qubits], scope)
        case ast.FunctionCall():
            name = node.name.name
            if name not in ARGUMENT_COUNTS and not isinstance(scope.names.get(name), Subroutine):
                raise InvalidText(f"there is no function named {name!r}")
            check_names(node.arguments, scope)
        case ast.ClassicalDeclaration() | ast.ConstantDeclaration():
            if isinstance(node.type, ast.ArrayType):
                raise InvalidText(f"an array must be declared in the global scope ({node.identifier.name})")
            check_names([node.type, node.init_expression], scope)
            scope.declare_name(node.identifier.name, None)
        case ast.AliasStatement():
            check_names(node.value, scope)
            scope.declare_name(node.target.name, None)
        case ast.BranchingStatement():
            check_names(node.condition, scope)
            _check_block(node.if_block, scope)
            _check_block(node.else_block, scope)
        case ast.WhileLoop():
            check_names(node.while_condition, scope)
            _check_block(node.block, scope)
        case ast.ForInLoop():
            check_names([node.type, node.set_declaration], scope)
            _check_block(node.block, scope, [node.identifier])
        case ast.Box(body=statements) | ast.CompoundStatement(statements=statements):
            _check_block(statements, scope)
        case ast.QASMNode():
            if isinstance(node, _GLOBAL_STATEMENTS):
                raise InvalidText(f"this declaration must be in the global scope ({type(node).__name__})")
            check_names(list(vars(node).values()), scope)


def _check_block(body: Iterable[ast.QASMNode], scope: Scope, params: Iterable[ast.Identifier] = ()) -> None:
    block_scope = replace(scope, names=scope.names.new_child())
    for parameter in params:
        block_scope.declare_name(parameter.name, None)
    for statement in body:
        with locate_errors(get_line(statement)):
            check_names(statement, block_scope)
