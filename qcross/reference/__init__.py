"""The reference simulator. It imports no SDK, so it shares no code with the systems under test."""

from qcross.reference.branching import Intractable
from qcross.reference.equivalence import Difference, Layout, Preserves, difference
from qcross.reference.outputs import OutcomeColumns, density_matrix, distribution, state, unitary

__all__ = [
    "Difference",
    "Intractable",
    "Layout",
    "OutcomeColumns",
    "Preserves",
    "density_matrix",
    "difference",
    "distribution",
    "state",
    "unitary",
]
