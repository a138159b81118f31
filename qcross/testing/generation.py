"""Inputs from the campaign's generators and from the user's corpus."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Any, ClassVar

from bloqs import GATES
from qcross.cases import ProgramConstraints, plugins
from qcross.cases.planner import CORPUS_GENERATOR, sample_program
from qcross.platforms import Platform
from qcross.program import Operation, Program, walk
from qcross.program.editing import add_qubits
from qcross.program.features import NAME_FEATURES, get_gate_features
from qcross.testing import sdks
from qcross.testing.arguments import validate_list
from qcross.testing.circuit_import import import_circuit
from qcross.testing.focusing import sample_focus
from qcross.testing.inputs import GateSet, RandomBatch

__tracebackhide__ = True

MAX_ATTEMPTS = 12
MAX_SYMBOLIC_GATES = 6
"""Merging symbolic rotations makes formulas of exponential size. With 12 gates, checking one can take minutes."""
MAX_CORPUS_QUBITS = 12
"""Each reduction candidate is simulated, so a wider circuit of the corpus is used only in slices."""

_PROGRAM_FEATURES = get_gate_features(*GATES, "gphase barrier unitary diagonal pauli_rotation reset").union(
    ["wide-gate", "channel", "symbol", "formula", "block", "nested", "empty-body"],
    ["control", "open-control", "multi-control", "inverse", "power", "stacked-modifiers"],
    ["measure", "mid-measure", "partial-measure", "inner-measure", "rewritten-bit", "unwritten-bit"],
    ["if", "else", "expression", "wide-read", "for", "loop-index", "while", "switch"],
)
"""The features for a transform of a Program: those that several SDKs can express."""
_EXCLUDED_FEATURES = NAME_FEATURES | {"odd-name", "qudit", "loose-qubit", "loose-bit"}
"""These test an SDK's own handling of wires and names, which a transform may take for granted."""

FEATURE_FAMILIES = {
    "measurement": {"measure"},
    "control flow": {"if", "for", "while", "switch"},
    "symbols": {"symbol"},
    "modifiers": {"control", "inverse", "power", "fork"},
    "sub-circuits": {"block"},
    "resets or noise": {"channel"},
}
"""The groups of features by which a report counts the tested circuits."""


@dataclass(frozen=True)
class GeneratedBatch:
    """Programs that depend only on the fields, and not on the worker count."""

    is_generated: ClassVar[bool] = True
    records_gates: ClassVar[bool] = True
    platform_name: str | None
    gate_set: GateSet
    """Gives the width, and the gates for a length or a focus that no generator satisfies."""
    lengths: range
    seed: int
    index: int
    size: int
    corpus: tuple[Program, ...] = ()
    target_gates: Mapping[str, int] = field(default_factory=dict)
    """If it is not empty, each program is focused on these gates, by their weights, and on one feature."""

    def __iter__(self) -> Iterator[Program]:
        rng = Random(f"{self.seed}/generated/{self.index}")
        platform = sdks.get_platforms().get(self.platform_name or "")
        constraints = ProgramConstraints(
            _get_features(platform), self.gate_set.qubit_count, corpus=self.corpus
        )
        generators = plugins.load_generators()
        weights = {name: item.weight for name, item in generators.items() if not item.is_device_scale}
        if self.corpus:
            weights[CORPUS_GENERATOR] = sum(weights.values())
        for _ in range(self.size):
            focus = sample_focus(constraints, self.target_gates, rng) if self.target_gates else None
            for _ in range(MAX_ATTEMPTS):
                if program := sample_program(rng, focus.constraints if focus else constraints, weights):
                    program = add_qubits(program, (2,) * (constraints.max_qubits - program.num_qubits))
                    program = focus.mutate_program(program, rng) if focus else program
                    if self._has_valid_length(program) and not find_skip_reason(program, platform):
                        yield program
                        break
            else:
                yield from RandomBatch(self.gate_set, self.lengths, rng.getrandbits(32), 0, 1)

    def _has_valid_length(self, program: Program) -> bool:
        gate_count = sum(isinstance(node, Operation) for node in walk(program.operations))
        is_too_long = "symbol" in program.features and gate_count > max(MAX_SYMBOLIC_GATES, self.lengths[0])
        return gate_count in self.lengths and not is_too_long


@dataclass(frozen=True)
class CorpusBatch:
    """The user's circuits, unchanged."""

    is_generated: ClassVar[bool] = True
    records_gates: ClassVar[bool] = True
    programs: tuple[Program, ...]

    @property
    def size(self) -> int:
        return len(self.programs)

    def __iter__(self) -> Iterator[Program]:
        return iter(self.programs)


def import_corpus(circuits: Iterable[Any]) -> tuple[Program, ...]:
    """Return the programs of `circuits`, with a distinct value for each symbol that has none."""
    rng, programs = Random(0), []
    for circuit in validate_list("corpus", circuits):
        imported = import_circuit(circuit, layout=False, allow_unbound=True)
        # An SDK's symbols have no values, and the value 0 would make a gate the identity.
        valued_symbols = () if imported.platform else imported.program.symbols
        values = {name: rng.uniform(0.1, 1) for name in imported.parameters}
        values |= {
            symbol.name: symbol.value for symbol in valued_symbols if symbol.has_value and symbol.value
        }
        programs.append(imported.bind_values(values).program)
    return tuple(programs)


def find_skip_reason(program: Program, platform: Platform | None) -> str | None:
    """Return why `platform` cannot build `program` with defined semantics, or None."""
    if platform is None:
        return None
    if reason := sdks.find_missing_feature(program, platform):
        return reason
    step, options = platform.build, sdks.get_build_call(platform).options
    if reason := step.get_skip_reason(program, options):
        return f"{platform.display_name} cannot build the circuit: {reason}"
    contract = step.get_contract(program, options)
    if contract.requires_zero_state or math.isinf(contract.tolerance):
        return "the result depends on how a state preparation is completed to a unitary"
    return None


def list_feature_families(program: Program) -> list[str]:
    return [
        family for family, features in FEATURE_FAMILIES.items() if not program.features.isdisjoint(features)
    ]


def list_available_families(platform: Platform | None) -> list[str]:
    return [family for family, features in FEATURE_FAMILIES.items() if _get_features(platform) & features]


@cache
def _get_features(platform: Platform | None) -> frozenset[str]:
    return (
        platform.capabilities - platform.build.rejects - _EXCLUDED_FEATURES if platform else _PROGRAM_FEATURES
    )
