"""The catalog: each platform's `known_bugs.toml`, loaded and validated. docs/known-bugs.md describes the format."""

import hashlib
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Annotated, Any, Literal

from packaging.specifiers import SpecifierSet
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from qcross.errors import BadInput
from qcross.platforms import Options, Platform, Reader, Step
from qcross.program import Program
from qcross.program.features import STYLE_PREFIX

FILE_NAME = "known_bugs.toml"
ALL_STEPS = "*"

type FailureMode = Literal["wrong", "error", "hang"]
type FeatureSet = Annotated[frozenset[str], BeforeValidator(lambda names: str(names).split())]


def compute_id(*key_fields: str) -> str:
    """Return the finding id for `key_fields`. Published ids depend on this exact digest."""
    return hashlib.sha256("\n".join(key_fields).encode()).hexdigest()[:7]


def _get_default_modes(fields: dict[str, Any]) -> frozenset[FailureMode]:
    return frozenset({"error" if fields.get("message") else "wrong"})


class BugTrigger(BaseModel):
    """Conditions that together expose a bug."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    steps: tuple[str, ...] = Field(min_length=1)
    """Step names or glob patterns. A pattern that starts with "!" excludes steps."""
    features: tuple[FeatureSet, ...] = ()
    """The program has a feature from each set."""
    options: tuple[str, ...] = ()
    """These options of the step differ from their defaults."""
    predicate: Callable[[Program, Options], bool] | None = None
    """Receives the program, and the options of the build call and of the step."""
    message: re.Pattern[str] | None = None
    """Searched for in the message of an error."""
    modes: frozenset[FailureMode] = Field(default_factory=_get_default_modes, min_length=1)
    avoid: float = Field(0.0, ge=0, lt=1)
    """The fraction of cases in which the planner avoids this trigger."""

    @model_validator(mode="after")
    def _require_condition(self) -> "BugTrigger":
        if self.message and "error" not in self.modes:
            raise ValueError('message applies only to errors, but modes lacks "error"')
        if self.features or self.options or self.predicate:
            return self
        if self.avoid:
            raise ValueError(f"avoid = {self.avoid} requires features, options or a predicate")
        if self.modes != {"error"} or not self.message or self.message.search("Any error"):
            raise ValueError("it matches any failure; set features, options, predicate or a specific message")
        return self

    def matches_step(self, step_name: str) -> bool:
        matches = [pattern for pattern in self.steps if fnmatchcase(step_name, pattern.removeprefix("!"))]
        return bool(matches) and not any(pattern.startswith("!") for pattern in matches)

    def matches_input(self, program: Program, step: Step, options: Options) -> bool:
        return (
            all(feature_set & program.features for feature_set in self.features)
            and (not self.options or set(self.options) <= set(step.list_non_default_options(options)))
            and (self.predicate is None or self.predicate(program, options))
        )

    def matches_failure(self, mode: FailureMode, message: str) -> bool:
        is_message_match = mode != "error" or not self.message or bool(self.message.search(message))
        return mode in self.modes and is_message_match


class KnownBug(BaseModel):
    """One defect in an SDK. All failures that it matches are one finding."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)

    key: str = ""
    """Frozen text from which `id` is computed. An entry without one states its `id`."""
    id: str = Field(pattern="^[0-9a-f]{7}([0-9a-f]{3})?$")
    title: str = ""
    """Like `note`, it is omitted if the platform's review.json has it."""
    note: str = ""
    project: str
    """The key of the platform's project that owns the bug."""
    versions: Annotated[SpecifierSet, BeforeValidator(lambda text: SpecifierSet(str(text)))]
    """The releases of that project's package in which the bug was observed."""
    fixed_in: str = Field("", pattern=r"^(\d+(\.\d+)*)?$")
    """The first release without the bug. A finding on it, or on a later one, is a regression."""
    status: Literal["unreviewed", "confirmed", "reported"] = "confirmed"
    url: str = Field("", pattern="^(https://|$)")
    triggers: tuple[BugTrigger, ...] = ()
    """An entry without any applies only to the finding that gets its `id` unaided."""
    expected_failures: tuple[str, ...] = ()
    """The gates and pipelines whose conformance tests fail in `versions`."""

    @model_validator(mode="after")
    def _check_fields(self) -> "KnownBug":
        if (self.status == "reported") != bool(self.url):
            raise ValueError(f'status = "reported" and url require each other, but status is "{self.status}"')
        if not any(specifier.operator in ("<", "<=", "==", "~=") for specifier in self.versions):
            raise ValueError(f'versions = "{self.versions}" has no upper bound')
        if self.fixed_in and self.versions.contains(self.fixed_in):
            raise ValueError(f'versions = "{self.versions}" contains fixed_in = "{self.fixed_in}"')
        if self.key and not self.triggers:
            raise ValueError("an entry with a key requires triggers")
        return self


@dataclass(frozen=True)
class Catalog:
    platform: Platform
    bugs: tuple[KnownBug, ...] = ()

    def is_listed_version(self, bug: KnownBug, versions: Mapping[str, str]) -> bool:
        """Return whether `bug.versions` has the installed release. `versions` maps packages to releases."""
        version = versions.get(self.platform.projects[bug.project].package)
        return version is not None and bug.versions.contains(version, prereleases=True)

    def iter_triggers(self, step_name: str) -> Iterator[tuple[KnownBug, BugTrigger]]:
        for bug in self.bugs:
            yield from ((bug, trigger) for trigger in bug.triggers if trigger.matches_step(step_name))


@cache
def load_catalog(platform: Platform) -> Catalog:
    if not platform.catalog_package:
        return Catalog(platform)
    path = files(platform.catalog_package) / FILE_NAME
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise BadInput(f"Cannot read {path}: {error}") from None
    if unknown_keys := document.keys() - {"versions", "bug"}:
        raise BadInput(f"{path}: unknown key {min(unknown_keys)!r}; expected 'versions' or 'bug'.")
    bugs: dict[str, KnownBug] = {}
    for table in document.get("bug", ()):
        try:
            bug = _parse_bug(table, document.get("versions", {}), platform)
            if bugs.setdefault(bug.id, bug) is not bug:
                raise ValueError(f"an earlier entry has the id {bug.id}")
        except ValueError as error:
            bug_name = table.get("key") or table.get("id")
            raise BadInput(f"{path}: bug {bug_name!r}: {_format_error(error)}.") from None
    return Catalog(platform, tuple(bugs.values()))


def _parse_bug(table: dict[str, Any], default_versions: Mapping[str, str], platform: Platform) -> KnownBug:
    if ("key" in table) == ("id" in table):
        raise ValueError("exactly one of key and id must be set")
    project = table.get("project", next(iter(platform.projects)))
    if project not in platform.projects:
        raise ValueError(f"project = {project!r} is not one of {list(platform.projects)}")
    fields = {"project": project, "versions": default_versions.get(project, "")} | table
    if "key" in table:
        fields = {"id": compute_id(platform.name, str(table["key"])), "title": table["key"]} | fields
    steps = fields.pop("steps", ())
    fields["triggers"] = [
        {"steps": steps} | _resolve_predicate(trigger, platform) for trigger in table.get("triggers", ())
    ]
    bug = KnownBug.model_validate(fields)
    for trigger in bug.triggers:
        _check_names(trigger, platform)
    return bug


def _resolve_predicate(trigger: dict[str, Any], platform: Platform) -> dict[str, Any]:
    if "predicate" not in trigger:
        return trigger
    module_name, name = f"{platform.catalog_package}.triggers", str(trigger["predicate"])
    if not (predicate := getattr(import_module(module_name), name, None)):
        raise ValueError(f"predicate = {name!r} is not defined in {module_name}")
    return trigger | {"predicate": predicate}


def _check_names(trigger: BugTrigger, platform: Platform) -> None:
    steps = (platform.build, *platform.steps)
    for pattern in trigger.steps:
        if not any(fnmatchcase(step.name, pattern.removeprefix("!")) for step in steps):
            raise ValueError(f"steps has {pattern!r}, which matches no step")
    for option in trigger.options:
        if not any(option in step.options and trigger.matches_step(step.name) for step in steps):
            raise ValueError(f"options has {option!r}, which none of its steps takes")
    features = platform.capabilities | {STYLE_PREFIX + style for style in platform.styles}
    # A reader also receives the programs of other platforms.
    has_reader = any(isinstance(step, Reader) and trigger.matches_step(step.name) for step in steps)
    if not has_reader and (invalid_features := frozenset[str]().union(*trigger.features) - features):
        raise ValueError(f"features has {min(invalid_features)!r}, which the platform does not support")


def _format_error(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    error_details = error.errors()[0]
    location = ".".join(map(str, error_details["loc"]))
    return f"{location}: ".removeprefix(": ") + error_details["msg"].removeprefix("Value error, ")
