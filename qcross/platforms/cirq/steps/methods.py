"""Methods and protocols that act on a whole circuit."""

from functools import partial

from qcross.platforms import Transform
from qcross.platforms.cirq import features
from qcross.platforms.cirq.contracts import EXACT, SYNTHESIS
from qcross.platforms.cirq.features import CLASSICAL, MEASURE, NON_UNITARY, SUBCIRCUITS, SYMBOLS
from qcross.platforms.cirq.steps import expected_programs, preconditions
from qcross.platforms.step_builders import DEFAULT_FALSE, Choices, make_constant_arguments
from qcross.program.editing import get_unused_name, measure_all

KEY_DEPENDENCIES = ("BitMaskKeyCondition.replace_key", "KeyCondition.replace_key")
"""The dependencies of a step that renames keys, or that wraps operations in a sub-circuit and unrolls it."""
_SUBCIRCUIT_KEY_STEPS = [f"{name}-in-sub-circuits" for name in KEY_DEPENDENCIES]
BASE_STEPS = (*_SUBCIRCUIT_KEY_STEPS, "resolve_parameters", "decompose_once", "decompose")
"""Unrolling a sub-circuit replaces its keys, and Cirq resolves or decomposes whatever it cannot use directly."""

REPLACE_KEY_STEPS = tuple(
    Transform(
        name + suffix, call="methods.replace_keys", contract=EXACT, since=since, check_precondition=check
    )
    for suffix, check in (("", None), ("-in-sub-circuits", preconditions.check_has_subcircuit))
    for name, since in zip(KEY_DEPENDENCIES, ("1.5", ""), strict=True)
)

_SPLITS: Choices = {"quarters": (2, 1, 3)}
_make_step = partial(Transform, relation="circuit-method", call="methods.rebuild_circuit", contract=EXACT)
_make_binding = partial(_make_step, requires=SYMBOLS)
_make_join = partial(_make_step, call="methods.split_and_join", options=_SPLITS)
_make_decomposition = partial(_make_step, contract=SYNTHESIS, rejects=features.WHILE)
_make_key_method = partial(_make_step, depends_on=KEY_DEPENDENCIES)
_make_key_renamer = partial(_make_key_method, requires=MEASURE)
_SLICES: Choices = {**_SPLITS, "length": (1, 3, 100)}
_make_insert = partial(_make_step, call="methods.reinsert_moments", options=_SLICES)

STEPS = (
    _make_step(
        "CircuitOperation.repeat",
        call="methods.repeat_tail",
        options={"length": range(1, 9), "ids": DEFAULT_FALSE},
        get_expected_program=expected_programs.repeat_tail,
        requires=features.IF,
        # With repetition ids, each repetition's key has only that repetition's records.
        rejects=SUBCIRCUITS | {"earlier-record"},
        max_qubits=5,
    ),
    _make_binding(
        "resolve_parameters",
        call="methods.resolve_parameters",
        options={"once": DEFAULT_FALSE},
        relation="parameters",
        removes=SYMBOLS | {"formula"},
        postconditions={"No parameter is left.": "methods.is_resolved"},
    ),
    _make_binding(
        "resolve_parameters-to-scalars",
        call="methods.resolve_to_scalars",
        options={"scalar": ("np.float64", "sympy.Float", "sympy.Rational")},
        weight=0.4,
    ),
    _make_binding("resolve_parameters-in-part", call="methods.resolve_subset", options={"start": (0, 1)}),
    _make_binding("resolve_parameters-by-formula", call="methods.resolve_by_formula"),
    _make_step("flatten", call="methods.flatten_formulas", requires=SYMBOLS),
    _make_step(
        "measure_all",
        call="methods.measure_all",
        arguments={"key": lambda program, _: get_unused_name(program, "all")},
        component="measure",
        relation="",
        get_expected_program=lambda program, _: measure_all(program, "all"),
    ),
    _make_step(
        "measure_last",
        component="Circuit",
        relation="",
        get_expected_program=expected_programs.move_measurements_last,
        rejects=CLASSICAL | SUBCIRCUITS,
    ),
    _make_step("Circuit.freeze", weight=0.2),
    _make_join("Circuit.__add__"),
    _make_join("Circuit.__radd__"),
    _make_join("Circuit.append", options={**_SPLITS, "strategy": ("EARLIEST", "INLINE", "NEW_THEN_INLINE")}),
    _make_join("Circuit.concat_ragged", options={**_SPLITS, "align": ("", "right", "first")}),
    _make_insert("Circuit.insert", options={**_SLICES, "strategy": ("INLINE", "NEW_THEN_INLINE", "NEW")}),
    # These two fill existing moments, so by design a longer sequence would interleave with later operations.
    _make_insert("Circuit.insert-earliest", options={**_SLICES, "length": (1,)}),
    _make_insert("Circuit.batch_insert", options={**_SLICES, "length": (1,)}),
    _make_insert("Circuit.insert-latest", arguments=make_constant_arguments(strategy="LATEST"), since="1.7"),
    _make_insert("Circuit.insert_at_frontier"),
    _make_insert("Circuit.insert_into_range"),
    _make_step("Circuit.batch_insert_into", weight=0.3),
    # Factors are defined by qubits alone, so a global phase belongs to none, and keys do not connect them.
    _make_step("Circuit.zip", contract=SYNTHESIS),
    _make_step("Circuit.factorize", contract=SYNTHESIS, rejects=CLASSICAL | {"rewritten-bit"}),
    _make_step(
        "Circuit.__mul__", get_expected_program=expected_programs.repeat_program, max_qubits=4, weight=0.2
    ),
    _make_step("inverse", get_expected_program=expected_programs.invert_program, rejects=NON_UNITARY),
    _make_step(
        "controlled_by",
        call="methods.add_control",
        outputs=("circuit", "qubits"),
        options={"value": (1, 0)},
        get_expected_program=expected_programs.add_control,
        rejects=NON_UNITARY,
        max_qubits=6,
    ),
    _make_join("CircuitOperation", options={"quarters": (0, 1, 2)}, weight=0.3),
    _make_key_method("CircuitOperation.mapped_circuit", options={"deep": DEFAULT_FALSE}, weight=2),
    _make_decomposition(
        "decompose",
        options={"structured": DEFAULT_FALSE},
        check_precondition=preconditions.check_decomposed_size,
        weight=3,
    ),
    _make_decomposition("decompose_once", weight=2),
    _make_step("Circuit.transform_qubits", call="methods.transform_qubits", outputs=("circuit", "qubits")),
    _make_key_renamer(
        "with_measurement_key_mapping",
        call="methods.rename_keys",
        arguments={"key_map": expected_programs.get_key_rotation},
        get_expected_program=expected_programs.rotate_keys,
        check_precondition=preconditions.check_unscoped_keys,
    ),
    # The conditions in a sub-circuit are bound only when Cirq rescopes them.
    _make_key_renamer(
        "with_key_path_prefix", rename_bit=lambda bit: (f"outer:{bit[0]}", bit[1]), rejects=SUBCIRCUITS
    ),
    _make_step(
        "Circuit.with_noise",
        get_expected_program=expected_programs.add_noise,
        rejects=features.NO_NOISE_MODEL,
        max_qubits=3,
        weight=0.3,
    ),
)
