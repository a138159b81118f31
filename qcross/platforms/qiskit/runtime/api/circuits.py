"""Statements that build circuits."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from qcross.platforms.qiskit.runtime.api import operands
from qcross.platforms.qiskit.runtime.api.operands import ORDINARY_GATES, STANDARD_GATES
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.rotations import generate_rotation_runs

CLBIT_COUNT = 2
NARROW_GATES = tuple(name for name in ORDINARY_GATES if 1 <= STANDARD_GATES[name].num_qubits <= 2)
DYNAMIC_FEATURES = ("measure", "reset", "control flow")
_BLOCK_HEADERS = (
    "if_test(({circuit}.clbits[{bit}], {value}))",
    "for_loop(range({count}))",
    "box()",
    "if_test(({circuit}.cregs[0], {count}))",
)


@dataclass(frozen=True)
class CircuitProfile:
    gates: Sequence[str] = ORDINARY_GATES
    """Names of standard gates, of which each circuit uses a few."""
    features: Collection[str] = ("barrier",)
    """Of "barrier", "delay", "timed delay", "jump", "registers", DYNAMIC_FEATURES and the keys of `_COMPOSITES`."""
    max_length: int = 10


def _generate_block(builder: ScriptBuilder, width: int) -> str:
    block = generate_circuit(builder, width, CircuitProfile(features=(), max_length=3), "block")
    return f"{block}.{builder.sample_from(('to_gate', 'to_instruction'))}()"


def _generate_annotated(builder: ScriptBuilder, width: int) -> str:
    control_count = builder.sample_integer(0, width - 1)
    modifiers = builder.sample_list(
        lambda: builder.sample_from(("InverseModifier()", "PowerModifier(2)", "PowerModifier(-1)")), 0, 2
    )
    if control_count:
        control = (
            f"ControlModifier({control_count}, {operands.generate_control_state(builder, control_count)})"
        )
        modifiers.insert(builder.sample_integer(0, len(modifiers)), control)
    gate = operands.generate_ordinary_gate(builder, width - control_count)
    return f"AnnotatedOperation({gate}, {values.format_list(modifiers)})"


def _generate_library_gate(builder: ScriptBuilder, width: int) -> str:
    form = builder.sample_integer(0, 6 if width > 1 else 4)
    if form == 0:
        return f"PauliGate('{values.generate_pauli_string(builder, width)}')"
    if form == 1:
        operator = operands.generate_observable(builder, width, can_be_sparse=True)
        return f"PauliEvolutionGate({operator}, {operands.generate_parameter(builder)})"
    if form == 2:
        return (
            f"PauliProductRotationGate({operands.generate_pauli(builder, width)}, "
            f"{operands.generate_parameter(builder)})"
        )
    if form == 3:
        return f"QFTGate({width})"
    if form == 4:
        return f"UCRZGate({operands.generate_reals(builder, 2 ** (width - 1))})"
    controls = f"{width - 1}, ctrl_state={operands.generate_control_state(builder, width - 1)}"
    return (
        f"MCXGate({controls})"
        if form == 5
        else f"MCPhaseGate({operands.generate_parameter(builder)}, {controls})"
    )


_COMPOSITES = {
    "library": _generate_library_gate,
    "unitary": lambda builder, width: f"UnitaryGate({values.generate_unitary(builder, 2**width)})",
    "block": _generate_block,
    "annotated": _generate_annotated,
    "permutation": lambda builder, width: f"PermutationGate({operands.generate_permutation(builder, width)})",
    "linear": lambda builder, width: f"LinearFunction({operands.generate_invertible_matrix(builder, width)})",
    "clifford": operands.generate_clifford,
}


class _CircuitGenerator:
    def __init__(
        self, builder: ScriptBuilder, circuit: str, width: int, profile: CircuitProfile, features: list[str]
    ) -> None:
        self._builder, self._circuit, self._width, self._features = builder, circuit, width, features
        self._gate_names = builder.sample_list(
            lambda: operands.sample_gate_name(builder, range(width + 1), profile.gates), 2, 6
        )
        self._gate_lines: list[str] = []

    def generate_lines(self, depth: int = 0) -> list[str]:
        builder, circuit = self._builder, self._circuit
        feature = (
            builder.sample_from(self._features) if self._features and builder.sample_boolean(0.4) else ""
        )
        qubit = builder.sample_integer(0, self._width - 1)
        if feature == "measure":
            return [f"{circuit}.measure({qubit}, {builder.sample_integer(0, CLBIT_COUNT - 1)})"]
        if feature == "reset":
            return [f"{circuit}.reset({qubit})"]
        if feature == "delay":
            return [f"{circuit}.delay({builder.sample_from((160, 100, 0, 1, 17, 1000, 2400))}, {qubit})"]
        if feature == "timed delay":
            duration, unit = builder.sample_from(((100, "ns"), (0.3, "us"), (6, "ns")))
            return [f"{circuit}.delay({duration}, {qubit}, {unit!r})"]
        if feature == "barrier":
            return [f"{circuit}.barrier({self._sample_qubits(builder.sample_integer(1, self._width))})"]
        if feature in _COMPOSITES:
            width = builder.sample_integer(1, min(self._width, 3))
            return [f"{circuit}.append({_COMPOSITES[feature](builder, width)}, {self._sample_qubits(width)})"]
        if feature in ("control flow", "jump") and depth < 2:
            return self._generate_control_flow(depth, has_jump=feature == "jump")
        if self._gate_lines and builder.sample_boolean(0.2):
            return [builder.sample_from(self._gate_lines)]
        name = builder.sample_from(self._gate_names)
        gate, qubits = (
            operands.generate_standard_gate(builder, name),
            self._sample_qubits(STANDARD_GATES[name].num_qubits),
        )
        self._gate_lines.append(f"{circuit}.append({gate}, {qubits})")
        if not depth and builder.sample_boolean(0.04):
            return [
                f"for _ in range({builder.sample_from((2, 3, 4, 7, 8, 9, 16, 33))}):",
                f"    {self._gate_lines[-1]}",
            ]
        return self._gate_lines[-1:]

    def _sample_qubits(self, count: int) -> list[int]:
        return self._builder.sample_distinct(range(self._width), count)

    def _generate_body(self, depth: int) -> list[str]:
        blocks = self._builder.sample_list(lambda: self.generate_lines(depth + 1), 1, 3)
        return [f"    {line}" for block in blocks for line in block]

    def _generate_control_flow(self, depth: int, *, has_jump: bool) -> list[str]:
        builder, circuit = self._builder, self._circuit
        bit, value, count = (
            builder.sample_integer(0, 1),
            builder.sample_integer(0, 1),
            builder.sample_from((2, 1, 0)),
        )
        headers = [
            header.format(circuit=circuit, bit=bit, value=value, count=count) for header in _BLOCK_HEADERS
        ]
        body = self._generate_body(depth + has_jump)
        if has_jump:
            jump = f"        {circuit}.{builder.sample_from(('break_loop', 'continue_loop'))}()"
            return [
                f"with {circuit}.{headers[1]}:",
                *body,
                f"    with {circuit}.{headers[0]}:",
                jump,
                *self._generate_body(2),
            ]
        form = builder.sample_integer(0, len(headers) + 1)
        if form < len(headers):
            return [f"with {circuit}.{headers[form]}:", *body]
        other_body = self._generate_body(depth)
        if form == len(headers):
            return [
                f"with {circuit}.{headers[0]} as else_{depth}:",
                *body,
                f"with else_{depth}:",
                *other_body,
            ]
        cases = [
            f"with case_{depth}({count}):",
            *body,
            f"with case_{depth}(case_{depth}.DEFAULT):",
            *other_body,
        ]
        return [
            f"with {circuit}.switch({circuit}.cregs[0]) as case_{depth}:",
            *(f"    {line}" for line in cases),
        ]


def _generate_registers(builder: ScriptBuilder, width: int) -> str:
    """Return two groups of qubits. The names are those that the transpiler gives to its own registers."""
    size, names = (
        builder.sample_integer(0, width),
        builder.sample_distinct(("a", "q", "ancilla", "ancilla0"), 2),
    )
    second = builder.sample_from(
        ("QuantumRegister({}, {!r})", "AncillaRegister({}, {!r})", "[Qubit() for _ in range({})]")
    )
    return f"QuantumRegister({size}, {names[0]!r}), {second.format(width - size, names[1])}"


def generate_circuit(
    builder: ScriptBuilder, width: int, profile: CircuitProfile, name: str = "circuit"
) -> str:
    """Add the statements that build a circuit, and return its variable.

    A circuit that uses one of DYNAMIC_FEATURES has CLBIT_COUNT bits. No other has any.
    """
    with builder.enter_scope(name):
        features = [feature for feature in profile.features if builder.sample_boolean(0.6)]
        has_clbits = any(feature in (*DYNAMIC_FEATURES, "jump") for feature in features)
        phase = f", global_phase={values.generate_real(builder)}" if builder.sample_boolean(0.3) else ""
        wires = f"{width}{f', {CLBIT_COUNT}' * has_clbits}"
        if "registers" in features and builder.sample_boolean(0.4):
            wires = (
                _generate_registers(builder, width)
                + f", ClassicalRegister({CLBIT_COUNT}, 'bits')" * has_clbits
            )
        circuit = builder.assign(name, f"QuantumCircuit({wires}{phase})")
        if has_clbits and "ry" in profile.gates and builder.sample_boolean(0.8):
            builder.statements += [f"{circuit}.ry({0.7 + 0.5 * qubit}, {qubit})" for qubit in range(width)]
        generator = _CircuitGenerator(builder, circuit, width, profile, features)
        for lines in builder.sample_list(generator.generate_lines, 1, profile.max_length):
            builder.statements += lines
        if "measure" in features and builder.sample_boolean():
            qubits = builder.sample_distinct(range(width), min(width, CLBIT_COUNT))
            builder.statements.append(f"{circuit}.measure({qubits}, {list(range(len(qubits)))})")
    return circuit


def generate_rotation_circuit(builder: ScriptBuilder, width: int) -> str:
    """Return the variable of a circuit of rotation runs."""
    circuit = builder.assign("circuit", f"QuantumCircuit({width})")
    for rotations, qubit, target in generate_rotation_runs(builder, width):
        builder.statements += [f"{circuit}.r{axis}({angle}, {qubit})" for axis, angle in rotations]
        builder.statements += [f"{circuit}.cx({qubit}, {target})"] * (target is not None)
    return circuit


def generate_small_circuit(builder: ScriptBuilder, width: int, name: str = "block") -> str:
    """Return the variable of a short circuit of standard gates."""
    return generate_circuit(builder, width, CircuitProfile(features=(), max_length=4), name)
