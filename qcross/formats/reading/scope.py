from collections import ChainMap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from openqasm3 import ast

from qcross.formats.errors import InvalidText, UndefinedGateError
from qcross.formats.reading.gates import Gate
from qcross.formats.reading.scalars import Scalar, ScalarType
from qcross.formats.reading.storage import Storage
from qcross.formats.reading.values import Subroutine, Value, Variable
from qcross.limits import OperationCounter

type Statement = ast.Statement | ast.Pragma


@dataclass
class Context:
    storage: Storage
    execute_statement: Callable[[Statement, "Scope"], None]
    end_flag: Variable | None = None
    """Set by `end`. None if the text has no such statement."""
    call_depth: int = 0
    split_depth: int = 0
    """The number of run-time bits whose values the current statement is specialized for."""
    call_results: dict[int, Variable | None] = field(default_factory=dict)
    """The calls that the current statement has made, by node id, so that a retry does not repeat them."""
    unrolled_loops: set[int] = field(default_factory=set)
    """The node ids of the `for` loops that a `For` cannot express."""


@dataclass(frozen=True)
class Scope:
    names: ChainMap[str, Value]
    context: Context
    counter: OperationCounter
    is_global: bool = False
    in_gate: bool = False
    is_dry_run: bool = False
    """Gate calls are validated and counted, but not emitted."""
    jump_flags: dict[str, Variable] = field(default_factory=dict)
    """The flag that `break`, `continue`, `return` or `end` sets. Statements are skipped while any is set."""
    return_variable: Variable | None = None
    local_variables: list[Variable] = field(default_factory=list)

    @property
    def storage(self) -> Storage:
        return self.context.storage

    @contextmanager
    def enter_block(self) -> Iterator["Scope"]:
        block_scope = replace(self, names=self.names.new_child(), is_global=False, local_variables=[])
        yield block_scope
        for variable in block_scope.local_variables:
            self.storage.set_state(variable.name, None)

    def make_definition_scope(self, node: ast.QuantumGateDefinition | ast.SubroutineDefinition) -> "Scope":
        """Return a scope with the earlier gates, subroutines, constants and, in a subroutine, hardware qubits."""
        in_gate = isinstance(node, ast.QuantumGateDefinition)
        visible_names: dict[str, Value] = {
            name: value
            for name in (child.name for child in iterate_nodes(node) if isinstance(child, ast.Identifier))
            if isinstance(value := self.names.get(name), Gate | Subroutine)
            or (isinstance(value, Scalar) and value.is_const)
            or (name.startswith("$") and not in_gate)
        }
        return Scope(ChainMap(visible_names), self.context, self.counter, in_gate=in_gate)

    def declare_name(self, name: str, value: Value) -> None:
        old_value = self.names.maps[0].get(name)
        if name in self.names.maps[0] and not (isinstance(old_value, Gate) and old_value.is_redefinable):
            raise InvalidText(f"{name!r} is already defined")
        self.names[name] = value

    def allocate_local(self, node: ast.QASMNode, prefix: str, scalar_type: ScalarType) -> Variable:
        """Return storage for the declaration `node`, whose lifetime is this scope."""
        key = id(node), prefix, self.context.call_depth
        variable = self.storage.allocate_local(key, prefix, scalar_type)
        self.local_variables.append(variable)
        return variable

    def get_value(self, name: str) -> Value:
        try:
            return self.names[name]
        except KeyError:
            raise InvalidText(f"{name!r} is not defined here") from None

    def get_gate(self, name: str) -> Gate:
        """Look up the gate `name`. A parameter does not shadow a gate, since only gates are callable."""
        for names in self.names.maps:
            if isinstance(value := names.get(name), Gate):
                return value
        if isinstance(self.names.get(name), Subroutine):
            raise InvalidText(f"the subroutine {name!r} is applied like a gate; use {name}(arguments)")
        raise UndefinedGateError(f"there is no gate named {name!r}")


def iterate_nodes(tree: object) -> Iterator[ast.QASMNode]:
    if isinstance(tree, ast.QASMNode):
        yield tree
        yield from iterate_nodes(list(vars(tree).values()))
    elif isinstance(tree, list | tuple):
        for child in tree:
            yield from iterate_nodes(child)


def get_line(node: ast.QASMNode) -> int | None:
    return node.span.start_line if node.span else None
