"""The properties of passes, transforms, placements and routing methods."""

import re
from collections.abc import Sequence
from functools import cache

import pytket.passes

from qcross.platforms.pytket.runtime.api import circuits, pass_checks
from qcross.platforms.pytket.runtime.api.boxes import BOX_GENERATORS, generate_operand
from qcross.platforms.pytket.runtime.api.circuits import GATES, get_qubit_count
from qcross.platforms.pytket.runtime.api.rules import get_architecture
from qcross.platforms.pytket.runtime.api.signatures import generate_overloaded_call, list_overloads
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.rotations import ROTATION_RUN_PROBABILITY
from qcross.runtime.api.surface import CheckCall, Property
from qcross.runtime.api.values import generate_real

_PASSES_BY_TRANSFORM = {
    "SynthesisePauliGraph": "PauliSimp",
    "UCCSynthesis": "GuidedPauliSimp",
    "OptimiseCliffords": "CliffordSimp",
    "OptimiseStandard": "SynthesiseTK",
    "OptimisePostRouting": "SynthesiseTket",
    "ReduceSingles": "SquashTK1",
    "RebaseToTket": "RebaseTket",
    "PushCliffordsThroughMeasures": "CliffordPushThroughMeasures",
    "DecomposeSWAP": "DecomposeSwapsToCircuit",
    "round_angles": "RoundAngles",
}
"""The pass that wraps a transform of another name. Both have its preconditions, and share findings."""
_WRAPPERS = {"placement": "FullMappingPass", "routing method": "CustomRoutingPass"}
_EQUIVALENCE_PATTERN = re.compile(
    r"optimi[sz]|cancel|merg|decompos|synthesi[sz]|squash|simplif|rebase|convert|commut|rout|relabel|renam|replace"
    r"|normalis|repeat|sequence|reduces|removes gate|round angles|implicit qubit",
    re.IGNORECASE,
)
_DECLARED_PATTERN = re.compile(
    r"Remove(Barriers|PhaseOps|Discarded)|Custom.*|CombineCondPass|RoundAngles|ZZPhaseToRz|.*_pass(_from_script)?"
)
"""Passes that preserve semantics, although their docstrings have no such verb."""
_UP_TO_PHASE_PATTERN = re.compile(
    r".*Pauli.*|CliffordResynthesis|AAS.*|ZX.*|RemovePhaseOps|RemoveDiscarded|ContextSimp"
)
"""Passes that need not preserve the global phase. The last two remove Phase gates, which have no causal future."""
_FIDELITY_PATTERN = re.compile(r"TK2|KAK|Peephole|Squash|Rebase|Simplify|Context|Boxes|Round|SynthesiseTK")
"""Passes that choose a two-qubit circuit by fidelity, which leaves up to 2e-5 for each gate, or that round."""
_MAPPING_PATTERN = re.compile(r"Mapping|Routing|Placement|Labelling")
_PLACED_PATTERN = re.compile(
    r"DecomposeSwapsToCXs|DecomposeSWAPtoCX|DecomposeCXDirected|CommuteSQThroughSWAP"
)
_BOX_PATTERN = re.compile(
    r"DecomposeBoxes|GuidedPauliSimp|BoxDecomposition.*|RemoveRedundancies|CommuteThroughMultis"
)
_PAULI_BOXES = {
    **dict.fromkeys(("PauliSimp", "PauliSquash", "PauliExponentials"), ("PauliExpBox",)),
    "GreedyPauliSimp": ("PauliExpBox", "PauliExpPairBox", "PauliExpCommutingSetBox"),
}
_FOCUS_GATES = {
    "TK2": ("TK2",),
    "CCX|Controlled|CnX": ("CCX", "CnX", "CnRy", "CnY", "CnZ", "CnRx", "CnRz"),
    "Swap|SWAP": ("SWAP",),
    "BRIDGE": ("BRIDGE",),
    "PhasedX": ("NPhasedX", "PhasedX", "Rz"),
    "ZZPhase": ("ZZPhase",),
    "SX": ("SX", "SXdg"),
    "Euler": ("Rx", "Ry", "Rz", "CX"),
    "Gadget|PhasePoly|AAS": ("CX", "Rz"),
}
"""By a pattern in its name, the gates that a pass rewrites."""


def _get_pass_name(entry: Entry) -> str:
    return _PASSES_BY_TRANSFORM.get(entry.short_name, entry.short_name)


@cache
def _list_accepted_gates(entry: Entry) -> Sequence[str]:
    name = _get_pass_name(entry)
    if name in ("OptimisePauliGadgets", "GuidedPauliSimp"):
        name = "PauliSimp"
    if _MAPPING_PATTERN.search(name) or _PLACED_PATTERN.fullmatch(name):
        return [name for name in circuits.ALL_GATES if GATES[name].qubit_count in (1, 2)]
    constructor = getattr(pytket.passes, name, None)
    if constructor is None or any(parameter.is_required for parameter in list_overloads(entry)[0].parameters):
        return circuits.ALL_GATES
    gate_set = constructor().get_gate_set()
    return [name for name in circuits.ALL_GATES if not gate_set or name in {item.name for item in gate_set}]


def _sample_gate_names(builder: ScriptBuilder) -> Sequence[str]:
    names = _list_accepted_gates(builder.entry)
    for pattern, focus_names in _FOCUS_GATES.items():
        if re.search(pattern, builder.entry.short_name) and not builder.sample_boolean(0.4):
            return [name for name in (*focus_names, "H", "X") if name in names]
    return names


def _generate_pass(builder: ScriptBuilder) -> str:
    """Return the entry's pass, or one that uses the entry. Assign it too, so that the setup fails if it is refused."""
    entry = builder.entry
    if entry.kind == "routing method" and entry.short_name.startswith("AAS"):
        builder.get_shared("qubit_count", lambda: 2)  # CustomRoutingPass rejects a wider PhasePolyBox.
    if re.search("Controlled|CnX", entry.short_name):  # The number of controls selects the algorithm.
        builder.get_shared("qubit_count", lambda: builder.sample_from((3, 4, 5, 6), (2, 3, 2, 1)))
    wrapper = builder.surface.find_entry(_WRAPPERS.get(entry.kind, ""))
    with builder.enter_scope("pass"):
        source = generate_overloaded_call(builder, wrapper or entry)
    builder.assign("compiler", source)
    return source


def _mark_undocumented(builder: ScriptBuilder) -> None:
    entry = builder.entry
    is_declared = entry.kind in _WRAPPERS or _DECLARED_PATTERN.fullmatch(_get_pass_name(entry))
    if not is_declared and not _EQUIVALENCE_PATTERN.search(entry.docstring):
        builder.mark_unconfirmed("The docstring does not say that the pass preserves semantics.")


def _prepare_input(builder: ScriptBuilder, variable: str = "circuit") -> None:
    """Establish the preconditions that random circuits rarely meet, and that a transform does not verify."""
    name = _get_pass_name(builder.entry)
    pass_sources = {
        "DecomposeTK2": ["NormaliseTK2()"],
        "ThreeQubitSquash": ["SynthesiseTK()"] * any("=OpType.TK2" in line for line in builder.statements),
    }.get(name, [])
    if _PLACED_PATTERN.fullmatch(name):
        pass_sources = ["RebaseTket()", f"DefaultMappingPass({get_architecture(builder)})"]
        pass_sources += ["DecomposeSwapsToCXs(architecture)"] * (name == "DecomposeCXDirected")
    if name.startswith("AAS") and builder.entry.kind == "routing method":
        pass_sources = ["ComposePhasePolyBoxes()"]
    builder.statements += [f"{source}.apply({variable})" for source in pass_sources]


def _assign_circuit(
    builder: ScriptBuilder, max_length: int = 14, *, has_boxes: bool = True, has_rotation_runs: bool = False
) -> None:
    name, qubit_count = _get_pass_name(builder.entry), get_qubit_count(builder)

    def generate_box() -> str:
        width = builder.sample_integer(1, min(qubit_count, 2 if "Routing" in name else 3))
        if name in _PAULI_BOXES:
            box = builder.assign(
                "box", BOX_GENERATORS[builder.sample_from(_PAULI_BOXES[name])](builder, width).source
            )
        else:
            box = generate_operand(builder, width, is_box=True)[-1]
        group = builder.sample_from(("", f", opgroup='group{width if width > 1 else ''}'"), (4, 1))
        return f"{box}, {builder.sample_distinct(range(qubit_count), width)}{group}"

    has_boxes = (
        has_boxes
        and (name in _PAULI_BOXES or bool(_BOX_PATTERN.fullmatch(name)))
        and not builder.sample_boolean(0.4)
    )
    with builder.enter_scope("circuit"):
        names = _sample_gate_names(builder)
        if has_rotation_runs:
            source = circuits.generate_rotation_circuit(builder)
        else:
            source = circuits.generate_circuit(
                builder, names, "circuit", generate_box if has_boxes else None, max_length
            )
    if name == "FlattenRelabelRegistersPass":  # It is documented to remove idle qubits.
        source += "\nfor qubit in circuit.qubits:\n    circuit.H(qubit)"
    if name == "GuidedPauliSimp" and not has_boxes:
        source += f"\ncircuit = Circuit({qubit_count}).add_gate(CircBox(circuit), list(range({qubit_count})))"
    with builder.enter_scope("wires"):
        source += circuits.generate_wire_swaps(builder)
        source += circuits.generate_renaming(builder) if name != "RenameQubitsPass" else ""
    builder.assign("circuit", source)
    _prepare_input(builder)


def _list_equivalence_arguments(builder: ScriptBuilder) -> list[str]:
    _mark_undocumented(builder)
    name = _get_pass_name(builder.entry)
    up_to_phase = (
        _UP_TO_PHASE_PATTERN.fullmatch(name) or "not preserve the global phase" in builder.entry.docstring
    )
    tolerance = "5e-5" if _FIDELITY_PATTERN.search(name) else "2e-6"
    return [repr(name), "compiler", "circuit", tolerance, *["up_to_phase=True"] * bool(up_to_phase)]


def generate_equivalence_check(builder: ScriptBuilder) -> CheckCall:
    _generate_pass(builder)
    accepts_rotations = {"Rx", "Ry", "Rz", "CX"} <= set(_list_accepted_gates(builder.entry))
    has_rotation_runs = accepts_rotations and builder.sample_boolean(ROTATION_RUN_PROBABILITY)
    _assign_circuit(builder, has_boxes=not has_rotation_runs, has_rotation_runs=has_rotation_runs)
    return CheckCall(pass_checks.check_equivalence, _list_equivalence_arguments(builder))


def generate_symbolic_check(builder: ScriptBuilder) -> CheckCall:
    builder.get_shared("is_symbolic", lambda: True)
    _generate_pass(builder)
    builder.statements.append("a, b = sympy.symbols('a b')")
    _assign_circuit(builder, max_length=5, has_boxes=False)
    # A squashed expression has singular points, which values with this many digits avoid.
    values = f"values={{a: {generate_real(builder)}1371, b: {generate_real(builder)}4729}}"
    return CheckCall(pass_checks.check_equivalence, [*_list_equivalence_arguments(builder), values])


def generate_distribution_check(builder: ScriptBuilder) -> CheckCall:
    _generate_pass(builder)
    _mark_undocumented(builder)
    name = _get_pass_name(builder.entry)
    has_boxes = name == "CombineCondPass" or bool(_BOX_PATTERN.fullmatch(name))
    with builder.enter_scope("circuit"):
        builder.assign(
            "circuit",
            circuits.generate_dynamic_circuit(builder, _sample_gate_names(builder), has_boxes=has_boxes),
        )
    probability = 0.8 if re.search("Simplify|Context|Discarded", name) else 0.1
    for method in ("qubit_create_all", "qubit_discard_all"):
        builder.statements += [f"circuit.{method}()"] * builder.sample_boolean(probability)
    _prepare_input(builder)
    if builder.entry.kind == "transform" and hasattr(pytket.passes, name) and name in _GUARDED_TRANSFORMS:
        builder.statements.append(
            f"assert all(item.verify(circuit) for item in {name}().get_preconditions())"
        )
    return CheckCall(pass_checks.check_distribution, [repr(name), "compiler", "circuit"])


_GUARDED_TRANSFORMS = (
    "PauliSimp",
    "GuidedPauliSimp",
    "GreedyPauliSimp",
    "OptimisePhaseGadgets",
    "ThreeQubitSquash",
)
"""The passes whose preconditions on dynamic circuits their transforms have too, but do not verify."""


def _list_pass_arguments(builder: ScriptBuilder, max_length: int = 10) -> list[str]:
    _generate_pass(builder)
    _assign_circuit(builder, max_length, has_boxes=False)
    return [repr(_get_pass_name(builder.entry)), "compiler", "circuit"]


def generate_predicate_cache_check(builder: ScriptBuilder) -> CheckCall:
    _list_pass_arguments(builder)
    pairs = "[command.qubits for command in circuit.get_commands() if len(command.qubits) == 2]"
    nodes = "[tuple(Node(qubit.reg_name, qubit.index) for qubit in pair) for pair in " + pairs + "]"
    predicates = [
        "GateSetPredicate({command.op.type for command in circuit.get_commands()})",
        *(f"{name}Predicate(Architecture({nodes}))" for name in ("Connectivity", "Directedness")),
        *(
            f"{name}Predicate()"
            for name in ("NoWireSwaps", "MaxTwoQubitGates", "DefaultRegister", "NormalisedTK2")
        ),
        "CliffordCircuitPredicate()",
        "MaxNQubitsPredicate(circuit.n_qubits)",
    ]
    predicate = builder.assign("predicate", builder.sample_from(predicates))
    return CheckCall(pass_checks.check_predicate_cache, ["compiler", "circuit", predicate])


def generate_reuse_check(builder: ScriptBuilder) -> CheckCall:
    source = _generate_pass(builder)
    _assign_circuit(builder, 6, has_boxes=False)
    with builder.enter_scope("other"):
        builder.assign(
            "other", circuits.generate_circuit(builder, _sample_gate_names(builder), "other", max_length=6)
        )
    _prepare_input(builder, "other")
    arguments = [repr(_get_pass_name(builder.entry)), f"lambda: {source}", "circuit", "other"]
    return CheckCall(pass_checks.check_reuse, arguments)


def _preserves_unitary(entry: Entry) -> bool:
    return entry.short_name != "SimplifyInitial"  # With create_all_qubits, it assumes the zero state.


_PASS_KINDS = ("pass", *_WRAPPERS)
_ALL_KINDS = (*_PASS_KINDS, "transform")
_PROMISE = "A pass that optimises, decomposes or routes preserves the circuit's semantics, under the unit's qubit maps."
PROPERTIES = (
    Property("equivalence", _PROMISE, _ALL_KINDS, generate_equivalence_check, _preserves_unitary, weight=3),
    Property("symbolic equivalence", _PROMISE, _ALL_KINDS, generate_symbolic_check, _preserves_unitary),
    Property(
        "outcome distribution",
        _PROMISE,
        _ALL_KINDS,
        generate_distribution_check,
        lambda entry: (
            entry.short_name not in ("OptimisePauliGadgets", "ZXGraphlikeOptimisation")
        ),  # Unitary input only.
        weight=2,
    ),
    Property(
        "postcondition",
        "BasePass.get_postconditions returns the predicates that the output of the pass satisfies.",
        ("pass",),
        lambda builder: CheckCall(pass_checks.check_postconditions, _list_pass_arguments(builder)),
        weight=0.5,
    ),
    Property(
        "predicate cache",
        "CompilationUnit.check_all_predicates returns True if all predicates are satisfied, else False.",
        ("pass",),
        generate_predicate_cache_check,
        weight=0.3,
    ),
    Property(
        "modification flag",
        "BasePass.apply: a return value of False definitely implies no modification.",
        ("pass", "transform"),
        lambda builder: CheckCall(pass_checks.check_modification_flag, _list_pass_arguments(builder, 4)),
        weight=0.3,
    ),
    Property(
        "pass reuse",
        "A pass is defined by the arguments of its constructor, and BasePass.apply changes only the circuit.",
        _ALL_KINDS,
        generate_reuse_check,
        weight=0.3,
    ),
    Property(
        "pass serialization",
        "BasePass.from_dict constructs the pass that BasePass.to_dict represents.",
        _PASS_KINDS,
        lambda builder: CheckCall(pass_checks.check_pass_serialization, _list_pass_arguments(builder)),
        weight=0.7,
    ),
)
