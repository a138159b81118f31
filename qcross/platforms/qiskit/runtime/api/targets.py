"""Statements that build a user's Target."""

from dataclasses import dataclass
from itertools import combinations

from qcross.platforms.qiskit.runtime.api.operands import STANDARD_GATES
from qcross.runtime.api.builder import ScriptBuilder

ONE_QUBIT_BASES = (
    ("rz", "sx", "x"),
    ("u",),
    ("rx", "ry"),
    ("rz", "rx"),
    ("p", "sx"),
    ("r",),
    ("rz", "ry", "h"),
)
_DIRECTED_ENTANGLERS = ("cx", "cz", "ecr")
_ENTANGLERS = (*_DIRECTED_ENTANGLERS, "rzz", "rxx", "iswap", "rzx")
_CONTROL_FLOW_CLASSES = {
    "if_else": "IfElseOp",
    "for_loop": "ForLoopOp",
    "switch_case": "SwitchCaseOp",
    "box": "BoxOp",
    "break_loop": "BreakLoopOp",
    "continue_loop": "ContinueLoopOp",
}


@dataclass(frozen=True)
class Device:
    size: int
    edges: list[tuple[int, int]]
    basis: list[str]
    """Names of standard gates. The last one acts on two qubits."""


def generate_device(builder: ScriptBuilder, size: int, *, is_complete: bool = False) -> Device:
    """Return a connected device with a universal basis."""
    entangler = builder.sample_from(_ENTANGLERS)
    pairs = list(combinations(range(size), 2))
    if not is_complete:
        order = builder.sample_distinct(range(size), size)
        tree = [
            (order[index - 1 - builder.sample_integer(0, index - 1)], order[index])
            for index in range(1, size)
        ]
        pairs = tree + [
            pair for pair in pairs if builder.sample_boolean(0.1) and not {pair, pair[::-1]} & set(tree)
        ]
    if entangler in _DIRECTED_ENTANGLERS and builder.sample_boolean(0.4):
        edges = [(right, left) if builder.sample_boolean() else (left, right) for left, right in pairs]
    else:
        edges = pairs + [(right, left) for left, right in pairs]
    return Device(size, edges, [*builder.sample_from(ONE_QUBIT_BASES), entangler])


def get_device(builder: ScriptBuilder) -> Device:
    return builder.get_shared("device", lambda: generate_device(builder, 3))


def _format_operation(name: str) -> str:
    if name in ("measure", "reset"):
        return f"{name.capitalize()}()"
    gate = STANDARD_GATES[name]
    return (
        f"{gate.base_class.__name__}(*ParameterVector('a', {len(gate.params)}))"
        if gate.params
        else f"{gate.base_class.__name__}()"
    )


def generate_target(
    builder: ScriptBuilder, device: Device, *, is_timed: bool = False, has_aligned_durations: bool = True
) -> str:
    """Return the variable of a Target that also supports delays, and the measurements and resets of the script."""
    options, step, dt = ", dt=1e-9", 16, "1e-9"
    if is_timed:
        alignments = [builder.sample_from((1, 16, 4, 8, 3)) for _ in range(2)]
        step = 48 if has_aligned_durations else builder.sample_from((48, 35, 10))
        dt = builder.sample_from(("1e-9", "5e-10", "2e-9 / 9"))
        options = f", dt={dt}, pulse_alignment={alignments[0]}, acquire_alignment={alignments[1]}"
    target = builder.assign("target", f"Target(num_qubits={device.size}{options})")
    has_properties = is_timed or builder.sample_boolean()
    for name in [
        *device.basis,
        *(name for name in ("measure", "reset") if f".{name}(" in "".join(builder.statements)),
    ]:
        is_entangler = name in STANDARD_GATES and STANDARD_GATES[name].num_qubits == 2
        locations = device.edges if is_entangler else [(qubit,) for qubit in range(device.size)]
        properties = f"dict.fromkeys({locations})"
        if has_properties:
            cycles = builder.sample_from(("{}", "({} + {} * q[0])")).format(
                builder.sample_integer(1, 6) * step, step
            )
            duration = "0.0" if name == "rz" else f"{cycles} * {dt}"
            error = builder.sample_from(("", ", 1e-3 * (q[0] + 1)", ", 1e-2 / (q[-1] + 1)", ", 0.0"))
            properties = f"{{q: InstructionProperties({duration}{error}) for q in {locations}}}"
        builder.statements.append(f"{target}.add_instruction({_format_operation(name)}, {properties})")
    builder.statements.append(
        f"{target}.add_instruction(Delay(Parameter('t')), {{(qubit,): None for qubit in range({device.size})}})"
    )
    return target


def add_control_flow(builder: ScriptBuilder, target: str) -> None:
    """Add the control-flow operations that the script's statements use."""
    source = "\n".join(builder.statements).replace("if_test", "if_else").replace(".switch", ".switch_case")
    for name, class_name in _CONTROL_FLOW_CLASSES.items():
        if f".{name}(" in source:
            builder.statements.append(f"{target}.add_instruction({class_name}, name={name!r})")


def get_target(builder: ScriptBuilder) -> str:
    """Return the variable of the script's one Target. Call this after the circuits are generated."""

    def generate_shared_target() -> str:
        target = generate_target(builder, get_device(builder))
        add_control_flow(builder, target)
        return target

    return builder.get_shared("target", generate_shared_target)
