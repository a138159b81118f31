"""Tests of the treatment of impossible outcomes in Aer's sampling check."""

from unittest.mock import Mock

import pytest
from qiskit import QuantumCircuit
from qiskit.result import Counts
from qiskit_aer import AerSimulator

from qcross.platforms.qiskit.runtime.api.simulation.aer_checks import check_sampling


def test_impossible_outcome_fails_only_if_sampled():
    circuit = QuantumCircuit(1)
    circuit.ry(1e-8, 0)  # The probability of 1 is 2.5e-17.
    check_sampling(AerSimulator, {}, circuit)
    simulator = Mock()
    simulator.run().result().get_counts.return_value = Counts({"0": 511, "1": 1})
    with pytest.raises(AssertionError, match="samples other frequencies"):
        check_sampling(lambda: simulator, {}, circuit)
