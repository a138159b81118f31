"""Simulators, samplers, and the functions that compute with a whole circuit."""

import math
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from qcross import reference
from qcross.oracles.contracts import DENSITY_MATRIX, STATE, UNITARY
from qcross.platforms import Contract, Options, Sampler, Simulator, SimulatorOutput, Step
from qcross.platforms.cirq import features
from qcross.platforms.cirq.contracts import SYNTHESIS, get_simulator_contract
from qcross.platforms.cirq.emitter.keys import count_records
from qcross.platforms.cirq.expected_errors import LOW_PRECISION, NOT_CLASSICAL, NOT_CLIFFORD
from qcross.platforms.cirq.features import CLIFFORD_GATES, MEASURE, NON_DETERMINISTIC, NON_PURE, QUDITS, WHILE
from qcross.platforms.cirq.steps import preconditions as checks
from qcross.platforms.cirq.steps.arguments import get_keywords
from qcross.platforms.cirq.steps.expected_programs import add_noise
from qcross.platforms.step_builders import DEFAULT_FALSE, Choices
from qcross.program import Program
from qcross.program.features import get_gate_features
from qcross.program.gates import Matrix, get_pauli_matrix

PAULIS: Choices = {"paulis": ("ZZZZZZ", "XXXXXX", "YZXYZX", "IXYIZY", "ZIIXYI")}
_OPTIONS: Choices = {"single": DEFAULT_FALSE, "joined": DEFAULT_FALSE}
"""`dtype=np.complex64` and `split_untangled_states=False`."""
_SPLIT_OPTION: Choices = {"split": DEFAULT_FALSE}
_COLLAPSE_STEP = "DensityMatrixSimulator.simulate-collapse"
_NON_STABILIZER = QUDITS | {"control"}
_ROTATIONS = CLIFFORD_GATES | get_gate_features(
    "rx ry rz p cp rxx ryy rzz gphase pauli x_pow y_pow z_pow h_pow cx_pow cz_pow swap_pow iswap_pow",
    "xx_pow yy_pow zz_pow phased_x_pow cirq_phased_xz cirq_pauli_phasor cirq_pauli_interaction",
)


def _add_arguments(step: Step) -> Step:
    """Derive the simulator's class and `mode` from the step's name, which is "Class.method-variant"."""
    class_name = step.name.partition(".")[0] if "." in step.name else "DensityMatrixSimulator"

    def get_config(program: Program, options: Options) -> dict[str, Any]:
        has_seed = "seed" in options and class_name != "ClassicalStateSimulator"
        return {
            "class": class_name,
            "mode": re.split("[.-]", step.name)[-1],
            "start": options.get("start"),
            "is_double": options.get("single") is False,
            "has_noise": "noise" in options,
            "keywords": get_keywords(program, options) | ({"seed": options["seed"]} if has_seed else {}),
        }

    return replace(step, arguments={"config": get_config})


def _compute_plus_probability(program: Program, options: Options) -> Matrix:
    observable = get_pauli_matrix(options["paulis"][: program.num_qubits])
    return np.array([(1 + np.trace(observable @ reference.density_matrix(program))) / 2])


def _compute_unitary_column(program: Program, options: Options) -> Matrix:
    return reference.unitary(program)[:, options["start"] % math.prod(program.shape)]


def _compute_record_shapes(program: Program, options: Options) -> Matrix:
    counts = count_records(program.operations)
    shapes = [(options["repetitions"], counts[key.bits[0]], key.size) for key in program.registers]
    return np.array(shapes, complex)


_make_sampler = partial(
    Sampler,
    relation="simulator-option",
    call="simulators.sample_counts",
    contract=get_simulator_contract,
    requires=MEASURE,
    check_precondition=checks.check_sampling,
    get_max_shots=checks.get_dynamic_shot_limit,
)
_make_backend_sampler = partial(_make_sampler, relation="backend", get_max_shots=checks.get_shot_limit)
make_calculation = partial(
    Simulator,
    relation="simulator-option",
    call="simulators.simulate_circuit",
    output=STATE,
    contract=get_simulator_contract,
    rejects=NON_PURE,
    max_qubits=6,
)
_make_density_step = partial(
    make_calculation, output=DENSITY_MATRIX, options=_OPTIONS, rejects=NON_DETERMINISTIC
)
_make_backend = partial(
    make_calculation, relation="backend", prepare={"drop_terminal_measurements": {}}, max_qubits=7
)
_make_expectation_step = partial(
    make_calculation,
    call="simulators.compute_expectation",
    output=SimulatorOutput("chance of +1", _compute_plus_probability),  # The results format freezes the name.
    options={**_OPTIONS, **PAULIS},
    weight=0.4,
)
_make_shapes_step = partial(
    make_calculation,
    call="simulators.get_record_shapes",
    output=SimulatorOutput("shape of the records", _compute_record_shapes),
    options={"repetitions": (1, 0, 3), "seed": (0,)},
    requires=MEASURE,
    rejects=WHILE,
    check_precondition=checks.check_keys_measured,
    weight=0.3,
)

_STEPS = (
    # A split state is sampled one factor at a time, which takes twice as long.
    _make_backend_sampler("Simulator.run", options={**_OPTIONS, "joined": (False, True, True, True)}),
    _make_backend_sampler(
        "DensityMatrixSimulator.run", options=_OPTIONS, depends_on=(_COLLAPSE_STEP,), max_qubits=7
    ),
    _make_sampler(
        "CliffordSimulator.run",
        options=_SPLIT_OPTION,
        relation="backend",
        gates=CLIFFORD_GATES,
        rejects=_NON_STABILIZER,
        max_qubits=8,
    ),
    _make_backend("Simulator.simulate", options=_OPTIONS, max_qubits=14),
    _make_backend(
        "DensityMatrixSimulator.simulate", output=DENSITY_MATRIX, options=_OPTIONS, rejects=NON_DETERMINISTIC
    ),
    _make_backend(
        "CliffordSimulator.simulate",
        options=_SPLIT_OPTION,
        contract=Contract(),
        gates=CLIFFORD_GATES,
        rejects=NON_PURE | _NON_STABILIZER,
        max_qubits=8,
    ),
    _make_backend(
        "unitary",
        call="simulators.compute_directly",
        output=UNITARY,
        component="Circuit.unitary",
        rejects=NON_PURE | features.SYMBOLS,
    ),
    _make_sampler(
        "ClassicalStateSimulator.run",
        options=_SPLIT_OPTION,
        gates=get_gate_features("x cx ccx c3x c4x dcx swap cswap permutation"),
        rejects=QUDITS | {"pauli-measure"},
        expected_errors=(NOT_CLASSICAL,),
        since="1.5",
    ),
    _make_sampler(
        "StabilizerSampler.run",
        gates=_ROTATIONS | get_gate_features("reset cirq_bit_flip cirq_phase_flip cirq_depolarize"),
        rejects=_NON_STABILIZER,
        expected_errors=(NOT_CLIFFORD,),
        check_precondition=lambda *inputs: (
            checks.check_clifford_angles(*inputs) or checks.check_sampling(*inputs)
        ),
    ),
    # If all measurements are terminal, separate code samples every shot from one state.
    _make_sampler(
        "Simulator.run-terminal",
        options=_OPTIONS,
        rejects=features.NON_BASIC - MEASURE - QUDITS | features.SYMBOLS | {"pauli-measure"},
        prepare={"measure_last": {}},
        check_precondition=checks.check_measurements_last,
        get_max_shots=lambda _: 256,
        max_qubits=6,
    ),
    # A `repeat_until` loop gives each repetition another number of records, so it needs one run per shot.
    _make_sampler("sample", rejects=WHILE, depends_on=(_COLLAPSE_STEP,), max_qubits=6),
    _make_sampler(
        "Simulator.run_sweep",
        options={"swept": (True,), **_OPTIONS},
        requires=features.SYMBOLS | MEASURE,
        rejects=WHILE,
        get_max_shots=checks.get_shot_limit,
    ),
    _make_shapes_step("Simulator.run-shapes", component="Simulator.run"),
    _make_shapes_step("DensityMatrixSimulator.run-shapes", depends_on=("Simulator.run-shapes",)),
    _make_shapes_step("StabilizerSampler.run-shapes", gates=CLIFFORD_GATES, rejects=_NON_STABILIZER | WHILE),
    _make_expectation_step("Simulator.simulate_expectation_values", rejects=NON_PURE | QUDITS),
    _make_expectation_step(
        "DensityMatrixSimulator.simulate_expectation_values",
        rejects=NON_DETERMINISTIC | QUDITS,
        expected_errors=(LOW_PRECISION,),
    ),
    make_calculation(
        "CliffordSimulator.simulate-rotations",
        options=_SPLIT_OPTION,
        contract=SYNTHESIS,
        gates=_ROTATIONS,
        rejects=NON_PURE | _NON_STABILIZER,
        check_precondition=checks.check_clifford_angles,
        expected_errors=(NOT_CLIFFORD,),
    ),
    make_calculation(
        "Simulator.simulate-initial_state",
        output=SimulatorOutput("state", _compute_unitary_column),
        options={"start": range(1, 64), **_OPTIONS},
    ),
    make_calculation("Simulator.simulate_sweep", options=_OPTIONS, requires=features.SYMBOLS),
    _make_density_step("DensityMatrixSimulator.simulate_moment_steps", weight=0.4),
    # The outcomes are random, but the state after any of them must be a density matrix.
    make_calculation(
        _COLLAPSE_STEP,
        output=SimulatorOutput("trace and the non-Hermitian part", lambda *_: np.array([1, 0], complex)),
        options={"single": (False,), "seed": range(100)},
        contract=SYNTHESIS,
        requires=MEASURE,
        rejects=frozenset(),
        max_qubits=4,
        weight=0.3,
    ),
    make_calculation(
        "DensityMatrixSimulator.simulate-noise",
        output=SimulatorOutput("density matrix", lambda *args: reference.density_matrix(add_noise(*args))),
        component="DensityMatrixSimulator(noise)",
        options={"noise": ("cirq.amplitude_damp(0.25)",), **_OPTIONS},
        rejects=NON_DETERMINISTIC | features.NO_NOISE_MODEL,
        max_qubits=3,
    ),
    make_calculation("final_state_vector", call="simulators.compute_directly", weight=0.4),
    _make_density_step(
        "final_density_matrix",
        call="simulators.compute_directly",
        options={},
        rejects=WHILE,
        features_since={"if": "1.5"},
        depends_on=("dephase_measurements",),
        check_precondition=partial(checks.check_deferrable, max_qubits=7),
        max_qubits=4,
    ),
    _make_density_step(
        "dephase_measurements",
        relation="single-pass",
        options={"single": (False,), "seed": (0,)},
        requires=MEASURE,
        rejects=features.CLASSICAL,
    ),
)
STEPS = tuple(map(_add_arguments, _STEPS))
