"""Contracts and properties of transpiler passes."""

import re
from dataclasses import dataclass

from qiskit.transpiler import AnalysisPass

from qcross.platforms.qiskit.runtime.api import pass_checks, targets
from qcross.platforms.qiskit.runtime.api.circuits import (
    DYNAMIC_FEATURES,
    NARROW_GATES,
    CircuitProfile,
    generate_circuit,
    generate_rotation_circuit,
)
from qcross.platforms.qiskit.runtime.api.inventory import match_names
from qcross.platforms.qiskit.runtime.api.operands import (
    CLIFFORD_GATES,
    ORDINARY_GATES,
)
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.inventory import Entry
from qcross.runtime.api.rotations import ROTATION_RUN_PROBABILITY
from qcross.runtime.api.surface import CheckCall, Property

NEGLIGIBLE_ANGLE = 5e-6
"""Gates within an infidelity of 1e-12 count as equal and as commuting."""
SYNTHESIS_ROUNDING = 2e-4
"""Two-qubit synthesis rounds to an infidelity of 1e-9."""

_BASIC_FEATURES = ("barrier", "delay", *DYNAMIC_FEATURES)
_GENERAL = CircuitProfile(
    features=(*_BASIC_FEATURES, "library", "unitary", "block", "annotated", "permutation", "registers")
)
_DEFINED = CircuitProfile(features=(*_BASIC_FEATURES, "library", "unitary", "block"))
_STANDARD = CircuitProfile(features=_BASIC_FEATURES)
_NARROW = CircuitProfile(NARROW_GATES, _BASIC_FEATURES)
_CLIFFORD_T = (*CLIFFORD_GATES, "t", "tdg")
_LINEAR = CircuitProfile(("cx", "swap", "ry", "t", "z"), ("barrier", "linear", "measure"))
_EQUIVALENCE_PATTERN = (
    r"(?i)optimi[sz]|cancel|merg|decompos|synthes|simplif|consolidat|unroll|translat|equivalent"
)


@dataclass(frozen=True)
class _Contract:
    profile: CircuitProfile = _GENERAL
    preserved: str = "matrix"
    """See `pass_checks.assert_equivalent`. Empty if the pass is documented to change the circuit's meaning."""
    gate_tolerance: float = NEGLIGIBLE_ANGLE
    pipeline: str = "[{}]"
    """The passes that must run with this one."""


_CONTRACTS = {
    "BasisTranslator|ConvertToPauliRotations": _Contract(_STANDARD),
    "UnrollCustomDefinitions|Unroll3qOrMore|TranslateParameterizedGates": _Contract(_DEFINED),
    "HighLevelSynthesis": _Contract(preserved="state"),
    "CommutativeInverseCancellation|ConsolidateBlocks": _Contract(gate_tolerance=SYNTHESIS_ROUNDING),
    "TwoQubitPeepholeOptimization": _Contract(
        CircuitProfile(NARROW_GATES, ("barrier", "unitary", *DYNAMIC_FEATURES)),
        gate_tolerance=SYNTHESIS_ROUNDING,
    ),
    "Collect(1qRuns|2qBlocks|MultiQBlocks)": _Contract(
        pipeline="[{}, ConsolidateBlocks(force_consolidate=True)]"
    ),
    "UnitarySynthesis|Split2QUnitaries": _Contract(
        CircuitProfile(features=("unitary", "barrier", *DYNAMIC_FEATURES))
    ),
    "CollectCliffords": _Contract(
        CircuitProfile((*_CLIFFORD_T, "rz", "u"), ("barrier", "clifford", "linear", "measure")),
        "matrix up to phase",
        SYNTHESIS_ROUNDING,
    ),
    "OptimizeCliffords": _Contract(
        CircuitProfile(_CLIFFORD_T, ("clifford", "barrier")), "matrix up to phase"
    ),
    "CollectLinearFunctions|LinearFunctionsToPermutations|CollectAndCollapse": _Contract(_LINEAR),
    "OptimizeCliffordT": _Contract(CircuitProfile(_CLIFFORD_T, _BASIC_FEATURES, 16)),
    "LitinskiTransformation": _Contract(CircuitProfile((*_CLIFFORD_T, "rz", "rx", "ry", "p"), ("measure",))),
    "TemplateOptimization": _Contract(
        CircuitProfile(("cx", "x", "h", "z", "s", "sdg", "cz", "ccx", "swap"), max_length=6)
    ),
    "HoareOptimizer": _Contract(CircuitProfile(features=("barrier", "reset"), max_length=6), "state"),
    "RemoveResetInZeroState|RemoveDiagonalGatesBeforeMeasure": _Contract(preserved="state"),
    "RemoveFinalReset|OptimizeSwapBeforeMeasure": _Contract(
        CircuitProfile(("swap", "ry", "cx", "h"), _BASIC_FEATURES), "distribution"
    ),
    "LightCone": _Contract(CircuitProfile(features=("library",)), "distribution"),
    "UnrollForLoops|ContractIdleWiresInControlFlow": _Contract(
        CircuitProfile(features=(*_BASIC_FEATURES, "jump"))
    ),
    "StarPreRouting": _Contract(_NARROW),
    "GateDirection": _Contract(
        CircuitProfile(("cx", "ry", "cz", "ecr", "swap", "rzx", "rxx", "ryy", "rzz"), _BASIC_FEATURES)
    ),
    "SynthesizeRZRotations": _Contract(CircuitProfile(("rz", "h", "cx"), max_length=5), gate_tolerance=1e-4),
    # No bound is documented. At the default depth, each gate stays well within this tolerance.
    "SolovayKitaev": _Contract(
        CircuitProfile(("rz", "h", "cx", "ry", "u", "t", "s"), max_length=3), gate_tolerance=0.03
    ),
    "RemoveFinalMeasurements|LayoutTransformation|Error": _Contract(_NARROW, ""),
    (
        "Decompose|Commutative(Cancellation|Optimization)|InverseCancellation|Optimize1q.*|OptimizeAnnotated|"
        "ElidePermutations"
    ): _Contract(),
    (
        "RemoveIdentityEquivalent|ResetAfterMeasureSimplification|SubstitutePi4Rotations|"
        "FilterOpNodes|WrapAngles"
    ): _Contract(),
    "BarrierBeforeFinalMeasurements|MergeAdjacentBarriers|RemoveBarriers|MinimumPoint": _Contract(),
}
_UNDECLARED_CONTRACT = _Contract(CircuitProfile(), "matrix up to phase", SYNTHESIS_ROUNDING)
LAYOUT_PATTERN = (
    r".*Layout|FullAncillaAllocation|EnlargeWithAncilla|(Basic|Lookahead|Sabre)Swap|Commuting2qGateRouter"
)
SCHEDULING_PATTERN = (
    r"A[SL]APScheduleAnalysis|ConstrainedReschedule|InstructionDurationCheck|Pad.*|.*Decoupling|"
    "TimeUnitConversion"
)

_ANALYSES = {
    "CountOps": ("count_ops", "dict(circuit.count_ops())"),
    "Depth|ResourceEstimation": ("depth", "circuit.depth(lambda _: True)"),
    "Size": ("size", "len(circuit.data)"),
    "Width": ("width", "len(circuit.qubits) + len(circuit.clbits)"),
    "NumQubits": ("num_qubits", "len(circuit.qubits)"),
    "NumTensorFactors": ("num_tensor_factors", "circuit.num_connected_components()"),
    "ContainsInstruction": ("contains_cx", "any(item.name == 'cx' for item in circuit.data)"),
}


def _find_contract(entry: Entry) -> _Contract | None:
    return next(
        (item for pattern, item in _CONTRACTS.items() if re.fullmatch(pattern, entry.short_name)), None
    )


def _is_standalone(entry: Entry) -> bool:
    return not match_names(f"{LAYOUT_PATTERN}|{SCHEDULING_PATTERN}")(entry)


def _generate_inputs(builder: ScriptBuilder, profile: CircuitProfile, count: int) -> list[str]:
    """A pass that takes a Target needs physical circuits, so the device is complete and as wide as they are."""
    width = builder.sample_from((2, 3, 4))
    builder.get_shared("width", lambda: width)
    builder.get_shared("device", lambda: targets.generate_device(builder, width, is_complete=True))
    accepts_rotations = {"rx", "ry", "rz", "cx"} <= set(profile.gates)
    circuits = [
        generate_rotation_circuit(builder, width)
        if accepts_rotations and builder.sample_boolean(ROTATION_RUN_PROBABILITY)
        else generate_circuit(builder, width, profile)
        for _ in range(count)
    ]
    if builder.entry.short_name == "LightCone":
        for circuit in circuits:
            builder.statements.append(f"{circuit}.add_register(ClassicalRegister(1))")
            builder.statements.append(f"{circuit}.measure({builder.sample_integer(0, width - 1)}, 0)")
    return circuits


def _generate_equivalence_check(builder: ScriptBuilder) -> CheckCall:
    entry = builder.entry
    if (contract := _find_contract(entry)) is None:
        contract = _UNDECLARED_CONTRACT
        if not re.search(_EQUIVALENCE_PATTERN, entry.docstring):
            builder.mark_unconfirmed(
                f"{entry.short_name} is not documented to preserve the circuit's meaning."
            )
    [circuit] = _generate_inputs(builder, contract.profile, 1)
    has_matrices = re.search("UnitaryGate|PowerModifier", "".join(builder.statements))
    tolerance = max(contract.gate_tolerance, SYNTHESIS_ROUNDING if has_matrices else 0)
    passes = builder.assign("passes", contract.pipeline.format(builder.generate_call()))
    return CheckCall(
        pass_checks.check_pass,
        [repr(entry.short_name), passes, circuit, repr(contract.preserved), str(tolerance)],
    )


def _preserves_meaning(entry: Entry) -> bool:
    contract = _find_contract(entry)
    return (
        bool(contract.preserved)
        if contract
        else _is_standalone(entry) and not issubclass(entry.value, AnalysisPass)
    )


def _generate_reuse_check(builder: ScriptBuilder) -> CheckCall:
    contract = _find_contract(builder.entry) or _Contract(
        CircuitProfile(NARROW_GATES, ("barrier", "measure"))
    )
    circuits = _generate_inputs(builder, contract.profile, 2)
    build = builder.assign("build", f"lambda: {builder.generate_call()}")
    builder.statements.append(f"{build}()")
    surround = f"lambda subject: {contract.pipeline.format('subject')}"
    return CheckCall(
        pass_checks.check_reuse,
        [repr(builder.entry.short_name), build, surround, *circuits, str(builder.sample_boolean(0.2))],
    )


def _generate_analysis_check(builder: ScriptBuilder) -> CheckCall:
    name = builder.entry.short_name
    if name in ("CheckMap", "CheckGateDirection"):
        device = builder.get_shared("device", lambda: targets.generate_device(builder, 3))
        circuit = generate_circuit(builder, 3, CircuitProfile(("cx", "ry", "cz"), _BASIC_FEATURES, 5))
        analysis = builder.assign("analysis", f"{name}(CouplingMap({[list(edge) for edge in device.edges]}))")
        edges = device.edges + [(right, left) for left, right in device.edges if name == "CheckMap"]
        key = "is_swap_mapped" if name == "CheckMap" else "is_direction_mapped"
        return CheckCall(
            pass_checks.check_coupling_analysis, [repr(name), analysis, circuit, repr(key), str(edges)]
        )
    features = (
        ("measure", "reset", "block")
        if name == "NumTensorFactors"
        else ("barrier", "measure", "reset", "block")
    )
    [circuit] = _generate_inputs(
        builder, CircuitProfile(ORDINARY_GATES[:12] if "Tensor" in name else NARROW_GATES, features), 1
    )
    key, expected = next(row for pattern, row in _ANALYSES.items() if re.fullmatch(pattern, name))
    return CheckCall(
        pass_checks.check_analysis,
        [repr(name), builder.assign("analysis", builder.generate_call()), circuit, repr(key), expected],
    )


PROPERTIES = (
    Property(
        "pass equivalence",
        "A `TransformationPass` returns an equivalent circuit unless it says otherwise, "
        "and `PassManager.run` copies its input.",
        ("pass",),
        _generate_equivalence_check,
        _preserves_meaning,
        weight=3,
    ),
    Property(
        "pass reuse",
        "`PassManager.run` takes a list of circuits, for which it reuses its passes or pickles them "
        "for other processes.",
        ("pass",),
        _generate_reuse_check,
        # A seeded pass may continue its random sequence in the next run.
        lambda entry: _is_standalone(entry) and all(item.name != "seed" for item in entry.parameters),
    ),
    Property(
        "analysis",
        "Each analysis pass documents the value that it writes to the property set.",
        ("pass",),
        _generate_analysis_check,
        match_names("|".join((*_ANALYSES, "CheckMap", "CheckGateDirection"))),
        weight=0.3,
    ),
)
