"""The properties of measurement processes, devices and device options."""

from collections.abc import Sequence

from qcross.platforms.pennylane.runtime.api import measurement_checks as checks
from qcross.platforms.pennylane.runtime.api import operands, protocol_checks
from qcross.platforms.pennylane.runtime.api.context import Label, allocate_wires
from qcross.platforms.pennylane.runtime.api.protocol_properties import generate_duplication_method
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, Property

DEVICE_CLASSES = {
    "default.qubit": "pennylane.devices.DefaultQubit",
    "lightning.qubit": "pennylane_lightning.lightning_qubit.LightningQubit",
    "default.mixed": "pennylane.devices.DefaultMixed",
    "default.clifford": "pennylane.devices.DefaultClifford",
    "reference.qubit": "pennylane.devices.ReferenceQubit",
}
_ANALYTIC_NAMES = ("expval", "var", "probs", "state", "density_matrix", "purity", "vn_entropy", "mutual_info")
_SAMPLED_NAMES = ("expval", "var", "probs", "sample", "counts")
_SHADOW_NAMES = ("classical_shadow", "shadow_expval")
_MARKOV_CHAIN_OPTIONS = ("mcmc", "kernel_name", "num_burnin")
_DEVICE_KINDS = ("device", "device option")


def generate_measurement(
    builder: ScriptBuilder,
    name: str,
    wires: Sequence[Label],
    forms: Sequence[str] = operands.OBSERVABLE_FORMS,
) -> str:
    with builder.enter_scope("measurement"):
        subset = builder.sample_distinct(wires, builder.sample_integer(1, len(wires)))
        arguments = [f"wires={subset}"]
        if name in ("expval", "var") or (name in _SAMPLED_NAMES and builder.sample_boolean(0.3)):
            # The outcomes of `probs` are defined by the diagonalizing gates, which need a single term.
            arguments = [
                f"op={operands.generate_observable(builder, wires, ('word', 'Hadamard') if name == 'probs' else forms)}"
            ]
        elif name == "state" or (name in _SAMPLED_NAMES and builder.sample_boolean(0.2)):
            arguments = []
        elif name == "mutual_info":
            first, *others = builder.sample_distinct(wires, builder.sample_integer(2, len(wires)))
            arguments = [repr([first]), repr(others)]
        option = {"counts": "all_outcomes=True", "vn_entropy": "log_base=2", "mutual_info": "log_base=2"}.get(
            name
        )
        arguments += [option] if option and builder.sample_boolean() else []
        return f"pennylane.{name}({', '.join(arguments)})"


def _select_device(builder: ScriptBuilder) -> str:
    names = [name for name, path in DEVICE_CLASSES.items() if builder.entry.name.startswith(path)]
    return builder.sample_from(names or list(DEVICE_CLASSES))


def _format_device(
    builder: ScriptBuilder, name: str, wires: Sequence[Label], seed: object = 1, **options: object
) -> str:
    """Return a device with the option that is the entry, if it does not change results, and with random others."""
    neutral_options = {
        "lightning.qubit": {"c_dtype": "np.complex64", "batch_obs": "True"},
        "default.clifford": {"check_clifford": "False"},
    }.get(name, {})
    for key, value in neutral_options.items():
        if key == builder.entry.short_name or builder.sample_boolean(0.2):
            options[key] = value
    if name == "default.clifford":
        options.setdefault("tableau", False)
    keywords = "".join(f", {key}={value}" for key, value in options.items())
    return f"pennylane.device({name!r}, wires={list(wires)}, seed={seed}{keywords})"


def _generate_circuit(builder: ScriptBuilder, device_name: str) -> tuple[list[Label], list[str]]:
    if device_name != "default.clifford":
        wires = allocate_wires(builder, 2, 4)
        return builder.sample_distinct(wires, len(wires)), operands.generate_gates(builder, wires, 8)
    # Steps cover idle and unordered wires, on which this device fails so often that they would mask the rest.
    indices: list[Label] = list(range(builder.sample_integer(2, 4)))
    identities = [f"pennylane.I({wire})" for wire in indices]
    names = (*operands.CLIFFORD_GATES, *["SX"] * builder.sample_boolean(0.1))
    return indices, identities + operands.generate_gates(builder, indices, 8, names)


def _generate_result_check(builder: ScriptBuilder, *, is_sampled: bool) -> CheckCall:
    device_name = _select_device(builder)
    wires, gates = _generate_circuit(builder, device_name)
    names = _SAMPLED_NAMES if is_sampled else _ANALYTIC_NAMES
    selected_names = builder.sample_list(
        lambda: builder.sample_from(names), builder.entry.kind != "measurement", 2
    )
    selected_names += [builder.entry.short_name] * (builder.entry.kind == "measurement")
    measurements = values.format_list(generate_measurement(builder, name, wires) for name in selected_names)
    shots = (
        builder.sample_from((checks.SHOT_COUNT, (checks.SHOT_COUNT, checks.SHOT_COUNT + 1)))
        if is_sampled
        else None
    )
    # With tableau=True, the default, `state` returns a tableau and analytic `probs` uses another algorithm.
    allows_tableau = device_name == "default.clifford" and "state" not in selected_names
    options = {"tableau": builder.sample_boolean()} if allows_tableau else {}
    device = builder.assign("device", _format_device(builder, device_name, wires, **options))
    tape = builder.assign(
        "tape", f"pennylane.tape.QuantumScript({values.format_list(gates)}, {measurements}, {shots})"
    )
    return CheckCall(checks.check_device_results, [device, tape, repr(wires)])


def _generate_processed_measurement(builder: ScriptBuilder) -> tuple[str, list[Label]]:
    wires = allocate_wires(builder, 2, 4)
    measurement = builder.assign(
        "measurement", generate_measurement(builder, builder.entry.short_name, wires)
    )
    return measurement, builder.sample_distinct(wires, len(wires))


def _generate_state_processing_check(builder: ScriptBuilder) -> CheckCall:
    measurement, wires = _generate_processed_measurement(builder)
    state = builder.assign("state", f"{values.generate_state(builder, 2 ** len(wires))} + 0j")
    return CheckCall(
        checks.check_state_processing, [measurement, state, repr(wires), str(builder.sample_boolean())]
    )


def _generate_sample_processing_check(builder: ScriptBuilder) -> CheckCall:
    measurement, wires = _generate_processed_measurement(builder)
    outcomes = builder.sample_list(lambda: "".join(map(str, values.generate_bits(builder, len(wires)))), 1, 8)
    method = builder.sample_from(("process_samples", "process_counts"))
    return CheckCall(checks.check_sample_processing, [measurement, repr(outcomes), repr(wires), repr(method)])


def _generate_duplicate_check(builder: ScriptBuilder) -> CheckCall:
    measurement, _ = _generate_processed_measurement(builder)
    method = generate_duplication_method(builder)
    return CheckCall(protocol_checks.check_duplicate_equality, [measurement, method])


def _generate_shadow_check(builder: ScriptBuilder) -> CheckCall:
    device_name = builder.sample_from(("default.qubit", "default.mixed"))
    wires, gates = _generate_circuit(builder, device_name)
    device = builder.assign("device", _format_device(builder, device_name, wires))
    observable = f"pennylane.{builder.sample_from('ZXY')}({builder.sample_from(wires)!r})"
    arguments = [device, builder.assign("gates", values.format_list(gates)), observable]
    return CheckCall(
        checks.check_shadow_expectation, [*arguments, str(builder.entry.short_name == "classical_shadow")]
    )


def _generate_loading_check(builder: ScriptBuilder) -> CheckCall:
    device_name = _select_device(builder)
    wires, gates = _generate_circuit(builder, device_name)
    subset = builder.sample_distinct(wires, builder.sample_integer(1, len(wires)))
    dimension = 2 ** len(subset)
    index = builder.sample_integer(0, dimension - 1)
    forms = {
        "StatePrep": "pennylane.StatePrep(amplitudes.copy(), {})",
        "list": "pennylane.StatePrep(amplitudes.tolist(), {})",
        "normalize": "pennylane.StatePrep(3 * amplitudes, {}, normalize=True)",
        "strided": "pennylane.StatePrep(np.repeat(amplitudes, 2)[::2], {})",
        "sparse": "pennylane.StatePrep(scipy.sparse.csr_matrix(amplitudes), {})",
        "embedding": "pennylane.AmplitudeEmbedding(amplitudes.copy(), {})",
        "basis": f"pennylane.BasisState({list(map(int, f'{index:0{len(subset)}b}'))}, {{}})",
    }
    if device_name == "default.mixed":
        forms["density"] = "pennylane.QubitDensityMatrix(np.outer(amplitudes, amplitudes.conj()), {})"
    form = builder.sample_from(list(forms))
    if form == "basis" or builder.sample_boolean(0.2):
        state = f"np.eye({dimension}, dtype={builder.sample_from(('float', 'int', 'np.complex64'))})[{index}]"
    elif device_name == "default.clifford":
        stabilizer_gates = values.format_list(
            operands.generate_gates(builder, subset, 5, operands.CLIFFORD_GATES)
        )
        state = f"pennylane.matrix({stabilizer_gates}, wire_order={subset})[:, {index}]"
    else:
        state = values.generate_state(builder, dimension)
    amplitudes = builder.assign("amplitudes", state)
    preparation = builder.assign("preparation", forms[form].format(subset))
    device = builder.assign("device", _format_device(builder, device_name, wires))
    gates_variable = builder.assign("gates", values.format_list(gates))
    return CheckCall(checks.check_state_loading, [device, preparation, amplitudes, gates_variable])


def _generate_seed_check(builder: ScriptBuilder) -> CheckCall:
    device_name, options = _select_device(builder), {}
    if builder.entry.short_name in _MARKOV_CHAIN_OPTIONS:
        kernel_name = repr(builder.sample_from(("Local", "NonZeroRandom")))
        options = {"mcmc": "True", "kernel_name": kernel_name, "num_burnin": builder.sample_from(("10", "1"))}
    seed = builder.sample_from(("seed", "np.random.default_rng(seed)", "[seed, 5]"), (3, 1, 1))
    make_device = builder.assign(
        "make_device", f"lambda seed: {_format_device(builder, device_name, range(3), seed, **options)}"
    )
    builder.statements.append(f"{make_device}(0)")
    return CheckCall(checks.check_seeds, [make_device, builder.sample_from(("1", "0", "42", "2**32"))])


def _generate_readout_check(builder: ScriptBuilder) -> CheckCall:
    wires, gates = _generate_circuit(builder, "default.mixed")
    probability = values.generate_probability(builder)
    device = builder.assign(
        "device", _format_device(builder, "default.mixed", wires, readout_prob=probability)
    )
    subset = builder.sample_distinct(wires, builder.sample_integer(1, len(wires)))
    arguments = [device, builder.assign("gates", values.format_list(gates)), probability, repr(subset)]
    return CheckCall(checks.check_readout_error, arguments)


def _is_general(entry: Entry) -> bool:
    """Return whether `entry` is a device, or an option that `_format_device` passes."""
    return entry.kind == "device" or entry.short_name in (
        "wires",
        "c_dtype",
        "batch_obs",
        "check_clifford",
        "tableau",
    )


PROPERTIES = (
    Property(
        "analytic-result",
        "The docstring of each measurement function defines its result on the final state.",
        ("measurement", *_DEVICE_KINDS),
        lambda builder: _generate_result_check(builder, is_sampled=False),
        lambda entry: _is_general(entry) or entry.short_name in _ANALYTIC_NAMES,
        weight=3,
    ),
    Property(
        "sampled-result",
        "With shots, a measurement samples the eigenvalues of its observable, or the basis states of its wires.",
        ("measurement", *_DEVICE_KINDS),
        lambda builder: _generate_result_check(builder, is_sampled=True),
        lambda entry: _is_general(entry) or entry.short_name in _SAMPLED_NAMES,
        weight=3,
    ),
    Property(
        "state-processing",
        "`process_state` and `process_density_matrix` compute the measurement on a state in `wire_order`.",
        ("measurement",),
        _generate_state_processing_check,
        lambda entry: entry.short_name in _ANALYTIC_NAMES,
    ),
    Property(
        "sample-processing",
        "`process_samples` and `process_counts` compute the measurement on outcomes in `wire_order`.",
        ("measurement",),
        _generate_sample_processing_check,
        lambda entry: entry.short_name in _SAMPLED_NAMES,
        weight=1.5,
    ),
    Property(
        "measurement-duplicate",
        "Measurement processes are pytrees, and their copies are equal by `qml.equal`.",
        ("measurement",),
        _generate_duplicate_check,
        lambda entry: entry.short_name in _ANALYTIC_NAMES + _SAMPLED_NAMES,
        weight=0.2,
    ),
    Property(
        "shadow-estimate",
        "A classical shadow is an unbiased estimator of the state.",
        ("measurement",),
        _generate_shadow_check,
        lambda entry: entry.short_name in _SHADOW_NAMES,
        weight=0.5,
    ),
    Property(
        "state-loading",
        "A state preparation at the start of a circuit sets its wires to the given state.",
        _DEVICE_KINDS,
        _generate_loading_check,
        _is_general,
        weight=3,
    ),
    Property(
        "seed",
        "`seed` seeds the random number generator of a device, from which every shot is drawn anew.",
        _DEVICE_KINDS,
        _generate_seed_check,
        lambda entry: entry.kind == "device" or entry.short_name in ("seed", *_MARKOV_CHAIN_OPTIONS),
        weight=0.5,
    ),
    Property(
        "readout-error",
        "`readout_prob` is the probability of a readout error on each measured wire.",
        ("device option",),
        _generate_readout_check,
        lambda entry: entry.short_name == "readout_prob",
        weight=0.3,
    ),
)
