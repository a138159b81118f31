"""Imports an operator from its class and attributes, never through its own matrix or decomposition.

The sums that `qml.simplify` makes are the exception: their terms are not gates, so their matrices are added.
"""

import cmath
import importlib
import sys
from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from qcross.runtime.errors import InvalidCircuitError


def _import_without_cirq() -> Any:
    """Import PennyLane without its optional Cirq import, which is slow and unused by the steps."""
    if "cirq" in sys.modules:
        return importlib.import_module("pennylane")
    sys.modules["cirq"] = None  # type: ignore[assignment]
    try:
        return importlib.import_module("pennylane")
    finally:
        del sys.modules["cirq"]


qml = _import_without_cirq()
op_math = qml.ops.op_math

Node = dict[str, Any]

_COMMON_GATES = """
    Identity:id PauliX:x PauliY:y PauliZ:z Hadamard:h PhaseShift:p CNOT:cx ControlledPhaseShift:cp Toffoli:ccx
    IsingXX:rxx IsingYY:ryy IsingZZ:rzz S T SX RX RY RZ U1 U2 U3 CH CY CZ CRX CRY CRZ ECR SWAP ISWAP CCZ CSWAP
"""
_SDK_GATES = """
    Rot CRot IsingXY:ising_xy PSWAP SISWAP QubitSum:sum QubitCarry:carry QFT GroverOperator:grover
    CPhaseShift00:cphase00 CPhaseShift01:cphase01 CPhaseShift10:cphase10 FermionicSWAP:fermionic_swap
    OrbitalRotation:orbital_rotation SingleExcitation:single_excitation DoubleExcitation:double_excitation
    SingleExcitationPlus:single_excitation_plus SingleExcitationMinus:single_excitation_minus
    DoubleExcitationPlus:double_excitation_plus DoubleExcitationMinus:double_excitation_minus
"""
_SDK_CHANNELS = """
    BitFlip:bit_flip PhaseFlip:phase_flip DepolarizingChannel:depolarize AmplitudeDamping:amplitude_damp
    GeneralizedAmplitudeDamping:generalized_amplitude_damp PhaseDamping:phase_damp ResetError:reset_error
"""


def _parse_names(table: str, prefix: str = "") -> dict[str, str]:
    """Map class names to gate names. An entry is "Class:gate", or "Class" if they differ only in case."""
    return {gate_name.split(":")[0]: prefix + gate_name.split(":")[-1].lower() for gate_name in table.split()}


_GATES = _parse_names(_COMMON_GATES) | _parse_names(_SDK_GATES, "qml_")
_CHANNELS = _parse_names(_SDK_CHANNELS, "qml_")
_ARRAY_GATES = {"QubitUnitary": "unitary", "DiagonalQubitUnitary": "diagonal", "QubitChannel": "kraus"}
_PREPARATIONS = {"StatePrep": "", "AmplitudeEmbedding": "embedding", "MottonenStatePreparation": "mottonen"}
_PAULIS = {"Identity": "I", "PauliX": "X", "PauliY": "Y", "PauliZ": "Z"}
_DIRECTIVES = ("Barrier", "WireCut", "Snapshot")


def _to_entries(values: Any) -> list[complex]:
    array = np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=complex)
    if not np.isfinite(array).all():
        raise InvalidCircuitError(f"A parameter is not a finite number ({array[~np.isfinite(array)][0]}).")
    return list(array.ravel().tolist())


def _to_angle(value: Any) -> float:
    entry, *other_entries = _to_entries(value)
    if other_entries or abs(entry.imag) > 1e-9:
        raise InvalidCircuitError(f"An angle is not one real number ({value}).")
    return entry.real


def _parse_binary(digits: Iterable[Any]) -> int:
    return int("".join(str(int(digit)) for digit in digits), 2)


def _add_modifier(
    node: Node, modifier: Node, controls: Sequence[int] = (), style: Sequence[str] = ()
) -> Node:
    return node | {
        "qubits": [*controls, *node["qubits"]],
        "modifiers": [modifier, *node.get("modifiers", ())],
        "style": sorted({*node.get("style", ()), *style}),
    }


def _make_block(body: list[Node]) -> Node:
    return {"kind": "block", "body": body, "qubits": sorted({i for node in body for i in node["qubits"]})}


def _make_phase(angle: float) -> Node:
    return {"name": "gphase", "qubits": [], "params": [angle]}


def _get_pauli_word(op: Any) -> dict[Hashable, str] | None:
    """Return the Pauli letter of each wire, if `op` is an unscaled product of Paulis on distinct wires."""
    factors = op.operands if isinstance(op, op_math.Prod) else [op]
    if not all(type(factor).__name__ in _PAULIS and len(factor.wires) == 1 for factor in factors):
        return None
    pauli_word = {factor.wires[0]: _PAULIS[type(factor).__name__] for factor in factors}
    return pauli_word if len(pauli_word) == len(factors) else None


def _compute_matrix(op: Any, wires: Any) -> Any:
    """Evaluate sums and products here, so that a bug in `Prod.matrix` is not attributed to the step."""
    if not op.wires:
        return _to_entries(op.matrix())[0] * np.eye(2 ** len(wires))
    if op.pauli_rep is None:
        if isinstance(op, op_math.Sum):
            return sum(_compute_matrix(term, wires) for term in op.operands)
        if isinstance(op, op_math.Prod):
            return reduce(np.matmul, (_compute_matrix(factor, wires) for factor in op.operands))
        if isinstance(op, op_math.SProd):
            return op.scalar * _compute_matrix(op.base, wires)
    return op.matrix(wire_order=wires)


class OperatorImporter:
    """Imports unitary operators and channels. With `expand`, an unknown operator is decomposed."""

    def __init__(self, wires: Sequence[Hashable], expand: bool) -> None:
        self._wire_indices, self._should_expand = {wire: index for index, wire in enumerate(wires)}, expand

    def get_qubits(self, wires: Iterable[Hashable]) -> list[int]:
        if not self._wire_indices.keys() >= set(wires):
            raise InvalidCircuitError(f"An operator acts on a wire that the circuit does not have ({wires}).")
        return [self._wire_indices[wire] for wire in wires]

    def import_operator(self, op: Any) -> Node:
        class_name = type(op).__name__
        if class_name == "Identity" and len(op.wires) != 1:
            return _make_block([{"name": "id", "qubits": [qubit]} for qubit in self.get_qubits(op.wires)])
        if class_name in _GATES:
            return self._make_gate(op, _GATES[class_name], op.data)
        node = self._import_arithmetic(op) or self._import_data_gate(op, class_name)
        if node := node or self._import_template(op, class_name):
            return node
        if not self._should_expand or not (op.has_decomposition or op.has_matrix):
            raise NotImplementedError(f"the operator {op.name}")
        if op.has_decomposition:
            return _make_block(list(map(self.import_operator, op.decomposition())))
        return self._import_matrix(op)

    def _make_gate(
        self, op: Any, name: str, angles: Sequence[Any] = (), data: Any = (), style: Sequence[str] = ()
    ) -> Node:
        trainable_tags = ["trainable"] * any(getattr(angle, "requires_grad", False) for angle in angles)
        return {
            "name": name,
            "qubits": self.get_qubits(op.wires),
            "params": list(map(_to_angle, angles)),
            "data": data if isinstance(data, str) else _to_entries(data),
            "style": [*style, *trainable_tags],
        }

    def _import_matrix(self, op: Any) -> Node:
        if not op.wires:
            return _make_phase(cmath.phase(_to_entries(op.matrix())[0])) | {"style": ["sum"]}
        return self._make_gate(op, "unitary", data=_compute_matrix(op, op.wires), style=["sum"])

    def _add_controls(self, base: Node, wires: Any, values: Any, style: Sequence[str]) -> Node:
        modifier = {"kind": "control", "state": [int(value) for value in values]}
        return _add_modifier(base, modifier, self.get_qubits(wires), style) if modifier["state"] else base

    def _import_arithmetic(self, op: Any) -> Node | None:
        if isinstance(op, op_math.Controlled):
            style = ["clean-ancilla" if op.work_wire_type == "zeroed" else "work-wires"] * bool(op.work_wires)
            base = self.import_operator(op.base)
            return self._add_controls(base, op.control_wires, op.control_values, style)
        if isinstance(op, op_math.Adjoint):
            if type(op.base).__name__ in ("S", "T", "SX"):
                return self._make_gate(op, f"{op.base.name.lower()}dg")
            return _add_modifier(self.import_operator(op.base), {"kind": "inverse"})
        if isinstance(op, op_math.Pow):
            base = self.import_operator(op.base)
            return _add_modifier(base, {"kind": "power", "exponent": _to_angle(op.z)})
        if isinstance(op, op_math.Prod | op_math.ChangeOpBasis):
            return _make_block([self.import_operator(factor) for factor in reversed(op.operands)])
        if isinstance(op, op_math.SProd) and abs(abs(op.scalar) - 1) < 1e-12:
            body = [self.import_operator(op.base), _make_phase(cmath.phase(op.scalar))]
            return _make_block(body) | {"style": ["sum"]}
        if isinstance(op, op_math.Exp) and (pauli_word := _get_pauli_word(op.base)) and not np.real(op.coeff):
            style = ["evolve" if isinstance(op, op_math.Evolution) else "exp"]
            letters = "".join(pauli_word[wire] for wire in op.wires)
            return self._make_gate(op, "pauli_rotation", [2j * op.coeff], letters, style)
        return self._import_matrix(op) if isinstance(op, op_math.Sum | op_math.SProd | op_math.Exp) else None

    def _import_data_gate(self, op: Any, class_name: str) -> Node | None:
        if class_name in _ARRAY_GATES:
            return self._make_gate(
                op, _ARRAY_GATES[class_name], data=[_to_entries(array) for array in op.data]
            )
        if class_name in _CHANNELS:
            return self._make_gate(op, _CHANNELS[class_name], data=op.data)
        if class_name in _PREPARATIONS:
            return self._make_gate(op, "prepare", data=op.data[0], style=_PREPARATIONS[class_name].split())
        if class_name in _DIRECTIVES:
            return self._make_gate(op, "barrier") if op.wires else _make_block([])
        match class_name:
            case "GlobalPhase":
                return _make_phase(-_to_angle(op.data[0]))
            case "MultiRZ":
                return self._make_gate(op, "pauli_rotation", op.data, "Z" * len(op.wires))
            case "PauliRot":
                pauli_word = op.hyperparameters["pauli_word"]
                style = ["pauli-rot"] * (set(pauli_word) == {"Z"})
                return self._make_gate(op, "pauli_rotation", op.data, pauli_word, style)
            case "BasisState" | "BasisEmbedding" if not self._should_expand:
                amplitudes = np.arange(2 ** len(op.wires)) == _parse_binary(op.data[0])
                return self._make_gate(op, "prepare", data=amplitudes)
            case "Permute":
                permutation = map(op.wires.index, op.hyperparameters["permutation"])
                return self._make_gate(op, "permutation", data=list(permutation))
        return None

    def _import_template(self, op: Any, class_name: str) -> Node | None:
        settings = op.hyperparameters
        match class_name:
            case "FlipSign":
                return self._make_gate(op, "qml_flip_sign", data=[_parse_binary(settings["arr_bin"])])
            case "PCPhase":
                return self._make_gate(op, "qml_pcphase", op.data, [settings["dimension"][0]])
            case "IntegerComparator" if not settings["work_wires"]:
                return self._make_gate(op, "qml_comparator", data=[settings["value"], settings["geq"]])
            case "Adder" | "PhaseAdder" if settings["mod"] == 2 ** len(op.wires):
                name = "qml_adder" if class_name == "Adder" else "qml_phase_adder"
                return self._make_gate(op, name, data=[settings["k"]])
            case "SelectPauliRot":
                return self._make_gate(op, f"qml_select_r{settings['rot_axis'].lower()}", data=op.data[0])
            case "ControlledSequence" if type(op.base) is qml.RX:
                return self._make_gate(op, "qml_rx_sequence", op.base.data)
            case "Select" if len(op.target_wires) == 1 and not (op.partial or op.work_wires):
                letters = [_PAULIS.get(type(factor).__name__, "") for factor in op.ops]
                return self._make_gate(op, "qml_select", data="".join(letters)) if all(letters) else None
            case "TemporaryAND":  # Equivalent to a Toffoli gate on its valid input subspace.
                x_gate = {"name": "x", "qubits": self.get_qubits(op.wires[2:])}
                return self._add_controls(x_gate, op.wires[:2], settings["control_values"], ["clean-ancilla"])
        return None
