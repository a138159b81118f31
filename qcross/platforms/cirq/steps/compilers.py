"""Target gatesets, routers, and the compilers in `cirq.contrib`."""

from dataclasses import replace
from functools import partial

from qcross.platforms import Transform
from qcross.platforms.cirq.contracts import COMMUTING, SYNTHESIS, make_contract
from qcross.platforms.cirq.expected_errors import WIDE_OPERATION
from qcross.platforms.cirq.features import CLIFFORD_GATES, NON_MATRIX, SUBCIRCUITS, WHILE
from qcross.platforms.cirq.steps import preconditions
from qcross.platforms.cirq.steps.arguments import add_keywords
from qcross.platforms.cirq.steps.methods import KEY_DEPENDENCIES
from qcross.platforms.cirq.steps.passes import CONTEXT
from qcross.platforms.graphs import GRAPH_SEEDS, LATTICE_NAMES
from qcross.platforms.step_builders import DEFAULT_FALSE, make_constant_arguments
from qcross.program.features import NON_STABILIZER_FEATURES

_GATESET_OPTIONS = {**CONTEXT, "passes": (1, 1, 1, 2)}
_CZ_STEP = Transform(
    "CZTargetGateset",
    component="optimize_for_target_gateset",
    relation="gate-set",
    call="compilers.optimize_for_gateset",
    arguments=make_constant_arguments(target="CZTargetGateset", bind=False),
    options={**_GATESET_OPTIONS, "partial": DEFAULT_FALSE},
    features_since={"passes": "1.5"},
    contract=SYNTHESIS,
    depends_on=KEY_DEPENDENCIES,
    max_qubits=12,
    check_precondition=preconditions.check_compilable,
)
_GRAPH = {"graph": GRAPH_SEEDS, "spare": (0, 0, 1)}
_ROUTE = Transform(
    "RouteCQC",
    relation="coupling-map",
    call="compilers.route_circuit",
    outputs=("circuit", "qubits", "layout", "device"),
    options={**_GRAPH, "lookahead": (8, 1, 2), "tag_swaps": DEFAULT_FALSE, "fixed_start": DEFAULT_FALSE},
    contract=make_contract(),
    has_layout=True,
    rejects=SUBCIRCUITS | {"wide-gate", "qudit"},
    prepare={"split_wide_gates": {}},
    postconditions={"Every two-qubit gate lies on an edge of the device.": "compilers.is_routed"},
    expected_errors=(WIDE_OPERATION,),
)

STEPS = (
    _CZ_STEP,
    replace(
        _CZ_STEP,
        name="CZTargetGateset-stratified",
        arguments={**_CZ_STEP.arguments, **add_keywords(preserve_moment_structure=False)},
        options={**_CZ_STEP.options, "reorder": DEFAULT_FALSE},
        contract=lambda program, options: (COMMUTING if options["reorder"] else SYNTHESIS)(program, options),
        since="1.5",
    ),
    replace(
        _CZ_STEP,
        name="SqrtIswapTargetGateset",
        arguments={
            "target": lambda *_: "SqrtIswapTargetGateset",
            "bind": lambda program, _: "symbol" in program.features,
        },
        options={**_GATESET_OPTIONS, "inverse": DEFAULT_FALSE, "count": (None, None, 3)},
        weight=2,
    ),
    Transform(
        "split_wide_gates",
        component="expand_composite",
        call="compilers.split_wide_gates",
        contract=SYNTHESIS,
        rejects=WHILE,
        check_precondition=preconditions.check_decomposed_size,
        removes=SUBCIRCUITS | {"wide-gate"},
    ),
    _ROUTE,
    replace(
        _ROUTE,
        name="RouteCQC-directed",
        relation="single-pass",
        # The default mapper needs a path in each direction between any two nodes.
        options={**_ROUTE.options, "fixed_start": (True,), "directed": (True,)},
        since="1.7",
        weight=0.2,
    ),
    # On wider lattices, or from a suboptimal fixed layout, routing would exceed the timeout.
    replace(
        _ROUTE,
        name="RouteCQC-on-device",
        relation="device-routing",
        options={**_ROUTE.options, "graph": LATTICE_NAMES, "spare": (0, 1, 6), "fixed_start": (False,)},
        gates=CLIFFORD_GATES,
        rejects=_ROUTE.rejects | NON_STABILIZER_FEATURES,
        prepare={},
        max_qubits=80,
        weight=0.5,
    ),
)

_CONTRIB_REJECTS = NON_MATRIX | SUBCIRCUITS | {"wide-gate"}
_CLIFFORD_TARGETS = ("PAULI_STRING_PHASORS_AND_CLIFFORDS", "PAULI_STRING_PHASORS", "SINGLE_QUBIT_CLIFFORDS")
_make_pauli_string_step = partial(
    Transform,
    relation="single-pass",
    call="compilers.optimize_pauli_strings",
    contract=SYNTHESIS,
    rejects=_CONTRIB_REJECTS,
    max_qubits=4,
    check_precondition=preconditions.check_operation_count,
    weight=0.3,
)

CONTRIB_STEPS = (
    _make_pauli_string_step("CliffordTargetGateset", options={"target": _CLIFFORD_TARGETS}),
    _make_pauli_string_step("clifford_optimized_circuit", depends_on=("CliffordTargetGateset",)),
    _make_pauli_string_step("pauli_string_optimized_circuit", depends_on=("CliffordTargetGateset",)),
    Transform(
        "route_circuit_greedily",
        relation="single-pass",
        call="compilers.route_greedily",
        outputs=("circuit", "qubits", "layout"),
        options={"graph": GRAPH_SEEDS, "spare": (0, 1), "seed": range(100)},
        contract=make_contract(),
        has_layout=True,
        rejects=_CONTRIB_REJECTS,
        max_qubits=7,
        weight=0.2,
    ),
)
