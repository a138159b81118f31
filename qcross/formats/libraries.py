"""OpenQASM's reserved names. Each gate table maps a library gate to the equal gate of the program model."""

from collections.abc import Callable, Mapping

from qcross.program import Angle


def _make_identity_map(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


QELIB1: Mapping[str, str] = _make_identity_map(
    "u3 u2 u1 cx id x y z h s sdg t tdg rx ry rz cz cy ch ccx crz cu1 cu3"
)
"""qelib1.inc as listed in the OpenQASM 2 paper. Global phase is unobservable in OpenQASM 2."""

QELIB1_EXTENSIONS: Mapping[str, str] = {
    **_make_identity_map("u p sx sxdg swap cswap crx cry cp csx cu rxx rzz rccx rc3x c3x c4x"),
    "c3sqrtx": "c3sx",
}
"""The gates that the widely used extended qelib1.inc adds, except the identity gate u0."""

STDGATES: Mapping[str, str] = {
    **_make_identity_map(
        "p x y z h s sdg t tdg sx rx ry rz cx cy cz cp crx cry crz ch swap ccx cswap cu id u1"
    ),
    "CX": "cx",
    "phase": "p",
    "cphase": "cp",
}
"""The gates of stdgates.inc that equal the model's gates, including global phase."""

PHASE_OFFSETS: Mapping[str, Callable[..., Angle]] = {
    "u": lambda theta, _phi, _lam: theta / 2.0,
    "u2": lambda phi, lam: (phi + lam) / -2.0,
    "u3": lambda _theta, phi, lam: (phi + lam) / -2.0,
}
"""The global phase of OpenQASM 3's U, u2 and u3 relative to the model's. It is observable under a control."""

_QASM2_KEYWORDS = "barrier creg gate if include measure opaque pi qreg reset sin cos tan exp ln sqrt"
_QASM3_KEYWORDS = """
    OPENQASM include defcalgrammar def cal defcal gate extern box let break continue if else end return for
    while in switch case default nop pragma input output const readonly mutable qreg qubit creg bool bit int
    uint float angle complex array void duration stretch gphase inv pow ctrl negctrl durationof delay reset
    measure barrier true false im U pi tau euler arccos arcsin arctan ceiling cos exp floor log mod popcount
    rotl rotr sin sqrt tan real imag sizeof
"""
KEYWORDS: Mapping[int, frozenset[str]] = {
    2: frozenset(_QASM2_KEYWORDS.split()),
    3: frozenset(_QASM3_KEYWORDS.split()),
}
"""For each version, its keywords and the names of its built-in gates, constants and functions."""
