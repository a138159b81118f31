"""PennyLane's tapes, QNodes, operators and transforms in the user's process."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import pennylane as qml

from qcross.errors import BadInput
from qcross.platforms.adapter import Adapter, PauliTerms
from qcross.platforms.pennylane.runtime import importer_observables as observables
from qcross.platforms.pennylane.runtime.importer import get_wire_order

if TYPE_CHECKING:
    from qcross.program.observables import Observable

_MAX_DECOMPOSED_WIRES = 6
_READOUT_TYPES = (qml.measurements.ProbabilityMP, qml.measurements.SampleMP, qml.measurements.CountsMP)


def _unwrap_partial(function: Any) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    return (
        (function.func, function.args, function.keywords)
        if isinstance(function, partial)
        else (function, (), {})
    )


def _add_device_wires(tape: Any, wires: Any) -> Any:
    """Give `tape` the idle wires of its device, which a measurement process without wires also reports."""
    if missing_wires := [wire for wire in tape.wires if wire not in wires]:
        raise BadInput(f"The QNode uses the wire {missing_wires[0]!r}, which its device does not have.")
    measurements = [
        type(process)(wires=wires)
        if isinstance(process, _READOUT_TYPES)
        and process.obs is None
        and process.mv is None
        and not process.wires
        else process
        for process in tape.measurements
    ]
    padded_tape = tape.copy(operations=[qml.Barrier(wires), *tape.operations], measurements=measurements)
    is_complete = get_wire_order(padded_tape) == get_wire_order(tape)
    return tape.copy(measurements=measurements) if is_complete else padded_tape


class PennyLaneAdapter(Adapter):
    circuit_type = qml.tape.QuantumScript

    def get_function_parameters(self, function: Any) -> Sequence[str] | None:
        qnode, args, kwargs = _unwrap_partial(function)
        if not isinstance(qnode, qml.QNode):
            return None
        parameters = inspect.signature(partial(qnode.func, *args, **kwargs)).parameters.values()
        named_parameters = (
            item for item in parameters if item.kind not in (item.VAR_POSITIONAL, item.VAR_KEYWORD)
        )
        return [item.name for item in named_parameters if item.default is item.empty]

    def build_circuit(self, function: Any, values: Mapping[str, float]) -> Any:
        qnode, args, kwargs = _unwrap_partial(function)
        if getattr(qnode.device, "readout_err", None):
            raise BadInput("QCross cannot simulate the `readout_prob` of the QNode's device.")
        tape = qml.workflow.construct_tape(qnode, level="user")(*args, **kwargs, **values)
        [tape], _ = qml.transforms.convert_to_numpy_parameters(tape)
        if tape.batch_size is not None:
            raise BadInput(
                f"The QNode broadcasts over {tape.batch_size} values, but one circuit is required."
            )
        return _add_device_wires(tape, qnode.device.wires) if qnode.device.wires else tape

    def get_pauli_terms(self, observable: Any) -> tuple[PauliTerms, int | None] | None:
        if not isinstance(observable, qml.operation.Operator | qml.pauli.PauliWord | qml.pauli.PauliSentence):
            return None
        if (sentence := observable.pauli_rep) is None:
            if len(observable.wires) > _MAX_DECOMPOSED_WIRES:
                raise BadInput(
                    f"{observable.name} needs a matrix on {len(observable.wires)} wires; "
                    f"the limit is {_MAX_DECOMPOSED_WIRES}."
                )
            matrix, wires = qml.matrix(observable, wire_order=observable.wires), observable.wires
            sentence = qml.pauli_decompose(matrix, wire_order=wires, pauli=True, check_hermitian=False)
        return [(coefficient, dict(word)) for word, coefficient in sentence.items()], None

    def get_variables(self, circuit: Any, get_value: Callable[[str], float]) -> dict[str, Any]:
        return {"wires": get_wire_order(circuit), "expand_unknown": True}

    def get_qubit_indices(self, circuit: Any, source: Any) -> dict[Hashable, int]:
        return {wire: index for index, wire in enumerate(get_wire_order(circuit))}

    def has_observables(self, circuit: Any) -> bool:

        processes = (process for process in circuit.measurements if not observables.is_whole_state(process))
        return not all(map(observables.is_bit_readout, processes))

    def split_observables(self, circuit: Any) -> tuple[Any, list[Observable]]:

        samples = [qml.sample(process.mv) for process in circuit.measurements if process.mv is not None]
        # A final qml.state keeps the wires that only an observable uses, in their order.
        full_state = qml.measurements.StateMP(wires=circuit.wires)
        results = [observables.import_observable(process, circuit) for process in circuit.measurements]
        return circuit.copy(measurements=[full_state, *samples]), results

    def to_function(self, transform: Any, input_type: type | None) -> Any:
        if not callable(transform):
            return transform

        def transform_tape(tape: Any) -> Any:
            match result := transform([tape] if isinstance(transform, qml.CompilePipeline) else tape):
                case ([output_tape], postprocessing) if callable(postprocessing):
                    return output_tape
                case ([*tapes], postprocessing) if callable(postprocessing):
                    raise BadInput(f"The transform returns {len(tapes)} tapes, but exactly one is required.")
            return result

        return transform_tape

    def remap_qubits(self, built_circuit: Any, original: Any) -> Any:
        wires = get_wire_order(original)
        [remapped_tape], _ = qml.map_wires(built_circuit, dict(enumerate(wires)))
        # A wire without a gate would be omitted from the tape and its matrix.
        identities = [qml.Identity(wire) for wire in wires if wire not in remapped_tape.wires]
        return remapped_tape.copy(operations=[*remapped_tape.operations, *identities])


ADAPTER = PennyLaneAdapter()
