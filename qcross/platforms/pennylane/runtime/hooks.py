"""Interprets a script's calls to PennyLane."""

import inspect
from typing import Any

import pennylane as qml

from qcross.runtime.capture.calls import InterceptedCall
from qcross.runtime.capture.hooks import Hooks

_EXACT_DEVICES = ("DefaultQubit", "DefaultMixed", "DefaultClifford", "ReferenceQubit", "LightningQubit")
_EXACT_TRANSFORMS = """
    compile cancel_inverses commute_controlled merge_rotations single_qubit_fusion unitary_to_rot undo_swaps
    remove_barrier merge_amplitude_embedding pattern_matching_optimization combine_global_phases decompose
    transpile defer_measurements dynamic_one_shot split_non_commuting split_to_single_terms broadcast_expand
    diagonalize_measurements convert_to_numpy_parameters match_relative_phase_toffoli match_controlled_iX_gate
    rowcol _simplify_transform
"""
"""The transforms that preserve the distribution of a tape's results."""
_IRRELEVANT_ARGUMENTS = """
    tapes circuits diff_method interface grad_on_execution cache cachesize max_diff device_vjp postselect_mode
    mcm_method gradient_kwargs executor_backend execution_config
"""
_STATISTICS = ("ExpectationMP", "VarianceMP", "SampleMP", "CountsMP", "ProbabilityMP")


def copy_circuit(circuit: Any) -> Any:
    return qml.tape.QuantumScript(circuit.operations, circuit.measurements, shots=circuit.shots)


def skip_pass(call: InterceptedCall) -> Any:
    transforms = list(call.args[0]) if isinstance(call.args[0], qml.CompilePipeline) else call.args[:1]
    inexact_names = _find_inexact_transforms(transforms)
    if not call.circuits:  # A transformed quantum function has no tape until it is called.
        is_function = call.args[1:] and inspect.isfunction(call.args[1])
        return call.args[1] if is_function and not inexact_names else NotImplemented
    if {"add_noise", "insert"} & set(inexact_names):  # These transforms insert channels.
        return NotImplemented
    _reject_transforms(call, inexact_names)
    is_single = not isinstance(call.args[0], qml.CompilePipeline) and call.circuits[0] is call.args[1]
    return list(map(copy_circuit, call.circuits)), lambda results: results[0] if is_single else results


def _find_inexact_transforms(transforms: Any) -> list[str]:
    functions = [transform.tape_transform for transform in transforms]
    return [
        getattr(function, "__name__", repr(function))
        for function in functions
        if not getattr(function, "__module__", "").startswith("pennylane.")
        or function.__name__ not in _EXACT_TRANSFORMS.split()
    ]


def _reject_transforms(call: InterceptedCall, names: list[str]) -> None:
    for name in names:
        is_noise = name in ("add_noise", "insert")
        call.reject_setting(
            f"the {'noise model of the ' * is_noise}transform {name}, which may change the outcome"
        )


def read_execution(call: InterceptedCall) -> None:
    device = call.pop_argument("device") or call.receiver
    if (class_name := type(device).__name__) not in _EXACT_DEVICES:
        call.reject_setting(f"the device {device.name!r} of class {class_name}, which may have a noise model")
    if getattr(device, "readout_err", None):
        call.reject_setting("the noise model in the device's `readout_prob`")
    _reject_transforms(call, _find_inexact_transforms(call.pop_argument("transform_program") or ()))
    call.pop_argument(*_IRRELEVANT_ARGUMENTS.split())
    for tape in call.circuits:
        [numeric_tape], _ = qml.transforms.convert_to_numpy_parameters(tape)
        # A measurement with no wires reports every wire of the device, in the device's order.
        measurements = [
            qml.sample(wires=device.wires) if device.wires and _is_on_all_wires(process) else process
            for process in numeric_tape.measurements
        ]
        call.add_run(numeric_tape.copy(measurements=measurements), {}, tape)


def _is_on_all_wires(process: Any) -> bool:
    return type(process).__name__ in (*_STATISTICS, "StateMP") and process.obs is None and not process.wires


def normalize_circuit(circuit: Any, untranslatable: list[str], notes: list[str]) -> list[Any]:
    """Return one tape for each broadcast value, which measures the eigenbasis of each observable."""
    [tape], _ = qml.transforms.convert_to_numpy_parameters(circuit)
    axes: dict[Any, str] = {}
    measurements, observable_processes = [], []
    for process in tape.measurements:
        kind = type(process).__name__
        if kind in ("StateMP", "DensityMatrixMP"):
            measurements.append(process)
            continue
        pauli_word = _get_pauli_word(process, tape) if kind in _STATISTICS else None
        label = _format_measurement(process)
        if pauli_word is None:
            untranslatable.append(f"the observable of {label}, which is not one Pauli product")
        elif any(axes.setdefault(wire, axis) != axis for wire, axis in pauli_word.items()):
            untranslatable.append(f"the observable of {label}, whose basis differs from an earlier one's")
        elif process.obs is not None:
            observable_processes.append(process)
            measurements.append(qml.measurements.SampleMP(wires=process.wires))
            parity_rule = f"-1 where the bits of wires {list(pauli_word)} have odd parity, and else 1"
            notes.append(f"{label} is sampled in its eigenbasis: the eigenvalue is {parity_rule}.")
        else:
            is_moment = kind in ("ExpectationMP", "VarianceMP")
            measurements.append(qml.measurements.SampleMP(obs=process.mv) if is_moment else process)
    if len(observable_processes) == len(measurements):  # With no measurement, every qubit is measured.
        measurements = []
    paulis = [getattr(qml, axis)(wire) for wire, axis in axes.items()]
    rotations = [gate for pauli in paulis for gate in pauli.diagonalizing_gates()]
    rotated_tape = qml.tape.QuantumScript([*tape.operations, *rotations], measurements)
    if idle_wires := [wire for wire in tape.wires if wire not in rotated_tape.wires]:
        rotated_tape = rotated_tape.copy(
            operations=[*rotated_tape.operations, *map(qml.Identity, idle_wires)]
        )
    return (
        list(qml.transforms.broadcast_expand(rotated_tape)[0]) if rotated_tape.batch_size else [rotated_tape]
    )


def split_observables(circuit: Any) -> tuple[Any, list[str]]:
    [tape], _ = qml.transforms.convert_to_numpy_parameters(circuit)
    readouts, descriptions = [], []
    for process in tape.measurements:
        if process.obs is None and type(process).__name__ != "DensityMatrixMP":
            readouts.append(process)
            continue
        operator = None if process.obs is None else process.obs.pauli_rep or qml.matrix(process.obs).tolist()
        text = f"{type(process).__name__} on wires {list(process.wires)} of {operator}"
        descriptions.append(" ".join(text.split()))
    identities = [qml.Identity(wire) for wire in tape.wires] if descriptions else []
    return tape.copy(operations=[*tape.operations, *identities], measurements=readouts), descriptions


def _get_pauli_word(process: Any, tape: Any) -> dict[Any, str] | None:
    """Return the measurement axis of each wire, or None unless the observable is one unscaled Pauli product."""
    if process.mv is not None:  # Arithmetic on measurement values is an observable too.
        values = process.mv if isinstance(process.mv, list | tuple) else [process.mv]
        return {} if all([result for _, result in value.items()] == [0, 1] for value in values) else None
    if process.obs is None:
        return dict.fromkeys(process.wires or tape.wires, "Z")
    terms = list((process.obs.pauli_rep or {}).items())
    return dict(terms[0][0]) if len(terms) == 1 and terms[0][1] == 1 else None


def _format_measurement(process: Any) -> str:
    text = " ".join(repr(process).split())
    return text if len(text) <= 80 else f"{text[:77]}..."


HOOKS = Hooks(copy_circuit, skip_pass, read_execution, normalize_circuit, split_observables=split_observables)
