"""The gate table."""

from collections.abc import Mapping
from types import MappingProxyType

from bloqs import constants, formulas
from bloqs.gate import Gate

_CU_FORMULA = formulas.add_controls(formulas.make_phased_u)
_DEFINITIONS = (
    Gate("id", "I", 1, (), constants.ID),
    Gate("h", "H", 1, (), constants.H),
    Gate("x", "X", 1, (), constants.X),
    Gate("y", "Y", 1, (), constants.Y),
    Gate("z", "Z", 1, (), constants.Z),
    Gate("s", "S", 1, (), constants.S),
    Gate("sdg", "Sdg", 1, (), constants.SDG),
    Gate("t", "T", 1, (), constants.T),
    Gate("tdg", "Tdg", 1, (), constants.TDG),
    Gate("sx", "SX", 1, (), constants.SX),
    Gate("sxdg", "SXdg", 1, (), constants.SXDG),
    Gate("p", "Phase", 1, ("theta",), formulas.make_phase),
    Gate("r", "R", 1, ("theta", "phi"), formulas.make_r),
    Gate("rv", "RV", 1, ("vx", "vy", "vz"), formulas.make_rv),
    Gate("rx", "RX", 1, ("theta",), formulas.make_rx),
    Gate("ry", "RY", 1, ("theta",), formulas.make_ry),
    Gate("rz", "RZ", 1, ("phi",), formulas.make_rz),
    Gate("u", "U", 1, ("theta", "phi", "lam"), formulas.make_u),
    Gate("u1", "U1", 1, ("theta",), formulas.make_phase),
    Gate("u2", "U2", 1, ("phi", "lam"), formulas.make_u2),
    Gate("u3", "U3", 1, ("theta", "phi", "lam"), formulas.make_u),
    Gate("ch", "CH", 2, (), constants.add_controls(constants.H)),
    Gate("cx", "CX", 2, (), constants.add_controls(constants.X)),
    Gate("cy", "CY", 2, (), constants.add_controls(constants.Y)),
    Gate("cz", "CZ", 2, (), constants.add_controls(constants.Z)),
    Gate("cs", "CS", 2, (), constants.add_controls(constants.S)),
    Gate("csdg", "CSdg", 2, (), constants.add_controls(constants.SDG)),
    Gate("csx", "CSX", 2, (), constants.add_controls(constants.SX)),
    Gate("cp", "CPhase", 2, ("theta",), formulas.add_controls(formulas.make_phase)),
    Gate("crx", "CRX", 2, ("theta",), formulas.add_controls(formulas.make_rx)),
    Gate("cry", "CRY", 2, ("theta",), formulas.add_controls(formulas.make_ry)),
    Gate("crz", "CRZ", 2, ("theta",), formulas.add_controls(formulas.make_rz)),
    Gate("cu", "CU", 2, ("theta", "phi", "lam", "gamma"), _CU_FORMULA),
    Gate("cu1", "CU1", 2, ("theta",), formulas.add_controls(formulas.make_phase)),
    Gate("cu3", "CU3", 2, ("theta", "phi", "lam"), formulas.add_controls(formulas.make_u)),
    Gate("dcx", "DCX", 2, (), constants.DCX),
    Gate("ecr", "ECR", 2, (), constants.ECR),
    Gate("swap", "Swap", 2, (), constants.SWAP),
    Gate("iswap", "iSwap", 2, (), constants.ISWAP),
    Gate("rxx", "RXX", 2, ("theta",), formulas.make_rxx),
    Gate("ryy", "RYY", 2, ("theta",), formulas.make_ryy),
    Gate("rzz", "RZZ", 2, ("theta",), formulas.make_rzz),
    Gate("rzx", "RZX", 2, ("theta",), formulas.make_rzx),
    Gate("xx_plus_yy", "XXPlusYY", 2, ("theta", "beta"), formulas.make_xx_plus_yy),
    Gate("xx_minus_yy", "XXMinusYY", 2, ("theta", "beta"), formulas.make_xx_minus_yy),
    Gate("ccx", "CCX", 3, (), constants.add_controls(constants.X, 2)),
    Gate("ccz", "CCZ", 3, (), constants.add_controls(constants.Z, 2)),
    Gate("cswap", "CSwap", 3, (), constants.add_controls(constants.SWAP)),
    Gate("rccx", "RCCX", 3, (), constants.RCCX),
    Gate("c3x", "C3X", 4, (), constants.add_controls(constants.X, 3)),
    Gate("c3sx", "C3SX", 4, (), constants.add_controls(constants.SX, 3)),
    Gate("rc3x", "RC3X", 4, (), constants.RC3X),
    Gate("c4x", "C4X", 5, (), constants.add_controls(constants.X, 4)),
)

GATES: Mapping[str, Gate] = MappingProxyType({gate.name: gate for gate in _DEFINITIONS})

_DISPLAY_NAMES = ", ".join(gate.title for gate in _DEFINITIONS)
_GATES_BY_ALIAS = {
    alias.lower(): gate for gate in _DEFINITIONS for alias in (gate.name, gate.title, gate.class_name)
}


def find_gate(name: str) -> Gate:
    """Return the gate with this case-insensitive name, title or class name: "ryy", "RYY" or "RYYGate"."""
    gate = _GATES_BY_ALIAS.get(name.lower()) if isinstance(name, str) else None
    if gate is None:
        raise ValueError(f"unknown gate {name!r}; the gates are {_DISPLAY_NAMES}")
    return gate
