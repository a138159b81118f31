"""Cirq's terms for titles."""

import re

from qcross.platforms.cirq.gates import CIRQ_GATES
from qcross.platforms.phrases import Phrases, keep_keywords, name_gates, name_styles

_GATE_NOUNS = {name: re.split(r"[.(]", gate.source)[1] for name, gate in CIRQ_GATES.items()}
_GATE_NOUNS |= {name: f"{noun} channel" for name, noun in _GATE_NOUNS.items() if noun.islower()} | {
    "cirq_any_controlled_ry": "gate with several control values for one qubit",
    "cirq_ms": "MSGate",
    "cirq_random_h": "RandomGateChannel",
    "cirq_xor_controlled_ry": "gate with SumOfProducts control values",
    "delay": "WaitGate",
    "diagonal": "DiagonalGate",
    "initialize": "StatePreparationChannel",
    "kraus": "KrausChannel",
    "pauli": "PauliString",
    "permutation": "QubitPermutationGate",
    "unitary": "MatrixGate",
}
_STYLE_PHRASES = {
    "bitmask": "{} with a BitMaskKeyCondition",
    "fixed-width": "two- or three-qubit diagonal gate",
    "generic-control": "{} built as a ControlledOperation",
    "indexed": "{} with an indexed SympyCondition",
    "key-map": "{} with a measurement_key_map",
    "param-resolver": "{} with a param_resolver",
    "qasm-u": "QasmUGate",
    "qubit-map": "{} with a qubit_map",
    "repetition-ids": "{} with repetition ids",
    "sum-of-products": "{} with SumOfProducts control values",
    "sympy": "{} with a SympyCondition",
    "tagged": "tagged {}",
}
_FEATURE_PHRASES = {
    "block": "CircuitOperation",
    "confusion": "{} with a confusion_map",
    "for": "repeated CircuitOperation",
    "if": "classically controlled operation",
    "invert-mask": "{} with an invert_mask",
    "odd-name": "custom key or register name",
    "odd-symbol": "symbol with a custom name",
    "rewritten-bit": "repeated measurement key",
    "test-last": "",
    "while": "repeat_until loop",
}

PHRASES = Phrases(
    features=name_gates(_GATE_NOUNS) | name_styles(_STYLE_PHRASES) | _FEATURE_PHRASES,
    keywords=keep_keywords("align categories deep exponent gauges k repetitions schema strategy")
    | {
        "count": "required_sqrt_iswap_count",
        "IdleMomentsGauge.length": "min_length",
        "ids": "use_repetition_ids",
        "inverse": "use_sqrt_iswap_inv",
        "lookahead": "lookahead_radius",
        "partial": "allow_partial_czs",
        "passes": "max_num_passes",
        "prepare_two_qubit_state_using_iswap.inverse": "use_iswap_inv",
        "target": "single_qubit_target",
        "turns": "phase_turns",
    },
    options={
        **dict.fromkeys(("angle", "length", "paulis", "phi", "quarters", "start", "theta", "twin"), ""),
        "any_moment": "single_qubit_gate_moments_only=False",
        "ascii": "use_unicode_characters=False",
        "call": "",
        "clean": "clean_operations=True",
        "ends": "gauge_beginning and gauge_ending",
        "exponents": "",
        "fixed_start": "a HardCodedInitialMapper",
        "ignore_tagged": "tags_to_ignore",
        "joined": "split_untangled_states=False",
        "keep_key_map": "apply_measurement_key_map=False",
        "keep_resolver": "apply_param_resolver=False",
        "kind": "",
        "moments": "Moment arguments",
        "once": "recursive=False",
        "parameterized": "eject_parameterized=True",
        "power": "",
        "qubit_type": "qubits other than LineQubit",
        "raw": "clean_operations=False",
        "reorder": "reorder_operations=True",
        "scalar": "SymPy numbers as values",
        "share_moment": "after_other_operations=False",
        "single": "dtype=np.complex64",
        "split": "split_untangled_states=True",
        "structured": "preserve_structure=True",
        "tag_swaps": "tag_inserted_swaps=True",
        "three": "required_sqrt_iswap_count=3",
        "transposed": "transpose=True",
        "unrounded": "precision=None",
        "value": "control_values=[0]",
    },
    components={
        "DensityMatrixSimulator(noise)": "DensityMatrixSimulator with a noise model",
        "pow": "cirq.pow",
        "repr": "eval(repr(circuit))",
        "to_json/read_json": "A to_json/read_json round trip",
        "unitary": "cirq.unitary",
    },
    requirements={
        "cirq.parameter_names sees the symbols of every gate.": (
            "hold only gates whose symbols cirq.parameter_names reports"
        ),
        "No operation moves a state by more than its bound.": (
            "be at least the trace distance that follows from the eigenvalues of the operation's unitary"
        ),
        "No parameter is left.": "return a circuit that is not parameterized, since every symbol has a value",
    },
    violations={
        "cirq.parameter_names sees the symbols of every gate.": "has symbols that cirq.parameter_names omits",
        "No operation moves a state by more than its bound.": "is less than the actual distance",
        "No parameter is left.": "leaves a parameter unresolved",
    },
    rewrites=(
        (r"^(\w+) equality: (\w+) holds for different channels", r"\2 is true for \1 objects that differ"),
        (r"^(\w+) resolution: ", r"Resolving the parameters of \1: "),
        (r"^(\w+)\.__repr__: ", r"eval(repr(...)) of \1: "),
        (r"^(\w+) JSON: ", r"A JSON round trip of \1: "),
        (r"changes the Kraus operators$", "gives a gate that acts differently"),
        (r": is not the (controlled matrix|matrix power|inverse)$", r": does not give the \1"),
    ),
    effects={
        "commutes": "be true only for operations that can be exchanged",
        "Operation.__eq__": "be true only for operations that have the same effect",
        "equal_up_to_global_phase": "be true only for operations whose unitaries differ by a global phase",
        "decompose_once": "return operations that implement the original operation",
        "decompose": "return operations that implement the original operations",
        "pow": "return powers that multiply to the original operation if their exponents sum to 1",
        "phase_by": "return the operation conjugated by the Z rotation",
        "BitMaskKeyCondition.replace_key": "change nothing but the key",
        "KeyCondition.replace_key": "change nothing but the key",
        "CliffordGate.from_op_list": "return a gate that implements the operations",
        "SingleQubitCliffordGate.from_unitary": "return a gate that has the given unitary, up to a global phase",
        "decompose_cphase_into_two_fsim": "return operations that implement the CZPowGate",
        "decompose_multi_controlled_x": "return operations that implement the multi-controlled X gate",
        "decompose_multi_controlled_rotation": "return operations that implement the multi-controlled gate",
        "BooleanHamiltonianGate": "apply a phase of half its angle for each formula that a basis state satisfies",
        "CircuitOperation.repeat": "apply the sub-circuit the given number of times",
        "Circuit.__mul__": "apply the circuit the given number of times",
        "inverse": "return the inverse of the circuit",
        "controlled_by": "apply the operation only if the controls are in the control state",
        "with_measurement_key_mapping": "rename each key in both measurements and conditions",
        "Circuit.with_noise": "apply the channel to each qubit after each moment",
        "drop_terminal_measurements": "remove the terminal measurements, and keep the effect of their invert masks",
    },
)
