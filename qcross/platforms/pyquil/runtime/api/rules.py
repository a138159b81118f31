"""Valid arguments of PyQuil's instructions, and the variables that all reference tables share."""

from collections.abc import Callable

from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.references import Variables
from qcross.runtime.api.surface import ValueRule

_REGION_NAMES = (
    "ro",
    "a-b",
    "sinx",
    "pix",
    "i2",
    "e1",
    "inf",
    "nan",
    "exp_1",
    "_a",
    "MEASURE-x",
    "DAGGERx",
    "X",
)
"""Valid Quil identifiers, of which most start with a keyword or are literals in other languages."""
_ORDINARY_GATES = {"H": 1, "CNOT": 2, "RX": 1, "RY": 1, "RZ": 1, "X": 1, "S": 1, "T": 1, "CZ": 2, "CCNOT": 3}


def get_width(builder: ScriptBuilder) -> int:
    return builder.get_shared("width", lambda: builder.sample_from((1, 2, 3, 4), (1, 3, 4, 1)))


def _get_target_count(builder: ScriptBuilder) -> int:
    return builder.get_shared("target_count", lambda: builder.sample_integer(1, min(3, get_width(builder))))


def sample_source(*sources: str) -> Callable[[ScriptBuilder], str]:
    return lambda builder: builder.sample_from(sources)


def generate_region_name(builder: ScriptBuilder) -> str:
    return repr(builder.sample_from(_REGION_NAMES))


def generate_gate(builder: ScriptBuilder) -> str:
    name = builder.sample_from([name for name, size in _ORDINARY_GATES.items() if size <= get_width(builder)])
    qubits = builder.sample_distinct(range(get_width(builder)), _ORDINARY_GATES[name])
    arguments = [values.generate_angle(builder)] * name.startswith("R") + list(map(str, qubits))
    return f"{name}({', '.join(arguments)})"


def generate_gates(builder: ScriptBuilder) -> str:
    return values.format_list(builder.sample_list(lambda: generate_gate(builder), 1, 6))


def _generate_qubit(builder: ScriptBuilder) -> str:
    unused_qubits = builder.get_shared("unused qubits", lambda: [0, 1, 2, 3, 10, 255, 2**32])
    qubit = unused_qubits.pop(builder.sample_integer(0, len(unused_qubits) - 1))
    return builder.sample_from(("{}", "Qubit({})")).format(qubit)


def _generate_reference(builder: ScriptBuilder) -> str:
    template = builder.sample_from(("MemoryReference({}, {})", "({}, {})"))
    return template.format(generate_region_name(builder), builder.sample_integer(0, 2))


def _generate_parameter(builder: ScriptBuilder) -> str:
    reference = f"MemoryReference({generate_region_name(builder)})"
    template = builder.sample_from(
        ("{angle}", "{reference}", "{angle} * {reference}", "{angle} - {reference} / 2")
    )
    return template.format(angle=values.generate_angle(builder), reference=reference)


def _generate_operand(builder: ScriptBuilder) -> str:
    literals = ("1", "0", "-3", str(2**40), "0.5", "-2.0", "1e-12", "1e22")
    is_logical = builder.entry.short_name in ("AND", "IOR", "XOR")
    return (
        builder.sample_from(literals[: 4 if is_logical else None])
        if builder.sample_boolean()
        else _generate_reference(builder)
    )


ARGUMENT_GENERATORS: dict[str, Callable[[ScriptBuilder], dict[str, str]]] = {
    "DELAY": lambda builder: {
        "args": builder.sample_from(("0, 0.5", "0, 1, 1e-09", "Frame([0], 'rf'), 2.0", "0, 2"))
    },
    "DECLARE": lambda builder: {
        "offsets": builder.sample_from(("", "[(2, 'REAL')]")),
        "shared_region": "'base'",
    },
}
VALUE_RULES = (
    ValueRule(_generate_qubit, annotation=".*Qubit.*"),
    ValueRule(_generate_parameter, name="angle|theta|phi|lam|zeta|chi|gamma|freq|phase|scale"),
    ValueRule(_generate_operand, name="right|source|classical_reg3"),
    ValueRule(_generate_operand, name="classical_reg2", entry="AND|IOR|XOR|MOVE"),
    ValueRule(_generate_reference, annotation=".*MemoryReference.*", name=".*reg.*"),
    ValueRule(_generate_parameter, annotation=".*(ParameterDesignator|Expression).*"),
    ValueRule(generate_region_name, name="name|region_name"),
    ValueRule(sample_source("'BIT'", "'REAL'", "'INTEGER'", "'OCTET'"), name="memory_type"),
    ValueRule(sample_source("1", "2", "70"), name="memory_size"),
    ValueRule(sample_source("1e-06", "1.0"), name="duration"),
    ValueRule(
        sample_source("Frame([0], 'rf')", "Frame([1, 0], 'a b')", """Frame([0], 'a"b')"""), annotation="Frame"
    ),
    ValueRule(
        sample_source("WaveformReference('shape')", "WaveformReference('q0/shape')"), name="waveform|kernel"
    ),
)

VARIABLES: Variables = {
    "width": lambda builder: str(get_width(builder)),
    "gates": generate_gates,
    "other_gates": generate_gates,
    "program": "Program(gates)",
    "other": "Program(other_gates)",
    "unitary": "program_unitary(Program(gates), width)",
    "state": "unitary[:, 0]",
    "angle": values.generate_angle,
    "probability": values.generate_probability,
    "qubit": lambda builder: str(builder.sample_integer(0, get_width(builder) - 1)),
    "targets": lambda builder: str(
        builder.sample_distinct(range(get_width(builder)), _get_target_count(builder))
    ),
    "matrix": lambda builder: (
        f"np.array({values.generate_unitary(builder, 2 ** _get_target_count(builder))}, dtype=complex)"
    ),
    # The first of `indices` is the most significant qubit of `source`, and qubit 0 the least significant of the result.
    "embed": "lambda source, indices: np.einsum(np.kron(source, np.eye(2 ** (width - len(indices)))).reshape([2] "
    "* 2 * width), "
    "[offset + width - 1 - index for offset in (0, width) for index in dict.fromkeys([*indices, *range(width)])], "
    "list(range(2 * width))).reshape(2**width, -1)",
    "paulis": "{'I': np.eye(2), 'X': np.eye(2)[::-1], 'Y': np.array([[0, -1j], [1j, 0]]), 'Z': np.diag([1, -1])}",
}
