"""Source text for ordinary gates, observables and circuits, which are the operands of the entry under test."""

from collections.abc import Sequence

from qcross.platforms.pennylane.runtime.api.context import Label, generate_hermitian, generate_parameter
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder

_GATE_NAMES = {
    (1, 1): "RX RY RZ PhaseShift",
    (1, 0): "Hadamard X Y Z S T SX",
    (1, 3): "Rot",
    (2, 0): "CNOT CZ CY SWAP ISWAP",
    (2, 1): "CRX CRZ IsingXX IsingZZ ControlledPhaseShift",
    (3, 0): "Toffoli CSWAP",
}
GATE_ARITIES = {name: arity for arity, names in _GATE_NAMES.items() for name in names.split()}
"""The wire count and the parameter count of each ordinary gate."""
CLIFFORD_GATES = ("Hadamard", "X", "Y", "Z", "S", "CNOT", "CZ", "CY", "SWAP", "ISWAP")
OBSERVABLE_FORMS = ("word", "scaled", "sum", "Hamiltonian", "Hadamard", "Hermitian", "Projector", "nested")


def generate_gate(builder: ScriptBuilder, wires: Sequence[Label], names: Sequence[str] = ()) -> str:
    with builder.enter_scope("gate"):
        name = builder.sample_from(
            [name for name in names or GATE_ARITIES if GATE_ARITIES[name][0] <= len(wires)]
        )
        wire_count, parameter_count = GATE_ARITIES[name]
        parameters = "".join(f"{generate_parameter(builder)}, " for _ in range(parameter_count))
        return f"pennylane.{name}({parameters}{builder.sample_distinct(wires, wire_count)})"


def generate_gates(
    builder: ScriptBuilder, wires: Sequence[Label], max_count: int, names: Sequence[str] = ()
) -> list[str]:
    return builder.sample_list(lambda: generate_gate(builder, wires, names), 1, max_count)


def generate_unitary_operator(builder: ScriptBuilder, wires: Sequence[Label]) -> str:
    """Return an operator whose wires are exactly `wires`, in order."""
    if len(wires) <= 2 and builder.sample_boolean():
        names = [name for name, arity in GATE_ARITIES.items() if arity == (len(wires), 1)]
        return f"pennylane.{builder.sample_from(names)}({generate_parameter(builder)}, {list(wires)})"
    return f"pennylane.QubitUnitary({values.generate_unitary(builder, 2 ** len(wires))}, {list(wires)})"


def generate_pauli_word(builder: ScriptBuilder, wires: Sequence[Label], letters: str = "ZXYZXYI") -> str:
    word_wires = builder.sample_distinct(wires, builder.sample_integer(1, min(3, len(wires))))
    word = " @ ".join(f"pennylane.{builder.sample_from(letters)}({wire!r})" for wire in word_wires)
    return f"({word})" if word_wires[1:] else word


def generate_coefficient(builder: ScriptBuilder) -> str:
    return builder.sample_from(("0.5", "-0.7", "1.0", "1.3", "-1", "2", "0.0"), (3, 3, 2, 2, 1, 1, 0.5))


def generate_terms(
    builder: ScriptBuilder, wires: Sequence[Label], min_count: int = 1, letters: str = "ZXYZXYI"
) -> list[tuple[str, str]]:
    """Return coefficients with their Pauli words. The first coefficient is not zero."""
    terms = builder.sample_list(
        lambda: (generate_coefficient(builder), generate_pauli_word(builder, wires, letters)), min_count, 4
    )
    return [("0.5" if terms[0][0] == "0.0" else terms[0][0], terms[0][1]), *terms[1:]]


def format_hamiltonian(terms: Sequence[tuple[str, str]], function: str = "Hamiltonian") -> str:
    coefficients, words = map(values.format_list, zip(*terms, strict=True))
    return f"pennylane.{function}({coefficients}, {words})"


def generate_hamiltonian(builder: ScriptBuilder, wires: Sequence[Label], letters: str = "ZXYZXYI") -> str:
    terms = generate_terms(builder, wires, letters=letters)
    return format_hamiltonian(terms, builder.sample_from(("Hamiltonian", "dot")))


def generate_observable(
    builder: ScriptBuilder, wires: Sequence[Label], forms: Sequence[str] = OBSERVABLE_FORMS
) -> str:
    with builder.enter_scope("observable"):
        form = builder.sample_from(forms)
        subset = builder.sample_distinct(wires, builder.sample_integer(1, min(2, len(wires))))
        if form == "word":
            return generate_pauli_word(builder, wires)
        if form == "scaled":
            return f"({generate_coefficient(builder)} * {generate_pauli_word(builder, wires)})"
        if form in ("sum", "Hamiltonian"):
            return format_hamiltonian(generate_terms(builder, wires), "dot" if form == "sum" else form)
        if form == "Hadamard":
            return f"pennylane.Hadamard({subset[0]!r})"
        if form == "Hermitian":
            return f"pennylane.Hermitian({generate_hermitian(builder, 2 ** len(subset))}, {subset})"
        if form == "Projector":
            return f"pennylane.Projector({values.generate_bits(builder, len(subset))}, {subset})"
        other_wires = [wire for wire in wires if wire not in subset]
        is_product = bool(other_wires) and builder.sample_boolean()
        first = generate_observable(builder, subset, OBSERVABLE_FORMS[:-1])
        second = generate_observable(builder, other_wires if is_product else wires, OBSERVABLE_FORMS[:-1])
        return f"pennylane.{'prod' if is_product else 'sum'}({first}, {second})"
