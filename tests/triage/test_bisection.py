import re
import subprocess
import venv
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from package_index import create_package_index

from qcross.cases import TestInput, plugins
from qcross.cases.preset import load_preset
from qcross.cli.bisect import bisect_finding
from qcross.errors import BadInput, InstallError
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Project
from qcross.program import Program
from qcross.records.batches import BatchResult, CampaignSettings
from qcross.records.findings import Finding, Origin
from qcross.store import Campaign, ResultsStore
from qcross.triage.bisection import BisectionResult, bisect_releases
from qcross.triage.commits import CheckoutInstaller, Repository, bisect_commits
from qcross.triage.confirmation import ScriptRunner
from qcross.triage.releases import install_release, list_releases

RELEASES = [f"1.{minor}" for minor in range(40)]


@given(
    st.lists(st.integers(0, 39), min_size=3, max_size=3).map(sorted), st.sets(st.integers(0, 39), max_size=6)
)
def test_bisection_finds_both_boundaries_despite_unrunnable_releases(indices, unrunnable_indices):
    first_index, known_index, last_index = indices
    runnable_indices = [
        index for index in range(40) if index not in unrunnable_indices or index == known_index
    ]
    bad_indices = [index for index in runnable_indices if first_index <= index <= last_index]
    tested_indices = []

    def has_bug(release):
        tested_indices.append(index := RELEASES.index(release))
        return index in bad_indices if index in runnable_indices else None

    older_releases, newer_releases = (
        [RELEASES[index] for index in runnable_indices if index < first_index],
        [RELEASES[index] for index in runnable_indices if index > last_index],
    )
    expected = BisectionResult(
        older_releases[-1] if older_releases else None,
        RELEASES[bad_indices[0]],
        RELEASES[bad_indices[-1]],
        newer_releases[0] if newer_releases else None,
    )
    assert bisect_releases(RELEASES, RELEASES[known_index], has_bug) == expected
    assert len(tested_indices) <= 14 + len(unrunnable_indices)


@pytest.fixture(name="stub_platform")
def provide_stub_platform(tmp_path, monkeypatch):
    """A platform whose package has six releases in a local index."""
    for name, value in create_package_index(
        tmp_path, "toy", ["0.9", "1.0", "1.2", "1.3", "1.4", "1.10"]
    ).items():
        monkeypatch.setenv(name, value)
    projects = {"toy": Project("owner/toy", "toy", ("toy",), "issue.md.j2")}
    platform = replace(
        plugins.load_platforms()["cirq"], name="toy", projects=projects, environment=None, catalog_package=""
    )
    monkeypatch.setitem(plugins.load_platforms(), "toy", platform)
    return platform


def store_finding(tmp_path, script, interpreters=None):
    test_input = TestInput(Program(1, ()), ())
    finding = Finding(
        id="aaaaaaa",
        title="toy gives a wrong result",
        failure_kind=FailureKind.WRONG_RESULT,
        missing_feature=False,
        platform="toy",
        project="toy",
        component="toy",
        message="",
        test_input=test_input,
        script=script,
        script_platforms=("toy",),
        output="",
        evidence=None,
        failed_runs=3,
        total_runs=3,
        versions={"toy": "1.3"},
        origin=Origin(0, 0, (), test_input),
        exit_reason="AssertionError",
        interpreters=interpreters or {},
    )
    (directory := tmp_path / "results").mkdir()
    campaign = Campaign(CampaignSettings(load_preset("smoke"), 0), "smoke", "2027-01-02T19:00:00+00:00")
    with ResultsStore.create(directory, campaign) as store:
        store.record_batch(BatchResult(range(1), findings=[finding]), 1, 1.0)
    return finding, directory


def test_bisect_command_reports_and_stores_boundaries(stub_platform, tmp_path, capsys):
    """Release 1.0 raises a different exception from the finding's, so it is neither good nor bad."""
    script = (
        "import toy\nif toy.version == '1.0':\n    raise KeyError\nassert toy.version not in ('1.2', '1.3')\n"
    )
    finding, directory = store_finding(tmp_path, script)
    bisect_finding(finding.id, directory, trust=True)
    expected = BisectionResult("0.9", "1.2", "1.3", "1.4").format_summary("toy")
    assert "bad release of toy is 1.2 (0.9 passes); the first fixed one is 1.4" in expected
    assert " ".join(capsys.readouterr().out.split()) == expected
    with ResultsStore.open(directory) as store:
        assert store.get_entry(finding.id).finding.release_history == expected


BUILD_BACKEND = """import pathlib, shutil
def build_wheel(directory, *arguments, **options):
    name = f"toy-{{pathlib.Path('src/toy/__init__.py').read_text()}}-py3-none-any.whl"
    shutil.copy(pathlib.Path({index_directory!r}, name), directory)
    return name
"""
COMMIT_SOURCES = {
    "v1.0": "version = '1.0'",
    "refactor": "version = 'a'",
    "break the import": "raise KeyError",
    "repair the import": "version = 'b'",
    "introduce the bug": "version = '1.2'",
    "v1.2": "version = '1.2' ",
    "v1.3": "version = '1.3'",
    "fix the bug": "version = '1.4'",
    "v1.4": "version = '1.4' ",
}


@pytest.fixture(name="repository")
def provide_repository(tmp_path):
    """A repository of `toy` with one commit for each of COMMIT_SOURCES, and an uncommitted edit."""
    (path := tmp_path / "repository/src/toy/__init__.py").parent.mkdir(parents=True)
    repository = Repository(tmp_path / "repository")
    repository.run_git("init")
    for subject, source in COMMIT_SOURCES.items():
        path.write_text(source)
        repository.run_git("add", ".")
        repository.run_git(
            "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", subject
        )
        if subject.startswith("v"):
            repository.run_git("tag", subject)
    path.write_text("uncommitted")
    return repository


def create_toy_interpreter(tmp_path, *file_names):
    venv.create(tmp_path / "installed", symlinks=True)
    (package_directory := next(tmp_path.glob("installed/lib/*/site-packages")) / "toy").mkdir()
    for name in ("__init__.py", *file_names):
        (package_directory / name).touch()
    return str(tmp_path / "installed/bin/python")


def test_bisect_command_continues_to_the_commits(stub_platform, repository, tmp_path, capsys):
    script = "import toy\nassert toy.version not in ('1.2', '1.3')\n"
    finding, directory = store_finding(tmp_path, script, {"toy": create_toy_interpreter(tmp_path)})
    bisect = partial(bisect_finding, finding.id, directory, trust=True, repository_path=repository.path)
    bisect()
    output = capsys.readouterr().out
    assert re.search(r'The first bad commit is \w+ \("introduce the bug"\)', output)
    assert re.search(r'The commit that fixes it is \w+ \("fix the bug"\)', output)
    with pytest.raises(BadInput, match="The script does not fail on"):
        bisect(good_revision="v1.0")
    with pytest.raises(BadInput, match="has no commit '--help'"):
        bisect(good_revision="--help")
    assert repository.run_git("status", "--short").stdout == " M src/toy/__init__.py\n"
    assert len(repository.run_git("worktree", "list").stdout.splitlines()) == 1


def test_native_package_is_built_from_each_checkout(stub_platform, repository, tmp_path):
    """The build backend returns a wheel of the local index, which the checked-out source names."""
    (repository.path / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    )
    (repository.path / "backend.py").write_text(BUILD_BACKEND.format(index_directory=str(tmp_path)))
    interpreter = create_toy_interpreter(tmp_path, "core.so")
    installer = CheckoutInstaller(repository, stub_platform, stub_platform.main_project, interpreter)
    for version in ("1.0", "1.2"):
        (repository.path / "src/toy/__init__.py").write_text(version)
        command = [installer.install_checkout(), "-c", "import toy; print(toy.version)"]
        assert subprocess.check_output(command, text=True) == f"{version}\n"


def test_commits_that_cannot_be_tested_remain_candidates(repository):
    commits = repository.run_git("rev-list", "--reverse", "HEAD").stdout.split()
    with repository.create_worktree() as worktree:
        verdicts = dict(zip(commits, [False, False, None, *[True] * 6], strict=True))
        assert set(bisect_commits(worktree, commits[0], commits[-1], verdicts.get)) == set(commits[2:4])


def test_uv_lists_and_installs_releases_from_index(stub_platform):
    assert list_releases("toy", "1") == ["1.0", "1.2", "1.3", "1.4", "1.10"]
    interpreter = install_release(stub_platform, "toy", "1.2")
    with ScriptRunner() as script_runner:
        assert script_runner.run("import toy; print(toy.version)", interpreter).output == "1.2"
    with pytest.raises(InstallError):
        install_release(stub_platform, "toy", "3")
