"""Transformers, transformer primitives and gauges."""

from operator import attrgetter
from typing import Any

import cirq
import numpy as np

from qcross.platforms.cirq.runtime.arguments import Keywords, Qubits, Values, to_context_keyword


def run_transformer(
    circuit: cirq.Circuit, component: str, keywords: Keywords, context: Keywords, prefix: str = ""
) -> Any:
    return attrgetter(prefix + component)(cirq)(circuit, **keywords, **to_context_keyword(context))


def stratify_circuit(circuit: cirq.Circuit, categories: str, context: Keywords) -> cirq.Circuit:
    classifiers: Any = {
        "": [],
        "cirq.XPowGate, cirq.MeasurementGate": [cirq.XPowGate, cirq.MeasurementGate],
        "lambda op: len(op.qubits) == 1": [lambda op: len(op.qubits) == 1],
    }[categories]
    return cirq.stratified_circuit(circuit, categories=classifiers, **to_context_keyword(context))


def defer_measurements(circuit: cirq.Circuit, qubits: Qubits) -> tuple[cirq.Circuit, Qubits]:
    circuit = cirq.defer_measurements(circuit)
    qubits = [*qubits, *sorted(circuit.all_qubits() - set(qubits))]
    return circuit, qubits


def run_primitive(circuit: cirq.Circuit, component: str, keywords: Keywords, context: Keywords) -> Any:
    return getattr(cirq, component)(circuit, **keywords, **context)


def run_primitive_with_callback(circuit: cirq.Circuit, component: str, context: Keywords) -> Any:
    callback = {
        "map_moments": lambda moment, _: [cirq.Moment(op) for op in moment],
        "map_operations": lambda op, _: [op, cirq.I.on_each(qid for qid in op.qubits if qid.dimension == 2)],
        "map_operations_and_unroll": lambda op, _: [
            *(cirq.I(qid) for qid in op.qubits if qid.dimension == 2),
            op,
        ],
        "merge_operations": lambda left, right: cirq.CircuitOperation(cirq.FrozenCircuit(left, right)),
        "merge_operations_to_circuit_op": lambda left, right: True,
        "merge_moments": merge_disjoint,
        "merge_moments_batch": lambda moments: (
            (moments[0], moments[1:])
            if len(moments) < 2 or (moment_union := merge_disjoint(*moments[:2])) is None
            else (moment_union, moments[2:])
        ),
    }[component]
    return getattr(cirq, component)(circuit, callback, **context)


def merge_disjoint(left: cirq.Moment, right: cirq.Moment) -> cirq.Moment | None:
    has_conflict = left.operates_on(right.qubits) or any(map(cirq.is_measurement, (left, right)))
    return None if has_conflict else left + right


def apply_gauge(circuit: cirq.Circuit, component: str, seed: int, context: Keywords) -> Any:
    transformer = getattr(cirq.transformers.gauge_compiling, component)
    return transformer(circuit, prng=np.random.default_rng(seed), **to_context_keyword(context))


def apply_gauge_class(
    circuit: cirq.Circuit, component: str, keywords: Keywords, seed: int, context: Keywords
) -> Any:
    transformer = getattr(cirq.transformers.gauge_compiling, component)(**keywords)
    return transformer(circuit, rng_or_seed=np.random.default_rng(seed), **to_context_keyword(context))


def apply_gauge_sweep(circuit: cirq.Circuit, component: str, seed: int) -> Any:
    method = attrgetter(component)(cirq.transformers.gauge_compiling)
    circuit, sweep = method(circuit, N=1, prng=np.random.default_rng(seed))
    return cirq.resolve_parameters(circuit.unfreeze(), next(iter(sweep), {}))


def merge_symbolized(circuit: cirq.Circuit, values: Values) -> cirq.Circuit:
    sweep: Any = cirq.Zip(*(cirq.Points(name, [value]) for name, value in values.items()))
    circuit, sweep = cirq.merge_single_qubit_gates_to_phxz_symbolized(circuit, sweep=sweep)
    return cirq.resolve_parameters(cirq.resolve_parameters(circuit, next(iter(sweep), {})), values)
