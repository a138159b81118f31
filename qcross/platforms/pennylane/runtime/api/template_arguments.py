"""Valid arguments and documented actions of subroutines, time evolutions and block encodings."""

from qcross.platforms.pennylane.runtime.api import definition_checks as checks
from qcross.platforms.pennylane.runtime.api import operands
from qcross.platforms.pennylane.runtime.api.context import (
    ArgumentGenerator,
    Arguments,
    allocate_wires,
    declare_definition,
    format_wires,
    generate_parameter,
)
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder


def _generate_fourier_transform(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 5)
    declare_definition(
        builder, checks.check_block, wires, f"scipy.linalg.dft({2 ** len(wires)}, 'sqrtn').conj()"
    )
    return {"wires": format_wires(builder, wires)}


def _generate_approximate_fourier_transform(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 5)
    order = builder.sample_integer(1, len(wires))
    declare_definition(builder, checks.check_approximate_fourier_transform, wires, order)
    return {"wires": format_wires(builder, wires), "order": str(order)}


def _generate_grover_operator(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 2, 5)
    dimension = 2 ** len(wires)
    declare_definition(builder, checks.check_block, wires, f"2 / {dimension} - np.eye({dimension})")
    return {"wires": format_wires(builder, wires), "work_wires": repr(allocate_wires(builder, 0, 2, bound=1))}


def _generate_sign_flip(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 4)
    index = builder.sample_integer(0, 2 ** len(wires) - 1)
    bits = list(map(int, f"{index:0{len(wires)}b}"))
    declare_definition(
        builder, checks.check_block, wires, f"np.diag(1 - 2 * np.eye({2 ** len(wires)})[{index}])"
    )
    return {"n": builder.sample_from((str(index), repr(bits), f"np.array({bits})")), "wires": repr(wires)}


def _generate_permutation(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 2, 5)
    permutation = builder.sample_distinct(wires, len(wires))
    shape, axes = (2,) * len(wires), [*map(wires.index, permutation), len(wires)]
    dimension = 2 ** len(wires)
    expected = f"np.eye({dimension}).reshape{(*shape, -1)}.transpose({axes}).reshape({dimension}, -1)"
    declare_definition(builder, checks.check_block, wires, expected)
    return {"permutation": format_wires(builder, permutation), "wires": format_wires(builder, wires)}


def _generate_select(builder: ScriptBuilder) -> Arguments:
    targets = allocate_wires(builder, 1, 2)
    gates = operands.generate_gates(builder, targets, 9)
    is_partial, min_count = builder.sample_boolean(0.4), max(1, (len(gates) - 1).bit_length())
    controls = allocate_wires(builder, min_count, min_count + 1, bound=len(gates) * is_partial)
    work_wires = allocate_wires(builder, 0, len(controls), bound=1)
    declare_definition(builder, checks.check_multiplexer, controls, values.format_list(gates))
    arguments: Arguments = {"ops": values.format_list(gates), "control": format_wires(builder, controls)}
    return {**arguments, "work_wires": repr(work_wires or None), "partial": "True" if is_partial else None}


def _generate_select_rotation(builder: ScriptBuilder) -> Arguments:
    controls, target = allocate_wires(builder, 1, 3), allocate_wires(builder, 1)[0]
    angles, axis = generate_parameter(builder, 2 ** len(controls)), builder.sample_from("ZXY")
    gates = f"[pennylane.R{axis}(angle, {target!r}) for angle in {angles}]"
    declare_definition(builder, checks.check_multiplexer, controls, gates)
    return {
        "angles": angles,
        "control_wires": repr(controls),
        "target_wire": repr(target),
        "rot_axis": repr(axis),
    }


def _generate_controlled_sequence(builder: ScriptBuilder) -> Arguments:
    base, controls = (
        operands.generate_gate(builder, allocate_wires(builder, 1, 2)),
        allocate_wires(builder, 1, 3),
    )
    gates = f"[pennylane.pow({base}, index) for index in range({2 ** len(controls)})]"
    declare_definition(builder, checks.check_multiplexer, controls, gates)
    return {"base": base, "control": format_wires(builder, controls)}


def _generate_reflection(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 3)
    unitary, angle = operands.generate_unitary_operator(builder, wires), generate_parameter(builder)
    subset = builder.sample_distinct(wires, builder.sample_integer(0, len(wires)))
    declare_definition(builder, checks.check_reflection, unitary, angle, subset or wires)
    return {"U": unitary, "alpha": angle, "reflection_wires": repr(subset) if subset else None}


def _generate_phase_estimation(builder: ScriptBuilder) -> Arguments:
    targets, estimation_wires = allocate_wires(builder, 1, 2), allocate_wires(builder, 1, 3)
    unitary = operands.generate_unitary_operator(builder, targets)
    matrix, is_matrix = values.generate_unitary(builder, 2 ** len(targets)), builder.sample_boolean(0.3)
    unitary = f"pennylane.QubitUnitary({matrix}, {targets})" if is_matrix else unitary
    declare_definition(builder, checks.check_phase_estimation, unitary, estimation_wires)
    return {
        "unitary": matrix if is_matrix else unitary,
        "target_wires": repr(targets) if is_matrix else None,
        "estimation_wires": repr(estimation_wires),
    }


def _generate_linear_combination(builder: ScriptBuilder, name: str) -> Arguments:
    wires = allocate_wires(builder, 1, 2)
    # No sum of other coefficients cancels the first, so the operator can be normalized.
    (_, word), *terms = operands.generate_terms(builder, wires)
    terms.insert(0, (builder.sample_from(("0.45", "-0.65")), word))
    if name == "lcu" and builder.sample_boolean(0.3):
        terms.append((builder.sample_from(("0.5j", "(0.3 - 0.4j)")), operands.generate_gate(builder, wires)))
    min_count = max(1, (len(terms) - 1).bit_length())
    controls = allocate_wires(builder, min_count, min_count + builder.sample_boolean(0.2), bound=1)
    hamiltonian = operands.format_hamiltonian(terms, builder.sample_from(("Hamiltonian", "dot")))
    norm = f"np.abs({hamiltonian}.terms()[0]).sum()"
    expected = f"pennylane.matrix({hamiltonian}, wire_order={wires}) / {norm}"
    declare_definition(builder, checks.check_block, controls + wires, expected)
    return {name: hamiltonian, "control": repr(controls)}


def _generate_block_encoding(builder: ScriptBuilder) -> Arguments:
    row_count, column_count = builder.sample_integer(1, 4), builder.sample_integer(1, 4)
    size = max(row_count, column_count)
    scale = builder.sample_from(("0.25", "0.1", "0.4j"))
    matrix = f"{scale} * ({values.generate_unitary(builder, size)})[:{row_count}, :{column_count}]"
    min_count = (row_count + column_count - 1).bit_length()
    wires = allocate_wires(builder, min_count, min_count + 1)
    declare_definition(builder, checks.check_block, wires, matrix)
    return {"A": matrix, "wires": repr(wires)}


def _generate_fable(builder: ScriptBuilder) -> Arguments:
    index_count = builder.sample_integer(1, 2)
    wires = allocate_wires(builder, 2 * index_count + 1)
    matrix = f"0.9 * np.real({values.generate_unitary(builder, 2**index_count)})"
    declare_definition(builder, checks.check_block, wires, f"{matrix} / {2**index_count}")
    return {"input_matrix": matrix, "wires": repr(wires), "tol": builder.sample_from((None, "1e-9"))}


def _generate_signal_processing(builder: ScriptBuilder) -> Arguments:
    control, wires = allocate_wires(builder, 1), allocate_wires(builder, 1, 2)
    unitary = operands.generate_unitary_operator(builder, wires)
    angles = generate_parameter(builder, 3, builder.sample_integer(1, 3))
    return {"unitary": unitary, "angles": angles, "control": repr(control[0])}


def _generate_singular_value_transform(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 2)
    unitary = operands.generate_unitary_operator(builder, wires)
    projectors = builder.sample_list(
        lambda: f"pennylane.PCPhase({generate_parameter(builder)}, {len(wires)}, {wires})", 1, 4
    )
    declare_definition(builder, checks.check_alternating_product, unitary, values.format_list(projectors))
    return {"UA": unitary, "projectors": values.format_list(projectors)}


def _generate_product_formula(builder: ScriptBuilder, *, has_order: bool) -> Arguments:
    terms = operands.generate_terms(builder, allocate_wires(builder, 1, 3), min_count=1 + has_order)
    time, step_count = generate_parameter(builder), builder.sample_integer(1, 3)
    order = builder.sample_from((1, 2, 4), (3, 3, 1)) if has_order else 1
    summands = values.format_list(f"{coefficient} * {word}" for coefficient, word in terms)
    # TrotterProduct documents exp(iHt), and ApproxTimeEvolution exp(-iHt).
    signed_time = time if has_order else f"-({time})"
    declare_definition(builder, checks.check_product_formula, summands, signed_time, step_count, order)
    hamiltonian = operands.format_hamiltonian(terms, builder.sample_from(("Hamiltonian", "dot")))
    return {
        "hamiltonian": hamiltonian,
        "time": time,
        "n": str(step_count),
        "order": str(order) if has_order else None,
    }


def _generate_commuting_evolution(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 3)
    hamiltonian = operands.generate_hamiltonian(builder, wires, builder.sample_from(("ZZI", "XXI", "Y")))
    time = generate_parameter(builder)
    expected = f"scipy.linalg.expm(-1j * {time} * pennylane.matrix({hamiltonian}, wire_order={wires}))"
    declare_definition(builder, checks.check_block, wires, expected, "up_to_phase=True")
    return {"hamiltonian": hamiltonian, "time": time, "frequencies": None, "shifts": None}


def _generate_basis_rotation(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 2, 4)
    unitary = values.generate_unitary(builder, len(wires))
    declare_definition(builder, checks.check_single_particle_block, wires, unitary)
    return {"wires": repr(wires), "unitary_matrix": unitary}


def _generate_drift(builder: ScriptBuilder) -> Arguments:
    hamiltonian = operands.format_hamiltonian(
        operands.generate_terms(builder, allocate_wires(builder, 1, 3), 2)
    )
    arguments: Arguments = {"hamiltonian": hamiltonian, "n": str(builder.sample_integer(1, 4))}
    return {**arguments, "seed": str(builder.sample_integer(0, 9))}


def _generate_trotterized_function(builder: ScriptBuilder) -> Arguments:
    wires, time, scale = allocate_wires(builder, 2), generate_parameter(builder), generate_parameter(builder)
    step_count, order, is_reversed = (
        builder.sample_integer(1, 2),
        builder.sample_from((1, 2, 4)),
        builder.sample_boolean(),
    )
    terms = [
        f"-{scale} / 2 * pennylane.X({wires[0]!r})",
        f"-0.5 * pennylane.Z({wires[0]!r}) @ pennylane.Z({wires[1]!r})",
    ]
    terms = terms[::-1] if is_reversed else terms
    declare_definition(
        builder, checks.check_product_formula, values.format_list(terms), time, step_count, order
    )
    return {
        "time": time,
        "trainable_args": scale,
        "qfunc": "lambda t, a, wires: [pennylane.RX(t * a, wires[0]), pennylane.IsingZZ(t, wires)]",
        "wires": repr(wires),
        "n": str(step_count),
        "order": str(order),
        "reverse": str(is_reversed),
    }


def _generate_amplification(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 3)
    is_fixed_point = builder.sample_boolean(0.4)
    subset = builder.sample_distinct(wires, builder.sample_integer(0, len(wires)))
    return {
        "U": operands.generate_unitary_operator(builder, wires),
        "O": f"pennylane.FlipSign({values.generate_bits(builder, len(wires))}, {wires})",
        "iters": str(builder.sample_integer(1, 4)),
        "fixed_point": "True" if is_fixed_point else None,
        "work_wire": repr(allocate_wires(builder, 1, bound=1)[0]) if is_fixed_point else None,
        "p_min": builder.sample_from((None, "0.5")),
        "reflection_wires": repr(subset) if subset else None,
    }


def _generate_hilbert_schmidt_test(builder: ScriptBuilder) -> Arguments:
    wire_count = builder.sample_integer(1, 2)
    return {
        name: operands.generate_unitary_operator(builder, allocate_wires(builder, wire_count))
        for name in "VU"
    }


def _generate_monte_carlo(builder: ScriptBuilder) -> Arguments:
    targets = allocate_wires(builder, 2, 3)
    return {
        "probs": f"np.abs({values.generate_state(builder, 2 ** (len(targets) - 1))}) ** 2",
        "func": "lambda index: np.sin(index + 0.5) ** 2",
        "target_wires": repr(targets),
        "estimation_wires": repr(allocate_wires(builder, 1, 2)),
    }


DEFINED_GENERATORS: dict[str, ArgumentGenerator] = {
    "QFT": _generate_fourier_transform,
    "AQFT": _generate_approximate_fourier_transform,
    "GroverOperator": _generate_grover_operator,
    "FlipSign": _generate_sign_flip,
    "Permute": _generate_permutation,
    "Select": _generate_select,
    "SelectPauliRot": _generate_select_rotation,
    "ControlledSequence": _generate_controlled_sequence,
    "Reflection": _generate_reflection,
    "QuantumPhaseEstimation": _generate_phase_estimation,
    "PrepSelPrep": lambda builder: _generate_linear_combination(builder, "lcu"),
    "Qubitization": lambda builder: _generate_linear_combination(builder, "hamiltonian"),
    "BlockEncode": _generate_block_encoding,
    "FABLE": _generate_fable,
    "QSVT": _generate_singular_value_transform,
    "TrotterProduct": lambda builder: _generate_product_formula(builder, has_order=True),
    "ApproxTimeEvolution": lambda builder: _generate_product_formula(builder, has_order=False),
    "CommutingEvolution": _generate_commuting_evolution,
    "TrotterizedQfunc": _generate_trotterized_function,
    "BasisRotation": _generate_basis_rotation,
}
"""The generators that declare a definition."""
GENERATORS: dict[str, ArgumentGenerator] = {
    "GQSP": _generate_signal_processing,
    "QDrift": _generate_drift,
    "AmplitudeAmplification": _generate_amplification,
    "(Local)?HilbertSchmidt": _generate_hilbert_schmidt_test,
    "QuantumMonteCarlo": _generate_monte_carlo,
}
