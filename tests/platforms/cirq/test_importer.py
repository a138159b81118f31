"""Tests the import of Cirq operations that users' circuits can contain but the build never emits."""

import cirq
import numpy as np
import pytest

from qcross.testing import probabilities

Q0, Q1 = cirq.LineQubit.range(2)
CONFUSION_MATRIX = np.array([[0.75, 0.25], [0.0, 1.0]])


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        pytest.param(
            [cirq.H(Q0), cirq.measure(Q0, key="a"), cirq.If("a", cirq.X(Q1)), cirq.measure(Q1, key="b")],
            {"00": 0.5, "11": 0.5},
            id="If",
        ),
        pytest.param(
            [
                cirq.H(Q0),
                cirq.measure(Q0, key="a"),
                cirq.While("a", cirq.X(Q0), cirq.X(Q1), cirq.measure(Q0, key="a")),
                cirq.measure(Q1, key="b"),
            ],
            {"00": 0.5, "101": 0.5},
            id="While",
        ),
        pytest.param(
            [cirq.measure_single_paulistring(-cirq.Z(Q0) * cirq.Z(Q1), "a", CONFUSION_MATRIX)],
            {"0": 0.25, "1": 0.75},
            id="confusion_matrix",
        ),
    ],
)
def test_import_matches_sampled_distribution(operations, expected):
    circuit = cirq.Circuit(operations)
    assert probabilities(circuit) == pytest.approx(expected)
    simulator = cirq.Simulator(seed=1)
    # One repetition per run, because `run` pads the records of shorter loops with zeros.
    runs = [simulator.run(circuit).records for _ in range(40)]
    outcomes = {"".join(str(bit) for key in sorted(run) for bit in run[key].flat) for run in runs}
    assert outcomes == set(expected)
