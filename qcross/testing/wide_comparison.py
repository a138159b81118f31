"""Comparison of aligned circuits that are too wide to simulate, and formatting of the result."""

import pickle
from collections.abc import Callable, Mapping
from itertools import groupby

from qcross.cases.decompositions import load_decompositions
from qcross.oracles.equivalence import Criterion
from qcross.oracles.wide.decision import decide_equivalence
from qcross.oracles.wide.problems import Counterexample, Verdict
from qcross.program import Bit
from qcross.program.instructions import get_written_bits
from qcross.program.observables import Observable
from qcross.reference import Layout
from qcross.testing import alignment
from qcross.testing.alignment import MAX_QUBITS, AlignedPair, UndecidedError
from qcross.testing.circuit_import import QubitName, format_qubit, format_qubits
from qcross.testing.mismatch_report import Mismatch

__tracebackhide__ = True


def compare_wide_pair(
    pair: AlignedPair,
    criterion: Criterion,
    layout: Layout,
    bits: Mapping[Bit, Bit],
    timeout_seconds: float,
    record_method: Callable[[str], object],
) -> Mismatch | None:
    """Return None if the circuits are equivalent. Raise UndecidedError if no method decides it."""
    expected, actual = pair.expected.program, pair.actual.program
    with alignment.convert_simulation_errors():
        verdict = decide_equivalence(
            expected, actual, criterion, layout, bits, load_decompositions(), timeout_seconds
        )
    if pair.expected.observables and verdict.outcome != "undecided":
        # Equal observables of equal states agree. In every other case, the results may or may not agree.
        mapped_observables = (
            observable.map_qubits(dict(enumerate(layout.final))) for observable in pair.expected.observables
        )
        is_same_request = list(map(_serialize, mapped_observables)) == list(
            map(_serialize, pair.actual.observables)
        )
        if verdict.outcome == "different" or not is_same_request:
            verdict = Verdict(
                "undecided",
                reason="Observables are compared only if they are identical and the states agree.",
            )
    if verdict.outcome == "undecided":
        has_one_readout = bool(get_written_bits(expected.operations)) != bool(
            get_written_bits(actual.operations)
        )
        raise UndecidedError(
            f"Equivalence is undecided: the circuits use {expected.num_qubits} qubits, and the simulator's limit is "
            f"{MAX_QUBITS} qubits. {'Only one circuit has measurements. ' * has_one_readout}{verdict.reason}"
        )
    record_method(verdict.method)
    if verdict.outcome == "equivalent":
        return None
    summary = (
        verdict.reason
        or f"Distance of at least {verdict.distance:.3g} exceeds tolerance {criterion.tolerance:g}."
    )
    if names := [pair.names[wire] for wire in verdict.wires if wire < len(pair.names)]:
        summary += f" After their common gates are cancelled, they differ on {format_qubits(names)}."
    if (example := verdict.counterexample) is None:
        return Mismatch(verdict.distance, summary)
    return Mismatch(
        verdict.distance,
        summary,
        lambda: _format_input(example, pair),
        lambda: (example.preparation, pair.names),
    )


def _serialize(observable: Observable) -> bytes:
    return pickle.dumps([value for name, value in vars(observable).items() if name != "description"])


def _format_input(example: Counterexample, pair: AlignedPair) -> str:
    if example.kind == "prefix":
        return "No product state was found to show it. `qcross equivalent --save-input FILE` writes an input."
    label = example.label[: len(pair.names)]
    if example.kind == "preimage":
        label = "".join(example.label[wire] for wire in pair.expected.final_wires[: len(pair.names)])
    state = f"|{label}> (from the left: {_format_qubit_ranges(pair.names)})"
    if example.kind == "preimage":
        return f"They differ on the input that the expected circuit maps to {state}."
    legend = " The letters r and l are the Y eigenstates +1 and -1." * bool({"r", "l"} & set(label))
    return f"They differ on the input {state}.{legend}"


def _format_qubit_ranges(names: list[QubitName]) -> str:
    """List every name, with consecutive indices as "q0 to q9"."""
    groups = groupby(enumerate(names), lambda item: item[1] - item[0] if isinstance(item[1], int) else item)
    runs = ([format_qubit(name) for _, name in group] for _, group in groups)
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else run[0] for run in runs)
