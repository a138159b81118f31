"""Source text for the values that Qiskit's calls take: sizes, ordinary gates, operators and names."""

import re
from collections.abc import Callable, Mapping, Sequence

from qiskit.circuit import ControlledGate, Gate
from qiskit.circuit.library import get_standard_gate_name_mapping

from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.values import format_list

Generator = Callable[[ScriptBuilder], str | None]

STANDARD_GATES = {
    name: gate for name, gate in get_standard_gate_name_mapping().items() if isinstance(gate, Gate)
}
ORDINARY_GATES = tuple(dict.fromkeys(("h", "cx", "rz", "x", "ry", "t", *STANDARD_GATES)))
CLIFFORD_GATES = (
    "h",
    "cx",
    "s",
    "x",
    "y",
    "z",
    "sdg",
    "sx",
    "sxdg",
    "cz",
    "cy",
    "swap",
    "iswap",
    "ecr",
    "dcx",
    "id",
)

EXACT_TOLERANCE = 1e-6
"""Angles that are recovered from a matrix lose half their digits near a singular point."""
SYNTHESIS_TOLERANCE = 1e-3
"""Each two-qubit synthesis may round to an infidelity of 1e-9, the default of TwoQubitWeylDecomposition."""
_MATRIX_SYNTHESIS_PATTERN = (
    r"Unitary|Hamiltonian|MatrixExp|Isometry|Prepar|Initialize|UCGate|MCGup|[Vv]olume|qs_dec|[Pp]ower"
)

_RESERVED_NAMES = (
    *("h", "cx", "u", "U", "rz", "swap", "unitary", "barrier", "reset", "delay", "mcx", "qft", "clifford"),
    *("permutation", "annotated", "PauliEvolution", "if_else", "box", "store", "ecr", "ccx_o1", "cx_o0"),
    *(
        "gate",
        "if",
        "bit",
        "qubit",
        "input",
        "ctrl",
        "inv",
        "pow",
        "gphase",
        "sin",
        "tau",
        "euler",
        "im",
        "dt",
    ),
    *(
        "q",
        "c",
        "meas",
        "ancilla",
        "e",
        "I",
        "lambda",
        "_gate_q_0",
        "param0",
        "$0",
        "a,b",
        "a\nb",
        "a\\b",
        "é²",
    ),
)


def get_tolerance(*sources: str) -> str:
    is_synthesized = re.search(_MATRIX_SYNTHESIS_PATTERN, "".join(sources))
    return str(SYNTHESIS_TOLERANCE if is_synthesized else EXACT_TOLERANCE)


def get_width(builder: ScriptBuilder) -> int:
    """Return the qubit count on which the arguments of one call agree."""
    return builder.get_shared("width", lambda: builder.sample_from((2, 1, 3, 4), (4, 2, 4, 1)))


def choose_from(*sources: str | None) -> Generator:
    return lambda builder: builder.sample_from(sources)


def choose_literal(*literals: object) -> Generator:
    return choose_from(*map(repr, literals))


def generate_identifier(builder: ScriptBuilder) -> str:
    """Return a string literal: ordinary, unusual, or a name that Qiskit or OpenQASM gives a meaning."""
    return (
        repr(builder.sample_from(_RESERVED_NAMES))
        if builder.sample_boolean(0.3)
        else values.generate_name(builder)
    )


def generate_parameter(builder: ScriptBuilder) -> str:
    """Return an angle. If the script shares a list "angles", append the angle to it and return its subscript."""
    angle = values.generate_angle(builder)
    angles: list[str] | None = builder.get_shared("angles", lambda: None)
    if angles is None:
        return angle
    angles.append(angle)
    return f"angles[{len(angles) - 1}]"


def generate_reals(builder: ScriptBuilder, length: int) -> str:
    """Return a list of floats, of integers or of both, often with zeros."""
    return format_list(generate_number(builder) for _ in range(length))


def generate_number(builder: ScriptBuilder) -> str:
    return (
        builder.sample_from(("1", "0", "-1", "2", "0.0", "0.5"))
        if builder.sample_boolean()
        else values.generate_real(builder)
    )


def generate_control_state(builder: ScriptBuilder, control_count: int) -> str:
    state = 2**control_count - 1 - builder.sample_integer(0, 2**control_count - 1)
    return (
        repr(format(state, f"0{control_count}b"))
        if control_count and builder.sample_boolean()
        else str(state)
    )


def generate_standard_gate(builder: ScriptBuilder, name: str) -> str:
    gate = STANDARD_GATES[name]
    arguments = [generate_parameter(builder) for _ in gate.params]
    if isinstance(gate, ControlledGate) and builder.get_shared(
        "has_open_controls", lambda: builder.sample_boolean(0.2)
    ):
        arguments.append(f"ctrl_state={generate_control_state(builder, gate.num_ctrl_qubits)}")
    return f"{gate.base_class.__name__}({', '.join(arguments)})"


def sample_gate_name(
    builder: ScriptBuilder, widths: Sequence[int], names: Sequence[str] = ORDINARY_GATES
) -> str:
    return builder.sample_from([name for name in names if STANDARD_GATES[name].num_qubits in widths])


def generate_ordinary_gate(builder: ScriptBuilder, width: int) -> str:
    return generate_standard_gate(builder, sample_gate_name(builder, [width]))


def generate_pauli(builder: ScriptBuilder, width: int, phases: Sequence[str] = ("", "-")) -> str:
    return f"Pauli('{builder.sample_from(phases)}{values.generate_pauli_string(builder, width)}')"


def generate_terms(
    builder: ScriptBuilder, width: int, *, is_commuting: bool, has_projectors: bool = False
) -> list[str]:
    """Return (label, real coefficient) pairs. Commuting terms use one basis on each qubit."""
    bases = {"Z": "Z01", "X": "X+-", "Y": "Yrl"}
    alphabets = [builder.sample_from("ZXY") if is_commuting else "ZXY" for _ in range(width)]
    if has_projectors:
        alphabets = ["".join(bases[letter] for letter in alphabet) for alphabet in alphabets]

    def generate_term() -> str:
        label = "".join(builder.sample_from(f"{alphabet}I") for alphabet in alphabets)
        return f"('{label}', {generate_number(builder)})"

    return builder.sample_list(generate_term, 1, 4)


def generate_observable(
    builder: ScriptBuilder, width: int, *, is_commuting: bool = True, can_be_sparse: bool = False
) -> str:
    is_sparse = can_be_sparse and builder.sample_boolean(0.35)
    terms = generate_terms(builder, width, is_commuting=is_commuting, has_projectors=is_sparse)
    return f"{'SparseObservable' if is_sparse else 'SparsePauliOp'}.from_list({format_list(terms)})"


def generate_clifford(builder: ScriptBuilder, width: int) -> str:
    if builder.sample_boolean(0.3):
        return f"Clifford.from_label('{''.join(builder.sample_from('HISXYZ') for _ in range(width))}')"
    return f"qiskit.quantum_info.random_clifford({width}, seed={builder.sample_integer(0, 999)})"


def generate_permutation(builder: ScriptBuilder, width: int) -> str:
    return str(builder.sample_distinct(range(width), width))


def generate_invertible_matrix(builder: ScriptBuilder, width: int) -> str:
    """Return a Boolean array that is invertible modulo 2."""
    rows = [
        [int(row == column) for column in range(width)]
        for row in builder.sample_distinct(range(width), width)
    ]
    pairs = builder.sample_list(lambda: builder.sample_distinct(range(width), 2), 0, 3 * (width - 1))
    for source, target in pairs:
        rows[target] = [left ^ right for left, right in zip(rows[source], rows[target], strict=True)]
    return f"np.array({rows}, dtype=bool)"


def generate_symmetric_matrix(
    builder: ScriptBuilder, width: int, maximum: int = 1, *, has_diagonal: bool = False
) -> str:
    rows = [[0] * width for _ in range(width)]
    for row in range(width):
        for column in range(row + has_diagonal):
            rows[row][column] = rows[column][row] = builder.sample_integer(0, maximum)
    return str(rows)


def generate_state(builder: ScriptBuilder, width: int) -> str:
    """Return a normalized array, sometimes with amplitudes of very different sizes."""
    if not builder.sample_boolean(0.3):
        return values.generate_state(builder, 2**width)
    amplitudes = ("1", "0", "-1", "1j", "0.3", f"1e-{builder.sample_integer(2, 12)}", "1 + 1e-7")
    vector = format_list(["1", *(builder.sample_from(amplitudes) for _ in range(2**width - 1))])
    return f"scipy.linalg.orth(np.roll({vector}, {builder.sample_integer(0, 3)})[:, None])[:, 0]"


def substitute_arguments(source: str, entry: Entry, arguments: Mapping[str, str]) -> str:
    """Replace each parameter name of `entry` in `source` with its argument, or else with its default."""
    sources = {parameter.name: repr(parameter.default) for parameter in entry.parameters} | dict(arguments)
    return re.sub(r"(?<![\w.'])\w+\b(?!=[^=])", lambda match: sources.get(match[0], match[0]), source)
