"""Properties of layout, routing, scheduling and the preset pass managers on a user's Target."""

from qcross.platforms.qiskit.runtime.api import pass_checks, targets
from qcross.platforms.qiskit.runtime.api.circuits import (
    DYNAMIC_FEATURES,
    NARROW_GATES,
    CircuitProfile,
    generate_circuit,
)
from qcross.platforms.qiskit.runtime.api.inventory import match_names
from qcross.platforms.qiskit.runtime.api.operands import CLIFFORD_GATES
from qcross.platforms.qiskit.runtime.api.pass_properties import LAYOUT_PATTERN, SCHEDULING_PATTERN
from qcross.platforms.qiskit.runtime.api.targets import Device
from qcross.runtime.api import values
from qcross.runtime.api.builder import ScriptBuilder
from qcross.runtime.api.surface import CheckCall, Property
from qcross.runtime.api.values import format_list

_TIMED_GATES = ("x", "cx", "sx", "rz", "ry", "y", "u")
_PULSE_SEQUENCES = (
    "[XGate(), XGate()]",
    "[XGate(), YGate(), XGate(), YGate()]",
    "[XGate()]",
    "[SXGate(), SXGate(), XGate(), YGate(), YGate(), YGate(), YGate(), SXGate(), SXGate(), XGate()]",
)
_PRESET_OPTIONS = {
    "layout_method": ("trivial", "dense", "sabre"),
    "routing_method": ("basic", "lookahead", "sabre"),
    "translation_method": ("translator", "synthesis"),
}
_COMMUTING_FINDER = (
    "qiskit.transpiler.passes.routing.commuting_2q_gate_routing.FindCommutingPauliEvolutions()"
)


def _format_component(builder: ScriptBuilder, name: str) -> str:
    """A jump skips the swaps that end a loop's body, which is a separate concern from other routing."""
    has_jump = any(line.endswith("_loop()") for line in builder.statements)
    return repr(f"{name} with break or continue" if has_jump else name)


def _generate_commuting_routing(builder: ScriptBuilder) -> CheckCall:
    width = builder.sample_from((3, 4, 5))
    terms = builder.sample_list(
        lambda: f"('ZZ', {builder.sample_distinct(range(width), 2)}, {values.generate_real(builder)})", 2, 5
    )
    circuit = builder.assign("circuit", f"QuantumCircuit({width})")
    builder.statements += [
        f"{circuit}.ry(0.7, range({width}))",
        f"{circuit}.append(PauliEvolutionGate(SparsePauliOp.from_sparse_list({format_list(terms)}, "
        f"{width}), 0.4), range({width}))",
    ]
    passes = builder.assign(
        "passes",
        f"[{_COMMUTING_FINDER}, Commuting2qGateRouter(SwapStrategy.from_line(list(range({width})))), "
        "Decompose('PauliEvolution')]",
    )
    edges = [(qubit, qubit + 1) for qubit in range(width - 1)]
    return CheckCall(pass_checks.check_routing, [repr(builder.entry.short_name), passes, circuit, str(edges)])


def _generate_routing_check(builder: ScriptBuilder) -> CheckCall:
    name = builder.entry.short_name
    if name == "Commuting2qGateRouter":
        return _generate_commuting_routing(builder)
    width = builder.sample_from((3, 2, 4))
    device = builder.get_shared(
        "device", lambda: targets.generate_device(builder, width + builder.sample_integer(0, 1))
    )
    # Of the routing passes, only SabreSwap is documented to handle control flow.
    features = ("barrier", "measure", "reset", "registers") + ("control flow",) * (
        name not in ("BasicSwap", "LookaheadSwap")
    )
    features += ("jump",) * (name == "SabreSwap")
    circuit = generate_circuit(builder, width, CircuitProfile(("ry", "cx", *NARROW_GATES[:16]), features))
    coupling = builder.assign("coupling", f"CouplingMap({[list(edge) for edge in device.edges]})")
    stages = [
        f"SetLayout({builder.sample_distinct(range(device.size), width)})",
        f"FullAncillaAllocation({coupling})",
    ]
    stages += ["EnlargeWithAncilla()", "ApplyLayout()", f"SabreSwap({coupling}, seed=1)"]
    if name.endswith("Swap"):
        stages[-1] = builder.generate_call()
    elif name == "SabreLayout":
        is_routed = not builder.sample_boolean(0.3)
        stages = [builder.generate_call(skip_routing=str(not is_routed)), *([] if is_routed else stages[1:])]
    elif name == "SabrePreLayout":
        stages = [builder.generate_call(), f"SabreLayout({coupling}, seed=1)"]
    elif name == "VF2PostLayout":
        condition = "lambda properties: properties['post_layout'] is not None"
        stages += [
            builder.generate_call(target=targets.get_target(builder)),
            f"ConditionalController(ApplyLayout(), condition={condition})",
        ]
    elif name in ("VF2Layout", "CSPLayout"):  # A layout that these find needs no routing.
        stages = [builder.generate_call(coupling_map=coupling), *stages[1:-1]]
    elif not any(stage.startswith(name) for stage in stages):
        stages[0] = builder.generate_call(coupling_map=coupling)
    return CheckCall(
        pass_checks.check_routing,
        [
            _format_component(builder, name),
            builder.assign("passes", format_list(stages)),
            circuit,
            str(device.edges),
        ],
    )


def _format_timing(builder: ScriptBuilder, target: str) -> str:
    return f"durations={target}.durations()" if builder.sample_boolean(0.3) else f"target={target}"


def _generate_padding(builder: ScriptBuilder, name: str, target: str, width: int) -> str:
    skip_option = f"skip_reset_qubits={not builder.sample_boolean()}"
    if name == "ContextAwareDynamicalDecoupling":
        threshold = builder.sample_from(("", ", min_duration=0", ", skip_dd_threshold=0.5"))
        return f"{name}({target}, {skip_option}{threshold})"
    timing = _format_timing(builder, target)
    if name != "PadDynamicalDecoupling":
        return f"PadDelay({timing}, fill_very_end={not builder.sample_boolean(0.3)})"
    sequence = builder.sample_from(_PULSE_SEQUENCES)
    options = [f"dd_sequence={sequence}", timing, skip_option]
    options += ["extra_slack_distribution='edges'"] * builder.sample_boolean(0.3)
    options += [f"qubits=[{builder.sample_integer(0, width - 1)}]"] * builder.sample_boolean(0.3)
    options += ["spacing=[0.5, 0.5, 0]"] * (sequence == _PULSE_SEQUENCES[0] and builder.sample_boolean(0.3))
    return f"{name}({', '.join(options)})"


def _generate_scheduling_check(builder: ScriptBuilder) -> CheckCall:
    name, width = builder.entry.short_name, builder.sample_from((2, 3))
    builder.get_shared("has_open_controls", lambda: False)
    circuit = generate_circuit(
        builder, width, CircuitProfile(_TIMED_GATES, ("delay", "timed delay", "barrier", "measure", "reset"))
    )
    edges = [(left, right) for left in range(width) for right in range(width) if left != right]
    is_decoupling, source = name.endswith("Decoupling"), "".join(builder.statements)
    used_gates = [gate for gate in _TIMED_GATES if f".{gate}(" in source or f"({gate.upper()}Gate(" in source]
    basis = list(dict.fromkeys([*used_gates, *("x", "y", "sx", "cx") * is_decoupling]))
    target = targets.generate_target(
        builder, Device(width, edges, basis), is_timed=True, has_aligned_durations=is_decoupling
    )
    scheduler = (
        name
        if name.endswith("Analysis")
        else builder.sample_from(("ALAPScheduleAnalysis", "ASAPScheduleAnalysis"))
    )
    stages = [f"TimeUnitConversion(target={target})", f"{scheduler}({_format_timing(builder, target)})"]
    if name == "InstructionDurationCheck":
        stages.append(f"{name}(target={target})")
    if name == "ConstrainedReschedule" or builder.sample_boolean():
        stages.append(f"ConstrainedReschedule(target={target})")
    if name == "ContextAwareDynamicalDecoupling":
        stages.append(f"PadDelay(target={target})")
    if not is_decoupling:
        builder.covered_entry_names.append("qiskit.circuit.QuantumCircuit.estimate_duration")
    stages.append(_generate_padding(builder, name, target, width))
    return CheckCall(
        pass_checks.check_scheduling, [builder.assign("passes", format_list(stages)), circuit, target]
    )


def _generate_backend(builder: ScriptBuilder, device: Device, *, has_control_flow: bool) -> str:
    options = [str(device.size), f"seed={builder.sample_integer(0, 99)}"]
    options += [f"basis_gates={device.basis}"] * builder.sample_boolean()
    is_directed = any(edge[::-1] not in device.edges for edge in device.edges)
    options += [f"coupling_map={[list(edge) for edge in device.edges]}"] * (
        is_directed or builder.sample_boolean()
    )
    options += ["control_flow=True"] * has_control_flow + ["noise_info=False"] * builder.sample_boolean(0.2)
    options += [f"dt={builder.sample_from(('1e-9', '1e-10'))}"] * builder.sample_boolean(0.2)
    return f"{builder.assign('backend', f'GenericBackendV2({format_list(options)[1:-1]})')}.target"


def _format_compiler(builder: ScriptBuilder, options: list[str]) -> str:
    options = [
        *options,
        f"optimization_level={builder.sample_from((1, 0, 2, 3))}",
        f"seed_transpiler={builder.sample_integer(0, 99)}",
    ]
    if builder.entry.short_name.startswith("generate"):
        return f"lambda circuit: {builder.entry.name}({', '.join(options)}).run(circuit)"
    return f"lambda circuit: qiskit.transpile(circuit, {', '.join(options)})"


def _generate_compiler_check(builder: ScriptBuilder) -> CheckCall:
    name, width = builder.entry.short_name, builder.sample_from((2, 3, 4))
    device = targets.generate_device(builder, width + builder.sample_integer(0, 1))
    features = (
        "barrier",
        "delay",
        *DYNAMIC_FEATURES,
        "jump",
        "library",
        "unitary",
        "block",
        "annotated",
        "permutation",
        "registers",
    )
    circuit = generate_circuit(builder, width, CircuitProfile(features=features, max_length=6))
    if name == "GenericBackendV2":
        target = _generate_backend(
            builder, device, has_control_flow=any(line.startswith("with ") for line in builder.statements)
        )
    else:
        target = targets.generate_target(builder, device)
        targets.add_control_flow(builder, target)
    options = [
        f"{option}={builder.sample_from(choices)!r}"
        for option, choices in _PRESET_OPTIONS.items()
        if builder.sample_boolean(0.15)
    ]
    is_supported = not options
    if builder.sample_boolean(0.2):
        options.append(f"initial_layout={builder.sample_distinct(range(device.size), width)}")
    options += ["qubits_initially_zero=False"] * builder.sample_boolean(0.2)
    compiler = _format_compiler(builder, [f"target={target}", *options])
    return CheckCall(
        pass_checks.check_compiler,
        [_format_component(builder, "transpile"), compiler, circuit, target, "'state'", str(is_supported)],
    )


def _generate_discrete_compiler_check(builder: ScriptBuilder) -> CheckCall:
    profile = CircuitProfile(
        ("ry", *CLIFFORD_GATES, "t", "tdg", "rz", "ccx", "cp"), ("barrier", "measure"), 5
    )
    circuit, name = (
        generate_circuit(builder, builder.sample_from((2, 3, 1)), profile),
        builder.entry.short_name,
    )
    # Pauli-based computation absorbs the final Clifford gates into the measurements.
    preserved = "distribution" if "pbc" in name else "state"
    return CheckCall(
        pass_checks.check_compiler,
        [repr(name), _format_compiler(builder, []), circuit, "None", repr(preserved), "True"],
    )


def _generate_scheduled_compiler_check(builder: ScriptBuilder) -> CheckCall:
    width = builder.sample_from((2, 3))
    device = targets.generate_device(builder, width + builder.sample_integer(0, 1))
    circuit = generate_circuit(
        builder,
        width,
        CircuitProfile(NARROW_GATES, ("delay", "timed delay", "registers", "barrier", *DYNAMIC_FEATURES), 8),
    )
    if builder.entry.short_name == "GenericBackendV2":
        target = _generate_backend(builder, device, has_control_flow=True)
    else:
        # InstructionDurationCheck documents the assumption that the durations of gates are aligned.
        target = targets.generate_target(builder, device, is_timed=True)
        targets.add_control_flow(builder, target)
    compiler = _format_compiler(
        builder, [f"target={target}", f"scheduling_method={builder.sample_from(('alap', 'asap'))!r}"]
    )
    return CheckCall(pass_checks.check_scheduled_compiler, [compiler, circuit, target])


_DISCRETE_PATTERN = "generate_preset_(clifford_t|pbc)_pass_manager"
PROPERTIES = (
    Property(
        "routing",
        "After layout and routing, two-qubit gates act on coupled qubits, "
        "and `TranspileLayout` gives the permutations.",
        ("pass",),
        _generate_routing_check,
        match_names(LAYOUT_PATTERN),
        weight=1.5,
    ),
    Property(
        "scheduling",
        "`qiskit.transpiler` documents scheduling: operations do not overlap, "
        "start on aligned times, and padding fills each gap.",
        ("pass",),
        _generate_scheduling_check,
        match_names(SCHEDULING_PATTERN),
        weight=2,
    ),
    Property(
        "compilation",
        "`transpile` returns an equivalent circuit whose instructions the Target supports.",
        ("compiler",),
        _generate_compiler_check,
        match_names(f"(?!{_DISCRETE_PATTERN}).*"),
        weight=4,
    ),
    Property(
        "discrete compilation",
        "A preset pass manager returns an equivalent circuit in its gate set.",
        ("compiler",),
        _generate_discrete_compiler_check,
        match_names(_DISCRETE_PATTERN),
    ),
    Property(
        "scheduled compilation",
        "The scheduling stage of `transpile` pads idle time and meets the Target's timing constraints.",
        ("compiler",),
        _generate_scheduled_compiler_check,
        match_names(f"(?!{_DISCRETE_PATTERN}).*"),
        weight=2,
    ),
)
