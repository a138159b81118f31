"""Qiskit's quantum_info classes, BasicSimulator and primitives, with Aer's implementations of them."""

from functools import partial

from bloqs import GATES
from qcross.platforms import DENSITY_MATRIX, STATE, UNITARY, Sampler, Simulator
from qcross.platforms.qiskit import features
from qcross.platforms.qiskit.contracts import DEFAULT_CONTRACT, STATE_CONTRACT, make_gate_contract
from qcross.platforms.qiskit.expected_errors import AER_OPERATOR_ERROR, BASIC_SIMULATOR_ERROR
from qcross.platforms.qiskit.steps.arguments import ARGUMENT_SEEDS, IDENTITY_CHAINS
from qcross.platforms.qiskit.steps.expected_programs import EXPECTATION, PROBABILITIES, SUPEROPERATOR
from qcross.platforms.qiskit.steps.preconditions import check_aer_input
from qcross.platforms.qiskit.steps.simulators.aer import (
    BASE_STEPS,
    BINDABLE_SINCE,
    get_max_shots,
    get_native_gates,
)
from qcross.platforms.step_builders import DEFAULT_FALSE, StepFields, make_constant_arguments
from qcross.program.features import get_gate_features

_MIXED_FIELDS = StepFields(rejects=features.NOT_UNITARY - {"channel"} | {"symbol"}, max_qubits=5)
_CLIFFORD_FIELDS = StepFields(
    gates=get_gate_features(features.CLIFFORD_GATES, "pauli permutation barrier delay"),
    rejects=features.NOT_UNITARY | {"symbol", "control", "power"},
    contract=STATE_CONTRACT,
    max_qubits=5,
)
_STATE_FIELDS = {
    "Statevector": StepFields(),
    "DensityMatrix": _MIXED_FIELDS,
    "StabilizerState": _CLIFFORD_FIELDS,
}
_UNNAMED_BITS = frozenset({"loose-bit", "odd-name"})
"""A primitive's result has a field for each register, and reserves some names."""
_NON_INSTRUCTION_FEATURES = features.ANNOTATIONS | {"style:clifford"}
"""SuperOp accepts only an Instruction."""
_BASIC_GATES = GATES.keys() - {"rv", "c3x", "c3sx", "rc3x", "c4x"}

_COMMON_FIELDS = StepFields(relation="simulator-option", contract=DEFAULT_CONTRACT, max_qubits=6, weight=0.5)
_make_step = partial(
    partial(Simulator, **_COMMON_FIELDS),
    call="simulators.evaluate_circuit",
    rejects=features.NOT_UNITARY | {"symbol"},
    little_endian=True,
)
_make_subset_step = partial(_make_step, options={"pick": ARGUMENT_SEEDS}, little_endian=False)
_make_estimator = partial(_make_subset_step, call="primitives.run_estimator", output=EXPECTATION)
_make_composition = partial(
    _make_step,
    call="simulators.compose_gates",
    options={"front": DEFAULT_FALSE, "mirror": IDENTITY_CHAINS},
    keywords={"front": DEFAULT_FALSE},
    output=UNITARY,
    rejects=features.NOT_GATE_LIST,
    contract=STATE_CONTRACT,
    max_qubits=4,
    weight=0.1,
)
_make_aer_state_step = partial(
    _make_step,
    project="aer",
    output=STATE,
    gates=get_gate_features(*GATES, "unitary diagonal pauli barrier gphase"),
    rejects=features.NOT_GATE_LIST,
    depends_on=BASE_STEPS,
    weight=0.3,
)
_make_sampler = partial(
    partial(Sampler, **_COMMON_FIELDS),
    call="primitives.run_sampler",
    # An alias is a register too, and would repeat its bits.
    arguments={"names": lambda program, _: [register.name for register in program.registers]},
    requires=features.MEASURE,
    get_max_shots=get_max_shots,
    features_since=BINDABLE_SINCE,
)


def _get_aer_fields(rejects: frozenset[str], *depends_on: str) -> StepFields:
    return StepFields(
        project="aer",
        expected_errors=(AER_OPERATOR_ERROR,),
        gates=get_native_gates("statevector"),
        check_precondition=partial(check_aer_input, "statevector", True),
        rejects=rejects | features.NOT_AER_NATIVE,
        depends_on=(*BASE_STEPS, *depends_on),
    )


STEPS = (
    _make_step("Statevector", output=STATE, weight=1),
    _make_step("Operator", output=UNITARY, weight=1),
    _make_step("DensityMatrix", output=DENSITY_MATRIX, **_MIXED_FIELDS),
    _make_step(
        "SuperOp",
        output=SUPEROPERATOR,
        rejects=features.NOT_UNITARY - {"channel"} | _NON_INSTRUCTION_FEATURES | {"symbol"},
        max_qubits=3,
    ),
    _make_step("Clifford", output=UNITARY, **_CLIFFORD_FIELDS),
    *(
        _make_subset_step(f"{class_name}.{method}", output=output, **fields)
        for class_name, fields in _STATE_FIELDS.items()
        for method, output in (("probabilities", PROBABILITIES), ("expectation_value", EXPECTATION))
    ),
    _make_composition(
        "Operator.compose", gates=get_gate_features(*GATES, "unitary diagonal permutation pauli")
    ),
    _make_composition("Clifford.compose", gates=get_gate_features(features.CLIFFORD_GATES, "pauli")),
    *(
        _make_composition(
            f"{class_name}.compose",
            output=DENSITY_MATRIX,
            gates=get_gate_features(*GATES, "unitary kraus reset"),
            rejects=features.NOT_GATE_LIST - {"channel"},
            # Computing Kraus operators drops eigenvalues of the Choi matrix below 1e-8 (ATOL_DEFAULT).
            contract=make_gate_contract(per_gate_tolerance=1e-7),
            max_qubits=2,
        )
        for class_name in ("SuperOp", "Choi", "Chi", "PTM", "Kraus", "Stinespring")
    ),
    _make_step(
        "SparsePauliOp.from_operator",
        call="simulators.expand_in_paulis",
        output=UNITARY,
        options={"mirror": IDENTITY_CHAINS, "sparse": DEFAULT_FALSE},
        rejects=features.NOT_GATE_LIST,
        depends_on=("Operator",),
        max_qubits=4,
        weight=0.1,
    ),
    _make_subset_step(
        "Pauli.evolve",
        call="simulators.evolve_pauli",
        output=EXPECTATION,
        options={"tableau": DEFAULT_FALSE, "pick": ARGUMENT_SEEDS},
        gates=get_gate_features(features.CLIFFORD_GATES, "pauli barrier"),
        rejects=features.NOT_GATE_LIST,
        weight=0.2,
    ),
    _make_sampler(
        "BasicSimulator",
        call="simulators.sample_backend",
        arguments=make_constant_arguments(settings=None),
        gates=get_gate_features(*_BASIC_GATES, "unitary gphase barrier delay reset"),
        rejects=features.CLASSICAL | features.MODIFIERS | features.NOT_AER_NATIVE | {"symbol", "loose-bit"},
        expected_errors=(BASIC_SIMULATOR_ERROR,),
    ),
    _make_sampler(
        "StatevectorSampler",
        rejects=features.NOT_UNITARY - features.MEASURE | features.NON_TERMINAL_MEASUREMENTS | _UNNAMED_BITS,
    ),
    _make_sampler("SamplerV2", **_get_aer_fields(_UNNAMED_BITS)),
    _make_aer_state_step("AerDensityMatrix", output=DENSITY_MATRIX),
    _make_aer_state_step("AerStatevector", contract=STATE_CONTRACT),
    # One function unrolls nearly every gate, so rz represents all the gates whose phase it can drop.
    _make_aer_state_step(
        "AerStatevector-with-phase",
        component="AerStatevector",
        gates=get_gate_features("rz h cx gphase"),
        weight=0.1,
    ),
    _make_estimator("StatevectorEstimator", rejects=features.NOT_UNITARY),
    _make_estimator(
        "EstimatorV2",
        **_get_aer_fields(features.NOT_UNITARY, "aer-statevector-save_expectation_value-with-qubits"),
    ),
)
