"""Tests that Cirq's API checks accept correct gates and detect faulty ones."""

import cirq
import pytest

from qcross.platforms.cirq.runtime.api.gate_checks import check_control


@pytest.mark.parametrize("controls", [{"num_controls": 1}, {"control_values": [0, 1]}])
def test_control_check_accepts_a_gate_that_is_already_controlled(controls):
    assert check_control(cirq.ControlledGate(cirq.Y, control_values=[0]), **controls) is None


def test_control_check_detects_ignored_control_values():
    class FaultyGate(cirq.YPowGate):
        def controlled(self, **_):
            return cirq.ControlledGate(self)

    with pytest.raises(AssertionError, match=r"FaultyGate\.controlled"):
        check_control(FaultyGate(), control_values=[0])
