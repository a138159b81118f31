"""`transpile`, for optimization, basis translation and routing."""

from dataclasses import replace
from typing import Any, Unpack

from qcross.platforms import Contract, Options, Transform
from qcross.platforms.graphs import DEVICE_QUBIT_COUNTS, GRAPH_SEEDS, LATTICE_NAMES
from qcross.platforms.qiskit.contracts import ROUNDING, SYNTHESIS_ROUNDING, make_gate_contract
from qcross.platforms.qiskit.expected_errors import DIRECTION_ERROR
from qcross.platforms.qiskit.features import CLASSICAL, CLIFFORD_GATES, KRAUS, NO_BASIS
from qcross.platforms.qiskit.steps import targets
from qcross.platforms.qiskit.steps.arguments import add_control_flow, rotate_indices
from qcross.platforms.qiskit.steps.preconditions import check_transpile_methods
from qcross.platforms.step_builders import DEFAULT_FALSE, DEFAULT_TRUE, Choices, TransformFields
from qcross.platforms.steps import SEEDS
from qcross.program import Program
from qcross.program.features import GATE_PREFIX, NON_STABILIZER_FEATURES, get_gate_features


def split_bases(*groups: str) -> tuple[list[str], ...]:
    return tuple(basis.split() for group in groups for basis in group.split(","))


UNIVERSAL_BASES = split_bases(
    "u cx, rz sx x cx, rz sx x ecr, rz sx x cz, rz rx sx x cz rzz, rx ry rz p cx, rx rz x h cx",
    "rx ry rxx, rz rx rzz, rz sx rzx, rx rz iswap, r cz, u cp, u1 u2 u3 cx",
)
CLIFFORD_T_BASES = split_bases(
    "h s sdg t tdg x y z cx, h s sdg sx sxdg t tdg x y z cx cz, h t tdg cx, h s t cz, s sx t tdg x cx"
)
CLIFFORD_T_GATES = f"{CLIFFORD_GATES} t tdg"
GRAPH_OPTIONS: Choices = {"graph": GRAPH_SEEDS, "spare": (0, 0, 1)}
IN_BASIS = {"Every gate is in the requested basis.": "compilers.is_in_basis"}
ON_EDGES = {"Every two-qubit gate lies on an edge of the coupling map.": "compilers.is_on_edges"}


def get_transpile_contract(program: Program, options: Options) -> Contract:
    is_synthesized = options.get("level", 0) >= 2 or options.get("translation_method")
    return make_gate_contract(
        requires_zero_state=options.get("qubits_initially_zero", True),
        per_gate_tolerance=SYNTHESIS_ROUNDING if is_synthesized else ROUNDING,
    )(program, options)


def _get_routing_keywords(program: Program, options: Options) -> dict[str, Any]:
    keywords = {"optimization_level": options["level"], "seed_transpiler": options["seed"]}
    keywords["basis_gates"] = add_control_flow(options["basis"], program)
    if options.get("shift") and not options["layout_method"]:
        layout = rotate_indices(program.num_qubits + options["spare"], options["shift"])
        keywords["initial_layout"] = layout[: program.num_qubits]
    return keywords


def _get_unroll_basis(program: Program, options: Options) -> list[str]:
    kept_gates = (name for name in options["keep"].split() if GATE_PREFIX + name in program.features)
    basis = list(dict.fromkeys(["u", "cx", *kept_gates]))
    return basis if "jump" in program.features else add_control_flow(basis, program)


def _make_step(name: str, **fields: Unpack[TransformFields]) -> Transform:
    options = fields.get("options", {})
    fields["options"] = {"level": (0, 1, 2, 3), "seed": SEEDS, **options}
    fields["keywords"] = {"qubits_initially_zero": DEFAULT_TRUE, **fields.get("keywords", {})}
    fields["features_since"] = {"qubits_initially_zero": "1.3", **fields.get("features_since", {})}
    fields.setdefault("rejects", NO_BASIS)
    defaults = TransformFields(
        call="compilers.transpile_circuit", relation="gate-set", postconditions=IN_BASIS
    )
    # Without a basis, transpile treats every gate as native, and does not route three-qubit gates.
    if "graph" in options:
        defaults = TransformFields(
            call="compilers.transpile_to_graph",
            arguments={"routing": _get_routing_keywords},
            outputs=("circuit", "coupling_map"),
            relation="coupling-map",
            postconditions=ON_EDGES | IN_BASIS,
            check_precondition=check_transpile_methods,
            expected_errors=(DIRECTION_ERROR,),
        )
    defaults |= {"component": "transpile", "contract": get_transpile_contract, "has_layout": True}
    return Transform(name, **defaults | fields)


_METHODS_STEP = _make_step(
    "transpile-with-methods",
    options={"basis": UNIVERSAL_BASES[:5], **GRAPH_OPTIONS, "directed": DEFAULT_FALSE, "shift": (0, 0, 1, 2)},
    keywords={
        "layout_method": (None, "trivial", "dense", "sabre"),
        "routing_method": (None, "sabre", "basic", "lookahead"),
        "translation_method": (None, None, "synthesis"),
    },
    max_qubits=4,
)
# Synthesis, which levels 2 and 3 also run, produces non-Clifford gates. The lookahead router is too slow here.
_LATTICE_OPTIONS: Choices = {"graph": LATTICE_NAMES, "spare": (0, 1, 6), "level": (0, 1)}
_LATTICE_KEYWORDS: Choices = {"translation_method": (None,), "routing_method": (None, "sabre", "basic")}

STEPS = (
    _make_step("transpile", relation="optimization", rejects=frozenset(), postconditions={}, weight=3),
    _make_step(
        "transpile-to-basis", options={"basis": (*UNIVERSAL_BASES, ["p", "h", "cx", "ccx"])}, weight=3
    ),
    _make_step(
        "transpile-clifford-t",
        options={"basis": CLIFFORD_T_BASES},
        gates=get_gate_features(CLIFFORD_T_GATES, "ccx ccz cs csdg ch cswap barrier reset gphase"),
        rejects=NO_BASIS | {"control", "power", "symbol", "loop-index"},
        contract=lambda program, options: get_transpile_contract(program, {**options, "level": 0}),
        features_since=dict.fromkeys(CLASSICAL, "2.6"),
        since="2.3",
        weight=2,
    ),
    # Each rotation decomposes into about 300 gates, within 1e-10 of it (SynthesizeRZRotations). Before release 2.4,
    # Solovay-Kitaev produced 25,000, with no documented bound.
    _make_step(
        "transpile-to-clifford-t",
        options={"basis": CLIFFORD_T_BASES},
        gates=get_gate_features(
            CLIFFORD_T_GATES, "rx ry rz p u cp crx cry crz rxx ryy rzz rzx barrier gphase"
        ),
        rejects=NO_BASIS | {"control", "power", "symbol", "loop-index"},
        features_since=dict.fromkeys(CLASSICAL, "2.6"),
        max_qubits=2,
        contract=lambda program, options: get_transpile_contract(program, {**options, "level": 2}),
        since="2.4",
    ),
    _make_step("transpile-to-graph", options={"basis": UNIVERSAL_BASES, **GRAPH_OPTIONS}, weight=2),
    _METHODS_STEP,
    _make_step(
        "transpile-to-backend",
        call="compilers.transpile_to_backend",
        options={
            "basis": UNIVERSAL_BASES[1:],
            **GRAPH_OPTIONS,
            "backend": (True,),
            "directed": DEFAULT_FALSE,
            "control_flow": (True, True, False),
            "noise_info": DEFAULT_TRUE,
            "dt": (None, None, 1e-10),
            "backend_seed": range(1, 100),
        },
        keywords={"scheduling_method": (None, None, "alap", "asap"), "layout_method": (None, None, "dense")},
        rejects=KRAUS,
        postconditions=ON_EDGES,
        features_since={"dt": "2.0", "style:box": "2.1"},
        max_qubits=5,
    ),
    _make_step(
        "transpile-to-target",
        call="targets.transpile_to_target",
        arguments={"gate_errors": targets.sample_gate_errors, "control_flow": targets.list_control_flow},
        outputs=("circuit", "target"),
        options={"basis": UNIVERSAL_BASES, **GRAPH_OPTIONS, **targets.OPTIONS},
        keywords={"layout_method": (None, None, "trivial", "dense", "sabre")},
        rejects=KRAUS,
        postconditions={"The target supports every instruction on its qubits.": "targets.is_supported"},
        max_qubits=5,
    ),
    Transform(
        "unroll",
        component="transpile",
        call="compilers.unroll_circuit",
        arguments={"basis_gates": _get_unroll_basis},
        options={"keep": ("",)},
        contract=get_transpile_contract,
        rejects=KRAUS,
        removes=frozenset({GATE_PREFIX}),
    ),
    replace(
        _METHODS_STEP,
        name="transpile-on-device",
        relation="device-routing",
        options={**_METHODS_STEP.options, **_LATTICE_OPTIONS, "basis": UNIVERSAL_BASES[1:4]},
        keywords={**_METHODS_STEP.keywords, **_LATTICE_KEYWORDS},
        gates=get_gate_features(CLIFFORD_GATES),
        rejects=_METHODS_STEP.rejects | NON_STABILIZER_FEATURES,
        max_qubits=DEVICE_QUBIT_COUNTS[-1],
        weight=0.5,
    ),
)
