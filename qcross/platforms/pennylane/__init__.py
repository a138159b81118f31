"""PennyLane. See docs/platforms/pennylane.md."""

from importlib.resources import files
from pathlib import Path

from qcross.platforms import Platform, Step, read_environment
from qcross.platforms.pennylane import contracts, emitter, expected_errors, features, steps, translation
from qcross.platforms.pennylane.phrases import PHRASES
from qcross.platforms.pennylane.projects import PROJECTS
from qcross.platforms.pennylane.usage import USAGE

PLATFORM = Platform(
    name="pennylane",
    display_name="PennyLane",
    projects=PROJECTS,
    environment=read_environment(Path(__file__).with_name("environment.toml")),
    catalog_package=__name__,
    usage=USAGE,
    capabilities=features.CAPABILITIES,
    styles=features.STYLES,
    phrases=PHRASES,
    get_circuit_listing=lambda _: "circuit.circuit",
    template_directory=Path(str(files("qcross.templates"))) / "pennylane",
    template_globals={
        "emit_function": emitter.emit_function,
        "format_literal": emitter.format_literal,
        "count_mid_measurements": features.count_mid_measurements,
        "has_noise": features.has_noise,
    },
    runtime_package=f"{__name__}.runtime",
    adapter_module=f"{__name__}.runtime.adapter",
    unitary_module=f"{__name__}.runtime.unitaries",
    api_module=f"{__name__}.runtime.api.surface",
    direct_checks_module=f"{__name__}.runtime.api.direct_checks",
    equivalents_module=f"{__name__}.runtime.equivalents",
    api_oldest_release="0.45",
    build=steps.BUILD,
    steps=steps.STEPS,
    matrix=Step("matrix", call="matrix.compute_unitary"),
    sampler=steps.simulators.DEFAULT_SAMPLER,
    measure_all="measure_all",
    base_steps=("bind_new_parameters", "decomposition", "decompose"),
    rounding_tolerances=contracts.ROUNDING_TOLERANCES,
    translation=translation.TRANSLATION,
    expected_errors=expected_errors.NO_DECOMPOSITION,
    get_outcome_columns=lambda program: [program.bits],
)
