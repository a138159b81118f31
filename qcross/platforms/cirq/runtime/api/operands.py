"""Source text for Cirq's qubits, ordinary gates and circuits, which are arguments of the entries under test."""

from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.rotations import generate_rotation_runs
from qcross.runtime.api.values import format_list

_FIXED_GATES = {
    1: ("X", "H", "Z", "Y", "S", "T", "I"),
    2: ("CZ", "CNOT", "SWAP", "ISWAP", "ZZ", "XX", "SQRT_ISWAP"),
    3: ("CCZ", "CCX", "CSWAP"),
}
_POWER_GATES = {1: ("X", "Z", "Y", "H"), 2: ("CZ", "CNOT", "ZZ", "SWAP", "ISWAP", "YY"), 3: ("CCZ", "CCX")}


def get_qubit_count(builder: ScriptBuilder) -> int:
    return builder.get_shared("qubit_count", lambda: builder.sample_integer(1, 3))


def format_qubits(indices: list[int] | range) -> str:
    return ", ".join(f"cirq.q({index})" for index in indices)


def generate_half_turns(builder: ScriptBuilder) -> str:
    if builder.sample_boolean(0.15):
        return f"({values.generate_exponent(builder)} + 1e-{builder.sample_integer(2, 14)})"
    return values.generate_exponent(builder) if builder.sample_boolean(0.6) else values.generate_real(builder)


def generate_gate(builder: ScriptBuilder, width: int) -> str:
    form = builder.sample_from(("fixed", "power", "matrix"), (5, 4, width < 3))
    if form == "matrix":
        return f"cirq.MatrixGate({values.generate_unitary(builder, 2**width)})"
    if form == "power":
        return f"(cirq.{builder.sample_from(_POWER_GATES[width])} ** {generate_half_turns(builder)})"
    return f"cirq.{builder.sample_from(_FIXED_GATES[width])}"


def generate_operation(builder: ScriptBuilder, qubit_count: int) -> str:
    max_width = min(3, qubit_count)
    width = builder.sample_from(range(1, max_width + 1), (6, 4, 0.5)[:max_width])
    qubits = format_qubits(builder.sample_distinct(range(qubit_count), width))
    return f"{generate_gate(builder, width)}({qubits})"


def generate_channel(builder: ScriptBuilder) -> str:
    name = builder.sample_from(("bit_flip", "amplitude_damp", "depolarize", "phase_damp"))
    return f"cirq.{name}({values.generate_probability(builder)})"


def generate_circuit(
    builder: ScriptBuilder, qubit_count: int, max_length: int = 10, min_length: int = 1
) -> str:
    """Return a unitary circuit that may have tags, empty moments and subcircuits."""

    def generate_item() -> str:
        form = builder.sample_from(
            ("operation", "tagged", "moment", "subcircuit"), (12, 1, 1, max_length > 3)
        )
        if form == "subcircuit":
            subcircuit = generate_circuit(builder, qubit_count, 3)
            repetitions = builder.sample_from((1, 2, -1))
            return f"cirq.CircuitOperation({subcircuit}.freeze(), repetitions={repetitions})"
        if form == "moment":
            return "cirq.Moment()"
        return generate_operation(builder, qubit_count) + (".with_tags('tag')" if form == "tagged" else "")

    return f"cirq.Circuit({', '.join(builder.sample_list(generate_item, min_length, max_length))})"


def generate_rotation_circuit(builder: ScriptBuilder, qubit_count: int) -> str:
    operations = []
    for rotations, qubit, target in generate_rotation_runs(builder, qubit_count):
        operations += [f"cirq.r{axis}({angle})(cirq.q({qubit}))" for axis, angle in rotations]
        operations += [f"cirq.CNOT(cirq.q({qubit}), cirq.q({target}))"] * (target is not None)
    return f"cirq.Circuit({', '.join(operations)})"


def generate_dense_paulis(builder: ScriptBuilder, coefficients: tuple[str, ...] = ("1", "-1")) -> str:
    letters = values.generate_pauli_string(builder, get_qubit_count(builder))
    return f"cirq.DensePauliString({letters!r}, coefficient={builder.sample_from(coefficients)})"


def generate_pauli_string(builder: ScriptBuilder, coefficients: tuple[str, ...] = ("1", "-1")) -> str:
    qubits = format_qubits(range(get_qubit_count(builder)))
    return f"{generate_dense_paulis(builder, coefficients)}.on({qubits})"


def generate_tableau(builder: ScriptBuilder, qubit_count: int) -> str:
    def generate_clifford_operation() -> str:
        name = builder.sample_from(("H", "S", "X", "Y", "CNOT", "CZ")[: 6 if qubit_count > 1 else 4])
        return (
            f"cirq.{name}({format_qubits(builder.sample_distinct(range(qubit_count), 1 + (name[0] == 'C')))})"
        )

    operations = format_list(builder.sample_list(generate_clifford_operation, 0, 8))
    return (
        f"cirq.CliffordGate.from_op_list({operations}, cirq.LineQubit.range({qubit_count})).clifford_tableau"
    )


def generate_sweep(builder: ScriptBuilder, key: str) -> str:
    if builder.sample_boolean():
        bounds = f"{values.generate_real(builder)}, {values.generate_real(builder)}"
        return f"cirq.Linspace({key!r}, {bounds}, {builder.sample_integer(1, 4)})"
    points = builder.sample_list(lambda: values.generate_exponent(builder), 1, 4)
    return f"cirq.Points({key!r}, {format_list(points)})"
