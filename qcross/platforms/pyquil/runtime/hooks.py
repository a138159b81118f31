"""Interprets a script's calls to PyQuil."""

from typing import Any

import numpy as np

from qcross.platforms.pyquil.runtime.importer import copy_circuit
from qcross.runtime.capture.calls import InterceptedCall
from qcross.runtime.capture.hooks import Hooks

_STUB_PASSES = ("compile", "quil_to_native_quil", "native_quil_to_executable")
_STUB_PARAMETERS = {
    **dict.fromkeys(("run", "execute", "wavefunction"), ("executable", "memory_map")),
    **dict.fromkeys(
        ("run_with_memory_map_batch", "execute_with_memory_map_batch"), ("executable", "memory_maps")
    ),
    "run_and_measure": ("executable", "qubits", "trials", "memory_map"),
    "expectation": ("executable", "pauli_terms", "memory_map"),
}


def skip_pass(call: InterceptedCall) -> Any:
    return call.circuits[0].copy()


def read_execution(call: InterceptedCall) -> None:
    if call.pop_argument("pauli_terms") is not None:
        call.reject_setting("the observables in `pauli_terms`, since a script prints counts")
    if not call.is_stub:
        _check_simulator(call)
    call.pop_argument("trials")
    circuit = call.circuits[0]
    memory_types = {name: declaration.memory_type for name, declaration in circuit.declarations.items()}
    for memory_map in list(call.pop_argument("memory_maps") or [call.pop_argument("memory_map") or {}]):
        values = {name: np.ravel(numbers).tolist() for name, numbers in memory_map.items()}
        for name, numbers in values.items():
            if memory_types.get(name) == "REAL":  # Elements that `memory_map` omits default to zero.
                numbers += [0.0] * (circuit.declarations[name].memory_size - len(numbers))
            elif any(numbers):
                call.reject_setting(f"the memory map's values for {name!r}, which is not a REAL region")
        call.add_run(circuit, values)


def _check_simulator(call: InterceptedCall) -> None:
    if getattr(call.receiver, "post_gate_noise_probabilities", None):
        call.reject_setting("the noise model in `post_gate_noise_probabilities`")
    simulator = getattr(call.receiver, "wf_simulator", call.receiver)
    if call.name in ("run", "execute"):  # Both reset the state to `initial_density`, if it is set.
        state = getattr(simulator, "initial_density", None)
    else:
        state = getattr(simulator, "wf", getattr(simulator, "density", None))
    if state is not None and not np.isclose(abs(state.flat[0]), 1):
        call.reject_setting("the simulator's initial state")


HOOKS = Hooks(
    copy_circuit, skip_pass, read_execution, stub_passes=_STUB_PASSES, stub_parameters=_STUB_PARAMETERS
)
