"""Interprets a script's calls to Cirq."""

from typing import Any

import cirq
import numpy as np

from qcross.platforms.cirq.runtime.importer import copy_circuit
from qcross.runtime.capture.calls import InterceptedCall
from qcross.runtime.capture.hooks import Hooks

_STUB_PARAMETERS = {
    "run": ("program", "param_resolver", "repetitions"),
    "run_sweep": ("program", "params", "repetitions"),
    "run_batch": ("programs", "params_list", "repetitions"),
}

_STABILIZER_SIMULATORS = (cirq.CliffordSimulator, cirq.StabilizerSampler)
_EXACT_SIMULATORS = (cirq.Simulator, cirq.DensityMatrixSimulator, *_STABILIZER_SIMULATORS)
_IRRELEVANT_ARGUMENTS = """
    repetitions seed dtype num_samples permit_terminal_measurements ignore_terminal_measurements
    ignore_measurement_results name target processor_id processor_ids program_id job_id run_name device_config_name
"""


def skip_pass(call: InterceptedCall) -> Any:
    if not call.circuits:
        return NotImplemented
    circuit = call.circuits[0].unfreeze(copy=True)
    mapping = {qubit: qubit for qubit in circuit.all_qubits()}
    return (circuit, mapping, dict(mapping)) if call.name == "route_circuit" else circuit


def read_execution(call: InterceptedCall) -> None:
    if call.name.startswith("expectation_from") or call.pop_argument("observables") is not None:
        call.reject_setting("the observables of an expectation value, since a script prints counts")
    if not call.circuits:
        call.arguments.clear()
        return
    simulator = None if call.is_stub or isinstance(call.receiver, cirq.AbstractCircuit) else call.receiver
    if simulator is not None and type(simulator) not in _EXACT_SIMULATORS:
        call.reject_setting(f"the sampler {type(simulator).__name__}, which may have a noise model")
    for noise in (call.pop_argument("noise"), getattr(simulator, "noise", None)):
        if noise is not None and noise is not cirq.NO_NOISE:
            call.reject_setting("the noise model in `noise`")
    call.pop_argument("program", "programs", "circuit", "circuits", *_IRRELEVANT_ARGUMENTS.split())
    sweep = call.pop_argument("param_resolver", "params")
    if call.is_stub and isinstance(sweep, int):  # IonQ's `run` takes `repetitions` as its second argument.
        sweep = None
    sweeps = call.pop_argument("params_list") or [sweep] * len(call.circuits)
    qubit_order, state = call.pop_argument("qubit_order"), call.pop_argument("initial_state")
    for circuit, sweep in zip(call.circuits, sweeps, strict=True):
        prepared_circuit = _prepare_circuit(call, circuit, qubit_order, state)
        names = cirq.parameter_names(circuit)
        for resolver in list(cirq.to_resolvers(sweep)) or [cirq.ParamResolver()]:
            values: dict[str, Any] = {name: resolver.value_of(name) for name in names}
            pairs = (pair for pair in values.items() if not getattr(pair[1], "free_symbols", ()))
            call.add_run(prepared_circuit, {name: [value] for name, value in pairs}, circuit)


def _prepare_circuit(call: InterceptedCall, circuit: Any, qubit_order: Any, state: Any) -> Any:
    """Prepend the preparation of `state`, and number the qubits in `qubit_order` if that is not Cirq's default."""
    qubit_order = cirq.QubitOrder.DEFAULT if qubit_order is None else qubit_order
    qubits = cirq.QubitOrder.as_qubit_order(qubit_order).order_for(circuit.all_qubits())
    preparation = _build_preparation(call, qubits, state)
    if list(qubits) == sorted(circuit.all_qubits()):
        return cirq.Circuit(preparation) + circuit if preparation else circuit
    idle_qubits = [qubit for qubit in qubits if qubit not in circuit.all_qubits()]
    idle_gates = [cirq.IdentityGate(qid_shape=(qubit.dimension,)).on(qubit) for qubit in idle_qubits]
    qubit_mapping = dict(zip(qubits, cirq.LineQid.for_qid_shape(cirq.qid_shape(qubits)), strict=True))
    full_circuit = cirq.Circuit(idle_gates, preparation) + circuit
    return full_circuit.unfreeze().transform_qubits(qubit_mapping.__getitem__)


def _build_preparation(call: InterceptedCall, qubits: Any, state: Any) -> list[cirq.Operation]:
    is_index = isinstance(state, int | np.integer)
    if state is None or (is_index and state == 0):
        return []
    if set(cirq.qid_shape(qubits)) != {2}:
        call.reject_setting("an `initial_state` of qudits")
        return []
    if not is_index:
        try:
            vector: Any = cirq.to_valid_state_vector(state, len(qubits), dtype=np.complex128, atol=1e-6)
        except (TypeError, ValueError):
            vector = None
        if vector is None:  # Cirq returns None for a density matrix.
            call.reject_setting("an `initial_state` that is not a normalized state vector")
            return []
        state, *other_indices = np.flatnonzero(vector)
        if other_indices:
            return [cirq.StatePreparationChannel(vector).on(*qubits)]
    bits = cirq.big_endian_int_to_digits(int(state), digit_count=len(qubits), base=2)
    return [cirq.X(qubit) for qubit, bit in zip(qubits, bits, strict=True) if bit]


HOOKS = Hooks(copy_circuit, skip_pass, read_execution, stub_parameters=_STUB_PARAMETERS)
