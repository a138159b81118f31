"""quilc and the QVM, through PyQuil's clients. docs/quilc.md describes what is checked."""

from functools import partial
from typing import TypedDict

from qcross.platforms import (
    STATE,
    Contract,
    ExpectedError,
    Options,
    Sampler,
    Service,
    Simulator,
    Step,
    Transform,
)
from qcross.platforms.graphs import GRAPH_SEEDS, make_connected_graph
from qcross.platforms.pyquil.expected_errors import SERVER_ERRORS
from qcross.platforms.pyquil.features import MEMORY, NON_GATES, QUIL_T
from qcross.platforms.pyquil.steps.build import NON_PARAMETRIC
from qcross.platforms.pyquil.steps.methods import KEEP_GATES
from qcross.platforms.step_builders import Choices
from qcross.program import Program
from qcross.program.features import get_gate_features
from qcross.reference import Preserves


class _ServiceFields(TypedDict):
    since: str
    until: str
    expected_errors: tuple[ExpectedError, ...]
    build_options: Options


_FIELDS = _ServiceFields(since="4.1", until="5", expected_errors=SERVER_ERRORS, build_options=NON_PARAMETRIC)
"""The clients of these releases take an address without loading the user's QCS settings and secrets."""

# By default, both programs listen on every interface and query Rigetti's server for a newer release.
_FLAGS = "-S --host {host} --port {port} --no-check-sdk-version --quiet --log-level err"
SERVICES = {
    "quilc": Service(
        schemes=("tcp",),
        command=f"quilc {_FLAGS} --time-limit 60",
        probe=Step("quilc's version", call="services.get_quilc_version", **_FIELDS),
        error_prefix_pattern=r".*(from RPCQ|from server|compiling quil program): "
        r"(Unhandled error in host program:\s*)?",
    ),
    "qvm": Service(
        schemes=("http", "https"),
        command=f"qvm {_FLAGS} --time-limit 60000",
        probe=Step("the QVM's version", call="services.get_qvm_version", **_FIELDS),
        error_prefix_pattern="QVM reported a problem running your program: ",
    ),
}

_UNSUPPORTED_FEATURES = (
    QUIL_T
    # Some releases of quilc's `stdgates.quil` lack these gates.
    | get_gate_features("u rxx ryy rzz sqisw quil_fsim quil_phased_fsim barenco")
    # A server receives the program as text, and the text round trip tests how these features are printed.
    | {"gate:phased_unitary", "formula", "odd-name"}
    | {"style:constant-expressions", "style:defcircuit", "style:pauli-sum"}
)
_NON_UNITARY_FEATURES = _UNSUPPORTED_FEATURES | NON_GATES | {"symbol"}
_GATE_SETS = (["CZ"], ["ISWAP"], ["CPHASE"], ["XY"], ["CZ", "XY"], ["CZ", "ISWAP"], ["CPHASE", "XY"])

# quilc treats matrices within 1e-5 as equal (`double~`), in each factor of a gate's decomposition.
# It never reports the initial layout, so its output is checked only on the all-zero state.
_make_contract = partial(Contract, requires_zero_state=True, per_gate_tolerance=1e-4)


def _list_edges(program: Program, options: Options) -> object:
    """Return the device's edges, or None for a complete graph."""
    has_graph = "graph" in options and program.num_qubits > 1
    return make_connected_graph(program.num_qubits, options["graph"]) if has_graph else None


def _make_compiler_steps(relation: str, choices: Choices) -> tuple[Transform, Transform]:
    """Return steps without and with measurements: quilc reports its final layout only for a gate-only program."""
    make_step = partial(
        Transform,
        call="services.compile_program",
        arguments={
            "edges": _list_edges,
            "gates_2q": lambda _, options: options.get("gates_2q", ["CZ"]),
            "protoquil": lambda _, options: "rewiring" not in options,
        },
        outputs=("circuit", "native_program", "device"),
        service="quilc",
        project="quilc",
        component="quilc",
        relation=relation,
        max_qubits=6,
        postconditions={
            "only the device's gates": "services.has_only_device_gates",
            "gates only on the device's edges": "services.has_only_device_edges",
        },
    )
    return (
        make_step(
            f"quilc({relation})",
            options=choices,
            contract=_make_contract(),
            rejects=_NON_UNITARY_FEATURES | MEMORY,
            **_FIELDS,
        ),
        make_step(
            f"quilc({relation}, measured)",
            options={**choices, "rewiring": ("", "NAIVE", "PARTIAL", "GREEDY")},
            contract=_make_contract(Preserves.DISTRIBUTION),
            requires=frozenset({"measure"}),
            rejects=_NON_UNITARY_FEATURES,
            **_FIELDS,
        ),
    )


STEPS = (
    *_make_compiler_steps("optimization", {}),
    *_make_compiler_steps("gate-set", {"gates_2q": _GATE_SETS}),
    *_make_compiler_steps("coupling-map", {"graph": GRAPH_SEEDS}),
    Sampler(
        "QVM.run",
        call="services.sample_qvm",
        requires=frozenset({"measure"}),
        # The server's type checker determines which classical instructions accept a BIT.
        rejects=_UNSUPPORTED_FEATURES | {"store", "expression"},
        max_qubits=10,
        service="qvm",
        project="qvm",
        component="qvm",
        relation="backend",
        **_FIELDS,
    ),
    Simulator(
        "WavefunctionSimulator.wavefunction",
        call="services.compute_wavefunction",
        output=STATE,
        little_endian=True,
        rejects=_NON_UNITARY_FEATURES | MEMORY,
        prepare=KEEP_GATES,
        service="qvm",
        project="qvm",
        component="qvm",
        relation="backend",
        **_FIELDS,
    ),
)
