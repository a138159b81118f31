"""PyQuil, on its embedded simulators and its servers, and the `quil` package that it is built on."""

from importlib.resources import files
from pathlib import Path

from qcross.platforms import Platform, Step, read_environment
from qcross.platforms.pyquil import emitter, features, translation
from qcross.platforms.pyquil.phrases import PHRASES
from qcross.platforms.pyquil.projects import PROJECTS
from qcross.platforms.pyquil.steps import build, formats, library, methods, services, simulators
from qcross.platforms.pyquil.usage import USAGE

PLATFORM = Platform(
    name="pyquil",
    display_name="PyQuil",
    projects=PROJECTS,
    environment=read_environment(Path(__file__).with_name("environment.toml")),
    catalog_package=__name__,
    usage=USAGE,
    capabilities=features.CAPABILITIES,
    styles=features.STYLES,
    phrases=PHRASES,
    get_circuit_listing=lambda _: "circuit",
    template_directory=Path(str(files("qcross.templates"))) / "pyquil",
    template_globals={**emitter.TEMPLATE_GLOBALS, "NON_GATES": features.NON_GATES},
    runtime_package=f"{__name__}.runtime",
    adapter_module=f"{__name__}.runtime.adapter",
    api_module=f"{__name__}.runtime.api.surface",
    api_oldest_release="4.22",
    arguments={
        "has_defgates": lambda program, _: bool(program.features & features.DEFGATES),
        "bit_names": lambda program, _: [f"{name}[{index}]" for name, index in sorted(program.bits)],
        "register_names": lambda program, _: sorted(
            register.name for register in program.registers if register.kind != "variable"
        ),
    },
    build=build.BUILD,
    transform_dependencies=("Program.instructions",),
    steps=(
        *methods.CALIBRATION_STEPS,
        *formats.STEPS,
        *methods.STEPS,
        *library.STEPS,
        *methods.PLACEHOLDER_STEPS,
        *simulators.STEPS,
        *services.STEPS,
    ),
    services=services.SERVICES,
    matrix=Step("matrix", call="simulators.compute_matrix"),
    sampler="sample_bitstrings",
    measure_all="measure-every-qubit",
    get_outcome_columns=lambda program: [sorted(program.bits)],
    little_endian=True,
    translation=translation.CONFIG,
)
