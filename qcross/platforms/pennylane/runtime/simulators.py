"""Calls that execute a tape on a device."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import add, matmul
from typing import Any

import numpy as np
import pennylane as qml
from pennylane.tape import QuantumScript

from qcross.platforms.pennylane.runtime.passes import Wires, order_wires

Terms = Sequence[tuple[float, str]]


def make_word(letters: str, wires: Wires, indices: Sequence[int]) -> qml.operation.Operator:
    return reduce(matmul, [getattr(qml, letter)(wires[indices[i]]) for i, letter in enumerate(letters)])


def make_observable(terms: Terms, wires: Wires, indices: Sequence[int]) -> qml.operation.Operator:
    return reduce(
        add,
        [
            make_word(word, wires, indices) if weight == 1 else weight * make_word(word, wires, indices)
            for weight, word in terms
        ],
    )


def sample_tape(
    circuit: QuantumScript,
    wires: Wires,
    device_name: str,
    shots: int,
    seed: int,
    register_count: int,
    keywords: dict[str, str],
    has_fixed_wires: bool = False,
    is_ordered: bool = False,
) -> Counter[str]:
    if is_ordered:
        circuit = order_wires(circuit, wires)
    device = qml.device(device_name, **({"wires": wires} if has_fixed_wires else {}), seed=seed)
    [samples] = qml.execute([circuit.copy(shots=shots)], device, **keywords)
    if register_count > 1:
        samples = np.hstack([np.reshape(wire_samples, (shots, -1)) for wire_samples in samples])
    return Counter("".join(str(int(bit)) for bit in row) for row in np.reshape(samples, (shots, -1)).tolist())


def simulate_tape(
    circuit: QuantumScript,
    wires: Wires,
    device_name: str,
    process: str,
    keywords: dict[str, str],
    indices: Sequence[int] = (),
    terms: Terms = (),
    is_ordered: bool = False,
) -> Any:
    if is_ordered:
        circuit = order_wires(circuit, wires)
    if device_name == "default.clifford":
        device = qml.device(device_name, wires=wires, tableau=False)
    else:
        device = qml.device(device_name, wires=wires) if process == "state" else qml.device(device_name)
    if process in ("expval", "var"):
        measurement = getattr(qml, process)(make_observable(terms, wires, indices))
    else:
        measurement = getattr(qml, process)(wires=[wires[i] for i in indices]) if indices else qml.state()
    [result] = qml.execute([circuit.copy(measurements=[measurement])], device, **keywords)
    return result


def transform_expectation(
    circuit: QuantumScript,
    wires: Wires,
    component: str,
    indices: Sequence[int],
    terms: Terms,
    grouping: str | None = None,
    to_eigvals: bool = False,
) -> Any:
    tape = circuit.copy(measurements=[qml.expval(make_observable(terms, wires, indices))])
    if component == "split_non_commuting":
        tapes, postprocess = qml.transforms.split_non_commuting(tape, grouping_strategy=grouping)
    else:
        tapes, postprocess = getattr(qml.transforms, component)(
            tape, **{"to_eigvals": True} if to_eigvals else {}
        )
    return postprocess(qml.execute(tapes, qml.device("default.qubit")))
