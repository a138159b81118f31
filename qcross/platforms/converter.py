"""Converters: packages that convert one SDK's circuits to another's, in one process."""

from collections.abc import Iterable
from dataclasses import replace

from qcross.platforms.environment import Environment
from qcross.platforms.platform import Platform, Project
from qcross.platforms.steps import Transform


def make_converter(
    name: str,
    *,
    display_name: str,
    project: Project,
    environment: Environment | None,
    runtime_package: str,
    source: Platform,
    target: Platform,
    steps: Iterable[Transform],
    capabilities: frozenset[str] | None = None,
) -> Platform:
    """Return a platform each of whose `steps` takes a circuit of `source` and returns a circuit of `target`."""
    return Platform(
        name=name,
        display_name=display_name,
        projects={name: project},
        environment=environment,
        source=source,
        target=target,
        capabilities=source.capabilities & (capabilities or source.capabilities),
        styles=source.styles,
        template_directory=source.template_directory,
        template_globals=source.template_globals,
        runtime_package=runtime_package,
        # These fields refer to the releases and the runtime package of `source`.
        build=replace(source.build, since="", features_since={}, postconditions={}),
        steps=tuple(steps),
        get_outcome_columns=target.get_outcome_columns,
    )
