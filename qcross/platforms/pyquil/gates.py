"""Quil's names for the gates of the registry."""

from qcross.formats.quil.registry import TWO_QUBIT_GATES

NATIVE_GATES = {
    **{name: name.upper() for name in "h x y z s t rx ry rz u cz swap cswap iswap rxx ryy rzz".split()},  # noqa: SIM905
    "id": "I",
    "p": "PHASE",
    "cp": "CPHASE",
    "cx": "CNOT",
    "ccx": "CCNOT",
    **{name: quil_name for name, quil_name, _, _ in TWO_QUBIT_GATES},
}
"""Quil's name for each gate that needs no DEFGATE."""
