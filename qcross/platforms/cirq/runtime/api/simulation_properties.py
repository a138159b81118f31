"""The properties of Cirq's simulators, sweeps and results."""

from collections.abc import Callable
from typing import Any

import cirq
import numpy as np

from qcross.platforms.cirq.runtime.api import circuit_checks, operands
from qcross.runtime.api import values
from qcross.runtime.api.assertions import assert_equal
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.checks import compare_close, compare_equal
from qcross.runtime.api.surface import CheckCall, Property
from qcross.runtime.api.values import format_list

_SINGLE_PRECISION_TOLERANCE = 1e-4


def _generate_composite_sweep(builder: ScriptBuilder, name: str) -> str:
    first, second = operands.generate_sweep(builder, "a"), operands.generate_sweep(builder, "b")
    if name == "Concat":
        return f"cirq.Concat({first}, {operands.generate_sweep(builder, 'a')}) * {second}"
    if name == "ListSweep":
        return f"cirq.ListSweep(list({first} * {second}))"
    if name in ("Linspace", "Points"):
        return f"{first} * cirq.UnitSweep * {second}"
    if builder.sample_boolean(0.3):
        second = f"{second} {builder.sample_from('*+')} {operands.generate_sweep(builder, 'c')}"
    return f"cirq.{name}({first}, {second})"


def _generate_indexing_check(builder: ScriptBuilder) -> CheckCall:
    sweep = builder.assign("sweep", _generate_composite_sweep(builder, builder.entry.short_name))
    start, stop = (builder.sample_from((None, 1, -1, 0, 2, -3, 50)) for _ in range(2))
    selection = f"slice({start}, {stop}, {builder.sample_from((None, 2, -1, -2))})"
    return CheckCall(
        circuit_checks.check_sweep_indexing, [sweep, str(builder.sample_integer(-4, 4)), selection]
    )


def _generate_simulator(builder: ScriptBuilder) -> str:
    dtype = builder.sample_from((None, "np.complex128"))
    has_dtype = any(parameter.name == "dtype" for parameter in builder.entry.parameters)
    return builder.assign(
        "simulator", builder.generate_call(None, "", noise=None, **({"dtype": dtype} if has_dtype else {}))
    )


def _generate_ordered_circuit(builder: ScriptBuilder, *, has_symbols: bool) -> None:
    """Assign `circuit` and `order`, which also has idle qubits."""
    circuit = operands.generate_circuit(builder, 3, 4)
    for name in "ab" if has_symbols else "":
        gate = builder.sample_from(("X", "H", "Z"))
        circuit += f" + cirq.{gate}(cirq.q({builder.sample_integer(0, 2)})) ** sympy.Symbol({name!r})"
        circuit += f" + {operands.generate_circuit(builder, 3, 2, 0)}"
    builder.assign("circuit", circuit)
    builder.assign("order", f"[{operands.format_qubits(builder.sample_distinct(range(3), 3))}]")


def _format_density_matrix(builder: ScriptBuilder, result: str) -> str:
    if "Density" in builder.entry.name:
        return f"{result}.final_density_matrix"
    return f"cirq.density_matrix_from_state_vector({result}.final_state_vector)"


def _generate_sweep_check(builder: ScriptBuilder) -> CheckCall:
    _generate_simulator(builder)
    _generate_ordered_circuit(builder, has_symbols=True)
    builder.assign(
        "sweep", _generate_composite_sweep(builder, builder.sample_from(("Zip", "Product", "ListSweep")))
    )
    state = "cirq.resolve_parameters(circuit, point).unitary(qubit_order=order)[:, 0]"
    builder.assign("states", f"[{state} for point in sweep]")
    methods = ("simulate_sweep", "simulate_expectation_values_sweep", "compute_amplitudes_sweep")
    method = builder.sample_from([method for method in methods if hasattr(builder.entry.value, method)])
    if method == "simulate_sweep":
        actual = (
            f"[{_format_density_matrix(builder, 'r')} for r in simulator.{method}(circuit, sweep, order)]"
        )
        expected = "[np.outer(state, state.conj()) for state in states]"
    elif method == "compute_amplitudes_sweep":
        indices = builder.sample_list(lambda: builder.sample_integer(0, 7), 1, 3)
        actual = f"simulator.{method}(circuit, {indices}, sweep, order)"
        expected = f"[state[{indices}] for state in states]"
    else:
        with builder.use_shared(qubit_count=3):
            terms = builder.sample_list(
                lambda: operands.generate_pauli_string(builder, ("1", "-0.5", "2")), 1, 3
            )
        builder.assign("observable", f"cirq.PauliSum.from_pauli_strings({format_list(terms)})")
        actual = f"simulator.{method}(circuit, observable, sweep, order)"
        expected = "[[state.conj() @ observable.matrix(order) @ state] for state in states]"
    return compare_close(
        builder, f"{builder.entry.short_name}.{method}", actual, expected, _SINGLE_PRECISION_TOLERANCE
    )


def _generate_initial_state_check(builder: ScriptBuilder) -> CheckCall:
    _generate_simulator(builder)
    _generate_ordered_circuit(builder, has_symbols=False)
    form = builder.sample_from(("index", "vector", "tensor", "digits"))
    if form in ("vector", "tensor"):
        builder.assign("state", f"({values.generate_state(builder, 8)}).astype(complex)")
        initial_state = "state.copy()" if form == "vector" else "state.reshape(2, 2, 2).copy()"
    else:
        index = builder.sample_integer(0, 7)
        builder.assign("state", f"np.eye(8)[{index}]")
        initial_state = str(index if form == "index" else [int(digit) for digit in f"{index:03b}"])
    builder.assign("final_state", "circuit.unitary(qubit_order=order) @ state")
    result = f"simulator.simulate(circuit, qubit_order=order, initial_state={initial_state})"
    actual, expected = _format_density_matrix(builder, result), "np.outer(final_state, final_state.conj())"
    return compare_close(
        builder, f"{builder.entry.short_name}.simulate", actual, expected, _SINGLE_PRECISION_TOLERANCE
    )


def _generate_deterministic_run_check(builder: ScriptBuilder) -> CheckCall:
    """Flip qubits by swept exponents, so that every sample is known."""
    _generate_simulator(builder)
    count = builder.sample_integer(1, 3)
    points = builder.sample_list(lambda: values.generate_bits(builder, count), 1, 3)
    builder.assign("qubits", f"cirq.LineQubit.range({count})")
    gates = "[cirq.X(qubit) ** sympy.Symbol(f's{qubit.x}') for qubit in qubits]"
    suffix = builder.sample_from(("", ", cirq.I.on_each(qubits)"))
    builder.assign("circuit", f"cirq.Circuit({gates}, cirq.measure(qubits, key='m'){suffix})")
    builder.assign("sweep", str([{f"s{index}": bit for index, bit in enumerate(point)} for point in points]))
    call = builder.sample_from(
        ("run_sweep(circuit, sweep, 2)", "run_batch([circuit] * 2, [sweep] * 2, 2)[1]")
    )
    actual = f"[result.measurements['m'] for result in simulator.{call}]"
    return compare_close(
        builder, f"{builder.entry.short_name}.run_sweep", actual, str([[point] * 2 for point in points])
    )


def check_seeds(component: str, create_simulator: Callable[[int], Any], circuit: cirq.Circuit) -> None:
    """Two runs of 64 fair bits agree by chance with probability 2 ** -64."""
    simulators = create_simulator(1), create_simulator(1), create_simulator(2)
    runs = [simulator.run(circuit, repetitions=64).records["m"] for simulator in (*simulators, simulators[0])]
    equalities = [bool(np.array_equal(runs[0], run)) for run in runs[1:]]
    description = "repeats its samples for the wrong one of: the same seed, another seed, a second run"
    assert_equal(component, description, equalities, [True, False, False])


def _generate_seed_check(builder: ScriptBuilder) -> CheckCall:
    suffix = builder.sample_from(
        ("", ", cirq.X(cirq.q(0))", ", cirq.X(cirq.q(1)).with_classical_controls('m')")
    )
    builder.assign("circuit", f"cirq.Circuit(cirq.H(cirq.q(0)), cirq.measure(cirq.q(0), key='m'){suffix})")
    seed = builder.sample_from(("seed", "np.random.RandomState(seed)"))
    simulator = f"lambda seed: {builder.generate_call(noise=None, seed=seed)}"
    return CheckCall(check_seeds, [repr(builder.entry.short_name), simulator, "circuit"])


_INTEGERS = "[int(''.join(map(str, row)), 2) for row in bits.astype(int)]"
_RESULT_FORMS = {
    "histogram": ("dict(result.histogram(key='m'))", "{n: integers.count(n) for n in integers}"),
    "multi_measurement_histogram": (
        "dict(result.multi_measurement_histogram(keys=['m']))",
        "{(n,): integers.count(n) for n in integers}",
    ),
    "data": ("[int(n) for n in result.data['m']]", "integers"),
    "__add__": ("(result + result).measurements['m'].tolist()", "bits.tolist() * 2"),
    "records": ("result.records['m'][:, 0].tolist()", "bits.tolist()"),
    "_json_dict_": (
        "cirq.read_json(json_text=cirq.to_json(result)).measurements['m'].tolist()",
        "bits.tolist()",
    ),
}


def _generate_result_check(builder: ScriptBuilder) -> CheckCall:
    shape = builder.sample_from((1, 3, 9)), builder.sample_from((1, 2, 8, 9, 31, 32, 33, 63, 64, 65, 130))
    dtype = builder.sample_from(("np.int8", "np.uint8", "bool", "np.int64"))
    builder.assign(
        "bits",
        f"np.random.default_rng({builder.sample_integer(0, 9)}).integers(2, size={shape}).astype({dtype})",
    )
    builder.assign("integers", _INTEGERS)
    builder.assign("result", f"{builder.entry.name}(params=cirq.ParamResolver(), measurements={{'m': bits}})")
    method = builder.sample_from(list(_RESULT_FORMS))
    return compare_equal(builder, f"Result.{method}", *_RESULT_FORMS[method])


_STATE_SIMULATORS = ("Simulator", "DensityMatrixSimulator")

PROPERTIES = [
    Property("sweep indexing", "A Sweep is a sequence of resolvers.", ("sweep",), _generate_indexing_check),
    Property(
        "sweep",
        "A method that takes a sweep returns one result for each resolver, as if the circuit were resolved.",
        ("simulator",),
        _generate_sweep_check,
        lambda entry: entry.short_name in _STATE_SIMULATORS,
        weight=2,
    ),
    Property(
        "initial state",
        "An initial_state is a basis index, a list of digits, or an array of amplitudes (cirq.STATE_VECTOR_LIKE).",
        ("simulator",),
        _generate_initial_state_check,
        lambda entry: entry.short_name in _STATE_SIMULATORS,
    ),
    Property(
        "swept samples",
        "Sampler.run_sweep and run_batch return one result for each resolver, in order.",
        ("simulator",),
        _generate_deterministic_run_check,
        weight=0.3,
    ),
    Property(
        "seed",
        "A simulator's seed determines its random numbers, and successive runs continue the sequence.",
        ("simulator",),
        _generate_seed_check,
        lambda entry: any(parameter.name == "seed" for parameter in entry.parameters),
        weight=0.3,
    ),
    Property(
        "result",
        "The docstrings of cirq.Result define its views as the big-endian integers of the measured bits.",
        ("result",),
        _generate_result_check,
    ),
]
