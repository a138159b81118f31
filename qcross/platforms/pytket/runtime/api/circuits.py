"""Source text for angles, gates and circuits. Angles are in half-turns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pytket.circuit import Op, OpType

from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.rotations import generate_rotation_runs
from qcross.runtime.api.values import format_list, generate_pauli_string, generate_real


class GateSignature(NamedTuple):
    parameter_count: int
    qubit_count: int | None
    """None if the gate takes any number of qubits."""


def _discover_gates() -> dict[str, GateSignature]:
    gates = {}
    for name, op_type in OpType.__members__.items():
        for parameter_count in range(6):
            with suppress(RuntimeError):
                operation = Op.create(op_type, [0.3] * parameter_count)
                is_variadic = operation.n_qubits == 0 and op_type != OpType.Phase
                if operation.is_gate() and name not in ("Measure", "Reset", "Collapse"):
                    gates[name] = GateSignature(parameter_count, None if is_variadic else operation.n_qubits)
    return gates


GATES = _discover_gates()
ORDINARY_GATES = ("H", "CX", "Rz", "Rx", "Ry", "X", "Y", "Z", "S", "T", "CZ", "SWAP", "U3", "ZZPhase", "CCX")
CLIFFORD_GATES = ("H", "CX", "S", "X", "Y", "Z", "Sdg", "V", "Vdg", "CY", "CZ", "SWAP")
ALL_GATES = tuple(dict.fromkeys((*ORDINARY_GATES, *GATES)))
_SPECIAL_ANGLES = (
    "0.5",
    "0.0",
    "1.0",
    "-0.5",
    "0.25",
    "-1.0",
    "2.0",
    "4.0",
    "1.5",
    "3.0",
    "3.5",
    "-2.0",
    "2.5",
)
_QUBIT_NAMES = (
    "Qubit('a', index)",
    "Qubit(9 - index)",
    "Qubit(4 * index + 2)",
    "Qubit('ba'[index % 2], index // 2)",
    "Qubit('grid', index % 2, index // 2)",
    "Qubit('node', 9 - index)",
)


def generate_number(builder: ScriptBuilder) -> str:
    """Return an angle: generic, special, offset from a special one by a power of ten, or an integer."""
    form = builder.sample_from(("generic", "special", "offset", "integer"), (5, 4, 1, 0.4))
    if form == "generic":
        return generate_real(builder)
    if form == "integer":
        return builder.sample_from(("1", "0", "-2", "7"))
    angle = builder.sample_from(_SPECIAL_ANGLES)
    if form == "special":
        return angle
    return f"({angle} {builder.sample_from('+-')} 1e-{builder.sample_integer(2, 14)})"


def generate_half_turns(builder: ScriptBuilder) -> str:
    """Return an angle, which may use the variables `a` and `b` if the shared value `is_symbolic` is true."""
    if builder.get_shared("is_symbolic", bool) and not builder.sample_boolean(0.4):
        return builder.sample_from(
            ("a", "b", "-a", "2 * a", "a + 0.5", "a + b", "a * b", "a / 3", "a**2", "2 - b")
        )
    return generate_number(builder)


def get_qubit_count(builder: ScriptBuilder) -> int:
    return builder.get_shared("qubit_count", lambda: builder.sample_from((1, 2, 3, 4), (1, 3, 4, 2)))


def format_paulis(letters: str) -> str:
    return format_list(f"Pauli.{letter}" for letter in letters)


def format_pauli_matrix(letters: str) -> str:
    qubits = format_list(f"Qubit({index})" for index in range(len(letters)))
    return f"QubitPauliString({qubits}, {format_paulis(letters)}).to_sparse_matrix({len(letters)}).toarray()"


def generate_commuting_strings(builder: ScriptBuilder, length: int) -> list[str]:
    strings: list[str] = []
    for string in builder.sample_list(lambda: generate_pauli_string(builder, length), 1, 8):
        conflict_counts = (
            sum(left != right and "I" not in (left, right) for left, right in zip(string, other, strict=True))
            for other in strings
        )
        if not any(count % 2 for count in conflict_counts):
            strings.append(string)
    return strings


def generate_gate_arguments(builder: ScriptBuilder, name: str, qubits: Sequence[int]) -> str:
    """Return the arguments of `Circuit.add_gate`."""
    angles = [generate_half_turns(builder) for _ in range(GATES[name].parameter_count)]
    return ", ".join([f"OpType.{name}", *[format_list(angles)] * bool(angles), format_list(qubits)])


def generate_placed_gate(builder: ScriptBuilder, names: Sequence[str], qubit_count: int) -> str:
    """Return the arguments of `Circuit.add_gate` for one of `names`, or for H if each needs too many qubits."""
    name = builder.sample_from(
        [name for name in names if (GATES[name].qubit_count or 0) <= qubit_count] or "H"
    )
    width = GATES[name].qubit_count
    width = builder.sample_integer(1, qubit_count) if width is None else width
    return generate_gate_arguments(builder, name, builder.sample_distinct(range(qubit_count), width))


def sample_gate_names(builder: ScriptBuilder, names: Sequence[str]) -> Sequence[str]:
    """Return a subset of `names`. With few gate types, neighbors are likely to cancel, merge or commute."""
    form = builder.sample_from(("all", "few", "ordinary", "clifford"), (3, 4, 2, 1))
    if form == "few":
        return [builder.sample_from(names) for _ in range(3)] + ["CX"] * ("CX" in names)
    subset = {"all": names, "ordinary": ORDINARY_GATES, "clifford": (*CLIFFORD_GATES, "Rz")}[form]
    return [name for name in subset if name in names] or names


def generate_chain(builder: ScriptBuilder, qubit_count: int, names: Sequence[str] = ORDINARY_GATES) -> str:
    """Return a short unitary circuit as one expression."""
    gates = builder.sample_list(lambda: generate_placed_gate(builder, names, qubit_count), 0, 6)
    return f"Circuit({qubit_count})" + "".join(f".add_gate({gate})" for gate in gates)


def generate_circuit(
    builder: ScriptBuilder,
    names: Sequence[str] = ORDINARY_GATES,
    variable: str = "circuit",
    generate_box: Callable[[], str] | None = None,
    max_length: int = 12,
) -> str:
    """Return the value of `variable`, followed by statements that append unitary operations to it."""
    qubit_count, subset = get_qubit_count(builder), sample_gate_names(builder, names)

    def generate_statement() -> str:
        if generate_box and builder.sample_boolean(0.3):
            return f"{variable}.add_gate({generate_box()})"
        statement = f"{variable}.add_gate({generate_placed_gate(builder, subset, qubit_count)})"
        repetition_count = builder.sample_from((1, 2, 3, 17), (30, 4, 1, 0.3 * (max_length > 8)))
        return statement if repetition_count == 1 else f"for _ in range({repetition_count}):\n    {statement}"

    statements = builder.sample_list(generate_statement, 1, max_length)
    if builder.sample_boolean(0.2):
        statements.append(f"{variable}.add_phase({generate_number(builder)})")
    return "\n".join([f"Circuit({qubit_count})", *statements])


def generate_rotation_circuit(builder: ScriptBuilder) -> str:
    """Like `generate_circuit`, with runs of rotations."""
    statements = [f"Circuit({get_qubit_count(builder)})"]
    for rotations, qubit, target in generate_rotation_runs(builder, get_qubit_count(builder)):
        statements += [f"circuit.R{axis}(({angle}) / np.pi, {qubit})" for axis, angle in rotations]
        statements += [f"circuit.CX({qubit}, {target})"] * (target is not None)
    return "\n".join(statements)


def generate_wire_swaps(builder: ScriptBuilder, variable: str = "circuit") -> str:
    """Return statements, each after a line break, that may give the circuit an implicit permutation."""
    if (qubit_count := get_qubit_count(builder)) == 1 or not builder.sample_boolean(0.2):
        return ""
    pairs = builder.sample_list(lambda: builder.sample_distinct(range(qubit_count), 2), 1, 2)
    return "".join(f"\n{variable}.SWAP{tuple(pair)}" for pair in pairs) + f"\n{variable}.replace_SWAPs()"


def generate_qubit_name(builder: ScriptBuilder) -> str:
    """Return an expression of `index` for a qubit that is not in a default register."""
    return builder.sample_from(_QUBIT_NAMES)


def generate_renaming(builder: ScriptBuilder) -> str:
    """Return a statement, after a line break, that may rename the qubits of `circuit`."""
    if not builder.sample_boolean(0.2):
        return ""
    mapping = f"Qubit(index): {generate_qubit_name(builder)} for index in range({get_qubit_count(builder)})"
    return f"\ncircuit.rename_units({{{mapping}}})"


def generate_dynamic_circuit(
    builder: ScriptBuilder, names: Sequence[str] = ORDINARY_GATES, *, has_boxes: bool = False
) -> str:
    """Like `generate_circuit`, with measurements, resets and conditions on the bits 0 and 1, and final measurements."""
    qubit_count, subset = get_qubit_count(builder), sample_gate_names(builder, names)
    weights: Sequence[float] = (8, 2, 0.7, 0.5, 0.7, 0.3, 0.3, 1.5 * has_boxes, has_boxes)
    weights = weights if builder.sample_boolean(0.7) else (1, *[0] * 8)

    def generate_statement() -> str:
        qubit, bit = builder.sample_integer(0, qubit_count - 1), builder.sample_integer(0, 1)
        calls = (
            "",
            f"Measure({qubit}, {bit}",
            f"Reset({qubit}",
            f"add_c_setbits([True], [{bit}]",
            f"add_barrier([{qubit}]",
            f"add_c_xor({bit}, {1 - bit}, {bit}",
            f"add_c_copybits([{bit}], [{1 - bit}]",
            f"add_gate(CircBox(Circuit(1).H(0).T(0)), [{qubit}]",
            f"add_gate(CircBox(Circuit(1, 1).H(0).Measure(0, 0).X(0, condition=Bit(0))), [{qubit}, {qubit + 2}]",
        )
        call = (
            builder.sample_from(calls, weights)
            or f"add_gate({generate_placed_gate(builder, subset, qubit_count)}"
        )
        if weights[1] and "barrier" not in call and builder.sample_boolean(0.3):
            bits = builder.sample_distinct((0, 1), builder.sample_integer(1, 2))
            call += (
                f", condition_bits={bits}, condition_value={builder.sample_integer(0, 2 ** len(bits) - 1)}"
            )
        return f"circuit.{call})"

    def generate_layer() -> list[str]:
        qubits = [qubit for qubit in range(qubit_count) if builder.sample_boolean(0.6)]
        return [f"circuit.Rx({generate_real(builder)}, {qubit})" for qubit in qubits]

    statements = [*generate_layer(), *builder.sample_list(generate_statement, 1, 10), *generate_layer()]
    qubits = [qubit for qubit in range(qubit_count) if not builder.sample_boolean(0.15)]
    statements += [f"circuit.Measure({qubit}, {qubit + 2})" for qubit in qubits]
    return "\n".join([f"Circuit({qubit_count}, {qubit_count + 2})", *statements])
