"""Aer's simulation methods, and the options that change their code path."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from qcross.platforms import (
    DENSITY_MATRIX,
    STATE,
    UNITARY,
    Contract,
    Options,
    Sampler,
    Simulator,
    SimulatorOutput,
)
from qcross.platforms.qiskit import features
from qcross.platforms.qiskit.contracts import ZERO_STATE_CONTRACT
from qcross.platforms.qiskit.expected_errors import AER_OPERATOR_ERROR
from qcross.platforms.qiskit.steps import expected_programs as outputs
from qcross.platforms.qiskit.steps.arguments import ARGUMENT_SEEDS
from qcross.platforms.qiskit.steps.preconditions import check_aer_input
from qcross.platforms.qiskit.steps.simulators import aer_options, loading
from qcross.platforms.step_builders import DEFAULT_FALSE, Choices, StepFields, make_constant_arguments
from qcross.platforms.steps import Step
from qcross.program import Program
from qcross.program.features import DYNAMIC_FEATURES, get_gate_features
from qcross.reference import Preserves

_OTHER_OPERATIONS = {
    **dict.fromkeys(
        ("statevector", "matrix_product_state", "automatic"), "unitary diagonal reset kraus initialize"
    ),
    **dict.fromkeys(("density_matrix", "superop"), "unitary diagonal reset kraus"),
    "unitary": "unitary diagonal",
    "stabilizer": "reset",
}
_FAST_MPS: Choices = {"mps_sample_measure_algorithm": ("mps_heuristic", *["mps_probabilities"] * 3)}
"""The default algorithm takes 50% longer."""
_UNSAMPLED_FEATURES = frozenset({"loose-bit"})
"""The keys of counts list only registers."""
_BLOCKING = {"blocking_enable": True, "blocking_qubits": 3}
BINDABLE_SINCE = {"loop-index": "2.5"}
"""Earlier releases count a loop's index among the circuit's parameters, and it has no value to bind."""
BASE_STEPS = ("aer-unitary-save_unitary", "aer-binding", "aer-unitary-save_unitary-with-options")
"""All methods share the assembler, fusion and binding, whose bugs are most visible in a unitary."""


def _get_contract(method: str, _program: Program, options: Options) -> Contract:
    """The MPS method drops Schmidt coefficients whose squares sum to under 1e-16, its truncation threshold."""
    if options.get("precision") == "single":
        return Contract(Preserves.PHASE, tolerance=1e-5, per_gate_tolerance=1e-6)
    return Contract(Preserves.PHASE, tolerance=1e-6 if method == "matrix_product_state" else 1e-9)


def get_max_shots(program: Program) -> int:
    """Return a low limit for a dynamic `program`, which Aer simulates once for each shot."""
    return 256 if program.features & (DYNAMIC_FEATURES | features.CLASSICAL) else 1 << 20


def get_native_gates(method: str) -> frozenset[str]:
    return get_gate_features(
        features.AER_GATES[method], _OTHER_OPERATIONS[method], "pauli barrier delay gphase"
    )


def _get_fields(method: str, keywords: Choices, result: str = "", **settings: object) -> StepFields:
    """Return the fields of a step that saves `result`, or samples if it is empty. `settings` are fixed options."""
    return StepFields(
        call="simulators.compute_aer_result" if result else "simulators.sample_backend",
        arguments={
            **make_constant_arguments(settings={"method": method, **settings}, result_name=result),
            **aer_options.BINDING_ARGUMENTS,
        },
        component=f"AerSimulator({method})",
        project="aer",
        expected_errors=(AER_OPERATOR_ERROR,),
        relation="simulator-option" if keywords else "backend",
        options=aer_options.BINDING_OPTIONS if keywords else {},
        keywords=keywords,
        gates=get_native_gates(method),
        check_precondition=partial(check_aer_input, method, not result),
        max_qubits={"density_matrix": 7, "unitary": 6, "superop": 3}.get(method, 14),
        contract=partial(_get_contract, method),
    )


def _make_sampler(method: str, suffix: str, keywords: Choices, **settings: object) -> Sampler:
    fields = _get_fields(method, keywords, "", **settings)
    fields["rejects"] = _UNSAMPLED_FEATURES | (features.NOT_AER_NATIVE if suffix else {"style:box", "symbol"})
    if method == "density_matrix":  # Its BASIS_GATES lack `store`.
        fields["rejects"] |= {"store", "variable"}
    fields["requires"] = features.MEASURE
    if not suffix:  # The default configuration: a circuit that is transpiled for the method.
        fields["relation"], fields["options"] = "backend", {}
        fields["prepare"] = {} if method == "stabilizer" else {"unroll": {"keep": features.AER_GATES[method]}}
    return Sampler(f"aer-{method}{suffix}", get_max_shots=get_max_shots, **fields)


def _make_option_sampler(
    method: str, suffix: str, keywords: Choices | None = None, **settings: object
) -> Sampler:
    all_keywords = {**aer_options.get_keywords(method, is_sampled=True), **(keywords or {})}
    step = _make_sampler(method, suffix, all_keywords, **settings)
    return replace(step, features_since=BINDABLE_SINCE, depends_on=(f"aer-{method}-with-options",))


def _make_branching_sampler(method: str) -> Sampler:
    keywords: Choices = {"shot_branching_enable": (True,), "shot_branching_sampling_enable": DEFAULT_FALSE}
    step = _make_option_sampler(method, "-branching", keywords, shot_branching_enable=True)
    return replace(step, component="AerSimulator(shot_branching_enable)")


def _make_blocking_sampler(method: str) -> Sampler:
    keywords = dict.fromkeys(("shot_branching_enable", "shot_branching_sampling_enable"), DEFAULT_FALSE)
    step = _make_option_sampler(method, "-sampling-in-chunks", keywords, **_BLOCKING)
    step = replace(step, options={**step.options, "blocking": (True,)}, max_qubits=6, weight=0.5)
    return replace(step, component="AerSimulator(blocking_enable)")


def _make_initialize_sampler(method: str) -> Sampler:
    """Return a step that initializes qubits that may be entangled, which only counts can check."""
    step = _make_option_sampler(method, "-initialize-and-sampling")
    return replace(step, requires=step.requires | get_gate_features("initialize"), max_qubits=6, weight=0.4)


def _make_unrolled_step(method: str, result: str, output: SimulatorOutput) -> Simulator:
    fields = _get_fields(method, {}, result)
    fields["rejects"] = features.CLASSICAL | features.NON_TERMINAL_MEASUREMENTS | {"symbol", "channel"}
    fields["prepare"] = {"remove_final_measurements": {}, "unroll": {"keep": features.AER_GATES[method]}}
    return Simulator(f"aer-{method}-save_{result}", output=output, little_endian=True, **fields)


def _make_native_step(method: str, result: str, output: SimulatorOutput, **settings: object) -> Simulator:
    """Return a step that runs an untranspiled circuit with the method's options."""
    fields = _get_fields(method, aer_options.get_keywords(method), result, **settings)
    channels = {"channel"} if method in ("density_matrix", "superop") else set()
    fields["rejects"] = features.NOT_AER_NATIVE | features.NOT_UNITARY - channels
    fields |= {"max_qubits": min(fields["max_qubits"], 7), "weight": 1.5}
    return Simulator(f"aer-{method}-save_{result}-with-options", output=output, little_endian=True, **fields)


def _make_subset_step(method: str, result: str, output: SimulatorOutput) -> Simulator:
    step = _make_native_step(method, result, output)
    name, options = f"aer-{method}-save_{result}-with-qubits", {**step.options, "pick": ARGUMENT_SEEDS}
    return replace(step, name=name, options=options, little_endian=False, weight=0.5)


def _make_loading_step(method: str, instruction: str, result: str, output: SimulatorOutput) -> Simulator:
    """Return a step that loads a state, optionally after the circuit, and then runs the circuit on it."""
    step = _make_native_step(method, result, output)
    is_initialize = instruction == "initialize"
    options = {**step.keywords, **loading.OPTIONS, **(loading.SUBSET_OPTIONS if is_initialize else {})}
    return replace(
        step,
        name=f"aer-{method}-{instruction}",
        call="loading.compute_loaded_result",
        arguments={**step.arguments, **loading.make_arguments(instruction)},
        options=options,
        output=loading.make_output(instruction, output),
        little_endian=False,
        # A reset leaves a random phase, and the other instructions do not document how `global_phase` applies.
        contract=lambda *inputs: replace(step.get_contract(*inputs), preserves=Preserves.STATE),
        rejects=step.rejects | {"symbol"},
        depends_on=(step.name,),
        max_qubits=min(step.max_qubits, 5),
        weight=0.5 if is_initialize else 0.2,
    )


def _make_blocking_step(method: str, result: str, output: SimulatorOutput) -> Simulator:
    """Return a step that tests cache blocking, for which all methods share one executor."""
    step = _make_native_step(method, result, output, **_BLOCKING)
    step = replace(step, options={**step.options, "blocking": (True,)}, depends_on=(step.name,), weight=0.5)
    return replace(step, name=f"aer-{method}-in-chunks", component="AerSimulator(blocking_enable)")


def _add_dependencies(*steps: Step) -> Sequence[Step]:
    """Make each step depend on `BASE_STEPS`, and one that saves a result also on its statevector variant."""
    names = {step.name for step in steps if isinstance(step, Simulator)}

    def list_dependencies(step: Step) -> tuple[str, ...]:
        variant_name = re.sub(r"^aer-\w+", "aer-statevector", step.name)
        candidates = [*BASE_STEPS, *step.depends_on, *names & {variant_name}]
        return tuple(takewhile(step.name.__ne__, dict.fromkeys(candidates)))

    return [replace(step, depends_on=list_dependencies(step)) for step in steps]


def _get_damping_rates(program: Program, _options: object) -> dict[str, tuple[float, ...]]:
    return {
        name: rates for name, rates in outputs.DAMPING_RATES.items() if f"gate:{name}" in program.features
    }


_SAMPLING_METHODS = ("statevector", "density_matrix", "matrix_product_state", "stabilizer")
_SAVED_STATES = (
    ("statevector", "statevector", STATE),
    ("density_matrix", "density_matrix", DENSITY_MATRIX),
    ("unitary", "unitary", UNITARY),
    ("matrix_product_state", "statevector", STATE),
    ("superop", "superop", outputs.SUPEROPERATOR),
)
_LOADED_STATES = (
    ("statevector", "initialize", "statevector", STATE),
    ("matrix_product_state", "initialize", "statevector", STATE),
    ("statevector", "set_statevector", "statevector", STATE),
    ("matrix_product_state", "set_matrix_product_state", "statevector", STATE),
    ("density_matrix", "set_density_matrix", "density_matrix", DENSITY_MATRIX),
    ("stabilizer", "set_stabilizer", "clifford", UNITARY),
    ("unitary", "set_unitary", "unitary", UNITARY),
    ("superop", "set_superop", "superop", outputs.SUPEROPERATOR),
)
"""Each method's instructions that load a state, from `AerSimulator._CUSTOM_INSTR`, with the result to save."""
_BINDING_FIELDS = StepFields(component="AerSimulator.run(parameter_binds)", relation="simulator-option")
_UNROLLED_STEP = _make_unrolled_step(*_SAVED_STATES[0])
_NOISY_STEP = _make_native_step("density_matrix", "density_matrix", outputs.NOISY_STATE)

STEPS = _add_dependencies(
    *(_make_sampler(method, "", _FAST_MPS if "product" in method else {}) for method in _SAMPLING_METHODS),
    *(_make_option_sampler(method, "-with-options") for method in (*_SAMPLING_METHODS, "automatic")),
    *map(_make_branching_sampler, _SAMPLING_METHODS[:2]),
    *map(_make_blocking_sampler, _SAMPLING_METHODS[:2]),
    *map(_make_initialize_sampler, _SAMPLING_METHODS[::2]),
    *(_make_loading_step(*arguments) for arguments in _LOADED_STATES),
    replace(
        Sampler(
            "aer-binding-and-sampling",
            get_max_shots=get_max_shots,
            **_get_fields("statevector", aer_options.get_keywords("statevector", is_sampled=True))
            | _BINDING_FIELDS,
        ),
        requires=features.MEASURE | {"symbol"},
        rejects=features.NOT_AER_NATIVE | _UNSAMPLED_FEATURES,
        depends_on=("aer-statevector-with-options",),
        features_since=BINDABLE_SINCE,
    ),
    replace(
        Simulator(
            "aer-binding",
            output=UNITARY,
            **_get_fields("unitary", aer_options.BINDING_KEYWORDS, "unitary") | _BINDING_FIELDS,
        ),
        little_endian=True,
        requires=frozenset({"symbol"}),
        rejects=features.NOT_AER_NATIVE | features.NOT_UNITARY,
    ),
    *(_make_unrolled_step(*state) for state in _SAVED_STATES),
    *(_make_native_step(*state) for state in _SAVED_STATES),
    *(_make_blocking_step(*state) for state in _SAVED_STATES[:3]),
    *(_make_subset_step(method, "probabilities", outputs.PROBABILITIES) for method in _SAMPLING_METHODS),
    *(_make_subset_step(method, "expectation_value", outputs.EXPECTATION) for method in _SAMPLING_METHODS),
    *(_make_subset_step(method, "density_matrix", outputs.REDUCED_STATE) for method in _SAMPLING_METHODS[:3]),
    *(
        replace(_make_native_step(method, "amplitudes", STATE), weight=0.2)
        for method in _SAMPLING_METHODS[::2]
    ),
    *(
        replace(_make_native_step(method, "amplitudes_squared", outputs.ALL_PROBABILITIES), weight=0.2)
        for method in _SAMPLING_METHODS
    ),
    replace(
        _make_native_step("stabilizer", "clifford", UNITARY), contract=Contract(), max_qubits=5, weight=0.3
    ),
    # Aer's target keeps the library gates whose names it lists, regardless of their class.
    replace(
        _UNROLLED_STEP,
        name="aer-statevector-transpiled",
        relation="simulator-option",
        arguments={**_UNROLLED_STEP.arguments, "is_transpiled": lambda *_: True},
        gates=None,
        rejects=features.NOT_UNITARY | {"symbol"},
        check_precondition=None,
        prepare={},
        contract=ZERO_STATE_CONTRACT,
        max_qubits=6,
        weight=0.5,
    ),
    # A noise model matches a gate by its label or name, which a modifier changes.
    replace(
        _NOISY_STEP,
        name="aer-density_matrix-save_density_matrix-with-noise",
        arguments={**_NOISY_STEP.arguments, "damping": _get_damping_rates},
        rejects=_NOISY_STEP.rejects | features.MODIFIERS | {"style:labelled"},
    ),
)
