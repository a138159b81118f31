"""Selection of the programs to compare from two files, and of the names by which their qubits match."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from qcross.errors import BadInput, UntranslatableError
from qcross.program import Program
from qcross.program.editing import remove_terminal_measurements
from qcross.program.instructions import get_bits
from qcross.runtime.capture.messages import CircuitInterface
from qcross.translation.bindings import check_bound_names, find_distinct_runs
from qcross.translation.files import CircuitSource


@dataclass(frozen=True)
class SourceRun:
    source: CircuitSource
    program: Program
    interface: CircuitInterface

    def get_qubit_names(self, other: Self) -> list[int | str]:
        """Return the SDK's names for the qubits if `other` can have the same ones, and else their indices.

        Between SDKs, circuits of the same width match in order, as in a translation.
        """
        names, qubit_count = list(self.interface.qubit_names), self.program.num_qubits
        is_same_platform = self.source.platform == other.source.platform
        matches_by_number = (
            all(isinstance(name, int) for name in names) and other.program.num_qubits != qubit_count
        )
        has_names = (is_same_platform or matches_by_number) and len(set(names)) == qubit_count
        return names if has_names else list(range(qubit_count))

    def find_unsupported_feature(self) -> str | None:
        names = self.interface.parameter_names
        if names is None or all(symbol.name in names for symbol in self.program.symbols):
            return self.interface.unsupported_feature
        return f"an angle in {self.source.path} that only its SDK can evaluate; give every symbol a value with --bind"

    def remove_measurements(self) -> Self:
        """Return a copy without the final measurements, and without the registers that are then unused."""
        program = remove_terminal_measurements(self.program)
        used_names = {name for name, _ in get_bits(program.operations)}
        registers = tuple(register for register in program.registers if register.name in used_names)
        return replace(self, program=replace(program, registers=registers))


def pair_runs(
    expected: CircuitSource, actual: CircuitSource, values: Mapping[str, float]
) -> tuple[list[tuple[SourceRun, SourceRun]], list[str]]:
    """Return the pairs of runs to compare, and notes.

    If both files have symbols, they stay free. Otherwise the values that a script runs with are substituted.
    """
    sources, notes = (expected, actual), []
    check_bound_names(sources, values)
    runs = [_list_runs(source, values, uses_recorded_values=False) for source in sources]
    if not all(any(run.program.symbols for run in source_runs) for source_runs in runs):
        runs = [_list_runs(source, values, uses_recorded_values=True) for source in sources]
    elif any(source.value_sets for source in sources):
        notes.append("The symbols are free. The values that a script assigns to them are not compared.")
    if len(runs[0]) != len(runs[1]):
        raise BadInput(
            f"{expected.path} runs {len(runs[0])} distinct circuits, and {actual.path} runs {len(runs[1])}. "
            "Select one of each with --circuit-a, --circuit-b or --bind."
        )
    return list(zip(*runs, strict=True)), notes


def _list_runs(
    source: CircuitSource, values: Mapping[str, float], *, uses_recorded_values: bool
) -> list[SourceRun]:
    try:
        run_indices = find_distinct_runs(source, values, uses_recorded_values=uses_recorded_values)
    except UntranslatableError as error:
        raise BadInput(f"{source.path}: it has {error}.") from None
    return [SourceRun(source, program, source.get_interface(index)) for program, index in run_indices.items()]
