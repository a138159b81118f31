"""The properties of AerSimulator's options, of its instructions, and of its noise channels."""

import re

from qcross.platforms.qiskit.runtime.api.simulation import aer_checks as checks
from qcross.platforms.qiskit.runtime.api.simulation.circuits import (
    add_chain_circuit,
    add_circuit,
    add_gates,
    generate_observable,
)
from qcross.runtime.api import values
from qcross.runtime.api.builder import DiscardError, ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, Property

SIMULATOR = "qiskit_aer.AerSimulator"
_SAMPLING_METHODS = ("statevector", "matrix_product_state", "density_matrix", "stabilizer", "automatic")
_OPTION_VALUES: dict[str, tuple[object, ...]] = {
    "method": _SAMPLING_METHODS,
    "precision": ("single",),
    "max_(job|shot)_size": (1, 100),
    "max_parallel_.*|mps_omp_threads": (1, 2, 0),
    "max_memory_mb": (64, -1),
    "fusion_max_qubit|blocking_qubits": (2, 3),
    "chunk_swap_buffer_qubits": (1,),
    "(fusion|.*_parallel)_threshold|statevector_sample_measure_opt": (1, 2),
    "(zero|chop|validation|.*_truncation)_threshold": (1e-12, 1e-7),
    "matrix_product_state_max_bond_dimension|stabilizer_max_snapshot_probabilities": (16,),
    "mps_sample_measure_algorithm": ("mps_probabilities", "mps_apply_measure"),
    "mps_swap_direction": ("mps_swap_right",),
    "memory|accept_distributed_results": (True,),
}
"""Values that keep the simulation of five qubits exact. A Boolean option needs no entry."""
_REQUIRED_OPTIONS: dict[str, dict[str, object]] = {
    "mps_.*|matrix_product.*|chop.*": {"method": "matrix_product_state"},
    "stabilizer_.*": {"method": "stabilizer"},
    "blocking_.*|chunk_.*": {"blocking_enable": True, "blocking_qubits": 3},
    "fusion_max_qubit|fusion_verbose": {"fusion_threshold": 1},
    "shot_branching_sampling_enable": {"shot_branching_enable": True},
}
"""The options without which an option has no effect."""


def _list_option_values(entry: Entry) -> tuple[object, ...]:
    declared_values = (
        items for pattern, items in _OPTION_VALUES.items() if re.fullmatch(pattern, entry.short_name)
    )
    return next(declared_values, (not entry.value,) if isinstance(entry.value, bool) else ())


def _generate_options(builder: ScriptBuilder, entry: Entry) -> dict[str, object]:
    required_options = (
        items for pattern, items in _REQUIRED_OPTIONS.items() if re.fullmatch(pattern, entry.short_name)
    )
    return next(required_options, {}) | {entry.short_name: builder.sample_from(_list_option_values(entry))}


def _generate_sampling_check(builder: ScriptBuilder) -> CheckCall:
    surface, options = builder.surface, dict[str, object](method=builder.sample_from(_SAMPLING_METHODS))
    option_entries = [
        entry
        for entry in surface.entries
        if entry.kind == builder.entry.kind
        and _list_option_values(entry)
        and not surface.get_exclusion_reason(entry)
    ]
    for additional_options in builder.sample_list(
        lambda: _generate_options(builder, builder.sample_from(option_entries)), 0, 3
    ):
        options |= additional_options
    options |= _generate_options(builder, builder.entry)
    qubit_count, is_clifford = builder.sample_integer(2, 5), options["method"] == "stabilizer"
    circuit = add_circuit(builder, qubit_count, is_clifford=is_clifford)
    if builder.sample_boolean():  # A reset makes each shot a separate simulation.
        builder.statements.append(f"{circuit}.reset({builder.sample_integer(0, qubit_count - 1)})")
        add_gates(builder, circuit, qubit_count, is_clifford=is_clifford)
    return CheckCall(checks.check_sampling, [SIMULATOR, builder.assign("options", repr(options)), circuit])


_SAVED_VALUES = {
    "SaveExpectationValue": ("observable", "state.expectation_value(observable, qubits)"),
    "SaveExpectationValueVariance": (
        "observable",
        "[mean := state.expectation_value(observable, qubits),"
        " state.expectation_value(observable @ observable, qubits) - mean**2]",
    ),
    "SaveProbabilities": ("len(qubits)", "state.probabilities(qubits)"),
    "SaveProbabilitiesDict": ("len(qubits)", "state.probabilities(qubits)"),
    "SaveDensityMatrix": (
        "len(qubits)",
        "qiskit.quantum_info.partial_trace(state, [i for i in range(state.num_qubits) if i not in qubits])",
    ),
    "SaveAmplitudes": ("len(qubits), indices", "state.data[indices]"),
    "SaveAmplitudesSquared": ("len(qubits), indices", "state.probabilities()[indices]"),
    "SaveStatevector": ("len(qubits)", "state"),
    "SaveStatevectorDict": ("len(qubits)", "state.data"),
}
"""Each instruction's arguments, and its value as a function of the state."""
_INCOMPATIBLE_METHODS = {
    "SaveAmplitudes": ("density_matrix",),
    "SaveStatevector": ("density_matrix",),
    "SaveStatevectorDict": ("density_matrix", "matrix_product_state"),
}
"""From the Method Compatibility table of `qiskit_aer.library`."""


def _generate_saved_value_check(builder: ScriptBuilder) -> CheckCall:
    method = builder.sample_from(("statevector", "matrix_product_state", "density_matrix"), (1, 3, 1))
    name, qubit_count = builder.entry.short_name, builder.sample_integer(2, 5 if "density" in method else 8)
    if method in _INCOMPATIBLE_METHODS.get(name, ()):
        raise DiscardError("the method does not support the instruction")
    is_truncated = method == "matrix_product_state" and builder.sample_boolean()
    # The limit applies to each SVD. Without swaps, saving does no SVD, so both values describe one truncated state.
    is_local = is_truncated and not builder.sample_boolean(0.3)
    if is_truncated and not is_local:
        builder.mark_unconfirmed("Saving may reorder qubits, which truncates the state again.")
    option = (
        f", matrix_product_state_max_bond_dimension={builder.sample_integer(1, 3)}" if is_truncated else ""
    )
    simulator = builder.assign(
        "simulator", f"{SIMULATOR}(method={method!r}, enable_truncation=False{option})"
    )
    circuit = (
        add_chain_circuit(builder, qubit_count)
        if is_local
        else add_circuit(builder, qubit_count, is_clifford=False)
    )
    qubits = list(range(qubit_count))
    if not re.search("Amplitudes|Statevector", name):
        count = builder.sample_integer(1, qubit_count)
        qubits = (
            qubits[builder.sample_integer(0, qubit_count - count) :][:count]
            if is_local
            else builder.sample_distinct(qubits, count)
        )
    builder.assign("qubits", str(sorted(qubits) if "Density" in name else qubits))
    arguments, value = _SAVED_VALUES[name]
    if "observable" in arguments:
        builder.assign("observable", generate_observable(builder, len(qubits)))
    if "indices" in arguments:
        builder.assign("indices", str(builder.sample_distinct(range(2**qubit_count), 3)))
    save_state = "save_density_matrix" if method == "density_matrix" else "save_statevector"
    builder.statements += [
        f"{circuit}.append({builder.entry.name}({arguments}, label='value'), qubits)",
        f"{circuit}.{save_state}(label='state')",
    ]
    # Under truncation, all instructions share one cause.
    component = (
        "AerSimulator(matrix_product_state_max_bond_dimension)" if is_truncated else f"{name}({method})"
    )
    return CheckCall(
        checks.check_saved_value, [repr(component), simulator, circuit, f"lambda state: {value}"]
    )


_QUANTUM_INFO = "qiskit.quantum_info"
_REPRESENTATIONS = {
    "statevector": ("Statevector", f"{_QUANTUM_INFO}.Statevector", f"{_QUANTUM_INFO}.Statevector"),
    "density_matrix": ("DensityMatrix", f"{_QUANTUM_INFO}.DensityMatrix", f"{_QUANTUM_INFO}.DensityMatrix"),
    "unitary": ("Unitary", f"{_QUANTUM_INFO}.Operator", f"{_QUANTUM_INFO}.Operator"),
    "superop": ("SuperOp", f"{_QUANTUM_INFO}.SuperOp", f"{_QUANTUM_INFO}.SuperOp"),
    "stabilizer": (
        "Stabilizer|Clifford",
        f"{_QUANTUM_INFO}.Clifford",
        f"lambda state: {_QUANTUM_INFO}.Clifford(getattr(state, 'clifford', state)).tableau",
    ),
    "matrix_product_state": (
        "MatrixProductState",  # Aer's instruction table and target exclude SetStatevector for this method.
        f"{_QUANTUM_INFO}.Statevector",
        f"{_QUANTUM_INFO}.Statevector",
    ),
}
"""By method: the names of its states in instructions, their class, and a function that converts one to an array."""


def _list_loading_methods(entry: Entry) -> list[str]:
    methods = [
        method
        for method, (names, _, _) in _REPRESENTATIONS.items()
        if re.fullmatch(f"(Set|Save)({names})", entry.short_name)
    ]
    return list(_REPRESENTATIONS)[:5] if entry.short_name == "SaveState" else methods


def _generate_loading_check(builder: ScriptBuilder) -> CheckCall:
    """Set the state of the circuit `source` in the middle of another circuit, and save the final state."""
    entry, method = builder.entry, builder.sample_from(_list_loading_methods(builder.entry))
    names, state_class, convert = _REPRESENTATIONS[method]
    qubit_count = builder.sample_integer(2, 3 if method == "superop" else 4)
    builder.assign("simulator", f"{SIMULATOR}(method={method!r})")
    for name in ("circuit", "source", "suffix"):
        add_circuit(builder, qubit_count, is_clifford=method == "stabilizer", name=name)
    builder.assign("convert", convert)
    builder.assign("expected", f"convert({state_class}(source.compose(suffix)))")
    library, state = entry.name.rpartition(".")[0], f"{state_class}(source)"
    set_instruction = entry.name if ".Set" in entry.name else f"{library}.Set{names.partition('|')[0]}"
    save_instruction = entry.name if ".Save" in entry.name else f"{library}.SaveState"
    if method == "matrix_product_state":
        save_instruction = f"{library}.SaveStatevector"
    if set_instruction.endswith("MatrixProductState"):
        builder.statements.append(
            f"source.append({library}.SaveMatrixProductState({qubit_count}), source.qubits)"
        )
        state = "simulator.run(source).result().data()['matrix_product_state']"
    builder.statements += [
        f"circuit.append({set_instruction}({state}), circuit.qubits)",
        "circuit.compose(suffix, inplace=True)",
        f"circuit.append({save_instruction}({qubit_count}), circuit.qubits)",
    ]
    component = f"{set_instruction.rpartition('.')[2]}({method})"
    return CheckCall(
        checks.check_final_state, [repr(component), "simulator", "circuit", "convert", "expected"]
    )


def _generate_error(builder: ScriptBuilder) -> tuple[str, int]:
    """Return a call of the entry, and its qubit count."""
    first_parameter, second_parameter = (
        values.generate_probability(builder),
        builder.sample_from(("0.0", "0.1", "0.5")),
    )
    width = builder.sample_integer(1, 2)
    labels = [values.generate_pauli_string(builder, width) for _ in range(2)]
    unitaries = [values.generate_unitary(builder, 2**width) for _ in range(2)]
    arguments = {
        "(amplitude_damping|reset|phase_amplitude_damping)_error": (
            f"{first_parameter}, {second_parameter}",
            1,
        ),
        "phase_damping_error": (first_parameter, 1),
        "thermal_relaxation_error": (
            f"2.0, {builder.sample_from((1.0, 2.0, 3.0, 4.0))}, {first_parameter}, {second_parameter}",
            1,
        ),
        "depolarizing_error": (f"{first_parameter}, {width}", width),
        "pauli_error": (
            f"[({labels[0]!r}, {first_parameter}), ({labels[1]!r}, 1 - {first_parameter})]",
            width,
        ),
        "PauliError": (f"{labels}, [{first_parameter}, 1 - {first_parameter}]", width),
        "PauliLindbladError": (f"{labels}, [{first_parameter}, {second_parameter}]", width),
        "coherent_unitary_error": (unitaries[0], width),
        "mixed_unitary_error": (
            f"[({unitaries[0]}, {first_parameter}), ({unitaries[1]}, 1 - {first_parameter})]",
            width,
        ),
        "kraus_error": (f"[0.6 * {unitaries[0]}, 0.8 * {unitaries[1]}]", width),
    }
    for pattern, (sources, qubit_count) in arguments.items():
        if re.fullmatch(pattern, builder.entry.short_name):
            return f"{builder.entry.name}({sources})", qubit_count
    raise DiscardError("no value is known for a required parameter")


def _generate_noise_check(builder: ScriptBuilder) -> CheckCall:
    source, width = _generate_error(builder)
    error, circuit = builder.assign("error", source), add_circuit(builder, 3, is_clifford=False)
    qubits = builder.sample_distinct(range(3), width)
    channel = f"{error}.to_quantumchannel()"
    builder.assign("expected", f"qiskit.quantum_info.DensityMatrix({circuit}).evolve({channel}, {qubits})")
    builder.assign("noise_model", "qiskit_aer.noise.NoiseModel()")
    if is_in_model := builder.sample_boolean():
        builder.statements += [
            f"noise_model.add_quantum_error({error}, 'noisy', {qubits})",
            f"{circuit}.unitary(np.eye({2**width}), {qubits}, label='noisy')",
        ]
    else:
        builder.statements.append(f"{circuit}.append({error}, {qubits})")
    builder.statements.append(f"{circuit}.save_density_matrix()")
    simulator = builder.assign("simulator", f"{SIMULATOR}(method='density_matrix', noise_model=noise_model)")
    component = f"type({error}).__name__ + {' in a NoiseModel' if is_in_model else ' in a circuit'!r}"
    return CheckCall(checks.check_final_state, [component, simulator, circuit, "np.asarray", "expected"])


def _generate_seed_check(builder: ScriptBuilder) -> CheckCall:
    builder.assign("circuit", "qiskit.QuantumCircuit(1, 1)")
    builder.statements += ["circuit.h(0)", "circuit.measure(0, 0)"]
    if builder.sample_boolean():
        builder.statements.append("circuit.reset(0)")
    builder.assign("simulator", f"{SIMULATOR}(method={builder.sample_from(_SAMPLING_METHODS)!r})")
    seeds = 1, builder.sample_from((2, 1000, 5, 2**32 + 1))
    job = "simulator.run(circuit, shots=80, memory=True, seed_simulator=seed)"
    samples = f"[{job}.result().get_memory() for seed in {seeds}]"
    return CheckCall(
        checks.check_independent_samples, [repr("AerSimulator(seed_simulator)"), f"lambda: {samples}"]
    )


_OPTION_KINDS, _INSTRUCTION_KINDS = ("simulator option",), ("simulator instruction",)

PROPERTIES = [
    Property(
        "sampling",
        "AerSimulator documents these options as affecting speed, memory or rounding, and not the distribution.",
        _OPTION_KINDS,
        _generate_sampling_check,
        _list_option_values,
        weight=2,
    ),
    Property(
        "simulator seed",
        "seed_simulator seeds the random numbers of a run, so runs with different seeds are different samples.",
        _OPTION_KINDS,
        _generate_seed_check,
        lambda entry: entry.short_name == "seed_simulator",
        weight=0.3,
    ),
    Property(
        "saved value",
        "Each save instruction stores a function of the simulator's current state, and does not change that state.",
        _INSTRUCTION_KINDS,
        _generate_saved_value_check,
        lambda entry: entry.short_name in _SAVED_VALUES,
        weight=2,
    ),
    Property(
        "state loading",
        "A set instruction replaces the state of the simulator, and a save instruction returns it.",
        _INSTRUCTION_KINDS,
        _generate_loading_check,
        _list_loading_methods,
        weight=2,
    ),
    Property(
        "noise",
        "The density_matrix method applies the channel that an error's to_quantumchannel returns.",
        ("noise channel",),
        _generate_noise_check,
    ),
]
