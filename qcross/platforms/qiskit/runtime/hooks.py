"""Interprets a script's calls to Qiskit and Aer."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import StatePreparation
from qiskit.primitives.containers.sampler_pub import SamplerPub
from qiskit.providers import BackendV2
from qiskit.quantum_info import Statevector
from qiskit.transpiler import Layout, PassManager, TranspileLayout

from qcross.runtime.capture.calls import InterceptedCall
from qcross.runtime.capture.hooks import Hooks

_STUB_PASSES = ("transpile",)
_STUB_PARAMETERS = {"execute": ("experiments", "backend"), "assemble": ("experiments", "backend")}

_IRRELEVANT_OPTIONS = re.compile(
    r"shots|seed\w*|memory|device|precision|executor|enable_truncation|validat\w+|max_(job|shot)_size"
    r"|max_(parallel|memory)_\w+|\w+_parallel_threshold|(fusion|blocking|batched_shots|shot_branching)_\w+"
    r"|runtime_parameter_bind_enable|use_clifford_optimization|mps_(omp_threads|log_data|swap_direction|lapack)"
    r"|mps_sample_measure_algorithm|cuStateVec_enable|optimization_level|basis_gates|coupling_map|initial_layout"
    r"|(layout|routing|translation)_method|job_(name|tags)|max_credits|dynamic"
)
"""Options for speed, logging, sampling and compilation, none of which changes the exact distribution."""
_STUB_OPTIONS = re.compile(r"method$|initial_|zero_threshold|matrix_product_state_|extended_stabilizer_")
"""The simulator options among a stub's settings, which also include credentials and other fields."""
_EXACT_METHODS = (
    "automatic statevector density_matrix stabilizer matrix_product_state unitary superop tensor_network"
)
_IDEAL_BACKENDS = "AerSimulator QasmSimulator StatevectorSimulator UnitarySimulator BasicSimulator"
_CIRCUIT_PARAMETERS = ("pubs", "circuits", "run_input", "experiments", "other")


def copy_circuit(circuit: QuantumCircuit) -> QuantumCircuit:
    return circuit.copy()


def skip_pass(call: InterceptedCall) -> Any:
    if not call.circuits:
        has_stub = any(map(call.check_stub, (*call.args, *call.kwargs.values())))
        if has_stub and call.function.__qualname__ == "NoiseModel.from_backend":
            noise_model = call.function.__self__()  # Aer rejects a stub, and any noise is untranslatable.
            noise_model.add_all_qubit_readout_error([[0.5, 0.5], [0.5, 0.5]])
            return noise_model
        return PassManager() if has_stub and call.name == "generate_preset_pass_manager" else NotImplemented
    call.bind_arguments(_STUB_PARAMETERS)
    if call.arguments.get("approximation_degree", 1) != 1:
        call.reject_setting("the argument `approximation_degree`")
    for task in _iterate_passes(call.receiver) if call.receiver and not call.is_stub else ():
        if task.is_transformation_pass and not type(task).__module__.startswith("qiskit."):
            call.reject_setting(f"the pass {task.name()}, which is not Qiskit's and may change the outcome")
    copies = list(map(_copy_with_trivial_layout, call.circuits))
    return copies[0] if isinstance(call.pop_argument("circuits", "circuit"), QuantumCircuit) else copies


def _iterate_passes(task: Any) -> Iterator[Any]:
    task = task.to_flow_controller() if isinstance(task, PassManager) else task
    if hasattr(task, "is_transformation_pass"):
        yield task
    for subtask in getattr(task, "tasks", ()):
        yield from _iterate_passes(subtask)


def _copy_with_trivial_layout(circuit: QuantumCircuit) -> QuantumCircuit:
    """Copy `circuit` with an identity `layout`, which scripts read after compiling."""
    copy, indices = circuit.copy(), {qubit: index for index, qubit in enumerate(circuit.qubits)}
    copy._layout = TranspileLayout(Layout(indices), indices, None, len(indices), list(indices))
    return copy


def read_execution(call: InterceptedCall) -> None:
    if call.name in ("evolve", "expectation_value"):
        _read_state_method(call)
        return
    batch = call.pop_argument(*_CIRCUIT_PARAMETERS)
    batch = call.circuits if batch is None else batch
    batch = list(batch) if isinstance(batch, list | tuple) else [batch]
    receiver_names = (
        [name for name, _ in call.receiver._history] if call.is_stub else [type(call.receiver).__name__]
    )
    is_estimator = any("Estimator" in name for name in receiver_names)
    if is_estimator:
        call.pop_argument("observables", "number 2", "precision")
        call.reject_setting("the observables of an Estimator, since a script prints counts")
    values = call.pop_argument("parameter_values", "number 3" if is_estimator else "number 2")
    bindings = call.pop_argument("parameter_binds")
    initial_state = _read_options(call)
    if values is not None and len(values) and not np.ndim(values[0]):
        values = [values]
    for index, entry in enumerate(batch):
        if isinstance(entry, list | tuple):
            pub = (entry[0], *entry[1 + is_estimator :][:1])
        elif hasattr(entry, "parameter_values"):
            pub = (entry.circuit, entry.parameter_values)
        else:
            pub = (entry, values[index] if values is not None and len(values) else None)
        circuit = pub[0]
        if bindings:  # `execute` took each mapping for every circuit. Aer takes one mapping for each circuit.
            mappings = bindings if call.name in _STUB_PARAMETERS else bindings[index : index + 1]
            value_sets = [value_set for mapping in mappings for value_set in _expand_binds(mapping)]
        else:
            value_sets = _expand_pub(circuit, pub[1] if pub[1:] else None)
        prepared_circuit = circuit if initial_state is None else _prepend_state(circuit, initial_state)
        for value_set in value_sets or [{}]:
            call.add_run(prepared_circuit, value_set, circuit)


def _expand_pub(circuit: QuantumCircuit, values: Any) -> list[dict[str, list[float]]]:
    """Return the value sets of `values`, an array of any shape, in row-major order."""
    if values is None or not circuit.num_parameters:
        return []
    array = SamplerPub.coerce((circuit, values)).parameter_values.as_array(circuit.parameters)
    parameter_names = [parameter.name for parameter in circuit.parameters]
    rows = array.reshape(-1, len(parameter_names))
    return [{name: [value] for name, value in zip(parameter_names, row, strict=True)} for row in rows]


def _expand_binds(mapping: Mapping[Any, Any]) -> list[dict[str, list[float]]]:
    columns: dict[str, Any] = {}
    for key, values in mapping.items():
        pairs = zip(key, values, strict=True) if isinstance(key, ParameterVector) else [(key, values)]
        columns |= {str(parameter): np.ravel(column) for parameter, column in pairs}
    rows = zip(*columns.values(), strict=True)
    return [{name: [value] for name, value in zip(columns, row, strict=True)} for row in rows]


def _read_options(call: InterceptedCall) -> Any:
    """Reject each option of `call` or its backend that changes the outcome. Return the initial state, if any."""
    receiver, options = call.receiver, dict[str, Any]()
    backends = [call.pop_argument("backend"), getattr(receiver, "_backend", receiver)]
    if call.is_stub:
        stub_backends = (value for value in call.get_stub_arguments() if isinstance(value, BackendV2))
        backends = [backends[0], receiver, *stub_backends]
    for backend in backends:
        if call.check_stub(backend):
            options |= {name: value for name, value in backend._history if _STUB_OPTIONS.match(name)}
        elif isinstance(backend, BackendV2):
            options |= _get_changed_options(call, backend)
    options |= getattr(getattr(receiver, "_options", None), "run_options", None) or {}
    options |= dict(getattr(receiver, "_run_options", None) or {})
    options |= {name: call.pop_argument(name) for name in list(call.arguments)}
    initial_state = options.pop("initial_statevector", None)
    for name, value in options.items():
        if name == "noise_model":
            if value is not None and (call.check_stub(value) or not value.is_ideal()):
                call.reject_setting("the noise model in the option `noise_model`")
        elif name == "method":
            if value not in _EXACT_METHODS.split():
                call.reject_setting(f"the approximate simulation method {value!r}")
        elif value is not None and not _IRRELEVANT_OPTIONS.fullmatch(name):
            call.reject_setting(f"the option `{name}`")
    return initial_state


def _get_changed_options(call: InterceptedCall, backend: Any) -> dict[str, Any]:
    name = type(backend).__name__
    if name == "GenericBackendV2":
        if backend._noise_info:
            call.reject_setting("the noise model of GenericBackendV2")
    elif name not in _IDEAL_BACKENDS.split():
        call.reject_setting(f"the backend {name}, which may have a noise model")
    defaults: Any = dict(backend._default_options())
    options = backend.options.items()
    return {key: value for key, value in options if not np.array_equal(value, defaults.get(key))}


def _read_state_method(call: InterceptedCall) -> None:
    if call.name == "expectation_value":
        call.arguments.clear()
        call.reject_setting("an observable, since a script prints counts")
    elif not call.circuits:
        call.arguments.clear()
    elif not isinstance(call.receiver, Statevector) and np.isclose(call.receiver.probabilities()[0], 1):
        call.add_run(call.circuits[0], {})
    elif isinstance(call.receiver, Statevector):
        circuit, qargs = call.circuits[0], call.pop_argument("qargs")
        wide_circuit = circuit
        if qargs is not None:
            wide_circuit = QuantumCircuit(call.receiver.num_qubits).compose(circuit, qargs)
        call.add_run(_prepend_state(wide_circuit, call.receiver.data), {}, circuit)
    else:
        call.reject_setting(f"an initial state that is a {type(call.receiver).__name__}")


def _prepend_state(circuit: QuantumCircuit, state: Any) -> QuantumCircuit:
    amplitudes = np.asarray(state, dtype=complex)
    indices = np.flatnonzero(amplitudes).tolist()
    if indices == [0]:
        return circuit
    preparation = QuantumCircuit(circuit.num_qubits)
    if indices[1:]:
        preparation.append(StatePreparation(amplitudes, normalize=True), preparation.qubits)
    else:
        preparation.x([qubit for qubit in range(circuit.num_qubits) if indices[0] >> qubit & 1])
    return circuit.compose(preparation, front=True)


def normalize_circuit(circuit: QuantumCircuit, untranslatable: list[str], _notes: list[str]) -> list[Any]:
    instruction_names = sorted(name for name in circuit.count_ops() if name.startswith("save_expval"))
    untranslatable += [
        f"the observable of {name}, since a script prints counts" for name in instruction_names
    ]
    return [circuit]


HOOKS = Hooks(
    copy_circuit,
    skip_pass,
    read_execution,
    normalize_circuit,
    stub_passes=_STUB_PASSES,
    stub_parameters=_STUB_PARAMETERS,
)
