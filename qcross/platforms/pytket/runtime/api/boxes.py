"""Source text for gates and boxes, with the matrices that their docstrings define."""

from collections.abc import Callable
from typing import NamedTuple

from qcross.platforms.pytket.runtime.api import circuits
from qcross.platforms.pytket.runtime.api.circuits import GATES, format_paulis, generate_half_turns
from qcross.platforms.pytket.runtime.api.rules import generate_enum_member
from qcross.platforms.pytket.runtime.api.signatures import generate_overloaded_call
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.values import format_list


class Operation(NamedTuple):
    source: str
    matrix: str = "None"
    operands: tuple[str, ...] = ()
    """The variables of the nested operations, innermost first."""
    up_to_phase: bool = False


def generate_operation(builder: ScriptBuilder, entry: Entry) -> Operation:
    name = entry.short_name
    if entry.kind == "gate":
        return generate_gate(
            builder, name, builder.sample_from((2, 1, 3, 4, 5, 6, 7), (4, 2, 4, 3, 2, 1, 0.5))
        )
    if name in BOX_GENERATORS:
        max_width = 3 if name in ("ConjugationBox", "MultiplexorBox", "QControlBox") else 4
        return BOX_GENERATORS[name](builder, builder.sample_integer(1, max_width))
    return Operation(generate_overloaded_call(builder, entry))


def generate_gate(builder: ScriptBuilder, name: str, width: int) -> Operation:
    """`width` applies only to a gate that takes any number of qubits, which `Op.create` cannot construct."""
    if GATES[name].qubit_count is None:
        arguments = circuits.generate_gate_arguments(builder, name, range(width))
        return Operation(f"Circuit({width}).add_gate({arguments}).get_commands()[0].op")
    angles = [generate_half_turns(builder) for _ in range(GATES[name].parameter_count)]
    return Operation(f"Op.create(OpType.{name}{f', {format_list(angles)}' if angles else ''})")


def generate_operand(builder: ScriptBuilder, width: int, *, is_box: bool = False) -> tuple[str, ...]:
    """Assign an operation on `width` qubits, and return its variable after those of its own operands."""
    with builder.enter_scope("operand"):
        if is_box or width > 3 or builder.sample_boolean(0.25):
            names = ["CircBox", "PauliExpBox", "DiagonalBox", "CustomGate", "PauliExpPairBox", "PhasePolyBox"]
            names += ["PauliExpCommutingSetBox", "ToffoliBox"] + [f"Unitary{width}qBox"] * (width <= 3)
            if width in (2, 3):
                names += ["QControlBox", "MultiplexorBox"]
                names += ["MultiplexedRotationBox"] * (width == 2)  # It has exactly one target qubit.
            if width < 3 and len(builder.statements) < 4 and builder.sample_boolean(0.1):
                names = ["ConjugationBox"]
            name = builder.sample_from(names)
            has_controls = name.startswith(("QControl", "Multiplex"))
            with builder.use_shared(is_symbolic=builder.get_shared("is_symbolic", bool), is_operand=True):
                operation = BOX_GENERATORS[name](builder, width - has_controls)
        else:
            pool = circuits.ALL_GATES if builder.sample_boolean(0.3) else circuits.ORDINARY_GATES
            names = [name for name in pool if GATES[name].qubit_count in (width, *[None] * (width > 1))]
            operation = generate_gate(builder, builder.sample_from(names), width)
    return (*operation.operands, builder.assign("operand", operation.source))


def _is_operand(builder: ScriptBuilder) -> bool:
    return builder.get_shared("is_operand", bool)


def _sample_control_count(builder: ScriptBuilder, target_count: int) -> int:
    return 1 if _is_operand(builder) else builder.sample_integer(1, min(3, 4 - target_count) or 1)


def _generate_option(builder: ScriptBuilder, keyword: str, enumeration: str) -> str:
    return f", {keyword}={generate_enum_member(builder, enumeration)}" if builder.sample_boolean(0.7) else ""


def _format_bits(number: int, width: int) -> str:
    return str(tuple(digit == "1" for digit in f"{number:0{width}b}"))


def _format_map(builder: ScriptBuilder, pairs: list[tuple[str, str]]) -> str:
    """Return a dictionary or a list of pairs, which are overloads of the same constructors."""
    if builder.sample_boolean():
        return format_list(f"({key}, {value})" for key, value in pairs)
    return "{" + ", ".join(f"{key}: {value}" for key, value in pairs) + "}"


def _generate_circuit_box(builder: ScriptBuilder, width: int) -> Operation:
    source = circuits.generate_chain(builder, width)
    if builder.sample_boolean(0.3):
        source += f".add_phase({generate_half_turns(builder)})"
    body = builder.assign("body", source)
    if not _is_operand(builder) and builder.sample_boolean(0.3):
        builder.statements.append(f"{body}.replace_SWAPs()")
    if not _is_operand(builder) and builder.sample_boolean(0.3):
        mapping = f"Qubit(index): {circuits.generate_qubit_name(builder)} for index in range({width})"
        builder.statements.append(f"{body}.rename_units({{{mapping}}})")
    return Operation(f"CircBox({body})", f"{body}.get_unitary()")


def _generate_custom_gate(builder: ScriptBuilder, width: int) -> Operation:
    arguments = [generate_half_turns(builder) for _ in range(2)]
    with builder.use_shared(is_symbolic=True):
        body = builder.assign("make_body", f"lambda a, b: {circuits.generate_chain(builder, width)}")
    # The formal parameters may have the names of the symbols in the arguments.
    symbols = f"sympy.symbols({builder.sample_from(('x y', 'a b', 'b a'))!r})"
    definition = f"CustomGateDef.define('custom', {body}(*{symbols}), {symbols})"
    return Operation(
        f"CustomGate({definition}, {format_list(arguments)})", f"{body}({', '.join(arguments)}).get_unitary()"
    )


def _generate_basis(builder: ScriptBuilder, matrix: str, width: int) -> tuple[str, str]:
    """Return the `basis` argument, and `matrix` in increasing lexicographic order."""
    if width == 1 or not builder.sample_boolean(0.3):
        return "", matrix
    order = [int(f"{index:0{width}b}"[::-1], 2) for index in range(2**width)]
    return ", basis=BasisOrder.dlo", f"{matrix}[{order}][:, {order}]"


def _generate_unitary_box(builder: ScriptBuilder, width: int) -> Operation:
    source = values.generate_unitary(builder, 2**width)
    if builder.sample_boolean(0.3):
        with builder.use_shared():
            source = f"{circuits.generate_chain(builder, width, circuits.ALL_GATES)}.get_unitary()"
    matrix = builder.assign("matrix", source)
    basis, expected = _generate_basis(builder, matrix, width)
    return Operation(f"Unitary{width}qBox({matrix}{basis})", expected)


def _generate_exp_box(builder: ScriptBuilder, _: int) -> Operation:
    unitary = builder.assign("unitary", values.generate_unitary(builder, 4))
    matrix, time = builder.assign("matrix", f"{unitary} + {unitary}.conj().T"), values.generate_angle(builder)
    basis, expected = _generate_basis(builder, matrix, 2)
    return Operation(f"ExpBox({matrix}, {time}{basis})", f"scipy.linalg.expm(1j * {time} * {expected})")


def _generate_pauli_box(
    builder: ScriptBuilder, name: str, strings: list[str], options: str = ""
) -> Operation:
    terms = [(string, generate_half_turns(builder)) for string in strings]
    pairs = [f"{format_paulis(string)}, {angle}" for string, angle in terms]
    is_flat = name in ("PauliExpBox", "PauliExpPairBox")
    arguments = ", ".join(pairs) if is_flat else format_list(f"({pair})" for pair in pairs)
    options += _generate_option(builder, "cx_config_type", "CXConfigType")
    factors = [
        f"scipy.linalg.expm(-0.5j * np.pi * ({angle}) * {circuits.format_pauli_matrix(string)})"
        for string, angle in reversed(terms)
    ]
    return Operation(f"{name}({arguments}{options})", " @ ".join(factors), up_to_phase="Greedy" in options)


def _generate_term_sequence_box(builder: ScriptBuilder, width: int) -> Operation:
    """The order of the terms is unspecified, so they commute."""
    strategy = builder.sample_from(("Sets", "Individual", "Pairwise", "Greedy"))
    options = f", PauliSynthStrat.{strategy}" + _generate_option(
        builder, "graph_colouring", "GraphColourMethod"
    )
    options += _generate_option(builder, "partitioning_strategy", "PauliPartitionStrat")
    options += builder.sample_from(("", ", depth_weight=0.0", ", depth_weight=1.0"))
    strings = circuits.generate_commuting_strings(builder, width)
    return _generate_pauli_box(builder, "TermSequenceBox", strings, options)


def _generate_toffoli_box(builder: ScriptBuilder, width: int) -> Operation:
    sources = builder.sample_distinct(range(2**width), builder.sample_integer(1, 2**width))
    images = dict(zip(sources, builder.sample_distinct(sources, len(sources)), strict=True))
    pairs = [(_format_bits(source, width), _format_bits(image, width)) for source, image in images.items()]
    options = builder.sample_from(("", ", ToffoliBoxSynthStrat.Cycle", ", ToffoliBoxSynthStrat.Matching"))
    options += builder.sample_from(("", ", rotation_axis=OpType.Rx"))
    columns = [images.get(index, index) for index in range(2**width)]
    return Operation(
        f"ToffoliBox({_format_map(builder, pairs)}{options})", f"np.eye({2**width})[:, {columns}]"
    )


def _format_block_diagonal(blocks: dict[int, str], control_count: int, width: int) -> str:
    sources = (blocks.get(index, f"np.eye({2**width})") for index in range(2**control_count))
    return f"scipy.linalg.block_diag({', '.join(sources)})"


def _generate_control_box(builder: ScriptBuilder, width: int) -> Operation:
    operands, control_count = generate_operand(builder, width), _sample_control_count(builder, width)
    state = 2**control_count - 1 - builder.sample_integer(0, 2**control_count - 1)
    argument = builder.sample_from((str(state), _format_bits(state, control_count)))
    matrix = _format_block_diagonal({state: f"{operands[-1]}.get_unitary()"}, control_count, width)
    return Operation(f"QControlBox({operands[-1]}, {control_count}, {argument})", matrix, operands)


def _generate_multiplexor(builder: ScriptBuilder, name: str, width: int) -> Operation:
    control_count, axis = _sample_control_count(builder, width), builder.sample_from(("Rz", "Rx", "Ry"))
    pairs, blocks, operands = [], {}, list[str]()
    is_tensored = name == "MultiplexedTensoredU2Box"
    for state in builder.sample_distinct(
        range(2**control_count), builder.sample_integer(1, 2**control_count)
    ):
        if name == "MultiplexorBox":
            operands += generate_operand(builder, width)
        else:
            for _ in range(width):
                gate_name = builder.sample_from(
                    ("U3", "X", "H", "Rz", "Y", "Ry", "S", "noop", "SX", "Unitary1qBox")
                )
                gate_name = axis if name == "MultiplexedRotationBox" else gate_name
                gate = (
                    generate_gate(builder, gate_name, 1)
                    if gate_name in GATES
                    else _generate_unitary_box(builder, 1)
                )
                operands.append(builder.assign("operand", gate.source))
        factors = operands[-width:] if is_tensored else operands[-1:]
        pairs.append(
            (_format_bits(state, control_count), format_list(factors) if is_tensored else factors[0])
        )
        matrices = [f"{factor}.get_unitary()" for factor in factors]
        blocks[state] = f"functools.reduce(np.kron, {format_list(matrices)})" if matrices[1:] else matrices[0]
    arguments = _format_map(builder, pairs)
    if name == "MultiplexedU2Box" and builder.sample_boolean(0.15):
        builder.mark_unconfirmed("With impl_diag=False, the matrix is defined only up to a diagonal factor.")
        return Operation(f"{name}({arguments}, impl_diag=False)", operands=tuple(operands))
    matrix = _format_block_diagonal(blocks, control_count, width)
    return Operation(f"{name}({arguments})", matrix, tuple(operands))


def _generate_rotation_multiplexor(builder: ScriptBuilder, _: int) -> Operation:
    if not builder.sample_boolean(0.3):
        return _generate_multiplexor(builder, "MultiplexedRotationBox", 1)
    angles = [circuits.generate_number(builder) for _ in range(2 ** _sample_control_count(builder, 1))]
    axis = f"OpType.{builder.sample_from(('Rz', 'Rx', 'Ry'))}"
    blocks = f"Op.create({axis}, angle).get_unitary() for angle in {format_list(angles)}"
    return Operation(
        f"MultiplexedRotationBox({format_list(angles)}, {axis})", f"scipy.linalg.block_diag(*({blocks}))"
    )


def _generate_diagonal_box(builder: ScriptBuilder, width: int) -> Operation:
    angles = format_list(builder.sample_list(lambda: circuits.generate_number(builder), 1, min(8, 2**width)))
    diagonal = builder.assign("diagonal", f"np.exp(1j * np.pi * np.resize({angles}, {2**width}))")
    option = builder.sample_from(("", ", upper_triangle=False"))
    return Operation(f"DiagonalBox({diagonal}{option})", f"np.diag({diagonal})")


def _generate_conjugation_box(builder: ScriptBuilder, width: int) -> Operation:
    compute, action = generate_operand(builder, width), generate_operand(builder, width)
    inverse = f"{compute[-1]}.get_unitary().conj().T"
    has_uncompute = not builder.get_shared("is_symbolic", bool) and builder.sample_boolean(0.3)
    uncompute = f", Unitary{width}qBox({inverse})" if has_uncompute else ""
    matrix = f"{inverse} @ {action[-1]}.get_unitary() @ {compute[-1]}.get_unitary()"
    return Operation(f"ConjugationBox({compute[-1]}, {action[-1]}{uncompute})", matrix, (*compute, *action))


def _generate_phase_polynomial_box(builder: ScriptBuilder, width: int) -> Operation:
    body = builder.assign("body", circuits.generate_chain(builder, width, ("Rz", "CX")))
    source = f"PhasePolyBox({body})"
    if builder.sample_boolean(0.4):
        box, field = builder.assign("parsed_box", source), builder.sample_from(("", "_as_list"))
        fields = (
            f"{box}.{name}" for name in ("qubit_indices", f"phase_polynomial{field}", "linear_transformation")
        )
        source = f"PhasePolyBox({width}, {', '.join(fields)})"
    return Operation(source, f"{body}.get_unitary()")


def _generate_tableau_box(builder: ScriptBuilder, width: int) -> Operation:
    body = builder.assign("body", circuits.generate_chain(builder, width, circuits.CLIFFORD_GATES))
    return Operation(f"UnitaryTableauBox(UnitaryTableau({body}))", f"{body}.get_unitary()", up_to_phase=True)


BOX_GENERATORS: dict[str, Callable[[ScriptBuilder, int], Operation]] = {
    "CircBox": _generate_circuit_box,
    "CustomGate": _generate_custom_gate,
    "Unitary1qBox": lambda builder, _: _generate_unitary_box(builder, 1),
    "Unitary2qBox": lambda builder, _: _generate_unitary_box(builder, 2),
    "Unitary3qBox": lambda builder, _: _generate_unitary_box(builder, 3),
    "ExpBox": _generate_exp_box,
    "PauliExpBox": lambda builder, width: _generate_pauli_box(
        builder, "PauliExpBox", [values.generate_pauli_string(builder, width)]
    ),
    "PauliExpPairBox": lambda builder, width: _generate_pauli_box(
        builder, "PauliExpPairBox", [values.generate_pauli_string(builder, width) for _ in range(2)]
    ),
    "PauliExpCommutingSetBox": lambda builder, width: _generate_pauli_box(
        builder, "PauliExpCommutingSetBox", circuits.generate_commuting_strings(builder, width)
    ),
    "TermSequenceBox": _generate_term_sequence_box,
    "ToffoliBox": _generate_toffoli_box,
    "QControlBox": _generate_control_box,
    "MultiplexorBox": lambda builder, width: _generate_multiplexor(builder, "MultiplexorBox", width),
    "MultiplexedRotationBox": _generate_rotation_multiplexor,
    "MultiplexedU2Box": lambda builder, _: _generate_multiplexor(builder, "MultiplexedU2Box", 1),
    "MultiplexedTensoredU2Box": lambda builder, width: _generate_multiplexor(
        builder, "MultiplexedTensoredU2Box", min(width, 3)
    ),
    "StatePreparationBox": lambda builder, width: Operation(
        f"StatePreparationBox({values.generate_state(builder, 2**width)}, is_inverse={builder.sample_boolean()})"
    ),
    "DiagonalBox": _generate_diagonal_box,
    "ConjugationBox": _generate_conjugation_box,
    "PhasePolyBox": _generate_phase_polynomial_box,
    "UnitaryTableauBox": _generate_tableau_box,
}
"""The second argument is the number of target qubits, for the boxes that take any."""
