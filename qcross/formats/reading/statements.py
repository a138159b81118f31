import re
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from openqasm3 import ast

from qcross import limits
from qcross import program as ir
from qcross.errors import TextError, TooLarge
from qcross.formats.errors import InvalidText, NonFiniteResultError, UnsupportedText
from qcross.formats.reading import assignments, branching, declarations, loops, qasm2_parser, qasm3_parser
from qcross.formats.reading.calls import read_call
from qcross.formats.reading.dead_stores import remove_dead_stores
from qcross.formats.reading.expressions import (
    evaluate_call,
    evaluate_expression,
    evaluate_qubits,
    evaluate_scalar,
    evaluate_size,
)
from qcross.formats.reading.gates import BUILTINS, DELAY, LIBRARIES, Gate
from qcross.formats.reading.name_check import check_names
from qcross.formats.reading.scalars import BOOL, DURATION, FLOAT, Scalar
from qcross.formats.reading.scope import Context, Scope, Statement, get_line
from qcross.formats.reading.storage import Storage
from qcross.formats.reading.subroutines import define_subroutine
from qcross.formats.reading.values import Qubits, Value, Variable

_COMMENT_PATTERN = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"', re.DOTALL)
_CONTROL_FLOW_STATEMENTS = (ast.BranchingStatement, ast.ForInLoop, ast.WhileLoop, ast.SwitchStatement)
_COMPOUND_STATEMENTS = (*_CONTROL_FLOW_STATEMENTS, ast.Box, ast.CompoundStatement)
_UNSUPPORTED_STATEMENTS: Mapping[type, str] = {
    ast.ExternDeclaration: "`extern` is not supported, since the function has no definition in the text",
    ast.CalibrationGrammarDeclaration: "the pulse-level statement `defcalgrammar` is not supported",
    ast.CalibrationDefinition: "the pulse-level statement `defcal` is not supported",
    ast.CalibrationStatement: "the pulse-level statement `cal` is not supported",
}


def remove_comments(text: str) -> str:
    """Replace the comments and string literals in `text` by spaces."""
    return _COMMENT_PATTERN.sub(" ", text)


class QasmResult(NamedTuple):
    version: int
    program: ir.Program
    bound_inputs: frozenset[str]
    """The inputs that were replaced by their entries in `values`, and so are not symbols of `program`."""


def read_program(text: str, version: int, values: Mapping[str, float]) -> QasmResult:
    try:
        return _read_program(text, version, values)
    except RecursionError:
        raise TooLarge(limits.NESTING_LIMIT_MESSAGE) from None
    except ir.InvalidProgram as error:
        raise UnsupportedText(str(error)) from None
    except (OverflowError, ValueError):
        raise UnsupportedText("a number is out of range") from None
    except NonFiniteResultError as error:
        if version == 2:
            raise
        raise UnsupportedText(f"{error.cause}, and infinity and NaN are not supported", error.line) from None


def _read_program(text: str, version: int, values: Mapping[str, float]) -> QasmResult:
    limits.OperationCounter().check_capacity((code := remove_comments(text)).count(";"))
    limits.check_parenthesis_depth(code)
    parsed_nodes, statements = (
        ([], qasm2_parser.parse_program(text)) if version == 2 else qasm3_parser.parse_program(text)
    )
    hardware_qubits = {f"${number}": int(number) for number in re.findall(r"\$(\d+)", code) if version == 3}
    reader = _Reader(version, values, limits.check_wire_count(max(hardware_qubits.values(), default=-1) + 1))
    declaration_types = ast.ClassicalDeclaration, ast.IODeclaration
    storage = Storage(node.identifier.name for node in parsed_nodes if isinstance(node, declaration_types))
    names: dict[str, Value] = {
        name: Scalar(FLOAT, value, True) if isinstance(value, float) else value
        for name, value in BUILTINS[version].items()
    }
    names |= {name: Qubits((index,), False) for name, index in hardware_qubits.items()}
    context = Context(storage, reader.execute_statement)
    scope = Scope(ChainMap(names), context, limits.OperationCounter(), is_global=True)
    if version == 3 and re.search(r"\bend\s*;", code):
        end_flag = storage.allocate_variable(storage.make_unique_name("end_flag"), BOOL)
        scope.context.end_flag = scope.jump_flags["end"] = end_flag
        storage.assign_value(end_flag, branching.FALSE)
    reader.execute_program(statements, scope)
    return QasmResult(version, reader.build_program(storage), frozenset(reader.bound_inputs))


class _Reader:
    def __init__(self, version: int, values: Mapping[str, float], num_hardware_qubits: int) -> None:
        self.version, self.values, self.num_qubits = version, values, num_hardware_qubits
        self.qubit_registers: list[ir.Register] = []
        self.bound_inputs: list[str] = []
        self._global_variables: list[Variable] = []
        self._output_variables: list[Variable] = []

    def execute_program(self, statements: Iterable[Statement], scope: Scope) -> None:
        iterator = iter(statements)
        branching.execute_statements(iterator, scope)
        # The statements after `end` have no effect, but they declare registers and must be valid.
        unreachable_scope = replace(scope, jump_flags={})

        def execute_unreachable_statements() -> None:
            for node in iterator:
                self.execute_statement(node, unreachable_scope)

        branching.trace_conditionally(execute_unreachable_statements, scope)

    def build_program(self, storage: Storage) -> ir.Program:
        body = tuple(storage.output)
        bit_variables = [variable for variable in self._global_variables if variable.type.kind == "bit"]
        outcome = self._output_variables or bit_variables
        if not outcome and self._global_variables and any(node.kind == "measure" for node in ir.walk(body)):
            outcome = [variable for variable in self._global_variables if storage.is_unknown(variable)]
        live_names = outcome_names = {variable.name for variable in outcome}
        if storage.registers.keys() - outcome_names:
            body, live_names = remove_dead_stores(body, outcome_names)
        registers = tuple(
            replace(register, kind="plain") if name in outcome_names else register
            for name, register in storage.registers.items()
            if name in live_names
        )
        return ir.Program(self.num_qubits, body, registers, tuple(self.qubit_registers))

    def execute_statement(self, node: Statement, scope: Scope) -> None:
        context = scope.context
        call_results, context.call_results = context.call_results, {}
        try:
            if scope.is_global and self.version == 3 and isinstance(node, _COMPOUND_STATEMENTS):
                check_names(node, scope)
            branching.execute_specialized(partial(self._dispatch_statement, node, scope), scope)
        except TextError as error:
            error.set_default_line(get_line(node))
            raise
        except OverflowError:
            raise UnsupportedText("a number is out of range", get_line(node)) from None
        finally:
            context.call_results = call_results

    def _dispatch_statement(self, node: Statement, scope: Scope) -> None:
        output = scope.storage.output
        match node:
            case ast.QuantumGate() | ast.QuantumPhase():
                output += read_call(node, scope)
            case ast.QuantumMeasurementStatement(measure=ast.QuantumMeasurement() as measure, target=None):
                assignments.measure_into_local(measure, scope)
            case ast.QuantumMeasurementStatement():
                if isinstance(node.measure, ast.QuantumMeasurement):  # Report its errors before the target's.
                    evaluate_qubits(node.measure.qubit, scope)
                target = evaluate_expression(node.target, scope) if node.target else None
                assignments.assign_expression(target, node.measure, scope)
            case ast.QuantumReset():
                qubits = self._evaluate_operands([node.qubits], scope)
                output += [ir.Operation("reset", (qubit,)) for qubit in qubits]
            case ast.QuantumBarrier():
                output.append(ir.Operation("barrier", self._evaluate_operands(node.qubits, scope)))
            case ast.DelayInstruction():
                if evaluate_scalar(node.duration, scope).type != DURATION:
                    raise InvalidText("a delay needs a duration")
                qubits = self._evaluate_operands(node.qubits, scope)
                output += [ir.Operation("delay", (qubit,)) for qubit in qubits]
            case ast.QuantumNop():
                self._evaluate_operands(node.operands, scope)
            case ast.BranchingStatement():
                branching.execute_if(node, scope)
            case ast.SwitchStatement():
                branching.execute_switch(node, scope)
            case ast.WhileLoop():
                loops.execute_while(node, scope)
            case ast.ForInLoop():
                loops.execute_for(node, scope)
            case ast.Box(body=children) | ast.CompoundStatement(statements=children):
                branching.execute_block(children, scope)
            case _:
                scope.counter.add_operations(not scope.is_global)
                self._execute_classical_statement(node, scope)

    def _execute_classical_statement(self, node: Statement, scope: Scope) -> None:
        match node:
            case ast.ClassicalAssignment():
                assignments.execute_assignment(node, scope)
            case ast.ExpressionStatement(expression=ast.FunctionCall() as call):
                evaluate_call(call, scope, is_statement=True)
            case ast.ExpressionStatement():
                evaluate_expression(node.expression, scope)
            case ast.BreakStatement() | ast.ContinueStatement():
                jump = ir.Jump("break" if isinstance(node, ast.BreakStatement) else "continue")
                if flag := scope.jump_flags.get(jump.to):
                    scope.storage.assign_value(flag, branching.TRUE)
                else:
                    scope.storage.output.append(jump)
            case ast.ReturnStatement():
                if (node.expression is None) != (scope.return_variable is None):
                    raise InvalidText("`return` must have a value exactly if a return type is declared")
                if node.expression:
                    assignments.assign_expression(scope.return_variable, node.expression, scope)
                scope.storage.assign_value(scope.jump_flags["return"], branching.TRUE)
            case ast.EndStatement():
                assert scope.context.end_flag
                if scope.in_gate:
                    raise UnsupportedText("`end` is inside a gate")
                scope.storage.assign_value(scope.context.end_flag, branching.TRUE)
            case _:
                self._execute_declaration(node, scope)

    def _execute_declaration(self, node: Statement, scope: Scope) -> None:
        match node:
            case ast.Include():
                if (self.version, node.filename) not in LIBRARIES:
                    raise UnsupportedText(f"{node.filename!r} is not this version's standard library")
                for name, gate in LIBRARIES[self.version, node.filename].items():
                    if not (gate.is_redefinable and name in scope.names):
                        scope.declare_name(name, gate)
            case ast.QubitDeclaration():
                if self.num_qubits and not self.qubit_registers:
                    raise UnsupportedText("declared qubits are mixed with hardware qubits")
                offset, register_size = self.num_qubits, evaluate_size(node.size, scope)
                limits.check_wire_count(offset + register_size)
                qubits = Qubits(tuple(range(offset, offset + register_size)), node.size is not None)
                scope.declare_name(node.qubit.name, qubits)
                self.qubit_registers.append(ir.Register(node.qubit.name, register_size))
                self.num_qubits += register_size
            case ast.QuantumGateDefinition():
                scope.declare_name(node.name.name, self._define_gate(node, scope.make_definition_scope(node)))
            case ast.SubroutineDefinition():
                define_subroutine(node, scope)
            case ast.ClassicalDeclaration():
                variables = declarations.declare_variable(node, scope)
                self._global_variables += variables if scope.is_global else []
            case ast.ConstantDeclaration():
                declarations.declare_constant(node, scope)
            case ast.AliasStatement():
                declarations.declare_alias(node, scope)
            case ast.IODeclaration(io_identifier=ast.IOKeyword.output):
                self._output_variables += declarations.declare_output(node, scope)
            case ast.IODeclaration():
                self.bound_inputs += declarations.declare_input(node, self.values, scope)
            case ast.Pragma():
                pass
            case _:
                default_cause = f"{type(node).__name__} is not supported"
                raise UnsupportedText(_UNSUPPORTED_STATEMENTS.get(type(node), default_cause))

    def _evaluate_operands(self, operands: Sequence[ast.QASMNode], scope: Scope) -> tuple[int, ...]:
        indices = (index for node in operands for index in evaluate_qubits(node, scope).indices)
        qubits = tuple(dict.fromkeys(indices) if operands or scope.in_gate else range(self.num_qubits))
        scope.counter.add_operations(len(qubits))
        return qubits

    def _define_gate(self, node: ast.QuantumGateDefinition, parent: Scope) -> Gate:
        name, arity = node.name.name, (len(node.arguments), len(node.qubits))

        def apply_gate(angles: Sequence[ir.Angle], qubits: tuple[int, ...], base: Scope = parent) -> ir.Block:
            arguments: list[Value] = [Scalar(FLOAT, angle) for angle in angles]
            arguments += [Qubits((qubit,), False) for qubit in qubits]
            with base.enter_block() as scope:
                for parameter, value in zip((*node.arguments, *node.qubits), arguments, strict=True):
                    scope.declare_name(parameter.name, value)
                if isinstance(node, qasm2_parser.OpaqueGateDefinition):
                    raise UnsupportedText(f"the gate {name!r} is opaque")
                trace = scope.storage.trace_action(partial(branching.execute_statements, node.body, scope))
                return ir.Block(trace.body, qubits)

        # A gate that is never called must still be valid.
        dry_run_scope = replace(parent, counter=limits.OperationCounter(), is_dry_run=True)
        with suppress(UnsupportedText):
            symbols = [ir.Symbol(parameter.name) for parameter in node.arguments]
            apply_gate(symbols, tuple(range(arity[1])), dry_run_scope)
        if isinstance(node, qasm2_parser.OpaqueGateDefinition) and (name, arity) == ("delay", (1, 1)):
            return DELAY
        return Gate(*arity, apply_gate, operation_count=1 + dry_run_scope.counter.operation_count)
