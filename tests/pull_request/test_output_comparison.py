"""Tests of the comparison of the head's and the base's outputs."""

import pytest

from qcross.campaign.pull_request.program_comparison import _is_same_program
from qcross.program import Operation, Program


@pytest.mark.parametrize(("qubit", "is_same"), [(1, True), (0, False)])
def test_only_order_of_independent_operations_is_ignored(qubit, is_same):
    operations = Operation("h", (0,)), Operation("x", (qubit,))
    assert _is_same_program(Program(2, operations), Program(2, operations[::-1])) == is_same
