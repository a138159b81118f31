"""Valid arguments and documented actions of the templates that compute on registers or prepare states."""

from math import gcd

from qcross.platforms.pennylane.runtime.api.context import (
    ArgumentGenerator,
    Arguments,
    Label,
    allocate_wires,
    declare_definition,
    format_wires,
    generate_bits,
    generate_parameter,
    get_context,
)
from qcross.platforms.pennylane.runtime.api.definition_checks import (
    check_fourier_addition,
    check_prepared_state,
    check_register_function,
)
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder


def _generate_modulus(builder: ScriptBuilder, max_wire_count: int) -> tuple[list[Label], int, Arguments]:
    """Return a register whose value is below a modulus, the modulus, and the argument `mod`."""
    wire_count = builder.sample_integer(1, max_wire_count)
    modulus = (
        builder.sample_from(range(2**wire_count, 1, -1)) if builder.sample_boolean(0.7) else 2**wire_count
    )
    is_omitted = modulus == 2**wire_count and not builder.sample_boolean()
    return (
        allocate_wires(builder, wire_count, bound=modulus),
        modulus,
        {"mod": None if is_omitted else str(modulus)},
    )


def _generate_work_wires(builder: ScriptBuilder, count: int) -> str | None:
    return format_wires(builder, allocate_wires(builder, count, bound=1)) if count else None


def _generate_coprime(builder: ScriptBuilder, modulus: int) -> int:
    return builder.sample_from([value for value in range(1, 2 * modulus + 2) if gcd(value, modulus) == 1])


def _generate_adder(builder: ScriptBuilder) -> Arguments:
    wires, modulus, arguments = _generate_modulus(builder, 3)
    addend = builder.sample_from((1, 2, 3, 0, 5, 11, -1, -6))
    declare_definition(builder, check_register_function, [wires], f"lambda x: (x + {addend}) % {modulus}")
    work_wires = _generate_work_wires(builder, 2 * (modulus < 2 ** len(wires)))
    return {**arguments, "k": str(addend), "x_wires": format_wires(builder, wires), "work_wires": work_wires}


def _generate_multiplier(builder: ScriptBuilder) -> Arguments:
    wires, modulus, arguments = _generate_modulus(builder, 3)
    factor = _generate_coprime(builder, modulus)
    declare_definition(builder, check_register_function, [wires], f"lambda x: x * {factor} % {modulus}")
    work_wires = _generate_work_wires(builder, len(wires) + 2 * (modulus < 2 ** len(wires)))
    return {**arguments, "k": str(factor), "x_wires": format_wires(builder, wires), "work_wires": work_wires}


def _generate_phase_adder(builder: ScriptBuilder) -> Arguments:
    """With a modulus, the valid inputs are Fourier states, which only the definition check prepares."""
    wires, addend = allocate_wires(builder, 1, 4), builder.sample_from((1, 3, 0, 11, -2))
    dimension = 2 ** len(wires)
    moduli = range(2, dimension // 2 + 1) if get_context(builder).is_checking_definition else ()
    modulus = builder.sample_from((dimension, *moduli))
    work_wire = allocate_wires(builder, int(modulus < dimension), bound=1)
    get_context(builder).bounds.append((wires, modulus))
    declare_definition(builder, check_fourier_addition, wires, addend, modulus)
    return {
        "k": str(addend),
        "x_wires": repr(wires),
        "mod": str(modulus) if work_wire else None,
        "work_wire": repr(work_wire),
    }


def _generate_out_of_place(
    builder: ScriptBuilder, expression: str, *, is_polynomial: bool = False
) -> Arguments:
    output_wires, modulus, arguments = _generate_modulus(builder, 2)
    x_wires, y_wires = (allocate_wires(builder, 1, 2, bound=modulus) for _ in range(2))
    function = f"lambda x, y, b: (b + {expression}) % {modulus}"
    declare_definition(builder, check_register_function, [x_wires, y_wires, output_wires], function)
    if is_polynomial:
        arguments |= {
            "polynomial_function": f"lambda x, y: {expression}",
            "input_registers": repr([x_wires, y_wires]),
        }
    else:
        arguments |= {"x_wires": format_wires(builder, x_wires), "y_wires": format_wires(builder, y_wires)}
    work_wires = _generate_work_wires(builder, 2 * (modulus < 2 ** len(output_wires)))
    return {**arguments, "output_wires": format_wires(builder, output_wires), "work_wires": work_wires}


def _generate_polynomial(builder: ScriptBuilder) -> Arguments:
    terms = builder.sample_list(
        lambda: builder.sample_from(("x", "y", "x * y", "x**2", "1", "2", "-3 * y")), 1, 3
    )
    return _generate_out_of_place(builder, " + ".join(terms), is_polynomial=True)


def _generate_modular_exponentiation(builder: ScriptBuilder) -> Arguments:
    output_wires, modulus, arguments = _generate_modulus(builder, 2)
    x_wires, base = allocate_wires(builder, 1, 2, bound=modulus), _generate_coprime(builder, modulus)
    function = f"lambda x, b: b * {base}**x % {modulus}"
    declare_definition(builder, check_register_function, [x_wires, output_wires], function)
    arguments["work_wires"] = _generate_work_wires(
        builder, len(output_wires) + 2 * (modulus < 2 ** len(output_wires))
    )
    return {**arguments, "x_wires": repr(x_wires), "output_wires": repr(output_wires), "base": str(base)}


def _generate_semi_adder(builder: ScriptBuilder) -> Arguments:
    x_wires, y_wires = allocate_wires(builder, 1, 3), allocate_wires(builder, 1, 3)
    function = f"lambda x, y: (x + y) % {2 ** len(y_wires)}"
    declare_definition(builder, check_register_function, [x_wires, y_wires], function)
    work_wires = allocate_wires(builder, len(y_wires) - 1, len(y_wires), bound=1)
    return {"x_wires": repr(x_wires), "y_wires": repr(y_wires), "work_wires": repr(work_wires)}


def _generate_temporary_and(builder: ScriptBuilder) -> Arguments:
    controls, target = allocate_wires(builder, 2), allocate_wires(builder, 1, bound=1)
    value = builder.sample_from((3, 0, 1, 2))
    declare_definition(
        builder, check_register_function, [controls, target], f"lambda x, _: int(x == {value})"
    )
    bit_type = builder.sample_from((int, bool))
    return {"wires": repr(controls + target), "control_values": repr(tuple(map(bit_type, divmod(value, 2))))}


def _generate_memory(
    builder: ScriptBuilder, address_wires: list[Label], entry_count: int, offset: int = 0
) -> Arguments:
    targets = allocate_wires(builder, 1, 2, bound=1)
    entries = [builder.sample_integer(0, 2 ** len(targets) - 1) for _ in range(entry_count)]
    function = f"lambda index, _: {entries[offset:]}[index]"
    declare_definition(builder, check_register_function, [address_wires, targets], function)
    strings = [f"{entry:0{len(targets)}b}" for entry in entries]
    rows = [list(map(int, string)) for string in strings]
    data = builder.sample_from((repr(rows), f"np.array({rows})", repr(strings)))
    return {"data": data, "target_wires": repr(targets)}


def _generate_qrom(builder: ScriptBuilder) -> Arguments:
    control_count = builder.sample_integer(1, 3)
    entry_count = builder.sample_from(range(2**control_count, 0, -1))
    controls = allocate_wires(builder, control_count, bound=entry_count)
    arguments = _generate_memory(builder, controls, entry_count)
    is_clean = not builder.sample_boolean(0.3)
    # "This technique can be applied when the work_wires are not initialized to zero."
    is_borrowed = is_clean and builder.sample_boolean(0.3)
    work_wires = allocate_wires(builder, 0, 5, bound=int(not is_borrowed))
    _declare_discarded_wires(builder, [] if is_clean else work_wires)
    arguments["clean"] = None if is_clean else "False"
    return {**arguments, "control_wires": repr(controls), "work_wires": repr(work_wires or None)}


def _generate_tree_qram(builder: ScriptBuilder, *, is_hybrid: bool) -> Arguments:
    select_count = builder.sample_integer(0, 2) if is_hybrid else 0
    controls = allocate_wires(builder, select_count + 1)
    arguments = _generate_memory(builder, controls, 2 ** len(controls))
    arguments |= {"control_wires": repr(controls), "work_wires": _generate_work_wires(builder, 4 + is_hybrid)}
    return {**arguments, "k": str(select_count) if is_hybrid else None}


def _generate_select_only_qram(builder: ScriptBuilder) -> Arguments:
    """A `select_value` is loaded into zeroed select wires, where it is prepended to the address."""
    has_value = builder.sample_boolean()
    selects, controls = (
        allocate_wires(builder, int(has_value), 2, bound=int(has_value)),
        allocate_wires(builder, 1, 2),
    )
    value = builder.sample_integer(0, 2 ** len(selects) - 1) if has_value else None
    offset = (value or 0) << len(controls)
    discarded_wires = selects if has_value else []
    arguments = _generate_memory(builder, selects + controls, 2 ** len(selects + controls), offset)
    _declare_discarded_wires(builder, discarded_wires)
    arguments |= {"select_wires": repr(selects or None), "select_value": repr(value)}
    return {**arguments, "control_wires": repr(controls)}


def _declare_discarded_wires(builder: ScriptBuilder, wires: list[Label]) -> None:
    if wires and (definition := get_context(builder).definition):
        declare_definition(builder, definition.function, *definition.arguments, f"discarded_wires={wires}")


def _generate_preparation(builder: ScriptBuilder, name: str) -> Arguments:
    wires = allocate_wires(builder, 1, 4, bound=1)
    state = values.generate_state(builder, 2 ** len(wires))
    declare_definition(builder, check_prepared_state, wires, state)
    return {
        name: builder.sample_from((state, f"{state}.tolist()"), (4, 1)),
        "wires": format_wires(builder, wires),
    }


def _generate_padded_preparation(builder: ScriptBuilder, name: str) -> Arguments:
    form = builder.sample_from(("state", "normalize", "pad", "sparse"), (3, 1, 1, name == "state"))
    if form == "state":
        return {**_generate_preparation(builder, name), "pad_with": None}
    wires = allocate_wires(builder, 1, 3, bound=1)
    dimension = 2 ** len(wires)
    length = builder.sample_integer(1, dimension) if form == "pad" else dimension
    state, padding = (
        f"2 * {values.generate_state(builder, length)}",
        builder.sample_from(("0.0", "0.5", "1", "0.5j")),
    )
    declare_definition(
        builder, check_prepared_state, wires, f"np.append({state}, [{padding}] * {dimension - length})"
    )
    return {
        name: f"scipy.sparse.csr_matrix({state})" if form == "sparse" else state,
        "wires": repr(wires),
        "normalize": "True",
        "pad_with": padding if form == "pad" else None,
    }


def _generate_basis_state(builder: ScriptBuilder, name: str) -> Arguments:
    wires = allocate_wires(builder, 1, 4, bound=1)
    if builder.sample_boolean(0.3):
        state = index = str(builder.sample_integer(0, 2 ** len(wires) - 1))
    else:
        state = generate_bits(builder, len(wires), allows_booleans=True)
        index = f"np.dot({state}, {[2**exponent for exponent in reversed(range(len(wires)))]})"
    declare_definition(builder, check_prepared_state, wires, f"np.eye({2 ** len(wires)})[{index}]")
    return {name: state, "wires": format_wires(builder, wires)}


def _generate_sparse_state(builder: ScriptBuilder, *, has_work_wire: bool) -> Arguments:
    wires = allocate_wires(builder, 1, 4, bound=1)
    dimension = 2 ** len(wires)
    indices = builder.sample_distinct(range(dimension), builder.sample_integer(1, min(dimension, 5)))
    coefficients = values.generate_state(builder, len(indices))
    declare_definition(
        builder, check_prepared_state, wires, f"{coefficients} @ np.eye({dimension})[{indices}]"
    )
    if not has_work_wire:
        return {"coefficients": coefficients, "wires": repr(wires), "indices": repr(tuple(indices))}
    bases = [list(map(int, f"{index:0{len(wires)}b}")) for index in indices]
    work_wire = allocate_wires(builder, 1, bound=1)[0]
    return {"coeffs": coefficients, "bases": repr(bases), "wires": repr(wires), "work_wire": repr(work_wire)}


def _generate_mps(builder: ScriptBuilder) -> Arguments:
    wires, bond = allocate_wires(builder, 3, 4, bound=1), builder.sample_from((2, 4))
    shapes = [(2, 2), (2, 2, 2), (2, 2)] if len(wires) == 3 else [(2, 2), (2, 2, bond), (bond, 2, 2), (2, 2)]
    phase = builder.sample_from(("", " * np.exp(1j * np.arange(shape[-1]))"))
    seed = builder.sample_integer(0, 99)
    tensor = f"np.random.default_rng({seed} + index).normal(size=shape){phase}"
    tensors = f"[{tensor} for index, shape in enumerate({shapes})]"
    contraction = f"functools.reduce(lambda a, b: np.tensordot(a, b, 1), {tensors}).ravel()"
    declare_definition(builder, check_prepared_state, wires, contraction)
    work_wires = allocate_wires(builder, 2, bound=1)
    return {
        "mps": tensors,
        "wires": repr(wires),
        "work_wires": repr(work_wires),
        "right_canonicalize": "True",
    }


def _generate_qrom_preparation(builder: ScriptBuilder) -> Arguments:
    wires, precision_wires = allocate_wires(builder, 1, 2, bound=1), allocate_wires(builder, 7, bound=1)
    state = values.generate_state(builder, 2 ** len(wires))
    # Each magnitude rotation is truncated by at most pi / 2**7, and the phase by 2 * pi / 2**7.
    declare_definition(builder, check_prepared_state, wires, state, "tolerance=0.15")
    work_wires = _generate_work_wires(builder, builder.sample_integer(0, 1))
    return {
        "state_vector": state,
        "wires": repr(wires),
        "precision_wires": repr(precision_wires),
        "work_wires": work_wires,
    }


def _generate_cosine_window(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 4, bound=1)
    dimension = 2 ** len(wires)
    declare_definition(
        builder, check_prepared_state, wires, f"np.sin(np.pi * np.arange({dimension}) / {dimension})"
    )
    return {"params": None, "wires": repr(wires)}  # It inherits `*params`, but documents only wires.


def _generate_arbitrary_preparation(builder: ScriptBuilder) -> Arguments:
    wires = allocate_wires(builder, 1, 2, bound=1)
    return {"weights": generate_parameter(builder, 2 ** (len(wires) + 1) - 2), "wires": repr(wires)}


DEFINED_GENERATORS: dict[str, ArgumentGenerator] = {
    "Adder": _generate_adder,
    "PhaseAdder": _generate_phase_adder,
    "Multiplier": _generate_multiplier,
    "OutAdder": lambda builder: _generate_out_of_place(builder, "x + y"),
    "OutMultiplier": lambda builder: _generate_out_of_place(builder, "x * y"),
    "OutPoly": _generate_polynomial,
    "ModExp": _generate_modular_exponentiation,
    "SemiAdder": _generate_semi_adder,
    "TemporaryAND": _generate_temporary_and,
    "QROM": _generate_qrom,
    "BBQRAM": lambda builder: _generate_tree_qram(builder, is_hybrid=False),
    "HybridQRAM": lambda builder: _generate_tree_qram(builder, is_hybrid=True),
    "SelectOnlyQRAM": _generate_select_only_qram,
    "(Mottonen|Multiplexer)StatePreparation": lambda builder: _generate_preparation(builder, "state_vector"),
    "StatePrep": lambda builder: _generate_padded_preparation(builder, "state"),
    "AmplitudeEmbedding": lambda builder: _generate_padded_preparation(builder, "features"),
    "BasisState": lambda builder: _generate_basis_state(builder, "state"),
    "BasisEmbedding": lambda builder: _generate_basis_state(builder, "features"),
    "Superposition": lambda builder: _generate_sparse_state(builder, has_work_wire=True),
    "SumOfSlatersPrep": lambda builder: _generate_sparse_state(builder, has_work_wire=False),
    "MPSPrep": _generate_mps,
    "QROMStatePreparation": _generate_qrom_preparation,
    "CosineWindow": _generate_cosine_window,
}
"""The generators that declare a definition."""
GENERATORS: dict[str, ArgumentGenerator] = {
    "ArbitraryStatePreparation": _generate_arbitrary_preparation,
}
