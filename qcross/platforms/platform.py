from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.version import Version

from qcross.platforms.environment import Environment
from qcross.platforms.phrases import Phrases
from qcross.platforms.services import Service
from qcross.platforms.steps import Arguments, ExpectedError, Step, Transform
from qcross.platforms.suite_conventions import SuiteConventions
from qcross.platforms.translation_config import TranslationConfig
from qcross.platforms.usage import Usage
from qcross.program import Instruction, Program
from qcross.reference import OutcomeColumns


@dataclass(frozen=True)
class Project:
    """An upstream repository that takes bug reports."""

    repository: str
    """The GitHub repository, as "owner/name"."""
    package: str
    """The distribution whose version a report quotes."""
    modules: tuple[str, ...]
    """The top-level modules whose frames and exceptions are attributed to this project."""
    issue_template: str = "plain_issue.md.j2"
    """The template that follows the project's bug report form."""
    oldest_release: str = "0"
    """The first release that `qcross bisect` tries."""
    lazy_imports: tuple[str, ...] = ()
    """Slow-loading modules without side effects. A fork server for reproducers loads one after a script has used it."""
    reporting_modules: tuple[str, ...] = ()
    """Modules whose exceptions only report that an earlier call failed, such as the module of a job's result."""
    title_prefix: str = ""
    """The start of a bug report's title that the project's form asks for."""
    filing_advice: tuple[str, ...] = ()
    """What a reporter must know of the project's policies. It is shown with a draft, and is no part of it."""
    tests: SuiteConventions = field(default_factory=SuiteConventions)


@dataclass(frozen=True, kw_only=True, eq=False)
class Platform:
    """The description of one SDK. See docs/writing-a-platform.md."""

    name: str
    display_name: str
    projects: Mapping[str, Project]
    """The first is the SDK itself."""
    environment: Environment | None = None
    """If None, the SDK must be installed in QCross's interpreter or in the one that `--python` specifies."""
    catalog_package: str = ""
    """The package that holds `known_bugs.toml`. See docs/known-bugs.md."""
    capabilities: frozenset[str]
    """The features that `build` can express."""
    styles: Mapping[str, Callable[[Instruction], bool]] = field(default_factory=dict)
    """The styles that `build` supports, each with a predicate for the nodes that it applies to."""
    phrases: Phrases = field(default_factory=Phrases)
    """The SDK's terms for features, styles and options, which titles use."""

    template_directory: Path
    """Holds the templates for circuits, translations and issue drafts."""
    template_globals: Mapping[str, Any] = field(default_factory=dict)
    """Names that every template can use."""
    runtime_package: str
    """The package that SDK processes load. It may import the standard library, NumPy, its SDK and `qcross.runtime`."""
    arguments: Arguments = field(default_factory=dict)
    """Arguments that any step's function may take."""
    adapter_module: str = ""
    """The module whose `ADAPTER` converts the SDK's objects for `qcross.testing` in the user's process."""
    unitary_module: str = ""
    """The module whose `list_factors` gives the unitary of the SDK's objects. See docs/localization.md."""
    api_module: str = ""
    """The module whose `SURFACE` describes the SDK's public API. See docs/api-fuzzing.md."""
    api_oldest_release: str = "0"
    """Earlier releases of the main project get no API cases, because the checks use API that they lack."""
    direct_checks_module: str = ""
    """A runtime module with versions of API checks and helpers that use only the SDK. See docs/reproducers.md."""
    equivalents_module: str = ""
    """The module with shorter versions of runtime helpers, under the same names. See docs/reproducers.md."""
    native_rejection: str = ""
    """A Python condition that holds if native code raised `error` deliberately. It may use `re`."""
    get_circuit_listing: Callable[[Program], str] | None = None
    """Returns a Python expression that a reproducer prints to show the variable `circuit`, given the call's input."""

    build: Transform
    """Builds `program` as the variable `circuit`."""
    steps: Sequence[Step]
    default_steps: tuple[str, ...] = ()
    """The steps that a typical user runs between building a circuit and sampling it."""
    matrix: Step | None = None
    """Computes the unitary of `circuit`, for reproducers. Its options are `width` and `has_layout`."""
    sampler: str = ""
    """The name of the default sampler, which reproducers also use. Without one, there are no sampled cases."""
    measure_all: str = ""
    """A step that appends a measurement of every qubit, for reproducers."""
    base_steps: tuple[str, ...] = ()
    """Steps that every other step depends on, each also on the earlier ones. See `Step.depends_on`."""
    transform_dependencies: tuple[str, ...] = ()
    """Further steps that users' transforms rely on. `check` skips a circuit on which these or `base_steps` fail."""
    rounding_tolerances: Mapping[str, float] = field(default_factory=dict)
    """The error per gate that `check` allows a transform which calls a matching MODULE:FUNCTION, by pattern."""
    expected_errors: tuple[ExpectedError, ...] = ()
    """Errors that are expected from any step."""
    user_input_errors: tuple[ExpectedError, ...] = ()
    """Errors that are expected only for users' files. In a campaign they are failures."""
    services: Mapping[str, Service] = field(default_factory=dict)
    """The servers that its steps may need, by name."""
    usage: Usage = field(default_factory=Usage)
    """How commonly its API is used, which ranks findings. See docs/ranking.md."""

    get_outcome_columns: Callable[[Program], OutcomeColumns]
    """Returns the bits that form the samplers' outcome strings."""
    little_endian: bool = False
    """The qubit order of `matrix`."""
    find_inner_component: Callable[[str, str], str | None] | None = None
    """Returns the name of the pass that a stack frame's module and function belong to, if any."""
    translation: TranslationConfig | None = None
    """Required by `translate`, `compare` and `--corpus`."""
    source: "Platform | None" = None
    """For a converter, the platform whose circuits `build` returns."""
    target: "Platform | None" = None
    """For a converter, the platform whose circuits `steps` return."""

    @property
    def output_platform(self) -> "Platform":
        return self.target or self

    @property
    def process_platforms(self) -> list["Platform"]:
        """The platforms whose code runs in this platform's SDK process."""
        return [platform for platform in (self, self.source, self.target) if platform]

    @property
    def importer_module(self) -> str:
        """The module that imports the circuit that `build` returns."""
        return f"{(self.source or self).runtime_package}.importer"

    @property
    def api_pipeline_name(self) -> str:
        return f"{self.name}/api"

    def supports_api_cases(self, releases: Mapping[str, str]) -> bool:
        """`releases` has the installed version of each package, or is empty if they are not known."""
        release = releases.get(self.main_project.package, self.api_oldest_release)
        return bool(self.api_module) and Version(release).release >= Version(self.api_oldest_release).release

    @cached_property
    def _steps_by_name(self) -> dict[str, Step]:
        return {step.name: step for step in (self.build, *self.steps)}

    def get_step(self, name: str) -> Step:
        return self._steps_by_name[name]

    def has_step(self, name: str) -> bool:
        return name in self._steps_by_name

    @cached_property
    def modules(self) -> frozenset[str]:
        """The top-level modules of all its projects."""
        return frozenset(module for project in self.projects.values() for module in project.modules)

    @cached_property
    def call_modules(self) -> list[str]:
        """The modules that hold the steps' functions."""
        return sorted({self.resolve_function(step.call)[0] for step in self.steps if step.call})

    def resolve_function(self, function: str) -> tuple[str, str]:
        """Return the absolute module name and the function name of `function`, as `Step.call` gives it."""
        if ":" in function:
            module, _, name = function.partition(":")
            return module, name
        module, _, name = function.rpartition(".")
        return f"{self.runtime_package}.{module}", name

    @property
    def main_project(self) -> Project:
        return next(iter(self.projects.values()))
