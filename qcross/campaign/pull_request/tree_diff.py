"""Compares the installed source trees of the head and the base."""

import hashlib
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from qcross.campaign.pull_request.references import compute_name_distances
from qcross.campaign.pull_request.syntax_diff import FileDiff, diff_sources
from qcross.cases import plugins
from qcross.execution.source_trees import find_repository_prefix, locate_source_tree
from qcross.records.changes import PullRequest, SourceChanges
from qcross.runtime.line_coverage import TEST_FILE_PATTERNS
from qcross.runtime.protocol import SourceTree

_IGNORED_PATTERNS = (*TEST_FILE_PATTERNS, "*test_data/*", "*.pyc", "*.pyi", "*.md", "*.rst", "*.ipynb", ".*")


def compare_installations(
    head_interpreters: Mapping[str, str], base_interpreters: Mapping[str, str]
) -> PullRequest:
    changes = {}
    for name, base_interpreter in base_interpreters.items():
        platform = plugins.load_platforms()[name]
        base, head = (
            locate_source_tree(platform, path) for path in (base_interpreter, head_interpreters[name])
        )
        changes[name] = diff_trees(base, head, [project.package for project in platform.projects.values()])
    return PullRequest(dict(base_interpreters), changes)


def diff_trees(base: SourceTree, head: SourceTree, sdk_packages: Collection[str]) -> SourceChanges:
    base_paths, head_paths = _list_files(base), _list_files(head)
    digest, other_files, diffs = hashlib.sha256(), [], dict[str, FileDiff]()
    for file in sorted(base_paths.keys() | head_paths.keys()):
        if base_paths.get(file) == head_paths.get(file):
            continue
        contents = [paths[file].read_bytes() if file in paths else b"" for paths in (base_paths, head_paths)]
        if contents[0] == contents[1]:
            continue
        digest.update(file.encode() + b"".join(hashlib.sha256(content).digest() for content in contents))
        if diff := _diff_python_file(file, *contents):
            diffs[file] = diff
        else:
            other_files.append(file)
    sources = (path.read_text("utf-8", "replace") for path in head_paths.values() if path.suffix == ".py")
    new_names = {name for diff in diffs.values() for name in diff.new_names if not name.startswith("_")}
    removed_names = {
        f"{file}: {name}" if file in head_paths else file
        for file, diff in diffs.items()
        for name in diff.removed_functions
    }
    return SourceChanges(
        digest=digest.hexdigest(),
        functions=tuple(function for diff in diffs.values() for function in diff.functions),
        import_time_lines={
            file: tuple(sorted(set(diff.import_time_lines)))
            for file, diff in diffs.items()
            if diff.import_time_lines and file in head_paths
        },
        new_names=tuple(sorted(new_names)),
        removed_names=tuple(sorted(removed_names | (diffs.keys() - head_paths.keys()))),
        other_files=tuple(other_files),
        dependencies=tuple(
            f"{package} {base.versions[package]} -> {version}"
            for package, version in sorted(head.versions.items())
            if base.versions.get(package, version) != version and package not in sdk_packages
        ),
        has_line_events=head.has_line_events,
        name_distances=compute_name_distances(
            sources, {name for diff in diffs.values() for name in diff.changed_names}
        ),
        repository_prefixes={
            module: find_repository_prefix(Path(), module) or ""
            for module in (Path(directory).name for directory in head.directories)
            if shutil.which("git")
        },
    )


def _list_files(tree: SourceTree) -> dict[str, Path]:
    """Return the files of the packages, by their path relative to site-packages."""
    return {
        path.relative_to(directory.parent).as_posix(): path
        for directory in map(Path, tree.directories)
        for path in directory.rglob("*")
        if not any(map(path.match, _IGNORED_PATTERNS)) and path.is_file()
    }


def _diff_python_file(file: str, base_content: bytes, head_content: bytes) -> FileDiff | None:
    """Return None unless `file` is source that this Python can parse."""
    try:
        return diff_sources(file, base_content, head_content) if file.endswith(".py") else None
    except (SyntaxError, ValueError):
        return None
