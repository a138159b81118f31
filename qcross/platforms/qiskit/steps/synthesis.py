"""The functions of qiskit.synthesis, each of which must reproduce the circuit's matrix or tableau."""

from functools import partial

from bloqs import GATES
from qcross.platforms import Contract, Transform
from qcross.platforms.qiskit.contracts import SYNTHESIS_ROUNDING
from qcross.platforms.qiskit.features import CLIFFORD_GATES, NOT_GATE_LIST
from qcross.platforms.qiskit.steps.arguments import IDENTITY_CHAINS
from qcross.platforms.step_builders import DEFAULT_FALSE, DEFAULT_TRUE, Choices
from qcross.program.features import get_gate_features
from qcross.reference import Preserves

_EULER_OPTIONS: Choices = {
    "euler_basis": ("U", "U3", "U321", "PSX", "U1X", "RR", "ZYZ", "ZXZ", "XYX", "XZX", "ZSX", "ZSXX")
}
_BASIS_GATES = ("CXGate()", "CZGate()", "ECRGate()", "iSwapGate()", "RXXGate(pi / 2)", "CHGate()")

_make_step = partial(
    Transform,
    relation="single-pass",
    call="synthesis.decompose_matrix",
    rejects=NOT_GATE_LIST,
    gates=get_gate_features(*GATES, "unitary diagonal gphase"),
    contract=Contract(Preserves.PHASE, tolerance=SYNTHESIS_ROUNDING),
    weight=0.3,
)
_make_two_qubit_step = partial(
    _make_step,
    check_precondition=lambda program, _: None if program.num_qubits == 2 else "one qubit",
    max_qubits=2,
)
_make_xx_step = partial(
    _make_two_qubit_step, component="XXDecomposer", options={"euler_basis": ("U", "PSX", "ZYZ")}
)
_make_stabilizer_step = partial(
    _make_step,
    call="synthesis.synthesize_stabilizer_state",
    gates=get_gate_features(CLIFFORD_GATES),
    contract=Contract(Preserves.STATE, requires_zero_state=True),
    max_qubits=7,
    weight=0.2,
)

STEPS = (
    _make_step(
        "OneQubitEulerDecomposer",
        options={**_EULER_OPTIONS, "simplify": DEFAULT_TRUE},
        contract=Contract(Preserves.PHASE),
        max_qubits=1,
        weight=0.2,
    ),
    _make_two_qubit_step("TwoQubitBasisDecomposer", options={"gate": _BASIS_GATES, **_EULER_OPTIONS}),
    _make_two_qubit_step(
        "TwoQubitControlledUDecomposer",
        options={"gate": ("RXX", "RZZ", "RYY", "RZX", "CPhase", "CRX", "CRY", "CRZ")},
        keywords={"euler_basis": ("ZXZ", "U", "ZSXX", "RR", "XYX")},
        since="2.0",
    ),
    _make_two_qubit_step("TwoQubitWeylDecomposition", options={**_EULER_OPTIONS, "simplify": DEFAULT_FALSE}),
    # The higher tolerance distinguishes a large error from the known small one, which the next step detects.
    _make_xx_step("XXDecomposer", contract=Contract(Preserves.PHASE, tolerance=0.05), weight=0.1),
    _make_xx_step("XXDecomposer-closely", depends_on=("XXDecomposer",)),
    # On four qubits it synthesizes sixteen two-qubit matrices.
    _make_step(
        "qs_decomposition",
        keywords=dict.fromkeys(("opt_a1", "opt_a2"), (None, True, False)),
        contract=Contract(Preserves.PHASE, tolerance=16 * SYNTHESIS_ROUNDING),
        max_qubits=4,
        weight=0.5,
    ),
    _make_step(
        "CNOTDihedral",
        call="synthesis.synthesize_dihedral",
        options={"mirror": IDENTITY_CHAINS},
        gates=get_gate_features("id x y z s sdg t tdg cx cz cs csdg swap ccz"),
        contract=Contract(Preserves.STATE),
        max_qubits=5,
    ),
    _make_stabilizer_step("synth_stabilizer_layers", options={"method": ("layers", "depth_lnn")}),
    _make_stabilizer_step("synth_circuit_from_stabilizers"),
)
