"""The properties of results, outcome arrays and distributions, against the samples that they hold."""

from qcross.platforms.pytket.runtime.api.circuits import get_qubit_count
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.references import Reference, Variables, declare_reference_property


def _get_bit_count(builder: ScriptBuilder) -> int:
    return builder.get_shared(
        "bit_count", lambda: builder.sample_from((2, 3, 1, 4, 8, 9, 17, 63, 64, 65, 70))
    )


def _generate_shots(builder: ScriptBuilder) -> str:
    shape = builder.sample_from((2, 5, 20, 300)), _get_bit_count(builder)
    data_type = builder.sample_from(("np.uint8", "int"))
    return f"np.random.default_rng({builder.sample_integer(0, 99)}).integers(2, size={shape}).astype({data_type})"


def _generate_order(builder: ScriptBuilder, size: int) -> str:
    if size > 4:
        return f"np.random.default_rng({builder.sample_integer(0, 9)}).permutation({size}).tolist()"
    return str(builder.sample_distinct(range(size), size))


_VARIABLES: Variables = {
    "shots": _generate_shots,
    "outcomes": "OutcomeArray.from_readouts(shots)",
    "count_rows": "lambda rows: collections.Counter(map(tuple, np.asarray(rows).tolist()))",
    "bit_order": lambda builder: _generate_order(builder, _get_bit_count(builder)),
    "bits": "[Bit(index) for index in bit_order]",
    "columns": lambda builder: (
        _generate_order(builder, _get_bit_count(builder)) + builder.sample_from(("", "[:1]", "[:2]"))
    ),
    "selected_bits": "[bits[index] for index in columns]",
    "measured": lambda builder: (
        f"BackendResult(c_bits=bits, {builder.sample_from(('shots=outcomes', 'counts=outcomes.counts()'))})"
    ),
    "sampled": "BackendResult(c_bits=bits, shots=outcomes)",
    "postprocessing": "Circuit(0, len(bits)).add_c_transform([1, 0], bits[:1])",
    "flipped_shots": "shots ^ (np.arange(len(bits)) == 0)",
    "is_big_endian": lambda builder: str(not builder.sample_boolean()),
    "integers": "[int(''.join(map(str, row if is_big_endian else row[::-1])), 2) for row in shots.tolist()]",
    "width": lambda builder: str(get_qubit_count(builder)),
    "unitary": lambda builder: (
        f"np.array({values.generate_unitary(builder, 2 ** get_qubit_count(builder))}, dtype=complex)"
    ),
    "state": "unitary[:, 0]",
    "stored_order": lambda builder: _generate_order(builder, get_qubit_count(builder)),
    "order": lambda builder: _generate_order(builder, get_qubit_count(builder)),
    "qubits": "[Qubit(index) for index in stored_order]",
    "selected_qubits": "[qubits[index] for index in order]",
    "indices": "np.arange(2**width).reshape([2] * width).transpose(order).ravel()",
    "moved_indices": "np.argsort(indices)",
    "probabilities": "abs(state) ** 2",
    "weights": "shots[:, 0] + 2.5 * shots[:, -1]",
    "get_weight": "lambda row: row[0] + 2.5 * row[-1]",
    "empirical": "EmpiricalDistribution(count_rows(shots))",
    "exact": "ProbabilityDistribution({row: count / len(shots) for row, count in count_rows(shots).items()})",
    "nodes": "[Node(index) for index in stored_order]",
    "split_index": lambda builder: str(builder.sample_integer(0, 3)),
    "corrector": "SpamCorrecter([subset for subset in (nodes[:split_index], nodes[split_index:]) if subset])",
    "measurement": "Circuit(0, width)\nfor index in order:\n    measurement.add_qubit(nodes[index])\n"
    "    measurement.Measure(nodes[index], Bit(index))",
    # Each node has its own error rate, and the counts are exact.
    "get_error_rate": "lambda node: 0.03 * (1 + node.index[0])",
    "is_excited": "lambda source, node: any(node in item.qubits for item in source.commands_of_type(OpType.X))",
    "compute_probability": "lambda source, row: np.prod(["
    "abs(get_error_rate(node) - (row[bit.index[0]] == is_excited(source, node))) "
    "for node, bit in source.qubit_to_bit_map.items()])",
    "run_noisy": "lambda source: BackendResult(c_bits=source.bits, counts=collections.Counter({"
    "OutcomeArray.from_readouts([row]): round(1e6 * compute_probability(source, row)) "
    "for row in np.ndindex(*[2] * width)}))",
}
_SELECTED_COUNTS = "count_rows(shots[:, columns])"
_STATE_RESULT = "BackendResult(q_bits=qubits, state=state)"
_FIRST_ROWS = "shots[shots[:, 0] == shots[0, 0]]"
_REFERENCES = (
    Reference("OutcomeArray.to_readouts OutcomeArray.from_readouts", "outcomes.to_readouts()", "shots"),
    Reference("OutcomeArray.to_readout", "outcomes[:1].to_readout()", "shots[0]"),
    Reference(
        "OutcomeArray.to_intlist", "[int(item) for item in outcomes.to_intlist(is_big_endian)]", "integers"
    ),
    Reference(
        "OutcomeArray.from_ints",
        "OutcomeArray.from_ints(integers, shots.shape[1], is_big_endian).to_readouts()",
        "shots",
    ),
    Reference(
        "OutcomeArray.counts readout_counts",
        "pytket.utils.readout_counts(outcomes.counts())",
        "count_rows(shots)",
    ),
    Reference(
        "OutcomeArray.choose_indices", "outcomes.choose_indices(columns).to_readouts()", "shots[:, columns]"
    ),
    Reference(
        "OutcomeArray.from_dict OutcomeArray.to_dict",
        "OutcomeArray.from_dict(outcomes.to_dict()).to_readouts()",
        "shots",
    ),
    Reference(
        "OutcomeArray.__reduce__ OutcomeArray.to_dict",
        "pickle.loads(pickle.dumps(outcomes)).to_dict()",
        "outcomes.to_dict()",
        unconfirmed_reason="OutcomeArray documents serialization by to_dict, but not by pickle.",
    ),
    Reference("BackendResult.get_bitlist", "measured.get_bitlist()", "bits"),
    Reference("BackendResult.get_qbitlist", f"{_STATE_RESULT}.get_qbitlist()", "qubits"),
    Reference("BackendResult.get_shots", "sampled.get_shots(selected_bits)", "shots[:, columns]"),
    Reference(
        "BackendResult.get_shots",
        "sampled.get_shots(basis=BasisOrder.dlo)",
        "shots[:, np.argsort(bit_order)[::-1]]",
    ),
    Reference(
        "BackendResult.get_shots",
        "sampled.get_shots(selected_bits, ppcirc=postprocessing)",
        "flipped_shots[:, columns]",
    ),
    Reference(
        "BackendResult.get_result",
        "sampled.get_result(selected_bits).shots.to_readouts()",
        "shots[:, columns]",
    ),
    Reference("BackendResult.get_counts", "measured.get_counts(selected_bits)", _SELECTED_COUNTS),
    Reference(
        "BackendResult.get_counts", "measured.get_counts()", "count_rows(shots[:, np.argsort(bit_order)])"
    ),
    Reference(
        "BackendResult.get_counts",
        "measured.get_counts(selected_bits, ppcirc=postprocessing)",
        "count_rows(flipped_shots[:, columns])",
    ),
    Reference(
        "BackendResult.get_empirical_distribution",
        "measured.get_empirical_distribution(selected_bits).as_counter()",
        _SELECTED_COUNTS,
    ),
    Reference(
        "BackendResult.get_distribution",
        "measured.get_distribution(selected_bits)[tuple(shots[0, columns])]",
        f"{_SELECTED_COUNTS}[tuple(shots[0, columns])] / len(shots)",
    ),
    Reference(
        "BackendResult.from_dict BackendResult.to_dict",
        "BackendResult.from_dict(measured.to_dict()).get_counts(selected_bits)",
        _SELECTED_COUNTS,
    ),
    Reference(
        "BackendResult.from_dict BackendResult.to_dict",
        f"BackendResult.from_dict({_STATE_RESULT}.to_dict()).get_state(qubits)",
        "state",
    ),
    Reference(
        "BackendResult.to_dict",
        "stored = BackendResult(c_bits=bits, shots=outcomes, ppcirc=postprocessing)\n"
        "BackendResult.from_dict(stored.to_dict()).get_shots(bits)",
        "flipped_shots",
    ),
    # The three getters share the code that reorders qubits.
    *(
        Reference(
            f"BackendResult.get_result BackendResult.get_{name}",
            f"BackendResult(q_bits=qubits, {name}={array}).get_{name}(selected_qubits)",
            expected,
        )
        for name, array, expected in (
            ("state", "state", "state[indices]"),
            ("unitary", "unitary", "unitary[np.ix_(indices, indices)]"),
            (
                "density_matrix",
                "np.outer(state, state.conj())",
                "np.outer(state[indices], state[indices].conj())",
            ),
        )
    ),
    Reference(
        "BackendResult.get_probability_distribution",
        f"distribution = {_STATE_RESULT}.get_probability_distribution(qubits)\n"
        "[distribution[outcome] for outcome in np.ndindex(*[2] * width)]",
        "probabilities",
    ),
    Reference(
        "BackendResult.get_debug_info",
        "debug_bits = [Bit(f'tk_DEBUG_{name}_REG_test', 0) for name in ('ZERO', 'ONE')]\n"
        "BackendResult(c_bits=debug_bits, shots=outcomes.choose_indices([0, -1])).get_debug_info()['test']",
        "np.mean((shots[:, 0] == 0) & (shots[:, -1] == 1))",
    ),
    Reference(
        "counts_from_shot_table", "pytket.utils.counts_from_shot_table(shots)", "dict(count_rows(shots))"
    ),
    Reference(
        "probs_from_counts",
        "pytket.utils.probs_from_counts(count_rows(shots))[tuple(shots[0])]",
        "exact[tuple(shots[0])]",
    ),
    Reference(
        "probs_from_state",
        "[pytket.utils.probs_from_state(state).get(outcome, 0) for outcome in np.ndindex(*[2] * width)]",
        "probabilities",
    ),
    *(
        Reference(
            name, f"pytket.utils.{name}({argument})", "np.mean([(-1) ** sum(row) for row in shots.tolist()])"
        )
        for name, argument in (
            ("expectation_from_shots", "shots"),
            ("expectation_from_counts", "count_rows(shots)"),
        )
    ),
    # The permutation is documented as the map from a qubit's current index to its new position.
    *(
        Reference(
            f"{name} BitPermuter.permute_all", f"pytket.utils.{name}({argument}, tuple(order))", expected
        )
        for name, argument, expected in (
            ("permute_qubits_in_statevector", "state", "state[moved_indices]"),
            ("permute_basis_indexing", "unitary", "unitary[moved_indices]"),
            ("permute_rows_cols_in_unitary", "unitary", "unitary[np.ix_(moved_indices, moved_indices)]"),
        )
    ),
    Reference(
        "compare_statevectors",
        "[pytket.utils.compare_statevectors(state, item) for item in (1j * state, unitary[:, 1])]",
        "[True, False]",
    ),
    Reference(
        "compare_unitaries",
        "[pytket.utils.compare_unitaries(unitary, item) for item in (1j * unitary, unitary[::-1])]",
        "[True, False]",
    ),
    Reference(
        "EmpiricalDistribution.as_counter",
        "(empirical + empirical).as_counter()",
        "count_rows([*shots, *shots])",
    ),
    Reference(
        "EmpiricalDistribution.condition",
        "empirical.condition(lambda row: row[0] == shots[0, 0]).as_counter()",
        f"count_rows({_FIRST_ROWS})",
    ),
    Reference(
        "EmpiricalDistribution.map",
        "empirical.map(lambda row: row[:1]).as_counter()",
        "count_rows(shots[:, :1])",
    ),
    Reference("EmpiricalDistribution.sample_mean", "empirical.sample_mean(get_weight)", "np.mean(weights)"),
    Reference(
        "EmpiricalDistribution.sample_variance",
        "empirical.sample_variance(get_weight)",
        "np.var(weights, ddof=1)",
    ),
    Reference("ProbabilityDistribution.expectation", "exact.expectation(get_weight)", "np.mean(weights)"),
    Reference("ProbabilityDistribution.variance", "exact.variance(get_weight)", "np.var(weights)"),
    Reference(
        "ProbabilityDistribution.from_empirical_distribution ProbabilityDistribution.as_dict",
        "ProbabilityDistribution.from_empirical_distribution(empirical).as_dict()[tuple(shots[0])]",
        "np.mean((shots == shots[0]).all(axis=1))",
    ),
    Reference(
        "ProbabilityDistribution.as_rv_discrete",
        "variable, rows = exact.as_rv_discrete()\nvariable.pmf(range(len(rows))) @ list(map(get_weight, rows))",
        "np.mean(weights)",
    ),
    Reference(
        "ProbabilityDistribution.condition",
        "exact.condition(lambda row: row[0] == shots[0, 0]).expectation(lambda row: row[-1])",
        f"np.mean({_FIRST_ROWS}[:, -1])",
    ),
    Reference("ProbabilityDistribution.map", "exact.map(lambda row: row[0])[1]", "np.mean(shots[:, 0])"),
    Reference(
        "SpamCorrecter.correct_counts SpamCorrecter.calibration_circuits SpamCorrecter.calculate_matrices "
        "SpamCorrecter.get_parallel_measure",
        "corrector.calculate_matrices([run_noisy(item) for item in corrector.calibration_circuits()])\n"
        "result = corrector.correct_counts(run_noisy(measurement), corrector.get_parallel_measure(measurement), "
        "'invert')\n"
        "result.get_counts()[(0,) * width] / 1e6",
        "1.0",
        tolerance=1e-3,
    ),
    Reference(
        "SpamCorrecter.from_dict SpamCorrecter.to_dict",
        "corrector.calculate_matrices([run_noisy(item) for item in corrector.calibration_circuits()])\n"
        "arguments = run_noisy(measurement), corrector.get_parallel_measure(measurement)\n"
        "SpamCorrecter.from_dict(corrector.to_dict()).correct_counts(*arguments) == "
        "corrector.correct_counts(*arguments)",
        "True",
    ),
    Reference(
        "binary_to_int int_to_binary",
        "[pytket.utils.spam.binary_to_int(pytket.utils.spam.int_to_binary(index, width)) for index in range(2**width)]",
        "list(range(2**width))",
    ),
    Reference(
        "convex_combination",
        "constant = ProbabilityDistribution({(1,): 1.0})\n"
        "pytket.utils.convex_combination([(exact, 0.25), (constant, 0.75)]).expectation(get_weight)",
        "0.25 * np.mean(weights) + 0.75 * 3.5",
    ),
)

PROPERTIES = (
    declare_reference_property(
        "post-processing",
        "The docstring defines the result in terms of the stored shots or amplitudes, and of the order of their units.",
        ("method", "function"),
        _VARIABLES,
        _REFERENCES,
    ),
)
