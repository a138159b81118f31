"""Valid arguments of gates, observables, channels and operator arithmetic."""

from qcross.platforms.pennylane.runtime.api import operands
from qcross.platforms.pennylane.runtime.api.context import (
    ArgumentGenerator,
    Arguments,
    allocate_wires,
    format_wires,
    generate_bits,
    generate_hermitian,
    generate_parameter,
)
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder


def generate_sized(min_count: int, max_count: int, **generators: object) -> ArgumentGenerator:
    """Return a generator of `wires` and of arguments that are constants or functions of (builder, wire count)."""

    def generate_arguments(builder: ScriptBuilder) -> Arguments:
        wires = allocate_wires(builder, min_count, max_count)
        arguments: Arguments = {"wires": format_wires(builder, wires)}
        for name, generator in generators.items():
            with builder.enter_scope(name):
                source = generator(builder, len(wires)) if callable(generator) else generator
                arguments[name] = None if source is None else str(source)
        return arguments

    return generate_arguments


def generate_control_options(builder: ScriptBuilder, control_count: int) -> Arguments:
    arguments: Arguments = dict.fromkeys(("control_values", "work_wires", "work_wire_type"))
    if builder.sample_boolean(0.6):
        arguments["control_values"] = generate_bits(builder, control_count, allows_booleans=True)
        if "np." in str(arguments["control_values"]):  # An array is not a documented form.
            arguments["control_values"] = f"{arguments['control_values']}.tolist()"
    if builder.sample_boolean():
        is_zeroed = builder.sample_boolean()
        arguments["work_wires"] = repr(allocate_wires(builder, 1, 3, bound=int(is_zeroed)))
        arguments["work_wire_type"] = "'zeroed'" if is_zeroed else None
    return arguments


def _generate_multi_controlled_x(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 2, 7)
    return {"wires": format_wires(builder, wires), **generate_control_options(builder, len(wires) - 1)}


def _generate_controlled_unitary(builder: ScriptBuilder) -> Arguments:
    controls, targets = (
        allocate_wires(builder, 1, 4),
        allocate_wires(builder, 1, 1 + builder.sample_boolean()),
    )
    unitary = values.generate_unitary(builder, 2 ** len(targets))
    if builder.sample_boolean():  # Several rules apply only to a determinant of 1.
        unitary = f"(lambda u: u / complex(np.linalg.det(u)) ** (1 / len(u)))({unitary})"
    return {
        "base": unitary,
        "wires": repr(controls + targets),
        **generate_control_options(builder, len(controls)),
    }


def _generate_controlled(builder: ScriptBuilder, base_name: str, control_name: str) -> Arguments:
    base = operands.generate_gate(builder, allocate_wires(builder, 1, 2))
    controls = allocate_wires(builder, 1, 4)
    return {base_name: base, control_name: repr(controls), **generate_control_options(builder, len(controls))}


def _generate_work_wire_gate(builder: ScriptBuilder, **generators: object) -> Arguments:
    arguments = generate_sized(2, 5, **generators)(builder)
    return {**arguments, "work_wires": repr(allocate_wires(builder, 0, 2, bound=1))}


def _generate_operand(builder: ScriptBuilder) -> str:
    return operands.generate_gate(builder, allocate_wires(builder, 1, 3))


def _generate_observable(builder: ScriptBuilder) -> str:
    return operands.generate_observable(builder, allocate_wires(builder, 1, 3))


def _generate_summands(builder: ScriptBuilder) -> list[str]:
    wires = allocate_wires(builder, 1, 3)
    generate_summand = builder.sample_from((operands.generate_observable, operands.generate_gate))
    return builder.sample_list(lambda: generate_summand(builder, wires), 2, 4)


def _generate_factors(builder: ScriptBuilder) -> str:
    wires = allocate_wires(builder, 1, 4)
    names = builder.sample_from(((), ("X", "Y", "Z", "S", "SX"), ("RX", "RZ", "Hadamard")))
    return ", ".join(builder.sample_list(lambda: operands.generate_gate(builder, wires, names), 2, 5))


def _generate_linear_combination(builder: ScriptBuilder, operators_name: str) -> Arguments:
    wires = allocate_wires(builder, 1, 3)
    forms = builder.sample_from((operands.OBSERVABLE_FORMS, ["word"]))  # Only Pauli words can be grouped.
    observables = builder.sample_list(lambda: operands.generate_observable(builder, wires, forms), 1, 4)
    coefficients = values.format_list(operands.generate_coefficient(builder) for _ in observables)
    return {"coeffs": coefficients, operators_name: values.format_list(observables)}


def _generate_basis_change(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 3)
    compute, target = operands.generate_gate(builder, wires), operands.generate_gate(builder, wires)
    uncompute = f"pennylane.adjoint({compute}, lazy=False)" if builder.sample_boolean() else None
    return {"compute_op": compute, "target_op": target, "uncompute_op": uncompute}


def _generate_commutator(builder: ScriptBuilder) -> Arguments:
    first, second = _generate_summands(builder)[:2]
    return {"op1": first, "op2": second, "pauli": None}


def generate_scalar(builder: ScriptBuilder) -> str:
    return builder.sample_from(("0.5", "-1", "1j", "(0.3 - 0.4j)", "2", "1", "0"))


def _generate_kraus_operators(builder: ScriptBuilder, dimension: int) -> str:
    count = builder.sample_integer(1, 3)
    return f"np.split(({values.generate_unitary(builder, dimension * count)})[:, :{dimension}], {count})"


def _generate_density_matrix(builder: ScriptBuilder, dimension: int) -> str:
    states = ", ".join(values.generate_state(builder, dimension) for _ in range(2))
    return f"(lambda a, b: 0.75 * np.outer(a, a.conj()) + 0.25 * np.outer(b, b.conj()))({states})"


def _generate_projected_state(builder: ScriptBuilder, wire_count: int) -> str:
    if builder.sample_boolean():
        return values.generate_state(builder, 2**wire_count)
    return generate_bits(builder, wire_count)


def _generate_rate(builder: ScriptBuilder, _: int) -> str:
    """Return a probability of which three sum to at most 1."""
    return builder.sample_from(("0.1", "0.25", "0.0", "0.33"))


def _generate_choice(*sources: str | None) -> object:
    return lambda builder, _: builder.sample_from(sources)


_SUBSPACE = _generate_choice("(0, 1)", "(0, 2)", "(1, 2)")

GENERATORS: dict[str, ArgumentGenerator] = {
    "Identity|MultiRZ|Barrier|WireCut": generate_sized(1, 4),
    "GlobalPhase": generate_sized(0, 2),
    "PauliRot": generate_sized(1, 4, pauli_word=lambda b, n: repr(values.generate_pauli_string(b, n))),
    "PCPhase": generate_sized(1, 4, dim=lambda b, n: b.sample_integer(0, 2**n)),
    "QubitUnitary": generate_sized(1, 3, U=lambda b, n: values.generate_unitary(b, 2**n)),
    "DiagonalQubitUnitary": generate_sized(
        1, 3, params=lambda b, n: f"pennylane.math.exp(1j * {generate_parameter(b, 2**n)})"
    ),
    "SpecialUnitary": generate_sized(1, 2, theta=lambda b, n: generate_parameter(b, 4**n - 1)),
    "MultiControlledX": _generate_multi_controlled_x,
    "ControlledQubitUnitary": _generate_controlled_unitary,
    "IntegerComparator": lambda b: _generate_work_wire_gate(
        b, value=lambda b, n: b.sample_integer(0, 2**n // 2 + 1)
    ),
    "Hermitian": generate_sized(1, 3, A=lambda b, n: generate_hermitian(b, 2**n)),
    "SparseHamiltonian": generate_sized(
        1, 3, H=lambda b, n: f"scipy.sparse.csr_matrix({generate_hermitian(b, 2**n)})"
    ),
    "Projector": generate_sized(1, 3, params=_generate_projected_state),
    # Operator arithmetic
    "Adjoint": lambda b: {"base": _generate_operand(b)},
    "adjoint": lambda b: {"fn": _generate_operand(b)},
    "Pow|pow": lambda b: {"base": _generate_operand(b), "z": values.generate_exponent(b)},
    "Controlled(Op)?": lambda b: _generate_controlled(b, "base", "control_wires"),
    "ctrl": lambda b: _generate_controlled(b, "op", "control"),
    "Prod": lambda b: {"operands": _generate_factors(b)},
    "prod": lambda b: {"ops": _generate_factors(b)},
    "Sum": lambda b: {"operands": ", ".join(_generate_summands(b))},
    "sum": lambda b: {"summands": ", ".join(_generate_summands(b))},
    "SProd": lambda b: {"scalar": generate_scalar(b), "base": _generate_summands(b)[0]},
    "s_prod": lambda b: {"scalar": generate_scalar(b), "operator": _generate_summands(b)[0]},
    "Exp": lambda b: {"base": _generate_observable(b), "coeff": f"1j * {generate_parameter(b)}"},
    "exp": lambda b: {"op": _generate_observable(b), "coeff": f"1j * {generate_parameter(b)}"},
    "Evolution": lambda b: {"generator": _generate_observable(b), "param": generate_parameter(b)},
    "evolve": lambda b: {"args": f"{_generate_observable(b)}, {generate_parameter(b)}"},
    "Hamiltonian|LinearCombination": lambda b: _generate_linear_combination(b, "observables"),
    "dot": lambda b: {**_generate_linear_combination(b, "ops"), "pauli": None},
    "ChangeOpBasis|change_op_basis": _generate_basis_change,
    "commutator": _generate_commutator,
    # Channels and measurements
    "QubitChannel": generate_sized(1, 2, K_list=lambda b, n: _generate_kraus_operators(b, 2**n)),
    "PauliError": generate_sized(1, 3, operators=lambda b, n: repr(values.generate_pauli_string(b, n))),
    "ResetError": generate_sized(1, 1, p0=_generate_rate, p1=_generate_rate),
    "ThermalRelaxationError": generate_sized(
        1,
        1,
        t1=1.0,
        t2=_generate_choice("0.5", "1.0", "1.5", "2.0"),
        tg=_generate_choice("0.1", "1.0", "4.0", "0.0"),
    ),
    "QubitDensityMatrix": generate_sized(1, 2, params=lambda b, n: _generate_density_matrix(b, 2**n)),
    "Snapshot": lambda b: {"tag": values.generate_name(b), "measurement": None, "shots": None},
    "Conditional": lambda b: {"expr": "pennylane.measure('m')", "then_op": _generate_operand(b)},
    "MidMeasure": generate_sized(1, 1, postselect=_generate_choice(None, "0", "1"), meas_uid="'m'"),
    "PauliMeasure": generate_sized(
        1,
        3,
        pauli_word=lambda b, n: repr("XYZ"[:n]),
        postselect=_generate_choice(None, "0", "1"),
        meas_uid="'m'",
    ),
    # Qutrits
    "TR[XYZ]|THadamard": generate_sized(1, 1, subspace=_SUBSPACE),
    "GellMann": generate_sized(1, 1, index=lambda b, _: b.sample_integer(1, 8)),
    "THermitian": generate_sized(1, 2, A=lambda b, n: generate_hermitian(b, 3**n)),
    "QutritUnitary": generate_sized(1, 2, params=lambda b, n: values.generate_unitary(b, 3**n)),
    "ControlledQutritUnitary": generate_sized(
        1,
        1,
        params=lambda b, _: values.generate_unitary(b, 3),
        control_wires="['c']",
        control_values=_generate_choice(None, "'0'", "'1'", "'2'"),
    ),
    "QutritBasisState": generate_sized(1, 3, params=lambda b, n: f"np.array({[2, 0, 1][:n]})"),
    "QutritBasisStatePreparation": generate_sized(1, 3, basis_state=lambda b, n: [2, 0, 1][:n]),
    "QutritChannel": generate_sized(1, 1, K_list=lambda b, _: _generate_kraus_operators(b, 3)),
    "QutritAmplitudeDamping": generate_sized(
        1, 1, gamma_10=_generate_rate, gamma_20=_generate_rate, gamma_21=_generate_rate
    ),
    "TritFlip": generate_sized(1, 1, p_01=_generate_rate, p_02=_generate_rate, p_12=_generate_rate),
    # Continuous variables
    "FockState": generate_sized(1, 1, n=lambda b, _: b.sample_integer(0, 3)),
    "FockStateProjector": generate_sized(1, 2, n=lambda b, n: f"np.array({values.generate_bits(b, n)})"),
    "FockStateVector": generate_sized(1, 1, state=lambda b, _: values.generate_state(b, 3)),
    "FockDensityMatrix": generate_sized(1, 1, state=lambda b, _: _generate_density_matrix(b, 3)),
    "GaussianState": generate_sized(
        1, 2, V=lambda _, n: f"np.eye({2 * n})", r=lambda b, n: generate_parameter(b, 2 * n)
    ),
    "InterferometerUnitary": generate_sized(1, 3, U=values.generate_unitary),
    "PolyXP": generate_sized(1, 2, q=lambda b, n: generate_parameter(b, 2 * n + 1)),
    "TensorN": generate_sized(2, 3),
    "(Displacement|Squeezing)Embedding": generate_sized(1, 3, features=generate_parameter, c=None),
    "Interferometer": generate_sized(
        2,
        3,
        theta=lambda b, n: generate_parameter(b, n * (n - 1) // 2),
        phi=lambda b, n: generate_parameter(b, n * (n - 1) // 2),
        varphi=generate_parameter,
    ),
    "CVNeuralNetLayers": generate_sized(
        2,
        2,
        **dict.fromkeys(("theta_1", "phi_1", "theta_2", "phi_2"), lambda b, _: generate_parameter(b, 1, 1)),
        **dict.fromkeys(
            ("varphi_1", "r", "phi_r", "varphi_2", "a", "phi_a", "k"),
            lambda b, _: generate_parameter(b, 1, 2),
        ),
    ),
}
