"""Selects the upstream test file for a finding's regression test."""

import re

from qcross.platforms import Sampler, Simulator, Writer
from qcross.platforms.steps import is_compiler_step
from qcross.records.findings import Finding


def find_test_path(finding: Finding) -> str:
    """Return a path in the upstream repository, or "" if no rule of the project matches.

    A test of a pass, a simulator or a serializer belongs with that call's tests, wherever the fault is.
    """
    project, calls = finding.upstream_project, finding.test_input.calls
    functions = [(location.file, location.function) for location in finding.locations]
    location_count = len(functions)
    functions += re.findall(r'(?m)^  File "(.*)", line \d+, in (.*)', finding.traceback)
    files = [file if file.partition("/")[0] in project.modules else "" for file, _ in functions]
    first_file = next(filter(None, files[:location_count]), "")
    if calls:
        step = calls[-1].step
        component = step.component or step.name
        if (
            is_compiler_step(step)
            or isinstance(step, Sampler | Simulator)
            or step.relation == "serialization"
        ):
            # The component is a function, or a class with an optional method or argument.
            name = _normalize_name(re.sub(r"[ (].*|^([A-Z]\w*)\..*", r"\1", component))
            for file, (_, function) in zip(files, functions, strict=True):
                stem = file.rpartition("/")[2].removesuffix(".py")
                if file and name in map(_normalize_name, (stem, function.partition(".")[0])):
                    return project.tests.get_test_path(file, component)
            if step.relation == "serialization" and (path := project.tests.get_test_path("", component)):
                return path
        elif isinstance(step, Writer):
            return project.tests.get_test_path(first_file, component)
    return project.tests.get_test_path(first_file, finding.component)


def _normalize_name(name: str) -> str:
    return re.sub(r"[_.]", "", name).lower()
