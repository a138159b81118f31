"""Cirq. docs/platforms/cirq.md describes how programs map onto it."""

from importlib.resources import files
from operator import attrgetter
from pathlib import Path

from bloqs import GATES
from qcross.platforms import Platform, Step, read_environment
from qcross.platforms.cirq import contracts, expected_errors, translation
from qcross.platforms.cirq.emitter.circuit import STYLES, emit_circuit
from qcross.platforms.cirq.emitter.conditions import quote_string
from qcross.platforms.cirq.gates import CIRQ_GATES
from qcross.platforms.cirq.phrases import PHRASES
from qcross.platforms.cirq.projects import PROJECTS
from qcross.platforms.cirq.steps import DEFAULT_SAMPLER, STEPS
from qcross.platforms.cirq.steps.arguments import SHARED_ARGUMENTS
from qcross.platforms.cirq.steps.build import BUILD
from qcross.platforms.cirq.steps.methods import BASE_STEPS
from qcross.platforms.cirq.usage import USAGE
from qcross.program.features import get_gate_features

_GENERAL_GATES = "gphase delay unitary diagonal permutation pauli pauli_rotation initialize kraus reset"
_FEATURES = """
    wide-gate qubit-registers qudit channel symbol formula odd-name odd-symbol special-characters
    control open-control multi-control inverse power stacked-modifiers
    measure mid-measure partial-measure pauli-measure invert-mask confusion key rewritten-bit unwritten-bit
    if expression wide-read earlier-record block for while test-last nested inner-measure empty-body
"""

PLATFORM = Platform(
    name="cirq",
    display_name="Cirq",
    projects=PROJECTS,
    environment=read_environment(Path(__file__).with_name("environment.toml")),
    catalog_package=__name__,
    usage=USAGE,
    capabilities=get_gate_features(*GATES, *CIRQ_GATES, _GENERAL_GATES).union(_FEATURES.split()),
    styles=STYLES,
    phrases=PHRASES,
    get_circuit_listing=lambda _: "circuit",
    template_directory=Path(str(files("qcross.templates"))) / "cirq",
    template_globals={"emit": emit_circuit, "is_clifford": translation.is_clifford, "quote": quote_string},
    runtime_package=f"{__name__}.runtime",
    arguments=SHARED_ARGUMENTS,
    adapter_module=f"{__name__}.runtime.adapter",
    unitary_module=f"{__name__}.runtime.unitaries",
    api_module=f"{__name__}.runtime.api.surface",
    direct_checks_module=f"{__name__}.runtime.api.direct_checks",
    api_oldest_release="1.7",
    build=BUILD,
    steps=STEPS,
    matrix=Step("matrix", call="matrix.compute_unitary"),
    sampler=DEFAULT_SAMPLER,
    base_steps=BASE_STEPS,
    rounding_tolerances=contracts.ROUNDING_TOLERANCES,
    translation=translation.TRANSLATION,
    measure_all="measure_all",
    user_input_errors=(expected_errors.UNSUPPORTED_HEADER,),
    expected_errors=(expected_errors.OPEN_LOOP,),
    get_outcome_columns=lambda program: [
        register.bits for register in sorted(program.registers, key=attrgetter("name"))
    ],
)
