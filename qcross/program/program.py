from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from qcross.program.angles import Symbol, iterate_symbols
from qcross.program.classical import Bit, Register
from qcross.program.features import get_features
from qcross.program.instructions import Body, For, Operation, walk
from qcross.program.terminal import split_terminal
from qcross.program.validation import validate_program


@dataclass(frozen=True)
class Program:
    """A quantum program, validated on construction by `qcross.program.validation`.

    `registers` is the classical memory. `qubit_registers` names the qubits, in order, and is empty for one
    default register. `dimensions` holds the dimension of each wire, and is empty if all wires are qubits.
    """

    num_qubits: int
    operations: Body
    registers: tuple[Register, ...] = ()
    qubit_registers: tuple[Register, ...] = ()
    dimensions: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "operations", tuple(self.operations))
        validate_program(self)

    def __hash__(self) -> int:
        """Hash at most 12 nodes: programs are frequent cache keys, and a sample rarely collides."""
        stride = 1 + len(self.operations) // 12
        return hash((self.num_qubits, len(self.operations), self.operations[::stride]))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.dimensions or (2,) * self.num_qubits

    @cached_property
    def bits(self) -> tuple[Bit, ...]:
        """The bits of an outcome."""
        registers = (register for register in self.registers if register.kind != "variable")
        return tuple(bit for register in registers for bit in register.bits)

    @cached_property
    def features(self) -> frozenset[str]:
        return get_features(self)

    @cached_property
    def terminal(self) -> tuple[Body, Mapping[Bit, int]]:
        """The operations without terminal measurements, and a map from each terminally measured bit to its qubit."""
        return split_terminal(self.operations)

    @cached_property
    def size(self) -> int:
        """The number of nodes, nested ones included."""
        return sum(1 for _ in walk(self.operations))

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """The free parameters, in order of first use."""
        nodes = list(walk(self.operations))
        indices = {node.index for node in nodes if isinstance(node, For)}
        angles = (angle for node in nodes if isinstance(node, Operation) for angle in node.params)
        symbols = (symbol for angle in angles for symbol in iterate_symbols(angle))
        return tuple({symbol.name: symbol for symbol in symbols if symbol.name not in indices}.values())
