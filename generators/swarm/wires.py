"""Allocates a program's wires and register names."""

from dataclasses import dataclass
from itertools import count, pairwise

from qcross.program import Register

from .config import SwarmConfig
from .names import NameSampler

EDGE_CASE_NAMES = (
    *("pi", "tau", "euler", "e", "i", "sin", "gamma"),
    *("h", "x", "cx", "u", "rz", "U", "CX", "X", "H"),
    *("if_c", "iffy", "measure_a", "measured", "gate1", "qreg_a", "creg2", "reset_q", "barrier1", "bits"),
    *("format", "input1", "include_me", "opaque_a", "pi2", "bit", "in", "end"),
    *("Q", "C", "Reg", "myReg", "_a", "a_", "a__b", "c_0", "q_1", "m_c", "m0", "meas", "ro", "ancilla"),
)
_WIRE_COUNTS = (1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5, 6)


@dataclass(frozen=True)
class Scope:
    """The context in which a node is generated."""

    qubits: tuple[int, ...]
    depth: int = 0
    is_unitary: bool = False
    """True inside a block with modifiers."""
    is_conditional: bool = False
    jumps: tuple[str, ...] = ()
    loop_indices: tuple[str, ...] = ()
    execution_count: int = 1
    """The estimated number of times that the node executes."""


class WireAllocator:
    def __init__(self, config: SwarmConfig, max_qubits: int) -> None:
        self._config = config
        self._rng = rng = config.rng
        self._names: set[str] = set()
        self.name_sampler = NameSampler(config)
        max_arity = max((gate.num_qubits or 0 for gate in config.gates), default=0)
        qubit_count = max(rng.choice(_WIRE_COUNTS), max_arity if rng.random() < 0.7 else 0)
        qubit_count += config.should_use("control", 0.5) and qubit_count < 4
        qubit_count += "control" in config and config.should_use("stacked-modifiers") and qubit_count < 5
        self.width = min(qubit_count, max_qubits)
        self.dimensions = [2] * self.width
        if "qudit" in config:
            for wire in rng.choices(range(self.width), k=2):
                self.dimensions[wire] = rng.choice((3, 3, 4)) if self.width < 5 else 3
        self.registers = self._sample_registers()
        self.used_wires: set[int] = set()
        self._recent_wires: list[int] = []

    def allocate_name(self, prefix: str) -> str:
        name = prefix
        if self._config.should_use("odd-name", 0.8):
            sampled_name = self._config.identifiers and self.name_sampler.sample_name()
            name = sampled_name or self._rng.choice(EDGE_CASE_NAMES)
        suffixes = count(1)
        while name in self._names:
            name = f"{prefix}{next(suffixes)}"
        self._names.add(name)
        return name

    def list_qubits(self, scope: Scope) -> list[int]:
        """Return the wires of `scope` that have dimension 2."""
        return [wire for wire in scope.qubits if self.dimensions[wire] == 2]

    def sample_wires(self, candidates: list[int], wire_count: int) -> tuple[int, ...]:
        """Return `wire_count` distinct wires, preferring recent ones so that nodes are adjacent and depths vary."""
        rng = self._rng
        shuffled_candidates = rng.sample(candidates, len(candidates))
        if rng.random() < 0.45:
            shuffled_candidates.sort(key=lambda wire: wire not in self._recent_wires)
        if wire_count:
            self._recent_wires = rng.sample(shuffled_candidates[:wire_count], wire_count)
        return tuple(self._recent_wires[:wire_count])

    def _sample_registers(self) -> tuple[Register, ...]:
        config, rng = self._config, self._rng
        if not any(feature in config for feature in ("qubit-registers", "loose-qubit", "odd-name")):
            self._names.add("q")
            return ()
        boundaries = rng.choices(range(self.width), k=2) if "qubit-registers" in config else []
        register_sizes = [end - start for start, end in pairwise(sorted({0, *boundaries, self.width}))]
        unregistered_index = rng.randrange(len(register_sizes)) if "loose-qubit" in config else None
        return tuple(
            Register(self.allocate_name("q"), size, "loose" if index == unregistered_index else "plain")
            for index, size in enumerate(register_sizes)
        )
