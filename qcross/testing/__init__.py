"""Assertions for circuits and transforms on any platform, with lazy SDK imports. See docs/testing.md."""

from qcross.errors import BadInput
from qcross.reference import Layout
from qcross.runtime.transforms.exceptions import Decline
from qcross.testing.distributions import (
    Plan,
    assert_distribution,
    assert_sampled_expectation,
    plan_distribution,
)
from qcross.testing.equivalence import assert_equivalent
from qcross.testing.outcomes import probabilities
from qcross.testing.properties import BlindProperty, PropertyReport, check_property
from qcross.testing.reports import Report, TransformFailed
from qcross.testing.states import assert_ancillas_clean, assert_expectation, assert_state, state, unitary
from qcross.testing.strategies import programs
from qcross.testing.structure import (
    assert_basis,
    assert_coupling,
    assert_depth,
    assert_gate_counts,
    depth,
    gate_counts,
)
from qcross.testing.transforms import check_exhaustively, check_transform

__all__ = [
    "BadInput",
    "BlindProperty",
    "Decline",
    "Layout",
    "Plan",
    "PropertyReport",
    "Report",
    "TransformFailed",
    "assert_ancillas_clean",
    "assert_basis",
    "assert_coupling",
    "assert_depth",
    "assert_distribution",
    "assert_equivalent",
    "assert_expectation",
    "assert_gate_counts",
    "assert_sampled_expectation",
    "assert_state",
    "check_exhaustively",
    "check_property",
    "check_transform",
    "depth",
    "gate_counts",
    "plan_distribution",
    "probabilities",
    "programs",
    "state",
    "unitary",
]
