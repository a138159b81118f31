"""The API checks pass on correct objects and fail on deliberately faulty ones."""

import numpy as np
import pytest

pytest.importorskip("pyquil")

from pyquil.gates import CNOT, RX, H
from pyquil.quilbase import Gate
from pyquil.simulation import matrices

from qcross.platforms.pyquil.runtime.api import gate_checks
from qcross.runtime.api.checks import check_result

pytestmark = [pytest.mark.pyquil_in_process, pytest.mark.filterwarnings("ignore:Call to deprecated")]

STATE = np.array([0.6, 0, 0.8j, 0])


def test_simulator_check_compares_with_the_docstring():
    gate_checks.check_simulators(CNOT(1, 0), STATE, np.eye(4)[[0, 1, 3, 2]])
    with pytest.raises(AssertionError, match="differs from its docstring"):
        gate_checks.check_simulators(CNOT(1, 0), STATE, np.eye(4))


def test_simulator_check_detects_a_matrix_that_is_not_unitary(monkeypatch):
    monkeypatch.setitem(matrices.QUANTUM_GATES, "H", np.ones((2, 2)))
    with pytest.raises(AssertionError, match="is not unitary"):
        gate_checks.check_simulators(H(0), np.array([1, 0j]))


def test_modifier_check_detects_an_ignored_modifier(monkeypatch):
    arguments = (lambda angle: RX(angle, 0), [0.3, 0.7], ["dagger", "forked", "controlled"])
    gate_checks.check_modifiers(*arguments)
    monkeypatch.setattr(Gate, "dagger", lambda self: self)
    with pytest.raises(AssertionError, match=r"^Gate modifiers"):
        gate_checks.check_modifiers(*arguments)


def test_round_trip_check_detects_a_wrong_copy(monkeypatch):
    gate_checks.check_instruction_round_trip(RX(0.5, 0))
    monkeypatch.setattr(Gate, "__deepcopy__", lambda self, memo: H(0), raising=False)
    with pytest.raises(AssertionError, match=r"^A copy of Gate"):
        gate_checks.check_instruction_round_trip(RX(0.5, 0))


@pytest.mark.parametrize(
    ("expected", "wrong_result"), [(np.eye(2), -np.eye(2)), (0.5, 0.501), ([1, 2], [2, 1])]
)
def test_reference_check_detects_another_result(expected, wrong_result):
    check_result("function", lambda: expected, expected)
    with pytest.raises(AssertionError, match=r"^function: "):
        check_result("function", lambda: wrong_result, expected)
