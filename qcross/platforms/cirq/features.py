"""Sets of program features."""

from qcross.program.features import get_gate_features

SYMBOLS = frozenset({"symbol"})
QUDITS = frozenset({"qudit"})
MEASURE = frozenset({"measure"})
IF, WHILE = frozenset({"if"}), frozenset({"while"})
SUBCIRCUITS = WHILE | {"block", "for"}
CLASSICAL = IF | WHILE
NON_UNITARY = CLASSICAL | {"measure", "channel", "for"}
NON_DETERMINISTIC = CLASSICAL | {"measure", "mid-measure"}
"""The features that density-matrix calls reject."""
NON_PURE = NON_UNITARY | NON_DETERMINISTIC
"""The features that state-vector calls reject."""
MODIFIERS = frozenset({"control", "inverse", "power"})
NON_BASIC = NON_UNITARY | SUBCIRCUITS | MODIFIERS | QUDITS
"""The features other than unmodified qubit gates."""
NON_MATRIX = NON_UNITARY | SYMBOLS | QUDITS
"""The features that prevent a numeric unitary on qubits."""
NO_NOISE_MODEL = QUDITS | {"style:tagged"}
"""Noise models skip operations with the virtual tag, and a program does not distinguish tags."""
CLIFFORD_GATES = get_gate_features("id x y z h s sdg sx sxdg cx cy cz swap iswap dcx")
