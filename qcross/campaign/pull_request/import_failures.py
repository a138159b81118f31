"""Reports a module that the base can import and the head cannot."""

import re
from collections.abc import Mapping

from qcross.campaign.pull_request.script_regressions import ScriptConfirmer, ScriptFailure
from qcross.cases import plugins
from qcross.cases.case import EMPTY_INPUT
from qcross.execution.source_trees import locate_source_tree
from qcross.platforms import Platform
from qcross.records.changes import PullRequest, SourceChanges
from qcross.records.findings import Finding, Origin, SourceLocation
from qcross.triage.confirmation import ScriptRunner

_SCRIPT = '''"""The module {module} can be imported."""

try:
    import {module}
except Exception as error:
    print(f"expected: no exception\\nactual:   {{error!r}}")
    raise AssertionError("The import fails.")
'''
_MISSING_MODULE_PATTERN = re.compile(r"No module named '(\w+)")
_FRAME_PATTERN = re.compile(r'File "([^"]+)", line (\d+)(?:, in (\S+))?')


def get_module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def list_changed_modules(changes: SourceChanges) -> list[str]:
    """Return the head's changed modules, including those that do not parse."""
    files = (
        *(function.file for function in changes.functions),
        *changes.import_time_lines,
        *changes.other_files,
    )
    modules = {get_module_name(file) for file in files if file.endswith(".py")}
    return sorted(
        name for name in modules if all(map(str.isidentifier, name.split("."))) and "__main__" not in name
    )


def find_import_regression(
    platform: Platform,
    module: str,
    interpreter: str,
    pull_request: PullRequest,
    runner: ScriptRunner,
    origin: Origin,
) -> Finding | None:
    """Return None if the head's `interpreter` imports `module` or lacks a dependency, or if the base fails too."""
    script = _SCRIPT.format(module=module)
    if not (run := runner.run(script, interpreter)).exit_reason:
        return None
    if (match := _MISSING_MODULE_PATTERN.search(run.output)) and match[1] not in platform.modules:
        return None
    if runner.run(script, pull_request.base_interpreters[platform.name]).exit_reason:
        return None
    changed_modules = list_changed_modules(pull_request.changes[platform.name])
    locations = tuple(
        SourceLocation(file, function, int(line))
        for file, line, function in reversed(_FRAME_PATTERN.findall(run.traceback))
        if get_module_name(file) in changed_modules
    )
    title = f"import {module} fails"
    failure = ScriptFailure(platform, module, f"import {module}", title, script, locations=locations[:1])
    installed_versions = locate_source_tree(platform, interpreter).versions
    packages = "python", *(project.package for project in platform.projects.values())
    versions = {name: installed_versions[name] for name in packages if name in installed_versions}
    confirmer = ScriptConfirmer(runner, pull_request.base_interpreters)
    return confirmer.confirm_failure(failure, interpreter, versions, origin)


def list_start_regressions(
    pull_request: PullRequest, interpreters: Mapping[str, str], seed: int
) -> list[Finding]:
    """Return the first import regression of each platform, after a head in `interpreters` has failed to start."""
    findings, origin = list[Finding](), Origin(seed, 0, (), EMPTY_INPUT)
    with ScriptRunner() as runner:
        for name, changes in pull_request.changes.items():
            platform = plugins.load_platforms()[name]
            for module in platform.main_project.modules[0], *list_changed_modules(changes):
                if finding := find_import_regression(
                    platform, module, interpreters[name], pull_request, runner, origin
                ):
                    findings.append(finding)
                    break
    return findings
