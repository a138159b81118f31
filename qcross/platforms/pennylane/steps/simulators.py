"""PennyLane's devices, its methods for mid-circuit measurements, its measurement transforms, and `qml.matrix`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

from qcross.oracles.statistics import CONFIRMATION_SHOT_FACTOR
from qcross.platforms import STATE, UNITARY, Contract, Options, Sampler, Simulator
from qcross.platforms.pennylane import features
from qcross.platforms.pennylane.contracts import DECOMPOSED
from qcross.platforms.pennylane.expected_errors import NON_COMMUTING_TERMS, UNDEFINED_MATRIX
from qcross.platforms.pennylane.features import MID_CIRCUIT, NOISE, count_mid_measurements, has_noise
from qcross.platforms.pennylane.steps.expected_programs import PROCESS_OUTPUTS, select_qubits, select_terms
from qcross.platforms.pennylane.steps.preconditions import check_decomposed_size, check_deferrable
from qcross.platforms.step_builders import StepFields, make_constant_arguments
from qcross.platforms.steps import Arguments
from qcross.program import Program

DEFAULT_SAMPLER = "execute"
_MAX_MIXED_QUBITS = 7
_MAX_BRANCHING_MEASUREMENTS = 7
_OPERATIONS_PER_SAMPLE = 300
"""The approximate number of operations, over all shots, in one sample of the "one-shot" method."""
_REPRODUCER_SHOT_FACTOR = 200
"""The maximum ratio of a reproducer's shots to `_get_max_shots`. At this ratio it runs for several seconds."""
_SKIP_REASON = "an unselected observable type"
_OBSERVABLE_SEEDS = {"pick": range(1 << 16)}
_OBSERVABLE = {"indices": select_qubits, "terms": select_terms}


def _get_max_shots(program: Program) -> int:
    return max(4, _OPERATIONS_PER_SAMPLE // (8 + program.size + 2 * count_mid_measurements(program)))


def _check_shot_count(program: Program, options: Options) -> str | None:
    factor = _REPRODUCER_SHOT_FACTOR if options.get("for_reproducer") else 2 * CONFIRMATION_SHOT_FACTOR
    is_slow = options.get("shots", 0) > factor * _get_max_shots(program)
    return "per-shot cost exceeds the limit" if is_slow else check_decomposed_size(program, options)


def _check_branch_count(program: Program, options: Options) -> str | None:
    is_slow = count_mid_measurements(program) > _MAX_BRANCHING_MEASUREMENTS
    return "too many branches" if is_slow else check_decomposed_size(program, options)


def _check_simulation_cost(program: Program, options: Options) -> str | None:
    return check_deferrable(program, options, _MAX_MIXED_QUBITS + 1 if has_noise(program) else 17)


def _get_mcm_keywords(method: str, program: Program, _options: Options) -> dict[str, str]:
    return {} if program.features.isdisjoint(MID_CIRCUIT) else {"mcm_method": method or "deferred"}


def _count_registers(program: Program, _options: Options) -> int:
    return sum(register.kind != "variable" for register in program.registers)


_REGISTER_COUNT: Arguments = {"register_count": _count_registers}
_DEVICES: dict[str, StepFields] = {
    "default.qubit": {"rejects": NOISE, "check_precondition": check_deferrable},
    "default.mixed": {
        "max_qubits": _MAX_MIXED_QUBITS,
        "check_precondition": partial(check_deferrable, max_qubits=_MAX_MIXED_QUBITS),
    },
    "lightning.qubit": {"rejects": NOISE, "check_precondition": check_deferrable, "project": "lightning"},
    "reference.qubit": {
        "rejects": NOISE,
        "max_qubits": 5,
        "check_precondition": partial(check_deferrable, max_qubits=6),
        "weight": 0.2,
    },
    "default.clifford": {
        "rejects": MID_CIRCUIT | {"control", "fractional-power"},
        "gates": features.CLIFFORD,
        "max_qubits": 8,
        "contract": Contract(tolerance=1e-6),  # Stim's amplitudes have single precision and no global phase.
        "weight": 0.4,
    },
}
_MCM_PRECONDITIONS = {"one-shot": _check_shot_count, "tree-traversal": _check_branch_count}
_DYNAMIC_DEVICES = ("default.qubit", "lightning.qubit")


def _make_device_step(device: str, process: str, method: str = "") -> Sampler | Simulator:
    """Return the step that evaluates `process` on `device`. Without `method`, measurements are deferred."""
    name = f"{device} {process} {method}".strip()
    arguments: Arguments = {"keywords": partial(_get_mcm_keywords, method), **_REGISTER_COUNT}
    is_ordered = device == "default.clifford" and process != "state"
    constants = make_constant_arguments(device_name=device, process=process, is_ordered=is_ordered)
    fields: StepFields = {
        "call": "simulators.sample_tape" if process == "sample" else "simulators.simulate_tape",
        "arguments": {**arguments, **constants},
        "component": f"{device} ({method})" if method else device,
        "relation": "simulator-option" if method else "backend",
        "contract": DECOMPOSED,
        "requires": frozenset({"mid-measure"} if method else ()),
        **_DEVICES[device],
    }
    if method:
        fields["check_precondition"] = _MCM_PRECONDITIONS[method]
    if process == "sample":
        fields["requires"] |= {"measure"}
        return Sampler(name, get_max_shots=_get_max_shots if method == "one-shot" else None, **fields)
    if process == "state":
        fields["rejects"] |= MID_CIRCUIT | {"channel"}
        return Simulator(name, output=STATE, **fields)
    fields["arguments"], fields["options"] = {**fields["arguments"], **_OBSERVABLE}, _OBSERVABLE_SEEDS
    fields["weight"] = 0.4 * fields.get("weight", 1)
    fields["depends_on"] = (name.replace(" var", " expval"),) if process == "var" else ()
    return Simulator(name, output=PROCESS_OUTPUTS[process], **fields)


def _make_any_wires_step(process: str) -> Sampler | Simulator:
    """Return a step of default.clifford that keeps idle and unordered wires, on which it fails most tapes."""
    step = _make_device_step("default.clifford", process)
    arguments = {**step.arguments, **make_constant_arguments(is_ordered=False)}
    depends_on = () if isinstance(step, Sampler) else (step.name,)  # A base step must be exact.
    return replace(
        step, name=f"{step.name}-on-any-wires", arguments=arguments, depends_on=depends_on, weight=0.1
    )


_make_unitary_step = partial(
    Simulator, contract=DECOMPOSED, rejects=features.NON_UNITARY, check_precondition=check_decomposed_size
)
_make_expectation_step = partial(
    _make_unitary_step,
    call="simulators.transform_expectation",
    arguments=_OBSERVABLE,
    relation="simulator-option",
    options=_OBSERVABLE_SEEDS,
    output=PROCESS_OUTPUTS["expval"],
    depends_on=("default.qubit expval",),
    weight=0.3,
)
_make_diagonalize_step = partial(
    _make_expectation_step, component="diagonalize_measurements", expected_errors=NON_COMMUTING_TERMS
)


def has_scaled_identity_term(program: Program, options: Options) -> bool:
    return any(weight != 1 and set(paulis) == {"I"} for weight, paulis in select_terms(program, options))


def has_multiple_terms(program: Program, options: Options) -> bool:
    return len(select_terms(program, options)) > 1


def _make_diagonalize_variant(suffix: str, is_selected: Callable[[Program, Options], bool]) -> Simulator:
    """Return a step for the observables that satisfy `is_selected`."""
    return _make_diagonalize_step(
        f"diagonalize_measurements-{suffix}",
        arguments={**_OBSERVABLE, **make_constant_arguments(to_eigvals="to-eigvals" in suffix)},
        depends_on=("diagonalize_measurements",),
        check_precondition=lambda *args: check_decomposed_size(*args) if is_selected(*args) else _SKIP_REASON,
        weight=0.1,
    )


STEPS = (
    Sampler(
        DEFAULT_SAMPLER,
        call="simulators.sample_tape",
        arguments={
            "device_name": lambda program, _: "default.mixed" if has_noise(program) else "default.qubit",
            # Deferring a measurement needs more wires than the circuit has.
            "has_fixed_wires": lambda program, _: not count_mid_measurements(program),
            "keywords": partial(_get_mcm_keywords, ""),
            **_REGISTER_COUNT,
        },
        component="default.qubit",
        contract=DECOMPOSED,
        requires=frozenset({"measure"}),
        check_precondition=_check_simulation_cost,
    ),
    *(
        _make_device_step(*arguments)
        for arguments in (
            *product(_DEVICES, ["sample"]),
            *product(_DYNAMIC_DEVICES, ["sample"], _MCM_PRECONDITIONS),
            *product((*_DYNAMIC_DEVICES, "reference.qubit", "default.clifford"), ["state"]),
            *product(_DYNAMIC_DEVICES, ("probs", "expval", "var")),
            *product(_DYNAMIC_DEVICES, ("probs", "expval", "var"), ["tree-traversal"]),
            *product(["default.qubit"], ("density_matrix", "purity")),
            *product(("default.mixed", "default.clifford"), PROCESS_OUTPUTS),
        )
    ),
    *map(_make_any_wires_step, ("sample", *PROCESS_OUTPUTS)),
    _make_expectation_step(
        "split_non_commuting", options={**_OBSERVABLE_SEEDS, "grouping": ("default", "wires", "qwc", None)}
    ),
    _make_expectation_step("split_to_single_terms"),
    _make_diagonalize_step("diagonalize_measurements"),
    _make_diagonalize_variant("with-identity", has_scaled_identity_term),
    _make_diagonalize_variant("to-eigvals", has_multiple_terms),
    _make_diagonalize_variant("to-eigvals-of-a-word", lambda *arguments: not has_multiple_terms(*arguments)),
    _make_unitary_step(
        "matrix",
        call="matrix.compute_matrix",
        component="qml.matrix",
        relation="backend",
        output=UNITARY,
        expected_errors=UNDEFINED_MATRIX,
        max_qubits=7,
    ),
)
