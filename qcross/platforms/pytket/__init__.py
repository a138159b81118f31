"""pytket, the Python interface of the TKET compiler."""

from importlib.resources import files
from pathlib import Path

from qcross.platforms import Platform, Step, read_environment
from qcross.platforms.pytket import (
    contracts,
    emitter,
    expected_errors,
    features,
    lowering,
    steps,
    translation,
)
from qcross.platforms.pytket.phrases import PHRASES
from qcross.platforms.pytket.projects import PROJECTS
from qcross.platforms.pytket.usage import USAGE

PLATFORM = Platform(
    name="pytket",
    display_name="pytket",
    projects=PROJECTS,
    environment=read_environment(Path(__file__).with_name("environment.toml")),
    catalog_package=__name__,
    usage=USAGE,
    capabilities=features.CAPABILITIES,
    styles=features.STYLES,
    phrases=PHRASES,
    get_circuit_listing=lambda _: "circuit.get_commands()",
    template_directory=Path(str(files("qcross.templates"))) / "pytket",
    template_globals={
        "emit_sampler": steps.simulators.emit_sampler,
        "emit_statements": emitter.emit_statements,
        "has_default_registers": emitter.has_default_registers,
        "lower_program": lowering.lower_program,
    },
    runtime_package=f"{__name__}.runtime",
    arguments=steps.ARGUMENTS,
    adapter_module=f"{__name__}.runtime.adapter",
    api_module=f"{__name__}.runtime.api.surface",
    direct_checks_module=f"{__name__}.runtime.api.direct_checks",
    equivalents_module=f"{__name__}.runtime.equivalents",
    native_rejection='type(error) is RuntimeError and not re.search("::|^bad|^bimap|^Assertion", str(error))',
    api_oldest_release="2.18",
    build=steps.build.BUILD,
    steps=steps.STEPS,
    matrix=Step("matrix", call="matrix.compute_unitary"),
    base_steps=(
        *("DecomposeBoxes", "RemoveRedundancies", "DecomposeMultiQubitsCX"),
        *("RebaseTket", "SquashTK1", "CommuteThroughMultis"),
    ),
    transform_dependencies=("FullPeepholeOptimise",),
    rounding_tolerances=contracts.ROUNDING_TOLERANCES,
    expected_errors=expected_errors.ANY_STEP,
    user_input_errors=(expected_errors.WIDE_REGISTER,),
    measure_all="measure_all",
    translation=translation.TRANSLATION,
    sampler="BackendResult",
    get_outcome_columns=lambda program: [program.bits],
)
