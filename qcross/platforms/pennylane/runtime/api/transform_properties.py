"""The properties of transforms."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from qcross.platforms.pennylane.runtime.api import operands
from qcross.platforms.pennylane.runtime.api import transform_checks as checks
from qcross.platforms.pennylane.runtime.api.circuits import (
    format_tape,
    generate_measurements,
    generate_operations,
    get_circuit_wires,
)
from qcross.platforms.pennylane.runtime.api.context import generate_array
from qcross.platforms.pennylane.runtime.api.measurement_checks import SHOT_COUNT
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.surface import CheckCall, CheckFunction, Property

TapeGenerator = Callable[[ScriptBuilder], list[str]]
"""Returns the tape, and any further arguments of the check."""

_EQUIVALENCE_PATTERN = re.compile(
    r"optimi[sz]|cancel|merge|decompos|synthesi|simplif|fuse|combine|remove|compile", re.I
)
_SMALL_GATES = [name for name, (wire_count, _) in operands.GATE_ARITIES.items() if wire_count < 3]
_ROTATIONS = [name for name, (_, parameter_count) in operands.GATE_ARITIES.items() if parameter_count == 1]
_ROTATION_SET = "['RX', 'RY', 'RZ', 'CNOT', 'GlobalPhase']"
_PAULI_FORMS = ("word", "scaled", "sum", "Hamiltonian")


def _make_tape_generator(
    *gate_names: str, shots: int | None = None, **measurement_options: object
) -> TapeGenerator:
    def generate_tape(builder: ScriptBuilder) -> list[str]:
        measurements = generate_measurements(builder, **measurement_options)  # type: ignore[arg-type]
        return [format_tape(generate_operations(builder, gate_names), measurements, shots=shots)]

    return generate_tape


def _generate_commuting_tape(builder: ScriptBuilder, shots: int | None = None) -> list[str]:
    """Return a tape whose observables share one basis on each wire."""
    wires = get_circuit_wires(builder)
    factors = [f"pennylane.{builder.sample_from('ZXY')}({wire!r})" for wire in wires]

    def generate_word() -> str:
        return " @ ".join(builder.sample_distinct(factors, builder.sample_integer(1, 3)))

    forms = (
        "expval({})",
        "var({})",
        "expval(0.5 * {} - {})",
        "expval({} + 2 * pennylane.I({wire!r}))",
        "probs(op={})",
    )
    measurements = builder.sample_list(
        lambda: (
            "pennylane." + builder.sample_from(forms).format(generate_word(), generate_word(), wire=wires[0])
        ),
        1,
        3,
    )
    return [format_tape(generate_operations(builder), measurements, shots=shots)]


def _generate_batched_tape(builder: ScriptBuilder) -> list[str]:
    wires, batch_size = get_circuit_wires(builder), builder.sample_from((3, 2, 1))
    gates = [
        f"pennylane.{name}({generate_array(builder, [batch_size])}, {wires[:count]})"
        for name, count in (("RY", 1), ("CRX", 2))
    ]
    gates += generate_operations(builder, operands.CLIFFORD_GATES)
    trainable = [] if builder.entry.short_name == "batch_input" else [0, 1]
    return [format_tape(gates, generate_measurements(builder, forms=["word"]), trainable_params=trainable)]


def _generate_dynamic_tape(builder: ScriptBuilder, shots: int | None = None) -> list[str]:
    control, *targets = get_circuit_wires(builder)
    gates, gate = generate_operations(builder, _SMALL_GATES), operands.generate_gate(builder, targets)
    measurement = f"pennylane.expval({operands.generate_pauli_word(builder, targets, 'ZXY')})"
    value = builder.sample_integer(0, 1)
    condition = f"pennylane.measure({control!r}, reset={builder.sample_boolean()}) == {value}"
    body = values.format_list([*gates, f"pennylane.cond({condition}, lambda: {gate})()", measurement])
    reference = format_tape([*gates, f"pennylane.ctrl({gate}, [{control!r}], [{value}])"], [measurement])
    return [f"pennylane.tape.make_qscript(lambda: {body}, shots={shots})()", reference]


def _generate_allocating_tape(builder: ScriptBuilder) -> list[str]:
    control, target = get_circuit_wires(builder)[:2]
    gates, measurements = generate_operations(builder, _SMALL_GATES), generate_measurements(builder)
    copy_gate, phase_gate = f"pennylane.CNOT([{control!r}, w[0]])", f"pennylane.CRY(0.7, [w[0], {target!r}])"
    body = f"[{copy_gate}, {phase_gate}, {copy_gate}, pennylane.deallocate(w)]"
    block = f"(lambda w: {body})(pennylane.allocate(1, restored=True))"
    count = builder.sample_integer(1, 2)
    reference = format_tape([*gates, *[f"pennylane.CRY(0.7, {[control, target]})"] * count], measurements)
    return [
        f"pennylane.tape.make_qscript(lambda: {values.format_list([*gates, *[block] * count, *measurements])})()",
        reference,
    ]


def _generate_embedding_tape(builder: ScriptBuilder) -> list[str]:
    wires = builder.sample_distinct(get_circuit_wires(builder), 3)
    embeddings = [
        f"pennylane.AmplitudeEmbedding({values.generate_state(builder, 2 ** len(part))}, {part})"
        for part in (wires[:1], wires[1:])
    ]
    return [format_tape([*embeddings, *generate_operations(builder)], generate_measurements(builder))]


def _generate_cut_tape(builder: ScriptBuilder) -> list[str]:
    first, second, third = get_circuit_wires(builder)[:3]
    gates = [f"pennylane.CRY(0.9, {[second, first]})", *operands.generate_gates(builder, [first, second], 4)]
    gates += [
        f"pennylane.WireCut({second!r})",
        f"pennylane.CRX(0.7, {[second, third]})",
        *operands.generate_gates(builder, [second, third], 3),
    ]
    if builder.entry.short_name == "cut_circuit_mc":
        return [format_tape(gates, [f"pennylane.sample(wires={[first, third]})"], shots=5)]
    return [
        format_tape(
            gates,
            [f"pennylane.expval({operands.generate_pauli_word(builder, [first, second, third], 'ZXY')})"],
        )
    ]


def _generate_trainable_tape(
    builder: ScriptBuilder, names: Sequence[str] = ("expval",), max_count: int = 1
) -> tuple[str, int]:
    """Return a tape, and the number of its trainable parameters, which are those of some gates."""
    wires = get_circuit_wires(builder)
    rotations = operands.generate_gates(builder, wires, 3, _ROTATIONS)
    gates = [
        f"pennylane.{name}({wire!r})"
        for name, wire in zip(("Hadamard", "SX", "Hadamard", "SX"), wires, strict=False)
    ]
    for rotation in rotations:
        gates += [rotation, operands.generate_gate(builder, wires, (*operands.CLIFFORD_GATES, "T"))]
    is_partial = builder.sample_boolean(0.3)
    indices = sorted(builder.sample_distinct(range(len(rotations)), max(1, len(rotations) - is_partial)))
    measurements = generate_measurements(builder, names, ("word", "Hermitian", "sum", "Projector"), max_count)
    measurements = [source.replace("probs(op=", "expval(op=") for source in measurements]
    return format_tape(gates, measurements, trainable_params=indices), len(indices)


def _generate_differentiated_tape(builder: ScriptBuilder) -> list[str]:
    return [_generate_trainable_tape(builder)[0]]


def _generate_jacobian_arguments(builder: ScriptBuilder) -> list[str]:
    names = ("expval", "probs") if builder.entry.short_name == "hadamard_grad" else ("expval", "probs", "var")
    tape, count = _generate_trainable_tape(builder, names, 2)
    # SPSA is exact only for a single parameter.
    size = 1 if builder.entry.short_name == "spsa_grad" else builder.sample_from(range(count, 0, -1))
    return [tape, builder.assign("indices", repr(sorted(builder.sample_distinct(range(count), size))))]


@dataclass(frozen=True)
class Declaration:
    check: CheckFunction | None = checks.check_results
    """None if the transform is documented to change the results, so that only its input is checked."""
    generate_tape: TapeGenerator = field(default_factory=_make_tape_generator)
    options: dict[str, Sequence[str | None]] = field(default_factory=dict)
    """The values of each parameter, in which {wires} is the wire list and {edges} a connected graph on it."""


def _declare(
    check: CheckFunction | None = checks.check_results,
    tape: TapeGenerator | None = None,
    /,
    **options: Sequence[str | None],
) -> Declaration:
    return Declaration(check, tape or _make_tape_generator(), options)


_SAME_UNITARY = checks.check_equivalence
_MATCHED_TAPE = _make_tape_generator("CNOT", "Hadamard", "S", "Z", "CZ", "X", "Toffoli")
_CNOT_TAPE = _make_tape_generator("CNOT")

_PATTERNS = (
    "[pennylane.tape.QuantumScript([pennylane.S(0), pennylane.S(0), pennylane.Z(0)])]",
    "[pennylane.tape.QuantumScript([pennylane.H(1), pennylane.CNOT([0, 1]), pennylane.H(1), pennylane.CZ([0, 1])])]",
)
_DECLARATIONS = {
    "cancel_inverses|combine_global_phases|remove_barrier|unitary_to_rot|convert_to_numpy_parameters": _declare(
        _SAME_UNITARY
    ),
    "commute_controlled": _declare(_SAME_UNITARY, direction=(None, "'left'")),
    "merge_rotations": _declare(
        _SAME_UNITARY, atol=(None, "1e-12"), include_gates=(None, "['RX', 'CRZ', 'Rot']")
    ),
    "single_qubit_fusion": _declare(
        _SAME_UNITARY, atol=(None, "1e-12"), exclude_gates=(None, "['RZ', 'Hadamard']")
    ),
    "compile": _declare(_SAME_UNITARY, basis_set=(None, _ROTATION_SET), num_passes=(None, "2")),
    "preprocess.decompose": _declare(
        _SAME_UNITARY, stopping_condition=(f"lambda op: op.name in {_ROTATION_SET}",)
    ),
    "pennylane.decompose": _declare(_SAME_UNITARY, gate_set=(_ROTATION_SET,), max_expansion=(None, "1", "2")),
    "clifford_t_decomposition": _declare(
        _SAME_UNITARY,
        lambda builder: [
            format_tape(operands.generate_gates(builder, get_circuit_wires(builder), 2)),
            "tolerance=0.1",
        ],
        epsilon=("0.01",),
        method=(None,),
    ),
    "pattern_matching_optimization": _declare(_SAME_UNITARY, _MATCHED_TAPE, pattern_tapes=_PATTERNS),
    "match_controlled_iX_gate|match_relative_phase_toffoli": _declare(_SAME_UNITARY, _MATCHED_TAPE),
    "fold_global": _declare(_SAME_UNITARY, scale_factor=("3", "1", "2", "1.5", "4.2")),
    "rowcol": _declare(_SAME_UNITARY, _CNOT_TAPE),
    "undo_swaps|split_to_single_terms|no_sampling|validate_(measurements|adjoint_trainable_params)": _declare(),
    "validate_device_wires": _declare(wires=(None, "pennylane.wires.Wires({wires})")),
    "validate_observables": _declare(stopping_condition=("lambda observable: True",)),
    "validate_multiprocessing_workers": _declare(
        max_workers=("None",), device=("pennylane.device('default.qubit')",)
    ),
    "map_wires": _declare(wire_map=("dict(zip({wires}, {wires}[::-1]))", "dict(zip({wires}, 'abc'))")),
    "transpile": _declare(
        checks.check_results,
        _make_tape_generator(*_SMALL_GATES, forms=("Hadamard", "Hermitian", "Projector", "scaled")),
        coupling_map=("{edges}",),
    ),
    "split_non_commuting": _declare(grouping_strategy=(None, "'wires'", "'qwc'", "None")),
    "diagonalize_measurements": _declare(
        checks.check_results,
        _generate_commuting_tape,
        supported_base_obs=(None, "[pennylane.X, pennylane.Z]"),
        to_eigvals=(None, "True"),
    ),
    "measurements_from_(samples|counts)|no_analytic": _declare(
        checks.check_results, lambda builder: _generate_commuting_tape(builder, SHOT_COUNT)
    ),
    "broadcast_expand": _declare(checks.check_results, _generate_batched_tape),
    "batch_params": _declare(checks.check_results, _generate_batched_tape),
    "batch_input": _declare(checks.check_results, _generate_batched_tape, argnum=("[0, 1]",)),
    "defer_measurements": _declare(
        checks.check_results, _generate_dynamic_tape, reduce_postselected=(None, "False")
    ),
    "dynamic_one_shot": _declare(None, lambda builder: _generate_dynamic_tape(builder, 10)),
    "transforms.resolve_dynamic_wires": _declare(
        checks.check_results, _generate_allocating_tape, zeroed=(None, "['a']"), min_int=("40",)
    ),
    "device_resolve_dynamic_wires": _declare(
        checks.check_results, _generate_allocating_tape, wires=("None", "{wires} + ['a']")
    ),
    "merge_amplitude_embedding": _declare(checks.check_results, _generate_embedding_tape),
    "sign_expand": _declare(
        checks.check_results,
        _make_tape_generator(*_SMALL_GATES, names=["expval"], forms=["Hamiltonian"], max_count=1),
    ),
    "cut_circuit": _declare(
        checks.check_results, _generate_cut_tape, device_wires=("pennylane.wires.Wires({wires})",)
    ),
    "cut_circuit_mc": _declare(None, _generate_cut_tape, device_wires=("pennylane.wires.Wires({wires})",)),
    "mitigate_with_zne": _declare(
        checks.check_results,
        _make_tape_generator(*_SMALL_GATES, names=["expval"]),
        scale_factors=("[1, 2, 3]", "[1, 3]"),
        folding=("pennylane.fold_global",),
        extrapolate=("pennylane.richardson_extrapolate",),
        reps_per_factor=(None, "2"),
    ),
    "param_shift": _declare(
        checks.check_jacobian, _generate_jacobian_arguments, argnum=("indices",), broadcast=(None, "True")
    ),
    "hadamard_grad": _declare(
        checks.check_jacobian,
        _generate_jacobian_arguments,
        argnum=("indices",),
        aux_wire=("'aux'",),
        mode=(None, "'reversed'", "'direct'", "'reversed-direct'", "'auto'"),
    ),
    "finite_diff": _declare(
        checks.check_jacobian,
        _generate_jacobian_arguments,
        argnum=("indices",),
        h=("1e-6",),
        approx_order=("2", "4"),
        strategy=(None, "'center'", "'backward'"),
    ),
    "spsa_grad": _declare(
        checks.check_jacobian,
        _generate_jacobian_arguments,
        argnum=("indices",),
        sampler_rng=("1",),
        num_directions=(None, "3"),
    ),
    "param_shift_hessian": _declare(checks.check_hessian, _generate_differentiated_tape),
    "metric_tensor": _declare(checks.check_metric_tensor, _generate_differentiated_tape, aux_wire=("'aux'",)),
    "adjoint_metric_tensor": _declare(checks.check_metric_tensor, _generate_differentiated_tape),
    "quantum_fisher": _declare(
        checks.check_metric_tensor,
        lambda builder: [*_generate_differentiated_tape(builder), "factor=4"],
        device=("pennylane.device('default.qubit')",),
    ),
    "insert": _declare(
        None,
        op=("pennylane.PhaseDamping",),
        op_args=("0.1",),
        position=(None, "'start'", "'end'"),
        before=(None, "True"),
    ),
    "add_noise": _declare(
        None,
        noise_model=(
            "pennylane.NoiseModel({{pennylane.noise.wires_in({wires}): "
            "pennylane.noise.partial_wires(pennylane.BitFlip, 0.1)}})",
        ),
    ),
    "snapshots|commutation_dag|to_zx": _declare(None, _MATCHED_TAPE),
    "parity_matrix|phase_polynomial": _declare(None, _CNOT_TAPE),
    "apply_controlled_Q": _declare(
        None, wires=("{wires}",), target_wire=("{wires}[-1]",), control_wire=("'c'",), work_wires=("None",)
    ),
    "quantum_monte_carlo": _declare(
        None, wires=("{wires}",), target_wire=("{wires}[-1]",), estimation_wires=("['e']",)
    ),
    "rz_phase_gradient": _declare(
        None,
        _make_tape_generator("RZ", "CNOT"),
        angle_wires=("['a', 'b']",),
        phase_grad_wires=("['c', 'd']",),
        work_wires=("['e']",),
    ),
}


def _find_declaration(entry: Entry) -> Declaration | None:
    return next(
        (item for pattern, item in _DECLARATIONS.items() if re.search(rf"\b({pattern})$", entry.name)), None
    )


def _generate_arguments(builder: ScriptBuilder) -> list[str]:
    """Return the name, a function of the tape, the tape, and any further arguments of the declared check."""
    entry, declaration = builder.entry, _find_declaration(builder.entry)
    tape, *extras = (declaration or _declare()).generate_tape(builder)
    arguments: dict[str, str | None] = {}
    if declaration:
        wires = get_circuit_wires(builder)
        edges = list(pairwise(builder.sample_distinct(wires, len(wires))))
        arguments = dict.fromkeys(parameter.name for parameter in entry.parameters)
        for name, sources in declaration.options.items():
            source = builder.sample_from(sources)
            arguments[name] = source and source.format(wires=wires, edges=edges)
    arguments[entry.parameters[0].name] = "tape"
    transform = builder.assign(
        "transform", f"lambda tape: {builder.generate_call(entry, entry.name, **arguments)}"
    )
    extras = [
        builder.assign("reference", extra) if extra.startswith("pennylane.") else extra for extra in extras
    ]
    return [repr(entry.short_name), transform, builder.assign("tape", tape), *extras]


def _generate_semantics_check(builder: ScriptBuilder) -> CheckCall:
    declaration = _find_declaration(builder.entry)
    if not declaration and not _EQUIVALENCE_PATTERN.search(builder.entry.docstring.partition("\n\n")[0]):
        builder.mark_unconfirmed(
            f"{builder.entry.short_name} is not documented to preserve the circuit's unitary."
        )
    return CheckCall((declaration and declaration.check) or _SAME_UNITARY, _generate_arguments(builder))


def _is_gradient_transform(entry: Entry) -> bool:
    check = getattr(_find_declaration(entry), "check", None)
    return check in (checks.check_jacobian, checks.check_hessian, checks.check_metric_tensor)


PROPERTIES = (
    Property(
        "equivalence",
        "The transform is documented to rewrite a circuit without changing what it computes.",
        ("transform",),
        _generate_semantics_check,
        lambda entry: getattr(_find_declaration(entry), "check", True) and not _is_gradient_transform(entry),
        weight=5,
    ),
    Property(
        "derivative",
        "The transform is documented to compute this derivative of the circuit by its trainable parameters.",
        ("transform",),
        _generate_semantics_check,
        _is_gradient_transform,
        weight=3,
    ),
    Property(
        "input-unchanged",
        "`QuantumScript` is documented as immutable, and a transform returns new tapes.",
        ("transform",),
        lambda builder: CheckCall(checks.check_input_unchanged, _generate_arguments(builder)[:3]),
    ),
)
