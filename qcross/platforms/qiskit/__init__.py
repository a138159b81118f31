"""Qiskit, with Aer for simulation."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from qcross.platforms import Platform, Step, read_environment
from qcross.platforms.qiskit import contracts, emitter, expected_errors, features, translation
from qcross.platforms.qiskit.phrases import PHRASES
from qcross.platforms.qiskit.projects import PROJECTS
from qcross.platforms.qiskit.steps import compilers, formats, library, methods, passes, simulators, synthesis
from qcross.platforms.qiskit.steps.arguments import ARGUMENTS
from qcross.platforms.qiskit.steps.build import BUILD
from qcross.platforms.qiskit.usage import USAGE

_STEP_MODULES = (compilers, formats, methods, passes, synthesis, library, simulators)


def _find_pass_name(module: str, function: str) -> str | None:
    is_pass = module.startswith("qiskit.transpiler.passes.") and function.endswith(".run")
    return function.removesuffix(".run") if is_pass else None


def _reject_gate_names(step: Step) -> Step:
    """Limit named blocks to the formats. A `Target` and an `EquivalenceLibrary` identify a gate by its name."""
    return step if step in formats.STEPS else replace(step, rejects=step.rejects | {"named-block"})


PLATFORM = Platform(
    name="qiskit",
    display_name="Qiskit",
    projects=PROJECTS,
    environment=read_environment(Path(__file__).with_name("environment.toml")),
    catalog_package=__name__,
    usage=USAGE,
    capabilities=features.CAPABILITIES,
    styles=features.STYLES,
    phrases=PHRASES,
    # The text drawing omits stores.
    get_circuit_listing=lambda program: (
        "[node.name for node in circuit.data]" if "store" in program.features else "circuit"
    ),
    template_directory=Path(str(files("qcross.templates"))) / "qiskit",
    template_globals={**emitter.TEMPLATE_GLOBALS, "is_aer_native": translation.is_aer_native},
    runtime_package=f"{__name__}.runtime",
    adapter_module=f"{__name__}.runtime.adapter",
    unitary_module=f"{__name__}.runtime.unitaries",
    api_module=f"{__name__}.runtime.api.surface",
    direct_checks_module=f"{__name__}.runtime.api.direct_checks",
    native_rejection='"qiskit" in type(error).__module__',
    api_oldest_release="2.6",
    arguments=ARGUMENTS,
    build=BUILD,
    steps=tuple(_reject_gate_names(step) for module in _STEP_MODULES for step in module.STEPS),
    expected_errors=expected_errors.COMMON_ERRORS,
    user_input_errors=expected_errors.USER_INPUT_ERRORS,
    transform_dependencies=("circuit_to_dag", "decompose"),
    rounding_tolerances=contracts.ROUNDING_TOLERANCES,
    default_steps=("transpile",),
    matrix=Step("matrix", call="matrix.compute_matrix"),
    sampler="aer-statevector",
    measure_all="measure_all",
    get_outcome_columns=lambda program: [program.bits[::-1]],
    little_endian=True,
    translation=translation.TRANSLATION,
    find_inner_component=_find_pass_name,
)
