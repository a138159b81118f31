"""Transformers, transformer primitives and gauges."""

from functools import partial

from qcross.platforms import Transform
from qcross.platforms.cirq.contracts import COMMUTING, DISTRIBUTION, EXACT, SYNTHESIS, get_folding_contract
from qcross.platforms.cirq.features import CLASSICAL, MEASURE, SYMBOLS, WHILE
from qcross.platforms.cirq.steps import expected_programs, preconditions
from qcross.platforms.cirq.steps.arguments import add_keywords
from qcross.platforms.cirq.steps.methods import KEY_DEPENDENCIES
from qcross.platforms.step_builders import DEFAULT_FALSE, Choices, make_constant_arguments

_DEEP: Choices = {"deep": DEFAULT_FALSE}
CONTEXT: Choices = {**_DEEP, "ignore_tagged": DEFAULT_FALSE}
_EJECT_OPTIONS: Choices = {**CONTEXT, "parameterized": DEFAULT_FALSE}
_MERGE_OPTIONS: Choices = {**CONTEXT, "k": (1, 2, 3)}
_GAUGE_OPTIONS: Choices = {"ignore_tagged": DEFAULT_FALSE, "seed": range(100)}
_CATEGORIES = ("", "cirq.XPowGate, cirq.MeasurementGate", "lambda op: len(op.qubits) == 1")
_SCHEMAS = ("DEFAULT", "XX_PAIR", "X_XINV", "YY_PAIR", "Y_YINV")

_make_pass = partial(
    Transform, relation="single-pass", call="passes.run_transformer", options=CONTEXT, contract=EXACT
)
_make_module_pass = partial(_make_pass, arguments=make_constant_arguments(prefix="transformers."))
_make_optimization = partial(_make_pass, relation="optimization", contract=SYNTHESIS)
_make_qubit_pass = partial(_make_pass, contract=SYNTHESIS, since="1.5")
"""Creates the step of a pass that inserts qubit gates, and must leave qudits unchanged."""
_make_tag_pass = partial(_make_pass, arguments=add_keywords(target_tags={"note"}), options=_DEEP, weight=0.3)
_make_primitive = partial(_make_pass, call="passes.run_primitive")
_make_callback_primitive = partial(_make_pass, call="passes.run_primitive_with_callback")
# CircuitOperation._ensure_deterministic_loop_count raises "Cannot unroll circuit" for `repeat_until`.
_make_unroller = partial(
    _make_primitive, arguments=add_keywords(tags_to_check=None), options=_DEEP, rejects=WHILE
)
_make_gauge = partial(_make_qubit_pass, call="passes.apply_gauge", options=_GAUGE_OPTIONS, weight=0.4)
_make_gauge_class = partial(_make_gauge, call="passes.apply_gauge_class", since="1.7")
_make_gauge_sweep = partial(
    _make_gauge,
    call="passes.apply_gauge_sweep",
    options={"seed": range(100)},
    rejects=SYMBOLS,
    weight=0.2,
)

STEPS = (
    _make_optimization("eject_z", options=_EJECT_OPTIONS),
    _make_optimization("eject_phased_paulis", options=_EJECT_OPTIONS, contract=get_folding_contract),
    _make_optimization("drop_negligible_operations"),
    _make_optimization(
        "expand_composite",
        check_precondition=preconditions.check_decomposed_size,
        depends_on=KEY_DEPENDENCIES,
    ),
    _make_optimization("merge_k_qubit_unitaries", options=_MERGE_OPTIONS),
    _make_optimization("merge_single_qubit_gates_to_phased_x_and_z"),
    _make_optimization("merge_single_qubit_gates_to_phxz"),
    _make_optimization("merge_single_qubit_moments_to_phxz"),
    *map(_make_pass, ("align_left", "align_right", "drop_empty_moments")),
    _make_pass(
        "stratified_circuit", call="passes.stratify_circuit", options={**CONTEXT, "categories": _CATEGORIES}
    ),
    _make_pass(
        "synchronize_terminal_measurements",
        options={**CONTEXT, "share_moment": DEFAULT_FALSE},
        requires=MEASURE,
        weight=2,
    ),
    _make_pass(
        "drop_diagonal_before_measurement", contract=get_folding_contract, requires=MEASURE, since="1.7"
    ),
    _make_pass(
        "drop_terminal_measurements",
        options={},
        get_expected_program=expected_programs.drop_measurements,
        rejects=CLASSICAL | {"pauli-measure"},
        check_precondition=preconditions.check_terminal_measurements,
        removes=MEASURE | {"partial-measure"},
    ),
    _make_pass(
        "defer_measurements",
        call="passes.defer_measurements",
        outputs=("circuit", "qubits"),
        options={},
        contract=DISTRIBUTION,
        requires=MEASURE,
        rejects=WHILE,
        check_precondition=preconditions.check_deferrable,
        weight=2,
    ),
    _make_module_pass("lightcone_filter", options={}, contract=DISTRIBUTION, requires=MEASURE, since="1.7"),
    _make_module_pass(
        "insertion_sort_transformer", contract=COMMUTING, depends_on=("commutes",), since="1.5"
    ),
    _make_qubit_pass("add_dynamical_decoupling", options={"schema": _SCHEMAS, "any_moment": DEFAULT_FALSE}),
    _make_tag_pass("index_tags", since="1.6"),
    _make_tag_pass("remove_tags", since="1.6"),
    _make_primitive("toggle_tags", arguments=add_keywords(tags=["note"]), options=_DEEP, weight=0.3),
    _make_pass("map_clean_and_borrowable_qubits", options={}, since="1.5", weight=0.3),
    *map(_make_callback_primitive, ("map_moments", "map_operations", "map_operations_and_unroll")),
    *map(_make_callback_primitive, ("merge_operations", "merge_operations_to_circuit_op")),
    _make_primitive("merge_k_qubit_unitaries_to_circuit_op", options=_MERGE_OPTIONS),
    _make_callback_primitive("merge_moments"),
    _make_callback_primitive("merge_moments_batch", since="1.8"),
    _make_module_pass(
        "apply_lazy_args_on_circuit_operation",
        options={"keep_resolver": DEFAULT_FALSE, "keep_key_map": DEFAULT_FALSE},
        check_precondition=preconditions.check_has_subcircuit,
        since="1.8",
    ),
    _make_unroller("unroll_circuit_op"),
    *(_make_unroller(f"unroll_circuit_op_greedy_{strategy}") for strategy in ("earliest", "frontier")),
    *(_make_gauge(f"{gate}GaugeTransformer") for gate in ("CZ", "ISWAP", "SpinInversion")),
    *(_make_gauge(f"{gate}GaugeTransformer") for gate in ("SqrtCZ", "SqrtISWAP", "CPhase")),
    _make_gauge_class("CPhaseGaugeTransformerMM"),
    _make_gauge_class(
        "IdleMomentsGauge",
        options={**_GAUGE_OPTIONS, "length": (1, 2), "gauges": ("pauli", "clifford"), "ends": DEFAULT_FALSE},
    ),
    *(_make_gauge_sweep(f"{gate}GaugeTransformer.as_sweep") for gate in ("CZ", "SqrtCZ", "CPhase")),
    _make_qubit_pass(
        "merge_single_qubit_gates_to_phxz_symbolized",
        call="passes.merge_symbolized",
        options={},
        requires=SYMBOLS,
        since="1.6",
    ),
)
