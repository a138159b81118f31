"""Source text for the tapes on which transforms and tape methods are checked."""

from collections.abc import Sequence

from qcross.platforms.pennylane.runtime.api import operands
from qcross.platforms.pennylane.runtime.api.context import Label, allocate_wires, generate_parameter
from qcross.platforms.pennylane.runtime.api.measurement_properties import generate_measurement
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.rotations import ROTATION_RUN_PROBABILITY, generate_rotation_runs

_LIBRARY_GATE_NAMES = {
    (1, 1): "U1",
    (1, 2): "U2",
    (1, 3): "U3",
    (2, 0): "CH ECR SISWAP",
    (
        2,
        1,
    ): "CRY IsingXY IsingYY PSWAP CPhaseShift01 SingleExcitation SingleExcitationPlus FermionicSWAP MultiRZ",
    (2, 3): "CRot",
    (3, 0): "CCZ MultiControlledX QFT Barrier",
    (3, 1): "MultiRZ GlobalPhase",
}
_LIBRARY_GATES = [(name, *arity) for arity, names in _LIBRARY_GATE_NAMES.items() for name in names.split()]


def get_circuit_wires(builder: ScriptBuilder) -> list[Label]:
    return builder.get_shared("circuit wires", lambda: allocate_wires(builder, 3, 4))


def _generate_gate_run(builder: ScriptBuilder, wires: Sequence[Label]) -> str:
    """Return one or two gates. The second one invites a pass to cancel or merge them."""
    form = builder.sample_from(("ordinary", "library", "unitary", "controlled"), (6, 2, 1, 1))
    if form == "library":
        name, wire_count, parameter_count = builder.sample_from(_LIBRARY_GATES)
        parameters = "".join(f"{generate_parameter(builder)}, " for _ in range(parameter_count))
        gate = f"pennylane.{name}({parameters}wires={builder.sample_distinct(wires, wire_count)})"
    elif form == "unitary":
        gate = operands.generate_unitary_operator(
            builder, builder.sample_distinct(wires, builder.sample_integer(1, 2))
        )
    elif form == "controlled":
        control, *targets = builder.sample_distinct(wires, len(wires))
        gate = (
            f"pennylane.ctrl({operands.generate_gate(builder, targets)}, "
            f"[{control!r}], {values.generate_bits(builder, 1)})"
        )
    else:
        gate = operands.generate_gate(builder, wires)
    swap = dict(zip(wires[:2], wires[1::-1], strict=True))
    runs = (
        "{0}",
        "{0}, {0}",
        "pennylane.adjoint({0})",
        "{0}, pennylane.adjoint({0})",
        "{0}, {0}.map_wires({1})",
    )
    return builder.sample_from(runs, (8, 1, 1, 1, 1)).format(gate, swap)


def _generate_rotations(builder: ScriptBuilder, wires: Sequence[Label]) -> list[str]:
    operations = []
    for rotations, qubit, target in generate_rotation_runs(builder, len(wires)):
        operations += [f"pennylane.R{axis.upper()}({angle}, {[wires[qubit]]})" for axis, angle in rotations]
        operations += [] if target is None else [f"pennylane.CNOT({[wires[qubit], wires[target]]})"]
    return operations


def generate_operations(builder: ScriptBuilder, names: Sequence[str] = ()) -> list[str]:
    wires = get_circuit_wires(builder)
    if names:
        return operands.generate_gates(builder, wires, 7, names)
    if builder.sample_boolean(ROTATION_RUN_PROBABILITY):
        return _generate_rotations(builder, wires)
    return builder.sample_list(lambda: _generate_gate_run(builder, wires), 1, 7)


def generate_measurements(
    builder: ScriptBuilder,
    names: Sequence[str] = ("expval", "probs", "var"),
    forms: Sequence[str] = operands.OBSERVABLE_FORMS,
    max_count: int = 3,
) -> list[str]:
    wires = get_circuit_wires(builder)
    sources = builder.sample_list(
        lambda: generate_measurement(builder, builder.sample_from(names), wires, forms), 1, max_count
    )
    # Without wires, the result would depend on the wires that a transform leaves in use.
    return [source.replace("probs()", f"probs({wires})") for source in sources]


def format_tape(operations: Sequence[str], measurements: Sequence[str] = (), **options: object) -> str:
    keywords = "".join(f", {name}={value}" for name, value in options.items())
    return (
        f"pennylane.tape.QuantumScript({values.format_list(operations)}, "
        f"{values.format_list(measurements)}{keywords})"
    )
