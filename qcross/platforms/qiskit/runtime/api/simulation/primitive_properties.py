"""The properties of estimators, samplers, bit arrays and functions of counts."""

from qcross.platforms.qiskit.runtime.api.simulation.aer_checks import check_independent_samples
from qcross.platforms.qiskit.runtime.api.simulation.aer_properties import SIMULATOR
from qcross.platforms.qiskit.runtime.api.simulation.circuits import (
    add_circuit,
    generate_observable,
)
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.checks import compare_close, compare_equal
from qcross.runtime.api.surface import CheckCall, Property
from qcross.runtime.api.values import format_list

_METHODS = ("statevector", "density_matrix", "matrix_product_state", "automatic", "stabilizer")
"""Aer's table of instructions lists SaveExpectationValue, which its estimator uses, for these methods."""
_SAMPLED_TOLERANCE = 0.35
"""Seven standard deviations for coefficients that sum to 1.5, at the default of 4,096 shots, is below half of this."""


def _generate_primitive(builder: ScriptBuilder, methods: tuple[str, ...]) -> tuple[str, bool]:
    """Assign `primitive`. Return its component, and whether it accepts only Clifford circuits."""
    entry, method = builder.entry, builder.sample_from(methods)
    if entry.short_name.startswith("Backend"):
        source = f"{entry.name}(backend={SIMULATOR}(), options=dict(seed_simulator=1))"
    elif entry.name.startswith("qiskit_aer"):
        seed = "seed=1, " if "Sampler" in entry.name else ""
        builder.assign(
            "primitive", f"{entry.name}({seed}options=dict(backend_options=dict(method={method!r})))"
        )
        return f"Aer {entry.short_name}({method})", method == "stabilizer"
    else:
        source = f"{entry.name}(seed=1)"
    builder.assign("primitive", source)
    return entry.short_name, False


def _generate_estimator_check(builder: ScriptBuilder) -> CheckCall:
    component, is_clifford = _generate_primitive(builder, _METHODS)
    qubit_count = builder.sample_integer(1, 4)
    circuit = add_circuit(builder, qubit_count, is_clifford=is_clifford)
    names = (
        []
        if is_clifford
        else builder.sample_list(lambda: builder.sample_from(("b", "a", "p[10]", "p[2]")), 0, 2)
    )
    for name in dict.fromkeys(names):
        qubit = builder.sample_integer(0, qubit_count - 1)
        builder.statements.append(f"{circuit}.ry(qiskit.circuit.Parameter({name!r}), {qubit})")
    points = builder.sample_list(lambda: format_list(values.generate_real(builder) for _ in set(names)), 1, 2)
    builder.assign("points", format_list(points))
    observables = builder.sample_list(lambda: f"[{generate_observable(builder, qubit_count)}]", 1, 2)
    builder.assign("observables", format_list(observables))
    builder.assign(
        "states", f"[qiskit.quantum_info.Statevector({circuit}.assign_parameters(p)) for p in points]"
    )
    expected = "[[state.expectation_value(row[0]) for state in states] for row in observables]"
    is_sampled = "Backend" in component
    actual = f"primitive.run([({circuit}, observables, points)]).result()[0].data.evs"
    return compare_close(builder, component, actual, expected, _SAMPLED_TOLERANCE if is_sampled else 1e-6)


def _generate_sampler_check(builder: ScriptBuilder) -> CheckCall:
    """Measure a basis state into several registers, so that every sample is known."""
    component, _ = _generate_primitive(builder, _METHODS[:4])
    sizes = builder.sample_list(lambda: builder.sample_from((1, 2, 8, 9, 65)), 1, 3)
    registers = (f"qiskit.ClassicalRegister({size}, 'c{index}')" for index, size in enumerate(sizes))
    builder.assign("circuit", f"qiskit.QuantumCircuit(qiskit.QuantumRegister(3), {', '.join(registers)})")
    builder.statements += ["circuit.x(0)", "circuit.rx(qiskit.circuit.Parameter('t'), 1)"]
    bits = builder.sample_distinct(range(sum(sizes)), min(3, sum(sizes)))
    builder.statements.append(f"circuit.measure(range({len(bits)}), {bits})")
    expected, offset = {}, 0
    for index, size in enumerate(sizes):
        numbers = [sum(1 << bit for bit in bits[:count]) >> offset & (1 << size) - 1 for count in (1, 2)]
        expected[f"c{index}"], offset = [{number: 2} for number in numbers], offset + size
    data = "primitive.run([(circuit, [[0], [np.pi]], 2)]).result()[0].data"
    actual = f"{{name: [array.get_int_counts(i) for i in (0, 1)] for name, array in {data}.items()}}"
    return compare_equal(builder, component, actual, repr(expected))


def _generate_independence_check(builder: ScriptBuilder) -> CheckCall:
    _generate_primitive(builder, _METHODS[:1])
    builder.assign("circuit", "qiskit.QuantumCircuit(1)")
    builder.statements += [
        "circuit.rz(qiskit.circuit.Parameter('t'), 0)",
        "circuit.h(0)",
        "circuit.measure_all()",
    ]
    data = "primitive.run([(circuit, [[0], [1]], 80)]).result()[0].data.meas"
    return CheckCall(
        check_independent_samples, [repr(builder.entry.name), f"lambda: map({data}.get_bitstrings, (0, 1))"]
    )


_COUNTS = "{{key: {0}.count(key) for key in {0}}}"
_SELECTED = "[''.join(s[-1 - i] for i in reversed(indices)) for s in samples]"
_PARITIES = "np.mean([(-1) ** sum(s[-1 - i] == '1' for i in indices) for s in samples])"
_LABEL = "''.join('Z' if i in indices else 'I' for i in reversed(range(width)))"
_RESULT_FORMS = {
    "bitcount": ("array.bitcount().tolist()", "[s.count('1') for s in samples]"),
    "concatenate": ("{}([array.reshape(1, len(samples))] * 2).get_bitstrings(1)", "samples"),
    "concatenate_bits": (
        "{}([array, array.slice_bits(indices)]).get_bitstrings()",
        f"[high + low for high, low in zip({_SELECTED}, samples)]",
    ),
    "concatenate_shots": ("{}([array, array]).get_bitstrings()", "samples * 2"),
    "expectation_values": (f"round(float(array.expectation_values({_LABEL})), 9)", f"round({_PARITIES}, 9)"),
    "from_bool_array": ("{}([[c == '1' for c in s] for s in samples]).get_bitstrings()", "samples"),
    "from_counts": ("{}(counts, width).get_counts()", "counts"),
    "from_samples": ("{}([int(s, 2) for s in samples], width).get_bitstrings()", "samples"),
    "get_bitstrings": ("array.get_bitstrings()", "samples"),
    "get_counts": ("array.get_counts()", "counts"),
    "get_int_counts": ("array.get_int_counts()", "{int(key, 2): count for key, count in counts.items()}"),
    "postselect": (
        "array.postselect(indices, [samples[0][-1 - i] == '1' for i in indices]).get_bitstrings()",
        "[s for s in samples if all(s[-1 - i] == samples[0][-1 - i] for i in indices)]",
    ),
    "reshape": ("array.reshape(len(samples), 1).get_bitstrings()", "samples"),
    "slice_bits": ("array.slice_bits(indices).get_bitstrings()", _SELECTED),
    "slice_shots": (
        "array.slice_shots([-1 % len(samples), 0]).get_bitstrings()",
        "[samples[-1], samples[0]]",
    ),
    "to_bool_array": (
        "array.to_bool_array('little').tolist()",
        "[[c == '1' for c in s[::-1]] for s in samples]",
    ),
    "transpose": ("array.reshape(len(samples), 1, 1).transpose().get_bitstrings()", "samples"),
    "marginal_distribution": ("{}(counts, indices)", _COUNTS.format(_SELECTED)),
    "marginal_counts": ("{}(counts, indices)", _COUNTS.format(_SELECTED)),
    "marginal_memory": ("{}([hex(int(s, 2)) for s in samples], indices)", _SELECTED),
    "sampled_expectation_value": (f"round({{}}(counts, {_LABEL}), 9)", f"round({_PARITIES}, 9)"),
    "Counts": (
        "dict({}({{hex(int(key, 2)): n for key, n in counts.items()}}, memory_slots=width))",
        "counts",
    ),
    "ProbDistribution": ("{}(counts).binary_probabilities()", "counts"),
    "QuasiDistribution": ("{}(counts).binary_probabilities()", "counts"),
}
"""By short name: a use of the entry, which `{}` stands for, and the same value computed from the samples."""


def _generate_result_check(builder: ScriptBuilder) -> CheckCall:
    entry, width = builder.entry, builder.sample_from((3, 1, 2, 7, 8, 9, 16, 17, 32, 33, 64, 65, 70))
    builder.assign("width", str(width))
    patterns = builder.sample_list(
        lambda: builder.sample_from(("10", "0", "1", "011", "00001", "1101001")), 1, 4
    )
    builder.assign("samples", str([(pattern * width)[:width] for pattern in patterns]))
    indices = builder.sample_distinct(range(width), builder.sample_integer(1, min(3, width)))
    builder.assign("indices", str(sorted(indices) if entry.short_name == "marginal_counts" else indices))
    builder.assign("counts", _COUNTS.format("samples"))
    builder.assign("array", "qiskit.primitives.BitArray.from_samples(samples, width)")
    actual, expected = _RESULT_FORMS[entry.short_name]
    return compare_equal(builder, entry.name.split(".", 2)[2], actual.format(entry.name), expected)


PROPERTIES = [
    Property(
        "estimation",
        "An estimator returns the expectation value for each observable and parameter point, by broadcasting.",
        ("estimator",),
        _generate_estimator_check,
        weight=2,
    ),
    Property(
        "registers",
        "A sampler returns one BitArray for each classical register, with one row for each parameter point.",
        ("sampler",),
        _generate_sampler_check,
    ),
    Property("independence", "", ("sampler",), _generate_independence_check, weight=0.1),
    Property(
        "post-processing",
        "The docstring defines the result in terms of the samples, with bit 0 at the right end of a bitstring.",
        ("result",),
        _generate_result_check,
        lambda entry: entry.short_name in _RESULT_FORMS,
        weight=0.5,
    ),
]
